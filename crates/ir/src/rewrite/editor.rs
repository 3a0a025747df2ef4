//! Collects replacements of spans, and applies them in the order of the text.

use std::cmp::Reverse;
use std::fmt::{Arguments, Write};
use std::iter::Peekable;
use std::ops::Range;

use eightbyte_report::{Mark, SlotKind, Span, ValueRef};

use crate::syntax::span;

/// What a piece of text is for: a [`Mark`] that has no place yet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Purpose {
    pub kind: SlotKind,
    pub function: Option<u32>,
    pub value: ValueRef,
}

impl Purpose {
    /// A mark on part of a signature or of a call's operands.
    pub fn on_wire(self, range: Span) -> Mark {
        let Self { kind, function, value } = self;
        Mark { start: range.start, end: range.end, kind, function, value, wire: true }
    }

    /// A mark on code that fills or reads a slot.
    pub fn on_code(self, range: Span) -> Mark {
        Mark { wire: false, ..self.on_wire(range) }
    }
}

/// New instructions, with no indentation or line ends yet.
#[derive(Default)]
pub(super) struct Lines {
    text: String,
    /// Where each line ends, and what it is for.
    ends: Vec<(usize, Purpose)>,
}

impl Lines {
    pub fn push(&mut self, purpose: Purpose, line: Arguments) {
        let _ = self.text.write_fmt(line);
        self.ends.push((self.text.len(), purpose));
    }

    pub fn append(&mut self, other: &Self) {
        let base = self.text.len();
        self.text.push_str(&other.text);
        self.ends.extend(other.ends.iter().map(|&(end, purpose)| (base + end, purpose)));
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}

struct Edit {
    range: Span,
    /// In the editor's buffer.
    text: Range<u32>,
    marks: Range<u32>,
    /// Orders insertions at one place.
    sequence: u32,
}

/// The rewritten text, with the marks on it and the map of what changed.
pub(super) struct Output {
    pub text: String,
    pub marks: Vec<Mark>,
    pub changes: Vec<(Range<u32>, Range<u32>)>,
}

pub(super) struct Editor<'a> {
    source: &'a str,
    pub newline: &'static str,
    buffer: String,
    marks: Vec<Mark>,
    edits: Vec<Edit>,
    /// The output for the source up to `position`.
    output: Output,
    position: u32,
    /// How far into the source the edits go.
    reach: u32,
    /// Marks on the source, which are kept where no edit touches them.
    existing: Peekable<std::vec::IntoIter<Mark>>,
}

impl<'a> Editor<'a> {
    pub fn new(source: &'a str, existing: Vec<Mark>) -> Self {
        let first_line_end = memchr::memchr(b'\n', source.as_bytes());
        let is_crlf = first_line_end.is_some_and(|end| source[..end].ends_with('\r'));
        let newline = if is_crlf { "\r\n" } else { "\n" };
        let text = String::with_capacity(source.len() + source.len() / 2);
        let output = Output { text, marks: Vec::new(), changes: Vec::new() };
        let (buffer, marks, edits) = Default::default();
        let existing = existing.into_iter().peekable();
        Self { source, newline, buffer, marks, edits, output, position: 0, reach: 0, existing }
    }

    /// Starts a replacement, whose text `push` and `push_wire` then give.
    ///
    /// An edit that lies inside a wider one is dropped.
    pub fn edit(&mut self, range: Span) -> &mut Self {
        let (text, marks) = (self.buffer.len() as u32, self.marks.len() as u32);
        let sequence = self.edits.len() as u32 + 1;
        self.reach = self.reach.max(range.end);
        self.edits.push(Edit { range, text: text..text, marks: marks..marks, sequence });
        self
    }

    pub fn insert(&mut self, at: u32) -> &mut Self {
        self.edit(span(at, at))
    }

    /// Like `insert`, but ahead of whatever else is inserted there.
    pub fn insert_first(&mut self, at: u32) -> &mut Self {
        self.insert(at).move_to_front()
    }

    fn move_to_front(&mut self) -> &mut Self {
        self.edits.last_mut().into_iter().for_each(|edit| edit.sequence = 0);
        self
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> &mut Self {
        self.buffer.push_str(text);
        if let Some(edit) = self.edits.last_mut() {
            (edit.text.end, edit.marks.end) = (self.buffer.len() as u32, self.marks.len() as u32);
        }
        self
    }

    pub fn push_wire(&mut self, text: &str, purpose: Purpose) -> &mut Self {
        self.push_marked(text, purpose.on_wire(Span::default()))
    }

    /// A constant that is copied into new text may span lines; its mark stops at the first.
    fn push_marked(&mut self, text: &str, mark: Mark) -> &mut Self {
        let start = self.buffer.len() as u32;
        let length = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
        self.marks.push(Mark { start, end: start + length as u32, ..mark });
        self.push(text)
    }

    /// Removes a word, and the blanks before it.
    pub fn remove_word(&mut self, word: Span) {
        self.edit(span(self.blanks_before(word.start), word.end));
    }

    /// Removes an instruction or an entity, and its line if nothing else is on it.
    pub fn remove_line(&mut self, item: Span) {
        let rest = self.source[item.end as usize..].trim_start_matches([' ', '\t', '\r']);
        match self.line_start(item.start) {
            Some(start) if rest.starts_with('\n') => {
                self.edit(span(start, (self.source.len() - rest.len()) as u32 + 1))
            }
            _ => self.edit(item),
        };
    }

    fn blanks_before(&self, at: u32) -> u32 {
        self.source[..at as usize].trim_end_matches([' ', '\t']).len() as u32
    }

    /// The start of the line, if only blanks stand between it and `at`.
    pub fn line_start(&self, at: u32) -> Option<u32> {
        let start = self.blanks_before(at);
        (start == 0 || self.source.as_bytes()[start as usize - 1] == b'\n').then_some(start)
    }

    /// The start of the next line, if only blanks and a comment stand between `at` and it.
    fn next_line(&self, at: u32) -> Option<u32> {
        let rest = self.source[at as usize..].trim_start_matches([' ', '\t', '\r']);
        let length = rest.starts_with(['\n', ';']).then(|| rest.find('\n'))??;
        Some((self.source.len() - rest.len() + length + 1) as u32)
    }

    fn indent(&self, at: u32) -> &'a str {
        self.line_start(at).map_or("  ", |start| &self.source[start as usize..at as usize])
    }

    pub fn lines_before(&mut self, instruction: Span, lines: &Lines) {
        if !lines.is_empty() {
            let line_start = self.line_start(instruction.start);
            self.insert(line_start.unwrap_or(instruction.start));
            self.push_lines(lines, self.indent(instruction.start), line_start.is_some());
        }
    }

    /// Like `lines_before`, but ahead of whatever else is inserted there.
    pub fn lines_first(&mut self, instruction: Span, lines: &Lines) {
        if !lines.is_empty() {
            self.lines_before(instruction, lines);
            self.move_to_front();
        }
    }

    pub fn lines_after(&mut self, instruction: Span, lines: &Lines) {
        if !lines.is_empty() {
            let next_line = self.next_line(instruction.end);
            self.insert(next_line.unwrap_or(instruction.end));
            self.push_lines(lines, self.indent(instruction.start), next_line.is_some());
        }
    }

    fn push_lines(&mut self, lines: &Lines, indent: &str, is_at_line_start: bool) {
        if !is_at_line_start {
            self.push(self.newline);
        }
        let mut start = 0;
        for &(end, purpose) in &lines.ends {
            let line = &lines.text[start..end];
            if line.ends_with(':') {
                self.push(self.newline).push(line);
            } else {
                self.push(indent).push_marked(line, purpose.on_code(Span::default()));
            }
            self.push(self.newline);
            start = end;
        }
        if !is_at_line_start {
            self.push(indent);
        }
    }

    /// Applies the edits so far if they all lie before `limit`, as no later one may. This keeps
    /// the work in the cache.
    pub fn commit(&mut self, limit: u32) {
        if self.reach > limit {
            return;
        }
        let mut edits = std::mem::take(&mut self.edits);
        edits.sort_unstable_by_key(|Edit { range, sequence, .. }| {
            (range.start, range.start != range.end, Reverse(range.end), *sequence)
        });
        for Edit { range, text, marks, .. } in edits.drain(..) {
            if range.start < self.position {
                continue;
            }
            self.copy_source(range.start);
            self.position = range.end;
            let out = &mut self.output;
            let start = out.text.len() as u32;
            out.text.push_str(&self.buffer[text.start as usize..text.end as usize]);
            let marks = &self.marks[marks.start as usize..marks.end as usize];
            out.marks.extend(marks.iter().map(|&mark| moved(mark, text.start, start)));
            out.changes.push((range.start..range.end, start..out.text.len() as u32));
        }
        self.edits = edits;
        self.buffer.clear();
        self.marks.clear();
    }

    fn copy_source(&mut self, to: u32) {
        let (from, base) = (self.position, self.output.text.len() as u32);
        while let Some(mark) = self.existing.next_if(|mark| mark.start < to) {
            if mark.start >= from && mark.end <= to {
                self.output.marks.push(moved(mark, from, base));
            }
        }
        self.output.text.push_str(&self.source[from as usize..to as usize]);
    }

    /// Nothing if the text is too long for its spans.
    pub fn finish(mut self) -> Option<Output> {
        self.commit(u32::MAX);
        self.copy_source(self.source.len() as u32);
        u32::try_from(self.output.text.len()).is_ok().then_some(self.output)
    }
}

fn moved(mark: Mark, from: u32, to: u32) -> Mark {
    let shift = |at: u32| (at - from).wrapping_add(to);
    Mark { start: shift(mark.start), end: shift(mark.end), ..mark }
}
