//! Comdats: groups of globals that are kept or dropped together (LangRef, "Comdats").

use std::borrow::Cow;

use eightbyte_report::{Diagnostic, Severity, Span};

use super::Side;
use super::global::Form;
use super::resolve::{Resolver, Role};
use super::unit::{Id, Unit};
use crate::syntax::{Cursor, Parsed, name_of};

const SELECTIONS: [&str; 5] = ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];

pub(super) struct Comdat<'a> {
    pub name: Cow<'a, str>,
    /// With its sigil and any quotes.
    pub spelling: &'a str,
    pub span: Span,
    pub selection: &'a str,
    /// Indices into the module's globals.
    pub members: Vec<usize>,
}

impl<'a> Comdat<'a> {
    pub fn parse(mut cursor: Cursor<'a>) -> Parsed<Self> {
        let (spelling, span) = (cursor.spelling(), cursor.bump().span());
        cursor.expect(b'=')?;
        if !cursor.eat_word("comdat") || !SELECTIONS.contains(&cursor.word()) {
            return cursor.expected("`comdat` and a selection kind such as `any`");
        }
        let (name, selection) = (name_of(&spelling[1..]), cursor.word());
        Ok(Self { name, spelling, span, selection, members: Vec::new() })
    }
}

/// Ties each global to its comdat, and each comdat to its globals.
pub(super) fn find_members(unit: &mut Unit) -> Parsed<()> {
    for global in &mut unit.globals {
        let Some(clause) = global.comdat_clause else { continue };
        let name = clause.value.map_or(global.name.clone(), name_of);
        let Some(&comdat) = unit.comdat_names.get(&name) else {
            let message = format!("the comdat `${name}` is not defined in {}", unit.name);
            return Err(Box::new(Diagnostic::error(clause.span, message)));
        };
        global.comdat = Some(comdat as usize);
    }
    for (index, object) in base_objects(unit).into_iter().enumerate() {
        unit.globals[index].comdat = unit.globals[object].comdat;
        if let Some(comdat) = unit.globals[index].comdat {
            unit.comdats[comdat].members.push(index);
        }
    }
    Ok(())
}

/// For each global, the end of the chain of aliases that starts at it.
fn base_objects(unit: &Unit) -> Vec<usize> {
    let mut bases: Vec<_> = (0..unit.globals.len()).collect();
    let mut is_seen = vec![false; bases.len()];
    let mut chain = Vec::new();
    for mut index in 0..bases.len() {
        while !std::mem::replace(&mut is_seen[index], true) {
            chain.push(index);
            index = aliasee(unit, index).unwrap_or(index);
        }
        let base = bases[index];
        chain.drain(..).for_each(|alias| bases[alias] = base);
    }
    bases
}

fn aliasee(unit: &Unit, index: usize) -> Option<usize> {
    let global = &unit.globals[index];
    unit.global_in(global.value).filter(|_| global.form.value == Form::Alias)
}

/// What becomes of a module's comdat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    /// An earlier module's comdat of that name stands for it.
    Dropped,
}

impl Resolver<'_, '_> {
    pub fn comdat_fate(&mut self, id: Id) -> Fate {
        let unit = &self.units[id.file];
        let later = &unit.comdats[id.index];
        let Some(&first) = self.comdats.get(&*later.name) else { return Fate::Kept };
        let earlier = &self.units[first.file].comdats[first.index];
        if [earlier.selection, later.selection] == ["any"; 2] {
            return Fate::Dropped;
        }
        let sides = [self.units[first.file].side(earlier.span), unit.side(later.span)];
        let both = format!("`{}` in {} and in {}", later.spelling, sides[0].file, sides[1].file);
        let keys = self.key_variable(first).zip(self.key_variable(id)).map(<[Id; 2]>::from);
        let sizes = keys.and_then(|[one, other]| self.size(one).zip(self.size(other)));
        match ([earlier.selection, later.selection], keys.zip(sizes)) {
            (["nodeduplicate", "nodeduplicate"], _) => return self.keep_both(id, sides, &both),
            (["any" | "largest", "any" | "largest"], Some((_, (old, new)))) if new > old => {
                self.log.beyond(sides, format!("of the comdats {both}, the later is larger"));
            }
            (["any" | "largest", "any" | "largest"], Some(_)) => {}
            (selections @ [one, other], _) if one != other => {
                let subject = format!("the selection kind of the comdat `{}`", later.spelling);
                self.log.differs(Severity::Error, sides, &subject, selections);
            }
            (_, None) => {
                let message = format!("the comdats {both} have no key variables to compare");
                self.log.clash(sides, message);
            }
            (["samesize", _], Some((_, (old, new)))) if old == new => {}
            (["exactmatch", _], Some((keys, _))) if self.have_equal_values(keys) => {}
            ([selection, _], _) => {
                self.log.clash(sides, format!("the comdats {both} are `{selection}`, but differ"));
            }
        }
        Fate::Dropped
    }

    /// An alias needs a real definition, so a comdat that has one is left as it is.
    pub fn discard_private_members(&mut self, unit: &Unit, comdat: &Comdat) {
        if comdat.members.iter().any(|&member| aliasee(unit, member).is_some()) {
            return;
        }
        for &member in &comdat.members {
            if unit.source(unit.globals[member].prefix.linkage.span).ends_with("private")
                && let Some(symbol) = self.symbols.bindings[unit.file][member]
            {
                self.symbols.list[symbol].role = Role::Discarded;
            }
        }
    }

    /// Both sides' data has to stay, even that of a symbol which loses its name to the other side.
    fn keep_both(&mut self, id: Id, sides: [Side; 2], both: &str) -> Fate {
        let unit = &self.units[id.file];
        let is_defined = |&index: &usize| self.is_provided(unit.id(index));
        if let Some(index) = unit.comdats[id.index].members.iter().copied().find(is_defined) {
            let name = unit.source(unit.globals[index].name_span);
            let cause = format!("the `nodeduplicate` comdats {both} both define `{name}`");
            self.log.beyond(sides, cause);
        }
        Fate::Kept
    }

    /// The variable that has the comdat's name, or that an alias of that name points into.
    fn key_variable(&self, comdat: Id) -> Option<Id> {
        let unit = &self.units[comdat.file];
        let key = *unit.global_names.get(&unit.comdats[comdat.index].name)? as usize;
        let index = aliasee(unit, key).unwrap_or(key);
        matches!(unit.globals[index].form.value, Form::Variable | Form::Constant)
            .then(|| unit.id(index))
    }

    fn have_equal_values(&mut self, variables: [Id; 2]) -> bool {
        let [one, other] = variables.map(|id| {
            let (unit, global) = (&self.units[id.file], self.global(id));
            let mut cursor = unit.cursor(global.value);
            let tokens = std::iter::from_fn(|| {
                (!cursor.at_end()).then(|| unit.source(cursor.bump().span()))
            });
            // Equal types may have different names.
            let tokens: Vec<_> = tokens.filter(|token| !token.starts_with('%')).collect();
            (self.types.key(id.file, global.ty), tokens)
        });
        one == other
    }
}
