//! The macros that clang 22 predefines and headers test, and those of `-D` and `-U`.

use eightbyte_abi::{Env, FloatFormat, Os, Simd, Target};

use crate::platform::{Platform, wchar_bits};
use crate::{Dialect, Edition, MacroOption, Options, Standard};

/// Each entry is `NAME VALUE`, or `NAME` for the value 1.
const EVERYWHERE: &str = "__STDC__,__STDC_HOSTED__,__STDC_UTF_16__,__STDC_UTF_32__,__clang__,\
    __llvm__,__clang_major__ 22,__clang_minor__ 1,__clang_patchlevel__ 8,__GNUC__ 4,\
    __GNUC_MINOR__ 2,__GNUC_PATCHLEVEL__ 1,__VERSION__ \"Clang 22\",__DATE__ \"Jan  1 1970\",\
    __TIME__ \"00:00:00\",__x86_64__,__x86_64,__amd64__,__amd64,__MMX__,__FXSR__,__CHAR_BIT__ 8,\
    __ORDER_LITTLE_ENDIAN__ 1234,__ORDER_BIG_ENDIAN__ 4321,__ORDER_PDP_ENDIAN__ 3412,\
    __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__,__LITTLE_ENDIAN__,__NO_INLINE__,__NO_MATH_INLINES,\
    __FINITE_MATH_ONLY__ 0,__PRAGMA_REDEFINE_EXTNAME,__BITINT_MAXWIDTH__ 8388608,\
    __ATOMIC_RELAXED 0,__ATOMIC_CONSUME 1,__ATOMIC_ACQUIRE 2,__ATOMIC_RELEASE 3,\
    __ATOMIC_ACQ_REL 4,__ATOMIC_SEQ_CST 5,__GCC_ATOMIC_INT_LOCK_FREE 2,\
    __GCC_ATOMIC_LONG_LOCK_FREE 2,__GCC_ATOMIC_LLONG_LOCK_FREE 2,__GCC_ATOMIC_POINTER_LOCK_FREE 2,\
    __GCC_ATOMIC_TEST_AND_SET_TRUEVAL,__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1,\
    __GCC_HAVE_SYNC_COMPARE_AND_SWAP_2,__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4,\
    __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8,__GCC_DESTRUCTIVE_SIZE 64,__GCC_CONSTRUCTIVE_SIZE 64,\
    __SIZEOF_SHORT__ 2,__SIZEOF_INT__ 4,__SIZEOF_LONG_LONG__ 8,__SIZEOF_INT128__ 16,\
    __SIZEOF_FLOAT__ 4,__SIZEOF_DOUBLE__ 8,__SIZEOF_WINT_T__ 4,__SCHAR_MAX__ 127,\
    __SHRT_MAX__ 32767,__INT_MAX__ 2147483647,__LONG_LONG_MAX__ 9223372036854775807LL,\
    __SHRT_WIDTH__ 16,__INT_WIDTH__ 32,__LLONG_WIDTH__ 64,__INTMAX_WIDTH__ 64,\
    __SIG_ATOMIC_MAX__ 2147483647,__CHAR16_TYPE__ unsigned short,__CHAR32_TYPE__ unsigned int,\
    __FLT_RADIX__ 2,__DECIMAL_DIG__ __LDBL_DECIMAL_DIG__,__FLT16_MANT_DIG__ 11,\
    __FLT16_MAX__ 6.5504e+4F16,__SEG_FS,__SEG_GS,__seg_fs __attribute__((address_space(257))),\
    __seg_gs __attribute__((address_space(256)))";
const MACOS: &str = "__APPLE__,__MACH__,__APPLE_CC__ 6000,__BLOCKS__,__STDC_NO_THREADS__,\
    __nonnull _Nonnull,__nullable _Nullable,__null_unspecified _Null_unspecified,TARGET_OS_MAC,\
    TARGET_OS_UNIX 0,TARGET_OS_LINUX 0,TARGET_OS_WIN32 0,TARGET_OS_WINDOWS 0";
const PLAYSTATION: &str = "__SCE__,__FreeBSD__ 9,__STDC_NO_COMPLEX__,__STDC_NO_THREADS__,\
    __WCHAR_UNSIGNED__,__unix";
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

/// An integer type's spelling, greatest value and constant suffix.
type Integer = [&'static str; 3];
const INT: [Integer; 2] = [["int", "2147483647", ""], ["unsigned int", "4294967295", "U"]];
const LONG: [Integer; 2] =
    [["long int", "9223372036854775807", "L"], ["long unsigned int", "18446744073709551615", "UL"]];
const LONG_LONG: [Integer; 2] = [
    ["long long int", "9223372036854775807", "LL"],
    ["long long unsigned int", "18446744073709551615", "ULL"],
];
const CHAR: [Integer; 2] = [["signed char", "127", ""], ["unsigned char", "255", ""]];
const SHORT: [Integer; 2] = [["short", "32767", ""], ["unsigned short", "65535", ""]];

const FLOAT_FACTS: &str = "MANT_DIG DIG DECIMAL_DIG MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP";
const FLOAT_LIMITS: [&str; 3] = ["EPSILON", "MIN", "MAX"];

struct Definitions(String);

impl Definitions {
    fn line(&mut self, parts: &[&str]) {
        self.0.push_str("\n#define ");
        self.0.extend(parts.iter().copied());
    }

    fn list(&mut self, entries: &str) {
        for entry in entries.split(',') {
            self.line(&[entry, if entry.contains(' ') { "" } else { " 1" }]);
        }
    }

    fn integer(&mut self, sign: &str, name: &str, [spelling, most, suffix]: Integer) {
        self.line(&["__", sign, name, "_TYPE__ ", spelling]);
        self.line(&["__", sign, name, "_MAX__ ", most, suffix]);
    }

    fn integers(&mut self, target: &Target) {
        let (platform, wide) = (Platform::of(target), target.pointer_size == 8);
        let word = if wide { LONG } else { INT };
        let int64 = if platform.is_among("xydo") { LONG_LONG } else { LONG };
        let intmax = if platform.is_among("xyo") { LONG_LONG } else { LONG };
        for (index, sign) in ["INT", "UINT"].into_iter().enumerate() {
            for (bits, pair) in [("8", CHAR), ("16", SHORT), ("32", INT), ("64", int64)] {
                self.integer(sign, bits, pair[index]);
                let least = if bits == "64" && platform == Platform::OpenBsd { LONG } else { pair };
                for kind in ["_LEAST", "_FAST"] {
                    self.integer(&[sign, kind].concat(), bits, least[index]);
                }
                self.constant_macro(sign, bits, pair[index][2]);
            }
            self.integer(sign, "PTR", word[index]);
            self.integer(sign, "MAX", intmax[index]);
            self.constant_macro(sign, "MAX", intmax[index][2]);
        }
        self.integer("", "PTRDIFF", word[0]);
        self.integer("", "SIZE", word[1]);
        self.integer("", "WCHAR", if wchar_bits(target) == 16 { SHORT[1] } else { INT[0] });
        self.integer("", "WINT", INT[usize::from(target.os == Os::Linux)]);
        self.line(&["__LONG_MAX__ ", word[0][1], "L"]);
        self.list(if wide { "__LP64__,_LP64" } else { "__ILP32__,_ILP32" });
        for name in ["LONG", "POINTER", "SIZE_T", "PTRDIFF_T"] {
            self.line(&["__SIZEOF_", name, if wide { "__ 8" } else { "__ 4" }]);
        }
        for name in ["LONG", "POINTER", "SIZE", "PTRDIFF", "INTPTR", "UINTPTR"] {
            self.line(&["__", name, if wide { "_WIDTH__ 64" } else { "_WIDTH__ 32" }]);
        }
        self.list(match wchar_bits(target) {
            16 => "__SIZEOF_WCHAR_T__ 2,__WCHAR_WIDTH__ 16",
            _ => "__SIZEOF_WCHAR_T__ 4,__WCHAR_WIDTH__ 32",
        });
    }

    fn constant_macro(&mut self, sign: &str, name: &str, suffix: &str) {
        self.line(&["__", sign, name, "_C_SUFFIX__ ", suffix]);
        self.line(&[
            "__",
            sign,
            name,
            "_C(c) c",
            if suffix.is_empty() { "" } else { "##" },
            suffix,
        ]);
    }

    fn float(&mut self, name: &str, format: FloatFormat, suffix: &str) {
        let (facts, limits) = match format {
            FloatFormat::Single => {
                ("24 6 9 (-125) 128 (-37) 38", "1.19209290e-7 1.17549435e-38 3.40282347e+38")
            }
            FloatFormat::X87 => (
                "64 18 21 (-16381) 16384 (-4931) 4932",
                "1.08420217248550443401e-19 3.36210314311209350626e-4932 \
                 1.18973149535723176502e+4932",
            ),
            FloatFormat::Quad => (
                "113 33 36 (-16381) 16384 (-4931) 4932",
                "1.92592994438723585305597794258492732e-34 \
                 3.36210314311209350626267781732175260e-4932 \
                 1.18973149535723176508575932662800702e+4932",
            ),
            _ => (
                "53 15 17 (-1021) 1024 (-307) 308",
                "2.2204460492503131e-16 2.2250738585072014e-308 1.7976931348623157e+308",
            ),
        };
        for (fact, value) in FLOAT_FACTS.split(' ').zip(facts.split(' ')) {
            self.line(&["__", name, "_", fact, "__ ", value]);
        }
        for (limit, value) in FLOAT_LIMITS.into_iter().zip(limits.split(' ')) {
            self.line(&["__", name, "_", limit, "__ ", value, suffix]);
        }
    }

    fn floats(&mut self, target: &Target) {
        self.float("FLT", FloatFormat::Single, "F");
        self.float("DBL", FloatFormat::Double, "");
        self.float("LDBL", target.long_double, "L");
        let narrow = target.long_double == FloatFormat::Double;
        self.line(&["__SIZEOF_LONG_DOUBLE__ ", if narrow { "8" } else { "16" }]);
        if target.has_float128() {
            self.list("__FLOAT128__,__SIZEOF_FLOAT128__ 16");
        }
    }

    fn system(&mut self, target: &Target, dialect: Dialect) {
        let darwin = target.os == Os::Darwin;
        self.line(&["__USER_LABEL_PREFIX__ ", if darwin { "_" } else { "" }]);
        self.line(&["__BIGGEST_ALIGNMENT__ ", if target.is_playstation() { "32" } else { "16" }]);
        match target.os {
            Os::Darwin => return self.darwin(target),
            Os::Windows | Os::Wasi | Os::Emscripten => return,
            Os::None => return self.list("__ELF__"),
            Os::Linux => self.linux(target, dialect),
            Os::FreeBsd => {
                self.line(&[
                    "__FreeBSD__ ",
                    &version(target, "freebsd").map_or(8, |v| v[0]).to_string(),
                ]);
                self.list("__unix");
            }
            Os::NetBsd => return self.list("__NetBSD__,__ELF__,__unix__"),
            Os::OpenBsd => self.list("__OpenBSD__,__unix"),
            Os::Ps4 | Os::Ps5 => {
                self.list(PLAYSTATION);
                self.list(if target.os == Os::Ps4 { "__ORBIS__" } else { "__PROSPERO__" });
            }
        }
        self.list(if dialect == Dialect::Gnu {
            "__ELF__,__unix__,unix"
        } else {
            "__ELF__,__unix__"
        });
    }

    fn linux(&mut self, target: &Target, dialect: Dialect) {
        self.list("__linux__,__linux,__unix,__WINT_UNSIGNED__,__PIC__ 2,__pic__ 2");
        self.list(if target.env == Env::Android { "__ANDROID__" } else { "__gnu_linux__" });
        if dialect == Dialect::Gnu {
            self.list("linux");
        }
        if let Some([level, ..]) = version(target, "android") {
            self.line(&["__ANDROID_MIN_SDK_VERSION__ ", &level.to_string()]);
            self.list("__ANDROID_API__ __ANDROID_MIN_SDK_VERSION__");
        }
    }

    fn darwin(&mut self, target: &Target) {
        self.list(MACOS);
        let mobile = ["ios", "tvos"].iter().any(|system| target.triple().contains(system));
        self.list(if mobile {
            "TARGET_OS_OSX 0,TARGET_OS_IPHONE"
        } else {
            "TARGET_OS_OSX,TARGET_OS_IPHONE 0"
        });
        let from_kernel = |[major, ..]: [u32; 3]| match major {
            ..20 => [10, major.saturating_sub(4), 0],
            20..25 => [major - 9, 0, 0],
            _ => [major + 1, 0, 0],
        };
        let given = version(target, "macosx").or_else(|| version(target, "macos"));
        let release = given.or(version(target, "darwin").map(from_kernel)).unwrap_or([10, 4, 0]);
        // From 10.12 on, the oldest Mac has a Penryn.
        if release >= [10, 12, 0] && target.simd() == Simd::Ssse3 {
            self.list("__SSE4_1__");
        }
        let number = match release {
            [10, minor @ ..10, patch] => format!("10{minor}{}", patch.min(9)),
            [major, minor, patch] => format!("{major}{minor:02}{patch:02}"),
        };
        if !mobile {
            self.line(&["__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ ", &number]);
        }
    }
}

/// The numbers after `system` in the triple.
fn version(target: &Target, system: &str) -> Option<[u32; 3]> {
    let digits = target.triple().split('-').find_map(|part| part.strip_prefix(system))?;
    let mut parts = digits.split('.').map(|part| part.parse::<u16>().ok().map(u32::from));
    Some([parts.next()??, parts.next().flatten().unwrap_or(0), parts.next().flatten().unwrap_or(0)])
}

pub fn predefined_macros(target: &Target, standard: Standard) -> String {
    let mut definitions = Definitions(String::with_capacity(12 << 10));
    definitions.list(EVERYWHERE);
    definitions.integers(target);
    definitions.floats(target);
    definitions.system(target, standard.dialect);
    for (_, macros) in SIMD.into_iter().filter(|&(level, _)| level <= target.simd()) {
        definitions.list(macros);
    }
    if let Some(version) = standard.version() {
        definitions.line(&["__STDC_VERSION__ ", version]);
    }
    let old = standard.edition < Edition::C99;
    definitions.list(if old { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" });
    if standard.dialect == Dialect::Iso {
        definitions.list("__STRICT_ANSI__");
    }
    definitions.0
}

pub fn command_line(options: &Options) -> String {
    let mut text = String::new();
    for option in &options.macros {
        let line = match option {
            MacroOption::Undefine(name) => format!("#undef {name}"),
            MacroOption::Define(definition) => {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                format!("#define {name} {value}")
            }
        };
        // The empty line keeps a value that ends in a backslash from swallowing the next option.
        text.extend([line.lines().next().unwrap_or(""), "\n\n"]);
    }
    text
}
