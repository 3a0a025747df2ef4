//! Arrays with `appending` linkage, such as `llvm.global_ctors` and `llvm.used`.

use eightbyte_report::Span;

use super::global::{Global, Meaning};
use super::resolve::Resolver;
use super::unit::Id;
use crate::syntax::{Ty, Type};

/// The longest array that is spelled out from `zeroinitializer`, `undef` or `poison`.
const MAX_FILLED: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) enum Element {
    /// A type and a value, in this file.
    Written(usize, Span),
    /// A value that stood for a whole array.
    Filler(&'static str),
}

impl Resolver<'_, '_> {
    /// Adds the elements of `id` to those of `symbol`.
    pub fn append(&mut self, symbol: usize, id: Id) {
        let first = self.symbols.list[symbol].source;
        if first != id && !self.can_append([first, id]) {
            return;
        }
        let Some(mut elements) = self.elements(id) else { return };
        if matches!(&*self.global(id).name, "llvm.global_ctors" | "llvm.global_dtors") {
            elements.retain(|&element| self.keeps_structor(element));
        }
        for element in &elements {
            if let &Element::Written(_, range) = element {
                self.pending.push((range, Meaning::Symbol));
            }
        }
        self.symbols.list[symbol].elements.get_or_insert_default().extend(elements);
    }

    /// LangRef, "The `llvm.global_ctors` Global Variable": an entry runs only if the data that it
    /// is associated with is not discarded.
    fn keeps_structor(&mut self, element: Element) -> bool {
        let Element::Written(file, range) = element else { return true };
        let unit = &self.units[file];
        let data = unit.items(range).get(2).and_then(|&field| unit.global_in(field));
        data.is_none_or(|index| self.would_supply(unit.id(index)))
    }

    fn can_append(&mut self, ids: [Id; 2]) -> bool {
        let properties = |global: &Global| {
            let visibility = global.prefix.visibility.value;
            (global.form.value, visibility, global.unnamed_addr.value, global.address_space)
        };
        let [one, other] = ids.map(|id| self.global(id));
        let [old, new] =
            ids.map(|id| self.array(id).map(|(_, element)| self.types.key(id.file, element)));
        let difference = if old != new {
            "element types"
        } else if one.section != other.section {
            "sections"
        } else if one.align.value != other.align.value {
            "alignments"
        } else if properties(one) != properties(other) {
            "constness, visibility, `unnamed_addr` or address spaces"
        } else {
            let is_whole = ids.iter().all(|&id| self.array_is_spelled_out(id));
            if !is_whole {
                let cause = format!("{} is not a list of elements", self.in_both(ids));
                self.log.beyond(self.sides(ids), cause);
            }
            return is_whole;
        };
        let message = format!("the appending {} has different {difference}", self.in_both(ids));
        self.log.clash(self.sides(ids), message);
        false
    }

    fn array(&self, id: Id) -> Option<(u64, Ty)> {
        match *self.units[id.file].tree.types.get(self.global(id).ty) {
            Type::Array { length, element } => Some((length, element)),
            _ => None,
        }
    }

    fn array_is_spelled_out(&self, id: Id) -> bool {
        let value = self.units[id.file].source(self.global(id).value);
        self.array(id).is_some_and(|(length, _)| {
            value.starts_with('[') || (filler(value).is_some() && length <= MAX_FILLED)
        })
    }

    fn elements(&mut self, id: Id) -> Option<Vec<Element>> {
        let (unit, value) = (&self.units[id.file], self.global(id).value);
        if !self.array_is_spelled_out(id) {
            self.pending.push((value, Meaning::Symbol));
            return None;
        }
        Some(match filler(unit.source(value)) {
            Some(word) => vec![Element::Filler(word); self.array(id)?.0 as usize],
            None => unit.items(value).iter().map(|&item| Element::Written(id.file, item)).collect(),
        })
    }
}

fn filler(value: &str) -> Option<&'static str> {
    ["zeroinitializer", "undef", "poison"].into_iter().find(|&word| word == value)
}
