//! The options of RISC-V and LoongArch: which registers the processor has, and which the ABI uses.

use crate::target::Machine;
use crate::{Arch, FloatAbi, Os, Target};

pub(crate) const MACHINE: Machine = Machine {
    features: &["e", "f", "d", "v", "zve32x", "zfinx", "lsx", "lasx", ":abi", ":arch", ":simd"],
    start,
    option,
    cpu,
};

/// Options that change no function's type and no argument's place.
const NEUTRAL: [&str; 6] =
    ["relax", "save-restore", "strict-align", "scalar-strict-align", "frecipe", "lam-bh"];

const RV32_ABIS: [&str; 4] = ["ilp32", "ilp32f", "ilp32d", "ilp32e"];
const RV64_ABIS: [&str; 4] = ["lp64", "lp64f", "lp64d", "lp64e"];
const LOONGARCH_ABIS: [&str; 3] = ["lp64s", "lp64f", "lp64d"];
/// The place of the embedded ABI in those lists. The others stand in the order of [`FLOAT_ABIS`].
const EMBEDDED: usize = 3;
const FLOAT_ABIS: [FloatAbi; 3] = [FloatAbi::Soft, FloatAbi::Single, FloatAbi::Double];

fn abis(target: &Target) -> &'static [&'static str] {
    match target.arch {
        Arch::RiscV32 => &RV32_ABIS,
        Arch::RiscV64 => &RV64_ABIS,
        _ => &LOONGARCH_ABIS,
    }
}

fn set_abi(target: &mut Target, index: usize) {
    target.float_abi = FLOAT_ABIS.get(index).copied().unwrap_or(FloatAbi::Soft);
    // LoongArch's back end takes LP64D for granted.
    let is_implied = target.arch == Arch::LoongArch64 && target.float_abi == FloatAbi::Double;
    target.abi_name = Some(abis(target)[index]).filter(|_| !is_implied);
}

/// The widest float that the processor has registers for, which may be more than the ABI uses.
pub(super) fn float_unit(target: &Target) -> FloatAbi {
    match (target.has_feature("f"), target.has_feature("d")) {
        (_, true) => FloatAbi::Double,
        (true, false) => FloatAbi::Single,
        (false, false) => FloatAbi::Soft,
    }
}

fn set_float_unit(target: &mut Target, unit: FloatAbi) {
    target.set_feature("f", unit >= FloatAbi::Single);
    target.set_feature("d", unit == FloatAbi::Double);
}

fn start(target: &mut Target, name: &str) -> bool {
    if target.arch == Arch::LoongArch64 {
        target.apply_features("+f,+d,+lsx");
        return true;
    }
    // rustc spells the extensions out: `riscv64gc`, `riscv32imac`.
    match &name["riscv64".len()..] {
        "" if target.os == Os::None => extensions(target, "imac"),
        "" | "a23" => extensions(target, "gc"),
        letters => extensions(target, letters),
    }
}

fn option(target: &mut Target, name: &str) -> bool {
    match name.split_once('=') {
        Some(("abi", abi)) => choose_abi(target, abi),
        _ if NEUTRAL.contains(&name.strip_prefix("no-").unwrap_or(name)) => true,
        _ if target.arch == Arch::LoongArch64 => loongarch_option(target, name),
        Some(("arch", arch)) => {
            target.set_feature(":arch", true);
            riscv_arch(target, arch)
        }
        _ => false,
    }
}

fn choose_abi(target: &mut Target, name: &str) -> bool {
    let Some(index) = abis(target).iter().position(|&abi| abi == name) else { return false };
    set_abi(target, index);
    target.set_feature(":abi", true);
    if target.arch != Arch::LoongArch64 && !target.has_feature(":arch") {
        // With no `-march`, the processor has what the ABI needs.
        target.set_feature("e", index == EMBEDDED);
        let unit = if index == EMBEDDED { FloatAbi::Soft } else { float_unit(target) };
        set_float_unit(target, unit.max(target.float_abi));
    }
    true
}

/// `rv64gc_zba`, or a profile such as `rva22u64`.
fn riscv_arch(target: &mut Target, arch: &str) -> bool {
    let bits = if target.arch == Arch::RiscV32 { "32" } else { "64" };
    let (first, rest) = arch.split_at(arch.find('_').unwrap_or(arch.len()));
    let letters = match first.strip_suffix(bits).and_then(|name| name.strip_suffix(['u', 's'])) {
        Some("rvi20") => Some("i"),
        Some("rva20" | "rva22" | "rvb23") if bits == "64" => Some("gc"),
        Some("rva23") if bits == "64" => Some("gcv"),
        _ => first.strip_prefix("rv").and_then(|name| name.strip_prefix(bits)),
    };
    letters.is_some_and(|letters| extensions(target, &format!("{letters}{rest}")))
}

/// Applies an ISA string without its `rv32` or `rv64`, and the ABI that it implies.
fn extensions(target: &mut Target, isa: &str) -> bool {
    let (letters, names) = isa.split_at(isa.find(['z', 's', 'x']).unwrap_or(isa.len()));
    let is_known = |letter: char| "iegmafdqcbvhp_".contains(letter) || letter.is_ascii_digit();
    if !letters.starts_with(['i', 'e', 'g']) || !letters.chars().all(is_known) {
        return false;
    }
    let has = |prefixes: &[&str]| {
        names.split('_').any(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    };
    let unit = if letters.contains(['g', 'd', 'q', 'v']) || has(&["zve64d", "zcd"]) {
        FloatAbi::Double
    } else if letters.contains('f')
        || has(&["zfh", "zfa", "zfbf", "zcf", "zvf", "zve32f", "zve64f"])
    {
        FloatAbi::Single
    } else {
        FloatAbi::Soft
    };
    set_float_unit(target, unit);
    target.set_feature("e", letters.starts_with('e'));
    target.set_feature("zve32x", letters.contains('v') || has(&["zv"]));
    target.set_feature("zfinx", has(&["zfinx", "zdinx", "zhinx"]));
    if !target.has_feature(":abi") {
        set_abi(target, if letters.starts_with('e') { EMBEDDED } else { unit as usize });
    }
    true
}

fn loongarch_option(target: &mut Target, name: &str) -> bool {
    let (unit, sets_abi) = match name {
        "soft-float" => (FloatAbi::Soft, true),
        "single-float" => (FloatAbi::Single, true),
        "double-float" => (FloatAbi::Double, true),
        "fpu=0" | "fpu=none" => (FloatAbi::Soft, !target.has_feature(":abi")),
        "fpu=32" => (FloatAbi::Single, !target.has_feature(":abi")),
        "fpu=64" => (FloatAbi::Double, !target.has_feature(":abi")),
        _ => return loongarch_simd(target, name),
    };
    set_float_unit(target, unit);
    if unit < FloatAbi::Double {
        target.apply_features("-lsx,-lasx,+:simd");
    }
    if sets_abi {
        set_abi(target, unit as usize);
    }
    true
}

fn loongarch_simd(target: &mut Target, name: &str) -> bool {
    let features = match name {
        "lsx" | "simd=lsx" => "+lsx",
        "lasx" | "simd=lasx" => "+lsx,+lasx",
        "no-lsx" | "simd=none" => "-lsx,-lasx",
        "no-lasx" => "-lasx",
        _ => return name.strip_prefix("arch=").is_some_and(|name| cpu(target, name)),
    };
    target.apply_features(features);
    target.set_feature(":simd", true);
    true
}

fn cpu(target: &mut Target, name: &str) -> bool {
    let features = match name {
        // A RISC-V module names its ABI, and clang lists every feature of the processor.
        _ if target.arch != Arch::LoongArch64 => return true,
        "loongarch64" | "generic" | "generic-la64" => "-lsx,-lasx",
        "la64v1.0" | "la64v1.1" => "+lsx,-lasx",
        "la464" | "la664" => "+lsx,+lasx",
        _ => return false,
    };
    if !target.has_feature(":simd") {
        target.apply_features(features);
    }
    true
}
