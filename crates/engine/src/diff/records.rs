//! Compares two records member by member, and two enums enumerator by enumerator.

use std::borrow::Cow;

use eightbyte_abi::{Kind, RecordBody, RecordId, TypeId, Types};
use eightbyte_c::is_library_tag;
use eightbyte_report::Span;
use eightbyte_report::diff::{Verdict, Version};
use rustc_hash::FxHashMap;

use super::edits::NOWHERE;
use super::graph::{Graph, Level};
use super::pairing::{Paired, pair};
use super::side::Side;
use super::types::Slot;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Field,
    Base,
    VirtualBase,
}

struct Member<'a> {
    part: Part,
    /// A base goes by the name of its class.
    name: Option<&'a str>,
    ty: TypeId,
    bit_offset: u64,
    bit_width: Option<u32>,
    span: Option<Span>,
}

impl Member<'_> {
    fn title(&self) -> String {
        match (self.part, self.name) {
            (_, None) => "an unnamed member".to_owned(),
            (Part::Base, Some(name)) => format!("the base `{name}`"),
            (Part::VirtualBase, Some(name)) => format!("the virtual base `{name}`"),
            // IR's fields have numbers.
            (_, Some(name)) if name.starts_with(|c: char| c.is_ascii_digit()) => {
                format!("field {name}")
            }
            (_, Some(name)) => format!("`{name}`"),
        }
    }

    fn position(&self) -> String {
        match self.bit_width {
            Some(_) => format!("bit {}", self.bit_offset),
            None => format!("offset {}", self.bit_offset / 8),
        }
    }

    /// Tells apart the renamed members of a union, which share an offset.
    fn outline(&self, types: &Types) -> String {
        let kind = match types.underlying_kind(self.ty) {
            Kind::Int(_) | Kind::BitInt { .. } => "integer".to_owned(),
            _ => types.spell(types.plain(self.ty)),
        };
        format!("{} {:?} {} {kind}", self.bit_offset, self.bit_width, types.size(self.ty))
    }
}

/// The bases and the fields, with the members of anonymous records in place of those.
fn members<'a>(side: &'a Side<'_>, id: RecordId, start: u64, found: &mut Vec<Member<'a>>) {
    let types = &*side.types;
    let Some(body) = &types.record(id).body else { return };
    let direct = body.bases().map(|base| (Part::Base, base));
    let shared = body.virtual_bases.iter().map(|&base| (Part::VirtualBase, base));
    found.extend(direct.chain(shared).map(|(part, (base, offset))| Member {
        part,
        name: side.record_name(base),
        ty: types.record(base).ty,
        bit_offset: start + offset * 8,
        bit_width: None,
        span: None,
    }));
    for (index, (field, bits)) in body.fields().enumerate() {
        match (field.name, types.plain_kind(field.ty)) {
            _ if field.is_unnamed_bit_field() => {}
            (None, Kind::Record(inner)) if side.record_name(inner).is_none() => {
                members(side, inner, start + bits, found)
            }
            (name, _) => found.push(Member {
                part: Part::Field,
                name: name.map(|name| types.names.get(name)),
                ty: field.ty,
                bit_offset: start + bits,
                bit_width: field.bit_width,
                span: side.unit.and_then(|unit| unit.member_span(id, index)),
            }),
        }
    }
}

impl Graph<'_> {
    /// Returns whether the records differ in an attribute, which may stand outside their braces.
    pub(super) fn compare_records(&mut self, level: &mut Level, ids: [RecordId; 2]) -> bool {
        let sides = self.sides;
        let records = [0, 1].map(|at| sides[at].types.record(ids[at]));
        let [Some(old), Some(new)] = records.map(|record| record.body.as_ref()) else {
            self.compare_opaque(level, ids);
            return false;
        };
        self.compare_members(level, ids);
        self.compare_virtuals(level, ids, [old, new]);
        let mut extent = |what, [old, new]: [u64; 2]| {
            if old != new {
                let text = format!("its {what} went from {old} to {new}");
                level.find(Verdict::Breaking, NOWHERE, text);
            }
        };
        extent("size", [old.layout.size, new.layout.size]);
        extent("alignment", [old.layout.align, new.layout.align]);
        if old.non_trivial_for_calls != new.non_trivial_for_calls {
            let now = if new.non_trivial_for_calls { "no longer" } else { "now" };
            level.find(Verdict::Compatible, NOWHERE, format!("it is {now} trivial for calls"));
        }
        let in_memory = |own: &RecordBody| {
            own.def.class.as_ref().is_some_and(|own| own.microsoft.result_in_memory)
        };
        if level.findings.is_empty()
            && sides[1].types.target().is_msvc()
            && in_memory(old) != in_memory(new)
        {
            let now = if in_memory(new) { "no longer" } else { "now" };
            let text = format!("it is {now} plain enough for MSVC to return in registers");
            level.find(Verdict::Compatible, NOWHERE, text);
        }
        let attributes = |own: &RecordBody| {
            (own.def.packed, own.def.align, own.def.max_field_align, own.def.transparent)
        };
        attributes(old) != attributes(new)
    }

    /// One record or both have no definition.
    fn compare_opaque(&self, level: &mut Level, ids: [RecordId; 2]) {
        let [old, new] = self.sides;
        let [was_defined, is_defined] =
            [0, 1].map(|at| self.sides[at].types.record(ids[at]).body.is_some());
        let names = old.record_name(ids[0]).zip(new.record_name(ids[1]));
        let both_stay = |was, is| new.has_tag(was) && old.has_tag(is);
        let other = names.filter(|&(was, is)| {
            was != is && (both_stay(was, is) || is_library_tag(was) || is_library_tag(is))
        });
        let (verdict, text) = match (other, was_defined, is_defined) {
            (Some((was, _)), ..) => {
                (Verdict::Breaking, format!("it takes the place of `{was}`, which is another type"))
            }
            _ if !was_defined && old.is_partial() || !is_defined && new.is_partial() => {
                (Verdict::Undecided, "its definition may be in what could not be read".to_owned())
            }
            (_, true, _) => (
                Verdict::Undecided,
                "its definition is gone, so its layout cannot be compared".to_owned(),
            ),
            (_, _, true) => (Verdict::Compatible, "it was opaque and is now defined".to_owned()),
            _ => return,
        };
        level.find(verdict, NOWHERE, text);
    }

    fn compare_members(&mut self, level: &mut Level, ids: [RecordId; 2]) {
        let sides = self.sides;
        let lists = [0, 1].map(|at| {
            let mut found = Vec::new();
            members(sides[at], ids[at], 0, &mut found);
            found.into_iter().map(|member| (&*sides[at].types, member)).collect::<Vec<_>>()
        });
        let paired = pair(
            [&lists[0], &lists[1]],
            &[
                &|_, (_, own)| own.name.filter(|_| own.part == Part::Field).map(Cow::from),
                &|_, (_, own)| own.name.filter(|_| own.part != Part::Field).map(Cow::from),
                &|_, (types, own)| Some(own.outline(types).into()),
                &|_, (types, own)| {
                    Some(format!("{} {}", own.bit_offset, types.size(own.ty)).into())
                },
                &|_, (_, own)| Some(own.bit_offset.to_string().into()),
            ],
        );
        self.steps += paired.len();
        let mut moved = Vec::new();
        for paired in paired {
            match paired {
                Paired::Both([old, new]) => {
                    let both = [&lists[0][old].1, &lists[1][new].1];
                    self.compare_member(level, both);
                    moved.extend((both[0].bit_offset != both[1].bit_offset).then_some(both));
                }
                Paired::Only(version, at) => {
                    let (types, member) = &lists[version as usize][at];
                    lone_member(level, version, types, member);
                }
            }
        }
        report_moves(level, &moved);
    }

    fn compare_member(&mut self, level: &mut Level, [old, new]: [&Member<'_>; 2]) {
        let (title, spans) = (new.title(), [old.span, new.span]);
        let step = new.name.unwrap_or("_");
        self.compare_slot(level, &Slot { step, title: &title, types: [old.ty, new.ty], spans });
        let width = |own: &Member<'_>| {
            own.bit_width.map_or("no bit-field".to_owned(), |bits| format!("{bits} bits wide"))
        };
        if old.bit_width != new.bit_width {
            let text = format!("{title} was {} and is now {}", width(old), width(new));
            level.find(Verdict::Breaking, spans, text);
        }
        if old.part != new.part {
            level.find(
                Verdict::Breaking,
                spans,
                format!("{title} takes the place of {}", old.title()),
            );
        } else if old.name != new.name {
            level.find(Verdict::Compatible, spans, format!("{} is now named {title}", old.title()));
        }
    }

    fn compare_virtuals(
        &mut self,
        level: &mut Level,
        ids: [RecordId; 2],
        [old, new]: [&RecordBody; 2],
    ) {
        if old.dynamic != new.dynamic {
            let verb = if new.dynamic { "gained" } else { "lost" };
            let text = format!("it {verb} a virtual table pointer");
            return level.find(Verdict::Breaking, NOWHERE, text);
        }
        let [old, new] =
            [0, 1].map(|at| self.sides[at].unit.map_or(&[][..], |unit| unit.virtuals(ids[at])));
        let slot = (0..old.len().max(new.len())).find(|&at| old.get(at) != new.get(at));
        let text = match slot.map(|at| (old.get(at), new.get(at))) {
            Some((Some(old), Some(new))) => {
                format!("its virtual table has `{new}` where it had `{old}`")
            }
            Some((Some(old), None)) => format!("its virtual table lost `{old}`"),
            // Classes that old binaries derive from it have no such slot.
            Some((None, Some(new))) => format!("its virtual table gained `{new}`"),
            _ => return self.compare_instance_virtuals(level, ids, new),
        };
        level.find(Verdict::Breaking, NOWHERE, text);
    }

    /// Old binaries hold the old numbers.
    pub(super) fn compare_enums(&mut self, level: &mut Level, indices: [usize; 2]) {
        let [old, new] = [0, 1].map(|at| {
            let side = self.sides[at];
            let named = |&(name, value)| (side.types.names.get(name), value);
            side.enums()[indices[at]].enumerators.iter().map(named).collect::<Vec<_>>()
        });
        self.steps += old.len().max(new.len());
        let by_name = |_, own: &(&'_ str, i128)| Some(own.0.to_owned().into());
        for paired in pair([&old, &new], &[&by_name, &|_, own| Some(own.1.to_string().into())]) {
            let (verdict, text) = match paired {
                Paired::Both([was, is]) => match (old[was], new[is]) {
                    ((name, from), (_, to)) if from != to => {
                        (Verdict::Breaking, format!("`{name}` was {from} and is now {to}"))
                    }
                    ((from, _), (to, _)) if from != to => {
                        (Verdict::Compatible, format!("`{from}` is now named `{to}`"))
                    }
                    _ => continue,
                },
                Paired::Only(Version::Old, at) => {
                    (Verdict::Compatible, format!("`{}` is gone", old[at].0))
                }
                Paired::Only(Version::New, at) => {
                    (Verdict::Compatible, format!("`{}` is new", new[at].0))
                }
            };
            level.find(verdict, NOWHERE, text);
        }
        let [old, new] =
            [0, 1].map(|at| self.sides[at].types.size(self.sides[at].enums()[indices[at]].ty));
        if old != new {
            level.find(Verdict::Breaking, NOWHERE, format!("its size went from {old} to {new}"));
        }
    }
}

/// Even a member that fits into padding breaks: old binaries leave those bytes undefined.
fn lone_member(level: &mut Level, version: Version, types: &Types, member: &Member<'_>) {
    let is_empty =
        member.part == Part::Base && types.body(member.ty).is_some_and(|own| own.empty_class);
    let verdict = if is_empty { Verdict::Compatible } else { Verdict::Breaking };
    let (title, position) = (member.title(), member.position());
    match version {
        Version::Old => {
            level.find(verdict, [member.span, None], format!("{title} is gone from {position}"))
        }
        Version::New => {
            level.find(verdict, [None, member.span], format!("{title} is new at {position}"))
        }
    }
}

fn report_moves(level: &mut Level, moved: &[[&Member<'_>; 2]]) {
    let route = |[old, new]: &[&Member<'_>; 2]| (old.bit_offset, new.bit_offset);
    let routes: FxHashMap<_, _> = moved.iter().map(|both| (route(both), both[1])).collect();
    for both @ [old, new] in moved {
        let (from, to) = route(both);
        let text = match routes.get(&(to, from)) {
            Some(_) if from > to => continue,
            Some(other) => format!("{} and {} trade places", new.title(), other.title()),
            None => format!("{} moved from {} to {}", new.title(), old.position(), new.position()),
        };
        level.find(Verdict::Breaking, [old.span, new.span], text);
    }
}
