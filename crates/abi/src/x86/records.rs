//! What 32-bit x86 asks about the members of a small record.

use crate::members::{EmptyClassMember, Members};
use crate::types::Question;
use crate::{Float, Kind, Length, Record, RecordBody, RecordKind, TypeId, Types, Wire};

/// The size of the largest record that is passed as its members.
const MAX_EXPANDED: u64 = 16;

pub(super) struct Records<'a> {
    types: &'a Types,
    pub members: Members<'a>,
}

impl<'a> Records<'a> {
    pub(super) fn new(types: &'a Types) -> Self {
        let members = Members::new(types, EmptyClassMember::Data);
        Self { types, members }
    }

    /// The type itself, or the member of it, that keeps a result out of eax and edx.
    pub(super) fn misfit(&self, ty: TypeId) -> Option<TypeId> {
        let types = self.types;
        match types.plain_kind(ty) {
            _ if !matches!(types.size(ty), 1 | 2 | 4 | 8) => Some(ty),
            Kind::Vector { .. } if types.size(ty) == 8 => Some(ty),
            Kind::BitInt { .. } | Kind::Atomic(_) | Kind::Matrix { .. } => Some(ty),
            Kind::Array { element, length: Length::Fixed(_) } => self.misfit(element),
            Kind::Record(_) => types.ask(Question::Misfit, ty, || {
                let fields = types.body(ty)?.def.fields.iter();
                let mut fields = fields.filter(|field| !self.members.is_empty_field(field));
                fields.find_map(|field| self.misfit(field.ty))
            }),
            _ => None,
        }
    }

    /// Whether it is a `float` or a `double`, or a record that one fills.
    pub(super) fn is_float(&self, ty: TypeId) -> bool {
        let scalar = self.members.single_element(ty).unwrap_or(ty);
        matches!(self.types.plain_kind(scalar), Kind::Float(Float::Float | Float::Double))
    }

    /// The members of a record that, pushed one by one, leave the same bytes as a copy of it.
    pub(super) fn expansion(&self, ty: TypeId) -> Option<Vec<(u64, Wire)>> {
        let types = self.types;
        let body = types.body(ty).filter(|body| body.layout.size <= MAX_EXPANDED)?;
        let is_like_c = body.def.class.as_ref().is_none_or(|class| {
            types.target().is_msvc() || !(class.spelled_class || class.unlike_c || body.non_pod)
        });
        let mut members = Vec::new();
        if !is_like_c || self.gather(body, 0, &mut members)? != body.layout.size {
            return None;
        }
        if matches!(types.plain_kind(ty), Kind::Record(id) if types.record(id).kind == RecordKind::Union)
        {
            let largest = members.iter().rev().max_by_key(|(_, member)| types.size(*member))?;
            members = vec![*largest];
        }
        let mut wires = Vec::with_capacity(members.len());
        for (offset, member) in members {
            match types.plain_kind(member) {
                Kind::Complex(part) => wires.extend(
                    [offset, offset + types.size(part)].map(|at| (at, types.value_type(part))),
                ),
                _ => wires.push((offset, types.value_type(member))),
            }
        }
        Some(wires)
    }

    /// Collects the members, those of the bases first, and sums their sizes.
    fn gather(
        &self,
        body: &RecordBody,
        offset: u64,
        members: &mut Vec<(u64, TypeId)>,
    ) -> Option<u64> {
        let types = self.types;
        let mut size = 0;
        for (base, at) in body.bases() {
            let Record { ty, body, .. } = types.record(base);
            if self.has_fields(*ty) {
                size += self.gather(body.as_ref()?, offset + at, members)?;
            }
        }
        for (field, bits) in body.fields() {
            if field.bit_width.is_some() || !self.fills_words(field.ty) {
                return None;
            }
            members.push((offset + bits / 8, field.ty));
            size += types.size(field.ty);
            if size > MAX_EXPANDED {
                return None;
            }
        }
        Some(size)
    }

    /// Whether it or a base has any, even a bit-field of no width.
    fn has_fields(&self, ty: TypeId) -> bool {
        let Some(body) = self.types.body(ty) else { return false };
        let in_bases = || self.types.base_types(body).any(|base| self.has_fields(base));
        !body.def.fields.is_empty() || self.types.ask(Question::HasFields, ty, in_bases)
    }

    /// Whether it is a plain scalar of 4 or 8 bytes, or a complex number of two such.
    fn fills_words(&self, ty: TypeId) -> bool {
        match self.types.plain_kind(ty) {
            Kind::Complex(part) => self.fills_words(part),
            Kind::Int(_) | Kind::Float(_) | Kind::Pointer { .. } | Kind::Enum { .. } => {
                matches!(self.types.size(ty), 4 | 8)
            }
            _ => false,
        }
    }
}
