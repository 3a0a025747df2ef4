//! Joins a plan and its placement into an [`Answer`].

mod members;

use eightbyte_abi::{
    Cargo, Convention, Explanation, Extension, Holding, Kind, Location, Passing, Placed, Placement,
    Plan, Pointers, Reason, Reasoning, RecordId, Role, Signature, Target, TypeId, Types,
    Unplaceable, ValuePlan, Wire, WireParam, WireSignature, place, register_banks,
};
use eightbyte_report::{
    self as report, Answer, Bank, Mode, Name, Piece, Place, SlotKind, Span, Value, WasmType,
    push_number,
};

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
        Location::Param(index) => Place::Register(format!("param{index}").into()),
        Location::Result(index) => Place::Register(format!("result{index}").into()),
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
        let mut answer = self.outline(&placement, &wire);
        let mut cargoes = Vec::with_capacity(wire.params.len());
        plan.for_each_wire_param(&mut |cargo, _| cargoes.push(cargo));
        let carrier = |offset, at: usize| Carrier {
            offset,
            wire: &wire.params[at],
            placed: &placement.params[at],
        };
        let block = placement.params.last().filter(|_| plan.argument_block.is_some());
        let mut members = 0;
        let mut describe = |ty, planned: &ValuePlan, carriers: &[Carrier<'_>], side, reasoning| {
            let mut value = self.value_after(members, ty, carriers, reasoning);
            members += value.members.len();
            match (&planned.passing, block) {
                (Passing::Expand { .. }, _) => {
                    (value.mode, value.slot) = (Mode::Expand, Some(SlotKind::Expansion))
                }
                // A packed bit-field's integer can be wider than the room before the next part.
                (Passing::CoerceAndExpand { parts, .. }, _) => {
                    for piece in value.pieces.iter_mut().filter(|piece| piece.register.is_some()) {
                        let next = parts.iter().map(|part| part.0).find(|&at| at > piece.offset);
                        piece.size =
                            next.map_or(piece.size, |at| piece.size.min(at - piece.offset));
                    }
                }
                (&Passing::InAlloca { offset, by_address }, Some(block)) => {
                    in_argument_block(&mut value, block, offset, by_address, side)
                }
                _ => {}
            }
            if side == Side::Result {
                Self::demote(&mut value, &placement);
            }
            let moves = carriers.iter().filter_map(|carrier| carrier.placed.reason.as_ref());
            self.give_reasons(&mut value, ty, side, reasoning, moves);
            value
        };

        let returned = returned(plan, &placement.result);
        let mut carriers = Vec::from_iter(match cargoes.iter().position(|&c| c == Cargo::Result) {
            Some(at) => Some(carrier(0, at)),
            None => wire.result.as_ref().map(|wire| Carrier { offset: 0, wire, placed: &returned }),
        });
        answer.result =
            describe(signature.result, &plan.result, &carriers, Side::Result, &explanation.result);
        if plan.result.wire_result().is_some_and(|(offset, _)| offset > 0) {
            answer.result.slot = Some(SlotKind::Coercion);
        }

        let mut carried = cargoes
            .iter()
            .enumerate()
            .filter_map(|(at, &cargo)| match cargo {
                Cargo::Param { index, offset } => Some((index, carrier(offset, at))),
                _ => None,
            })
            .peekable();
        let side = Side::Argument { variadic: plan.variadic };
        answer.params.reserve(plan.params.len());
        for (index, (planned, &ty)) in plan.params.iter().zip(&signature.params).enumerate() {
            carriers.clear();
            carriers
                .extend(std::iter::from_fn(|| Some(carried.next_if(|next| next.0 == index)?.1)));
            answer.params.push(describe(ty, planned, &carriers, side, &explanation.params[index]));
        }
        Ok(answer)
    }

    /// An answer with the facts about the call as a whole, and no values.
    pub(crate) fn outline(&self, placement: &Placement, wire: &WireSignature) -> Answer {
        let mut notes = Vec::new();
        if let Some(location) = placement.returned_pointer {
            notes.push(format!(
                "The callee returns the result's address in {}.",
                to_place(location)
            ));
        }
        notes.extend(placement.vector_count.map(|(register, count)| match wire.fixed < wire.params.len() {
            true => format!("The caller sets {register} to {count}, the number of vector registers in use."),
            false => format!(
                "The caller sets {register} to the number of vector registers in use: {count} before any further argument."
            ),
        }));
        if placement.callee_pops > 0 {
            notes.push(format!("The callee pops {} bytes off the stack.", placement.callee_pops));
        }
        notes.extend(placement.notes.iter().map(|note| why::statement(self.types, note)));
        let names = |names: &[&'static str]| names.iter().copied().map(Name::from).collect();
        let bank = |bank: &eightbyte_abi::Bank| Bank {
            name: bank.name.into(),
            registers: bank.registers.iter().map(|register| names(register)).collect(),
        };
        let banks = register_banks(self.target, wire.convention).iter();
        Answer {
            variadic: wire.variadic,
            stack_size: placement.stack_size,
            convention: (wire.convention != Convention::C)
                .then(|| wire.convention.attribute().into()),
            reserved: placement.reserved,
            callee_pops: placement.callee_pops,
            wasm_type: (placement.function_type.as_ref())
                .map(|ty| WasmType { params: names(&ty.params), results: names(&ty.results) }),
            notes,
            banks: banks.filter(|_| self.depth == Depth::Detail).map(bank).collect(),
            ..Answer::default()
        }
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
        self.value_after(0, ty, carriers, reasoning)
    }

    /// `members` is how many the function's earlier values have.
    fn value_after(
        &self,
        members: usize,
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
            eightbytes: match reasoning {
                Reasoning::Eightbytes(reasoning) => Some(why::class_names(reasoning.classes, size)),
                Reasoning::Rules(_) => None,
            },
            ..Value::default()
        };
        for carrier in carriers {
            self.carry(&mut value, ty, carrier, carriers.len());
        }
        let as_it_is =
            matches!(carriers, [only] if only.offset == 0 && only.wire.ty == types.value_type(ty));
        if value.mode == Mode::Direct && !as_it_is {
            value.slot = Some(SlotKind::Coercion);
        }
        if self.depth == Depth::Detail {
            value.unit = self.target.word_size();
            value.big_endian = self.target.data_layout().big_endian;
            value.members = members::members(types, ty, members, self.member_span);
        }
        value
    }

    fn carry(
        &self,
        value: &mut Value,
        ty: TypeId,
        &Carrier { offset, wire, placed }: &Carrier<'_>,
        carriers: usize,
    ) {
        (value.mode, value.slot) = match (&wire.role, wire.extension) {
            (Role::Sret { .. }, _) => (Mode::Sret, Some(SlotKind::Sret)),
            (Role::Byval { .. }, _) => (Mode::Byval, Some(SlotKind::Byval)),
            (Role::Byref { .. }, _) => (Mode::Byref, Some(SlotKind::Byref)),
            (_, Some(_)) => (Mode::Extend, Some(SlotKind::Extension)),
            _ => (Mode::Direct, None),
        };
        spell_wire(&mut value.wire, wire);
        let is_copied = matches!(&placed.pieces[..], [only] if only.holding == Holding::Address && offset == 0 && only.size >= value.size);
        if is_copied && wire.role == Role::Plain {
            value.mode = Mode::Byref;
        }
        if is_copied || matches!(value.mode, Mode::Sret | Mode::Byref) {
            value.pointer = placed.pieces.first().map(|piece| to_place(piece.location));
            return;
        }
        // Where the high end comes first, a `_BitInt` has its padding before its bits.
        let layout = self.target.data_layout();
        let offset = match wire.ty {
            Wire::Int(_)
                if layout.big_endian
                    && matches!(self.types.underlying_kind(ty), Kind::BitInt { .. }) =>
            {
                value.size.saturating_sub(layout.store_size(&wire.ty))
            }
            _ => offset,
        };
        // A wire type can be so much larger than its value that a whole register holds none of it.
        let size = value.size.max(1);
        for piece in placed.pieces.iter().filter(|piece| offset + piece.offset < size) {
            let offset = offset + piece.offset;
            let extension =
                |(kind, bits)| report::Extension { signed: kind == Extension::Sign, bits };
            value.extension = piece.extension.map(extension);
            let (register, stack) = match to_place(piece.location) {
                Place::Register(name) => (Some(name), None),
                Place::Stack(offset) => (None, Some(offset)),
            };
            let (by_address, converted) =
                (piece.holding == Holding::Address, piece.holding == Holding::Converted);
            // A value that has a slot to itself fills it, with its padding: `long double` has 16 bytes.
            let size = if stack.is_some()
                && carriers * placed.pieces.len() == 1
                && value.size == piece.capacity
            {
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
                        && !(by_address || converted || last.by_address || last.converted)
                        && stack == last.stack.map(|at| at + last.size) =>
                {
                    last.size += size;
                    last.capacity += capacity;
                }
                _ => value.pieces.push(Piece {
                    offset,
                    size,
                    register,
                    stack,
                    by_address,
                    converted,
                    capacity,
                }),
            }
        }
    }

    /// `moves` are the back end's reasons.
    fn give_reasons<'r>(
        &self,
        value: &mut Value,
        ty: TypeId,
        side: Side,
        reasoning: &'r Reasoning,
        moves: impl Iterator<Item = &'r Reason>,
    ) {
        if self.depth == Depth::Detail {
            why::give(self.types, ty, value, side, reasoning, &moves.collect::<Vec<_>>());
        }
    }
}

/// The result's pieces, by the bytes of the value where the placement has those of its wire type.
fn returned(plan: &Plan, result: &Placed) -> Placed {
    let mut placed = result.clone();
    placed.pieces.iter_mut().for_each(|piece| piece.offset = plan.result.result_byte(piece.offset));
    placed
}

/// A value that lies in an `inalloca` block has no wire value of its own.
fn in_argument_block(value: &mut Value, block: &Placed, offset: u64, by_address: bool, side: Side) {
    let Some(Location::Stack(start)) = block.pieces.first().map(|piece| piece.location) else {
        return;
    };
    value.wire = "inalloca".to_owned();
    value.pieces.clear();
    (value.mode, value.slot) = match (side, by_address) {
        (Side::Result, _) => (Mode::Sret, Some(SlotKind::Sret)),
        (_, true) => (Mode::Byref, Some(SlotKind::Byref)),
        (_, false) => (Mode::Byval, Some(SlotKind::Byval)),
    };
    if value.mode == Mode::Byval {
        let capacity =
            if value.is_detailed() { value.size.next_multiple_of(value.unit) } else { 0 };
        value.pieces.push(Piece {
            size: value.size,
            stack: Some(start + offset),
            capacity,
            ..Piece::default()
        });
    } else {
        value.pointer = Some(Place::Stack(start + offset));
    }
}

fn spell_wire(text: &mut String, wire: &WireParam) {
    *text += if text.is_empty() { "" } else { ", " };
    let in_reg = if wire.attributes.in_reg { " inreg" } else { "" };
    if let Role::Sret { ty, align } | Role::Byval { ty, align } = &wire.role {
        let is_sret = matches!(wire.role, Role::Sret { .. });
        text.extend(if is_sret { ["ptr", in_reg, " sret("] } else { ["ptr", "", " byval("] });
        ty.spell(text, Pointers::Opaque);
        *text += ") align ";
        push_number(text, *align);
    } else {
        wire.ty.spell(text, Pointers::Opaque);
        *text += in_reg;
        text.extend(wire.extension.into_iter().flat_map(|own| [" ", own.attribute()]));
    }
    *text += if wire.attributes.no_ext { " noext" } else { "" };
    text.extend(wire.attributes.align_stack.map(|align| format!(" alignstack({align})")));
}
