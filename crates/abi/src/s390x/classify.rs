//! Which values are floats, which vectors and which simple arguments, and which go by reference.

use super::{PARAMETERS, has_vector_abi, is_soft_float};
use crate::convention::{Call, Classify, Planned};
use crate::members::{CLANG, EmptyClassMember, FLEXIBLE, LEFT_TO_LLVM, Members, NON_TRIVIAL};
use crate::types::Question;
use crate::{
    Attributes, Explanation, Float, Kind, Passing, Reason, Reasons, RecordKind, Rule, Target,
    TypeId, Types, Unclassifiable, ValuePlan, Wire,
};

const RESULTS: &str = "s390x ELF ABI, 1.2.5 Return Values";

const SIMPLE: Rule = Rule::new(
    "an integer or a pointer is a simple argument, which takes a general register",
    PARAMETERS,
);
const FLOAT: Rule =
    Rule::new("a float of up to 8 bytes takes a floating-point register", PARAMETERS);
const SOFT_FLOAT: Rule = Rule::new("with soft float, a float takes a general register", CLANG);
const VECTOR: Rule = Rule::new("a vector of up to 16 bytes takes a vector register", PARAMETERS);
const EQUIVALENT: Rule =
    Rule::new("a struct whose only member is a `{type}` is equivalent to that member", PARAMETERS);
const AS_INTEGER: Rule = Rule::new(
    "a struct or union of {0 byte} that is not equivalent to a float is a simple argument, which \
     takes the low end of a general register",
    PARAMETERS,
);
const ODD_SIZE: Rule = Rule::new(
    "its size is {0 byte}, and any size but 1, 2, 4 or 8 is replaced by a pointer",
    PARAMETERS,
);
const COMPOUND: Rule = Rule::new("`{type}` is always replaced by a pointer", PARAMETERS);
const NO_VECTOR_FACILITY: Rule =
    Rule::new("without the vector facility, a vector always goes through memory", PARAMETERS);
const SCALAR_RESULT: Rule =
    Rule::new("a scalar of up to 8 bytes is returned in the first register of its kind", RESULTS);
const VECTOR_RESULT: Rule =
    Rule::new("a vector of up to 16 bytes is returned in the first vector register", RESULTS);
const RESULT_BUFFER: Rule = Rule::new(
    "a struct, a union, a complex number or anything of over 8 bytes is returned in a buffer",
    RESULTS,
);

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let Call { types, target, .. } = call;
    let members = Members::new(types, EmptyClassMember::Data);
    call.run_as_prototyped(&mut Classifier { types, target, members })
}

struct Classifier<'a> {
    types: &'a Types,
    target: &'a Target,
    members: Members<'a>,
}

impl Classify for Classifier<'_> {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        let types = self.types;
        let is_vector = matches!(types.plain_kind(ty), Kind::Vector { .. });
        let (rule, is_direct) = match types.size(ty) {
            _ if self.is_vector_argument(ty) => (&VECTOR_RESULT, true),
            ..=16 if is_vector => (&NO_VECTOR_FACILITY, false),
            ..=8 if !types.is_aggregate(ty) => (&SCALAR_RESULT, true),
            _ => (&RESULT_BUFFER, false),
        };
        why.note(rule);
        Ok(if is_direct { types.as_it_is(ty, 64) } else { types.sret(ty) }.into())
    }

    fn argument(&mut self, _: usize, declared: TypeId, why: &mut Reasons) -> Planned {
        let (reason, direct) = self.direct(self.types.see_through(declared, why));
        why.note(reason);
        Ok(direct.unwrap_or_else(|| self.types.byref(declared).into()))
    }
}

impl Classifier<'_> {
    fn is_vector_argument(&self, ty: TypeId) -> bool {
        has_vector_abi(self.target)
            && matches!(self.types.plain_kind(ty), Kind::Vector { .. })
            && self.types.size(ty) <= 16
    }

    /// The plan is absent for a value that is replaced by a pointer.
    fn direct(&mut self, ty: TypeId) -> (Reason, Option<ValuePlan>) {
        let types = self.types;
        let (size, member) = (types.size(ty), self.only_member(ty));
        let as_it_is = |ty| Some(types.as_it_is(ty, 64).into());
        let (rule, direct) = match types.plain_kind(ty) {
            _ if types.is_non_trivial(ty) => (&NON_TRIVIAL, None),
            _ if self.is_vector_argument(ty) => (&VECTOR, as_it_is(ty)),
            _ if self.is_vector_argument(member) && types.size(member) == size => {
                return (EQUIVALENT.with(&[]).of(member), as_it_is(member));
            }
            Kind::Vector { .. } if size <= 16 => (&NO_VECTOR_FACILITY, None),
            _ if !matches!(size, 1 | 2 | 4 | 8) => (&ODD_SIZE, None),
            _ if types.is_flexible(ty) => (&FLEXIBLE, None),
            Kind::Record(_) => return self.small_record(size, member),
            _ if types.is_aggregate(ty) => (&COMPOUND, None),
            Kind::Float(_) if is_soft_float(self.target) => (&SOFT_FLOAT, as_it_is(ty)),
            Kind::Float(_) => (&FLOAT, as_it_is(ty)),
            Kind::Atomic(_) | Kind::Matrix { .. } => (&LEFT_TO_LLVM, as_it_is(ty)),
            _ => (&SIMPLE, as_it_is(ty)),
        };
        (rule.with(&[size]).of(ty), direct)
    }

    fn small_record(&self, size: u64, member: TypeId) -> (Reason, Option<ValuePlan>) {
        let is_float = matches!(
            self.types.plain_kind(member),
            Kind::Float(Float::Float16 | Float::Float | Float::Double)
        );
        if is_float && !is_soft_float(self.target) {
            // The struct may be padded, and then travels as a float of its own size.
            let wire = match size {
                8 => Wire::DOUBLE,
                4 => Wire::FLOAT,
                _ => self.types.value_type(member),
            };
            return (EQUIVALENT.with(&[]).of(member), Some(Passing::direct(wire).into()));
        }
        let attributes = Attributes { no_ext: size < 8, ..Attributes::default() };
        let integer = Passing::direct(Wire::Int(size as u32 * 8));
        (AS_INTEGER.with(&[size]), Some(ValuePlan { attributes, ..integer.into() }))
    }

    /// The innermost member that a struct is equivalent to, or else the type itself. Unlike on
    /// other targets, an array or an empty member counts, and padding does not.
    fn only_member(&self, ty: TypeId) -> TypeId {
        let types = self.types;
        let (Kind::Record(id), Some(body)) = (types.plain_kind(ty), types.body(ty)) else {
            return ty;
        };
        let only = types.ask(Question::OnlyMember, ty, || {
            let bases = types.base_types(body).map(|base| (base, true));
            let fields = body.def.fields.iter().map(|field| (field.ty, field.no_unique_address));
            let mut members = bases
                .chain(fields)
                .filter(|&(member, may_overlap)| !(may_overlap && self.members.is_empty(member)));
            match (types.record(id).kind, members.next(), members.next()) {
                (RecordKind::Struct, Some((only, _)), None) => Some(only),
                _ => None,
            }
        });
        only.map_or(ty, |only| self.only_member(only))
    }
}
