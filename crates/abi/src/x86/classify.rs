//! Which values come back in registers, and which arguments are marked for them.

use super::records::Records;
use super::{argument_block, rules};
use crate::convention::{Call, Classify, Planned};
use crate::members::{FLEXIBLE, LEFT_TO_LLVM, NON_TRIVIAL};
use crate::{
    Attributes, Convention, Distinct, Explanation, Float, FloatFormat, Kind, Passing, Reason,
    Reasons, Target, TypeId, Types, Unclassifiable, ValuePlan, Wire, win64,
};

const IN_REG: Attributes = Attributes { in_reg: true, no_ext: false, align_stack: None };

const NO_FLOAT_UNIT: &str =
    "without x87 registers, whether `regparm` takes a float is not modelled";

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let Call { types, target, signature, .. } = call;
    let is_fastcall = signature.convention == Convention::Fastcall;
    let (free, free_vectors) = match signature.regparm {
        _ if is_fastcall => (2, 3),
        Some(count) => (count, 0),
        None => (target.regparm, 3),
    };
    let records = Records::new(types);
    let mut classifier =
        Classifier { call, types, target, records, is_fastcall, free: free.into(), free_vectors };
    let mut explanation = call.run_as_prototyped(&mut classifier)?;
    explanation.plan.sret_after_this = win64::has_sret_after_this(call);
    // The ellipsis of a function with no prototype would push the address that its calls pass in eax.
    explanation.plan.variadic &=
        !(signature.is_unprototyped && explanation.plan.result.attributes.in_reg);
    argument_block::gather(call, &mut explanation.plan)?;
    Ok(explanation)
}

struct Classifier<'a> {
    call: Call<'a>,
    types: &'a Types,
    target: &'a Target,
    records: Records<'a>,
    is_fastcall: bool,
    /// The integer registers that `regparm` or `fastcall` has left.
    free: u64,
    /// The vectors that MSVC may still pass by value.
    free_vectors: u8,
}

/// What became of a value's claim to integer registers, and why.
enum Count {
    NoRegisters,
    Fits(Reason),
    Refused(Reason),
}

fn in_reg(passing: Passing) -> ValuePlan {
    ValuePlan { attributes: IN_REG, ..passing.into() }
}

impl Classify for Classifier<'_> {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        let types = self.types;
        if let Some(rule) = win64::class_in_memory(self.call) {
            why.note(rule);
            return Ok(self.address(types.sret(ty)));
        }
        let target = self.target;
        let direct = match types.underlying_kind(ty) {
            _ if types.is_aggregate(ty) => self.aggregate_result(ty, why),
            Kind::BitInt { bits: 65.., .. } => {
                why.note(rules::LARGE_RESULT.on(target).with(&[types.size(ty)]));
                None
            }
            kind => {
                why.note(match kind {
                    Kind::Float(float) if matches!(float.format(target).bits(), 32..=80) => {
                        rules::FLOAT_RESULT.on(target).with(&[])
                    }
                    Kind::Float(_)
                    | Kind::Vector { .. }
                    | Kind::Matrix { .. }
                    | Kind::Atomic(_) => LEFT_TO_LLVM.with(&[]).of(ty),
                    _ => rules::SCALAR_RESULT.on(target).with(&[]),
                });
                Some(types.as_it_is(ty, 32))
            }
        };
        Ok(match direct {
            Some(passing) => passing.into(),
            None if self.is_fastcall => types.sret(ty).into(),
            None => self.address(types.sret(ty)),
        })
    }

    fn argument(&mut self, index: usize, declared: TypeId, why: &mut Reasons) -> Planned {
        let types = self.types;
        let ty = types.see_through(declared, why);
        if types.is_non_trivial(ty) {
            return Ok(self.non_trivial(ty, why));
        }
        if !self.target.has_x87() && self.free > 0 && self.records.is_float(ty) {
            return Err(NO_FLOAT_UNIT);
        }
        Ok(match types.plain_kind(ty) {
            _ if types.is_aggregate(ty) => self.aggregate(index, ty, declared, why),
            Kind::Vector { .. } => self.vector(ty, why),
            _ => self.scalar(ty, why),
        })
    }
}

impl Classifier<'_> {
    /// An address takes a register if one is left.
    fn address(&mut self, passing: Passing) -> ValuePlan {
        if self.free == 0 {
            return passing.into();
        }
        self.free -= 1;
        in_reg(passing)
    }

    /// Absent for a result in memory.
    fn aggregate_result(&mut self, ty: TypeId, why: &mut Reasons) -> Option<Passing> {
        let (types, target) = (self.types, self.target);
        let (kind, size) = (types.plain_kind(ty), types.size(ty));
        let records_in_registers = target.small_structs_in_registers.unwrap_or(target.is_windows());
        let (reason, passing) = match kind {
            Kind::Complex(part) if types.plain_kind(part) == Kind::Float(Float::Float16) => {
                let halves = Wire::vector(2, Wire::Float(FloatFormat::Half));
                (rules::COMPLEX_HALF.with(&[]), Some(Passing::direct(halves)))
            }
            _ if !records_in_registers && !matches!(kind, Kind::Complex(_)) => {
                (rules::RECORD_IN_MEMORY.with(&[]), None)
            }
            _ if types.is_flexible(ty) => (FLEXIBLE.with(&[]), None),
            _ if self.records.members.is_empty(ty) => {
                (rules::EMPTY.with(&[]), Some(Passing::Ignore))
            }
            _ if !matches!(size, 1 | 2 | 4 | 8) => {
                (rules::LARGE_RESULT.on(target).with(&[size]), None)
            }
            _ => match (self.records.misfit(ty), self.lone_result_member(ty)) {
                (Some(member), _) => (rules::ODD_MEMBER.with(&[]).of(member), None),
                (None, Some(member)) => (
                    rules::LONE_MEMBER_RESULT.with(&[]).of(member),
                    Some(Passing::direct(types.value_type(member))),
                ),
                (None, None) => (
                    rules::SMALL_RESULT.on(target).with(&[size]),
                    Some(Passing::direct(Wire::Int(size as u32 * 8))),
                ),
            },
        };
        why.note(reason);
        passing
    }

    /// The pointer that fills a record, or the float, which MSVC however returns as an integer.
    fn lone_result_member(&mut self, ty: TypeId) -> Option<TypeId> {
        self.records.members.single_element(ty).filter(|&member| {
            match self.types.plain_kind(member) {
                Kind::Float(_) => !self.target.is_msvc(),
                kind => matches!(kind, Kind::Pointer { .. }),
            }
        })
    }

    fn non_trivial(&mut self, ty: TypeId, why: &mut Reasons) -> ValuePlan {
        let types = self.types;
        if !self.target.is_msvc() {
            why.note(&NON_TRIVIAL);
        } else if types.is_align_required(types.plain(ty)) {
            why.note(rules::OVER_ALIGNED.with(&[types.natural_align(ty)]));
        } else {
            why.note(&rules::BUILT_ON_STACK);
            return Passing::InAlloca { offset: 0, by_address: false }.into();
        }
        self.address(types.byref(ty))
    }

    fn aggregate(
        &mut self,
        index: usize,
        ty: TypeId,
        declared: TypeId,
        why: &mut Reasons,
    ) -> ValuePlan {
        let (types, is_msvc) = (self.types, self.target.is_msvc());
        let size = types.size(ty);
        if types.is_flexible(ty) {
            why.note(&FLEXIBLE);
            return types.byval(declared, 4).into();
        }
        if size == 0 || !is_msvc && self.records.members.is_empty(ty) {
            why.note(&rules::EMPTY);
            return Passing::Ignore.into();
        }
        let required_align = types.body(ty).map_or(0, |body| body.required_align);
        if is_msvc && required_align > 4 && index < self.call.signature.fixed {
            why.note(rules::OVER_ALIGNED.with(&[required_align]));
            return self.address(types.byref(declared));
        }
        let count = if is_msvc { Count::NoRegisters } else { self.count_registers(ty) };
        match count {
            Count::Fits(reason) if !self.is_fastcall => {
                why.note(reason);
                let words = vec![Wire::Int(32); size.div_ceil(4) as usize];
                in_reg(Passing::direct(self.target.data_layout().structure(None, words, false)))
            }
            Count::Fits(_) => {
                let passing = self.pushed_aggregate(ty, declared, why);
                why.note(rules::WASTES_REGISTERS.with(&[size.div_ceil(4)]));
                // The register that was counted has to be used up, or a later argument would get it.
                let pads = matches!(passing, Passing::Expand { .. }) && size <= 4 && self.free > 0;
                ValuePlan { padding: pads.then_some(IN_REG), ..passing.into() }
            }
            Count::Refused(reason) => {
                let passing = self.pushed_aggregate(ty, declared, why);
                why.note(reason);
                passing.into()
            }
            Count::NoRegisters => self.pushed_aggregate(ty, declared, why).into(),
        }
    }

    fn pushed_aggregate(&self, ty: TypeId, declared: TypeId, why: &mut Reasons) -> Passing {
        let Some(members) = self.records.expansion(ty) else {
            why.note(rules::COPIED.on(self.target));
            return self.types.byval(declared, 4);
        };
        let pushed: u64 =
            members.iter().map(|(_, wire)| self.target.data_layout().size(wire)).sum();
        why.note(if pushed < self.types.size(ty) { &rules::SHORT_UNION } else { &rules::EXPANDED });
        Passing::Expand { members }
    }

    fn vector(&mut self, ty: TypeId, why: &mut Reasons) -> ValuePlan {
        let types = self.types;
        let wire = types.value_type(ty);
        if self.target.is_msvc() {
            if types.size(ty) > 64 || self.free_vectors == 0 {
                why.note(&rules::VECTOR_BY_REFERENCE);
                return self.address(types.byref(ty));
            }
            self.free_vectors -= 1;
            why.note(&rules::VECTOR_BY_VALUE);
            return in_reg(Passing::direct(wire));
        }
        let has_integer_lanes =
            matches!(&wire, Wire::Vector(2.., lane) if matches!(**lane, Wire::Int(_)));
        let is_mmx = has_integer_lanes && self.target.data_layout().bits(&wire) == 64;
        why.note(if is_mmx { &rules::MMX_VECTOR } else { &rules::VECTOR });
        Passing::direct(if is_mmx { Wire::Int(64) } else { wire }).into()
    }

    fn scalar(&mut self, ty: TypeId, why: &mut Reasons) -> ValuePlan {
        let types = self.types;
        let kind = types.underlying_kind(ty);
        let is_word = types.size(ty) <= 4
            && types.distinct(ty) != Some(Distinct::NullPointer)
            && matches!(
                kind,
                Kind::Bool | Kind::Int(_) | Kind::BitInt { .. } | Kind::Pointer { .. }
            );
        let count = if self.is_fastcall && !is_word {
            Count::Refused(rules::NOT_IN_FASTCALL.with(&[]))
        } else {
            self.count_registers(ty)
        };
        let fits = matches!(count, Count::Fits(_));
        why.note(match count {
            Count::Fits(reason) | Count::Refused(reason) => reason,
            Count::NoRegisters => rules::PUSHED.on(self.target).with(&[]),
        });
        if let Kind::BitInt { bits: 65.., .. } = kind {
            why.note(&rules::WIDE_INTEGER);
            return self.address(types.byref(ty));
        }
        let passing = types.as_it_is(ty, 32);
        if fits { in_reg(passing) } else { passing.into() }
    }

    /// Takes a register for each word of the value, if that many are left.
    fn count_registers(&mut self, ty: TypeId) -> Count {
        let (needs, free) = (self.types.size(ty).div_ceil(4), self.free);
        if free == 0 {
            return Count::NoRegisters;
        }
        if self.records.is_float(ty) {
            let rule = if self.is_fastcall {
                &rules::NOT_IN_FASTCALL
            } else {
                &rules::FLOAT_NOT_IN_REGPARM
            };
            return Count::Refused(rule.with(&[]));
        }
        self.free = free.saturating_sub(needs);
        match needs <= free {
            false => Count::Refused(rules::NO_ROOM.with(&[needs, free])),
            true if self.is_fastcall => Count::Fits(rules::IN_FASTCALL.with(&[])),
            true => Count::Fits(rules::IN_REGPARM.with(&[needs, free])),
        }
    }
}
