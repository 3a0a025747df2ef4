//! Reads textual LLVM IR, from version 14 to 22, and rewrites it to follow a C calling convention.
//!
//! [`read`] finds every signature and call. [`lower`] plans each with `eightbyte-abi` and edits
//! the text, so that every line that it has no reason to touch comes back byte for byte.
//!
//! ```
//! use eightbyte_ir::{Options, lower, read};
//!
//! let module = read("declare void @f({ double, i32 })", &Options::default());
//! let lowered = lower(&module, None).expect("the module is valid");
//! assert!(lowered.text.contains("declare void @f(double, i32)"));
//! ```

mod applied;
mod calls;
mod coverage;
mod declare;
mod detect;
mod dialect;
mod evidence;
mod export;
mod function;
mod given;
mod igc;
pub mod link;
mod locals;
mod lowerings;
mod module;
mod operations;
mod passing;
mod planner;
mod processors;
mod rewrite;
mod scope;
mod setup;
mod shapes;
mod syntax;
mod translate;
mod variables;
mod vocabulary;

pub use calls::CallSite;
pub use declare::{Declared, Wishes, declare, declare_with};
pub use detect::{bitcode_error, is_bitcode, looks_like_ir};
pub use dialect::LATEST_LLVM;
pub use export::export_plan;
pub use function::{Function, FunctionKind, Param};
pub use igc::Verdict;
pub use lowerings::{Exports, export};
pub use module::{MAX_INPUT, Module, Options, Reading, read};
pub use planner::{Header, Planner, Prototype};
pub use rewrite::{Lowered, as_written, lower, lower_text};
pub use setup::stated_triple;
pub use syntax::quoted;
pub use variables::Variable;

/// An entry of a table that is indexed by a dense number, and grows as it is asked.
fn slot_at<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if table.len() <= index {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}
