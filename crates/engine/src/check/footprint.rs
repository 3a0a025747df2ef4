//! The registers and stack bytes that a call uses, however its parameters divide them.
//!
//! One C struct may be two IR parameters, so sides are compared place by place, not value by value.

use std::ops::Range;

use eightbyte_abi::{Kind, Length, TypeId, Types};
use eightbyte_report::{Answer, Extension, Mode, Place, SlotKind, Value, ValueRef};
use rustc_hash::FxHashMap;

use super::places;

/// Past this many members, a value counts as having no padding.
const MOST_MEMBERS: usize = 512;
const MOST_PROBLEMS: usize = 6;

/// What a signature tells about padding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// It knows which bytes are data.
    C,
    /// Any byte of a wire type may be data.
    Ir,
    /// The same, but rustc widens each part of an aggregate over its padding, as clang does not.
    Rustc,
}

/// Counts of bytes from the start of a place.
#[derive(Clone, Copy)]
struct Extent {
    /// Those that the other side must carry too.
    data: u64,
    size: u64,
    /// Those that a wire type may cover, padding included.
    room: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Bytes,
    Address,
    ResultAddress,
}

struct Slot {
    place: Place,
    /// The value that it serves.
    title: String,
    holds: Holds,
    extent: Extent,
    /// For an address: the memory there.
    pointee: Option<Extent>,
    extension: Option<Extension>,
    /// One of several parts of a wire aggregate.
    is_part: bool,
}

pub(super) struct Footprint {
    source: Source,
    arguments: Vec<Slot>,
    result: Vec<Slot>,
}

/// A C value's bytes that are no padding, in order.
struct Data(Vec<Range<u64>>);

impl Data {
    fn of(types: &Types, ty: TypeId) -> Self {
        let (mut found, mut waiting, mut visits) = (Vec::new(), vec![(ty, 0)], 0);
        while let Some((part, start)) = waiting.pop() {
            visits += 1;
            let fields = types.body(part).map_or(0, |body| body.def.fields.len());
            match (types.plain_kind(part), types.body(part)) {
                _ if visits + waiting.len() + fields > MOST_MEMBERS => {
                    return Self::whole(types.size(ty));
                }
                (_, Some(body)) if !body.dynamic && body.virtual_bases.is_empty() => {
                    waiting
                        .extend(body.bases().map(|(base, at)| (types.record(base).ty, start + at)));
                    for (field, bits) in body.fields().filter(|own| !own.0.is_unnamed_bit_field()) {
                        match field.bit_width.map(u64::from) {
                            Some(width) => {
                                found.push(start + bits / 8..start + (bits + width).div_ceil(8))
                            }
                            None => waiting.push((field.ty, start + bits / 8)),
                        }
                    }
                }
                (Kind::Array { element, length: Length::Fixed(length @ ..=64) }, _)
                    if types.body(element).is_some() =>
                {
                    waiting
                        .extend((0..length).map(|at| (element, start + at * types.size(element))))
                }
                _ => found.push(start..start + types.size(part)),
            }
        }
        Self(merged(found))
    }

    fn whole(size: u64) -> Self {
        Self(std::iter::once(0..size).collect())
    }

    /// How far into these bytes the data reaches.
    fn reach(&self, bytes: Range<u64>) -> u64 {
        let last = self.0.iter().rfind(|own| own.start < bytes.end && own.end > bytes.start);
        last.map_or(0, |last| last.end.min(bytes.end) - bytes.start)
    }
}

fn sorted(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges
}

fn merged(ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    let mut ranges = sorted(ranges);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
    ranges
}

impl Footprint {
    /// `c_types` are the result's and then the parameters', where they are known.
    pub(super) fn new(answer: &Answer, source: Source, types: &Types, c_types: &[TypeId]) -> Self {
        let mut footprint = Self { source, arguments: Vec::new(), result: Vec::new() };
        for (at, (which, value)) in answer.values().enumerate() {
            footprint.add(which, value, types, c_types.get(at).copied());
        }
        footprint
    }

    fn add(&mut self, which: ValueRef, value: &Value, types: &Types, ty: Option<TypeId>) {
        let (pointer, word) = (types.target().pointer_size, types.target().word_size());
        let is_aggregate = |ty| {
            !matches!(
                types.underlying_kind(ty),
                Kind::Bool | Kind::Int(_) | Kind::Float(_) | Kind::Pointer { .. }
            )
        };
        let is_padded =
            ty.is_some_and(|ty| is_aggregate(ty) || value.slot == Some(SlotKind::Coercion));
        let data =
            ty.filter(|_| is_padded).map_or(Data::whole(value.size), |ty| Data::of(types, ty));
        let slot = |place, extent| Slot {
            place,
            title: places::title(which, value),
            holds: Holds::Bytes,
            extent,
            pointee: None,
            extension: places::extension(value),
            is_part: ty.is_none() && value.pieces.len() > 1 && value.wire.starts_with(['{', '[']),
        };
        let address = |place, holds, bytes: Range<u64>| {
            let size = bytes.end - bytes.start;
            let pointee = Some(Extent { data: data.reach(bytes), size, room: size });
            Slot {
                holds,
                pointee,
                ..slot(place, Extent { data: pointer, size: pointer, room: pointer })
            }
        };
        if let Some(place) = value.pointer.clone() {
            let holds =
                if value.mode == Mode::Sret { Holds::ResultAddress } else { Holds::Address };
            return self.arguments.push(address(place, holds, 0..value.size));
        }
        let slots = if which == ValueRef::Result { &mut self.result } else { &mut self.arguments };
        for piece in &value.pieces {
            let (bytes, size) = (piece.offset..piece.offset + piece.size, piece.size);
            let room = match (is_padded, piece.stack) {
                (false, _) => size,
                (true, Some(start)) => (start + size).next_multiple_of(word) - start,
                (true, None) => size.next_power_of_two().max(word),
            };
            slots.push(match piece.by_address {
                true => address(piece.place(), Holds::Address, bytes),
                false => slot(piece.place(), Extent { data: data.reach(bytes), size, room }),
            });
        }
    }

    /// How the results differ, in words. `there` names where `self` is written.
    pub(super) fn result_problems(&self, here: &Self, there: &str) -> Vec<String> {
        Comparer { sources: [self.source, here.source], there }
            .problems([&self.result, &here.result])
    }

    pub(super) fn argument_problems(&self, here: &Self, there: &str) -> Vec<String> {
        Comparer { sources: [self.source, here.source], there }
            .problems([&self.arguments, &here.arguments])
    }

    /// For a function with no prototype, of whose arguments only this one is known.
    pub(super) fn result_address_problems(&self, here: &Self, there: &str) -> Vec<String> {
        let address = |own: &'_ Self| {
            own.arguments
                .iter()
                .position(|slot| slot.holds == Holds::ResultAddress)
                .map_or(0..0, |at| at..at + 1)
        };
        let slots = [&self.arguments[address(self)], &here.arguments[address(here)]];
        Comparer { sources: [self.source, here.source], there }.problems(slots)
    }
}

struct Comparer<'a> {
    sources: [Source; 2],
    there: &'a str,
}

impl Comparer<'_> {
    fn problems(&self, slots: [&[Slot]; 2]) -> Vec<String> {
        let by_place = slots
            .map(|own| own.iter().map(|slot| (&slot.place, slot)).collect::<FxHashMap<_, _>>());
        let stacks = [0, 1].map(|half| self.stack(half, slots[half]));
        let mut problems = Vec::new();
        for half in [0, 1] {
            for slot in slots[half] {
                let other = by_place[1 - half].get(&slot.place).copied();
                let both = if half == 0 { [Some(slot), other] } else { [other, Some(slot)] };
                let is_fine = match (other, &slot.place) {
                    (Some(other), _) if !self.hold_alike(half, slot, other) => false,
                    (_, &Place::Stack(start)) => {
                        stacks[1 - half].admits(start..start + self.needed(half, slot))
                    }
                    (Some(other), _) => {
                        self.needed(half, slot) <= self.offered(1 - half, other.extent)
                    }
                    (None, _) => slot.extent.data == 0,
                };
                let problem = (!is_fine).then(|| self.problem(&slot.place, both));
                problems.extend(problem.filter(|problem| !problems.contains(problem)));
                if problems.len() == MOST_PROBLEMS {
                    return problems;
                }
            }
        }
        problems
    }

    /// The bytes that one side needs the other to carry.
    fn needed(&self, half: usize, slot: &Slot) -> u64 {
        let may_be_widened =
            self.sources[half] == Source::Rustc && self.sources[1 - half] == Source::Ir;
        if may_be_widened && slot.is_part { slot.extent.data.min(1) } else { slot.extent.data }
    }

    /// The bytes that one side lets the other use. What IR needs may be padding.
    fn offered(&self, half: usize, extent: Extent) -> u64 {
        if self.sources[1 - half] == Source::C { extent.size } else { extent.room }
    }

    fn stack(&self, half: usize, slots: &[Slot]) -> Stack {
        let ranges = |size: &dyn Fn(&Slot) -> u64| {
            let bytes = |slot: &Slot| match slot.place {
                Place::Stack(start) => Some(start..start + size(slot)),
                Place::Register(_) => None,
            };
            slots.iter().filter_map(bytes).collect()
        };
        Stack {
            needed: sorted(ranges(&|own| self.needed(half, own))),
            filled: merged(ranges(&|own| own.extent.size)),
            offered: merged(ranges(&|own| self.offered(half, own.extent))),
        }
    }

    /// A plain pointer in IR may well be the address of a copy, but only `sret` is the result's.
    fn hold_alike(&self, half: usize, own: &Slot, other: &Slot) -> bool {
        let is_plain = |slot: &Slot, half: usize| {
            slot.holds == Holds::Bytes && self.sources[half] != Source::C
        };
        let kinds_agree = own.holds == other.holds
            || own.holds == Holds::Address && is_plain(other, 1 - half)
            || other.holds == Holds::Address && is_plain(own, half);
        let pointees = own.pointee.zip(other.pointee);
        kinds_agree
            && pointees.is_none_or(|(own, other)| own.data <= other.size && other.data <= own.size)
            && places::extend_alike(own.extension, other.extension)
    }

    fn problem(&self, place: &Place, [there, here]: [Option<&Slot>; 2]) -> String {
        let is_extension = there.zip(here).is_some_and(|(there, here)| {
            there.extent.size == here.extent.size
                && !places::extend_alike(there.extension, here.extension)
        });
        let words = |slot: Option<&Slot>| {
            let Some(Slot { title, holds, extent, pointee, extension, .. }) = slot else {
                return "nothing".to_owned();
            };
            let behind = bytes(pointee.map_or(0, |own| own.size));
            match holds {
                Holds::ResultAddress => format!("the address for a result of {behind} (`sret`)"),
                Holds::Address => format!("the address of {behind} of {title}"),
                Holds::Bytes if is_extension => {
                    format!("{title}, {},", places::extension_words(*extension))
                }
                Holds::Bytes => format!("{} of {title}", bytes(extent.size)),
            }
        };
        format!("{place} holds {} in the {}, but {} here", words(there), self.there, words(here))
    }
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

/// One side's bytes in the argument area.
struct Stack {
    /// One range for each value.
    needed: Vec<Range<u64>>,
    filled: Vec<Range<u64>>,
    offered: Vec<Range<u64>>,
}

impl Stack {
    /// A value of the other side's may be several of these and run on into their padding. It may
    /// not lie wholly in padding, or across a boundary: `(int, double)` is no `(double, int)`.
    fn admits(&self, bytes: Range<u64>) -> bool {
        let last_before = |ranges: &[Range<u64>], limit| {
            ranges[..ranges.partition_point(|range| range.start < limit)]
                .last()
                .cloned()
                .unwrap_or(0..0)
        };
        let neighbour = last_before(&self.needed, bytes.end);
        let straddles = neighbour.start > bytes.start && neighbour.end > bytes.end;
        bytes.is_empty()
            || last_before(&self.filled, bytes.start + 1).end > bytes.start
                && last_before(&self.offered, bytes.start + 1).end >= bytes.end
                && !straddles
    }
}
