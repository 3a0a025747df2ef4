//! Clang's recorded answers for random prototypes, so that this check needs no clang.
//!
//! `EIGHTBYTE_RECORD=1` asks clang again. The first variant's answers are stored whole, and each
//! other variant's only where they differ.

use std::fmt::Write;

use eightbyte_conformance::Rng;
use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::generate::Generator;
use eightbyte_conformance::variant::{VARIANTS, Variant};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recorded/signatures.txt");
const PROTOTYPES: usize = 400;

/// Made with no `__float128` and a 32-bit `long`, so that every variant accepts it.
fn batch() -> Batch {
    let mut target = Variant("x86_64-apple-macosx").target();
    target.pointer_size = 4;
    Batch::new(Generator::new(Rng::fixed(1), &target, 250), PROTOTYPES)
}

fn record(batch: &Batch) {
    let mut text = String::new();
    let base = batch.ask_clang(VARIANTS[0]);
    for (number, variant) in VARIANTS.into_iter().enumerate() {
        let _ = writeln!(text, "# {}", variant.0);
        for (index, answer) in batch.ask_clang(variant).iter().enumerate() {
            if number == 0 || *answer != base[index] {
                let _ = writeln!(text, "{index}: {answer}");
            }
        }
    }
    std::fs::write(FILE, text).expect("the file is writable");
}

#[test]
fn signatures_match_the_recording() {
    let batch = batch();
    if std::env::var_os("EIGHTBYTE_RECORD").is_some() {
        record(&batch);
    }
    let text = std::fs::read_to_string(FILE).expect("the recording");
    let sections: Vec<_> = text.split("# ").skip(1).collect();
    assert_eq!(sections.len(), VARIANTS.len());
    for (variant, section) in VARIANTS.into_iter().zip(&sections) {
        assert_eq!(section.lines().next(), Some(variant.0));
        let mut answers = vec![String::new(); PROTOTYPES];
        for (index, answer) in
            sections[0].lines().chain(section.lines()).filter_map(|line| line.split_once(": "))
        {
            answer.clone_into(&mut answers[index.parse::<usize>().expect("an index")]);
        }
        batch.assert_agrees(variant, &batch.judge(variant, &answers));
    }
}
