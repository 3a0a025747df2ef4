//! The conventions of RISC-V and LoongArch, as clang 22 applies them.
//!
//! The two differ in little but their words. A value of up to two integer registers takes them,
//! a larger one is passed by reference, and a struct that flattens to one or two floats, or to a
//! float and an integer, may take floating-point registers.

mod classify;
mod flatten;
mod machine;
mod place;
mod rules;

pub(crate) use machine::MACHINE;

use crate::convention::Abi;
use crate::{Arch, FloatAbi, Target};

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: place::banks };

/// What `-mabi=` chooses.
#[derive(Clone, Copy)]
struct Variant {
    is_loongarch: bool,
    /// The size of an integer register, in bytes.
    xlen: u64,
    /// The size of the widest float that takes a floating-point register, in bytes.
    flen: u64,
    /// The size of those registers themselves.
    hardware_flen: u64,
    /// ILP32E or LP64E, which have fewer registers.
    is_embedded: bool,
}

fn float_size(widest: FloatAbi) -> u64 {
    match widest {
        FloatAbi::Soft => 0,
        FloatAbi::Single => 4,
        FloatAbi::Double => 8,
    }
}

impl Variant {
    fn of(target: &Target) -> Self {
        Self {
            is_loongarch: target.arch == Arch::LoongArch64,
            xlen: target.pointer_size,
            flen: float_size(target.float_abi),
            hardware_flen: float_size(machine::float_unit(target)),
            is_embedded: target.abi_name.is_some_and(|name| name.ends_with('e')),
        }
    }

    fn integer_registers(self) -> u64 {
        if self.is_embedded { 6 } else { 8 }
    }

    fn float_registers(self) -> u64 {
        if self.flen == 0 { 0 } else { 8 }
    }

    /// ILP32E has a stack that is aligned to 4 bytes, and so aligns no pair.
    fn aligns_pairs(self) -> bool {
        !(self.is_embedded && self.xlen == 4)
    }

    fn rules(self) -> &'static rules::Rules {
        if self.is_loongarch { &rules::LOONGARCH } else { &rules::RISCV }
    }
}
