//! Turns a [`Request`] into reports and rewritten IR, and renders them.
//!
//! ```
//! use eightbyte_engine::{Analysis, Depth};
//! use eightbyte_report::{Function, Request};
//!
//! let source = "struct P { double x; int y; }; void f(struct P p);".to_owned();
//! let report = Analysis::new(Request { source, ..Request::default() }).report(None, Depth::Brief);
//! let Function::Answered(f) = &report.functions[0] else { panic!("`f` has an answer") };
//! assert_eq!(f.params[0].places(), "xmm0, rdi");
//! ```
//!
//! [`Request`]: eightbyte_report::Request

mod advice;
mod analysis;
mod answering;
mod c_input;
mod c_reading;
pub mod check;
mod choices;
mod copied;
mod describe;
pub mod diff;
mod files;
mod ir_input;
mod ir_reading;
mod lines;
pub mod link;
mod listing;
mod lowering;
pub mod plans;
pub mod render;
mod reporting;
mod rival;
mod settings;
mod view;
mod why;

pub use analysis::{Analysis, MAX_SOURCE};
pub use copied::replaced_in_ir;
pub use describe::Depth;
pub use eightbyte_c::Files;
pub use eightbyte_ir::{bitcode_error, is_bitcode};
pub use lines::Sources;
pub use lowering::Lowering;
pub use reporting::{Plans, StreamedReport};
pub use view::Session;

use eightbyte_report::TargetInfo;

/// One triple for each supported variant. The first is the default.
pub fn targets() -> Vec<TargetInfo> {
    let info = |&(triple, name): &(&'static str, &'static str)| TargetInfo {
        triple: triple.into(),
        name: name.into(),
    };
    eightbyte_abi::TARGETS.iter().map(info).collect()
}
