//! Finds the function or the calls that each plan of a file is for.

use eightbyte_report::plan::{self, Plan, Plans};
use eightbyte_report::{Diagnostic, FunctionKind as Listed, Severity};
use rustc_hash::FxHashMap;

use super::{Basis, Item, Worker};
use crate::function::FunctionKind;
use crate::given::Recipient;
use crate::passing::Lowering;
use crate::planner::symbol;
use crate::slot_at;
use crate::syntax::{Head, Ty, Type};
use crate::vocabulary::Value;

/// The calls that a plan is for: their types, how many arguments are named, callee and caller.
pub(super) type Calls = (Ty, Option<usize>, Option<usize>, Option<usize>);

#[derive(Default)]
pub(super) struct GivenPlans<'a> {
    plans: Vec<&'a Plan>,
    /// By function, as indices into `plans`.
    functions: Vec<Option<usize>>,
    calls: FxHashMap<Calls, usize>,
    /// By plan: the entry of one that is for calls, until a call has used it.
    unused: Vec<Option<&'a plan::Call>>,
}

impl<'a> GivenPlans<'a> {
    pub fn of(&self, function: usize) -> Option<usize> {
        self.functions.get(function).copied().flatten()
    }

    pub fn plan(&self, index: usize) -> &'a Plan {
        self.plans[index]
    }

    pub fn is_empty(&self) -> bool {
        self.plans.is_empty()
    }

    fn add(&mut self, plan: &'a Plan) -> usize {
        self.plans.push(plan);
        self.plans.len() - 1
    }
}

impl<'a> Worker<'a> {
    fn refuse_plans(&mut self, message: String) {
        self.out.diagnostics.push(Diagnostic::new(Severity::Error, None, message));
    }

    pub(super) fn match_plans(&mut self, plans: &'a Plans) {
        let functions = (0..self.module.tree.functions.len()).rev();
        let by_symbol: FxHashMap<_, _> =
            functions.map(|at| (symbol(self.module.name(at)), at)).collect();
        let find = |name: &str| self.module.function(name).or(by_symbol.get(symbol(name)).copied());
        let mut found = Vec::new();
        for function in &plans.functions {
            let is_function = matches!(function.kind, Listed::Function | Listed::Internal);
            if let Some(plan) = function.plan.as_ref().filter(|_| is_function) {
                let name = plan.symbol.as_ref().unwrap_or(&function.name);
                let bare = || find(name.strip_prefix('@')?);
                found.push((name, plan, find(name).or_else(bare)));
            }
        }
        let calls = plans.calls.iter().map(|call| {
            let [callee, caller] =
                [&call.callee, &call.caller].map(|name| name.as_deref().map(find));
            (call, callee, caller)
        });
        let calls: Vec<_> = calls.collect();
        if plans.is_exported && !found.is_empty() && found.iter().all(|entry| entry.2.is_none()) {
            self.refuse_plans("none of the plans is for a function of this module".to_owned());
        }
        for (name, plan, function) in found {
            match function {
                Some(function) => self.add_function_plan(function, plan),
                None if plans.is_exported => {}
                None => {
                    self.refuse_plans(format!("there is a plan for `{name}`, but no such function"))
                }
            }
        }
        for (call, callee, caller) in calls {
            let index = self.given.add(&call.plan);
            *slot_at(&mut self.given.unused, index) = Some(call).filter(|_| !plans.is_exported);
            if callee != Some(None) && caller != Some(None) {
                self.add_call_plan(call, index, callee.flatten(), caller.flatten());
            }
        }
    }

    fn add_function_plan(&mut self, function: usize, plan: &'a Plan) {
        let (index, name) = (self.given.add(plan), self.module.name(function));
        let earlier = slot_at(&mut self.given.functions, function).replace(index);
        if *self.module.kind(function) == FunctionKind::Intrinsic {
            self.refuse_plans(format!("`{name}` is an intrinsic, and can have no plan"));
        } else if earlier.is_some_and(|earlier| self.given.plan(earlier) != plan) {
            self.refuse_plans(format!("there are two plans for `{name}`"));
        }
    }

    fn add_call_plan(
        &mut self,
        call: &plan::Call,
        index: usize,
        callee: Option<usize>,
        caller: Option<usize>,
    ) {
        let parsed = self.translator(true).parse_as_spelled(&call.ty);
        let cause = match parsed.map(|(ty, _)| (ty, self.shapes.types.get(ty))) {
            Ok((ty, Type::Function { variadic: false, .. })) => {
                match self.given.calls.insert((ty, call.plan.fixed, callee, caller), index) {
                    None => return,
                    Some(_) => format!("there are two for `{}`", call.ty),
                }
            }
            Ok(_) => format!("`{}` is not a result with the type of each argument", call.ty),
            Err(cause) => cause.to_string(),
        };
        self.given.unused[index] = None;
        self.refuse_plans(format!("in the plans for calls, {cause}"));
    }

    /// The type that has a call's result and all its arguments, and how many of those a plan
    /// counts as fixed.
    pub(super) fn call_type(&mut self, head: &Head) -> (Ty, Option<usize>) {
        let values: Vec<_> = Value::all(&self.module.tree, head).collect();
        let params = values[1..].iter().map(|value| value.ty).collect();
        let ty = Type::Function { result: head.result, params, variadic: false };
        let sret = usize::from(crate::export::written_sret(&values).is_some());
        (
            self.shapes.types.intern(ty),
            head.fixed.map(|fixed| (fixed as usize).saturating_sub(sret)),
        )
    }

    /// The plan that says most about a call, of those that are for it.
    pub(super) fn plan_of_call(
        &mut self,
        head: &Head,
        caller: usize,
        callee: Option<usize>,
    ) -> Option<usize> {
        if self.given.calls.is_empty() || !super::HAS_OTHER_SOURCES {
            return None;
        }
        let ((ty, fixed), caller) = (self.call_type(head), Some(caller));
        let places = [(callee, caller), (callee, None), (None, caller), (None, None)];
        let mut keys =
            places.into_iter().flat_map(|(to, from)| [fixed, None].map(|n| (ty, n, to, from)));
        let index = keys.find_map(|key| self.given.calls.get(&key).copied())?;
        self.given.unused[index] = None;
        Some(index)
    }

    pub(super) fn report_unused_plans(&mut self) {
        for call in std::mem::take(&mut self.given.unused).into_iter().flatten() {
            self.refuse_plans(format!(
                "there is a plan for calls of the type `{}`, but no such indirect or variadic call",
                call.ty
            ));
        }
    }

    /// The arguments after an ellipsis follow the call's plan, or else the function's if that has
    /// as many, or else the target.
    pub(super) fn plan_ellipsis(
        &mut self,
        item: Item<'a>,
        basis: Basis,
        to: &Recipient,
        named: usize,
        (lowering, plan): (&mut Lowering, Option<&mut Plan>),
    ) -> Result<(), Diagnostic> {
        let source = match (item.ellipsis, basis) {
            (Some(index), _) => Basis::Given(index),
            (_, Basis::Given(index)) if to.has_ellipsis_planned(self.given.plan(index)) => {
                return Ok(());
            }
            (_, Basis::Given(_)) if item.is_exact => self.target_basis(item.function),
            (_, Basis::Given(_)) => self.call_basis(item.head, item.function, None),
            _ => return Ok(()),
        };
        let (other, other_plan) = self.by_basis(item, source, to)?;
        for param in named..lowering.params.len() {
            lowering.params[param] = other.params[param].clone();
            lowering.set_extras(param + 1, other.extras(param + 1));
        }
        plan.into_iter().zip(other_plan).for_each(|(plan, other)| *plan = other);
        Ok(())
    }
}
