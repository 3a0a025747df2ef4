//! The VFP registers, which overlap, and the IR types that LLVM keeps together in them.

use crate::{DataLayout, FloatFormat, Location, Wire};

/// Each single-precision register, with the wider ones that it is part of.
pub(super) const REGISTERS: [&[&str]; 16] = [
    &["s0", "d0", "q0"],
    &["s1", "d0", "q0"],
    &["s2", "d1", "q0"],
    &["s3", "d1", "q0"],
    &["s4", "d2", "q1"],
    &["s5", "d2", "q1"],
    &["s6", "d3", "q1"],
    &["s7", "d3", "q1"],
    &["s8", "d4", "q2"],
    &["s9", "d4", "q2"],
    &["s10", "d5", "q2"],
    &["s11", "d5", "q2"],
    &["s12", "d6", "q3"],
    &["s13", "d6", "q3"],
    &["s14", "d7", "q3"],
    &["s15", "d7", "q3"],
];

/// One bit for each single-precision register that is taken.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Taken(u16);

impl Taken {
    pub(super) const ALL: Self = Self(u16::MAX);

    /// Takes the lowest run of `count` free registers of `size` bytes. Returns the number of its
    /// first single-precision register.
    pub(super) fn take(&mut self, size: u64, count: u64) -> Option<u64> {
        let (step, length) = (size / 4, size / 4 * count);
        let starts = (0..=16u64.checked_sub(length)?).step_by(step as usize);
        let mut runs = starts.map(|first| (first, (((1u32 << length) - 1) << first) as u16));
        let (first, run) = runs.find(|(_, run)| self.0 & run == 0)?;
        self.0 |= run;
        Some(first)
    }

    pub(super) fn is_all(self) -> bool {
        self.0 == u16::MAX
    }

    /// Whether a register above this single-precision one is taken.
    pub(super) fn reaches_past(self, number: u64) -> bool {
        self.0 >> number > 1
    }
}

/// The register of `size` bytes that starts with this single-precision one.
pub(super) fn register(number: u64, size: u64) -> (Location, u64) {
    (Location::Register(REGISTERS[number as usize][(size / 4).ilog2() as usize]), size)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Float(FloatFormat),
    /// Of this many bits.
    Vector(u64),
}

/// Whether LLVM takes the type for a candidate, or for a composite that was made into words.
pub(super) fn is_block(layout: &DataLayout, wire: &Wire) -> bool {
    matches!(wire, Wire::Array(_, element) if matches!(**element, Wire::Int(_)))
        || members(layout, wire, &mut None).is_some()
}

/// Counts the members of a homogeneous aggregate. An empty part spoils one.
fn members(layout: &DataLayout, wire: &Wire, base: &mut Option<Base>) -> Option<u64> {
    let mut one = |own| (*base.get_or_insert(own) == own).then_some(1);
    let count = match wire {
        Wire::Float(format @ (FloatFormat::Single | FloatFormat::Double)) => {
            one(Base::Float(*format))?
        }
        // To this test a vector of pointers has no size.
        Wire::Vector(_, lane) if matches!(**lane, Wire::Pointer { .. }) => return None,
        Wire::Vector(..) if matches!(layout.bits(wire), 64 | 128) => {
            one(Base::Vector(layout.bits(wire)))?
        }
        Wire::Array(count, element) => members(layout, element, base)?.saturating_mul(*count),
        Wire::Struct(body) => body.fields.iter().try_fold(0, |sum, field| {
            Some(sum + members(layout, field, base)?).filter(|&sum| sum <= 4)
        })?,
        _ => return None,
    };
    Some(count).filter(|count| (1..=4).contains(count))
}
