//! Finds the classes of a type's eightbytes.

use rustc_hash::FxHashMap;

use super::gcc::Found;
use super::variant::Variant;
use super::{Access, Class, Classes, Rule, Step};
use crate::{
    Distinct, Float, FloatFormat, Int, Kind, Length, RecordBody, RecordId, RecordKind, TypeId,
    Types,
};

/// Past this many steps, a type that was classified before is not walked again: nested unions
/// can have more members than there is time to list.
const MAX_STEPS: usize = 400;

/// The classes, or the rule that sends the value to memory.
pub(super) type Outcome = Result<Classes, Rule>;

/// A type, its offset in bits, and whether its value is named.
type Key = (TypeId, u64, bool);

/// A type at a place in the value.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub ty: TypeId,
    pub offset_bits: u64,
    pub size_bits: u64,
}

pub(super) struct Walker<'a> {
    pub types: &'a Types,
    pub variant: Variant,
    /// Present while steps are recorded.
    pub steps: Option<Vec<Step>>,
    /// Whether INTEGER has met another class in the value so far.
    pub contested: bool,
    path: Vec<Access>,
    pub named: bool,
    known: FxHashMap<Key, (Outcome, bool)>,
    pub known_words: FxHashMap<Key, Found>,
    pub known_empty: FxHashMap<TypeId, bool>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(types: &'a Types, variant: Variant) -> Self {
        Self {
            types,
            variant,
            steps: None,
            contested: false,
            path: Vec::new(),
            named: true,
            known: FxHashMap::default(),
            known_words: FxHashMap::default(),
            known_empty: FxHashMap::default(),
        }
    }

    /// Classifies a whole value. `named` is false for an argument of the ellipsis.
    pub(super) fn value(&mut self, ty: TypeId, named: bool) -> Outcome {
        (self.named, self.contested) = (named, false);
        let part = self.part(ty, 0);
        let outcome = if self.variant.is_gcc { self.as_gcc(part) } else { self.classify(part) };
        if let (Ok(classes), false) = (outcome, self.has_members(ty)) {
            self.record(Rule::Scalar, part, Classes::NONE, classes);
        }
        outcome
    }

    /// Records a step that is about the whole value and changes no class.
    pub(super) fn note(&mut self, rule: Rule, ty: TypeId, classes: Classes) {
        self.record(rule, self.part(ty, 0), classes, classes);
    }

    pub(super) fn part(&self, ty: TypeId, offset_bits: u64) -> Part {
        Part { ty, offset_bits, size_bits: self.types.size(ty) * 8 }
    }

    pub(super) fn has_members(&self, ty: TypeId) -> bool {
        matches!(self.types.plain_kind(ty), Kind::Record(_) | Kind::Array { .. })
    }

    pub(super) fn record(&mut self, rule: Rule, part: Part, before: Classes, after: Classes) {
        if let Some(steps) = &mut self.steps {
            let Part { ty, offset_bits, size_bits } = part;
            steps.push(Step {
                rule,
                path: self.path.clone(),
                ty,
                offset_bits,
                size_bits,
                before,
                after,
            });
        }
    }

    pub(super) fn key(&self, part: Part) -> Key {
        (self.types.plain(part.ty), part.offset_bits, self.named)
    }

    pub(super) fn is_recording(&self) -> bool {
        self.steps.as_ref().is_some_and(|steps| steps.len() < MAX_STEPS)
    }

    pub(super) fn is_in_aggregate(&self) -> bool {
        !self.path.is_empty()
    }

    /// What clang finds, with no steps recorded.
    pub(super) fn as_clang(&mut self, ty: TypeId) -> Outcome {
        let kept = (self.steps.take(), self.contested);
        let outcome = self.classify(self.part(ty, 0));
        (self.steps, self.contested) = kept;
        outcome
    }

    fn refuse(&mut self, rule: Rule, part: Part, before: Classes) -> Outcome {
        self.record(rule, part, before, Classes::MEMORY);
        Err(rule)
    }

    fn classify(&mut self, part: Part) -> Outcome {
        if !self.has_members(part.ty) {
            return self.scalar(part).or_else(|rule| self.refuse(rule, part, Classes::NONE));
        }
        if !self.types.is_intricate(part.ty) {
            return self.aggregate(part);
        }
        let key = self.key(part);
        if let (Some(&(outcome, contested)), false) = (self.known.get(&key), self.is_recording()) {
            self.contested |= contested;
            return outcome;
        }
        let outside = std::mem::take(&mut self.contested);
        let outcome = self.aggregate(part);
        self.known.insert(key, (outcome, self.contested));
        self.contested |= outside;
        outcome
    }

    fn scalar(&self, part: Part) -> Outcome {
        let types = self.types;
        let covering = |class| Ok(Classes::covering(class, part.offset_bits, part.size_bits));
        let format = |float: Float| float.format(types.target());
        match types.underlying_kind(part.ty) {
            Kind::Void => Ok(Classes::NONE),
            _ if types.distinct(part.ty) == Some(Distinct::NullPointer) => {
                Err(Rule::NoRegisterClass)
            }
            // Only an enum with a lowered alignment can cross an eightbyte, and clang does not see it.
            Kind::Int(_) if part.size_bits <= 64 => {
                Ok(Classes::covering(Class::Integer, part.offset_bits, 1))
            }
            Kind::Bool | Kind::Int(_) | Kind::Pointer { .. } | Kind::MemberPointer { .. } => {
                covering(Class::Integer)
            }
            Kind::BitInt { bits: ..=128, .. } => covering(Class::Integer),
            Kind::BitInt { .. } => Err(Rule::TooLarge),
            Kind::Float(Float::Fp16) => Err(Rule::NoRegisterClass),
            Kind::Float(float) => match format(float) {
                FloatFormat::X87 => Ok(Classes::new(Class::X87, Class::X87Up)),
                FloatFormat::Quad => Ok(Classes::VECTOR),
                _ => covering(Class::Sse),
            },
            Kind::Complex(half) => match types.plain_kind(half) {
                Kind::Float(float) if format(float) == FloatFormat::X87 => {
                    Ok(Classes::new(Class::ComplexX87, Class::NoClass))
                }
                _ if part.size_bits > 128 => Err(Rule::TooLarge),
                Kind::Float(_) => covering(Class::Sse),
                _ => covering(Class::Integer),
            },
            Kind::Vector { element, .. } => self.vector(part, types.plain_kind(element)),
            _ => Err(Rule::NoRegisterClass),
        }
    }

    fn vector(&self, part: Part, element: Kind) -> Outcome {
        let covering = |class| Ok(Classes::covering(class, part.offset_bits, part.size_bits));
        let Variant { vector_size, lone_long_vector_is_sse, int128_vectors_in_memory, .. } =
            self.variant;
        match (part.size_bits / 8, element) {
            (..=4, _) => covering(Class::Integer),
            (8, Kind::Float(Float::Double)) => Err(Rule::NoRegisterClass),
            (
                8,
                Kind::Int(Int::Long | Int::UnsignedLong | Int::LongLong | Int::UnsignedLongLong),
            ) if !lone_long_vector_is_sse => covering(Class::Integer),
            (8, _) => covering(Class::Sse),
            (16, _) => Ok(Classes::VECTOR),
            (size, _) if size > vector_size => Err(Rule::VectorTooWide(vector_size)),
            _ if !self.named => Err(Rule::UnnamedVector),
            (_, Kind::Int(Int::Int128 | Int::UnsignedInt128)) if int128_vectors_in_memory => {
                Err(Rule::NoRegisterClass)
            }
            _ => Ok(Classes::VECTOR),
        }
    }

    fn aggregate(&mut self, part: Part) -> Outcome {
        let types = self.types;
        let body = types.body(part.ty);
        let refusal = match body {
            Some(body) if body.non_trivial_for_calls => Some(Rule::NonTrivial),
            _ if part.size_bits > 512 => Some(Rule::TooLarge),
            Some(body) if body.flexible => Some(Rule::FlexibleArray),
            _ => None,
        };
        if let Some(rule) = refusal {
            return self.refuse(rule, part, Classes::NONE);
        }
        let classes = match (types.plain_kind(part.ty), body) {
            (Kind::Record(id), Some(body)) => self.members(part, id, body)?,
            (Kind::Array { element, length: Length::Fixed(length) }, _) => {
                let align = types.layout(element).map_or(1, |layout| layout.align);
                if !part.offset_bits.is_multiple_of(align * 8) {
                    return self.refuse(Rule::Unaligned(align), part, Classes::NONE);
                }
                if part.size_bits > 128 && self.breaks_wide_limit(part, element) {
                    if self.path.is_empty() {
                        return self.refuse(Rule::TooLarge, part, Classes::NONE);
                    }
                    self.record(Rule::WideArraySkipped, part, Classes::NONE, Classes::NONE);
                    return Ok(Classes::NONE);
                }
                self.elements(part, element, length)?
            }
            _ => return self.refuse(Rule::NoRegisterClass, part, Classes::NONE),
        };
        self.clean_up(part, classes)
    }

    /// Past two eightbytes, an aggregate has to be one member that fits a vector register.
    fn breaks_wide_limit(&self, whole: Part, member: TypeId) -> bool {
        self.types.size(member) * 8 != whole.size_bits
            || whole.size_bits > self.variant.vector_size * 8
    }

    fn elements(&mut self, array: Part, element: TypeId, length: u64) -> Outcome {
        let mut classes = Classes::NONE;
        let stride = self.types.size(element) * 8;
        self.record(Rule::Start, array, classes, classes);
        // Elements of no size are all alike.
        for index in 0..if stride == 0 { length.min(1) } else { length } {
            let part = self.part(element, array.offset_bits + index * stride);
            classes = self.member(Access::Element(index), |walker| walker.merge(part, classes))?;
        }
        Ok(classes)
    }

    fn members(&mut self, record: Part, id: RecordId, body: &RecordBody) -> Outcome {
        let types = self.types;
        let is_union = types.record(id).kind == RecordKind::Union;
        if record.size_bits > 128 {
            let bases = body.bases().filter(|_| self.variant.wide_bases_in_memory);
            let fields = body.def.fields.iter().filter(|field| !field.is_unnamed_bit_field());
            let merges = is_union && self.variant.wide_unions_merge;
            let sized = |ty| if merges { record.ty } else { ty };
            let mut held = bases.map(|(base, _)| types.record(base).ty).chain(fields.map(|f| f.ty));
            if let Some(ty) = held.find(|&ty| self.breaks_wide_limit(record, sized(ty))) {
                let lone_vector = matches!(types.plain_kind(ty), Kind::Vector { .. })
                    && types.size(ty) * 8 == record.size_bits;
                let too_wide = lone_vector && record.size_bits > self.variant.vector_size * 8;
                let rule = if too_wide {
                    Rule::VectorTooWide(self.variant.vector_size)
                } else {
                    Rule::TooLarge
                };
                return self.refuse(rule, record, Classes::NONE);
            }
        }
        let mut classes = Classes::NONE;
        self.record(Rule::Start, record, classes, classes);
        for (base, offset) in body.bases() {
            let part = self.part(types.record(base).ty, record.offset_bits + offset * 8);
            classes = self.member(Access::Base(base), |walker| walker.merge(part, classes))?;
        }
        for (index, (field, offset_bits)) in body.fields().enumerate() {
            let part = self.part(field.ty, record.offset_bits + offset_bits);
            classes = self.member(Access::Field(id, index), |walker| match field.bit_width {
                Some(width) => walker.bit_field(
                    Part { size_bits: width.into(), ..part },
                    field.name.is_some(),
                    classes,
                ),
                None => walker.field(part, classes),
            })?;
        }
        Ok(classes)
    }

    pub(super) fn member<T>(&mut self, access: Access, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(access);
        let outcome = visit(self);
        self.path.pop();
        outcome
    }

    fn field(&mut self, part: Part, before: Classes) -> Outcome {
        let align = self.types.natural_align(part.ty);
        if !part.offset_bits.is_multiple_of(align * 8) {
            return self.refuse(Rule::Unaligned(align), part, before);
        }
        self.merge(part, before)
    }

    fn bit_field(&mut self, part: Part, named: bool, before: Classes) -> Outcome {
        if !named {
            self.record(Rule::UnnamedBitField, part, before, before);
            return Ok(before);
        }
        let own = Classes::covering(Class::Integer, part.offset_bits, part.size_bits);
        self.merge_classes(part, own, before)
    }

    fn merge(&mut self, part: Part, before: Classes) -> Outcome {
        let own = self.classify(part)?;
        self.merge_classes(part, own, before)
    }

    fn merge_classes(&mut self, part: Part, own: Classes, before: Classes) -> Outcome {
        let after = before.merge(own);
        self.contested |=
            before.low.merge(own.low).1 == 'd' || before.high.merge(own.high).1 == 'd';
        self.record(Rule::Merge(own), part, before, after);
        if after.in_memory() {
            self.record(Rule::PartlyMemory, part, after, Classes::MEMORY);
            return Err(Rule::X87Conflict);
        }
        Ok(after)
    }

    /// Rule 5, the post-merge clean-up.
    fn clean_up(&mut self, part: Part, classes: Classes) -> Outcome {
        let Classes { low, high } = classes;
        if high == Class::X87Up && low != Class::X87 && self.variant.lone_x87up_in_memory {
            return self.refuse(Rule::LoneX87Up, part, classes);
        }
        if part.size_bits > 128 && classes != Classes::VECTOR {
            return self.refuse(Rule::TooLarge, part, classes);
        }
        if high == Class::SseUp && low != Class::Sse {
            let after = Classes::new(low, Class::Sse);
            self.record(Rule::LoneSseUp, part, classes, after);
            return Ok(after);
        }
        Ok(classes)
    }
}
