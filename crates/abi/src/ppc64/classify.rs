//! Which values qualify for floating-point or vector registers, and which doublewords the others
//! become.

use super::{PARAMETERS, RESULTS, SAVE_AREA};
use crate::convention::{Call, Classify, Planned};
use crate::homogeneous::{Definition, Homogeneity, Obstacles};
use crate::members::{CLANG, NON_TRIVIAL};
use crate::{
    Explanation, Float, FloatFormat, Kind, Passing, Reasons, Rule, TypeId, Types, Unclassifiable,
    ValuePlan, Wire,
};

/// Clang leaves a larger aggregate in memory for LLVM to load, which gives it the same places.
const LARGEST_AS_DOUBLEWORDS: u64 = 64;

const INTEGER: Rule =
    Rule::new("an integer or a pointer takes a general-purpose register", PARAMETERS);
const WIDE_INTEGER: Rule =
    Rule::new("an integer of 16 bytes takes two general-purpose registers", PARAMETERS);
const FLOAT: Rule = Rule::new("a floating-point value takes a floating-point register", PARAMETERS);
const IBM_EXTENDED: Rule = Rule::new(
    "the IBM extended precision format is two doubles, and each takes a floating-point register",
    PARAMETERS,
);
const IEEE_QUAD: Rule =
    Rule::new("the IEEE binary 128 format takes a vector register, as a vector does", PARAMETERS);
const VECTOR: Rule = Rule::new("a vector takes a vector register", PARAMETERS);
const COMPLEX: Rule = Rule::new(
    "the two parts of a complex number are passed as two separate `{type}`, not packed together",
    PARAMETERS,
);
const SMALL_VECTOR: Rule =
    Rule::new("the ABI has no vectors of {0 byte}, and clang passes this one as an integer", CLANG);
const LARGE_VECTOR: Rule =
    Rule::new("the ABI has no vectors of {0 byte}, and clang keeps this one in memory", CLANG);
const LONE_MEMBER: Rule =
    Rule::new("an aggregate that one `{type}` fills is passed as that member", PARAMETERS);
const LONE_MEMBER_OF_CLASS: Rule = Rule::new(
    "clang passes a class that one `{type}` fills as that member, though it is non-trivial for the \
     purposes of calls and the C++ ABI asks for its address",
    CLANG,
);
const HOMOGENEOUS_AGGREGATE: Rule = Rule::new(
    "a homogeneous aggregate of {0} `{type}` is passed member by member, in the registers of that type",
    PARAMETERS,
);
const AGGREGATE: Rule = Rule::new(
    "an aggregate of {0 byte} is passed as {1 doubleword}, in general-purpose registers as far as \
     they go",
    PARAMETERS,
);
const NO_SIZE: Rule = Rule::new("an aggregate of no size has no doubleword", SAVE_AREA);
const SMALL_RESULT: Rule = Rule::new(
    "an aggregate result of up to 16 bytes is loaded into general-purpose registers",
    RESULTS,
);
const LARGE_RESULT: Rule = Rule::new(
    "an aggregate result of {0 byte}, which is over 16, is written to a buffer whose address is a \
     hidden first argument",
    RESULTS,
);

static HOMOGENEOUS: Definition = Definition {
    // Eight registers' worth. Clang counts two for a `long double` even in the IEEE format.
    limit: |types, ty| match (types.plain_kind(ty), types.size(ty)) {
        (Kind::Vector { .. } | Kind::Float(Float::Float128), 16) | (Kind::Float(_), 4 | 8) => 8,
        (Kind::Float(_), 16) => 4,
        _ => 0,
    },
    ignores_zero_width_bit_fields: false,
    obstacles: Obstacles::citing(PARAMETERS),
};

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let types = call.types;
    call.run_as_prototyped(&mut Classifier {
        types,
        homogeneity: Homogeneity::new(types, &HOMOGENEOUS),
    })
}

struct Classifier<'a> {
    types: &'a Types,
    homogeneity: Homogeneity<'a>,
}

impl Classify for Classifier<'_> {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        let (types, size) = (self.types, self.types.size(ty));
        let passing = self.common(ty, Types::sret, why).unwrap_or_else(|| {
            let (rule, passing) = match size {
                0 => (&NO_SIZE, Passing::Ignore),
                1..=8 => (&SMALL_RESULT, Passing::direct(Wire::Int(size as u32 * 8))),
                9..=16 => {
                    let pair = vec![Wire::Int(64); 2];
                    let pair = types.target().data_layout().structure(None, pair, false);
                    (&SMALL_RESULT, Passing::direct(pair))
                }
                _ => (&LARGE_RESULT, types.sret(ty)),
            };
            why.note(rule.with(&[size]));
            passing
        });
        Ok(passing.into())
    }

    fn argument(&mut self, _: usize, declared: TypeId, why: &mut Reasons) -> Planned {
        let types = self.types;
        if let Some(member) = self.lone_member(declared) {
            let rule =
                if types.is_non_trivial(declared) { &LONE_MEMBER_OF_CLASS } else { &LONE_MEMBER };
            why.note(rule.with(&[]).of(member));
            let mut plan = ValuePlan::from(Passing::direct(types.value_type(member)));
            plan.attributes.in_reg = true;
            return Ok(plan);
        }
        let ty = types.see_through(declared, why);
        Ok(self
            .common(ty, Types::byref, why)
            .unwrap_or_else(|| self.doublewords(declared, why))
            .into())
    }
}

impl Classifier<'_> {
    /// The rules that arguments and results share. They leave out ordinary aggregates.
    fn common(
        &mut self,
        ty: TypeId,
        in_memory: fn(&Types, TypeId) -> Passing,
        why: &mut Reasons,
    ) -> Option<Passing> {
        let (types, size) = (self.types, self.types.size(ty));
        let (reason, passing) = match types.plain_kind(ty) {
            Kind::Complex(part) => (COMPLEX.with(&[]).of(part), types.as_it_is(ty, 64)),
            Kind::Vector { .. } if size > 16 => (LARGE_VECTOR.with(&[size]), in_memory(types, ty)),
            Kind::Vector { .. } if size < 16 => {
                (SMALL_VECTOR.with(&[size]), Passing::direct(Wire::Int(size as u32 * 8)))
            }
            _ if !types.is_aggregate(ty) => {
                (scalar_rule(&types.value_type(ty)).into(), types.as_it_is(ty, 64))
            }
            _ if types.is_non_trivial(ty) => (NON_TRIVIAL.with(&[]), in_memory(types, ty)),
            _ => {
                let found = self.homogeneity.test(ty, why)?;
                (found.reason(&HOMOGENEOUS_AGGREGATE), Passing::direct(found.wire(types)))
            }
        };
        why.note(reason);
        Some(passing)
    }

    fn lone_member(&mut self, ty: TypeId) -> Option<TypeId> {
        let types = self.types;
        self.homogeneity.members.single_element(ty).filter(|&member| {
            match types.plain_kind(member) {
                Kind::Vector { .. } => types.size(member) == 16,
                kind => matches!(kind, Kind::Float(_)),
            }
        })
    }

    fn doublewords(&self, ty: TypeId, why: &mut Reasons) -> Passing {
        let (types, size) = (self.types, self.types.size(ty));
        let align = types.natural_align(ty).clamp(8, 16);
        why.note(if size == 0 {
            NO_SIZE.with(&[])
        } else {
            AGGREGATE.with(&[size, size.div_ceil(8)])
        });
        match size {
            1..=8 => Passing::direct(Wire::Int(size as u32 * 8)),
            9..=LARGEST_AS_DOUBLEWORDS => {
                Passing::direct(Wire::array(size.div_ceil(align), Wire::Int(align as u32 * 8)))
            }
            _ => types.byval(ty, align),
        }
    }
}

fn scalar_rule(wire: &Wire) -> &'static Rule {
    match wire {
        Wire::Float(FloatFormat::DoubleDouble) => &IBM_EXTENDED,
        Wire::Float(FloatFormat::Quad) => &IEEE_QUAD,
        Wire::Float(_) => &FLOAT,
        Wire::Vector(..) => &VECTOR,
        Wire::Int(65..) => &WIDE_INTEGER,
        _ => &INTEGER,
    }
}
