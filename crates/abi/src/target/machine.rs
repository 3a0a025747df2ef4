//! What each processor family says of its own `-m` options and features.

use super::{Arch, Target, TargetError, simd};
use crate::{aarch64, arm, ppc64, riscv, s390x, wasm};

pub(crate) struct Machine {
    /// The features that decide where values travel, as LLVM names them. At most 32. One that
    /// starts with `:` is the machine's own note, and LLVM is not told of it.
    pub features: &'static [&'static str],
    /// Sets the defaults, given the triple's first part. Returns whether it knows that name.
    pub start: fn(&mut Target, &str) -> bool,
    /// Applies an option, given what follows `-m`. Returns whether it is modelled.
    pub option: fn(&mut Target, &str) -> bool,
    /// Applies a `"target-cpu"`. Returns whether it is known.
    pub cpu: fn(&mut Target, &str) -> bool,
}

const NO_OPTIONS: Machine =
    Machine { features: &[], start: |_, _| true, option: |_, _| false, cpu: |_, _| true };

/// `-mno-promote-structs` keeps `sret` and `byval` on small structs.
const IGC: Machine = Machine {
    features: &["no-promote-structs"],
    option: |target, name| {
        target.set_feature(name, true);
        name == "no-promote-structs"
    },
    ..NO_OPTIONS
};

impl Target {
    pub(super) fn machine(&self) -> &'static Machine {
        match self.arch {
            Arch::X86_64 | Arch::X86 => &simd::MACHINE,
            _ if cfg!(feature = "lean") => &NO_OPTIONS,
            Arch::AArch64 => &aarch64::MACHINE,
            Arch::Arm => &arm::MACHINE,
            Arch::RiscV32 | Arch::RiscV64 | Arch::LoongArch64 => &riscv::MACHINE,
            Arch::PowerPc64 => &ppc64::MACHINE,
            Arch::S390x => &s390x::MACHINE,
            Arch::Wasm32 => &wasm::MACHINE,
            Arch::Igc => &IGC,
        }
    }

    /// For an option that clang passes on to LLVM by changing the triple.
    pub(crate) fn set_triple(&mut self, triple: &str) {
        self.triple = triple.into();
    }

    fn feature_bit(&self, name: &str) -> u32 {
        self.machine().features.iter().position(|&known| known == name).map_or(0, |at| 1 << at)
    }

    /// Outside x86, which has [`Self::simd`]: whether a feature such as `neon` or `d` is on.
    pub fn has_feature(&self, name: &str) -> bool {
        self.features & self.feature_bit(name) != 0
    }

    /// Like LLVM, skips a name that it does not know.
    pub(crate) fn set_feature(&mut self, name: &str, enabled: bool) {
        let bit = self.feature_bit(name);
        self.features = if enabled { self.features | bit } else { self.features & !bit };
        if self.is_x86() {
            self.simd.set(name, enabled);
        }
    }

    /// Applies a `"target-features"` list such as `+avx,-sse4a`.
    pub fn apply_features(&mut self, list: &str) {
        for feature in list.split(',').map(str::trim) {
            if let Some((sign @ ("+" | "-"), name)) = feature.split_at_checked(1) {
                self.set_feature(name, sign == "+");
            }
        }
    }

    /// The `"target-features"` that a function needs for its registers, if any.
    pub fn register_features(&self) -> Option<String> {
        if self.is_x86() {
            return self.simd_feature().map(|name| format!("+{name}"));
        }
        // Llc takes these for granted, so it has to be told where they are off.
        let is_presumed = |name: &str| match self.arch {
            Arch::LoongArch64 => ["f", "d", "lsx", "lasx"].contains(&name),
            arch => arch == Arch::Arm,
        };
        let state = |name: &&str| match self.has_feature(name) {
            _ if name.starts_with(':') => None,
            true => Some(format!("+{name}")),
            false => is_presumed(name).then(|| format!("-{name}")),
        };
        let stated: Vec<_> = self.machine().features.iter().filter_map(state).collect();
        Some(stated.join(",")).filter(|list| !list.is_empty())
    }

    /// Applies a `"target-cpu"`.
    ///
    /// # Errors
    /// Refuses a processor whose registers it does not know, `native` among them.
    pub fn set_cpu(&mut self, cpu: &str) -> Result<(), TargetError> {
        if (self.machine().cpu)(self, cpu) { Ok(()) } else { Err(TargetError::Cpu(cpu.to_owned())) }
    }
}
