//! Finds lines by byte offset.

use std::ops::Range;

pub(crate) struct Lines {
    /// Where each line starts, and then where the text ends.
    starts: Vec<u32>,
}

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        let after_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let mut starts: Vec<u32> = [0].into_iter().chain(after_ends).collect();
        if starts.len() == 1 || !text.ends_with('\n') {
            starts.push(text.len() as u32);
        }
        Self { starts }
    }

    pub(crate) fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// The line, from 0, that holds this byte.
    pub(crate) fn at(&self, offset: u32) -> u32 {
        (self.starts.partition_point(|&start| start <= offset) as u32 - 1).min(self.count() - 1)
    }

    /// A line's bytes, without its end.
    pub(crate) fn range(&self, text: &str, line: u32) -> Range<usize> {
        let (start, end) =
            (self.starts[line as usize] as usize, self.starts[line as usize + 1] as usize);
        start..start + text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, text: &str, offset: u32) -> (u32, u32) {
        let line = self.at(offset);
        let before =
            &text[self.starts[line as usize] as usize..text.floor_char_boundary(offset as usize)];
        (line + 1, before.trim_start_matches('\u{feff}').chars().count() as u32 + 1)
    }
}
