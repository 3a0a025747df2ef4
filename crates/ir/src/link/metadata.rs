//! Numbers metadata nodes and attribute groups as the linked text comes to mention them. Those
//! that read the same become one, unless they are `distinct` or lie on a cycle.

use std::fmt::Write;

use eightbyte_abi::{Names, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::global::Meaning;
use super::mentions::Target;
use super::speller::{Speller, Text};
use super::unit::{Id, Unit};
use crate::slot_at;

pub(super) const MODULE_FLAGS: &str = "!llvm.module.flags";

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unmentioned,
    /// Its operands are being numbered.
    Open,
    Numbered(u32),
}

#[derive(Default)]
pub(super) struct Numbered {
    /// For each module, the state of each of its numbered entities.
    states: Vec<Vec<State>>,
    texts: Names,
    /// The text of each node, and the node that stands for each text.
    nodes: Vec<Symbol>,
    node_of_text: Vec<Option<u32>>,
    groups: Vec<Id>,
    group_of_text: FxHashMap<String, u32>,
}

impl Numbered {
    pub fn new(units: &[Unit]) -> Self {
        let states = units.iter().map(|unit| vec![State::Unmentioned; unit.numbered.len()]);
        Self { states: states.collect(), ..Self::default() }
    }

    fn state(&mut self, id: Id) -> &mut State {
        &mut self.states[id.file][id.index]
    }

    /// Gives a node a number of its own, before its text is known.
    fn reserve(&mut self, id: Id) {
        *self.state(id) = State::Numbered(self.nodes.len() as u32);
        self.nodes.push(Symbol(0));
    }

    /// The number of the node with this text.
    pub fn node(&mut self, text: &str) -> u32 {
        let text = self.texts.intern(text);
        *slot_at(&mut self.node_of_text, text.0 as usize).get_or_insert_with(|| {
            self.nodes.push(text);
            self.nodes.len() as u32 - 1
        })
    }

    /// `!N` for the tuple of these operands.
    pub fn tuple(&mut self, operands: &[String]) -> String {
        format!("!{}", self.node(&format!("!{{{}}}", operands.join(", "))))
    }

    fn close(&mut self, id: Id, text: &str) {
        match *self.state(id) {
            State::Numbered(number) => self.nodes[number as usize] = self.texts.intern(text),
            _ => *self.state(id) = State::Numbered(self.node(text)),
        }
    }
}

impl Speller<'_, '_> {
    pub fn node_number(&mut self, root: Id) -> u32 {
        let unit = &self.units[root.file];
        let (mut stack, mut next) = (Vec::new(), Some(root));
        loop {
            match next.map(|id| (id, *self.numbered.state(id))) {
                Some((_, State::Numbered(number))) if stack.is_empty() => return number,
                Some((_, State::Numbered(_))) => {}
                Some((id, State::Open)) => self.numbered.reserve(id),
                Some((id, State::Unmentioned)) => {
                    let range = unit.numbered[id.index];
                    *self.numbered.state(id) = State::Open;
                    if unit.source(range).starts_with("distinct") {
                        self.numbered.reserve(id);
                    }
                    stack.push((id, unit.mentions_in(range).iter()));
                }
                None => {
                    // Every operand has its number, so this comes back here no deeper.
                    let id = stack.pop().map_or(root, |(id, _)| id);
                    let text = self.spelled(id.file, unit.numbered[id.index]);
                    self.numbered.close(id, &text);
                }
            }
            next = stack.last_mut().map_or(Some(root), |(_, mentions)| {
                mentions.find_map(|mention| match mention.target {
                    Target::Node(index) => Some(unit.id(index as usize)),
                    _ => None,
                })
            });
        }
    }

    /// Nothing if the group has no attributes left, since LLVM allows no empty one.
    pub fn group_number(&mut self, id: Id) -> Option<u32> {
        if let State::Numbered(number) = *self.numbered.state(id) {
            return Some(number);
        }
        let text = self.spelled(id.file, self.units[id.file].numbered[id.index]);
        if text.trim().is_empty() {
            return None;
        }
        let Numbered { groups, group_of_text, .. } = &mut self.numbered;
        let number = *group_of_text.entry(text).or_insert_with(|| {
            groups.push(id);
            groups.len() as u32 - 1
        });
        *self.numbered.state(id) = State::Numbered(number);
        Some(number)
    }

    pub fn write_groups(&mut self, out: &mut Text) {
        for (number, id) in std::mem::take(&mut self.numbered.groups).into_iter().enumerate() {
            let _ = write!(out.text, "attributes #{number} = {{");
            self.spell(out, id.file, self.units[id.file].numbered[id.index], Meaning::Symbol);
            out.push(" }\n");
        }
    }

    /// Lists of one name are joined, and hold each node once.
    pub fn write_named_metadata(&mut self, out: &mut Text) {
        let mut lists: Vec<(&str, Vec<String>)> = Vec::new();
        let (mut indices, mut listed) = (FxHashMap::default(), FxHashSet::default());
        for unit in self.units {
            for list in &unit.named_metadata {
                let index = *indices.entry(list.name).or_insert_with(|| {
                    lists.push((list.name, Vec::new()));
                    lists.len() - 1
                });
                if list.name != MODULE_FLAGS {
                    let operands = unit.items(list.operands).into_iter();
                    let operands = operands.map(|operand| self.spelled(unit.file, operand));
                    lists[index]
                        .1
                        .extend(operands.filter(|text| listed.insert((index, text.clone()))));
                }
            }
        }
        for (name, operands) in lists {
            let operands = if name == MODULE_FLAGS { self.module_flags() } else { operands };
            let _ = writeln!(out.text, "{name} = !{{{}}}", operands.join(", "));
        }
    }

    pub fn write_nodes(&self, out: &mut Text) {
        for (number, &text) in self.numbered.nodes.iter().enumerate() {
            let _ = writeln!(out.text, "!{number} = {}", self.numbered.texts.get(text));
        }
    }
}
