//! Writes the linked module, in the order in which LLVM prints one.

use std::collections::BTreeSet;
use std::fmt::Write;

use eightbyte_report::Span;
use rustc_hash::FxHashSet;

use super::Log;
use super::appending::Element;
use super::global::{Form, Global, Keyword, Meaning, Written};
use super::metadata::Numbered;
use super::names::{self, TypeNames};
use super::resolve::{Role, Symbol, Symbols};
use super::settings::Settings;
use super::speller::{Speller, Text};
use super::types::Types;
use super::unit::Unit;
use crate::syntax::span;

pub(super) fn module<'a>(
    units: &'a [Unit<'a>],
    settings: &Settings,
    types: &Types<'a>,
    symbols: &Symbols,
    log: &mut Log,
) -> Text {
    let order = order(symbols);
    let mut speller = Speller {
        units,
        types,
        symbols,
        pointers: settings.pointers,
        type_names: &TypeNames::new(units, types, symbols, settings.pointers),
        symbol_names: &names::of_symbols(units, symbols, &order),
        numbered: Numbered::new(units),
        casts: units.iter().map(|unit| vec![None; unit.globals.len()]).collect(),
        log,
    };
    let mut out = Text::default();
    out.text.reserve(units.iter().map(|unit| unit.text.len()).sum());
    for (name, value) in [("datalayout", settings.data_layout), ("triple", settings.triple)] {
        out.text.extend(value.map(|value| format!("target {name} = \"{value}\"\n")));
    }
    out.blank_line();
    speller.write_assembly(&mut out);
    out.blank_line();
    speller.write_types(&mut out);
    out.blank_line();
    speller.write_comdats(&mut out, &order);
    out.blank_line();
    order.iter().for_each(|&symbol| speller.write_symbol(&mut out, symbol));
    out.blank_line();
    speller.write_groups(&mut out);
    out.blank_line();
    speller.write_named_metadata(&mut out);
    out.blank_line();
    speller.write_nodes(&mut out);
    if out.text.ends_with("\n\n") {
        out.text.pop();
    }
    out
}

/// Variables, then aliases, then functions; each kind as the inputs have them.
fn order(symbols: &Symbols) -> Vec<usize> {
    let rank = |symbol: &Symbol| match symbol.form {
        Form::Variable | Form::Constant => 0,
        Form::Alias | Form::IFunc => 1,
        Form::Function => 2,
    };
    let keys =
        symbols.list.iter().enumerate().map(|(index, each)| (rank(each), each.source, index));
    keys.collect::<BTreeSet<_>>().into_iter().map(|(_, _, index)| index).collect()
}

/// Text that takes the place of part of a global's.
enum Patch<'a> {
    Text(String),
    Elements(&'a [Element]),
}

/// The patch that gives a property this value, if it has another.
fn reworded<'a, T: Keyword>(written: Written<T>, value: T) -> Option<(Span, Patch<'a>)> {
    (written.value != value).then(|| (written.span, Patch::Text(value.text())))
}

impl<'b> Speller<'_, 'b> {
    fn write_assembly(&mut self, out: &mut Text) {
        for unit in self.units {
            for &string in &unit.assembly {
                out.push("module asm ");
                self.spell(out, unit.file, string, Meaning::Symbol);
                out.push("\n");
            }
        }
    }

    fn write_types(&mut self, out: &mut Text) {
        for &class in &self.type_names.order {
            let _ = write!(out.text, "{} = type ", self.type_names.spelling(class));
            match self.types.definition(class) {
                Some(id) => {
                    let body = self.units[id.file].type_bodies[id.index];
                    self.spell(out, id.file, body, Meaning::Symbol);
                }
                None => out.push("opaque"),
            }
            out.push("\n");
        }
    }

    fn write_comdats(&self, out: &mut Text, order: &[usize]) {
        let symbols = order.iter().map(|&symbol| &self.symbols.list[symbol]);
        let mut written = FxHashSet::default();
        for symbol in symbols.filter(|symbol| symbol.role == Role::AsWritten) {
            let unit = &self.units[symbol.source.file];
            let global = &unit.globals[symbol.source.index];
            if let (Some(index), Some(_)) = (global.comdat, global.comdat_clause) {
                let comdat = &unit.comdats[index];
                if written.insert(&comdat.name) {
                    let _ = writeln!(out.text, "{} = comdat {}", comdat.spelling, comdat.selection);
                }
            }
        }
    }

    fn write_symbol(&mut self, out: &mut Text, index: usize) {
        let source = self.symbols.list[index].source;
        let global = &self.units[source.file].globals[source.index];
        if global.form.value == Form::Function {
            out.blank_line();
        }
        let mut patches = self.patches(index, global);
        let mut position = global.span.start;
        while let Some(first) = (0..patches.len()).min_by_key(|&each| patches[each].0.start) {
            let (range, patch) = patches.remove(first);
            self.spell(out, source.file, span(position, range.start), global.meaning());
            match patch {
                Patch::Text(text) => out.push(&text),
                Patch::Elements(elements) => {
                    self.write_elements(out, &self.element_text(source), elements);
                }
            }
            position = range.end;
        }
        self.spell(out, source.file, span(position, global.span.end), global.meaning());
        out.push("\n");
    }

    fn patches(&self, index: usize, global: &Global) -> Vec<(Span, Patch<'b>)> {
        let (symbol, name) = (&self.symbols.list[index], &self.symbol_names[index]);
        let unit = &self.units[symbol.source.file];
        let mut patches = vec![(global.name_span, Patch::Text(name.to_string()))];
        let linkage = match symbol.role {
            Role::AsWritten => None,
            Role::Copy => Some(" internal"),
            Role::Discarded => Some(" available_externally dso_local"),
        };
        patches.extend(linkage.map(|words| (global.prefix.span, Patch::Text(words.to_owned()))));
        patches.extend(reworded(global.prefix.visibility, symbol.visibility));
        patches.extend(reworded(global.unnamed_addr, symbol.unnamed_addr));
        patches.extend(reworded(global.form, symbol.form));
        if let Some(elements) = &symbol.elements {
            let array = span(global.type_span.start, global.value.end);
            patches.push((array, Patch::Elements(elements)));
        }
        if symbol.align != global.align.value {
            patches.push((global.align.span, Patch::Text(format!(", align {}", symbol.align))));
        }
        if let (Some(clause), Some(comdat)) = (global.comdat_clause, global.comdat) {
            if symbol.role != Role::AsWritten {
                patches.push((clause.span, Patch::Text(String::new())));
            } else if clause.value.is_none() && name != unit.source(global.name_span) {
                // A bare `comdat` means the one that has the global's name.
                let named = format!("({})", unit.comdats[comdat].spelling);
                patches.push((span(clause.span.end, clause.span.end), Patch::Text(named)));
            }
        }
        patches
    }

    fn write_elements(&mut self, out: &mut Text, ty: &str, elements: &[Element]) {
        let _ = write!(out.text, "[{} x {ty}] ", elements.len());
        for (index, element) in elements.iter().enumerate() {
            out.push(if index == 0 { "[" } else { ", " });
            match *element {
                Element::Written(file, range) => self.spell(out, file, range, Meaning::Symbol),
                Element::Filler(value) => out.push(&format!("{ty} {value}")),
            }
        }
        out.push(if elements.is_empty() { "zeroinitializer" } else { "]" });
    }
}
