//! Decides which definition or declaration stands for each symbol (LangRef, "Linkage Types").
//!
//! Modules join the result one at a time. A local, a `linkonce` or `available_externally`
//! definition and a declaration join it only if something that has joined by then needs them.

use eightbyte_abi::DataLayout;
use eightbyte_report::{Severity, Span};
use rustc_hash::FxHashMap;

use super::appending::Element;
use super::comdat::Fate;
use super::global::{Form, Global, Linkage, Meaning, UnnamedAddr, Visibility};
use super::mentions::Target;
use super::types::Types;
use super::unit::{Id, Reach, Unit};
use super::{Log, Side};
use crate::shapes::Shapes;

/// A global of the linked module.
pub(super) struct Symbol {
    /// The global whose text it has.
    pub source: Id,
    pub visibility: Visibility,
    pub unnamed_addr: UnnamedAddr,
    pub form: Form,
    pub align: u64,
    /// Those of an appending array.
    pub elements: Option<Vec<Element>>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    AsWritten,
    /// An internal copy of a definition that lost its name but has an alias.
    Copy,
    /// A private member of a dropped comdat, which a list such as `llvm.used` still names. It
    /// becomes `available_externally`, so that no object file has it.
    Discarded,
}

impl Symbol {
    fn new(source: Id, global: &Global) -> Self {
        Self {
            source,
            visibility: global.prefix.visibility.value,
            unnamed_addr: global.unnamed_addr.value,
            form: global.form.value,
            align: global.align.value,
            elements: None,
            role: Role::AsWritten,
        }
    }
}

#[derive(Default)]
pub(super) struct Symbols {
    pub list: Vec<Symbol>,
    /// For each module, the symbol that each of its globals means, if it is needed.
    pub bindings: Vec<Vec<Option<usize>>>,
    /// The symbols that aliases mean instead.
    pub copies: FxHashMap<Id, usize>,
}

pub(super) fn resolve<'a>(
    units: &'a [Unit<'a>],
    types: &mut Types<'a>,
    layout: &DataLayout,
    log: &mut Log,
) -> Symbols {
    let mut resolver = Resolver {
        units,
        types,
        layout,
        log,
        symbols: Symbols::default(),
        comdats: FxHashMap::default(),
        pending: Vec::new(),
        shared: FxHashMap::default(),
        is_comdat_taken: Vec::new(),
        shapes: FxHashMap::default(),
    };
    units.iter().for_each(|unit| resolver.add(unit));
    resolver.warn_of_lost_definitions();
    resolver.symbols
}

pub(super) struct Resolver<'a, 'b> {
    pub units: &'a [Unit<'a>],
    pub types: &'b mut Types<'a>,
    layout: &'b DataLayout,
    pub log: &'b mut Log,
    pub symbols: Symbols,
    /// The first comdat of each name that has a member in the result.
    pub comdats: FxHashMap<&'a str, Id>,
    /// Text of the current module that has joined the result, and whose mentions have yet to.
    pub pending: Vec<(Span, Meaning)>,
    /// The symbols that other modules can refer to.
    shared: FxHashMap<&'a str, usize>,
    /// For each comdat of the current module.
    is_comdat_taken: Vec<bool>,
    shapes: FxHashMap<usize, Shapes>,
}

impl<'a> Resolver<'a, '_> {
    fn add(&mut self, unit: &'a Unit<'a>) {
        self.symbols.bindings.push(vec![None; unit.globals.len()]);
        self.is_comdat_taken = vec![false; unit.comdats.len()];
        let fates: Vec<_> = (0..unit.comdats.len()).map(|i| self.comdat_fate(unit.id(i))).collect();
        let mut arrays = Vec::new();
        for (index, global) in unit.globals.iter().enumerate() {
            let (id, namesake) = (unit.id(index), self.namesake(unit.id(index)));
            if global.linkage() == Linkage::Appending {
                arrays.push(id);
                continue;
            }
            namesake.into_iter().for_each(|symbol| self.merge_properties(symbol, global));
            let is_dropped = global.comdat.is_some_and(|comdat| fates[comdat] == Fate::Dropped);
            let is_wanted = namesake.is_some()
                || !(global.is_on_demand() || global.linkage() == Linkage::Local);
            if is_wanted && !is_dropped && !global.is_declaration && self.prevails(id) {
                self.take(id);
            }
        }
        arrays.into_iter().for_each(|id| self.take_array(id));
        self.pending
            .extend(unit.named_metadata.iter().map(|list| (list.operands, Meaning::Symbol)));
        self.follow_mentions(unit);
        let comdats = unit.comdats.iter().zip(fates);
        for (comdat, _) in comdats.filter(|(_, fate)| *fate == Fate::Dropped) {
            self.discard_private_members(unit, comdat);
        }
    }

    fn follow_mentions(&mut self, unit: &'a Unit<'a>) {
        let mut reach = Reach::new(unit);
        while let Some((range, meaning)) = self.pending.pop() {
            reach.walk(unit, range, &mut |mention| {
                if let Target::Global(index) | Target::BlockOwner(index) = mention.target {
                    let id = unit.id(index as usize);
                    match meaning {
                        Meaning::Symbol => self.need(id),
                        Meaning::OwnDefinition => self.need_own_definition(id),
                    }
                }
            });
        }
    }

    pub fn global(&self, id: Id) -> &'a Global<'a> {
        &self.units[id.file].globals[id.index]
    }

    fn standing(&self, symbol: usize) -> &'a Global<'a> {
        self.global(self.symbols.list[symbol].source)
    }

    /// The symbol that has this global's name.
    fn namesake(&mut self, id: Id) -> Option<usize> {
        let global = self.global(id);
        let symbol = *self.shared.get(&*global.name).filter(|_| global.is_shared())?;
        // An intrinsic's name spells its types, so two that share one differ if a type was renamed.
        let is_other_intrinsic = global.form.value == Form::Function
            && global.name.starts_with("llvm.")
            && !self.have_equal_types([self.symbols.list[symbol].source, id]);
        (!is_other_intrinsic).then_some(symbol)
    }

    fn have_equal_types(&mut self, ids: [Id; 2]) -> bool {
        let [one, other] = ids.map(|id| self.types.key(id.file, self.global(id).ty));
        one == other
    }

    /// Each side's promises hold only as far as the other's do.
    fn merge_properties(&mut self, symbol: usize, later: &Global) {
        let earlier = self.standing(symbol);
        let symbol = &mut self.symbols.list[symbol];
        if earlier.linkage() == Linkage::Appending {
            return;
        }
        symbol.visibility = symbol.visibility.max(later.prefix.visibility.value);
        symbol.unnamed_addr = symbol.unnamed_addr.min(later.unnamed_addr.value);
        let are_declarations = earlier.is_declaration && later.is_declaration;
        if are_declarations && (symbol.form, later.form.value) == (Form::Constant, Form::Variable) {
            symbol.form = Form::Variable;
        }
        if [earlier.linkage(), later.linkage()] == [Linkage::Common; 2] {
            symbol.align = symbol.align.max(later.align.value);
        }
    }

    /// Whether this definition takes the name from whatever has it.
    fn prevails(&mut self, id: Id) -> bool {
        use Linkage::{Appending, Common, LinkOnce, Weak};
        let Some(symbol) = self.namesake(id) else { return true };
        let ids = [self.symbols.list[symbol].source, id];
        let [earlier, later] = ids.map(|id| self.global(id));
        match [earlier.linkage(), later.linkage()] {
            _ if !later.provides() => earlier.is_declaration,
            _ if !earlier.provides() => true,
            [Appending, _] | [_, Appending] => {
                let message = format!("only one side of {} is appending", self.in_both(ids));
                self.log.clash(self.sides(ids), message);
                false
            }
            [Common, Common] => self.is_larger(ids),
            [LinkOnce, Weak] | [LinkOnce | Weak, Common] => true,
            [_, LinkOnce | Weak | Common] => false,
            [LinkOnce | Weak | Common, _] => true,
            _ => {
                let ([first, second], name) = (self.sides(ids), self.spelling(id));
                let message =
                    format!("`{name}` is defined in both {} and {}", first.file, second.file);
                self.log.clash([first, second], message);
                false
            }
        }
    }

    fn is_larger(&mut self, ids @ [earlier, later]: [Id; 2]) -> bool {
        if self.have_equal_types(ids) {
            return false;
        }
        let sizes = self.size(earlier).zip(self.size(later));
        if sizes.is_none() {
            let cause = format!("the sizes of the common {} cannot be compared", self.in_both(ids));
            self.log.beyond(self.sides(ids), cause);
        }
        sizes.is_some_and(|(old, new)| new > old)
    }

    pub fn size(&mut self, id: Id) -> Option<u64> {
        let (types, ty) = (&self.units[id.file].tree.types, self.global(id).ty);
        let new = || Shapes::new(types.clone(), self.layout.clone());
        Some(self.shapes.entry(id.file).or_insert_with(new).shape(ty).ok()?.size)
    }

    /// Lets the global stand for its name. Unless it is local, the rest of its comdat comes along.
    fn take(&mut self, id: Id) {
        if self.is_taken(id) {
            return;
        }
        let (unit, global) = (&self.units[id.file], self.global(id));
        self.install(id);
        self.pending.push((global.span, global.meaning()));
        let Some(index) = global.comdat else { return };
        self.comdats.entry(&unit.comdats[index].name).or_insert(unit.id(index));
        if global.linkage() == Linkage::Local
            || std::mem::replace(&mut self.is_comdat_taken[index], true)
        {
            return;
        }
        for &member in &unit.comdats[index].members {
            let is_link_once = unit.globals[member].linkage() == Linkage::LinkOnce;
            if is_link_once && self.prevails(unit.id(member)) {
                self.take(unit.id(member));
            }
        }
    }

    fn install(&mut self, id: Id) -> usize {
        let global = self.global(id);
        let mut new = Symbol::new(id, global);
        let symbol = self.namesake(id).unwrap_or(self.symbols.list.len());
        if let Some(old) = self.symbols.list.get(symbol) {
            new.visibility = new.visibility.max(old.visibility);
            new.unnamed_addr = new.unnamed_addr.min(old.unnamed_addr);
            if [self.standing(symbol).linkage(), global.linkage()] == [Linkage::Common; 2] {
                new.align = old.align;
            }
            self.symbols.list[symbol] = new;
        } else {
            self.symbols.list.push(new);
        }
        if global.is_shared() {
            self.shared.entry(&global.name).or_insert(symbol);
        }
        self.symbols.bindings[id.file][id.index] = Some(symbol);
        symbol
    }

    fn take_array(&mut self, id: Id) {
        let is_appending = |symbol: &usize| self.standing(*symbol).linkage() == Linkage::Appending;
        let earlier = self.shared.get(&*self.global(id).name).copied();
        let symbol = match earlier.filter(|_| self.global(id).is_shared()).filter(is_appending) {
            Some(symbol) => symbol,
            None if self.prevails(id) => self.install(id),
            None => return,
        };
        self.symbols.bindings[id.file][id.index] = Some(symbol);
        let global = self.global(id);
        self.pending.push((Span { start: global.value.end, ..global.span }, Meaning::Symbol));
        self.append(symbol, id);
    }

    fn is_taken(&self, id: Id) -> bool {
        let symbol = self.symbols.bindings[id.file][id.index];
        symbol.is_some_and(|symbol| self.symbols.list[symbol].source == id)
    }

    /// Whether this global's own definition is in the result once something needs it.
    pub fn would_supply(&mut self, id: Id) -> bool {
        let global = self.global(id);
        (self.is_taken(id) && !global.is_declaration)
            || global.linkage() == Linkage::Local
            || (global.is_on_demand() && !self.is_provided(id))
    }

    /// Whether the result has a definition of this global's name.
    pub fn is_provided(&mut self, id: Id) -> bool {
        self.namesake(id).is_some_and(|symbol| self.standing(symbol).provides())
    }

    fn need(&mut self, id: Id) {
        if self.symbols.bindings[id.file][id.index].is_some() {
            return;
        }
        let namesake = self.namesake(id);
        if self.would_supply(id) || (namesake.is_none() && self.global(id).is_declaration) {
            return self.take(id);
        }
        if self.global(id).provides() && !self.is_provided(id) {
            self.report_missing_member(id);
        }
        let symbol = namesake.unwrap_or_else(|| self.install(id));
        self.symbols.bindings[id.file][id.index] = Some(symbol);
    }

    fn need_own_definition(&mut self, id: Id) {
        let global = self.global(id);
        self.need(id);
        if self.is_taken(id) || global.is_declaration || self.symbols.copies.contains_key(&id) {
            return;
        }
        self.symbols.copies.insert(id, self.symbols.list.len());
        self.symbols.list.push(Symbol { role: Role::Copy, ..Symbol::new(id, global) });
        self.pending.push((global.span, global.meaning()));
    }

    /// The global is needed, but its comdat was dropped for one that lacks it.
    fn report_missing_member(&mut self, id: Id) {
        let (unit, global) = (&self.units[id.file], self.global(id));
        let comdat = global.comdat.map(|index| &unit.comdats[index]);
        let Some(&first) = comdat.and_then(|comdat| self.comdats.get(&*comdat.name)) else {
            return;
        };
        let (other, name) = (&self.units[first.file], self.spelling(id));
        let kept = &other.comdats[first.index];
        let message = format!(
            "the comdat `{}` has `{name}` in {}, but not in {}, whose comdat is kept",
            kept.spelling, unit.name, other.name
        );
        self.log.clash([other.side(kept.span), unit.side(global.name_span)], message);
    }

    /// LLVM discards a `linkonce` definition that only a later module needs, and says nothing.
    fn warn_of_lost_definitions(&mut self) {
        for unit in self.units {
            for (index, global) in unit.globals.iter().enumerate() {
                let id = unit.id(index);
                if global.linkage() == Linkage::LinkOnce
                    && let Some(symbol) = self.namesake(id)
                    && self.standing(symbol).is_declaration
                    && self.symbols.list[symbol].source > id
                {
                    let sides = self.sides([id, self.symbols.list[symbol].source]);
                    let (name, [owner, user]) = (self.spelling(id), sides.map(|side| side.file));
                    let message = format!(
                        "`{name}` stays undefined: its `linkonce` definition in {owner} is \
                         discarded before {user} needs it; put {user} first"
                    );
                    self.log.two_sided(Severity::Warning, sides, message);
                }
            }
        }
    }

    fn spelling(&self, id: Id) -> &'a str {
        self.units[id.file].source(self.global(id).name_span)
    }

    pub fn sides(&self, ids: [Id; 2]) -> [Side<'a>; 2] {
        ids.map(|id| self.units[id.file].side(self.global(id).name_span))
    }

    pub fn in_both(&self, ids: [Id; 2]) -> String {
        let [first, second] = ids.map(|id| self.units[id.file].name);
        format!("`{}` in {first} and in {second}", self.spelling(ids[0]))
    }
}
