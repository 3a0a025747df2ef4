//! The back end's answer: registers and stack offsets. No target appears here.

use std::fmt;

use crate::{Extension, Reason};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// By its full-width name, or for a floating-point or vector register by the width in use.
    Register(&'static str),
    /// Bytes from the stack pointer at the call instruction, to the first byte of the piece.
    /// On WebAssembly, bytes into the buffer of variadic arguments.
    Stack(u64),
    /// A WebAssembly function's parameter.
    Param(u32),
    /// A WebAssembly function's result.
    Result(u32),
}

/// How a location holds a piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Holding {
    /// The bytes themselves. In a register they are the value of an integer or a float of their size.
    #[default]
    Bytes,
    /// The same number in a wider format, as `st0` holds a `float`.
    Converted,
    /// The address of a copy that the back end makes.
    Address,
}

/// `size` bytes from `offset` on, in memory order. Two pieces may carry the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    pub size: u64,
    pub location: Location,
    /// The size of the whole register or stack slot.
    pub capacity: u64,
    /// How the bits above the value are filled, and up to which width in bits.
    pub extension: Option<(Extension, u32)>,
    pub holding: Holding,
}

impl Piece {
    pub fn new(offset: u64, size: u64, location: Location, capacity: u64) -> Self {
        Self { offset, size, location, capacity, extension: None, holding: Holding::Bytes }
    }
}

/// Where one wire value travels. The pieces of a `byval` or `inalloca` pointer are those of the copy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placed {
    pub pieces: Vec<Piece>,
    /// Why it is not simply in the next register of its kind.
    pub reason: Option<Reason>,
}

impl From<Vec<Piece>> for Placed {
    fn from(pieces: Vec<Piece>) -> Self {
        Self { pieces, reason: None }
    }
}

/// A WebAssembly function's value types.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionType {
    pub params: Vec<&'static str>,
    pub results: Vec<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    pub result: Placed,
    /// The pointer that LLVM adds by itself when the result does not fit the result registers.
    pub hidden_result_pointer: Option<Location>,
    /// Where the callee hands back the address of a result in memory.
    pub returned_pointer: Option<Location>,
    /// One for each wire parameter.
    pub params: Vec<Placed>,
    /// Where the argument area ends, without the padding that aligns the call.
    pub stack_size: u64,
    /// The bytes at its start that the caller keeps free for the callee, such as shadow space.
    pub reserved: u64,
    /// The bytes of it that the callee takes off the stack.
    pub callee_pops: u64,
    /// For a variadic call: a register that says how many vector registers are in use, and that count.
    pub vector_count: Option<(&'static str, u32)>,
    pub function_type: Option<FunctionType>,
    /// Facts about the call as a whole.
    pub notes: Vec<Reason>,
}

/// A wire type whose place cannot be told as bytes in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unplaceable(pub String);

impl fmt::Display for Unplaceable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unplaceable {}

/// Registers that arguments take in turn. Each has its names from narrow to wide, and a wide name
/// may stand with each register that it overlaps.
#[derive(Clone, Copy, Debug)]
pub struct Bank {
    pub name: &'static str,
    pub registers: &'static [&'static [&'static str]],
}
