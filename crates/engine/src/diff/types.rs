//! Compares two types as far as the first record, function or enum, which gets a node of its own.
//!
//! Typedefs, qualifiers and names make no difference. Sizes, alignments and kinds do.

use eightbyte_abi::{Kind, Length, TypeId, Types};
use eightbyte_report::diff::Verdict;

use super::edits::Spans;
use super::graph::{Edge, Graph, Hold, Level, Pair};

/// Typedefs can chain any number of pointers, so a longer chain goes on in another node.
const MOST_STEPS: usize = 8;

/// A member, a parameter or a variable, in both versions.
pub(super) struct Slot<'a> {
    /// For a path: its name, or its position.
    pub step: &'a str,
    /// For a sentence.
    pub title: &'a str,
    pub types: [TypeId; 2],
    pub spans: Spans,
}

/// Where a walk down two types ends.
enum End {
    Alike,
    /// In something that is no break, for this reason.
    Harmless(&'static str),
    Different([TypeId; 2]),
    Misaligned([u64; 2]),
    Unknown(String),
    Node(Pair),
}

/// One step of that walk.
enum Step {
    Into([TypeId; 2], Hold),
    End(End),
}

/// An integer's width in bits and its signedness. An enum is its underlying type.
fn integer(types: &Types, ty: TypeId) -> Option<(u64, bool)> {
    match types.underlying_kind(ty) {
        Kind::Int(int) => Some((types.size(ty) * 8, int.is_signed(types.target()))),
        Kind::BitInt { bits, signed } => Some((bits.into(), signed)),
        _ => None,
    }
}

/// `[]` and `[0]` both take no room.
fn count(length: Length) -> Option<u64> {
    match length {
        Length::Fixed(count) => Some(count),
        Length::Unspecified => Some(0),
        Length::Variable => None,
    }
}

impl Graph<'_> {
    /// Adds what differs in a slot's type to `level`, and an edge to what it leads to.
    pub(super) fn compare_slot(&mut self, level: &mut Level, slot: &Slot<'_>) {
        let (title, spans) = (slot.title, slot.spans);
        let (end, hold) = self.walk(slot.types);
        let [old, new] = self.spell(slot.types);
        let retyped = || format!("{title} was `{old}` and is now `{new}`");
        if let End::Node(pair) = end {
            let to = self.node(pair, spans);
            level.edges.push(Edge { to, step: slot.step.into(), hold });
        }
        match end {
            End::Different(inner) if old == new => {
                let [old, new] = self.spell([0, 1].map(|at| self.sides[at].types.plain(inner[at])));
                let [was, is] = [0, 1].map(|at| self.sides[at].types.size(inner[at]));
                let verb = if hold == Hold::ByValue { "holds" } else { "points to" };
                let text = match (old == new, was == is) {
                    (false, _) => format!("{title} {verb} `{new}` in place of `{old}`"),
                    (_, false) => {
                        format!("{title} {verb} `{new}`, whose size went from {was} to {is}")
                    }
                    _ => format!("{title} {verb} `{new}`, which is another kind of type now"),
                };
                level.find(Verdict::Breaking, spans, text);
            }
            End::Different(_) => level.find(Verdict::Breaking, spans, retyped()),
            End::Misaligned([from, to]) => {
                let text = format!("the alignment of the type of {title} went from {from} to {to}");
                level.find(Verdict::Breaking, spans, text);
            }
            End::Unknown(cause) => level.find(
                Verdict::Undecided,
                spans,
                format!("{title} cannot be compared: {cause}"),
            ),
            End::Harmless(what) if old == new => {
                level.find(Verdict::Compatible, spans, format!("{title} {what}"))
            }
            _ if old != new => level.find(Verdict::Compatible, spans, retyped()),
            _ => {}
        }
    }

    /// Fills the node of two plain types. Returns whether they differ in how they are declared.
    pub(super) fn compare_pair(
        &mut self,
        level: &mut Level,
        types: [TypeId; 2],
        spans: Spans,
    ) -> bool {
        match [0, 1].map(|at| self.sides[at].types.kind(types[at])) {
            [Kind::Record(old), Kind::Record(new)] => {
                !self.compare_patterns(level, [old, new], spans)
                    && self.compare_records(level, [old, new])
            }
            // Its value is an offset into its class, or into that class's virtual table.
            [
                Kind::MemberPointer { class: old, pointee: was },
                Kind::MemberPointer { class: new, pointee: is },
            ] => {
                let classes = [0, 1].map(|at| self.sides[at].types.record([old, new][at]).ty);
                self.compare_slot(
                    level,
                    &Slot { step: "", title: "its member", types: [was, is], spans },
                );
                self.compare_slot(
                    level,
                    &Slot { step: "", title: "its class", types: classes, spans },
                );
                level.edges.iter_mut().for_each(|edge| edge.hold = Hold::BehindPointer);
                false
            }
            [Kind::Function(old), Kind::Function(new)] => self.compare_callbacks(level, [old, new]),
            _ => {
                self.compare_slot(level, &Slot { step: "*", title: "it", types, spans });
                false
            }
        }
    }

    fn spell(&self, types: [TypeId; 2]) -> [String; 2] {
        [0, 1].map(|at| self.sides[at].types.spell(types[at]))
    }

    fn walk(&self, mut types: [TypeId; 2]) -> (End, Hold) {
        let mut hold = Hold::ByValue;
        for _ in 0..MOST_STEPS {
            match self.step(types, hold) {
                Step::Into(inner, Hold::ByValue) => types = inner,
                Step::Into(inner, behind) => (types, hold) = (inner, behind),
                Step::End(end) => return (end, hold),
            }
        }
        (End::Node(Pair::Types(types)), hold)
    }

    fn step(&self, types: [TypeId; 2], hold: Hold) -> Step {
        let [old_types, new_types] = self.sides.map(|side| &*side.types);
        let plain = [old_types.plain(types[0]), new_types.plain(types[1])];
        if let Some(fault) = (0..2).find_map(|at| self.sides[at].fault(plain[at])) {
            return Step::End(End::Unknown(fault.to_owned()));
        }
        let kinds = [old_types.kind(plain[0]), new_types.kind(plain[1])];
        let fits = old_types.size(plain[0]) == new_types.size(plain[1]);
        let held = |old, new| Step::Into([old, new], Hold::ByValue);
        let step = match kinds {
            [Kind::Void, Kind::Void] | [Kind::Bool, Kind::Bool] => Step::End(End::Alike),
            [Kind::Void, _] | [_, Kind::Void] if hold == Hold::BehindPointer => {
                Step::End(End::Harmless("points to `void` in one version"))
            }
            [Kind::Record(_), Kind::Record(_)] | [Kind::Function(_), Kind::Function(_)] => {
                Step::End(End::Node(Pair::Types(plain)))
            }
            [Kind::MemberPointer { .. }, Kind::MemberPointer { .. }] if fits => {
                Step::End(End::Node(Pair::Types(plain)))
            }
            [Kind::Pointer { pointee: old, .. }, Kind::Pointer { pointee: new, .. }] if fits => {
                Step::Into([old, new], Hold::BehindPointer)
            }
            [Kind::Complex(old), Kind::Complex(new)] | [Kind::Atomic(old), Kind::Atomic(new)] => {
                held(old, new)
            }
            [Kind::Array { element: old, length }, Kind::Array { element: new, length: other }]
                if count(length) == count(other) =>
            {
                held(old, new)
            }
            [Kind::Vector { element: old, count }, Kind::Vector { element: new, count: other }]
                if count == other =>
            {
                held(old, new)
            }
            [
                Kind::Matrix { element: old, rows, columns },
                Kind::Matrix { element: new, rows: other_rows, columns: other_columns },
            ] if (rows, columns) == (other_rows, other_columns) => held(old, new),
            [Kind::Float(old), Kind::Float(new)]
                if old.format(old_types.target()) == new.format(new_types.target()) =>
            {
                Step::End(End::Alike)
            }
            [Kind::Unknown(_), _] | [_, Kind::Unknown(_)] => Step::End(self.undefined(types)),
            _ => Step::End(self.integers(types)),
        };
        match (&step, self.misalignment(types)) {
            (Step::End(End::Different(_) | End::Unknown(_)), _) | (_, None) => step,
            (Step::End(End::Node(Pair::Enums(_))), _) if !fits => step,
            (_, Some(aligns)) => Step::End(End::Misaligned(aligns)),
        }
    }

    /// Alignments that differ, other than through what the types hold.
    fn misalignment(&self, types: [TypeId; 2]) -> Option<[u64; 2]> {
        let own = |at: usize| {
            let (own, ty) = (&self.sides[at].types, types[at]);
            let align = own.layout(ty).ok()?.align;
            let is_holder = matches!(
                own.plain_kind(ty),
                Kind::Record(_)
                    | Kind::Array { .. }
                    | Kind::Complex(_)
                    | Kind::Atomic(_)
                    | Kind::Vector { .. }
                    | Kind::Matrix { .. }
            );
            Some((align, !is_holder || align != own.layout(own.plain(ty)).ok()?.align))
        };
        let ((old, old_is_own), (new, new_is_own)) = (own(0)?, own(1)?);
        (old != new && (old_is_own || new_is_own)).then_some([old, new])
    }

    fn integers(&self, types: [TypeId; 2]) -> End {
        let [old, new] = [0, 1].map(|at| integer(&self.sides[at].types, types[at]));
        let is_bool = |at: usize| self.sides[at].types.underlying_kind(types[at]) == Kind::Bool;
        let enums = [0, 1].map(|at| self.sides[at].enumeration(types[at]));
        let size = |at: usize| self.sides[at].types.size(types[at]);
        let signs = match old.zip(new) {
            // Their own node tells of their sizes.
            Some(_) if size(0) != size(1) && enums.iter().all(Option::is_some) => [false; 2],
            Some((old, new)) if old.0 == new.0 => [old.1, new.1],
            None if is_bool(0) && is_bool(1) => [false; 2],
            _ => return End::Different(types),
        };
        match enums {
            [Some(old), Some(new)] => End::Node(Pair::Enums([old, new])),
            _ if signs[0] != signs[1] => End::Harmless("changed its signedness"),
            _ => End::Alike,
        }
    }

    /// One type or both are names that nothing defines, or enums that are defined further down.
    fn undefined(&self, types: [TypeId; 2]) -> End {
        if let [Some(old), Some(new)] = [0, 1].map(|at| self.sides[at].enumeration(types[at])) {
            return End::Node(Pair::Enums([old, new]));
        }
        let plain = [0, 1].map(|at| self.sides[at].types.plain(types[at]));
        let is_unknown =
            |at: usize| matches!(self.sides[at].types.kind(plain[at]), Kind::Unknown(_));
        let names = self.spell(plain);
        let is_whole = !self.sides.iter().any(|side| side.is_partial());
        match is_whole && is_unknown(0) && is_unknown(1) && names[0] == names[1] {
            true => End::Alike,
            false => {
                End::Unknown(format!("`{}` is not defined", names[usize::from(!is_unknown(0))]))
            }
        }
    }
}
