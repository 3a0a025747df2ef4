//! New text, as parts that are spelled only when they are written. No part owns memory.

use eightbyte_abi::Symbol;
use eightbyte_report::Span;

use super::Job;
use super::editor::Purpose;
use crate::scope::push_number;
use crate::syntax::{Ty, span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Text {
    Word(&'static str),
    Number(u64),
    Type(Ty),
    /// A part of the input, with its stale constants respelled.
    Source(Span),
    /// The block that has this label in the input.
    Block(Span),
    /// An unnamed value or block.
    Numbered(u32),
    /// A new value or block.
    Local(Symbol),
    /// A name with no sigil.
    Bare(Symbol),
}

impl Text {
    pub const NONE: Self = Self::Word("");
}

impl From<&'static str> for Text {
    fn from(word: &'static str) -> Self {
        Self::Word(word)
    }
}

impl From<u64> for Text {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<Ty> for Text {
    fn from(ty: Ty) -> Self {
        Self::Type(ty)
    }
}

/// A slice of [`Text`], from words, numbers, types and other parts.
macro_rules! text {
    ($($part:expr),*) => { &[$($crate::rewrite::text::Text::from($part)),*] };
}
pub(super) use text;

impl<'a> Job<'a> {
    pub fn spell(&mut self, out: &mut String, parts: &[Text]) {
        for part in parts {
            match *part {
                Text::Word(word) => out.push_str(word),
                Text::Number(number) => push_number(out, number),
                Text::Type(ty) => out.push_str(self.shapes.text(ty)),
                Text::Source(range) if self.constants.is_empty() => {
                    out.push_str(&self.text[range.range()])
                }
                Text::Source(range) => self.spell_source(out, range),
                Text::Block(label) => {
                    out.push('%');
                    out.push_str(&self.text[span(label.start, label.end - 1).range()]);
                }
                Text::Numbered(number) => {
                    out.push('%');
                    push_number(out, number.into());
                }
                Text::Local(name) => {
                    out.push('%');
                    self.scope.spell(out, name);
                }
                Text::Bare(name) => self.scope.spell(out, name),
            }
        }
    }

    fn spell_source(&self, out: &mut String, range: Span) {
        let first = self.constants.partition_point(|(part, _)| part.start < range.start);
        let mut position = range.start;
        for (part, new) in self.constants[first..].iter().take_while(|c| c.0.end <= range.end) {
            out.push_str(&self.text[span(position, part.start).range()]);
            out.push_str(new);
            position = part.end;
        }
        out.push_str(&self.text[span(position, range.end).range()]);
    }

    /// How a value is written, if it is a constant.
    pub fn constant(&self, value: Text) -> Option<&'a str> {
        match value {
            Text::Word(word) => Some(word),
            Text::Source(range) => Some(&self.text[range.range()]).filter(|s| !s.starts_with('%')),
            _ => None,
        }
    }

    /// Adds to the editor's latest replacement.
    pub fn push(&mut self, parts: &[Text]) {
        let mut buffer = std::mem::take(&mut self.editor.buffer);
        self.spell(&mut buffer, parts);
        self.editor.buffer = buffer;
    }

    /// The same for a part of a signature, which is marked.
    pub fn push_wire(&mut self, parts: &[Text], purpose: Purpose) {
        let start = self.editor.buffer.len();
        self.push(parts);
        self.editor.mark_since(start, purpose);
    }

    pub fn replace(&mut self, range: Span, parts: &[Text]) {
        self.editor.edit(range);
        self.push(parts);
    }
}
