//! Attributes of values and of functions.

use eightbyte_report::Span;

use super::cursor::{Cursor, Parsed};
use super::lexer::{Kind, number_of, span};
use super::types::{Ty, TypeTable};

/// LLVM splits a vector argument that is wider than this attribute allows.
pub(crate) const VECTOR_WIDTH: &str = "\"min-legal-vector-width\"";

/// The attributes of a value that bear on how it travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    Sret,
    Byval,
    Byref,
    /// `inalloca` or `preallocated`.
    InAlloca,
    SignExt,
    ZeroExt,
    Nest,
    /// `swiftself`, `swiftasync` or `swifterror`.
    Swift,
    NoUndef,
    InReg,
    NoExt,
    DeadOnReturn,
}

impl Flag {
    fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "noundef" => Self::NoUndef,
            "sret" => Self::Sret,
            "byval" => Self::Byval,
            "byref" => Self::Byref,
            "inalloca" | "preallocated" => Self::InAlloca,
            "signext" => Self::SignExt,
            "zeroext" => Self::ZeroExt,
            "dead_on_return" => Self::DeadOnReturn,
            "inreg" => Self::InReg,
            "noext" => Self::NoExt,
            "nest" => Self::Nest,
            "swiftself" | "swiftasync" | "swifterror" => Self::Swift,
            _ => return None,
        })
    }
}

/// What the attributes of a parameter, an argument or a result say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Attributes {
    flags: u16,
    /// The `T` of `sret(T)`, `byval(T)` and their kin.
    pub pointee: Option<Ty>,
    align_log2: Option<u8>,
    align_stack_log2: Option<u8>,
}

impl Attributes {
    pub fn has(self, flag: Flag) -> bool {
        self.flags & (1 << flag as u16) != 0
    }

    pub fn align(self) -> Option<u64> {
        self.align_log2.map(|log2| 1 << log2)
    }

    pub fn on_wire(self) -> eightbyte_abi::Attributes {
        eightbyte_abi::Attributes {
            in_reg: self.has(Flag::InReg),
            no_ext: self.has(Flag::NoExt),
            align_stack: self.align_stack_log2.map(|log2| 1 << log2),
        }
    }

    /// Reads one attribute, known or not, into the set.
    pub(super) fn parse_one(&mut self, cursor: &mut Cursor, types: &mut TypeTable) -> Parsed<()> {
        let flag = Flag::from_word(cursor.word());
        self.flags |= flag.map_or(0, |flag| 1 << flag as u16);
        if let Some(Flag::Sret | Flag::Byval | Flag::Byref | Flag::InAlloca) = flag {
            cursor.bump();
            cursor.expect(b'(')?;
            self.pointee = Some(types.parse(cursor)?);
            cursor.expect(b')')
        } else if cursor.eat_word("align") {
            let in_parentheses = cursor.eat(b'(');
            let Some(align) = cursor.spelling().parse().ok().filter(|&n: &u64| n.is_power_of_two())
            else {
                return cursor.expected("an alignment that is a power of two");
            };
            cursor.bump();
            self.align_log2 = Some(align.ilog2() as u8);
            if in_parentheses { cursor.expect(b')') } else { Ok(()) }
        } else {
            let Attribute { name, argument, .. } = Attribute::parse(cursor)?;
            if name == "alignstack" {
                let align = argument.trim().parse().ok().and_then(u32::checked_ilog2);
                self.align_stack_log2 = align.map(|log2| log2 as u8);
            }
            Ok(())
        }
    }
}

/// One attribute as written: `word`, `word(...)`, `align 8`, `"key"="value"` or `#0`; or, among
/// a function's, a clause such as `personality ...` or an attachment such as `!dbg !0`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute<'a> {
    pub kind: Kind,
    /// The first token, quotes and all.
    pub name: &'a str,
    /// What stands in its parentheses or quotes, else whatever follows the name.
    pub argument: &'a str,
    pub span: Span,
}

impl<'a> Attribute<'a> {
    pub fn parse(cursor: &mut Cursor<'a>) -> Parsed<Self> {
        let name = cursor.spelling();
        let first = cursor.token;
        if !matches!(first.kind, Kind::Word | Kind::String | Kind::Group | Kind::Metadata) {
            return cursor.expected("an attribute");
        }
        cursor.bump();
        let has_value = cursor.eat(b'=');
        let argument_start = cursor.token.start;
        let is_enclosed = cursor.at(b'(') || cursor.token.kind == Kind::String;
        match (first.kind, name) {
            (Kind::Metadata, _) => cursor.skip_metadata()?,
            (_, "prefix" | "prologue" | "personality") => {
                TypeTable::default().parse(cursor)?;
                cursor.value()?;
            }
            (_, "align" | "cc" | "section" | "partition" | "gc") => cursor.skip_item()?,
            (kind, _) if has_value || (kind == Kind::Word && cursor.at(b'(')) => {
                cursor.skip_item()?;
            }
            _ => {}
        }
        let argument = &cursor.text[cursor.since(argument_start).range()];
        let inner = argument.get(1..argument.len().saturating_sub(1)).filter(|_| is_enclosed);
        let span = span(first.start, cursor.last_end);
        Ok(Self { kind: first.kind, name, argument: inner.unwrap_or(argument), span })
    }

    /// The number of a reference such as `#0`.
    pub fn group(&self) -> Option<u32> {
        number_of(self.name.strip_prefix('#')?)
    }

    /// The attributes in a span that the reader has been through.
    pub fn all(text: &'a str, range: Span) -> impl Iterator<Item = Self> {
        let mut cursor = (range.start < range.end).then(|| Cursor::within(text, range));
        std::iter::from_fn(move || {
            let cursor = cursor.as_mut()?;
            cursor.eat(b',');
            if cursor.at_end() { None } else { Self::parse(cursor).ok() }
        })
    }
}

/// The function attributes that are asked after. A group's are found once, however many share it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Trait {
    ReturnsTwice,
    /// It is a coroutine that has not been split yet.
    Presplit,
    AlwaysInline,
    StackCall,
    /// `"referenced-indirectly"` or `"invoke_simd_target"`.
    ReachedFromOutside,
    /// `"target-cpu"` or `"target-features"`.
    Processor,
    /// An attribute that may become false when the signature changes.
    Fragile,
    /// WebAssembly's mark of a function that C declares as `f()`.
    NoPrototype,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits(u8);

impl Traits {
    pub fn of(attribute: &Attribute) -> Self {
        let found = match attribute.name {
            "returns_twice" => Trait::ReturnsTwice,
            "presplitcoroutine" | "\"coroutine.presplit\"" => Trait::Presplit,
            "alwaysinline" => Trait::AlwaysInline,
            "\"visaStackCall\"" => Trait::StackCall,
            "\"referenced-indirectly\"" | "\"invoke_simd_target\"" => Trait::ReachedFromOutside,
            "\"target-cpu\"" | "\"target-features\"" => Trait::Processor,
            "memory"
            | "readnone"
            | "readonly"
            | "writeonly"
            | "speculatable"
            | "inaccessiblememonly"
            | "argmemonly"
            | "inaccessiblemem_or_argmemonly"
            | "allocsize"
            | "!callback"
            | VECTOR_WIDTH => Trait::Fragile,
            "\"no-prototype\"" => Trait::NoPrototype,
            _ => return Self::default(),
        };
        Self(1 << found as u8)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, wanted: Trait) -> bool {
        self.0 & (1 << wanted as u8) != 0
    }
}
