//! Answers for LLVM IR: where C expects each value, and where LLVM puts it as it is written.

use std::cell::OnceCell;
use std::error::Error;
use std::fmt::Display;

use eightbyte_abi::sysv64::Classes;
use eightbyte_abi::{
    Classifier, Compiler, Explanation, Plan, Reasoning, Reasons, Role, Rule, Signature, Target,
    Types, WireParam, WireSignature, place,
};
use eightbyte_c::Unit;
use eightbyte_ir::{Exports, Function, FunctionKind, Header, Module, Planner, Prototype, Reading};
use eightbyte_report::{Answer, Diagnostic, Mode, Severity, SlotKind, Value, ValueRef};
use rustc_hash::FxHashMap;

use crate::describe::{Carrier, Depth, Describer};
use crate::plans::igc;
use crate::reporting::Plans;
use crate::rival::{Rival, rival_target};
use crate::why::{class_names, statement, whereabouts};

const AS_WRITTEN: &str = "Where LLVM puts the values as they are written";
const RUST: &str =
    "This is a Rust function: rustc's own convention chose these wire types, not C's.";
const IF_LOWERED: &str = "If this fragment is a compiler's output, lowered already";

const GIVEN: Rule = Rule::new("the given plan asks for this", "The given plans");

pub(crate) struct IrInput {
    pub module: Module,
    pub header: Option<(Unit, Vec<Prototype>)>,
    exports: OnceCell<Exports>,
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
    pub(crate) fn new(module: Module, header: Option<(Unit, Vec<Prototype>)>) -> Self {
        Self { module, header, exports: OnceCell::new() }
    }

    pub(crate) fn exports(&self) -> &Exports {
        self.exports.get_or_init(|| eightbyte_ir::export(&self.module, self.header().as_ref()))
    }

    pub(crate) fn header(&self) -> Option<Header<'_>> {
        self.header.as_ref().map(|(unit, prototypes)| Header { types: &unit.types, prototypes })
    }

    pub(crate) fn answers(
        &self,
        indices: &[usize],
        depth: Depth,
        plans: Plans,
    ) -> Vec<Result<Answer, Diagnostic>> {
        let header = self.header();
        let mut answerer = Answerer {
            module: &self.module,
            applied: if self.module.has_plans() { &self.exports().applied } else { &[] },
            reading: self.module.reading().0,
            planner: Planner::new(&self.module, header.as_ref()),
            wire_types: Types::new(self.module.types().target().clone()),
            known: FxHashMap::default(),
            depth,
        };
        let answer = |&index: &usize| {
            let plan =
                (plans == Plans::With).then(|| self.exports().functions[index].clone()).flatten();
            Ok(Answer { plan, ..answerer.answer(index)? })
        };
        indices.iter().map(answer).collect()
    }
}

struct Answerer<'a> {
    module: &'a Module,
    /// By function, where a file of plans decides.
    applied: &'a [Option<Result<Plan, Diagnostic>>],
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
        if cfg!(not(feature = "lean")) && self.module.is_for_igc() {
            let answer = igc::answer(self.module, index, &mut self.wire_types, self.depth)?;
            return Ok(self.named(function, answer));
        }
        if let FunctionKind::OtherConvention(convention) = &function.kind {
            // Not a fault in the module, so it is no error.
            let message =
                format!("`{}` uses `{convention}`, which is not the C convention", function.name);
            return Err(Diagnostic::new(Severity::Note, Some(function.name_span), message));
        }
        let wire = function.written.as_ref().map_err(Clone::clone)?;
        // A prototype or a plan can tell two functions of one IR type apart.
        let is_plain = self.planner.prototype(index).is_none() && self.applied.is_empty();
        let key = function.naive.as_ref().ok().filter(|_| is_plain);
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
        let mut written = written_answer(&mut self.wire_types, &function.target, wire, self.depth);
        if let (Ok(answer), FunctionKind::Rust) = (&mut written, &function.kind) {
            answer.notes.push(RUST.to_owned());
        }
        if self.reading == Some(Reading::Lowered) || function.kind == FunctionKind::Rust {
            return written.map_err(|cause| refuse(function, cause));
        }
        let mut expected = match self.applied.get(index).cloned().flatten() {
            Some(plan) => self.as_planned(function, plan?)?,
            None if wire.params.iter().any(|param| matches!(param.role, Role::InAlloca { .. })) => {
                return written.map_err(|cause| refuse(function, cause));
            }
            None => self.as_c_expects(index, function)?,
        };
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

    fn as_c_expects(&mut self, index: usize, function: &Function) -> Result<Answer, Diagnostic> {
        let signature = self.planner.signature(index)?;
        let planned = self.planner.plan(index);
        let (types, target) = (self.planner.types(), self.planner.target(index));
        let own =
            Classifier::with_target(types, target).explain(&signature, self.depth == Depth::Detail);
        let own = own.map_err(|error| planned.clone().err().unwrap_or(refuse(function, error)))?;
        // The plan is the rewriter's own, which also heeds the attributes that are written. It has
        // none where LLVM cannot say what gcc does.
        let plan = planned.or_else(|error| {
            rival_target(target)
                .map(|_| own.plan.clone())
                .filter(|_| target.compiler == Compiler::Gcc)
                .ok_or(error)
        })?;
        let wires = function.written.iter().flat_map(|written| &written.params);
        let rival =
            rival_target(target).filter(|_| wires.clone().all(|wire| wire.role == Role::Plain));
        let explanation = Explanation { plan, ..own };
        let describer = describer(types, &function.target, self.depth);
        let mut answer =
            describer.planned(&signature, &explanation).map_err(|error| refuse(function, error))?;
        if let Some(rival) = rival {
            Rival::new(types, &rival).dispute(&describer, &signature, &explanation, &mut answer);
        }
        Ok(answer)
    }

    fn as_planned(&self, function: &Function, plan: Plan) -> Result<Answer, Diagnostic> {
        let signature = function.naive.as_ref().map_err(Clone::clone)?;
        let mut reasons = Reasons::new(true);
        reasons.note(&GIVEN);
        let result = Reasoning::Rules(reasons);
        let explanation =
            Explanation { params: vec![result.clone(); plan.params.len()], result, plan };
        // The module can be lowered all the same.
        let note = |error| Diagnostic { severity: Severity::Note, ..refuse(function, error) };
        describer(self.module.types(), &function.target, self.depth)
            .planned(signature, &explanation)
            .map_err(note)
    }

    /// Adds what the text says of the function, and makes a written sret parameter the result.
    fn named(&self, function: &Function, mut answer: Answer) -> Answer {
        let detail = |span| Some(span).filter(|_| self.depth == Depth::Detail);
        answer.result.span = detail(function.result_span);
        let mut head = [function.result_type_text.as_str(), " @", &function.name, "("].concat();
        let wires = function.written.iter().flat_map(|wire| &wire.params);
        let roles = wires.map(|wire| &wire.role).chain(std::iter::repeat(&Role::Plain));
        for ((value, param), role) in answer.params.iter_mut().zip(&function.params).zip(roles) {
            (value.name, value.span) = (param.name.clone(), detail(param.span));
            head.extend([if head.ends_with('(') { "" } else { ", " }, &param.type_text]);
            match role.typed_attribute() {
                Some(attribute) => head.extend([" ", attribute, "(", &value.ty, ")"]),
                // Wire types have no pointees, and a typed pointer should keep its own.
                None if value.ty == "ptr" => value.ty.clone_from(&param.type_text),
                None => {}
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

fn describer<'a>(types: &'a Types, target: &'a Target, depth: Depth) -> Describer<'a> {
    Describer { types, target, depth, member_span: &|_, _| None }
}

/// Where LLVM puts the values of a signature. They have no names, and `sret` is a parameter.
pub(crate) fn written_answer(
    wire_types: &mut Types,
    target: &Target,
    wire: &WireSignature,
    depth: Depth,
) -> Result<Answer, Box<dyn Error>> {
    let placement = place(target, wire)?;
    let mut type_of =
        |param: &WireParam| wire_types.from_wire(param.role.pointee().unwrap_or(&param.ty));
    let params = wire.params.iter().map(&mut type_of).collect::<Result<_, _>>()?;
    let result = wire.result.as_ref().map(type_of).transpose()?;
    let types = &*wire_types;
    let (convention, result) = (wire.convention, result.unwrap_or(types.void()));
    let signature = Signature { convention, ..Signature::new(result, params) };
    // Only eightbytes are shown of a type that has been lowered.
    let classify = || Classifier::with_target(types, target).explain(&signature, false);
    let classes = target.uses_sysv64(convention).then(classify).transpose()?;
    let no_classes = Reasoning::Rules(Reasons::default());

    let describer = describer(types, target, depth);
    let mut answer = describer.outline(&placement, wire);
    let carriers: Vec<_> = wire
        .result
        .iter()
        .map(|wire| Carrier { offset: 0, wire, placed: &placement.result })
        .collect();
    let reasoning = classes.as_ref().map_or(&no_classes, |classes| &classes.result);
    answer.result = describer.value(result, &carriers, reasoning);
    Describer::demote(&mut answer.result, &placement);
    give_written_reason(&mut answer.result, None);
    for (index, (wire, placed)) in wire.params.iter().zip(&placement.params).enumerate() {
        let reasoning = classes.as_ref().map_or(&no_classes, |classes| &classes.params[index]);
        let carriers = [Carrier { offset: 0, wire, placed }];
        let mut value = describer.value(signature.params[index], &carriers, reasoning);
        match wire.role {
            Role::Sret { .. } if classes.is_some() => {
                value.eightbytes = Some(class_names(Classes::MEMORY, value.size));
            }
            Role::InAlloca { .. } => {
                (value.mode, value.slot) = (Mode::Byval, Some(SlotKind::Byval))
            }
            _ => {}
        }
        let cause = placed.reason.as_ref().filter(|_| value.is_detailed());
        give_written_reason(&mut value, cause.map(|reason| statement(types, reason)));
        answer.params.push(value);
    }
    Ok(answer)
}

/// A parameter that has an attribute keeps its written type and mode, though lowering the others
/// may move it.
fn keep_written(value: &mut Value, written: &Value, role: &Role) {
    let mut kept = match role {
        Role::Plain => return,
        _ => written.clone(),
    };
    kept.pointer = value.pointer.take();
    if matches!(role, Role::Byval { .. }) {
        kept.pieces = std::mem::take(&mut value.pieces);
    }
    give_written_reason(&mut kept, None);
    *value = kept;
}

/// `cause` is the back end's reason, as a sentence.
fn give_written_reason(value: &mut Value, cause: Option<String>) {
    if value.is_detailed() {
        value.why = written_reason(value);
        value.why.extend(cause.iter().flat_map(|cause| [" ", cause]));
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
        (Mode::Byval, _, 0) => format!("`byval` makes the caller copy it, and pass it {there}."),
        (Mode::Byval, ..) => format!(
            "`byval` makes the caller copy it, so it lies {there} and no pointer is passed."
        ),
        (Mode::Byref, Some(SlotKind::Byref), _) => format!("`byref` passes it {there}."),
        (Mode::Byref, ..) => format!("LLVM copies `{}`, and passes it {there}.", value.ty),
        _ if value.is_void() => "Nothing is returned.".to_owned(),
        (_, _, 0) => "It has no bytes, so LLVM passes nothing.".to_owned(),
        (_, _, 1) => format!("LLVM puts `{}` {there}.", value.wire),
        _ if value.eightbytes.is_some() => {
            format!("LLVM knows nothing of eightbytes and places each part on its own: {there}.")
        }
        _ => format!("LLVM places the parts of `{}` {there}.", value.wire),
    }
}
