//! One input module, cut into its top-level entities.

use std::borrow::Cow;

use eightbyte_report::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::comdat::Comdat;
use super::global::{self, Global};
use super::mentions::{self, Mention, Target};
use super::{Input, Log, Side};
use crate::slot_at;
use crate::syntax::{Cursor, Kind, Parsed, Tree, name_of, number_of, span};

/// A global of one of the modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Id {
    pub file: usize,
    pub index: usize,
}

/// Named metadata, such as `!llvm.ident = !{!0}`.
pub(super) struct NamedMetadata<'a> {
    pub name: &'a str,
    /// From the opening brace to the closing one.
    pub operands: Span,
}

#[derive(Default)]
pub(super) struct Unit<'a> {
    pub file: usize,
    pub name: &'a str,
    pub text: &'a str,
    pub tree: Tree,
    pub globals: Vec<Global<'a>>,
    pub comdats: Vec<Comdat<'a>>,
    /// What follows `type` in the definition of each named type.
    pub type_bodies: Vec<Span>,
    /// What follows the `=` of each metadata node, and the inside of each attribute group.
    pub numbered: Vec<Span>,
    pub named_metadata: Vec<NamedMetadata<'a>>,
    /// The strings of `module asm`.
    pub assembly: Vec<Span>,
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    /// The entities that can mention a name, in the order of the text.
    pub entities: Vec<Entity>,
    /// Indices into `globals`, `comdats` and `numbered`.
    pub global_names: FxHashMap<Cow<'a, str>, u32>,
    pub comdat_names: FxHashMap<Cow<'a, str>, u32>,
    pub nodes: FxHashMap<u32, u32>,
    pub groups: FxHashMap<u32, u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Entity {
    /// An index into the tree's functions.
    Function(usize),
    /// What follows the name of anything else.
    Other(Span),
}

impl<'a> Unit<'a> {
    pub fn read(Input { name, text }: Input<'a>, file: usize, log: &mut Log) -> Self {
        let mut unit = Self { file, name, text, tree: Tree::parse(text), ..Self::default() };
        let mut errors = std::mem::take(&mut unit.tree.errors);
        if errors.is_empty() {
            errors.extend(unit.read_entities().err().map(|error| *error));
        }
        if errors.is_empty() {
            (unit.mentions, errors) = mentions::find(&unit);
        }
        if errors.is_empty() {
            errors.extend(super::comdat::find_members(&mut unit).err().map(|error| *error));
        }
        errors.extend(unit.misplaced_group());
        for error in errors {
            log.push(Diagnostic { span: error.span.map(|span| unit.side(span).span), ..error });
        }
        unit
    }

    fn read_entities(&mut self) -> Parsed<()> {
        let mut cursor = Cursor::new(self.text, 0);
        let mut functions = 0;
        while !cursor.at_end() {
            if let "define" | "declare" = cursor.word() {
                let function = global::function(self.text, &mut self.tree, functions)?;
                cursor.jump(function.span.end);
                self.entities.push(Entity::Function(functions));
                self.add_global(function)?;
                functions += 1;
                continue;
            }
            let start = cursor;
            cursor.bump();
            while !cursor.at_end() && !cursor.at_entity() {
                cursor.skip_item()?;
            }
            self.add_entity(cursor.since(start.token.start))?;
        }
        Ok(())
    }

    /// Summaries and use-list orders describe one module alone, so they are left out.
    fn add_entity(&mut self, whole: Span) -> Parsed<()> {
        let mut cursor = self.cursor(whole);
        let (first, spelling) = (cursor.token, cursor.spelling());
        cursor.bump();
        let (second, number) = (cursor.spelling(), number_of(&spelling[1..]));
        cursor.bump();
        let rest = span(cursor.token.start, whole.end);
        match (first.kind, spelling, number) {
            (Kind::Global, ..) => {
                let variable = global::variable(self.cursor(whole), &mut self.tree.types)?;
                self.add_global(variable)?;
            }
            (Kind::Comdat, ..) => {
                let comdat = Comdat::parse(self.cursor(whole))?;
                let index = self.comdats.len() as u32;
                self.once(self.comdat_names.contains_key(&comdat.name), first.span())?;
                self.comdat_names.insert(comdat.name.clone(), index);
                self.comdats.push(comdat);
            }
            (Kind::Local, ..) => {
                cursor.bump();
                let index = self.type_index(spelling).unwrap_or_default() as usize;
                *slot_at(&mut self.type_bodies, index) = span(cursor.token.start, whole.end);
            }
            (Kind::Metadata, _, Some(number)) => {
                let earlier = self.nodes.insert(number, self.numbered.len() as u32);
                self.once(earlier.is_some(), first.span())?;
                self.numbered.push(rest);
            }
            (Kind::Metadata, ..) => {
                let operands = span(cursor.token.end, whole.end);
                self.named_metadata.push(NamedMetadata { name: spelling, operands });
            }
            (_, "attributes", _) => {
                let number = number_of(&second[1..]).unwrap_or_default();
                let earlier = self.groups.insert(number, self.numbered.len() as u32);
                self.once(earlier.is_some(), span(whole.start, cursor.token.start - 1))?;
                self.numbered.extend(self.tree.groups.get(&number));
            }
            (_, "module", _) => {
                self.assembly.push(cursor.expect_kind(Kind::String, "a string")?.span());
            }
            _ => return Ok(()),
        }
        self.entities.push(Entity::Other(rest));
        Ok(())
    }

    /// LLVM allows no `#0` in a group or a node, and numbering them relies on that.
    fn misplaced_group(&self) -> Option<Diagnostic> {
        let mut inside = self.numbered.iter().flat_map(|&range| self.mentions_in(range));
        let group = inside.find(|mention| matches!(mention.target, Target::Group(_)))?;
        Some(Diagnostic::error(group.span(), "an attribute group cannot be used here"))
    }

    fn add_global(&mut self, global: Global<'a>) -> Parsed<()> {
        let earlier = self.global_names.insert(global.name.clone(), self.globals.len() as u32);
        self.once(earlier.is_some(), global.name_span)?;
        self.globals.push(global);
        Ok(())
    }

    fn once(&self, is_repeated: bool, name: Span) -> Parsed<()> {
        if !is_repeated {
            return Ok(());
        }
        let spelling = self.source(name).trim_end_matches([' ', '=']);
        Err(Box::new(Diagnostic::error(name, format!("`{spelling}` is defined twice"))))
    }

    pub fn source(&self, range: Span) -> &'a str {
        &self.text[range.range()]
    }

    pub fn cursor(&self, range: Span) -> Cursor<'a> {
        Cursor::within(self.text, range)
    }

    pub fn side(&self, range: Span) -> Side<'a> {
        Side { file: self.name, span: Span { file: self.file as u32, ..range } }
    }

    pub fn id(&self, index: usize) -> Id {
        Id { file: self.file, index }
    }

    /// The index of the named type that `%name` spells, if the module defines it.
    pub fn type_index(&self, spelling: &str) -> Option<u32> {
        let index = self.tree.types.names().0.find(&name_of(&spelling[1..]))?.0;
        self.tree.types.named(index).is_defined.then_some(index)
    }

    /// The mentions that start in `range`.
    pub fn mentions_in(&self, range: Span) -> &[Mention] {
        let rest = &self.mentions[self.mentions.partition_point(|each| each.start < range.start)..];
        &rest[..rest.partition_point(|each| each.start < range.end)]
    }

    /// The first global that `range` mentions.
    pub fn global_in(&self, range: Span) -> Option<usize> {
        self.mentions_in(range).iter().find_map(|mention| match mention.target {
            Target::Global(index) => Some(index as usize),
            _ => None,
        })
    }

    /// The items between the commas of the bracketed list that ends `range`.
    pub fn items(&self, range: Span) -> Vec<Span> {
        let mut cursor = self.cursor(range);
        let mut list = None;
        while !cursor.at_end() {
            list = cursor.token.opens().then_some(cursor);
            if cursor.skip_item().is_err() {
                break;
            }
        }
        let Some(mut cursor) = list else { return Vec::new() };
        let mut items = Vec::new();
        while !cursor.bump().closes() && !cursor.at_end() {
            let start = cursor.token.start;
            while !cursor.at(b',') && !cursor.token.closes() && cursor.skip_item().is_ok() {}
            items.extend(Some(cursor.since(start)).filter(|item| item.start < item.end));
        }
        items
    }
}

/// A walk through mentions that goes into each metadata node and attribute group once.
pub(super) struct Reach {
    is_entered: Vec<bool>,
    pending: Vec<Span>,
}

impl Reach {
    pub fn new(unit: &Unit) -> Self {
        Self { is_entered: vec![false; unit.numbered.len()], pending: Vec::new() }
    }

    pub fn walk(&mut self, unit: &Unit, from: Span, visit: &mut dyn FnMut(Mention)) {
        self.pending.push(from);
        while let Some(range) = self.pending.pop() {
            for &mention in unit.mentions_in(range) {
                let (Target::Node(index) | Target::Group(index)) = mention.target else {
                    visit(mention);
                    continue;
                };
                if !std::mem::replace(&mut self.is_entered[index as usize], true) {
                    self.pending.push(unit.numbered[index as usize]);
                }
            }
        }
    }
}
