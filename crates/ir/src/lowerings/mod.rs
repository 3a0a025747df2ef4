//! Plans every function and call of a module, and refuses what cannot be lowered rightly.

mod checks;
mod reach;

use eightbyte_abi::{Plan, TypeId, Wire};
use eightbyte_report::Diagnostic;
use rustc_hash::FxHashMap;

use crate::function::{FunctionKind, Value};
use crate::module::{Callee, Module};
use crate::passing::{Lowering, Passing};
use crate::planner::{Header, Planner, Prototype, Subject};
use crate::shapes::Shapes;
use crate::slot_at;
use crate::syntax::{Attributes, Call, Head, Tail, Ty};
use crate::translate::Translator;

/// A lowering that has been worked out: an index into [`Lowerings::distinct`].
type Id = u32;

/// What a lowering depends on. Most functions and calls repeat one.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Key {
    values: Vec<(Ty, Attributes)>,
    fixed: Option<u32>,
    basis: Basis,
    /// The result and the parameters of a prototype.
    stated: Vec<TypeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Basis {
    /// The types alone, on the target with this index.
    Types(u32),
    /// A prototype that is variadic or not, on the target with this index or else the header's.
    Prototype(bool, Option<u32>),
    /// The given plan of this function.
    Given(usize),
    /// The lowering of the function that is called.
    Callee(Id),
    /// This lowering by types, and the functions that an indirect call may reach.
    Reach(Id),
}

impl Default for Basis {
    fn default() -> Self {
        Self::Types(0)
    }
}

pub(crate) struct Lowerings {
    pub diagnostics: Vec<Diagnostic>,
    /// Each with whether it changes the text.
    distinct: Vec<(Lowering, bool)>,
    functions: Vec<Option<Id>>,
    calls: Vec<Option<Id>>,
}

impl Lowerings {
    /// Also gives the module's shapes, with those of the wire types.
    pub fn new(
        module: &Module,
        header: Option<&Header>,
        plans: &[(usize, Plan)],
    ) -> (Self, Shapes) {
        let mut given = Vec::new();
        plans.iter().for_each(|(function, plan)| *slot_at(&mut given, *function) = Some(plan));
        let mut worker = Worker {
            module,
            planner: Planner::new(module, header),
            shapes: module.vocabulary.shapes.clone(),
            given,
            known: FxHashMap::default(),
            key: Key::default(),
            by_type: None,
            out: Self {
                diagnostics: Vec::new(),
                distinct: Vec::new(),
                functions: Vec::with_capacity(module.functions().len()),
                calls: vec![None; module.callees.len()],
            },
        };
        (0..module.functions().len()).for_each(|function| worker.function(function));
        (0..module.functions().len()).for_each(|function| worker.body(function));
        worker.out.diagnostics.extend(worker.planner.notes());
        (worker.out, worker.shapes)
    }

    fn changed(&self, id: Option<Id>) -> Option<&Lowering> {
        let (lowering, changes_text) = &self.distinct[id? as usize];
        changes_text.then_some(lowering)
    }

    /// A function's lowering, if it changes anything.
    pub fn function(&self, function: usize) -> Option<&Lowering> {
        self.changed(self.functions[function])
    }

    /// A call's lowering, if it changes anything.
    pub fn call(&self, call: usize) -> Option<&Lowering> {
        self.changed(self.calls[call])
    }

    pub fn changes_text(&self) -> bool {
        self.functions.iter().chain(&self.calls).any(|&id| self.changed(id).is_some())
    }

    fn get(&self, id: Id) -> &Lowering {
        &self.distinct[id as usize].0
    }
}

struct Worker<'a> {
    module: &'a Module,
    planner: Planner<'a>,
    shapes: Shapes,
    /// By function.
    given: Vec<Option<&'a Plan>>,
    known: FxHashMap<Key, Id>,
    /// Reused, so that a lowering that is known costs no allocation.
    key: Key,
    /// By function type: its functions, and whether the address of each is taken.
    by_type: Option<Vec<Vec<(usize, bool)>>>,
    out: Lowerings,
}

impl<'a> Worker<'a> {
    fn report<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|error| self.out.diagnostics.push(error)).ok()
    }

    fn function(&mut self, index: usize) {
        let (function, head) =
            (&self.module.functions()[index], &self.module.tree.functions[index].head);
        let basis = match (self.given(index), self.planner.prototype(index)) {
            (Some(_), _) => Basis::Given(index),
            (_, Some(Prototype { signature, target, .. })) => Basis::Prototype(
                signature.variadic,
                target.is_none().then_some(function.target_index),
            ),
            _ => Basis::Types(function.target_index),
        };
        let lowered = (function.kind == FunctionKind::C).then(|| self.lowering(head, basis, index));
        let id = lowered.and_then(|outcome| self.report(outcome));
        self.out.functions.push(id);
    }

    fn given(&self, function: usize) -> Option<&'a Plan> {
        self.given.get(function).copied().flatten()
    }

    /// Whether the header or a given plan decides a function's lowering.
    fn is_stated(&self, function: usize) -> bool {
        self.given(function).is_some() || self.planner.prototype(function).is_some()
    }

    /// `function` is the one that `head` is or calls exactly, or else the one that it is in.
    fn lowering(&mut self, head: &Head, basis: Basis, function: usize) -> Result<Id, Diagnostic> {
        let tree = &self.module.tree;
        self.key.values.clear();
        self.key.values.extend(Value::all(tree, head).map(|value| (value.ty, value.attributes)));
        (self.key.fixed, self.key.basis) = (head.fixed, basis);
        self.key.stated.clear();
        if let (Basis::Prototype(..), Some(own)) = (basis, self.planner.prototype(function)) {
            self.key.stated.push(own.signature.result);
            self.key.stated.extend_from_slice(&own.signature.params);
        }
        if let Some(&known) = self.known.get(&self.key) {
            return Ok(known);
        }
        let written: Vec<_> = Value::all(tree, head).collect();
        let mut values = written.clone();
        let is_exact = !matches!(basis, Basis::Types(_));
        if is_exact {
            // LLVM takes a direct call's missing attributes from the callee.
            let declared = Value::all(tree, &tree.functions[function].head);
            values
                .iter_mut()
                .zip(declared)
                .for_each(|(value, own)| value.attributes = own.attributes);
        }
        if let (Basis::Callee(own), None) = (basis, head.fixed)
            && values.iter().zip(&written).all(|(a, b)| a.attributes == b.attributes)
        {
            self.known.insert(self.key.clone(), own);
            return Ok(own);
        }
        let subject =
            Subject { values: &values, fixed: head.fixed, function, has_prototype: is_exact };
        let plan = self.plan(&subject)?;
        let overrides = is_exact && self.is_stated(function);
        let mut translator =
            Translator { shapes: &mut self.shapes, dialect: self.module.dialect, overrides };
        let mut lowering = translator.lowering(&plan, &values, &written)?;
        if let Passing::Moved(result) = &mut lowering.result {
            result.is_pinned = is_exact && self.planner.has_non_trivial_result(function);
        }
        checks::check_written_sret(&lowering, &written)?;
        self.warn_of_old_i128(&lowering, &written);
        let changes_text = lowering.changes_text();
        self.out.distinct.push((lowering, changes_text));
        self.known.insert(self.key.clone(), self.out.distinct.len() as Id - 1);
        Ok(self.out.distinct.len() as Id - 1)
    }

    fn plan(&mut self, subject: &Subject) -> Result<Plan, Diagnostic> {
        let Some(given) = self.given(subject.function).filter(|_| subject.has_prototype) else {
            return self.planner.plan_subject(subject);
        };
        let named = subject.fixed.map_or(subject.values.len() - 1, |fixed| fixed as usize);
        if given.params.len() != named {
            let message = format!(
                "the plan has {} parameters, and this function {named}",
                given.params.len()
            );
            return Err(Diagnostic::error(
                self.module.functions()[subject.function].name_span,
                message,
            ));
        }
        let mut plan = given.clone();
        if subject.values.len() > named + 1 {
            plan.params.extend(self.planner.plan_subject(subject)?.params.drain(named..));
        }
        Ok(plan)
    }

    fn warn_of_old_i128(&mut self, lowering: &Lowering, values: &[Value]) {
        let holds_i128 =
            |passing: &Passing| passing.moved().is_some_and(|moved| moved.value.has_i128);
        if let Some(index) = lowering.values().position(holds_i128)
            && self.shapes.layout.align(&Wire::Int(128)) < 16
        {
            let message =
                "this data layout aligns `i128` to 8 bytes, and C aligns `__int128` to 16";
            let help = "for LLVM 18 or later say so with --llvm, else pad the struct as C does and give --header";
            self.out
                .diagnostics
                .push(Diagnostic::warning(values[index].span, message).with_help(help));
        }
    }

    fn body(&mut self, function: usize) {
        let tree = &self.module.tree;
        let syntax = &tree.functions[function];
        for (index, call) in (syntax.calls.start as usize..).zip(tree.calls(syntax)) {
            let outcome = self.call(function, call, self.module.callees[index]);
            self.out.calls[index] = self.report(outcome).flatten();
            if call.tail == Tail::Must {
                let outcome = self.check_musttail(function, call, self.out.calls[index]);
                self.report(outcome);
            }
        }
        for &(ty, span) in tree.va_args(syntax) {
            let outcome =
                self.check_va_arg(function, Value { ty, attributes: Attributes::default(), span });
            self.report(outcome);
        }
    }

    fn call(
        &mut self,
        caller: usize,
        call: &Call,
        callee: Callee,
    ) -> Result<Option<Id>, Diagnostic> {
        let head = &call.head;
        match callee {
            Callee::NotC => self.check_wrapped_call(head).map(|()| None),
            Callee::Exact(callee) => {
                let Some(own) = self.out.functions[callee as usize] else { return Ok(None) };
                let id = self.lowering(head, Basis::Callee(own), callee as usize)?;
                self.check_vector_registers(caller, callee as usize, head, id)?;
                Ok(Some(id))
            }
            Callee::Mismatched(_) | Callee::Indirect => {
                let basis = Basis::Types(self.module.functions()[caller].target_index);
                let id = self.lowering(head, basis, caller)?;
                let reached = self.reach(head, id)?;
                if reached == id {
                    let note =
                        self.module.unstated_extensions(head, || "this call".to_owned(), |_| None);
                    self.out.diagnostics.extend(note);
                }
                Ok(Some(reached))
            }
        }
    }
}
