//! Answers for LLVM IR: where C expects each value, and where LLVM puts it as it is written.

use std::error::Error;
use std::fmt::Display;

use eightbyte_abi::sysv64::Classes;
use eightbyte_abi::{Classifier, Role, Signature, Types, WireParam, WireSignature, place};
use eightbyte_c::Unit;
use eightbyte_ir::{Function, FunctionKind, Header, Module, Planner, Prototype, Reading};
use eightbyte_report::{Answer, Diagnostic, Mode, Severity, Value, ValueRef};
use rustc_hash::FxHashMap;

use crate::describe::{Carrier, Depth, Describer};
use crate::why::{class_names, whereabouts};

const AS_WRITTEN: &str = "Where LLVM puts the values as they are written";
const IF_LOWERED: &str = "If this fragment is a compiler's output, lowered already";

pub(crate) struct IrInput {
    pub module: Module,
    pub header: Option<(Unit, Vec<Prototype>)>,
}

/// The position of a parameter that is written `sret`. A report has it as the result.
fn sret_position(function: &Function) -> Option<usize> {
    function
        .written
        .as_ref()
        .ok()?
        .params
        .iter()
        .position(|param| matches!(param.role, Role::Sret { .. }))
}

/// Which of the report's values an IR function's value is.
pub(crate) fn reported_value(function: &Function, value: ValueRef) -> ValueRef {
    match (value, sret_position(function)) {
        (ValueRef::Param(index), Some(sret)) if index as usize == sret => ValueRef::Result,
        (ValueRef::Param(index), Some(sret)) if index as usize > sret => ValueRef::Param(index - 1),
        _ => value,
    }
}

fn refuse(function: &Function, cause: impl Display) -> Diagnostic {
    Diagnostic::error(function.name_span, format!("in `{}`, {cause}", function.name))
}

impl IrInput {
    pub(crate) fn header(&self) -> Option<Header<'_>> {
        self.header.as_ref().map(|(unit, prototypes)| Header { types: &unit.types, prototypes })
    }

    pub(crate) fn answers(
        &self,
        indices: &[usize],
        depth: Depth,
    ) -> Vec<Result<Answer, Diagnostic>> {
        let header = self.header();
        let mut answerer = Answerer {
            module: &self.module,
            reading: self.module.reading().0,
            planner: Planner::new(&self.module, header.as_ref()),
            wire_types: Types::new(self.module.types().target().clone()),
            known: FxHashMap::default(),
            depth,
        };
        indices.iter().map(|&index| answerer.answer(index)).collect()
    }
}

struct Answerer<'a> {
    module: &'a Module,
    reading: Option<Reading>,
    planner: Planner<'a>,
    /// The types of values as they are written.
    wire_types: Types,
    /// For each signature, the last function that had it and its answer before it was named.
    known: FxHashMap<&'a Signature, (&'a Function, Answer)>,
    depth: Depth,
}

impl Answerer<'_> {
    fn answer(&mut self, index: usize) -> Result<Answer, Diagnostic> {
        let function = &self.module.functions()[index];
        if let FunctionKind::OtherConvention(convention) = &function.kind {
            // Not a fault in the module, so it is no error.
            let message =
                format!("`{}` uses `{convention}`, which is not the C convention", function.name);
            return Err(Diagnostic::new(Severity::Note, Some(function.name_span), message));
        }
        let wire = function.written.as_ref().map_err(Clone::clone)?;
        // A prototype can tell two functions of one IR type apart.
        let key = function.naive.as_ref().ok().filter(|_| self.planner.prototype(index).is_none());
        let is_alike = |other: &Function| {
            (&other.written, &other.target, &other.kind)
                == (&function.written, &function.target, &function.kind)
        };
        let answer = match key.and_then(|key| self.known.get(key)).filter(|known| is_alike(known.0))
        {
            Some((_, answer)) => answer.clone(),
            None => {
                let answer = self.unnamed(index, function, wire)?;
                self.known.extend(key.map(|key| (key, (function, answer.clone()))));
                answer
            }
        };
        Ok(self.named(function, answer))
    }

    fn unnamed(
        &mut self,
        index: usize,
        function: &Function,
        wire: &WireSignature,
    ) -> Result<Answer, Diagnostic> {
        let written = self.as_written(function, wire);
        if self.reading == Some(Reading::Lowered) || function.kind == FunctionKind::Rust {
            return written.map_err(|cause| refuse(function, cause));
        }
        let mut expected = self.as_c_expects(index, function)?;
        match written {
            Ok(written) => {
                let params = expected.params.iter_mut().zip(&written.params).zip(&wire.params);
                params.for_each(|((value, own), param)| keep_written(value, own, &param.role));
                if !expected.values().zip(written.values()).all(|(c, llvm)| c.1.travels_as(llvm.1))
                {
                    let label = if self.reading.is_some() { AS_WRITTEN } else { IF_LOWERED };
                    expected.alternatives.push(Answer { label: Some(label.to_owned()), ..written });
                }
            }
            Err(cause) if wire.params.iter().any(|param| matches!(param.role, Role::Other(_))) => {
                return Err(refuse(function, cause));
            }
            Err(cause) => expected.notes.push(format!("As it is written, {cause}.")),
        }
        Ok(expected)
    }

    fn describer<'b>(&self, types: &'b Types, target: &'b eightbyte_abi::Target) -> Describer<'b> {
        Describer { types, target, depth: self.depth, member_span: &|_, _| None }
    }

    fn as_c_expects(&mut self, index: usize, function: &Function) -> Result<Answer, Diagnostic> {
        let (signature, plan) = (self.planner.signature(index)?, self.planner.plan(index)?);
        let (types, target) = (self.planner.types(), self.planner.target(index));
        let explanation =
            Classifier::with_target(types, target).explain(&signature, self.depth == Depth::Detail);
        // The plan is the rewriter's own, which also heeds the attributes that are written.
        let explanation = eightbyte_abi::Explanation {
            plan,
            ..explanation.map_err(|error| refuse(function, error))?
        };
        self.describer(types, &function.target)
            .planned(&signature, &explanation)
            .map_err(|error| refuse(function, error))
    }

    fn as_written(
        &mut self,
        function: &Function,
        wire: &WireSignature,
    ) -> Result<Answer, Box<dyn Error>> {
        let placement = place(&function.target, wire)?;
        let mut type_of = |param: &WireParam| match &param.role {
            Role::Sret { ty, .. } | Role::Byval { ty, .. } | Role::Byref { ty, .. } => {
                self.wire_types.from_wire(ty)
            }
            _ => self.wire_types.from_wire(&param.ty),
        };
        let params = wire.params.iter().map(&mut type_of).collect::<Result<_, _>>()?;
        let result = wire.result.as_ref().map(type_of).transpose()?;
        let types = &self.wire_types;
        let signature = Signature::new(result.unwrap_or(types.void()), params);
        let explanation =
            Classifier::with_target(types, &function.target).explain(&signature, false)?;

        let describer = self.describer(types, &function.target);
        let mut answer = describer.outline(&placement, wire);
        let carriers: Vec<_> = wire
            .result
            .iter()
            .map(|wire| Carrier { offset: 0, wire, placed: &placement.result })
            .collect();
        answer.result = describer.value(signature.result, &carriers, &explanation.result);
        Describer::demote(&mut answer.result, &placement);
        for (index, (wire, placed)) in wire.params.iter().zip(&placement.params).enumerate() {
            let carrier = Carrier { offset: 0, wire, placed };
            answer.params.push(describer.value(
                signature.params[index],
                &[carrier],
                &explanation.params[index],
            ));
        }
        for value in answer.params.iter_mut().chain([&mut answer.result]) {
            if value.mode == Mode::Sret && value.slot.is_some() && value.eightbytes.is_some() {
                value.eightbytes = Some(class_names(Classes::MEMORY, value.size));
            }
            give_written_reason(value);
        }
        if function.kind == FunctionKind::Rust {
            answer.notes.push(
                "This is a Rust function: rustc's own convention chose these wire types, not C's."
                    .to_owned(),
            );
        }
        Ok(answer)
    }

    /// Adds what the text says of the function, and makes a written sret parameter the result.
    fn named(&self, function: &Function, mut answer: Answer) -> Answer {
        let detail = |span| Some(span).filter(|_| self.depth == Depth::Detail);
        answer.result.span = detail(function.result_span);
        let mut head = [function.result_type_text.as_str(), " @", &function.name, "("].concat();
        let wires = function.written.iter().flat_map(|wire| &wire.params);
        for ((value, param), wire) in answer.params.iter_mut().zip(&function.params).zip(wires) {
            (value.name, value.span) = (param.name.clone(), detail(param.span));
            head.extend([if head.ends_with('(') { "" } else { ", " }, &param.type_text]);
            match wire.role {
                Role::Sret { .. } | Role::Byval { .. } | Role::Byref { .. } => {
                    head.extend([" ", value.mode.name(), "(", &value.ty, ")"]);
                }
                // Wire types have no pointees, and a typed pointer should keep its own.
                _ if value.ty == "ptr" => value.ty.clone_from(&param.type_text),
                _ => {}
            }
            head.extend(param.name.iter().flat_map(|name| [" %", name]));
        }
        answer.prototype = head
            + match (answer.variadic, function.params.is_empty()) {
                (false, _) => ")",
                (true, true) => "...)",
                (true, false) => ", ...)",
            };
        let alternatives = std::mem::take(&mut answer.alternatives).into_iter();
        answer.alternatives =
            alternatives.map(|alternative| self.named(function, alternative)).collect();
        answer.name.clone_from(&function.name);
        if let Some(position) = sret_position(function) {
            answer.result = answer.params.remove(position);
        }
        answer
    }
}

/// A parameter that has an attribute keeps its written type and mode, though lowering the others
/// may move it.
fn keep_written(value: &mut Value, written: &Value, role: &Role) {
    let mut kept = match role {
        Role::Plain => return,
        _ => written.clone(),
    };
    kept.pointer = value.pointer.take();
    kept.pieces.iter_mut().zip(&value.pieces).for_each(|(piece, moved)| piece.stack = moved.stack);
    give_written_reason(&mut kept);
    *value = kept;
}

fn give_written_reason(value: &mut Value) {
    if value.is_detailed() {
        value.why = written_reason(value);
    }
}

fn written_reason(value: &Value) -> String {
    let there = whereabouts(value);
    match (value.mode, value.slot, value.pieces.len()) {
        (Mode::Sret, Some(_), _) => {
            format!("`sret` marks the address of the result, so the callee writes it {there}.")
        }
        (Mode::Sret, None, _) => {
            format!("LLVM's result registers cannot hold `{}`, so it comes back {there}.", value.ty)
        }
        (Mode::Byval, ..) => format!(
            "`byval` makes the caller copy it, so it lies {there} and no pointer is passed."
        ),
        (Mode::Byref, ..) => format!("`byref` passes it {there}."),
        _ if value.is_void() => "Nothing is returned.".to_owned(),
        (_, _, 0) => "It has no bytes, so LLVM passes nothing.".to_owned(),
        (_, _, 1) => format!("LLVM puts `{}` {there}.", value.wire),
        _ => format!("LLVM knows nothing of eightbytes and places each part on its own: {there}."),
    }
}
