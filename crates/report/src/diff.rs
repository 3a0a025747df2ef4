//! Two versions of an interface, and what changed between them.

use serde::{Deserialize, Serialize};

use crate::{Language, Message, Name, Request, is_default};

/// If one source is blank and the other is a `+`/`-` hunk, the hunk gives both versions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DiffRequest {
    pub old: Request,
    pub new: Request,
    /// With none, the requests' own target stands.
    pub targets: Vec<String>,
}

/// The comparison on one target: what `diff --format json` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Diff {
    pub schema: u32,
    pub target: String,
    pub language: Language,
    pub compiler: Name,
    /// The language, the target, the options and the compiler, in words.
    pub assumed: String,
    pub verdict: Verdict,
    /// The verdict as one sentence, with the counts.
    pub summary: String,
    /// What was not compared, each as a sentence.
    pub limits: Vec<String>,
    pub old_diagnostics: Vec<Message>,
    pub new_diagnostics: Vec<Message>,
    /// In the new version's order, and then those that are gone.
    pub functions: Vec<Change>,
}

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Unchanged,
    Compatible,
    /// Nothing that was read breaks, but not everything could be read.
    Undecided,
    Breaking,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Breaking,
    /// Its symbol is gone, which is breaking.
    Removed,
    Undecided,
    Compatible,
    Added,
    #[default]
    Unchanged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    #[default]
    Function,
    /// A `static` function.
    Internal,
    /// A function-pointer typedef or member.
    Callback,
    Variable,
    /// A record or an enum that no function reaches.
    Type,
}

/// What became of one declaration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Change {
    pub name: String,
    pub kind: Subject,
    pub status: Status,
    /// Both are absent for an unchanged function.
    #[serde(skip_serializing_if = "is_default")]
    pub old: Option<Declaration>,
    #[serde(skip_serializing_if = "is_default")]
    pub new: Option<Declaration>,
    /// `moves` in words: "`p`: xmm0 → rdi, so `n`: rdi → rsi". Empty if nothing moved.
    #[serde(skip_serializing_if = "is_default")]
    pub moved: String,
    #[serde(skip_serializing_if = "is_default")]
    pub moves: Vec<Move>,
    #[serde(skip_serializing_if = "is_default")]
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Declaration {
    pub prototype: String,
    pub file: String,
    pub line: u32,
    /// Its `declare` or `define` line, where its places or wire types changed.
    #[serde(skip_serializing_if = "is_default")]
    pub ir: Option<String>,
}

/// A value that travels otherwise than it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Move {
    /// A parameter's name or position, `result`, or WebAssembly's `function type`.
    pub value: String,
    /// `xmm0`, `rdi (by address)`, `nowhere`.
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Cause {
    /// A sentence with no full stop, in which names stand in backticks.
    pub text: String,
    /// The lines that brought it about.
    #[serde(skip_serializing_if = "is_default")]
    pub edit: Vec<EditedLine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EditedLine {
    /// A line of the old version was taken out, and one of the new version was put in.
    pub version: Version,
    pub file: String,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Version {
    Old,
    New,
}

impl Version {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];

    /// As a patch marks its lines.
    pub fn sign(self) -> char {
        match self {
            Self::Old => '-',
            Self::New => '+',
        }
    }
}

impl Verdict {
    pub fn title(self) -> &'static str {
        match self {
            Self::Unchanged => "No change",
            Self::Compatible => "Compatible",
            Self::Undecided => "Undecided",
            Self::Breaking => "Breaking change",
        }
    }
}

impl Subject {
    /// A word for what is not an ordinary function.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            Self::Function => None,
            Self::Internal => Some("static"),
            Self::Callback => Some("callback"),
            Self::Variable => Some("variable"),
            Self::Type => Some("type"),
        }
    }
}

impl Status {
    /// In the order in which a reviewer needs them.
    pub const ALL: [Self; 6] = [
        Self::Breaking,
        Self::Removed,
        Self::Undecided,
        Self::Compatible,
        Self::Added,
        Self::Unchanged,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Removed => "removed",
            Self::Undecided => "undecided",
            Self::Compatible => "compatible",
            Self::Added => "added",
            Self::Unchanged => "unchanged",
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Breaking | Self::Removed => Verdict::Breaking,
            Self::Undecided => Verdict::Undecided,
            Self::Compatible | Self::Added => Verdict::Compatible,
            Self::Unchanged => Verdict::Unchanged,
        }
    }
}

impl Diff {
    /// All but the unchanged, the gravest first.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        let changed = Status::ALL.into_iter().filter(|&status| status != Status::Unchanged);
        changed.flat_map(|status| self.functions.iter().filter(move |one| one.status == status))
    }
}

impl Change {
    /// As the newest version that has it declares it.
    pub fn prototype(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or(&self.name, |own| &own.prototype)
    }
}
