//! What compilers really write: it is read without error and comes back byte for byte.
//!
//! To show that every signature and call is understood, and not just skipped, each module is also
//! lowered as if it were naive, and LLVM has to accept the result.

use std::fmt::Write;
use std::path::Path;

use eightbyte_conformance::generate::{Generator, MASK_PRELUDE};
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::{Rng, scale};
use eightbyte_ir::{FunctionKind, Options, Reading, looks_like_ir, lower, read};

use crate::support::{Llvm, lowered_with};

/// Library templates, with the language features that give IR its rarer forms.
const CPP: &str = "
#include <algorithm>
#include <atomic>
#include <complex>
#include <coroutine>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <variant>
#include <vector>
struct Base { virtual ~Base(); virtual std::complex<float> at(int, ...) = 0; };
struct Other { virtual std::pair<double, long> get(std::string_view); };
struct Derived : Other, virtual Base {
  std::complex<float> at(int, ...) override; std::pair<double, long> get(std::string_view) override;
};
std::pair<double, long> Derived::get(std::string_view s) { return { 1, s.size() }; }
thread_local std::string name = \"a \\\" ; } b\";
std::atomic<long> counter;
struct Task { struct promise_type {
  Task get_return_object() { return {}; } std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; } void return_void() {} void unhandled_exception() {}
}; };
Task run() { co_await std::suspend_always{}; counter++; }
std::string use(std::vector<std::complex<ELEMENT>> v, std::function<int(int)> f) {
  std::map<std::string, std::variant<ELEMENT, std::shared_ptr<Derived>>> m;
  std::sort(v.begin(), v.end(), [](auto a, auto b) { return norm(a) < norm(b); });
  std::ostringstream out;
  try { m.at(name) = v.at(f(1)).real(); } catch (const std::exception &e) { out << e.what(); }
  EXTRA
  return out.str();
}";

const CPP_EXTRA: &str = "std::regex r(name); out << std::regex_replace(name, r, name); \
    std::mt19937 g; out << std::gamma_distribution<ELEMENT>()(g) << std::async(f, 1).get();";

const C: &str = r#"
#include <immintrin.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
static void *resolve(void) { return 0; }
void chosen(void) __attribute__((ifunc("resolve")));
int renamed(int n) __asm__("odd name"); int renamed(int n) { return n; }
int twin(int) __attribute__((alias("odd name")));
__attribute__((ms_abi)) long windows(long a) { return a; }
__attribute__((target("avx2"))) __m256i wide(__m256i a) { return _mm256_add_epi8(a, a); }
__asm__(".globl marker");
int __seg_gs *far; jmp_buf buffer; _Atomic int counter;
int odd(int n, ...) {
  static void *labels[] = { &&one, &&two };
  va_list list; va_start(list, n); char room[n];
  if (setjmp(buffer)) goto *labels[n & 1];
  __asm__ goto("jmp %l0" :::: two);
one: switch (n) { case 1: return *far; case 7: return atomic_fetch_add(&counter, va_arg(list, int)); }
two: atomic_thread_fence(memory_order_seq_cst); return room[0] + __builtin_expect(n, 0);
}
int tail(int n) { __attribute__((musttail)) return renamed(n); }
"#;

/// Checks one module, and gives its size.
fn check(name: &str, text: &str, is_verifiable: bool) -> usize {
    assert!(looks_like_ir(text), "{name}");
    let module = read(text, &Options::default());
    assert_eq!(module.diagnostics(), [], "{name}");
    assert_eq!(module.reading().0, Some(Reading::Lowered), "{name}");
    let count = |is_counted: fn(&str) -> bool| text.lines().filter(|line| is_counted(line)).count();
    let heads = count(|line| line.starts_with("define ") || line.starts_with("declare "));
    assert_eq!((module.functions().len(), module.call_count()), (heads, count(is_call)), "{name}");
    for function in module.functions().iter().filter(|f| f.kind != FunctionKind::Intrinsic) {
        assert!(function.written.is_ok() && function.naive.is_ok(), "{name}: {function:?}");
    }
    assert!(lower(&module, None).expect("it is lowered").text == text, "{name} has changed");
    let again =
        lowered_with(text, &Options { assume: Some(Reading::Naive), ..Options::default() }, None);
    if is_verifiable {
        Llvm(22).verify(&again);
    }
    text.len()
}

fn is_call(line: &str) -> bool {
    let Some(line) = line.strip_prefix("  ") else { return false };
    let operation = if line.starts_with('%') {
        line.split_once(" = ").map_or("", |(_, rest)| rest)
    } else {
        line
    };
    let first = operation.split(' ').next().unwrap_or_default();
    ["call", "tail", "musttail", "notail", "invoke", "callbr"].contains(&first)
}

fn check_clang(file: &str, source: &str, flags: &[&str]) -> usize {
    let scratch = Scratch::default();
    scratch.write(file, source);
    let levels: [&[&str]; 2] = [&["-O0", "-g", "-fno-discard-value-names"], &["-O2"]];
    let extra: &[&[&str]] = &[&["-O2", "-g"]];
    let check_level = |level: &&[&str]| {
        let arguments = [&["-w", "-S", "-emit-llvm", "-o", "-", file], flags, level].concat();
        check(&format!("{file} {level:?}"), &scratch.run("clang-22", &arguments), true)
    };
    levels.iter().chain(&extra[..scale(0, 1)]).map(check_level).sum()
}

/// Definitions and calls with random prototypes.
fn random_c(seed: u64) -> String {
    let mut generator = Generator::new(Rng::new(seed), &Default::default(), 100);
    let mut source = [C, MASK_PRELUDE, &generator.declarations].concat();
    for _ in 0..scale(100, 1000) {
        let prototype = generator.prototype();
        // Clang writes invalid IR for a flexible array that has no size and finds no register.
        if prototype.arguments().count() > 2 {
            continue;
        }
        let arguments: Vec<_> = (0..prototype.params.len()).map(|at| format!("p{at}")).collect();
        let (callee, caller) =
            (prototype.head(&prototype.name), prototype.head(&format!("{}_", prototype.name)));
        let _ = writeln!(
            source,
            "{callee};\n{caller} {{ return {}({}); }}",
            prototype.name,
            arguments.join(", ")
        );
    }
    source
}

fn check_c() -> usize {
    (0..scale(1, 6) as u64)
        .map(|seed| check_clang("input.c", &random_c(seed), &["-fenable-matrix"]))
        .sum()
}

fn check_cpp() -> usize {
    let includes = ["", "#include <future>\n#include <random>\n#include <regex>"][scale(0, 1)];
    let source = [includes, &CPP.replace("EXTRA", ["", CPP_EXTRA][scale(0, 1)])].concat();
    let elements = &["float", "long double"][..scale(1, 2)];
    let check =
        |element| check_clang("input.cpp", &source.replace("ELEMENT", element), &["-std=c++20"]);
    elements.iter().copied().map(check).sum()
}

/// Our own crates, which cargo builds with the compiler that runs this test.
fn check_rust() -> usize {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../Cargo.toml");
    let scratch = Scratch::default();
    let mut total = 0;
    for package in &["eightbyte-abi", "eightbyte-ir"][..scale(1, 2)] {
        for flags in
            &[["-Copt-level=0", "-Cdebuginfo=2"], ["-Copt-level=2", "-Cdebuginfo=0"]][..scale(1, 2)]
        {
            let output = scratch.path().join("crate.ll");
            let emit = format!("--emit=llvm-ir={}", output.display());
            let manifest = manifest.to_str().expect("a Unicode path");
            let cargo = [
                "rustc",
                "--offline",
                "--manifest-path",
                manifest,
                "--target-dir",
                "target",
                "-p",
                package,
            ];
            scratch.run(
                env!("CARGO"),
                &[&cargo[..], &["--", &emit, "-Ccodegen-units=1"], flags].concat(),
            );
            let text = std::fs::read_to_string(output).expect("rustc wrote IR");
            // A later rustc may write IR that LLVM 22 does not know.
            let is_verifiable = scratch.try_run("llvm-as-22", &["crate.ll"]).is_ok();
            total += check(package, &text, is_verifiable);
        }
    }
    total
}

#[test]
fn compiler_output_comes_back_byte_for_byte() {
    let sizes = [check_c(), check_cpp(), check_rust()];
    println!("bytes of IR from C, C++ and Rust: {sizes:?}");
    assert!(sizes.iter().sum::<usize>() >= scale(1_000_000, 50_000_000));
}
