//! Macros that the preprocessor computes: `__LINE__`, `_Pragma`, the `__has_` tests and their kin.

use super::Preprocessor;
use super::define::Body;
use super::include::Search;
use crate::names::listed;
use crate::platform::Platform;
use crate::token::{Kind, Token};
use crate::{Edition, vocabulary};

#[derive(Clone, Copy)]
pub enum Special {
    File,
    Line,
    Counter,
    IncludeLevel,
    Pragma,
    MicrosoftPragma,
    HasInclude(Search),
    /// A test of the word in its parentheses.
    Has(Test),
}

#[derive(Clone, Copy)]
pub enum Test {
    Attribute,
    StandardAttribute,
    Declspec,
    Builtin,
    Feature,
    Extension,
    Identifier,
    Architecture,
    System,
    Always,
    Never,
}

const SPECIAL_MACROS: &[(&str, Special)] = &[
    ("__FILE__", Special::File),
    ("__LINE__", Special::Line),
    ("__COUNTER__", Special::Counter),
    ("__INCLUDE_LEVEL__", Special::IncludeLevel),
    ("_Pragma", Special::Pragma),
    ("__pragma", Special::MicrosoftPragma),
    ("__has_include", Special::HasInclude(Search::First)),
    ("__has_include_next", Special::HasInclude(Search::Next)),
    ("__has_embed", Special::Has(Test::Never)),
    ("__has_attribute", Special::Has(Test::Attribute)),
    ("__has_c_attribute", Special::Has(Test::StandardAttribute)),
    ("__has_declspec_attribute", Special::Has(Test::Declspec)),
    ("__has_builtin", Special::Has(Test::Builtin)),
    ("__has_constexpr_builtin", Special::Has(Test::Never)),
    ("__has_feature", Special::Has(Test::Feature)),
    ("__has_extension", Special::Has(Test::Extension)),
    ("__has_warning", Special::Has(Test::Always)),
    ("__is_identifier", Special::Has(Test::Identifier)),
    ("__is_target_arch", Special::Has(Test::Architecture)),
    ("__is_target_os", Special::Has(Test::System)),
    ("__is_target_vendor", Special::Has(Test::System)),
    ("__is_target_environment", Special::Has(Test::System)),
    ("__building_module", Special::Has(Test::Never)),
];

const C11_FEATURES: &str =
    "c_alignas c_alignof c_atomic c_generic_selections c_static_assert c_thread_local";
const FEATURES: &str = "attribute_analyzer_noreturn attribute_availability \
    attribute_availability_with_message attribute_cf_returns_retained \
    attribute_cf_returns_not_retained attribute_cf_consumed attribute_deprecated_with_message \
    attribute_deprecated_with_replacement attribute_ext_vector_type attribute_overloadable \
    attribute_unavailable_with_message attribute_unused_on_fields enumerator_attributes \
    nullability nullability_on_arrays assume_nonnull tls";
const EXTENSIONS: &str = "c_attributes c_countof c_fixed_enum cxx_fixed_enum cxx_binary_literals \
    gnu_asm overloadable_unmarked pragma_clang_attribute_namespaces";
const DECLSPECS: &str = "align allocator deprecated dllexport dllimport empty_bases naked noalias \
    noinline noreturn nothrow novtable property restrict selectany thread uuid";
/// GCC's, which headers test for and clang lacks.
const ABSENT_BUILTINS: &str = "__builtin_va_arg_pack __builtin_va_arg_pack_len __builtin_shuffle \
    __builtin_tgmath __builtin_has_attribute __builtin_speculation_safe_value \
    __builtin_add_overflow_p __builtin_sub_overflow_p __builtin_mul_overflow_p \
    __builtin_is_constant_evaluated __builtin_bswap128";

impl Preprocessor<'_> {
    pub(super) fn define_special_macros(&mut self) {
        self.macros.variadic_names =
            ["__VA_ARGS__", "__VA_OPT__"].map(|name| self.out.names.intern(name));
        let in_cxx =
            self.extension.map(|_| ("__has_cpp_attribute", Special::Has(Test::StandardAttribute)));
        for (name, special) in SPECIAL_MACROS.iter().copied().chain(in_cxx) {
            let name = self.out.names.intern(name);
            self.set_macro(name, Body::Special(special), None);
        }
    }

    /// The token that a computed macro stands for, if it leaves one.
    pub(super) fn special(&mut self, special: Special, name: Token) -> Option<Token> {
        let value = match special {
            Special::File => {
                let path = &self.out.sources[self.frame.lexer.file as usize].name;
                let text = format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""));
                return Some(name.becomes(Kind::String, self.out.names.intern(&text)));
            }
            Special::Line => self.line_number(),
            Special::Counter => {
                self.counter += 1;
                (self.counter - 1).into()
            }
            Special::IncludeLevel => self.outer.len() as u64,
            // In a macro's argument, a pragma waits until it has its place in the replacement.
            Special::Pragma | Special::MicrosoftPragma if self.depth > 0 => return Some(name),
            _ if !self.take_parenthesis() => return Some(name),
            _ => return self.special_call(special, name),
        };
        Some(self.number(name, value))
    }

    fn special_call(&mut self, special: Special, name: Token) -> Option<Token> {
        let mut operand = Vec::new();
        self.until_parenthesis(name, &mut operand, |_| {})?;
        let value = match special {
            Special::HasInclude(search) => self.has_include(name, &operand, search).into(),
            Special::Has(test @ (Test::Attribute | Test::StandardAttribute)) => {
                let operand = self.expand_list(name, &operand);
                self.has(test, &operand)
            }
            Special::Has(test) => self.has(test, &operand),
            Special::MicrosoftPragma => {
                self.pragma(name, &operand);
                return None;
            }
            _ => {
                self.pragma_operator(name, &operand);
                return None;
            }
        };
        Some(self.number(name, value))
    }

    fn number(&mut self, site: Token, value: u64) -> Token {
        site.becomes(Kind::Number, self.out.names.intern(&value.to_string()))
    }

    fn line_number(&mut self) -> u64 {
        let (lexer, (from, line)) = (self.frame.lexer, self.frame.line);
        let text = self.out.sources[lexer.file as usize].text.as_bytes();
        let newlines = memchr::memchr_iter(b'\n', &text[from..lexer.position]).count();
        self.frame.line = (lexer.position, line.wrapping_add(newlines as u64));
        self.frame.line.1
    }

    fn has(&self, test: Test, operand: &[Token]) -> u64 {
        let Some(&last) = operand.last() else { return 0 };
        let word = vocabulary::bare(self.spelling(last));
        let (platform, edition) = (Platform::of(self.target), self.options.standard.edition);
        let feature = || listed(FEATURES, word) || (word == "blocks" && platform.is_among("d"));
        u64::from(match test {
            Test::StandardAttribute if operand.len() == 1 => {
                let is_own = word == "no_unique_address"
                    && self.extension.is_some()
                    && !self.target.is_msvc();
                return if is_own { 201_803 } else { standard_attribute_version(word) };
            }
            Test::StandardAttribute if word == "no_unique_address" => self.target.is_msvc(),
            Test::Attribute | Test::StandardAttribute => {
                vocabulary::clang_has_attribute(word, self.target)
            }
            Test::Declspec => self.target.is_windows() && listed(DECLSPECS, word),
            Test::Builtin => {
                let name = self.spelling(last);
                let families =
                    ["__builtin_", "__sync_", "__atomic_", "__c11_atomic_", "__is_target"];
                families.iter().any(|family| name.starts_with(family))
                    && !listed(ABSENT_BUILTINS, name)
            }
            Test::Feature | Test::Extension
                if self.extension.is_some() && word.starts_with("cxx_") =>
            {
                edition >= Edition::Cxx11 || listed("cxx_exceptions cxx_rtti", word)
            }
            Test::Feature if self.extension.is_some() => {
                feature() || word.starts_with("is_") || word.starts_with("has_")
            }
            Test::Feature => feature() || (edition >= Edition::C11 && listed(C11_FEATURES, word)),
            Test::Extension => feature() || listed(C11_FEATURES, word) || listed(EXTENSIONS, word),
            Test::Identifier => {
                last.is_name()
                    || !self.target.is_msvc() && vocabulary::is_microsofts(self.spelling(last))
            }
            Test::Architecture => platform.arch_names().contains(&word),
            Test::System => {
                let unversioned = |part: &'_ str| {
                    part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == word
                };
                self.target.triple().split('-').any(|part| part == word || unversioned(part))
                    || (platform.is_among("d") && listed("darwin macos", word))
            }
            Test::Always => true,
            Test::Never => false,
        })
    }
}

fn standard_attribute_version(name: &str) -> u64 {
    match name {
        "deprecated" => 201_904,
        "fallthrough" => 201_910,
        "nodiscard" => 202_003,
        "maybe_unused" => 202_106,
        "noreturn" | "_Noreturn" => 202_202,
        _ => 0,
    }
}
