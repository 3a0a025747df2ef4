//! Calling conventions that attributes and keywords ask for, and the symbols that go with them.

use eightbyte_abi::{Arch, Convention, Kind as Type, Os, Signature, TypeId};

use super::fault::Fault;
use super::function::{Form, Prototype};
use super::{Parsed, Parser};
use crate::token::{Kind, Token};

/// How many pointers and arrays may lie between a convention and its function.
const REACH: u32 = 8;

/// What a declaration asks of a function type.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Calling {
    pub convention: Option<Convention>,
    pub regparm: Option<u8>,
    /// The function cannot be answered.
    pub fault: Option<Fault>,
}

impl Calling {
    pub fn refused(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    /// Both requests. Of two conventions, the first counts.
    pub fn and(self, other: Option<Self>) -> Self {
        let other = other.unwrap_or_default();
        Self {
            convention: self.convention.or(other.convention),
            regparm: self.regparm.or(other.regparm),
            fault: self.fault.or(other.fault),
        }
    }
}

impl Parser<'_> {
    /// Adds a request for `wanted`, which the attribute `name` makes, to the earlier ones.
    pub(super) fn ask_convention(
        &mut self,
        wanted: Convention,
        name: Token,
        earlier: Option<Calling>,
    ) -> Option<Calling> {
        let target = self.types.target();
        if !target.has_convention(wanted) {
            // Portable code for Windows and for x86-64 is full of the 32-bit conventions.
            if !target.is_windows() && target.arch != Arch::X86_64 {
                let text = self.text(name);
                self.warn(name, format!("this target has no `{text}`, so clang ignores it"));
            }
            return earlier;
        }
        let own = if target.is_windows() { Convention::Win64 } else { Convention::SysV64 };
        let convention = if wanted == own { Convention::C } else { wanted };
        let mut calling = Calling { convention: Some(convention), ..Calling::default() };
        if earlier.and_then(|earlier| earlier.convention).is_some_and(|other| other != convention) {
            calling.fault = Some(self.error(name, "this function already has another convention"));
        }
        Some(calling.and(earlier))
    }

    /// Reads the operand of `pcs`.
    pub(super) fn procedure_call_standard(&mut self, name: Token) -> Parsed<Convention> {
        self.expect(Kind::LParen)?;
        let convention = match self.string()?.as_str() {
            "aapcs" => Convention::Aapcs,
            "aapcs-vfp" => Convention::AapcsVfp,
            _ => return Err(self.error(name, "`pcs` takes \"aapcs\" or \"aapcs-vfp\"")),
        };
        self.expect(Kind::RParen).map(|_| convention)
    }

    /// Reads the operand of `regparm`.
    pub(super) fn register_parameters(&mut self, name: Token) -> Parsed<Calling> {
        self.expect(Kind::LParen)?;
        let count = self.integer_constant()?;
        self.expect(Kind::RParen)?;
        let problem = match (self.types.target().arch, count) {
            (Arch::X86_64, _) => return Ok(Calling::default()),
            (_, Err(fault)) => return Ok(Calling::refused(fault)),
            (Arch::X86, Ok(count @ 0..=3)) => {
                return Ok(Calling { regparm: Some(count as u8), ..Calling::default() });
            }
            (Arch::X86, _) => "`regparm` takes 0 to 3 registers",
            _ => "clang has no `regparm` on this target",
        };
        Ok(Calling::refused(self.fault_at(name.span(), problem)))
    }

    /// `ty` with `calling` applied to the function that it leads to, if it leads to one.
    pub(super) fn with_convention(&mut self, ty: TypeId, calling: Calling) -> Option<TypeId> {
        self.with_convention_within(ty, calling, REACH)
    }

    fn with_convention_within(
        &mut self,
        ty: TypeId,
        calling: Calling,
        reach: u32,
    ) -> Option<TypeId> {
        let reach = reach.checked_sub(1)?;
        let changed = match self.types.kind(self.types.unaliased(ty)) {
            Type::Function(id) => {
                let (mut list, result) = (self.parameters_of(id), self.types.signature(id).result);
                list.prototype.request(calling);
                return Some(self.function_type(result, list.prototype.result_span, list));
            }
            Type::Pointer { pointee, address_space } => Type::Pointer {
                pointee: self.with_convention_within(pointee, calling, reach)?,
                address_space,
            },
            Type::Reference { referent, rvalue } => Type::Reference {
                referent: self.with_convention_within(referent, calling, reach)?,
                rvalue,
            },
            Type::MemberPointer { class, pointee } => Type::MemberPointer {
                class,
                pointee: self.with_convention_within(pointee, calling, reach)?,
            },
            Type::Array { element, length } => Type::Array {
                element: self.with_convention_within(element, calling, reach)?,
                length,
            },
            _ => return None,
        };
        let changed = self.types.intern(changed);
        Some(self.qualified(changed, self.qualifiers_of(ty)))
    }

    /// The convention that Microsoft's run-time library calls an entry point with.
    pub(super) fn entry_point_convention(&self, name: Token) -> Option<Calling> {
        let target = self.types.target();
        let is_stdcall = target.is_msvc()
            && target.arch == Arch::X86
            && matches!(self.text(name), "WinMain" | "wWinMain" | "DllMain");
        is_stdcall.then(|| Calling { convention: Some(Convention::Stdcall), ..Calling::default() })
    }

    /// Whether the target puts `_` before each name, which an `asm` label goes without.
    pub(super) fn prefixes_symbols(&self) -> bool {
        let target = self.types.target();
        target.os == Os::Darwin || target.is_windows() && target.arch == Arch::X86
    }

    /// On 32-bit Windows, a function that pops its arguments tells their size: `_f@8`, `@f@8`.
    pub(super) fn decorated(&self, symbol: &str, signature: &Signature) -> Option<String> {
        let prefix = match signature.convention {
            _ if !self.types.target().is_windows() => return None,
            Convention::Stdcall => '_',
            Convention::Fastcall => '@',
            _ => return None,
        };
        let sizes = signature.params.iter().map(|&ty| self.types.size(ty).next_multiple_of(4));
        Some(format!("{prefix}{symbol}@{}", sizes.sum::<u64>()))
    }
}

impl Prototype {
    pub fn request(&mut self, calling: Calling) {
        self.calling = calling.and(Some(self.calling));
        self.fault = self.fault.or(calling.fault);
    }

    /// The convention in force. A callee cannot pop variable arguments, so clang drops those that do.
    pub fn convention(&self, variadic: bool) -> Convention {
        match self.calling.convention.unwrap_or_default() {
            Convention::Stdcall | Convention::Fastcall
                if variadic && self.form == Form::Prototype =>
            {
                Convention::C
            }
            convention => convention,
        }
    }
}

/// Why clang rejects a function of this convention, if it does.
pub fn conflict(signature: &Signature) -> Option<&'static str> {
    match signature.convention {
        Convention::Fastcall if signature.regparm.is_some() => {
            Some("`fastcall` and `regparm` do not go together")
        }
        Convention::Fastcall | Convention::Thiscall if signature.variadic => {
            Some("this convention needs a prototype with no `...`")
        }
        _ => None,
    }
}
