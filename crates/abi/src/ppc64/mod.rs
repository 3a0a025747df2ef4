//! The 64-bit ELF V2 ABI for POWER, little-endian, as clang and LLVM 22 apply it.
//!
//! The arguments are laid out in a parameter save area as if all went to memory. Its first eight
//! doublewords travel in `r3` to `r10` instead. A float or a vector goes to a register of its own
//! kind while there are any, and the doublewords that it would have had stay unused.

mod classify;
mod place;

use crate::convention::Abi;
use crate::target::Machine;
use crate::{FloatFormat, Target};

const PARAMETERS: &str = "64-bit ELF V2 ABI, Parameter Passing in Registers";
const SAVE_AREA: &str = "64-bit ELF V2 ABI, Parameter Save Area";
const RESULTS: &str = "64-bit ELF V2 ABI, Return Values";

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: |_, _| &place::BANKS };

pub(crate) const MACHINE: Machine = Machine {
    features: &["hard-float", "altivec", "vsx", "float128"],
    start: |target, _| {
        target.apply_features("+hard-float,+altivec,+vsx");
        true
    },
    option,
    cpu: |_, name| is_processor(name),
};

/// Options that move no value.
const NEUTRAL: &str = "abi=elfv2 64 little-endian hard-float altivec vsx power8-vector crypto htm \
    no-crypto no-htm pcrel no-pcrel longcall secure-plt";

fn option(target: &mut Target, option: &str) -> bool {
    use FloatFormat::{Double, DoubleDouble, Quad};
    match (option, target.long_double) {
        // These choose between the two formats of 16 bytes.
        ("abi=ieeelongdouble" | "abi=ibmlongdouble", Double) => {}
        ("long-double-128", DoubleDouble | Quad) => {}
        ("abi=ieeelongdouble", _) => target.long_double = Quad,
        ("abi=ibmlongdouble" | "long-double-128", _) => target.long_double = DoubleDouble,
        ("long-double-64", _) => target.long_double = Double,
        ("float128" | "no-float128", _) => target.set_feature("float128", option == "float128"),
        _ => {
            return option.strip_prefix("cpu=").is_some_and(is_processor)
                || NEUTRAL.split_ascii_whitespace().any(|neutral| neutral == option);
        }
    }
    true
}

/// POWER8 and its successors, which all have the same registers.
fn is_processor(name: &str) -> bool {
    let generation = name.strip_prefix("pwr").or(name.strip_prefix("power"));
    matches!(name, "ppc64le" | "powerpc64le" | "future")
        || matches!(generation, Some("8" | "9" | "10" | "11"))
}
