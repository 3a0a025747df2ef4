//! Changes that would get a value into registers. Each is tried on the classifier before it is offered.

use std::cell::OnceCell;

use eightbyte_abi::{
    Classifier, Field, Kind, RecordDef, RecordKind, Signature, Target, TypeId, Types,
};
use eightbyte_c::Obstacle;
use eightbyte_report::{Answer, Value, ValueRef};

use crate::describe::{Depth, Describer};
use crate::why::{listed, provided_members, whereabouts};

/// Records that can shrink into registers are small, and so are signatures worth reordering.
const MOST_FIELDS: usize = 16;
const MOST_CLASSES: usize = 64;
const MOST_PARAMS: usize = 24;
/// Past this, no convention looks at the order of members, so only a smaller size can help.
const LARGEST_BY_MEMBERS: u64 = 16;

struct Adviser<'a> {
    types: &'a mut Types,
    target: &'a Target,
    signature: &'a Signature,
    answer: &'a Answer,
    /// The answer with each option that gives the target wider registers.
    widened: OnceCell<Vec<(&'static str, Answer)>>,
}

/// `obstacles` has, for the result and each parameter, what makes it non-trivial for calls.
pub(crate) fn advise(
    types: &mut Types,
    target: &Target,
    signature: &Signature,
    obstacles: &[Option<Obstacle>],
    answer: &mut Answer,
) {
    let advice: Vec<_> = types.with_scratch(|types| {
        let mut adviser = Adviser { types, target, signature, answer, widened: OnceCell::new() };
        let advice = |((which, value), obstacle): (_, &Option<Obstacle>)| match obstacle {
            Some(obstacle) => adviser.defaulted(which, value, obstacle),
            None => adviser.advice(which, value),
        };
        answer.values().take(MOST_PARAMS + 1).zip(obstacles).map(advice).collect()
    });
    for (value, advice) in [&mut answer.result].into_iter().chain(&mut answer.params).zip(advice) {
        value.advice = advice;
    }
}

fn in_registers(value: &Value) -> bool {
    value.pointer.is_none() && value.pieces.iter().all(|piece| piece.register.is_some())
}

/// A type like `ty` in which no class is non-trivial for calls. It makes at most `room` classes.
fn trivial_twin(types: &mut Types, ty: TypeId, room: &mut usize) -> Option<TypeId> {
    let (id, mut def) = match (types.plain_kind(ty), types.body(ty)) {
        (Kind::Array { element, length }, _) => {
            let element = trivial_twin(types, element, room)?;
            return Some(types.array(element, length));
        }
        (Kind::Record(id), Some(body)) if body.non_trivial_for_calls => (id, body.def.clone()),
        _ => return Some(ty),
    };
    *room = room.checked_sub(1)?;
    for field in &mut def.fields {
        field.ty = trivial_twin(types, field.ty, room)?;
    }
    let class = def.class.as_mut()?;
    class.non_trivial_for_calls = false;
    for base in &mut class.bases {
        let twin = trivial_twin(types, types.record(base.class).ty, room)?;
        let Kind::Record(twin) = types.kind(twin) else { return None };
        base.class = twin;
    }
    let twin = types.declare_record(types.record(id).kind, None);
    types.define_record(twin, def).ok()?;
    Some(types.record(twin).ty)
}

impl Adviser<'_> {
    fn advice(&mut self, which: ValueRef, value: &Value) -> Option<String> {
        let is_tight = in_registers(value) && value.pieces.len() < 2;
        if is_tight {
            return None;
        }
        (self.reordered_members(which, value))
            .or_else(|| self.unpacked(which, value))
            .or_else(|| self.wider_registers(which, value))
            .or_else(|| self.earlier(which, value))
    }

    fn trial(&self, target: &Target, signature: &Signature) -> Option<Answer> {
        let explanation =
            Classifier::with_target(self.types, target).explain(signature, false).ok()?;
        let describer =
            Describer { types: self.types, target, depth: Depth::Brief, member_span: &|_, _| None };
        describer.planned(signature, &explanation).ok()
    }

    /// Words for how `now` travels, if that is in registers and better than `value`.
    fn gain(which: ValueRef, value: &Value, now: &Value) -> Option<String> {
        let better =
            in_registers(now) && (!in_registers(value) || now.pieces.len() < value.pieces.len());
        better.then(|| {
            format!(
                "{} {}",
                if which == ValueRef::Result { "comes back" } else { "travels" },
                whereabouts(now)
            )
        })
    }

    fn ty(&self, which: ValueRef) -> TypeId {
        match which {
            ValueRef::Result => self.signature.result,
            ValueRef::Param(index) => self.signature.params[index as usize],
        }
    }

    fn definition(&self, which: ValueRef) -> Option<RecordDef> {
        let Kind::Record(id) = self.types.plain_kind(self.ty(which)) else { return None };
        let record = self.types.record(id);
        let def = &record.body.as_ref()?.def;
        (record.kind == RecordKind::Struct && def.fields.len() <= MOST_FIELDS).then(|| def.clone())
    }

    /// How the value would travel if its struct were `def`.
    fn redefined(&mut self, which: ValueRef, value: &Value, def: RecordDef) -> Option<String> {
        let id = self.types.declare_record(RecordKind::Struct, None);
        self.types.define_record(id, def).ok()?;
        let ty = self.types.record(id).ty;
        let is_as_large = self.types.size(ty) >= value.size.max(LARGEST_BY_MEMBERS + 1);
        if is_as_large { None } else { self.retyped(which, value, ty) }
    }

    /// How the value would travel if its type were `new`, wherever the signature has that type.
    fn retyped(&self, which: ValueRef, value: &Value, new: TypeId) -> Option<String> {
        let (mut signature, old) = (self.signature.clone(), self.types.plain(self.ty(which)));
        let all = signature.params.iter_mut().chain([&mut signature.result]);
        all.filter(|ty| self.types.plain(**ty) == old).for_each(|ty| *ty = new);
        let trial = self.trial(self.target, &signature)?;
        let now = trial.value(which)?;
        Some(format!("this is {} bytes and {}", now.size, Self::gain(which, value, now)?))
    }

    fn defaulted(&mut self, which: ValueRef, value: &Value, obstacle: &Obstacle) -> Option<String> {
        let ty = Some(self.ty(which)).filter(|_| obstacle.default_helps && value.size <= 64)?;
        let mut room = MOST_CLASSES;
        let trivial = trivial_twin(self.types, ty, &mut room)?;
        let (gain, members) =
            (self.retyped(which, value, trivial)?, provided_members(self.types, obstacle));
        Some(format!("With {members} declared `= default` in the class, {gain}."))
    }

    fn reordered_members(&mut self, which: ValueRef, value: &Value) -> Option<String> {
        let def = self.definition(which).filter(|_| value.size <= 64)?;
        let name =
            |types: &Types, field: &Field| Some(format!("`{}`", types.names.get(field.name?)));
        if def.fields.len() < 2 || def.fields.iter().any(|field| field.name.is_none()) {
            return None;
        }
        for index in 0..def.fields.len() - 1 {
            let mut moved = def.clone();
            moved.fields[index..].rotate_left(1);
            if let Some(gain) = self.redefined(which, value, moved) {
                return Some(format!(
                    "With {} last {gain}.",
                    name(self.types, &def.fields[index])?
                ));
            }
        }
        let mut sorted = def;
        sorted.fields.sort_by_key(|field| std::cmp::Reverse(self.types.natural_align(field.ty)));
        let gain = self.redefined(which, value, sorted.clone())?;
        let order: Vec<_> =
            sorted.fields.iter().filter_map(|field| name(self.types, field)).collect();
        Some(format!("In the order {} {gain}.", listed(&order)))
    }

    fn unpacked(&mut self, which: ValueRef, value: &Value) -> Option<String> {
        let is_packed = |def: &RecordDef| {
            def.packed || def.max_field_align.is_some() || def.fields.iter().any(|own| own.packed)
        };
        let mut def = self.definition(which).filter(is_packed)?;
        (def.packed, def.max_field_align) = (false, None);
        def.fields.iter_mut().for_each(|field| field.packed = false);
        Some(format!("Without packing {}.", self.redefined(which, value, def)?))
    }

    fn wider_registers(&self, which: ValueRef, value: &Value) -> Option<String> {
        let trial = |option| {
            let mut target = self.target.clone();
            target.apply_option(option).ok().filter(|_| target != *self.target)?;
            Some((option, self.trial(&target, self.signature)?))
        };
        let trials = || ["-msse2", "-mavx", "-mavx512f"].into_iter().filter_map(trial).collect();
        self.widened.get_or_init(trials).iter().find_map(|(option, trial)| {
            let gain = Self::gain(which, value, trial.value(which)?)?;
            Some(format!("With `{option}` this {gain}."))
        })
    }

    /// Moving an argument forward helps only if fewer bytes are on the stack in all.
    fn earlier(&self, which: ValueRef, value: &Value) -> Option<String> {
        let (ValueRef::Param(index @ 1..), 1..) = (which, self.answer.stack_size) else {
            return None;
        };
        let mut signature = self.signature.clone();
        signature.params[..signature.fixed].get_mut(..=index as usize)?.rotate_right(1);
        let trial = self
            .trial(self.target, &signature)
            .filter(|trial| trial.stack_size < self.answer.stack_size)?;
        let gain = Self::gain(which, value, &trial.params[0])?;
        Some(format!(
            "As the first parameter this {gain}, and the stack holds {} bytes, not {}.",
            trial.stack_size, self.answer.stack_size
        ))
    }
}
