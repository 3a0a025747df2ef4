//! Shapes on which GCC 12 and clang 22 disagree, and some on which they do not.

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Answer, Compiler, Request};

use crate::brief;

/// `source` defines `T`. It may start with an option.
fn answer(source: &str, compiler: Compiler) -> Answer {
    let (option, source) =
        source.strip_prefix("-mavx ").map_or((None, source), |rest| (Some("-mavx"), rest));
    let request = Request {
        source: format!(
            "#define V(n) __attribute__((vector_size(n)))\n{source}\nT f(T x, long n);"
        ),
        options: Vec::from_iter(option.map(str::to_owned)),
        compiler,
        ..Request::default()
    };
    let report = Analysis::new(request).report(Some("f"), Depth::Detail);
    report.functions[0].answer().unwrap_or_else(|| panic!("{source}: {report:?}")).clone()
}

const IN_MEMORY: &str = "address in rdi <- stack+0; rsi";
const INTEGER: &str = "rax <- rdi; rsi";
const SSE: &str = "xmm0 <- xmm0; rdi";
const WIDE: &str = "ymm0 <- ymm0; rdi";

#[test]
fn each_compilers_answer_has_the_others_beside_it() {
    for (source, by_gcc, by_clang) in [
        ("typedef struct { long : 64; long a; } T;", "rax, rdx <- rdi, rsi; rdx", INTEGER),
        ("typedef struct { float a; int : 32; } T;", INTEGER, SSE),
        ("typedef struct { int : 32; } T;", "nowhere <- rdi; rsi", "nowhere <- nowhere; rdi"),
        ("typedef union { float a; int : 0; } T;", INTEGER, SSE),
        ("typedef struct { double n; char a[]; } T;", SSE, IN_MEMORY),
        ("typedef struct { float n; int a[0]; } T;", INTEGER, SSE),
        ("typedef float T V(4);", IN_MEMORY, INTEGER),
        ("typedef __float128 T V(16);", IN_MEMORY, SSE),
        ("typedef double T V(8);", IN_MEMORY, "xmm0 <- stack+0; rdi"),
        ("typedef _Float16 T V(4);", SSE, INTEGER),
        // GCC moves only the low half.
        ("typedef struct { __int128 a V(16); } T;", SSE, SSE),
        (
            "typedef union { __float128 a; double b[2]; } T;",
            "xmm0, xmm1 <- xmm0, xmm1; rdi",
            "rax, xmm0 <- rdi, xmm0; rsi",
        ),
        (
            "typedef struct { struct __attribute__((packed)) { short a; char b; } i[2]; } T;",
            INTEGER,
            IN_MEMORY,
        ),
        (
            "typedef struct __attribute__((packed)) { char a; struct { int a : 8; } i; } T;",
            INTEGER,
            IN_MEMORY,
        ),
        ("typedef _Atomic(struct { float a, b; }) T;", SSE, IN_MEMORY),
        ("typedef _Atomic(struct { char a[3]; }) T;", INTEGER, IN_MEMORY),
        ("typedef struct { _Atomic int a; int b; } T;", INTEGER, IN_MEMORY),
        ("struct alignas(32) T {}; namespace cxx {}", "nowhere <- nowhere; rdi", IN_MEMORY),
        ("typedef float T V(32);", IN_MEMORY, "xmm0, xmm1 <- stack+0; rdi"),
        ("-mavx typedef union { float a V(32); float b[8]; } T;", IN_MEMORY, WIDE),
        ("-mavx typedef struct { float a V(32); char z[0]; } T;", WIDE, IN_MEMORY),
        ("-mavx struct E {}; struct T : E { float a V(32); };", WIDE, IN_MEMORY),
        (
            "struct [[clang::trivial_abi]] T { long a; ~T(); };",
            "address in rdi <- address in rsi; rdx",
            INTEGER,
        ),
    ] {
        for (compiler, own, other) in
            [(Compiler::Gcc, by_gcc, by_clang), (Compiler::Clang, by_clang, by_gcc)]
        {
            let answer = answer(source, compiler);
            let alternatives: Vec<_> = answer.alternatives.iter().map(brief).collect();
            assert_eq!(
                (brief(&answer), alternatives),
                (own.into(), vec![other.into()]),
                "{source}"
            );
        }
    }
}

#[test]
fn agreement_goes_without_saying() {
    for source in [
        "typedef struct { float a; int : 0; float b; } T;",
        "typedef struct { long n; long double a[0]; } T;",
        "typedef __int128 T V(16);",
        "typedef union { long double a; long b[2]; } T;",
        "typedef _Complex long double T;",
        "typedef struct { _Float16 a, b, c; _Complex _Float16 z; } T;",
        "typedef struct __attribute__((packed)) { char a; long b : 60; } T;",
        "typedef _Atomic long T;",
        "typedef struct {} T;",
        "-mavx typedef union { float a V(32); float b; } T;",
    ] {
        for compiler in [Compiler::Gcc, Compiler::Clang] {
            assert_eq!(answer(source, compiler).alternatives, [], "{source}");
        }
    }
}

#[test]
fn what_gcc_or_llvm_cannot_do_is_refused() {
    let errors = |source: &str, target: Option<&str>| {
        let (source, target) = (source.to_owned(), target.map(str::to_owned));
        let options = Vec::from_iter(target.is_none().then(|| "-mavx".to_owned()));
        let request =
            Request { source, target, options, compiler: Compiler::Gcc, ..Request::default() };
        let (lowering, diagnostics) = Analysis::new(request).lower();
        assert!(lowering.is_none());
        diagnostics[0].message.clone()
    };
    assert!(errors("void f(_BitInt(7) x);", None).contains("GCC 12 does not have"));
    assert!(errors("void f(__m256 x, ...);", None).contains("LLVM never uses"));
    assert!(errors("void f(int);", Some("aarch64-linux-gnu")).contains("x86-64 Linux"));
}

#[test]
fn gcc_leaves_aligned_what_it_cannot_pack() {
    for source in [
        "struct C { C(); alignas(32) char c; };
        struct __attribute__((packed)) U { C c; }; typedef struct __attribute__((packed)) { U u; } T;",
        "struct alignas(32) E {}; struct __attribute__((packed)) T { char c; [[no_unique_address]] E e; };",
    ] {
        let aligns = [Compiler::Gcc, Compiler::Clang].map(|it| answer(source, it).params[0].align);
        assert_eq!(aligns, [32, 1], "{source}");
    }
}

#[test]
fn gcc_drops_the_tail_padding_of_a_packed_member_that_may_overlap() {
    let source = "struct S { long a; char c; S(); };
        struct T { char c; [[no_unique_address]] S s __attribute__((packed)); };";
    let sizes = [Compiler::Gcc, Compiler::Clang].map(|it| answer(source, it).params[0].size);
    assert_eq!(sizes, [10, 17]);
}
