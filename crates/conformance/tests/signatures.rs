//! Random C prototypes get clang's signature, symbol and layout, on every variant.

use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::variant::{VARIANTS, check_each};
use eightbyte_conformance::{Rng, scale};

#[test]
fn c_prototypes_match_clang() {
    check_each(|number, variant| {
        let size = scale(500, 2000);
        let rounds = scale(1, if number < VARIANTS.len() { 50 } else { 10 });
        let batch =
            |round| Batch::thorough(Rng::new((number * 1000 + round) as u64), variant, size);
        let excused: usize = (0..rounds).map(|round| batch(round).check(variant)).sum();
        format!("{} prototypes, no mismatch, {excused} where clang is at fault", rounds * size)
    });
}
