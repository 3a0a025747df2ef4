//! The rewritten IR of an analysis.

use std::ops::Range;

use eightbyte_c::{Kind, Unit};
use eightbyte_ir::{self as ir, Header, Lowered};
use eightbyte_report::{Diagnostic, Mark, Severity, SlotKind, ValueRef};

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

impl Analysis {
    /// The module that follows the C convention, if there is no error, and all diagnostics.
    pub fn lower(&self) -> (Option<Lowering>, Vec<Diagnostic>) {
        let (lowering, further) = self.attempt_lowering();
        let diagnostics = self.diagnostics_with(further);
        let failed = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        (lowering.filter(|_| !failed), diagnostics)
    }

    /// For C with errors, this still declares the functions that they do not affect.
    pub(crate) fn attempt_lowering(&self) -> Attempt {
        match &self.input {
            Input::C(unit) => self.declare(unit),
            Input::Ir(_)
                if self
                    .diagnostics
                    .iter()
                    .any(|diagnostic| diagnostic.severity == Severity::Error) =>
            {
                (None, Vec::new())
            }
            Input::Ir(input) => match ir::lower(&input.module, input.header().as_ref()) {
                Ok(lowered) => self.renumbered(lowered, None, &|function, value| {
                    (function, ir_input::reported_value(&input.module.functions()[function], value))
                }),
                Err(errors) => (None, errors),
            },
            Input::Refused => (None, Vec::new()),
        }
    }

    fn declare(&self, unit: &Unit) -> Attempt {
        let of_kind = |kind| {
            self.listed.iter().copied().filter(move |&index| unit.functions[index].kind == kind)
        };
        // A lone pasted struct has no function, so the first one is declared as `T f(T)`.
        let lone =
            of_kind(Kind::Record).take(usize::from(of_kind(Kind::External).next().is_none()));
        let prototype =
            |index: usize| Some((index, c_input::prototype(unit, &unit.functions[index])?));
        let (indices, prototypes): (Vec<_>, Vec<_>) =
            of_kind(Kind::External).chain(lone).filter_map(prototype).unzip();
        let header = Header { types: &unit.types, prototypes: &prototypes };
        let (target, stubs, llvm) = (unit.types.target(), self.request.stubs, self.request.llvm);
        let plans = self.given_plans().map_err(|error| vec![error]);
        match plans.and_then(|plans| ir::declare_with_plans(&header, target, stubs, llvm, plans)) {
            Ok(declared) => {
                self.renumbered(declared.lowered, Some(declared.naive), &|function, value| {
                    (indices[function], value)
                })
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
        for mark in &mut marks {
            if let Some((function, value)) =
                mark.function.map(|function| resolve(function as usize, mark.value))
            {
                mark.function =
                    self.listed.binary_search(&function).ok().map(|position| position as u32);
                mark.value = value;
            }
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
