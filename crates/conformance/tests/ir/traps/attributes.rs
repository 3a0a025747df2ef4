//! Promises that new pointers and new types would make false.

use super::{check, lowered_by_plan};
use crate::support::{Llvm, lowered};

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
fn returned_goes_with_the_result() {
    let plan = r#"{ "result": "ignore" }"#;
    Llvm(22).verify(&lowered_by_plan("declare i32 @f(i32 returned)", &["f"], plan));
}
