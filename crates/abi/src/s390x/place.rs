//! Gives each part of a wire signature its register or parameter slot, as LLVM 22 does.

use super::{PARAMETERS, has_vector_abi, is_soft_float};
use crate::legalize::{
    self, DEMOTED, Lanes, Legal, Part, Unit, VectorFate, by_address, leaves, not_c, scattered,
};
use crate::{
    Bank, Convention, FloatFormat, Location, Piece, Placed, Placement, Reason, Role, Rule, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

const GENERAL: [&[&str]; 5] = [&["r2"], &["r3"], &["r4"], &["r5"], &["r6"]];
const FLOAT: [&[&str]; 4] = [&["f0"], &["f2"], &["f4"], &["f6"]];
const VECTOR: [&[&str]; 8] =
    [&["v24"], &["v26"], &["v28"], &["v30"], &["v25"], &["v27"], &["v29"], &["v31"]];
const BANKS: [Bank; 3] = [
    Bank { name: "general", registers: &GENERAL },
    Bank { name: "floating-point", registers: &FLOAT },
    Bank { name: "vector", registers: &VECTOR },
];

const SLOT: u64 = 8;
/// The back chain and the register save area, which lie below the parameter area.
const SAVE_AREA: u64 = 160;

const NO_REGISTER: Rule = Rule::new("but no register for it is left", PARAMETERS);
const RIGHT_ALIGNED: Rule = Rule::new(
    "but no such register is left, and it lies at the end of the slot at +{0}",
    PARAMETERS,
);
const UNNAMED_VECTOR: Rule = Rule::new("but a vector for the ellipsis never takes one", PARAMETERS);
const BY_REFERENCE: Rule = Rule::new("LLVM passes a value of over 8 bytes by reference", "LLVM");
const NO_COPY: Rule =
    Rule::new("LLVM ignores `byval` on this target, and passes the pointer with no copy", "LLVM");
const SAVED: Rule = Rule::new(
    "the parameter area starts at 160, above the area where the callee may save registers",
    "s390x ELF ABI, 1.2.2 The Stack Frame",
);

const LEGAL: Legal = Legal { word: 8, float, vector };

pub(super) fn banks(target: &Target, _: Convention) -> &'static [Bank] {
    &BANKS[..1 + usize::from(!is_soft_float(target)) + usize::from(has_vector_abi(target))]
}

fn float(target: &Target, format: FloatFormat) -> Option<Unit> {
    match format {
        FloatFormat::BFloat | FloatFormat::X87 | FloatFormat::DoubleDouble => None,
        _ if is_soft_float(target) => Some(Unit::Integer),
        _ => Some(Unit::Float(format)),
    }
}

fn vector(target: &Target, lanes: Lanes<'_>) -> VectorFate {
    match lanes {
        Lanes { element: Wire::Float(format), .. } if float(target, *format).is_none() => {
            VectorFate::NotModelled
        }
        _ if !has_vector_abi(target) => VectorFate::Lanes,
        // On the stack, LLVM keeps only the first 8 bytes of these.
        Lanes { count: 2.., element: Wire::Pointer { .. }, .. } => VectorFate::NotModelled,
        Lanes { count: 1, size: 16, .. } => VectorFate::Registers(16),
        Lanes { size: 16.., .. } => VectorFate::Lanes,
        Lanes { count: ..8, .. } if lanes.are_16_bit_floats() => VectorFate::Registers(16),
        _ => lanes.in_registers(16),
    }
}

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let mut placement = Placement { reserved: SAVE_AREA, ..Placement::default() };
    let mut frame = Frame::new(target);
    if let Some(result) = &signature.result {
        match in_result_registers(target, result)? {
            Some(placed) => placement.result = placed,
            None => {
                placement.hidden_result_pointer = Some(frame.address().0);
                placement.result.reason = Some(DEMOTED.with(&[]));
            }
        }
    }
    let named = legalize::named(target, signature)?;
    for (index, param) in signature.params.iter().enumerate() {
        frame.is_unnamed = index >= named;
        placement.params.push(frame.argument(param)?);
    }
    placement.stack_size = frame.stack;
    if frame.stack > SAVE_AREA {
        placement.notes.push(SAVED.with(&[]));
    }
    Ok(placement)
}

/// Absent if LLVM returns the value through memory.
fn in_result_registers(target: &Target, result: &WireParam) -> Result<Option<Placed>, Unplaceable> {
    let parts = LEGAL.result(target, &result.ty)?;
    let is_too_wide = |part: &Part<'_>| match (part.unit, part.leaf) {
        (Unit::Integer, Wire::Int(65..)) => true,
        (Unit::Integer, Wire::Vector(_, lane)) => {
            has_vector_abi(target) && matches!(**lane, Wire::Int(65..))
        }
        (unit, _) => unit == Unit::Float(FloatFormat::Quad),
    };
    let mut frame = Frame::new(target);
    let mut pieces: Vec<_> = parts.iter().map(|part| frame.take(part)).collect();
    // r6 is preserved across calls, and carries no result.
    if parts.iter().any(is_too_wide) || frame.stack > SAVE_AREA || frame.used[0] == GENERAL.len() {
        return Ok(None);
    }
    legalize::extend(&mut pieces, legalize::extension(result, 64, 64));
    Ok(Some(Placed { pieces, reason: scattered(&parts) }))
}

struct Frame<'a> {
    target: &'a Target,
    /// How many registers of each bank are taken.
    used: [usize; 3],
    stack: u64,
    /// Whether the argument at hand is one for the ellipsis.
    is_unnamed: bool,
    /// Why it is not simply in the next register of its kind.
    reason: Option<Reason>,
}

impl<'a> Frame<'a> {
    fn new(target: &'a Target) -> Self {
        Self { target, used: [0; 3], stack: SAVE_AREA, is_unnamed: false, reason: None }
    }

    fn argument(&mut self, param: &WireParam) -> Result<Placed, Unplaceable> {
        let mut pieces = Vec::new();
        match &param.role {
            Role::Other(name) => return Err(not_c(name)),
            Role::InAlloca { .. } => return Err(not_c("inalloca")),
            Role::Byval { ty, .. } => {
                pieces.push(by_address(0, self.target.data_layout().size(ty), self.address()));
                self.reason = Some(NO_COPY.with(&[]));
            }
            _ => {
                let parts = LEGAL.argument(self.target, &param.ty)?;
                for leaf in leaves(&parts) {
                    self.leaf(leaf, &mut pieces)?;
                }
                legalize::extend(&mut pieces, legalize::extension(param, 64, 64));
                if pieces.len() > 1 {
                    self.reason = scattered(&parts).or(self.reason.take());
                }
            }
        }
        Ok(Placed { pieces, reason: self.reason.take() })
    }

    fn leaf(&mut self, parts: &[Part<'_>], pieces: &mut Vec<Piece>) -> Result<(), Unplaceable> {
        let first = &parts[0];
        let is_several_words = first.unit == Unit::Integer && first.size == SLOT && parts.len() > 1;
        if !is_several_words && first.unit != Unit::Float(FloatFormat::Quad) {
            pieces.extend(parts.iter().map(|part| self.take(part)));
            return Ok(());
        }
        let bits = self.target.data_layout().bits(first.leaf);
        // LLVM pads an integer to a multiple of its widest, which the vector facility doubles.
        let is_integer = matches!(first.leaf, Wire::Int(_));
        if !bits.is_multiple_of(if is_integer && has_vector_abi(self.target) { 128 } else { 64 }) {
            return Err(Unplaceable(format!(
                "LLVM passes a copy of `{}` whose bytes are not those of the value",
                first.leaf
            )));
        }
        pieces.push(by_address(first.offset, bits / 8, self.address()));
        self.reason = Some(BY_REFERENCE.with(&[]));
        Ok(())
    }

    fn address(&mut self) -> (Location, u64) {
        let leaf = &Wire::POINTER;
        let part = Part { unit: Unit::Integer, offset: 0, size: SLOT, leaf, starts_leaf: true };
        (self.take(&part).location, SLOT)
    }

    fn take(&mut self, part: &Part<'_>) -> Piece {
        let (bank, width) = match part.unit {
            Unit::Integer => (0, SLOT),
            Unit::Float(_) => (1, SLOT),
            Unit::Vector(width) => (2, width),
        };
        let is_vector = width > SLOT;
        let is_barred = is_vector && self.is_unnamed;
        if let Some(names) = BANKS[bank].registers.get(self.used[bank]).filter(|_| !is_barred) {
            self.used[bank] += 1;
            return part.at((Location::Register(names[0]), width));
        }
        // A short vector takes one slot, and lies at its start.
        let (slot, capacity) = (self.stack, part.size.next_multiple_of(SLOT));
        let padding = if is_vector { 0 } else { capacity - part.size };
        self.stack += capacity;
        self.reason.get_or_insert(match padding {
            _ if is_barred => UNNAMED_VECTOR.with(&[]),
            0 => NO_REGISTER.with(&[]),
            _ => RIGHT_ALIGNED.with(&[slot]),
        });
        part.at((Location::Stack(slot + padding), capacity))
    }
}
