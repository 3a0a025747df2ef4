//! What to link, and the linked module.

use serde::{Deserialize, Serialize};

use crate::{File, Message};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "LinkRequest"))]
pub struct Request {
    /// Modules of textual IR, in the order of linking. A span's `file` is an index into these.
    pub files: Vec<File>,
}

impl Request {
    /// The name and the text of the file that a span is in.
    pub fn source(&self, file: u32) -> Option<(&str, &str)> {
        self.files.get(file as usize).map(|file| (&*file.name, &*file.text))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Linked {
    /// Absent if there is an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// An error or a warning about two files is followed by a note at the other side.
    pub diagnostics: Vec<Message>,
    /// In the order of the text.
    pub marks: Vec<TypeMark>,
}

/// An attribute of the linked text, such as `sret(%T.0)`, whose type had another name in its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TypeMark {
    pub start: u32,
    pub end: u32,
    /// The file that it came from, as an index into the request's.
    pub file: u32,
    /// `sret`, `byval`, `byref`, `inalloca`, `preallocated` or `elementtype`.
    pub attribute: String,
    /// The type as that file spells it.
    pub old: String,
    /// The type as the linked text spells it.
    pub new: String,
    pub change: TypeChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum TypeChange {
    /// A different type has its name.
    Renamed,
    /// It became one with a type of the same structure and another name.
    Merged,
}
