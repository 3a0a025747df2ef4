//! LLVM accepts the fixtures of `eightbyte-ir`, and what its own tools make of them is read too.

use std::path::Path;

use eightbyte_ir::{Options, Reading, read};

use crate::support::{Llvm, lowered};

fn fixture(name: &str) -> String {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../ir/tests/fixtures/{name}.ll"));
    std::fs::read_to_string(path).expect("a fixture")
}

#[test]
fn the_llvm_that_accepts_a_fixture_accepts_it_lowered() {
    for (name, version) in
        [("modes", 22), ("numbered", 22), ("debug", 22), ("typed", 22), ("typed", 14)]
    {
        let (llvm, text) = (Llvm(version), fixture(name));
        llvm.verify(&lowered(&text));
        llvm.verify(&lowered(&llvm.optimise(&text, "-passes=verify")));
    }
}

#[test]
fn the_marker_survives_opt() {
    for (name, version) in [("modes", 22), ("typed", 14)] {
        let optimised = Llvm(version).optimise(&lowered(&fixture(name)), "-O2");
        assert_eq!(read(&optimised, &Options::default()).reading().0, Some(Reading::Lowered));
    }
}
