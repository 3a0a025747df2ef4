//! Counts registers across a signature, and picks the wire types of each value.

use super::flatten::{Flat, Flattener, Obstacle};
use super::{Variant, rules};
use crate::convention::{Call, Classify, Planned};
use crate::members::{EmptyClassMember, LEFT_TO_LLVM, Members, NON_TRIVIAL};
use crate::{Explanation, Extension, Kind, Passing, Reasons, TypeId, Types, Unclassifiable, Wire};

pub(super) fn classify(call: Call<'_>) -> Result<Explanation, Unclassifiable> {
    let (types, variant) = (call.types, Variant::of(call.target));
    call.run_as_prototyped(&mut Classifier {
        types,
        variant,
        fixed: call.signature.fixed,
        members: Members::new(types, EmptyClassMember::Data),
        flattener: Flattener::new(types, variant),
        free: Registers { integer: variant.integer_registers(), float: variant.float_registers() },
    })
}

#[derive(Clone, Copy)]
struct Registers {
    integer: u64,
    float: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    Named,
    Unnamed,
}

struct Classifier<'a> {
    types: &'a Types,
    variant: Variant,
    fixed: usize,
    members: Members<'a>,
    flattener: Flattener<'a>,
    free: Registers,
}

impl Classify for Classifier<'_> {
    /// A result travels as a first named argument would.
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned {
        let (types, for_arguments) = (self.types, self.free);
        self.free = Registers { integer: 2, float: for_arguments.float.min(2) };
        let direct = self.direct(ty, Argument::Named, why);
        self.free = for_arguments;
        // LLVM adds the pointer for a `long double` of four registers, and clang counts on that.
        let is_demoted = matches!(types.plain_kind(ty), Kind::Float(_))
            && types.size(ty) > 2 * self.variant.xlen;
        self.free.integer -= u64::from(direct.is_none() || is_demoted);
        Ok(direct.unwrap_or_else(|| types.sret(ty)).into())
    }

    fn argument(&mut self, index: usize, declared: TypeId, why: &mut Reasons) -> Planned {
        let argument = if index < self.fixed { Argument::Named } else { Argument::Unnamed };
        let direct = self.direct(declared, argument, why);
        Ok(direct.unwrap_or_else(|| self.types.byref(declared)).into())
    }
}

impl Classifier<'_> {
    /// Absent for a value that goes by reference.
    fn direct(
        &mut self,
        declared: TypeId,
        argument: Argument,
        why: &mut Reasons,
    ) -> Option<Passing> {
        let (types, rules) = (self.types, self.variant.rules());
        let ty = types.see_through(declared, why);
        if types.is_non_trivial(ty) {
            self.free.integer = self.free.integer.saturating_sub(1);
            why.note(&NON_TRIVIAL);
            return None;
        }
        if types.size(ty) == 0 && self.members.is_empty(ty) {
            why.note(&rules.empty);
            return Some(Passing::Ignore);
        }
        let obstacle = match self.in_float_registers(ty, argument, why) {
            Ok(passing) => return Some(passing),
            Err(obstacle) => obstacle,
        };
        self.count_integer_registers(ty, argument);
        let direct =
            if types.is_aggregate(ty) || matches!(types.plain_kind(ty), Kind::Vector { .. }) {
                self.aggregate(ty, why)
            } else {
                self.scalar(ty, declared, why)
            };
        // That a float is in an integer register is the surprise, and so the last word.
        if let Some(obstacle) = obstacle.filter(|_| types.size(ty) <= 2 * self.variant.xlen) {
            why.note(obstacle);
        }
        direct
    }

    fn in_float_registers(
        &mut self,
        ty: TypeId,
        argument: Argument,
        why: &mut Reasons,
    ) -> Result<Passing, Obstacle> {
        let (types, rules) = (self.types, self.variant.rules());
        let is_float = |ty| matches!(types.plain_kind(ty), Kind::Float(_));
        let fields = match types.plain_kind(ty) {
            Kind::Complex(part) if is_float(part) => self.flattener.flatten(ty)?,
            Kind::Float(_) | Kind::Record(_) => self.flattener.flatten(ty)?,
            _ => return Err(None),
        };
        if argument == Argument::Unnamed {
            return Err(Some(rules.unnamed.with(&[])));
        }
        let floats = fields.iter().filter(|field| field.is_float()).count() as u64;
        let (integers, free) = (fields.len() as u64 - floats, self.free);
        if types.body(ty).is_some() {
            self.note_fields(&fields, why);
        }
        if floats > free.float || integers > free.integer {
            return Err(Some(match fields.len() {
                1 => rules.no_float_register.with(&[]),
                _ => rules.no_room_for_fields.with(&[free.float, free.integer]),
            }));
        }
        self.free = Registers { integer: free.integer - integers, float: free.float - floats };
        why.note(match (floats, integers) {
            _ if is_float(ty) => &rules.float,
            (1, 0) => &rules.one_float,
            (1, _) => &rules.float_and_integer,
            (0, _) => &rules::COMPLEX_INTEGER,
            _ => &rules.two_floats,
        });
        Ok(match types.body(ty) {
            Some(_) => self.field_by_field(fields),
            None => Passing::direct(types.value_type(ty)),
        })
    }

    fn note_fields(&self, fields: &[Flat], why: &mut Reasons) {
        let rules = self.variant.rules();
        for field in fields {
            let rule = if field.is_float() { &rules.float_field } else { &rules.integer_field };
            let bits = field.offset_bits..field.offset_bits + field.size_bits;
            why.note(rule.with(&[field.offset_bits / 8]).of(field.ty).at(bits));
        }
    }

    fn field_by_field(&self, fields: Vec<Flat>) -> Passing {
        let layout = self.types.target().data_layout();
        let parts: Vec<_> =
            fields.into_iter().map(|field| (field.offset_bits / 8, field.wire)).collect();
        let unpadded = match &parts[..] {
            [(_, first), (offset, second)] => {
                let is_packed = !offset.is_multiple_of(layout.align(second));
                layout.structure(None, vec![first.clone(), second.clone()], is_packed)
            }
            _ => parts[0].1.clone(),
        };
        Passing::CoerceAndExpand { parts, unpadded }
    }

    /// Clang's count decides only whether a later struct is flattened. `place` has the last word.
    fn count_integer_registers(&mut self, ty: TypeId, argument: Argument) {
        let (xlen, free) = (self.variant.xlen, self.free.integer);
        let needs = if argument == Argument::Unnamed && self.types.natural_align(ty) == 2 * xlen {
            2 + u64::from(self.variant.aligns_pairs()) * (free % 2)
        } else {
            1 + u64::from((xlen + 1..=2 * xlen).contains(&self.types.size(ty)))
        };
        self.free.integer = free.saturating_sub(needs);
    }

    fn aggregate(&self, ty: TypeId, why: &mut Reasons) -> Option<Passing> {
        let (xlen, rules, size) = (self.variant.xlen, self.variant.rules(), self.types.size(ty));
        let integer = |size: u64| Wire::Int(size as u32 * 8);
        let (rule, wire) = match size {
            _ if size <= xlen => (&rules.aggregate, Some(integer(xlen))),
            _ if size > 2 * xlen => (&rules.by_reference, None),
            // The wide integer tells the back end to align it.
            _ if self.types.natural_align(ty) == 2 * xlen => {
                (&rules.aggregate_pair, Some(integer(2 * xlen)))
            }
            _ => (&rules.aggregate_pair, Some(Wire::array(2, integer(xlen)))),
        };
        why.note(rule.with(&[size]));
        wire.map(Passing::direct)
    }

    fn scalar(&self, ty: TypeId, declared: TypeId, why: &mut Reasons) -> Option<Passing> {
        let (types, xlen, rules) = (self.types, self.variant.xlen, self.variant.rules());
        let (kind, size) = (types.underlying_kind(ty), types.size(ty));
        why.note(match kind {
            Kind::Matrix { .. } | Kind::Atomic(_) => LEFT_TO_LLVM.with(&[]).of(ty),
            _ if size <= xlen => rules.scalar.with(&[]),
            _ if size <= 2 * xlen => rules.scalar_pair.with(&[]),
            _ => rules.by_reference.with(&[size]),
        });
        let extended_below = match kind {
            Kind::BitInt { .. } if size > 2 * xlen => return None,
            Kind::BitInt { .. } if !self.variant.is_loongarch => u64::MAX,
            Kind::Int(_) if size == xlen => 0,
            _ => xlen * 8,
        };
        Some(match types.as_it_is(ty, extended_below) {
            // The processor keeps every 32-bit value sign-extended, an unsigned one too.
            // LoongArch goes by the size, and so includes a `_BitInt(17)`.
            Passing::Extend { wire, .. }
                if xlen == 8
                    && size == 4
                    && (wire == Wire::Int(32) || self.variant.is_loongarch) =>
            {
                Passing::Extend { wire, extension: Extension::Sign }
            }
            // A transparent union keeps its own IR type, which holds just the member.
            Passing::Direct { .. } => Passing::direct(types.value_type(declared)),
            passing => passing,
        })
    }
}
