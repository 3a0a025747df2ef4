//! Writes a naive module for a header, which the rewriter then lowers like any other.

use std::rc::Rc;

use eightbyte_abi::{Kind, Names, Target, TypeId, Wire};
use eightbyte_report::plan::{self, Plans};
use eightbyte_report::{Diagnostic, Severity, Span};
use rustc_hash::FxHashMap;

use super::batches::{Joined, batch_size};
use super::names::ValueNames;
use super::stubs::{Form, List, Slot, Slots};
use super::{Declared, Outline, Wishes, preamble, too_large};
use crate::module::{Module, Options, Origin, Reading, read_from};
use crate::planner::{Header, Prototype, is_non_trivial, symbol};
use crate::rewrite::{Lowered, lower, lower_text};
use crate::syntax::quoted;

/// The declaration, the caller, the callee and the body.
const FUNCTIONS_WITH_STUBS: usize = 4;

/// `symbols` are those of the prototypes.
pub(super) fn declare(
    outline: &Outline,
    symbols: Names,
    wishes: &Wishes,
    plans: Option<Plans>,
) -> Result<Declared, Vec<Diagnostic>> {
    let names = ValueNames::new(&outline.types.names);
    let mut writer = Writer {
        outline,
        wishes,
        symbols,
        names,
        forms: FxHashMap::default(),
        text: String::new(),
    };
    let (all, size) = (&outline.prototypes, batch_size(outline.prototypes.len()));
    if plans.is_some() || wishes.naive || all.len() <= size {
        let (lowered, _) = writer.lower(all, plans)?;
        return Ok(Declared { naive: writer.text, lowered });
    }
    let (mut joined, mut errors) = (Joined::default(), Vec::new());
    for batch in all.chunks(size) {
        match writer.lower(batch, None) {
            Ok((lowered, structs)) => joined.add(outline, lowered, structs),
            Err(more) => errors.extend(more),
        }
    }
    let lowered = joined.finish();
    errors.extend(too_large(&lowered.text));
    if errors.is_empty() { Ok(Declared { naive: String::new(), lowered }) } else { Err(errors) }
}

/// The positions are in text that the user has not seen, and a callee stub only repeats what is
/// said of its function.
fn for_user(diagnostics: Vec<Diagnostic>, module: &Module, has_stubs: bool) -> Vec<Diagnostic> {
    let is_in_callee = |span: Span| {
        let function = module.tree.functions.partition_point(|it| it.span.end <= span.start);
        has_stubs && function % FUNCTIONS_WITH_STUBS == 2
    };
    let mut kept: Vec<_> =
        diagnostics.into_iter().filter(|it| it.severity != Severity::Note).collect();
    if !kept.iter().all(|it| it.span.is_some_and(is_in_callee)) {
        kept.retain(|it| !it.span.is_some_and(is_in_callee));
    }
    kept.into_iter().map(|diagnostic| Diagnostic { span: None, ..diagnostic }).collect()
}

/// `bound` has each prototype and then that of its callee stub.
fn plan_callee_stubs(plans: &mut Plans, bound: &[Prototype]) {
    let stubs: FxHashMap<_, _> =
        bound.chunks(2).map(|pair| (symbol(&pair[0].symbol), &pair[1].symbol)).collect();
    let for_stub = |function: &plan::Function| {
        let plan = function.plan.as_ref()?;
        let name = stubs.get(symbol(plan.symbol.as_ref().unwrap_or(&function.name)))?;
        let plan = Some(plan::Plan { symbol: None, ..plan.clone() });
        Some(plan::Function { name: (*name).clone(), plan, kind: function.kind })
    };
    let added: Vec<_> = plans.functions.iter().filter_map(for_stub).collect();
    plans.functions.extend(added);
}

struct Writer<'a> {
    outline: &'a Outline<'a>,
    wishes: &'a Wishes,
    symbols: Names,
    names: ValueNames<'a>,
    forms: FxHashMap<TypeId, Rc<Form>>,
    text: String,
}

impl<'a> Writer<'a> {
    /// The module for these prototypes, and the length of its structs' definitions.
    fn lower(
        &mut self,
        prototypes: &[(&Prototype, u32)],
        mut plans: Option<Plans>,
    ) -> Result<(Lowered, usize), Vec<Diagnostic>> {
        let (outline, &Wishes { stubs, llvm, only_text, .. }) = (self.outline, self.wishes);
        self.text.clear();
        preamble::write_settings(outline, &mut self.text);
        let settings = self.text.len();
        preamble::write_structs(outline, prototypes, &mut self.text);
        let structs = self.text.len() - settings;
        let bound = self.functions(prototypes);
        plans.iter_mut().filter(|_| stubs).for_each(|plans| plan_callee_stubs(plans, &bound));
        let (target, assume) = (Some(outline.target.clone()), Some(Reading::Naive));
        let options = Options { target, assume, llvm, plans, ..Options::default() };
        let module = read_from(Origin::Header, std::mem::take(&mut self.text), &options);
        let lower = if only_text { lower_text } else { lower };
        let mut lowered =
            lower(&module, Some(&Header { types: outline.types, prototypes: &bound }))
                .map_err(|errors| for_user(errors, &module, stubs))?;
        lowered.diagnostics = for_user(lowered.diagnostics, &module, stubs);
        let share = if stubs { FUNCTIONS_WITH_STUBS } else { 1 };
        for mark in &mut lowered.marks {
            mark.function = mark.function.map(|at| prototypes[at as usize / share].1);
        }
        self.text = module.text;
        Ok((lowered, structs))
    }

    /// Gives what the functions are bound to: each prototype, and then that of its callee stub.
    fn functions(&mut self, prototypes: &[(&Prototype, u32)]) -> Vec<Prototype> {
        let mut bound = Vec::new();
        for &(prototype, index) in prototypes {
            self.text.push_str(if self.wishes.stubs || bound.is_empty() { "\n" } else { "" });
            let callee = self.prototype(prototype, index);
            bound.push(prototype.clone());
            bound.extend(callee.map(|symbol| Prototype { symbol, ..prototype.clone() }));
        }
        self.forms.clear();
        bound
    }

    /// Writes one prototype, and gives the symbol of its callee stub.
    fn prototype(&mut self, prototype: &Prototype, index: u32) -> Option<String> {
        self.names.enter(prototype, self.wishes.stubs);
        let slots = self.slots(prototype, prototype.target.as_ref().unwrap_or(self.outline.target));
        let (name, has_names) =
            (quoted(&prototype.symbol), prototype.param_names.iter().any(Option::is_some));
        self.outline.write_remark(&mut self.text, index);
        self.text.push_str("declare ");
        let is_named = has_names && slots.params.iter().all(|slot| !slot.name.is_empty());
        let list = if is_named { List::Parameters } else { List::Types };
        slots.write_head(&mut self.text, &name, list);
        let is_unprototyped = slots.is_variadic && prototype.signature.is_unprototyped;
        self.outline.write_attributes(&mut self.text, is_unprototyped, slots.features.as_deref());
        self.text.push('\n');
        self.wishes.stubs.then(|| {
            let [caller, callee, body] = ["_caller", "_callee", "_body"]
                .map(|role| self.new_symbol([symbol(&prototype.symbol), role].concat()));
            slots.write_caller(&mut self.text, &quoted(&caller), &name);
            slots.write_callee(&mut self.text, &quoted(&callee), &quoted(&body));
            callee
        })
    }

    fn new_symbol(&mut self, mut name: String) -> String {
        while self.symbols.find(&name).is_some() {
            name.push('_');
        }
        self.symbols.intern(&name);
        name
    }

    fn slots(&mut self, prototype: &Prototype, target: &Target) -> Slots<'a> {
        let signature = &prototype.signature;
        let has_result = self.outline.types.plain_kind(signature.result) != Kind::Void;
        let mut slot = |ty, param: Option<usize>| {
            let name =
                param.map_or_else(|| self.names.result(), |at| self.names.params[at].clone());
            let form = self.form(ty);
            Slot { name, is_address: form.is_pinned && param.is_some(), form }
        };
        // Clang calls a function with no prototype as a variadic one on x86-64 System V alone.
        let is_called_plainly =
            signature.is_unprototyped && !target.uses_sysv64(signature.convention);
        Slots {
            params: signature.params.iter().enumerate().map(|(i, &ty)| slot(ty, Some(i))).collect(),
            result: has_result.then(|| slot(signature.result, None)),
            is_variadic: signature.variadic && !(self.wishes.stubs && is_called_plainly),
            features: target.register_features(),
        }
    }

    fn form(&mut self, ty: TypeId) -> Rc<Form> {
        let (outline, has_stubs) = (self.outline, self.wishes.stubs);
        self.forms
            .entry(ty)
            .or_insert_with(|| Rc::new(Self::new_form(outline, ty, has_stubs)))
            .clone()
    }

    fn new_form(outline: &Outline, ty: TypeId, has_stubs: bool) -> Form {
        let Outline { types, dialect, .. } = outline;
        let (wire, mut text) = (types.value_type(ty), String::new());
        wire.spell(&mut text, dialect.pointers());
        let stored = match (types.underlying_kind(ty), &wire) {
            // C fills all its bytes. With the high end first, even an `i40` would lie elsewhere.
            (Kind::Bool | Kind::BitInt { .. }, Wire::Int(_)) => format!("i{}", types.size(ty) * 8),
            _ => text.clone(),
        };
        let is_signed = matches!(types.underlying_kind(ty), Kind::BitInt { signed: true, .. });
        Form {
            pointer: if dialect.has_typed_pointers { format!("{stored}*") } else { "ptr".into() },
            ty: text,
            stored,
            align: types.layout(ty).map_or(1, |layout| layout.align),
            is_pinned: has_stubs && is_non_trivial(types, ty),
            widening: if is_signed { "sext" } else { "zext" },
        }
    }
}
