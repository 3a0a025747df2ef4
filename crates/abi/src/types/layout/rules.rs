//! Where targets part ways on layout.

use crate::{Arch, Env, Os, Target};

impl Target {
    /// No integer or float is aligned beyond this, but for x86's 128-bit ones.
    pub(super) fn widest_scalar_align(&self) -> u64 {
        match self.arch {
            Arch::X86 if !self.is_windows() => 4,
            Arch::S390x => 8,
            _ => 16,
        }
    }

    pub(super) fn widest_bit_int_align(&self) -> u64 {
        match self.arch {
            Arch::AArch64 | Arch::LoongArch64 => 16,
            _ => self.widest_scalar_align().min(8),
        }
    }

    pub(super) fn widest_vector_align(&self) -> u64 {
        match (self.arch, self.os) {
            (Arch::AArch64, _) => 16,
            (Arch::Arm, _) if self.env != Env::Android => 8,
            (Arch::S390x, _) if crate::s390x::has_vector_abi(self) => 8,
            (_, Os::Darwin) => self.vector_register_size(),
            // The most that a COFF section can be aligned to.
            (_, Os::Windows) => 8192,
            _ => u64::MAX,
        }
    }

    /// An `_Atomic` of up to this size is padded and aligned for the atomic instructions.
    pub(super) fn widest_promoted_atomic(&self) -> u64 {
        match self.arch {
            Arch::X86 | Arch::Arm | Arch::LoongArch64 | Arch::Wasm32 => 8,
            _ => 16,
        }
    }

    /// AAPCS lets a bit-field with no name align its record, even one of width 0.
    pub(in crate::types) fn unnamed_bit_fields_align(&self) -> bool {
        matches!(self.arch, Arch::AArch64 | Arch::Arm) && self.os != Os::Darwin
    }

    /// Whether clang will join bit-fields in an integer that is not aligned.
    pub(in crate::types) fn has_cheap_unaligned_access(&self) -> bool {
        match self.arch {
            Arch::RiscV32 | Arch::RiscV64 => false,
            Arch::AArch64 | Arch::Arm => !self.has_feature("strict-align"),
            _ => true,
        }
    }

    /// Whether the classes that keep their tail padding are C++11's PODs, not C++03's.
    pub(in crate::types) fn goes_by_cxx11_pod(&self) -> bool {
        self.arch == Arch::Wasm32 || self.arch == Arch::AArch64 && self.os == Os::Darwin
    }

    /// Since clang 16 a packed class leaves its non-POD members aligned, as GCC does.
    pub(in crate::types) fn packs_non_pod_members(&self) -> bool {
        self.behaves_as_clang(15) || self.is_playstation() || self.os == Os::Darwin
    }
}
