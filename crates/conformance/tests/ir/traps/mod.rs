//! One test for each way in which a plausible rewrite of arbitrary IR goes wrong.

mod attributes;
mod calls;
mod memory;
mod names;

use eightbyte_conformance::tools::Scratch;

use crate::support::{LEVELS, Llvm, SETTINGS, THROWER, gcc, lowered, planned};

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

/// Lowers with one plan for each of these functions.
fn lowered_by_plan(ir: &str, functions: &[&str], plan: &str) -> String {
    let plans: Vec<_> = functions.iter().map(|name| format!("\"{name}\": {plan}")).collect();
    let plans = format!("{{ \"version\": 1, \"functions\": {{ {} }} }}", plans.join(", "));
    planned(&[SETTINGS, PRELUDE, ir].concat(), &plans)
}
