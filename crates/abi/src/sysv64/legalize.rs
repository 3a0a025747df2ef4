//! Cuts a wire type into the parts that LLVM's x86 back end gives one register each.

use crate::{FloatFormat, Simd, Target, Unplaceable, Wire};

/// A naive `[100000 x i8]` has a part for each element, and nobody wants to see them.
pub(super) const MAX_PARTS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Integer,
    Float(FloatFormat),
    /// A vector register of this many bytes.
    Vector(u64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub unit: Unit,
    pub offset: u64,
    pub size: u64,
}

/// Appends the parts of `wire`. It stops early once there are more than [`MAX_PARTS`].
pub(super) fn legalize(
    target: &Target,
    wire: &Wire,
    offset: u64,
    parts: &mut Vec<Part>,
) -> Result<(), Unplaceable> {
    let layout = target.data_layout();
    let size = layout.store_size(wire);
    let missing =
        |what| Err(Unplaceable(format!("`{wire}` needs {what}, which the options turn off")));
    match wire {
        _ if size == 0 || parts.len() > MAX_PARTS => {}
        Wire::Int(_) | Wire::Pointer { .. } => cut(Unit::Integer, 8, offset, size, parts),
        Wire::Float(FloatFormat::DoubleDouble) => {
            return Err(Unplaceable(format!("x86-64 has no `{wire}`")));
        }
        Wire::Float(FloatFormat::X87) if !target.has_x87() => return missing("the x87 registers"),
        Wire::Float(format @ FloatFormat::X87) => {
            parts.push(Part { unit: Unit::Float(*format), offset, size })
        }
        Wire::Float(_) | Wire::Vector(..) if target.simd() < Simd::Sse2 => return missing("SSE2"),
        Wire::Float(format) => parts.push(Part { unit: Unit::Float(*format), offset, size }),
        Wire::Vector(count, element) => {
            vector(target, wire, (*count).into(), element, offset, parts)?
        }
        Wire::Array(count, element) => {
            each(target, *count, element, layout.size(element), offset, parts)?
        }
        Wire::Struct(body) => {
            for (field, at) in body.fields.iter().zip(&body.offsets) {
                legalize(target, field, offset + at, parts)?;
            }
        }
    }
    Ok(())
}

fn cut(unit: Unit, width: u64, offset: u64, size: u64, parts: &mut Vec<Part>) {
    let starts = (0..size).step_by(width as usize).take(MAX_PARTS + 1);
    parts.extend(starts.map(|at| Part { unit, offset: offset + at, size: width.min(size - at) }));
}

fn each(
    target: &Target,
    count: u64,
    element: &Wire,
    stride: u64,
    offset: u64,
    parts: &mut Vec<Part>,
) -> Result<(), Unplaceable> {
    (0..count.min(MAX_PARTS as u64 + 1))
        .try_for_each(|index| legalize(target, element, offset + index * stride, parts))
}

fn vector(
    target: &Target,
    wire: &Wire,
    count: u64,
    element: &Wire,
    offset: u64,
    parts: &mut Vec<Part>,
) -> Result<(), Unplaceable> {
    let bits = target.data_layout().bits(element);
    if bits < 8 || !(bits.is_power_of_two() || bits == 80) {
        return Err(Unplaceable(format!(
            "LLVM widens each lane of `{wire}` on its own, so its bytes do not travel as they are"
        )));
    }
    let (stride, widest) = (bits / 8, target.vector_register_size());
    let size = count * stride;
    let widened = size.next_power_of_two().max(16);
    let is_vector = match count {
        _ if bits > 64 => false,
        ..8 if bits == 16 && matches!(element, Wire::Float(_)) => true,
        1 => false,
        // An odd count is rounded up just once, and that has to give a register's size exactly.
        _ => count.is_power_of_two() || (16..=widest).contains(&size.next_power_of_two()),
    };
    if is_vector {
        let width = widened.min(widest);
        cut(Unit::Vector(width), width, offset, size, parts);
        return Ok(());
    }
    each(target, count, element, stride, offset, parts)
}
