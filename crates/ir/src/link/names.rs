//! The names of the linked module's types and globals. A name changes only if it has to.

use std::borrow::Cow;

use eightbyte_report::Span;
use eightbyte_report::link::TypeChange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::appending::Element;
use super::mentions::Target;
use super::resolve::{Role, Symbols};
use super::settings::Pointers;
use super::types::Types;
use super::unit::{Reach, Unit};
use crate::syntax::{name_of, number_of};

/// Gives out the names of one namespace. Spellings have their sigils.
#[derive(Default)]
struct Namer<'a> {
    /// Every name of the inputs, none of which a new name may be.
    reserved: FxHashSet<Cow<'a, str>>,
    /// The names that are given out, each with the next suffix to try.
    suffixes: FxHashMap<Cow<'a, str>, u32>,
    unnamed: u32,
}

impl<'a> Namer<'a> {
    fn new(spellings: &mut dyn Iterator<Item = &'a str>) -> Self {
        let reserved = spellings.map(|spelling| name_of(&spelling[1..])).collect();
        Self { reserved, ..Self::default() }
    }

    /// Unnamed entities have to be asked for in the order of the text.
    fn claim(&mut self, spelling: &'a str) -> Cow<'a, str> {
        let name = name_of(&spelling[1..]);
        if number_of(&name).is_some() {
            self.unnamed += 1;
            return format!("{}{}", &spelling[..1], self.unnamed - 1).into();
        }
        let Some(suffix) = self.suffixes.get_mut(&name) else {
            self.suffixes.insert(name, 0);
            return spelling.into();
        };
        let (stem, quote) = spelling.strip_suffix('"').map_or((spelling, ""), |stem| (stem, "\""));
        loop {
            let new = format!("{stem}.{suffix}{quote}");
            *suffix += 1;
            if !self.reserved.contains(&name_of(&new[1..])) {
                return new.into();
            }
        }
    }
}

/// The spelling of each symbol. `order` lists them as the text will.
pub(super) fn of_symbols<'a>(
    units: &[Unit<'a>],
    symbols: &Symbols,
    order: &[usize],
) -> Vec<Cow<'a, str>> {
    let spellings = |unit| {
        let unit: &Unit<'a> = unit;
        unit.globals.iter().map(move |global| unit.source(global.name_span))
    };
    let mut namer = Namer::new(&mut units.iter().flat_map(spellings));
    let mut names = vec![Cow::Borrowed(""); order.len()];
    for shared_turn in [true, false] {
        for &index in order {
            let symbol = &symbols.list[index];
            let unit = &units[symbol.source.file];
            let global = &unit.globals[symbol.source.index];
            if (global.is_shared() && symbol.role == Role::AsWritten) == shared_turn {
                names[index] = namer.claim(unit.source(global.name_span));
            }
        }
    }
    names
}

pub(super) struct TypeNames<'a> {
    /// The classes that the text mentions, in the order of their definitions.
    pub order: Vec<usize>,
    /// For each class, its spelling and the member that it is named after.
    names: Vec<Option<(Cow<'a, str>, usize)>>,
}

impl<'a> TypeNames<'a> {
    /// Each class is named after the first of its members that is used.
    pub fn new(units: &[Unit], types: &Types<'a>, symbols: &Symbols, pointers: Pointers) -> Self {
        let is_used = used_types(units, types, symbols, pointers);
        let mut namer = Namer::new(&mut (0..types.count()).map(|member| types.spelling(member)));
        let mut this = Self { order: Vec::new(), names: vec![None; types.count()] };
        // Only a struct may be mentioned before its definition.
        for struct_turn in [false, true] {
            for member in (0..types.count()).filter(|&member| is_used[member]) {
                let class = types.class(member);
                if this.names[class].is_none() && types.is_struct(class) == struct_turn {
                    this.names[class] = Some((namer.claim(types.spelling(member)), member));
                    this.order.push(class);
                }
            }
        }
        this
    }

    pub fn spelling(&self, class: usize) -> &str {
        self.names[class].as_ref().map_or("", |(spelling, _)| spelling)
    }

    pub fn change(&self, types: &Types, member: usize) -> Option<TypeChange> {
        let (new, namesake) = self.names[types.class(member)].as_ref()?;
        let is_own =
            |spelling: &str| name_of(&spelling[1..]) == name_of(&types.spelling(member)[1..]);
        let is_renamed = is_own(types.spelling(*namesake));
        (!is_own(new)).then_some(if is_renamed { TypeChange::Renamed } else { TypeChange::Merged })
    }
}

/// For each member, whether the linked text mentions it.
fn used_types(units: &[Unit], types: &Types, symbols: &Symbols, pointers: Pointers) -> Vec<bool> {
    let mut roots: Vec<(usize, Span)> = Vec::new();
    for unit in units {
        roots.extend(unit.named_metadata.iter().map(|list| (unit.file, list.operands)));
        // A use of a declaration is cast to the type that it had.
        let bound = unit.globals.iter().zip(&symbols.bindings[unit.file]);
        let cast = bound.filter(|(_, symbol)| symbol.is_some() && pointers == Pointers::Typed);
        roots.extend(cast.map(|(global, _)| (unit.file, global.type_span)));
    }
    for symbol in &symbols.list {
        let source = symbol.source;
        roots.push((source.file, units[source.file].globals[source.index].span));
        roots.extend(symbol.elements.iter().flatten().filter_map(|element| match *element {
            Element::Written(file, range) => Some((file, range)),
            Element::Filler(_) => None,
        }));
    }
    let mut reaches: Vec<_> = units.iter().map(Reach::new).collect();
    let mut pending = Vec::new();
    for (file, range) in roots {
        reaches[file].walk(&units[file], range, &mut |mention| {
            if let Target::Type(index) = mention.target {
                pending.push(types.member(file, index));
            }
        });
    }
    let [mut is_used, mut is_class_used] = [(); 2].map(|()| vec![false; types.count()]);
    while let Some(member) = pending.pop() {
        is_used[member] = true;
        let class = types.class(member);
        if !std::mem::replace(&mut is_class_used[class], true) {
            pending.extend(types.parts(class));
        }
    }
    is_used
}
