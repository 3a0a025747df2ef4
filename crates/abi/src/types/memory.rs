//! The IR types that clang gives C types.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::access_unit::access_units;
use super::{Kind, Length, Record, RecordBody, RecordKind, TypeId, Types};
use crate::{Wire, WireStruct};

#[derive(Clone, Debug, Default)]
pub(super) struct Caches {
    /// How many structs have asked for each IR name.
    name_uses: RefCell<FxHashMap<String, u32>>,
    /// The types made by `from_wire`, by the address of the struct, which the entry keeps alive.
    pub(super) from_wire: FxHashMap<usize, (Arc<WireStruct>, TypeId)>,
}

pub(super) fn bytes(count: u64) -> Wire {
    if count == 1 { Wire::Int(8) } else { Wire::array(count, Wire::Int(8)) }
}

impl Types {
    /// The IR type of a value in a register: `i1` for `_Bool`. The type must have a layout.
    pub fn value_type(&self, ty: TypeId) -> Wire {
        match self.underlying_kind(ty) {
            Kind::Bool => Wire::Int(1),
            Kind::BitInt { bits, .. } => Wire::Int(bits),
            Kind::Vector { element, count } => Wire::vector(count, self.value_type(element)),
            Kind::Matrix { element, rows, columns } => {
                Wire::vector(rows * columns, self.value_type(element))
            }
            _ => self.memory_type(ty).clone(),
        }
    }

    /// The IR type of an object in memory: `i8` for `_Bool`, and a named struct for a record.
    /// The type must have a layout.
    pub fn memory_type(&self, ty: TypeId) -> &Wire {
        let ty = self.plain(ty);
        self.entry(ty).memory.get_or_init(|| self.convert(ty))
    }

    fn convert(&self, ty: TypeId) -> Wire {
        let layout = self.target.data_layout();
        let size = self.size(ty);
        let memory = |ty| self.memory_type(ty).clone();
        let pair = |first, second| layout.structure(None, vec![first, second], false);
        // LLVM may pad a type where C does not: `i192` has 32 bytes.
        let exactly = |wire| if layout.size(&wire) == size { wire } else { bytes(size) };
        match self.kind(ty) {
            Kind::Bool | Kind::Int(_) => Wire::Int(size as u32 * 8),
            Kind::BitInt { .. } => exactly(Wire::Int(size as u32 * 8)),
            Kind::Float(float) => Wire::Float(float.format(&self.target)),
            Kind::Pointer { address_space, .. } => Wire::Pointer { address_space },
            Kind::MemberPointer { .. } => {
                let word = Wire::Int(self.target.pointer_size as u32 * 8);
                if size == self.target.pointer_size { word } else { pair(word.clone(), word) }
            }
            Kind::Complex(part) => pair(memory(part), memory(part)),
            Kind::Atomic(value) => match size - self.size(value) {
                0 => memory(value),
                padding => exactly(pair(memory(value), Wire::array(padding, Wire::Int(8)))),
            },
            Kind::Vector { element, count } if self.plain_kind(element) == Kind::Bool => {
                Wire::Int(count.max(8))
            }
            Kind::Vector { .. } => self.value_type(ty),
            Kind::Matrix { element, rows, columns } => {
                Wire::array(u64::from(rows) * u64::from(columns), self.value_type(element))
            }
            Kind::Array { element, length: Length::Fixed(length) } => {
                Wire::array(length, memory(element))
            }
            Kind::Array { element, .. } => Wire::array(0, memory(element)),
            Kind::Enum { underlying, .. } => memory(underlying),
            Kind::Record(id) => match self.record(id) {
                record @ Record { body: Some(body), .. } => self.convert_record(record, body),
                _ => bytes(0),
            },
            _ => bytes(0),
        }
    }

    fn convert_record(&self, record: &Record, body: &RecordBody) -> Wire {
        let name = self.ir_name(record, "");
        let members = match record.kind {
            RecordKind::Struct => self.struct_members(body),
            RecordKind::Union => {
                self.union_member(body).map(|wire| (0, wire)).into_iter().collect()
            }
        };
        self.padded(name, members, body.layout.size, body.data_size)
    }

    fn struct_members(&self, body: &RecordBody) -> Vec<(u64, Wire)> {
        let mut members = access_units(self, body);
        let mut inherits_table = false;
        for (base, offset) in body.bases() {
            let record = self.record(base);
            let Some(base) = record.body.as_ref().filter(|base| !base.hollow) else { continue };
            inherits_table |= base.dynamic;
            members.push((
                offset,
                match base.data_size {
                    size if size == base.layout.size => self.memory_type(record.ty).clone(),
                    size => self.padded(
                        self.ir_name(record, ".base"),
                        self.struct_members(base),
                        size,
                        size,
                    ),
                },
            ));
        }
        if body.dynamic && !inherits_table {
            members.push((0, Wire::POINTER));
        }
        let stored = body.fields().filter(|(f, _)| f.bit_width.is_none() && !self.is_hollow(f));
        members.extend(stored.map(|(field, bits)| (bits / 8, self.memory_type(field.ty).clone())));
        // A zero-length array comes before the member whose offset it shares.
        let layout = self.target.data_layout();
        members.sort_by_key(|(offset, wire)| (*offset, layout.size(wire) > 0));
        members
    }

    /// A union is its most aligned member, or the largest of those, or the first of those.
    fn union_member(&self, body: &RecordBody) -> Option<Wire> {
        let layout = self.target.data_layout();
        let storage = body.def.fields.iter().filter_map(|field| match field.bit_width {
            Some(0) => None,
            Some(width) => Some(Wire::Int(width.next_multiple_of(8))),
            None => Some(self.memory_type(field.ty).clone()),
        });
        let best = storage.rev().max_by_key(|wire| (layout.align(wire), layout.size(wire)))?;
        Some(if layout.size(&best) > body.layout.size { bytes(body.layout.size) } else { best })
    }

    /// A struct with each member at its offset, packed only if LLVM would otherwise move one.
    fn padded(&self, name: String, members: Vec<(u64, Wire)>, size: u64, data_size: u64) -> Wire {
        let layout = self.target.data_layout();
        let align = members.iter().map(|(_, wire)| layout.align(wire)).max().unwrap_or(1);
        let packed = !size.is_multiple_of(align)
            || !data_size.is_multiple_of(align)
            || members.iter().any(|(offset, wire)| !offset.is_multiple_of(layout.align(wire)));
        let mut fields = Vec::with_capacity(members.len());
        let mut end = 0u64;
        let pad = |fields: &mut Vec<Wire>, end: u64, offset: u64, align: u64| {
            if offset > end.next_multiple_of(if packed { 1 } else { align }) {
                fields.push(bytes(offset - end));
            }
        };
        for (offset, wire) in members {
            pad(&mut fields, end, offset, layout.align(&wire));
            end = offset + layout.size(&wire);
            fields.push(wire);
        }
        // Clang counts on LLVM's own tail padding only up to the alignment of an integer.
        pad(&mut fields, end, size, layout.align(&Wire::Int(align.min(64) as u32 * 8)));
        layout.structure(Some(name), fields, packed)
    }

    fn ir_name(&self, record: &Record, suffix: &str) -> String {
        let own = record.tag.or(record.typedef_name).map_or("anon", |name| self.names.get(name));
        let mut name = format!("{}.{own}{suffix}", record.kind.keyword());
        let mut name_uses = self.caches.name_uses.borrow_mut();
        let uses = name_uses.entry(name.clone()).or_default();
        if *uses > 0 {
            name = format!("{name}.{}", *uses - 1);
        }
        *uses += 1;
        let bare = |byte: u8| byte.is_ascii_alphanumeric() || b"._$".contains(&byte);
        if name.bytes().all(bare) {
            name
        } else {
            format!("\"{}\"", name.replace('\\', "\\5C").replace('"', "\\22"))
        }
    }
}
