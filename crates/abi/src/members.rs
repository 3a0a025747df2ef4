//! What conventions ask about a record's members: which of them hold nothing, and whether one
//! scalar is all that is left.

use crate::types::Question;
use crate::{Field, Kind, Length, Reasons, RecordBody, Rule, TypeId, Types};

/// The source of a rule that no document has.
pub(crate) const CLANG: &str = "clang's own rule";
pub(crate) const MSVC: &str = "MSVC's rule, as clang follows it";

pub(crate) const NON_TRIVIAL: Rule = Rule::new(
    "a class that is non-trivial for the purposes of calls is built in place and never copied \
     as bytes",
    "Itanium C++ ABI, 3.1.2.3 and 3.1.3.1",
);
pub(crate) const FLEXIBLE: Rule =
    Rule::new("a struct with a flexible array member always goes through memory", CLANG);
pub(crate) const LEFT_TO_LLVM: Rule = Rule::new("clang hands `{type}` to LLVM as it is", CLANG);
const TRANSPARENT: Rule = Rule::new(
    "a transparent union is passed as its first member, `{type}`",
    "GCC manual, Common Type Attributes",
);

/// What a data member of an empty C++ class counts as. It has a byte of its own, unless it is
/// `[[no_unique_address]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EmptyClassMember {
    Data,
    Nothing,
}

#[derive(Clone, Copy)]
pub(crate) struct Members<'a> {
    types: &'a Types,
    empty_class_member: EmptyClassMember,
}

impl<'a> Members<'a> {
    pub(crate) fn new(types: &'a Types, empty_class_member: EmptyClassMember) -> Self {
        Self { types, empty_class_member }
    }

    /// Whether it is a record with nothing but empty bases and empty fields.
    pub(crate) fn is_empty(self, ty: TypeId) -> bool {
        let types = self.types;
        let Some(body) = types.body(ty).filter(|body| !body.flexible) else { return false };
        types.ask(Question::IsEmpty(self.empty_class_member), ty, || {
            types.base_types(body).all(|base| self.is_empty(base))
                && body.def.fields.iter().all(|field| self.is_empty_field(field))
        })
    }

    /// Whether it is an unnamed bit-field, an array of length 0, or made of empty records.
    pub(crate) fn is_empty_field(self, field: &Field) -> bool {
        let types = self.types;
        let mut ty = field.ty;
        while let Kind::Array { element, length: Length::Fixed(length) } = types.plain_kind(ty) {
            if length == 0 {
                return true;
            }
            ty = element;
        }
        let overlaps =
            field.no_unique_address || self.empty_class_member == EmptyClassMember::Nothing;
        let takes_a_byte = types.is_class(ty) && (ty != field.ty || !overlaps);
        field.is_unnamed_bit_field() || !takes_a_byte && self.is_empty(ty)
    }

    /// The one scalar that fills a record, through any bases, records and arrays of one element.
    pub(crate) fn single_element(self, ty: TypeId) -> Option<TypeId> {
        let types = self.types;
        let body = types.body(ty).filter(|body| !body.flexible)?;
        types.ask(Question::SingleElement(self.empty_class_member), ty, || {
            let bases = types.base_types(body).filter(|&base| !self.is_empty(base));
            let fields = body.def.fields.iter().filter(|field| !self.is_empty_field(field));
            let mut parts = bases.chain(fields.map(|field| field.ty));
            let only = parts.next().filter(|_| parts.next().is_none())?;
            self.scalar_in(only).filter(|&scalar| types.size(scalar) == types.size(ty))
        })
    }

    /// Like [`Self::single_element`], for a type that may also be an array or the scalar itself.
    pub(crate) fn scalar_in(self, mut ty: TypeId) -> Option<TypeId> {
        while let Kind::Array { element, length: Length::Fixed(1) } = self.types.plain_kind(ty) {
            ty = element;
        }
        if self.types.is_aggregate(ty) { self.single_element(ty) } else { Some(ty) }
    }
}

impl Types {
    /// The direct, non-virtual bases.
    pub(crate) fn base_types(&self, body: &RecordBody) -> impl Iterator<Item = TypeId> {
        body.bases().map(|(base, _)| self.record(base).ty)
    }

    /// Whether it is a record that is compiled as C++.
    pub(crate) fn is_class(&self, ty: TypeId) -> bool {
        self.body(ty).is_some_and(|body| body.def.class.is_some())
    }

    pub(crate) fn is_non_trivial(&self, ty: TypeId) -> bool {
        self.body(ty).is_some_and(|body| body.non_trivial_for_calls)
    }

    pub(crate) fn is_flexible(&self, ty: TypeId) -> bool {
        self.body(ty).is_some_and(|body| body.flexible)
    }

    /// [`Self::as_passed`], with a reason if that is another type.
    pub(crate) fn see_through(&self, declared: TypeId, why: &mut Reasons) -> TypeId {
        let ty = self.as_passed(declared);
        if ty != declared {
            why.note(TRANSPARENT.with(&[]).of(ty));
        }
        ty
    }
}
