//! Which values are passed as they are, which as integers, and which by reference.

use super::PARAMETERS;
use crate::convention::{Call, Classify, Planned};
use crate::members::{CLANG, FLEXIBLE, LEFT_TO_LLVM, MSVC, NON_TRIVIAL};
use crate::{
    Callee, Explanation, Float, FloatFormat, Int, Kind, Passing, Reason, Reasons, Rule, Target,
    TypeId, Types, Unclassifiable, Wire,
};

const RESULTS: &str = "Microsoft x64 calling convention, Return values";

/// A rule as it reads for an argument and for a result.
struct Sided {
    argument: Rule,
    result: Rule,
}

const fn sided(argument: &'static str, result: &'static str) -> Sided {
    Sided { argument: Rule::new(argument, PARAMETERS), result: Rule::new(result, RESULTS) }
}

const INTEGER: Sided = sided(
    "an integer or a pointer takes the integer register of its position",
    "a scalar that fits in 64 bits is returned in the integer result register",
);
const FLOAT: Sided = sided(
    "a floating-point value takes the XMM register of its position",
    "a floating-point value is returned in the first XMM register",
);
const AS_INTEGER: Sided = sided(
    "an aggregate of {0 byte} is passed as an integer of that size, whatever its members are",
    "a plain aggregate of {0 byte} is returned as an integer, whatever its members are",
);
const ODD_SIZE: Sided = sided(
    "its size is {0 byte}, and any size but 1, 2, 4 or 8 is passed by reference",
    "its size is {0 byte}, and any size but 1, 2, 4 or 8 is returned in memory",
);
const VECTOR: Sided =
    sided("a vector is never passed in an XMM register", "a vector is returned in an XMM register");
const ONE_LANE: Rule =
    Rule::new("a vector of one lane, such as `__m64`, travels as that lane", CLANG);
const WIDE_SCALAR_RESULT: Rule =
    Rule::new("as in GCC, `{type}` is returned as a vector of 16 bytes", CLANG);
const COPIED_BY_CODE: Rule = Rule::new(
    "a class with no trivial copy constructor, or a large one with a destructor, is passed by \
     reference",
    MSVC,
);
const NOT_PLAIN: Rule = Rule::new(
    "only a class with no base, virtual function, hidden or reference member, and no \
     constructor, destructor or copy assignment of its own, is returned in registers",
    RESULTS,
);
const METHOD_RESULT: Rule = Rule::new(
    "only global and static functions return a class in registers, and a method gets the \
     result's address after `this`",
    RESULTS,
);

/// The rule by which the target's C++ ABI returns the result in memory, whatever its size.
pub(crate) fn class_in_memory(call: Call<'_>) -> Option<&'static Rule> {
    let body = call.types.body(call.signature.result)?;
    let class = body.def.class.as_ref()?;
    if !call.target.is_msvc() {
        return body.non_trivial_for_calls.then_some(&NON_TRIVIAL);
    }
    if call.signature.callee != Callee::Free {
        return Some(&METHOD_RESULT);
    }
    (body.non_trivial_for_calls || class.microsoft.result_in_memory).then_some(&NOT_PLAIN)
}

pub(crate) fn has_sret_after_this(call: Call<'_>) -> bool {
    class_in_memory(call) == Some(&METHOD_RESULT)
}

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let Call { types, target, .. } = call;
    let mut explanation = call.run_as_prototyped(&mut Classifier { call, types, target })?;
    explanation.plan.sret_after_this = has_sret_after_this(call);
    Ok(explanation)
}

struct Classifier<'a> {
    call: Call<'a>,
    types: &'a Types,
    target: &'a Target,
}

impl Classify for Classifier<'_> {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        let (reason, direct) = match class_in_memory(self.call) {
            Some(rule) => (rule.with(&[]), None),
            None if self.is_wide_scalar(ty) => {
                let vector = Passing::direct(Wire::vector(2, Wire::Int(64)));
                (WIDE_SCALAR_RESULT.with(&[]).of(ty), Some(vector))
            }
            None => self.direct(ty, |rule| &rule.result),
        };
        why.note(reason);
        Ok(direct.unwrap_or_else(|| self.types.sret(ty)).into())
    }

    fn argument(&mut self, _: usize, ty: TypeId, why: &mut Reasons) -> Planned {
        let (reason, direct) = match self.types.is_non_trivial(ty) {
            true if self.target.is_msvc() => (COPIED_BY_CODE.with(&[]), None),
            true => (NON_TRIVIAL.with(&[]), None),
            false => self.direct(ty, |rule| &rule.argument),
        };
        why.note(reason);
        Ok(direct.unwrap_or_else(|| self.types.byref(ty)).into())
    }
}

impl Classifier<'_> {
    fn is_wide_scalar(&self, ty: TypeId) -> bool {
        matches!(
            self.types.underlying_kind(ty),
            Kind::Int(Int::Int128 | Int::UnsignedInt128) | Kind::Float(Float::Float128)
        )
    }

    /// The passing is absent for a value that goes through memory.
    fn direct(
        &self,
        ty: TypeId,
        side: fn(&'static Sided) -> &'static Rule,
    ) -> (Reason, Option<Passing>) {
        let (types, target) = (self.types, self.target);
        let size = types.size(ty);
        let odd_size = (side(&ODD_SIZE).with(&[size]), None);
        // Only a `_Bool` is extended.
        let as_it_is = |reason| (reason, Some(types.as_it_is(ty, 0)));
        let is_mingw = target.is_windows() && !target.is_msvc();
        match types.underlying_kind(ty) {
            _ if types.is_flexible(ty) => (FLEXIBLE.with(&[]), None),
            _ if self.is_wide_scalar(ty) => odd_size,
            Kind::BitInt { bits: 65.., .. } => odd_size,
            Kind::Float(float) if is_mingw && float.format(target) == FloatFormat::X87 => odd_size,
            Kind::Float(_) if size <= 8 => as_it_is(side(&FLOAT).with(&[])),
            Kind::Vector { count: 1, .. } if size == 8 => as_it_is(ONE_LANE.with(&[])),
            Kind::Vector { count: 2.., .. } => as_it_is(side(&VECTOR).with(&[])),
            Kind::Float(_) | Kind::Vector { .. } | Kind::Matrix { .. } | Kind::Atomic(_) => {
                as_it_is(LEFT_TO_LLVM.with(&[]).of(ty))
            }
            Kind::Record(_)
            | Kind::Complex(_)
            | Kind::Array { .. }
            | Kind::MemberPointer { .. }
                if types.memory_type(ty).is_aggregate() =>
            {
                if !matches!(size, 1 | 2 | 4 | 8) {
                    return odd_size;
                }
                (side(&AS_INTEGER).with(&[size]), Some(Passing::direct(Wire::Int(size as u32 * 8))))
            }
            _ => as_it_is(side(&INTEGER).with(&[])),
        }
    }
}
