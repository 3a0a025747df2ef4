//! Textual IR, read just far enough to know every signature and call.
//!
//! Nothing here copies the text: the tree holds spans, so whatever is not edited comes back
//! byte for byte. As in LLVM, a line end is white space like any other. The reader only uses
//! line starts to notice stray text and to recover after an error.

mod attributes;
mod body;
mod cursor;
mod lexer;
mod module;
mod opcode;
mod signature;
mod types;

pub(crate) use attributes::{Attribute, Attributes, Flag, Trait, Traits, VECTOR_WIDTH};
pub(crate) use body::Instruction;
pub(crate) use cursor::{Cursor, Parsed};
pub use lexer::quoted;
pub(crate) use lexer::{
    Kind, bare_name_end, bare_name_start, line_length, name_of, number_of, span,
};
pub(crate) use module::{FunctionSyntax, Setting, Tree};
pub(crate) use opcode::Opcode;
pub(crate) use signature::{Call, Head, Operand, Tail, is_convention};
pub(crate) use types::{Ty, Type, TypeTable, is_type_word};
