//! x86's options and features, as far as they decide which registers exist.

use super::{Arch, Env, Machine, Os, Target};
use crate::FloatFormat;

pub(super) const MACHINE: Machine = Machine { features: &[], start, option, cpu };

/// Processors with no SSE.
const EARLY: &str = "i386 i486 i586 i686 pentium pentium-mmx pentiumpro pentium2 lakemont k6 k6-2 k6-3 athlon geode c3";

/// The x86 vector extensions. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Simd {
    None,
    Sse,
    Sse2,
    Sse3,
    Ssse3,
    Sse41,
    Sse42,
    Avx,
    Avx2,
    Avx512,
}

/// Each level, the feature that is that level, other features that need it, and the processors
/// that stop at it.
const LEVELS: [(Simd, &str, &str, &str); 9] = [
    (Simd::Sse, "sse", "", "pentium3 pentium3m athlon-xp athlon-4 athlon-mp c3-2"),
    (
        Simd::Sse2,
        "sse2",
        "aes pclmul sha gfni kl widekl",
        "x86-64 pentium4 pentium4m pentium-m k8 opteron athlon64 athlon-fx",
    ),
    (
        Simd::Sse3,
        "sse3",
        "sse4a",
        "nocona prescott yonah k8-sse3 opteron-sse3 athlon64-sse3 amdfam10 barcelona",
    ),
    (Simd::Ssse3, "ssse3", "", "core2 atom bonnell btver1"),
    (Simd::Sse41, "sse4.1", "", "penryn"),
    (
        Simd::Sse42,
        "sse4.2",
        "sse4",
        "x86-64-v2 nehalem corei7 westmere silvermont slm goldmont goldmont-plus tremont",
    ),
    (
        Simd::Avx,
        "avx",
        "f16c fma fma4 xop vpclmulqdq sm3",
        "sandybridge corei7-avx ivybridge core-avx-i btver2 bdver1 bdver2 bdver3",
    ),
    (
        Simd::Avx2,
        "avx2",
        "vaes sha512 sm4 avxvnni avxifma avxneconvert avxvnniint8 avxvnniint16",
        "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake arrowlake \
         arrowlake-s lunarlake gracemont pantherlake wildcatlake sierraforest grandridge \
         clearwaterforest bdver4 znver1 znver2 znver3",
    ),
    (
        Simd::Avx512,
        "avx512f",
        "avx512bw avx512cd avx512dq avx512vl avx512ifma avx512vbmi avx512vbmi2 avx512vnni \
         avx512bitalg avx512vpopcntdq avx512vp2intersect avx512bf16 avx512fp16 avx10.1 avx10.2 \
         avx10.1-512 avx10.2-512",
        "x86-64-v4 skylake-avx512 skx cascadelake cooperlake cannonlake icelake-client \
         icelake-server rocketlake tigerlake sapphirerapids emeraldrapids graniterapids \
         graniterapids-d diamondrapids novalake knl knm znver4 znver5",
    ),
];

/// Levels that bring no argument register.
const NEUTRAL: &str = "adx bmi bmi2 clflushopt clwb clzero cmov crc32 cx16 cx8 evex512 fsgsbase \
    fxsr invpcid lwp lzcnt mmx movbe movdir64b movdiri mwaitx pku popcnt prfchw ptwrite rdpid \
    rdpru rdrnd rdseed rtm sahf serialize sgx shstk tbm waitpkg wbnoinvd xsave xsavec xsaveopt xsaves";

fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Levels {
    /// What the processor has. Options beat it in whichever order they come, as in clang.
    processor: Simd,
    at_least: Simd,
    at_most: Simd,
    x87: bool,
}

impl Default for Levels {
    fn default() -> Self {
        Self { processor: Simd::None, at_least: Simd::None, at_most: Simd::Avx512, x87: true }
    }
}

impl Levels {
    /// Returns whether the feature is known.
    pub(super) fn set(&mut self, feature: &str, enabled: bool) -> bool {
        match (feature, enabled) {
            ("x87" | "80387", _) => self.x87 = enabled,
            ("soft-float", true) => (self.x87, self.at_most) = (false, Simd::None),
            ("soft-float", false) => {}
            ("sse4", false) => return self.set("sse4.1", false),
            _ => return self.set_level(feature, enabled) || lists(NEUTRAL, feature),
        }
        true
    }

    fn set_level(&mut self, feature: &str, enabled: bool) -> bool {
        let mut below = Simd::None;
        for (level, name, dependants, _) in LEVELS {
            if feature == name || lists(dependants, feature) {
                if enabled {
                    self.at_least = self.at_least.max(level);
                    self.at_most = self.at_most.max(level);
                } else if feature == name {
                    self.at_most = self.at_most.min(below);
                }
                return true;
            }
            below = level;
        }
        false
    }
}

impl Target {
    pub fn simd(&self) -> Simd {
        let Levels { processor, at_least, at_most, .. } = self.simd;
        processor.max(at_least).min(at_most)
    }

    pub fn has_x87(&self) -> bool {
        self.simd.x87
    }

    /// The size of the widest vector register, in bytes.
    pub fn vector_register_size(&self) -> u64 {
        match self.simd() {
            Simd::Avx512 => 64,
            Simd::Avx | Simd::Avx2 => 32,
            _ => 16,
        }
    }

    /// The feature that brings registers which LLVM does not take for granted.
    pub(super) fn simd_feature(&self) -> Option<&'static str> {
        match (self.simd(), self.arch) {
            (Simd::Avx512, _) => Some("avx512f"),
            (Simd::Avx | Simd::Avx2, _) => Some("avx"),
            (Simd::Sse, Arch::X86) => Some("sse"),
            (level, Arch::X86) if level >= Simd::Sse2 => Some("sse2"),
            _ => None,
        }
    }
}

fn start(target: &mut Target, name: &str) -> bool {
    target.simd.processor = match (target.os, target.env) {
        _ if target.arch == Arch::X86 => Simd::None,
        _ if name == "x86_64h" => Simd::Avx2,
        (Os::Ps5, _) => Simd::Avx2,
        (Os::Ps4, _) => Simd::Avx,
        (Os::Darwin, _) => Simd::Ssse3,
        (_, Env::Android) => Simd::Sse42,
        _ => Simd::Sse2,
    };
    true
}

fn option(target: &mut Target, name: &str) -> bool {
    let is_32 = target.arch == Arch::X86;
    match name.split_once('=').unwrap_or((name, "")) {
        ("arch", name) => return cpu(target, name),
        ("long-double-64", "") => target.long_double = FloatFormat::Double,
        ("long-double-80", "") => target.long_double = FloatFormat::X87,
        ("long-double-128", "") => target.long_double = FloatFormat::Quad,
        ("general-regs-only", "") => target.apply_features("-sse,-x87"),
        ("regparm", count @ ("0" | "1" | "2" | "3")) if is_32 => {
            target.regparm = count.as_bytes()[0] - b'0'
        }
        ("abi", "sysv") => return !target.is_windows(),
        ("abi", "ms") => return target.is_windows(),
        ("red-zone" | "no-red-zone", "") => {}
        ("32", "") => return is_32,
        ("64", "") => return target.pointer_size == 8,
        ("x32", "") => return target.pointer_size == 4 && !is_32,
        _ => {
            let disabled = name.strip_prefix("no-");
            return target.simd.set(disabled.unwrap_or(name), disabled.is_none());
        }
    }
    true
}

fn cpu(target: &mut Target, name: &str) -> bool {
    target.simd.processor = match (LEVELS.iter().find(|level| lists(level.3, name)), target.arch) {
        (Some(level), _) => level.0,
        (None, Arch::X86) if name == "generic" || lists(EARLY, name) => Simd::None,
        (None, _) if name == "generic" => Simd::Sse2,
        _ => return false,
    };
    true
}
