//! A report for the terminal, with ANSI styles if they are wanted.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use eightbyte_report::picture::class_colour;
use eightbyte_report::{Answer, Function, Report, SlotKind, Value};

const PLAIN: Style = Style::new();
const BOLD: Style = PLAIN.bold();
const DIM: Style = PLAIN.dimmed();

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

struct Writer {
    out: String,
    coloured: bool,
}

/// A report at [`crate::Depth::Detail`] also gets each value's reasons and steps.
pub fn text(report: &Report, coloured: bool) -> String {
    let mut writer = Writer { out: String::new(), coloured };
    writer.line(0, DIM, &format!("{}.", report.assumptions));
    for function in &report.functions {
        writer.out.push('\n');
        match function {
            Function::Answered(answer) => writer.answer(answer),
            Function::Failed { name, error } => {
                writer.line(0, BOLD, name);
                writer.line(2, AnsiColor::Red.on_default(), &format!("no answer: {error}"));
            }
        }
    }
    if report.functions.is_empty() {
        writer.line(0, PLAIN, "There are no functions.");
    }
    writer.out
}

impl Writer {
    fn styled(&mut self, style: Style, text: &str) {
        if self.coloured && style != PLAIN {
            let _ = write!(self.out, "{style}{}{style:#}", inert(text));
        } else {
            self.out += &inert(text);
        }
    }

    fn pad(&mut self, width: usize) {
        self.out.extend(std::iter::repeat_n(' ', width));
    }

    fn line(&mut self, indent: usize, style: Style, text: &str) {
        self.pad(indent);
        self.styled(style, text);
        self.out.push('\n');
    }

    fn answer(&mut self, answer: &Answer) {
        self.styled(BOLD, &answer.prototype);
        if let Some(remark) = answer.kind.remark() {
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
                self.pad(width - text.chars().count() + 2);
            }
            self.line(0, BOLD, &places(value));
            if value.is_detailed() {
                self.reasons(value, indent + 4);
            }
        }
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
    let (mode_style, mode) = match value.slot {
        Some(SlotKind::Coercion) => (AnsiColor::Magenta.on_default(), "coerced"),
        Some(SlotKind::Sret | SlotKind::Byref) => (AnsiColor::Red.on_default(), value.mode.name()),
        Some(SlotKind::Byval) => (AnsiColor::Yellow.on_default(), value.mode.name()),
        Some(_) => (AnsiColor::Cyan.on_default(), value.mode.name()),
        None => (PLAIN, value.mode.name()),
    };
    [
        (PLAIN, title.into()),
        (PLAIN, value.ty.as_str().into()),
        (DIM, format!("{} B", value.size).into()),
        (class_style, classes.join(" ").into()),
        (mode_style, mode.into()),
    ]
}

/// With the bytes that each piece carries, where that is not plain.
fn places(value: &Value) -> String {
    match (value.pieces.as_slice(), value.extension) {
        (_, Some(extension)) => format!("{}, {extension}", value.places()),
        (pieces, _) if pieces.len() <= 8 && pieces.iter().any(|piece| piece.offset > 0) => {
            let piece = |piece: &eightbyte_report::Piece| {
                format!("{} [{}..{}]", piece.place(), piece.offset, piece.offset + piece.size)
            };
            pieces.iter().map(piece).collect::<Vec<_>>().join(", ")
        }
        _ => value.places(),
    }
}
