//! Interned spellings. Keywords are interned first, so telling one is a comparison of numbers.

use eightbyte_abi::Symbol;

use crate::Standard;
use crate::token::Token;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

impl Name {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn symbol(self) -> Symbol {
        Symbol(self.0)
    }

    pub fn soft_word(self) -> Option<&'static str> {
        SOFT_WORDS
            .get(self.index().wrapping_sub(SPELLINGS.len()))
            .map(|word| word.trim_end_matches('-'))
    }

    #[inline]
    pub fn is_soft_word(self) -> bool {
        self.index().wrapping_sub(SPELLINGS.len()) < SOFT_WORDS.len()
    }

    /// Whether it is neither a keyword nor a soft word.
    #[inline]
    pub fn is_ordinary(self) -> bool {
        self.index() >= SPELLINGS.len() + SOFT_WORDS.len()
    }

    pub fn keyword(self) -> Option<Keyword> {
        KEYWORDS.get(self.index()).copied()
    }
}

macro_rules! keywords {
    ($($(#[$doc:meta])* $keyword:ident: $($text:literal)+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword { $($(#[$doc])* $keyword,)* }
        const KEYWORDS: &[Keyword] = &[$($({ let _ = $text; Keyword::$keyword },)+)*];
        const SPELLINGS: &[&str] = &[$($($text,)+)*];
    };
}

// C23's new keywords are absent: older headers use `bool` or `alignas` as names of their own, so
// the parser gives them their meaning only where nothing declares them. A spelling that ends in `+`
// is a keyword in C++ only, and one that ends in `-` in C only.
keywords! {
    Void: "void";
    Bool: "_Bool" "bool+";
    Char: "char" "__int8";
    Short: "short" "__int16";
    Int: "int" "__int32";
    Long: "long";
    Int64: "__int64";
    Int128: "__int128";
    BitInt: "_BitInt" "_ExtInt";
    Signed: "signed" "__signed" "__signed__";
    Unsigned: "unsigned";
    Float: "float";
    Double: "double";
    Fp16: "__fp16";
    Float16: "_Float16";
    BFloat16: "__bf16";
    Float128: "__float128";
    Complex: "_Complex" "__complex" "__complex__";
    Ibm128: "__ibm128";
    /// Types that clang does not have.
    Unsupported: "_Decimal32" "_Decimal64" "_Decimal128" "_Imaginary";
    Struct: "struct";
    Union: "union";
    Enum: "enum";
    Typeof: "typeof" "__typeof" "__typeof__";
    TypeofUnqual: "typeof_unqual-" "__typeof_unqual" "__typeof_unqual__";
    AutoType: "__auto_type";
    Atomic: "_Atomic";
    Const: "const" "__const" "__const__";
    Volatile: "volatile" "__volatile" "__volatile__";
    Restrict: "restrict-" "__restrict" "__restrict__";
    /// Qualifiers and specifiers that have no bearing on a call.
    Inert: "_Nonnull" "_Nullable" "_Nullable_result"
        "_Null_unspecified" "__unaligned" "__w64" "_Noreturn" "register";
    ThreadLocal: "_Thread_local" "__thread" "thread_local+";
    Extension: "__extension__";
    Typedef: "typedef";
    Extern: "extern" "__private_extern__";
    Static: "static";
    Auto: "auto";
    Inline: "inline" "__inline" "__inline__" "__forceinline";
    Alignas: "_Alignas" "alignas+";
    Attribute: "__attribute__" "__attribute";
    Declspec: "__declspec";
    /// Keywords that mean the attribute of the same name.
    AttributeWord: "__cdecl" "__stdcall" "__fastcall" "__thiscall" "__pascal" "__vectorcall"
        "__regcall" "__ptr32" "__ptr64" "__sptr" "__uptr";
    Asm: "asm" "__asm" "__asm__";
    StaticAssert: "_Static_assert" "static_assert+";
    Sizeof: "sizeof";
    Alignof: "_Alignof" "__alignof" "__alignof__";
    Generic: "_Generic";
    Statement: "if" "else" "for" "while" "do" "switch" "case" "default" "return" "break" "continue"
        "goto";
    Class: "class+";
    Typename: "typename+";
    Decltype: "decltype+" "__decltype+";
    Namespace: "namespace+";
    Template: "template+";
    Using: "using+";
    Access: "public+" "protected+" "private+";
    Operator: "operator+";
    Virtual: "virtual+";
    Friend: "friend+";
    Explicit: "explicit+";
    Mutable: "mutable+";
    Constexpr: "constexpr+" "constinit+";
    Consteval: "consteval+";
    Noexcept: "noexcept+";
    Throw: "throw+";
}

/// Names that are specifiers or attributes wherever nothing declares them. They are interned after
/// the keywords, so that the parser need not look at the text of any other name.
const SOFT_WORDS: [&str; 18] = [
    "constexpr-",
    "thread_local-",
    "noreturn-",
    "complex-",
    "static_assert-",
    "alignas-",
    "WINAPI",
    "WINAPIV",
    "CALLBACK",
    "APIENTRY",
    "NTAPI",
    "STDMETHODCALLTYPE",
    "EFIAPI",
    "_stdcall",
    "_cdecl",
    "_fastcall",
    "__packed",
    "__aligned",
];

/// The unit's names while it is preprocessed, with the macro that each stands for.
pub struct Names {
    pub symbols: eightbyte_abi::Names,
    /// By name, one more than the number of its macro; 0 or absent for none.
    macros: Vec<u32>,
}

impl Names {
    pub fn new(standard: Standard, source_bytes: usize) -> Self {
        // The other language's words keep their mark, and so their place, but no token can spell them.
        let mark = if standard.is_cxx() { '+' } else { '-' };
        let mut symbols = eightbyte_abi::Names::default();
        symbols.reserve((source_bytes / 64).clamp(2048, 1 << 16));
        for spelling in SPELLINGS.iter().chain(&SOFT_WORDS) {
            symbols.intern(spelling.trim_end_matches(mark));
        }
        Self { symbols, macros: Vec::new() }
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> Name {
        Name(self.symbols.intern(text).0)
    }

    pub fn text(&self, name: Name) -> &str {
        self.symbols.get(name.symbol())
    }

    pub fn spelling(&self, token: Token) -> &str {
        token.spelling(&self.symbols)
    }

    #[inline]
    pub fn macro_of(&self, name: Name) -> Option<usize> {
        (*self.macros.get(name.index())? as usize).checked_sub(1)
    }

    /// Undefines every macro but those whose names are reserved.
    pub fn keep_reserved_macros(&mut self) {
        for (index, entry) in (0..).zip(&mut self.macros) {
            if *entry != 0 && !self.symbols.get(Symbol(index)).starts_with('_') {
                *entry = 0;
            }
        }
    }

    pub fn set_macro(&mut self, name: Name, index: Option<usize>) {
        *slot(&mut self.macros, name) = index.map_or(0, |index| index as u32 + 1);
    }
}

/// The entry for `name` in a table that grows as names are added.
#[inline]
pub fn slot<T: Default + Clone>(table: &mut Vec<T>, name: Name) -> &mut T {
    if table.len() <= name.index() {
        table.resize(name.index() + 256, T::default());
    }
    &mut table[name.index()]
}

/// Whether `word` is in a list of words that spaces separate.
pub fn listed(list: &str, word: &str) -> bool {
    // Searching is quicker than splitting, and rules out most words.
    list.contains(word)
        && list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry == word.as_bytes())
}
