//! Joins a plan and its placement into an [`Answer`].

mod members;

use std::fmt::Write;

use eightbyte_abi::sysv64::Reasoning;
use eightbyte_abi::{
    Explanation, Extension, Location, Passing, Placed, Placement, RecordId, Role, Signature,
    Target, TypeId, Types, Unplaceable, WireParam, place, register_banks,
};
use eightbyte_report::{self as report, Answer, Bank, Mode, Piece, Place, SlotKind, Span, Value};

use crate::why::{self, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Where each value travels.
    Brief,
    /// Also its members, a sentence on why, the classifier's steps and advice.
    Detail,
}

pub(crate) struct Describer<'a> {
    pub types: &'a Types,
    pub target: &'a Target,
    pub depth: Depth,
    pub member_span: &'a dyn Fn(RecordId, usize) -> Option<Span>,
}

/// One wire value, with the byte of the source value where it starts.
pub(crate) struct Carrier<'a> {
    pub offset: u64,
    pub wire: &'a WireParam,
    pub placed: &'a Placed,
}

fn to_place(location: Location) -> Place {
    match location {
        Location::Register(name) => Place::Register(name.into()),
        Location::Stack(offset) => Place::Stack(offset),
    }
}

impl Describer<'_> {
    /// The values have no names or spans yet.
    pub(crate) fn planned(
        &self,
        signature: &Signature,
        explanation: &Explanation,
    ) -> Result<Answer, Unplaceable> {
        let plan = &explanation.plan;
        let wire = plan.wire_signature();
        let placement = place(self.target, &wire)?;
        let mut answer = self.outline(&placement, plan.variadic, plan.fixed < plan.params.len());
        let mut placed = wire.params.iter().zip(&placement.params);
        let mut carriers = Vec::new();
        let mut take = |passing: &Passing, carriers: &mut Vec<_>| {
            let carrier = |((offset, _), (wire, placed))| Carrier { offset, wire, placed };
            carriers.clear();
            carriers.extend(passing.wire_params().zip(&mut placed).map(carrier));
        };

        if let Some(((offset, _), wire)) = plan.result.wire_result().zip(wire.result.as_ref()) {
            carriers.push(Carrier { offset, wire, placed: &placement.result });
        } else {
            take(&plan.result, &mut carriers);
        }
        answer.result = self.value(signature.result, &carriers, &explanation.result);
        Self::demote(&mut answer.result, &placement);
        self.give_reasons(&mut answer.result, signature.result, Side::Result, &explanation.result);

        answer.params.reserve(plan.params.len());
        for ((passing, &ty), reasoning) in
            plan.params.iter().zip(&signature.params).zip(&explanation.params)
        {
            take(passing, &mut carriers);
            let mut value = self.value(ty, &carriers, reasoning);
            if let Passing::Expand { .. } = passing {
                (value.mode, value.slot) = (Mode::Expand, Some(SlotKind::Expansion));
            }
            self.give_reasons(
                &mut value,
                ty,
                Side::Argument { variadic: plan.variadic },
                reasoning,
            );
            answer.params.push(value);
        }
        Ok(answer)
    }

    /// An answer with the facts about the call as a whole, and no values.
    pub(crate) fn outline(&self, placement: &Placement, variadic: bool, is_call: bool) -> Answer {
        let mut notes = Vec::new();
        if let Some(location) = placement.returned_pointer {
            notes.push(format!(
                "The callee returns the result's address in {}.",
                to_place(location)
            ));
        }
        notes.extend(placement.vector_count.map(|(register, count)| match is_call {
            true => format!("The caller sets {register} to {count}, the number of vector registers in use."),
            false => format!(
                "The caller sets {register} to the number of vector registers in use: {count} before any further argument."
            ),
        }));
        notes.extend(placement.caveats.iter().map(|(_, caveat)| format!("{caveat}.")));
        let bank = |bank: &eightbyte_abi::Bank| Bank {
            name: bank.name.into(),
            registers: bank
                .registers
                .iter()
                .map(|names| names.iter().map(|&name| name.into()).collect())
                .collect(),
        };
        let banks = register_banks(self.target)
            .iter()
            .filter(|_| self.depth == Depth::Detail)
            .map(bank)
            .collect();
        Answer { variadic, stack_size: placement.stack_size, notes, banks, ..Answer::default() }
    }

    /// LLVM returns through memory by itself what its result registers cannot hold.
    pub(crate) fn demote(result: &mut Value, placement: &Placement) {
        if let Some(location) = placement.hidden_result_pointer {
            (result.mode, result.pointer) = (Mode::Sret, Some(to_place(location)));
        }
    }

    /// Where a value travels, with no reasons yet.
    pub(crate) fn value(
        &self,
        ty: TypeId,
        carriers: &[Carrier<'_>],
        reasoning: &Reasoning,
    ) -> Value {
        let types = self.types;
        let layout = types.layout(ty).ok();
        let size = layout.map_or(0, |layout| layout.size);
        let mut value = Value {
            ty: types.spell(ty),
            size,
            align: layout.map_or(1, |layout| layout.align),
            eightbytes: Some(why::class_names(reasoning.classes, size)),
            ..Value::default()
        };
        for carrier in carriers {
            self.carry(&mut value, carrier);
        }
        let as_it_is =
            matches!(carriers, [only] if only.offset == 0 && only.wire.ty == types.value_type(ty));
        if value.mode == Mode::Direct && !as_it_is {
            value.slot = Some(SlotKind::Coercion);
        }
        if self.depth == Depth::Detail {
            value.unit = why::UNIT;
            value.members = members::members(types, ty, self.member_span);
        }
        value
    }

    fn carry(&self, value: &mut Value, &Carrier { offset, wire, placed }: &Carrier<'_>) {
        (value.mode, value.slot) = match (&wire.role, wire.extension) {
            (Role::Sret { .. }, _) => (Mode::Sret, Some(SlotKind::Sret)),
            (Role::Byval { .. }, _) => (Mode::Byval, Some(SlotKind::Byval)),
            (Role::Byref { .. }, _) => (Mode::Byref, Some(SlotKind::Byref)),
            (_, Some(_)) => (Mode::Extend, Some(SlotKind::Extension)),
            _ => (Mode::Direct, None),
        };
        spell_wire(&mut value.wire, wire);
        if matches!(value.mode, Mode::Sret | Mode::Byref) {
            value.pointer = placed.pieces.first().map(|piece| to_place(piece.location));
            return;
        }
        // A wire type can be so much larger than its value that a whole register holds none of it.
        let size = value.size.max(1);
        for piece in placed.pieces.iter().filter(|piece| offset + piece.offset < size) {
            let offset = offset + piece.offset;
            let extension =
                |(kind, bits)| report::Extension { signed: kind == Extension::Sign, bits };
            value.extension = piece.extension.map(extension);
            let (register, stack) = match piece.location {
                Location::Register(name) => (Some(name.into()), None),
                Location::Stack(offset) => (None, Some(offset)),
            };
            // A value that has a slot to itself fills it, with its padding: `long double` has 16 bytes.
            let size =
                if stack.is_some() && placed.pieces.len() == 1 && value.size == piece.capacity {
                    value.size
                } else {
                    piece.size
                };
            let size = size.min(value.size.saturating_sub(offset));
            let capacity = if self.depth == Depth::Detail { piece.capacity } else { 0 };
            match value.pieces.last_mut() {
                Some(last)
                    if last.offset + last.size == offset
                        && stack.is_some()
                        && stack == last.stack.map(|at| at + last.size) =>
                {
                    last.size += size;
                    last.capacity += capacity;
                }
                _ => value.pieces.push(Piece { offset, size, register, stack, capacity }),
            }
        }
    }

    fn give_reasons(&self, value: &mut Value, ty: TypeId, side: Side, reasoning: &Reasoning) {
        if self.depth == Depth::Detail {
            value.why = why::sentence(self.types, ty, value, side, reasoning);
            value.steps = why::steps(self.types, value, side, reasoning);
        }
    }
}

fn spell_wire(text: &mut String, wire: &WireParam) {
    *text += if text.is_empty() { "" } else { ", " };
    // Writing to a string cannot fail.
    let _ = match (&wire.role, wire.extension) {
        (Role::Sret { ty, align }, _) => write!(text, "ptr sret({ty}) align {align}"),
        (Role::Byval { ty, align }, _) => write!(text, "ptr byval({ty}) align {align}"),
        (_, Some(extension)) => write!(text, "{} {}", wire.ty, extension.attribute()),
        _ => write!(text, "{}", wire.ty),
    };
}
