//! Plans every function and call of a module, and refuses what cannot be lowered rightly.

mod checks;
mod exports;
mod given;
mod known;
mod reach;

use eightbyte_abi::igc;
use eightbyte_report::Diagnostic;
use eightbyte_report::plan::Plan;
use rustc_hash::FxHashMap;

pub use self::exports::{Exports, export};
use self::given::GivenPlans;
use self::known::{Known, Question};
use crate::calls::Callee;
use crate::function::FunctionKind;
use crate::given::Recipient;
use crate::module::Module;
use crate::passing::Lowering;
use crate::planner::{Header, Planner, Subject};
use crate::shapes::Shapes;
use crate::syntax::{Attributes, Call, Head, Tail};
use crate::translate::{Translations, Translator};
use crate::vocabulary::Value;

/// The lean build has neither plans from a file nor `igc`.
const HAS_OTHER_SOURCES: bool = cfg!(not(feature = "lean"));

/// A lowering that has been worked out: an index into [`Lowerings::distinct`].
type Id = u32;

/// Where a lowering comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Basis {
    /// It stays as it is written.
    Kept,
    /// The types alone, on the target with this index.
    Types(u32),
    /// A prototype, on the target with this index or else the header's.
    Prototype(Option<u32>),
    /// The given plan with this index.
    Given(usize),
    Igc(igc::Callee),
    /// The lowering of the function that is called.
    Callee(Id),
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
    pub fn new(module: &Module, header: Option<&Header>) -> (Self, Shapes) {
        let mut worker = Worker::new(module, header);
        (0..module.tree.functions.len()).for_each(|function| worker.function(function));
        (0..module.tree.functions.len()).for_each(|function| worker.body(function));
        if HAS_OTHER_SOURCES {
            worker.report_unused_plans();
        }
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

    pub fn changes_a_function(&self) -> bool {
        self.functions.iter().any(|&id| self.changed(id).is_some())
    }

    pub fn changes_text(&self) -> bool {
        self.changes_a_function() || self.calls.iter().any(|&id| self.changed(id).is_some())
    }

    fn get(&self, id: Id) -> &Lowering {
        &self.distinct[id as usize].0
    }
}

struct Worker<'a> {
    module: &'a Module,
    planner: Planner<'a>,
    shapes: Shapes,
    given: GivenPlans<'a>,
    /// Whether a function with no given plan stays as it is written.
    keeps_others: bool,
    known: Known<'a>,
    translations: Translations,
    /// For an indirect call's lowering by its types, that of the functions that it may reach.
    reached: FxHashMap<Id, Id>,
    /// By function type.
    by_type: Option<Vec<Vec<reach::Twin>>>,
    /// If they are wanted, the plan that led to each lowering.
    exported: Option<Vec<Plan>>,
    out: Lowerings,
}

/// A function or a call that is being lowered.
#[derive(Clone, Copy)]
struct Item<'a> {
    head: &'a Head,
    /// The function that `head` is or calls exactly, or else the one that it is in.
    function: usize,
    is_exact: bool,
    /// The given plan for the arguments after its ellipsis.
    ellipsis: Option<usize>,
}

impl<'a> Worker<'a> {
    fn new(module: &'a Module, header: Option<&Header<'a>>) -> Self {
        let mut worker = Self {
            module,
            planner: Planner::new(module, header),
            shapes: module.vocabulary.shapes.clone(),
            given: GivenPlans::default(),
            keeps_others: module.setup.keeps_others || module.is_lowered(),
            known: Known::default(),
            translations: Translations::default(),
            reached: FxHashMap::default(),
            by_type: None,
            exported: None,
            out: Lowerings {
                diagnostics: Vec::new(),
                distinct: Vec::new(),
                functions: Vec::with_capacity(module.tree.functions.len()),
                calls: vec![None; module.callees.len()],
            },
        };
        if let Some(plans) = module.plans.as_ref().filter(|_| HAS_OTHER_SOURCES) {
            worker.match_plans(plans);
        }
        worker
    }

    fn report<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|error| self.out.diagnostics.push(error)).ok()
    }

    fn translator(&mut self, overrides: bool) -> Translator<'_> {
        Translator {
            shapes: &mut self.shapes,
            known: &mut self.translations,
            dialect: self.module.dialect,
            overrides,
        }
    }

    fn function(&mut self, function: usize) {
        let head = self.module.head(function);
        let item = Item { head, function, is_exact: true, ellipsis: None };
        let is_intrinsic = *self.module.kind(function) == FunctionKind::Intrinsic;
        let lowered = (!is_intrinsic).then(|| self.lowering(item, self.basis(function)));
        let id = lowered.and_then(|outcome| self.report(outcome));
        self.out.functions.push(id);
    }

    fn basis(&self, function: usize) -> Basis {
        self.given.of(function).map_or_else(|| self.target_basis(function), Basis::Given)
    }

    /// What lowers a function if no plan is given for it.
    fn target_basis(&self, index: usize) -> Basis {
        let target = self.module.target_index(index);
        match (self.module.igc_callees.get(index), self.planner.prototype(index)) {
            _ if self.keeps_others => Basis::Kept,
            (Some(&callee), _) => Basis::Igc(callee),
            _ if *self.module.kind(index) != FunctionKind::C => Basis::Kept,
            (_, Some(own)) => Basis::Prototype(own.target.is_none().then_some(target)),
            _ => Basis::Types(target),
        }
    }

    /// What lowers a call by its own types, if no plan is given for it.
    fn call_basis(&self, head: &Head, caller: usize, callee: Option<usize>) -> Basis {
        match callee {
            _ if self.keeps_others => Basis::Kept,
            _ if self.module.is_for_igc() => Basis::Igc(
                callee
                    .and_then(|f| self.module.igc_callees.get(f).copied())
                    .unwrap_or(igc::Callee::StackCall),
            ),
            Some(callee) if *self.module.kind(callee) != FunctionKind::C => Basis::Kept,
            _ if self.module.convention(head).is_none() => Basis::Kept,
            _ => Basis::Types(self.module.target_index(caller)),
        }
    }

    fn lowering(&mut self, item: Item<'a>, basis: Basis) -> Result<Id, Diagnostic> {
        let (module, tree, head) = (self.module, &self.module.tree, item.head);
        if let Basis::Callee(own) = basis
            && head.fixed.is_none()
            && known::are_written_alike(module, head, module.head(item.function))
        {
            return Ok(own);
        }
        let prototype =
            self.planner.prototype(item.function).filter(|_| matches!(basis, Basis::Prototype(_)));
        let stated = prototype.map(|own| &own.signature);
        let question =
            Question { head, basis, stated, ellipsis: item.ellipsis.map(|plan| plan as u32) };
        let digest = match self.known.find(module, &question) {
            Ok(known) => return Ok(known),
            Err(digest) => digest,
        };
        let written: Vec<_> = Value::all(tree, head).collect();
        let (mut values, mut basis) = (Vec::new(), basis);
        if let Basis::Callee(_) = basis {
            // LLVM takes a direct call's missing attributes from the callee.
            values.clone_from(&written);
            let declared = Value::all(tree, module.head(item.function));
            values
                .iter_mut()
                .zip(declared)
                .for_each(|(value, own)| value.attributes = own.attributes);
            basis = self.basis(item.function);
        }
        let values = if values.is_empty() { &written } else { &values };
        let id = self.work_out(item, basis, values, &written)?;
        self.known.insert(digest, question, id);
        Ok(id)
    }

    /// `values` have the attributes that hold, and `written` those that stand in the text.
    fn work_out(
        &mut self,
        item: Item<'a>,
        basis: Basis,
        values: &[Value],
        written: &[Value],
    ) -> Result<Id, Diagnostic> {
        let name = self.describe(item);
        let fixed = item.head.fixed.map(|fixed| fixed as usize);
        let to = Recipient { values, written, fixed, name: &name, span: item.head.name };
        let (mut lowering, mut plan) = self.by_basis(item, basis, &to)?;
        if HAS_OTHER_SOURCES && let Some(named) = fixed.filter(|&named| named + 1 < values.len()) {
            self.plan_ellipsis(item, basis, &to, named, (&mut lowering, plan.as_mut()))?;
        }
        let keyword = Some(self.module.keyword(item.head)).filter(|word| !word.is_empty());
        lowering.convention.take_if(|new| new == keyword.unwrap_or("ccc"));
        checks::check_written_sret(&lowering, written)?;
        self.warn_of_old_i128(&lowering, written);
        self.exported.iter_mut().for_each(|plans| plans.push(plan.take().unwrap_or_default()));
        let changes_text = lowering.changes_text();
        self.out.distinct.push((lowering, changes_text));
        Ok(self.out.distinct.len() as Id - 1)
    }

    /// What messages about plans call an item.
    fn describe(&self, item: Item) -> String {
        match item.is_exact {
            _ if self.module.plans.is_none() && !self.module.is_for_igc() => String::new(),
            true => format!("`{}`", self.module.name(item.function)),
            false => "this call".to_owned(),
        }
    }

    /// Also gives the plan, if plans are being exported.
    fn by_basis(
        &mut self,
        item: Item<'a>,
        basis: Basis,
        to: &Recipient,
    ) -> Result<(Lowering, Option<Plan>), Diagnostic> {
        let wants_plan = self.exported.is_some();
        let (lowering, plan) = match basis {
            Basis::Types(_) | Basis::Prototype(_) => return self.by_convention(item, to),
            Basis::Given(index) if HAS_OTHER_SOURCES => {
                let plan = self.given.plan(index);
                (self.translator(true).given(plan, to)?, wants_plan.then(|| plan.clone()))
            }
            Basis::Igc(callee) if HAS_OTHER_SOURCES => {
                let named = &to.values[..to.fixed.map_or(to.values.len(), |fixed| fixed + 1)];
                let plan = self.module.igc_plan(callee, named)?;
                let lowering = self.translator(false).given(&plan, to)?;
                (lowering, wants_plan.then(|| self.completed(plan, to)))
            }
            _ => {
                self.check_convention(item.head, to.values)?;
                (Lowering::as_written(to.values.len() - 1), wants_plan.then(|| self.kept_plan(to)))
            }
        };
        Ok((lowering, plan))
    }

    fn by_convention(
        &mut self,
        item: Item<'a>,
        to: &Recipient,
    ) -> Result<(Lowering, Option<Plan>), Diagnostic> {
        let Item { head, function, is_exact, .. } = item;
        let convention = self.module.convention(head).unwrap_or_default();
        let (values, fixed) = (to.values, head.fixed);
        let subject = Subject { values, fixed, convention, function, has_prototype: is_exact };
        let (signature, plan) = self.planner.plan_subject(&subject)?;
        let overrides = is_exact && self.planner.prototype(function).is_some();
        let mut lowering = self.translator(overrides).lowering(&plan, values, to.written)?;
        lowering.convention.take_if(|_| head.convention.is_some());
        if is_exact && self.planner.has_non_trivial_result(function) {
            lowering.result = lowering.result.pinned();
        }
        let exported =
            self.exported.is_some().then(|| self.export(&signature, &plan, &lowering, to));
        Ok((lowering, exported))
    }

    fn body(&mut self, function: usize) {
        let tree = &self.module.tree;
        let syntax = &tree.functions[function];
        if syntax.body_start.is_some() {
            self.check_argument_block(&syntax.head, Some(function), self.out.functions[function]);
        }
        for (index, call) in (syntax.calls.start as usize..).zip(tree.calls(syntax)) {
            let callee = self.module.callees[index];
            let outcome = self.call(function, call, callee);
            self.out.calls[index] = self.report(outcome).flatten();
            self.check_argument_block(
                &call.head,
                callee.function().map(|f| f as usize),
                self.out.calls[index],
            );
            if call.tail == Tail::Must {
                let outcome = self.check_musttail(function, call, self.out.calls[index]);
                self.report(outcome);
            }
        }
        let is_by_convention =
            matches!(self.call_basis(&syntax.head, function, None), Basis::Types(_));
        for &(ty, span) in tree.va_args(syntax).iter().filter(|_| is_by_convention) {
            let outcome =
                self.check_va_arg(function, Value { ty, attributes: Attributes::default(), span });
            self.report(outcome);
        }
    }

    fn call(
        &mut self,
        caller: usize,
        call: &'a Call,
        callee: Callee,
    ) -> Result<Option<Id>, Diagnostic> {
        let (head, named) = (&call.head, callee.function().map(|callee| callee as usize));
        match (callee, named) {
            (Callee::BuiltIn, _) => self.check_wrapped_call(head).map(|()| None),
            (Callee::Exact(_), Some(function)) => {
                let Some(own) = self.out.functions[function] else { return Ok(None) };
                let ellipsis = head.fixed.and_then(|_| self.plan_of_call(head, caller, named));
                let item = Item { head, function, is_exact: true, ellipsis };
                let id = self.lowering(item, Basis::Callee(own))?;
                if matches!(self.basis(function), Basis::Types(_) | Basis::Prototype(_)) {
                    self.check_vector_registers(caller, function, head, id)?;
                }
                Ok(Some(id))
            }
            _ => {
                let item = Item { head, function: caller, is_exact: false, ellipsis: None };
                if let Some(plan) = self.plan_of_call(head, caller, named) {
                    return self.lowering(item, Basis::Given(plan)).map(Some);
                }
                let basis = self.call_basis(head, caller, named);
                let id = self.lowering(item, basis)?;
                let reached = self.reach(head, id)?;
                if reached == id && matches!(basis, Basis::Types(_)) {
                    let note =
                        self.planner.unstated_extensions(head, || "this call".to_owned(), |_| None);
                    self.out.diagnostics.extend(note);
                }
                Ok(Some(reached))
            }
        }
    }
}
