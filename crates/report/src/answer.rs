//! How one function's values travel.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::{FunctionKind, Name, SlotKind, Span, ValueRef, is_default, push_number};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Answer {
    /// What an alternative is the answer to.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// For an alternative that is another compiler's answer: that compiler.
    #[serde(skip_serializing_if = "is_default")]
    pub compiler: Option<Name>,
    pub name: String,
    /// What the linker calls it, if not by its name.
    #[serde(skip_serializing_if = "is_default")]
    pub symbol: Option<String>,
    pub kind: FunctionKind,
    pub prototype: String,
    pub result: Value,
    pub params: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub variadic: bool,
    /// The size of the argument area, in bytes.
    pub stack_size: u64,
    /// The convention, as an attribute names it, if it is not the target's own.
    #[serde(skip_serializing_if = "is_default")]
    pub convention: Option<Name>,
    /// The bytes at the start of that area that are kept free for the callee.
    #[serde(skip_serializing_if = "is_default")]
    pub reserved: u64,
    /// The bytes of it that the callee takes off the stack.
    #[serde(skip_serializing_if = "is_default")]
    pub callee_pops: u64,
    /// On WebAssembly, the function's type.
    #[serde(skip_serializing_if = "is_default")]
    pub wasm_type: Option<WasmType>,
    /// Facts about the call as a whole, such as what `al` holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What `lower --plan` takes.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub plan: Option<Plan>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Answer>,
    /// In detail only: the target's argument registers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub banks: Vec<Bank>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WasmType {
    pub params: Vec<Name>,
    pub results: Vec<Name>,
}

/// Registers that arguments take in turn. Each has its names from narrow to wide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bank {
    pub name: Name,
    pub registers: Vec<Vec<Name>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Direct,
    Extend,
    #[default]
    Ignore,
    Expand,
    Sret,
    Byval,
    Byref,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Value {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub ty: String,
    pub size: u64,
    pub align: u64,
    pub mode: Mode,
    /// The type's classes, on targets that have them.
    #[serde(skip_serializing_if = "is_default")]
    pub eightbytes: Option<Vec<Name>>,
    #[serde(skip_serializing_if = "is_default")]
    pub pointer: Option<Place>,
    pub pieces: Vec<Piece>,
    /// The target's registers are not modelled, so it has no pieces and no pointer.
    #[serde(skip_serializing_if = "is_default")]
    pub unplaced: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub extension: Option<Extension>,
    /// The IR types and attributes that carry it.
    pub wire: String,
    /// What the IR needs for it beyond its own type.
    #[serde(skip_serializing_if = "is_default")]
    pub slot: Option<SlotKind>,

    // In detail only.
    /// One sentence.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub why: String,
    #[serde(skip_serializing_if = "is_default")]
    pub span: Option<Span>,
    /// The size of the target's unit, in bytes: 8 for an eightbyte.
    #[serde(skip_serializing_if = "is_default")]
    pub unit: u64,
    /// The target is big-endian, and counts a byte's bits from the most significant.
    #[serde(skip_serializing_if = "is_default")]
    pub big_endian: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    #[serde(skip_serializing_if = "is_default")]
    pub advice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Register(Name),
    /// Bytes from the stack pointer at the call instruction.
    Stack(u64),
}

/// Where `size` bytes from `offset` on travel: in `register`, or else at `stack`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Piece {
    pub offset: u64,
    pub size: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub register: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub stack: Option<u64>,
    /// The place holds the address of a copy of these bytes.
    #[serde(skip_serializing_if = "is_default")]
    pub by_address: bool,
    /// The place holds the same number in a wider format.
    #[serde(skip_serializing_if = "is_default")]
    pub converted: bool,
    /// In detail only: the size of the whole register or slot.
    #[serde(skip_serializing_if = "is_default")]
    pub capacity: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Extension {
    pub signed: bool,
    /// The width that the value is extended to. Bits above it are undefined.
    pub bits: u32,
}

/// A scalar inside a value, or an aggregate that is too large to take apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Member {
    /// `centre.u`, `f[1]`; empty where the value is itself the scalar.
    pub path: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub offset_bits: u64,
    pub size_bits: u64,
    /// Members of a union lie in lanes below one another.
    pub lane: u32,
    /// The compiler adds it to a class, as it does a vtable pointer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub span: Option<Span>,
}

/// One of the classifier's steps, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    pub text: String,
    /// Where the rule is written.
    pub rule: Name,
    /// The scalar that the step is about, as an index into the value's members.
    #[serde(skip_serializing_if = "is_default")]
    pub member: Option<usize>,
    /// The bits that the step is about.
    pub offset_bits: u64,
    pub size_bits: u64,
    /// The classes before and after it.
    pub before: Vec<Name>,
    pub after: Vec<Name>,
}

impl Answer {
    /// The result, then the parameters.
    pub fn values(&self) -> impl Iterator<Item = (ValueRef, &Value)> {
        let params = (0..).map(ValueRef::Param).zip(&self.params);
        [(ValueRef::Result, &self.result)].into_iter().chain(params)
    }

    pub fn value(&self, which: ValueRef) -> Option<&Value> {
        match which {
            ValueRef::Result => Some(&self.result),
            ValueRef::Param(index) => self.params.get(index as usize),
        }
    }
}

impl Value {
    /// Its name, or `result`, or its position as `#2`.
    pub fn title(&self, which: ValueRef) -> String {
        let mut title = String::new();
        self.push_title(which, &mut title);
        title
    }

    pub fn push_title(&self, which: ValueRef, out: &mut String) {
        match (&self.name, which) {
            (_, ValueRef::Result) => out.push_str("result"),
            (Some(name), _) => out.push_str(name),
            (None, ValueRef::Param(index)) => {
                out.push('#');
                push_number(out, u64::from(index) + 1);
            }
        }
    }

    pub fn is_detailed(&self) -> bool {
        self.unit > 0
    }

    pub fn is_void(&self) -> bool {
        self.size == 0 && self.ty == "void"
    }

    /// Its places in brief: `xmm0, rsi`, `address in rdi`, `stack+0`.
    pub fn places(&self) -> String {
        let mut places = String::new();
        self.push_places(&mut places);
        places
    }

    pub fn push_places(&self, out: &mut String) {
        const MOST: usize = 8;
        match (&self.pointer, self.pieces.len()) {
            (Some(place), _) => {
                let is_register = matches!(place, Place::Register(_));
                out.push_str(if is_register { "address in " } else { "address at " });
                place.push(out);
            }
            (None, 0) if self.unplaced => out.push_str("no register assignment modelled"),
            (None, 0) => out.push_str("nowhere"),
            (None, count) => {
                for (index, piece) in self.pieces.iter().take(MOST).enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    piece.push(out);
                }
                out.push_str(if count > MOST { ", …" } else { "" });
            }
        }
    }

    /// Whether both travel in the same places.
    pub fn travels_as(&self, other: &Self) -> bool {
        let start = |piece: &Piece| (piece.offset, piece.place(), piece.by_address);
        self.pointer == other.pointer
            && self.pieces.iter().map(start).eq(other.pieces.iter().map(start))
    }
}

impl Piece {
    pub fn place(&self) -> Place {
        self.register.clone().map_or(Place::Stack(self.stack.unwrap_or(0)), Place::Register)
    }

    /// Appends its place, after a `*` if that holds an address.
    pub fn push(&self, out: &mut String) {
        if self.by_address {
            out.push('*');
        }
        self.place().push(out);
    }
}

impl Place {
    fn push(&self, out: &mut String) {
        match self {
            Self::Register(name) => out.push_str(name),
            Self::Stack(offset) => {
                out.push_str("stack+");
                push_number(out, *offset);
            }
        }
    }
}

fn display(f: &mut fmt::Formatter<'_>, push: &dyn Fn(&mut String)) -> fmt::Result {
    let mut text = String::new();
    push(&mut text);
    f.write_str(&text)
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
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, &|out| self.push(out))
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-extended to {} bits", if self.signed { "sign" } else { "zero" }, self.bits)
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, &|out| self.push(out))
    }
}

/// As the text format writes it: `(func (param i32 i64) (result f32))`.
impl fmt::Display for WasmType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(func")?;
        for (keyword, types) in [("param", &self.params), ("result", &self.results)] {
            if !types.is_empty() {
                write!(f, " ({keyword} {})", types.join(" "))?;
            }
        }
        f.write_str(")")
    }
}
