//! One index for each C++ type however it is written, which templates, overloads and symbols go by.

use eightbyte_abi::{Arch, FunctionId, Kind as Type, Qualifiers, Signature, TypeId};
use rustc_hash::FxHashMap;

use super::declarator::{Exceptions, RefQualifier, Tail};
use crate::parse::Parser;
use crate::parse::function::{Parameters, Prototype};
use crate::{Edition, limits};

#[derive(Default)]
pub struct Tables {
    of_type: FxHashMap<TypeId, TypeId>,
    functions: FxHashMap<(Signature, Qualifiers, RefQualifier, Exceptions), TypeId>,
}

impl Parser<'_> {
    /// `ty` without typedefs, and with its qualifiers in one place.
    pub(super) fn canonical(&mut self, ty: TypeId) -> TypeId {
        self.canonical_within(ty, limits::NESTING)
    }

    /// The canonical type that a parameter has in its function's type.
    pub(super) fn canonical_parameter(&mut self, ty: TypeId) -> TypeId {
        self.parameter_within(ty, limits::NESTING)
    }

    fn parameter_within(&mut self, ty: TypeId, room: u32) -> TypeId {
        let canonical = self.canonical_within(ty, room);
        match self.types.kind(canonical) {
            Type::Qualified { inner, .. } => inner,
            _ => canonical,
        }
    }

    fn canonical_within(&mut self, ty: TypeId, room: u32) -> TypeId {
        if let Some(&known) = self.cxx.canonical.of_type.get(&ty) {
            return known;
        }
        let Some(room) = room.checked_sub(1) else {
            let name = self.intern("…");
            return self.types.intern(Type::Unknown(name.symbol()));
        };
        let (mut qualifiers, core) = (self.qualifiers_of(ty), self.types.unaliased(ty));
        let mut kind = self.types.kind(core);
        match &mut kind {
            Type::Array { element, .. } => {
                let qualified = self.qualified(*element, std::mem::take(&mut qualifiers));
                *element = self.canonical_within(qualified, room);
            }
            Type::Reference { referent, .. } => {
                (*referent, qualifiers) =
                    (self.canonical_within(*referent, room), Qualifiers::default());
            }
            Type::Function(id) => {
                let function = self.canonical_function(*id, room);
                (kind, qualifiers) = (self.types.kind(function), Qualifiers::default());
            }
            Type::Vector { .. } | Type::Unknown(_) if self.identity(ty) != core => {
                kind = self.types.kind(self.identity(ty))
            }
            Type::Pointer { pointee: part, .. }
            | Type::MemberPointer { pointee: part, .. }
            | Type::Vector { element: part, .. }
            | Type::Matrix { element: part, .. }
            | Type::Complex(part)
            | Type::Atomic(part) => *part = self.canonical_within(*part, room),
            _ => {}
        }
        let unqualified = self.types.intern(kind);
        let canonical = self.qualified(unqualified, qualifiers);
        self.cxx.canonical.of_type.insert(ty, canonical);
        canonical
    }

    /// `ty` without typedefs and qualifiers, but for a typedef that makes it a type of its own: that
    /// of a Neon vector, and that which tells apart the types that one fault has spoiled.
    pub(super) fn identity(&self, mut ty: TypeId) -> TypeId {
        let (core, mut innermost) = (self.types.unaliased(ty), None);
        for _ in 0..limits::NESTING {
            let kind = self.types.kind(ty);
            let (Type::Alias { inner, .. } | Type::Qualified { inner, .. }) = kind else { break };
            if let Type::Alias { name: Some(name), .. } = kind {
                innermost = Some((ty, self.types.names.get(name)));
            }
            ty = inner;
        }
        let is_arm = matches!(self.types.target().arch, Arch::Arm | Arch::AArch64);
        match (self.types.kind(core), innermost) {
            (Type::Vector { .. }, Some((alias, name)))
                if is_arm && neon_element(name).is_some() =>
            {
                alias
            }
            (Type::Unknown(_), Some((alias, _))) if self.faults.of_type.contains_key(&core) => {
                alias
            }
            _ => core,
        }
    }

    fn canonical_function(&mut self, id: FunctionId, room: u32) -> TypeId {
        let mut signature = self.types.signature(id).clone();
        signature.result = self.canonical_within(signature.result, room);
        for param in &mut signature.params {
            *param = self.parameter_within(*param, room);
        }
        let Prototype { tail, calling, fault, result_span, .. } =
            self.functions.prototypes[id.0 as usize];
        // `noexcept` has been part of the type since C++17.
        let mut exceptions = if self.options.standard.edition < Edition::Cxx17 {
            Exceptions::Any
        } else {
            tail.exceptions
        };
        if fault.is_some() {
            exceptions = Exceptions::Unknown;
        }
        let key = (signature, tail.qualifiers, tail.reference, exceptions);
        if let Some(&known) = self.cxx.canonical.functions.get(&key) {
            return known;
        }
        let tail = Tail {
            exceptions,
            qualifiers: tail.qualifiers,
            reference: tail.reference,
            ..Tail::default()
        };
        let params = vec![crate::Param { name: None, span: result_span }; key.0.params.len()];
        let prototype = Prototype { params, tail, calling, fault, ..Prototype::default() };
        let list = Parameters { types: key.0.params.clone(), variadic: key.0.variadic, prototype };
        let ty = self.function_type(key.0.result, result_span, list);
        self.cxx.canonical.functions.insert(key, ty);
        ty
    }
}

/// The `float32` of `float32x4_t`.
pub fn neon_element(name: &str) -> Option<&str> {
    let (element, count) = name.strip_suffix("_t")?.split_once('x')?;
    let kind = element.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_neon =
        crate::names::listed("int uint float bfloat poly", kind) && count.parse::<u8>().is_ok();
    is_neon.then_some(element)
}
