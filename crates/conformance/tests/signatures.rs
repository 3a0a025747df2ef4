//! Random prototypes get clang's signature and layout, on every variant.

use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::variant::VARIANTS;
use eightbyte_conformance::{Rng, scale};

const BATCH: usize = 2000;

fn check(half: usize) {
    for (number, variant) in
        VARIANTS.into_iter().enumerate().filter(|(number, _)| number % 2 == half)
    {
        let count = scale(BATCH, 100_000);
        let excused: usize = (0..count / BATCH)
            .map(|round| {
                let batch = Batch::random(Rng::new((number * 1000 + round) as u64), variant, BATCH);
                batch.assert_agrees(variant, &batch.judge(variant, &batch.ask_clang(variant)))
            })
            .sum();
        println!(
            "{}: {count} prototypes, no mismatch, {excused} where clang is at fault",
            variant.0
        );
    }
}

#[test]
fn even_variants_match_clang() {
    check(0);
}

#[test]
fn odd_variants_match_clang() {
    check(1);
}
