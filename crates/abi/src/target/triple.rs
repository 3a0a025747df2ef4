//! The triple table.

use std::sync::Arc;

use super::features::Features;
use super::{Arch, Env, Os, Simd, Target, TargetError};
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
];

const VENDORS: &[&str] =
    &["unknown", "pc", "apple", "scei", "sie", "redhat", "suse", "alpine", "amazon", "conda"];

/// A part of a triple without its version: `macosx10.15`, `android21`.
fn unversioned(part: &str) -> &str {
    match part {
        "ps4" | "ps5" | "gnux32" | "muslx32" => part,
        _ => part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
    }
}

fn os(part: &str) -> Option<Os> {
    Some(match unversioned(part) {
        "linux" => Os::Linux,
        "darwin" | "macos" | "macosx" | "ios" | "tvos" => Os::Darwin,
        "freebsd" => Os::FreeBsd,
        "netbsd" => Os::NetBsd,
        "openbsd" => Os::OpenBsd,
        "ps4" => Os::Ps4,
        "ps5" => Os::Ps5,
        "none" | "elf" | "unknown" => Os::None,
        _ => return None,
    })
}

/// The C library and the pointer size.
fn env(os: Os, part: Option<&str>) -> Option<(Env, u64)> {
    Some(match (os, part.map(unversioned)) {
        (Os::Linux, None | Some("gnu")) => (Env::Gnu, 8),
        (Os::Linux, Some("gnux32")) => (Env::Gnu, 4),
        (Os::Linux, Some("musl")) => (Env::Musl, 8),
        (Os::Linux, Some("muslx32")) => (Env::Musl, 4),
        (Os::Linux, Some("android")) => (Env::Android, 8),
        (Os::Darwin, Some("simulator" | "macabi")) | (_, None | Some("elf")) => (Env::None, 8),
        _ => return None,
    })
}

impl Target {
    /// Reads a triple. The vendor may be left out, and the system may have a version.
    ///
    /// # Errors
    /// Refuses a triple with any part that it does not know.
    pub fn parse(triple: &str) -> Result<Self, TargetError> {
        Self::from_parts(triple.split('-').collect())
            .ok_or_else(|| TargetError::Triple(triple.to_owned()))
    }

    fn from_parts(mut parts: Vec<&str>) -> Option<Self> {
        if !VENDORS.contains(parts.get(1)?) {
            parts.insert(1, "unknown");
        }
        if !matches!(parts[0], "x86_64" | "amd64" | "x86_64h") || parts.len() > 4 {
            return None;
        }
        let os = os(parts.get(2)?)?;
        let (env, pointer_size) = env(os, parts.get(3).copied())?;
        let simd = match (os, env) {
            _ if parts[0] == "x86_64h" => Simd::Avx2,
            (Os::Ps5, _) => Simd::Avx2,
            (Os::Ps4, _) => Simd::Avx,
            (Os::Darwin, _) => Simd::Ssse3,
            (_, Env::Android) => Simd::Sse42,
            _ => Simd::Sse2,
        };
        let mangling = if os == Os::Darwin { 'o' } else { 'e' };
        let pointers = if pointer_size == 4 { "-p:32:32" } else { "" };
        let layout = format!(
            "e-m:{mangling}{pointers}-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128\
             -n8:16:32:64-S128"
        );
        Some(Self {
            triple: parts.join("-").into(),
            data_layout: Arc::new(DataLayout::parse(&layout).ok()?),
            arch: Arch::X86_64,
            os,
            env,
            pointer_size,
            long_double: if env == Env::Android { FloatFormat::Quad } else { FloatFormat::X87 },
            abi_compat: None,
            features: Features::new(simd),
        })
    }
}
