//! The Procedure Call Standard for the Arm Architecture (AAPCS32), in its base and its VFP
//! variant, as clang and LLVM 22 apply it.

mod classify;
mod machine;
pub(crate) mod neon;
mod place;
mod vfp;

pub(crate) use machine::MACHINE;

use crate::convention::Abi;
use crate::{Convention, FloatAbi, Target};

const VFP_ARGUMENTS: &str = "AAPCS32, VFP and SIMD vector Register Arguments";

pub(crate) const ABI: Abi = Abi {
    classify: classify::classify,
    place: place::place,
    banks: |target, convention| match Variant::of(target, convention) {
        Variant::Base => &place::BANKS[..1],
        Variant::Vfp => &place::BANKS,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Variant {
    Base,
    Vfp,
}

impl Variant {
    /// For a function with no ellipsis. One that has it always follows the base standard.
    fn of(target: &Target, convention: Convention) -> Self {
        match (convention, target.float_abi) {
            (Convention::AapcsVfp, _) => Self::Vfp,
            (Convention::Aapcs, _) | (_, FloatAbi::Soft) => Self::Base,
            _ => Self::Vfp,
        }
    }
}
