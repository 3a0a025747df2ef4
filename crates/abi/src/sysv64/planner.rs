//! Plans a whole signature: counts registers, and decides what goes to memory.
//!
//! The count is clang's, which can differ from what LLVM then uses: clang charges nothing for an
//! `_Atomic int`, and LLVM still gives it a register. `place` has the last word.

use rustc_hash::FxHashMap;

use super::classify::Walker;
use super::coerce::Coercer;
use super::variant::Variant;
use super::{Class, Classes, Reasoning, Registers, Rule, gcc};
use crate::convention::Call;
use crate::{
    Cause, Explanation, Int, Kind, Passing, Plan, Reasons, Target, TypeId, Types, Unclassifiable,
    Wire, win64,
};

/// Integers narrower than `int` are extended.
const INT_BITS: u64 = 32;
const ARGUMENT_REGISTERS: Registers = Registers { integer: 6, vector: 8 };
const RESULT_REGISTERS: Registers = Registers { integer: 2, vector: 2 };

pub(crate) struct Planner<'a> {
    types: &'a Types,
    walker: Walker<'a>,
    coercer: Coercer<'a>,
    /// How each type travels when it gets its registers.
    coerced: FxHashMap<TypeId, Passing>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(types: &'a Types, target: &Target) -> Self {
        let variant = Variant::of(target);
        let (walker, coercer) = (Walker::new(types, variant), Coercer::new(types, variant));
        Self { types, walker, coercer, coerced: FxHashMap::default() }
    }

    pub(crate) fn explain(&mut self, call: Call<'_>) -> Result<Explanation, Unclassifiable> {
        let signature = call.signature;
        let (result, result_reasoning) = self.whole_result(call)?;
        let mut free = ARGUMENT_REGISTERS;
        free.integer -= u8::from(matches!(result, Passing::Sret { .. }));

        let mut params = Vec::with_capacity(signature.params.len());
        let mut reasonings = Vec::with_capacity(signature.params.len());
        for (index, &ty) in signature.params.iter().enumerate() {
            self.walker.steps = call.wants_reasons.then(Vec::new);
            let (passing, reasoning) = self.argument(ty, index < signature.fixed, &mut free);
            check_known(&reasoning, Some(index), ty)?;
            if self.only_aligns_stack(ty) {
                let cause =
                    Cause::NotModelled("GCC gives it no bytes and still aligns the stack for it");
                return Err(Unclassifiable { param: Some(index), ty, cause });
            }
            params.push(passing.into());
            reasonings.push(crate::Reasoning::Eightbytes(reasoning));
        }
        let sret_after_this = win64::has_sret_after_this(call);
        let plan = Plan { sret_after_this, ..call.plan(result.into(), params) };
        Ok(Explanation { plan, result: result_reasoning, params: reasonings })
    }

    /// Microsoft's rules for returning a class come first, even for a `sysv_abi` function.
    fn whole_result(
        &mut self,
        call: Call<'_>,
    ) -> Result<(Passing, crate::Reasoning), Unclassifiable> {
        let ty = call.signature.result;
        if let Some(rule) = win64::class_in_memory(call).filter(|_| call.target.is_msvc()) {
            let mut why = Reasons::new(call.wants_reasons);
            why.note(rule);
            return Ok((self.types.sret(ty), crate::Reasoning::Rules(why)));
        }
        self.walker.steps = call.wants_reasons.then(Vec::new);
        let (passing, reasoning) = self.result(ty);
        check_known(&reasoning, None, ty)?;
        Ok((passing, crate::Reasoning::Eightbytes(reasoning)))
    }

    fn finish(&mut self, classes: Classes, verdict: Rule) -> Reasoning {
        let steps = self.walker.steps.take().unwrap_or_default();
        Reasoning { classes, contested: self.walker.contested, verdict, steps }
    }

    /// Records `rule` as a step and returns it.
    fn conclude(&mut self, rule: Rule, ty: TypeId, classes: Classes) -> Rule {
        self.walker.note(rule, ty, classes);
        rule
    }

    fn result(&mut self, ty: TypeId) -> (Passing, Reasoning) {
        let (types, ty) = (self.types, self.unqualified(ty));
        let outcome = self.walker.value(ty, true);
        let classes = outcome.unwrap_or(Classes::MEMORY);
        let (passing, verdict) = match outcome {
            Ok(Classes::NONE) => (Passing::Ignore, self.conclude(Rule::Empty, ty, classes)),
            _ if self.has_no_data(ty) => {
                (Passing::Ignore, self.conclude(Rule::NoData, ty, classes))
            }
            Ok(_) => {
                let passing = self.in_registers(ty, classes);
                let verdict = self.fits(ty, classes, &passing, RESULT_REGISTERS);
                (passing, verdict)
            }
            Err(cause) if self.is_aggregate(ty) || cause == Rule::UnknownToGcc => {
                (types.sret(ty), cause)
            }
            Err(_) => (self.as_it_is(ty), self.conclude(Rule::LeftToLlvm, ty, classes)),
        };
        (passing, self.finish(classes, verdict))
    }

    fn argument(
        &mut self,
        declared: TypeId,
        named: bool,
        free: &mut Registers,
    ) -> (Passing, Reasoning) {
        let declared = self.unqualified(declared);
        let ty = self.types.as_passed(declared);
        if ty != declared {
            self.walker.note(Rule::Transparent, declared, Classes::NONE);
        }
        let outcome = self.walker.value(ty, named);
        let classes = outcome.unwrap_or(Classes::MEMORY);
        let (passing, verdict) = match outcome {
            Ok(Classes::NONE) => (Passing::Ignore, self.conclude(Rule::Empty, ty, classes)),
            Ok(Classes { low: Class::X87 | Class::ComplexX87, .. }) => {
                let verdict = self.conclude(Rule::X87Argument, ty, classes);
                (self.in_memory(ty, declared, classes, *free), verdict)
            }
            Ok(_) => {
                let passing = self.in_registers(ty, classes);
                let (needs, before) = (needs(classes, &passing), *free);
                match free
                    .integer
                    .checked_sub(needs.integer)
                    .zip(free.vector.checked_sub(needs.vector))
                {
                    Some((integer, vector)) => {
                        *free = Registers { integer, vector };
                        let verdict = self.fits(ty, classes, &passing, before);
                        (passing, verdict)
                    }
                    None => {
                        let verdict = self.conclude(
                            Rule::OutOfRegisters { needs, free: before },
                            ty,
                            classes,
                        );
                        (self.in_memory(declared, declared, classes, before), verdict)
                    }
                }
            }
            Err(cause) => {
                let passing = self.in_memory(ty, declared, classes, *free);
                if let Passing::Byref { .. } = passing {
                    free.integer = free.integer.saturating_sub(1);
                }
                let left = self.goes_as_it_is(ty) && cause != Rule::UnknownToGcc;
                (passing, if left { self.conclude(Rule::LeftToLlvm, ty, classes) } else { cause })
            }
        };
        if !matches!(verdict, Rule::Fits { .. } | Rule::Empty) && self.has_no_data(ty) {
            let verdict = self.conclude(Rule::NoData, ty, classes);
            return (Passing::Ignore, self.finish(classes, verdict));
        }
        (passing, self.finish(classes, verdict))
    }

    fn fits(&mut self, ty: TypeId, classes: Classes, passing: &Passing, free: Registers) -> Rule {
        let fits = self.conclude(Rule::Fits { needs: needs(classes, passing), free }, ty, classes);
        if has_integer_wire(passing, classes) {
            self.conclude(Rule::IntegerWire, ty, classes)
        } else {
            fits
        }
    }

    fn in_registers(&mut self, ty: TypeId, classes: Classes) -> Passing {
        if self.types.extension(ty, INT_BITS).is_some() {
            return self.as_it_is(ty);
        }
        let plain = self.types.plain(ty);
        if let Some(known) = self.coerced.get(&plain) {
            return known.clone();
        }
        // Where the compilers agree, so does the IR.
        let is_clangs = !self.walker.variant.is_gcc || self.walker.as_clang(ty) == Ok(classes);
        let passing = (is_clangs.then(|| self.coercer.coerce(ty, classes)))
            .filter(|passing| !(self.walker.variant.is_gcc && has_integer_wire(passing, classes)))
            .unwrap_or_else(|| gcc::coerce(self.types, ty, classes));
        self.coerced.insert(plain, passing.clone());
        passing
    }

    fn unqualified(&self, ty: TypeId) -> TypeId {
        if self.walker.variant.is_gcc { gcc::without_atomic(self.types, ty) } else { ty }
    }

    fn only_aligns_stack(&mut self, ty: TypeId) -> bool {
        let types = self.types;
        self.walker.variant.is_gcc
            && types.size(ty) == 0
            && types.natural_align(ty) > 8
            && !self.has_no_data(ty)
    }

    fn has_no_data(&mut self, ty: TypeId) -> bool {
        self.walker.variant.is_gcc && self.walker.is_empty_for_gcc(ty)
    }

    /// `declared` differs from `ty` for a transparent union.
    fn in_memory(
        &mut self,
        ty: TypeId,
        declared: TypeId,
        classes: Classes,
        free: Registers,
    ) -> Passing {
        let types = self.types;
        if self.goes_as_it_is(ty) {
            return self.as_it_is(if self.types.extension(ty, INT_BITS).is_some() {
                ty
            } else {
                declared
            });
        }
        let (memory, size, align) =
            (types.memory_type(declared).clone(), types.size(ty), types.natural_align(ty));
        if types.body(ty).is_some_and(|body| body.non_trivial_for_calls) {
            return Passing::Byref { ty: memory, align, in_place: true };
        }
        if free.integer == 0 && align <= 8 && size <= 8 {
            self.walker.note(Rule::StackInteger, ty, classes);
            // Clang writes the invalid `i0` for a size of 0. A byte takes the same slot.
            return Passing::direct(Wire::Int(size.max(1) as u32 * 8));
        }
        Passing::Byval { ty: memory, align: align.max(8) }
    }

    /// Whether an argument that has no register needs no `byval`, since LLVM can place its type.
    fn goes_as_it_is(&self, ty: TypeId) -> bool {
        let variant = self.walker.variant;
        match self.types.plain_kind(ty) {
            Kind::Vector { element, .. } if !variant.is_gcc => {
                let int128 = matches!(
                    self.types.plain_kind(element),
                    Kind::Int(Int::Int128 | Int::UnsignedInt128)
                );
                (16..=variant.vector_size).contains(&self.types.size(ty))
                    && !(int128 && variant.int128_vectors_in_memory)
            }
            _ => !self.is_aggregate(ty),
        }
    }

    /// Whether the type goes through memory when it has no register class.
    fn is_aggregate(&self, ty: TypeId) -> bool {
        match self.types.plain_kind(ty) {
            Kind::BitInt { .. } => true,
            Kind::Vector { .. } => self.walker.variant.is_gcc,
            _ => self.types.is_aggregate(ty),
        }
    }

    fn as_it_is(&self, ty: TypeId) -> Passing {
        self.types.as_it_is(ty, INT_BITS)
    }
}

fn check_known(
    reasoning: &Reasoning,
    param: Option<usize>,
    ty: TypeId,
) -> Result<(), Unclassifiable> {
    let cause = Cause::NotModelled("it is or holds a type that GCC 12 does not have");
    if reasoning.verdict == Rule::UnknownToGcc {
        Err(Unclassifiable { param, ty, cause })
    } else {
        Ok(())
    }
}

/// Whether an SSE eightbyte has been given an integer type.
fn has_integer_wire(passing: &Passing, classes: Classes) -> bool {
    matches!(passing, Passing::Direct { wire: Wire::Struct(pair), .. }
        if classes.low == Class::Sse && pair.fields.first() == Some(&Wire::Int(64)))
}

fn needs(classes: Classes, passing: &Passing) -> Registers {
    if let Passing::Direct { wire: Wire::Int(128), offset: 0, .. } = passing {
        return Registers { integer: 2, vector: 0 };
    }
    let count = |class| u8::from(classes.low == class) + u8::from(classes.high == class);
    // Darwin passes an X87UP that follows no X87 as if it were SSE.
    let lone_x87up = classes.high == Class::X87Up && classes.low != Class::X87;
    Registers { integer: count(Class::Integer), vector: count(Class::Sse) + u8::from(lone_x87up) }
}
