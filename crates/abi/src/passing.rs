//! The ways of passing a type that every convention has.

use crate::{Extension, Kind, Passing, TypeId, Types};

impl Types {
    /// Whether clang keeps a value of this type in memory, and not in one IR value.
    pub(crate) fn is_aggregate(&self, ty: TypeId) -> bool {
        match self.plain_kind(ty) {
            Kind::Record(_) | Kind::Array { .. } | Kind::Complex(_) => true,
            Kind::MemberPointer { pointee, .. } => {
                matches!(self.plain_kind(pointee), Kind::Function(_))
            }
            Kind::Atomic(value) => {
                matches!(self.plain_kind(value), Kind::Record(_) | Kind::Complex(_))
            }
            _ => false,
        }
    }

    /// An argument that is a transparent union travels as its first member.
    pub(crate) fn as_passed(&self, ty: TypeId) -> TypeId {
        let transparent = self.body(ty).filter(|body| body.def.transparent);
        transparent.and_then(|body| body.def.fields.first()).map_or(ty, |first| first.ty)
    }

    /// How an integer of fewer than `width` bits is widened.
    pub(crate) fn extension(&self, ty: TypeId, width: u64) -> Option<Extension> {
        let target = self.target();
        let signed = match self.underlying_kind(ty) {
            Kind::Bool => false,
            Kind::Int(int) if int.size(target) * 8 < width => int.is_signed(target),
            // Clang counts `wchar_t` and `char32_t` among the types that are promoted.
            Kind::Int(int) if int.size(target) * 8 == width && self.distinct(ty).is_some() => {
                int.is_signed(target)
            }
            Kind::BitInt { bits, signed } if u64::from(bits) < width => signed,
            _ => return None,
        };
        Some(if signed { Extension::Sign } else { Extension::Zero })
    }

    /// In its own IR type, and extended if it is an integer of fewer than `width` bits.
    pub(crate) fn as_it_is(&self, ty: TypeId, width: u64) -> Passing {
        let wire = self.value_type(ty);
        match self.extension(ty, width) {
            Some(extension) => Passing::Extend { wire, extension },
            None => Passing::direct(wire),
        }
    }

    pub(crate) fn sret(&self, ty: TypeId) -> Passing {
        Passing::Sret { ty: self.memory_type(ty).clone(), align: self.natural_align(ty) }
    }

    pub(crate) fn byval(&self, ty: TypeId, align: u64) -> Passing {
        Passing::Byval { ty: self.memory_type(ty).clone(), align }
    }

    pub(crate) fn byref(&self, ty: TypeId) -> Passing {
        let in_place = self.body(ty).is_some_and(|body| body.non_trivial_for_calls);
        Passing::Byref { ty: self.memory_type(ty).clone(), align: self.natural_align(ty), in_place }
    }
}
