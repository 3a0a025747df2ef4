//! Compares two signatures: their types, and where their values travel.

use std::borrow::Cow;

use eightbyte_abi::{FunctionId, Signature, TypeId};
use eightbyte_report::diff::{Move, Verdict, Version};
use eightbyte_report::{Answer, Value, ValueRef};

use super::graph::{Graph, Hold, Level};
use super::pairing::{Paired, pair};
use super::side::Call;
use super::types::Slot;
use crate::check::places;
use crate::describe::{Depth, Describer};

/// In one sentence.
const MOST_MOVES: usize = 8;

const FUNCTION_TYPE: &str = "function type";

pub(super) struct Moved {
    pub places: Move,
    /// Its own type changed, or it came or went.
    pub is_retyped: bool,
    /// The edge to what it holds by value.
    pub edge: Option<usize>,
}

/// How two versions of a function differ.
#[derive(Default)]
pub(super) struct Comparison {
    pub level: Level,
    pub moves: Vec<Moved>,
}

impl Call {
    /// The result is 0.
    fn value(&self, at: usize) -> (ValueRef, &Value) {
        match at.checked_sub(1) {
            None => (ValueRef::Result, &self.answer.result),
            Some(index) => (ValueRef::Param(index as u32), &self.answer.params[index]),
        }
    }

    /// Its name for a path, and for a sentence.
    fn names(&self, at: usize) -> (String, String) {
        let (which, value) = self.value(at);
        (value.title(which), places::title(which, value))
    }
}

impl Graph<'_> {
    pub(super) fn compare_calls(&mut self, calls: [&Call; 2]) -> Comparison {
        let mut found = Comparison::default();
        self.compare_values(&mut found, calls, [0, 0]);
        let [old, new] = calls.map(|call| &call.answer);
        let params = pair(
            [&old.params, &new.params],
            &[&|_, own| own.name.as_deref().map(Cow::from), &|at, _| Some(at.to_string().into())],
        );
        self.steps += params.len();
        for paired in params {
            match paired {
                Paired::Both(both) => self.compare_values(&mut found, calls, both.map(|at| at + 1)),
                Paired::Only(version, at) => {
                    lone_param(&mut found, version, calls[version as usize], at + 1)
                }
            }
        }
        compare_manners(&mut found.level, calls);
        // `f()` has no type of its own: the linker goes by its calls.
        let has_prototype = |own: &Answer| !own.variadic || !own.params.is_empty();
        if let (Some(was), Some(is)) = (&old.wasm_type, &new.wasm_type)
            && was != is
            && has_prototype(old)
            && has_prototype(new)
        {
            let places =
                Move { value: FUNCTION_TYPE.to_owned(), old: was.to_string(), new: is.to_string() };
            found.moves.push(Moved { places, is_retyped: false, edge: None });
        }
        found
    }

    fn compare_values(&mut self, found: &mut Comparison, calls: [&Call; 2], at: [usize; 2]) {
        let Comparison { level, moves } = found;
        let (findings, edges) = (level.findings.len(), level.edges.len());
        let (step, title) = calls[1].names(at[1]);
        let spans = [0, 1].map(|half| calls[half].spans.get(at[half]).copied());
        let types = [0, 1].map(|half| {
            let Signature { result, params, .. } = &calls[half].signature;
            at[half].checked_sub(1).map_or(*result, |index| params[index])
        });
        self.compare_slot(level, &Slot { step: &step, title: &title, types, spans });
        let [old, new] = [0, 1].map(|half| calls[half].value(at[half]).1);
        if at[0] != at[1] && calls[0].answer.params.len() == calls[1].answer.params.len() {
            let text = format!("{title} went from position {} to {}", at[0], at[1]);
            level.find(Verdict::Breaking, spans, text);
        }
        if let Some([old, new]) = places::movement(old, new).or_else(|| self.handover(types, new)) {
            moves.push(Moved {
                places: Move { value: step, old, new },
                is_retyped: level.findings.len() > findings,
                edge: level.edges.get(edges).filter(|own| own.hold == Hold::ByValue).map(|_| edges),
            });
        }
        if let (Some(was), Some(is)) = (&old.name, &new.name)
            && was != is
        {
            level.find(Verdict::Compatible, spans, format!("`{was}` is now named `{is}`"));
        }
    }

    /// A class that stops being trivial may keep its place, but old binaries would still copy its
    /// bytes and skip its destructor.
    fn handover(&self, types: [TypeId; 2], value: &Value) -> Option<[String; 2]> {
        let [old, new] = [0, 1].map(|half| self.sides[half].types.body(types[half]));
        let in_place = [old?, new?].map(|body| body.non_trivial_for_calls);
        let how = |in_place| if in_place { "built in place" } else { "copied as bytes" };
        (in_place[0] != in_place[1])
            .then(|| in_place.map(|own| format!("{}, {}", places::words(value), how(own))))
    }

    /// Two function types behind pointers. Returns whether a declaration of theirs differs.
    pub(super) fn compare_callbacks(&mut self, level: &mut Level, ids: [FunctionId; 2]) -> bool {
        let signatures = [0, 1].map(|at| self.sides[at].types.signature(ids[at]).clone());
        let found = match self.compare_signatures(signatures) {
            Ok(found) => found,
            Err(cause) => {
                level.find(
                    Verdict::Undecided,
                    [None; 2],
                    format!("it cannot be compared: {cause}"),
                );
                return false;
            }
        };
        let is_edited = !found.level.findings.is_empty();
        let moved = sentence(&found.moves, &|moved| moved.is_retyped);
        *level = found.level;
        if !moved.is_empty() {
            level.find(Verdict::Breaking, [None; 2], moved);
        }
        is_edited
    }

    /// For signatures that no listed function has.
    pub(super) fn compare_signatures(
        &mut self,
        [old, new]: [Signature; 2],
    ) -> Result<Comparison, String> {
        let mut call = |at: usize, signature: Signature| {
            let types = &*self.sides[at].types;
            let explanation = self.classifiers[at]
                .explain(&signature, false)
                .map_err(|error| error.to_string())?;
            let describer = Describer {
                types,
                target: types.target(),
                depth: Depth::Brief,
                member_span: &|_, _| None,
            };
            let answer = describer.planned(&signature, &explanation).map_err(|error| error.0)?;
            Ok::<_, String>(Call { signature, answer, spans: Vec::new() })
        };
        let calls = [call(0, old)?, call(1, new)?];
        Ok(self.compare_calls(calls.each_ref()))
    }
}

fn lone_param(found: &mut Comparison, version: Version, call: &Call, at: usize) {
    let (step, title) = call.names(at);
    let (span, there) = (call.spans.get(at).copied(), places::words(call.value(at).1));
    let nowhere = places::NOWHERE.to_owned();
    let (spans, fate, old, new) = match version {
        Version::Old => ([span, None], "gone", there, nowhere),
        Version::New => ([None, span], "new", nowhere, there),
    };
    found.level.find(Verdict::Breaking, spans, format!("{title} is {fate}"));
    if old != new {
        found.moves.push(Moved {
            places: Move { value: step, old, new },
            is_retyped: true,
            edge: None,
        });
    }
}

/// What belongs to the call as a whole.
fn compare_manners(level: &mut Level, calls: [&Call; 2]) {
    let [old, new] = calls.map(|call| &call.answer);
    let mut find = |verdict, text: String| level.find(verdict, [None; 2], text);
    match (old.variadic, new.variadic) {
        // `f()` and `f(void)`.
        (was, is) if was != is && old.params.is_empty() && new.params.is_empty() => {
            let verb = if is { "lost" } else { "gained" };
            find(Verdict::Compatible, format!("it {verb} its prototype, and takes no arguments"))
        }
        (false, true) => find(Verdict::Breaking, "it is now variadic".to_owned()),
        (true, false) => find(Verdict::Breaking, "it is no longer variadic".to_owned()),
        _ => {}
    }
    let [was, is] = [old, new].map(places::convention);
    if was != is {
        find(Verdict::Breaking, format!("its calling convention was {was} and is now {is}"));
    }
}

/// "`p`: xmm0 → rdi, so `n`: rdi → rsi". What has no cause of its own follows from the others.
pub(super) fn sentence(moves: &[Moved], has_cause: &dyn Fn(&Moved) -> bool) -> String {
    let (causes, effects): (Vec<_>, Vec<_>) = moves.iter().partition(|moved| has_cause(moved));
    let mut text = String::new();
    for (at, moved) in causes.iter().chain(&effects).take(MOST_MOVES).enumerate() {
        let Move { value, old, new } = &moved.places;
        let joint = match at {
            0 => "",
            _ if at == causes.len() => ", so ",
            _ => "; ",
        };
        let quote =
            if ["result", "argument", FUNCTION_TYPE].contains(&value.as_str()) { "" } else { "`" };
        text.extend([joint, quote, value, quote, ": ", old, " → ", new]);
    }
    if moves.len() > MOST_MOVES {
        text += &format!("; and {} more", moves.len() - MOST_MOVES);
    }
    text
}
