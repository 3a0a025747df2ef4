//! The plans that lowering a module would apply, as data.

use eightbyte_abi::{self as abi, Signature};
use eightbyte_report::Diagnostic;
use eightbyte_report::plan::{self, Mode, Plan};
use rustc_hash::FxHashMap;

use super::given::Calls;
use super::{Basis, Id, Worker};
use crate::applied::applied_plan;
use crate::calls::Callee;
use crate::export::{assembled, export_plan, written_sret};
use crate::given::Recipient;
use crate::module::Module;
use crate::passing::Lowering;
use crate::planner::Header;
use crate::vocabulary::Value;

#[derive(Clone, Debug, Default)]
pub struct Exports {
    /// By function, for those that can be lowered.
    pub functions: Vec<Option<Plan>>,
    /// For the calls that follow no function's plan: some indirect ones, and variadic ones.
    pub calls: Vec<plan::Call>,
    /// By function, where a file of plans and not the target decides: what then travels.
    pub applied: Vec<Option<Result<abi::Plan, Diagnostic>>>,
}

/// The plans that [`crate::lower`] applies. Given back to it, they lower the module alike.
pub fn export(module: &Module, header: Option<&Header>) -> Exports {
    let mut worker = Worker { exported: Some(Vec::new()), ..Worker::new(module, header) };
    let mut applied = Vec::new();
    for function in 0..module.tree.functions.len() {
        worker.function(function);
        if super::HAS_OTHER_SOURCES && module.plans.is_some() {
            applied.push(worker.applied(function));
        }
    }
    let calls = if module.is_lowered() { Vec::new() } else { worker.export_calls() };
    let plans = worker.exported.unwrap_or_default();
    let plan = |id: &Option<Id>| Some(plans[(*id)? as usize].clone());
    Exports { functions: worker.out.functions.iter().map(plan).collect(), calls, applied }
}

/// The calls of one type and callee.
struct Group {
    calls: Calls,
    /// Absent if they are not all lowered alike. Each then follows the target.
    lowering: Option<Id>,
    needs_plan: bool,
}

impl Worker<'_> {
    /// For the function that has just been lowered.
    fn applied(&mut self, index: usize) -> Option<Result<abi::Plan, Diagnostic>> {
        let (module, function) = (self.module, &self.module.functions()[index]);
        if !matches!(self.basis(index), Basis::Given(_) | Basis::Kept) || module.is_lowered() {
            return None;
        }
        let Some(id) = self.out.functions[index] else {
            return self.out.diagnostics.pop().map(Err);
        };
        let values: Vec<_> = Value::all(&module.tree, module.head(index)).collect();
        let written = function.written.as_ref().ok().filter(|_| !module.setup.is_foreign);
        let plan = written
            .and_then(|written| applied_plan(&mut self.shapes, self.out.get(id), &values, written));
        let message =
            format!("no register assignment is modelled for the plan of `{}`", function.name);
        Some(plan.ok_or(Diagnostic::note(function.name_span, message)))
    }

    fn export_calls(&mut self) -> Vec<plan::Call> {
        let (module, mut groups) = (self.module, Vec::<Group>::new());
        let mut indices = FxHashMap::default();
        for (caller, function) in module.tree.functions.iter().enumerate() {
            for (index, call) in (function.calls.start as usize..).zip(module.tree.calls(function))
            {
                let (head, callee) = (&call.head, module.callees[index]);
                let has_more =
                    head.fixed.is_some_and(|fixed| (fixed as usize) < head.operands.len());
                if callee == Callee::BuiltIn || (matches!(callee, Callee::Exact(_)) && !has_more) {
                    continue;
                }
                let lowering = self.call(caller, call, callee).ok().flatten();
                let (ty, fixed) = self.call_type(head);
                let calls = (ty, fixed, callee.function().map(|callee| callee as usize), None);
                let at = *indices.entry(calls).or_insert(groups.len());
                if at == groups.len() {
                    let needs_plan = has_more
                        || calls.2.is_some()
                        || lowering.is_some_and(|id| !self.follows(head, id));
                    groups.push(Group { calls, lowering, needs_plan });
                }
                let plan = |id: Option<Id>| Some(&self.exported.as_ref()?[id? as usize]);
                if groups[at].lowering != lowering && plan(groups[at].lowering) != plan(lowering) {
                    groups[at].lowering = None;
                }
            }
        }
        let entry = |Group { calls: (ty, _, callee, _), lowering, .. }| {
            Some(plan::Call {
                ty: self.shapes.types.text(ty),
                callee: callee.map(|callee| module.name(callee).to_owned()),
                caller: None,
                plan: self.exported.as_ref()?[lowering? as usize].clone(),
            })
        };
        groups.into_iter().filter(|group| group.needs_plan).filter_map(entry).collect()
    }

    /// The plan that leaves everything as it is written.
    pub(super) fn kept_plan(&self, to: &Recipient) -> Plan {
        let named = &to.values[..to.fixed.map_or(to.values.len(), |fixed| fixed + 1)];
        let plans = named.iter().map(|value| self.module.written_plan(value));
        self.completed(assembled(plans.collect(), named), to)
    }

    /// A plan for the named operands, with those for an ellipsis as they are written.
    pub(super) fn completed(&self, mut plan: Plan, to: &Recipient) -> Plan {
        if let (Some(fixed), Some(params)) = (to.fixed, &mut plan.params) {
            plan.fixed = Some(params.len());
            params
                .extend(to.values[fixed + 1..].iter().map(|value| self.module.written_plan(value)));
        }
        plan
    }

    /// A convention's plan, with the module's own spelling for each type that stays.
    pub(super) fn export(
        &self,
        signature: &Signature,
        planned: &abi::Plan,
        lowering: &Lowering,
        to: &Recipient,
    ) -> Plan {
        let whole = export_plan(self.planner.types(), signature, planned);
        let mut plans: Vec<_> =
            [whole.result].into_iter().chain(whole.params.into_iter().flatten()).collect();
        for ((plan, passing), value) in plans.iter_mut().zip(lowering.values()).zip(to.values) {
            if !passing.changes_type() && (value.has_role() || plan.mode == Mode::Direct) {
                let plan::Value { inreg, noext, padding, alignstack, .. } = *plan;
                let own = self.module.written_plan(value);
                *plan = plan::Value { inreg, noext, padding, alignstack, ..own };
            }
        }
        let sret = usize::from(written_sret(to.values).is_some());
        Plan {
            convention: whole.convention,
            fixed: whole.fixed.map(|fixed| fixed.saturating_sub(sret)),
            inalloca: whole.inalloca,
            ..assembled(plans, to.values)
        }
    }
}
