//! Structs and unions (C23 6.7.3.2). A record with any fault in it is never completed.

use eightbyte_abi::{Field, Kind as Type, RecordDef, RecordId, RecordKind, TypeId};
use eightbyte_report::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribute::{Attributes, Spelling};
use super::fault::Fault;
use super::intrinsic::Directory;
use super::member::Body;
use super::scope::TagState;
use super::specifier::{Collected, Origin};
use super::{Parsed, Parser, Place};

use crate::names::Name;
use crate::token::{Kind, Token, flag};
use crate::unit::MemberSpans;
use crate::{EnumDecl, RecordDecl};

/// A definition of the user's, which is listed if no function passes it.
pub struct Candidate {
    pub id: RecordId,
    pub span: Span,
    /// How many functions come before it.
    pub before: u32,
}

#[derive(Default)]
pub struct Records {
    pub candidates: Vec<Candidate>,
    pub complete: Vec<RecordDecl>,
    pub enums: Vec<EnumDecl>,
    pub member_spans: MemberSpans,
    /// For a record with no tag: the record that it is defined in, and its member there.
    pub parents: FxHashMap<RecordId, (RecordId, Option<Name>)>,
    /// For a record with no tag at file scope: the first name declared with it, perhaps a pointer's.
    pub declarators: FxHashMap<RecordId, Name>,
    /// Records that C++ may lay out or pass otherwise, and those that hold one.
    pub unlike_in_cxx: FxHashSet<TypeId>,
    /// Emptied lists of members. A record keeps a copy of just the right size.
    spare: Vec<(Vec<Field>, Vec<Span>)>,
    /// For the records whose members an expression has named.
    pub directories: FxHashMap<TypeId, Directory>,
    /// Each complete record with each that is its member or base, in order of completion.
    pub holdings: Vec<(RecordId, RecordId)>,
    /// Abstract classes.
    pub unpassable: FxHashSet<RecordId>,
    /// An undefined macro that is named as if it turned packing on, until one turns it off.
    pub packing_macro: Option<Fault>,
    /// The position after the last member access in an expression, and that member's alignment.
    pub last_member: Option<(usize, u64)>,
}

impl Parser<'_> {
    /// Reads what follows `struct` or `union`.
    #[inline(never)]
    pub(super) fn record(
        &mut self,
        kind: RecordKind,
        outer: &mut Collected,
        place: Place,
    ) -> Parsed<(TypeId, Origin)> {
        let (keyword, start) = (self.previous(), self.position - 1);
        let mut attributes = Attributes::default();
        let tag = self.tag(outer, &mut attributes)?;
        if !self.at(Kind::LBrace) {
            return Ok((self.record_reference(kind, tag, place)?, Origin::Named));
        }
        let (id, earlier) = self.record_to_define(kind, tag);
        let (ty, name, brace) = (self.types.record(id).ty, tag.unwrap_or(keyword), self.token);
        let mut body = self.open_record(id, outer, &mut attributes, start);
        let read = self.nested(|parser| parser.members(&mut body));
        let span = self.since(keyword);
        let read = read.and_then(|()| self.definition_tail(outer, &mut attributes, place));
        body.spoil(read.err().or(attributes.fault));
        let system = keyword.has(flag::SYSTEM);
        self.define_record(body, attributes, brace, RecordDecl { ty, span, system });
        let ty = earlier.map_or(ty, |earlier| self.redefinition(earlier, ty, name));
        read.map(|()| (ty, if tag.is_some() { Origin::Defined } else { Origin::Untagged }))
    }

    /// Begins the definition whose keyword is at `start`.
    pub(super) fn open_record(
        &mut self,
        id: RecordId,
        outer: &mut Collected,
        attributes: &mut Attributes,
        start: usize,
    ) -> Body {
        let mut region = Attributes::default();
        self.pragma_attributes(start, &mut region);
        attributes.ms_struct = attributes.ms_struct.or(region.ms_struct);
        let fault = self.definition_head(outer, start).or(region.fault);
        let (candidates, keyword) = (&mut self.records.candidates, self.tokens[start]);
        let candidate = (!keyword.has(flag::SYSTEM)).then_some(candidates.len());
        let before = self.functions.entries.len() as u32;
        candidates.extend(candidate.map(|_| Candidate { id, span: keyword.span(), before }));
        let (fields, spans) = self.records.spare.pop().unwrap_or_default();
        Body { id, fields, spans, ends_flexibly: false, fault, candidate, class: None }
    }

    /// The attributes and the tag after `struct`, `union` or `enum`.
    pub(super) fn tag(
        &mut self,
        outer: &mut Collected,
        own: &mut Attributes,
    ) -> Parsed<Option<Token>> {
        self.attributes(own)?;
        self.stray_beside_tag(own)?;
        let tag = self.token.is_name().then(|| self.bump());
        if self.token.is_name() && self.peek(1).kind == Kind::LBrace && !self.attribute(own)? {
            self.stray_beside_tag(own)?;
        }
        if self.at(Kind::LBrace) || self.at(Kind::Semicolon) {
            outer.attributes.move_declspec_alignment(own);
        }
        // Clang carries them from each mention of the tag at file scope to its definition.
        if let Some(tag) = tag.filter(|_| self.scope.prototypes == 0) {
            if let Some(earlier) = self.scope.early_attributes.get(&tag.name) {
                own.inherit(earlier);
            }
            if !self.at(Kind::LBrace)
                && (own.shapes_layout() || own.ms_struct.is_some() || own.fault.is_some())
            {
                self.scope.early_attributes.insert(tag.name, *own);
            }
        }
        Ok(tag)
    }

    /// What the words in front of a definition of a record or an enum do to it.
    pub(super) fn definition_head(&mut self, outer: &mut Collected, start: usize) -> Option<Fault> {
        let mut fault = self.macros_as_fault(outer.macros.take());
        if outer.attributes.layout_spelling == Some(Spelling::Word) {
            let message =
                "compilers disagree on `__packed` and `__aligned` in front of a definition";
            let help = "put it after the `}`, or define it as your compiler does";
            let keyword = self.tokens[start];
            (outer.attributes.packed, outer.attributes.align) = (false, None);
            fault = Some(
                self.raise(keyword, Diagnostic::error(keyword.span(), message).with_help(help)),
            );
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
                && self.is_attribute(self.position)
                && !matches!(self.text(self.token), "__declspec" | "_Alignas" | "alignas")
                && self.attribute(own)?;
            if !belongs {
                let Some(word) = self.stray_after_definition(outer.storage, place) else { break };
                own.fault = Some(self.unknown_word(word, "it could be packing or an alignment"));
            }
        }
        own.fault = own.fault.or_else(|| self.stray_beside_declarator());
        if self.token.has(flag::OTHER_DECLARATIONS) {
            self.note_doubt(self.token);
        }
        own.fault = own.fault.or(self.take_doubt());
        Ok(())
    }

    fn record_reference(
        &mut self,
        kind: RecordKind,
        tag: Option<Token>,
        place: Place,
    ) -> Parsed<TypeId> {
        let Some(tag) = tag else { return Err(self.expected("a tag or `{`")) };
        if place == Place::File && (self.at(Kind::Colon) || self.text(self.token) == "final") {
            let fault = self.cxx(self.token, "a base class");
            let (id, _) = self.record_to_define(kind, Some(tag));
            self.faults.of_type.insert(self.types.record(id).ty, fault);
            return Err(fault);
        }
        let known = self.scope.tag(tag.name);
        let id = match known.map(|known| self.types.plain_kind(known.ty)) {
            Some(Type::Record(id)) if self.types.record(id).kind == kind => id,
            Some(_) => return Err(self.wrong_tag(tag)),
            None => self.types.declare_record(kind, Some(tag.name.symbol())),
        };
        let ty = self.types.record(id).ty;
        if known.is_none() {
            self.scope.declare_tag(tag.name, ty);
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
        let known = self.scope.tag(tag.name).filter(|_| self.scope.prototypes == 0);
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
            self.records.member_spans.forget(id);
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

    pub(super) fn define_record(
        &mut self,
        mut body: Body,
        attributes: Attributes,
        brace: Token,
        decl: RecordDecl,
    ) {
        let pragmas = self.pragmas.at(brace);
        body.spoil(
            self.fault_of_cause(pragmas.doubt)
                .or(self.records.packing_macro.filter(|_| !decl.system)),
        );
        if let Some((name, span)) = pragmas.unsupported {
            body.spoil(Some(self.refusal(
                span,
                name.into(),
                "it changes how a record is laid out",
            )));
        }
        let Body { id, fields: mut read, spans: mut places, mut fault, candidate, class, .. } =
            body;
        let fields = read.to_vec();
        read.clear();
        self.records.member_spans.insert(id, &places);
        places.clear();
        self.records.spare.push((read, places));
        if let Some(candidate) = candidate {
            self.records.candidates[candidate].span = decl.span;
        }
        if class.is_none() && self.is_unlike_in_cxx(&fields, decl.span) {
            self.records.unlike_in_cxx.insert(decl.ty);
        }
        if fault.is_none() {
            for field in &fields {
                self.records.holdings.extend(self.held_record(field.ty).map(|inner| (id, inner)));
            }
            let bases = class.iter().flat_map(|class| &class.bases);
            self.records.holdings.extend(bases.map(|base| (id, base.class)));
            let max_field_align =
                pragmas.pack.or(self.options.pack_struct).filter(|&n| n != 0).map(u64::from);
            let Attributes { packed, align, .. } = attributes;
            let ms_struct = attributes.ms_struct.or(pragmas.ms_struct.then_some(true));
            let def = RecordDef {
                fields,
                packed,
                align,
                max_field_align,
                ms_struct,
                class: class.map(Box::new),
                ..RecordDef::default()
            };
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
    }

    /// The record that `ty` is, perhaps as an element or an atomic's value.
    #[inline]
    pub(super) fn held_record(&self, mut ty: TypeId) -> Option<RecordId> {
        loop {
            match self.types.plain_kind(ty) {
                Type::Atomic(held) | Type::Array { element: held, .. } => ty = held,
                Type::Record(id) => return Some(id),
                _ => return None,
            }
        }
    }

    /// C++ gives an empty record a byte, Microsoft's cannot assign a `const` member, and
    /// `#ifdef __cplusplus` may add members.
    fn is_unlike_in_cxx(&self, fields: &[Field], span: Span) -> bool {
        let is_unlike = |field: &Field| {
            self.holds_unlike_record(field.ty)
                || self.types.target().is_msvc()
                    && self.qualifiers_of(self.types.innermost_element(field.ty)).is_const
        };
        let text = self.sources[span.file as usize].text.get(span.range()).unwrap_or("");
        let may_hold_one = self.types.target().is_msvc() || !self.records.unlike_in_cxx.is_empty();
        fields.iter().all(|field| field.is_unnamed_bit_field() || self.types.size(field.ty) == 0)
            || may_hold_one && fields.iter().any(is_unlike)
            || memchr::memchr(b'#', text.as_bytes()).is_some() && text.contains("__cplusplus")
    }

    #[inline]
    pub(super) fn holds_unlike_record(&self, ty: TypeId) -> bool {
        !self.records.unlike_in_cxx.is_empty()
            && self
                .records
                .unlike_in_cxx
                .contains(&self.types.plain(self.types.innermost_element(ty)))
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
            self.records.unlike_in_cxx.insert(self.types.record(id).ty);
        } else {
            self.warn(at, "clang ignores `transparent_union` on this type");
        }
    }
}
