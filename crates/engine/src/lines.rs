//! Finds lines by byte offset.

use std::ops::Range;

use eightbyte_report::{Diagnostic, Message, Span};
use rustc_hash::FxHashMap;

/// The name and text of the file that a [`Span`] points into.
pub type Sources<'a> = dyn Fn(u32) -> Option<(&'a str, &'a str)> + 'a;

/// Gives each diagnostic its file's name, its line and its column.
pub(crate) fn locate(
    sources: &Sources<'_>,
    diagnostics: impl IntoIterator<Item = Diagnostic>,
) -> Vec<Message> {
    let mut files = FxHashMap::default();
    let locate = |Diagnostic { severity, message, span, help }| {
        let place = span.and_then(|span: Span| {
            let (name, text) = sources(span.file)?;
            let positions = files.entry(span.file).or_insert_with(|| Positions::new(text));
            Some((name.to_owned(), positions.of(span.start)))
        });
        let (file, position) = place.unzip();
        let (line, column) = position.unzip();
        Message { severity, message, help, file, line, column, span }
    };
    diagnostics.into_iter().map(locate).collect()
}

pub(crate) struct Lines {
    /// Where each line starts, and then where the text ends.
    starts: Vec<u32>,
}

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let after_ends = ends.map(|at| at as u32 + 1);
        let mut starts: Vec<u32> = [0].into_iter().chain(after_ends).collect();
        if starts.len() == 1 || !text.ends_with(['\r', '\n']) {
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
}

/// Finds columns too. A long line costs no more than a short one.
struct Positions<'a> {
    text: &'a str,
    lines: Lines,
    /// How many characters come before each block of bytes.
    counts: Vec<u32>,
}

impl<'a> Positions<'a> {
    const BLOCK: usize = 256;

    fn new(text: &'a str) -> Self {
        Self { text, lines: Lines::new(text), counts: vec![0] }
    }

    /// The characters that start in the block before `end`. A byte-order mark is none.
    fn count(&self, block: usize, end: usize) -> u32 {
        let bytes = self.text.as_bytes();
        let starts = |&at: &usize| match bytes[at] {
            0xef => !bytes[at..].starts_with("\u{feff}".as_bytes()),
            byte => byte & 0xc0 != 0x80,
        };
        self.counts[block] + (block * Self::BLOCK..end).filter(starts).count() as u32
    }

    /// The line and the column in characters, both from 1.
    fn of(&mut self, offset: u32) -> (u32, u32) {
        let line = self.lines.at(offset);
        let start = self.lines.starts[line as usize] as usize;
        let end = self.text.floor_char_boundary(offset as usize);
        for block in self.counts.len()..=end / Self::BLOCK {
            self.counts.push(self.count(block - 1, block * Self::BLOCK));
        }
        let before = |at: usize| self.count(at / Self::BLOCK, at);
        (line + 1, before(end) - before(start) + 1)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn positions_count_characters_after_any_line_end() {
        let text = &format!("\u{feff}éa b\r\nc\rd\né{}e", "漢".repeat(300));
        let mut positions = super::Positions::new(text);
        let found = ["a", "b", "e", "d", "c", "a"]
            .map(|word| positions.of(text.find(word).expect("it is there") as u32));
        assert_eq!(found, [(1, 2), (1, 4), (4, 302), (3, 1), (2, 1), (1, 2)]);
    }
}
