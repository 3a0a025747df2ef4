//! A report for the terminal, with ANSI styles if they are wanted.

use std::borrow::Cow;
use std::fmt::Write;
use std::string::Drain;

use anstyle::{AnsiColor, Style};
use eightbyte_report::comparison::Comparison;
use eightbyte_report::picture::class_colour;
use eightbyte_report::{Answer, Assumptions, Function, Report, SlotKind, Value};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = PLAIN.bold();
pub(super) const DIM: Style = PLAIN.dimmed();
pub(super) const ERROR: Style = AnsiColor::Red.on_default();

/// Text with its control characters spelled out, so that a terminal shows them and obeys none.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_live = |character: char| {
        character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_live(c) { c.escape_unicode().to_string() } else { c.to_string() })
        .collect()
}

pub(super) struct Writer {
    pub out: String,
    pub coloured: bool,
}

/// A report at [`crate::Depth::Detail`] also gets each value's reasons and steps.
pub fn text(report: &Report, coloured: bool) -> String {
    let mut text = Text::new(&report.assumptions, coloured);
    report.functions.iter().for_each(|function| text.add(function));
    text.finish()
}

/// The same, a function at a time.
pub struct Text {
    writer: Writer,
    is_empty: bool,
}

impl Text {
    pub fn new(assumptions: &Assumptions, coloured: bool) -> Self {
        let mut writer = Writer { out: String::new(), coloured };
        writer.line(0, DIM, &format!("{assumptions}."));
        Self { writer, is_empty: true }
    }

    pub fn add(&mut self, function: &Function) {
        self.is_empty = false;
        self.writer.out.push('\n');
        match function {
            Function::Answered(answer) => self.writer.answer(answer),
            Function::Failed { name, error } => {
                self.writer.line(0, BOLD, name);
                self.writer.line(2, ERROR, &format!("no answer: {error}"));
            }
        }
    }

    /// Hands over what has been written since the last time.
    pub fn take(&mut self) -> Drain<'_> {
        self.writer.out.drain(..)
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// What has not been taken.
    pub fn finish(mut self) -> String {
        if self.is_empty {
            self.writer.line(0, PLAIN, "There are no functions.");
        }
        self.writer.out
    }
}

/// One table for each function, values against targets. Reports in detail follow it whole.
pub fn comparison(reports: &[Report], coloured: bool) -> String {
    let mut writer = Writer { out: String::new(), coloured };
    reports.iter().for_each(|report| writer.line(0, DIM, &format!("{}.", report.assumptions)));
    for comparison in Comparison::of(reports) {
        writer.out.push('\n');
        writer.comparison(&comparison);
    }
    let is_detailed = |report: &&Report| {
        report.functions.iter().filter_map(Function::answer).any(|own| own.result.is_detailed())
    };
    for report in reports.iter().filter(is_detailed) {
        writer.out.extend(["\n", &text(report, coloured)]);
    }
    writer.out
}

impl Writer {
    /// The longer side of the table goes down the page.
    fn comparison(&mut self, comparison: &Comparison) {
        self.line(0, BOLD, &comparison.prototype);
        let (values, targets) = (&comparison.values, &comparison.targets);
        let cell = |value: usize, target: usize| match (value.checked_sub(1), target.checked_sub(1))
        {
            (None, None) => (PLAIN, ""),
            (Some(value), None) => (DIM, values[value].title.as_str()),
            (None, Some(target)) => (DIM, targets[target].target.as_str()),
            (Some(value), Some(target)) => (targets[target].cells.get(value))
                .map_or((ERROR, "no answer"), |cell| (slot_style(cell.slot), cell.places.as_str())),
        };
        let row = |down: usize| -> Vec<_> {
            match targets.len() > values.len().max(3) {
                true => (0..=values.len()).map(|value| cell(value, down)).collect(),
                false => (0..=targets.len()).map(|target| cell(down, target)).collect(),
            }
        };
        let height = if targets.len() > values.len().max(3) { targets.len() } else { values.len() };
        let rows: Vec<_> = (0..=height).filter(|_| !values.is_empty()).map(row).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].1.chars().count()).max();
        let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width).collect();
        for row in &rows {
            let mut gap = 2;
            for (&(style, text), width) in row.iter().zip(&widths) {
                self.pad(gap);
                self.styled(style, text);
                gap = width - text.chars().count() + 2;
            }
            self.out.push('\n');
        }
        for column in targets {
            if let Some(error) = &column.error {
                self.line(2, ERROR, &format!("no answer for {}: {error}", column.target));
            }
        }
    }

    pub(super) fn styled(&mut self, style: Style, text: &str) {
        if self.coloured && style != PLAIN {
            let _ = write!(self.out, "{style}{}{style:#}", inert(text));
        } else {
            self.out += &inert(text);
        }
    }

    pub(super) fn pad(&mut self, width: usize) {
        self.out.extend(std::iter::repeat_n(' ', width));
    }

    pub(super) fn line(&mut self, indent: usize, style: Style, text: &str) {
        self.pad(indent);
        self.styled(style, text);
        self.out.push('\n');
    }

    fn answer(&mut self, answer: &Answer) {
        self.styled(BOLD, &answer.prototype);
        for remark in answer
            .kind
            .remark()
            .into_iter()
            .chain(answer.convention.as_deref())
            .chain(answer.symbol.as_deref())
        {
            self.styled(DIM, &format!("  ({remark})"));
        }
        self.out.push('\n');
        self.values(answer, 2);
        for alternative in &answer.alternatives {
            self.line(2, BOLD, &format!("{}:", alternative.label.as_deref().unwrap_or_default()));
            self.values(alternative, 4);
        }
    }

    fn values(&mut self, answer: &Answer, indent: usize) {
        let values = answer.values().filter(|(_, value)| !value.is_void());
        let rows: Vec<_> =
            values.map(|(which, value)| (value, cells(value.title(which), value))).collect();
        let width = |column: usize| {
            rows.iter().map(|row| row.1[column].1.chars().count()).max().unwrap_or(0)
        };
        let widths: [usize; 5] = std::array::from_fn(width);
        for (value, cells) in &rows {
            self.pad(indent);
            for ((style, text), width) in cells.iter().zip(widths) {
                self.styled(*style, text);
                self.pad(if width == 0 { 0 } else { width - text.chars().count() + 2 });
            }
            self.line(0, BOLD, &places(value));
            if value.is_detailed() {
                self.reasons(value, indent + 4);
            }
        }
        answer.wasm_type.iter().for_each(|ty| self.line(indent, PLAIN, &ty.to_string()));
        answer.notes.iter().for_each(|note| self.line(indent, DIM, note));
    }

    fn reasons(&mut self, value: &Value, indent: usize) {
        self.line(indent, PLAIN, &value.why);
        for (number, step) in (1..).zip(&value.steps) {
            self.pad(indent + 2);
            self.styled(PLAIN, &format!("{number}. {} ", step.text));
            self.line(0, DIM, &format!("[{}]", step.rule));
        }
        if let Some(advice) = &value.advice {
            self.line(indent, AnsiColor::Cyan.on_default(), &format!("Advice: {advice}"));
        }
    }
}

fn slot_style(slot: Option<SlotKind>) -> Style {
    match slot {
        Some(SlotKind::Coercion) => AnsiColor::Magenta.on_default(),
        Some(SlotKind::Sret | SlotKind::Byref) => AnsiColor::Red.on_default(),
        Some(SlotKind::Byval) => AnsiColor::Yellow.on_default(),
        Some(_) => AnsiColor::Cyan.on_default(),
        None => PLAIN,
    }
}

fn cells(title: String, value: &Value) -> [(Style, Cow<'_, str>); 5] {
    let classes = value.eightbytes.as_deref().unwrap_or_default();
    let class_style = match classes {
        [first, rest @ ..]
            if rest.iter().all(|class| class_colour(class) == class_colour(first)) =>
        {
            match class_colour(first) {
                "integer" => AnsiColor::Blue.on_default(),
                "sse" => AnsiColor::Green.on_default(),
                "memory" | "x87" => AnsiColor::Yellow.on_default(),
                _ => PLAIN,
            }
        }
        _ => PLAIN,
    };
    let mode = if value.slot == Some(SlotKind::Coercion) { "coerced" } else { value.mode.name() };
    [
        (PLAIN, title.into()),
        (PLAIN, value.ty.as_str().into()),
        (DIM, format!("{} B", value.size).into()),
        (class_style, classes.join(" ").into()),
        (slot_style(value.slot), mode.into()),
    ]
}

/// With the bytes that each piece carries, where that is not plain.
pub(super) fn places(value: &Value) -> String {
    match (value.pieces.as_slice(), value.extension) {
        (_, Some(extension)) => format!("{}, {extension}", value.places()),
        (pieces, _) if pieces.len() <= 8 && pieces.iter().any(|piece| piece.offset > 0) => {
            let piece = |piece: &eightbyte_report::Piece| {
                format!("{piece} [{}..{}]", piece.offset, piece.offset + piece.size)
            };
            pieces.iter().map(piece).collect::<Vec<_>>().join(", ")
        }
        _ => value.places(),
    }
}
