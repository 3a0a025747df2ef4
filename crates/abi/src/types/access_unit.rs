//! The integers that hold bit-fields in a struct's IR type.
//!
//! They matter to the convention because clang takes an eightbyte's wire type from the IR type:
//! `struct { char a : 4; }` travels as `i8`.

use super::memory::bytes;
use super::{RecordBody, Types};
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

/// A unit takes in further runs only while it fits a register.
const REGISTER_SIZE: u64 = 8;

/// Each unit with its byte offset.
pub(super) fn access_units(types: &Types, body: &RecordBody) -> Vec<(u64, Wire)> {
    let layout = types.target().data_layout();
    let runs = runs(types, body);
    let mut units = Vec::new();
    let mut first = 0;
    while let Some(run) = runs.get(first) {
        // If no integer fits before the next storage, the run is held as plain bytes.
        let mut best = (first, bytes(run.end - run.start));
        for (index, joined) in runs.iter().enumerate().skip(first) {
            let span = joined.end - run.start;
            if index > first && span > REGISTER_SIZE {
                break;
            }
            let size = layout.size(&Wire::Int(span as u32 * 8));
            if run.start + size <= joined.limit {
                best = (index, Wire::Int(size as u32 * 8));
            }
            if joined.last {
                break;
            }
        }
        units.push((run.start, best.1));
        first = best.0 + 1;
    }
    units
}

fn runs(types: &Types, body: &RecordBody) -> Vec<Run> {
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
            runs.push(Run { start: bits / 8, end, limit: body.data_size, last: false });
            awaiting_limit = true;
        }
    }
    runs
}
