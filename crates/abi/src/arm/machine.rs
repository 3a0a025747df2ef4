//! Arm's options: which float ABI is in use, and which registers the processor has.
//!
//! Clang weighs `-mfloat-abi`, `-mfpu` and `-march` together, in whatever order they come, so two
//! features of our own remember what the earlier ones said.

use crate::target::Machine;
use crate::{FloatAbi, Target};

/// The floating-point unit has NEON, though `-mfloat-abi=soft` may keep it from being used.
const UNIT_HAS_NEON: &str = ":neon";
/// `-mfpu` has chosen the unit.
const UNIT_IS_CHOSEN: &str = ":fpu";

pub(crate) const MACHINE: Machine = Machine {
    features: &["fpregs", "vfp2", "neon", "bf16", UNIT_HAS_NEON, UNIT_IS_CHOSEN],
    start,
    option,
    cpu,
};

const UNITS: &str = "vfp vfpv2 vfpv3 vfpv3-fp16 vfpv3-d16 vfpv3-d16-fp16 vfpv4 vfpv4-d16 fp-armv8";
const NEON_UNITS: &str = "neon neon-fp16 neon-vfpv3 neon-vfpv4 neon-fp-armv8 crypto-neon-fp-armv8";
const PROCESSORS: &str = "generic arm7tdmi arm926ej-s arm1136jf-s arm1176jzf-s";
/// From Armv8.2 on, half-precision vectors are passed in another way.
const NEON_PROCESSORS: &str = "cortex-a5 cortex-a7 cortex-a8 cortex-a9 cortex-a12 cortex-a15 \
    cortex-a17 cortex-a32 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73";
/// Options that move no value.
const NEUTRAL: &str = "arm thumb thumb-interwork unaligned-access long-calls little-endian \
    abi=aapcs abi=aapcs-linux";

fn lists(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

/// Whether LLVM has registers for floats, which with `softfp` carry no argument.
pub(super) fn has_vfp(target: &Target) -> bool {
    target.has_feature("fpregs") || target.has_feature("vfp2")
}

fn start(target: &mut Target, name: &str) -> bool {
    let is_hard = target.triple().ends_with("hf");
    float_abi(target, if is_hard { "hard" } else { "soft" }) && architecture(target, name)
}

fn option(target: &mut Target, option: &str) -> bool {
    match option.split_once('=').unwrap_or((option, "")) {
        ("float-abi", name) => float_abi(target, name),
        ("soft-float", "") => float_abi(target, "soft"),
        ("hard-float", "") => float_abi(target, "hard"),
        ("fpu", name) => {
            choose_unit(target, lists(NEON_UNITS, name));
            lists(NEON_UNITS, name) || lists(UNITS, name)
        }
        ("arch", name) => match name.split_once('+').unwrap_or((name, "")) {
            (name, "" | "fp") => architecture(target, name),
            (name, "simd") => architecture(target, name) && imply_unit(target, true),
            _ => false,
        },
        ("cpu", name) => cpu(target, name),
        _ => lists(NEUTRAL, option.strip_prefix("no-").unwrap_or(option)),
    }
}

fn cpu(target: &mut Target, name: &str) -> bool {
    lists(PROCESSORS, name) || lists(NEON_PROCESSORS, name) && imply_unit(target, true)
}

/// The application profiles, as a triple or `-march` names them.
fn architecture(target: &mut Target, name: &str) -> bool {
    let version = name.strip_prefix("arm").or(name.strip_prefix("thumb")).unwrap_or(name);
    match &version.replace('-', "")[..] {
        "v4t" | "v5t" | "v5te" | "v5tej" => target.float_abi == FloatAbi::Soft,
        "" | "v6" | "v6l" | "v6k" | "v6kz" | "v6t2" | "v7" | "v7a" | "v7l" => {
            imply_unit(target, false)
        }
        "v7ve" | "v7neon" | "v8" | "v8a" | "v8l" => imply_unit(target, true),
        _ => false,
    }
}

/// LLVM takes the float ABI from the triple, so clang changes that too.
fn float_abi(target: &mut Target, name: &str) -> bool {
    let (abi, suffix) = match name {
        "hard" => (FloatAbi::Double, "hf"),
        "soft" | "softfp" => (FloatAbi::Soft, ""),
        _ => return false,
    };
    target.float_abi = abi;
    target.set_triple(&[target.triple().trim_end_matches("hf"), suffix].concat());
    target.apply_features(if name == "soft" { "-fpregs,-vfp2" } else { "+fpregs,+vfp2" });
    set_neon(target, target.has_feature(UNIT_HAS_NEON));
    true
}

fn choose_unit(target: &mut Target, has_neon: bool) {
    target.set_feature(UNIT_IS_CHOSEN, true);
    set_neon(target, has_neon);
}

fn imply_unit(target: &mut Target, has_neon: bool) -> bool {
    if !target.has_feature(UNIT_IS_CHOSEN) {
        set_neon(target, has_neon);
    }
    true
}

fn set_neon(target: &mut Target, has_neon: bool) {
    target.set_feature(UNIT_HAS_NEON, has_neon);
    target.set_feature("neon", has_neon && has_vfp(target));
}
