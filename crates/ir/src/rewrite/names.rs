//! Names for new values, and new spellings for old ones.
//!
//! Every new value gets a name, so numbers only move when a numbered value disappears.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::BuildHasher;

use eightbyte_report::Span;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::editor::Editor;
use crate::locals::{Definition, Local, Locals, Name};
use crate::syntax::{Opcode, quoted};

/// LLVM cuts local names at 1024 bytes, which would make long ones clash.
const MAX_STEM: usize = 200;

pub(super) struct Names<'a> {
    text: &'a str,
    locals: &'a Locals<'a>,
    /// The hashes of the new names. Two that collide just cost one of them a suffix.
    made: FxHashSet<u64>,
    clashes: u32,
    /// What the uses of a local say from now on.
    replacements: FxHashMap<Local, Replacement>,
    /// The same for single uses, by where they start.
    replaced_uses: FxHashMap<u32, String>,
    /// The locals whose definitions are gone.
    removed: FxHashSet<Local>,
    /// The numbers that this leaves unused, in order.
    freed: Vec<u32>,
}

enum Replacement {
    Text(String),
    Local(Local),
}

impl<'a> Names<'a> {
    pub fn new(text: &'a str, locals: &'a Locals<'a>) -> Self {
        Self {
            text,
            locals,
            made: FxHashSet::with_capacity_and_hasher(28, FxBuildHasher),
            clashes: 0,
            replacements: FxHashMap::default(),
            replaced_uses: FxHashMap::default(),
            removed: FxHashSet::default(),
            freed: Vec::new(),
        }
    }

    /// What the names of the values that serve a local start with.
    pub fn stem(&self, local: Local) -> Cow<'a, str> {
        let info = &self.locals.infos[local];
        match (&info.name, info.definition) {
            (Name::Text(name), _) => name[..name.floor_char_boundary(MAX_STEM)].into(),
            (_, Definition::Param(index)) => format!("arg{index}").into(),
            (Name::Number(number), _) => format!("v{number}").into(),
        }
    }

    /// An unused name, with its sigil.
    pub fn fresh(&mut self, stem: &str, suffix: &str) -> String {
        let mut spelling = String::with_capacity(stem.len() + suffix.len() + 8);
        spelling.extend(["%", stem, suffix]);
        let length = spelling.len();
        while !self.made.insert(FxBuildHasher.hash_one(&spelling))
            || self.locals.find(&Name::Text(Cow::Borrowed(&spelling[1..]))).is_some()
        {
            self.clashes += 1;
            spelling.truncate(length);
            let _ = write!(spelling, ".{}", self.clashes);
        }
        match quoted(&spelling[1..]) {
            Cow::Borrowed(_) => spelling,
            Cow::Owned(quoted) => ["%", &quoted].concat(),
        }
    }

    pub fn is_numbered(&self, local: Local) -> bool {
        matches!(self.locals.infos[local].name, Name::Number(_))
    }

    pub fn replace(&mut self, local: Local, text: String) {
        self.replacements.insert(local, Replacement::Text(text));
    }

    /// Makes the uses of `local` name the definition of `other`.
    pub fn redirect(&mut self, local: Local, other: Local) {
        self.replacements.insert(local, Replacement::Local(other));
    }

    pub fn replace_use(&mut self, token: Span, text: String) {
        self.replaced_uses.insert(token.start, text);
    }

    pub fn remove(&mut self, local: Local) {
        self.removed.insert(local);
    }

    /// Fixes the numbering, after the last `remove` and before the first spelling is asked for.
    pub fn renumber(&mut self) {
        if self.removed.is_empty() {
            return;
        }
        for (local, info) in self.locals.infos.iter().enumerate() {
            if let Name::Number(number) = info.name
                && self.removed.contains(&local)
            {
                self.freed.push(number);
            }
        }
    }

    pub fn new_number(&self, number: u32) -> u32 {
        number.saturating_sub(self.freed.partition_point(|&freed| freed < number) as u32)
    }

    /// The name that the definition of a local now has.
    pub fn defined(&self, local: Local) -> Cow<'a, str> {
        let info = &self.locals.infos[local];
        let token = &self.text[info.token.range()];
        match (&info.name, token.strip_suffix(':')) {
            (Name::Number(number), _) => format!("%{}", self.new_number(*number)).into(),
            (_, Some(label)) => format!("%{label}").into(),
            (_, None) => token.into(),
        }
    }

    /// What a use of a local now says.
    pub fn used(&self, local: Local) -> Cow<'a, str> {
        match self.replacements.get(&local) {
            Some(Replacement::Text(text)) => text.clone().into(),
            Some(Replacement::Local(other)) => self.defined(*other),
            None => self.defined(local),
        }
    }

    fn is_renumbered(&self, local: Local) -> bool {
        let first_freed = self.freed.first().copied().unwrap_or(u32::MAX);
        matches!(self.locals.infos[local].name, Name::Number(number) if number > first_freed)
    }

    /// Respells the tokens. Call it last: of two edits to one span, the first stands.
    pub fn apply(&self, editor: &mut Editor) {
        if self.freed.is_empty() && self.replacements.is_empty() && self.replaced_uses.is_empty() {
            return;
        }
        for (local, info) in self.locals.infos.iter().enumerate() {
            if self.is_renumbered(local) && info.token.start != info.token.end {
                let name = self.defined(local);
                match info.definition {
                    Definition::Block(_) => editor.edit(info.token).push(&name[1..]).push(":"),
                    _ => editor.edit(info.token).push(&name),
                };
            }
        }
        for each in &self.locals.uses {
            if let Some(text) = self.replaced_uses.get(&each.span.start) {
                editor.edit(each.span).push(text);
            } else if self.is_renumbered(each.local) || self.replacements.contains_key(&each.local)
            {
                editor.edit(each.span).push(&self.used(each.local));
            }
        }
    }

    /// Puts a new block on the normal edge of the `invoke` at `at`, and gives its name and that
    /// of the block that it must branch to.
    pub fn split_normal_edge(&mut self, at: usize, stem: &str) -> Option<(String, Cow<'a, str>)> {
        let locals = self.locals;
        let in_invoke = locals.uses_from(locals.instructions[at].start).iter();
        let normal = in_invoke
            .take_while(|each| each.at == at)
            .find(|each| matches!(locals.infos[each.local].definition, Definition::Block(_)))?;
        let edge = self.fresh(stem, ".returned");
        self.replace_use(normal.span, edge.clone());
        for each in locals.uses_of(locals.block(at)) {
            let opcode = locals.instructions[each.at].opcode;
            if matches!(opcode, Opcode::Phi | Opcode::Label)
                && locals.block(each.at) == normal.local
            {
                self.replace_use(each.span, edge.clone());
            }
        }
        Some((edge, self.used(normal.local)))
    }
}
