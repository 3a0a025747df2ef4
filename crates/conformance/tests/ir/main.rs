//! The IR rewriter, judged by LLVM's verifier, by clang and gcc, and by running its output.

mod corpus;
mod fixtures;
mod program;
mod quality;
mod random;
mod stubs;
mod support;
mod traps;
mod types;
