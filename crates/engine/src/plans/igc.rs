//! Answers for the target `igc`: how each signature changes and why, with no registers.

use eightbyte_abi::igc::Change;
use eightbyte_abi::{Reason, Role, Types};
use eightbyte_ir::{Function, Module, Verdict};
use eightbyte_report::{Answer, Diagnostic, Mode, SlotKind, Step, Value};

use crate::describe::{Depth, Describer};
use crate::why::statement;

const NOTE: &str =
    "No register assignment modelled: the graphics compiler's back end chooses the places.";

/// The values have no names yet, and a written `sret` is still among the parameters.
pub(crate) fn answer(
    module: &Module,
    index: usize,
    types: &mut Types,
    depth: Depth,
) -> Result<Answer, Diagnostic> {
    let function = &module.functions()[index];
    let verdicts = module.igc_verdicts(index)?;
    let mut values = verdicts.iter().enumerate().map(|(position, verdict)| {
        let mut value = measured(verdict, types, depth);
        let outcome = decide(&mut value, verdict, function, position);
        if depth == Depth::Detail {
            give_reasons(&mut value, verdict.reasons.as_slice(), &outcome, types);
        }
        value
    });
    Ok(Answer {
        result: values.next().unwrap_or_default(),
        params: values.collect(),
        variadic: function.is_variadic,
        notes: vec![NOTE.to_owned()],
        ..Answer::default()
    })
}

fn measured(verdict: &Verdict, types: &mut Types, depth: Depth) -> Value {
    let ty = verdict.value.as_ref().and_then(|wire| types.from_wire(wire).ok());
    let (types, target) = (&*types, types.target());
    let describer = Describer { types, target, depth, member_span: &|_, _| None };
    let reasoning = eightbyte_abi::Reasoning::Rules(Default::default());
    let value = describer.value(ty.unwrap_or(types.void()), &[], &reasoning);
    let layout = verdict.value.as_ref().map(|wire| target.data_layout().layout(wire));
    Value {
        ty: verdict.type_text.clone(),
        size: layout.map_or(0, |layout| layout.size),
        align: layout.map_or(1, |layout| layout.align),
        unplaced: verdict.type_text != "void",
        ..value
    }
}

/// Gives a value its mode and its wire, and says in words what becomes of it.
fn decide(value: &mut Value, verdict: &Verdict, function: &Function, position: usize) -> String {
    let param = function.written.as_ref().ok().zip(position.checked_sub(1));
    let role = param.map_or(&Role::Plain, |(written, param)| &written.params[param].role);
    let pointer = position.checked_sub(1).map_or("", |param| &function.params[param].type_text);
    let (ty, is_sret) = (&verdict.type_text, matches!(role, Role::Sret { .. }));
    let (mode, slot, wire, outcome) = match (&verdict.change, role) {
        _ if value.is_void() => (Mode::Ignore, None, String::new(), ""),
        (Change::Widen(wide), _) => {
            (value.mode, value.slot, value.wire) =
                (Mode::Extend, Some(SlotKind::Extension), wide.to_string());
            return format!(
                "it is widened to `{wide}` with `zext`, and narrowed again with `trunc`"
            );
        }
        (Change::Promote, _) if is_sret => (
            Mode::Direct,
            Some(SlotKind::Coercion),
            ty.clone(),
            "it is returned as a value, with no `sret`",
        ),
        (Change::Promote, _) => (
            Mode::Direct,
            Some(SlotKind::Coercion),
            ty.clone(),
            "it is passed as a value, with no `byval`",
        ),
        (Change::ToMemory, _) if position == 0 => (
            Mode::Sret,
            Some(SlotKind::Sret),
            format!("ptr noalias sret({ty})"),
            "it comes back through `noalias sret`",
        ),
        (Change::ToMemory, _) => {
            (Mode::Byval, Some(SlotKind::Byval), format!("ptr byval({ty})"), "it is passed `byval`")
        }
        (Change::None, Role::Sret { .. }) => (
            Mode::Sret,
            Some(SlotKind::Sret),
            format!("{pointer} sret({ty})"),
            "it keeps its `sret`",
        ),
        (Change::None, Role::Byval { .. }) => (
            Mode::Byval,
            Some(SlotKind::Byval),
            format!("{pointer} byval({ty})"),
            "it keeps its `byval`",
        ),
        (Change::None, _) => (Mode::Direct, None, ty.clone(), "it stays as it is written"),
    };
    (value.mode, value.slot, value.wire) = (mode, slot, wire);
    outcome.to_owned()
}

/// The last reason and the outcome make the sentence.
fn give_reasons(value: &mut Value, reasons: &[Reason], outcome: &str, types: &Types) {
    let Some(last) = reasons.last().filter(|_| !value.is_void()) else {
        return value.why = "Nothing is returned.".to_owned();
    };
    value.why = format!("{}, so {outcome}.", statement(types, last).trim_end_matches('.'));
    let step = |reason: &Reason| {
        let bits = reason.bits.clone().unwrap_or(0..value.size.saturating_mul(8));
        Step {
            text: if reason == last { value.why.clone() } else { statement(types, reason) },
            rule: reason.rule.source.into(),
            member: None,
            offset_bits: bits.start,
            size_bits: bits.end - bits.start,
            before: Vec::new(),
            after: Vec::new(),
        }
    };
    value.steps = reasons.iter().map(step).collect();
}
