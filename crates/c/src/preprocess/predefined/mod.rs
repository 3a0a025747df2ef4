//! The macros that clang 22 predefines and headers test, and those of `-D` and `-U`.

mod processor;
mod system;

use eightbyte_abi::{Arch, Compiler, Float, FloatFormat, Int, Os, Target};

use crate::platform::{Platform, wchar_bits};
use crate::{Dialect, Edition, MacroOption, Options, Standard};

/// Each entry is `NAME VALUE`, or `NAME` for the value 1.
const EVERYWHERE: &str = "__STDC_HOSTED__,__STDC_UTF_16__,__STDC_UTF_32__,\
    __DATE__ \"Jan  1 1970\",__TIME__ \"00:00:00\",__CHAR_BIT__ 8,\
    __ORDER_LITTLE_ENDIAN__ 1234,__ORDER_BIG_ENDIAN__ 4321,__ORDER_PDP_ENDIAN__ 3412,\
    __NO_INLINE__,__FINITE_MATH_ONLY__ 0,__PRAGMA_REDEFINE_EXTNAME,\
    __ATOMIC_RELAXED 0,__ATOMIC_CONSUME 1,__ATOMIC_ACQUIRE 2,__ATOMIC_RELEASE 3,\
    __ATOMIC_ACQ_REL 4,__ATOMIC_SEQ_CST 5,\
    __SIZEOF_SHORT__ 2,__SIZEOF_INT__ 4,__SIZEOF_LONG_LONG__ 8,\
    __SIZEOF_FLOAT__ 4,__SIZEOF_DOUBLE__ 8,__SCHAR_MAX__ 127,\
    __SHRT_MAX__ 32767,__INT_MAX__ 2147483647,__LONG_LONG_MAX__ 9223372036854775807LL,\
    __SHRT_WIDTH__ 16,__INT_WIDTH__ 32,__LLONG_WIDTH__ 64,__INTMAX_WIDTH__ 64,\
    __CHAR16_TYPE__ unsigned short,__CHAR32_TYPE__ unsigned int,\
    __FLT_RADIX__ 2,__DECIMAL_DIG__ __LDBL_DECIMAL_DIG__";
const CLANG: &str = "__clang__,__llvm__,__clang_major__ 22,__clang_minor__ 1,\
    __clang_patchlevel__ 8,__VERSION__ \"Clang 22\"";
const CLANG_AS_GCC: &str = "__GNUC__ 4,__GNUC_MINOR__ 2,__GNUC_PATCHLEVEL__ 1";
const GCC: &str = "__GNUC__ 12,__GNUC_MINOR__ 2,__GNUC_PATCHLEVEL__ 0,__VERSION__ \"12.2.0\"";
/// Clang leaves these out where it stands in for MSVC.
const GNU: &str = "__STDC__,__GCC_ATOMIC_TEST_AND_SET_TRUEVAL";

/// An integer type's spelling, greatest value and constant suffix.
type Integer = [&'static str; 3];
const INT: [Integer; 2] = [["int", "2147483647", ""], ["unsigned int", "4294967295", "U"]];
const LONG: [Integer; 2] =
    [["long int", "9223372036854775807", "L"], ["long unsigned int", "18446744073709551615", "UL"]];
const NARROW_LONG: [Integer; 2] =
    [["long int", "2147483647", "L"], ["long unsigned int", "4294967295", "UL"]];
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

    fn list_if(&mut self, condition: bool, entries: &str) {
        if condition {
            self.list(entries);
        }
    }

    fn number(&mut self, name: &str, value: u64) {
        self.line(&[name, " ", &value.to_string()]);
    }

    fn integer(&mut self, sign: &str, name: &str, [spelling, most, suffix]: Integer) {
        self.line(&["__", sign, name, "_TYPE__ ", spelling]);
        self.line(&["__", sign, name, "_MAX__ ", most, suffix]);
    }

    fn integers(&mut self, target: &Target) {
        let (platform, wide) = (Platform::of(target), target.pointer_size == 8);
        let long = if target.long_size() == 8 { LONG } else { NARROW_LONG };
        let word = match (wide, target.long_size()) {
            (true, 4) => LONG_LONG,
            (false, _) if target.arch != Arch::Wasm32 => INT,
            _ => long,
        };
        let intmax = if long == LONG && !platform.is_among("o") { LONG } else { LONG_LONG };
        let int64 = if platform.is_among("d") { LONG_LONG } else { intmax };
        for (index, sign) in ["INT", "UINT"].into_iter().enumerate() {
            for (bits, pair) in [("8", CHAR), ("16", SHORT), ("32", INT), ("64", int64)] {
                self.integer(sign, bits, pair[index]);
                let least = if bits == "64" && platform.is_among("o") { LONG } else { pair };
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
        let wchar = match target.wchar() {
            Int::UnsignedShort => SHORT[1],
            int => INT[usize::from(int == Int::UnsignedInt)],
        };
        self.integer("", "WCHAR", wchar);
        let wint =
            if target.is_windows() { SHORT[1] } else { INT[usize::from(target.os == Os::Linux)] };
        self.integer("", "WINT", wint);
        self.line(&["__SIZEOF_WINT_T__ ", if target.is_windows() { "2" } else { "4" }]);
        self.line(&[
            "__SIG_ATOMIC_MAX__ 2147483647",
            if target.arch == Arch::Wasm32 { "L" } else { "" },
        ]);
        self.line(&["__LONG_MAX__ ", long[0][1], "L"]);
        self.list(if long == LONG {
            "__SIZEOF_LONG__ 8,__LONG_WIDTH__ 64"
        } else {
            "__SIZEOF_LONG__ 4,__LONG_WIDTH__ 32"
        });
        self.list_if(long == LONG, "__LP64__,_LP64");
        self.list_if(!wide, "__ILP32__,_ILP32");
        self.list_if(!target.char_is_signed, "__CHAR_UNSIGNED__");
        self.list_if(target.wchar() != Int::Int, "__WCHAR_UNSIGNED__");
        self.list_if(target.has_int128(), "__SIZEOF_INT128__ 16");
        for name in ["POINTER", "SIZE_T", "PTRDIFF_T"] {
            self.line(&["__SIZEOF_", name, if wide { "__ 8" } else { "__ 4" }]);
        }
        for name in ["POINTER", "SIZE", "PTRDIFF", "INTPTR", "UINTPTR"] {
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
            FloatFormat::DoubleDouble => (
                "106 31 33 (-968) 1024 (-291) 308",
                "4.94065645841246544176568792868221e-324 2.00416836000897277799610805135016e-292 \
                 1.79769313486231580793728971405301e+308",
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
        self.number(
            "__SIZEOF_LONG_DOUBLE__",
            match (target.long_double, target.arch) {
                (FloatFormat::Double, _) => 8,
                (FloatFormat::X87, Arch::X86) => 12,
                _ => 16,
            },
        );
        self.list_if(
            target.has_float(Float::Float16),
            "__FLT16_MANT_DIG__ 11,__FLT16_MAX__ 6.5504e+4F16",
        );
    }
}

pub fn predefined_macros(target: &Target, standard: Standard) -> String {
    let mut definitions = Definitions(String::with_capacity(12 << 10));
    definitions.list(EVERYWHERE);
    definitions.list_if(!target.is_msvc(), GNU);
    if target.compiler == Compiler::Gcc {
        definitions.list(GCC);
    } else {
        definitions.list(CLANG);
        definitions.list_if(!target.is_msvc(), CLANG_AS_GCC);
        definitions.number("__BITINT_MAXWIDTH__", target.widest_bit_int().into());
    }
    definitions.integers(target);
    definitions.floats(target);
    definitions.processor(target, standard.dialect);
    definitions.system(target, standard.dialect);
    if let Some(version) = standard.version() {
        definitions.line(&["__STDC_VERSION__ ", version]);
    }
    let old = standard.edition < Edition::C99;
    definitions.list_if(
        !target.is_msvc(),
        if old { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" },
    );
    if standard.dialect == Dialect::Iso && !target.is_msvc() {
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
