//! Stage B: which values are candidates for VFP registers, and which words the others become.

use super::{VFP_ARGUMENTS, Variant, neon};
use crate::convention::{Call, Classify, Planned};
use crate::homogeneous::{Definition, Homogeneity, Homogeneous, Obstacles};
use crate::members::{CLANG, NON_TRIVIAL};
use crate::types::Question;
use crate::{
    Explanation, Float, Kind, Passing, Reasons, Rule, TypeId, Types, Unclassifiable, ValuePlan,
    Wire,
};

const RESULTS: &str = "AAPCS32, Result Return";
/// Clang leaves a larger composite in memory for LLVM to load, which gives it the same places.
const LARGEST_AS_WORDS: u64 = 64;

const WORD: Rule = Rule::new(
    "an integer or a pointer of up to 4 bytes takes one core register",
    "AAPCS32, Parameter Passing, B.2 and C.4",
);
const DOUBLE_WORD: Rule = Rule::new(
    "a double-word integer takes two core registers",
    "AAPCS32, Parameter Passing, C.3 and C.4",
);
const CANDIDATE: Rule = Rule::new(
    "a floating-point value or a vector is a candidate for a VFP register",
    VFP_ARGUMENTS,
);
const BASE_FLOAT: Rule = Rule::new(
    "the base standard passes floating-point values and vectors in core registers",
    "AAPCS32, Parameter Passing",
);
const VARIADIC_FLOAT: Rule = Rule::new(
    "a variadic function follows the base standard, which uses core registers for floating-point \
     values and vectors, even for named ones and for the result",
    "AAPCS32, The Standard Variants",
);
const VARIADIC_AGGREGATE: Rule = Rule::new(
    "a variadic function follows the base standard, which has no homogeneous aggregates",
    "AAPCS32, The Standard Variants",
);
const HOMOGENEOUS_CANDIDATE: Rule = Rule::new(
    "a homogeneous aggregate of {0} `{type}` is a candidate for consecutive VFP registers",
    VFP_ARGUMENTS,
);
const COMPOSITE: Rule = Rule::new(
    "a composite type of {0 byte} is passed as {1 word}, in core registers as far as they go",
    "AAPCS32, Parameter Passing, B.4 and C.4",
);
const SMALL_RESULT: Rule =
    Rule::new("a composite result of up to 4 bytes is loaded into one core register", RESULTS);
const LARGE_RESULT: Rule = Rule::new(
    "a result of {0 byte} is too large for its registers, and is written to memory whose address \
     is an extra first argument",
    "AAPCS32, Result Return, and Parameter Passing, A.4",
);
const LARGE_COMPOSITE_RESULT: Rule = Rule::new(
    "a composite result of {0 byte}, which is over 4, is written to memory whose address is an \
     extra first argument",
    "AAPCS32, Result Return, and Parameter Passing, A.4",
);
const EMPTY: Rule = Rule::new("it has no members to pass", CLANG);
const EMPTY_CLASS: Rule = Rule::new(
    "an empty class is passed as if it had one byte",
    "C++ ABI for the Arm Architecture, POD Data Types",
);

static HOMOGENEOUS: Definition = Definition {
    limit: |types, ty| match types.plain_kind(ty) {
        Kind::Float(Float::Float | Float::Double | Float::LongDouble) => 4,
        Kind::Vector { .. } if matches!(types.size(ty), 8 | 16) => 4,
        _ => 0,
    },
    ignores_zero_width_bit_fields: true,
    obstacles: Obstacles::citing("AAPCS32, Homogeneous Aggregates"),
};

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let Call { types, target, signature, .. } = call;
    let variant = Variant::of(target, signature.convention);
    let variadic = signature.variadic && !signature.is_unprototyped;
    let homogeneity = Homogeneity::new(types, &HOMOGENEOUS);
    let mut explanation =
        call.run_as_prototyped(&mut Classifier { types, variant, variadic, homogeneity })?;
    // The ellipsis that clang declares such a function with would move a result out of the VFP
    // registers, where calls and definitions have it.
    let is_in_vfp = |passing: &Passing| matches!(passing, Passing::Direct { wire, .. } if !matches!(wire, Wire::Int(_) | Wire::Pointer { .. }));
    let plan = &mut explanation.plan;
    plan.variadic &= variadic || variant == Variant::Base || !is_in_vfp(&plan.result.passing);
    Ok(explanation)
}

struct Classifier<'a> {
    types: &'a Types,
    variant: Variant,
    variadic: bool,
    homogeneity: Homogeneity<'a>,
}

impl Classify for Classifier<'_> {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        let (types, size) = (self.types, self.types.size(ty));
        let is_too_large = match types.underlying_kind(ty) {
            Kind::Vector { .. } => size > 16,
            Kind::BitInt { bits, .. } => bits > 64,
            _ => false,
        };
        let passing = if is_too_large {
            why.note(LARGE_RESULT.with(&[size]));
            types.sret(ty)
        } else if self.lacks_lanes(ty) {
            neon::as_integers(types, ty, why)
        } else if !types.is_aggregate(ty) {
            self.fundamental(ty, why)
        } else if types.is_non_trivial(ty) {
            why.note(&NON_TRIVIAL);
            types.sret(ty)
        } else if size == 0 || self.homogeneity.members.is_empty(ty) {
            why.note(&EMPTY);
            Passing::Ignore
        } else if let Some(found) = self.homogeneous(ty, why) {
            self.candidate(ty, ty, found).passing
        } else if size <= 4 {
            why.note(&SMALL_RESULT);
            Passing::direct(Wire::Int(size.next_power_of_two() as u32 * 8))
        } else {
            why.note(LARGE_COMPOSITE_RESULT.with(&[size]));
            types.sret(ty)
        };
        Ok(passing.into())
    }

    fn argument(&mut self, _: usize, declared: TypeId, why: &mut Reasons) -> Planned {
        let types = self.types;
        let ty = types.see_through(declared, why);
        let size = types.size(ty);
        let passing = match types.underlying_kind(ty) {
            Kind::Vector { count, .. }
                if size <= 4 || !count.is_power_of_two() || self.lacks_lanes(ty) =>
            {
                neon::as_integers(types, ty, why)
            }
            Kind::BitInt { bits: 65.., .. } => {
                why.note(COMPOSITE.with(&[size, size / 4]));
                types.byval(ty, types.natural_align(ty))
            }
            _ if !types.is_aggregate(ty) => self.fundamental(ty, why),
            _ if types.is_non_trivial(ty) => {
                why.note(&NON_TRIVIAL);
                types.byref(ty)
            }
            _ if size == 0 || self.homogeneity.members.is_empty(ty) => self.empty(size, why),
            _ => match self.homogeneous(ty, why) {
                Some(found) => return Ok(self.candidate(ty, declared, found)),
                None => self.words(ty, declared, why),
            },
        };
        Ok(passing.into())
    }
}

impl Classifier<'_> {
    fn fundamental(&self, ty: TypeId, why: &mut Reasons) -> Passing {
        why.note(match (self.types.value_type(ty), self.variant) {
            (Wire::Int(33..), _) => &DOUBLE_WORD,
            (Wire::Int(_) | Wire::Pointer { .. }, _) => &WORD,
            (_, Variant::Base) => &BASE_FLOAT,
            _ if self.variadic => &VARIADIC_FLOAT,
            _ => &CANDIDATE,
        });
        self.types.as_it_is(ty, 32)
    }

    fn empty(&self, size: u64, why: &mut Reasons) -> Passing {
        if self.types.is_cxx && size > 0 && !self.types.target().behaves_as_clang(19) {
            why.note(&EMPTY_CLASS);
            return Passing::direct(Wire::Int(8));
        }
        why.note(&EMPTY);
        Passing::Ignore
    }

    fn homogeneous(&mut self, ty: TypeId, why: &mut Reasons) -> Option<Homogeneous> {
        match self.variant {
            Variant::Base => return None,
            Variant::Vfp if self.variadic => {
                why.note(&VARIADIC_AGGREGATE);
                return None;
            }
            Variant::Vfp => {}
        }
        let found = self.homogeneity.test(ty, why)?;
        why.note(found.reason(&HOMOGENEOUS_CANDIDATE));
        Some(found)
    }

    /// A homogeneous aggregate keeps its own IR type, unless that has lanes which LLVM lacks.
    /// `declared` differs from `ty` for a transparent union.
    fn candidate(&self, ty: TypeId, declared: TypeId, found: Homogeneous) -> ValuePlan {
        let types = self.types;
        if found.is_of_vectors(types) && self.has_16_bit_lanes(ty) {
            let vector = Wire::vector(types.size(found.base) as u32 / 4, Wire::Int(32));
            return Passing::direct(Wire::array(found.count, vector)).into();
        }
        let wire = types.value_type(declared);
        let mut plan = ValuePlan::from(Passing::Direct { wire, offset: 0, flatten: false });
        // B.5: members that are aligned beyond their type align the copy on the stack.
        let align = types.unadjusted_align(ty);
        let base_align = types.layout(found.base).map_or(align, |layout| layout.align);
        plan.attributes.align_stack = (align >= 8 && align > base_align).then_some(8);
        plan
    }

    fn words(&self, ty: TypeId, declared: TypeId, why: &mut Reasons) -> Passing {
        let (types, size) = (self.types, self.types.size(ty));
        let align = types.unadjusted_align(ty).clamp(4, 8);
        why.note(COMPOSITE.with(&[size, size.next_multiple_of(align) / 4]));
        if size > LARGEST_AS_WORDS {
            return types.byval(declared, align);
        }
        Passing::direct(Wire::array(size.div_ceil(align), Wire::Int(align as u32 * 8)))
    }

    fn lane(&self, ty: TypeId) -> Option<Float> {
        let Kind::Vector { element, .. } = self.types.plain_kind(ty) else { return None };
        let Kind::Float(float) = self.types.plain_kind(element) else { return None };
        Some(float)
    }

    /// Whether it is a vector whose places would depend on the processor's half-precision support.
    fn lacks_lanes(&self, ty: TypeId) -> bool {
        matches!(self.lane(ty), Some(Float::Fp16 | Float::Float16))
    }

    fn has_16_bit_lanes(&self, ty: TypeId) -> bool {
        let (types, ty) = (self.types, self.types.innermost_element(ty));
        let Some(body) = types.body(ty) else {
            return matches!(self.lane(ty), Some(Float::Fp16 | Float::Float16 | Float::BFloat16));
        };
        let mut parts = types.base_types(body).chain(body.def.fields.iter().map(|field| field.ty));
        types.ask(Question::Has16BitLanes, ty, || parts.any(|part| self.has_16_bit_lanes(part)))
    }
}
