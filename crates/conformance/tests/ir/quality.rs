//! The rewriter leaves nothing that the optimiser cannot take away.

use std::fmt::Write;

use eightbyte_conformance::tools::clang_ir;
use eightbyte_conformance::{Rng, scale};

use crate::program::{Twins, generate};
use crate::support::{Llvm, definition, lowered};
use crate::types::{Flavour, Pointers, Pool};

const BATCH: usize = 200;

fn instructions(module: &str, function: usize) -> usize {
    definition(module, &format!("f{function}"))
        .lines()
        .filter(|line| line.starts_with("  "))
        .count()
}

/// How a front end hands its parameters on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    AsValues,
    ThroughVariables,
}

fn forwarder(pool: &Pool, index: usize, result: usize, params: &[usize], style: Style) -> String {
    let list = |prefix: &str| {
        let item = |(at, &ty): (usize, &usize)| {
            format!("{}{} %{prefix}{at}", pool.types[ty].ir, pool.extension(ty))
        };
        params.iter().enumerate().map(item).collect::<Vec<_>>().join(", ")
    };
    let (extension, result) = (pool.extension(result), &pool.types[result].ir);
    let head = |name| format!("{extension} {result} @{name}{index}({})", list("p"));
    let mut text = format!("declare {}\ndefine {} {{\n", head("g"), head("f"));
    if style == Style::AsValues {
        return text
            + &format!("  %r = call {result} @g{index}({})\n  ret {result} %r\n}}\n", list("p"));
    }
    let _ = writeln!(text, "  %out = alloca {result}");
    let params = || params.iter().map(|&ty| &pool.types[ty].ir).enumerate();
    params().for_each(|(at, ty)| {
        text += &format!("  %a{at} = alloca {ty}\n  store {ty} %p{at}, ptr %a{at}\n")
    });
    params().for_each(|(at, ty)| text += &format!("  %v{at} = load {ty}, ptr %a{at}\n"));
    let _ = writeln!(
        text,
        "  %r = call {result} @g{index}({})\n  store {result} %r, ptr %out",
        list("v")
    );
    text + &format!("  %w = load {result}, ptr %out\n  ret {result} %w\n}}\n")
}

/// How many of a batch of forwarding functions are no longer than clang's.
fn count_as_short(seed: u64, style: Style) -> usize {
    let mut rng = Rng::new(seed);
    let pool = Pool::new(&mut rng, Pointers::Opaque, Flavour::Hosted, 60);
    let (mut ir, mut c) = (pool.ir.clone(), pool.c.clone());
    for index in 0..BATCH {
        let (result, params) = (pool.pick(&mut rng), pool.params(&mut rng));
        ir += &forwarder(&pool, index, result, &params, style);
        let names: Vec<_> = (0..params.len()).map(|at| format!("p{at}")).collect();
        let list: Vec<_> =
            params.iter().zip(&names).map(|(ty, name)| format!("T{ty} {name}")).collect();
        let (list, names) = (list.join(", "), names.join(", "));
        let _ = writeln!(
            c,
            "T{result} g{index}({list}); T{result} f{index}({list}) {{ return g{index}({names}); }}"
        );
    }
    let (ours, clang) =
        (Llvm(22).optimise(&lowered(&ir), "-O2"), clang_ir(&c, &["-O2", "-std=c23"]));
    let is_as_short = |index: &usize| instructions(&ours, *index) <= instructions(&clang, *index);
    if let Some(longer) = (0..BATCH).find(|index| !is_as_short(index)) {
        let name = format!("f{longer}");
        println!("{}\n{}", definition(&ours, &name), definition(&clang, &name));
    }
    (0..BATCH).filter(is_as_short).count()
}

#[test]
fn forwarding_functions_are_as_short_as_clangs() {
    for style in [Style::AsValues, Style::ThroughVariables] {
        let batches = scale(2, 25);
        let count: usize = (0..batches as u64).map(|seed| count_as_short(seed, style)).sum();
        println!("{style:?}: {count} of {} are no longer than clang's", batches * BATCH);
        assert!(count * 100 >= batches * BATCH * 95);
    }
}

/// The coercion slots of a module, other than those that a later call takes as `byval`.
fn coercion_slots(module: &str) -> Vec<&str> {
    let is_lent = |name: &str| {
        let mut calls = module.lines().filter(|line| line.contains(" byval("));
        calls.any(|call| call.split([' ', ',', ')']).any(|word| word == name))
    };
    let is_slot = |name: &str| name.contains(".coerce") && !is_lent(name);
    let slots = module.lines().map(str::trim);
    slots
        .filter(|line| line.split_once(" = alloca ").is_some_and(|(name, _)| is_slot(name)))
        .collect()
}

#[test]
fn sroa_removes_every_coercion_slot() {
    for seed in 0..scale(3, 100) as u64 {
        let module =
            lowered(&generate(3000 + seed, Pointers::Opaque, Twins::InC, Flavour::Hosted).ir);
        assert!(!coercion_slots(&module).is_empty());
        // As in clang's code, a copy of nothing but padding outlasts SROA until the next clean-up.
        let split = Llvm(22).optimise(&module, "-passes=sroa");
        let left = coercion_slots(&split);
        assert!(left.iter().all(|slot| slot.contains(" x i8], ")), "seed {seed}: {left:?}");
        assert_eq!(coercion_slots(&Llvm(22).optimise(&module, "-O1")), [""; 0], "seed {seed}");
    }
}
