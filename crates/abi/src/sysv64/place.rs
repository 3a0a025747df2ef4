//! Gives each part of a wire signature its register or stack slot, as LLVM 22 does.

use super::legalize::{MAX_PARTS, Part, Unit, legalize};
use crate::{
    Bank, Compiler, Extension, FloatFormat, Holding, Location, MAX_SIZE, Os, Piece, Placed,
    Placement, Role, Rule, Target, Unplaceable, Wire, WireParam, WireSignature,
};

const INTEGER: [&[&str]; 6] = [&["rdi"], &["rsi"], &["rdx"], &["rcx"], &["r8"], &["r9"]];
const VECTOR: [&[&str]; 8] = [
    &["xmm0", "ymm0", "zmm0"],
    &["xmm1", "ymm1", "zmm1"],
    &["xmm2", "ymm2", "zmm2"],
    &["xmm3", "ymm3", "zmm3"],
    &["xmm4", "ymm4", "zmm4"],
    &["xmm5", "ymm5", "zmm5"],
    &["xmm6", "ymm6", "zmm6"],
    &["xmm7", "ymm7", "zmm7"],
];
pub(super) const BANKS: [Bank; 2] =
    [Bank { name: "integer", registers: &INTEGER }, Bank { name: "vector", registers: &VECTOR }];

/// The psABI has two of each. LLVM goes on to more for types that C never returns.
const INTEGER_RESULTS: [&str; 3] = ["rax", "rdx", "rcx"];
const X87_RESULTS: [&str; 2] = ["st0", "st1"];

const SPLIT_I128: Rule =
    Rule::new("LLVM 17 and earlier split this i128 between r9 and the stack", "LLVM");
const UNALIGNED_I128: Rule =
    Rule::new("LLVM 17 and earlier align this i128 to 8 bytes on the stack, not 16", "LLVM");

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let mut placement = Placement::default();
    let mut frame = Frame {
        variadic: signature.variadic && target.compiler == Compiler::Clang,
        ..Frame::default()
    };
    let mut parts = Vec::new();
    if let Some(result) = &signature.result {
        legalize(target, &result.ty, 0, &mut parts)?;
        match in_result_registers(&parts, result_extension(target, result)) {
            Some(pieces) => placement.result.pieces = pieces,
            None => placement.hidden_result_pointer = Some(frame.take(Unit::Integer).0),
        }
    }
    let has_sret = signature.params.iter().any(|param| matches!(param.role, Role::Sret { .. }));
    if has_sret || placement.hidden_result_pointer.is_some() {
        placement.returned_pointer = Some(Location::Register("rax"));
    }
    placement.params.reserve(signature.params.len());
    for param in &signature.params {
        let whole = |size, (location, capacity)| vec![Piece::new(0, size, location, capacity)];
        let pieces = match &param.role {
            Role::Other(name) => {
                return Err(Unplaceable(format!("`{name}` is not part of the C convention")));
            }
            Role::InAlloca { .. } => {
                return Err(Unplaceable("`inalloca` is not part of the C convention".to_owned()));
            }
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
                parts.clear();
                legalize(target, &param.ty, 0, &mut parts)?;
                frame.pieces(param, &parts)?
            }
        };
        if frame.stack > MAX_SIZE {
            return Err(Unplaceable(format!(
                "the arguments take more than 2^{} bytes",
                MAX_SIZE.ilog2()
            )));
        }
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
    fn pieces(&mut self, param: &WireParam, parts: &[Part]) -> Result<Vec<Piece>, Unplaceable> {
        if parts.len() > MAX_PARTS {
            return Err(Unplaceable(format!(
                "LLVM splits `{}` into over {MAX_PARTS} arguments",
                param.ty
            )));
        }
        let extension = match param.ty {
            Wire::Int(..32) => param.extension.map(|extension| (extension, 32)),
            _ => None,
        };
        let piece = |part: &Part| {
            let (location, capacity) = self.take(part.unit);
            Piece { extension, ..Piece::new(part.offset, part.size, location, capacity) }
        };
        Ok(parts.iter().map(piece).collect())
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
                (vector_register(self.vector - 1, width), width)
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

fn vector_register(number: usize, width: u64) -> Location {
    Location::Register(VECTOR[number][(width / 16).ilog2() as usize])
}

/// Only Darwin widens an `i8` or `i16` result, and a `_Bool` is widened to a byte alone.
fn result_extension(target: &Target, result: &WireParam) -> Option<(Extension, u32)> {
    let width = match result.ty {
        Wire::Int(1) => 8,
        Wire::Int(8 | 16) if target.os != Os::Darwin => return None,
        Wire::Int(..32) => 32,
        _ => return None,
    };
    Some((result.extension?, width))
}

/// Nothing if the parts do not all fit, in which case LLVM returns the value through memory.
fn in_result_registers(parts: &[Part], extension: Option<(Extension, u32)>) -> Option<Vec<Piece>> {
    let (mut integers, mut x87) = (INTEGER_RESULTS.into_iter(), X87_RESULTS.into_iter());
    let mut vectors = 0;
    let mut piece = |part: &Part| {
        let (available, width) = match part.unit {
            Unit::Integer | Unit::Float(FloatFormat::X87) => (0, 0),
            Unit::Vector(width) => (4, width),
            Unit::Float(FloatFormat::Half | FloatFormat::BFloat) => (3, 16),
            Unit::Float(_) => (2, 16),
        };
        let (location, capacity) = match part.unit {
            _ if vectors < available => {
                vectors += 1;
                (vector_register(vectors - 1, width), width)
            }
            Unit::Integer => (Location::Register(integers.next()?), 8),
            Unit::Float(FloatFormat::Single | FloatFormat::Double | FloatFormat::X87) => {
                // A `float` is converted, so it fills the register as well.
                (Location::Register(x87.next()?), part.size)
            }
            _ => return None,
        };
        let is_converted = matches!(location, Location::Register("st0" | "st1")) && part.size < 10;
        let holding = if is_converted { Holding::Converted } else { Holding::Bytes };
        Some(Piece { extension, holding, ..Piece::new(part.offset, part.size, location, capacity) })
    };
    parts.iter().map(&mut piece).collect()
}
