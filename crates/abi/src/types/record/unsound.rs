//! The C++ values that clang passes in a way that cannot work.

use crate::{Convention, Kind, RecordBody, TypeId, Types};

impl Types {
    /// Why clang has no sound way to pass this type under this convention, if it has none.
    pub fn unsound_in_calls(&self, ty: TypeId, convention: Convention) -> Option<&'static str> {
        // Whether it then copies the bytes depends on the order in which it declares implicit members.
        let is_copied =
            |it: &RecordBody| it.lineage().is_never_trivial && !it.non_trivial_for_calls;
        if self.body(ty).is_some_and(is_copied) {
            return Some(
                "clang half applies `trivial_abi` here, and may copy a class that must not be",
            );
        }
        let is_mixed = self.target.is_msvc() && convention == Convention::SysV64;
        (is_mixed && self.holds_member_pointer(ty))
            .then_some("under `sysv_abi` clang takes MSVC's pointer to a member for Itanium's")
    }

    pub(in crate::types) fn holds_member_pointer(&self, ty: TypeId) -> bool {
        let ty = self.innermost_element(ty);
        match self.plain_kind(ty) {
            Kind::MemberPointer { .. } => true,
            _ => self.body(ty).is_some_and(|body| body.lineage().holds_member_pointer),
        }
    }
}
