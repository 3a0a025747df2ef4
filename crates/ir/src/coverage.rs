//! Refuses a plan whose wire values would leave some of a value's members behind.

use std::ops::Range;

use eightbyte_report::plan;

use crate::passing::{Passing, Piece};
use crate::shapes::{Shape, Unsized};
use crate::syntax::Type;
use crate::translate::Translator;

/// The smallest pointers that a module with no data layout is taken to have, in bytes.
const SMALLEST_POINTER: u64 = 4;

impl Translator<'_> {
    /// What lies before the first piece is left out on purpose, and so is the rest of a value
    /// whose `size` the plan states.
    pub fn check_nothing_is_lost(
        &mut self,
        plan: &plan::Value,
        value: Shape,
        passing: &Passing,
    ) -> Result<(), Unsized> {
        let pieces = passing.pieces();
        let Some(start) = pieces.iter().map(|piece| piece.offset).min() else { return Ok(()) };
        let (ty, size) = (self.shapes.types.text(value.ty), value.store_size);
        let cause = match plan.size {
            Some(stated) if stated < size && !self.shapes.is_guessed => {
                format!("`size` is {stated}, and `{ty}` has {size} bytes")
            }
            Some(_) => return Ok(()),
            None if start >= size.max(1) => {
                format!("the offset {start} is outside `{ty}`, which has {size} bytes")
            }
            None if self.is_carried(value, pieces, start) => return Ok(()),
            None => format!(
                "some bytes of `{ty}` would not travel; if they are padding, add `\"size\": {size}`"
            ),
        };
        Err(cause.into())
    }

    fn is_carried(&self, value: Shape, pieces: &[Piece], start: u64) -> bool {
        let carried = pieces.iter().flat_map(|piece| self.bytes(piece.shape, piece.offset));
        if self.shapes.is_guessed {
            let room = pieces.iter().map(|piece| piece.offset + piece.shape.store_size).max();
            return room.unwrap_or(0) >= self.least_size(value);
        }
        let carried: Vec<_> = carried.collect();
        let is_covered = |member: Range<u64>| {
            let mut at = member.start.max(start);
            while at < member.end {
                let Some(range) = carried.iter().find(|range| range.contains(&at)) else {
                    return false;
                };
                at = range.end;
            }
            true
        };
        match value.is_aggregate && !value.is_separable() {
            // Its tail padding is shorter than its alignment.
            true => is_covered(0..(value.size + 1).saturating_sub(value.align)),
            false => self.bytes(value, 0).into_iter().all(is_covered),
        }
    }

    /// The bytes of each member of a value that lies at `start`.
    fn bytes(&self, shape: Shape, start: u64) -> Vec<Range<u64>> {
        if !shape.is_separable() {
            return std::iter::once(start..start + shape.store_size).collect();
        }
        let leaves = self.shapes.leaves(shape).into_iter();
        leaves
            .map(|leaf| start + leaf.offset..start + leaf.offset + leaf.shape.store_size)
            .collect()
    }

    /// The size of a value under the tightest data layout.
    fn least_size(&self, value: Shape) -> u64 {
        if value.is_aggregate && !value.is_separable() {
            return value.leaves;
        }
        let size = |shape: Shape| match self.shapes.types.get(shape.ty) {
            Type::Pointer { .. } => SMALLEST_POINTER,
            _ => shape.store_size,
        };
        self.shapes.leaves(value).iter().map(|leaf| size(leaf.shape)).sum()
    }
}
