//! Which functions an indirect call may reach, where a header or a plan makes that matter.

use eightbyte_abi::Extension;
use eightbyte_report::Diagnostic;

use super::{Basis, Id, Item, Worker};
use crate::slot_at;
use crate::syntax::{Cursor, Flag, Head, Operand};
use crate::vocabulary::Value;

/// A function of a call's type and convention.
#[derive(Clone, Copy)]
pub(super) struct Twin {
    function: usize,
    /// Whether the module takes its address.
    is_taken: bool,
}

impl<'a> Worker<'a> {
    /// The same IR types may stand for a union in one function and a struct in another. An
    /// indirect call follows the functions of its type whose addresses the module takes.
    pub(super) fn reach(&mut self, call: &'a Head, by_types: Id) -> Result<Id, Diagnostic> {
        if !self.planner.has_header() && self.given.is_empty() && !self.module.is_for_igc() {
            return Ok(by_types);
        }
        if let Some(&known) = self.reached.get(&by_types) {
            return Ok(known);
        }
        // A conflict is reported once.
        self.reached.insert(by_types, by_types);
        let twins = self.functions_of_type(call);
        let followed = self.function_to_follow(call, by_types, &twins)?;
        let Some(function) = followed.or_else(|| self.extension_to_follow(call, by_types, &twins))
        else {
            self.warn_of_subroutine(call, by_types, &twins);
            return Ok(by_types);
        };
        let item = Item { head: call, function, is_exact: true, ellipsis: None };
        let id =
            self.lowering(item, Basis::Callee(self.out.functions[function].unwrap_or(by_types)))?;
        self.reached.insert(by_types, id);
        Ok(id)
    }

    fn is_stated(&self, function: usize) -> bool {
        matches!(self.basis(function), Basis::Given(_) | Basis::Prototype(_))
    }

    /// A function that the call may reach, and whose types are lowered otherwise than the call's.
    fn function_to_follow(
        &mut self,
        call: &Head,
        by_types: Id,
        twins: &[Twin],
    ) -> Result<Option<usize>, Diagnostic> {
        let name = |twin: &Twin| self.module.name(twin.function);
        let is_odd =
            |twin: &&Twin| self.is_stated(twin.function) && self.differs(twin.function, by_types);
        let Some(odd) = twins.iter().filter(is_odd).max_by_key(|twin| twin.is_taken) else {
            return Ok(None);
        };
        let help = match self.given.of(odd.function) {
            Some(_) => "give the call a plan of its own, under \"calls\"",
            None => "give the struct a name: a named type keeps the header's meaning in every call",
        };
        if !odd.is_taken {
            let message = format!(
                "this call has the type of `{}`, but is lowered differently and must not reach it",
                name(odd)
            );
            self.out.diagnostics.push(Diagnostic::warning(call.name, message).with_help(help));
            return Ok(None);
        }
        let own = self.out.functions[odd.function].unwrap_or(by_types);
        let Some(rival) =
            twins.iter().find(|twin| twin.is_taken && self.differs(twin.function, own))
        else {
            return Ok(Some(odd.function));
        };
        let (one, other) = (name(odd), name(rival));
        let message =
            format!("this call may reach `{one}` or `{other}`, which are lowered differently");
        Err(Diagnostic::error(call.name, message).with_help(help))
    }

    /// A function that the call may reach, if all such extend a value that the call does not.
    fn extension_to_follow(&self, call: &Head, by_types: Id, twins: &[Twin]) -> Option<usize> {
        let mut taken = twins.iter().filter(|twin| twin.is_taken).map(|twin| twin.function);
        let first = taken
            .next()
            .filter(|&first| self.is_stated(first) && !self.differs(first, by_types))?;
        let (theirs, own) = (self.extensions_of(first), self.extensions(call, Some(by_types)));
        let only_adds = theirs.iter().zip(&own).all(|(theirs, own)| own.is_none() || own == theirs);
        (only_adds
            && !own.starts_with(&theirs)
            && taken.all(|other| self.extensions_of(other) == theirs))
        .then_some(first)
    }

    fn warn_of_subroutine(&mut self, call: &Head, by_types: Id, twins: &[Twin]) {
        let is_odd = |twin: &&Twin| twin.is_taken && self.differs(twin.function, by_types);
        if let Some(twin) = twins.iter().find(is_odd).filter(|_| self.module.is_for_igc()) {
            let message = format!(
                "an indirect call is a stack call, so this one must not reach `{}`, which is not",
                self.module.name(twin.function)
            );
            let help =
                "if it may, give that function \"visaStackCall\" and \"referenced-indirectly\"";
            self.out.diagnostics.push(Diagnostic::warning(call.name, message).with_help(help));
        }
    }

    fn differs(&self, function: usize, call: Id) -> bool {
        let own = self.out.functions[function];
        own.is_some_and(|own| !self.out.get(own).agrees_with(self.out.get(call)))
    }

    /// The extension that each value has once it is lowered.
    fn extensions(&self, head: &Head, id: Option<Id>) -> Vec<Option<Extension>> {
        let passings = id.into_iter().flat_map(|id| self.out.get(id).values());
        let values = passings.zip(Value::all(&self.module.tree, head));
        values.map(|(passing, value)| passing.extension().or(value.extension())).collect()
    }

    fn extensions_of(&self, function: usize) -> Vec<Option<Extension>> {
        self.extensions(self.module.head(function), self.out.functions[function])
    }

    /// Whether the module takes the address of functions that a call may reach, and all are
    /// lowered as the call is.
    pub(super) fn follows(&mut self, call: &Head, id: Id) -> bool {
        let (twins, own) = (self.functions_of_type(call), self.extensions(call, Some(id)));
        let mut taken =
            twins.iter().filter(|twin| twin.is_taken).map(|twin| twin.function).peekable();
        taken.peek().is_some()
            && taken.all(|twin| !self.differs(twin, id) && self.extensions_of(twin) == own)
    }

    fn functions_of_type(&mut self, call: &Head) -> Vec<Twin> {
        let (module, types) = (self.module, &mut self.shapes.types);
        let wanted = module.tree.function_type(types, call);
        let by_type = self.by_type.get_or_insert_with(|| {
            let mut is_taken = vec![false; module.tree.functions.len()];
            let mut cursor = Cursor::new(&module.text, 0);
            while !cursor.at_end() {
                let taken = module.address_taken_by(cursor.bump().span());
                taken.into_iter().for_each(|function| is_taken[function] = true);
            }
            let mut by_type: Vec<Vec<_>> = Vec::new();
            for (index, function) in module.tree.functions.iter().enumerate() {
                let ty = module.tree.function_type(types, &function.head);
                slot_at(&mut by_type, ty.index())
                    .push(Twin { function: index, is_taken: is_taken[index] });
            }
            by_type
        });
        // With opaque pointers, only `sret(T)` and `byval(T)` tell what such values are.
        let role = |it: &Operand| (it.attributes.pointee, it.attributes.has(Flag::Sret));
        let roles = |head| module.tree.fixed_operands(head).iter().map(role);
        let is_alike = |twin: &Twin| {
            let head = module.head(twin.function);
            module.has_same_convention(head, call) && roles(head).eq(roles(call))
        };
        by_type.get(wanted.index()).into_iter().flatten().copied().filter(is_alike).collect()
    }
}
