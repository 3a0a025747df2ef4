//! The fixtures beside this file, on each target.

use eightbyte_abi::{Arch, TARGETS, Target};

use eightbyte_conformance::scale;

use crate::judge::{Case, HOME, assert_none, differences};
use crate::listing;

const QUICK: [&str; 3] = ["x86_64-pc-windows-msvc", "i686-w64-windows-gnu", "arm64-apple-macosx"];
const FIXTURES: [&str; 3] =
    [include_str!("syntax.hpp"), include_str!("templates.hpp"), include_str!("triviality.hpp")];

#[test]
fn fixtures_match_clang() {
    let cases = FIXTURES.map(|text| Case::new(text, HOME, &["-std=c++20"]));
    assert_none(&cases.iter().flat_map(differences).collect::<Vec<_>>());
    for case in &cases {
        let clangs = listing::clangs(case, |file| file == "input.cpp");
        assert_eq!(listing::unshared(&case.read(), clangs), listing::Names::new());
    }
}

#[test]
fn fixtures_match_clang_on_other_targets() {
    let is_other = |triple: &&str| {
        *triple != HOME && Target::parse(triple).is_ok_and(|target| target.arch != Arch::Igc)
    };
    let all = TARGETS.iter().map(|entry| entry.0).filter(is_other);
    let triples = all.filter(|triple| scale(0, 1) == 1 || QUICK.contains(triple));
    let text = FIXTURES.concat();
    let found: Vec<_> = triples
        .flat_map(|triple| {
            differences(&Case::new(
                &text,
                triple,
                &["-std=c++20", "-fexceptions", "-fcxx-exceptions"],
            ))
        })
        .collect();
    assert_none(&found);
}
