//! Declarators and type names (C23 6.7.7, 6.7.8).

use eightbyte_abi::{Kind as Type, LayoutError, Length, Os, Qualifiers, RecordId, TypeId};
use eightbyte_report::Span;

use super::attribute::{Attributes, Spelling};
use super::convention::Calling;
use super::cxx::DeclaratorId;
use super::fault::Fault;
use super::function::Parameters;
use super::specifier::{Origin, Specifiers};
use super::value::Constant;
use super::{Parsed, Parser, Place};
use crate::limits;
use crate::names::{Keyword, Name};
use crate::token::{Kind, Token};

#[derive(Clone, Copy)]
pub enum Indirection {
    Pointer,
    Reference { rvalue: bool },
    Member(Result<RecordId, Fault>),
}

/// One step from the specifiers' type towards the declared one.
pub enum Chunk {
    Pointer {
        indirection: Indirection,
        qualifiers: Qualifiers,
        atomic: bool,
    },
    Array(Result<Length, Fault>),
    Function(Parameters),
    /// A convention that stands inside the declarator.
    Convention(Calling),
}

pub struct Declarator {
    pub name: Option<Token>,
    pub id: DeclaratorId,
    pub ty: TypeId,
    /// The specifiers' attributes and its own.
    pub attributes: Attributes,
    /// The `asm` label.
    pub label: Option<Name>,
    pub span: Span,
    /// The specifiers' type and the stars after it.
    pub result_span: Span,
    /// An undefined word beside the name.
    pub stray: Option<Token>,
}

impl Declarator {
    fn new(specifiers: &Specifiers) -> Self {
        Self {
            name: None,
            id: DeclaratorId::default(),
            ty: specifiers.ty,
            attributes: specifiers.attributes,
            label: None,
            span: specifiers.span,
            result_span: specifiers.span,
            stray: None,
        }
    }
}

impl Parser<'_> {
    /// A declarator that has only pointers and references, as a conversion's type has.
    pub(super) fn pointers_alone(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        let (mut declarator, mark) = (Declarator::new(specifiers), self.chunks.len());
        let read = self.pointers(&mut declarator, Place::TypeName);
        self.derive(&mut declarator, mark);
        read.map(|()| declarator)
    }

    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        place: Place,
    ) -> Parsed<Declarator> {
        let (first, start) = (self.token, self.position);
        let mut declarator = Declarator::new(specifiers);
        let mark = self.chunks.len();
        if let Err(fault) = self.declarator_level(&mut declarator, place) {
            self.chunks.truncate(mark);
            return Err(fault);
        }
        if self.position > start {
            declarator.span = self.since(first);
        }
        if self.chunks.len() > mark {
            self.derive(&mut declarator, mark);
        }
        if matches!(self.token.kind, Kind::Identifier | Kind::LBracket) {
            self.declarator_tail(&mut declarator, place)?;
        }
        // To clang, `mode` belongs to a declaration, and a type name has none.
        declarator.attributes.mode.take_if(|_| place == Place::TypeName);
        self.apply_type_attributes(&mut declarator);
        Ok(declarator)
    }

    /// Pointers, then a name or a declarator in parentheses, then suffixes. The chunks are left in
    /// the order in which they apply.
    fn declarator_level(&mut self, declarator: &mut Declarator, place: Place) -> Parsed<()> {
        // Most often a name or the end comes at once, and nothing can stand before it.
        let is_plain =
            |token: Token| matches!(token.kind, Kind::Comma | Kind::Semicolon | Kind::RParen);
        let is_bare_name = self.token.is_name() && !self.token.name.is_soft_word();
        if !is_plain(if is_bare_name { self.peek(1) } else { self.token }) {
            self.pointers(declarator, place)?;
        }
        let inner = self.chunks.len();
        if let Some(cxx) = self.grammar
            && (cxx.declarator_id)(self, declarator, place)?
        {
            self.attributes(&mut declarator.attributes)?;
        } else if self.token.is_name() && place != Place::TypeName {
            self.declarator_name(declarator, place)?;
            self.attributes(&mut declarator.attributes)?;
        } else if self.at(Kind::LParen) && self.opens_declarator(place) {
            self.bump();
            let result_span = declarator.result_span;
            self.nested(|parser| parser.declarator_level(declarator, place))?;
            self.attributes(&mut declarator.attributes)?;
            self.expect(Kind::RParen)?;
            declarator.result_span = result_span;
        } else if (self.at(Kind::Amp) || self.at(Kind::AmpAmp)) && !self.is_cxx() {
            return Err(self.cxx(self.token, "a reference"));
        }
        let suffixes = self.chunks.len();
        self.suffixes(declarator, place)?;
        let count = self.chunks.len() - suffixes;
        if count > 0 && suffixes > inner {
            self.chunks[inner..suffixes].reverse();
        }
        if count > 0 {
            self.chunks[inner..].reverse();
        }
        Ok(())
    }

    fn push_chunk(&mut self, chunk: Chunk) -> Parsed<()> {
        if self.chunks.len() > 4 * limits::NESTING as usize {
            return Err(self.too_deep());
        }
        self.chunks.push(chunk);
        Ok(())
    }

    fn pointers(&mut self, declarator: &mut Declarator, place: Place) -> Parsed<()> {
        let mut pointer = None;
        let outer_convention = declarator.attributes.convention.take();
        loop {
            let (mut qualifiers, mut atomic) = (Qualifiers::default(), false);
            while self.at(Kind::Identifier) || self.at(Kind::LBracket) {
                if self.at_keyword(Keyword::Inert) {
                    self.bump();
                } else if !self.qualifier(&mut qualifiers, &mut atomic)
                    && !self.attribute_as(&mut declarator.attributes, Spelling::OnType)?
                    && !self.stray_before_name(declarator, place)
                {
                    break;
                }
            }
            if let Some((star, indirection)) = pointer {
                self.push_chunk(Chunk::Pointer { indirection, qualifiers, atomic })?;
                declarator.result_span = span_to(declarator.result_span, star);
            }
            if let Some(calling) = declarator.attributes.convention.take() {
                self.push_chunk(Chunk::Convention(calling))?;
            }
            let is_block = self.at(Kind::Caret) && self.types.target().os == Os::Darwin;
            if self.at(Kind::Star) || is_block {
                pointer = Some((self.bump(), Indirection::Pointer));
            } else if let Some(indirection) = self.grammar.and_then(|cxx| (cxx.indirection)(self)) {
                pointer = Some((self.previous(), indirection));
            } else {
                declarator.attributes.convention = outer_convention;
                return Ok(());
            }
        }
    }

    fn declarator_name(&mut self, declarator: &mut Declarator, place: Place) -> Parsed<()> {
        let name = self.bump();
        declarator.name = Some(name);
        if (place == Place::File || place == Place::Member && self.is_cxx())
            && self.scope.prototypes == 0
        {
            self.functions.declaring = Some((name, self.at(Kind::LParen)));
        }
        if self.at(Kind::LParen) && self.peek(2).kind == Kind::RParen {
            self.macro_around_name(declarator, name, place)?;
        }
        Ok(())
    }

    /// Whether the parenthesis here holds a declarator, not parameters (6.7.7.4).
    fn opens_declarator(&mut self, place: Place) -> bool {
        if matches!(place, Place::File | Place::Member) {
            return true;
        }
        let mut position = self.position + 1;
        while self.is_attribute(position) && self.token_at(position).kind == Kind::Identifier {
            let has_group = self.token_at(position + 1).kind == Kind::LParen;
            let end = if has_group { self.short_group_end(position + 1) } else { None };
            position = end.unwrap_or(position + 1);
        }
        if let Some(opens) = self.grammar.and_then(|cxx| (cxx.opens_declarator)(self, position)) {
            return opens;
        }
        let (token, next) = (self.token_at(position), self.token_at(position + 1).kind);
        match token.kind {
            Kind::Star | Kind::Caret | Kind::LParen | Kind::Amp => true,
            Kind::LBracket => next != Kind::LBracket,
            _ if !token.is_name() || self.typedef_name(token).is_some() => false,
            // `(CALL *)(int)`, unlike `(unknown_t *)`, has more after it.
            _ if next == Kind::Star || next == Kind::Identifier => self
                .group_end(self.position)
                .is_some_and(|end| self.token_at(end).kind == Kind::LParen),
            _ => place == Place::Parameter && next != Kind::Comma,
        }
    }

    fn suffixes(&mut self, declarator: &mut Declarator, place: Place) -> Parsed<()> {
        loop {
            let kind = self.token.kind;
            let chunk = match kind {
                Kind::LParen
                    if place == Place::File
                        && self.grammar.is_some_and(|cxx| !(cxx.opens_parameters)(self)) =>
                {
                    return Ok(());
                }
                Kind::LParen => Chunk::Function(self.nested(|parser| parser.parameters(place))?),
                Kind::LBracket
                    if self.attribute_as(&mut declarator.attributes, Spelling::OnType)? =>
                {
                    continue;
                }
                Kind::LBracket => Chunk::Array(self.array_length()?),
                _ => return Ok(()),
            };
            self.push_chunk(chunk)?;
        }
    }

    fn array_length(&mut self) -> Parsed<Result<Length, Fault>> {
        let open = self.bump();
        while let Some(keyword) = self.token.keyword() {
            use Keyword::*;
            if !matches!(keyword, Static | Const | Volatile | Restrict | Atomic | Inert) {
                break;
            }
            self.bump();
        }
        if self.eat(Kind::RBracket) {
            return Ok(Ok(Length::Unspecified));
        }
        if self.at(Kind::Star) && self.peek(1).kind == Kind::RBracket {
            self.seek(self.position + 2);
            return Ok(Ok(Length::Variable));
        }
        let value = self.constant_expression()?;
        self.expect(Kind::RBracket)?;
        if matches!(value.constant, Constant::Variable) && self.scope.prototypes > 0 {
            return Ok(Ok(Length::Variable));
        }
        let span = self.since(open);
        Ok(self.integer_of(value, span).and_then(|length| {
            let message =
                if length < 0 { "an array's length is negative" } else { "the array is too long" };
            u64::try_from(length).map(Length::Fixed).map_err(|_| self.error(open, message))
        }))
    }

    /// Applies the chunks from `mark` on to the specifiers' type.
    fn derive(&mut self, declarator: &mut Declarator, mark: usize) {
        let (mut ty, mut waiting) = (declarator.ty, None);
        self.chunks[mark..].reverse();
        while self.chunks.len() > mark {
            ty = match self.chunks.pop() {
                Some(Chunk::Pointer { indirection, qualifiers, atomic }) => {
                    let pointer = self.indirect(ty, indirection);
                    let pointer =
                        if atomic { self.atomic(pointer, declarator.span) } else { pointer };
                    self.qualified(pointer, qualifiers)
                }
                Some(Chunk::Array(length)) => self.array_of(ty, length),
                Some(Chunk::Function(mut parameters)) => {
                    parameters.prototype.request(waiting.take().unwrap_or_default());
                    if let Some(trailing) = parameters.prototype.tail.result {
                        (ty, declarator.result_span) = trailing;
                    }
                    self.function_type(ty, declarator.result_span, parameters)
                }
                // It belongs to the function that the type so far leads to, or else to the next.
                Some(Chunk::Convention(calling)) => {
                    self.with_convention(ty, calling).unwrap_or_else(|| {
                        waiting = Some(calling.and(waiting));
                        ty
                    })
                }
                None => ty,
            };
        }
        declarator.ty = ty;
        if let Some(waiting) = waiting {
            declarator.attributes.convention = Some(waiting.and(declarator.attributes.convention));
        }
    }

    #[inline]
    pub(super) fn indirect(&mut self, ty: TypeId, indirection: Indirection) -> TypeId {
        let kind = match (indirection, self.types.kind(self.types.unaliased(ty))) {
            (Indirection::Pointer, _) => return self.pointer_to(ty),
            // A reference to a reference collapses, and is an rvalue's only if both are.
            (Indirection::Reference { rvalue }, Type::Reference { referent, rvalue: inner }) => {
                Type::Reference { referent, rvalue: rvalue && inner }
            }
            (Indirection::Reference { rvalue }, _) => Type::Reference { referent: ty, rvalue },
            (Indirection::Member(Ok(class)), _) => Type::MemberPointer { class, pointee: ty },
            (Indirection::Member(Err(fault)), _) => return self.spoil(ty, Some(fault)),
        };
        self.types.intern(kind)
    }

    #[inline]
    pub(super) fn pointer_to(&mut self, pointee: TypeId) -> TypeId {
        let pointer = self.types.pointer(pointee);
        if self.faults.through_pointers.is_empty() {
            return pointer;
        }
        let fault = self.faults.of_type.get(&self.types.plain(pointee)).copied();
        self.spoil(pointer, fault.filter(|fault| self.faults.through_pointers.contains(fault)))
    }

    fn array_of(&mut self, mut element: TypeId, length: Result<Length, Fault>) -> TypeId {
        if self.types.layout(element).is_err() {
            element = self.complete(element);
        }
        if self.types.layout(element) == Err(LayoutError::TooDeep) {
            let fault = self.by_value(element, self.previous().span()).err();
            element = self.spoil(element, fault);
        }
        if self.types.layout(element).is_err() {
            // A layout is computed once, so this array must differ from any that is made after its
            // element type has been defined.
            element = self.types.intern(Type::Alias { name: None, inner: element, align: None });
        }
        // An unknown length poisons the element, so that a parameter still decays to a pointer.
        let element = self.spoil(element, length.err());
        self.types.array(element, length.unwrap_or(Length::Fixed(1)))
    }

    /// Attributes, an `asm` label and undefined words after the declarator.
    pub(super) fn declarator_tail(
        &mut self,
        declarator: &mut Declarator,
        place: Place,
    ) -> Parsed<()> {
        loop {
            if self.at_keyword(Keyword::Asm) && (place == Place::File || self.is_cxx()) {
                self.bump();
                declarator.label = Some(self.string_operand()?);
            } else if !self.attribute(&mut declarator.attributes)?
                && !self.stray_after_declarator(declarator, place)
            {
                return Ok(());
            }
        }
    }

    #[inline]
    pub(super) fn apply_type_attributes(&mut self, declarator: &mut Declarator) {
        let Declarator { ty, attributes, span, .. } = declarator;
        let shaped = self.apply_shape(*ty, attributes, *span);
        if shaped != *ty && self.function_id(*ty).is_some() {
            attributes.fault = self.by_value(shaped, *span).err();
        } else {
            *ty = shaped;
        }
        if let Some(mode) = attributes.mode.take() {
            match self.apply_mode(*ty, mode, *span) {
                Ok(changed) => *ty = changed,
                Err(fault) => attributes.fault = Some(fault),
            }
        }
        if let Some(calling) = attributes.convention.take() {
            *ty = self.with_convention(*ty, calling).unwrap_or(*ty);
        }
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeId> {
        Ok(self.attributed_type_name()?.0)
    }

    pub(super) fn attributed_type_name(&mut self) -> Parsed<(TypeId, Attributes)> {
        let specifiers = self.specifiers(Place::TypeName)?;
        if specifiers.origin == Origin::Absent {
            return Err(self.expected("a type"));
        }
        let Declarator { ty, attributes, .. } = self.declarator(&specifiers, Place::TypeName)?;
        let fault = attributes.fault.or_else(|| self.macros_as_fault(specifiers.macros));
        Ok((self.spoil(ty, fault), attributes))
    }
}

fn span_to(span: Span, last: Token) -> Span {
    if span.file == last.span().file { Span { end: span.end.max(last.end), ..span } } else { span }
}
