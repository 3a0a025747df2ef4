//! What `igc` writes verifies, and computes on this machine what its input did.

use eightbyte_conformance::tools::{Scratch, clang_ir};
use eightbyte_conformance::{Rng, scale};
use eightbyte_report::Request;
use serde_json::{Value, json};

use crate::machine::{HOST, Machine};
use crate::plans::{drawn_plans, explained, is_struct};
use crate::program::{Twins, generate};
use crate::support::{
    LEVELS, Llvm, SETTINGS, assert_same_output, lowered_on_request, planned, request,
};
use crate::types::{Flavour, Pointers};

fn for_igc(ir: &str) -> Request {
    Request { target: Some("igc".to_owned()), ..request("input.ll", ir) }
}

/// Also checks that a second run changes nothing, and that the exported plans do the same.
fn legalised(ir: &str) -> String {
    let module = lowered_on_request(for_igc(ir));
    assert!(lowered_on_request(for_igc(&module)) == module, "a second run changes the module");
    let by_plans = planned(ir, &explained(for_igc(ir)).to_string());
    let difference = by_plans.lines().zip(module.lines()).find(|(a, b)| a != b);
    assert!(by_plans == module, "{difference:#?}");
    module
}

/// As a front end for the GPU writes every struct.
fn in_memory(_: &mut Rng, value: &Value, is_result: bool) -> Value {
    json!(if !is_struct(value) {
        "direct"
    } else if is_result {
        "sret"
    } else {
        "byval"
    })
}

#[test]
fn random_programs_compute_what_they_did() {
    let machine = Machine::new(HOST);
    for seed in 0..scale(2, 24) as u64 {
        let (pointers, llvm) =
            if seed % 2 == 0 { (Pointers::Opaque, Llvm(22)) } else { (Pointers::Typed, Llvm(14)) };
        let program = generate(seed, pointers, Twins::InIr, Flavour::Portable);
        let naive = [if seed % 4 < 2 { SETTINGS } else { "" }, &program.ir].concat();
        machine.compile("helpers.c", &program.c, "-O0");
        let run = |module: &str| {
            machine.compile("module.ll", module, LEVELS[usize::from(seed % 3 == 2)]);
            machine.run(&["module.o", "helpers.o"])
        };
        let expected = run(&naive);
        let by_pointer = planned(&naive, &drawn_plans(&naive, in_memory));
        let stack_calls = |ir: &str| ir.replace(" personality ", " \"visaStackCall\" personality ");
        // An indirect call must not reach a subroutine, so each is made direct.
        let constant = planned(&[SETTINGS, &program.ir].concat(), &drawn_plans(&naive, in_memory));
        let tables = constant.lines().map(|line| match line.starts_with("@table") {
            true => line.replace("= global", "= constant") + "\n",
            false => line.to_owned() + "\n",
        });
        let subroutines = Llvm(22)
            .optimise(&tables.collect::<String>(), "-passes=instcombine<no-verify-fixpoint>");
        for (input, llvm) in
            [(stack_calls(&naive), llvm), (stack_calls(&by_pointer), llvm), (subroutines, Llvm(22))]
        {
            let module = legalised(&input);
            assert!(module != input, "seed {seed}: nothing changes");
            llvm.verify(&module);
            assert_same_output(&run(&module), &expected, &format!("seed {seed}"));
        }
    }
}

const STRUCTS: &str = "
    typedef struct { int a; float b; } Small;
    typedef struct { long a, b, c; _Bool d; } Middle;
    typedef struct { int a[3]; } Nested;
    Small small(Small s, _Bool up) { s.a += up; return s; }
    Middle middle(Middle m, _BitInt(20) n) { m.c += n; m.d = !m.d; return m; }
    Middle forward(Middle m) { return middle(m, -5); }
    Nested nested(Nested n) { n.a[2]++; return n; }
    int sum(void) {
      Middle m = forward((Middle){ 1, 2, 30, 0 });
      return small((Small){ 4, 0 }, 1).a + m.c + m.d + nested((Nested){ { 1, 2, 3 } }).a[2];
    }";

#[test]
fn clangs_output_is_rewritten_with_its_debug_information() {
    for flags in [&["-O0", "-g"][..], &["-O2", "-fno-inline"]] {
        let for_gpu = legalised(&clang_ir(STRUCTS, &[&["-target", "spir64"], flags].concat()));
        Llvm(22).verify(&for_gpu);
        assert!(for_gpu.contains("%struct.Middle @middle(%struct.Middle "), "{for_gpu}");
        assert!(for_gpu.contains("target triple = \"spir64\""));

        let main = "int printf(const char *, ...); int main(void) { printf(\"%d\", sum()); }";
        let for_host = legalised(&clang_ir(&[STRUCTS, main].concat(), flags));
        assert!(for_host.contains("%struct.Middle @forward(%struct.Middle "), "{for_host}");
        assert_eq!(Llvm(22).run(&Scratch::default(), &for_host, flags[0], &[]), "35");
    }
}

#[test]
fn the_fixture_verifies_and_computes_what_it_did() {
    let (scratch, input) = (Scratch::default(), include_str!("../../../ir/tests/fixtures/gpu.ll"));
    for level in LEVELS {
        for module in [input.to_owned(), legalised(input)] {
            let printed = Llvm(22).run(&scratch, &[SETTINGS, &module].concat(), level, &[]);
            assert_eq!(printed, "8 1 3 6", "{level}:\n{module}");
        }
    }
}
