//! One test for each way in which a plausible rewrite of arbitrary IR goes wrong.

mod attributes;
mod calls;
mod memory;
mod names;

use eightbyte_abi::{Passing, Plan};
use eightbyte_conformance::tools::Scratch;
use eightbyte_ir::{Options, lower_with_plans, read};

use crate::support::{LEVELS, Llvm, THROWER, gcc, lowered};

const PRELUDE: &str = "\
%Big = type { i64, i64, i64 }
%Pair = type { i32, i32 }
declare void @show(i64)
declare void @throw_if(i64)
declare i32 @__gxx_personality_v0(...)
";

const C_PRELUDE: &str = "\
#include <stdio.h>
struct Big { long a, b, c; };
struct Pair { int a, b; };
void show(long n) { printf(\"%ld \", n); }
";

/// Runs a lowered module with some C, at each level.
fn check_output(llvm: Llvm, module: &str, c: &str, expected: &str) {
    let scratch = Scratch::default();
    gcc(&scratch, "thrower.cpp", THROWER);
    gcc(&scratch, "other.c", &[C_PRELUDE, c].concat());
    for level in LEVELS {
        let printed = llvm.run(&scratch, module, level, &["other.o", "thrower.o"]);
        assert_eq!(printed.trim_end(), expected, "at {level}:\n{module}");
    }
}

/// Lowers and runs, and gives the lowered module.
fn check(ir: &str, c: &str, expected: &str) -> String {
    let module = lowered(&[PRELUDE, ir].concat());
    check_output(Llvm(22), &module, c, expected);
    module
}

fn lowered_by_plan(ir: &str, functions: &[&str], result: Passing, params: Vec<Passing>) -> String {
    let module = read(&[PRELUDE, ir].concat(), &Options::default());
    let plan = Plan::new(result.into(), params.into_iter().map(Into::into).collect());
    let index =
        |name: &&str| module.functions().iter().position(|f| f.name == *name).expect("a function");
    let plans: Vec<_> = functions.iter().map(|name| (index(name), plan.clone())).collect();
    lower_with_plans(&module, None, &plans).expect("the plan fits").text
}
