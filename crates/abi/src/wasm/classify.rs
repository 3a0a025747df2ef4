//! Which values are passed directly, which indirectly, and which not at all.

use super::SIGNATURES;
use crate::convention::{Call, Classify, Planned};
use crate::members::{CLANG, EmptyClassMember, FLEXIBLE, Members, NON_TRIVIAL};
use crate::{Explanation, Kind, Passing, Reasons, Rule, TypeId, Types, Unclassifiable};

const SCALAR: Rule = Rule::new("a scalar is passed directly", SIGNATURES);
const EMPTY: Rule = Rule::new("an empty struct or union is ignored", SIGNATURES);
const SINGLETON: Rule = Rule::new(
    "a struct or union that one `{type}` fills is a singleton, and is passed as that scalar",
    SIGNATURES,
);
const OTHER_RECORD: Rule = Rule::new(
    "a struct or union with more than one scalar, or with padding, is passed indirectly",
    SIGNATURES,
);
const OTHER_AGGREGATE: Rule =
    Rule::new("clang takes `{type}` for an aggregate, which is passed indirectly", CLANG);

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let types = call.types;
    let members = Members::new(types, EmptyClassMember::Data);
    let mut explanation = call.run(&mut Classifier { types, members })?;
    // A function with no prototype gets its type from its calls, which pass no buffer.
    explanation.plan.variadic &= !call.signature.is_unprototyped;
    Ok(explanation)
}

struct Classifier<'a> {
    types: &'a Types,
    members: Members<'a>,
}

impl Classifier<'_> {
    /// Absent for a value that is passed indirectly.
    fn direct(&mut self, ty: TypeId, why: &mut Reasons) -> Option<Passing> {
        let types = self.types;
        if let Kind::BitInt { bits: 129.., .. } = types.plain_kind(ty) {
            why.note(OTHER_AGGREGATE.with(&[]).of(ty));
            return None;
        }
        if !types.is_aggregate(ty) {
            why.note(&SCALAR);
            return Some(types.as_it_is(ty, 32));
        }
        if types.is_non_trivial(ty) {
            why.note(&NON_TRIVIAL);
            return None;
        }
        if self.members.is_empty(ty) {
            why.note(&EMPTY);
            return Some(Passing::Ignore);
        }
        let element = self.members.single_element(ty);
        why.note(match element {
            Some(element) => SINGLETON.with(&[]).of(element),
            None if types.is_flexible(ty) => FLEXIBLE.with(&[]),
            None if types.body(ty).is_some() => OTHER_RECORD.with(&[]),
            None => OTHER_AGGREGATE.with(&[]).of(ty),
        });
        Some(Passing::direct(types.value_type(element?)))
    }
}

impl Classify for Classifier<'_> {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        Ok(self.direct(ty, why).unwrap_or_else(|| self.types.sret(ty)).into())
    }

    fn argument(&mut self, _: usize, declared: TypeId, why: &mut Reasons) -> Planned {
        let types = self.types;
        let ty = types.see_through(declared, why);
        Ok(match self.direct(ty, why) {
            Some(passing) => passing,
            None if types.is_non_trivial(ty) => types.byref(declared),
            None => types.byval(declared, types.natural_align(ty)),
        }
        .into())
    }
}
