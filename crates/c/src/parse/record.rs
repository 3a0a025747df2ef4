//! Structs and unions (C23 6.7.3.2). A record with any fault in it is never completed.

use eightbyte_abi::{Field, Kind as Type, Length, RecordDef, RecordId, RecordKind, TypeId};
use eightbyte_report::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribute::{Attributes, Spelling};
use super::declarator::Declarator;
use super::fault::Fault;
use super::function::{Entry, Subject};
use super::scope::{Tag, TagState};
use super::specifier::{Collected, Origin, Specifiers};
use super::{Parsed, Parser, Place};
use crate::RecordDecl;
use crate::names::Name;
use crate::token::{Kind, Token, flag};

#[derive(Default)]
pub struct Records {
    pub complete: Vec<RecordDecl>,
    pub member_spans: FxHashMap<RecordId, Vec<Span>>,
    /// For a record with no tag: the record that it is defined in, and its member there.
    pub parents: FxHashMap<RecordId, (RecordId, Option<Name>)>,
    /// For a record with no tag at file scope: the first name declared with it, perhaps a pointer's.
    pub declarators: FxHashMap<RecordId, Name>,
    /// Records that have no members or hold such a record. C++ would lay them out otherwise.
    pub with_empty: FxHashSet<TypeId>,
    /// The position after the last member access in an expression, and that member's alignment.
    pub last_member: Option<(usize, u64)>,
}

/// A definition being read.
struct Body {
    id: RecordId,
    fields: Vec<Field>,
    spans: Vec<Span>,
    fault: Option<Fault>,
}

impl Body {
    fn spoil(&mut self, fault: Option<Fault>) {
        self.fault = self.fault.or(fault);
    }
}

impl Parser<'_> {
    /// Reads what follows `struct` or `union`.
    pub(super) fn record(
        &mut self,
        kind: RecordKind,
        outer: &mut Collected,
        place: Place,
    ) -> Parsed<(TypeId, Origin)> {
        let (keyword, start) = (self.previous(), self.position - 1);
        let mut attributes = Attributes::default();
        let tag = self.tag(&mut attributes)?;
        if !self.at(Kind::LBrace) {
            return Ok((self.record_reference(kind, tag, attributes, place)?, Origin::Named));
        }
        let (id, earlier) = self.record_to_define(kind, tag);
        if let Some(early) = self.scope.early_attributes.remove(&id) {
            attributes.packed |= early.packed;
            attributes.align = attributes.align.max(early.align);
            attributes.fault = attributes.fault.or(early.fault);
        }
        let mut body = Body { id, fields: Vec::new(), spans: Vec::new(), fault: None };
        body.spoil(self.definition_head(outer, &mut attributes, start));
        let (ty, entry, brace) =
            (self.types.record(id).ty, self.functions.entries.len(), self.token);
        let (name, system) = (tag.unwrap_or(keyword), keyword.has(flag::SYSTEM));
        if !system {
            let (subject, span) = (Subject::Record(id), keyword.span());
            self.functions.entries.push(Entry {
                subject,
                name,
                ty: None,
                span,
                system,
                fault: None,
            });
        }
        let read = self.nested(|parser| parser.members(&mut body));
        let span = self.since(keyword);
        let read = read.and_then(|()| self.definition_tail(outer, &mut attributes, place));
        body.spoil(read.err().or(attributes.fault));
        if !system {
            self.functions.entries[entry].span = span;
        }
        self.define_record(body, attributes, brace, RecordDecl { ty, span, system });
        let ty = earlier.map_or(ty, |earlier| self.redefinition(earlier, ty, name));
        read.map(|()| (ty, if tag.is_some() { Origin::Defined } else { Origin::Untagged }))
    }

    /// The attributes and the tag after `struct`, `union` or `enum`.
    pub(super) fn tag(&mut self, attributes: &mut Attributes) -> Parsed<Option<Token>> {
        self.attributes(attributes)?;
        if let Some(word) = self.stray_before_tag() {
            attributes.fault = Some(self.unknown_word(word, "it could be packing or an alignment"));
            self.attributes(attributes)?;
        }
        let tag = self.token.is_name().then(|| self.bump());
        if tag.is_some() && self.at_packed_word_before_brace() {
            self.attributes(attributes)?;
        }
        Ok(tag)
    }

    fn at_packed_word_before_brace(&self) -> bool {
        self.token.is_name()
            && self.peek(1).kind == Kind::LBrace
            && self.is_attribute(self.position)
    }

    /// What the words in front of a definition of a record or an enum do to it.
    pub(super) fn definition_head(
        &mut self,
        outer: &mut Collected,
        own: &mut Attributes,
        start: usize,
    ) -> Option<Fault> {
        let mut fault = self.macros_as_fault(outer.macros.take());
        match outer.attributes.layout_spelling {
            Some(Spelling::Declspec) => own.align = own.align.max(outer.attributes.align.take()),
            Some(Spelling::Word) => {
                let message =
                    "compilers disagree on `__packed` and `__aligned` in front of a definition";
                let help = "put it after the `}`, or define it as your compiler does";
                let keyword = self.tokens[start];
                (outer.attributes.packed, outer.attributes.align) = (false, None);
                fault = Some(
                    self.raise(keyword, Diagnostic::error(keyword.span(), message).with_help(help)),
                );
            }
            _ => {}
        }
        let cause = self.doubt.text.or(self.doubt.word);
        fault.or(self.fault_of_cause(cause)).or(self.doubt_around(start))
    }

    /// Reads what stands after a definition's `}` and belongs to it.
    pub(super) fn definition_tail(
        &mut self,
        outer: &Collected,
        own: &mut Attributes,
        place: Place,
    ) -> Parsed<()> {
        loop {
            let belongs = self.at(Kind::Identifier)
                && !matches!(self.text(self.token), "__declspec" | "_Alignas" | "alignas")
                && self.attribute(own)?;
            if !belongs {
                let Some(word) = self.stray_after_definition(outer.storage, place) else { break };
                own.fault = Some(self.unknown_word(word, "it could be packing or an alignment"));
            }
        }
        own.fault = own.fault.or(self.take_doubt());
        Ok(())
    }

    fn record_reference(
        &mut self,
        kind: RecordKind,
        tag: Option<Token>,
        attributes: Attributes,
        place: Place,
    ) -> Parsed<TypeId> {
        let Some(tag) = tag else { return Err(self.expected("a tag or `{`")) };
        if place == Place::File && (self.at(Kind::Colon) || self.text(self.token) == "final") {
            let fault = self.cxx(self.token, "a base class");
            let (id, _) = self.record_to_define(kind, Some(tag));
            self.faults.of_type.insert(self.types.record(id).ty, fault);
            return Err(fault);
        }
        let known = self.scope.tags.get(&tag.name).copied();
        let id = match known.map(|known| self.types.plain_kind(known.ty)) {
            Some(Type::Record(id)) if self.types.record(id).kind == kind => id,
            Some(_) => return Err(self.wrong_tag(tag)),
            None => self.types.declare_record(kind, Some(tag.name.symbol())),
        };
        let ty = self.types.record(id).ty;
        if known.is_none() {
            self.scope.tags.insert(tag.name, Tag { ty, state: TagState::Declared });
        }
        let matters = attributes.packed || attributes.align.is_some() || attributes.fault.is_some();
        if matters && (known.is_none() || self.at(Kind::Semicolon)) {
            self.scope.early_attributes.insert(id, attributes);
        }
        Ok(ty)
    }

    pub(super) fn wrong_tag(&mut self, tag: Token) -> Fault {
        let keyword = self.tag_keyword(tag.name.symbol()).unwrap_or("tag");
        self.error(tag, format!("`{0}` was declared as `{keyword} {0}`", self.text(tag)))
    }

    /// The record that a definition completes, and any earlier definition of its tag.
    fn record_to_define(
        &mut self,
        kind: RecordKind,
        tag: Option<Token>,
    ) -> (RecordId, Option<TypeId>) {
        let Some(tag) = tag else { return (self.types.declare_record(kind, None), None) };
        let known = self.scope.tags.get(&tag.name).copied().filter(|_| self.scope.prototypes == 0);
        let open = known.filter(|known| known.state == TagState::Declared);
        let id = match open.map(|open| self.types.plain_kind(open.ty)) {
            Some(Type::Record(id)) if self.types.record(id).kind == kind => id,
            _ => self.types.declare_record(kind, Some(tag.name.symbol())),
        };
        self.scope.define_tag(tag.name, self.types.record(id).ty);
        let earlier =
            known.filter(|known| known.state == TagState::Defined && !self.scope.in_builtin);
        (id, earlier.map(|earlier| earlier.ty))
    }

    /// C23 lets a tag be defined again in the same way. Any other second definition is an error.
    pub(super) fn redefinition(&mut self, earlier: TypeId, ty: TypeId, tag: Token) -> TypeId {
        if self.types.layout(ty).is_err() {
            self.scope.define_tag(tag.name, ty);
            return ty;
        }
        if let Type::Record(id) = self.types.plain_kind(ty) {
            self.records.complete.pop();
            self.records.member_spans.remove(&id);
        }
        let ty =
            if self.same_definition(earlier, ty) { earlier } else { self.conflicting_tag(ty, tag) };
        self.scope.define_tag(tag.name, ty);
        ty
    }

    /// The poisoned type that a tag stands for once its definitions disagree.
    fn conflicting_tag(&mut self, ty: TypeId, tag: Token) -> TypeId {
        let message = format!("`{}` is defined twice, in different ways", self.types.spell(ty));
        let fault = self.error(tag, message);
        let Type::Record(id) = self.types.plain_kind(ty) else {
            return self.spoil(ty, Some(fault));
        };
        let id = self.types.declare_record(self.types.record(id).kind, Some(tag.name.symbol()));
        self.faults.of_type.insert(self.types.record(id).ty, fault);
        self.types.record(id).ty
    }

    fn members(&mut self, body: &mut Body) -> Parsed<()> {
        self.bump();
        while !self.at(Kind::RBrace) {
            if self.at(Kind::End) {
                return Err(self.expected("`}`"));
            }
            let start = self.position;
            if let Err(fault) = self.member_declaration(body) {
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

    fn member_declaration(&mut self, body: &mut Body) -> Parsed<()> {
        if self.eat(Kind::Semicolon) || self.static_assertion()? {
            return Ok(());
        }
        let first = self.token;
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
            let name = self.member(body, &specifiers, first)?;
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
        if specifiers.storage != super::specifier::Storage::None {
            return Err(self.cxx(first, "a static member or a member typedef"));
        }
        match (specifiers.origin, fault) {
            (Origin::Absent, Some(fault)) if specifiers.macros.is_some() => Err(fault),
            (Origin::Absent, _)
                if self.token.is_name() && self.peek(1).kind == Kind::LParen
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

    fn member_without_name(&mut self, body: &mut Body, specifiers: &Specifiers, first: Token) {
        if specifiers.origin == Origin::Untagged {
            let Attributes { align, packed, fault, .. } = specifiers.attributes;
            body.spoil(fault);
            self.add_field(
                body,
                Field { align, packed, ..Field::new(None, specifiers.ty) },
                self.since(first),
            );
        } else if matches!(self.types.plain_kind(specifiers.ty), Type::Record(_)) {
            let message =
                "this declares no member; with -fms-extensions it would be an anonymous one";
            self.warn(first, message);
        } else if self.is_unknown(specifiers.ty) {
            body.spoil(self.by_value(specifiers.ty, specifiers.span).err());
        }
    }

    fn member(
        &mut self,
        body: &mut Body,
        specifiers: &Specifiers,
        first: Token,
    ) -> Parsed<Option<Name>> {
        let start = self.token;
        let mut declarator = self.declarator(specifiers, Place::Member)?;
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
            return Err(self.cxx(start, "a member function"));
        }
        let stray = declarator
            .stray
            .map(|word| self.unknown_word(word, "it could be packing or an alignment"));
        declarator.attributes.fault = declarator.attributes.fault.or(stray).or(self.take_doubt());
        self.list_callback(Subject::Member(body.id), &declarator, self.since(first));
        let Declarator {
            name, ty, attributes: Attributes { align, packed, fault, .. }, span, ..
        } = declarator;
        let name = name.map(|name| name.name);
        body.spoil(fault);
        let field = Field { name: name.map(Name::symbol), ty, bit_width, align, packed };
        self.add_field(body, field, span);
        Ok(name)
    }

    fn bit_width(&mut self, declarator: &Declarator, width: i128, at: Token) -> Result<u32, Fault> {
        let ty = self.by_value(declarator.ty, declarator.span)?;
        let problem = match self.integer_type(ty) {
            None => "a bit-field must have an integer type",
            Some(integer) if width < 0 || width > integer.bits.into() => {
                "this width does not fit the bit-field's type"
            }
            Some(_) if width == 0 && declarator.name.is_some() => {
                "a bit-field of width 0 can have no name"
            }
            Some(_) => return Ok(width as u32),
        };
        Err(self.error(at, problem))
    }

    fn add_field(&mut self, body: &mut Body, mut field: Field, span: Span) {
        let is_struct = self.types.record(body.id).kind == RecordKind::Struct;
        if is_struct && body.fields.last().is_some_and(|last| self.types.is_flexible_array(last.ty))
        {
            let before = body.spans[body.spans.len() - 1];
            let message = Diagnostic::error(before, "a flexible array member must come last");
            body.spoil(Some(self.raise(self.previous(), message)));
        }
        let checked = match self.types.plain_kind(field.ty) {
            Type::Array { element, length: Length::Unspecified } => {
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

    fn define_record(
        &mut self,
        mut body: Body,
        attributes: Attributes,
        brace: Token,
        decl: RecordDecl,
    ) {
        let pragmas = self.pragmas.at(brace);
        body.spoil(self.fault_of_cause(pragmas.doubt));
        if let Some((name, span)) = pragmas.unsupported {
            body.spoil(Some(self.refusal(
                span,
                name.into(),
                "it changes how a record is laid out",
            )));
        }
        let Body { id, fields, spans, mut fault } = body;
        let holds_empty = |field: &Field| self.holds_empty_record(field.ty);
        if fields.iter().all(|field| field.bit_width == Some(0)) || fields.iter().any(holds_empty) {
            self.records.with_empty.insert(decl.ty);
        }
        if fault.is_none() {
            let max_field_align =
                pragmas.pack.or(self.options.pack_struct).filter(|&n| n != 0).map(u64::from);
            let Attributes { packed, align, .. } = attributes;
            let def = RecordDef { fields, packed, align, max_field_align, ..RecordDef::default() };
            fault = self
                .types
                .define_record(id, def)
                .err()
                .map(|error| self.fault_at(decl.span, error.to_string()));
        }
        if let Some(fault) = fault {
            self.faults.of_type.insert(decl.ty, fault);
            return;
        }
        if attributes.transparent {
            self.make_transparent(id, brace);
        }
        self.records.complete.push(decl);
        self.records.member_spans.insert(id, spans);
    }

    pub(super) fn holds_empty_record(&self, ty: TypeId) -> bool {
        !self.records.with_empty.is_empty()
            && self.records.with_empty.contains(&self.types.plain(self.types.innermost_element(ty)))
    }

    /// Applies `transparent_union` where clang does: all members are as large as the first and no
    /// more aligned, and the first is neither floating nor a vector.
    pub(super) fn make_transparent(&mut self, id: RecordId, at: Token) {
        let (types, record) = (&self.types, self.types.record(id));
        let fields = record.body.as_ref().map_or(&[][..], |body| &body.def.fields);
        let valid = record.kind == RecordKind::Union
            && fields.first().is_some_and(|first| {
                let floating = match types.plain_kind(first.ty) {
                    Type::Complex(part) => matches!(types.plain_kind(part), Type::Float(_)),
                    kind => matches!(kind, Type::Float(_) | Type::Vector { .. }),
                };
                let Ok(first) = types.layout(first.ty) else { return false };
                let fits = |field: &Field| {
                    types
                        .layout(field.ty)
                        .is_ok_and(|other| other.size == first.size && other.align <= first.align)
                };
                !floating && fields.iter().all(fits)
            });
        if valid {
            self.types.make_transparent(id);
        } else {
            self.warn(at, "clang ignores `transparent_union` on this type");
        }
    }
}
