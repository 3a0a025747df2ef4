//! The rewritten IR of an analysis.

use std::ops::Range;

use eightbyte_abi::Callee;
use eightbyte_c::{Kind, Unit};
use eightbyte_ir::{self as ir, Declared, Header, Lowered, Wishes};
use eightbyte_report::{Diagnostic, Mark, Severity, SlotKind, ValueRef};
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Input};
use crate::{c_input, ir_input};

#[derive(Clone, Debug, Default)]
pub struct Lowering {
    pub text: String,
    /// Here [`Mark::function`] and [`Mark::value`] count as the report does.
    pub marks: Vec<Mark>,
    /// For C: the naive module that `text` was made from. IR is its own.
    pub(crate) naive: Option<String>,
    pub(crate) edits: Vec<(Range<u32>, Range<u32>)>,
}

/// A module, if one could be written, and what came up on the way.
pub(crate) type Attempt = (Option<Lowering>, Vec<Diagnostic>);

/// How much of a [`Lowering`] is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Text,
    Marks,
    /// For a header, also the module before lowering.
    Comparison,
}

impl Analysis {
    /// The module that follows the C convention, if there is no error, and all diagnostics.
    pub fn lower(&self) -> (Option<Lowering>, Vec<Diagnostic>) {
        self.lower_to(Wanted::Marks)
    }

    /// Like [`Self::lower`] but quicker: the marks may be left out.
    pub fn lower_text(&self) -> (Option<Lowering>, Vec<Diagnostic>) {
        self.lower_to(Wanted::Text)
    }

    fn lower_to(&self, wanted: Wanted) -> (Option<Lowering>, Vec<Diagnostic>) {
        let (lowering, further) = self.attempt(wanted);
        let diagnostics = self.diagnostics_with(further);
        let failed = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        (lowering.filter(|_| !failed), diagnostics)
    }

    /// For C with errors, this still declares the functions that they do not affect.
    pub(crate) fn attempt_lowering(&self) -> Attempt {
        self.attempt(Wanted::Comparison)
    }

    fn attempt(&self, wanted: Wanted) -> Attempt {
        let lower = if wanted == Wanted::Text { ir::lower_text } else { ir::lower };
        match &self.input {
            Input::C(unit) => self.declare(unit, wanted),
            Input::Ir(_)
                if self
                    .diagnostics
                    .iter()
                    .any(|diagnostic| diagnostic.severity == Severity::Error) =>
            {
                (None, Vec::new())
            }
            Input::Ir(input) => match lower(&input.module, input.header().as_ref()) {
                Ok(lowered) => self.renumbered(lowered, None, &|function, value| {
                    (function, ir_input::reported_value(&input.module.functions()[function], value))
                }),
                Err(errors) => (None, errors),
            },
            Input::Refused => (None, Vec::new()),
        }
    }

    /// The functions that have a symbol to link, or if there are none, whatever can be shown.
    fn declared(&self, unit: &Unit) -> Vec<usize> {
        let of_kind = |kind| {
            self.listed.iter().copied().filter(move |&index| unit.functions[index].kind == kind)
        };
        let has_symbol = |&index: &usize| {
            let function = &unit.functions[index];
            // A pure destructor is still called.
            let is_destructor =
                function.signature.as_ref().is_ok_and(|it| it.callee == Callee::Destructor);
            function
                .cxx
                .as_ref()
                .is_none_or(|cxx| !function.is_inline && (!cxx.is_pure || is_destructor))
        };
        let choices: [Vec<_>; 3] = [
            of_kind(Kind::External).filter(has_symbol).collect(),
            of_kind(Kind::External).collect(),
            // A lone pasted struct has no function, so the first one is declared as `T f(T)`.
            of_kind(Kind::Record).take(1).collect(),
        ];
        choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default()
    }

    fn declare(&self, unit: &Unit, wanted: Wanted) -> Attempt {
        let prototype = |index: usize| Some((index, c_input::prototype(&unit.functions[index])?));
        let (indices, prototypes): (Vec<_>, Vec<_>) =
            self.declared(unit).into_iter().filter_map(prototype).unzip();
        let unmangled = |&index: &usize| unit.functions[index].cxx.as_ref()?.unmangled.as_ref();
        let remarks = indices.iter().map(|index| Some(unmangled(index)?.message.clone())).collect();
        let (header, request) =
            (Header { types: &unit.types, prototypes: &prototypes }, &self.request);
        let declared = self.given_plans().map_err(|error| vec![error]).and_then(|plans| {
            let naive = wanted == Wanted::Comparison;
            let wishes = Wishes {
                stubs: request.stubs,
                llvm: request.llvm,
                plans,
                remarks,
                naive,
                only_text: wanted == Wanted::Text,
            };
            ir::declare_with(&header, unit.types.target(), wishes)
        });
        match declared {
            Ok(Declared { mut lowered, naive }) => {
                // Each has its comment, so one warning will do for each cause.
                let mut causes = FxHashSet::default();
                let warnings = indices.iter().filter_map(unmangled);
                let warnings = warnings.filter(|it| causes.insert(it.message.split(": ").nth(1)));
                lowered.diagnostics.extend(warnings.cloned());
                self.renumbered(lowered, Some(naive), &|function, value| (indices[function], value))
            }
            Err(errors) => (None, errors),
        }
    }

    /// `resolve` gives the input's function and the report's value that a mark serves.
    fn renumbered(
        &self,
        lowered: Lowered,
        naive: Option<String>,
        resolve: &dyn Fn(usize, ValueRef) -> (usize, ValueRef),
    ) -> Attempt {
        let Lowered { text, mut marks, edits, diagnostics } = lowered;
        // Most marks serve the same value as the one before.
        let mut last = None;
        for mark in &mut marks {
            let Some(served) = mark.function.map(|function| (function, mark.value)) else {
                continue;
            };
            let known = last.filter(|&(before, _)| before == served);
            let renumber = || {
                let (function, value) = resolve(served.0 as usize, served.1);
                // Where nothing before it is left out, a function keeps its index.
                let position = match self.listed.get(function) {
                    Some(&same) if same == function => Some(function),
                    _ => self.listed.binary_search(&function).ok(),
                };
                (served, (position.map(|position| position as u32), value))
            };
            (mark.function, mark.value) = last.insert(known.unwrap_or_else(renumber)).1;
        }
        (Some(Lowering { text, marks, naive, edits }), diagnostics)
    }

    /// What a slot is for.
    pub(crate) fn slot_note(&self, mark: &Mark) -> String {
        let function = mark.function.map(|position| self.listed[position as usize]);
        let owner = function.map_or("an indirect call".to_owned(), |index| {
            format!("`{}`", self.heading(index).name)
        });
        let value = match mark.value {
            ValueRef::Result => format!("the result of {owner}"),
            ValueRef::Param(index) => format!("argument {} of {owner}", index + 1),
        };
        match (mark.kind, mark.wire) {
            (SlotKind::Sret, true) => {
                format!("The address where {value} is written. The caller owns that memory.")
            }
            (SlotKind::Sret, false) => format!("Provides, fills or reads the memory for {value}."),
            (SlotKind::Byval, true) => {
                format!("Looks like a pointer, but the call copies {value} onto the stack.")
            }
            (SlotKind::Byval, false) => {
                format!("Holds {value} in memory, for `byval` to copy or as its copy.")
            }
            (SlotKind::Byref, true) => format!("The address of the caller's copy of {value}."),
            (SlotKind::Byref, false) => format!("Makes or reads the caller's copy of {value}."),
            (SlotKind::Coercion, true) => {
                format!("Carries bytes of {value}, in a type that LLVM puts in the right place.")
            }
            (SlotKind::Coercion, false) => format!(
                "Reinterprets {value} through memory, between its own type and its wire types."
            ),
            (SlotKind::Extension, _) => format!(
                "Says how {value} is widened, so the other side may rely on the upper bits."
            ),
            (SlotKind::Expansion, true) => format!("Carries one member of {value}."),
            (SlotKind::Expansion, false) => format!("Takes {value} apart or puts it together."),
        }
    }
}
