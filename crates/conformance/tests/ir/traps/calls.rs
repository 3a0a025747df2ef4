//! Which calls are lowered, and by which plan.

use eightbyte_conformance::tools::clang_ir;
use eightbyte_ir::{Options, Reading, lower, read};

use super::{check, check_output, lowered_by_plan};
use crate::support::{Llvm, definition, lowered, lowered_with};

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
    let plan = r#"{ "result": { "type": "i64", "offset": 8 },
        "params": ["expand", "ignore", { "type": "i64", "offset": 8 }] }"#;
    let c =
        "long f(char a, double b, short c, long d) { show(a & 1); show(b); show(c); return d + 1; }
        long g(char, double, short, long); int main() { show(g(1, 2, 3, 4)); }";
    check_output(Llvm(22), &lowered_by_plan(ir, &["f", "g"], plan), c, "1 2 4 5");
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
