//! The C libraries and processors that the built-in headers tell apart.

use eightbyte_abi::{Arch, Env, Os, Simd, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    /// The C library's letter, as `builtin/types.txt` explains them.
    library: char,
    arch: Arch,
    pointer_size: u64,
    /// Arithmetic on floats is done in the x87 format.
    is_x87: bool,
}

impl Platform {
    pub fn of(target: &Target) -> Self {
        let is_x32 = target.arch == Arch::X86_64 && target.pointer_size == 4;
        let library = match (target.os, target.env) {
            (Os::Linux, Env::Android) => 'a',
            (Os::Linux, Env::Musl) if is_x32 => 'y',
            (Os::Linux, Env::Musl) => 'm',
            (Os::Linux, _) if is_x32 => 'x',
            (Os::Linux, _) => 'g',
            (Os::Darwin, _) => 'd',
            (Os::FreeBsd, _) => 'f',
            (Os::NetBsd, _) => 'n',
            (Os::OpenBsd, _) => 'o',
            (Os::Ps4 | Os::Ps5, _) => 'p',
            (Os::Windows, Env::Msvc) => 'w',
            (Os::Windows, _) => 'v',
            (Os::Wasi, _) => 's',
            (Os::Emscripten, _) => 'e',
            (Os::None, _) => '*',
        };
        let is_x87 = target.arch == Arch::X86 && target.simd() == Simd::None;
        Self { library, arch: target.arch, pointer_size: target.pointer_size, is_x87 }
    }

    /// Whether a column of platforms, as `builtin/types.txt` explains them, has this one.
    pub fn is_among(self, column: &str) -> bool {
        let (libraries, processors) = column.split_once('/').unwrap_or((column, ""));
        let width = if self.pointer_size == 8 { "64" } else { "32" };
        let fits = |name: &str| {
            name == width || name == self.arch_names()[0] || name == "x87" && self.is_x87
        };
        libraries.contains([self.library, '*'])
            && (processors.is_empty() || processors.split(',').any(fits))
    }

    /// The names that `__is_target_arch` knows it by.
    pub fn arch_names(self) -> &'static [&'static str] {
        match self.arch {
            Arch::X86_64 => &["x86_64", "amd64"],
            Arch::X86 => &["i386", "i486", "i586", "i686"],
            Arch::AArch64 => &["aarch64", "arm64"],
            Arch::Arm => &["arm"],
            Arch::RiscV32 => &["riscv32"],
            Arch::RiscV64 => &["riscv64"],
            Arch::LoongArch64 => &["loongarch64"],
            Arch::PowerPc64 => &["powerpc64le", "ppc64le"],
            Arch::S390x => &["s390x", "systemz"],
            Arch::Wasm32 => &["wasm32"],
            Arch::Igc => &["spir64"],
        }
    }
}

/// Debian's folder for the headers that differ by architecture.
pub fn multiarch_folder(target: &Target) -> Option<String> {
    let platform = Platform::of(target);
    let env = target.triple().rsplit('-').next().filter(|_| target.arch == Arch::Arm);
    let folder = || [platform.arch_names()[0], "-linux-", env.unwrap_or("gnu")].concat();
    platform.is_among("gx").then(folder)
}

pub fn wchar_bits(target: &Target) -> u32 {
    target.wchar().size(target) as u32 * 8
}
