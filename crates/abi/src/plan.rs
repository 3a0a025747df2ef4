//! The front end's answer: how each value of a signature is carried. No target appears here.

use crate::{Target, Wire};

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

/// A convention that a function can ask for. `C` is the target's own, however it was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    #[default]
    C,
    Stdcall,
    Fastcall,
    Thiscall,
    Win64,
    SysV64,
    Aapcs,
    AapcsVfp,
}

impl Convention {
    pub const ALL: [Self; 8] = [
        Self::C,
        Self::Stdcall,
        Self::Fastcall,
        Self::Thiscall,
        Self::Win64,
        Self::SysV64,
        Self::Aapcs,
        Self::AapcsVfp,
    ];

    /// As IR spells it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::C => "ccc",
            Self::Stdcall => "x86_stdcallcc",
            Self::Fastcall => "x86_fastcallcc",
            Self::Thiscall => "x86_thiscallcc",
            Self::Win64 => "win64cc",
            Self::SysV64 => "x86_64_sysvcc",
            Self::Aapcs => "arm_aapcscc",
            Self::AapcsVfp => "arm_aapcs_vfpcc",
        }
    }

    /// From its keyword, or from its number as in `cc 64`.
    pub fn from_keyword(text: &str) -> Option<Self> {
        const NUMBERS: [&str; 8] = ["0", "64", "65", "70", "79", "78", "67", "68"];
        let number = text.strip_prefix("cc").map(str::trim_start);
        let mut all = Self::ALL.into_iter().zip(NUMBERS);
        Some(all.find(|&(own, n)| own.keyword() == text || number == Some(n))?.0)
    }

    /// `C` if this is only another name for the target's own.
    #[must_use]
    pub fn on(self, target: &Target) -> Self {
        let own = if target.is_windows() { Self::Win64 } else { Self::SysV64 };
        if self == own { Self::C } else { self }
    }

    /// As `__attribute__` spells it.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::C => "cdecl",
            Self::Stdcall => "stdcall",
            Self::Fastcall => "fastcall",
            Self::Thiscall => "thiscall",
            Self::Win64 => "ms_abi",
            Self::SysV64 => "sysv_abi",
            Self::Aapcs => "pcs(\"aapcs\")",
            Self::AapcsVfp => "pcs(\"aapcs-vfp\")",
        }
    }
}

/// The mode in which one value is carried.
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
    /// The value's bytes at each offset, read as that type, with the padding between them left
    /// out. Each is a parameter of its own. A result is `unpadded`: the one type, or a struct of all.
    CoerceAndExpand {
        parts: Vec<(u64, Wire)>,
        unpadded: Wire,
    },
    /// A result, written through a pointer that the caller passes.
    Sret {
        ty: Wire,
        align: u64,
    },
    /// A copy that the call itself makes, which IR spells as a pointer.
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
    /// It lies at `offset` in [`Plan::argument_block`], or with `by_address` its address does.
    InAlloca {
        offset: u64,
        by_address: bool,
    },
}

/// What a wire value may carry beside its type, its role and its extension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub in_reg: bool,
    /// `noext`: an integer that stands for a struct, and is not extended.
    pub no_ext: bool,
    pub align_stack: Option<u32>,
}

impl Attributes {
    /// Appends each as IR spells it, after a space.
    pub fn spell(self, out: &mut String) {
        if self.in_reg {
            out.push_str(" inreg");
        }
        if self.no_ext {
            out.push_str(" noext");
        }
        if let Some(align) = self.align_stack {
            out.extend([" alignstack(", itoa::Buffer::new().format(u64::from(align)), ")"]);
        }
    }
}

/// How one value is carried.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValuePlan {
    pub passing: Passing,
    /// For each of its wire values.
    pub attributes: Attributes,
    /// An `i32` parameter before it, which only uses up a place.
    pub padding: Option<Attributes>,
}

impl From<Passing> for ValuePlan {
    fn from(passing: Passing) -> Self {
        Self { passing, attributes: Attributes::default(), padding: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub result: ValuePlan,
    pub params: Vec<ValuePlan>,
    pub variadic: bool,
    /// How many of `params` are named.
    pub fixed: usize,
    pub convention: Convention,
    /// The sret pointer follows the first parameter, where it would otherwise come first.
    pub sret_after_this: bool,
    /// The type of the last wire parameter's `inalloca`, if any value is [`Passing::InAlloca`].
    pub argument_block: Option<Wire>,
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
    /// The argument area itself, which the caller has filled.
    InAlloca {
        ty: Wire,
    },
    /// The static chain.
    Nest,
    /// An attribute whose placement is not modelled, such as `swiftself`.
    Other(String),
}

impl Role {
    /// The `T` of `sret(T)` and its kin.
    pub fn pointee(&self) -> Option<&Wire> {
        match self {
            Self::Sret { ty, .. }
            | Self::Byval { ty, .. }
            | Self::Byref { ty, .. }
            | Self::InAlloca { ty } => Some(ty),
            Self::Plain | Self::Nest | Self::Other(_) => None,
        }
    }

    /// The attribute's name, if it carries a type.
    pub fn typed_attribute(&self) -> Option<&'static str> {
        match self {
            Self::Sret { .. } => Some("sret"),
            Self::Byval { .. } => Some("byval"),
            Self::Byref { .. } => Some("byref"),
            Self::InAlloca { .. } => Some("inalloca"),
            Self::Plain | Self::Nest | Self::Other(_) => None,
        }
    }
}

/// A parameter or result as the back end sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WireParam {
    pub ty: Wire,
    pub role: Role,
    pub extension: Option<Extension>,
    pub attributes: Attributes,
}

impl WireParam {
    pub fn plain(ty: Wire) -> Self {
        Self { ty, role: Role::Plain, extension: None, attributes: Attributes::default() }
    }

    fn pointer(role: Role) -> Self {
        Self { role, ..Self::plain(Wire::POINTER) }
    }
}

/// An IR function's type with its ABI attributes, or those of one call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WireSignature {
    /// Absent for `void`.
    pub result: Option<WireParam>,
    pub params: Vec<WireParam>,
    pub variadic: bool,
    /// How many of `params` are named.
    pub fixed: usize,
    pub convention: Convention,
}

/// What a wire parameter of a plan carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cargo {
    /// The result's address.
    Result,
    /// This parameter's bytes from `offset` on, or its address.
    Param {
        index: usize,
        offset: u64,
    },
    Padding,
    ArgumentBlock,
}

impl Passing {
    pub fn direct(wire: Wire) -> Self {
        Self::Direct { wire, offset: 0, flatten: true }
    }
}

impl ValuePlan {
    /// The wire parameters that carry this value, each with the byte of the value where it starts.
    pub fn wire_params(&self) -> impl Iterator<Item = (u64, WireParam)> {
        (0..).map_while(|index| self.wire_param(index))
    }

    fn wire_param(&self, index: usize) -> Option<(u64, WireParam)> {
        let plain = |offset, wire: &Wire| (offset, WireParam::plain(wire.clone()));
        let pointer = |role| (0, WireParam::pointer(role));
        let (offset, param) = match &self.passing {
            Passing::Direct { wire: Wire::Struct(body), offset, flatten: true } => {
                plain(offset + body.offsets.get(index)?, &body.fields[index])
            }
            Passing::Expand { members: parts } | Passing::CoerceAndExpand { parts, .. } => {
                parts.get(index).map(|(at, ty)| plain(*at, ty))?
            }
            _ if index > 0 => return None,
            Passing::Direct { .. } | Passing::Extend { .. } => return self.wire_result(),
            Passing::Ignore | Passing::InAlloca { .. } => return None,
            Passing::Sret { ty, align } => pointer(Role::Sret { ty: ty.clone(), align: *align }),
            Passing::Byval { ty, align } => pointer(Role::Byval { ty: ty.clone(), align: *align }),
            Passing::Byref { ty, align, .. } => {
                pointer(Role::Byref { ty: ty.clone(), align: *align })
            }
        };
        Some((offset, WireParam { attributes: self.attributes, ..param }))
    }

    /// What the function returns when this is its result, with the byte of the value where it starts.
    pub fn wire_result(&self) -> Option<(u64, WireParam)> {
        let (offset, ty, extension) = match &self.passing {
            Passing::Direct { wire, offset, .. } => (*offset, wire, None),
            Passing::Extend { wire, extension } => (0, wire, Some(*extension)),
            Passing::CoerceAndExpand { parts, unpadded } => (parts.first()?.0, unpadded, None),
            // With no `sret` to tell the back end, the address is handed back in so many words.
            Passing::InAlloca { .. } => (0, &Wire::POINTER, None),
            _ => return None,
        };
        let attributes = self.attributes;
        Some((offset, WireParam { ty: ty.clone(), role: Role::Plain, extension, attributes }))
    }

    /// The byte of the value that byte `at` of [`Self::wire_result`] holds.
    pub fn result_byte(&self, at: u64) -> u64 {
        match &self.passing {
            Passing::CoerceAndExpand { parts, unpadded: Wire::Struct(body) } if parts.len() > 1 => {
                let index = body.offsets.partition_point(|&start| start <= at) - 1;
                parts[index].0 + at - body.offsets[index]
            }
            Passing::CoerceAndExpand { parts, .. } => parts.first().map_or(0, |part| part.0) + at,
            Passing::Direct { offset, .. } => offset + at,
            _ => at,
        }
    }
}

impl Plan {
    /// For a function of the target's own convention that has no ellipsis.
    pub fn new(result: ValuePlan, params: Vec<ValuePlan>) -> Self {
        Self {
            result,
            fixed: params.len(),
            params,
            variadic: false,
            convention: Convention::C,
            sret_after_this: false,
            argument_block: None,
        }
    }

    /// Visits the wire parameters in order.
    pub fn for_each_wire_param(&self, visit: &mut dyn FnMut(Cargo, WireParam)) {
        let sret_position = usize::from(self.sret_after_this).min(self.params.len());
        for index in 0..=self.params.len() {
            if index == sret_position && matches!(self.result.passing, Passing::Sret { .. }) {
                self.result.wire_params().for_each(|(_, param)| visit(Cargo::Result, param));
            }
            let Some(value) = self.params.get(index) else { break };
            if let Some(attributes) = value.padding {
                visit(Cargo::Padding, WireParam { attributes, ..WireParam::plain(Wire::Int(32)) });
            }
            for (offset, param) in value.wire_params() {
                visit(Cargo::Param { index, offset }, param);
            }
        }
        if let Some(ty) = self.argument_block.clone() {
            visit(Cargo::ArgumentBlock, WireParam::pointer(Role::InAlloca { ty }));
        }
    }

    /// The lowered signature, with the arguments for the ellipsis among its parameters.
    pub fn wire_signature(&self) -> WireSignature {
        let (mut params, mut unnamed) = (Vec::with_capacity(self.params.len() + 1), 0);
        self.for_each_wire_param(&mut |cargo, param| {
            unnamed +=
                usize::from(matches!(cargo, Cargo::Param { index, .. } if index >= self.fixed));
            params.push(param);
        });
        WireSignature {
            result: self.result.wire_result().map(|(_, result)| result),
            fixed: params.len() - unnamed,
            params,
            variadic: self.variadic,
            convention: self.convention,
        }
    }
}
