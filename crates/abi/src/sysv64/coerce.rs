//! Picks the wire types that carry a value's eightbytes.
//!
//! The psABI fixes the registers and leaves the types open. Clang takes them from the value's IR
//! type, and so do we, since a signature must match clang's for LLVM to inline across it.

use rustc_hash::FxHashMap;

use super::variant::Variant;
use super::{Class, Classes};
use crate::members::{EmptyClassMember, Members};
use crate::{DataLayout, FloatFormat, Kind, Length, Passing, TypeId, Types, Wire};

/// What counts as a member's bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    /// The bits that hold a value.
    Exact,
    /// Clang's measure: a bit-field, named or not, is as wide as its declared type.
    Declared,
}

pub(super) struct Coercer<'a> {
    types: &'a Types,
    layout: &'a DataLayout,
    variant: Variant,
    occupied: FxHashMap<(TypeId, u64, u64, Extent), bool>,
}

impl<'a> Coercer<'a> {
    pub(super) fn new(types: &'a Types, variant: Variant) -> Self {
        Self {
            types,
            layout: types.target().data_layout(),
            variant,
            occupied: FxHashMap::default(),
        }
    }

    /// How a value with register classes travels.
    pub(super) fn coerce(&mut self, ty: TypeId, classes: Classes) -> Passing {
        let x87 = Wire::Float(FloatFormat::X87);
        let ir = self.types.value_type(ty);
        let pair = |low, high| Passing::direct(self.layout.structure(None, vec![low, high], false));
        match (classes.low, classes.high) {
            (Class::NoClass, Class::NoClass) => Passing::Ignore,
            (Class::X87, _) => Passing::direct(x87),
            (Class::ComplexX87, _) => pair(x87.clone(), x87),
            (_, Class::SseUp) => Passing::direct(self.vector(ty)),
            (Class::NoClass, high) => {
                let wire = self.eightbyte(ty, &ir, high, 8);
                Passing::Direct { wire: self.lossless(ty, wire, 8), offset: 8, flatten: true }
            }
            (low, high) => {
                let low = self.eightbyte(ty, &ir, low, 0);
                if high == Class::NoClass || low == Wire::Int(128) {
                    return Passing::direct(self.lossless(ty, low, 0));
                }
                let high = self.eightbyte(ty, &ir, high, 8);
                let low = self.spaced(low, &high);
                // Clang's pair has an `i128` at byte 16, and loses the second eightbyte.
                let packed = high == Wire::Int(128);
                let fields = vec![self.lossless(ty, low, 0), self.lossless(ty, high, 8)];
                Passing::direct(self.layout.structure(None, fields, packed))
            }
        }
    }

    /// Widens the low half where the high half would not otherwise start at byte 8.
    ///
    /// Clang keeps only `half` and `float` in a vector register when it does. So
    /// `struct { __bf16 a; _Alignas(8) float b; }` has its first eightbyte in an integer register.
    fn spaced(&self, low: Wire, high: &Wire) -> Wire {
        match low {
            _ if self.layout.size(&low).next_multiple_of(self.layout.align(high)) == 8 => low,
            Wire::Float(FloatFormat::Half | FloatFormat::Single) => Wire::DOUBLE,
            _ => Wire::Int(64),
        }
    }

    /// Clang sees one member of a union, and may pick a type too short for another. We keep the
    /// register and carry the whole eightbyte.
    fn lossless(&mut self, ty: TypeId, wire: Wire, offset: u64) -> Wire {
        let end = offset + self.layout.store_size(&wire);
        let is_sse = matches!(wire, Wire::Float(_) | Wire::Vector(..));
        let loses = is_sse
            && end < offset + 8
            && self.occupies(ty, end * 8, offset * 8 + 64, Extent::Exact);
        if loses { Wire::DOUBLE } else { wire }
    }

    fn eightbyte(&mut self, ty: TypeId, ir: &Wire, class: Class, offset: u64) -> Wire {
        let rest = self.types.size(ty).saturating_sub(offset);
        match class {
            Class::Integer => {
                self.integer(ty, ir, offset).unwrap_or(Wire::Int(rest.min(8) as u32 * 8))
            }
            _ => self.sse(ir, offset, rest),
        }
    }

    /// The integer or pointer member that starts the eightbyte, if the rest of it is padding.
    fn integer(&mut self, ty: TypeId, ir: &Wire, offset: u64) -> Option<Wire> {
        let (member, within) = self.scalar_at(ir, offset, true)?;
        let bits = match member {
            // Clang takes all of an `i128`, even for its upper half, and so a register too many.
            Wire::Int(128) => return Some(member.clone()),
            _ if within != 0 => return None,
            Wire::Pointer { .. } => self.layout.bits(member),
            &Wire::Int(bits @ (8 | 16 | 32 | 64)) => u64::from(bits),
            _ => return None,
        };
        let followed =
            bits < 64 && self.occupies(ty, offset * 8 + bits, offset * 8 + 64, Extent::Declared);
        (!followed).then(|| member.clone())
    }

    /// `rest` is the size of the value from `offset` on.
    fn sse(&self, ir: &Wire, offset: u64, rest: u64) -> Wire {
        let float_at = |at: u64| match self.scalar_at(ir, offset + at, false) {
            Some((&Wire::Float(format), 0)) if at == 0 || at < rest => Some(format),
            _ => None,
        };
        let Some(first) = float_at(0) else { return Wire::DOUBLE };
        let lanes = |count, format| Wire::vector(count, Wire::Float(format));
        let short = |format: FloatFormat| format.bits() == 16;
        let next = float_at(self.layout.size(&Wire::Float(first)));
        match (first, next.or_else(|| float_at(4).filter(|_| short(first)))) {
            (FloatFormat::Double, _) | (_, None) => Wire::Float(first),
            (FloatFormat::Single, Some(FloatFormat::Single)) => lanes(2, first),
            (_, Some(second)) if short(first) && short(second) => {
                lanes(if float_at(4).is_some() { 4 } else { 2 }, first)
            }
            (_, Some(second)) if short(first) || short(second) => lanes(4, FloatFormat::Half),
            _ => Wire::DOUBLE,
        }
    }

    /// The scalar at `offset`, and how far into it that is. Clang takes an array to go on past its
    /// end, and checks a struct's end only when it is `bounded`.
    fn scalar_at<'w>(
        &self,
        mut wire: &'w Wire,
        mut offset: u64,
        bounded: bool,
    ) -> Option<(&'w Wire, u64)> {
        loop {
            (wire, offset) = match wire {
                Wire::Struct(body) if bounded && offset >= body.layout.size => return None,
                Wire::Struct(body) => body.field_at(offset)?,
                Wire::Array(_, element) => {
                    (&**element, offset.checked_rem(self.layout.size(element))?)
                }
                _ => return Some((wire, offset)),
            };
        }
    }

    /// Whether a member has bits in `start..end`.
    fn occupies(&mut self, ty: TypeId, start: u64, end: u64, extent: Extent) -> bool {
        let types = self.types;
        if types.size(ty) * 8 <= start {
            return false;
        }
        let key = types.is_intricate(ty).then(|| (types.plain(ty), start, end, extent));
        if let Some(&known) = key.and_then(|key| self.occupied.get(&key)) {
            return known;
        }
        let mut at = |ty, bits: u64| {
            bits < end && self.occupies(ty, start.saturating_sub(bits), end - bits, extent)
        };
        let occupied = match (types.plain_kind(ty), types.body(ty)) {
            (Kind::Array { element, length: Length::Fixed(length) }, _) => {
                (0..length).any(|index| at(element, index * types.size(element) * 8))
            }
            (_, Some(body)) => {
                body.bases().any(|(base, offset)| at(types.record(base).ty, offset * 8))
                    || body.fields().any(|(field, bits)| match (field.bit_width, extent) {
                        (Some(width), Extent::Exact) => {
                            field.name.is_some() && bits < end && start < bits + u64::from(width)
                        }
                        _ => at(field.ty, bits),
                    })
            }
            _ => return true,
        };
        self.occupied.extend(key.map(|key| (key, occupied)));
        occupied
    }

    /// The type for a whole vector register: the vector in a wrapper, or else so many doubles.
    fn vector(&self, ty: TypeId) -> Wire {
        let words = (self.types.size(ty) / 8) as u32;
        let members = Members::new(self.types, EmptyClassMember::Data);
        match self.types.value_type(members.scalar_in(ty).unwrap_or(ty)) {
            Wire::Vector(_, element)
                if *element == Wire::Int(128) && self.variant.int128_vectors_in_memory =>
            {
                Wire::vector(words, Wire::Int(64))
            }
            wire @ (Wire::Vector(..) | Wire::Float(FloatFormat::Quad)) => wire,
            _ => Wire::vector(words, Wire::DOUBLE),
        }
    }
}
