//! Programs of several files, compiled by clang, linked both ways and run.

use eightbyte_conformance::scale;
use eightbyte_conformance::tools::Scratch;

use crate::judge::agree;

type Source = (&'static str, &'static str);

const C: [Source; 3] = [
    ("main.c", include_str!("programs/main.c")),
    ("shapes.c", include_str!("programs/shapes.c")),
    ("tables.c", include_str!("programs/tables.c")),
];
const CXX: [Source; 3] = [
    ("main.cpp", include_str!("programs/main.cpp")),
    ("zoo.cpp", include_str!("programs/zoo.cpp")),
    ("words.cpp", include_str!("programs/words.cpp")),
];

fn compile(scratch: &Scratch, (name, text): Source, flags: &[&str]) -> String {
    scratch.write("shared.hpp", include_str!("programs/shared.hpp"));
    scratch.write(name, text);
    scratch.run("clang-22", &[flags, &["-w", "-S", "-emit-llvm", "-o", "-", name]].concat())
}

/// The files take turns at the sets of flags, and are linked forwards and backwards.
fn check(sources: &[Source], flags: &[&[&str]], expected: &str) {
    let scratch = Scratch::default();
    let sources = sources.iter().zip(flags.iter().cycle());
    let mut modules: Vec<_> =
        sources.map(|(&each, flags)| compile(&scratch, each, flags)).collect();
    for _ in 0..2 {
        for linked in agree(22, &scratch, &modules) {
            scratch.write("linked.ll", linked);
            scratch.run("clang++-22", &["-w", "linked.ll", "-o", "program"]);
            assert_eq!(scratch.run("./program", &[]), expected, "with {flags:?}");
        }
        modules.reverse();
    }
}

#[test]
fn c_programs_link_as_llvm_links_them() {
    let expected = include_str!("programs/c.txt");
    check(&C, &[&["-O0", "-fcommon"]], expected);
    check(&C, &[&["-O2", "-g", "-fcommon"]], expected);
    check(&C, &[&["-O2", "-fcommon"], &["-g", "-fcommon", "-fno-discard-value-names"]], expected);
}

#[test]
fn cxx_programs_link_as_llvm_links_them() {
    let flags: [&[&[&str]]; 5] =
        [&[&["-O2", "-g"], &["-O0"]], &[&["-O0"]], &[&["-O2"]], &[&["-g"]], &[&["-O2", "-g"]]];
    for flags in &flags[..scale(1, flags.len())] {
        check(&CXX, flags, include_str!("programs/cxx.txt"));
    }
}

/// These have other comdats, personalities, module flags and named metadata.
#[test]
fn modules_for_other_targets_link_as_llvm_links_them() {
    let sources = ["int first() { return use<1>(); }", "int second() { return use<2>(); }"];
    let targets = ["x86_64-pc-windows-msvc", "i686-pc-windows-msvc", "arm64-apple-macos", "wasm32"];
    let scratch = Scratch::default();
    for target in targets.map(|target| format!("--target={target}")) {
        let modules = sources.map(|source| {
            scratch.write("input.cpp", [include_str!("programs/bare.hpp"), source].concat());
            scratch.run("clang-22", &[&target, "-g", "-S", "-emit-llvm", "-o", "-", "input.cpp"])
        });
        agree(22, &scratch, &modules);
    }
}
