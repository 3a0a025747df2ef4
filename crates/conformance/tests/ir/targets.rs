//! Random programs in naive IR call compiled C, and are called by it, on every target that runs here.

use eightbyte_conformance::scale;
use eightbyte_conformance::variant::{Variant, check_each};
use eightbyte_report::Request;

use crate::machine::{HOST, Machine, on_each_machine};
use crate::program::{Twins, generate};
use crate::support::{LEVELS, assert_same_output, lowered_on_request, request};
use crate::types::{Flavour, Pointers};

/// Runs a check on every variant, or in a quick run on every third.
pub fn on_variants(check: impl Fn(usize, Variant) -> String + Sync) {
    check_each(|number, variant| match number % scale(3, 1) {
        0 => check(number, variant),
        _ => "left to the full run".to_owned(),
    });
}

pub fn for_variant(request: Request, variant: Variant) -> Request {
    let options = variant.options().map(str::to_owned).collect();
    Request { target: Some(variant.triple().to_owned()), options, ..request }
}

/// The naive program runs on the host: some back ends mishandle aggregates as plain values.
fn check(host: &Machine, machine: &Machine, seed: u64, variant: Variant) {
    let flavour = if variant.0 == HOST.0 { Flavour::MsAbi } else { Flavour::Portable };
    let [alone, mixed] =
        [Twins::InIr, Twins::InC].map(|twins| generate(seed, Pointers::Opaque, twins, flavour));
    let lowered = |ir| lowered_on_request(for_variant(request("input.ll", ir), variant));
    host.compile("naive.ll", &alone.ir, "-O0");
    host.compile("alone.c", &alone.c, "-O0");
    let expected = host.run(&["naive.o", "alone.o"]);
    assert!(expected.lines().count() > 100, "seed {seed}: the program does too little");
    machine.compile("mixed.c", &mixed.c, "-O1");
    for level in &LEVELS[..scale(1, 2)] {
        machine.compile("lowered.ll", &lowered(&mixed.ir), level);
        let context = format!("{}, seed {seed}, {level}", variant.0);
        assert_same_output(&machine.run(&["lowered.o", "mixed.o"]), &expected, &context);
    }
}

#[test]
fn naive_programs_run_with_clangs_code() {
    let host = Machine::new(HOST);
    on_each_machine(|number, variant| {
        let machine = Machine::new(variant);
        (0..scale(1, 10) as u64)
            .for_each(|seed| check(&host, &machine, 100 * number + seed, variant));
    });
}
