//! Work on several targets, versions or files, and the part of its outcome that one screen shows.

use serde::{Deserialize, Serialize};

use crate::check::{CheckInput, CheckRequest};
use crate::diff::DiffRequest;
use crate::{Language, Message, Request, link};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Job {
    Explain(Box<ExplainRequest>),
    Diff(Box<DiffRequest>),
    Check(Box<CheckRequest>),
    Link(link::Request),
    /// Lists the signatures of a `.wasm` file.
    Wasm(CheckInput),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ExplainRequest {
    pub request: Request,
    /// With none, the request's own target stands.
    pub targets: Vec<String>,
    /// Only the functions of this name.
    pub function: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SheetQuery {
    /// Shows only the entries whose names hold this, in any case.
    pub search: String,
    /// The name of the entry to show first.
    pub first: Option<String>,
    /// How many more screenfuls than one to show.
    pub more: u32,
    /// Gives the reason in each cell of a table of targets.
    pub why: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sheet {
    /// In it, a button with `data-target` and `data-function` stands for one answer, and one with
    /// `data-pane`, `data-file` and `data-line` for a place in the input.
    pub html: String,
    /// The outcome in a sentence. Empty if there is nothing to work on yet.
    pub summary: String,
    pub tone: Tone,
    pub language: Option<Language>,
    /// The first few, errors before warnings, each with the editor that holds its place.
    pub messages: Vec<(Option<Pane>, Message)>,
    pub message_count: u32,
    /// How many entries match the search and are left out.
    pub left_out: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Unsure,
    Bad,
}

/// One of the page's editors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    Source,
    Header,
    Plan,
    /// A diff's old version. Its new one is the source.
    Old,
    /// Whichever of several files is chosen.
    Input,
}

impl ExplainRequest {
    /// The request once for each target.
    pub fn requests(&self) -> impl Iterator<Item = Request> {
        (0..self.targets.len().max(1)).map(|index| Request {
            target: self.targets.get(index).or(self.request.target.as_ref()).cloned(),
            ..self.request.clone()
        })
    }
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Unsure => "unsure",
            Self::Bad => "bad",
        }
    }
}

impl Pane {
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Header => "header",
            Self::Plan => "plan",
            Self::Old => "old",
            Self::Input => "input",
        }
    }
}
