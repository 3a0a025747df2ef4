//! The POWER convention.

use crate::convention::Abi;
use crate::{Cause, Unclassifiable, Unplaceable};

const REFUSAL: &str = "POWER is not modelled";

pub(crate) const ABI: Abi = Abi {
    classify: |call| {
        Err(Unclassifiable {
            param: None,
            ty: call.signature.result,
            cause: Cause::NotModelled(REFUSAL),
        })
    },
    place: |_, _| Err(Unplaceable(REFUSAL.to_owned())),
    banks: |_, _| &[],
};

pub(crate) const MACHINE: crate::target::Machine = crate::target::Machine {
    features: &[],
    start: |_, _| true,
    option: |_, _| false,
    cpu: |_, _| true,
};
