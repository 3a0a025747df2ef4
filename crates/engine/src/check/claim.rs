//! What one mention says of a call, and how two such claims differ.

use eightbyte_abi::{Classifier, Target, Types};
use eightbyte_c::Unit;
use eightbyte_report::check::{Agreement, Role};
use eightbyte_report::{Answer, Mode, WasmType};
use rustc_hash::FxHashMap;

use super::footprint::{Footprint, Source};
use super::mentions::{Form, Mention, Written, has_no_prototype};
use super::{places, written};
use crate::c_input;

/// What claims share, so that each type is classified once.
pub(super) struct Context<'a> {
    /// An arena for IR's types.
    wire_types: Types,
    /// By input.
    classifiers: FxHashMap<usize, Classifier<'a>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(target: &Target) -> Self {
        Self { wire_types: Types::new(target.clone()), classifiers: FxHashMap::default() }
    }

    fn classifier(&mut self, input: usize, unit: &'a Unit) -> &mut Classifier<'a> {
        self.classifiers.entry(input).or_insert_with(|| Classifier::new(&unit.types))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arguments {
    Fixed,
    Variadic,
    /// C's `f()`.
    Unstated,
    /// Those of a call through `f()`, which has an ellipsis that the callee need not have.
    Promoted,
}

/// A signature whose places are known.
struct Placed {
    footprint: Footprint,
    convention: String,
}

pub(super) struct Claim<'a> {
    pub mention: &'a Mention<'a>,
    pub signature: String,
    pub places: String,
    arguments: Arguments,
    wasm_type: Option<WasmType>,
    /// Absent for a `.wasm` file, which has only its function types.
    placed: Option<Result<Placed, String>>,
}

/// `(rdi, xmm0) → rax`, with a value's several places joined by `+`.
fn summary(answer: &Answer) -> String {
    let words = |value| places::words(value).replace(", ", " + ");
    let (results, params): (Vec<_>, Vec<_>) =
        answer.params.iter().partition(|own| own.mode == Mode::Sret);
    let params = params.into_iter().map(words).chain(answer.variadic.then(|| "…".to_owned()));
    let result = results.first().copied().or(Some(&answer.result).filter(|own| !own.is_void()));
    let result = result.map(|own| format!(" → {}", words(own))).unwrap_or_default();
    format!("({}){result}", params.collect::<Vec<_>>().join(", "))
}

impl<'a> Claim<'a> {
    pub(super) fn new(mention: &'a Mention<'a>, context: &mut Context<'a>) -> Self {
        let mut claim = Self {
            mention,
            signature: mention.name.clone(),
            places: String::new(),
            arguments: Arguments::Fixed,
            wasm_type: None,
            placed: None,
        };
        match &mention.form {
            &Form::C(unit, index) => {
                match c_input::places(unit, context.classifier(mention.input, unit), index) {
                    Ok(answer) => claim.read_prototype(unit, index, &answer),
                    Err(error) => claim.placed = Some(Err(error.message)),
                }
            }
            Form::Ir(own) => claim.read_ir(own, &mut context.wire_types),
            &Form::Wasm(ty) => (claim.places, claim.wasm_type) = (ty.to_string(), Some(ty.clone())),
        }
        claim
    }

    fn read_prototype(&mut self, unit: &Unit, index: usize, answer: &Answer) {
        let signature = unit.functions[index].signature.iter();
        let c_types: Vec<_> = signature
            .flat_map(|own| [&own.result].into_iter().chain(&own.params))
            .copied()
            .collect();
        self.signature.clone_from(&answer.prototype);
        self.arguments = match (answer.variadic, answer.params.is_empty()) {
            (false, _) => Arguments::Fixed,
            (true, false) => Arguments::Variadic,
            (true, true) => Arguments::Unstated,
        };
        self.place(answer, Footprint::new(answer, Source::C, &unit.types, &c_types));
    }

    fn read_ir(&mut self, own: &Written<'_>, types: &mut Types) {
        let wire = match &own.wire {
            Ok(wire) => wire,
            Err(cause) => return self.placed = Some(Err(cause.clone())),
        };
        self.signature = written::spell(&self.mention.name, wire, own.unmodelled.as_deref());
        self.arguments = match wire.variadic {
            false => Arguments::Fixed,
            true if own.is_unprototyped_call => Arguments::Promoted,
            true if self.mention.role == Role::Declaration && has_no_prototype(wire) => {
                Arguments::Unstated
            }
            true => Arguments::Variadic,
        };
        let answer = match &own.unmodelled {
            Some(convention) => Err(format!("`{convention}` is not modelled")),
            None => written::placed(types, own.target, wire),
        };
        match answer {
            Ok(mut answer) => {
                answer
                    .params
                    .iter_mut()
                    .zip(&own.names)
                    .for_each(|(value, name)| value.name = name.map(str::to_owned));
                let source = if own.is_rustc { Source::Rustc } else { Source::Ir };
                self.place(&answer, Footprint::new(&answer, source, types, &[]));
            }
            Err(cause) => self.placed = Some(Err(cause)),
        }
    }

    fn place(&mut self, answer: &Answer, footprint: Footprint) {
        self.wasm_type.clone_from(&answer.wasm_type);
        self.places = self.wasm_type.as_ref().map_or_else(|| summary(answer), WasmType::to_string);
        self.placed = Some(match answer.values().any(|(_, value)| value.unplaced) {
            true => Err("this target's registers are not modelled".to_owned()),
            false => Ok(Placed { footprint, convention: places::convention(answer) }),
        });
    }

    /// The lowest is the one that the others are held against.
    pub(super) fn rank(&self) -> (bool, bool, Role) {
        (self.failure().is_some(), self.arguments == Arguments::Unstated, self.mention.role)
    }

    pub(super) fn failure(&self) -> Option<&str> {
        self.placed.as_ref()?.as_ref().err().map(String::as_str)
    }

    pub(super) fn is_unstated(&self) -> bool {
        self.arguments == Arguments::Unstated
    }

    fn ir(&self) -> Option<(&Written<'_>, &Target)> {
        match &self.mention.form {
            Form::Ir(own) => Some((own, own.target)),
            _ => None,
        }
    }

    /// A convention that is not modelled is still not C's.
    fn convention(&self) -> Option<String> {
        let unmodelled =
            self.ir().and_then(|own| own.0.unmodelled.as_ref()).map(|name| format!("`{name}`"));
        unmodelled.or_else(|| Some(self.placed.as_ref()?.as_ref().ok()?.convention.clone()))
    }

    /// How `here` differs from this claim.
    pub(super) fn judge(&self, here: &Self, context: &mut Context<'a>) -> (Agreement, Vec<String>) {
        let there = self.mention.role.name();
        if let Some(((one, target), (other, its_target))) = self.ir().zip(here.ir())
            && one.wire.is_ok()
            && (&one.wire, &one.unmodelled, target) == (&other.wire, &other.unmodelled, its_target)
        {
            return (Agreement::Agree, Vec::new());
        }
        if let Some((was, is)) =
            self.convention().zip(here.convention()).filter(|(was, is)| was != is)
        {
            return (
                Agreement::Mismatch,
                vec![format!("the calling convention is {was} in the {there}, but {is} here")],
            );
        }
        if let Some(cause) = here.failure().or(self.failure()) {
            return (Agreement::Undecided, vec![cause.to_owned()]);
        }
        let mut problems = self.place_problems(here, context);
        if problems.is_empty() {
            problems.extend(self.wasm_problem(here));
        }
        let ellipsis = match (self.arguments, here.arguments) {
            _ if self.placed.is_none() || here.placed.is_none() => None,
            (Arguments::Variadic, Arguments::Fixed) => {
                Some(format!("the {there} is variadic, but this is not"))
            }
            (Arguments::Fixed, Arguments::Variadic) => {
                Some(format!("this is variadic, but the {there} is not"))
            }
            _ => None,
        };
        problems.extend(ellipsis);
        (if problems.is_empty() { Agreement::Agree } else { Agreement::Mismatch }, problems)
    }

    fn place_problems(&self, here: &Self, context: &mut Context<'a>) -> Vec<String> {
        let (Some(Ok(own)), Some(Ok(other))) = (&self.placed, &here.placed) else {
            return Vec::new();
        };
        let there = self.mention.role.name();
        let is_open = |one: &Self, other: &Self| {
            one.is_unstated()
                || (one.arguments, other.arguments) == (Arguments::Promoted, Arguments::Variadic)
        };
        let problems = |own: &Footprint| {
            let arguments = match is_open(self, here) || is_open(here, self) {
                true => own.result_address_problems(&other.footprint, there),
                false => own.argument_problems(&other.footprint, there),
            };
            [arguments, own.result_problems(&other.footprint, there)].concat()
        };
        let found = problems(&own.footprint);
        // A convention may pass what belongs to no value, such as padding or an argument block.
        let is_its_lowering = !found.is_empty()
            && here.ir().is_some()
            && self.lowering(context).is_some_and(|lowered| problems(&lowered).is_empty());
        if is_its_lowering { Vec::new() } else { found }
    }

    /// A prototype's own wire signature.
    fn lowering(&self, context: &mut Context<'a>) -> Option<Footprint> {
        let Form::C(unit, index) = self.mention.form else { return None };
        let function = &unit.functions[index];
        let classifier = context.classifier(self.mention.input, unit);
        let plan = classifier.plan(function.signature.as_ref().ok()?).ok()?;
        let wire_types = &mut context.wire_types;
        let target = function.target.as_ref().unwrap_or(unit.types.target());
        let answer = written::placed(wire_types, target, &plan.wire_signature()).ok()?;
        Some(Footprint::new(&answer, Source::Ir, wire_types, &[]))
    }

    /// Value types of one size differ too: an engine refuses to link `f32` to `i32`.
    fn wasm_problem(&self, here: &Self) -> Option<String> {
        let (own, other) = self.wasm_type.as_ref().zip(here.wasm_type.as_ref())?;
        let is_open = [self, here]
            .iter()
            .any(|own| matches!(own.arguments, Arguments::Unstated | Arguments::Promoted));
        let is_alike = own.results == other.results && (is_open || own.params == other.params);
        let there = self.mention.role.name();
        (!is_alike)
            .then(|| format!("the function type is `{own}` in the {there}, but `{other}` here"))
    }
}
