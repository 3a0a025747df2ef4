//! The back end's answer: registers and stack offsets. No target appears here.

use std::fmt;

use crate::Extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// By its full-width name, or for a vector register by the width in use.
    Register(&'static str),
    /// Bytes from the stack pointer at the call instruction.
    Stack(u64),
}

/// `size` bytes from `offset` on, which start at the low end of `location`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    pub size: u64,
    pub location: Location,
    /// The size of the whole register or stack slot.
    pub capacity: u64,
    /// How the bits above the value are filled, and up to which width in bits.
    pub extension: Option<(Extension, u32)>,
}

/// Where one wire value travels. The pieces of a `byval` pointer are those of the copy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placed {
    pub pieces: Vec<Piece>,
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
    /// The size of the argument area, without the padding that aligns the call.
    pub stack_size: u64,
    /// For a variadic call: a register that says how many vector registers are in use, and that count.
    pub vector_count: Option<(&'static str, u32)>,
    /// Where older versions of LLVM differ: a wire parameter's index, and how.
    pub caveats: Vec<(usize, &'static str)>,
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

/// Registers that arguments take in turn. Each has its names from narrow to wide.
#[derive(Clone, Copy, Debug)]
pub struct Bank {
    pub name: &'static str,
    pub registers: &'static [&'static [&'static str]],
}
