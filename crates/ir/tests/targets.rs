//! What the reader and the rewriter do on targets other than x86-64 System V.

use eightbyte_abi::{Convention, FloatAbi, Target};
use eightbyte_ir::{FunctionKind, Lowered, Options, lower, read, stated_triple};
use eightbyte_report::{SlotKind, ValueRef};

fn on(triple: &str, text: &str) -> String {
    format!("target triple = \"{triple}\"\n{text}")
}

fn lowered(text: &str, options: &Options) -> Lowered {
    lower(&read(text, options), None).unwrap_or_else(|errors| panic!("{errors:?}"))
}

fn check_with(options: &Options, input: &str, expected: &[&str]) {
    let text = lowered(input, options).text;
    expected.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
    assert_eq!(lowered(&text, options).text, text, "lowered twice");
}

fn check(triple: &str, input: &str, expected: &[&str]) {
    check_with(&Options::default(), &on(triple, input), expected);
}

fn for_target(triple: &str) -> Options {
    Options { target: Target::parse(triple).ok(), ..Options::default() }
}

#[test]
fn each_feature_of_a_plan_is_written() {
    let packed = "define <{ i8, double }> @f(<{ i8, double }> %a) { ret <{ i8, double }> %a }";
    check("riscv64-linux-gnu", packed, &["@f(i8 %a.0, double %a.1)", "ptr %a.coerce, i64 1"]);
    check("s390x-linux-gnu", "declare void @f({ i16 }, { i8, i8, i8 })", &["(i16 noext, ptr)"]);
    check("aarch64-linux-gnu", "declare void @f({ float, float })", &["[2 x float] alignstack(8)"]);
    let fastcall = "declare x86_fastcallcc void @f({ i32 }, i32, i32)";
    check("i686-linux-gnu", fastcall, &["x86_fastcallcc void @f(i32 inreg, i32, i32 inreg, i32)"]);
    check(
        "x86_64-linux-gnu",
        "declare win64cc { i32, i32 } @f({ i64, i64 })",
        &["win64cc i64 @f(ptr)"],
    );
    check(
        "x86_64-pc-windows-msvc",
        "declare x86_64_sysvcc void @f({ i64, i64 })",
        &["@f(i64, i64)"],
    );
    let calls_a_pointer =
        "define void @f(ptr %g) { call arm_aapcs_vfpcc void %g({ double } undef) ret void }";
    check("armv7-linux-gnueabi", calls_a_pointer, &["%g({ double } undef)"]);
    check(
        "armv7-linux-gnueabi",
        &calls_a_pointer.replace("arm_aapcs_vfpcc ", ""),
        &["%g([1 x i64] "],
    );
}

#[test]
fn an_array_travels_as_a_struct_that_holds_it() {
    check("riscv64-linux-gnu", "declare void @f([2 x float], [0 x i8])", &["@f(float, float)"]);
    check("s390x-linux-gnu", "declare void @f([2 x i16])", &["@f(i32 noext)"]);
    check("wasm32-unknown-unknown", "declare [1 x double] @f([1 x ptr])", &["double @f(ptr)"]);
}

#[test]
fn a_convention_that_the_target_lacks_is_left_alone() {
    let text = on(
        "aarch64-linux-gnu",
        "declare x86_stdcallcc void @f([9 x i64])\ndeclare cc 79 void @g()",
    );
    let module = read(&text, &Options::default());
    assert_eq!(module.functions()[0].kind, FunctionKind::OtherConvention("x86_stdcallcc".into()));
    assert_eq!(
        module.functions()[1].written.as_ref().map(|it| it.convention),
        Ok(Convention::Win64)
    );
    check_with(&Options::default(), &text, &["@f([9 x i64])"]);
}

#[test]
fn an_extension_is_added_only_where_signedness_does_not_matter() {
    let narrow = "declare void @f(i32 %a, i16 %b)";
    let notes = |triple| {
        let diagnostics = lowered(&on(triple, narrow), &Options::default()).diagnostics;
        diagnostics
            .first()
            .map(|note| note.message.replace("in `f`, no extension is stated for ", ""))
    };
    check("riscv64-linux-gnu", narrow, &["(i32 signext %a, i16 %b)"]);
    check("s390x-linux-gnu", narrow, &["(i32 %a, i16 %b)"]);
    assert_eq!(notes("riscv64-linux-gnu").as_deref(), Some("`%b`"));
    assert_eq!(notes("s390x-linux-gnu").as_deref(), Some("`%a`, `%b`"));
    assert_eq!(notes("aarch64-linux-gnu"), None);
}

#[test]
fn a_wide_odd_integer_fills_its_memory_with_the_high_end_first() {
    let text = "define void @f(i65 %a) { %slot = alloca i65 store i65 %a, ptr %slot call void @f(i65 1) ret void }";
    check(
        "s390x-linux-gnu",
        text,
        &["zext i65 1 to i128", "load i128, ptr %a.byref", "%slot = alloca i65"],
    );
}

#[test]
fn the_flag_target_abi_is_read_and_written() {
    let declare = "declare void @f({ float, float })\n";
    let flag = |name| {
        format!(
            "{declare}!llvm.module.flags = !{{!7}}\n!7 = !{{i32 1, !\"target-abi\", !\"{name}\"}}\n"
        )
    };
    check("riscv64-linux-gnu", declare, &["@f(float, float)", "!\"target-abi\", !\"lp64d\""]);
    check("riscv64-linux-gnu", &flag("lp64"), &["@f(i64)"]);
    let soft = Options { machine: vec!["-mabi=lp64".to_owned()], ..Options::default() };
    check_with(&soft, &on("riscv64-linux-gnu", &flag("lp64d")), &["@f(i64)", "!\"lp64\"}"]);
    let commented = on("riscv64-linux-gnu", "; !\"target-abi\", !\"lp64\"");
    assert_eq!(read(&commented, &Options::default()).target().float_abi, FloatAbi::Double);
    let unknown = read(on("riscv64-linux-gnu", &flag("lp64q")), &Options::default());
    assert_eq!(unknown.diagnostics()[0].message, "the ABI `lp64q` is not supported");
}

#[test]
fn a_layout_for_another_target_is_replaced_or_refused() {
    let x86_64 = Target::default();
    let text = format!(
        "target datalayout = \"{}\"\ndeclare void @f({{ ptr, ptr }})",
        x86_64.data_layout().as_str()
    );
    check_with(&for_target("armv7-linux-gnueabi"), &text, &["p:32:32-Fi8", "@f([2 x i32])"]);
    check_with(&for_target("aarch64-linux-gnu"), &text, &["-Fn32"]);
    let narrow = read("target datalayout = \"e-p:32:32\"", &Options::default());
    assert!(narrow.diagnostics()[0].message.contains("is not for `x86_64"));
}

#[test]
fn another_targets_processor_is_not_this_ones() {
    let text = on("x86_64-linux-gnu", "declare void @f() \"target-cpu\"=\"haswell\"");
    assert_eq!(read(&text, &for_target("s390x-linux-gnu")).diagnostics(), []);
}

#[test]
fn a_compilers_copies_and_small_structs_are_marked() {
    let text = "declare void @f(ptr dead_on_return noundef, ptr noundef, i16 noext, <2 x float>)
        !llvm.ident = !{!0}\n!0 = !{!\"clang version 22.1.0\"}";
    let marks = lowered(&on("s390x-linux-gnu", text), &Options::default()).marks;
    let marks: Vec<_> = marks.iter().map(|mark| (mark.kind, mark.value)).collect();
    assert_eq!(
        marks,
        [(SlotKind::Byref, ValueRef::Param(0)), (SlotKind::Coercion, ValueRef::Param(2))]
    );
}

#[test]
fn the_triple_is_found_without_reading() {
    assert_eq!(stated_triple("; target triple = \"a\"\r\n target  triple=\"b\""), Some("b"));
    assert_eq!(stated_triple("\u{feff}target triple = \"a\""), Some("a"));
    assert_eq!(stated_triple("@triple = global i8 0"), None);
}

#[test]
fn a_written_sret_travels_as_the_targets_own_does() {
    let text = "declare x86_fastcallcc void @f(ptr sret([9 x i32]), i32, i32)";
    let by_value = on("i686-pc-windows-msvc", "declare x86_fastcallcc [9 x i32] @f(i32, i32)");
    assert!(
        lowered(&by_value, &Options::default()).text.contains("align 4, i32 inreg, i32 inreg)")
    );
    check("i686-pc-windows-msvc", text, &["@f(ptr sret([9 x i32]), i32 inreg, i32 inreg)"]);
}
