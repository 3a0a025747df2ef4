//! Collects replacements of spans, and applies them in the order of the text.

use std::iter::Peekable;
use std::ops::Range;

use eightbyte_report::{Mark, SlotKind, Span, ValueRef};

use crate::syntax::{line_length, span};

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
pub(super) struct Lines {
    pub text: String,
    /// Where each line ends, and what it is for.
    ends: Vec<(usize, Purpose)>,
}

impl Lines {
    pub fn new() -> Self {
        Self { text: String::with_capacity(1024), ends: Vec::with_capacity(16) }
    }

    pub fn end_line(&mut self, purpose: Purpose) {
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
    /// Where its text and its marks start. They end where those of the next edit start.
    text: usize,
    marks: usize,
    rank: Rank,
}

/// The order of the edits that start at one place.
#[derive(Clone, Copy)]
enum Rank {
    FirstInsertion,
    InOrder,
}

impl Edit {
    /// Insertions come before replacements, and a wider replacement before a narrower one.
    fn key(&self) -> u64 {
        let Span { start, end, .. } = self.range;
        u64::from(start) << 32 | u64::from(if start == end { self.rank as u32 } else { !end })
    }
}

fn indexed((key, index): (u64, u64)) -> u128 {
    u128::from(key) << 64 | u128::from(index)
}

/// The indices of `keys`, by key and then by index.
pub(crate) fn sorted(keys: impl Iterator<Item = u64>) -> Vec<usize> {
    let mut order: Vec<_> = keys.zip(0..).map(indexed).collect();
    order.sort_unstable();
    order.iter().map(|&entry| entry as u64 as usize).collect()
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
    /// The text of the edits.
    pub buffer: String,
    marks: Vec<Mark>,
    edits: Vec<Edit>,
    /// Room to sort them in.
    order: Vec<u128>,
    /// The output for the source up to `position`.
    output: Output,
    position: u32,
    /// How far into the source the edits go.
    reach: u32,
    /// Marks on the source, which are kept where no edit touches them. Absent if none are wanted.
    existing: Option<Peekable<std::vec::IntoIter<Mark>>>,
}

impl<'a> Editor<'a> {
    pub fn new(source: &'a str) -> Self {
        let first_line_end = memchr::memchr(b'\n', source.as_bytes());
        let is_crlf = first_line_end.is_some_and(|end| source[..end].ends_with('\r'));
        let newline = if is_crlf { "\r\n" } else { "\n" };
        let text = String::with_capacity(source.len() + source.len().min(1 << 25) * 2);
        let output = Output { text, marks: Vec::new(), changes: Vec::new() };
        let (buffer, marks, edits, order, existing) = Default::default();
        Self {
            source,
            newline,
            buffer,
            marks,
            edits,
            order,
            output,
            position: 0,
            reach: 0,
            existing,
        }
    }

    /// From now on marks and changes are recorded, and there is room for `expected` of each.
    pub fn keep_marks(&mut self, existing: Vec<Mark>, expected: usize) {
        self.existing = Some(existing.into_iter().peekable());
        self.output.marks.reserve(expected);
        self.output.changes.reserve(expected);
    }

    /// Starts a replacement, whose text is whatever the buffer gains next.
    ///
    /// An edit that lies inside a wider one is dropped.
    pub fn edit(&mut self, range: Span) -> &mut Self {
        let (text, marks) = (self.buffer.len(), self.marks.len());
        self.reach = self.reach.max(range.end);
        self.edits.push(Edit { range, text, marks, rank: Rank::InOrder });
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
        self.edits.last_mut().into_iter().for_each(|edit| edit.rank = Rank::FirstInsertion);
        self
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> &mut Self {
        self.buffer.push_str(text);
        self
    }

    /// Marks the buffer from `start` on as part of a signature.
    pub fn mark_since(&mut self, start: usize, purpose: Purpose) {
        self.mark(purpose.on_wire(span(start as u32, self.buffer.len() as u32)));
    }

    /// A constant that is copied into new text may span lines; its mark stops at the first.
    #[inline]
    fn mark(&mut self, mark: Mark) {
        if self.existing.is_none() {
            return;
        }
        let length = line_length(&self.buffer[mark.start as usize..]);
        self.marks.push(Mark { end: mark.start + length as u32, ..mark });
    }

    /// Removes a word, and the blanks before it.
    pub fn remove_word(&mut self, word: Span) {
        self.edit(span(self.blanks_before(word.start), word.end));
    }

    /// Removes an instruction or an entity, and its line if nothing else is on it.
    pub fn remove_line(&mut self, item: Span) {
        let end = self.after_line_end(self.blanks_after(item.end));
        self.edit(
            self.line_start(item.start).zip(end).map_or(item, |(start, end)| span(start, end)),
        );
    }

    fn blanks_before(&self, at: u32) -> u32 {
        let before = &self.source.as_bytes()[..at as usize];
        at - before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count() as u32
    }

    fn blanks_after(&self, at: u32) -> u32 {
        let after = &self.source.as_bytes()[at as usize..];
        at + after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count() as u32
    }

    fn after_line_end(&self, at: u32) -> Option<u32> {
        match self.source.as_bytes()[at as usize..] {
            [b'\n', ..] => Some(at + 1),
            [b'\r', b'\n', ..] => Some(at + 2),
            _ => None,
        }
    }

    /// The start of the line, if only blanks stand between it and `at`.
    pub fn line_start(&self, at: u32) -> Option<u32> {
        let start = self.blanks_before(at);
        (start == 0 || self.source.as_bytes()[start as usize - 1] == b'\n').then_some(start)
    }

    /// The start of the next line, if only blanks and a comment stand between `at` and it.
    fn next_line(&self, at: u32) -> Option<u32> {
        let at = self.blanks_after(at);
        let rest = &self.source[at as usize..];
        self.after_line_end(at + if rest.starts_with(';') { line_length(rest) as u32 } else { 0 })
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
                let start = self.push(indent).buffer.len() as u32;
                self.push(line).mark(purpose.on_code(span(start, start)));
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
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend(self.edits.iter().map(Edit::key).zip(0..).map(indexed));
        // The respelled names come last, and in order. They are often most of the edits.
        let unsorted = order.windows(2).rposition(|pair| pair[0] > pair[1]).map_or(0, |at| at + 1);
        let (first, last) = order.split_at_mut(unsorted);
        first.sort_unstable();
        let mut last = last.iter().peekable();
        for entry in first.iter() {
            while let Some(earlier) = last.next_if(|&other| other < entry) {
                self.apply(*earlier as u64 as usize);
            }
            self.apply(*entry as u64 as usize);
        }
        last.for_each(|entry| self.apply(*entry as u64 as usize));
        self.order = order;
        self.edits.clear();
        self.buffer.clear();
        self.marks.clear();
    }

    fn apply(&mut self, index: usize) {
        let Edit { range, text, marks, .. } = self.edits[index];
        if range.start < self.position {
            return;
        }
        self.copy_source(range.start);
        self.position = range.end;
        let (next, out) = (self.edits.get(index + 1), &mut self.output);
        let start = out.text.len() as u32;
        out.text.push_str(&self.buffer[text..next.map_or(self.buffer.len(), |next| next.text)]);
        if self.existing.is_some() {
            let marks = &self.marks[marks..next.map_or(self.marks.len(), |next| next.marks)];
            out.marks.extend(marks.iter().map(|&mark| moved(mark, text as u32, start)));
            out.changes.push((range.start..range.end, start..out.text.len() as u32));
        }
    }

    fn copy_source(&mut self, to: u32) {
        let (from, base) = (self.position, self.output.text.len() as u32);
        while let Some(mark) = self.existing.as_mut().and_then(|it| it.next_if(|it| it.start < to))
        {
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
