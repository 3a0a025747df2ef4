//! A second answer, where the other compiler or the other language gives a different one.

use eightbyte_abi::{
    Classifier, Compiler, Explanation, Kind, RecordBody, Signature, Target, Types,
};
use eightbyte_c::{Source, Unit};
use eightbyte_report::{Answer, Diagnostic, Value};
use rustc_hash::FxHashMap;

use crate::c_input;
use crate::describe::{Depth, Describer};
use crate::reporting::Plans;
use crate::why::listed;

/// The target with the other compiler, where both are modelled.
pub(crate) fn rival_target(target: &Target) -> Option<Target> {
    let mut rival = Some(target).filter(|target| target.models_gcc())?.clone();
    rival.compiler = target.compiler.other();
    Some(rival)
}

/// The other compiler, at work on the same types.
pub(crate) struct Rival<'a>(Classifier<'a>);

impl<'a> Rival<'a> {
    /// `target` comes from [`rival_target`].
    pub(crate) fn new(types: &'a Types, target: &Target) -> Self {
        Self(Classifier::with_target(types, target))
    }

    /// Gives `answer` the other compiler's as an alternative, if the two differ.
    pub(crate) fn dispute(
        &mut self,
        own: &Describer<'_>,
        signature: &Signature,
        explanation: &Explanation,
        answer: &mut Answer,
    ) -> Option<()> {
        let theirs = self.0.explain(signature, own.depth == Depth::Detail).ok()?;
        if theirs.plan == explanation.plan && !signature.variadic {
            return None;
        }
        let target = rival_target(own.target)?;
        let other = Describer { target: &target, ..*own }.planned(signature, &theirs).ok()?;
        Opinion::Compiler(target.compiler).add(answer, other);
        Some(())
    }
}

/// Whether the other compiler may lay out one of the types otherwise, or judge a class otherwise,
/// so that the text has to be read again for it.
pub(crate) fn reads_otherwise(unit: &Unit) -> bool {
    let types = &unit.types;
    let is_odd_atomic = |kind| match kind {
        Kind::Atomic(value) => !types.size(value).is_power_of_two() && types.size(value) < 16,
        Kind::Array { element, .. } => matches!(types.plain_kind(element),
            Kind::Atomic(value) if types.natural_align(value) < types.size(value)),
        _ => false,
    };
    let is_odd_class = |body: &RecordBody| {
        body.def.packed && body.non_pod
            || body.def.fields.iter().any(|field| field.no_unique_address)
    };
    // GCC ignores `trivial_abi`, so its reading keeps no trace of it.
    let mentions_it =
        |source: &Source| !source.name.starts_with('<') && source.text.contains("trivial_abi");
    let mut bodies = unit
        .records
        .iter()
        .filter(|record| !record.system)
        .filter_map(|record| types.body(record.ty));
    types.kinds().any(is_odd_atomic)
        || types.is_cxx && (bodies.any(is_odd_class) || unit.sources.iter().any(mentions_it))
}

#[derive(Clone, Copy)]
pub(crate) enum Opinion {
    Compiler(Compiler),
    /// The text is C++ as well as C.
    Cxx,
}

impl Opinion {
    fn add(self, answer: &mut Answer, mut other: Answer) {
        let pairs = answer.values().zip(other.values());
        let moved = pairs.filter(|((_, own), (_, theirs))| !is_alike(own, theirs));
        let names: Vec<_> =
            moved.map(|((which, own), _)| format!("`{}`", own.title(which))).collect();
        if names.is_empty() {
            return;
        }
        let (label, sides) = match self {
            Self::Compiler(compiler) => {
                other.compiler = Some(compiler.name().into());
                (format!("As {} passes it", compiler.name()), "Clang 22 and gcc 12")
            }
            Self::Cxx => ("If this is compiled as C++".to_owned(), "C and C++"),
        };
        answer.notes.push(format!("{sides} disagree on {}.", listed(&names)));
        for (theirs, (_, own)) in
            [&mut other.result].into_iter().chain(&mut other.params).zip(answer.values())
        {
            (theirs.name, theirs.span) = (own.name.clone(), own.span);
            if is_alike(own, theirs) {
                theirs.steps.clear();
            }
        }
        answer.alternatives.push(Answer {
            label: Some(label),
            name: answer.name.clone(),
            kind: answer.kind,
            prototype: answer.prototype.clone(),
            alternatives: Vec::new(),
            plan: None,
            ..other
        });
    }
}

/// Padding may travel on one side alone, but not a whole eightbyte, and no size may change.
fn is_alike(own: &Value, theirs: &Value) -> bool {
    let eightbytes =
        |value: &Value| value.pieces.iter().map(|piece| piece.size.div_ceil(8)).sum::<u64>();
    own.travels_as(theirs)
        && eightbytes(own) == eightbytes(theirs)
        && (own.size == theirs.size || own.pieces.is_empty() && own.pointer.is_none())
}

/// The same text, read another way.
pub(crate) struct Twin {
    pub opinion: Opinion,
    unit: Unit,
    /// Its functions, by where they are declared.
    positions: FxHashMap<(String, u32), usize>,
}

fn key(unit: &Unit, index: usize) -> (String, u32) {
    let function = &unit.functions[index];
    // C and C++ name a record differently. One macro may declare many functions in one place.
    let name = function.name.trim_start_matches("struct ").trim_start_matches("union ");
    (name.to_owned(), function.span.start)
}

impl Twin {
    pub(crate) fn new(opinion: Opinion, unit: Unit) -> Self {
        let positions = (0..unit.functions.len()).map(|index| (key(&unit, index), index)).collect();
        Self { opinion, unit, positions }
    }

    /// Gives each answer to a function of `own` this reading's as an alternative, if the two differ.
    pub(crate) fn dispute(
        &mut self,
        own: &Unit,
        indices: &[usize],
        depth: Depth,
        answers: &mut [Result<Answer, Diagnostic>],
    ) {
        let pairs = answers.iter_mut().zip(indices).filter_map(|(answer, &index)| {
            Some((answer.as_mut().ok()?, *self.positions.get(&key(own, index))?))
        });
        let (answers, indices): (Vec<_>, Vec<_>) = pairs.unzip();
        let others = c_input::answers(&mut self.unit, &indices, depth, Plans::Without, None);
        for (answer, other) in answers.into_iter().zip(others) {
            other.into_iter().for_each(|other| self.opinion.add(answer, other));
        }
    }
}
