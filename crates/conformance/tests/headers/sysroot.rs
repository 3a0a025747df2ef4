//! Where Debian keeps other targets' C libraries.

use eightbyte_abi::{Arch, Env, FloatAbi, Os, Target};
use eightbyte_conformance::tools::Scratch;

/// The headers of a target's C library.
pub struct Sysroot {
    pub folders: Vec<String>,
    _stubs: Scratch,
}

impl Sysroot {
    /// With no folders for a system whose headers Debian does not have.
    pub fn of(target: &Target) -> Self {
        let folder = match (target.os, target.arch) {
            (Os::Linux, Arch::AArch64) => "/usr/aarch64-linux-gnu/include",
            (Os::Linux, Arch::Arm) if target.float_abi == FloatAbi::Soft => {
                "/usr/arm-linux-gnueabi/include"
            }
            (Os::Linux, Arch::Arm) => "/usr/arm-linux-gnueabihf/include",
            (Os::Linux, Arch::X86) => "/usr/i686-linux-gnu/include",
            (Os::Linux, Arch::PowerPc64) => "/usr/powerpc64le-linux-gnu/include",
            (Os::Linux, Arch::RiscV32 | Arch::RiscV64) => "/usr/riscv64-linux-gnu/include",
            (Os::Linux, Arch::S390x) => "/usr/s390x-linux-gnu/include",
            (Os::Windows, _) if target.env == Env::Gnu => "/usr/share/mingw-w64/include",
            (Os::Wasi, _) => "/usr/include/wasm32-wasi",
            _ => "",
        };
        // RISC-V has one set of headers for both widths, but for a list of stubs that is not needed.
        let stubs = Scratch::default();
        std::fs::create_dir(stubs.path().join("gnu")).expect("a folder");
        stubs.write("gnu/stubs-ilp32d.h", "");
        let folders = [folder.to_owned(), stubs.path().display().to_string()];
        Self {
            folders: folders.into_iter().filter(|_| !folder.is_empty()).collect(),
            _stubs: stubs,
        }
    }

    /// What makes clang use them.
    pub fn flags(&self) -> Vec<&str> {
        let folders = self.folders.iter().flat_map(|folder| ["-idirafter", folder]);
        let freestanding = self.folders.is_empty().then_some("-ffreestanding");
        ["-nostdlibinc"].into_iter().chain(freestanding).chain(folders).collect()
    }
}
