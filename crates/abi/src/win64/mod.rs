//! Microsoft's x64 convention, as clang 22 applies it on Windows and to `ms_abi` functions.
//!
//! Each argument has one position, which is a register or a stack slot of 8 bytes. What does not
//! have the size of an integer is passed by reference.

mod classify;
mod place;

pub(crate) use classify::{class_in_memory, has_sret_after_this};

use crate::convention::Abi;

const PARAMETERS: &str = "Microsoft x64 calling convention, Parameter passing";

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: |_, _| &place::BANKS };
