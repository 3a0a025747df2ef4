//! Random programs print the same before and after rewriting, alone and mixed with gcc's code.

use eightbyte_conformance::scale;
use eightbyte_conformance::tools::Scratch;

use crate::program::{Twins, generate};
use crate::support::{LEVELS, Llvm, THROWER, assert_same_output, gcc, lowered};
use crate::types::{Flavour, Pointers};

fn check(seed: u64, pointers: Pointers, llvm: Llvm) {
    let scratch = Scratch::default();
    let (alone, mixed) = (
        generate(seed, pointers, Twins::InIr, Flavour::Hosted),
        generate(seed, pointers, Twins::InC, Flavour::Hosted),
    );
    gcc(&scratch, "thrower.cpp", THROWER);
    gcc(&scratch, "alone.c", &alone.c);
    gcc(&scratch, "mixed.c", &mixed.c);
    // The naive module needs the layout that the rewriter assumes.
    let settings: String = lowered(&alone.ir).split_inclusive('\n').take(2).collect();
    let naive = settings + &alone.ir;
    scratch.write("naive.ll", &naive);
    let expected = llvm.run(&scratch, &naive, "-O0", &["alone.o", "thrower.o"]);
    assert!(expected.lines().count() > 100, "seed {seed}: the program does too little");
    // Optimising first adds inferred attributes, tail calls and `select`s of aggregates.
    let optimised = llvm.optimise(&naive, "-O2");
    for (text, object) in [(&alone.ir, "alone.o"), (&optimised, "alone.o"), (&mixed.ir, "mixed.o")]
    {
        let module = lowered(text);
        for level in LEVELS {
            let printed = llvm.run(&scratch, &module, level, &[object, "thrower.o"]);
            assert_same_output(&printed, &expected, &format!("seed {seed}, {object}, {level}"));
        }
    }
}

#[test]
fn programs_with_opaque_pointers() {
    (0..scale(4, 150) as u64).for_each(|seed| check(seed, Pointers::Opaque, Llvm(22)));
}

#[test]
fn programs_with_typed_pointers_under_llvm_14() {
    (0..scale(2, 50) as u64).for_each(|seed| check(1000 + seed, Pointers::Typed, Llvm(14)));
}

/// Verifying is much quicker than running, so it covers more.
#[test]
fn many_more_programs_verify() {
    for seed in 2000..2000 + scale(10, 300) as u64 {
        Llvm(22)
            .verify(&lowered(&generate(seed, Pointers::Opaque, Twins::InC, Flavour::Hosted).ir));
        Llvm(14)
            .verify(&lowered(&generate(seed, Pointers::Typed, Twins::InIr, Flavour::Hosted).ir));
    }
}
