//! LLVM's first-class types: what a value looks like to the back end.

use std::fmt::{self, Display};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
    DoubleDouble,
}

impl FloatFormat {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Half => "half",
            Self::BFloat => "bfloat",
            Self::Single => "float",
            Self::Double => "double",
            Self::X87 => "x86_fp80",
            Self::Quad => "fp128",
            Self::DoubleDouble => "ppc_fp128",
        }
    }
}

/// How pointers are spelled: `ptr`, or `i8*` as before LLVM 15.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointers {
    Opaque,
    Typed,
}

/// A sized IR type. It displays as IR with opaque pointers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wire {
    Int(u32),
    Float(FloatFormat),
    Pointer {
        address_space: u32,
    },
    Vector(u32, Arc<Wire>),
    Array(u64, Arc<Wire>),
    /// Made by [`crate::DataLayout::structure`], which lays it out.
    Struct(Arc<WireStruct>),
}

#[derive(Debug, Eq)]
pub struct WireStruct {
    /// The name as IR spells it after the `%`, with quotes if it needs them.
    pub name: Option<String>,
    pub packed: bool,
    pub fields: Vec<Wire>,
    /// The byte offset of each field.
    pub offsets: Vec<u64>,
    pub layout: Layout,
}

impl Wire {
    pub const POINTER: Self = Self::Pointer { address_space: 0 };
    pub const FLOAT: Self = Self::Float(FloatFormat::Single);
    pub const DOUBLE: Self = Self::Float(FloatFormat::Double);

    pub fn vector(count: u32, element: Self) -> Self {
        Self::Vector(count, Arc::new(element))
    }

    pub fn array(count: u64, element: Self) -> Self {
        Self::Array(count, Arc::new(element))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    /// Appends it as IR.
    pub fn spell(&self, out: &mut String, pointers: Pointers) {
        let number = |out: &mut String, number: u64| *out += itoa::Buffer::new().format(number);
        let mut sequence = |[open, close]: [char; 2], count: u64, element: &Self| {
            out.push(open);
            number(out, count);
            out.push_str(" x ");
            element.spell(out, pointers);
            out.push(close);
        };
        match self {
            Self::Vector(count, element) => sequence(['<', '>'], (*count).into(), element),
            Self::Array(count, element) => sequence(['[', ']'], *count, element),
            // A fixed text is quicker to copy.
            Self::Int(8) => out.push_str("i8"),
            Self::Int(16) => out.push_str("i16"),
            Self::Int(32) => out.push_str("i32"),
            Self::Int(64) => out.push_str("i64"),
            &Self::Int(bits) => {
                out.push('i');
                number(out, bits.into());
            }
            Self::Float(FloatFormat::Single) => out.push_str("float"),
            Self::Float(FloatFormat::Double) => out.push_str("double"),
            Self::Float(format) => out.push_str(format.keyword()),
            Self::Pointer { address_space: 0 } if pointers == Pointers::Opaque => *out += "ptr",
            &Self::Pointer { address_space } => {
                let [stem, star] =
                    if pointers == Pointers::Typed { ["i8", "*"] } else { ["ptr", ""] };
                out.push_str(stem);
                if address_space != 0 {
                    out.push_str(" addrspace(");
                    number(out, address_space.into());
                    out.push(')');
                }
                out.push_str(star);
            }
            Self::Struct(body) => match &body.name {
                Some(name) => {
                    out.push('%');
                    out.push_str(name);
                }
                None => body.spell_fields(out, pointers),
            },
        }
    }
}

impl WireStruct {
    /// The last field that starts at or before `offset`, and `offset` counted from that field.
    pub fn field_at(&self, offset: u64) -> Option<(&Wire, u64)> {
        let index = self.offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
        Some((&self.fields[index], offset - self.offsets[index]))
    }

    fn equals(&self, other: &Self, met: &mut FxHashSet<[*const Self; 2]>) -> bool {
        let same_field = |(one, other): (&Wire, &Wire)| {
            let mut pair = (one, other);
            loop {
                match pair {
                    (Wire::Array(n, a), Wire::Array(m, b)) if n == m => pair = (a, b),
                    (Wire::Struct(a), Wire::Struct(b)) => {
                        break !met.insert([a, b].map(Arc::as_ptr)) || a.equals(b, met);
                    }
                    (a, b) => break a == b,
                }
            }
        };
        (&self.name, self.packed, &self.offsets, self.layout)
            == (&other.name, other.packed, &other.offsets, other.layout)
            && self.fields.iter().zip(&other.fields).all(same_field)
    }

    /// Appends the fields in braces: what follows `type` in a named struct's definition.
    pub fn spell_fields(&self, out: &mut String, pointers: Pointers) {
        if self.packed {
            out.push('<');
        }
        out.push('{');
        for field in &self.fields {
            out.push(' ');
            field.spell(out, pointers);
            out.push(',');
        }
        if !self.fields.is_empty() {
            out.pop();
            out.push(' ');
        }
        out.push('}');
        if self.packed {
            out.push('>');
        }
    }
}

/// Each pair of structs is compared once, since two modules' types may double at each level.
impl PartialEq for WireStruct {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other, &mut FxHashSet::default())
    }
}

impl Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.spell(&mut text, Pointers::Opaque);
        f.write_str(&text)
    }
}
