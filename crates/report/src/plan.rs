//! Plans as JSON: what `explain` exports and `lower --plan` reads. `docs/plans.md` is the manual.
//!
//! IR types are text. Whatever a plan leaves out comes from the function that it is applied to.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{FunctionKind, is_default};

pub const VERSION: u32 = 1;

/// A file of plans.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plans {
    pub version: u32,
    /// The target that the plans were made for.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    /// Its options, such as `-mabi=lp64`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// If absent, they are lowered where a target is named and kept where none is.
    #[serde(skip_serializing_if = "is_default")]
    pub others: Option<Others>,
    #[serde(serialize_with = "by_name", deserialize_with = "by_name_or_listed")]
    pub functions: Vec<Function>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// They come from a report, and so may be for more than this module has.
    #[serde(skip)]
    pub is_exported: bool,
}

/// What becomes of the functions and calls that have no plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Others {
    Lower,
    Keep,
}

/// What tells a file of plans from a report, and either from a later one.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(expecting = "an object")]
pub struct Versions {
    pub version: Option<u32>,
    pub schema: Option<u32>,
}

/// What matters to plans in the output of `explain --format json`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Exported {
    pub target: Option<String>,
    pub options: Vec<String>,
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Function {
    pub name: String,
    #[serde(default)]
    pub kind: FunctionKind,
    /// Absent if the function could not be answered.
    pub plan: Option<Plan>,
}

/// The plan of indirect calls, or of the arguments that direct calls pass for an ellipsis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "PlanCall"))]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// The types of the result and of every argument: `i32 (ptr, %Pair)`.
    #[serde(rename = "type")]
    pub ty: String,
    /// Only the calls of this function.
    #[serde(skip_serializing_if = "is_default")]
    pub callee: Option<String>,
    /// Only the calls in this function.
    #[serde(skip_serializing_if = "is_default")]
    pub caller: Option<String>,
    pub plan: Plan,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<u32>,
    /// The function's name in IR, where a report calls it otherwise.
    #[serde(skip_serializing_if = "is_default")]
    pub symbol: Option<String>,
    /// A keyword of IR, such as `win64cc`.
    #[serde(skip_serializing_if = "is_default")]
    pub convention: Option<String>,
    pub result: Value,
    /// If absent, every parameter stays as it is written.
    #[serde(skip_serializing_if = "is_default")]
    pub params: Option<Vec<Value>>,
    /// With an ellipsis: how many of `params` come before it.
    #[serde(skip_serializing_if = "is_default")]
    pub fixed: Option<usize>,
    /// The type of the `inalloca` block that holds the values of that mode.
    #[serde(skip_serializing_if = "is_default")]
    pub inalloca: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "PlanMode"))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Direct,
    Extend,
    Ignore,
    Expand,
    Sret,
    Byval,
    Byref,
    Inalloca,
    /// An integer, or a vector of them, as a wider one.
    Widen,
    /// What a written `sret` or `byval` pointer points to, as a value.
    Promote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "PlanExtension"))]
#[serde(rename_all = "lowercase")]
pub enum Extension {
    Signext,
    Zeroext,
}

/// An `i32` parameter that only uses up a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "PlanPadding"))]
#[serde(rename_all = "lowercase")]
pub enum Padding {
    Plain,
    Inreg,
}

/// A value's bytes from `offset` on, read as a type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "PlanPart"))]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub offset: u64,
    #[serde(rename = "type")]
    pub ty: String,
}

/// How one value travels. A mode's name alone stands for `{ "mode": name }`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "PlanValue"))]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Value {
    pub mode: Mode,
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub ty: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub offset: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub flatten: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    #[serde(skip_serializing_if = "is_default")]
    pub extension: Option<Extension>,
    /// The size of the value with its padding.
    #[serde(skip_serializing_if = "is_default")]
    pub size: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub align: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub addrspace: Option<u32>,
    /// For byref: spell it `byref(T)`, and not as a plain pointer.
    #[serde(skip_serializing_if = "is_default")]
    pub attribute: bool,
    /// For byref and sret: it is a class that must never be byte-copied.
    #[serde(skip_serializing_if = "is_default")]
    pub in_place: bool,
    /// For sret: the pointer follows the first parameter.
    #[serde(skip_serializing_if = "is_default")]
    pub after_this: bool,
    /// For sret: `noalias` is the one promise, and calls make it too.
    #[serde(skip_serializing_if = "is_default")]
    pub noalias: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub inreg: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub noext: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub alignstack: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub padding: Option<Padding>,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Extend => "extend",
            Self::Ignore => "ignore",
            Self::Expand => "expand",
            Self::Sret => "sret",
            Self::Byval => "byval",
            Self::Byref => "byref",
            Self::Inalloca => "inalloca",
            Self::Widen => "widen",
            Self::Promote => "promote",
        }
    }
}

impl From<Mode> for Value {
    fn from(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }
}

impl Value {
    /// The first option that is given, but means nothing in this mode.
    pub fn stray_option(&self) -> Option<&'static str> {
        use Mode::*;
        let on_the_wire = [Direct, Extend, Expand, Sret, Byval, Byref, Widen, Promote];
        let options: [(&str, bool, &[Mode]); 15] = [
            ("type", self.ty.is_some(), &[Direct, Extend, Sret, Byval, Byref, Widen]),
            ("offset", self.offset != 0, &[Direct, Inalloca]),
            ("flatten", self.flatten.is_some(), &[Direct]),
            ("parts", !self.parts.is_empty(), &[Direct, Expand]),
            ("extension", self.extension.is_some(), &[Extend]),
            ("size", self.size.is_some(), &[Direct, Extend, Expand, Sret, Byval, Byref]),
            ("align", self.align.is_some(), &[Sret, Byval, Byref]),
            ("addrspace", self.addrspace.is_some(), &[Sret, Byval, Byref]),
            ("attribute", self.attribute, &[Byref]),
            ("in_place", self.in_place, &[Sret, Byref]),
            ("after_this", self.after_this, &[Sret]),
            ("noalias", self.noalias, &[Sret]),
            ("inreg", self.inreg, &on_the_wire),
            ("noext", self.noext, &[Direct]),
            ("alignstack", self.alignstack.is_some(), &on_the_wire),
        ];
        let is_stray = |option: &&(&str, bool, &[Mode])| option.1 && !option.2.contains(&self.mode);
        options.iter().find(is_stray).map(|option| option.0)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a mode, or an object with `mode` and its options")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Value, E> {
        Mode::deserialize(StrDeserializer::new(name)).map(Value::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        Value::deserialize(MapAccessDeserializer::new(map))
    }
}

fn by_name<S: Serializer>(functions: &[Function], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(functions.iter().filter_map(|f| Some((&f.name, f.plan.as_ref()?))))
}

fn by_name_or_listed<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Function>, D::Error> {
    from.deserialize_any(FunctionsVisitor)
}

struct FunctionsVisitor;

impl<'de> Visitor<'de> for FunctionsVisitor {
    type Value = Vec<Function>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a plan for each name")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut functions = Vec::new();
        while let Some((name, plan)) = map.next_entry()? {
            functions.push(Function { name, kind: FunctionKind::Function, plan: Some(plan) });
        }
        Ok(functions)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect()
    }
}
