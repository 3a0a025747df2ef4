//! One test for each way in which a plausible rewrite of arbitrary IR goes wrong.

use eightbyte_abi::{Passing, Plan, Wire};
use eightbyte_conformance::tools::{Scratch, clang_ir};
use eightbyte_ir::{Options, Reading, lower, lower_with_plans, read};

use crate::support::{LEVELS, Llvm, THROWER, definition, gcc, lowered, lowered_with};

const PRELUDE: &str = "\
%Big = type { i64, i64, i64 }
%Pair = type { i32, i32 }
declare void @show(i64)
declare void @throw_if(i64)
declare i32 @__gxx_personality_v0(...)
";

const C_PRELUDE: &str = "\
#include <stdio.h>
struct Big { long a, b, c; };
struct Pair { int a, b; };
void show(long n) { printf(\"%ld \", n); }
";

/// Runs a lowered module with some C, at each level.
pub fn check_output(llvm: Llvm, module: &str, c: &str, expected: &str) {
    let scratch = Scratch::default();
    gcc(&scratch, "thrower.cpp", THROWER);
    gcc(&scratch, "other.c", &[C_PRELUDE, c].concat());
    for level in LEVELS {
        let printed = llvm.run(&scratch, module, level, &["other.o", "thrower.o"]);
        assert_eq!(printed.trim_end(), expected, "at {level}:\n{module}");
    }
}

/// Lowers and runs, and gives the lowered module.
fn check(ir: &str, c: &str, expected: &str) -> String {
    let module = lowered(&[PRELUDE, ir].concat());
    check_output(Llvm(22), &module, c, expected);
    module
}

/// Builds its result before it reads its argument.
const REVERSE: &str = "
define %Big @reverse(ptr %source) noinline {
  %out = alloca %Big
  store %Big zeroinitializer, ptr %out
  %last = getelementptr %Big, ptr %source, i32 0, i32 2
  %c = load i64, ptr %last
  store i64 %c, ptr %out
  %r = load %Big, ptr %out
  ret %Big %r
}
";

#[test]
fn a_destination_that_the_callee_is_given_is_not_its_sret_slot() {
    let main = "define i32 @main() {
      %s = alloca %Big
      store %Big { i64 1, i64 2, i64 3 }, ptr %s
      %r = call %Big @reverse(ptr %s)
      store %Big %r, ptr %s
      %a = load i64, ptr %s
      call void @show(i64 %a)
      ret i32 0
    }";
    check(&[REVERSE, main].concat(), "", "3");
}

#[test]
fn a_global_destination_is_not_an_sret_slot() {
    let main = "@s = global %Big { i64 1, i64 2, i64 3 }
    define i32 @main() {
      %r = call %Big @reverse(ptr @s)
      store %Big %r, ptr @s
      %a = load i64, ptr @s
      call void @show(i64 %a)
      ret i32 0
    }";
    check(&[REVERSE, main].concat(), "", "3");
}

#[test]
fn a_destination_that_escapes_later_in_a_loop_is_not_an_sret_slot() {
    let main = "@other = global %Big { i64 1, i64 2, i64 3 }
    @source = global ptr @other
    define i32 @main() {
    entry:
      %s = alloca %Big
      br label %loop
    loop:
      %is_first = phi i1 [ true, %entry ], [ false, %loop ]
      %source = load ptr, ptr @source
      %r = call %Big @reverse(ptr %source)
      store %Big %r, ptr %s
      %a = load i64, ptr %s
      call void @show(i64 %a)
      store %Big { i64 4, i64 5, i64 6 }, ptr %s
      store ptr %s, ptr @source
      br i1 %is_first, label %loop, label %done
    done:
      ret i32 0
    }";
    check(&[REVERSE, main].concat(), "", "3 6");
}

#[test]
fn a_destination_keeps_its_value_when_the_callee_unwinds_halfway() {
    let ir = "define %Big @half() noinline {
      %out = alloca %Big
      store volatile i64 9, ptr %out
      call void @throw_if(i64 1)
      %r = load %Big, ptr %out
      ret %Big %r
    }
    define i32 @main() personality ptr @__gxx_personality_v0 {
      %s = alloca %Big
      store %Big { i64 1, i64 2, i64 3 }, ptr %s
      %r = invoke %Big @half() to label %fine unwind label %caught
    fine:
      store %Big %r, ptr %s
      ret i32 1
    caught:
      landingpad { ptr, i32 } catch ptr null
      %a = load i64, ptr %s
      call void @show(i64 %a)
      ret i32 0
    }";
    check(ir, "", "1");
}

#[test]
fn a_destination_keeps_its_value_when_the_callee_jumps_out_halfway() {
    let ir = "@buffer = global [64 x i64] zeroinitializer
    declare i32 @_setjmp(ptr)
    declare void @longjmp(ptr, i32)
    define %Big @half() noinline {
      %out = alloca %Big
      store volatile i64 9, ptr %out
      call void @longjmp(ptr @buffer, i32 1)
      %r = load %Big, ptr %out
      ret %Big %r
    }
    define i32 @main() {
      %s = alloca %Big
      store volatile i64 1, ptr %s
      %again = call i32 @_setjmp(ptr @buffer)
      %is_first = icmp eq i32 %again, 0
      br i1 %is_first, label %first, label %second
    first:
      %r = call %Big @half()
      store %Big %r, ptr %s
      ret i32 1
    second:
      %a = load volatile i64, ptr %s
      call void @show(i64 %a)
      ret i32 0
    }";
    check(ir, "", "1");
}

#[test]
fn a_loaded_argument_is_the_value_at_the_load() {
    let ir = "declare void @print(%Big)
    define i32 @main() {
      %s = alloca %Big
      store %Big { i64 1, i64 2, i64 3 }, ptr %s
      %old = load %Big, ptr %s
      store i64 7, ptr %s
      call void @print(%Big %old)
      ret i32 0
    }";
    check(ir, "void print(struct Big b) { show(b.a); }", "1");
}

#[test]
fn memory_attributes_come_to_cover_new_pointers() {
    let c = "struct Big next(struct Big b) { b.a++; return b; } int twice(int n) { return 2 * n; }";
    for attribute in
        ["memory(none)", "memory(read)", "readnone", "readonly", "memory(none) speculatable"]
    {
        for (on_function, on_call) in [("#0", ""), ("", "#0"), (attribute, attribute)] {
            if on_call.contains("speculatable")
                || (attribute.contains("speculatable") && on_call == "#0")
            {
                continue;
            }
            let ir = format!(
                "declare %Big @next(%Big) {on_function}
                declare i32 @twice(i32) #0
                define i32 @main() {{
                  %r = call %Big @next(%Big {{ i64 4, i64 0, i64 0 }}) {on_call}
                  %a = extractvalue %Big %r, 0
                  call void @show(i64 %a)
                  ret i32 0
                }}
                attributes #0 = {{ nounwind willreturn {attribute} }}"
            );
            let module = check(&ir, c, "5");
            assert!(module.contains(&format!("#0 = {{ nounwind willreturn {attribute} }}")));
            assert!(module.contains("@twice(i32) #0"));
            assert_eq!(
                module.matches("speculatable").count(),
                attribute.matches("speculatable").count()
            );
        }
    }
}

#[test]
fn a_pointer_that_leaves_an_aggregate_is_argument_memory() {
    let ir = "declare i64 @first({ ptr, i64 }) nounwind willreturn memory(read, argmem: none)
    define i32 @main() {
      %n = alloca i64
      store i64 6, ptr %n
      %slice = insertvalue { ptr, i64 } zeroinitializer, ptr %n, 0
      %a = call i64 @first({ ptr, i64 } %slice)
      store i64 0, ptr %n
      call void @show(i64 %a)
      ret i32 0
    }";
    check(ir, "struct S { long *p, n; }; long first(struct S s) { return *s.p; }", "6");
}

#[test]
fn a_call_that_lends_a_slot_is_no_tail_call() {
    let ir = "declare %Big @make(i64)
    define i32 @main() {
      %r = tail call %Big @make(i64 8)
      %a = extractvalue %Big %r, 2
      call void @show(i64 %a)
      ret i32 0
    }";
    check(ir, "struct Big make(long n) { return (struct Big){ 0, 0, n }; }", "8");
}

#[test]
fn attributes_of_the_old_types_go() {
    let module = lowered(
        "declare %Big @same(%Big returned)
        declare i40 @narrow(i40 returned range(i40 0, 9) signext)
        declare range(i8 0, 9) <4 x i8> @lanes(<4 x i8> range(i8 0, 9))
        declare noundef nofpclass(nan) [3 x double] @floats([4 x i8] noundef, [6 x float] nofpclass(inf))
        declare noalias ptr @allocate(%Big, {}, { i64, i64 }, i64, i64) allocsize(3, 4)
        define void @caller() {
          %a = call fast [3 x double] @floats([4 x i8] zeroinitializer, [6 x float] zeroinitializer)
          %b = call <4 x i8> @lanes(<4 x i8> zeroinitializer), !range !0
          ret void
        }
        %Big = type { i64, i64, i64 }
        !0 = !{i8 0, i8 9}",
    );
    Llvm(22).verify(&module);
}

#[test]
fn allocsize_follows_its_parameter() {
    let ir = "declare ptr @allocate({ i64, i64 }, i64) allocsize(1)
    declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
    define i32 @main() {
      %p = call ptr @allocate({ i64, i64 } { i64 1, i64 2 }, i64 40)
      %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false)
      call void @show(i64 %size)
      ret i32 0
    }";
    check(
        ir,
        "void *allocate(long a, long b, long n) { static char room[40]; return room; }",
        "40",
    );
}

#[test]
fn padding_is_not_noundef() {
    // LLVM does not yet exploit undefined bits in part of a value, so only the text can tell.
    let module = lowered("declare void @f({ i8, i32 } noundef, { i32, i32 } noundef)");
    assert!(module.contains("@f(i64, i64 noundef)"), "{module}");
    Llvm(22).verify(&module);
}

#[test]
fn poison_in_one_member_spares_the_others() {
    let ir = "declare void @first(%Pair)
    declare void @tag({ i8, i32 })
    define void @by_value(i32 %a, i32 %b) {
      %half = insertvalue %Pair undef, i32 %a, 0
      %p = insertvalue %Pair %half, i32 %b, 1
      call void @first(%Pair %p)
      ret void
    }
    define void @by_memory(i8 %a, i32 %b) {
      %slot = alloca { i8, i32 }
      store i8 %a, ptr %slot
      %second = getelementptr { i8, i32 }, ptr %slot, i32 0, i32 1
      store i32 %b, ptr %second
      %p = load { i8, i32 }, ptr %slot
      call void @tag({ i8, i32 } %p)
      ret void
    }
    define i32 @main() {
      call void @by_value(i32 41, i32 poison)
      call void @by_memory(i8 42, i32 poison)
      ret i32 0
    }";
    let c = "void first(struct Pair p) { show(p.a); } void tag(struct Pair p) { show((char)p.a); }";
    check(ir, c, "41 42");
}

#[test]
fn numbers_stay_in_order_for_llvm_14() {
    let ir = "%0 = type { i64, i64, i64 }
    %1 = type {}
    declare void @show(i64)
    declare i32 @putchar(i32)
    @next = global i8* blockaddress(@pick, %7)
    define %0 @pick(%1, %0 %1, { i32, i32 }) {
      %4 = alloca %0
      store %0 %1, %0* %4
      call i32 @putchar(i32 62)
      %6 = load i8*, i8** @next
      indirectbr i8* %6, [label %7]
    7:                                                ; preds = %3
      %8 = phi { i32, i32 } [ %2, %3 ]
      %9 = load %0, %0* %4
      ret %0 %9
    }
    define i32 @main() {
      call %0 @pick(%1 undef, %0 { i64 1, i64 2, i64 3 }, { i32, i32 } zeroinitializer)
      %2 = call %0 @pick(%1 undef, %0 %1, { i32, i32 } zeroinitializer)
      %3 = extractvalue %0 %2, 1
      call void @show(i64 %3)
      ret i32 0
    }";
    // LLVM 14 does not count a first parameter that has no name.
    let module = lowered(&ir.replace("@pick(%1, ", "@pick(%1 %0, "));
    check_output(Llvm(14), &module, "", ">>2");
    check_output(Llvm(22), &lowered(ir), "", ">>2");
}

#[test]
fn new_names_do_not_clash() {
    let ir = "define %Big @f({ i64, i64 } %p, i64 %p.0, i64 %result, { i64, i64 } %\"a b\") {
    p.coerce:
      %\"p.1\" = extractvalue { i64, i64 } %p, 1
      %\"a\\20b.0\" = extractvalue { i64, i64 } %\"a b\", 1
      %p.at8 = add i64 %p.1, %\"a b.0\"
      %r = insertvalue %Big zeroinitializer, i64 %p.at8, 0
      ret %Big %r
    }";
    let c = "struct P { long a, b; }; struct Big f(struct P, long, long, struct P);
        int main() { show(f((struct P){ 1, 2 }, 3, 4, (struct P){ 5, 60 }).a); }";
    check(ir, c, "62");
}

#[test]
fn an_invoke_result_is_rebuilt_on_its_own_edge() {
    let ir = "declare %Pair @make()
    define i32 @main(i32 %count) personality ptr @__gxx_personality_v0 {
    entry:
      %is_alone = icmp eq i32 %count, 1
      br i1 %is_alone, label %try, label %join
    try:
      %r = invoke %Pair @make() to label %join unwind label %caught
    caught:
      %from = phi i32 [ 1, %try ]
      landingpad { ptr, i32 } catch ptr null
      br label %join
    join:
      %p = phi %Pair [ zeroinitializer, %entry ], [ %r, %try ], [ zeroinitializer, %caught ]
      %b = extractvalue %Pair %p, 1
      %wide = zext i32 %b to i64
      call void @show(i64 %wide)
      ret i32 0
    }";
    check(ir, "struct Pair make(void) { return (struct Pair){ 1, 2 }; }", "2");
}

fn lowered_by_plan(ir: &str, functions: &[&str], result: Passing, params: Vec<Passing>) -> String {
    let module = read(&[PRELUDE, ir].concat(), &Options::default());
    let plan = Plan { fixed: params.len(), result, params, variadic: false };
    let index =
        |name: &&str| module.functions().iter().position(|f| f.name == *name).expect("a function");
    let plans: Vec<_> = functions.iter().map(|name| (index(name), plan.clone())).collect();
    lower_with_plans(&module, None, &plans).expect("the plan fits").text
}

#[test]
fn returned_goes_with_the_result() {
    let params = vec![Passing::direct(Wire::Int(32))];
    Llvm(22).verify(&lowered_by_plan(
        "declare i32 @f(i32 returned)",
        &["f"],
        Passing::Ignore,
        params,
    ));
}

#[test]
fn a_byref_callee_gets_a_copy() {
    let ir = "declare void @scribble(%Big)
    define void @own(%Big %b) noinline {
      %a = alloca %Big
      store %Big %b, ptr %a
      store volatile i64 8, ptr %a
      ret void
    }
    define i32 @main() {
      %s = alloca %Big
      store %Big { i64 1, i64 2, i64 3 }, ptr %s
      %v = load %Big, ptr %s
      call void @scribble(%Big %v)
      %w = load %Big, ptr %s
      call void @own(%Big %w)
      %a = load i64, ptr %s
      call void @show(i64 %a)
      ret i32 0
    }";
    let byref = Passing::Byref { ty: Wire::array(3, Wire::Int(64)), align: 8, in_place: false };
    let module = lowered_by_plan(ir, &["scribble", "own"], Passing::Ignore, vec![byref]);
    check_output(
        Llvm(22),
        &module,
        "void scribble(struct Big *b) { show(b->c); b->a = 9; }",
        "3 1",
    );
    assert!(!definition(&module, "own").contains("alloca"), "{module}");
}

#[test]
fn expand_ignore_and_an_offset_run() {
    let ir = "declare { i64, i64 } @f({ i1, double, i16 }, i32, { i64, i64 })
    define { i64, i64 } @g({ i1, double, i16 } %a, i32 %unused, { i64, i64 } %b) noinline {
      %n = extractvalue { i1, double, i16 } %a, 2
      %m = add i16 %n, 1
      %c = insertvalue { i1, double, i16 } %a, i16 %m, 2
      %r = call { i64, i64 } @f({ i1, double, i16 } %c, i32 %unused, { i64, i64 } %b)
      ret { i64, i64 } %r
    }";
    let high = Passing::Direct { wire: Wire::Int(64), offset: 8, flatten: true };
    let members = vec![(0, Wire::Int(1)), (8, Wire::DOUBLE), (16, Wire::Int(16))];
    let params = vec![Passing::Expand { members }, Passing::Ignore, high.clone()];
    let c =
        "long f(char a, double b, short c, long d) { show(a & 1); show(b); show(c); return d + 1; }
        long g(char, double, short, long); int main() { show(g(1, 2, 3, 4)); }";
    check_output(Llvm(22), &lowered_by_plan(ir, &["f", "g"], high, params), c, "1 2 4 5");
}

#[test]
fn a_module_with_no_layout_gets_the_one_that_was_assumed() {
    let ir = "define i64 @second({ i32, i64 } %p) {
      %b = extractvalue { i32, i64 } %p, 1
      ret i64 %b
    }";
    let c = "struct S { int a; long b; }; long second(struct S);
        int main() { show(second((struct S){ 1, 2 })); }";
    check(ir, c, "2");
}

#[test]
fn slots_do_not_grow_the_stack_in_a_loop() {
    let ir = "declare %Big @next(%Big)
    define i32 @main() {
    entry:
      br label %loop
    loop:
      %b = phi %Big [ zeroinitializer, %entry ], [ %r, %loop ]
      %r = call %Big @next(%Big %b)
      %a = extractvalue %Big %r, 0
      %again = icmp ult i64 %a, 3000000
      br i1 %again, label %loop, label %done
    done:
      call void @show(i64 %a)
      ret i32 0
    }";
    check(ir, "struct Big next(struct Big b) { b.a++; return b; }", "3000000");
}

/// The IR type of this union has padding where `bytes` has members.
#[test]
fn bytes_that_the_ir_type_counts_as_padding_are_kept() {
    let ir = "%Small = type { i8, i32 }
    %Large = type { i8, i64, i8, i64 }
    declare %Small @small(%Small)
    declare %Large @large(%Large)
    define %Small @relay_small(%Small %u) {
      %a = alloca %Small
      store %Small %u, ptr %a
      %v = load %Small, ptr %a
      call void @throw_if(i64 0)
      %r = call %Small @small(%Small %v)
      store %Small %r, ptr %a
      %w = load %Small, ptr %a
      ret %Small %w
    }
    define void @relay_large(ptr %out, ptr %in) {
      %v = load %Large, ptr %in
      %r = call %Large @large(%Large %v)
      store %Large %r, ptr %out
      ret void
    }";
    let c = "union S { struct { char a; int b; } s; char bytes[8]; } small(union S u) { return u; }
        union L { struct { char a; long b; char c; long d; } s; char bytes[32]; };
        union L large(union L u) { return u; }
        union S relay_small(union S); void relay_large(union L *, union L *);
        int main() {
          show(relay_small((union S){ .bytes = { 1, 2, 3 } }).bytes[2]);
          union L in = { .bytes = { [19] = 7 } }, out = {};
          relay_large(&out, &in); show(out.bytes[19]);
        }";
    check(ir, c, "3 7");
}

#[test]
fn intrinsics_assembly_and_other_conventions_are_not_c_calls() {
    let untouched = "declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
    define fastcc %Big @fast(%Pair %p) noinline {
      ret %Big { i64 1, i64 2, i64 3 }
    }
    define swiftcc %Pair @swift(%Big %b) noinline {
      ret %Pair { i32 4, i32 5 }
    }
    @table = global ptr @swift
    define i32 @main() {
      %sum = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 1, i32 2)
      %two = call %Pair asm \"movl $$6, $0; movl $$7, $1\", \"=r,=r\"()
      %big = call fastcc %Big @fast(%Pair %two)
      %target = load volatile ptr, ptr @table
      %pair = call swiftcc %Pair %target(%Big %big)
      %a = extractvalue %Pair %pair, 1
      %b = extractvalue %Pair %two, 1
      %c = extractvalue { i32, i1 } %sum, 0
      %ab = mul i32 %a, %b
      %abc = add i32 %ab, %c
      %wide = zext i32 %abc to i64
      call void @show(i64 %wide)
      ret i32 0
    }";
    assert!(check(untouched, "", "38").contains(untouched));
}

#[test]
fn a_compilers_output_is_not_lowered_again() {
    let c = "typedef float M __attribute__((matrix_type(2, 1)));
        struct H { _Float16 a, b; };
        _Complex long double pair(void) { return 1.0L + 2.0iL; }
        long half(struct H h, M m) { return h.b + m[1][0]; }";
    let ir = clang_ir(c, &[]);
    let other = "_Complex long double pair(void); struct H { _Float16 a, b; };
        typedef float M __attribute__((vector_size(8))); long half(struct H, M);
        int main() { show(__imag__ pair()); show(half((struct H){ 1, 2 }, (M){ 3, 4 })); }";
    assert!(lowered(&ir) == ir);
    check_output(Llvm(22), &lowered(&ir), other, "2 6");
    let naive = Options { assume: Some(Reading::Naive), ..Options::default() };
    assert!(definition(&lowered_with(&ir, &naive, None), "pair").contains("sret"));
    // With no `llvm.ident` and no attribute groups, nothing tells.
    let fragment = [definition(&ir, "pair"), "\n}\n"].concat();
    let errors = lower(&read(&fragment, &Options::default()), None).expect_err("it is ambiguous");
    assert!(errors[0].help.as_ref().is_some_and(|help| help.contains("--assume")));
}

#[test]
fn musttail_is_kept_with_every_mode() {
    let ir = "define %Big @swap(i64 %turns, %Big %a, %Big %b, %Pair %p, {} %e) noinline {
      %is_done = icmp eq i64 %turns, 0
      br i1 %is_done, label %done, label %again
    again:
      %fewer = sub i64 %turns, 1
      %r = musttail call %Big @swap(i64 %fewer, %Big %b, %Big %a, %Pair %p, {} %e)
      ret %Big %r
    done:
      ret %Big %a
    }
    define %Pair @count(%Pair %p, %Big %same) noinline {
      %n = extractvalue %Pair %p, 0
      %is_done = icmp eq i32 %n, 0
      br i1 %is_done, label %done, label %again
    again:
      %fewer = sub i32 %n, 1
      %q = insertvalue %Pair %p, i32 %fewer, 0
      %r = musttail call %Pair @count(%Pair %q, %Big %same)
      ret %Pair %r
    done:
      ret %Pair %p
    }
    declare %Big @sum(%Pair, ...)
    define %Big @thunk(%Pair %p, ...) \"thunk\" {
      %r = musttail call %Big (%Pair, ...) @sum(%Pair %p, ...)
      ret %Big %r
    }";
    let c = "#include <stdarg.h>
        struct Big swap(long, struct Big, struct Big, struct Pair), thunk(struct Pair, ...);
        struct Pair count(struct Pair, struct Big);
        struct Big sum(struct Pair p, ...) {
          va_list list; va_start(list, p); return (struct Big){ p.b + va_arg(list, double) };
        }
        int main() {
          struct Big a = { 1, 2, 3 }, b = { 4, 5, 6 };
          show(swap(3000001, a, b, (struct Pair){}).c); show(a.c);
          show(count((struct Pair){ 3000000, 7 }, a).b); show(thunk((struct Pair){ 1, 2 }, 6.0).a);
        }";
    check(ir, c, "6 3 7 8");
}

#[test]
fn mismatched_and_variadic_calls_go_by_their_operands() {
    let ir = "declare void @take(...)
    declare void @other()
    define i32 @main() {
      call void (...) @take(i32 1, %Big { i64 1, i64 2, i64 3 }, { double, i64 } { double 4.0, i64 5 })
      %r = call %Big @other(%Pair { i32 6, i32 7 })
      %a = extractvalue %Big %r, 1
      call void @show(i64 %a)
      ret i32 0
    }";
    let c = "#include <stdarg.h>
        struct M { double a; long b; };
        void take(int n, ...) {
          va_list list; va_start(list, n); show(va_arg(list, struct Big).c);
          struct M m = va_arg(list, struct M); show(m.a); show(m.b);
        }
        struct Big other(struct Pair p) { return (struct Big){ p.a, p.b }; }";
    check(ir, c, "3 4 5 7");
}

#[test]
fn written_sret_and_byval_are_counted_against_the_registers() {
    let ir = "define void @f(ptr sret(%Big) %out, ptr byval(%Big) %b, i64, i64, i64, { i64, i64 } %p, { i64, i64 } %q) {
      %x = extractvalue { i64, i64 } %p, 1
      %y = extractvalue { i64, i64 } %q, 1
      %z = load i64, ptr %b
      call void @show(i64 %x)
      call void @show(i64 %y)
      store i64 %z, ptr %out
      ret void
    }";
    let c = "struct P { long a, b; }; struct Big f(struct Big, long, long, long, struct P, struct P);
        int main() { show(f((struct Big){ 9 }, 0, 0, 0, (struct P){ 1, 2 }, (struct P){ 3, 4 }).a); }";
    check(ir, c, "2 4 9");
}

#[test]
fn large_values_are_copied_with_memcpy() {
    let ir = "%Huge = type { [100000 x i64] }
    declare %Huge @pass(%Huge)
    define void @relay(ptr %out, ptr %in) {
      %v = load %Huge, ptr %in
      store i64 0, ptr %in
      %r = call %Huge @pass(%Huge %v)
      store %Huge %r, ptr %out
      %zero = call %Huge @pass(%Huge zeroinitializer)
      ret void
    }";
    let c = "struct H { long a[100000]; } in = { 5 }, out;
        struct H pass(struct H h) { show(h.a[0]); return h; } void relay(struct H *, struct H *);
        int main() { relay(&out, &in); show(out.a[0]); }";
    let module = lowered(&[PRELUDE, ir].concat());
    assert!(!module.contains("load %Huge") && !module.contains("store %Huge"), "{module}");
    check_output(Llvm(22), &module, c, "5 0 5");
}
