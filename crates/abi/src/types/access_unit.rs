//! The integers that hold bit-fields in a struct's IR type.
//!
//! They matter to the convention because clang takes an eightbyte's wire type from the IR type:
//! `struct { char a : 4; }` travels as `i8`.

use super::memory::bytes;
use super::{Layout, RecordBody, Types};
use crate::Wire;

/// Bit-fields that share bytes, so that no unit can end among them.
struct Run {
    start: u64,
    end: u64,
    /// Where the next storage starts: how far a unit may grow past `end`.
    limit: u64,
    /// An ordinary member, a zero-width bit-field or the record's end comes next.
    last: bool,
}

/// Each unit with its byte offset. None may reach past `end`.
pub(super) fn access_units(types: &Types, body: &RecordBody, end: u64) -> Vec<(u64, Wire)> {
    if types.has_microsoft_bit_fields(&body.def) {
        return declared_units(types, body);
    }
    let runs = runs(types, body, end);
    let mut units = Vec::new();
    let mut rest = &runs[..];
    while let Some(first) = rest.first() {
        let (count, wire) = best_unit(types, body, rest);
        units.push((first.start, wire));
        rest = &rest[count..];
    }
    units
}

/// The unit that starts with the first run, and how many runs it takes in: as many as fit a
/// register.
fn best_unit(types: &Types, body: &RecordBody, runs: &[Run]) -> (usize, Wire) {
    let (target, start) = (types.target(), runs[0].start);
    // If no integer fits before the next storage, the run is held as plain bytes.
    let mut best = (1, bytes(runs[0].end - start));
    for (count, run) in (1..).zip(runs) {
        let span = run.end - start;
        if count > 1 && span > target.word_size() {
            break;
        }
        let Layout { size, align } = target.data_layout().layout(&Wire::Int(span as u32 * 8));
        let is_aligned = align <= body.layout.align && start.is_multiple_of(align);
        let is_cheap = is_aligned || target.has_cheap_unaligned_access();
        if if is_cheap { start + size <= run.limit } else { count == 1 && size == span } {
            best = (count, Wire::Int(size as u32 * 8));
        }
        if run.last || !is_cheap {
            break;
        }
    }
    best
}

/// With Microsoft's bit-fields, each unit has its first bit-field's type.
fn declared_units(types: &Types, body: &RecordBody) -> Vec<(u64, Wire)> {
    let mut units = Vec::new();
    let mut end_bits = 0;
    for (field, bits) in body.fields() {
        if field.bit_width.is_none_or(|width| width == 0) {
            end_bits = 0;
        } else if bits >= end_bits {
            end_bits = bits + types.size(field.ty) * 8;
            units.push((bits / 8, types.memory_type(field.ty).clone()));
        }
    }
    units
}

fn runs(types: &Types, body: &RecordBody, limit: u64) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut awaiting_limit = false;
    for (field, bits) in body.fields() {
        let width = field.bit_width.map_or(0, u64::from);
        let end = (bits + width).div_ceil(8);
        if let Some(run) = runs.last_mut().filter(|_| awaiting_limit) {
            if bits % 8 != 0 {
                run.end = end;
                continue;
            }
            run.last |= width == 0;
            if !types.is_hollow(field) {
                run.limit = bits / 8;
                awaiting_limit = false;
            }
        }
        if width > 0 {
            runs.push(Run { start: bits / 8, end, limit, last: false });
            awaiting_limit = true;
        }
    }
    runs
}
