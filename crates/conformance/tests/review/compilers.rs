//! `check` on what clang and rustc really write.

use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::tools::{Scratch, clang_ir};
use eightbyte_conformance::variant::Variant;
use eightbyte_conformance::{Rng, scale};
use eightbyte_engine::check::check;
use eightbyte_report::check::{Agreement, Check, CheckInput, CheckRequest};

use crate::support::{eightbyte, words, write};

/// A prototype, the same in Rust, and a mistaken binding for it.
const BINDINGS: [[&str; 3]; 12] = [
    ["int add(int a, int b)", "add(a: i32, b: i32) -> i32", "add(a: i32, b: i64) -> i32"],
    ["double scale(double x)", "scale(x: f64) -> f64", "scale(x: f32) -> f64"],
    ["void pair(struct Ints p)", "pair(p: Ints)", "pair(a: i32, b: i32)"],
    ["void point(struct Floats p)", "point(p: Floats)", "point(x: f32, y: f32)"],
    ["void mixed(struct Mixed m)", "mixed(m: Mixed)", "mixed(m: f64)"],
    ["struct Big make(int n)", "make(n: i32) -> Big", "make(n: i32) -> i64"],
    ["struct Ints split(long long n)", "split(n: i64) -> Ints", "split(n: i64) -> i32"],
    ["void take(struct Big b, int n)", "take(b: Big, n: i32)", "take(b: i64, n: i32)"],
    ["void bytes(struct Bytes b)", "bytes(b: Bytes)", "bytes(b: Bytes, extra: u8)"],
    ["void wrap(struct One o)", "wrap(o: One)", "wrap(o: *const One)"],
    ["bool test(void *p)", "test(p: usize) -> bool", "test(p: usize)"],
    ["void level(signed char n)", "level(n: i8)", "level(n: f32)"],
];
const C_TYPES: &str = "#include <stdbool.h>
struct Ints { int a, b; }; struct Floats { float x, y; }; struct Mixed { double d; int i; };
struct Big { long long a, b, c; }; struct Bytes { unsigned char c[3]; }; struct One { float x; };\n";
const RUST_TYPES: &str = "#![allow(unused)]
#[repr(C)] pub struct Ints(i32, i32); #[repr(C)] pub struct Floats(f32, f32);
#[repr(C)] pub struct Mixed(f64, i32); #[repr(C)] pub struct Big([i64; 3]);
#[repr(C)] pub struct Bytes([u8; 3]); #[repr(C)] pub struct One(f32);\n";

/// `api.h` and `api.c`; `calls.rs` and `defines.rs` as they should be, and with `_wrong` as mistaken.
fn bindings() -> Scratch {
    let scratch = Scratch::default();
    let c = |ending: &str| {
        C_TYPES.to_owned() + &BINDINGS.map(|own| format!("{}{ending}\n", own[0])).concat()
    };
    write(&scratch, &[("api.h", &c(";")), ("api.c", &c(" { for (;;); }"))]);
    for (column, suffix) in [(1, ""), (2, "_wrong")] {
        let each = |form: fn(&str) -> String| BINDINGS.map(|own| form(own[column])).concat();
        let declarations = each(|head| format!("fn {head};\n"));
        let addresses = each(|head| format!("{} as _, ", head.split('(').next().expect("a name")));
        let calls = format!(
            "unsafe extern \"C\" {{ {declarations} }}\n#[unsafe(no_mangle)] pub extern \"C\" fn keep(all: &mut [*const (); 12]) {{ *all = [{addresses}]; }}"
        );
        let defines = each(|head| {
            format!("#[unsafe(no_mangle)] pub extern \"C\" fn {head} {{ loop {{}} }}\n")
        });
        scratch.write(&format!("calls{suffix}.rs"), [RUST_TYPES, &calls].concat());
        scratch.write(&format!("defines{suffix}.rs"), [RUST_TYPES, &defines].concat());
    }
    scratch
}

#[track_caller]
fn assert_every_symbol(scratch: &Scratch, files: &str, status: &str) {
    let run = eightbyte(scratch.path(), &words(&format!("check --format json {files}")));
    let found = run.expect(i32::from(status == "mismatch")).json();
    let symbols = found["functions"].as_array().expect("a list");
    let others: Vec<_> = symbols.iter().filter(|own| own["status"] != status).collect();
    assert!(
        symbols.len() == BINDINGS.len() && others.is_empty(),
        "{files}: {} {others:#?}",
        found["summary"]
    );
}

fn status_of(stem: &str) -> &'static str {
    if stem.ends_with("wrong") { "mismatch" } else { "agree" }
}

const STEMS: [&str; 4] = ["calls", "defines", "calls_wrong", "defines_wrong"];

#[test]
fn mistaken_bindings_are_caught_in_rustcs_ir() {
    let scratch = bindings();
    scratch.run("clang-22", &words("-w -S -emit-llvm api.c"));
    for stem in STEMS {
        scratch.run(
            "rustc",
            &words(&format!("--edition 2024 --crate-type lib --emit llvm-ir {stem}.rs")),
        );
        for reference in ["api.h", "api.ll"] {
            assert_every_symbol(&scratch, &format!("{reference} {stem}.ll"), status_of(stem));
        }
    }
}

#[test]
fn mistaken_bindings_are_caught_in_rustcs_webassembly() {
    let scratch = bindings();
    let rustc = std::env::var("EIGHTBYTE_WASM_RUSTC")
        .expect("`cargo xtask test` names a rustc for WebAssembly");
    scratch.run("clang-22", &words("-w -target wasm32 -c api.c -o api.o"));
    scratch.run("wasm-ld-22", &words("--no-entry --export-all api.o -o api.wasm"));
    scratch.run("clang-22", &words("-w -target wasm32 -S -emit-llvm api.c"));
    assert_every_symbol(&scratch, "api.h api.o api.wasm api.ll", "agree");
    for stem in STEMS {
        let flags = "--edition 2024 --crate-type cdylib --target wasm32-unknown-unknown -C link-arg=--allow-undefined -C strip=debuginfo";
        scratch.run(&rustc, &words(&format!("{flags} {stem}.rs")));
        assert_every_symbol(&scratch, &format!("api.h {stem}.wasm"), status_of(stem));
    }
    let listed = eightbyte(scratch.path(), &words("explain calls.wasm --function make")).expect(0);
    assert!(listed.out.contains("import void env.make(i32, i32)"), "{}", listed.out);
}

#[test]
fn a_webassembly_name_is_followed_and_a_damaged_file_is_refused() {
    let scratch = Scratch::default();
    let header =
        "__attribute__((import_module(\"host\"), import_name(\"log\"))) void host_log(int n);\n";
    write(
        &scratch,
        &[("api.h", header), ("use.c", &format!("{header}void run(void) {{ host_log(1); }}"))],
    );
    scratch.run("clang-22", &words("-target wasm32 -c use.c -o use.wasm"));
    eightbyte(scratch.path(), &words("check api.h use.wasm")).expect(0);
    eightbyte(scratch.path(), &words("check api.h use.wasm --target aarch64-linux-gnu")).expect(2);

    let bytes = std::fs::read(scratch.path().join("use.wasm")).expect("clang's output");
    let whole = eightbyte_inspect::inspect(&bytes).expect("a valid module").functions;
    for prefix in
        (0..bytes.len()).filter_map(|length| eightbyte_inspect::inspect(&bytes[..length]).ok())
    {
        assert!(whole.starts_with(&prefix.functions));
    }
    scratch.write("cut.wasm", &bytes[..20]);
    let run = eightbyte(scratch.path(), &words("check api.h cut.wasm")).expect(2);
    assert!(run.errors.contains("cut.wasm: this is no valid WebAssembly module"), "{}", run.errors);
}

const VARIANTS: [Variant; 12] = [
    Variant("x86_64-unknown-linux-gnu"),
    Variant("x86_64-pc-windows-msvc"),
    Variant("aarch64-unknown-linux-gnu"),
    Variant("arm64-apple-macosx"),
    Variant("i686-unknown-linux-gnu"),
    Variant("i686-pc-windows-msvc"),
    Variant("armv7-unknown-linux-gnueabihf"),
    Variant("riscv64-unknown-linux-gnu"),
    Variant("loongarch64-unknown-linux-gnu"),
    Variant("powerpc64le-unknown-linux-gnu"),
    Variant("s390x-unknown-linux-gnu"),
    Variant("wasm32-unknown-unknown"),
];

/// Clang's declarations of the prototypes.
fn compiled(batch: &Batch, variant: Variant) -> String {
    let names: Vec<_> = batch.prototypes.iter().map(|own| own.name.as_str()).collect();
    let source = format!("{}void *uses[] = {{ {} }};", batch.header, names.join(", "));
    clang_ir(&source, &variant.clang_flags())
}

fn checked(header: &str, module: String) -> Check {
    let input = |name: &str, text| CheckInput { name: name.to_owned(), text, wasm: None };
    check(CheckRequest {
        inputs: vec![input("api.h", header.to_owned()), input("api.ll", module)],
        ..CheckRequest::default()
    })
}

/// The module with one more `i32` at the end of each declaration.
fn seeded(module: &str) -> String {
    let lines = module.lines().map(|line| {
        match line.rsplit_once(") #").filter(|_| line.starts_with("declare")) {
            Some((head, group)) if head.ends_with('(') => format!("{head}i32) #{group}\n"),
            Some((head, group)) => format!("{}, i32) #{group}\n", head.trim_end_matches(", ...")),
            None => format!("{line}\n"),
        }
    });
    lines.collect()
}

#[test]
fn clangs_own_declarations_agree_until_each_gains_a_parameter() {
    let mut failures = Vec::new();
    for (seed, variant) in (0..).zip(VARIANTS) {
        let batch = Batch::random(Rng::new(seed), variant, scale(60, 1000));
        let module = compiled(&batch, variant);
        let [mistaken, own] =
            [seeded(&module), module].map(|text| checked(&batch.header, text).functions);
        let agreed = own.iter().filter(|symbol| symbol.status == Agreement::Agree).count();
        eprintln!("{}: {agreed} of {} agree", variant.0, own.len());
        assert!(agreed * 10 > batch.prototypes.len() * 8, "{}", variant.0);
        // For a transparent union, clang may put `zeroext` on a struct type, which is no valid IR.
        let is_invalid = |signature: &str| {
            signature.split("%union.").skip(1).any(|rest| {
                rest.split(' ')
                    .nth(1)
                    .is_some_and(|word| word.starts_with("zeroext") || word.starts_with("signext"))
            })
        };
        let false_alarms = own.iter().filter(|symbol| {
            symbol.status == Agreement::Mismatch && !is_invalid(&symbol.parties[1].signature)
        });
        let missed = mistaken.iter().filter(|symbol| symbol.status == Agreement::Agree);
        for symbol in false_alarms.take(3).chain(missed.take(3)) {
            let prototype =
                batch.prototypes.iter().find(|own| own.name == symbol.name).expect("it is there");
            failures.push(format!(
                "{}: {:?}\n{}",
                variant.0,
                symbol.parties[1],
                batch.excerpt(prototype)
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n====\n"));
}
