//! Flattens a struct to the one or two fields that may each take a register of their own.

use super::{Variant, rules};
use crate::members::{EmptyClassMember, Members};
use crate::types::Question;
use crate::{Field, Kind, Length, Reason, RecordBody, RecordKind, TypeId, Types, Wire};

#[derive(Clone)]
pub(super) struct Flat {
    pub ty: TypeId,
    pub wire: Wire,
    pub offset_bits: u64,
    pub size_bits: u64,
}

impl Flat {
    pub(super) fn is_float(&self) -> bool {
        matches!(self.wire, Wire::Float(_))
    }
}

/// Why a struct cannot be flattened. Absent if it had no float so far, and nobody would ask.
pub(super) type Obstacle = Option<Reason>;

pub(super) struct Flattener<'a> {
    types: &'a Types,
    variant: Variant,
    members: Members<'a>,
    fields: Vec<Flat>,
}

impl<'a> Flattener<'a> {
    pub(super) fn new(types: &'a Types, variant: Variant) -> Self {
        let members = Members::new(types, EmptyClassMember::Nothing);
        Self { types, variant, members, fields: Vec::new() }
    }

    pub(super) fn flatten(&mut self, ty: TypeId) -> Result<Vec<Flat>, Obstacle> {
        self.fields.clear();
        self.visit(ty, 0)?;
        match &self.fields[..] {
            [] => Err(None),
            [only] if !only.is_float() => Err(None),
            _ => Ok(std::mem::take(&mut self.fields)),
        }
    }

    fn visit(&mut self, ty: TypeId, offset_bits: u64) -> Result<(), Obstacle> {
        let (types, rules) = (self.types, self.variant.rules());
        let size = types.size(ty);
        let flat = |ty, offset_bits| Flat {
            ty,
            wire: types.value_type(ty),
            offset_bits,
            size_bits: types.size(ty) * 8,
        };
        let too_wide = |ty| Err(Some(rules.wide_float.with(&[self.variant.flen * 8]).of(ty)));
        match types.underlying_kind(ty) {
            Kind::Float(_) if size > self.variant.flen => too_wide(ty),
            Kind::Float(_) => self.add(flat(ty, offset_bits)),
            Kind::Bool | Kind::Int(_) | Kind::BitInt { .. } if size <= self.variant.xlen => {
                self.add(flat(ty, offset_bits))
            }
            Kind::Complex(_) if !self.fields.is_empty() => Err(self.too_many()),
            Kind::Complex(part) if size / 2 > self.variant.flen => match types.plain_kind(part) {
                Kind::Float(_) => too_wide(part),
                _ => Err(None),
            },
            Kind::Complex(part) => {
                self.fields = vec![flat(part, offset_bits), flat(part, offset_bits + size * 4)];
                Ok(())
            }
            Kind::Array { element, length: Length::Fixed(length) } => {
                self.array(element, length, offset_bits)
            }
            Kind::Record(id) => match &types.record(id).body {
                Some(body) => self.known_record(ty, types.record(id).kind, body, offset_bits),
                None => Err(None),
            },
            _ => Err(self.if_any_float(rules.other_field.with(&[]).of(ty))),
        }
    }

    fn add(&mut self, field: Flat) -> Result<(), Obstacle> {
        match &self.fields[..] {
            [first] if !first.is_float() && !field.is_float() => return Err(None),
            [] | [_] => self.fields.push(field),
            _ => return Err(self.too_many()),
        }
        Ok(())
    }

    fn too_many(&self) -> Obstacle {
        Some(self.variant.rules().too_many_fields.with(&[]))
    }

    fn if_any_float(&self, reason: Reason) -> Obstacle {
        self.fields.iter().any(Flat::is_float).then_some(reason)
    }

    fn array(&mut self, element: TypeId, length: u64, offset_bits: u64) -> Result<(), Obstacle> {
        let types = self.types;
        if length > 0 && types.is_class(element) && self.members.is_empty(element) {
            return Err(Some(rules::EMPTY_ARRAY.with(&[])));
        }
        for index in 0..length {
            let before = self.fields.len();
            self.visit(element, offset_bits + index * types.size(element) * 8)?;
            if self.fields.len() == before {
                break;
            }
        }
        Ok(())
    }

    /// What a record adds depends only on how many fields came before it, and which are floats.
    fn known_record(
        &mut self,
        ty: TypeId,
        kind: RecordKind,
        body: &RecordBody,
        offset_bits: u64,
    ) -> Result<(), Obstacle> {
        let (types, Variant { xlen, flen, .. }) = (self.types, self.variant);
        let floats_before = [0, 1].map(|index| self.fields.get(index).map(Flat::is_float));
        let added = types.ask(Question::Flattened { xlen, flen, floats_before }, ty, || {
            let before = self.fields.len();
            self.record(ty, kind, body).map(|()| self.fields.split_off(before))
        })?;
        let moved = |flat: Flat| Flat { offset_bits: offset_bits + flat.offset_bits, ..flat };
        self.fields.extend(added.into_iter().map(moved));
        Ok(())
    }

    fn record(&mut self, ty: TypeId, kind: RecordKind, body: &RecordBody) -> Result<(), Obstacle> {
        let (types, variant) = (self.types, self.variant);
        // LoongArch does not overlook an empty union of C++.
        let is_class_union = kind == RecordKind::Union && body.def.class.is_some();
        if body.non_trivial_for_calls {
            return Err(None);
        }
        if self.members.is_empty(ty) && !(variant.is_loongarch && is_class_union) {
            return Ok(());
        }
        if kind == RecordKind::Union {
            let is_float = |field: &Field| {
                matches!(types.plain_kind(types.innermost_element(field.ty)), Kind::Float(_))
            };
            let reason = variant.rules().union.with(&[]);
            return Err(if body.def.fields.iter().any(is_float) {
                Some(reason)
            } else {
                self.if_any_float(reason)
            });
        }
        for (base, at) in body.bases() {
            self.visit(types.record(base).ty, at * 8)?;
        }
        self.own_fields(body)?;
        if self.fields.is_empty() { Err(None) } else { Ok(()) }
    }

    fn own_fields(&mut self, body: &RecordBody) -> Result<(), Obstacle> {
        let (types, xlen) = (self.types, self.variant.xlen);
        let mut has_zero_width = false;
        for (field, offset_bits) in body.fields() {
            match field.bit_width.map(u64::from) {
                Some(0) => {
                    has_zero_width = !self.variant.is_loongarch;
                    continue;
                }
                // A bit-field counts by its width, and not by its type.
                Some(size_bits) if types.size(field.ty) <= xlen || size_bits <= xlen * 8 => {
                    let wire = match types.size(field.ty) {
                        size if size > xlen => Wire::Int(xlen as u32 * 8),
                        _ => types.value_type(field.ty),
                    };
                    self.add(Flat { ty: field.ty, wire, offset_bits, size_bits })?;
                }
                _ => self.visit(field.ty, offset_bits)?,
            }
            if has_zero_width && self.fields.len() == 2 {
                return Err(Some(rules::ZERO_WIDTH.with(&[])));
            }
        }
        Ok(())
    }
}
