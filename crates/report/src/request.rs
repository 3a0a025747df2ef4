//! What to read, and how.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Language {
    #[serde(rename = "c")]
    C,
    #[serde(rename = "c++")]
    Cxx,
    #[serde(rename = "llvm")]
    Llvm,
    /// A `.wasm` file, which is not text and so no request's source.
    #[serde(rename = "wasm")]
    Wasm,
}

impl Language {
    pub fn title(self) -> &'static str {
        match self {
            Self::C => "C",
            Self::Cxx => "C++",
            Self::Llvm => "LLVM IR",
            Self::Wasm => "WebAssembly",
        }
    }
}

/// Whose answer to give where compilers differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Compiler {
    #[default]
    Clang,
    Gcc,
}

/// How to read IR: as passing aggregates as plain values, or as following the C ABI already.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    Naive,
    Lowered,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct File {
    pub name: String,
    pub text: String,
}

/// Whatever is left out is worked out from the text or takes its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Request {
    pub source: String,
    /// The file's path. Its ending tells the language, and includes are looked for beside it.
    pub name: Option<String>,
    pub language: Option<Language>,
    pub target: Option<String>,
    pub compiler: Compiler,
    /// Options as clang spells them, one to a string: `-mavx`, `-DNAME=1`, `-Iinclude`, `-std=c11`.
    pub options: Vec<String>,
    /// Variadic calls to explain, each as `NAME(TYPES)`.
    pub calls: Vec<String>,
    /// Also list the C library's functions.
    pub system: bool,
    /// For C: give each declaration a caller and a callee body.
    pub stubs: bool,
    pub assume: Option<Reading>,
    /// The major version of LLVM to spell IR for.
    pub llvm: Option<u32>,
    /// For IR: C prototypes, which are matched by symbol name.
    pub header: Option<File>,
    /// For IR: plans to apply in place of the target's own, as JSON.
    pub plan: Option<File>,
    /// Files that `#include` can find, where there is no disk.
    pub files: Vec<File>,
}
