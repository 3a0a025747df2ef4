//! Markdown for a review comment: a verdict line, a table, folded `diff` blocks and a link.
//!
//! Every comment fits GitHub's limit. What does not fit is counted, and the gravest comes first.

mod comment;
mod escape;
mod explain;
mod lowering;
mod review;

pub use explain::{Explanation, report};
pub use review::{check, diff};
