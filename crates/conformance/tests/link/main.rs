//! The linker, judged by `llvm-link` and by running its output.

mod fixtures;
mod judge;
mod programs;
mod random;
