//! Gives each part of a wire signature the register or stack slot of its position, as LLVM 22 does.

use super::PARAMETERS;
use crate::legalize::{self, Part, Unit, by_address, not_c, scattered};
use crate::x86::registers;
use crate::{
    Bank, Holding, Location, Piece, Placed, Placement, Reason, Role, Rule, Target, Unplaceable,
    WireParam, WireSignature,
};

const INTEGER: [&[&str]; 4] = [&["rcx"], &["rdx"], &["r8"], &["r9"]];
const VECTOR: [&[&str]; 4] = [&["xmm0"], &["xmm1"], &["xmm2"], &["xmm3"]];
pub(super) const BANKS: [Bank; 2] =
    [Bank { name: "integer", registers: &INTEGER }, Bank { name: "vector", registers: &VECTOR }];

const SLOT: u64 = 8;
/// The slots of the four positions that have registers.
const SHADOW_STORE: u64 = 4 * SLOT;

const ON_STACK: Rule =
    Rule::new("but it has position {0}, and only the first four have registers", PARAMETERS);
const BY_REFERENCE: Rule = Rule::new("it is copied and passed by reference", PARAMETERS);
const IN_BOTH: Rule = Rule::new(
    "a variadic callee may look for it in the integer register, which gets a copy",
    "Microsoft x64 calling convention, Varargs",
);
const SHADOW: Rule = Rule::new(
    "the caller always leaves a shadow store of 32 bytes, where the callee may save the four \
     argument registers",
    "Microsoft x64 calling convention, Calling convention defaults",
);

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let mut frame = Frame { target, variadic: signature.variadic, position: 0, reason: None };
    let (mut parts, first_word) = (Vec::new(), &mut || frame.integer().0);
    let mut placement = registers::place_result(target, signature, &mut parts, first_word)?;
    for param in &signature.params {
        placement.params.push(frame.argument(param, &mut parts)?);
    }
    placement.reserved = SHADOW_STORE;
    placement.stack_size = (frame.position as u64 * SLOT).max(SHADOW_STORE);
    placement.notes.push(SHADOW.with(&[]));
    Ok(placement)
}

struct Frame<'a> {
    target: &'a Target,
    variadic: bool,
    position: usize,
    /// Why the argument at hand is not simply in the register of its position.
    reason: Option<Reason>,
}

impl Frame<'_> {
    fn argument<'a>(
        &mut self,
        param: &'a WireParam,
        parts: &mut Vec<Part<'a>>,
    ) -> Result<Placed, Unplaceable> {
        let (target, mut pieces) = (self.target, Vec::new());
        match &param.role {
            Role::Other(name) => return Err(not_c(name)),
            Role::InAlloca { .. } => return Err(not_c("inalloca")),
            Role::Nest => pieces.push(Piece::new(0, 8, Location::Register("r10"), 8)),
            Role::Byval { ty, .. } => {
                pieces.push(by_address(0, target.data_layout().size(ty), self.integer()));
            }
            _ => {
                registers::cut_argument(target, &param.ty, parts)?;
                parts.iter().for_each(|part| self.take(part, &mut pieces));
                legalize::extend(&mut pieces, legalize::extension(param, 8, 64));
                self.reason = scattered(parts).or(self.reason.take());
            }
        }
        if target.pointer_size < SLOT
            && pieces.iter().any(|piece| piece.holding == Holding::Address)
        {
            let message =
                format!("on x32, LLVM cannot pass `{}` to an `ms_abi` function", param.ty);
            return Err(Unplaceable(message));
        }
        Ok(Placed { pieces, reason: self.reason.take() })
    }

    fn take(&mut self, part: &Part<'_>, pieces: &mut Vec<Piece>) {
        let vector = VECTOR.get(self.position);
        let integer = self.integer();
        match (part.unit, vector) {
            (Unit::Integer, _) => pieces.push(part.at(integer)),
            (Unit::Float(_), None) if part.size <= SLOT => pieces.push(part.at(integer)),
            (Unit::Float(_), Some(vector)) if part.size <= SLOT => {
                pieces.push(part.at((Location::Register(vector[0]), 16)));
                if self.variadic {
                    pieces.push(part.at(integer));
                    self.reason = Some(IN_BOTH.with(&[]));
                }
            }
            _ => {
                pieces.push(by_address(part.offset, part.size, integer));
                self.reason = Some(BY_REFERENCE.with(&[]));
            }
        }
    }

    /// Takes the next position, and gives its place for an integer.
    fn integer(&mut self) -> (Location, u64) {
        let position = self.position;
        self.position += 1;
        if let Some(register) = INTEGER.get(position) {
            return (Location::Register(register[0]), SLOT);
        }
        self.reason.get_or_insert(ON_STACK.with(&[self.position as u64]));
        (Location::Stack(position as u64 * SLOT), SLOT)
    }
}
