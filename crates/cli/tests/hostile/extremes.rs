//! Input that is deep, huge or endless. A walk that missed a shared type would never return.

use crate::Folder;

/// One for each convention and each record layout.
const TARGETS: [&str; 10] = [
    "x86_64-linux-gnu",
    "x86_64-pc-windows-msvc",
    "aarch64-linux-gnu",
    "riscv64-linux-gnu",
    "i686-linux-gnu",
    "i686-pc-windows-msvc",
    "armv7-linux-gnueabihf",
    "powerpc64le-linux-gnu",
    "s390x-linux-gnu",
    "wasm32-unknown-unknown",
];

/// `line` for each level from 1, with `$` as that level and `^` as the one below.
fn levels(count: usize, line: &str) -> String {
    let level = |n: usize| line.replace('$', &n.to_string()).replace('^', &(n - 1).to_string());
    (1..=count).map(|n| level(n) + "\n").collect()
}

fn nested(open: &str, middle: &str, close: &str) -> String {
    [&open.repeat(5000), middle, &close.repeat(5000)].concat()
}

/// A module that takes, passes and returns this type.
fn passing(definitions: &str, ty: &str) -> String {
    let functions = "declare T @g(T)\ndefine T @f(T %a) {\n  %r = call T @g(T %a)\n  ret T %r\n}\n";
    format!("{definitions}\n{}", functions.replace('T', ty))
}

/// Runs every command on the file, with a copy of it to compare with.
fn commands(name: &str, text: &str) -> Vec<(String, crate::Run)> {
    let folder = Folder::with(&[(name, text), (&format!("new-{name}"), &format!("\n{text}"))]);
    let (reading, lowering) = if name.ends_with(".ll") {
        (" --assume naive", " --assume naive")
    } else {
        ("", " --stubs")
    };
    let lines = [
        format!("explain {name} --why{reading}"),
        format!("lower {name}{lowering}"),
        format!("diff {name} new-{name}{reading}"),
        format!("check {name} new-{name}"),
    ];
    lines.into_iter().map(|line| (line.clone(), folder.run(&line))).collect()
}

#[track_caller]
fn assert_refused(name: &str, text: &str, words: &str) {
    let runs = commands(name, text);
    for (line, run) in &runs[..2] {
        assert!(run.status == 2 && run.errors.contains(words), "{line}: {words}: {}", run.errors);
    }
    for (line, run) in &runs[2..] {
        assert_ne!(run.status, 1, "{line}: {words}: a file differs from itself: {}", run.out);
    }
}

#[track_caller]
fn assert_answered(name: &str, text: &str) {
    for (line, run) in commands(name, text) {
        assert_eq!(run.status, 0, "{line}: {}{}", run.out, run.errors);
    }
    let targets = TARGETS.map(|target| format!(" --target {target}")).concat();
    let run = Folder::with(&[(name, text)]).run(&format!("explain {name} --format json{targets}"));
    let reports: Vec<serde_json::Value> = serde_json::from_str(&run.out).expect("JSON");
    assert_eq!(reports.len(), TARGETS.len());
    for report in reports {
        // A type may be too large for a target, as an empty struct is not empty on all.
        let function = &report["functions"][0];
        assert!(function["params"].is_array() || function["error"].is_string(), "{function}");
    }
}

#[test]
fn types_that_double_at_each_level_are_answered() {
    let records = |keyword: &str, first: &str, count| {
        let doubling = levels(count, "record S$ { record S^ a, b; };");
        format!("record S0 {{ {first} }};\n{doubling}record S{count} f(record S{count});")
            .replace("record", keyword)
    };
    assert_answered("a.h", &records("struct", "float x;", 40));
    assert_answered("a.h", &records("struct", "", 100));
    assert_answered("a.h", &records("struct", "int none[0];", 100));
    assert_answered("a.h", &records("union", "float x;", 100));
    assert_answered("a.hpp", &records("struct", "", 40));
    assert_answered("a.hpp", &records("union", "", 100));
    let callbacks = levels(100, "typedef T^ (*T$)(T^, T^);");
    assert_answered("a.hpp", &format!("typedef long T0;\n{callbacks}T100 f(T100);"));
}

#[test]
fn classes_that_double_at_each_level_are_answered_or_refused() {
    let diamonds = |how: &str| {
        let line = "struct A$ : how S^ {}; struct B$ : how S^ {}; struct S$ : A$, B$ {};";
        format!("struct S0 {{}};\n{}S40 f(S40);", levels(40, &line.replace("how", how)))
    };
    assert_answered("a.hpp", &diamonds("virtual"));
    assert_refused("a.hpp", &diamonds("public"), "too many empty subobjects");
    let halves = "template <int N> struct S { S<N - 1> a, b; };\n\
        template <> struct S<0> { float x; };\nS<20> f(S<20>);";
    assert_answered("a.hpp", halves);
}

#[test]
fn ir_types_that_double_at_each_level_are_answered_or_refused() {
    let doubling = |first: &str, line| format!("%T0 = type {first}\n{}", levels(40, line));
    let named = "%T$ = type { %T^, %T^ }";
    assert_answered("a.ll", &passing(&doubling("{}", named), "{ %T40, float }"));
    assert_refused(
        "a.ll",
        &passing(&doubling("i8", "%T$ = type [1 x { %T^, %T^ }]"), "%T40"),
        "`%T40`",
    );
    assert_answered("a.ll", &(doubling("{ float }", named) + "declare void @f(ptr byval(%T40))"));
}

#[test]
fn a_wide_record_travels_alike_in_each_of_many_wrappers() {
    let (empties, floats) = (levels(3000, "struct E m$;"), levels(3000, "float m$;"));
    let wrappers = levels(3000, "struct W$ { S s; double d; }; void f$(struct W$);");
    for (record, target, registers) in [
        (
            format!("struct {{ {empties} float x; }}"),
            "riscv64-linux-gnu",
            "fa0 [0..4], fa1 [8..16]",
        ),
        (format!("union {{ {floats} }}"), "aarch64-linux-gnu", "x0 [0..8], x1 [8..16]"),
    ] {
        let folder =
            Folder::with(&[("a.c", format!("struct E {{}}; typedef {record} S;\n{wrappers}"))]);
        let run = folder.run(&format!("explain a.c --target {target}"));
        assert_eq!(run.out.matches(registers).count(), 3000, "{target}");
    }
}

#[test]
fn thousands_of_library_containers_are_answered() {
    let functions = levels(1200, "struct S$ {}; void f$(std::vector<S$>, std::unique_ptr<S$>);");
    let text = format!("#include <memory>\n#include <vector>\n{functions}");
    let run = Folder::with(&[("a.hpp", text)]).run("explain a.hpp");
    assert_eq!((run.status, run.out.matches("address in rsi").count()), (0, 1200));
}

#[test]
fn a_record_of_very_many_members_is_drawn_in_part() {
    let members = levels(2000, "char m$;");
    let folder = Folder::with(&[(
        "a.h",
        format!("struct S {{ {members} }}; void f(struct S), g(struct S);"),
    )]);
    let run = folder.run("explain a.h --why --format json");
    let report: serde_json::Value = serde_json::from_str(&run.out).expect("JSON");
    let [f, g] = [0, 1].map(|at| &report["functions"][at]["params"][0]);
    let members = f["members"].as_array().expect("members");
    assert_eq!((members.len(), &members[511]["type"]), (512, &"1489 more members".into()));
    assert_eq!((&f["pieces"], &f["size"]), (&g["pieces"], &2000.into()));
}

#[test]
fn very_long_tags_are_cut_in_ir_and_stay_apart() {
    let text = "struct Na { long x[3]; }; struct Nb { long x[4]; }; void f(struct Na, struct Nb);";
    let run = Folder::with(&[("a.h", text.replace('N', &"N".repeat(5000)))]).run("lower a.h");
    let out = run.out.replace(&"N".repeat(1024), "N");
    assert!(out.contains("byval(%struct.N)") && out.contains("byval(%struct.N.0)"), "{out}");
}

#[test]
fn huge_arrays_are_answered_or_refused() {
    let record = |member: &str| format!("struct S {{ {member}; }};\nstruct S f(struct S);");
    assert_answered("a.h", &record("float a[1 << 28]"));
    assert_answered("a.h", &record("struct {} a[1ULL << 62]; float x"));
    assert_answered("a.hpp", &record("struct {} a[1 << 30]"));
    assert_answered("a.ll", &passing("", "{ [4000000000 x {}], float }"));
    assert_refused("a.h", &record("long a[-1ULL]"), "larger than 2^48 bytes");
    assert_refused("a.ll", &passing("", "[4611686018427387904 x i64]"), "2^48 bytes");
}

#[test]
fn deep_and_endless_input_is_refused() {
    let chain = levels(1000, "struct S$ { struct S^ s; };");
    let macros =
        format!("#define P(a) a ## a\n#define D(a) P(a)\n{}x{}", "D(".repeat(60), ")".repeat(60));
    let ir_chain = levels(1000, "%T^ = type { %T$ }") + "%T1000 = type { i8 }";
    for (name, text, words) in [
        ("a.h", format!("void f(int {});", nested("(", "x", ")")), "128 deep"),
        (
            "a.h",
            format!("struct S {{ int x[{}]; }}; void f(struct S);", nested("(", "1", ")")),
            "128 deep",
        ),
        ("a.hpp", format!("void f({});", nested("std::vector<", "int", ">")), "a.hpp:1:"),
        ("a.h", format!("struct S0 {{ int x; }};\n{chain}void f(struct S1000);"), "128"),
        ("a.h", macros, "which is the limit"),
        ("a.h", "#include __FILE__\n#include __FILE__\n".to_owned(), "which is the limit"),
        ("a.ll", format!("declare void @f({})", nested("{", "i8", "}")), "200 levels"),
        ("a.ll", format!("declare void @f({})", nested("", "i8", "*")), "200 levels"),
        ("a.ll", passing(&ir_chain, "%T0"), "128 deep"),
        ("a.ll", passing("%A = type { %B }\n%B = type [2 x %A]", "%A"), "holds itself"),
    ] {
        assert_refused(name, &text, words);
    }
}

#[test]
fn a_few_lines_of_macros_cannot_declare_millions_of_things() {
    for (first, line, last, words) in [
        (";", "#define M$ M^ M^", "M40", "the input comes to more than 5"),
        ("int", "#define M$ M^, M^", "void f(M16);", "more than 65535 parameters"),
    ] {
        let text = format!("#define M0 {first}\n{}{last}", levels(40, line));
        let run = Folder::with(&[("a.c", text)]).run("explain a.c");
        assert!(run.status == 2 && run.errors.contains(words), "{run:?}");
    }
}

#[test]
fn a_parameter_in_two_pairs_of_parentheses_is_no_initializer() {
    let text = "const int n = 1; int variable(int((n))); void f(int ((x)));";
    let run = Folder::with(&[("a.hpp", text)]).run("lower a.hpp");
    assert!(run.out.contains("@_Z1fi(i32 %x)") && !run.out.contains("variable"), "{run:?}");
}

#[test]
fn a_constant_that_has_no_value_is_refused() {
    for (length, words) in [
        ("1 / 0", "division by zero"),
        ("1 % 0", "division by zero"),
        ("(-9223372036854775807L - 1) / -1", "a.h:1:"),
        ("((__int128)1 << 127) / -1", "a.h:1:"),
        ("1 << 200", "a.h:1:"),
        ("(int)1e300", "a.h:1:"),
        ("999999999999999999999999999999999999999999", "a.h:1:"),
    ] {
        assert_refused(
            "a.h",
            &format!("struct S {{ char a[{length}]; }}; void f(struct S);"),
            words,
        );
    }
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    let module = "%P = type { float, float }\n@s = constant [1 x i8] c\"a\"\n\
        define %P @f(%P %p) {\n  %r = call %P @f(%P %p)\n  ret %P %r\n}\n";
    for end in ["{ float,", "c\"a", "@f(%P", "%p) {", "call %P @f(", "ret %P %r\n"] {
        let cut = &module[..module.find(end).expect("it is there") + end.len()];
        let folder = Folder::with(&[("a.ll", cut)]);
        for line in ["lower a.ll --assume naive", "link a.ll"] {
            let run = folder.run(line);
            assert!(run.status == 2 && run.errors.contains("a.ll:"), "{line}: {end}: {run:?}");
        }
    }
    // A type section, and the import of `m.f`.
    let wasm = b"\0asm\x01\0\0\0\x01\x05\x01\x60\x01\x7f\0\x02\x07\x01\x01m\x01f\0\0";
    for length in [0, 3, 6, 9, 12, 17, 23, wasm.len()] {
        let run = Folder::with(&[("a.wasm", &wasm[..length])]).run("explain a.wasm");
        let is_refused = run.status == 2 && run.errors.contains("WebAssembly");
        assert_eq!(is_refused, length < wasm.len(), "{length}: {run:?}");
    }
}
