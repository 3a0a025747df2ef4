//! Numbers, names and edges.

use super::{check, check_output};
use crate::support::{Llvm, lowered};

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
