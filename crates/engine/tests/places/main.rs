//! Where values travel, for shapes whose answers are known from clang.

mod arm_and_power;
mod cases;
mod cxx;
mod gcc;

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Answer, File, Function, Reading, Request};

/// `result <- first; second`, with each value's places. The other compiler's answer is left out.
fn brief(answer: &Answer) -> String {
    let params: Vec<_> = answer.params.iter().map(|value| value.places()).collect();
    let own = format!("{} <- {}", answer.result.places(), params.join("; "));
    answer
        .alternatives
        .iter()
        .filter(|other| other.compiler.is_none())
        .fold(own, |text, other| format!("{text} OR {}", brief(other)))
}

#[track_caller]
fn check_request(request: Request, expected: &[&str]) {
    let source = request.source.clone();
    let report = Analysis::new(request).report(None, Depth::Detail);
    let brief = |function: &Function| match function {
        Function::Answered(answer) => brief(answer),
        Function::Failed { error, .. } => error.clone(),
    };
    assert_eq!(report.functions.iter().map(brief).collect::<Vec<_>>(), expected, "{source}");
}

/// `setting` is a triple, options, or both.
#[track_caller]
fn check(setting: &str, source: &str, expected: &[&str]) {
    let (options, target): (Vec<_>, Vec<_>) =
        setting.split_whitespace().map(str::to_owned).partition(|word| word.starts_with('-'));
    check_request(
        Request {
            source: source.to_owned(),
            target: target.first().cloned(),
            options,
            ..Request::default()
        },
        expected,
    );
}

#[test]
fn compatibility_switches() {
    let lone_x87up = "union U { long double a; int b; }; void f(union U u);";
    check("", lone_x87up, &["nowhere <- stack+0"]);
    check("x86_64-apple-macosx", lone_x87up, &["nowhere <- rdi, xmm0"]);

    let lone_long = "typedef long long V __attribute__((vector_size(8))); void f(V v);";
    check("", lone_long, &["nowhere <- xmm0"]);
    check("x86_64-unknown-freebsd", lone_long, &["nowhere <- rdi"]);
    check("-fclang-abi-compat=3.8", lone_long, &["nowhere <- rdi"]);

    let int128s = "typedef __int128 V __attribute__((vector_size(32))); void f(V v);";
    check("-mavx", int128s, &["nowhere <- stack+0"]);
    check("-mavx -fclang-abi-compat=9", int128s, &["nowhere <- rdi, rsi, rdx, rcx"]);

    let wide_union = "union U { __m256 a; float b; }; void f(union U u);";
    check("-mavx", wide_union, &["nowhere <- ymm0"]);
    check("-mavx -fclang-abi-compat=11", wide_union, &["nowhere <- stack+0"]);
    check("x86_64-scei-ps4", wide_union, &["nowhere <- stack+0"]);
}

#[test]
fn a_tag_alone_is_a_member_only_for_microsoft() {
    let source =
        "struct B { double d; }; struct A { struct B; int x; }; void f(struct A a, struct B b);";
    check("", source, &["nowhere <- rdi; xmm0"]);
    check("-fms-extensions", source, &["nowhere <- xmm0, rdi; xmm1"]);
}

#[test]
fn a_packed_bit_field_does_not_claim_the_float_after_it() {
    let source = "struct __attribute__((packed)) S { long m : 3; double d; }; void f(struct S s);"
        .to_owned();
    let target = Some("riscv64-linux-gnu".to_owned());
    let report =
        Analysis::new(Request { source, target, ..Request::default() }).report(None, Depth::Brief);
    let pieces = &report.functions[0].answer().expect("an answer").params[0].pieces;
    assert_eq!(
        pieces.iter().map(|piece| (piece.offset, piece.size)).collect::<Vec<_>>(),
        [(0, 1), (1, 8)]
    );
}

#[test]
fn altivec_types_are_vectors_on_power() {
    let source = "#ifdef __VEC__\n#include <altivec.h>\nint vector;\n\
        vector float f(__vector unsigned char a, vector bool int b, vector pixel c, vector int *p);\n#endif";
    check("powerpc64le-linux-gnu", source, &["v2 <- v2; v3; v4; r9"]);
}

#[test]
fn playstation_does_not_pack_a_bit_field_of_char() {
    let source = "struct S { char a : 2, b : 8 __attribute__((packed)), c : 6; }; _Static_assert(sizeof(struct S) == 3, \"\");";
    let fails = |target: &str| {
        let request = Request {
            source: source.to_owned(),
            target: Some(target.to_owned()),
            ..Request::default()
        };
        !Analysis::new(request).report(None, Depth::Brief).diagnostics.is_empty()
    };
    assert_eq!((fails("x86_64-sie-ps5"), fails("x86_64-linux-gnu")), (false, true));
}

#[test]
fn vector_widths() {
    let source = "__m512 f(__m256 a, __m512 b);";
    check("", source, &["xmm0, xmm1, xmm2, xmm3 <- stack+0; stack+64"]);
    check("-march=x86-64-v3", source, &["ymm0, ymm1 <- ymm0; stack+0"]);
    check("-mavx512f", source, &["zmm0 <- ymm0; zmm1"]);
    check("-mavx512f -mno-avx2", source, &["ymm0, ymm1 <- ymm0; stack+0"]);
    check("-mavx", "void f(__m256 a, ...);", &["nowhere <- stack+0"]);
    check("-mfma -O2", "#ifdef __FMA__\nvoid f(__m256 a);\n#endif", &["nowhere <- ymm0"]);
    // The attribute reaches the back end, and so the result, but not the classifier.
    check("", "__attribute__((target(\"avx2\"))) __m256 f(__m256 a);", &["ymm0 <- stack+0"]);
    check(
        "-mno-sse",
        "void f(float a);",
        &["in `f`, `float` needs SSE2, which the options turn off"],
    );
}

#[test]
fn where_clang_is_at_fault_the_registers_stay_and_every_member_travels() {
    let lowered = |source: &str| {
        let (lowering, _) =
            Analysis::new(Request { source: source.to_owned(), ..Request::default() }).lower();
        let text = lowering.expect("a module").text;
        text.lines().find(|line| line.starts_with("declare")).expect("a declaration").to_owned()
    };
    let crash = "struct S { float a; struct {} e[2]; double b; }; void f(struct S);";
    check("", crash, &["nowhere <- xmm0, xmm1"]);
    let loss = "union U { struct { float a; double b; } s; float f[4]; }; void f(union U);";
    assert_eq!(lowered(loss), "declare void @f(double, double)");
    let zero = "struct Z { int a[0]; int b[]; }; void f(long, long, long, long, long, long, struct Z, long);";
    assert_eq!(lowered(zero), "declare void @f(i64, i64, i64, i64, i64, i64, i8, i64)");
    let short_pointer =
        "target triple = \"x86_64-linux\"\ndeclare void @f({ ptr addrspace(270), i32 })";
    assert_eq!(lowered(short_pointer), "declare void @f(i64)");
    let packed_lanes = "typedef long double M __attribute__((matrix_type(3, 1))); void f(M);";
    assert_eq!(lowered(packed_lanes), "declare void @f(<3 x x86_fp80>)");
    let beside_wide_bits = "union U { int *p; __int128 m : 7; }; void f(union U);";
    assert_eq!(lowered(beside_wide_bits), "declare void @f(ptr)");
    let crossing = "enum __attribute__((aligned(2))) E { A }; struct S { short s[3]; enum E e; }; void f(struct S, long);";
    check("", crossing, &["nowhere <- rdi; rsi"]);
    let upper_half = "struct S { __int128 : 107; __int128 m : 4; }; void f(struct S s, long n);";
    check("", upper_half, &["nowhere <- rdi; rdx"]);
}

#[test]
fn clang_and_llvm_can_count_differently() {
    let source =
        "struct P { long a, b; }; void f(long, long, long, long, _Atomic long, struct P p);";
    check("", source, &["nowhere <- rdi; rsi; rdx; rcx; r8; r9, stack+0"]);
}

#[test]
fn ir_readings() {
    const TRIPLE: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";
    let naive = format!("{TRIPLE}declare {{ float, float }} @f({{ i32, i32 }} %a, i64 %b)");
    check("", &naive, &["xmm0 <- rdi; rsi OR xmm0, xmm1 <- rdi, rsi; rdx"]);
    let lowered = Request { source: naive, assume: Some(Reading::Lowered), ..Request::default() };
    check_request(lowered, &["xmm0, xmm1 <- rdi, rsi; rdx"]);

    let attributes = "declare void @f(ptr sret([3 x i64]) %r, [3 x i64] %a, ptr byval([3 x i64]) %b, ptr nest %c, i8 %d)";
    check(
        "",
        &format!("{TRIPLE}{attributes}"),
        &[
            "address in rdi <- stack+0; stack+24; r10; rsi OR address in rdi <- rsi, rdx, rcx; stack+0; r10; r8",
        ],
    );
    check(
        "",
        "declare fastcc void @f(i32)\ndeclare void @llvm.trap()",
        &["`f` uses `fastcc`, which is not the C convention"],
    );
    check(
        "",
        &format!("{TRIPLE}declare void @f(<8 x float>) \"target-features\"=\"+avx\""),
        &["nowhere <- ymm0"],
    );

    let header = Some(File {
        name: "u.h".to_owned(),
        text: "union U { double d; int i; }; void f(union U);".to_owned(),
    });
    let source = format!("{TRIPLE}declare void @f({{ double }})");
    check_request(
        Request { source, header, ..Request::default() },
        &["nowhere <- rdi OR nowhere <- xmm0"],
    );
}

#[test]
fn unions_that_double_with_each_level_are_answered_in_bounded_detail() {
    let levels: String = (1..100)
        .map(|level| format!("union U{level} {{ union U{0} a, b; }};\n", level - 1))
        .collect();
    let source = format!("union U0 {{ float f; char c; }};\n{levels}void f(union U99 u);");
    check("", &source, &["nowhere <- rdi"]);
    let report =
        Analysis::new(Request { source, ..Request::default() }).report(None, Depth::Detail);
    let value = &report.functions[0].answer().expect("an answer").params[0];
    assert!(value.steps.len() < 1000 && value.members.len() < 1000);
}
