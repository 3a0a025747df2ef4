//! The convention of Linux on IBM Z, as clang 22 applies it.
//!
//! Each argument takes one register or one slot. The machine is big-endian, so a value that is
//! narrower than its slot lies at the slot's end.

mod classify;
mod place;

use crate::Target;
use crate::convention::Abi;
use crate::target::Machine;

const PARAMETERS: &str = "s390x ELF ABI, 1.2.3 Parameter Passing";

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: place::banks };

pub(crate) const MACHINE: Machine =
    Machine { features: &["vector", "soft-float", ":vector"], start: |_, _| true, option, cpu };

fn is_soft_float(target: &Target) -> bool {
    target.has_feature("soft-float")
}

/// Whether there is a vector facility, and with it another ABI for vectors.
pub(crate) fn has_vector_abi(target: &Target) -> bool {
    target.has_feature("vector") && !is_soft_float(target)
}

fn option(target: &mut Target, name: &str) -> bool {
    target.apply_features(match name {
        "vx" => "+vector,+:vector",
        "no-vx" => "-vector,+:vector",
        "soft-float" => "+soft-float",
        "hard-float" => "-soft-float",
        "htm" | "no-htm" | "backchain" | "no-backchain" | "packed-stack" | "no-packed-stack" => "",
        _ => return name.strip_prefix("arch=").is_some_and(|name| cpu(target, name)),
    });
    true
}

fn cpu(target: &mut Target, name: &str) -> bool {
    let has_vector = match name {
        "generic" | "z10" | "z196" | "zEC12" | "arch8" | "arch9" | "arch10" => false,
        "z13" | "z14" | "z15" | "z16" | "z17" => true,
        "arch11" | "arch12" | "arch13" | "arch14" | "arch15" => true,
        _ => return false,
    };
    if !target.has_feature(":vector") {
        target.set_feature("vector", has_vector);
    }
    true
}
