//! Which classes and namespaces pass their visibility on to what they declare.

use eightbyte_abi::{Kind as Type, RecordId, TypeId};

use crate::Visibility;
use crate::parse::Parser;
use crate::parse::tree::{ScopeId, Sort};

impl Parser<'_> {
    /// That of a function or a variable which states none. `#pragma GCC visibility` passes members by.
    pub(super) fn inherited_visibility(&self, is_friend: bool) -> Option<Visibility> {
        let tree = &self.scope.tree;
        let scope = if is_friend { tree.innermost_namespace() } else { tree.current };
        match tree[scope].sort {
            Sort::Class => tree[scope].visibility,
            _ => self.visibility_within(scope),
        }
    }

    /// A class keeps what its first declarations gave it.
    pub(super) fn settle_visibility(&mut self, class: RecordId, own: Option<Visibility>) {
        let scope = self.facts(class).scope;
        let found = own.or_else(|| self.visibility_within(self.scope.tree[scope].parent));
        let node = &mut self.scope.tree[scope];
        node.visibility = own.or(node.visibility).or(found);
    }

    /// A namespace's attribute outranks the pragmas around it. A DLL's class exports no inner one.
    fn visibility_within(&self, scope: ScopeId) -> Option<Visibility> {
        let tree = &self.scope.tree;
        let pushed =
            self.pragmas.visibility_at(self.position.saturating_sub(1), self.cxx.visibility_start);
        let mut stated = tree.outwards(scope).filter_map(|scope| tree[scope].visibility);
        pushed.or_else(|| stated.find(|&own| own != Visibility::Dll))
    }

    /// A variable with C++ linkage is hidden with the class that it holds or points to.
    pub(super) fn variable_visibility(&self, mut ty: TypeId) -> Option<Visibility> {
        while let Type::Pointer { pointee: inner, .. } | Type::Array { element: inner, .. } =
            self.types.plain_kind(ty)
        {
            ty = inner;
        }
        let class = self.class_of(ty).filter(|_| !self.cxx.has_c_linkage);
        let of_class = class.and_then(|class| self.scope.tree[self.facts(class).scope].visibility);
        self.inherited_visibility(false).or(of_class.filter(|&own| own == Visibility::Hidden))
    }
}
