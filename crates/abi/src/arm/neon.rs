//! Vectors, which Arm and AArch64 both keep in registers of 8 or 16 bytes.

use crate::legalize::{self, Lanes, Part, Unit, VectorFate};
use crate::members::CLANG;
use crate::{Holding, Location, Passing, Piece, Reason, Reasons, Rule, TypeId, Types, Wire};

pub(crate) const SMALL_VECTOR: Rule = Rule::new(
    "the standard has no vectors of {0 byte}, and clang passes this one as an integer",
    CLANG,
);
const ODD_VECTOR: Rule = Rule::new(
    "the vector registers have no such lanes, and clang passes its {0 byte} as a vector of `int`",
    CLANG,
);
const LARGE_VECTOR: Rule = Rule::new(
    "the standard has no vectors of {0 byte}, and clang passes a pointer to a copy",
    CLANG,
);
const WIDENED: Rule = Rule::new("LLVM widens each lane until they fill 8 bytes", "LLVM");

/// How clang passes a vector that it does not trust the back end with.
pub(crate) fn as_integers(types: &Types, ty: TypeId, why: &mut Reasons) -> Passing {
    let size = types.size(ty);
    let (rule, passing) = match size {
        ..=4 => (&SMALL_VECTOR, Passing::direct(Wire::Int(32))),
        8 | 16 => (&ODD_VECTOR, Passing::direct(Wire::vector(size as u32 / 4, Wire::Int(32)))),
        _ => (&LARGE_VECTOR, types.byref(ty)),
    };
    why.note(rule.with(&[size]));
    passing
}

/// What LLVM does with a vector of several lanes. An odd count is rounded up just once, and that
/// has to give a register's size exactly.
pub(crate) fn fate(lanes: Lanes<'_>) -> VectorFate {
    let rounded = (lanes.count * lanes.size).next_power_of_two();
    if lanes.size <= 8 && (lanes.count.is_power_of_two() || matches!(rounded, 8 | 16)) {
        VectorFate::Registers(rounded.clamp(8, 16))
    } else {
        VectorFate::Lanes
    }
}

fn is_widened(part: &Part<'_>) -> bool {
    matches!(part.leaf, Wire::Vector(2.., lane) if matches!(**lane, Wire::Int(_)))
        && matches!(part.unit, Unit::Vector(_))
        && part.size <= 4
}

pub(crate) fn piece(part: &Part<'_>, place: (Location, u64)) -> Piece {
    let holding = if is_widened(part) { Holding::Converted } else { Holding::Bytes };
    Piece { holding, ..part.at(place) }
}

/// Why a vector does not lie in one place as it lies in memory, if it does not.
pub(crate) fn reshaped(parts: &[Part<'_>]) -> Option<Reason> {
    parts.iter().any(is_widened).then(|| WIDENED.with(&[])).or_else(|| legalize::scattered(parts))
}
