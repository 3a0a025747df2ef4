//! The members of a struct or union (C23 6.7.3.2). After a faulty one, the rest are still read.

use eightbyte_abi::{Class, Field, Kind as Type, Length, RecordId, RecordKind};
use eightbyte_report::{Diagnostic, Span};

use super::attribute::Attributes;
use super::declarator::Declarator;
use super::fault::Fault;
use super::function::Subject;
use super::plain::Plain;
use super::specifier::{Origin, Specifiers, Storage};
use super::{Parsed, Parser, Place};
use crate::names::Name;
use crate::token::{Kind, Token, flag};
use crate::vocabulary::looks_like_macro;

const WIDEST_BIT_FIELD: i128 = 1 << 20;

/// A definition being read.
pub struct Body {
    pub id: RecordId,
    pub fields: Vec<Field>,
    pub spans: Vec<Span>,
    /// The last field is a flexible array.
    pub ends_flexibly: bool,
    pub fault: Option<Fault>,
    /// Its place among the candidates.
    pub candidate: Option<usize>,
    pub class: Option<Class>,
}

impl Body {
    pub fn spoil(&mut self, fault: Option<Fault>) {
        self.fault = self.fault.or(fault);
    }
}

impl Parser<'_> {
    pub(super) fn members(&mut self, body: &mut Body) -> Parsed<()> {
        if self.token.has(flag::UNCLOSED) {
            return Err(self.never_closed());
        }
        self.bump();
        while !self.at(Kind::RBrace) {
            let start = self.position;
            if let Some(Plain { ty, name, span, end }) = self.plain(Place::Member)
                && self.callback_type(ty).is_none()
            {
                self.seek(end);
                self.add_field(body, Field::new(name.map(|name| name.name.symbol()), ty), span);
                self.bump();
            } else if let Err(fault) = self.member_declaration(body) {
                body.spoil(Some(fault));
                self.skip_member(start, fault)?;
            }
            body.spoil(self.take_doubt());
        }
        self.bump();
        Ok(())
    }

    /// Moves past a member that failed. If the record never closes, so does the record.
    fn skip_member(&mut self, start: usize, fault: Fault) -> Parsed<()> {
        let (failed, mut braces) = (self.position, 0_usize);
        for position in start.. {
            match self.tokens[position].kind {
                Kind::End => break,
                Kind::LBrace => braces += 1,
                Kind::RBrace if braces > 0 => braces -= 1,
                kind @ (Kind::RBrace | Kind::Semicolon) if braces == 0 && position >= failed => {
                    self.seek(position + usize::from(kind == Kind::Semicolon));
                    return Ok(());
                }
                _ => {}
            }
        }
        Err(fault)
    }

    #[inline(never)]
    fn member_declaration(&mut self, body: &mut Body) -> Parsed<()> {
        if self.eat(Kind::Semicolon) || self.static_assertion()? {
            return Ok(());
        }
        let (first, start) = (self.token, self.position);
        let specifiers = self.specifiers(Place::Member)?;
        body.spoil(self.macros_as_fault(specifiers.macros));
        self.check_member_specifiers(&specifiers, first, body.fault)?;
        let inner = match (specifiers.origin, self.types.plain_kind(specifiers.ty)) {
            (Origin::Untagged, Type::Record(inner)) => Some(inner),
            _ => None,
        };
        if self.at(Kind::Semicolon) || self.at(Kind::RBrace) {
            self.member_without_name(body, &specifiers, first);
            self.records.parents.extend(inner.map(|inner| (inner, (body.id, None))));
        }
        while !self.at(Kind::Semicolon) && !self.at(Kind::RBrace) {
            let (first, declarator) = (self.token, self.declarator(&specifiers, Place::Member)?);
            let name = self.field(body, declarator, first, start)?;
            if let Some(inner) = inner {
                self.records.parents.entry(inner).or_insert((body.id, name));
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        if self.at(Kind::Equal) || self.at(Kind::LBrace) {
            return Err(self.cxx(self.token, "a default member initializer"));
        }
        if self.at(Kind::RBrace) { Ok(()) } else { self.expect(Kind::Semicolon).map(drop) }
    }

    fn check_member_specifiers(
        &mut self,
        specifiers: &Specifiers,
        first: Token,
        fault: Option<Fault>,
    ) -> Parsed<()> {
        if specifiers.storage != Storage::None {
            return Err(self.cxx(first, "a static member or a member typedef"));
        }
        match (specifiers.origin, fault) {
            (Origin::Absent, Some(fault)) if specifiers.macros.is_some() => Err(fault),
            (Origin::Absent, _)
                if self.token.is_name()
                    && !self.is_macro_like(self.position)
                    && self.peek(1).kind == Kind::LParen
                    || self.at(Kind::Tilde) =>
            {
                Err(self.cxx(self.token, "a constructor or a destructor"))
            }
            (Origin::Absent, _) if self.token.is_name() => {
                Err(self.unknown_word(self.token, "it could stand for members"))
            }
            (Origin::Absent, _) => Err(self.expected("a member")),
            _ => Ok(()),
        }
    }

    pub(super) fn member_without_name(
        &mut self,
        body: &mut Body,
        specifiers: &Specifiers,
        first: Token,
    ) {
        if specifiers.origin == Origin::Untagged {
            let Attributes { align, packed, fault, .. } = specifiers.attributes;
            body.spoil(fault);
            self.add_field(
                body,
                Field { align, packed, ..Field::new(None, specifiers.ty) },
                self.since(first),
            );
        } else if matches!(self.types.plain_kind(specifiers.ty), Type::Record(_)) {
            if self.options.ms_extensions || self.types.target().is_msvc() {
                // Clang takes the record itself, without any alignment of its typedef.
                let field = Field::new(None, self.types.plain(specifiers.ty));
                return self.add_field(body, field, self.since(first));
            }
            let message =
                "this declares no member; with -fms-extensions it would be an anonymous one";
            self.warn(first, message);
        } else if self.is_unknown(specifiers.ty) {
            body.spoil(self.by_value(specifiers.ty, specifiers.span).err());
        }
    }

    /// Reads the rest of a data member. Its declarator starts at `start`, and its specifiers at `first`.
    pub(super) fn field(
        &mut self,
        body: &mut Body,
        mut declarator: Declarator,
        start: Token,
        first: usize,
    ) -> Parsed<Option<Name>> {
        let mut bit_width = None;
        if self.eat(Kind::Colon) {
            let width = self.integer_constant()?;
            self.attributes(&mut declarator.attributes)?;
            self.apply_type_attributes(&mut declarator);
            declarator.span = self.since(start);
            match width.and_then(|width| self.bit_width(&declarator, width, start)) {
                Ok(width) => bit_width = Some(width),
                Err(fault) => body.spoil(Some(fault)),
            }
        } else if declarator.name.is_none() {
            return Err(self.expected("a member's name"));
        }
        if self.function_id(declarator.ty).is_some() {
            return Err(match declarator.name.filter(|&name| looks_like_macro(self.text(name))) {
                Some(word) => self.unknown_word(word, "it could stand for the name"),
                None => self.cxx(start, "a member function"),
            });
        }
        let stray = declarator
            .stray
            .map(|word| self.unknown_word(word, "it could be packing or an alignment"));
        declarator.attributes.fault = declarator.attributes.fault.or(stray).or(self.take_doubt());
        self.list_callback(Subject::Member(body.id), &declarator, first);
        let Declarator {
            name,
            ty,
            attributes: Attributes { align, packed, no_unique_address, fault, .. },
            span,
            ..
        } = declarator;
        let name = name.map(|name| name.name);
        body.spoil(fault);
        let field = Field {
            bit_width,
            align,
            packed,
            no_unique_address,
            ..Field::new(name.map(Name::symbol), ty)
        };
        self.add_field(body, field, span);
        Ok(name)
    }

    fn bit_width(&mut self, declarator: &Declarator, width: i128, at: Token) -> Result<u32, Fault> {
        let ty = self.by_value(declarator.ty, declarator.span)?;
        let problem = match self.integer_type(ty) {
            None => "a bit-field must have an integer type",
            // In C++, the bits beyond the type's are padding.
            Some(integer)
                if width < 0
                    || width
                        > if self.is_cxx() { WIDEST_BIT_FIELD } else { integer.bits.into() } =>
            {
                "this width does not fit the bit-field's type"
            }
            Some(_) if width == 0 && declarator.name.is_some() => {
                "a bit-field of width 0 can have no name"
            }
            Some(_) => return Ok(width as u32),
        };
        Err(self.error(at, problem))
    }

    #[inline]
    fn add_field(&mut self, body: &mut Body, mut field: Field, span: Span) {
        if body.ends_flexibly && self.types.record(body.id).kind == RecordKind::Struct {
            let before = body.spans[body.spans.len() - 1];
            let message = Diagnostic::error(before, "a flexible array member must come last");
            body.spoil(Some(self.raise(self.previous(), message)));
        }
        body.ends_flexibly = false;
        let checked = match self.types.plain_kind(field.ty) {
            Type::Array { element, length: Length::Unspecified } => {
                body.ends_flexibly = true;
                self.by_value(element, span).map(|_| field.ty)
            }
            _ => self.by_value(field.ty, span),
        };
        match checked {
            Ok(ty) => field.ty = ty,
            Err(fault) => body.spoil(Some(fault)),
        }
        body.fields.push(field);
        body.spans.push(span);
    }
}
