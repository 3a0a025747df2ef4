//! Copies text from the inputs, with each mention spelled as the linked module has it.

use std::borrow::Cow;
use std::fmt::Write;

use eightbyte_report::Span;
use eightbyte_report::link::{TypeChange, TypeMark};

use super::Log;
use super::global::Meaning;
use super::mentions::{Mention, Target};
use super::metadata::Numbered;
use super::names::TypeNames;
use super::resolve::Symbols;
use super::settings::Pointers;
use super::types::Types;
use super::unit::{Id, Unit};
use crate::scope::push_number;
use crate::syntax::{Cursor, Kind, Ty, Type, span};

/// Linked text, and the marks on it.
#[derive(Default)]
pub(super) struct Text {
    pub text: String,
    pub marks: Vec<TypeMark>,
}

impl Text {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds input text, with LF for each CRLF.
    fn copy(&mut self, mut source: &str) {
        while let Some(at) = memchr::memchr(b'\r', source.as_bytes()) {
            let is_crlf = source[at..].starts_with("\r\n");
            self.push(&source[..at + usize::from(!is_crlf)]);
            source = &source[at + 1..];
        }
        self.push(source);
    }

    /// Starts a paragraph, unless one has just been started.
    pub fn blank_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.push("\n");
        }
    }
}

pub(super) struct Speller<'a, 'b> {
    pub units: &'a [Unit<'a>],
    pub types: &'b Types<'a>,
    pub symbols: &'b Symbols,
    pub pointers: Pointers,
    pub type_names: &'b TypeNames<'a>,
    pub symbol_names: &'b [Cow<'a, str>],
    pub numbered: Numbered,
    /// For each module, what stands before and after a use of each global, once that is known.
    pub casts: Vec<Vec<Option<[String; 2]>>>,
    pub log: &'b mut Log,
}

impl Speller<'_, '_> {
    pub fn spell(&mut self, out: &mut Text, file: usize, range: Span, meaning: Meaning) {
        let unit = &self.units[file];
        let mut position = range.start;
        // The typed attribute that is being copied: where it starts in `out`, and how it changes.
        let mut attribute: Option<(Mention, usize, Option<TypeChange>)> = None;
        let end = Mention { start: range.end, end: range.end, target: Target::Stale };
        for &mention in unit.mentions_in(range).iter().chain([&end]) {
            if let Some((whole, start, change)) =
                attribute.take_if(|open| open.0.end <= mention.start)
            {
                out.copy(unit.source(span(position, whole.end)));
                position = whole.end;
                out.marks.extend(change.map(|change| mark(unit, whole, &out.text, start, change)));
            }
            out.copy(unit.source(span(position, mention.start)));
            position = mention.end;
            match (mention.target, &mut attribute) {
                (Target::TypedAttribute, _) => {
                    attribute = Some((mention, out.text.len(), None));
                    position = mention.start;
                }
                (Target::Type(index), Some((_, _, change @ None))) => {
                    *change = self.type_names.change(self.types, self.types.member(file, index));
                }
                _ => {}
            }
            self.spell_mention(out, file, mention, meaning);
        }
    }

    pub fn spelled(&mut self, file: usize, range: Span) -> String {
        let mut out = Text::default();
        self.spell(&mut out, file, range, Meaning::Symbol);
        out.text
    }

    fn spell_mention(&mut self, out: &mut Text, file: usize, mention: Mention, meaning: Meaning) {
        let id = |index: u32| Id { file, index: index as usize };
        match mention.target {
            Target::Type(index) => out.push(self.type_name(file, index)),
            Target::Global(index) => self.spell_use(out, id(index), mention, meaning),
            Target::BlockOwner(index) => self.spell_block_owner(out, id(index), mention),
            Target::Node(index) => {
                out.push("!");
                push_number(&mut out.text, self.node_number(id(index)).into());
            }
            Target::Group(index) => {
                if let Some(number) = self.group_number(id(index)) {
                    out.push("#");
                    push_number(&mut out.text, number.into());
                }
            }
            Target::TypedAttribute | Target::Stale => {}
        }
    }

    fn type_name(&self, file: usize, index: u32) -> &str {
        self.type_names.spelling(self.types.class(self.types.member(file, index)))
    }

    fn spell_use(&mut self, out: &mut Text, id: Id, mention: Mention, meaning: Meaning) {
        let written = self.units[id.file].source(mention.span());
        let keyword = &written[..written.find('@').unwrap_or(0)];
        if meaning == Meaning::OwnDefinition
            && let Some(&copy) = self.symbols.copies.get(&id)
        {
            return out.push(&self.symbol_names[copy]);
        }
        // Only a failed link has a mention with no symbol.
        let Some(symbol) = self.symbols.bindings[id.file][id.index] else { return };
        let cast = self.casts[id.file][id.index].take().unwrap_or_else(|| self.cast(symbol, id));
        for part in [&cast[0], keyword, &self.symbol_names[symbol], &cast[1]] {
            out.copy(part);
        }
        self.casts[id.file][id.index] = Some(cast);
    }

    /// What turns the symbol into a pointer of the type that the global's module expects.
    fn cast(&self, symbol: usize, id: Id) -> [String; 2] {
        let symbol = &self.symbols.list[symbol];
        if symbol.source == id && symbol.elements.is_none() {
            return Default::default();
        }
        let length = symbol.elements.as_ref().map(Vec::len);
        let (from, to) = (self.pointer_to(symbol.source, length), self.pointer_to(id, None));
        if from == to {
            return Default::default();
        }
        let [old, new] = [symbol.source, id].map(|id| &self.units[id.file].globals[id.index]);
        let opcode =
            if old.address_space == new.address_space { "bitcast" } else { "addrspacecast" };
        [format!("{opcode} ({from} "), format!(" to {to})")]
    }

    /// The type of a global's address, if need be with another length for its array.
    fn pointer_to(&self, id: Id, length: Option<usize>) -> String {
        let global = &self.units[id.file].globals[id.index];
        let mut text = match (self.pointers, length) {
            (Pointers::Opaque, _) => "ptr".to_owned(),
            (Pointers::Typed, None) => self.type_text(id.file, global.ty),
            (Pointers::Typed, Some(length)) => format!("[{length} x {}]", self.element_text(id)),
        };
        if global.address_space != 0 {
            let _ = write!(text, " addrspace({})", global.address_space);
        }
        text + if self.pointers == Pointers::Typed { "*" } else { "" }
    }

    /// The element type of an appending array.
    pub fn element_text(&self, id: Id) -> String {
        let unit = &self.units[id.file];
        let ty = unit.globals[id.index].ty;
        match *unit.tree.types.get(ty) {
            Type::Array { element, .. } => self.type_text(id.file, element),
            _ => self.type_text(id.file, ty),
        }
    }

    fn type_text(&self, file: usize, ty: Ty) -> String {
        let unit = &self.units[file];
        let old = unit.tree.types.text(ty);
        let (mut cursor, mut new) = (Cursor::new(&old, 0), String::new());
        while !cursor.at_end() {
            new.push_str(&old[cursor.last_end as usize..cursor.token.start as usize]);
            let named =
                (cursor.token.kind == Kind::Local).then(|| unit.type_index(cursor.spelling()));
            new.push_str(named.flatten().map_or(cursor.spelling(), |i| self.type_name(file, i)));
            cursor.bump();
        }
        new
    }

    fn spell_block_owner(&mut self, out: &mut Text, id: Id, mention: Mention) {
        let Some(symbol) = self.symbols.bindings[id.file][id.index] else { return };
        let (name, source) = (&self.symbol_names[symbol], self.symbols.list[symbol].source);
        if source != id {
            let (unit, other) = (&self.units[id.file], &self.units[source.file]);
            let cause = format!(
                "{} takes the address of a block of `{name}`, which {} replaces",
                unit.name, other.name
            );
            let definition = other.side(other.globals[source.index].name_span);
            self.log.beyond([definition, unit.side(mention.span())], cause);
        }
        out.push(name);
    }
}

/// The mark for an attribute that has just been copied to the end of `text`, from `start` on.
fn mark(unit: &Unit, attribute: Mention, text: &str, start: usize, change: TypeChange) -> TypeMark {
    let parts = |spelling: &str| {
        let (word, ty) = spelling[..spelling.len() - 1].split_once('(').unwrap_or_default();
        (word.trim().to_owned(), ty.trim().to_owned())
    };
    let ((attribute, old), (_, new)) =
        (parts(unit.source(attribute.span())), parts(&text[start..]));
    let (start, end) = (start as u32, text.len() as u32);
    TypeMark { start, end, file: unit.file as u32, attribute, old, new, change }
}
