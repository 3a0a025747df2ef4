//! Random C++ prototypes get clang's signature and symbol, and their classes its layout.

use eightbyte_conformance::cxx::{Focus, Program};
use eightbyte_conformance::variant::check_each;
use eightbyte_conformance::{Rng, scale};

#[test]
fn cxx_prototypes_match_clang() {
    check_each(|number, variant| {
        let (size, rounds) = (scale(250, 1000), scale(1, if number == 0 { 50 } else { 5 }));
        let check = |round| {
            let rng = Rng::new((700_000 + number * 1000 + round) as u64);
            let mut program = Program::new(rng, variant, Focus::Calls, size * 2 / 5);
            program.check_layouts();
            program.check_prototypes(size)
        };
        let excused: usize = (0..rounds).map(check).sum();
        format!("{} prototypes, no mismatch, {excused} where clang is at fault", rounds * size)
    });
}
