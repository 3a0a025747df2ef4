//! Gives each part of a wire signature its register or stack slot, as LLVM 22 does.
//!
//! LLVM knows an aggregate by its being an array, whose leaves it packs in the parameter save area.

use super::{PARAMETERS, SAVE_AREA};
use crate::legalize::{self, DEMOTED, Legal, Part, Unit, VectorFate};
use crate::{
    Bank, FloatFormat, Holding, Location, Piece, Placed, Placement, Reason, Role, Rule, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

const GENERAL: [&[&str]; 8] =
    [&["r3"], &["r4"], &["r5"], &["r6"], &["r7"], &["r8"], &["r9"], &["r10"]];
#[rustfmt::skip]
const FLOATING: [&[&str]; 13] = [
    &["f1"], &["f2"], &["f3"], &["f4"], &["f5"], &["f6"], &["f7"], &["f8"], &["f9"], &["f10"],
    &["f11"], &["f12"], &["f13"],
];
#[rustfmt::skip]
const VECTOR: [&[&str]; 12] = [
    &["v2"], &["v3"], &["v4"], &["v5"], &["v6"], &["v7"], &["v8"], &["v9"], &["v10"], &["v11"],
    &["v12"], &["v13"],
];
pub(super) const BANKS: [Bank; 3] = [
    Bank { name: "general-purpose", registers: &GENERAL },
    Bank { name: "floating-point", registers: &FLOATING },
    Bank { name: "vector", registers: &VECTOR },
];
/// How many of each bank carry a result.
const RESULT_REGISTERS: [usize; 3] = [4, 8, 8];

/// The parameter save area follows the back chain and the saved CR, LR and TOC pointer.
const AREA_START: u64 = 32;
/// The bytes of it that travel in general-purpose registers.
const IN_REGISTERS: u64 = 64;

const SKIPPED: Rule = Rule::new(
    "earlier arguments in floating-point or vector registers make it skip {0 general-purpose register}",
    PARAMETERS,
);
const QUADWORD: Rule = Rule::new(
    "a value that is aligned to 16 bytes starts at an even doubleword, which leaves r{0} unused",
    SAVE_AREA,
);
const SPLIT: Rule = Rule::new(
    "r10 is the last register, and the rest of it lies in the parameter save area",
    PARAMETERS,
);
const IN_MEMORY: Rule = Rule::new(
    "the arguments before it, in whatever registers, fill the eight doublewords that r3 to r10 \
     stand for",
    SAVE_AREA,
);
const NO_FLOATING: Rule =
    Rule::new("once f1 to f13 are taken, a float goes where an integer would", PARAMETERS);
const NO_VECTOR: Rule = Rule::new("v2 to v13 are taken", PARAMETERS);
const UNNAMED: Rule = Rule::new(
    "an argument for the ellipsis goes where an integer would, whatever its type",
    PARAMETERS,
);
const HAS_AREA: Rule = Rule::new(
    "the caller provides a parameter save area from +32 on, with a doubleword for each of r3 to r10",
    SAVE_AREA,
);

const LEGAL: Legal = Legal {
    word: 8,
    float: |target, format| match format {
        FloatFormat::BFloat | FloatFormat::X87 => None,
        FloatFormat::Half => Some(Unit::Integer),
        FloatFormat::Quad => target.has_feature("vsx").then_some(Unit::Vector(16)),
        _ => target.has_feature("hard-float").then_some(Unit::Float(format)),
    },
    vector: |target, lanes| match (lanes.count, lanes.element) {
        (_, Wire::Float(FloatFormat::Half | FloatFormat::BFloat | FloatFormat::DoubleDouble)) => {
            VectorFate::NotModelled
        }
        _ if !target.has_feature("vsx") || !target.has_feature("altivec") => {
            VectorFate::NotModelled
        }
        (_, Wire::Int(128)) => VectorFate::Registers(16),
        (1, _) | (_, Wire::Int(129..) | Wire::Float(FloatFormat::Quad)) => VectorFate::Lanes,
        _ => lanes.in_registers(16),
    },
};

/// Cuts each number in the IBM extended precision format into its two doubles.
fn halved<'a>(parts: &[Part<'a>]) -> Vec<Part<'a>> {
    let mut cut = Vec::with_capacity(parts.len());
    for &part in parts {
        if part.unit == Unit::Float(FloatFormat::DoubleDouble) {
            let high = Part { unit: Unit::Float(FloatFormat::Double), size: 8, ..part };
            cut.extend([high, Part { offset: part.offset + 8, starts_leaf: false, ..high }]);
        } else {
            cut.push(part);
        }
    }
    cut
}

/// An index into [`BANKS`].
fn bank(part: &Part<'_>) -> usize {
    match part.unit {
        Unit::Integer => 0,
        Unit::Float(_) => 1,
        Unit::Vector(_) => 2,
    }
}

/// A floating-point register holds a `float` in the format of a `double`.
fn in_register(part: &Part<'_>, number: usize) -> Option<Piece> {
    let name = BANKS[bank(part)].registers.get(number)?[0];
    let is_single = part.unit == Unit::Float(FloatFormat::Single);
    let holding = if is_single { Holding::Converted } else { Holding::Bytes };
    let capacity = if matches!(part.unit, Unit::Vector(_)) { 16 } else { 8 };
    Some(Piece { holding, ..part.at((Location::Register(name), capacity)) })
}

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let mut placement = Placement::default();
    let mut frame = Frame::default();
    if let Some(result) = &signature.result {
        match in_result_registers(result, &LEGAL.result(target, &result.ty)?) {
            Some(placed) => placement.result = placed,
            None => {
                placement.result.reason = Some(DEMOTED.with(&[]));
                placement.hidden_result_pointer = Some(Location::Register(GENERAL[0][0]));
                frame.offset = 8;
            }
        }
    }
    for (index, param) in signature.params.iter().enumerate() {
        frame.is_unnamed = signature.variadic && index >= signature.fixed;
        match &param.role {
            Role::Nest => frame.pieces.push(Piece::new(0, 8, Location::Register("r11"), 8)),
            Role::Other(name) => return Err(legalize::not_c(name)),
            Role::InAlloca { .. } => return Err(legalize::not_c("inalloca")),
            Role::Byval { ty, align } => {
                let size = target.data_layout().size(ty);
                // LLVM aligns an array by its leaves, and here sees only the pointer.
                frame.align(if matches!(ty, Wire::Array(..)) { 8 } else { (*align).max(8) });
                frame.bytes(0, size, size.next_multiple_of(8));
            }
            _ => frame.argument(target, param)?,
        }
        legalize::check_area(frame.offset)?;
        let mut pieces = std::mem::take(&mut frame.pieces);
        legalize::extend(&mut pieces, legalize::extension(param, 64, 64));
        placement.params.push(Placed { pieces, reason: frame.why.take() });
    }
    if frame.uses_memory && frame.is_undercounted {
        let cause = "LLVM 22 reserves too little stack for a call with an array of narrow integers";
        return Err(Unplaceable(cause.to_owned()));
    }
    if signature.variadic || frame.uses_memory {
        placement.reserved = AREA_START + IN_REGISTERS;
        placement.stack_size = AREA_START + frame.offset.max(IN_REGISTERS);
        placement.notes.push(HAS_AREA.with(&[]));
    }
    Ok(placement)
}

/// Nothing if the parts do not all fit, in which case LLVM returns the value through memory.
fn in_result_registers(result: &WireParam, parts: &[Part<'_>]) -> Option<Placed> {
    let mut next = RESULT_REGISTERS.map(|count| 0..count);
    let piece = |part: &Part<'_>| in_register(part, next[bank(part)].next()?);
    let mut pieces = halved(parts).iter().map(piece).collect::<Option<Vec<_>>>()?;
    legalize::extend(&mut pieces, legalize::extension(result, 64, 64));
    Some(Placed { pieces, reason: legalize::scattered(parts) })
}

/// What the arguments so far have used.
#[derive(Default)]
struct Frame {
    /// Into the parameter save area.
    offset: u64,
    /// The next register of each bank but the first, which follows from `offset`.
    next: [usize; 3],
    /// The bytes that have been skipped since a general-purpose register was last used.
    skipped: u64,
    uses_memory: bool,
    /// An array's integer has taken a doubleword, for which LLVM reserves just 4 bytes.
    is_undercounted: bool,
    /// The argument in hand, and the first reason for it.
    is_unnamed: bool,
    pieces: Vec<Piece>,
    why: Option<Reason>,
}

impl Frame {
    fn note(&mut self, reason: impl Into<Reason>) {
        self.why.get_or_insert(reason.into());
    }

    fn argument(&mut self, target: &Target, param: &WireParam) -> Result<(), Unplaceable> {
        let parts = LEGAL.argument(target, &param.ty)?;
        self.why = legalize::scattered(&parts);
        let (parts, is_packed) = (halved(&parts), matches!(param.ty, Wire::Array(..)));
        if is_packed && !can_pack(&parts) {
            return Err(Unplaceable(format!(
                "where LLVM puts an array of unlike or cut leaves, such as `{}`, is not modelled",
                param.ty
            )));
        }
        for part in &parts {
            let slot = match part.unit {
                Unit::Vector(size) => size,
                Unit::Float(_) if is_packed => part.size,
                _ => 8,
            };
            self.is_undercounted |= is_packed && part.unit == Unit::Integer && part.size <= 4;
            let is_quadword = is_packed && part.starts_leaf && *part.leaf == Wire::Int(128);
            let align = if is_quadword { 16 } else { slot };
            if part.unit == Unit::Integer || !self.in_own_register(part, slot) {
                self.align(align);
                self.part(part, slot);
            }
        }
        self.offset = self.offset.next_multiple_of(8);
        Ok(())
    }

    fn in_own_register(&mut self, part: &Part<'_>, slot: u64) -> bool {
        let next = &mut self.next[bank(part)];
        let Some(piece) = in_register(part, *next).filter(|_| !self.is_unnamed) else {
            self.note(match part.unit {
                _ if self.is_unnamed => &UNNAMED,
                Unit::Float(_) => &NO_FLOATING,
                _ => &NO_VECTOR,
            });
            return false;
        };
        *next += 1;
        let end = self.offset.next_multiple_of(slot) + slot;
        self.skipped += end.div_ceil(8) - self.offset.div_ceil(8);
        self.offset = end;
        self.pieces.push(piece);
        true
    }

    fn align(&mut self, align: u64) {
        if !self.offset.is_multiple_of(align) && self.offset < IN_REGISTERS {
            self.note(QUADWORD.with(&[3 + self.offset / 8]));
        }
        self.offset = self.offset.next_multiple_of(align);
    }

    /// A register holds a whole doubleword of an aggregate, so a `float` in its upper half brings
    /// the one before it along, even if that has a floating-point register too.
    fn part(&mut self, part: &Part<'_>, slot: u64) {
        if self.offset % 8 == 4 && self.offset < IN_REGISTERS {
            self.pieces.pop_if(|last| last.holding == Holding::Bytes);
            self.offset -= 4;
            return self.bytes(part.offset - 4, 8, 8);
        }
        self.bytes(part.offset, part.size, slot);
    }

    /// Lays `size` bytes of the value, from `start` on, into the next `slot` bytes of the area.
    fn bytes(&mut self, start: u64, size: u64, slot: u64) {
        let in_registers = IN_REGISTERS.saturating_sub(self.offset).min(size);
        for at in (0..in_registers).step_by(8) {
            let register = Location::Register(GENERAL[(self.offset + at) as usize / 8][0]);
            self.pieces.push(Piece::new(start + at, (size - at).min(8), register, 8));
        }
        if in_registers > 0 && self.skipped > 0 {
            let skipped = std::mem::take(&mut self.skipped);
            self.note(SKIPPED.with(&[skipped]));
        }
        if in_registers < size {
            self.note(if self.pieces.is_empty() { &IN_MEMORY } else { &SPLIT });
            let location = Location::Stack(AREA_START + self.offset + in_registers);
            let rest = size - in_registers;
            self.pieces.push(Piece::new(start + in_registers, rest, location, slot - in_registers));
            self.uses_memory = true;
        }
        self.offset += slot;
    }
}

/// Whether an array's leaves are all of one type, which LLVM aligns as it does in C's aggregates.
fn can_pack(parts: &[Part<'_>]) -> bool {
    let Some(first) = parts.first() else { return true };
    let is_plain = matches!(first.leaf, Wire::Int(128) | Wire::Float(_))
        || parts.iter().all(|part| part.starts_leaf);
    is_plain && parts.iter().all(|part| part.leaf == first.leaf)
}
