//! Qualifiers, and when two types are the same (C23 6.2.7).

use eightbyte_abi::{Field, FunctionId, Kind as Type, Length, Qualifiers, TypeId};

use super::Parser;
use super::function::Form;

/// Types can share parts, so a comparison is cut off after this many steps.
const STEPS: u32 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strictness {
    /// As C has it.
    Compatible,
    /// Alike as far as a call can tell: what pointers point to does not count.
    Alike,
}

struct Comparison<'p, 'a> {
    parser: &'p Parser<'a>,
    strictness: Strictness,
    steps: u32,
}

impl<'a> Parser<'a> {
    /// The qualifiers on `ty`, through its typedefs.
    pub(super) fn qualifiers_of(&self, mut ty: TypeId) -> Qualifiers {
        let mut all = Qualifiers::default();
        for _ in 0..STEPS {
            ty = match self.types.kind(ty) {
                Type::Alias { inner, .. } => inner,
                Type::Qualified { inner, qualifiers } => {
                    all.is_const |= qualifiers.is_const;
                    all.is_volatile |= qualifiers.is_volatile;
                    all.is_restrict |= qualifiers.is_restrict;
                    inner
                }
                _ => break,
            };
        }
        all
    }

    /// `ty` without qualifiers and `_Atomic`, under its own name if it has none.
    pub(super) fn unqualified(&self, mut ty: TypeId) -> TypeId {
        while let Type::Qualified { inner, .. } = self.types.kind(ty) {
            ty = inner;
        }
        match self.types.plain_kind(ty) {
            Type::Atomic(value) => value,
            _ if self.qualifiers_of(ty) == Qualifiers::default() => ty,
            _ => self.types.unaliased(ty),
        }
    }

    /// `ty` without qualifiers of its own or of its elements.
    pub(super) fn unqualified_array(&mut self, ty: TypeId) -> TypeId {
        match self.types.plain_kind(ty) {
            Type::Array { element, length } => self.types.array(self.types.plain(element), length),
            _ => self.types.plain(ty),
        }
    }

    fn comparison(&self, strictness: Strictness) -> Comparison<'_, 'a> {
        Comparison { parser: self, strictness, steps: STEPS }
    }

    pub(super) fn compatible(&self, a: TypeId, b: TypeId) -> bool {
        self.comparison(Strictness::Compatible).same(a, b)
    }

    /// Whether two declarations of one name give the same answers.
    pub(super) fn agree(&self, a: TypeId, b: TypeId) -> bool {
        self.comparison(Strictness::Alike).same(a, b)
    }

    /// Whether a tag's second definition repeats its first.
    pub(super) fn same_definition(&self, a: TypeId, b: TypeId) -> bool {
        a == b || self.comparison(Strictness::Alike).same_members(a, b)
    }
}

impl Comparison<'_, '_> {
    fn same(&mut self, a: TypeId, b: TypeId) -> bool {
        let strict = self.strictness == Strictness::Compatible;
        !(strict && self.parser.qualifiers_of(a) != self.parser.qualifiers_of(b))
            && self.same_unqualified(a, b)
    }

    fn same_unqualified(&mut self, a: TypeId, b: TypeId) -> bool {
        let (types, strict) = (&self.parser.types, self.strictness == Strictness::Compatible);
        if types.plain(a) == types.plain(b) {
            return true;
        }
        let Some(steps) = self.steps.checked_sub(1) else { return false };
        self.steps = steps;
        match (types.plain_kind(a), types.plain_kind(b)) {
            (Type::Unknown(_), _) | (_, Type::Unknown(_)) => !strict,
            (Type::Enum { .. }, Type::Enum { .. }) if strict => false,
            (Type::Enum { underlying, .. }, _) => self.same_unqualified(underlying, b),
            (_, Type::Enum { underlying, .. }) => self.same_unqualified(a, underlying),
            (Type::Int(x), Type::Int(y)) => {
                !strict
                    && x.is_signed(types.target()) == y.is_signed(types.target())
                    && types.size(a) == types.size(b)
            }
            (Type::Pointer { pointee: x, .. }, Type::Pointer { pointee: y, .. }) => {
                !strict || self.same(x, y)
            }
            (Type::Atomic(x), Type::Atomic(y)) | (Type::Complex(x), Type::Complex(y)) => {
                self.same(x, y)
            }
            (Type::Array { element: x, length: m }, Type::Array { element: y, length: n }) => {
                (m == n || !matches!((m, n), (Length::Fixed(_), Length::Fixed(_))))
                    && self.same(x, y)
            }
            (Type::Vector { element: x, count: m }, Type::Vector { element: y, count: n }) => {
                m == n && self.same(x, y)
            }
            (
                Type::Matrix { element: x, rows: m, .. },
                Type::Matrix { element: y, rows: n, .. },
            ) => m == n && types.size(a) == types.size(b) && self.same(x, y),
            (Type::Function(x), Type::Function(y)) => self.same_function(x, y),
            (Type::Record(_), Type::Record(_)) => !strict && self.same_members(a, b),
            _ => false,
        }
    }

    fn same_function(&mut self, a: FunctionId, b: FunctionId) -> bool {
        let parser = self.parser;
        let prototyped =
            |id: FunctionId| parser.functions.prototypes[id.0 as usize].form == Form::Prototype;
        let (x, y) = (parser.types.signature(a), parser.types.signature(b));
        let same_parameters = |this: &mut Self| {
            (x.variadic, x.params.len()) == (y.variadic, y.params.len())
                && x.params.iter().zip(&y.params).all(|(&p, &q)| this.same_parameter(p, q))
        };
        (x.convention, x.regparm) == (y.convention, y.regparm)
            && self.same_unqualified(x.result, y.result)
            && (!prototyped(a) || !prototyped(b) || same_parameters(self))
    }

    /// A transparent union is compatible with the types of its members.
    fn same_parameter(&mut self, a: TypeId, b: TypeId) -> bool {
        let types = &self.parser.types;
        let members = |ty| {
            types
                .body(ty)
                .filter(|body| body.def.transparent)
                .map_or(&[][..], |body| &body.def.fields)
        };
        self.same_unqualified(a, b)
            || members(a).iter().any(|member| self.same_unqualified(member.ty, b))
            || members(b).iter().any(|member| self.same_unqualified(a, member.ty))
    }

    fn same_members(&mut self, a: TypeId, b: TypeId) -> bool {
        let types = &self.parser.types;
        let (Some(x), Some(y)) = (types.body(a), types.body(b)) else { return false };
        let mut same_field = |(p, q): (&Field, &Field)| {
            (p.name, p.bit_width) == (q.name, q.bit_width) && self.same(p.ty, q.ty)
        };
        (x.layout, &x.bit_offsets, x.def.transparent)
            == (y.layout, &y.bit_offsets, y.def.transparent)
            && x.def.fields.iter().zip(&y.def.fields).all(&mut same_field)
    }
}
