//! The data that every Eightbyte interface renders, and the geometry of its picture.
//!
//! It is plain serde data, so that the page can use it without linking the engine. Nothing here
//! computes an ABI fact.

mod answer;
pub mod check;
pub mod comparison;
mod diagnostic;
pub mod diff;
pub mod figure;
pub mod link;
pub mod picture;
pub mod plan;
mod report;
mod request;
mod slot;
mod text;
pub mod view;

pub use answer::{Answer, Bank, Extension, Member, Mode, Piece, Place, Step, Value, WasmType};
pub use diagnostic::{Diagnostic, Message, Severity, Span};
pub use report::{
    Assumptions, Base, Field, Function, FunctionKind, Lowered, Record, Report, TargetInfo,
};
pub use request::{Compiler, File, Language, Reading, Request};
pub use slot::{Mark, SlotKind, ValueRef};
pub use text::{Sink, escape, gathered, inert, is_printable, push_number};

/// A name that the engine has as a constant and the page gets as a string.
pub type Name = std::borrow::Cow<'static, str>;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
