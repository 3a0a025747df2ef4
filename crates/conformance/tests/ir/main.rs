//! The IR rewriter, judged by LLVM's verifier, by clang and gcc, and by running its output.

mod corpus;
mod cxx;
mod declarations;
mod fixtures;
mod igc;
mod machine;
mod plans;
mod program;
mod quality;
mod random;
mod reading;
mod stubs;
mod support;
mod targets;
mod traps;
mod types;
