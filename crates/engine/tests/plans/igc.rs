//! Each rule of Intel's GPU convention, on both sides of its limit.

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Mode, Request, Severity};

use crate::{assert_has, assert_refused, lowered, module};

const STACK_CALL: &str = "\"referenced-indirectly\" \"visaStackCall\"";
const SUBROUTINE: &str = "\"referenced-indirectly\"";
const BITS_512: &str = "{ i64, i64, i64, i64, i64, i64, double, ptr }";
const BITS_520: &str = "<{ i64, i64, i64, i64, i64, i64, double, ptr, i8 }>";

fn igc(ir: &str) -> Request {
    Request { target: Some("igc".to_owned()), ..module(ir) }
}

/// `T` stands for `ty` in both heads.
fn check(kind: &str, ty: &str, before: &str, after: &str) {
    let declare = |head: &str| format!("declare {} {kind}\n", head.replace('T', ty));
    assert_eq!(lowered(igc(&declare(before))), declare(after));
}

fn check_kept(kind: &str, ty: &str, head: &str) {
    check(kind, ty, head, head);
}

#[test]
fn plain_structs_within_the_limit_are_promoted() {
    const BY_POINTER: &str = "void @f(ptr sret(T), ptr byval(T))";
    for (kind, ty) in [(STACK_CALL, "{ i64, ptr }"), (STACK_CALL, "{}"), (SUBROUTINE, BITS_512)] {
        check(kind, ty, BY_POINTER, "T @f(T)");
    }
    for ty in
        ["<{ i64, ptr, i8 }>", "{ i8, i64, i8 }", "{ { i8 } }", "{ [1 x i8] }", "{ <2 x i8> }"]
    {
        check_kept(STACK_CALL, ty, BY_POINTER);
    }
    for ty in [BITS_520, "{ { i8 } }", "[2 x i8]", "i32"] {
        check_kept(SUBROUTINE, ty, BY_POINTER);
    }
    check_kept(SUBROUTINE, "{ i8 }", "void @f(ptr, ptr sret(T))");
    check_kept(SUBROUTINE, "{ i8 }", "void @f(ptr byref(T))");
}

#[test]
fn an_option_turns_both_promotions_off_and_nothing_else() {
    let ir = format!("declare void @f(ptr sret({{ i8 }}), ptr byval({{ i8 }}), i1) {SUBROUTINE}");
    let request = Request { options: vec!["-mno-promote-structs".to_owned()], ..igc(&ir) };
    assert_eq!(lowered(request), ir.replace("i1", "i8"));
}

#[test]
fn a_stack_call_has_other_aggregates_in_memory() {
    for ty in ["[1 x i8]", "{ [1 x i8] }", "<{ i64, i64, i8 }>"] {
        let in_memory = "void @f(ptr noalias sret(T) align 1, ptr byval(T) align 1)";
        check(STACK_CALL, ty, "T @f(T)", in_memory);
        check_kept(SUBROUTINE, ty, "T @f(T)");
    }
    check_kept(STACK_CALL, "{ i64, i64 }", "T @f(T)");
    check_kept(STACK_CALL, "<16 x float>", "T @f(T)");
    check_kept(SUBROUTINE, BITS_520, "T @f(T)");
    check_kept(STACK_CALL, "target(\"spirv.Image\", i8)", "void @f(T)");
}

#[test]
fn integers_are_widened_up_to_64_bits() {
    for (bits, wide) in [(1, 8), (7, 8), (9, 16), (15, 16), (17, 32), (31, 32), (33, 64), (63, 64)]
    {
        let after = format!("i{wide} @f(<3 x i{wide}>)");
        check(SUBROUTINE, &format!("i{bits}"), "T @f(<3 x T>)", &after);
    }
    for ty in ["i8", "i16", "i32", "i64", "{ i1, i128 }"] {
        check_kept(SUBROUTINE, ty, "T @f(T)");
    }
    for ty in ["i65", "i128", "<2 x i65>"] {
        assert_refused(igc(&format!("declare void @f({ty}) {SUBROUTINE}")), "more than 64 bits");
    }
    check_kept("", "i128", "T @f(T)");
}

#[test]
fn some_signatures_are_left_alone_but_not_their_calls() {
    let text = |head: &str, rest: &str| {
        let ir = format!(
            "define {head} {{ call void @g(i1 %a) ret void }}\ndefine void @g(i1) {{ ret void }}\n{rest}"
        );
        let text = lowered(igc(&ir));
        assert_has(&text, &["zext i1 %a to i8", "call void @g(i8 "]);
        text
    };
    let is_kept = |head, rest| text(head, rest).contains("@f(i1 %a)");
    let listed = |kind| {
        format!(
            "!igc.functions = !{{!0}}\n!0 = !{{ptr @f, !1}}\n!1 = !{{!2}}\n!2 = !{{!\"function_type\", i32 {kind}}}"
        )
    };
    let [kernel, other] = [0, 2].map(listed);
    assert!(is_kept("spir_kernel void @f(i1 %a)", "") && !is_kept("spir_func void @f(i1 %a)", ""));
    assert!(is_kept("void @f(i1 %a)", &kernel) && !is_kept("void @f(i1 %a)", &other));
    assert!(is_kept("internal void @f(i1 %a) #0", "attributes #0 = { alwaysinline }"));
    assert!(!is_kept("internal void @f(i1 %a)", "") && !is_kept("void @f(i1 %a) alwaysinline", ""));
    check_kept("\"visaStackCall\"", "i1", "T @f(T)");
    check("\"invoke_simd_target\"", "i1", "T @f(T)", "i8 @f(i8)");
    let external =
        "declare void @f(i1 zeroext)\ndefine void @g() { call void @f(i1 true) ret void }";
    assert_eq!(lowered(igc(external)), external);
}

#[test]
fn an_indirect_call_is_a_stack_call() {
    let ir = "define void @f(ptr %g, ptr %p) {
          call void %g(ptr byval({ i64, i64 }) %p, ptr byval({ i64, i64, i8 }) %p, [1 x i8] undef)
          ret void
        }";
    assert_has(
        &lowered(igc(ir)),
        &["%g({ i64, i64 } %p.value, ptr byval({ i64, i64, i8 }) %p, ptr byval([1 x i8])"],
    );
    let reaching = "@p = global ptr @g\ndefine void @g([1 x i8]) { ret void }
        define void @f(ptr %g) { call void %g([1 x i8] undef) ret void }";
    assert_eq!(Analysis::new(igc(reaching)).lower().1[0].severity, Severity::Warning);
}

#[test]
fn attributes_stay_with_their_parameters_and_an_ellipsis_stays() {
    let rest = "ptr nonnull \"a\", i1 noundef zeroext, ...)";
    let wide = rest.replace("i1", "i8");
    check(
        STACK_CALL,
        "{ i8 }",
        &format!("void @f(ptr noalias sret(T), {rest}"),
        &format!("T @f({wide}"),
    );
    let by_sret = format!("void @f(ptr noalias sret(T) align 1, {wide}");
    check(STACK_CALL, "[1 x i8]", &format!("T @f({rest}"), &by_sret);
}

#[test]
fn a_compilers_name_exempts_nothing_and_the_settings_stay() {
    let ir = "target triple = \"spir64-unknown-unknown\"\ndefine void @f(i1 %a) { ret void }
        !llvm.ident = !{!0}\n!0 = !{!\"clang version 22.1.0\"}\n";
    let text = lowered(igc(ir));
    assert_has(&text, &["@f(i8 %a.wide)", "spir64-unknown-unknown"]);
    assert!(!text.contains("datalayout"), "{text}");
}

#[test]
fn the_modules_layout_measures_a_struct() {
    let ir = format!("declare void @f(ptr byval({{ ptr, ptr, ptr }})) {STACK_CALL}");
    assert_has(&lowered(igc(&ir)), &["byval"]);
    assert_has(
        &lowered(igc(&format!("target datalayout = \"e-p:32:32\"\n{ir}"))),
        &["@f({ ptr, ptr, ptr })"],
    );
}

#[test]
fn answers_have_reasons_and_no_registers() {
    let ir = format!("declare void @f(ptr sret({{ i32, i32 }}), i1 %flag, [2 x i8]) {STACK_CALL}");
    let report = Analysis::new(igc(&ir)).report(None, Depth::Detail);
    let answer = report.functions[0].answer().expect("an answer");
    let values: Vec<_> = answer.values().map(|(_, value)| (value.mode, &*value.why)).collect();
    assert_eq!(
        values,
        [
            (
                Mode::Direct,
                "It is a plain struct of 64 bits, within the limit of 128, so it is returned as a value, with no `sret`."
            ),
            (
                Mode::Extend,
                "An integer has 8, 16, 32 or 64 bits, and this one has 1, so it is widened to `i8` with `zext`, and narrowed again with `trunc`."
            ),
            (Mode::Byval, "A stack call has no arrays as values, so it is passed `byval`."),
        ]
    );
    assert!(answer.values().all(|(_, value)| value.places() == "no register assignment modelled"));
    assert_eq!(
        answer.result.steps[0].text,
        "This is a stack call, whose limit for structs is 128 bits."
    );
}
