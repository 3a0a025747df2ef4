//! Marks on rewritten IR: which text serves which value.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SlotKind {
    Sret,
    Byval,
    Byref,
    Coercion,
    Extension,
    Expansion,
}

/// One of a function's source-level values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ValueRef {
    Result,
    Param(u32),
}

/// A range of the rewritten text that exists because of the calling convention.
///
/// Marks are sorted, never overlap and never cross a line end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mark {
    pub start: u32,
    pub end: u32,
    pub kind: SlotKind,
    /// The function whose value this is (at a call, the callee), as an index into the input's
    /// functions. Absent for an indirect call.
    pub function: Option<u32>,
    pub value: ValueRef,
    /// Whether this is part of a signature or a call's operands, not code that fills or reads a slot.
    pub wire: bool,
}

impl SlotKind {
    pub const ALL: [Self; 6] =
        [Self::Sret, Self::Byval, Self::Byref, Self::Coercion, Self::Extension, Self::Expansion];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sret => "sret",
            Self::Byval => "byval",
            Self::Byref => "byref",
            Self::Coercion => "coercion",
            Self::Extension => "extension",
            Self::Expansion => "expansion",
        }
    }
}
