//! The Procedure Call Standard for the Arm 64-bit Architecture (AAPCS64), and Apple's and
//! Microsoft's variants of it, as clang and LLVM 22 apply them.

mod classify;
mod place;

use crate::convention::Abi;
use crate::target::Machine;
use crate::{Convention, Os, Target};

const APPLE: &str = "Writing ARM64 code for Apple platforms, Pass arguments to functions correctly";
const WINDOWS_VARIADIC: &str = "Overview of ARM64 ABI conventions, Addendum: Variadic functions";

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: |_, _| &place::BANKS };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Variant {
    Standard,
    Apple,
    Windows,
}

impl Variant {
    fn of(target: &Target, convention: Convention) -> Self {
        match target.os {
            _ if convention == Convention::Win64 => Self::Windows,
            Os::Windows => Self::Windows,
            Os::Darwin => Self::Apple,
            _ => Self::Standard,
        }
    }
}

pub(crate) const MACHINE: Machine = Machine {
    features: &["fp-armv8", "neon"],
    start: |target, _| {
        target.apply_features("+fp-armv8,+neon");
        true
    },
    option,
    // Every processor has both features.
    cpu: |_, _| true,
};

/// Options that move no value.
const NEUTRAL: &str = "branch-protection sign-return-address outline-atomics outline strict-align \
    unaligned-access fix-cortex-a53-835769 fix-cortex-a53-843419 omit-leaf-frame-pointer \
    little-endian harden-sls implicit-float";

fn option(target: &mut Target, option: &str) -> bool {
    match option.split_once('=').unwrap_or((option, "")) {
        ("general-regs-only", "") => target.apply_features("-fp-armv8,-neon"),
        ("abi", name) => {
            return name == if target.os == Os::Darwin { "darwinpcs" } else { "aapcs" };
        }
        ("arch", name) if !name.starts_with("armv") => return false,
        ("arch" | "cpu", name) => name.split('+').for_each(|extension| {
            target.apply_features(match extension {
                "nofp" => "-fp-armv8,-neon",
                "nosimd" => "-neon",
                "fp" => "+fp-armv8",
                "simd" => "+fp-armv8,+neon",
                _ => "",
            });
        }),
        (name, _) => {
            let name = name.strip_prefix("no-").unwrap_or(name);
            return NEUTRAL.split_ascii_whitespace().any(|neutral| neutral == name);
        }
    }
    true
}
