//! The triple table.

use std::sync::Arc;

use super::simd::Levels;
use super::{Arch, Compiler, Env, FloatAbi, Os, Target, TargetError};
use crate::{DataLayout, FloatFormat};

/// One triple for each supported variant, with a name for people. The first is the default.
pub const TARGETS: &[(&str, &str)] = &[
    ("x86_64-unknown-linux-gnu", "x86-64 Linux"),
    ("x86_64-unknown-linux-musl", "x86-64 Linux (musl)"),
    ("x86_64-unknown-linux-gnux32", "x86-64 Linux (x32)"),
    ("x86_64-unknown-linux-android", "x86-64 Android"),
    ("x86_64-apple-macosx", "x86-64 macOS"),
    ("x86_64-unknown-freebsd", "x86-64 FreeBSD"),
    ("x86_64-unknown-netbsd", "x86-64 NetBSD"),
    ("x86_64-scei-ps4", "PlayStation 4"),
    ("x86_64-sie-ps5", "PlayStation 5"),
    ("x86_64-pc-windows-msvc", "x86-64 Windows (MSVC)"),
    ("x86_64-w64-windows-gnu", "x86-64 Windows (MinGW)"),
    ("aarch64-unknown-linux-gnu", "AArch64 Linux"),
    ("aarch64-unknown-linux-android", "AArch64 Android"),
    ("arm64-apple-macosx", "AArch64 macOS"),
    ("aarch64-pc-windows-msvc", "AArch64 Windows (MSVC)"),
    ("riscv64-unknown-linux-gnu", "RISC-V 64 Linux"),
    ("riscv32-unknown-linux-gnu", "RISC-V 32 Linux"),
    ("loongarch64-unknown-linux-gnu", "LoongArch 64 Linux"),
    ("i686-unknown-linux-gnu", "x86 Linux"),
    ("i686-pc-windows-msvc", "x86 Windows (MSVC)"),
    ("i686-w64-windows-gnu", "x86 Windows (MinGW)"),
    ("armv7-unknown-linux-gnueabihf", "Arm Linux (hard float)"),
    ("armv7-unknown-linux-gnueabi", "Arm Linux (soft float)"),
    ("powerpc64le-unknown-linux-gnu", "POWER Linux"),
    ("s390x-unknown-linux-gnu", "IBM Z Linux"),
    ("wasm32-unknown-unknown", "WebAssembly"),
    ("wasm32-unknown-wasip1", "WebAssembly (WASI)"),
    ("wasm32-unknown-emscripten", "WebAssembly (Emscripten)"),
    ("igc", "Intel GPU (IGC)"),
];

const VENDORS: &[&str] = &[
    "unknown",
    "pc",
    "apple",
    "scei",
    "sie",
    "redhat",
    "suse",
    "alpine",
    "amazon",
    "conda",
    "w64",
    "ibm",
    "uwp",
    "win7",
    "poky",
    "buildroot",
    "gentoo",
];

/// A part of a triple without its version: `macosx10.15`, `android21`.
fn unversioned(part: &str) -> &str {
    match part {
        "ps4" | "ps5" | "gnux32" | "muslx32" | "mingw32" | "win32" => part,
        _ => part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
    }
}

/// The architecture, and its name as LLVM spells it. Its machine judges the rest of the name.
fn arch(name: &str) -> Option<(Arch, &str)> {
    let starts = |prefix| name.starts_with(prefix);
    Some(match name {
        "x86_64" | "amd64" | "x86_64h" => (Arch::X86_64, name),
        "i386" | "i486" | "i586" | "i686" => (Arch::X86, name),
        "aarch64" | "arm64" | "arm64e" => (Arch::AArch64, name),
        "loongarch64" => (Arch::LoongArch64, name),
        "powerpc64le" | "ppc64le" => (Arch::PowerPc64, name),
        "s390x" | "systemz" => (Arch::S390x, name),
        "wasm32" | "wasm32v1" => (Arch::Wasm32, "wasm32"),
        "thumbv7neon" => (Arch::Arm, "thumbv7"),
        _ if starts("riscv64") => (Arch::RiscV64, "riscv64"),
        _ if starts("riscv32") => (Arch::RiscV32, "riscv32"),
        _ if name == "arm" || starts("armv") || starts("thumbv") => (Arch::Arm, name),
        _ => return None,
    })
}

fn os(arch: Arch, part: &str) -> Option<Os> {
    use Arch::*;
    Some(match (unversioned(part), arch) {
        ("wasi" | "wasip", Wasm32) => Os::Wasi,
        ("emscripten", Wasm32) => Os::Emscripten,
        ("none" | "elf" | "unknown", X86_64 | AArch64 | Arm | RiscV32 | RiscV64 | Wasm32) => {
            Os::None
        }
        (_, Wasm32) => return None,
        ("linux", _) => Os::Linux,
        ("darwin" | "macos" | "macosx" | "ios" | "tvos", X86_64 | AArch64) => Os::Darwin,
        ("windows" | "win32", X86_64 | X86 | AArch64) => Os::Windows,
        ("freebsd", X86_64 | AArch64) => Os::FreeBsd,
        ("netbsd", X86_64) => Os::NetBsd,
        ("openbsd", X86_64) => Os::OpenBsd,
        ("ps4", X86_64) => Os::Ps4,
        ("ps5", X86_64) => Os::Ps5,
        _ => return None,
    })
}

fn env(arch: Arch, os: Os, part: Option<&str>) -> Option<Env> {
    Some(match (os, part.map(unversioned), arch) {
        (Os::Linux, Some("gnueabi" | "gnueabihf"), Arch::Arm) => Env::Gnu,
        (Os::Linux, Some("musleabi" | "musleabihf"), Arch::Arm) => Env::Musl,
        (Os::None, Some("eabi" | "eabihf"), Arch::Arm) => Env::None,
        (_, _, Arch::Arm) => return None,
        (Os::Linux, None | Some("gnu"), _) | (Os::Linux, Some("gnux32"), Arch::X86_64) => Env::Gnu,
        (Os::Linux, Some("musl"), _) | (Os::Linux, Some("muslx32"), Arch::X86_64) => Env::Musl,
        (Os::Linux, Some("android"), Arch::X86_64 | Arch::AArch64) => Env::Android,
        (Os::Windows, None | Some("msvc"), _) => Env::Msvc,
        (Os::Windows, Some("gnu"), _) => Env::Gnu,
        (Os::Linux | Os::Windows, ..) => return None,
        (Os::Darwin, Some("simulator" | "macabi"), _)
        | (Os::Wasi, Some("threads"), _)
        | (_, None | Some("elf"), _) => Env::None,
        _ => return None,
    })
}

/// The parts as LLVM normalises them: with a vendor, and with its own names for systems.
fn normalised(triple: &str) -> Option<Vec<&str>> {
    let mut parts: Vec<_> = triple.split('-').collect();
    if parts.len() == 1 {
        parts.extend(["unknown"; 2]);
    } else if !VENDORS.contains(&parts[1]) {
        parts.insert(1, "unknown");
    }
    match parts[2..] {
        ["mingw32"] | ["windows", "gnullvm"] => drop(parts.splice(2.., ["windows", "gnu"])),
        ["win32" | "windows"] => drop(parts.splice(2.., ["windows", "msvc"])),
        ["ios" | "tvos", "sim"] => parts[3] = "simulator",
        _ => {}
    }
    Some(parts).filter(|parts| (3..=4).contains(&parts.len()))
}

fn data_layout(arch: Arch, os: Os, env: Env, pointer_size: u64) -> String {
    const MIXED_POINTERS: &str = "-p270:32:32-p271:32:32-p272:64:64";
    let mangling = match os {
        Os::Darwin => 'o',
        Os::Windows if arch == Arch::X86 => 'x',
        Os::Windows => 'w',
        _ => 'e',
    };
    let rest = match (arch, os) {
        (Arch::X86_64, _) => "i64:64-i128:128-f80:128-n8:16:32:64-S128",
        (Arch::X86, _) if env == Env::Msvc => "i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32",
        (Arch::X86, Os::Windows) => "i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32",
        (Arch::X86, _) => "i128:128-f64:32:64-f80:32-n8:16:32-S128",
        (Arch::AArch64, Os::Darwin) => "i64:64-i128:128-n32:64-S128-Fn32",
        (Arch::AArch64, Os::Windows) => "p:64:64-i32:32-i64:64-i128:128-n32:64-S128-Fn32",
        (Arch::AArch64, _) => "i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
        (Arch::Arm, _) => "Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
        (Arch::RiscV32, _) => "i64:64-n32-S128",
        (Arch::RiscV64 | Arch::LoongArch64, _) => "p:64:64-i64:64-i128:128-n32:64-S128",
        (Arch::PowerPc64, _) => "Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512",
        (Arch::S390x, _) => "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
        (Arch::Wasm32, Os::Emscripten) => {
            "p10:8:8-p20:8:8-i64:64-i128:128-f128:64-n32:64-S128-ni:1:10:20"
        }
        (Arch::Wasm32, _) => "p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20",
        (Arch::Igc, _) => {
            "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64"
        }
    };
    format!(
        "{}-m:{mangling}{}{}-{rest}",
        if arch == Arch::S390x { 'E' } else { 'e' },
        if pointer_size == 4 { "-p:32:32" } else { "" },
        if matches!(arch, Arch::X86_64 | Arch::X86 | Arch::AArch64) { MIXED_POINTERS } else { "" },
    )
}

fn long_double(arch: Arch, os: Os, env: Env) -> FloatFormat {
    match (arch, os, env) {
        (Arch::X86_64, _, Env::Android) => FloatFormat::Quad,
        (Arch::Arm, ..)
        | (_, _, Env::Msvc)
        | (Arch::AArch64, Os::Darwin | Os::Windows, _)
        | (Arch::PowerPc64, _, Env::Musl) => FloatFormat::Double,
        (Arch::X86_64 | Arch::X86, ..) => FloatFormat::X87,
        (Arch::PowerPc64, ..) => FloatFormat::DoubleDouble,
        _ => FloatFormat::Quad,
    }
}

impl Target {
    /// Reads a triple as clang or rustc spells it. The vendor may be left out, and the system may
    /// have a version.
    ///
    /// # Errors
    /// Refuses a triple with any part that it does not know.
    pub fn parse(triple: &str) -> Result<Self, TargetError> {
        let target = match triple {
            "igc" => Self::new(triple, Arch::Igc, Os::None, Env::None),
            _ => normalised(triple).and_then(Self::from_parts),
        };
        target.ok_or_else(|| TargetError::Triple(triple.to_owned()))
    }

    fn from_parts(mut parts: Vec<&str>) -> Option<Self> {
        let written = parts[0];
        let (arch, name) = arch(written)?;
        parts[0] = name;
        let os = os(arch, parts[2])?;
        let mut target =
            Self::new(&parts.join("-"), arch, os, env(arch, os, parts.get(3).copied())?)?;
        (target.machine().start)(&mut target, written).then_some(target)
    }

    fn new(triple: &str, arch: Arch, os: Os, env: Env) -> Option<Self> {
        let is_narrow = matches!(arch, Arch::X86 | Arch::Arm | Arch::RiscV32 | Arch::Wasm32);
        let pointer_size = if is_narrow || triple.ends_with("x32") { 4 } else { 8 };
        let has_unsigned_char = !matches!(os, Os::Darwin | Os::Windows)
            && !matches!(
                arch,
                Arch::X86_64 | Arch::X86 | Arch::LoongArch64 | Arch::Wasm32 | Arch::Igc
            );
        Some(Self {
            triple: triple.into(),
            data_layout: Arc::new(
                DataLayout::parse(&data_layout(arch, os, env, pointer_size)).ok()?,
            ),
            arch,
            os,
            env,
            compiler: Compiler::Clang,
            pointer_size,
            long_double: long_double(arch, os, env),
            char_is_signed: !has_unsigned_char,
            float_abi: FloatAbi::Double,
            abi_name: None,
            regparm: 0,
            small_structs_in_registers: None,
            abi_compat: None,
            features: 0,
            simd: Levels::default(),
        })
    }
}

/// The listed triples that are most like this one, the likest first.
pub fn nearest_triples(triple: &str) -> Vec<&'static str> {
    let bare = |triple: &str| {
        let parts: Vec<_> = triple.split('-').filter(|part| !VENDORS.contains(part)).collect();
        parts.join("-").to_ascii_lowercase().into_bytes()
    };
    let wanted = bare(&triple[..triple.floor_char_boundary(64)]);
    // Letter pairs in common, with those of the architecture counting twice.
    let likeness = |listed: &str| {
        let listed = bare(listed);
        let shared = |pair: &[u8]| wanted.windows(2).any(|own| own == pair);
        let start = wanted.iter().zip(&listed).take_while(|(a, b)| a == b).count();
        100 * (start.min(7) + listed.windows(2).filter(|pair| shared(pair)).count())
            / (listed.len() + wanted.len())
    };
    let mut left: Vec<_> =
        TARGETS.iter().rev().map(|&(listed, _)| (likeness(listed), listed)).collect();
    let mut take = || {
        let best = (0..left.len()).max_by_key(|&index| left[index].0)?;
        Some(left.remove(best).1)
    };
    [take(), take(), take()].into_iter().flatten().collect()
}
