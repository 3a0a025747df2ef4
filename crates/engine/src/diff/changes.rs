//! Pairs the declarations of two versions, and says what became of each.

use std::borrow::Cow;

use eightbyte_abi::{Callee, Kind, Signature, TypeId};
use eightbyte_report::diff::{Cause, Change, Declaration, Status, Subject, Verdict, Version};
use eightbyte_report::{Language, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Comparison, Moved, sentence};
use super::causes::Causes;
use super::edits::{Edits, Spans};
use super::graph::{Edge, Graph, Hold, Pair};
use super::module;
use super::pairing::{Paired, pair};
use super::side::{Content, Entry, Side};
use super::types::Slot;

/// Two versions of one declaration, compared but for what they lead to.
struct Pending {
    name: String,
    subject: Subject,
    prototypes: [String; 2],
    spans: Spans,
    found: Comparison,
}

/// A change, and the functions whose IR is worth showing with it.
pub(super) type Listed = (Change, Option<[usize; 2]>);

/// `may_hide` says that the new version has unread parts which the old one has not.
pub(super) fn changes(sides: [&Side<'_>; 2], may_hide: bool) -> Vec<Listed> {
    let edits = Edits::new(sides.map(|side| side.analysis));
    let mut graph = Graph::new(sides, &edits);
    let lists = sides.map(|side| &side.entries[..]);
    let paired = pair(lists, &[&|_, own| key(own), &|_, own| Some(own.name.into())]);
    let entries = |[old, new]: [usize; 2]| [&lists[0][old], &lists[1][new]];

    // Only a record that no other binary is handed could be passed by value for all we know.
    let mut pending: Vec<_> = paired.iter().map(|_| None).collect();
    let mut compare = |graph: &mut Graph<'_>, wanted: &dyn Fn(&Entry<'_>) -> bool| {
        for (paired, slot) in paired.iter().zip(&mut pending).filter(|own| own.1.is_none()) {
            if let &Paired::Both(both) = paired
                && wanted(entries(both)[0])
            {
                *slot = Some(compare_entries(graph, entries(both)));
            }
        }
        graph.expand();
    };
    compare(&mut graph, &|own| own.subject != Subject::Internal && !is_method(own));
    let types = [lone_records(&mut graph), lone_enums(&mut graph)];
    compare(&mut graph, &|_| true);
    graph.settle();

    let causes = Causes::new(&graph);
    let named = changed_ir_types(sides);
    let mut listed = Vec::with_capacity(paired.len());
    for (paired, pending) in paired.into_iter().zip(pending) {
        listed.extend(match (paired, pending) {
            (Paired::Both(both), Some(mut pending)) => {
                let entries = entries(both);
                find_typed_pointers(&mut pending, &named);
                let is_shown = has_other_wires(entries);
                Some((
                    settle(&graph, &causes, pending),
                    is_shown.then(|| entries.map(|own| own.index)),
                ))
            }
            (Paired::Only(version, at), _) => {
                lone_entry(sides, &edits, version, &lists[version as usize][at], may_hide)
                    .map(|own| (own, None))
            }
            _ => None,
        });
    }
    listed.extend(types.into_iter().flatten().map(|own| (settle(&graph, &causes, own), None)));
    listed.extend(hidden_ir_types(&graph, named).into_iter().map(|own| (own, None)));
    listed
}

/// A callback's name is no symbol, and may be a function's too.
fn key<'a>(entry: &'a Entry<'_>) -> Option<Cow<'a, str>> {
    (entry.subject != Subject::Callback).then_some(Cow::from(&entry.symbol))
}

fn is_method(entry: &Entry<'_>) -> bool {
    matches!(&entry.content, Content::Call(call) if call.signature.callee != Callee::Free)
}

fn has_other_wires(entries: [&Entry<'_>; 2]) -> bool {
    let [Content::Call(old), Content::Call(new)] = entries.map(|own| &own.content) else {
        return false;
    };
    let [old, new] = [&old.answer, &new.answer];
    (old.variadic, &old.convention) != (new.variadic, &new.convention)
        || !old.values().map(|own| &own.1.wire).eq(new.values().map(|own| &own.1.wire))
        || !old.values().map(|own| own.1.mode).eq(new.values().map(|own| own.1.mode))
}

fn prototype(side: &Side<'_>, entry: &Entry<'_>) -> String {
    match &entry.content {
        Content::Call(call) => call.answer.prototype.clone(),
        Content::Variable(ty) => side.types.declaration(*ty, entry.name),
        Content::Unread(_) => entry.name.to_owned(),
    }
}

fn compare_entries(graph: &mut Graph<'_>, [old, new]: [&Entry<'_>; 2]) -> Pending {
    let spans = [Some(old.span), Some(new.span)];
    let mut found = Comparison::default();
    match (&old.content, &new.content) {
        (Content::Unread(cause), _) | (_, Content::Unread(cause)) => {
            found.level.find(Verdict::Undecided, spans, cause.clone())
        }
        (Content::Call(old), Content::Call(new)) => found = graph.compare_calls([old, new]),
        (&Content::Variable(was), &Content::Variable(is)) => {
            let title = format!("`{}`", new.name);
            graph.compare_slot(
                &mut found.level,
                &Slot { step: new.name, title: &title, types: [was, is], spans },
            );
        }
        _ => found.level.find(
            Verdict::Breaking,
            spans,
            "it is a variable in only one version".to_owned(),
        ),
    }
    let mut find = |verdict, text| found.level.find(verdict, [None; 2], text);
    let is_read = [old, new].iter().all(|own| !matches!(own.content, Content::Unread(_)));
    if old.is_exported && !new.is_exported {
        find(
            Verdict::Breaking,
            format!("the symbol `{}` is no longer provided", old.shown_symbol()),
        );
    } else if old.symbol != new.symbol && is_read && old.subject != Subject::Internal {
        find(
            Verdict::Breaking,
            format!("its symbol was `{}` and is now `{}`", old.shown_symbol(), new.shown_symbol()),
        );
    } else if old.name != new.name {
        find(Verdict::Compatible, format!("it was named `{}`, and keeps its symbol", old.name));
    }
    Pending {
        name: new.name.to_owned(),
        subject: if old.subject == Subject::Internal { old.subject } else { new.subject },
        prototypes: [prototype(graph.sides[0], old), prototype(graph.sides[1], new)],
        spans,
        found,
    }
}

/// The user's named records that nothing has led to, each as `T f(T)`.
fn lone_records(graph: &mut Graph<'_>) -> Vec<Pending> {
    let reached: FxHashSet<TypeId> = (graph.nodes.iter())
        .filter_map(|node| if let Pair::Types([old, _]) = node.pair { Some(old) } else { None })
        .collect();
    let [old, new] = graph.sides.map(|side| {
        let records = side.unit.iter().flat_map(|unit| &unit.records).filter(|own| !own.system);
        let named = records.filter_map(|own| match side.types.plain_kind(own.ty) {
            Kind::Record(id) => Some((side.record_name(id)?, side.types.record(id))),
            _ => None,
        });
        named.collect::<Vec<_>>()
    });
    let mut pending = Vec::new();
    for paired in pair([&old, &new], &[&|_, own| Some(own.0.into())]) {
        let Paired::Both([was, is]) = paired else { continue };
        let records = [old[was].1, new[is].1];
        let types = records.map(|record| record.ty);
        if reached.contains(&types[0]) {
            continue;
        }
        let mut own = lone_type(graph, Pair::Types(types));
        if let Ok(found) = graph.compare_signatures(types.map(|ty| Signature::new(ty, vec![ty]))) {
            let as_one = |mut moved: Moved| {
                moved.places.value =
                    if moved.places.value == "result" { "result" } else { "argument" }.to_owned();
                Moved { edge: Some(0), ..moved }
            };
            own.found.moves = found.moves.into_iter().map(as_one).collect();
        }
        let aligns = records
            .map(|own| own.typedef_align.or(own.body.as_ref().map(|body| body.layout.align)));
        if let [Some(was), Some(is)] = aligns
            && was != is
            && records.iter().any(|own| own.typedef_align.is_some())
        {
            own.found.level.find(
                Verdict::Breaking,
                own.spans,
                format!("its alignment went from {was} to {is}"),
            );
        }
        pending.push(own);
    }
    pending
}

/// The user's enums that nothing has led to. Their values still reach functions as integers.
fn lone_enums(graph: &mut Graph<'_>) -> Vec<Pending> {
    let reached: FxHashSet<usize> = (graph.nodes.iter())
        .filter_map(|node| if let Pair::Enums([old, _]) = node.pair { Some(old) } else { None })
        .collect();
    let [old, new] = graph.sides;
    let is_scoped = old.analysis.assumptions.language == Language::Cxx;
    let key = |side: &Side<'_>, index: usize, name| {
        let scope = if is_scoped { side.spell(Pair::Enums([index; 2]), 0) } else { String::new() };
        scope + " " + side.types.names.get(name)
    };
    let owners: FxHashMap<_, _> = (new.enums().iter().enumerate())
        .flat_map(|(at, own)| {
            own.enumerators.iter().map(move |&(name, _)| (key(new, at, name), at))
        })
        .collect();
    let lone = old.enums().iter().enumerate().filter(|(at, _)| !reached.contains(at));
    let pairs = lone.filter_map(|(at, own)| {
        let other =
            own.enumerators.iter().find_map(|&(name, _)| owners.get(&key(old, at, name)))?;
        Some(Pair::Enums([at, *other]))
    });
    pairs.map(|pair| lone_type(graph, pair)).collect()
}

fn lone_type(graph: &mut Graph<'_>, pair: Pair) -> Pending {
    let prototypes = [0, 1].map(|at| graph.sides[at].spell(pair, at));
    let spans = [0, 1].map(|at| graph.sides[at].definition(pair, at));
    let mut found = Comparison::default();
    let to = graph.node(pair, spans);
    found.level.edges.push(Edge { to, step: String::new(), hold: Hold::ByValue });
    Pending { name: prototypes[1].clone(), subject: Subject::Type, prototypes, spans, found }
}

fn declaration(edits: &Edits<'_>, version: Version, prototype: String, span: Span) -> Declaration {
    let (file, line) = edits.locate(version, span.file, span.start);
    Declaration { prototype, file, line, ir: None }
}

fn settle(graph: &Graph<'_>, causes: &Causes<'_, '_>, pending: Pending) -> Change {
    let Pending { name, subject, prototypes, spans, found } = pending;
    let mut change = Change { name, kind: subject, ..Change::default() };
    change.status = match causes.verdict(&found) {
        Verdict::Unchanged => return change,
        Verdict::Compatible => Status::Compatible,
        Verdict::Undecided => Status::Undecided,
        Verdict::Breaking => Status::Breaking,
    };
    change.causes = causes.of(&found, spans);
    if subject == Subject::Internal && change.status == Status::Breaking {
        change.status = Status::Compatible;
        change.causes.push(remark("it is `static`, so each caller compiles its own"));
    }
    let is_touched = |edge: usize| graph.nodes[found.level.edges[edge].to].is_touched;
    change.moved =
        sentence(&found.moves, &|own| own.is_retyped || own.edge.is_some_and(is_touched));
    change.moves = found.moves.into_iter().map(|moved| moved.places).collect();
    let [old, new] = prototypes;
    change.old = spans[0].map(|span| declaration(graph.edits, Version::Old, old, span));
    change.new = spans[1].map(|span| declaration(graph.edits, Version::New, new, span));
    change
}

fn remark(text: &str) -> Cause {
    Cause { text: text.to_owned(), edit: Vec::new() }
}

/// What only one version has. A callback that is gone was renamed, or goes with what used it.
fn lone_entry(
    sides: [&Side<'_>; 2],
    edits: &Edits<'_>,
    version: Version,
    entry: &Entry<'_>,
    may_hide: bool,
) -> Option<Change> {
    let own =
        Some(declaration(edits, version, prototype(sides[version as usize], entry), entry.span));
    let change = Change { name: entry.name.to_owned(), kind: entry.subject, ..Change::default() };
    let (status, text) = match (version, entry.subject) {
        (Version::New, _) => return Some(Change { status: Status::Added, new: own, ..change }),
        (_, Subject::Callback) => return None,
        _ if may_hide => {
            (Status::Undecided, "it is gone, or stands in what could not be read".to_owned())
        }
        _ if entry.is_exported => {
            (Status::Removed, format!("the symbol `{}` is gone", entry.shown_symbol()))
        }
        _ => {
            (Status::Compatible, "it is gone, but this file did not provide its symbol".to_owned())
        }
    };
    let edit = edits.shown(&edits.between([Some(entry.span), None]));
    Some(Change { status, old: own, causes: vec![Cause { text, edit }], ..change })
}

fn changed_ir_types<'a>(sides: [&Side<'a>; 2]) -> FxHashMap<&'a str, [Span; 2]> {
    match sides.map(|side| side.analysis.source(0).filter(|_| side.unit.is_none())) {
        [Some(old), Some(new)] => module::changed_types([old.1, new.1])
            .into_iter()
            .map(|own| (own.name, own.spans))
            .collect(),
        _ => FxHashMap::default(),
    }
}

/// A typed pointer does show its pointee.
fn find_typed_pointers(pending: &mut Pending, named: &FxHashMap<&str, [Span; 2]>) {
    let pointees = pending.prototypes[1].split([' ', '(']).filter_map(|word| word.split_once('*'));
    for (name, _) in pointees.filter(|(name, _)| named.contains_key(name)) {
        let text = format!("it has a pointer to `{name}`, whose fields changed");
        pending.found.level.find(Verdict::Breaking, pending.spans, text);
    }
}

/// The changed named types of IR that no signature has led to.
fn hidden_ir_types(graph: &Graph<'_>, mut named: FxHashMap<&str, [Span; 2]>) -> Vec<Change> {
    for node in &graph.nodes {
        if !named.is_empty() {
            named.remove(graph.sides[1].spell(node.pair, 1).as_str());
        }
    }
    let in_order: std::collections::BTreeMap<_, _> = named.into_iter().collect();
    let change = |(name, spans): (&str, [Span; 2])| {
        let [old, new] = Version::BOTH
            .map(|own| Some(declaration(graph.edits, own, name.to_owned(), spans[own as usize])));
        let text =
            "its fields changed, and IR does not show which functions point to it".to_owned();
        let edit = graph.edits.shown(&graph.edits.between(spans.map(Some)));
        let (name, causes) = (name.to_owned(), vec![Cause { text, edit }]);
        Change {
            name,
            kind: Subject::Type,
            status: Status::Undecided,
            old,
            new,
            causes,
            ..Change::default()
        }
    };
    in_order.into_iter().map(change).collect()
}
