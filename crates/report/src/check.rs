//! Callers, callees and prototypes, and whether they agree.

use serde::{Deserialize, Serialize};

use crate::{Message, Name, Request, WasmType, is_default};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CheckRequest {
    pub inputs: Vec<CheckInput>,
    /// The target, the options and the files to include. Its source and name are not used.
    pub settings: Request,
}

/// A header or an IR module as `text`, or else a `.wasm` file as `wasm`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CheckInput {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub wasm: Option<WasmModule>,
}

/// The functions that a WebAssembly module imports and exports.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct WasmModule {
    pub functions: Vec<WasmFunction>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct WasmFunction {
    pub name: String,
    /// The module that it is imported from. Absent for an export.
    #[serde(skip_serializing_if = "is_default")]
    pub module: Option<String>,
    #[serde(rename = "type")]
    pub ty: WasmType,
}

/// What `check --format json` prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Check {
    pub schema: u32,
    pub target: String,
    pub compiler: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
    pub verdict: Agreement,
    /// The verdict as one sentence, with the counts.
    pub summary: String,
    /// What was and was not compared, each as a sentence.
    pub limits: Vec<String>,
    pub diagnostics: Vec<Message>,
    /// The symbols that were compared, in the order of the inputs.
    pub functions: Vec<Symbol>,
    /// The prototypes that had no counterpart.
    pub unmatched: Vec<Unmatched>,
}

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Agreement {
    #[default]
    Agree,
    /// Nothing that was compared differs, but not everything could be compared.
    Undecided,
    Mismatch,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Symbol {
    pub name: String,
    pub status: Agreement,
    /// The others are held against the first. Calls that are alike stand as one.
    pub parties: Vec<Party>,
}

/// One place where a symbol's signature is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Party {
    pub role: Role,
    pub file: String,
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<u32>,
    pub signature: String,
    /// Where its values travel, `(rdi, xmm0) → rax`, or its WebAssembly function type.
    pub places: String,
    pub status: Agreement,
    /// How it differs from the first party, or why it could not be compared.
    #[serde(skip_serializing_if = "is_default")]
    pub problems: Vec<String>,
}

/// In the order of authority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Prototype,
    Definition,
    Export,
    Declaration,
    Import,
    Call,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Unmatched {
    pub name: String,
    pub file: String,
    pub line: u32,
}

impl Agreement {
    pub fn name(self) -> &'static str {
        match self {
            Self::Agree => "agree",
            Self::Undecided => "undecided",
            Self::Mismatch => "mismatch",
        }
    }
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prototype => "prototype",
            Self::Definition => "definition",
            Self::Export => "export",
            Self::Declaration => "declaration",
            Self::Import => "import",
            Self::Call => "call",
        }
    }
}

impl Check {
    /// The target, the options and the compiler, in words.
    pub fn assumed(&self) -> String {
        let options: String = self.options.iter().flat_map(|option| [" ", option]).collect();
        format!(
            "For {}{options}: prototypes as {} lowers them, modules as written",
            self.target, self.compiler
        )
    }

    /// The symbols, the gravest first.
    pub fn by_gravity(&self) -> impl Iterator<Item = &Symbol> {
        let order = [Agreement::Mismatch, Agreement::Undecided, Agreement::Agree].into_iter();
        order.flat_map(|status| self.functions.iter().filter(move |one| one.status == status))
    }
}

impl Party {
    /// `api.h:12`, or the file alone.
    pub fn location(&self) -> String {
        self.line.map_or(self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl WasmFunction {
    pub fn role(&self) -> Role {
        if self.module.is_some() { Role::Import } else { Role::Export }
    }

    /// `env.log` for an import, else the name.
    pub fn path(&self) -> String {
        self.module.as_ref().map_or(self.name.clone(), |module| format!("{module}.{}", self.name))
    }
}
