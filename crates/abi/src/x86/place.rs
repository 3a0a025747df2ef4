//! Gives each part of a wire signature its register or stack slot, as LLVM 22 does on 32-bit x86.

use super::registers::{self, VECTOR, vector_register};
use super::rules;
use crate::legalize::{self, Part, Unit, by_address, not_c, scattered};
use crate::{
    Bank, Convention, FloatFormat, Location, Piece, Placed, Placement, Reason, Role, Simd, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

const EAX: &[&str] = &["eax"];
const ECX: &[&str] = &["ecx"];
const EDX: &[&str] = &["edx"];
const VECTORS: Bank = Bank { name: "vector", registers: &[VECTOR[0], VECTOR[1], VECTOR[2]] };
const REGPARM: [Bank; 2] = [Bank { name: "integer", registers: &[EAX, EDX, ECX] }, VECTORS];
const FASTCALL: [Bank; 2] = [Bank { name: "integer", registers: &[ECX, EDX] }, VECTORS];
const THISCALL: [Bank; 2] = [Bank { name: "integer", registers: &[ECX] }, VECTORS];

pub(super) fn banks(target: &Target, convention: Convention) -> &'static [Bank] {
    let banks = match convention {
        Convention::Fastcall => &FASTCALL,
        Convention::Thiscall => &THISCALL,
        _ => &REGPARM,
    };
    if target.simd() == Simd::None { &banks[..1] } else { banks }
}

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    if signature.convention != Convention::C
        && signature.variadic
        && signature.fixed < signature.params.len()
    {
        let name = signature.convention.attribute();
        return Err(Unplaceable(format!(
            "a `{name}` callee pops its arguments, and cannot know those for the ellipsis"
        )));
    }
    let mut frame = Frame {
        target,
        signature,
        integers: banks(target, signature.convention)[0].registers,
        has_spare_eax: signature.convention == Convention::Fastcall,
        vectors: 0,
        stack: 0,
        reason: None,
    };
    let (mut parts, first_word) = (Vec::new(), &mut || frame.word(Word::ResultAddress).0);
    let mut placement = registers::place_result(target, signature, &mut parts, first_word)?;
    for param in &signature.params {
        placement.params.push(frame.argument(param, &mut parts)?);
    }
    let is_pushed_sret =
        |first: &WireParam| matches!(first.role, Role::Sret { .. }) && !first.attributes.in_reg;
    let pushes_address_last = placement.hidden_result_pointer.is_some()
        || signature.params.first().is_some_and(is_pushed_sret);
    placement.stack_size = frame.stack;
    if signature.convention != Convention::C {
        placement.callee_pops = frame.stack;
    } else if pushes_address_last && !target.is_windows() {
        placement.callee_pops = 4;
        placement.notes.push(rules::CALLEE_POPS_POINTER.with(&[]));
    }
    Ok(placement)
}

/// What decides whether an integer or a pointer may have a register.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Plain,
    InReg,
    ResultAddress,
}

struct Frame<'a> {
    target: &'a Target,
    signature: &'a WireSignature,
    /// The integer registers that are left.
    integers: &'static [&'static [&'static str]],
    /// Under `fastcall`, whether eax is still free.
    has_spare_eax: bool,
    vectors: usize,
    stack: u64,
    /// Why the argument at hand is not where its plan leads one to expect.
    reason: Option<Reason>,
}

impl Frame<'_> {
    fn argument<'a>(
        &mut self,
        param: &'a WireParam,
        parts: &mut Vec<Part<'a>>,
    ) -> Result<Placed, Unplaceable> {
        self.reason = None;
        let pieces = match (&param.role, &param.ty) {
            (Role::Other(name), _) => return Err(not_c(name)),
            (Role::Nest, _) => vec![Piece::new(0, 4, Location::Register(self.static_chain()?), 4)],
            (Role::Byval { ty, .. }, _) if self.keeps_whole(ty) => {
                return Err(Unplaceable(format!("LLVM cannot compile `byval({ty})` for x86")));
            }
            (Role::Byval { ty, align }, _) => vec![self.copy(ty, *align)],
            (Role::InAlloca { ty }, _) => vec![self.copy(ty, 4)],
            (_, ty) if self.keeps_whole(ty) => {
                let (location, capacity) = self.push(16, 16);
                vec![Piece::new(0, 16, location, capacity)]
            }
            _ => {
                registers::cut_argument(self.target, &param.ty, parts)?;
                self.pieces(param, parts)
            }
        };
        legalize::check_area(self.stack)?;
        Ok(Placed { pieces, reason: self.reason.take() })
    }

    /// Whether the type's four words stay together, in an aligned slot.
    fn keeps_whole(&self, ty: &Wire) -> bool {
        matches!(ty, Wire::Int(128) | Wire::Float(FloatFormat::Quad))
            && matches!(self.signature.convention, Convention::C | Convention::Stdcall)
    }

    fn static_chain(&mut self) -> Result<&'static str, Unplaceable> {
        match (self.signature.convention, self.integers.split_last()) {
            (Convention::Fastcall, _) if std::mem::take(&mut self.has_spare_eax) => Ok("eax"),
            (Convention::C | Convention::Stdcall, Some((_, rest))) => {
                self.integers = rest;
                Ok("ecx")
            }
            _ => Err(Unplaceable("no register is left for the `nest` parameter".to_owned())),
        }
    }

    fn copy(&mut self, ty: &Wire, align: u64) -> Piece {
        let size = self.target.data_layout().size(ty);
        // `thiscall` hands out ecx before it asks what a pointer stands for.
        if self.signature.convention == Convention::Thiscall && !self.integers.is_empty() {
            return by_address(0, size, self.word(Word::Plain));
        }
        let (location, capacity) = self.push(size, align);
        Piece::new(0, size, location, capacity)
    }

    fn pieces(&mut self, param: &WireParam, parts: &[Part<'_>]) -> Vec<Piece> {
        let mut pieces: Vec<_> = parts.iter().map(|part| part.at(self.take(param, part))).collect();
        // `fastcall` puts a narrow integer in cl or cx, and leaves the rest of the register alone.
        let is_unwidened = self.signature.convention == Convention::Fastcall
            && pieces.iter().any(|piece| matches!(piece.location, Location::Register(_)));
        let least = if is_unwidened { 8 } else { 32 };
        legalize::extend(&mut pieces, legalize::extension(param, least, 32));
        self.reason = scattered(parts).or(self.reason.take());
        pieces
    }

    fn take(&mut self, param: &WireParam, part: &Part<'_>) -> (Location, u64) {
        let (target, in_reg) = (self.target, param.attributes.in_reg);
        if in_reg && matches!(part.unit, Unit::Float(_)) && !matches!(part.leaf, Wire::Vector(..)) {
            self.reason = Some(rules::FLOAT_IN_REG.with(&[]));
        }
        let is_narrow = part.size <= 2 && !matches!(part.leaf, Wire::Int(17..));
        let has_third = self.has_spare_eax && !self.signature.variadic;
        let (width, size, align) = match part.unit {
            // With no ellipsis, `fastcall` has a third register for what fits in al or ax.
            Unit::Integer if in_reg && is_narrow && self.integers.is_empty() && has_third => {
                self.has_spare_eax = false;
                return (Location::Register("eax"), 4);
            }
            Unit::Integer if in_reg && self.signature.convention != Convention::Thiscall => {
                return self.word(Word::InReg);
            }
            Unit::Integer if matches!(param.role, Role::Sret { .. }) => {
                return self.word(Word::ResultAddress);
            }
            Unit::Integer => return self.word(Word::Plain),
            Unit::Float(FloatFormat::X87) => {
                let layout = target.data_layout().layout(&Wire::Float(FloatFormat::X87));
                (None, layout.size, layout.align)
            }
            Unit::Float(_) => ((in_reg && target.simd() >= Simd::Sse2).then_some(16), part.size, 4),
            Unit::Vector(size) if self.signature.variadic && target.is_msvc() => {
                (Some(size), size, 4)
            }
            Unit::Vector(size) => (Some(size), size, size),
        };
        match width.filter(|_| self.vectors < VECTORS.registers.len()) {
            Some(_) if self.signature.variadic => {
                self.reason = Some(rules::NO_VARIADIC_REGISTERS.with(&[]));
            }
            Some(width) => {
                self.vectors += 1;
                return vector_register(self.vectors - 1, width);
            }
            None => {}
        }
        self.push(size, align)
    }

    fn word(&mut self, word: Word) -> (Location, u64) {
        let may_have_register = match self.signature.convention {
            Convention::Thiscall => {
                word != Word::ResultAddress || self.target.is_windows() && !self.target.is_msvc()
            }
            Convention::Fastcall => word == Word::InReg,
            _ if word == Word::InReg && self.signature.variadic => {
                self.reason = Some(rules::NO_VARIADIC_REGISTERS.with(&[]));
                false
            }
            _ => word == Word::InReg,
        };
        let Some((register, rest)) = self.integers.split_first().filter(|_| may_have_register)
        else {
            return self.push(4, 4);
        };
        if self.signature.convention == Convention::Thiscall {
            self.reason = Some(rules::THIS_IN_ECX.with(&[]));
        }
        self.integers = rest;
        (Location::Register(register[0]), 4)
    }

    fn push(&mut self, size: u64, align: u64) -> (Location, u64) {
        let offset = self.stack.next_multiple_of(align.max(4));
        if offset > self.stack {
            self.reason = Some(rules::ALIGNED_ON_STACK.with(&[align]));
        }
        let capacity = size.max(4).next_multiple_of(4);
        self.stack = offset + capacity;
        (Location::Stack(offset), capacity)
    }
}
