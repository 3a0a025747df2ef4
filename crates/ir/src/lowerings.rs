//! Plans every function and call of a module, and refuses what cannot be lowered rightly.

use eightbyte_abi::{self as abi, Plan, Wire};
use eightbyte_report::{Diagnostic, SlotKind};
use rustc_hash::FxHashMap;

use crate::function::{FunctionKind, Value};
use crate::module::{Callee, Module};
use crate::passing::{Lowering, Passing};
use crate::planner::{Header, Planner, Subject};
use crate::shapes::Shapes;
use crate::syntax::{Attributes, Call, Head, Tail, Ty, Type};
use crate::translate::Translator;

/// A lowering that has been worked out: an index into [`Lowerings::distinct`].
type Id = u32;

/// What a lowering depends on. Most functions and calls repeat one.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Key {
    values: Vec<(Ty, Attributes)>,
    fixed: Option<u32>,
    basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Basis {
    /// The types alone, on the target with this index.
    Types(u32),
    /// The prototype or the given plan of this function.
    Function(usize),
    /// The lowering of the function that is called.
    Callee(Id),
}

impl Default for Basis {
    fn default() -> Self {
        Self::Types(0)
    }
}

pub(crate) struct Lowerings {
    /// The module's shapes, and those of the wire types.
    pub shapes: Shapes,
    pub diagnostics: Vec<Diagnostic>,
    /// Each with whether it changes the text.
    distinct: Vec<(Lowering, bool)>,
    functions: Vec<Option<Id>>,
    calls: Vec<Option<Id>>,
}

impl Lowerings {
    pub fn new(module: &Module, header: Option<&Header>, given: &[(usize, Plan)]) -> Self {
        let mut worker = Worker {
            module,
            planner: Planner::new(module, header),
            given: given.iter().map(|(function, plan)| (*function, plan)).collect(),
            known: FxHashMap::default(),
            key: Key::default(),
            stated: FxHashMap::default(),
            out: Self {
                shapes: module.vocabulary.shapes.clone(),
                diagnostics: Vec::new(),
                distinct: Vec::new(),
                functions: Vec::with_capacity(module.functions().len()),
                calls: vec![None; module.callees.len()],
            },
        };
        (0..module.functions().len()).for_each(|function| worker.function(function));
        (0..module.functions().len()).for_each(|function| worker.body(function));
        worker.out.diagnostics.extend(worker.planner.notes());
        worker.out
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
    given: FxHashMap<usize, &'a Plan>,
    known: FxHashMap<Key, Id>,
    /// Reused, so that a lowering that is known costs no allocation.
    key: Key,
    /// For each function type, a function whose lowering the header or a given plan decides.
    stated: FxHashMap<Vec<Ty>, usize>,
    out: Lowerings,
}

impl Worker<'_> {
    fn report<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|error| self.out.diagnostics.push(error)).ok()
    }

    fn function(&mut self, index: usize) {
        let (function, head) =
            (&self.module.functions()[index], &self.module.tree.functions[index].head);
        let is_stated = self.given.contains_key(&index) || self.planner.prototype(index).is_some();
        let basis =
            if is_stated { Basis::Function(index) } else { Basis::Types(function.target_index) };
        let lowered = (function.kind == FunctionKind::C).then(|| self.lowering(head, basis, index));
        let id = lowered.and_then(|outcome| self.report(outcome));
        if is_stated && id.is_some() {
            self.stated.entry(self.types_of(head)).or_insert(index);
        }
        self.out.functions.push(id);
    }

    fn types_of(&self, head: &Head) -> Vec<Ty> {
        Value::all(&self.module.tree, head).map(|value| value.ty).collect()
    }

    /// `function` is the one that `head` is or calls exactly, or else the one that it is in.
    fn lowering(&mut self, head: &Head, basis: Basis, function: usize) -> Result<Id, Diagnostic> {
        let tree = &self.module.tree;
        self.key.values.clear();
        self.key.values.extend(Value::all(tree, head).map(|value| (value.ty, value.attributes)));
        (self.key.fixed, self.key.basis) = (head.fixed, basis);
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
        let subject =
            Subject { values: &values, fixed: head.fixed, function, has_prototype: is_exact };
        let plan = self.plan(&subject)?;
        let overrides = is_exact
            && (self.given.contains_key(&function) || self.planner.prototype(function).is_some());
        let mut translator =
            Translator { shapes: &mut self.out.shapes, dialect: self.module.dialect, overrides };
        let mut lowering = translator.lowering(&plan, &values, &written)?;
        if let Passing::Moved(result) = &mut lowering.result {
            result.is_pinned = is_exact && self.planner.has_non_trivial_result(function);
        }
        self.warn_of_old_i128(&lowering, &written);
        let changes_text = lowering.changes_text();
        self.out.distinct.push((lowering, changes_text));
        self.known.insert(self.key.clone(), self.out.distinct.len() as Id - 1);
        Ok(self.out.distinct.len() as Id - 1)
    }

    fn plan(&mut self, subject: &Subject) -> Result<Plan, Diagnostic> {
        let Some(&given) = self.given.get(&subject.function).filter(|_| subject.has_prototype)
        else {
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
            && self.out.shapes.layout.align(&Wire::Int(128)) < 16
        {
            let message =
                "this data layout aligns `i128` to 8 bytes, and C aligns `__int128` to 16";
            let help = "pad the struct as C does and give its prototype with --header, or use LLVM 18 or later";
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
                self.warn_of_stated_twin(head, id);
                let note =
                    self.module.unstated_extensions(head, || "this call".to_owned(), |_| None);
                self.out.diagnostics.extend(note);
                Ok(Some(id))
            }
        }
    }

    /// An indirect call has only its own types to go by, whatever it may reach.
    fn warn_of_stated_twin(&mut self, call: &Head, id: Id) {
        let twin =
            (!self.stated.is_empty()).then(|| self.stated.get(&self.types_of(call))).flatten();
        let Some((&twin, Some(own))) = twin.map(|twin| (twin, self.out.functions[*twin])) else {
            return;
        };
        let differs =
            |(a, b): (&Passing, &Passing)| a != b && (a.changes_type() || b.changes_type());
        if self.out.get(own).values().zip(self.out.get(id).values()).any(differs) {
            let name = &self.module.functions()[twin].name;
            let message = format!(
                "this call has the type of `{name}`, but is lowered differently and must not reach it"
            );
            let help =
                "give the struct a name: a named type keeps the header's meaning in every call";
            self.out.diagnostics.push(Diagnostic::warning(call.name, message).with_help(help));
        }
    }

    /// LLVM places a call's vectors by the caller's features, whatever the callee has.
    /// As in clang, it is an error if the two could disagree.
    fn check_vector_registers(
        &self,
        caller: usize,
        callee: usize,
        call: &Head,
        id: Id,
    ) -> Result<(), Diagnostic> {
        let functions = self.module.functions();
        let [ours, theirs] = [&functions[caller].target, self.planner.target(callee)]
            .map(abi::Target::vector_register_size);
        if ours == theirs {
            return Ok(());
        }
        let is_disputed = |ty: Ty| {
            self.out.shapes.answer(ty).is_ok_and(|(_, shape)| {
                let is_vector = shape.leaves == 1 && shape.lanes > 1;
                is_vector && shape.size > ours.min(theirs) && shape.size <= ours.max(theirs)
            })
        };
        // Memory suits both sides, but a declaration may just have left its features out.
        let differs = |(value, passing): &(Value, &Passing)| match passing.moved() {
            Some(moved) if moved.is_indirect() => {
                !functions[callee].is_definition && is_disputed(value.ty)
            }
            Some(moved) => moved.pieces().iter().any(|piece| is_disputed(piece.shape.ty)),
            None => is_disputed(value.ty),
        };
        let mut values = Value::all(&self.module.tree, call).zip(self.out.get(id).values());
        let Some((value, _)) = values.find(differs) else { return Ok(()) };
        let (name, ours, theirs) = (&functions[callee].name, ours * 8, theirs * 8);
        let message = format!(
            "this function has {ours}-bit vector registers and `{name}` has {theirs}-bit ones, \
             so they disagree on where this value goes"
        );
        Err(Diagnostic::error(value.span, message)
            .with_help("give both the same \"target-features\""))
    }

    /// Some intrinsics call a function that they are given, with operands that they are given.
    fn check_wrapped_call(&self, call: &Head) -> Result<(), Diagnostic> {
        let name = &self.module.text[call.name.range()];
        if !name.contains("llvm.experimental.gc.statepoint")
            && !name.contains("llvm.experimental.patchpoint")
        {
            return Ok(());
        }
        let Some(target) = self.module.tree.operands(call).get(2) else { return Ok(()) };
        let function = self.module.function_named(target.value());
        if function
            .and_then(|function| self.out.function(function))
            .is_some_and(Lowering::changes_type)
        {
            let message = "this function's signature has to change, but an intrinsic calls it";
            let help = "lower the module before calls are turned into statepoints";
            return Err(Diagnostic::error(target.value(), message).with_help(help));
        }
        Ok(())
    }

    fn check_musttail(&self, caller: usize, call: &Call, id: Option<Id>) -> Result<(), Diagnostic> {
        let own = self.out.functions[caller];
        if self.out.changed(own).is_none() && self.out.changed(id).is_none() {
            return Ok(());
        }
        let Some((own, theirs)) =
            own.zip(id).map(|(own, id)| (self.out.get(own), self.out.get(id)))
        else {
            return Ok(());
        };
        let tree = &self.module.tree;
        let result_extension = |lowering: &Lowering, head: &Head| match lowering.result {
            Passing::Extend(extension) => Some(extension),
            _ => Value::all(tree, head).next().and_then(|result| result.extension()),
        };
        let is_alike =
            |(a, b): (&Passing, &Passing)| a == b || !(a.changes_type() || b.changes_type());
        let refusal = |cause: &str| {
            Err(Diagnostic::error(
                call.keyword,
                format!("this `musttail` call cannot be kept: {cause}"),
            ))
        };
        if own.params.len() != theirs.params.len()
            || !own.values().zip(theirs.values()).all(is_alike)
            || result_extension(own, &tree.functions[caller].head)
                != result_extension(theirs, &call.head)
        {
            return refusal("the caller and the callee are lowered differently");
        }
        let has_byval =
            theirs.params.iter().filter_map(Passing::moved).any(|m| m.kind == SlotKind::Byval);
        if has_byval && !self.module.dialect.has_musttail_with_byval() {
            return refusal("it needs a `byval` argument, which LLVM before 22 miscompiles there");
        }
        Ok(())
    }

    /// LLVM's `va_arg` knows scalars only, and fetches them from where it would put them itself.
    fn check_va_arg(&mut self, function: usize, value: Value) -> Result<(), Diagnostic> {
        let values = [Value { ty: Ty::VOID, ..value }, value];
        let subject = Subject { values: &values, fixed: Some(0), function, has_prototype: false };
        let plan = self.planner.plan_subject(&subject)?;
        let is_aggregate = matches!(
            self.out.shapes.types.body(value.ty),
            Type::Struct { .. } | Type::Array { .. }
        );
        if !is_aggregate
            && matches!(plan.params[0], abi::Passing::Direct { .. } | abi::Passing::Extend { .. })
        {
            let mut translator = Translator {
                shapes: &mut self.out.shapes,
                dialect: self.module.dialect,
                overrides: false,
            };
            if !translator.lowering(&plan, &values, &values)?.changes_type() {
                return Ok(());
            }
        }
        let message = format!(
            "`va_arg` cannot fetch `{}` from where C puts it",
            self.out.shapes.text(value.ty)
        );
        Err(Diagnostic::error(value.span, message)
            .with_help("pass a pointer to it, or read the `va_list` as the psABI describes"))
    }
}
