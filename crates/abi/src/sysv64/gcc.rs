//! The classes that GCC 12 finds, and wire types that put a value where it expects it.
//!
//! GCC keeps a class for every eightbyte, and asks only of scalars whether they are aligned. The
//! rest of where it departs from clang is listed in `docs/gcc.md`.

use super::classify::{Outcome, Part, Walker};
use super::{Access, Class, Classes, Rule};
use crate::{
    Compiler, Float, FloatFormat, Int, Kind, Length, Passing, Plan, RecordBody, RecordId,
    RecordKind, Target, TypeId, Types, ValuePlan, Wire,
};

/// The classes of the eightbytes that a member touches, from the one where it starts.
#[derive(Clone, Copy)]
pub(super) struct Words {
    classes: [Class; 9],
    count: usize,
}

impl Words {
    fn new(first: Class, rest: Class, count: u64) -> Self {
        let class = |index| match index {
            _ if index as u64 >= count => Class::NoClass,
            0 => first,
            _ => rest,
        };
        Self { classes: std::array::from_fn(class), count: count as usize }
    }

    fn covering(class: Class, part: Part) -> Self {
        Self::new(class, class, (part.offset_bits % 64 + part.size_bits).div_ceil(64))
    }

    /// By the value's eightbytes, for a step.
    fn shown(self, part: Part) -> Classes {
        match part.offset_bits {
            ..64 => Classes::new(self.classes[0], self.classes[1]),
            _ => Classes::new(Class::NoClass, self.classes[0]),
        }
    }
}

pub(super) type Found = Result<Words, Rule>;

/// A value's type with no `_Atomic`, which changes nothing for GCC.
pub(super) fn without_atomic(types: &Types, ty: TypeId) -> TypeId {
    if let Kind::Atomic(value) = types.plain_kind(ty) { value } else { ty }
}

/// Whether it is a vector, alone or in structs and arrays. Only then does GCC keep it out of the
/// wide registers for an ellipsis; it does not look into a union.
fn is_wrapped_vector(types: &Types, ty: TypeId) -> bool {
    let ty = without_atomic(types, ty);
    let is_whole = |&part: &TypeId| types.size(part) == types.size(ty) && types.size(ty) > 0;
    let whole = match (types.plain_kind(ty), types.body(ty)) {
        (Kind::Vector { .. }, _) => return true,
        (Kind::Array { element, .. }, _) => Some(element).filter(is_whole),
        (Kind::Record(id), Some(body)) if types.record(id).kind == RecordKind::Struct => {
            let bases = body.bases().map(|(base, _)| types.record(base).ty);
            bases.chain(body.def.fields.iter().map(|field| field.ty)).find(is_whole)
        }
        _ => None,
    };
    whole.is_some_and(|part| is_wrapped_vector(types, part))
}

impl Walker<'_> {
    pub(super) fn as_gcc(&mut self, part: Part) -> Outcome {
        self.named = self.named || !is_wrapped_vector(self.types, part.ty);
        self.words(part).map(|words| words.shown(part))
    }

    fn words(&mut self, part: Part) -> Found {
        let part = Part { ty: without_atomic(self.types, part.ty), ..part };
        if !self.has_members(part.ty) {
            return self.scalar_words(part).inspect_err(|&rule| self.give_up(rule, part));
        }
        if !self.types.is_intricate(part.ty) {
            return self.aggregate_words(part);
        }
        let key = self.key(part);
        if let (Some(&found), false) = (self.known_words.get(&key), self.is_recording()) {
            return found;
        }
        let found = self.aggregate_words(part);
        self.known_words.insert(key, found);
        found
    }

    fn give_up(&mut self, rule: Rule, part: Part) {
        self.record(rule, part, Classes::NONE, Classes::MEMORY);
    }

    fn scalar_words(&self, part: Part) -> Found {
        let types = self.types;
        let format = |kind| match kind {
            Kind::Float(Float::Fp16 | Float::BFloat16)
            | Kind::BitInt { .. }
            | Kind::Matrix { .. } => Err(Rule::UnknownToGcc),
            Kind::Float(float) => Ok(Some(float.format(types.target()))),
            _ => Ok(None),
        };
        let size = part.size_bits / 8;
        let (words, align) = match types.underlying_kind(part.ty) {
            Kind::Void => (Words::covering(Class::NoClass, part), 1),
            Kind::Vector { element, count } => {
                let element = types.underlying_kind(element);
                if element == Kind::Bool || !count.is_power_of_two() {
                    return Err(Rule::UnknownToGcc);
                }
                (self.vector_words(part, element, format(element)?, count)?, size)
            }
            Kind::Complex(half) => {
                let words = match format(types.plain_kind(half))? {
                    Some(FloatFormat::X87) => Words::new(Class::ComplexX87, Class::NoClass, 1),
                    _ if size > 16 => return Err(Rule::TooLarge),
                    // One that does not start an eightbyte is taken to reach the next.
                    Some(_) if !part.offset_bits.is_multiple_of(64) => {
                        Words::new(Class::Sse, Class::Sse, 2)
                    }
                    Some(_) => Words::covering(Class::Sse, part),
                    None => Words::covering(Class::Integer, part),
                };
                (words, size / 2)
            }
            kind => {
                let words = match format(kind)? {
                    Some(FloatFormat::X87) => Words::new(Class::X87, Class::X87Up, 2),
                    Some(_) => Words::new(Class::Sse, Class::SseUp, size.div_ceil(8)),
                    None => Words::covering(Class::Integer, part),
                };
                (words, if let Kind::MemberPointer { .. } = kind { 8 } else { size })
            }
        };
        match part.offset_bits.is_multiple_of(align.max(1) * 8) {
            true => Ok(words),
            false => Err(Rule::Unaligned(align)),
        }
    }

    fn vector_words(
        &self,
        part: Part,
        element: Kind,
        format: Option<FloatFormat>,
        count: u32,
    ) -> Found {
        let (size, widest) = (part.size_bits / 8, self.variant.vector_size);
        let is_int128 = matches!(element, Kind::Int(Int::Int128 | Int::UnsignedInt128));
        match format {
            Some(format) if count == 1 || format.bits() > 64 => Err(Rule::NoGccVector),
            None if size <= 4 => Ok(Words::covering(Class::Integer, part)),
            // Inside an aggregate, this leaves the upper half of the vector with no class.
            None if is_int128 && count == 1 && self.is_in_aggregate() => {
                Ok(Words::new(Class::Sse, Class::NoClass, 1))
            }
            None if is_int128 && count > 1 => Err(Rule::NoGccVector),
            _ if size > widest => Err(Rule::VectorTooWide(widest)),
            _ if size > 16 && !self.named => Err(Rule::UnnamedVector),
            _ => Ok(Words::new(Class::Sse, Class::SseUp, size.div_ceil(8))),
        }
    }

    fn aggregate_words(&mut self, part: Part) -> Found {
        let types = self.types;
        let body = types.body(part.ty);
        let refusal = match body {
            Some(body) if body.non_trivial_for_calls => Some(Rule::NonTrivial),
            _ => (part.size_bits > 512).then_some(Rule::TooLarge),
        };
        if let Some(rule) = refusal {
            self.give_up(rule, part);
            return Err(rule);
        }
        let mut words = Words::covering(Class::NoClass, part);
        if words.count == 0 {
            return Ok(words);
        }
        self.record(Rule::Start, part, Classes::NONE, Classes::NONE);
        match (types.plain_kind(part.ty), body) {
            (Kind::Record(id), Some(body)) => self.member_words(part, id, body, &mut words)?,
            (Kind::Array { element, .. }, _) => {
                let first = self.part(element, part.offset_bits);
                let own = self.member(Access::Element(0), |walker| walker.words(first))?;
                for index in 0..words.count {
                    words.classes[index] = own.classes[index % own.count.max(1)];
                }
                self.record(Rule::FirstElement, part, Classes::NONE, words.shown(part));
            }
            _ => {}
        }
        self.cleaned_up(part, words)
    }

    fn member_words(
        &mut self,
        record: Part,
        id: RecordId,
        body: &RecordBody,
        words: &mut Words,
    ) -> Result<(), Rule> {
        let types = self.types;
        let is_union = types.record(id).kind == RecordKind::Union;
        for (base, offset) in body.bases() {
            let part = self.part(types.record(base).ty, record.offset_bits + offset * 8);
            self.member(Access::Base(base), |walker| {
                let own = walker.words(part)?;
                walker.merge_words(record, words, part, own)
            })?;
        }
        for (index, (field, offset_bits)) in body.fields().enumerate() {
            let part = self.part(field.ty, record.offset_bits + offset_bits);
            self.member(Access::Field(id, index), |walker| {
                let (part, own) = match field.bit_width.map(u64::from) {
                    None if types.is_flexible_array(field.ty) && body.def.class.is_some() => {
                        walker.give_up(Rule::FlexibleArray, part);
                        return Err(Rule::FlexibleArray);
                    }
                    None if types.is_flexible_array(field.ty) => {
                        let shown = words.shown(record);
                        walker.record(Rule::FlexibleArraySkipped, part, shown, shown);
                        return Ok(());
                    }
                    None => (part, walker.words(part)?),
                    Some(0) if !is_union => return Ok(()),
                    Some(width) => {
                        // It counts as an integer of the next size where it could be one.
                        let whole = width.next_power_of_two().max(8);
                        let is_packed = field.packed || body.def.packed;
                        let is_whole = is_union
                            || whole == width && offset_bits.is_multiple_of(whole) && !is_packed;
                        let part = Part { size_bits: if is_whole { whole } else { width }, ..part };
                        if is_whole && !part.offset_bits.is_multiple_of(whole) {
                            walker.give_up(Rule::Unaligned(whole / 8), part);
                            return Err(Rule::Unaligned(whole / 8));
                        }
                        (part, Words::covering(Class::Integer, part))
                    }
                };
                walker.merge_words(record, words, part, own)
            })?;
        }
        Ok(())
    }

    fn merge_words(
        &mut self,
        record: Part,
        words: &mut Words,
        member: Part,
        own: Words,
    ) -> Result<(), Rule> {
        let before = words.shown(record);
        let first = (member.offset_bits / 64 - record.offset_bits / 64) as usize;
        for (class, own) in words.classes[..words.count].iter_mut().skip(first).zip(own.classes) {
            let (merged, clause) = class.merge(own);
            *class = merged;
            self.contested |= clause == 'd';
        }
        self.record(Rule::Merge(own.shown(member)), member, before, words.shown(record));
        if words.classes.contains(&Class::Memory) {
            self.give_up(Rule::PartlyMemory, member);
            return Err(Rule::X87Conflict);
        }
        Ok(())
    }

    /// Rule 5, the post-merge clean-up.
    fn cleaned_up(&mut self, part: Part, mut words: Words) -> Found {
        let before = words.shown(part);
        let refusal = match words.classes[..words.count] {
            [Class::Sse, ref rest @ ..] if rest.iter().all(|&class| class == Class::SseUp) => None,
            [_, _, _, ..] => Some(Rule::TooLarge),
            [low, Class::X87Up] if low != Class::X87 => Some(Rule::LoneX87Up),
            [_, Class::SseUp] => {
                words.classes[1] = Class::Sse;
                self.record(Rule::LoneSseUp, part, before, words.shown(part));
                None
            }
            _ => None,
        };
        refusal.inspect(|&rule| self.give_up(rule, part)).map_or(Ok(words), Err)
    }

    /// Whether it holds nothing but padding. GCC gives such a value no stack and no result pointer.
    pub(super) fn is_empty_for_gcc(&mut self, ty: TypeId) -> bool {
        let types = self.types;
        let ty = types.plain(without_atomic(types, ty));
        let body = match (types.kind(ty), types.body(ty)) {
            (Kind::Array { length: Length::Fixed(0), .. }, _) => return true,
            (Kind::Array { element, .. }, _) => return self.is_empty_for_gcc(element),
            (_, Some(body)) if !body.non_trivial_for_calls => body,
            _ => return false,
        };
        if let Some(&known) = self.known_empty.get(&ty) {
            return known;
        }
        let fields = body.def.fields.iter().filter(|field| !field.is_unnamed_bit_field());
        let bases = body.bases().map(|(base, _)| types.record(base).ty);
        let is_empty =
            bases.chain(fields.map(|field| field.ty)).all(|part| self.is_empty_for_gcc(part));
        self.known_empty.insert(ty, is_empty);
        is_empty
    }
}

/// Wire types for classes that clang would not give the type, or would not keep to.
pub(super) fn coerce(types: &Types, ty: TypeId, classes: Classes) -> Passing {
    let size = types.size(ty);
    let word = |class, offset: u64| match (class, (size - offset).min(8)) {
        (Class::Integer, bytes) => Wire::Int(bytes as u32 * 8),
        (_, ..=2) => Wire::Float(FloatFormat::Half),
        (_, ..=4) => Wire::FLOAT,
        _ => Wire::DOUBLE,
    };
    let (offset, wire) = match (classes.low, classes.high) {
        (Class::X87 | Class::ComplexX87, _) if types.body(ty).is_none() => {
            (0, types.value_type(ty))
        }
        (Class::X87, _) => (0, Wire::Float(FloatFormat::X87)),
        (_, Class::SseUp) => (0, Wire::vector(size as u32 / 8, Wire::DOUBLE)),
        (Class::NoClass, high) => (8, word(high, 8)),
        (low, Class::NoClass) => (0, word(low, 0)),
        (low, high) => {
            let halves = vec![word(low, 0), word(high, 8)];
            (0, types.target().data_layout().structure(None, halves, false))
        }
    };
    Passing::Direct { wire, offset, flatten: true }
}

/// The first argument that no IR puts where GCC expects it, and why.
pub(crate) fn beyond_llvm(target: &Target, plan: &Plan) -> Option<(usize, &'static str)> {
    let is_wide = |value: &ValuePlan| matches!(&value.passing, Passing::Direct { wire: wire @ Wire::Vector(..), .. } if target.data_layout().size(wire) > 16);
    let mut params =
        plan.params.iter().filter(|_| plan.variadic && target.compiler == Compiler::Gcc);
    let cause = "GCC gives it a wide vector register, which LLVM never uses in a variadic call";
    Some((params.position(is_wide)?, cause))
}
