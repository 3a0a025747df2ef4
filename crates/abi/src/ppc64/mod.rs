//! The 64-bit ELF V2 ABI for POWER, little-endian, as clang and LLVM 22 apply it.
//!
//! The arguments are laid out in a parameter save area as if all went to memory. Its first eight
//! doublewords travel in `r3` to `r10` instead. A float or a vector goes to a register of its own
//! kind while there are any, and the doublewords that it would have had stay unused.

mod classify;
mod place;

use crate::convention::Abi;
use crate::target::Machine;
use crate::{Env, FloatFormat, Target};

const PARAMETERS: &str = "64-bit ELF V2 ABI, Parameter Passing in Registers";
const SAVE_AREA: &str = "64-bit ELF V2 ABI, Parameter Save Area";
const RESULTS: &str = "64-bit ELF V2 ABI, Return Values";

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: |_, _| &place::BANKS };

/// `-mno-float128`, which outweighs the processor wherever it stands.
const NO_FLOAT128: &str = ":no-float128";

pub(crate) const MACHINE: Machine = Machine {
    features: &["hard-float", "altivec", "vsx", "float128", NO_FLOAT128],
    start: |target, _| {
        target.apply_features("+hard-float,+altivec,+vsx");
        true
    },
    option,
    cpu,
};

/// Options that move no value.
const NEUTRAL: &str = "abi=elfv2 64 little-endian hard-float altivec vsx power8-vector crypto htm \
    no-crypto no-htm pcrel no-pcrel longcall secure-plt";

fn option(target: &mut Target, option: &str) -> bool {
    match option {
        "abi=ieeelongdouble" if target.long_double != FloatFormat::Double => {
            target.long_double = FloatFormat::Quad
        }
        "abi=ibmlongdouble" if target.long_double != FloatFormat::Double => {
            target.long_double = FloatFormat::DoubleDouble
        }
        "long-double-64" => target.long_double = FloatFormat::Double,
        "long-double-128" => {
            return target.env != Env::Musl && target.long_double != FloatFormat::Double;
        }
        "float128" | "no-float128" => {
            target.set_feature("float128", option == "float128");
            target.set_feature(NO_FLOAT128, option != "float128");
        }
        _ => match option.strip_prefix("cpu=") {
            Some(name) => return cpu(target, name),
            None => return NEUTRAL.split_ascii_whitespace().any(|neutral| neutral == option),
        },
    }
    true
}

fn cpu(target: &mut Target, name: &str) -> bool {
    match name.strip_prefix("pwr").or(name.strip_prefix("power")).unwrap_or(name) {
        "8" | "ppc64le" | "pc64le" => {}
        "9" | "10" | "11" | "future" => {
            target.set_feature("float128", !target.has_feature(NO_FLOAT128))
        }
        _ => return false,
    }
    true
}
