//! Which functions an indirect call may reach, where a header makes that matter.

use eightbyte_report::Diagnostic;

use super::{Basis, Id, Key, Worker};
use crate::slot_at;
use crate::syntax::{Cursor, Head};

impl Worker<'_> {
    /// The same IR types may stand for a union in one function and a struct in another. An
    /// indirect call follows the functions of its type whose addresses the module takes.
    pub(super) fn reach(&mut self, call: &Head, by_types: Id) -> Result<Id, Diagnostic> {
        if !self.planner.has_header() && self.given.is_empty() {
            return Ok(by_types);
        }
        let key = Key { basis: Basis::Reach(by_types), ..Key::default() };
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        // A conflict is reported once.
        self.known.insert(key.clone(), by_types);
        let twins = self.functions_of_type(call);
        let differs = |function: usize, id: Id| {
            let own = self.out.functions[function].unwrap_or(id);
            let mut pairs = self.out.get(own).values().zip(self.out.get(id).values());
            pairs.any(|(a, b)| a != b && (a.changes_type() || b.changes_type()))
        };
        let odd = twins.iter().filter(|twin| self.is_stated(twin.0) && differs(twin.0, by_types));
        let Some(&(odd, is_taken)) = odd.max_by_key(|twin| twin.1) else { return Ok(by_types) };
        let own = self.out.functions[odd].unwrap_or(by_types);
        let name = |function: usize| &self.module.functions()[function].name;
        let help = "give the struct a name: a named type keeps the header's meaning in every call";
        if !is_taken {
            let message = format!(
                "this call has the type of `{}`, but is lowered differently and must not reach it",
                name(odd)
            );
            self.out.diagnostics.push(Diagnostic::warning(call.name, message).with_help(help));
            return Ok(by_types);
        }
        if let Some(rival) = twins.iter().find(|twin| twin.1 && differs(twin.0, own)) {
            let (one, other) = (name(odd), name(rival.0));
            let message =
                format!("this call may reach `{one}` or `{other}`, which are lowered differently");
            return Err(Diagnostic::error(call.name, message).with_help(help));
        }
        let id = self.lowering(call, Basis::Callee(own), odd)?;
        self.known.insert(key, id);
        Ok(id)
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
        by_type.get(wanted.index()).cloned().unwrap_or_default()
    }
}
