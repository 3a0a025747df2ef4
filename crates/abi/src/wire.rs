//! LLVM's first-class types: what a value looks like to the back end.

use std::fmt::{self, Display, Write};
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

    /// The fields in braces: what follows `type` in a named struct's definition.
    pub fn body(&self) -> impl Display {
        fmt::from_fn(|f| {
            f.write_str(if self.packed { "<{" } else { "{" })?;
            for (index, field) in self.fields.iter().enumerate() {
                write!(f, "{} {field}", if index == 0 { "" } else { "," })?;
            }
            if !self.fields.is_empty() {
                f.write_char(' ')?;
            }
            f.write_str(if self.packed { "}>" } else { "}" })
        })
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
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(format) => f.write_str(format.keyword()),
            Self::Pointer { address_space: 0 } => f.write_str("ptr"),
            Self::Pointer { address_space } => write!(f, "ptr addrspace({address_space})"),
            Self::Vector(count, element) => write!(f, "<{count} x {element}>"),
            Self::Array(count, element) => write!(f, "[{count} x {element}]"),
            Self::Struct(body) => match &body.name {
                Some(name) => write!(f, "%{name}"),
                None => body.body().fmt(f),
            },
        }
    }
}
