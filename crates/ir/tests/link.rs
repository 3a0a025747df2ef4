//! The linker's text, marks and messages. The conformance tests hold it against `llvm-link`.

use std::fmt::Write;

use eightbyte_ir::link::{Input, Output, link};
use eightbyte_report::Severity;
use eightbyte_report::link::TypeChange;

const A: &str = r#"; The caller.
target triple = "x86_64-unknown-linux-gnu"
%Pair = type { i64, i64 }
%Item = type { i8 }
@name = private constant [2 x i8] c"a\00"
declare void @make(ptr sret(%Pair)) #0
declare void @unused()
define void @f(ptr byval(%Item) %Item) #0 !note !0 {
  call void @make(ptr sret(%Pair) @name) ; kept
  ret void
}
attributes #0 = { nounwind }
!0 = !{!"shared"}
"#;

const B: &str = r#"%Two = type { i64, i64 }
%Item = type { double }
@name = private constant [2 x i8] c"b\00"
define void @make(ptr noalias sret(%Two) align 8 %Item) #1 !note !7 {
  call void @take(ptr byval([2 x %Item]) @name) #0
  ret void
}
declare void @take(ptr byval([2 x %Item]))
attributes #0 = { cold }
attributes #1 = { nounwind }
!7 = !{!"shared"}
"#;

const LINKED: &str = r#"target triple = "x86_64-unknown-linux-gnu"

%Pair = type { i64, i64 }
%Item = type { i8 }
%Item.0 = type { double }

@name = private constant [2 x i8] c"a\00"
@name.0 = private constant [2 x i8] c"b\00"

define void @f(ptr byval(%Item) %Item) #0 !note !0 {
  call void @make(ptr sret(%Pair) @name) ; kept
  ret void
}

define void @make(ptr noalias sret(%Pair) align 8 %Item) #0 !note !0 {
  call void @take(ptr byval([2 x %Item.0]) @name.0) #1
  ret void
}

declare void @take(ptr byval([2 x %Item.0]))

attributes #0 = { nounwind }
attributes #1 = { cold }

!0 = !{!"shared"}
"#;

fn linked(modules: &[&str]) -> Output {
    let names = ["a.ll", "b.ll", "c.ll"];
    let inputs: Vec<_> =
        names.iter().zip(modules).map(|(name, text)| Input { name, text }).collect();
    link(&inputs)
}

fn text(modules: &[&str]) -> String {
    let output = linked(modules);
    output.text.unwrap_or_else(|| panic!("{:?}", output.diagnostics))
}

#[test]
fn only_mentions_change() {
    assert_eq!(text(&[A, B]), LINKED);
    assert_eq!(text(&[LINKED]), LINKED);
}

#[test]
fn attributes_whose_types_change_are_marked() {
    let marks = linked(&[A, B]).marks;
    let marks = marks.iter().map(|mark| {
        let marked = &LINKED[mark.start as usize..mark.end as usize];
        assert_eq!(marked, format!("{}({})", mark.attribute, mark.new));
        (marked, mark.file, &*mark.old, mark.change)
    });
    let renamed = ("byval([2 x %Item.0])", 1, "[2 x %Item]", TypeChange::Renamed);
    let merged = ("sret(%Pair)", 1, "%Two", TypeChange::Merged);
    assert_eq!(marks.collect::<Vec<_>>(), [merged, renamed, renamed]);
}

#[test]
fn line_ends_and_byte_order_marks_make_no_difference() {
    let [a, b] = [A, B].map(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let output = linked(&[&a, &b]);
    assert_eq!(output.text.as_deref(), Some(LINKED));
    assert_eq!(output.marks, linked(&[A, B]).marks);
}

#[test]
fn a_new_name_is_none_that_any_module_has() {
    let module = |name: &str, bits: u32| {
        format!("%{name} = type {{ i{bits} }}\n@g{bits} = global %{name} zeroinitializer")
    };
    let text = text(&[&module("T", 8), &module("T", 16), &module("T.0", 32)]);
    assert!(
        text.starts_with("%T = type { i8 }\n%T.1 = type { i16 }\n%T.0 = type { i32 }\n"),
        "{text}"
    );
}

/// The first message has these words, and it and its note point at these texts.
#[track_caller]
fn check_message(modules: [&str; 2], severity: Severity, words: &str, places: &[(u32, &str)]) {
    let output = linked(&modules);
    assert_eq!(output.text.is_none(), severity == Severity::Error);
    let first = &output.diagnostics[0];
    assert!(first.severity == severity && first.message.contains(words), "{first:?}");
    let spans = output.diagnostics.iter().filter_map(|diagnostic| diagnostic.span);
    let found: Vec<_> =
        spans.map(|span| (span.file, &modules[span.file as usize][span.range()])).collect();
    assert_eq!(found, places);
}

#[test]
fn a_clash_names_both_sides() {
    let check = |modules, words, [first, second]: [&str; 2]| {
        check_message(modules, Severity::Error, words, &[(1, second), (0, first)]);
    };
    check(["@g = global i8 0"; 2], "`@g` is defined in both a.ll and b.ll", ["@g"; 2]);
    check(
        ["target triple = \"x86_64-pc-linux-gnu\"", "target triple = \"x86_64-pc-linux-gnux32\""],
        "is `x86_64-pc-linux-gnu` in a.ll, but `x86_64-pc-linux-gnux32` in b.ll",
        ["x86_64-pc-linux-gnu", "x86_64-pc-linux-gnux32"],
    );
    check(
        ["target datalayout = \"e\"", "target datalayout = \"E\""],
        "the data layout",
        ["e", "E"],
    );
    check(
        [
            "$c = comdat any\n@c = weak global i8 0, comdat",
            "$c = comdat any\n@d = weak global i8 0, comdat($c)\n@use = global ptr @d",
        ],
        "has `@d` in b.ll, but not in a.ll",
        ["$c", "@d"],
    );
    let largest = |bits| format!("$c = comdat largest\n@c = global i{bits} 0, comdat");
    let kept_twice = "$c = comdat nodeduplicate\n@c = weak global i8 0, comdat";
    let string = "@a = appending global [1 x i8] c\"a\"";
    let labels =
        "@l = global ptr blockaddress(@f, %b)\ndefine weak void @f() { br label %b b: ret void }";
    let full = "needs LLVM's full linker";
    let (small, large) = (largest(8), largest(16));
    check([&small, &large], full, ["$c"; 2]);
    check([kept_twice; 2], full, ["$c"; 2]);
    check([string; 2], full, ["@a"; 2]);
    check(["define void @f() { ret void }", labels], full, ["@f"; 2]);
}

#[test]
fn what_links_but_may_surprise_draws_a_warning() {
    let check = |modules, words, places| check_message(modules, Severity::Warning, words, places);
    check(
        ["@g = linkonce global i8 0", "@g = external global i8\n@use = global ptr @g"],
        "put b.ll first",
        &[(1, "@g"), (0, "@g")],
    );
    check(
        ["target triple = \"arm64-apple-macosx14.0\"", "target triple = \"aarch64-apple-darwin\""],
        "the target triple",
        &[(1, "aarch64-apple-darwin"), (0, "arm64-apple-macosx14.0")],
    );
    check(
        ["!eightbyte.lowered = !{}", "%T = type { i8 }\ndeclare void @f(%T)"],
        "reads as lowered",
        &[(1, "@f")],
    );
}

#[test]
fn a_broken_module_is_refused_where_it_breaks() {
    let cases = [
        ("@g = global ptr @h", "`@h` is not defined or declared in b.ll", "@h"),
        ("declare void @f(ptr sret(%T))", "`%T` is not defined", "%T"),
        ("!list = !{!3}", "`!3` is not defined", "!3"),
        ("@g = global i8 0, comdat", "the comdat `$g` is not defined", ", comdat"),
        ("@g = global i8 0\ndeclare void @\"g\"()", "is defined twice", "@\"g\""),
        ("!0 = !{}\n!0 = !{}", "`!0` is defined twice", "!0"),
        ("attributes #0 = { #0 }", "cannot be used here", "#0"),
        ("@g = i8 0", "expected `global`", "i8"),
        ("!llvm.module.flags = !{!0}\n!0 = !{i32 9}", "a module flag needs", "!{i32 9}"),
        ("int main;", "expected a definition", "int"),
    ];
    for (module, words, place) in cases {
        check_message(["", module], Severity::Error, words, &[(1, place)]);
    }
}

#[test]
fn a_module_that_is_cut_or_has_a_gap_never_panics() {
    let more = "$c = comdat any\n@c = linkonce global [1 x ptr] [ptr @a], comdat, align 8\n\
        @a = alias i8, getelementptr (i8, ptr @c, i64 1)\n\
        @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @f, ptr @c}]\n\
        module asm \"é\"\n!llvm.module.flags = !{!1}\n!1 = !{i32 5, !\"k\", !{!0}}\n";
    let whole = [A, more].concat();
    for (at, _) in whole.char_indices() {
        for gap in [1, 3, 9, whole.len()] {
            let broken = [&whole[..at], &whole[whole.ceil_char_boundary(at + gap)..]].concat();
            let output = linked(&[&broken, B, &broken.replace("@f", "@h").replace("@a", "@b")]);
            let has_error = output.diagnostics.iter().any(|each| each.severity == Severity::Error);
            assert_eq!(output.text.is_none(), has_error, "{broken}");
        }
    }
}

#[test]
fn long_chains_need_no_stack() {
    const LENGTH: usize = 20_000;
    let module = |name: &str| {
        let mut text = format!("@{name} = global %T0* @a0, !note !0\n");
        for index in 0..LENGTH {
            let next = index + 1;
            let _ = writeln!(text, "%T{index} = type {{ %T{next}* }}\n!{index} = !{{!{next}}}");
            let _ = writeln!(text, "@a{index} = internal alias %T0, %T0* @a{next}");
        }
        text + &format!(
            "%T{LENGTH} = type {{ %T0* }}\n!{LENGTH} = !{{}}\n@a{LENGTH} = internal global %T0 undef"
        )
    };
    let modules = [module("one"), module("other")];
    let link = move || text(&[&modules[0], &modules[1]]);
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(link);
    let text = thread.expect("a thread starts").join().expect("it links");
    let counts = [" = type ", " = !{", " alias "].map(|part| text.matches(part).count());
    assert_eq!(counts, [LENGTH + 1, LENGTH + 1, 2 * LENGTH]);
}
