//! Processor features, as far as they decide which registers exist.

use super::{Target, TargetError};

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
    (Simd::Sse, "sse", "", ""),
    (
        Simd::Sse2,
        "sse2",
        "aes pclmul sha gfni kl widekl",
        "x86-64 generic k8 opteron athlon64 athlon-fx",
    ),
    (Simd::Sse3, "sse3", "sse4a", "nocona k8-sse3 opteron-sse3 athlon64-sse3 amdfam10 barcelona"),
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

/// Features that bring no argument register.
const NEUTRAL: &str = "adx bmi bmi2 clflushopt clwb clzero cmov crc32 cx16 cx8 evex512 fsgsbase \
    fxsr invpcid lwp lzcnt mmx movbe movdir64b movdiri mwaitx pku popcnt prfchw ptwrite rdpid \
    rdpru rdrnd rdseed rtm sahf serialize sgx shstk tbm waitpkg wbnoinvd xsave xsavec xsaveopt xsaves";

fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Features {
    /// What the processor has. Options beat it in whichever order they come, as in clang.
    processor: Simd,
    at_least: Simd,
    at_most: Simd,
    x87: bool,
}

impl Features {
    pub(super) fn new(processor: Simd) -> Self {
        Self { processor, at_least: Simd::None, at_most: Simd::Avx512, x87: true }
    }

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
        let Features { processor, at_least, at_most, .. } = self.features;
        processor.max(at_least).min(at_most)
    }

    pub fn has_x87(&self) -> bool {
        self.features.x87
    }

    /// The size of the widest vector register, in bytes.
    pub fn vector_register_size(&self) -> u64 {
        match self.simd() {
            Simd::Avx512 => 64,
            Simd::Avx | Simd::Avx2 => 32,
            _ => 16,
        }
    }

    /// The `"target-features"` that a function needs for its vector registers, if any.
    pub fn register_features(&self) -> Option<&'static str> {
        match self.vector_register_size() {
            64 => Some("+avx512f"),
            32 => Some("+avx"),
            _ => None,
        }
    }

    /// Applies a `"target-features"` list such as `+avx,-sse4a`. Like LLVM, skips unknown names.
    pub fn apply_features(&mut self, list: &str) {
        for feature in list.split(',').map(str::trim) {
            if let Some((sign @ ("+" | "-"), name)) = feature.split_at_checked(1) {
                self.features.set(name, sign == "+");
            }
        }
    }

    /// Applies `-march=` or `"target-cpu"`.
    ///
    /// # Errors
    /// Refuses a processor whose registers it does not know, `native` among them.
    pub fn set_cpu(&mut self, cpu: &str) -> Result<(), TargetError> {
        let level = LEVELS.iter().find(|level| lists(level.3, cpu));
        self.features.processor = level.ok_or_else(|| TargetError::Cpu(cpu.to_owned()))?.0;
        Ok(())
    }
}
