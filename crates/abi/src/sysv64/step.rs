//! The classifier's reasoning, as data. Rule numbers are those of psABI 3.2.3 for aggregates.

use super::Classes;
use crate::{RecordId, TypeId};

/// A count of integer and of vector registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub integer: u8,
    pub vector: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A type that is no aggregate has the classes that the psABI lists for it.
    Scalar,
    /// Rule 3: an aggregate's eightbytes start as NO_CLASS.
    Start,
    /// Rule 4: a member with these classes is merged in.
    Merge(Classes),
    /// Clang treats an unnamed bit-field as padding.
    UnnamedBitField,
    /// Clang does not look into an array of over two eightbytes that has several elements.
    WideArraySkipped,
    /// GCC repeats the classes of an array's first element, even if the array has none.
    FirstElement,
    /// GCC leaves a flexible array member out.
    FlexibleArraySkipped,

    /// Rules 1 and 5c: over two eightbytes, and not one vector.
    TooLarge,
    /// Rule 1: a member is not aligned to this many bytes.
    Unaligned(u64),
    /// Rule 2.
    NonTrivial,
    FlexibleArray,
    /// A vector is wider than the widest register, which has this many bytes.
    VectorTooWide(u64),
    /// A vector of over two eightbytes is an argument for the ellipsis.
    UnnamedVector,
    /// Clang has no class for the type, or follows GCC in leaving it to memory.
    NoRegisterClass,
    /// GCC has no register for a vector of one float, or of 128-bit elements.
    NoGccVector,
    /// GCC 12 does not have the type.
    UnknownToGcc,
    /// Rule 4e: an x87 class met another.
    X87Conflict,
    /// Rule 5a: one MEMORY eightbyte sends the whole value there.
    PartlyMemory,
    /// Rule 5b.
    LoneX87Up,
    /// Rule 5d.
    LoneSseUp,

    /// No eightbyte has a class, so nothing travels.
    Empty,
    /// GCC gives a record with no data neither stack nor a place as a result.
    NoData,
    /// The value gets the registers of its classes.
    Fits {
        needs: Registers,
        free: Registers,
    },
    /// Clang gives an SSE eightbyte an integer type, and so an integer register.
    IntegerWire,
    /// The whole argument goes on the stack.
    OutOfRegisters {
        needs: Registers,
        free: Registers,
    },
    /// The x87 classes have no argument registers.
    X87Argument,
    /// Clang hands a MEMORY scalar or vector to LLVM as it is, and LLVM decides.
    LeftToLlvm,
    /// With no integer register left, a small stack argument is an integer in place of `byval`.
    StackInteger,
    /// A transparent union travels as its first member.
    Transparent,
}

/// One level of the path from a value to a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Field(RecordId, usize),
    Base(RecordId),
    Element(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub rule: Rule,
    /// The member that the rule is about; empty for the value itself.
    pub path: Vec<Access>,
    pub ty: TypeId,
    /// The member's place in the value.
    pub offset_bits: u64,
    pub size_bits: u64,
    /// The classes of the innermost aggregate that is being classified, by the value's eightbytes.
    pub before: Classes,
    pub after: Classes,
}

/// Why one value travels as it does.
#[derive(Clone, Debug)]
pub struct Reasoning {
    /// The type's classes, whether or not registers were left for it.
    pub classes: Classes,
    /// Whether an eightbyte is INTEGER although a member in it has another class (rule 4d).
    pub contested: bool,
    /// The rule that settled the matter.
    pub verdict: Rule,
    /// Every step, if asked for.
    pub steps: Vec<Step>,
}
