//! Writes lines and tables for the terminal, with ANSI styles if they are wanted.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use eightbyte_report::{Sink, inert, is_printable};

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = PLAIN.bold();
pub(super) const DIM: Style = PLAIN.dimmed();
pub(super) const ERROR: Style = AnsiColor::Red.on_default();

const GAP: usize = 2;

pub(super) struct Writer {
    pub out: String,
    coloured: bool,
}

impl Writer {
    pub(super) fn new(coloured: bool) -> Self {
        Self { out: String::new(), coloured }
    }

    pub(super) fn styled(&mut self, style: Style, text: &str) {
        self.trusted(style, &inert(text));
    }

    /// For text that is inert already.
    fn trusted(&mut self, style: Style, text: &str) {
        if self.coloured && style != PLAIN {
            // Writing to a string cannot fail.
            let _ = write!(self.out, "{style}{text}{style:#}");
        } else {
            self.out += text;
        }
    }

    pub(super) fn pad(&mut self, mut width: usize) {
        const SPACES: &str = "                                ";
        // A copy of one fixed length is far quicker than one of any length.
        while width > 0 {
            let (end, some) = (self.out.len(), width.min(SPACES.len()));
            self.out += SPACES;
            self.out.truncate(end + some);
            width -= some;
        }
    }

    pub(super) fn line(&mut self, indent: usize, style: Style, text: &str) {
        self.pad(indent);
        self.styled(style, text);
        self.out.push('\n');
    }

    /// Hands over what has been written so far.
    pub(super) fn flush(&mut self, sink: Sink<'_>) {
        sink(&self.out);
        self.out.clear();
    }
}

struct Cell {
    style: Style,
    start: usize,
    end: usize,
}

/// Cells that are set in columns. One table after another reuses its memory.
#[derive(Default)]
pub(super) struct Table {
    text: String,
    /// Row by row.
    cells: Vec<Cell>,
    widths: Vec<usize>,
    is_printable: bool,
}

impl Table {
    /// Starts anew, with the cells that `fill` adds.
    pub(super) fn set(&mut self, columns: usize, fill: impl FnOnce(&mut Self)) {
        self.text.clear();
        self.cells.clear();
        fill(self);
        self.is_printable = is_printable(&self.text);
        self.widths.clear();
        for column in 0..columns {
            let cells = self.cells.chunks_exact(columns).map(|row| &row[column]);
            self.widths.push(cells.map(|cell| self.width(cell)).max().unwrap_or(0));
        }
    }

    pub(super) fn cell(&mut self, style: Style, write: impl FnOnce(&mut String)) {
        let start = self.text.len();
        write(&mut self.text);
        self.cells.push(Cell { style, start, end: self.text.len() });
    }

    fn width(&self, cell: &Cell) -> usize {
        match self.is_printable {
            true => cell.end - cell.start,
            false => self.text[cell.start..cell.end].chars().count(),
        }
    }

    /// A column with nothing in it takes no room.
    pub(super) fn write_row(&self, row: usize, indent: usize, writer: &mut Writer) {
        let mut gap = indent;
        for (cell, &width) in self.cells[row * self.widths.len()..].iter().zip(&self.widths) {
            writer.pad(gap);
            let text = &self.text[cell.start..cell.end];
            match self.is_printable {
                true => writer.trusted(cell.style, text),
                false => writer.styled(cell.style, text),
            }
            gap = if width == 0 { 0 } else { width - self.width(cell) + GAP };
        }
        writer.out.push('\n');
    }
}
