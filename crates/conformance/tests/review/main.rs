//! `diff` and `check` against clang, rustc and git, and the recipes in `docs/review.md`.

mod compilers;
mod edits;
mod git;
mod header;
mod markdown;
mod recipes;
mod support;
mod symbols;
