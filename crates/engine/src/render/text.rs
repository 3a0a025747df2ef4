//! Reports for the terminal.

use anstyle::{AnsiColor, Style};
use eightbyte_report::comparison::{Comparison, Comparisons};
use eightbyte_report::picture::class_colour;
use eightbyte_report::{
    Answer, Assumptions, Function, Message, Name, Report, Severity, Sink, SlotKind, Value,
    ValueRef, push_number,
};

use super::terminal::{BOLD, DIM, ERROR, PLAIN, Table, Writer};
use crate::{Analysis, Depth, Plans};

const NO_FUNCTIONS: &str = "There are no functions.";

/// A report at [`Depth::Detail`] also gets each value's reasons and steps.
pub fn text(report: &Report, coloured: bool) -> String {
    let mut text = Text::new(coloured);
    text.assumptions(&report.assumptions);
    report.functions.iter().for_each(|function| text.function(function));
    if report.functions.is_empty() {
        text.writer.line(0, PLAIN, NO_FUNCTIONS);
    }
    text.writer.out
}

/// The same, a function at a time. Returns the report's diagnostics.
pub fn write_text(
    analysis: &mut Analysis,
    function: Option<&str>,
    depth: Depth,
    coloured: bool,
    sink: Sink<'_>,
) -> Vec<Message> {
    let (mut text, mut is_empty) = (Text::new(coloured), true);
    text.assumptions(&analysis.assumptions);
    let diagnostics = analysis.for_each(function, depth, Plans::Without, &mut |function| {
        is_empty = false;
        text.function(&function);
        text.writer.flush(sink);
    });
    // With an error, it would be a claim about input that was not read.
    if is_empty && diagnostics.iter().all(|own| own.severity != Severity::Error) {
        text.writer.line(0, PLAIN, NO_FUNCTIONS);
        text.writer.flush(sink);
    }
    diagnostics
}

/// One table for each function, values against targets.
pub fn write_comparisons(all: &Comparisons, coloured: bool, sink: Sink<'_>) {
    let mut text = Text::new(coloured);
    all.targets().iter().for_each(|target| text.assumptions(&target.assumptions));
    for comparison in all.iter() {
        text.writer.flush(sink);
        text.comparison(&comparison);
    }
    text.writer.flush(sink);
}

struct Text {
    writer: Writer,
    table: Table,
}

impl Text {
    fn new(coloured: bool) -> Self {
        Self { writer: Writer::new(coloured), table: Table::default() }
    }

    fn assumptions(&mut self, assumptions: &Assumptions) {
        self.writer.line(0, DIM, &format!("{assumptions}."));
    }

    /// The longer side of the table goes down the page.
    fn comparison(&mut self, Comparison { prototype, values, targets, .. }: &Comparison) {
        let Self { writer, table } = self;
        writer.out.push('\n');
        writer.line(0, BOLD, prototype);
        let cell = |value: usize, target: usize| match (value.checked_sub(1), target.checked_sub(1))
        {
            (None, None) => (PLAIN, ""),
            (Some(value), None) => (DIM, values[value].title.as_str()),
            (None, Some(target)) => (DIM, targets[target].target.as_str()),
            (Some(value), Some(target)) => (targets[target].cells.get(value))
                .map_or((ERROR, "no answer"), |cell| (slot_style(cell.slot), cell.places.as_str())),
        };
        let targets_go_down = targets.len() > values.len().max(3);
        let (rows, columns) = match targets_go_down {
            true => (targets.len() + 1, values.len() + 1),
            false => (values.len() + 1, targets.len() + 1),
        };
        table.set(columns, |table| {
            for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
                let (style, text) =
                    if targets_go_down { cell(column, row) } else { cell(row, column) };
                table.cell(style, |out| *out += text);
            }
        });
        (0..rows).filter(|_| !values.is_empty()).for_each(|row| table.write_row(row, 2, writer));
        for column in targets {
            if let Some(error) = &column.error {
                writer.line(2, ERROR, &format!("no answer for {}: {error}", column.target));
            }
        }
    }

    fn function(&mut self, function: &Function) {
        self.writer.out.push('\n');
        match function {
            Function::Answered(answer) => self.answer(answer),
            Function::Failed { name, error } => {
                self.writer.line(0, BOLD, name);
                self.writer.line(2, ERROR, &format!("no answer: {error}"));
            }
        }
    }

    fn answer(&mut self, answer: &Answer) {
        self.writer.styled(BOLD, &answer.prototype);
        let remarks =
            [answer.kind.remark(), answer.convention.as_deref(), answer.symbol.as_deref()];
        for remark in remarks.into_iter().flatten() {
            self.writer.styled(DIM, &["  (", remark, ")"].concat());
        }
        self.writer.out.push('\n');
        self.values(answer, 2);
        for alternative in &answer.alternatives {
            let label = alternative.label.as_deref().unwrap_or_default();
            self.writer.line(2, BOLD, &format!("{label}:"));
            self.values(alternative, 4);
        }
    }

    fn values(&mut self, answer: &Answer, indent: usize) {
        let Self { writer, table } = self;
        let values = || answer.values().filter(|(_, value)| !value.is_void());
        table.set(6, |table| values().for_each(|(which, value)| add_row(table, which, value)));
        for (row, (_, value)) in values().enumerate() {
            table.write_row(row, indent, writer);
            if value.is_detailed() {
                write_reasons(writer, value, indent + 4);
            }
        }
        answer.wasm_type.iter().for_each(|ty| writer.line(indent, PLAIN, &ty.to_string()));
        answer.notes.iter().for_each(|note| writer.line(indent, DIM, note));
    }
}

fn add_row(table: &mut Table, which: ValueRef, value: &Value) {
    let classes = value.eightbytes.as_deref().unwrap_or_default();
    let mode = if value.slot == Some(SlotKind::Coercion) { "coerced" } else { value.mode.name() };
    table.cell(PLAIN, |out| value.push_title(which, out));
    table.cell(PLAIN, |out| *out += &value.ty);
    table.cell(DIM, |out| {
        push_number(out, value.size);
        *out += " B";
    });
    table.cell(class_style(classes), |out| {
        for (index, class) in classes.iter().enumerate() {
            if index > 0 {
                out.push(' ');
            }
            *out += class;
        }
    });
    table.cell(slot_style(value.slot), |out| *out += mode);
    table.cell(BOLD, |out| push_places(value, out));
}

fn write_reasons(writer: &mut Writer, value: &Value, indent: usize) {
    writer.line(indent, PLAIN, &value.why);
    for (number, step) in (1..).zip(&value.steps) {
        writer.pad(indent + 2);
        push_number(&mut writer.out, number);
        writer.out += ". ";
        writer.styled(PLAIN, &step.text);
        writer.line(1, DIM, &["[", &step.rule, "]"].concat());
    }
    if let Some(advice) = &value.advice {
        writer.line(indent, AnsiColor::Cyan.on_default(), &format!("Advice: {advice}"));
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

/// That of their colour, if they have only one.
fn class_style(classes: &[Name]) -> Style {
    let mut colours = classes.iter().map(|class| class_colour(class));
    match colours.next().filter(|&first| colours.all(|colour| colour == first)) {
        Some("integer") => AnsiColor::Blue.on_default(),
        Some("sse") => AnsiColor::Green.on_default(),
        Some("memory" | "x87") => AnsiColor::Yellow.on_default(),
        _ => PLAIN,
    }
}

/// With the bytes that each piece carries, where that is not plain.
pub(super) fn push_places(value: &Value, out: &mut String) {
    let pieces = &value.pieces;
    if value.extension.is_some() || pieces.len() > 8 || pieces.iter().all(|own| own.offset == 0) {
        value.push_places(out);
        return out.extend(value.extension.map(|extension| format!(", {extension}")));
    }
    for (index, piece) in pieces.iter().enumerate() {
        *out += if index == 0 { "" } else { ", " };
        piece.push(out);
        *out += " [";
        push_number(out, piece.offset);
        *out += "..";
        push_number(out, piece.offset + piece.size);
        out.push(']');
    }
}
