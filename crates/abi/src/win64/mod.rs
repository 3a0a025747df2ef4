//! The Windows x64 convention.

use crate::convention::Abi;
use crate::{Cause, Unclassifiable, Unplaceable};

const REFUSAL: &str = "Windows x64 is not modelled";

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
