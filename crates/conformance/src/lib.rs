//! Holds Eightbyte's answers against clang, LLVM, gcc and running code.
//!
//! The tests in this package need those tools, and fail without them. `cargo xtask test` installs
//! them. Random runs are seeded: `EIGHTBYTE_SEED` moves the seed, and `EIGHTBYTE_FULL=1` runs
//! them at full size. `EIGHTBYTE_VARIANT` picks targets, as [`variant::chosen`] describes.

pub mod batch;
pub mod cxx;
pub mod generate;
pub mod layouts;
pub mod oracle;
mod rng;
pub mod tools;
pub mod variant;

use eightbyte_c::Unit;
use eightbyte_report::{Diagnostic, Severity};

pub use rng::Rng;

/// `full` when `EIGHTBYTE_FULL=1`, else `quick`.
pub fn scale(quick: usize, full: usize) -> usize {
    if std::env::var("EIGHTBYTE_FULL").is_ok_and(|value| value == "1") { full } else { quick }
}

/// The errors of a reading, each with its file and line.
pub fn errors(unit: &Unit) -> Vec<String> {
    let errors =
        unit.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let describe = |diagnostic: &Diagnostic| {
        let span = diagnostic.span.unwrap_or_default();
        let source = &unit.sources[span.file as usize];
        let line = source.text[..span.start as usize].matches('\n').count() + 1;
        format!("{}:{line}: {}", source.name, diagnostic.message)
    };
    errors.map(describe).collect()
}
