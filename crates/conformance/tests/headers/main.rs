//! The C reader against clang 22: real headers, the built-in ones, the preprocessor and constants.

mod builtin;
mod judge;
mod language;
mod libraries;
mod preprocessor;
mod sysroot;
mod targets;
