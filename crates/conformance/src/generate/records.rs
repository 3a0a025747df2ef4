//! Structs and unions.

use std::fmt::Write;

use super::{Generator, Scope, Shape, Type};

#[derive(Clone)]
pub(super) struct Family {
    /// The first is drawn most often.
    types: Vec<Type>,
    /// The sizes to aim for.
    rooms: Vec<usize>,
    counts: &'static [usize],
}

struct Piece {
    text: String,
    size: usize,
}

/// What a record has gathered, through its anonymous members too.
#[derive(Default)]
struct Members {
    /// The types to draw from, if not from all.
    choice: Vec<Type>,
    /// The numbers of members to draw from.
    counts: &'static [usize],
    count: usize,
    mask: String,
    addressable: Vec<String>,
}

impl Members {
    fn name(&mut self) -> String {
        self.count += 1;
        format!("m{}", self.count - 1)
    }
}

impl Generator {
    /// A type of at most about `room` bytes: one of `choice`, unless that is empty.
    pub(super) fn member(&mut self, room: usize, choice: &[Type]) -> Type {
        for _ in 0..8 {
            let ty = match self.rng.below(100) {
                0..45 if !choice.is_empty() => choice[0],
                _ if !choice.is_empty() => self.rng.pick(choice),
                0..35 => self.rng.pick(&self.floats[..2]).0,
                35..55 => self.element(),
                _ => self.rng.pick(&self.types),
            };
            if ty.size <= room {
                return ty;
            }
        }
        *choice.first().unwrap_or(&self.integers[0].0)
    }

    /// One family for each type that a homogeneous aggregate can be made of, and some for pairs.
    pub(super) fn found_families(&mut self) {
        let empty = self.add("typedef struct { } @;", "", Shape::Record, 0);
        let (float, double, int) = (self.floats[0].0, self.floats[1].0, self.integers[5].0);
        let floats = self.floats.iter().map(|float| float.0).chain([float, double]);
        let mut groups: Vec<_> = floats.map(|float| vec![float]).collect();
        for group in &mut groups {
            let part = self.floats.iter().find(|float| float.0.index == group[0].index);
            let complex = part.map(|part| format!("typedef _Complex {} T", part.1));
            let is_complex =
                |line: &String| complex.as_ref().is_some_and(|it| line.starts_with(it));
            group
                .extend(self.each_declaration.iter().position(is_complex).map(|at| self.types[at]));
        }
        for size in [8, 16, 16] {
            let attribute = format!("vector_size({size})");
            groups.push([float, int].map(|lane| self.lanes(lane, size / 4, &attribute)).to_vec());
        }
        for mut types in groups {
            let rooms = [1, 1, 2, 2, 3, 4, 4, 5, 8, 9].map(|count| count * types[0].size).to_vec();
            types.push(empty);
            self.families.push(Family { types, rooms, counts: &[1, 1, 2, 2, 3, 4, 5] });
        }
        for first in [float, float, double, double] {
            let others = (0..4).map(|_| self.member(16, &[]));
            let types = [first, float, double, int, empty].into_iter().chain(others).collect();
            self.families.push(Family { types, rooms: vec![16, 24], counts: &[1, 2, 2, 2, 3] });
        }
    }

    pub(super) fn family_record(&mut self) {
        let index = self.rng.below(self.families.len());
        let Family { types: choice, rooms, counts } = self.families[index].clone();
        let (room, is_union) = (self.rng.pick(&rooms), self.rng.percent(15));
        let ty = self.record(is_union, room, Members { choice, counts, ..Members::default() });
        self.families[index].types.push(ty);
    }

    pub(super) fn any_record(&mut self) {
        let room = self.rng.pick(&[4, 8, 8, 12, 16, 16, 16, 16, 16, 24, 32, 32, 64, 100]);
        let is_union = self.rng.percent(28);
        let counts = &[0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 8];
        self.record(is_union, room, Members { counts, ..Members::default() });
    }

    fn record(&mut self, is_union: bool, room: usize, mut members: Members) -> Type {
        let body = self.body(is_union, room, &mut members, 0);
        let mut declaration = format!("typedef {} @;", body.text);
        if self.rng.percent(5) {
            let pack = self.rng.pick(&[1, 2, 4, 8]);
            declaration = format!("#pragma pack(push, {pack})\n{declaration}\n#pragma pack(pop)");
        }
        let ty = self.add(&declaration, &members.mask, Shape::Record, body.size);
        self.records.push((ty, members.addressable));
        ty
    }

    fn body(&mut self, is_union: bool, room: usize, members: &mut Members, depth: usize) -> Piece {
        let (mut text, mut size) = (String::new(), 0);
        let count = self.rng.pick(members.counts);
        let bit_fields =
            self.rng.pick(&[0, 0, 0, 10, if members.choice.is_empty() { 60 } else { 25 }]);
        for _ in 0..count {
            let left = if is_union { room } else { room.saturating_sub(size) };
            let member = match self.rng.below(100) {
                _ if left == 0 => break,
                chance if chance < bit_fields => self.bit_field(members),
                95.. if depth < 2 => {
                    let is_union = self.rng.percent(50);
                    self.body(is_union, left, members, depth + 1)
                }
                _ => self.field(left, members),
            };
            let _ = write!(text, "{}; ", member.text);
            size = if is_union { size.max(member.size) } else { size + member.size };
        }
        if depth == 0 && !is_union && self.rng.percent(2) {
            let _ = write!(text, "{} tail[]; ", self.element());
        }
        let mut attribute = self.attribute(8, 5);
        if self.scope == Scope::Attributes && !self.target.is_msvc() && self.rng.percent(6) {
            let other = if self.target.is_windows() { "gcc_struct" } else { "ms_struct" };
            let _ = write!(attribute, " __attribute__(({other}))");
        }
        Piece {
            text: format!("{}{attribute} {{ {text}}}", if is_union { "union" } else { "struct" }),
            size,
        }
    }

    fn attribute(&mut self, packed: usize, aligned: usize) -> String {
        let mut text =
            if self.rng.percent(packed) { " __attribute__((packed))" } else { "" }.to_owned();
        if self.rng.percent(aligned) {
            let _ = write!(
                text,
                " __attribute__((aligned({})))",
                self.rng.pick(&[1, 2, 4, 8, 8, 16, 32])
            );
        }
        text
    }

    fn field(&mut self, room: usize, members: &mut Members) -> Piece {
        let (ty, name) = (self.member(room, &members.choice), members.name());
        let mut text = format!("{ty} {name}");
        let mut count = 1;
        while ty.can_repeat && count > 0 && self.rng.percent(18) {
            // An inner dimension of 0 would make an array of empty elements.
            let least = usize::from(text.contains('[') || self.rng.percent(88));
            let length = self.rng.between(least, least * (room / (ty.size * count)).clamp(1, 8));
            let _ = write!(text, "[{length}]");
            count *= length;
        }
        let _ = write!(
            members.mask,
            "for (int i = 0; i < {count}; i++) mask_{ty}(p + __builtin_offsetof(@, {name}) + i * sizeof({ty})); "
        );
        members.addressable.push(name);
        Piece { text: text + &self.attribute(2, 4), size: ty.size * count }
    }

    fn bit_field(&mut self, members: &mut Members) -> Piece {
        let (ty, most) = match self.rng.below(20) {
            0 => ("_Bool".to_owned(), 1),
            1 => ("unsigned _BitInt(37)".to_owned(), 37),
            2..5 if self.scope == Scope::Attributes => {
                let ty = self.rng.pick(&self.odd_integers);
                (ty.to_string(), ty.size * 8)
            }
            _ => {
                let ty = self.rng.pick(&self.integers).0;
                (ty.to_string(), ty.size * 8)
            }
        };
        let most = most.min(self.rng.pick(&[4, 12, 33, 128]));
        let width = self.rng.between(1, most);
        let (name, width) = match self.rng.below(10) {
            0 => (String::new(), 0),
            1 | 2 => (String::new(), width),
            _ => (members.name(), width),
        };
        if !name.is_empty() {
            let _ =
                write!(members.mask, "{{ static @ t; t.{name} = -1; mask_or(p, &t, sizeof t); }} ");
        }
        Piece {
            text: format!("{ty} {name} : {width}{}", self.attribute(3, 3)),
            size: width.div_ceil(8),
        }
    }
}
