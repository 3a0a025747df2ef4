//! The x86-64 System V convention (psABI 3.2.3, "Parameter Passing"), as clang 22 applies it.
//!
//! `classify` finds each eightbyte's class, `coerce` picks the wire types, `planner` counts
//! registers across a signature, and `place` is the back end's half. `gcc` finds GCC's classes.

mod class;
mod classify;
mod coerce;
mod gcc;
mod place;
mod planner;
mod step;
mod variant;

pub use class::{Class, Classes};
pub(crate) use gcc::beyond_llvm;
pub(crate) use planner::Planner;
pub use step::{Access, Reasoning, Registers, Rule, Step};

pub(crate) const ABI: crate::convention::Abi = crate::convention::Abi {
    classify: |call| Planner::new(call.types, call.target).explain(call),
    place: place::place,
    banks: |_, _| &place::BANKS,
};
