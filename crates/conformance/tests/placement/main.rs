//! Placement is proved by running code. A compiled caller calls a stub that records the registers
//! and the stack, and then goes on to the compiled callee and records them again. Every byte of
//! every value has to be where the answer says.
//!
//! `EIGHTBYTE_VARIANT='TRIPLE OPTIONS'` runs that variant alone, listed or not.

mod c;
mod check;
mod ir;
mod machine;
mod processor;
mod signature;
mod wasm;

use eightbyte_conformance::variant::{VARIANTS, Variant};
use eightbyte_conformance::{Rng, scale};

use machine::Machine;

/// For a fault, the function and what is wrong with its answer.
type Outcome = Result<(), String>;
type TryBatch = fn(Variant, &Machine, Rng, usize) -> Vec<Outcome>;

fn variants() -> Vec<Variant> {
    match std::env::var("EIGHTBYTE_VARIANT") {
        Ok(line) => vec![Variant(line.leak())],
        Err(_) => VARIANTS.to_vec(),
    }
}

fn check(try_batch: TryBatch, seed: usize) {
    let (size, rounds) = (scale(60, 200), scale(1, 10));
    for (number, variant) in variants().into_iter().enumerate() {
        let Some(machine) = Machine::new(variant) else { continue };
        let mut count = 0;
        for round in 0..rounds {
            let rng = Rng::new((seed + number * 1000 + round) as u64);
            let outcomes = try_batch(variant, &machine, rng, size);
            count += outcomes.len();
            let mut faults: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
            faults.sort_by_key(String::len);
            let shortest = faults[..faults.len().min(4)].join("\n\n");
            assert!(
                faults.is_empty(),
                "{}: {} faults, such as\n{shortest}",
                variant.0,
                faults.len()
            );
        }
        println!("{}: {count} of {} calls answered and run", variant.0, size * rounds);
        assert!(count > size * rounds / 4, "{}: too few calls have an answer", variant.0);
    }
}

#[test]
fn c_values_are_where_the_report_says() {
    check(c::try_batch, 500_000);
}

#[test]
fn ir_values_are_where_llvm_puts_them() {
    check(ir::try_batch, 600_000);
}
