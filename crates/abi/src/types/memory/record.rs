//! The named struct that clang makes for a record.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bytes;
use crate::data_layout::aligned;
use crate::types::access_unit::access_units;
use crate::{
    Field, Hidden, Inheritance, Kind, Layout, Length, Record, RecordBody, RecordId, RecordKind,
    TypeId, Types, Wire, WireStruct,
};

/// Which of a class's two types is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Complete,
    /// Without its virtual bases and the tail padding that may be reused.
    AsBase,
}

/// IR types, each with its offset in bytes.
type Members = Vec<(u64, Wire)>;

impl Types {
    pub(super) fn convert_record(&self, id: RecordId) -> Wire {
        let (record, body) = (self.record(id), self.base_body(id));
        let name = self.ir_name(record, "");
        if let Some((fields, layout)) = self.unpadded_fields(record, body) {
            let offsets = body.bit_offsets.iter().map(|bits| bits / 8).collect();
            let whole = WireStruct { name: Some(name), packed: false, fields, offsets, layout };
            return Wire::Struct(Arc::new(whole));
        }
        let members = self.members(record, body, Extent::Complete);
        let packed = self.needs_packing(record, body, &members);
        self.padded(name, members, body.layout.size, packed)
    }

    /// The members of a C struct that LLVM lays out as C does with no help, and that layout.
    fn unpadded_fields(&self, record: &Record, body: &RecordBody) -> Option<(Vec<Wire>, Layout)> {
        if record.kind == RecordKind::Union || body.def.class.is_some() {
            return None;
        }
        let (layout, mut fields) =
            (self.target.data_layout(), Vec::with_capacity(body.def.fields.len()));
        let (mut end, mut align) = (0, layout.aggregate_align);
        for (field, bits) in body.fields() {
            let is_stored = field.bit_width.is_none() && !self.is_hollow(field);
            let wire = is_stored.then(|| self.memory_type(field.ty))?;
            let own = layout.layout(wire);
            if aligned(end, own.align) * 8 != bits {
                return None;
            }
            (end, align) = (bits / 8 + own.size, own.align.max(align));
            fields.push(wire.clone());
        }
        let (size, tail_align) = (body.layout.size, self.tail_align(align));
        (aligned(end, align) == size && aligned(end, tail_align) == size)
            .then_some((fields, Layout { size, align }))
    }

    /// Clang counts on LLVM's own tail padding only up to the alignment of an integer.
    fn tail_align(&self, align: u64) -> u64 {
        self.target.data_layout().align(&Wire::Int(align.min(64) as u32 * 8))
    }

    /// A class's type as a base, or as a member that others may overlap.
    fn base_type(&self, id: RecordId) -> Wire {
        let (record, body) = (self.record(id), self.base_body(id));
        let complete = self.memory_type(record.ty);
        if body.as_base.size == body.layout.size {
            return complete.clone();
        }
        if let Some(known) = self.caches.as_base.borrow().get(&id) {
            return known.clone();
        }
        let size =
            if record.kind == RecordKind::Union { body.data_size } else { body.as_base.size };
        let members = self.members(record, body, Extent::AsBase);
        let packed = matches!(complete, Wire::Struct(complete) if complete.packed);
        let wire = self.padded(self.ir_name(record, ".base"), members, size, packed);
        self.caches.as_base.borrow_mut().insert(id, wire.clone());
        wire
    }

    fn members(&self, record: &Record, body: &RecordBody, extent: Extent) -> Members {
        if record.kind == RecordKind::Union {
            let size = if extent == Extent::AsBase { body.data_size } else { body.layout.size };
            return self.union_member(body, size).map(|wire| (0, wire)).into_iter().collect();
        }
        let virtual_bases = match extent {
            Extent::Complete if !body.virtual_bases.is_empty() => self.stored_virtual_bases(body),
            _ => Vec::new(),
        };
        // A virtual base may start in the tail padding of the rest.
        let starts = virtual_bases.iter().map(|&(_, offset)| offset);
        let mut members = match body.def.fields.iter().any(|field| field.bit_width.is_some()) {
            true => access_units(self, body, starts.fold(body.as_base.size, u64::min)),
            false => Vec::with_capacity(body.def.fields.len()),
        };
        for (field, bits) in body.fields() {
            if field.bit_width.is_none() && !self.is_hollow(field) {
                members.push((bits / 8, self.field_type(field)));
            }
        }
        if body.def.class.is_some() {
            members.extend(body.hidden.iter().filter_map(|&(hidden, offset)| match hidden {
                Hidden::VtorDisp => (extent == Extent::Complete).then_some((offset, Wire::Int(32))),
                _ => Some((offset, Wire::POINTER)),
            }));
            let has_storage = |base: &RecordBody| !base.hollow && base.as_base.size > 0;
            let direct = body.bases().filter(|&(base, _)| has_storage(self.base_body(base)));
            let primary = body.lineage().primary_virtual_base.map(|base| (base, 0));
            let bases = primary.into_iter().chain(direct).chain(virtual_bases);
            members.extend(bases.map(|(base, offset)| (offset, self.base_type(base))));
        }
        if !members.is_sorted_by(|one, next| one.0 < next.0) {
            // A zero-length array comes before the member whose offset it shares.
            let layout = self.target.data_layout();
            members.sort_by_key(|(offset, wire)| (*offset, layout.size(wire) > 0));
        }
        members
    }

    /// The virtual bases that are not empty and lie inside no other subobject.
    fn stored_virtual_bases(&self, body: &RecordBody) -> Vec<(RecordId, u64)> {
        let claimed: FxHashSet<_> = body.lineage().claims.iter().map(|claim| claim.class).collect();
        let stored = |base| !self.base_body(base).hollow && !claimed.contains(&base);
        body.virtual_bases.iter().copied().filter(|&(base, _)| stored(base)).collect()
    }

    fn field_type(&self, field: &Field) -> Wire {
        match field.no_unique_address.then(|| self.plain_kind(field.ty)) {
            Some(Kind::Record(id)) => self.base_type(id),
            _ => self.memory_type(field.ty).clone(),
        }
    }

    /// A union is its most aligned member, or the largest of those, or the first of those. But if
    /// zero-initializing it does not give zero bytes, it is the member that gets initialized.
    fn union_member(&self, body: &RecordBody, size: u64) -> Option<Wire> {
        let layout = self.target.data_layout();
        let storage = |field: &Field| match field.bit_width {
            Some(0) => None,
            Some(width) if !self.has_microsoft_bit_fields(&body.def) => {
                Some(Wire::Int(width.next_multiple_of(8)))
            }
            _ => Some(self.memory_type(field.ty).clone()),
        };
        let fields = body.def.fields.iter();
        let best = match fields.clone().find(|field| self.names_a_member(field)) {
            Some(first) if self.has_nonzero_null(first.ty) => storage(first),
            _ => fields
                .filter_map(storage)
                .rev()
                .max_by_key(|it| (layout.align(it), layout.size(it))),
        }?;
        Some(if layout.size(&best) > size { bytes(size) } else { best })
    }

    pub(in crate::types) fn names_a_member(&self, field: &Field) -> bool {
        field.name.is_some() || self.body(field.ty).is_some_and(|it| it.lineage().has_named_member)
    }

    /// A null pointer to a data member is -1, since 0 is the first member's offset.
    pub(in crate::types) fn has_nonzero_null(&self, ty: TypeId) -> bool {
        match self.plain_kind(ty) {
            Kind::Array { element, length: Length::Fixed(1..) } => self.has_nonzero_null(element),
            Kind::MemberPointer { pointee, .. } if self.is_function(pointee) => false,
            // On MSVC it is 0 where a `vfptr` is sure to lie there.
            Kind::MemberPointer { class, .. } => {
                let polymorphic = self.record(class).body.as_ref().is_some_and(|it| it.polymorphic);
                !(self.target.is_msvc()
                    && polymorphic
                    && self.inheritance(class) < Inheritance::Virtual)
            }
            _ => self.body(ty).is_some_and(|body| body.lineage().nonzero_null),
        }
    }

    /// Whether LLVM would otherwise move a member, or pad the complete type or the base type.
    fn needs_packing(&self, record: &Record, body: &RecordBody, members: &Members) -> bool {
        let layout = self.target.data_layout();
        let (mut align, mut base_align, mut moves) = (1, 1, false);
        for (offset, wire) in members {
            let own = layout.align(wire);
            align = own.max(align);
            base_align = if *offset < body.as_base.size { own.max(base_align) } else { base_align };
            moves |= aligned(*offset, own) != *offset;
        }
        let pads = |size: u64, align: u64| aligned(size, align) != size;
        pads(body.layout.size, align)
            || match record.kind {
                RecordKind::Union => pads(body.data_size, align),
                RecordKind::Struct => moves || pads(body.as_base.size, base_align),
            }
    }

    /// A struct with each member at its offset.
    fn padded(&self, name: String, members: Members, size: u64, packed: bool) -> Wire {
        let layout = self.target.data_layout();
        let align = members.iter().map(|(_, wire)| layout.align(wire)).max().unwrap_or(1);
        let mut fields = Vec::with_capacity(members.len());
        let mut end = 0u64;
        let pad = |fields: &mut Vec<Wire>, end: u64, offset: u64, align: u64| {
            if offset > aligned(end, if packed { 1 } else { align }) {
                fields.push(bytes(offset - end));
            }
        };
        for (offset, wire) in members {
            // A few of clang's layouts put one part over another. Its bytes then count as padding.
            if offset < end {
                continue;
            }
            let own = layout.layout(&wire);
            pad(&mut fields, end, offset, own.align);
            end = offset + own.size;
            fields.push(wire);
        }
        pad(&mut fields, end, size, self.tail_align(align));
        layout.structure(Some(name), fields, packed)
    }

    fn ir_name(&self, record: &Record, suffix: &str) -> String {
        let own = record.tag.or(record.typedef_name).map_or("anon", |name| self.names.get(name));
        let class = record.body.as_ref().and_then(|body| body.def.class.as_ref());
        let spelled_class = class.is_some_and(|class| class.spelled_class);
        let keyword = if spelled_class { "class" } else { record.kind.keyword() };
        let own = without_template_arguments(own);
        // Every use spells the name again. Names that are cut to the same one get a number below.
        let own = &own[..own.floor_char_boundary(1024)];
        let mut name = String::with_capacity(keyword.len() + 1 + own.len() + suffix.len());
        name.push_str(keyword);
        name.push('.');
        name.push_str(own);
        name.push_str(suffix);
        let (names, uses) = &mut *self.caches.name_uses.borrow_mut();
        match uses.get_mut(names.intern(&name).0 as usize) {
            Some(repeats) => {
                name.extend([".", itoa::Buffer::new().format(u64::from(*repeats))]);
                *repeats += 1;
            }
            None => uses.push(0),
        }
        let bare = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$');
        if own.bytes().all(bare) {
            name
        } else {
            format!("\"{}\"", name.replace('\\', "\\5C").replace('"', "\\22"))
        }
    }
}

/// `a<int>::b` for `a<int>::b<char>`.
fn without_template_arguments(name: &str) -> &str {
    if !name.ends_with('>') {
        return name;
    }
    let mut depth = 0;
    let start = name.bytes().rposition(|byte| {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        depth == 0
    });
    start.map_or(name, |start| &name[..start])
}
