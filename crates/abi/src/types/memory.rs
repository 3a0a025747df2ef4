//! The IR types that clang gives C types.

mod record;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Float, Kind, Length, RecordId, TypeId, Types};
use crate::{Arch, Names, Wire, WireStruct};

#[derive(Clone, Debug, Default)]
pub(super) struct Caches {
    /// The IR names that structs have asked for, and how often each has been asked for again.
    name_uses: RefCell<(Names, Vec<u32>)>,
    /// The type of each class as a base, where that is not its whole type.
    pub(super) as_base: RefCell<FxHashMap<RecordId, Wire>>,
    /// The types made by `from_wire`, by the address of the struct, which the entry keeps alive.
    pub(super) from_wire: FxHashMap<usize, (Arc<WireStruct>, TypeId)>,
    /// For its other types, the typedef that spells each as IR does.
    pub(super) aliases: FxHashMap<TypeId, TypeId>,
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
    #[inline]
    pub fn memory_type(&self, ty: TypeId) -> &Wire {
        let ty = self.plain(ty);
        self.entry(ty).memory.get_or_init(|| self.convert(ty))
    }

    #[inline(never)]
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
            // Where nothing can be done with one but to convert it, it is kept as its bits.
            Kind::Float(Float::Fp16)
                if matches!(self.target.arch, Arch::PowerPc64 | Arch::Wasm32) =>
            {
                Wire::Int(16)
            }
            Kind::Float(float) => Wire::Float(float.format(&self.target)),
            Kind::Pointer { address_space, .. } => Wire::Pointer { address_space },
            Kind::MemberPointer { class, pointee } => match self
                .member_pointer_parts(class, pointee)
            {
                (only, others) if others.is_empty() => only,
                (first, others) => layout.structure(None, [vec![first], others].concat(), false),
            },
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
            Kind::Record(id) if self.record(id).body.is_some() => self.convert_record(id),
            _ => bytes(0),
        }
    }
}
