//! AArch64, Arm and POWER.

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Function, Request};

use crate::check;

const LINUX: &str = "aarch64-unknown-linux-gnu";
const APPLE: &str = "arm64-apple-macosx";
const WINDOWS: &str = "aarch64-pc-windows-msvc";
const HARD: &str = "armv7-unknown-linux-gnueabihf";
const SOFT: &str = "armv7-unknown-linux-gnueabi";
const POWER: &str = "powerpc64le-unknown-linux-gnu";

#[test]
fn homogeneous_aggregates() {
    let union = "union U { float a[3]; _Complex float b; }; union U f(union U u);";
    check(LINUX, union, &["v0, v1, v2 <- v0, v1, v2"]);
    check(HARD, union, &["s0, s1, s2 <- s0, s1, s2"]);
    check(SOFT, union, &["address in r0 <- r1, r2, r3"]);
    check(POWER, union, &["f1, f2, f3 <- f1, f2, f3"]);

    let five = "struct S { float a[5]; }; void f(struct S s);";
    check(LINUX, five, &["nowhere <- address in x0"]);
    check(HARD, five, &["nowhere <- r0, r1, r2, r3, stack+0"]);
    check(POWER, five, &["nowhere <- f1, f2, f3, f4, f5"]);

    let zero_width = "struct S { float a; int : 0; float b; }; void f(struct S s);";
    check(LINUX, zero_width, &["nowhere <- v0, v1"]);
    check(POWER, zero_width, &["nowhere <- r3"]);
    check(POWER, &format!("namespace n {{}} {zero_width}"), &["nowhere <- f1, f2"]);

    let no_length = "struct S { float a, b, c[0]; }; void f(struct S s);";
    check(LINUX, no_length, &["nowhere <- x0"]);

    let padded = "struct S { float a; _Alignas(8) float b; }; void f(struct S s);";
    check(LINUX, padded, &["nowhere <- x0, x1"]);
}

#[test]
fn unions_that_double_at_each_level_are_answered() {
    let level = |n: usize| format!("union U{} {{ union U{n} a, b; }};", n + 1);
    let tower = |leaf: &str| {
        let levels: String = (0..100).map(level).collect();
        format!("union U0 {{ {leaf} a; }}; {levels} void f(union U100 u);")
    };
    check(LINUX, &tower("float"), &["nowhere <- v0"]);
    check(LINUX, &tower("void *"), &["nowhere <- x0"]);
    check(POWER, &tower("double"), &["nowhere <- f1"]);
    let vector = tower("float __attribute__((vector_size(8)))");
    check(&format!("{HARD} -mfpu=neon"), &vector, &["nowhere <- d0"]);
}

#[test]
fn sixteen_byte_alignment_on_aarch64() {
    let member = "struct S { _Alignas(16) int a; }; void f(int i, struct S s);";
    check(LINUX, member, &["nowhere <- x0; x2, x3"]);
    check(APPLE, member, &["nowhere <- x0; x1, x2"]);

    let whole = "struct __attribute__((aligned(16))) S { int a; }; void f(int i, struct S s);";
    check(LINUX, whole, &["nowhere <- x0; x1, x2"]);
    check(WINDOWS, whole, &["nowhere <- x0; x2, x3"]);
}

#[test]
fn variadic_calls() {
    let source = "struct P { float x, y; }; double f(double d, ...);";
    let check = |target: &str, declared: &str, called: &str| {
        let request = Request {
            source: source.to_owned(),
            target: Some(target.to_owned()),
            calls: vec!["f(double, int, double, struct P)".to_owned()],
            ..Request::default()
        };
        crate::check_request(request, &[declared, called]);
    };
    check(LINUX, "v0 <- v0", "v0 <- v0; x0; v1; v2, v3");
    check(APPLE, "v0 <- v0", "v0 <- v0; stack+0; stack+8; stack+16");
    check(WINDOWS, "v0 <- x0", "v0 <- x0; x1; x2; x3");
    check(HARD, "r0, r1 <- r0, r1", "r0, r1 <- r0, r1; r2; stack+0; stack+8");
    check(POWER, "f1 <- f1", "f1 <- f1; r4; r5; r6");
}

#[test]
fn a_function_with_no_prototype_is_called_as_one_that_has_it() {
    let check = |target: &str, declared: &str, called: &str| {
        let request = Request {
            source: "struct P { float x, y; }; struct P f();".to_owned(),
            target: Some(target.to_owned()),
            calls: vec!["f(double, struct P, int)".to_owned()],
            ..Request::default()
        };
        crate::check_request(request, &[declared, called]);
    };
    for target in [LINUX, APPLE, WINDOWS] {
        check(target, "v0, v1 <- ", "v0, v1 <- v0; v1, v2; x0");
    }
    check(HARD, "s0, s1 <- ", "s0, s1 <- d0; s2, s3; r0");
    check(POWER, "f1, f2 <- ", "f1, f2 <- f1; f2, f3; r5");
}

#[test]
fn a_composite_is_split_only_while_the_stack_is_empty() {
    let source = "struct S { int a[3]; }; struct D { double a[4]; };
        void split(int i, int j, struct S s, int k);
        void whole(struct D a, struct D b, float spilled, int i, int j, struct S s, int k);";
    let whole = "nowhere <- d0, d1, d2, d3; d4, d5, d6, d7; stack+0; r0; r1; stack+4; stack+16";
    check(HARD, source, &["nowhere <- r0; r1; r2, r3, stack+0; stack+4", whole]);

    let large = "struct S { long long a[9]; }; void f(int i, struct S s, int k);";
    check(SOFT, large, &["nowhere <- r0; r2, r3, stack+0; stack+64"]);
}

#[test]
fn float_abis_on_arm() {
    let source = "float f(float a, double b);
        __attribute__((pcs(\"aapcs\"))) float base(float a, double b);
        __attribute__((pcs(\"aapcs-vfp\"))) float vfp(float a, double b);";
    let (base, vfp) = ("r0 <- r0; r2, r3", "s0 <- s0; d1");
    check(HARD, source, &[vfp, base, vfp]);
    check(&format!("{SOFT} -mfloat-abi=hard"), source, &[vfp, base, vfp]);
    check(&format!("{HARD} -mfloat-abi=softfp"), source, &[base, base, vfp]);
    let refusal =
        "in `vfp`, the VFP variant needs VFP registers, which `-mfloat-abi=soft` turns off";
    check(SOFT, source, &[base, base, refusal]);
}

#[test]
fn vectors_on_arm_depend_on_neon() {
    let source = "typedef int V __attribute__((vector_size(16))); V f(V v);";
    let (with, without) = (["q0 <- q0"], ["r0, r1, r2, r3 <- r0, r1, r2, r3"]);
    check(HARD, source, &without);
    check("thumbv7neon-unknown-linux-gnueabihf", source, &with);
    check(&format!("{HARD} -mcpu=cortex-a9"), source, &with);
    check(&format!("{SOFT} -mfpu=neon -mfloat-abi=hard"), source, &with);
    check(&format!("{HARD} -mfpu=vfpv3 -march=armv8-a"), source, &without);
}

#[test]
fn long_double_on_power() {
    let source = "long double f(int i, long double x, int j);";
    check(POWER, source, &["f1, f2 <- r3; f1, f2; r6"]);
    check(&format!("{POWER} -mabi=ieeelongdouble"), source, &["v2 <- r3; v2; r7"]);
    check("powerpc64le-unknown-linux-musl", source, &["f1 <- r3; f1; r5"]);
}

#[test]
fn a_doubleword_travels_whole_when_the_floating_point_registers_end_in_it() {
    let source = "struct S { float a[8]; }; void f(struct S s, struct S t, int i);";
    let places =
        "nowhere <- f1, f2, f3, f4, f5, f6, f7, f8; f9, f10, f11, f12, f13, r9, r10; stack+96";
    check(POWER, source, &[places]);
}

/// The sentence on the last parameter of the one function.
#[track_caller]
fn check_why(target: &str, params: &str, expected: &str) {
    let source = format!("struct V {{ double x, y, z; }}; void f({params});");
    let request = Request { source, target: Some(target.to_owned()), ..Request::default() };
    let report = Analysis::new(request).report(None, Depth::Detail);
    let Some(Function::Answered(answer)) = report.functions.last() else { panic!("no answer") };
    let why = &answer.params.last().expect("a parameter").why;
    assert!(why.contains(expected), "{why}");
}

#[test]
fn reasons_name_the_rule_that_moved_a_value() {
    let (longs, doubles) = ("long long, ".repeat(8), "double, ".repeat(8));
    check_why(LINUX, "int, __int128", "leaves x1 unused");
    check_why(APPLE, "int, __int128", "start at an odd register");
    check_why(LINUX, "struct V, struct V, struct V", "needs 3 registers with only 2 left");
    check_why(LINUX, "struct V, struct V, struct V, float", "closed the registers from v6 on");
    check_why(LINUX, &format!("{doubles} float"), "v0 to v7 are taken");
    check_why(APPLE, &format!("{longs} short"), "a stack slot of its own 2 bytes");
    check_why(WINDOWS, "double, ...", "general-purpose registers instead");
    check_why(HARD, "float, double, float", "back-fills");
    check_why(HARD, &format!("float, {doubles} float"), "ended back-filling");
    check_why(HARD, "int, long long", "leaves r1 unused");
    check_why(SOFT, "int, struct V", "lets it be split");
    check_why(POWER, "struct V, int", "skip 3 general-purpose registers");
    check_why(POWER, &format!("{doubles} int"), "fill the eight doublewords");
}
