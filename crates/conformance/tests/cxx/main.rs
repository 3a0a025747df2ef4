//! The reader of C++ against clang 22: fixtures, the library models, and unedited headers.

mod judge;
mod language;
mod libraries;
mod listing;
mod models;
