//! Which functions an indirect call may reach, where a header or a plan makes that matter.

use eightbyte_report::Diagnostic;

use super::{Basis, Id, Item, Key, Worker};
use crate::slot_at;
use crate::syntax::{Cursor, Head};

impl<'a> Worker<'a> {
    /// The same IR types may stand for a union in one function and a struct in another. An
    /// indirect call follows the functions of its type whose addresses the module takes.
    pub(super) fn reach(&mut self, call: &'a Head, by_types: Id) -> Result<Id, Diagnostic> {
        if !self.planner.has_header() && self.given.is_empty() && !self.module.is_for_igc() {
            return Ok(by_types);
        }
        let key = Key { basis: Basis::Reach(by_types), ..Key::default() };
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        // A conflict is reported once.
        self.known.insert(key.clone(), by_types);
        let twins = self.functions_of_type(call);
        let name = |function: usize| &self.module.functions()[function].name;
        let is_stated = |f: usize| matches!(self.basis(f), Basis::Given(_) | Basis::Prototype(_));
        let odd = twins.iter().filter(|twin| self.differs(twin.0, by_types));
        let Some(&(odd, is_taken)) = odd.clone().filter(|t| is_stated(t.0)).max_by_key(|t| t.1)
        else {
            if let Some(twin) = odd.into_iter().find(|twin| twin.1 && self.module.is_for_igc()) {
                let message = format!(
                    "an indirect call is a stack call, so this one must not reach `{}`, which is not",
                    name(twin.0)
                );
                let help =
                    "if it may, give that function \"visaStackCall\" and \"referenced-indirectly\"";
                self.out.diagnostics.push(Diagnostic::warning(call.name, message).with_help(help));
            }
            return Ok(by_types);
        };
        let own = self.out.functions[odd].unwrap_or(by_types);
        let help = match self.given.of(odd) {
            Some(_) => "give the call a plan of its own, under \"calls\"",
            None => "give the struct a name: a named type keeps the header's meaning in every call",
        };
        if !is_taken {
            let message = format!(
                "this call has the type of `{}`, but is lowered differently and must not reach it",
                name(odd)
            );
            self.out.diagnostics.push(Diagnostic::warning(call.name, message).with_help(help));
            return Ok(by_types);
        }
        if let Some(rival) = twins.iter().find(|twin| twin.1 && self.differs(twin.0, own)) {
            let (one, other) = (name(odd), name(rival.0));
            let message =
                format!("this call may reach `{one}` or `{other}`, which are lowered differently");
            return Err(Diagnostic::error(call.name, message).with_help(help));
        }
        let item = Item { head: call, function: odd, is_exact: true, ellipsis: None };
        let id = self.lowering(item, Basis::Callee(own))?;
        self.known.insert(key, id);
        Ok(id)
    }

    fn differs(&self, function: usize, call: Id) -> bool {
        let own = self.out.functions[function];
        own.is_some_and(|own| !self.out.get(own).agrees_with(self.out.get(call)))
    }

    /// Whether the module takes the address of functions that a call may reach, and all agree with it.
    pub(super) fn follows(&mut self, call: &Head, id: Id) -> bool {
        let twins = self.functions_of_type(call);
        let mut taken = twins.iter().filter(|twin| twin.1).peekable();
        taken.peek().is_some() && taken.all(|twin| !self.differs(twin.0, id))
    }

    /// Each with whether the module takes its address.
    fn functions_of_type(&mut self, call: &Head) -> Vec<(usize, bool)> {
        let (module, types) = (self.module, &mut self.shapes.types);
        let wanted = module.tree.function_type(types, call);
        let by_type = self.by_type.get_or_insert_with(|| {
            let mut is_taken = vec![false; module.functions().len()];
            let mut cursor = Cursor::new(&module.text, 0);
            while !cursor.at_end() {
                let taken = module.address_taken_by(cursor.bump().span());
                taken.into_iter().for_each(|function| is_taken[function] = true);
            }
            let mut by_type: Vec<Vec<_>> = Vec::new();
            for (index, function) in module.tree.functions.iter().enumerate() {
                let ty = module.tree.function_type(types, &function.head);
                slot_at(&mut by_type, ty.index()).push((index, is_taken[index]));
            }
            by_type
        });
        let twins = by_type.get(wanted.index()).into_iter().flatten().copied();
        twins
            .filter(|twin| module.has_same_convention(&module.tree.functions[twin.0].head, call))
            .collect()
    }
}
