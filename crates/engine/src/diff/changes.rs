//! Pairs the declarations of two versions, and says what became of each.

use std::borrow::Cow;

use eightbyte_report::diff::{Change, Subject, Verdict, Version};

use super::causes::Causes;
use super::edits::Edits;
use super::graph::Graph;
use super::module::ChangedTypes;
use super::pairing::{Paired, pair};
use super::pending::{Pending, Single};
use super::side::{Call, Content, Entry, Side};
use super::symbols::compare_symbols;
use super::types::Slot;

/// A change, and the functions whose IR is worth showing with it.
pub(super) type Listed = (Change, Option<[usize; 2]>);

/// `may_hide` says that the new version has unread parts which the old one has not.
pub(super) fn changes(sides: [&Side<'_>; 2], may_hide: bool) -> Vec<Listed> {
    let edits = Edits::new(sides.map(|side| side.analysis));
    let mut graph = Graph::new(sides, &edits);
    let lists = sides.map(|side| &side.entries[..]);
    let paired = pair(lists, &[&|_, own| by_symbol(own), &|_, own| by_name(own)]);
    let entries = |[old, new]: [usize; 2]| [&lists[0][old], &lists[1][new]];

    let mut pending: Vec<_> = paired.iter().map(|_| None).collect();
    let mut compare = |graph: &mut Graph<'_>, wanted: &dyn Fn(&Entry<'_>) -> bool| {
        for (paired, slot) in paired.iter().zip(&mut pending).filter(|own| own.1.is_none()) {
            if let &Paired::Both(both) = paired
                && wanted(entries(both)[0])
            {
                *slot = Some(Box::new(compare_entries(graph, entries(both))));
            }
        }
        graph.expand();
    };
    // Neither `this` nor a static function shows how other binaries are handed a type.
    compare(&mut graph, &|own| own.subject != Subject::Internal && !sides[0].is_method(own));
    let (mut types, single_types) = graph.lone_records();
    types.extend(graph.lone_enums());
    compare(&mut graph, &|_| true);
    graph.settle();

    let (causes, ir_types) = (Causes::new(&graph), ChangedTypes::new(sides));
    let settle = |(paired, pending): (Paired, Option<Box<(Pending, bool)>>)| match paired {
        Paired::Both(both) => {
            let (pending, has_other_wires) = *pending?;
            let shown = has_other_wires.then(|| entries(both).map(|own| own.index));
            Some((ir_types.with_typed_pointers(pending).settle(&causes), shown))
        }
        Paired::Only(version, at) => {
            let entry = &lists[version as usize][at];
            let symbol = entry.is_exported.then(|| entry.shown_symbol());
            Some((single(version, entry)?.settle(&edits, symbol, may_hide), None))
        }
    };
    let mut listed = Vec::with_capacity(paired.len() + types.len() + single_types.len());
    listed.extend(paired.into_iter().zip(pending).filter_map(settle));
    types.extend(ir_types.hidden(&graph));
    listed.extend(types.into_iter().map(|own| (own.settle(&causes), None)));
    listed.extend(single_types.into_iter().map(|own| (own.settle(&edits, None, may_hide), None)));
    listed
}

fn by_symbol<'a>(entry: &'a Entry<'_>) -> Option<Cow<'a, str>> {
    (entry.subject != Subject::Callback).then_some(Cow::from(&entry.symbol))
}

/// An inline function that gets another symbol is simply another function.
fn by_name<'a>(entry: &Entry<'a>) -> Option<Cow<'a, str>> {
    (entry.is_exported || entry.subject != Subject::Function).then_some(entry.stem.into())
}

/// A callback that is gone was renamed, or goes with what used it. One that is a member comes and
/// goes with its record.
fn single<'a>(version: Version, entry: &Entry<'a>) -> Option<Single<'a>> {
    let &Entry { name, subject, span, .. } = entry;
    let is_quiet = subject == Subject::Callback && (version == Version::Old || name.contains('.'));
    (!is_quiet).then(|| Single { version, name, subject, prototype: prototype(entry), span })
}

fn has_other_wires([old, new]: [&Call; 2]) -> bool {
    let [old, new] = [&old.answer, &new.answer];
    (old.variadic, &old.convention) != (new.variadic, &new.convention)
        || !old.values().map(|own| &own.1.wire).eq(new.values().map(|own| &own.1.wire))
        || !old.values().map(|own| own.1.mode).eq(new.values().map(|own| own.1.mode))
}

fn prototype(entry: &Entry<'_>) -> String {
    match &entry.content {
        Content::Call(call) => call.answer.prototype.clone(),
        Content::Prototype(prototype) => prototype.clone(),
        Content::Variable(variable) => variable.declaration.clone(),
        Content::Resolved(_) | Content::Unread(_) => entry.name.to_owned(),
    }
}

/// Also says whether its IR differs.
fn compare_entries(graph: &mut Graph<'_>, [old, new]: [&Entry<'_>; 2]) -> (Pending, bool) {
    let spans = [Some(old.span), Some(new.span)];
    let calls = [0, 1].map(|at| graph.sides[at].call([old, new][at], &mut graph.classifiers[at]));
    let calls = calls[0].as_deref().zip(calls[1].as_deref()).map(<[_; 2]>::from);
    let mut found = calls.map(|calls| graph.compare_calls(calls)).unwrap_or_default();
    match (&old.content, &new.content) {
        _ if calls.is_some() => {}
        (Content::Unread(cause), _) | (_, Content::Unread(cause)) => {
            found.level.find(Verdict::Undecided, spans, cause.clone())
        }
        (Content::Resolved(was), Content::Resolved(is)) if was == is => {}
        (Content::Resolved(_), Content::Resolved(_) | Content::Call(_))
        | (Content::Call(_), Content::Resolved(_)) => {
            let text = "an `ifunc` does not show how its values travel";
            found.level.find(Verdict::Undecided, spans, text.to_owned())
        }
        (Content::Variable(was), Content::Variable(is)) => {
            let title = &format!("`{}`", new.name);
            let slot = Slot { step: new.name, title, types: [was.ty, is.ty], spans };
            graph.compare_variables(&mut found.level, slot, [was, is]);
        }
        _ => {
            found.level.find(Verdict::Breaking, spans, "only one version is a variable".to_owned())
        }
    }
    // What could not be read may have no mangled name.
    if old.symbol == new.symbol
        || [old, new].iter().all(|own| !matches!(own.content, Content::Unread(_)))
    {
        compare_symbols(&mut found.level, [old, new]);
        graph.compare_visibility(&mut found.level, [old, new]);
    }
    found.level.shrink();
    found.moves.shrink_to_fit();
    let prototypes = [old, new].map(prototype);
    let pending =
        Pending { name: new.name.to_owned(), subject: old.subject, prototypes, spans, found };
    (pending, calls.is_some_and(has_other_wires))
}
