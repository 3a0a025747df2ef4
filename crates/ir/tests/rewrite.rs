//! The rewriter's output. Each `fixtures/NAME.ll` has its result in `NAME.lowered.ll`; run with
//! `UPDATE_EXPECT=1` to refresh them. The conformance tests hand the same files to LLVM.

use std::path::Path;

use eightbyte_abi::Target;
use eightbyte_ir::{Lowered, Options, lower, read};
use eightbyte_report::{Severity, SlotKind, ValueRef};

const FIXTURES: [&str; 4] = ["modes", "numbered", "typed", "debug"];

fn fixture(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{name}.ll"));
    std::fs::read_to_string(path).expect("a fixture").replace("\r\n", "\n")
}

fn lowered(text: &str) -> Lowered {
    lower(&read(text, &Options::default()), None).unwrap_or_else(|errors| panic!("{errors:?}"))
}

#[test]
fn fixtures() {
    for name in FIXTURES {
        let text = lowered(&fixture(name)).text;
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            std::fs::write(format!("tests/fixtures/{name}.lowered.ll"), &text).expect("writable");
        }
        assert_eq!(text, fixture(&format!("{name}.lowered")), "{name}");
        assert_eq!(lowered(&text).text, text, "{name}, lowered twice");
    }
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing_else() {
    for name in FIXTURES {
        let (input, expected) = (fixture(name), lowered(&fixture(name)).text);
        assert_eq!(lowered(&input.replace('\n', "\r\n")).text, expected.replace('\n', "\r\n"));
        assert_eq!(lowered(&format!("\u{feff}{input}")).text, expected);
        assert_eq!(lowered(input.trim_end()).text, expected);
        let tabs = |text: &str| text.replace("\n  ", "\n\t");
        assert_eq!(lowered(&tabs(&input)).text, tabs(&expected));
    }
}

#[test]
fn a_lone_carriage_return_ends_a_comment() {
    check(
        "declare { i8 } @g()\rdefine i8 @f() {\r%v = call { i8 } @g() ; why\r\
         %a = extractvalue { i8 } %v, 0\rret i8 %a\r}\n",
        &["@g()\n  store i8 %v.wire"],
    );
}

#[test]
fn the_gpu_fixture() {
    let igc = Options { target: Target::parse("igc").ok(), ..Options::default() };
    let text = lower(&read(fixture("gpu"), &igc), None).expect("no error").text;
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write("tests/fixtures/gpu.lowered.ll", &text).expect("writable");
    }
    assert_eq!(text, fixture("gpu.lowered"));
}

/// As when someone is typing, or has pasted too little.
#[test]
fn no_part_of_a_module_causes_a_panic() {
    let naive = Options { assume: Some(eightbyte_ir::Reading::Naive), ..Options::default() };
    let mut refused = 0;
    for text in FIXTURES.map(fixture) {
        for cut in 0..text.len() {
            let without = [&text[..cut], &text[cut + 1..]].concat();
            for part in [&text[..cut], &text[cut..], &without] {
                refused += usize::from(lower(&read(part, &naive), None).is_err());
            }
        }
    }
    assert!(refused > 1000);
    let (igc, text) = (Options { target: Target::parse("igc").ok(), ..naive }, fixture("gpu"));
    let without = |cut| [&text[..cut], &text[cut + 1..]].concat();
    assert!(
        (0..text.len()).filter(|&cut| lower(&read(without(cut), &igc), None).is_err()).count()
            > 300
    );
}

fn check(input: &str, expected: &[&str]) {
    let text = lowered(input).text;
    for part in expected {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}

#[test]
fn signatures() {
    check("declare i1 @f(i1, i8, i1 signext)", &["zeroext i1 @f(i1 zeroext, i8, i1 signext)"]);
    check("declare {} @f({}, i32, {}, {}, i8)", &["void @f(i32, i8)"]);
    check("declare [3 x i64] @f({}, ...)", &["sret([3 x i64]) align 8, ...)"]);
    check("declare [3 x i64] @f({})", &["sret([3 x i64]) align 8)"]);
    check(
        "declare void @f({ i64, i64 } inreg \"a\"=\"b\")",
        &["(i64 inreg \"a\"=\"b\", i64 inreg"],
    );
    check("declare i256 @f(i100)", &["sret(i256) align 8, i64, i64)"]);
    check("declare void @f(ptr nest, [5 x i64] %a, i64, i64, i64, i64, [2 x i64])", &["i64, i64)"]);
    check("declare void @f(<8 x float>)", &["byval(<8 x float>) align 32"]);
    check("declare void @f({ <8 x float> }) \"target-cpu\"=\"haswell\"", &["@f(<8 x float>)"]);
    check(
        "declare void @f({ <8 x float> }) #0\nattributes #0 = { \"target-features\"=\"+avx\" }",
        &["@f(<8 x float>)"],
    );
    check("declare{ i8 }@f()", &["declare i8@f()"]);
    check("declare !callback !0 void @f({}, ptr)\n!0 = !{}", &["declare void @f(ptr)"]);
}

#[test]
fn a_wide_vector_that_comes_out_of_a_struct_is_made_legal() {
    check(
        "define void @f(ptr %g) #0 { call void %g({ <16 x float> } zeroinitializer) ret void }
         attributes #0 = { \"min-legal-vector-width\"=\"0\" \"target-cpu\"=\"skylake-avx512\" }",
        &["@f(ptr %g) #1", "#1 = { \"min-legal-vector-width\"=\"512\""],
    );
}

#[test]
fn the_modules_own_triple_and_layout_stand() {
    let x32 = "target triple = \"x86_64-unknown-linux-gnux32\"\ndeclare void @f({ ptr, ptr })";
    check(x32, &["target datalayout = \"e-m:e-p:32:32-", "@f(i64)"]);
    check("target datalayout = \"e\"\ndeclare void @f({ i32, i64 })", &["byval({ i32, i64 })"]);
}

#[test]
fn a_module_that_needs_nothing_gains_no_marker() {
    let once = lowered("define i32 @f(i32 %a) {\n  ret i32 %a\n}\n").text;
    assert!(once.starts_with("target datalayout") && once.ends_with("ret i32 %a\n}\n"));
    assert_eq!(lowered(&once).edits, []);
}

#[test]
fn a_value_that_is_only_stored_needs_no_slot_if_its_pieces_fit() {
    let stored = |ty: &str| {
        format!(
            "define void @f({ty} %a, ptr %p, ptr %g) {{
               store {ty} %a, ptr %p
               %r = call {ty} %g()
               store {ty} %r, ptr %p, align 1
               ret void
             }}"
        )
    };
    let pair = stored("{ i32, i32 }");
    check(&pair, &["store i64 %a.0, ptr %p, align 4", "store i64 %r, ptr %p, align 1"]);
    assert!(!lowered(&pair).text.contains("alloca"));
    check(&stored("[3 x i32]"), &["%r.coerce = alloca { i64, i32 }", "%r.coerce, i64 12"]);
}

#[test]
fn only_real_uses_are_renumbered() {
    check(
        "define i8 @f({}, i8) { ; %1
           %3 = call i8 asm \"mov %1\", \"=r,r\"(i8 /* %1 */ %1 ; %3
           ) ret i8 %3 }",
        &["{ ; %1", "%2 = call i8 asm \"mov %1\", \"=r,r\"(i8 /* %1 */ %0 ; %3", "ret i8 %2"],
    );
}

#[test]
fn use_list_orders_go() {
    let text = lowered(
        "define i8 @f({ i8 } %a, i8 %b) {\n  %c = add i8 %b, %b\n  ret i8 %c\n  \
         uselistorder i8 %b, { 1, 0 }\n}\nuselistorder ptr @f, { 1, 0 }\n",
    );
    assert!(!text.text.contains("uselistorder"), "{}", text.text);
}

fn marks(lowered: &Lowered) -> Vec<(&str, SlotKind, Option<u32>, ValueRef)> {
    let on_wire = lowered.marks.iter().filter(|mark| mark.wire);
    on_wire
        .map(|m| (&lowered.text[m.start as usize..m.end as usize], m.kind, m.function, m.value))
        .collect()
}

#[test]
fn marks_name_the_value_that_they_serve() {
    use {SlotKind::*, ValueRef::*};
    let text = "declare void @g(i8 signext, { i64, float }, i1)
        define void @f(ptr %h) {
          call void @g(i8 1, { i64, float } undef, i1 true)
          call [3 x i64] %h()
          ret void
        }";
    assert_eq!(
        marks(&lowered(text)),
        [
            ("signext", Extension, Some(0), Param(0)),
            ("i64", Coercion, Some(0), Param(1)),
            ("float", Coercion, Some(0), Param(1)),
            ("zeroext", Extension, Some(0), Param(2)),
            ("signext", Extension, Some(0), Param(0)),
            ("i64 %arg.0", Coercion, Some(0), Param(1)),
            ("float %arg.1", Coercion, Some(0), Param(1)),
            ("zeroext", Extension, Some(0), Param(2)),
            ("void", Sret, None, Result),
            ("ptr dead_on_unwind writable sret([3 x i64]) align 8 %v1.sret", Sret, None, Result),
        ]
    );
}

#[test]
fn a_compilers_slots_are_marked() {
    use {SlotKind::*, ValueRef::*};
    let text = "%P = type { double, i32 }
        define void @f(ptr sret(%P) %0, double %1, i32 noundef %2, ptr byval(%P) %3, i64 %q.coerce) {
          %5 = alloca %P, align 8
          %6 = getelementptr inbounds nuw { double, i32 }, ptr %5, i32 0, i32 0
          store double %1, ptr %6, align 8
          ret void
        }
        declare { i64, i64 } @g(i8 noundef zeroext)
        !llvm.ident = !{!0}
        !0 = !{!\"clang version 22.1.0\"}";
    let lowered = lowered(text);
    assert_eq!(lowered.text, text);
    assert_eq!(
        marks(&lowered),
        [
            ("ptr sret(%P) %0", Sret, Some(0), Result),
            ("double %1", Coercion, Some(0), Param(1)),
            ("ptr byval(%P) %3", Byval, Some(0), Param(3)),
            ("i64 %q.coerce", Coercion, Some(0), Param(4)),
            ("{ i64, i64 }", Coercion, Some(1), Result),
            ("zeroext", Extension, Some(1), Param(0)),
        ]
    );
    assert_eq!(lowered.marks.iter().filter(|mark| !mark.wire).count(), 2);
}

#[test]
fn narrow_integers_with_no_extension_are_named() {
    let notes = lowered("declare i8 @f(i16 %a, i8 zeroext %b, i1 %c, i8)").diagnostics;
    let message = "in `f`, no extension is stated for the result, `%a`, parameter 4";
    assert_eq!(
        notes.iter().map(|n| (n.severity, &*n.message)).collect::<Vec<_>>(),
        [(Severity::Note, message)]
    );
}

/// `expected` is the text that the first error points at, and part of its message.
fn check_error(text: &str, expected: (&str, &str)) {
    let errors = lower(&read(text, &Options::default()), None).expect_err(text);
    let place = errors[0].span.map_or("", |span| &text[span.range()]);
    assert!(
        place == expected.0 && errors[0].message.contains(expected.1),
        "at `{place}`: {errors:?}"
    );
}

#[test]
fn what_cannot_be_lowered_rightly_is_refused() {
    check_error("%T = type opaque\ndeclare void @f({ %T })", ("{ %T }", "`%T` is opaque"));
    check_error("%T = type { %T }\ndeclare %T @f()", ("%T", "holds itself"));
    check_error("declare void @f(%T)", ("%T", "`%T` is not defined"));
    check_error("declare void @f(<vscale x 2 x i8>)", ("<vscale x 2 x i8>", "scalable vectors"));
    check_error("declare void @f(token)", ("token", "nothing like"));
    check_error(
        "declare x86_vectorcallcc void @f({ i8 })",
        ("x86_vectorcallcc", "is not modelled"),
    );
    let huge = "[9999999999 x [9999999999 x i64]]";
    check_error(&format!("declare void @f({huge})"), (huge, "larger than"));
    check_error(
        "define void @f(ptr %l) { %v = va_arg ptr %l, { i32, i32 } ret void }",
        ("{ i32, i32 }", "`va_arg` cannot"),
    );
    check_error(
        "declare void @g({ <8 x float> }) \"target-features\"=\"+avx\"
         define void @f() { call void @g({ <8 x float> } undef) ret void }",
        ("{ <8 x float> }", "disagree"),
    );
    check_error(
        "declare void @g(<8 x float>)
         define void @f() \"target-features\"=\"+avx\" { call void @g(<8 x float> undef) ret void }",
        ("<8 x float>", "disagree"),
    );
    check_error(
        "define void @h([3 x i64] %v) { musttail call void @i([2 x i64] undef) ret void }
         declare void @i([2 x i64])",
        ("musttail call", "lowered differently"),
    );
    check_error(
        "define void @f([3 x i64] %v, i8* %p) { musttail call void @f([3 x i64] %v, i8* %p) ret void }",
        ("musttail call", "before 22"),
    );
    check_error(
        "declare void @g({ i8, i8 })
         define void @f() { call token (i64, i32, ptr, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr @g) ret void }",
        ("@g", "an intrinsic calls it"),
    );
    check_error(
        "target triple = \"mips-linux-gnu\"",
        ("mips-linux-gnu", "`mips-linux-gnu` is not"),
    );
    check_error("declare void @f([2 x i64], ptr sret(i8))", ("ptr", "after the second"));
    check_error("target datalayout = \"e-?\"", ("e-?", "malformed"));
}

#[test]
fn text_that_is_not_understood_is_refused() {
    check_error(
        "define void @f() {\n  store i8 0, ptr null\n  cal void @f()\n}",
        ("cal", "an instruction"),
    );
    check_error("declare void @f()\nhello world", ("hello", "a definition"));
    check_error("@g = global i32 0\nhello world", ("hello", "a definition"));
    check_error("define void @f() {\n  ret void\n", ("{", "no closing"));
    check_error("declare\u{a0}void @f()", ("\u{a0}", "U+00A0"));
    check_error("%r = add i32 1, 2", ("add", "`type`"));
    check_error("!0 = !{!\"open}", ("\"", "never closed"));
    check_error("define void @f() { call void (i8) @f() ret void }", ("void (i8)", "do not match"));
    check_error("/* open", ("/* open", "never closed"));
    check_error("BC\u{fffd}\u{fffd}5", ("", "`llvm-dis`"));
    check_error(&format!("declare void @f({})", "{".repeat(100_000)), ("{", "levels deep"));
    check_error(&format!("declare void @f(i8{})", "*".repeat(100_000)), ("*", "levels deep"));
}

#[test]
fn a_name_that_is_spelled_out_may_not_double_at_each_level() {
    let levels: String =
        (0..40).map(|n| format!("%t{} = type [1 x {{ %t{n}, %t{n} }}]\n", n + 1)).collect();
    check_error(
        &format!("%t0 = type {{}}\n{levels}declare void @f(%t40)"),
        ("%t40", "more than 1024 types"),
    );
}

#[test]
fn functions_that_share_a_group_each_get_the_copy_that_suits_them() {
    check(
        "declare ptr @f({ i64, i64 }, i64) #0\ndeclare ptr @g({}, i64) #0\ndeclare ptr @h([2 x i64], i64) #0
         attributes #0 = { allocsize(1) }",
        &["@f(i64, i64, i64) #1", "@g(i64) #2", "@h(i64, i64, i64) #1", "#1 = { allocsize(2) }"],
    );
}

#[test]
fn types_that_double_at_each_level_take_no_longer_than_their_text() {
    for base in ["{}", "{ i8 }"] {
        let levels: String =
            (0..40).map(|n| format!("%t{} = type {{ %t{n}, %t{n} }}\n", n + 1)).collect();
        let text = format!(
            "%t0 = type {base}\n{levels}define void @f({{ %t40, i1 }} %a) {{ call void @f({{ %t40, i1 }} %a) ret void }}"
        );
        assert!(!lowered(&text).edits.is_empty());
    }
}
