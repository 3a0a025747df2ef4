//! Which memory a value may share, and which bytes have to survive.

use super::{PRELUDE, check, check_output, lowered_by_plan};
use crate::support::{Llvm, definition, lowered};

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

/// No `poison` is written here: an oversized shift makes it.
#[test]
fn poison_that_comes_through_memory_spares_the_other_members() {
    let ir = "declare void @first(%Pair)
    declare void @second({ i8, i32 })
    define void @fill(ptr %p, i32 %a, i32 %bits) {
      store i32 %a, ptr %p
      %b = shl i32 1, %bits
      %q = getelementptr i32, ptr %p, i64 1
      store i32 %b, ptr %q
      ret void
    }
    define void @by_pointer(ptr %p) {
      %v = load %Pair, ptr %p
      call void @first(%Pair %v)
      ret void
    }
    define void @from_the_stack([2 x i64], [2 x i64], [2 x i64], %Pair %v) {
      call void @first(%Pair %v)
      ret void
    }
    define [4 x i32] @returned(ptr %p) {
      %v = load [4 x i32], ptr %p
      ret [4 x i32] %v
    }
    define i32 @main() {
      %s = alloca [4 x i32], align 8
      call void @fill(ptr %s, i32 1, i32 40)
      %local = load %Pair, ptr %s
      call void @first(%Pair %local)
      call void @fill(ptr %s, i32 2, i32 40)
      call void @by_pointer(ptr %s)
      call void @fill(ptr %s, i32 3, i32 40)
      %v = load %Pair, ptr %s
      call void @from_the_stack([2 x i64] undef, [2 x i64] undef, [2 x i64] undef, %Pair %v)
      call void @fill(ptr %s, i32 4, i32 40)
      %r = call [4 x i32] @returned(ptr %s)
      %four = extractvalue [4 x i32] %r, 0
      %wide = zext i32 %four to i64
      call void @show(i64 %wide)
      %padded = alloca { i8, i32 }
      %bad = shl i64 1, 70
      store i64 %bad, ptr %padded
      store i8 0, ptr %padded
      %member = getelementptr i8, ptr %padded, i64 4
      store i32 5, ptr %member
      %w = load { i8, i32 }, ptr %padded
      call void @second({ i8, i32 } %w)
      ret i32 0
    }";
    let c = "void first(struct Pair p) { show(p.a); } void second(struct Pair p) { show(p.b); }";
    check(ir, c, "1 2 3 4 5");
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
    let module = lowered_by_plan(ir, &["scribble", "own"], r#"{ "params": ["byref"] }"#);
    check_output(
        Llvm(22),
        &module,
        "void scribble(struct Big *b) { show(b->c); b->a = 9; }",
        "3 1",
    );
    assert!(!definition(&module, "own").contains("alloca"), "{module}");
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
