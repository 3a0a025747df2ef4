//! The data that every Eightbyte interface renders.
//!
//! It is plain serde data, so that the page can use it without linking the engine.

mod diagnostic;
mod slot;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use slot::{Mark, SlotKind, ValueRef};
