//! Rewritten IR as rows: each line beside the input line that it came from.

use std::ops::Range;

use eightbyte_report::view::{Line, Row, Segment, Slot};
use eightbyte_report::{Diagnostic, Mark};
use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, Input};
use crate::lines::Lines;
use crate::lowering::Lowering;

/// A longer line is cut short on screen. Downloads have all of it.
pub(crate) const LONGEST_LINE: usize = 4000;

pub(crate) struct Listing {
    pub lowering: Lowering,
    lines: Lines,
    /// Made when the comparison is first asked for.
    comparison: Option<Comparison>,
}

struct Comparison {
    lines: Lines,
    /// The line before and the line after, in each row.
    rows: Vec<(Option<u32>, Option<u32>)>,
    row_of_line: Vec<u32>,
}

/// The name of IR that `text` starts with, just after its `@` or `%`, with its quotes.
pub(crate) fn leading_name(text: &str) -> &str {
    let bytes = text.as_bytes();
    let ends = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"._$-".contains(byte);
    let end = match bytes {
        [b'"', rest @ ..] => memchr::memchr(b'"', rest).map(|at| at + 2),
        _ => bytes.iter().position(ends),
    };
    &text[..end.unwrap_or(text.len())]
}

impl Listing {
    /// An analysis's IR, or why it has none, and what came up on the way.
    pub(crate) fn of(analysis: &Analysis) -> (Result<Self, String>, Vec<Diagnostic>) {
        let (lowering, mut diagnostics) = analysis.attempt_lowering();
        // A fragment that could be either is explained both ways; only its IR has to wait.
        let is_undecided =
            |own: &Diagnostic| own.span.is_none() && analysis.assumptions.reading.is_none();
        let refusal = diagnostics.iter().find(|own| is_undecided(own));
        let listing = match lowering {
            Some(lowering) => {
                Ok(Self { lines: Lines::new(&lowering.text), lowering, comparison: None })
            }
            None => Err(refusal.map_or("the input has errors", |own| &own.message).to_owned()),
        };
        diagnostics.retain(|own| !is_undecided(own));
        (listing, diagnostics)
    }

    /// The rows where these functions of the input start, for those that the module has.
    pub(crate) fn starts(&self, analysis: &Analysis, functions: &[usize]) -> Vec<u32> {
        let Input::C(unit) = &analysis.input else {
            let start = |&index: &usize| self.moved(analysis.heading(index).span.start);
            return functions.iter().map(start).map(|offset| self.row_at(offset)).collect();
        };
        let symbols: Vec<_> = (functions.iter())
            .map(|&index| eightbyte_ir::quoted(&unit.functions[index].ir_symbol()).to_string())
            .collect();
        let mut first: FxHashMap<&str, Option<u32>> = FxHashMap::default();
        first.extend(symbols.iter().map(|symbol| (symbol.as_str(), None)));
        let text = &self.lowering.text;
        for at in memchr::memchr_iter(b'@', text.as_bytes()) {
            let rest = &text[at + 1..];
            if let Some(offset) = first.get_mut(leading_name(rest)) {
                offset.get_or_insert(at as u32);
            }
        }
        symbols.iter().filter_map(|symbol| Some(self.row_at(first[symbol.as_str()]?))).collect()
    }

    /// The bytes of a line of the output, without its end.
    pub(crate) fn range(&self, line: u32) -> Range<usize> {
        self.lines.range(&self.lowering.text, line)
    }

    /// The indices of the marks that lie within these bytes.
    pub(crate) fn marks_in(&self, range: Range<usize>) -> Range<usize> {
        let marks = &self.lowering.marks;
        let first = marks.partition_point(|mark| (mark.start as usize) < range.start);
        let within = marks[first..].iter().take_while(|mark| mark.end as usize <= range.end);
        first..first + within.count()
    }

    /// Sets whether rows show both sides. `input` is the module that was read, if it was one.
    pub(crate) fn compare(&mut self, input: &str, compare: bool) {
        if compare != self.comparison.is_some() {
            self.comparison =
                compare.then(|| self.align(self.lowering.naive.as_deref().unwrap_or(input)));
        }
    }

    /// Where an input byte is in the output; for one that was replaced, where its replacement starts.
    pub(crate) fn moved(&self, offset: u32) -> u32 {
        let edits = &self.lowering.edits;
        match edits[..edits.partition_point(|(old, _)| old.start <= offset)].last() {
            Some((old, new)) if offset < old.end => new.start,
            Some((old, new)) => new.end + (offset - old.end),
            None => offset,
        }
    }

    /// The first word of a line that no edit replaced, or else the line's first word.
    fn anchor(&self, text: &str, line: Range<usize>) -> u32 {
        let edits = &self.lowering.edits;
        let word =
            |from: usize| (from..line.end).find(|&at| !text.as_bytes()[at].is_ascii_whitespace());
        let first = word(line.start).unwrap_or(line.start);
        let mut at = Some(first);
        for (old, _) in &edits[edits.partition_point(|(old, _)| old.end as usize <= first)..] {
            match at {
                Some(inside) if old.start as usize <= inside => {
                    at = word(inside.max(old.end as usize))
                }
                _ => break,
            }
        }
        at.unwrap_or(first) as u32
    }

    fn align(&self, before: &str) -> Comparison {
        let lines = Lines::new(before);
        let mut rows = Vec::with_capacity(self.lines.count() as usize);
        let mut next = 0;
        for line in 0..lines.count() {
            let range = lines.range(before, line);
            let anchor = self.anchor(before, range.clone());
            let partner = self.lines.at(self.moved(anchor));
            // A line that is gone with its end has no partner: that place belongs to the next line.
            let is_gone =
                !range.is_empty() && self.moved(range.start as u32) >= self.moved(range.end as u32);
            if partner < next || is_gone {
                rows.push((Some(line), None));
                continue;
            }
            rows.extend((next..partner).map(|added| (None, Some(added))));
            rows.push((Some(line), Some(partner)));
            next = partner + 1;
        }
        rows.extend((next..self.lines.count()).map(|added| (None, Some(added))));
        let row_of_line =
            (0..).zip(&rows).filter(|(_, row)| row.1.is_some()).map(|(at, _)| at).collect();
        Comparison { lines, rows, row_of_line }
    }

    /// A mark's place among neighbouring wire parameters that carry one value, if it has any.
    pub(crate) fn piece(&self, index: usize) -> Option<u32> {
        let Lowering { text, marks, .. } = &self.lowering;
        let continues = |at: usize| match marks.get(at - 1..=at) {
            Some([one, next]) => {
                (one.wire, one.function, one.value) == (true, next.function, next.value)
                    && text[one.end as usize..next.start as usize].trim() == ","
            }
            _ => false,
        };
        let before = (1..=index).rev().take_while(|&at| continues(at)).count();
        (before > 0 || continues(index + 1)).then_some(before as u32)
    }

    pub(crate) fn row_count(&self) -> u32 {
        self.comparison
            .as_ref()
            .map_or(self.lines.count(), |comparison| comparison.rows.len() as u32)
    }

    /// The row that shows this byte of the output.
    pub(crate) fn row_at(&self, offset: u32) -> u32 {
        let line = self.lines.at(offset);
        self.comparison.as_ref().map_or(line, |comparison| comparison.row_of_line[line as usize])
    }

    pub(crate) fn row(
        &self,
        input: &str,
        row: u32,
        slot: &dyn Fn(usize, &Mark) -> Option<Slot>,
    ) -> Row {
        let Some(comparison) = &self.comparison else {
            return Row { after: Some(self.line(row, slot)), ..Row::default() };
        };
        let before = self.lowering.naive.as_deref().unwrap_or(input);
        let (old, new) = comparison.rows[row as usize];
        let old_text = old.map(|line| &before[comparison.lines.range(before, line)]);
        let new_text = new.map(|line| &self.lowering.text[self.range(line)]);
        let plain = |(line, text): (u32, &str)| {
            let shown = text.floor_char_boundary(LONGEST_LINE);
            let text = text[..shown].to_owned() + if shown < text.len() { "…" } else { "" };
            Line { number: line + 1, segments: vec![Segment { text, slot: None }] }
        };
        Row {
            before: old.zip(old_text).map(plain),
            after: new.map(|line| self.line(line, slot)),
            changed: old_text != new_text,
        }
    }

    fn line(&self, line: u32, slot: &dyn Fn(usize, &Mark) -> Option<Slot>) -> Line {
        let Lowering { text, marks, .. } = &self.lowering;
        let range = self.range(line);
        let end = range.end.min(text.floor_char_boundary(range.start + LONGEST_LINE));
        let mut segments = Vec::new();
        let mut at = range.start;
        let mut push = |to: usize, slot| {
            if at < to {
                segments.push(Segment { text: text[at..to].to_owned(), slot });
                at = to;
            }
        };
        for index in self.marks_in(range.start..end) {
            let mark = &marks[index];
            if let Some(slot) = slot(index, mark) {
                push(mark.start as usize, None);
                push(mark.end as usize, Some(slot));
            }
        }
        push(end, None);
        segments.extend((end < range.end).then(|| Segment { text: "…".to_owned(), slot: None }));
        Line { number: line + 1, segments }
    }
}
