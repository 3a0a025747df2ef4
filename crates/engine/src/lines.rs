//! Finds lines by byte offset.

use eightbyte_report::{Diagnostic, Message, Span};
use rustc_hash::FxHashMap;

/// The name and text of the file that a [`Span`] points into.
pub type Sources<'a> = dyn Fn(u32) -> Option<(&'a str, &'a str)> + 'a;

/// Gives each diagnostic its file's name, its line and its column.
pub(crate) fn locate(
    sources: &Sources<'_>,
    diagnostics: impl IntoIterator<Item = Diagnostic>,
) -> Vec<Message> {
    let mut lines = FxHashMap::default();
    let locate = |Diagnostic { severity, message, span, help }| {
        let place = span.and_then(|span: Span| {
            let (name, text) = sources(span.file)?;
            let lines = lines.entry(span.file).or_insert_with(|| Lines::new(text));
            Some((name.to_owned(), lines.position(text, span.start)))
        });
        let (file, position) = place.unzip();
        let (line, column) = position.unzip();
        Message { severity, message, help, file, line, column, span }
    };
    diagnostics.into_iter().map(locate).collect()
}

use std::ops::Range;

pub(crate) struct Lines {
    /// Where each line starts, and then where the text ends.
    starts: Vec<u32>,
    /// The last offset whose column was asked for, and that column. Counting goes on from there,
    /// so that many messages on one long line cost no more than one.
    counted: (usize, u32),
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
        Self { starts, counted: (0, 1) }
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
    pub(crate) fn position(&mut self, text: &str, offset: u32) -> (u32, u32) {
        let line = self.at(offset);
        let (start, end) =
            (self.starts[line as usize] as usize, text.floor_char_boundary(offset as usize));
        let (from, column) = Some(self.counted)
            .filter(|counted| (start..=end).contains(&counted.0))
            .unwrap_or((start, 1));
        self.counted =
            (end, column + text[from..end].chars().filter(|&c| c != '\u{feff}').count() as u32);
        (line + 1, self.counted.1)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn positions_count_characters_after_any_line_end() {
        let text = "\u{feff}éa b\r\nc\rd\né e";
        let mut lines = super::Lines::new(text);
        let positions = ["a", "b", "e", "d", "c", "a"]
            .map(|word| lines.position(text, text.find(word).expect("it is there") as u32));
        assert_eq!(positions, [(1, 2), (1, 4), (4, 3), (3, 1), (2, 1), (1, 2)]);
    }
}
