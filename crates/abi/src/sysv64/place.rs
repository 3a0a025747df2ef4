//! Gives each part of a wire signature its register or stack slot, as LLVM 22 does.

use crate::legalize::{self, Part, Unit, not_c};
use crate::x86::registers::{self, VECTOR, vector_register};
use crate::{
    Bank, Compiler, FloatFormat, Location, Piece, Placed, Placement, Role, Rule, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

const INTEGER: [&[&str]; 6] = [&["rdi"], &["rsi"], &["rdx"], &["rcx"], &["r8"], &["r9"]];
pub(super) const BANKS: [Bank; 2] =
    [Bank { name: "integer", registers: &INTEGER }, Bank { name: "vector", registers: &VECTOR }];

const SPLIT_I128: Rule =
    Rule::new("LLVM 17 and earlier split this i128 between r9 and the stack", "LLVM");
const UNALIGNED_I128: Rule =
    Rule::new("LLVM 17 and earlier align this i128 to 8 bytes on the stack, not 16", "LLVM");

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let mut frame = Frame {
        variadic: signature.variadic && target.compiler == Compiler::Clang,
        ..Frame::default()
    };
    let (mut parts, first_word) = (Vec::new(), &mut || frame.take(Unit::Integer).0);
    let mut placement = registers::place_result(target, signature, &mut parts, first_word)?;
    for param in &signature.params {
        let whole = |size, (location, capacity)| vec![Piece::new(0, size, location, capacity)];
        let pieces = match &param.role {
            Role::Other(name) => return Err(not_c(name)),
            Role::InAlloca { .. } => return Err(not_c("inalloca")),
            Role::Nest => whole(target.pointer_size, (Location::Register("r10"), 8)),
            Role::Byval { ty, align } => {
                let size = target.data_layout().size(ty);
                whole(size, frame.push(size, *align))
            }
            // The halves of an `i128` stay together, and leave a last register to a later argument.
            _ if param.ty == Wire::Int(128) && frame.integer + 2 > INTEGER.len() => {
                if frame.integer < INTEGER.len() {
                    placement.notes.push(SPLIT_I128.with(&[]));
                } else if !frame.stack.is_multiple_of(16) {
                    placement.notes.push(UNALIGNED_I128.with(&[]));
                }
                whole(16, frame.push(16, 16))
            }
            _ => {
                registers::cut_argument(target, &param.ty, &mut parts)?;
                frame.pieces(param, &parts)
            }
        };
        legalize::check_area(frame.stack)?;
        placement.params.push(Placed::from(pieces));
    }
    placement.stack_size = frame.stack;
    placement.vector_count = signature.variadic.then_some(("al", frame.vector as u32));
    Ok(placement)
}

/// What the arguments so far have used.
#[derive(Default)]
struct Frame {
    /// LLVM then uses no wide register. GCC does, for a named argument.
    variadic: bool,
    integer: usize,
    vector: usize,
    stack: u64,
}

impl Frame {
    fn pieces(&mut self, param: &WireParam, parts: &[Part<'_>]) -> Vec<Piece> {
        let mut pieces: Vec<_> = parts.iter().map(|part| part.at(self.take(part.unit))).collect();
        legalize::extend(&mut pieces, legalize::extension(param, 32, 64));
        pieces
    }

    /// The next place for a unit, and that place's size.
    fn take(&mut self, unit: Unit) -> (Location, u64) {
        let (slot, width) = match unit {
            Unit::Integer if self.integer < INTEGER.len() => {
                self.integer += 1;
                return (Location::Register(INTEGER[self.integer - 1][0]), 8);
            }
            Unit::Integer => (8, None),
            Unit::Float(FloatFormat::X87) => (16, None),
            Unit::Float(format) => (u64::from(format.bits() / 8).max(8), Some(16)),
            Unit::Vector(size) => (size, Some(size).filter(|&size| size == 16 || !self.variadic)),
        };
        match width.filter(|_| self.vector < VECTOR.len()) {
            Some(width) => {
                self.vector += 1;
                vector_register(self.vector - 1, width)
            }
            None => self.push(slot, slot),
        }
    }

    fn push(&mut self, size: u64, align: u64) -> (Location, u64) {
        let offset = self.stack.next_multiple_of(align.max(8));
        let capacity = size.max(8).next_multiple_of(8);
        self.stack = offset + capacity;
        (Location::Stack(offset), capacity)
    }
}
