//! The whole report on one input for one target: what `explain --format json` prints.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Answer, Language, Message, Name, Reading, is_default};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    pub schema: u32,
    #[serde(flatten)]
    pub assumptions: Assumptions,
    pub diagnostics: Vec<Message>,
    pub functions: Vec<Function>,
    /// For IR: the plans of its indirect and variadic calls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<crate::plan::Call>,
    pub types: Vec<Record>,
}

/// IR that follows the C convention.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lowered {
    /// Null if there is an error.
    pub text: Option<String>,
    pub diagnostics: Vec<Message>,
}

/// What the answers take for granted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Assumptions {
    pub target: String,
    pub language: Language,
    pub compiler: Name,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// For C++: the standard library whose types are modelled, if any are used.
    #[serde(skip_serializing_if = "is_default")]
    pub library: Option<Name>,
    /// For IR: how it was read. Absent also for a fragment that could be either.
    #[serde(skip_serializing_if = "is_default")]
    pub reading: Option<Reading>,
    /// For IR: why it was read so.
    #[serde(skip_serializing_if = "is_default")]
    pub reading_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Function {
    Answered(Box<Answer>),
    Failed { name: String, error: String },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FunctionKind {
    #[default]
    Function,
    /// `static` or `static inline`.
    Internal,
    /// A function-pointer typedef or member.
    Callback,
    /// A record that no function takes or returns, as `T f(T)`.
    Record,
    /// One call of a variadic function.
    Call,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Record {
    pub name: String,
    pub size: u64,
    pub align: u64,
    pub fields: Vec<Field>,
    /// For a class: its direct bases, and then all its virtual ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Base>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Base {
    #[serde(rename = "type")]
    pub ty: String,
    /// In a complete object.
    pub offset: u64,
    #[serde(rename = "virtual", skip_serializing_if = "is_default")]
    pub is_virtual: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Field {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub ty: String,
    pub offset: u64,
    pub size: u64,
    /// For a bit-field: where it starts, in bits from the start of the record.
    #[serde(skip_serializing_if = "is_default")]
    pub bit_offset: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub bit_width: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TargetInfo {
    pub triple: Name,
    pub name: Name,
}

impl FunctionKind {
    /// A word or two for a function that is not an ordinary one.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            Self::Function => None,
            Self::Internal => Some("static"),
            Self::Callback => Some("callback"),
            Self::Record => Some("record"),
            Self::Call => Some("one call"),
        }
    }
}

impl fmt::Display for Assumptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {}", self.language.title(), self.target)?;
        self.options.iter().try_for_each(|option| write!(f, " {option}"))?;
        self.library.iter().try_for_each(|library| write!(f, " with {library}"))?;
        if self.language != Language::Wasm {
            write!(f, ", as {} passes it", self.compiler)?;
        }
        let Some(reason) = &self.reading_reason else { return Ok(()) };
        let reading = match self.reading {
            Some(Reading::Naive) => "naive",
            Some(Reading::Lowered) => "already lowered",
            None => "both naive and already lowered",
        };
        write!(f, "; read as {reading} ({reason})")
    }
}

impl Function {
    pub fn name(&self) -> &str {
        match self {
            Self::Answered(answer) => &answer.name,
            Self::Failed { name, .. } => name,
        }
    }

    pub fn answer(&self) -> Option<&Answer> {
        match self {
            Self::Answered(answer) => Some(answer),
            Self::Failed { .. } => None,
        }
    }
}
