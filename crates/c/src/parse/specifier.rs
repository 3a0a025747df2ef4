//! Declaration specifiers (C23 6.7.1 to 6.7.6): storage class, base type and qualifiers.

use super::shape::Shape;
use eightbyte_abi::{Arch, Float, FloatFormat, Int, Kind as Type, Qualifiers, RecordKind, TypeId};
use eightbyte_report::Span;

use super::attribute::{Attributes, Spelling};
use super::{Parsed, Parser, Place};
use crate::Visibility;
use crate::names::Keyword;
use crate::token::{Kind, Token};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Typedef,
    Extern,
    Static,
}

/// What stands where the type should.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Named,
    /// A struct or union with no tag, defined here: as a member with no name, it is anonymous.
    Untagged,
    /// Any other definition of a struct, union or enum.
    Defined,
    /// `auto`, or no type at all: the initializer or the old rule for `int` must supply it.
    Absent,
}

/// The specifiers that say what kind of function or member is declared.
#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub is_inline: bool,
    pub is_virtual: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
    pub is_constexpr: bool,
    pub is_consteval: bool,
}

pub struct Specifiers {
    pub ty: TypeId,
    pub origin: Origin,
    pub storage: Storage,
    pub modifiers: Modifiers,
    /// `const` or `constexpr`, so that the initializer is the value.
    pub constant: bool,
    /// `auto` or `__auto_type`.
    pub inferred: bool,
    pub attributes: Attributes,
    /// The first and the last of the undefined macros in front of the type.
    pub macros: Option<(usize, usize)>,
    /// The type's own words.
    pub span: Span,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Base {
    #[default]
    None,
    Int,
    Char,
    Int128,
    BitInt(u32),
    Double,
    Whole(TypeId),
}

/// The specifiers so far.
#[derive(Default)]
pub struct Collected {
    base: Base,
    signed: Option<bool>,
    shorts: u8,
    longs: u8,
    complex: bool,
    atomic: bool,
    qualifiers: Qualifiers,
    pub origin: Option<Origin>,
    pub storage: Storage,
    pub modifiers: Modifiers,
    pub inferred: bool,
    pub attributes: Attributes,
    pub macros: Option<(usize, usize)>,
    /// The positions of the first and last tokens of the type.
    words: Option<(usize, usize)>,
}

impl Collected {
    pub fn has_type(&self) -> bool {
        self.base != Base::None || self.signed.is_some() || self.shorts + self.longs > 0
    }

    pub fn set_type(&mut self, ty: TypeId) {
        self.base = Base::Whole(ty);
    }
}

/// What one step of reading specifiers found.
pub enum Step {
    /// A word of the type.
    Type,
    Other,
    Done,
}

pub fn is_type_keyword(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Void | Bool | Char | Short | Int | Long | Int64 | Int128 | BitInt | Signed)
        || matches!(keyword, Unsigned | Float | Double | Fp16 | Float16 | BFloat16 | Float128)
        || matches!(
            keyword,
            Complex | Ibm128 | Unsupported | Struct | Union | Enum | Typeof | TypeofUnqual
        )
        || matches!(keyword, Class | Typename | Decltype)
}

/// False if the keyword is not `const`, `volatile` or `restrict`.
pub fn add_qualifier(keyword: Keyword, qualifiers: &mut Qualifiers) -> bool {
    match keyword {
        Keyword::Const => qualifiers.is_const = true,
        Keyword::Volatile => qualifiers.is_volatile = true,
        Keyword::Restrict => qualifiers.is_restrict = true,
        _ => return false,
    }
    true
}

/// Whether it can begin a declaration without being a type.
pub fn is_modifier_keyword(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Const | Volatile | Restrict | Atomic | Inert | Typedef | Extern | Static)
        || matches!(
            keyword,
            ThreadLocal | Auto | AutoType | Inline | Alignas | Attribute | Declspec
        )
        || matches!(
            keyword,
            AttributeWord | Virtual | Friend | Explicit | Mutable | Constexpr | Consteval
        )
}

impl Parser<'_> {
    /// Whether a declaration or a type name certainly starts with this token.
    pub(super) fn starts_type(&mut self, token: Token) -> bool {
        match token.keyword() {
            Some(keyword) => is_type_keyword(keyword) || is_modifier_keyword(keyword),
            None => self.typedef_name(token).is_some(),
        }
    }

    pub(super) fn specifiers(&mut self, place: Place) -> Parsed<Specifiers> {
        self.specifiers_after(Storage::None, place)
    }

    pub(super) fn specifiers_after(
        &mut self,
        storage: Storage,
        place: Place,
    ) -> Parsed<Specifiers> {
        let mut collected = Collected::default();
        let start = self.position;
        collected.storage = storage;
        loop {
            let (first, token) = (self.position, self.token);
            let brackets = if collected.has_type() { Spelling::OnType } else { Spelling::Gnu };
            let step = match (token.kind, token.name.keyword()) {
                _ if self.starts_altivec() => self.altivec(&mut collected),
                _ if let Some(cxx) = self.grammar
                    && let Some(step) = (cxx.specifier)(self, &mut collected, place)? =>
                {
                    step
                }
                (Kind::Identifier, Some(keyword)) => {
                    self.keyword(keyword, &mut collected, place)?
                }
                (Kind::Identifier, None) => self.word(&mut collected, place)?,
                _ if self.attribute_as(&mut collected.attributes, brackets)? => Step::Other,
                _ => Step::Done,
            };
            match step {
                Step::Type => {
                    collected.words =
                        Some((collected.words.map_or(first, |words| words.0), self.position - 1))
                }
                Step::Other => {}
                Step::Done => return self.combine(&mut collected, start),
            }
        }
    }

    /// On POWER, `vector` is a keyword just before a type, and `__vector` always.
    fn starts_altivec(&mut self) -> bool {
        if self.types.target().arch != Arch::PowerPc64 || !self.token.is_name() {
            return false;
        }
        let next = self.peek(1);
        let precedes_type =
            next.keyword().is_some_and(is_type_keyword) || self.is_altivec_element(next);
        self.text(self.token) == "__vector" || self.text(self.token) == "vector" && precedes_type
    }

    fn is_altivec_element(&self, token: Token) -> bool {
        matches!(self.text(token), "bool" | "_Bool" | "__bool" | "pixel" | "__pixel")
    }

    fn altivec(&mut self, so_far: &mut Collected) -> Step {
        self.bump();
        so_far.attributes.shape = Some(Shape::Bytes(16));
        let element = self.token;
        if self.is_altivec_element(element) {
            self.bump();
            so_far.signed = Some(false);
            so_far.shorts += u8::from(self.text(element).ends_with("pixel"));
            if self.types.is_cxx {
                let name = format!("vector {}", self.text(element));
                so_far.attributes.refuse(self.refusal(
                    element.span(),
                    name,
                    "its symbol is not modelled",
                ));
            }
        }
        Step::Type
    }

    fn keyword(&mut self, keyword: Keyword, so_far: &mut Collected, place: Place) -> Parsed<Step> {
        if is_type_keyword(keyword)
            || (keyword == Keyword::Atomic && self.peek(1).kind == Kind::LParen)
        {
            self.type_keyword(keyword, so_far, place)?;
            return Ok(Step::Type);
        }
        if self.qualifier(&mut so_far.qualifiers, &mut so_far.atomic) {
            return Ok(Step::Type);
        }
        match keyword {
            Keyword::Typedef => so_far.storage = Storage::Typedef,
            Keyword::Extern => {
                so_far.storage = Storage::Extern;
                if self.text(self.token) == "__private_extern__" && !self.is_cxx() {
                    so_far.attributes.visibility = Some(Visibility::Hidden);
                }
            }
            Keyword::ThreadLocal => so_far.attributes.is_thread_local = true,
            Keyword::Static => so_far.storage = Storage::Static,
            Keyword::Auto | Keyword::AutoType => so_far.inferred = true,
            Keyword::Inline => so_far.modifiers.is_inline = true,
            Keyword::Inert | Keyword::Extension => {}
            _ if self.attribute(&mut so_far.attributes)? => return Ok(Step::Other),
            _ => return Ok(Step::Done),
        }
        self.bump();
        Ok(Step::Other)
    }

    /// Reads a type qualifier, if one stands here.
    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers, atomic: &mut bool) -> bool {
        match self.token.keyword() {
            Some(keyword) if add_qualifier(keyword, qualifiers) => {}
            Some(Keyword::Atomic) => *atomic = true,
            _ => return false,
        }
        self.bump();
        true
    }

    fn type_keyword(
        &mut self,
        keyword: Keyword,
        so_far: &mut Collected,
        place: Place,
    ) -> Parsed<()> {
        // Portable headers supply Microsoft's types to other compilers: `typedef int __int32;`.
        if so_far.storage == Storage::Typedef
            && self.peek(1).kind == Kind::Semicolon
            && crate::vocabulary::is_microsofts(self.text(self.token))
        {
            self.bump();
            return Ok(());
        }
        let is_size = matches!(keyword, Keyword::Short | Keyword::Long | Keyword::Int64);
        let is_sign = matches!(keyword, Keyword::Signed | Keyword::Unsigned);
        let follows_whole = matches!(so_far.base, Base::Whole(_))
            && keyword != Keyword::Complex
            && !(is_sign && self.previous().keyword() == Some(Keyword::Int128));
        let is_base = !is_size && !is_sign && keyword != Keyword::Complex;
        let is_other_sign = is_sign && so_far.signed == Some(keyword != Keyword::Signed);
        if follows_whole || is_other_sign || (is_base && so_far.base != Base::None) {
            return Err(self.expected(if so_far.origin.is_some() { "`;`" } else { "a name" }));
        }
        let token = self.bump();
        match keyword {
            Keyword::Short => so_far.shorts = so_far.shorts.min(2) + 1,
            Keyword::Long => so_far.longs = so_far.longs.min(3) + 1,
            Keyword::Int64 => so_far.longs = 2,
            Keyword::Signed | Keyword::Unsigned => so_far.signed = Some(keyword == Keyword::Signed),
            Keyword::Complex => so_far.complex = true,
            Keyword::Int => so_far.base = Base::Int,
            Keyword::Char => so_far.base = Base::Char,
            Keyword::Int128 if self.types.target().has_int128() => so_far.base = Base::Int128,
            Keyword::Double => so_far.base = Base::Double,
            Keyword::BitInt => so_far.base = self.bit_int(token)?,
            Keyword::Struct | Keyword::Union | Keyword::Enum => {
                let (ty, origin) = match keyword {
                    Keyword::Struct => self.record(RecordKind::Struct, so_far, place)?,
                    Keyword::Union => self.record(RecordKind::Union, so_far, place)?,
                    _ => self.enumeration(so_far, place)?,
                };
                (so_far.base, so_far.origin) = (Base::Whole(ty), Some(origin));
            }
            _ => so_far.base = Base::Whole(self.whole_type(keyword, token)?),
        }
        Ok(())
    }

    #[inline(never)]
    fn whole_type(&mut self, keyword: Keyword, token: Token) -> Parsed<TypeId> {
        let float = match keyword {
            Keyword::Void => return Ok(self.types.void()),
            Keyword::Bool => return Ok(self.types.bool()),
            Keyword::Typeof => return self.typeof_operand(),
            Keyword::TypeofUnqual => return self.typeof_operand().map(|ty| self.unqualified(ty)),
            Keyword::Atomic => {
                self.expect(Kind::LParen)?;
                let value = self.nested(Self::type_name)?;
                self.expect(Kind::RParen)?;
                return Ok(self.atomic(value, self.since(token)));
            }
            Keyword::Float => Float::Float,
            Keyword::Fp16 => Float::Fp16,
            Keyword::Float16 => Float::Float16,
            Keyword::BFloat16 => Float::BFloat16,
            Keyword::Float128 => Float::Float128,
            Keyword::Ibm128 if self.types.target().long_double == FloatFormat::DoubleDouble => {
                Float::LongDouble
            }
            _ => return Ok(self.absent_type(token)),
        };
        let exists = self.types.target().has_float(float);
        Ok(if exists { self.types.float(float) } else { self.absent_type(token) })
    }

    #[inline(never)]
    fn absent_type(&mut self, keyword: Token) -> TypeId {
        let message = format!("clang has no `{}` on this target", self.text(keyword));
        let fault = self.fault_at(keyword.span(), message);
        self.poison(keyword.name.symbol(), fault)
    }

    #[inline(never)]
    fn bit_int(&mut self, keyword: Token) -> Parsed<Base> {
        self.expect(Kind::LParen)?;
        let width = self.integer_constant()?;
        self.expect(Kind::RParen)?;
        let widest = self.types.target().widest_bit_int();
        let fault = match width {
            Ok(width) if (1..=widest.into()).contains(&width) => {
                return Ok(Base::BitInt(width as u32));
            }
            Ok(_) => self.error(keyword, format!("`_BitInt` takes 1 to {widest} bits")),
            Err(fault) => fault,
        };
        Ok(Base::Whole(self.poison(keyword.name.symbol(), fault)))
    }

    /// An identifier among the specifiers.
    #[inline]
    fn word(&mut self, so_far: &mut Collected, place: Place) -> Parsed<Step> {
        let (token, next) = (self.token, self.peek(1));
        let has_type = so_far.has_type();
        if !has_type
            && (!so_far.complex
                || next.kind == Kind::Identifier
                || self.text(token).starts_with('_'))
            && let Some(ty) = self.typedef_name(token)
        {
            self.bump();
            so_far.set_type(ty);
            return Ok(Step::Type);
        }
        if has_type && (!token.name.is_soft_word() || !self.is_undeclared(token)) {
            return Ok(Step::Done);
        }
        let inside = matches!(next.kind, Kind::Identifier | Kind::Star);
        match token.name.soft_word() {
            Some("constexpr") if inside => so_far.modifiers.is_constexpr = true,
            Some("thread_local") if inside => so_far.attributes.is_thread_local = true,
            Some("noreturn") if inside => {}
            Some("complex") if self.means_complex(so_far, place) => so_far.complex = true,
            _ if self.attribute(&mut so_far.attributes)? => return Ok(Step::Other),
            _ if has_type || so_far.complex => return Ok(Step::Done),
            _ => return self.unknown_words(so_far, place),
        }
        self.bump();
        Ok(Step::Other)
    }

    /// Whether `complex`, with no `<complex.h>`, is the specifier and not a name.
    #[inline(never)]
    fn means_complex(&mut self, so_far: &Collected, place: Place) -> bool {
        let next = self.peek(1);
        let real = so_far.base == Base::Double
            || so_far.base == Base::Whole(self.types.float(Float::Float));
        match next.keyword() {
            Some(Keyword::Float | Keyword::Double | Keyword::Long) => true,
            _ if !real => false,
            _ if next.kind == Kind::Identifier || next.kind == Kind::Star => true,
            _ if matches!(place, Place::Parameter | Place::TypeName) => {
                self.assume(self.token, "`complex` is read as `_Complex`, not as a name".into());
                true
            }
            _ => false,
        }
    }

    fn combine(&mut self, collected: &mut Collected, start: usize) -> Parsed<Specifiers> {
        let (first, last) = collected.words.unwrap_or((start, start));
        let first = self.tokens[first];
        let span = first.to(self.tokens[last]);
        let absent = !collected.has_type() && !collected.complex;
        let Some(mut ty) = self.base_type(collected) else {
            return Err(self.error(Token { end: span.end, ..first }, "these words make no type"));
        };
        ty = self.apply_shape(ty, &mut collected.attributes, span);
        if self.doubt.word.is_some() {
            let cause = self.doubt.word.take();
            let fault = self.fault_of_cause(cause);
            ty = self.spoil(ty, fault);
        }
        if collected.atomic {
            ty = self.atomic(ty, span);
        }
        Ok(Specifiers {
            ty: self.qualified(ty, collected.qualifiers),
            origin: if absent { Origin::Absent } else { collected.origin.unwrap_or(Origin::Named) },
            storage: collected.storage,
            modifiers: collected.modifiers,
            constant: collected.modifiers.is_constexpr || collected.qualifiers.is_const,
            inferred: collected.inferred,
            attributes: collected.attributes,
            macros: collected.macros,
            span,
        })
    }

    fn base_type(&mut self, words: &Collected) -> Option<TypeId> {
        let pick = |signed, unsigned| if words.signed == Some(false) { unsigned } else { signed };
        let kind = match (words.base, words.shorts, words.longs, words.signed) {
            (Base::Whole(ty), ..) if self.is_unknown(ty) && !words.complex => return Some(ty),
            (Base::Whole(ty), 0, 0, None) if !words.complex => return Some(ty),
            (Base::Whole(ty), 0, 0, None) => self.types.plain_kind(ty),
            (Base::None, 0, 0, None) if words.complex => Type::Float(Float::Double),
            (Base::Double, 0, 0, None) => Type::Float(Float::Double),
            (Base::Double, 0, 1, None) => Type::Float(Float::LongDouble),
            (Base::Char, 0, 0, None) => Type::Int(Int::Char),
            (Base::Char, 0, 0, _) => Type::Int(pick(Int::SignedChar, Int::UnsignedChar)),
            (Base::Int128, 0, 0, _) => Type::Int(pick(Int::Int128, Int::UnsignedInt128)),
            (Base::BitInt(bits), 0, 0, signed) => {
                Type::BitInt { bits, signed: signed != Some(false) }
            }
            (Base::None | Base::Int, shorts, longs, _) => Type::Int(match (shorts, longs) {
                (0, 0) => pick(Int::Int, Int::UnsignedInt),
                (1, 0) => pick(Int::Short, Int::UnsignedShort),
                (0, 1) => pick(Int::Long, Int::UnsignedLong),
                (0, 2) => pick(Int::LongLong, Int::UnsignedLongLong),
                _ => return None,
            }),
            _ => return None,
        };
        let ty = match kind {
            Type::Int(int) => self.types.int(int),
            Type::Float(_) | Type::BitInt { .. } | Type::Unknown(_) => self.types.intern(kind),
            _ => return None,
        };
        Some(if words.complex { self.types.intern(Type::Complex(ty)) } else { ty })
    }

    pub(super) fn is_unknown(&self, ty: TypeId) -> bool {
        matches!(self.types.plain_kind(ty), Type::Unknown(_))
    }

    #[inline]
    pub(super) fn qualified(&mut self, inner: TypeId, qualifiers: Qualifiers) -> TypeId {
        if qualifiers == Qualifiers::default() {
            return inner;
        }
        self.types.intern(Type::Qualified { inner, qualifiers })
    }

    pub(super) fn atomic(&mut self, value: TypeId, span: Span) -> TypeId {
        let value = match self.types.plain_kind(value) {
            Type::Atomic(_) => return value,
            Type::Array { .. } => Err(self.fault_at(span, "an array cannot be `_Atomic`")),
            _ => self.by_value(value, span),
        };
        match value {
            Ok(value) => self.types.intern(Type::Atomic(value)),
            Err(fault) => {
                let name = self.types.names.intern("_Atomic");
                self.poison(name, fault)
            }
        }
    }
}
