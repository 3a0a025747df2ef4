//! The part of an analysis that one screen shows. Large text stays with the engine.

pub mod sheet;

use serde::{Deserialize, Serialize};

use crate::{Answer, Assumptions, FunctionKind, Message, Name, SlotKind, Span, ValueRef};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Query {
    pub focus: Focus,
    /// Lists only the functions whose names hold this, in any case.
    pub search: String,
    /// Lists only the functions that have all of these.
    pub filters: Vec<Trait>,
    /// The entries of the list to send.
    pub list: Window,
    /// Sets each line of the input beside its rewritten form.
    pub compare: bool,
    /// The rows of IR to send.
    pub rows: Window,
    /// The slot kinds that are not highlighted or sought.
    pub hidden: Vec<SlotKind>,
    /// Moves to a slot, and focuses its function.
    pub seek: Option<Seek>,
}

/// The function to give in detail: the one at the cursor, else the one so named, else the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Focus {
    pub cursor: Option<u32>,
    pub name: Option<String>,
    /// Tells functions of one name apart, and stands in for a name that is being retyped.
    pub index: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Window {
    pub first: u32,
    pub count: u32,
}

/// Slots go by their index among all slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Seek {
    After(Option<u32>),
    Before(Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Trait {
    Sret,
    Coerced,
    Stack,
    /// Clang and GCC disagree on it.
    Disputed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct View {
    pub assumptions: Assumptions,
    /// The first few, errors before warnings before notes.
    pub messages: Vec<Message>,
    pub message_count: u32,
    pub function_count: u32,
    pub list: Slice<Entry>,
    pub detail: Option<Detail>,
    pub rows: Slice<Row>,
    /// How many slots there are of each kind that has any.
    pub slot_counts: Vec<(SlotKind, u32)>,
    /// The slot that `seek` found, and its row.
    pub found: Option<(Slot, u32)>,
    /// Why there is no rewritten IR.
    pub refusal: Option<String>,
    /// The options worth offering for this target and language.
    pub choices: Vec<Choice>,
    /// Whether GCC is modelled for this target.
    pub has_gcc: bool,
}

/// Compiler options that exclude one another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Choice {
    /// What they choose: `ABI`, `Vectors`, `Library`.
    pub label: Name,
    pub options: Vec<Name>,
}

/// Some of `total` items, from `first` on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "{T}Slice"))]
pub struct Slice<T> {
    pub total: u32,
    pub first: u32,
    pub items: Vec<T>,
    /// Where the focused function is among all the items.
    pub focus: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Entry {
    pub index: u32,
    pub name: String,
    pub kind: FunctionKind,
    pub traits: Vec<Trait>,
    pub failed: bool,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Detail {
    pub index: u32,
    pub name: String,
    pub answer: Result<Answer, String>,
    /// How many more parameters the function has than the answer shows.
    #[serde(default)]
    pub left_out: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Row {
    pub before: Option<Line>,
    pub after: Option<Line>,
    pub changed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Line {
    /// From 1.
    pub number: u32,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Segment {
    pub text: String,
    pub slot: Option<Slot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Slot {
    pub index: u32,
    pub kind: SlotKind,
    /// An index into the list of all functions; absent for an indirect call.
    pub function: Option<u32>,
    pub value: ValueRef,
    /// Which of the value's pieces it carries, where it is one wire parameter of several.
    pub piece: Option<u32>,
    /// What the slot is for.
    pub note: String,
}

impl Trait {
    pub const ALL: [Self; 4] = [Self::Sret, Self::Coerced, Self::Stack, Self::Disputed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sret => "sret",
            Self::Coerced => "coerced",
            Self::Stack => "on the stack",
            Self::Disputed => "gcc ≠ clang",
        }
    }
}

impl View {
    /// Visits every span, so that an interface can count in other units than bytes.
    pub fn for_each_span(&mut self, visit: &mut dyn FnMut(&mut Span)) {
        self.messages.iter_mut().filter_map(|message| message.span.as_mut()).for_each(&mut *visit);
        self.list.items.iter_mut().filter_map(|entry| entry.span.as_mut()).for_each(&mut *visit);
        if let Some(Detail { answer: Ok(answer), .. }) = &mut self.detail {
            answer.for_each_span(visit);
        }
    }
}

impl Answer {
    pub fn for_each_span(&mut self, visit: &mut dyn FnMut(&mut Span)) {
        for value in self.params.iter_mut().chain([&mut self.result]) {
            let members = value.members.iter_mut().filter_map(|member| member.span.as_mut());
            value.span.iter_mut().chain(members).for_each(&mut *visit);
        }
        self.alternatives.iter_mut().for_each(|alternative| alternative.for_each_span(visit));
    }
}
