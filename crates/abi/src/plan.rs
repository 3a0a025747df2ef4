//! The front end's answer: how each value of a signature is carried. No target appears here.

use crate::Wire;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    Sign,
    Zero,
}

impl Extension {
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Sign => "signext",
            Self::Zero => "zeroext",
        }
    }
}

/// How one value is carried.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// The value's bytes from `offset` on, read as `wire`, which may be larger or smaller than the
    /// value. With `flatten`, each field of a struct `wire` is a parameter of its own.
    Direct {
        wire: Wire,
        offset: u64,
        flatten: bool,
    },
    /// An integer, widened by the side that produces it.
    Extend {
        wire: Wire,
        extension: Extension,
    },
    Ignore,
    /// One parameter for each member: its byte offset and type. Never a result.
    Expand {
        members: Vec<(u64, Wire)>,
    },
    /// A result, written through a pointer that comes first among the parameters.
    Sret {
        ty: Wire,
        align: u64,
    },
    /// A copy in the argument area, which IR spells as a pointer.
    Byval {
        ty: Wire,
        align: u64,
    },
    /// A pointer to a copy that the caller owns. `in_place` marks a class that must be built
    /// there and never byte-copied.
    Byref {
        ty: Wire,
        align: u64,
        in_place: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub result: Passing,
    pub params: Vec<Passing>,
    pub variadic: bool,
    /// How many of `params` are named.
    pub fixed: usize,
}

/// The attribute that gives a wire parameter a place of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Sret {
        ty: Wire,
        align: u64,
    },
    Byval {
        ty: Wire,
        align: u64,
    },
    Byref {
        ty: Wire,
        align: u64,
    },
    /// The static chain.
    Nest,
    /// An attribute whose placement is not modelled, such as `swiftself` or `inalloca`.
    Other(String),
}

/// A parameter or result as the back end sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WireParam {
    pub ty: Wire,
    pub role: Role,
    pub extension: Option<Extension>,
}

impl WireParam {
    pub fn plain(ty: Wire) -> Self {
        Self { ty, role: Role::Plain, extension: None }
    }
}

/// An IR function's type with its ABI attributes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WireSignature {
    /// Absent for `void`.
    pub result: Option<WireParam>,
    pub params: Vec<WireParam>,
    pub variadic: bool,
}

impl Passing {
    pub fn direct(wire: Wire) -> Self {
        Self::Direct { wire, offset: 0, flatten: true }
    }

    /// The wire parameters that carry this value, each with the byte of the value where it starts.
    pub fn wire_params(&self) -> impl Iterator<Item = (u64, WireParam)> {
        (0..).map_while(|index| self.wire_param(index))
    }

    fn wire_param(&self, index: usize) -> Option<(u64, WireParam)> {
        let plain = |offset, wire: &Wire| Some((offset, WireParam::plain(wire.clone())));
        let pointer = |role| Some((0, WireParam { ty: Wire::POINTER, role, extension: None }));
        match self {
            Self::Direct { wire: Wire::Struct(body), offset, flatten: true } => {
                plain(offset + body.offsets.get(index)?, &body.fields[index])
            }
            Self::Expand { members } => members.get(index).and_then(|(at, ty)| plain(*at, ty)),
            _ if index > 0 => None,
            Self::Direct { .. } | Self::Extend { .. } | Self::Ignore => self.wire_result(),
            Self::Sret { ty, align } => pointer(Role::Sret { ty: ty.clone(), align: *align }),
            Self::Byval { ty, align } => pointer(Role::Byval { ty: ty.clone(), align: *align }),
            Self::Byref { ty, align, .. } => pointer(Role::Byref { ty: ty.clone(), align: *align }),
        }
    }

    /// What the function returns when this is its result, with the byte of the value where it starts.
    pub fn wire_result(&self) -> Option<(u64, WireParam)> {
        match self {
            Self::Direct { wire, offset, .. } => Some((*offset, WireParam::plain(wire.clone()))),
            Self::Extend { wire, extension } => Some((
                0,
                WireParam { extension: Some(*extension), ..WireParam::plain(wire.clone()) },
            )),
            _ => None,
        }
    }
}

impl Plan {
    /// The lowered signature, with the arguments for the ellipsis among its parameters.
    pub fn wire_signature(&self) -> WireSignature {
        let sret = Some(&self.result).filter(|result| matches!(result, Passing::Sret { .. }));
        let params = sret.into_iter().chain(&self.params).flat_map(Passing::wire_params);
        WireSignature {
            result: self.result.wire_result().map(|(_, result)| result),
            params: params.map(|(_, param)| param).collect(),
            variadic: self.variadic,
        }
    }
}
