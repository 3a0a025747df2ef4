//! Stage B: what each value is turned into before it gets a place.

use super::{APPLE, Variant, WINDOWS_VARIADIC};
use crate::arm::neon;
use crate::convention::{Call, Classify, Planned};
use crate::homogeneous::{Definition, Homogeneity, Homogeneous, Obstacles};
use crate::members::{CLANG, NON_TRIVIAL};
use crate::types::Question;
use crate::{
    Callee, Env, Explanation, Kind, Passing, Reasons, Rule, TypeId, Types, Unclassifiable,
    ValuePlan, Wire,
};

const RESULTS: &str = "AAPCS64, Result return";
const WINDOWS_RESULTS: &str = "Overview of ARM64 ABI conventions, Return values";

const INTEGER: Rule = Rule::new(
    "an integer or a pointer takes a general-purpose register",
    "AAPCS64, Parameter passing rules, C.9",
);
const WIDE_INTEGER: Rule = Rule::new(
    "an integer of 16 bytes takes a pair of general-purpose registers",
    "AAPCS64, Parameter passing rules, C.11",
);
const FLOAT: Rule = Rule::new(
    "a floating-point value or a short vector takes a SIMD and floating-point register",
    "AAPCS64, Parameter passing rules, C.1",
);
const APPLE_EXTENDS: Rule = Rule::new(
    "an integer takes a general-purpose register, and Apple has the side that produces a narrow \
     one extend it",
    APPLE,
);
const HFA: Rule = Rule::new(
    "a homogeneous floating-point aggregate (HFA) of {0} `{type}` takes one SIMD and \
     floating-point register for each member",
    "AAPCS64, Parameter passing rules, C.2",
);
const HVA: Rule = Rule::new(
    "a homogeneous short-vector aggregate (HVA) of {0} `{type}` takes one SIMD and \
     floating-point register for each member",
    "AAPCS64, Parameter passing rules, C.2",
);
const NO_HFA_IF_VARIADIC: Rule = Rule::new(
    "on Windows a variadic function has no homogeneous aggregates, even among its named parameters",
    WINDOWS_VARIADIC,
);
const COMPOSITE: Rule = Rule::new(
    "a composite type of {0 byte} is loaded into {1 general-purpose register} as it lies in memory",
    "AAPCS64, Parameter passing rules, B.5 and C.12",
);
const LARGE: Rule = Rule::new(
    "a composite type of {0 byte}, which is over 16, is copied by the caller and replaced by a \
     pointer to the copy",
    "AAPCS64, Parameter passing rules, B.4",
);
const LARGE_RESULT: Rule = Rule::new(
    "a result of {0 byte}, which is over 16, is written to memory that the caller provides",
    RESULTS,
);
const EMPTY: Rule = Rule::new("it has no members to pass", CLANG);
const EMPTY_CLASS: Rule = Rule::new(
    "an empty class is passed as if it had one byte",
    "C++ ABI for the Arm 64-bit Architecture, POD Data Types",
);
const APPLE_EMPTY: Rule = Rule::new("Apple passes no empty struct, even in C++", APPLE);
const WINDOWS_METHOD: Rule = Rule::new(
    "on Windows a non-static member function returns every class through a pointer that follows \
     `this`",
    WINDOWS_RESULTS,
);
const WINDOWS_CLASS: Rule = Rule::new(
    "on Windows only an aggregate with a trivial copy assignment and destructor comes back in \
     registers; for any other class the first argument is the result's address",
    WINDOWS_RESULTS,
);

static HOMOGENEOUS: Definition = Definition {
    limit: |types, ty| match types.plain_kind(ty) {
        Kind::Float(_) => 4,
        Kind::Vector { .. } if matches!(types.size(ty), 8 | 16) => 4,
        _ => 0,
    },
    ignores_zero_width_bit_fields: true,
    obstacles: Obstacles::citing("AAPCS64, Homogeneous Aggregates"),
};

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let Call { types, target, signature, .. } = call;
    let windows = Variant::of(target, signature.convention) == Variant::Windows;
    let mut explanation = call.run_as_prototyped(&mut Classifier {
        types,
        // `ms_abi` changes nothing but variadic functions.
        variant: Variant::of(target, Default::default()),
        is_windows_variadic: windows && signature.variadic && !signature.is_unprototyped,
        is_method: signature.callee != Callee::Free,
        homogeneity: Homogeneity::new(types, &HOMOGENEOUS),
    })?;
    let plan = &mut explanation.plan;
    plan.sret_after_this = plan.result.attributes.in_reg && signature.callee != Callee::Free;
    Ok(explanation)
}

struct Classifier<'a> {
    types: &'a Types,
    variant: Variant,
    is_windows_variadic: bool,
    is_method: bool,
    homogeneity: Homogeneity<'a>,
}

impl Classify for Classifier<'_> {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        let (types, size) = (self.types, self.types.size(ty));
        if let Some(rule) = self.microsoft_result(ty) {
            why.note(rule);
            let mut plan = ValuePlan::from(types.sret(ty));
            plan.attributes.in_reg = true;
            return Ok(plan);
        }
        let is_vector = matches!(types.plain_kind(ty), Kind::Vector { .. });
        let passing = if types.is_non_trivial(ty) {
            why.note(&NON_TRIVIAL);
            types.sret(ty)
        } else if !(types.is_aggregate(ty) || is_vector && size > 16) {
            self.fundamental(ty, why)
        } else if size == 0 || self.homogeneity.members.is_empty(ty) {
            why.note(&EMPTY);
            Passing::Ignore
        } else if !is_vector && self.homogeneous(ty, why).is_some() {
            Passing::direct(types.value_type(ty))
        } else if size > 16 {
            why.note(LARGE_RESULT.with(&[size]));
            types.sret(ty)
        } else {
            why.note(COMPOSITE.with(&[size, size.div_ceil(8)]));
            Passing::direct(match size {
                ..=8 => Wire::Int(size as u32 * 8),
                _ if types.natural_align(ty) < 16 => Wire::array(2, Wire::Int(64)),
                _ => Wire::Int(128),
            })
        };
        Ok(passing.into())
    }

    fn argument(&mut self, _: usize, declared: TypeId, why: &mut Reasons) -> Planned {
        let types = self.types;
        let ty = types.see_through(declared, why);
        let size = types.size(ty);
        let passing = match types.plain_kind(ty) {
            Kind::Vector { .. } if size <= 2 && types.target().env == Env::Android => {
                why.note(neon::SMALL_VECTOR.with(&[size]));
                Passing::direct(Wire::Int(16))
            }
            Kind::Vector { count, .. }
                if !(count.is_power_of_two() && (size == 8 || size == 16 && count > 1)) =>
            {
                neon::as_integers(types, ty, why)
            }
            _ if !types.is_aggregate(ty) => self.fundamental(ty, why),
            _ if types.is_non_trivial(ty) => {
                why.note(&NON_TRIVIAL);
                types.byref(ty)
            }
            _ => return Ok(self.composite(ty, why)),
        };
        Ok(passing.into())
    }
}

impl Classifier<'_> {
    fn fundamental(&self, ty: TypeId, why: &mut Reasons) -> Passing {
        let passing = match self.variant {
            Variant::Apple => self.types.as_it_is(ty, 32),
            Variant::Standard | Variant::Windows => Passing::direct(self.types.value_type(ty)),
        };
        why.note(match &passing {
            Passing::Direct { wire: Wire::Float(_) | Wire::Vector(..), .. } => &FLOAT,
            Passing::Direct { wire: Wire::Int(65..), .. } => &WIDE_INTEGER,
            Passing::Extend { .. } => &APPLE_EXTENDS,
            _ => &INTEGER,
        });
        passing
    }

    fn homogeneous(&mut self, ty: TypeId, why: &mut Reasons) -> Option<Homogeneous> {
        let found = self.homogeneity.test(ty, why)?;
        why.note(found.reason(if found.is_of_vectors(self.types) { &HVA } else { &HFA }));
        Some(found)
    }

    fn composite(&mut self, ty: TypeId, why: &mut Reasons) -> ValuePlan {
        let (types, size) = (self.types, self.types.size(ty));
        let is_apple = self.variant == Variant::Apple;
        let is_empty = self.homogeneity.members.is_empty(ty);
        if size == 0 || is_empty && (is_apple || !types.is_cxx) {
            why.note(if is_apple { &APPLE_EMPTY } else { &EMPTY });
            return Passing::Ignore.into();
        }
        // B.6 goes by the members' alignment. Apple and Microsoft count an attribute on the whole.
        let align = match self.variant {
            Variant::Standard => types.unadjusted_align(ty).clamp(8, 16),
            Variant::Apple | Variant::Windows => types.natural_align(ty).max(8),
        };
        if is_empty {
            why.note(&EMPTY_CLASS);
        } else if self.is_windows_variadic {
            why.note(&NO_HFA_IF_VARIADIC);
        } else if let Some(found) = self.homogeneous(ty, why) {
            let mut plan = ValuePlan::from(Passing::direct(found.wire(types)));
            plan.attributes.align_stack =
                (self.variant == Variant::Standard).then_some(align as u32);
            return plan;
        }
        if size > 16 {
            why.note(LARGE.with(&[size]));
            return types.byref(ty).into();
        }
        why.note(COMPOSITE.with(&[size, size.next_multiple_of(align) / 8]));
        let unit = match align == 8 && self.holds_only_pointers(ty) {
            true => Wire::POINTER,
            false => Wire::Int(align as u32 * 8),
        };
        Passing::direct(if size <= align { unit } else { Wire::array(2, unit) }).into()
    }

    /// Clang keeps such a record's pointers as pointers.
    fn holds_only_pointers(&self, ty: TypeId) -> bool {
        let types = self.types;
        let Some(body) = types.body(ty) else {
            let is_pointer = matches!(types.plain_kind(ty), Kind::Pointer { address_space: 0, .. });
            return is_pointer && types.distinct(ty).is_none();
        };
        let fields = body.def.fields.iter().map(|field| types.innermost_element(field.ty));
        let mut parts = types.base_types(body).chain(fields);
        types.ask(Question::HoldsOnlyPointers, ty, || {
            !self.homogeneity.members.is_empty(ty) && parts.all(|it| self.holds_only_pointers(it))
        })
    }

    /// The rule, if any, by which Microsoft's C++ ABI returns a class through `x0` or `x1`.
    fn microsoft_result(&mut self, ty: TypeId) -> Option<&'static Rule> {
        let types = self.types;
        let class = types.body(ty)?.def.class.as_ref().filter(|_| types.target().is_msvc())?;
        if self.is_method {
            return Some(&WINDOWS_METHOD);
        }
        let found = self.homogeneity.test(ty, &mut Reasons::default());
        let is_hva = found.is_some_and(|found| found.is_of_vectors(types));
        (types.is_non_trivial(ty) || class.microsoft.result_in_memory && !is_hva)
            .then_some(&WINDOWS_CLASS)
    }
}
