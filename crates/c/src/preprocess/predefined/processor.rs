//! The macros that name a processor and its features.

use eightbyte_abi::{Arch, FloatAbi, FloatFormat, Os, Simd, Target};

use super::Definitions;
use crate::Dialect;

const SIMD: [(Simd, &str); 9] = [
    (Simd::Sse, "__SSE__,__SSE_MATH__"),
    (Simd::Sse2, "__SSE2__,__SSE2_MATH__"),
    (Simd::Sse3, "__SSE3__"),
    (Simd::Ssse3, "__SSSE3__"),
    (Simd::Sse41, "__SSE4_1__"),
    (Simd::Sse42, "__SSE4_2__,__POPCNT__"),
    (Simd::Avx, "__AVX__"),
    (Simd::Avx2, "__AVX2__"),
    (Simd::Avx512, "__AVX512F__,__FMA__,__F16C__"),
];

const X86: &str = "__NO_MATH_INLINES,__SEG_FS,__SEG_GS,\
    __seg_fs __attribute__((address_space(257))),__seg_gs __attribute__((address_space(256)))";
const AARCH64: &str = "__aarch64__,__AARCH64EL__,__ARM_64BIT_STATE,__ARM_ARCH 8,__ARM_ARCH_ISA_A64,\
    __ARM_ARCH_PROFILE 'A',__ARM_PCS_AAPCS64,__ARM_FP16_ARGS,__ARM_FP16_FORMAT_IEEE,\
    __ARM_FEATURE_CLZ,__ARM_FEATURE_FMA,__ARM_FEATURE_UNALIGNED,__ARM_ACLE 202420,__ARM_FEATURE_DIV,\
    __ARM_FEATURE_IDIV,__ARM_FEATURE_LDREX 0xF,__ARM_SIZEOF_MINIMAL_ENUM 4,__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16";
const ARM: &str = "__arm__,__arm,__ARMEL__,__ARM_32BIT_STATE,__ARM_EABI__,__ARM_PCS,__VFP_FP__,\
    __ARM_FP16_ARGS,__ARM_FP16_FORMAT_IEEE";
const ARMV7: &str = "__ARM_ARCH_7A__,__ARM_ARCH_ISA_ARM,__ARM_ARCH_ISA_THUMB 2,__ARM_ARCH_PROFILE 'A',\
    __ARM_FEATURE_CLZ,__ARM_FEATURE_DSP,__ARM_FEATURE_LDREX 0xf,__ARM_FEATURE_SIMD32";
const POWER: &str = "__powerpc__,__powerpc64__,__ppc__,__PPC__,__PPC64__,__POWERPC__,_ARCH_PPC,\
    _ARCH_PPC64,_ARCH_PWR8,_CALL_ELF 2,_CALL_LINUX,_LITTLE_ENDIAN,__ALTIVEC__,__VSX__,\
    __POWER8_VECTOR__,__STRUCT_PARM_ALIGN__ 16,__VEC__ 10206,__CRYPTO__,__NATURAL_ALIGNMENT__,\
    _ARCH_PPCGR,_ARCH_PPCSQ,_ARCH_PWR4,_ARCH_PWR5,_ARCH_PWR5X,_ARCH_PWR6,_ARCH_PWR7";

impl Definitions {
    pub(super) fn processor(&mut self, target: &Target, dialect: Dialect) {
        let arch = target.arch;
        match arch {
            Arch::X86_64 | Arch::X86 => self.x86(target, dialect),
            Arch::AArch64 => {
                self.list(AARCH64);
                self.list_if(
                    target.has_feature("neon"),
                    "__ARM_NEON,__ARM_FP 0xE,__ARM_NEON_FP 0xE",
                );
                self.list_if(target.os == Os::Darwin, "__arm64,__arm64__,__ARM_NEON__");
            }
            Arch::Arm => self.arm(target),
            Arch::RiscV32 | Arch::RiscV64 => self.riscv(target),
            Arch::LoongArch64 => self.loongarch(target),
            Arch::PowerPc64 => self.power(target),
            Arch::S390x => {
                self.list("__s390__,__s390x__,__zarch__,__LONG_DOUBLE_128__");
                self.list_if(target.has_feature("vector"), "__VX__");
            }
            Arch::Wasm32 => {
                self.list("__wasm,__wasm__,__wasm32,__wasm32__,__FLOAT128__");
                self.list_if(target.has_feature("simd128"), "__wasm_simd128__");
            }
            Arch::Igc => {}
        }
        self.list(match target.data_layout().big_endian {
            true => "__BYTE_ORDER__ __ORDER_BIG_ENDIAN__,__BIG_ENDIAN__",
            false => "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__,__LITTLE_ENDIAN__",
        });
        self.number(
            "__BIGGEST_ALIGNMENT__",
            match (arch, target.os) {
                (Arch::Arm | Arch::S390x, _) | (Arch::AArch64, Os::Darwin) => 8,
                (_, Os::Ps4 | Os::Ps5) => 32,
                _ => 16,
            },
        );
        let (constructive, destructive) = match arch {
            Arch::AArch64 => (64, 256),
            Arch::PowerPc64 => (128, 128),
            Arch::S390x => (256, 256),
            _ => (64, 64),
        };
        self.number("__GCC_CONSTRUCTIVE_SIZE", constructive);
        self.number("__GCC_DESTRUCTIVE_SIZE", destructive);
        self.atomics(target);
    }

    fn atomics(&mut self, target: &Target) {
        let widest = match target.arch {
            _ if is_embedded(target) => 0,
            Arch::RiscV32 => 4,
            _ => 8,
        };
        for size in [1, 2, 4, 8].into_iter().filter(|&size| size <= widest) {
            self.line(&["__GCC_HAVE_SYNC_COMPARE_AND_SWAP_", &size.to_string(), " 1"]);
        }
        let sizes = [
            ("INT", 4),
            ("LONG", target.long_size()),
            ("LLONG", 8),
            ("POINTER", target.pointer_size),
        ];
        for (name, size) in sizes.into_iter().filter(|_| !target.is_msvc()) {
            self.line(&[
                "__GCC_ATOMIC_",
                name,
                "_LOCK_FREE ",
                if size <= widest { "2" } else { "1" },
            ]);
        }
    }

    fn x86(&mut self, target: &Target, dialect: Dialect) {
        self.list(X86);
        if target.arch == Arch::X86 {
            self.list("__i386__,__i386,__i686__,__i686");
            self.list_if(dialect == Dialect::Gnu, "i386");
        } else {
            self.list("__x86_64__,__x86_64,__amd64__,__amd64");
        }
        self.list_if(target.simd() >= Simd::Sse, "__MMX__");
        self.list_if(target.arch == Arch::X86_64, "__FXSR__");
        self.list_if(target.has_float128(), "__SIZEOF_FLOAT128__ 16");
        self.list_if(target.has_float128() && !target.is_windows(), "__FLOAT128__");
        for (level, macros) in SIMD {
            self.list_if(level <= target.simd(), macros);
        }
    }

    fn arm(&mut self, target: &Target) {
        self.list(ARM);
        let name = target.triple().split('-').next().unwrap_or_default();
        let is_hard = target.float_abi != FloatAbi::Soft;
        // Debian's clang takes a bare `arm` for Armv7 with hard floats, and for Armv5 without.
        let version = name.chars().find_map(|digit| digit.to_digit(10));
        let version = version.unwrap_or(if is_hard { 7 } else { 5 });
        self.number("__ARM_ARCH", version.into());
        self.list_if(version == 7, ARMV7);
        self.list_if(name.starts_with("thumb"), "__thumb__");
        self.list_if(is_hard, "__ARM_PCS_VFP");
        self.list(if target.has_feature("fpregs") { "__ARM_FP 0xc" } else { "__SOFTFP__" });
        self.list_if(target.has_feature("neon"), "__ARM_NEON,__ARM_NEON__");
    }

    fn riscv(&mut self, target: &Target) {
        self.list("__riscv");
        self.number("__riscv_xlen", target.pointer_size * 8);
        self.list_if(target.has_feature("d"), "__riscv_flen 64");
        self.list_if(target.has_feature("f") && !target.has_feature("d"), "__riscv_flen 32");
        self.list_if(target.has_feature("v"), "__riscv_vector");
        self.list_if(is_embedded(target), "__riscv_abi_rve");
        self.line(&["__riscv_float_abi_", float_abi(target), " 1"]);
    }

    fn loongarch(&mut self, target: &Target) {
        self.list("__loongarch__,__loongarch64,__loongarch_lp64,__loongarch_grlen 64");
        self.list_if(target.float_abi != FloatAbi::Soft, "__loongarch_hard_float");
        self.list_if(target.has_feature("lsx"), "__loongarch_sx");
        self.list_if(target.has_feature("lasx"), "__loongarch_asx");
        self.line(&["__loongarch_", float_abi(target), "_float 1"]);
    }

    fn power(&mut self, target: &Target) {
        self.list(POWER);
        self.list_if(target.has_float128(), "__FLOAT128__");
        self.list_if(
            target.long_double != FloatFormat::Double,
            "__LONG_DOUBLE_128__,__LONGDOUBLE128",
        );
        self.list_if(target.long_double == FloatFormat::DoubleDouble, "__LONG_DOUBLE_IBM128__");
        self.list_if(target.long_double == FloatFormat::Quad, "__LONG_DOUBLE_IEEE128__");
    }
}

/// RISC-V's E variants, for which clang presumes no extension.
fn is_embedded(target: &Target) -> bool {
    matches!(target.abi_name, Some("ilp32e" | "lp64e"))
}

fn float_abi(target: &Target) -> &'static str {
    match target.float_abi {
        FloatAbi::Soft => "soft",
        FloatAbi::Single => "single",
        FloatAbi::Double => "double",
    }
}
