//! Placement is proved by running code. A compiled caller calls a stub that records the registers
//! and the stack, and then goes on to the compiled callee and records them again. Every byte of
//! every value has to be where the answer says.

mod c;
mod check;
mod gcc;
mod ir;
mod machine;
mod processor;
mod signature;
mod wasm;

use eightbyte_conformance::batch::SHOWN;
use eightbyte_conformance::variant::{Variant, check_each};
use eightbyte_conformance::{Rng, scale};

use machine::Machine;

/// For a fault, the function and what is wrong with its answer.
type Outcome = Result<(), String>;
type TryBatch = fn(&Machine, Rng, usize) -> Vec<Outcome>;

fn check(try_batch: TryBatch, seed: usize) {
    check_each(|number, variant| check_on(variant, try_batch, seed + number * 1000, scale(1, 10)));
}

/// Returns a summary.
fn check_on(variant: Variant, try_batch: TryBatch, seed: usize, rounds: usize) -> String {
    let size = scale(50, 200);
    let Some(machine) = Machine::new(variant) else {
        return "this processor lacks its vector registers".to_owned();
    };
    let mut count = 0;
    for round in 0..rounds {
        let outcomes = try_batch(&machine, Rng::new((seed + round) as u64), size);
        count += outcomes.len();
        let mut faults: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
        faults.sort_by_key(String::len);
        let shortest = faults[..faults.len().min(SHOWN)].join("\n\n");
        assert!(faults.is_empty(), "{}: {} faults, such as\n{shortest}", variant.0, faults.len());
    }
    assert!(count > size * rounds / 4, "{}: only {count} calls have an answer", variant.0);
    format!("{count} of {} calls answered and run", size * rounds)
}

#[test]
fn c_values_are_where_the_report_says() {
    check(c::try_batch, 500_000);
}

#[test]
fn ir_values_are_where_llvm_puts_them() {
    check(ir::try_batch, 600_000);
}

#[test]
fn gcc_puts_values_where_the_report_says() {
    let lines = ["x86_64-linux-gnu", "x86_64-linux-gnu -mavx", "x86_64-linux-gnu -mavx512f"];
    for (seed, line) in (700_000..).step_by(1000).zip(lines) {
        println!("{line}: {}", check_on(Variant(line), gcc::try_batch, seed, scale(3, 40)));
    }
}
