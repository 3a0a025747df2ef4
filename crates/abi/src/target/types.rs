//! Which C types and conventions a target has, as clang 22 sees it.

use super::{Arch, Env, Os, Simd, Target};
use crate::{Convention, Float, Int};

impl Target {
    /// The size of `long`, in bytes.
    pub fn long_size(&self) -> u64 {
        if self.is_windows() { 4 } else { self.pointer_size }
    }

    /// The type that `wchar_t` is, or in C++ is like.
    pub fn wchar(&self) -> Int {
        match (self.arch, self.os) {
            (_, Os::Windows | Os::Ps4 | Os::Ps5) => Int::UnsignedShort,
            (_, Os::Darwin | Os::NetBsd | Os::OpenBsd) => Int::Int,
            (Arch::AArch64 | Arch::Arm, _) => Int::UnsignedInt,
            _ => Int::Int,
        }
    }

    pub fn has_int128(&self) -> bool {
        !matches!(self.arch, Arch::X86 | Arch::Arm | Arch::RiscV32)
    }

    /// The width of the widest `_BitInt`.
    pub fn widest_bit_int(&self) -> u32 {
        if self.is_x86() { 1 << 23 } else { 128 }
    }

    pub fn has_float128(&self) -> bool {
        match self.arch {
            Arch::X86_64 | Arch::X86 if self.is_windows() => self.env == Env::Gnu,
            Arch::X86_64 | Arch::X86 => {
                matches!(self.os, Os::Linux | Os::FreeBsd | Os::NetBsd | Os::OpenBsd)
            }
            Arch::PowerPc64 => self.has_feature("float128"),
            Arch::Wasm32 => true,
            _ => false,
        }
    }

    /// Whether a declaration may have this type.
    pub fn has_float(&self, float: Float) -> bool {
        match (float, self.arch) {
            (Float::Float128, _) => self.has_float128(),
            (Float::Float80, _) => self.is_x86(),
            (Float::Float16 | Float::BFloat16, Arch::X86) => self.simd() >= Simd::Sse2,
            (Float::Float16 | Float::BFloat16, Arch::PowerPc64 | Arch::Wasm32) => false,
            (Float::BFloat16, Arch::S390x) => false,
            (Float::BFloat16, Arch::Arm) => self.has_feature("fpregs"),
            _ => true,
        }
    }

    /// Whether a function may ask for this convention. Clang ignores a request for another.
    pub fn has_convention(&self, convention: Convention) -> bool {
        match convention {
            Convention::C => true,
            Convention::Stdcall | Convention::Fastcall | Convention::Thiscall => {
                self.arch == Arch::X86
            }
            Convention::Win64 => matches!(self.arch, Arch::X86_64 | Arch::AArch64),
            Convention::SysV64 => self.arch == Arch::X86_64,
            Convention::Aapcs | Convention::AapcsVfp => self.arch == Arch::Arm,
        }
    }

    /// Whether a function of this convention has eightbytes.
    pub fn uses_sysv64(&self, convention: Convention) -> bool {
        self.arch == Arch::X86_64
            && match convention {
                Convention::Win64 => false,
                Convention::SysV64 => true,
                _ => !self.is_windows(),
            }
    }

    /// Whether [`Self::compiler`] may be GCC.
    pub fn models_gcc(&self) -> bool {
        (self.arch, self.os, self.pointer_size) == (Arch::X86_64, Os::Linux, 8)
            && self.env != Env::Android
    }

    /// The size of an integer register, in bytes.
    pub fn word_size(&self) -> u64 {
        if self.arch == Arch::X86_64 { 8 } else { self.pointer_size }
    }
}
