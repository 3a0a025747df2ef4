//! Joins the stubs of a large header, which are lowered a batch at a time.
//!
//! They are many times the header's size, and so only one batch's tree is in memory at once.

use eightbyte_report::Mark;

use super::{Outline, preamble};
use crate::rewrite::Lowered;

/// Each batch defines its structs anew, so their number is bounded.
pub(super) fn batch_size(prototypes: usize) -> usize {
    prototypes.div_ceil(32).max(64)
}

/// A guess at the text of the stubs for one value.
const BYTES_PER_VALUE: usize = 640;

#[derive(Default)]
pub(super) struct Joined {
    whole: Lowered,
    /// The declarations of the intrinsics that any batch calls.
    intrinsics: String,
    /// What follows them, which is the same in each batch.
    metadata: String,
}

impl Joined {
    /// The batch has two lines of settings, and then `structs` bytes before its functions.
    pub fn add(&mut self, outline: &Outline, batch: Lowered, structs: usize) {
        let whole = &mut self.whole;
        let settings: usize = batch.text.split_inclusive('\n').take(2).map(str::len).sum();
        if whole.text.is_empty() {
            whole
                .text
                .reserve((outline.value_count().saturating_mul(BYTES_PER_VALUE)).min(1 << 28));
            whole.text.push_str(&batch.text[..settings]);
            preamble::write_structs(outline, &outline.prototypes, &mut whole.text);
        }
        // The stubs of a prototype end with a definition.
        let (start, end) = (settings + structs, batch.text.rfind("\n}\n").map_or(0, |at| at + 3));
        let shift = |at: u32| (at as usize - start + whole.text.len()) as u32;
        let moved = |mark: Mark| Mark { start: shift(mark.start), end: shift(mark.end), ..mark };
        whole.marks.extend(batch.marks.into_iter().map(moved));
        whole.text.push_str(&batch.text[start..end]);
        whole.diagnostics.extend(batch.diagnostics);
        self.metadata.clear();
        for line in batch.text[end..].split_inclusive('\n') {
            if line.starts_with('!') {
                self.metadata.push_str(line);
            } else if line != "\n" && !self.intrinsics.contains(line) {
                self.intrinsics.push_str(line);
            }
        }
    }

    pub fn finish(mut self) -> Lowered {
        for section in [self.intrinsics, self.metadata].iter().filter(|it| !it.is_empty()) {
            self.whole.text.extend(["\n", section]);
        }
        self.whole
    }
}
