//! Random types get clang's size, alignment, offsets and IR type, on every variant.

use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::cxx::{Focus, Program};
use eightbyte_conformance::variant::{Variant, check_each};
use eightbyte_conformance::{Rng, scale};

fn check(seed: usize, check_round: impl Fn(Rng, Variant) -> usize + Sync) {
    check_each(|number, variant| {
        let round = |round| check_round(Rng::new((seed + number * 1000 + round) as u64), variant);
        format!("{} types, no mismatch", (0..scale(1, 4)).map(round).sum::<usize>())
    });
}

#[test]
fn c_types_match_clang() {
    check(800_000, |rng, variant| {
        Batch::thorough(rng, variant, scale(400, 2000)).check_layouts(variant)
    });
}

#[test]
fn hierarchies_match_clang() {
    check(900_000, |rng, variant| {
        Program::new(rng, variant, Focus::Hierarchies, scale(120, 500)).check_layouts()
    });
}
