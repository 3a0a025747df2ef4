//! Each file in `cases` is a shape that a real compiler or FFI got wrong, and says what is right.

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Answer, Function, FunctionKind, Request};

use crate::brief;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/places/cases");

const CASES: [(&str, &[&str]); 24] = [
    ("bitint-takes-even-pair.h", &["x0, x1 <- x0; x2, x3", "x0, x1 <- x0; x2, x3"]),
    ("complex-float-skips-two-gprs.h", &["r3 <- f1, f2; r5", "r3 <- f1, f2; r4"]),
    ("empty-class-takes-a-register.hpp", &["a0 <- a0; a1"]),
    (
        "float-backfill-stops-after-spill.h",
        &[
            "nowhere <- s0; d1; d2; d3; d4; d5; d6; d7; stack+0; stack+8",
            "nowhere <- s0; d1; d2; d3; d4; d5; d6; d7; s1",
        ],
    ),
    ("hfa-does-not-fit-remaining-regs.h", &["v0 <- v0, v1, v2; v3, v4, v5; stack+0; stack+24"]),
    ("int128-on-stack-leaves-r9.h", &["rax <- rdi; rsi, rdx; rcx, r8; stack+0; r9"]),
    ("lone-float-in-struct-union-array.h", &["f0 <- f0; r2; r3"]),
    ("method-returning-small-struct.hpp", &["address in rdx <- rcx; r8", "rax <- rcx"]),
    (
        "mixed-struct-after-sse-exhausted.h",
        &["rax <- xmm0; xmm1; xmm2; xmm3; xmm4; xmm5; xmm6; xmm7; stack+0; rdi"],
    ),
    ("narrow-ints-extended-by-caller.h", &["nowhere <- rdi; rsi; rdx; rcx"]),
    ("nested-floats-straddle-eightbytes.h", &["xmm0, xmm1 <- xmm0, xmm1; xmm2"]),
    ("nested-packed-misaligned-field.h", &["rax <- stack+0; rdi", "rax <- rdi; rsi"]),
    (
        "overaligned-member-by-pointer.h",
        &["eax <- address at stack+0; stack+4", "eax <- stack+0; stack+24"],
    ),
    ("packed-byte-and-float-flattened.h", &["a0, fa0 <- a0, fa0; a1"]),
    (
        "small-class-with-destructor.hpp",
        &["nowhere <- rdi", "rax <- rdi", "address in rdi <- address in rsi"],
    ),
    (
        "small-ints-packed-on-stack.h",
        &["x0 <- x0; x1; x2; x3; x4; x5; x6; x7; stack+0; stack+4; stack+8"],
    ),
    (
        "sret-pushes-pair-to-stack.h",
        &["address in rdi <- rsi; rdx; rcx; r8; stack+0", "rax <- rdi; rsi; rdx; rcx; r8, r9"],
    ),
    ("struct-wrapping-float128.h", &["xmm0 <- xmm0; xmm1"]),
    ("struct-wrapping-long-double.h", &["st0 <- stack+0; rdi"]),
    ("tiny-struct-returned-in-memory.h", &["address at stack+0 <- stack+4; stack+8"]),
    (
        "two-member-union-is-indirect.h",
        &["address in param0 <- address in param1", "result0 <- param0"],
    ),
    ("union-of-double-and-int.h", &["rax <- rdi; xmm0"]),
    ("unnamed-bitfield-fills-eightbyte.h", &["rax <- rdi; rsi"]),
    ("variadic-named-hfa-in-int-regs.h", &["x0 <- x0, x1; x2", "x0 <- v0, v1; v2"]),
];

/// On the target that the file's first line names.
fn answers(name: &str) -> Vec<Answer> {
    let source = std::fs::read_to_string(format!("{FOLDER}/{name}")).expect("the case");
    let target = source.lines().next().and_then(|line| line.strip_prefix("// target: "));
    let (target, name) = (target.map(str::to_owned), Some(name.to_owned()));
    let request = Request { source, name, target, ..Request::default() };
    let report = Analysis::new(request).report(None, Depth::Detail);
    assert_eq!(report.diagnostics, []);
    let answers = report.functions.iter().filter_map(Function::answer);
    answers.filter(|answer| answer.kind == FunctionKind::Function).cloned().collect()
}

#[test]
fn every_case_has_the_places_that_its_comment_gives() {
    assert_eq!(std::fs::read_dir(FOLDER).expect("the cases").count(), CASES.len());
    let found = CASES.map(|(name, _)| answers(name).iter().map(brief).collect::<Vec<_>>());
    let wrong = CASES.iter().zip(&found).filter(|((_, expected), found)| found != expected);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn narrow_integers_are_extended_by_their_signedness() {
    let params = &answers("narrow-ints-extended-by-caller.h")[0].params;
    let extensions: Vec<_> =
        params.iter().map(|value| value.extension.map(|it| (it.signed, it.bits))).collect();
    assert_eq!(extensions, [None, Some((false, 32)), Some((true, 32)), Some((false, 32))]);
}

#[test]
fn the_details_that_the_comments_give() {
    assert_eq!(answers("tiny-struct-returned-in-memory.h")[0].callee_pops, 4);
    assert_eq!(answers("packed-byte-and-float-flattened.h")[0].params[0].pieces[1].offset, 1);
    assert_eq!(answers("two-member-union-is-indirect.h")[0].params[0].mode.name(), "byval");
    let by_gcc = &answers("unnamed-bitfield-fills-eightbyte.h")[0].alternatives[0];
    assert_eq!(brief(by_gcc), "rax, rdx <- rdi, rsi; rdx");
}
