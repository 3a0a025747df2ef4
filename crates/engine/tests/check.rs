//! What `check` makes of small inputs.

use eightbyte_engine::check::check;
use eightbyte_report::check::Agreement::{Agree, Mismatch, Undecided};
use eightbyte_report::check::{
    Agreement, Check, CheckInput, CheckRequest, WasmFunction, WasmModule,
};
use eightbyte_report::{Request, WasmType};

const X86_64: &str = "x86_64-unknown-linux-gnu";
const TYPES: &str =
    "struct II { int a, b; }; struct DI { double d; int i; }; struct C3 { char c[3]; };
    struct Big { long long a, b, c; }; struct FF { float x, y; };\n";

fn input(at: usize, text: &str) -> CheckInput {
    let (ending, text) =
        if text.contains('@') { ("ll", text.to_owned()) } else { ("h", [TYPES, text].concat()) };
    CheckInput { name: format!("{at}.{ending}"), text, wasm: None }
}

fn run(target: Option<&str>, inputs: Vec<CheckInput>) -> Check {
    check(CheckRequest {
        inputs,
        settings: Request { target: target.map(str::to_owned), ..Request::default() },
    })
}

/// ` ¦ ` stands between the files.
fn checked(target: Option<&str>, case: &str) -> Check {
    run(target, case.split(" ¦ ").enumerate().map(|(at, text)| input(at, text)).collect())
}

fn problems(found: &Check) -> Vec<&str> {
    let parties = found.functions.iter().flat_map(|symbol| &symbol.parties);
    parties.flat_map(|party| &party.problems).map(String::as_str).collect()
}

#[track_caller]
fn assert_all(target: &str, verdict: Agreement, cases: &[&str]) {
    let wrong: Vec<_> = (cases.iter().map(|case| (case, checked(Some(target), case))))
        .filter(|(_, found)| found.verdict != verdict)
        .map(|(case, found)| {
            format!("{case}\n  {:?} {:?} {:?}", found.verdict, problems(&found), found.diagnostics)
        })
        .collect();
    assert!(wrong.is_empty(), "not {verdict:?}:\n{}", wrong.join("\n"));
}

#[test]
fn spellings_of_the_same_places_agree() {
    assert_all(
        X86_64,
        Agree,
        &[
            "void f(void *p); ¦ declare void @f(i64)",
            "void f(struct II s); ¦ declare void @f(i64)",
            "void f(struct DI s); ¦ declare void @f(double, i32)",
            "void f(struct DI s); ¦ declare void @f({ double, i64 })",
            "void f(struct C3 s); ¦ declare void @f(i32)",
            "struct FF f(void); ¦ declare double @f()",
            "void f(int a, int b); ¦ declare void @f({ i32, i32 })",
            "void f(int a); ¦ declare void @f(i32 signext)",
            "struct Big f(struct Big b); ¦ declare void @f(ptr sret([24 x i8]), ptr byval([24 x i8]) align 8)",
            "int f(const char *, ...); ¦ declare i32 @f(ptr, ...)\ndefine void @g() {\n  call i32 (ptr, ...) @f(ptr null, double 1.0)\n  ret void\n}",
            "int f(); ¦ define i32 @f(i32 %a) {\n  ret i32 0\n}",
            "int f(int); ¦ declare i32 @f(...)\ndefine void @g() {\n  call i32 (i32, ...) @f(i32 1)\n  ret void\n}",
            "void f(long) __asm__(\"g\"); ¦ declare void @g(ptr)",
            "void f(struct II s); ¦ void f(long l);",
            "declare fastcc void @f(i32) ¦ declare fastcc void @f(i32)",
            "void f(int); void g(int); ¦ declare void @f(i32)\ndefine internal void @g(double %x) {\n  ret void\n}",
        ],
    );
    assert_all(
        "i686-unknown-linux-gnu",
        Agree,
        &[
            "void f(struct II s); ¦ declare void @f({ i32, i32 })",
            "void f(struct Big b); ¦ declare void @f(i64, i64, i64)",
        ],
    );
    assert_all("aarch64-unknown-linux-gnu", Agree, &["int f(); ¦ declare i32 @f(i32)"]);
    assert_all("x86_64-pc-windows-msvc", Agree, &["void f(struct Big b); ¦ declare void @f(ptr)"]);
    assert_all(
        "arm64-apple-macosx",
        Agree,
        &["void f(struct FF s) __asm__(\"_g\"); ¦ declare void @g({ float, float })"],
    );
}

#[test]
fn other_places_sizes_or_extensions_do_not() {
    assert_all(
        X86_64,
        Mismatch,
        &[
            "void f(struct II s); ¦ declare void @f({ i32, i32 })",
            "void f(struct II s, int n); ¦ declare void @f({ i32, i32 })",
            "void f(struct FF s); ¦ declare void @f(float, float)",
            "void f(struct II s); ¦ declare void @f(i32)",
            "void f(int a); ¦ declare void @f(i64)",
            "void f(long a); ¦ declare void @f(i32)",
            "void f(float a); ¦ declare void @f(double)",
            "void f(signed char c); ¦ declare void @f(i8 zeroext)",
            "void f(signed char c); ¦ declare void @f(i8)",
            "void f(int a); ¦ declare void @f(i32, i32)",
            "int f(void); ¦ declare void @f()",
            "short f(void); ¦ declare zeroext i16 @f()",
            "struct Big f(void); ¦ declare void @f(ptr)",
            "void f(struct Big *b); ¦ declare void @f(ptr sret([24 x i8]))",
            "struct Big f(void); ¦ declare void @f(ptr sret([16 x i8]))",
            "struct Big f(void); ¦ declare { i64, i64, i64 } @f()",
            "void f(struct Big b); ¦ declare void @f(ptr)",
            "void f(struct Big b); ¦ declare void @f(ptr byval([32 x i8]))",
            "void f(struct Big b); ¦ declare void @f(ptr byval([16 x i8]))",
            "void f(int a, ...); ¦ declare void @f(i32)",
            "void f(int a); ¦ declare void @f(i32, ...)",
            "void f(int a); ¦ declare fastcc void @f(i32)",
            "void f(void); ¦ declare win64cc void @f()",
            "double f(); ¦ declare i32 @f(i32)",
            "void f(int); ¦ @f = unnamed_addr alias void (), ptr @g\ndefine internal void @g() {\n  ret void\n}",
            "struct A { int a; }; void f(struct A s); ¦ void f(struct II s);",
            "void f(int); ¦ declare void @f(i32)\ndefine void @g() {\n  call void @f(double 1.0)\n  ret void\n}",
            "declare void @f(ptr sret(i128))\ndefine void @g(ptr %p) {\n  call void @f(ptr %p)\n  ret void\n}",
            "declare fastcc void @f(i32)\ndefine void @g() {\n  call void @f(i32 0)\n  ret void\n}",
            "void f(int); ¦ declare void @f(...)\ndefine void @g() {\n  call void (...) @f()\n  ret void\n}",
            "declare void @f(<8 x float>) ¦ declare void @f(<8 x float>) \"target-features\"=\"+avx\"",
        ],
    );
    assert_all(
        "i686-pc-windows-msvc",
        Mismatch,
        &["void __stdcall f(int a); ¦ declare void @f(i32)"],
    );
    assert_all("riscv64-unknown-linux-gnu", Mismatch, &["void f(int a); ¦ declare void @f(i32)"]);
    assert_all(
        "i686-unknown-linux-gnu",
        Mismatch,
        &["void f(int a, double b); ¦ declare void @f(double, i32)"],
    );
    assert_all("wasm32-unknown-unknown", Mismatch, &["void f(int a); ¦ declare void @f(float)"]);
}

#[test]
fn what_was_not_compared_does_not_agree() {
    assert_all(
        X86_64,
        Undecided,
        &[
            "void f(int); ¦ declare void @g(i32)",
            "void f(int);",
            "void f(mystery m); ¦ declare void @f(i32)",
            "struct Big f(void); ¦ declare void @f(ptr sret(%undefined))",
            "void f(int); ¦ declare void @f(i32)\ndeclare void @g(",
            "declare fastcc void @f(i32) ¦ declare fastcc void @f(i64)",
        ],
    );
    let foreign = "target triple = \"aarch64-unknown-linux-gnu\"\ndeclare void @f() ¦ target triple = \"x86_64-pc-linux-gnu\"\ndeclare void @f()";
    assert_eq!(checked(None, foreign).verdict, Undecided);
}

#[test]
fn a_module_gives_its_target_to_the_other_inputs() {
    let found = checked(
        None,
        "void f(struct FF s); void g(void); ¦ declare void @f(float, float) ¦ target triple = \"aarch64-unknown-linux-gnu\"\ndeclare void @f([2 x float])",
    );
    assert_eq!((found.verdict, found.target.as_str()), (Agree, "aarch64-unknown-linux-gnu"));
    assert_eq!(
        found.summary,
        "The places agree for the 1 symbol that was compared; 1 prototype had no counterpart."
    );
    assert_eq!(found.unmatched[0].name, "g");
}

#[test]
fn a_problem_names_the_place_and_both_sides() {
    let cases = [
        "void f(struct II s); ¦ declare void @f({ i32, i32 } %pair)",
        "void f(signed char c); ¦ declare void @f(i8 zeroext)",
        "struct Big f(void); ¦ declare void @f(ptr)",
        "void f(int a, ...); ¦ declare void @f(i32)",
    ];
    insta::assert_snapshot!(
        cases.map(|case| problems(&checked(None, case)).join("\n")).join("\n\n")
    );
}

#[test]
fn a_struct_that_is_passed_as_its_members_is_caught_in_webassembly() {
    let verdict = |params: &[&'static str]| {
        let ty = WasmType {
            params: params.iter().map(|&own| own.into()).collect(),
            results: Vec::new(),
        };
        let wasm = Some(WasmModule {
            functions: vec![WasmFunction { name: "f".into(), module: Some("env".into()), ty }],
        });
        run(
            None,
            vec![
                input(0, "void f(struct FF s);"),
                CheckInput { name: "m.wasm".into(), text: String::new(), wasm },
            ],
        )
        .verdict
    };
    assert_eq!(
        [verdict(&["i32"]), verdict(&["f32", "f32"]), verdict(&["f32"])],
        [Agree, Mismatch, Mismatch]
    );
}
