//! The classes, and how they merge.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    NoClass,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    ComplexX87,
    Memory,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoClass => "NO_CLASS",
            Self::Integer => "INTEGER",
            Self::Sse => "SSE",
            Self::SseUp => "SSEUP",
            Self::X87 => "X87",
            Self::X87Up => "X87UP",
            Self::ComplexX87 => "COMPLEX_X87",
            Self::Memory => "MEMORY",
        }
    }

    /// The class of an eightbyte that holds both, and the clause of rule 4 that says so.
    pub fn merge(self, other: Self) -> (Self, char) {
        use Class::*;
        match (self, other) {
            _ if self == other => (self, 'a'),
            (NoClass, class) | (class, NoClass) => (class, 'b'),
            (Memory, _) | (_, Memory) => (Memory, 'c'),
            (Integer, _) | (_, Integer) => (Integer, 'd'),
            (X87 | X87Up | ComplexX87, _) | (_, X87 | X87Up | ComplexX87) => (Memory, 'e'),
            _ => (Sse, 'f'),
        }
    }
}

/// The classes of a value's first eightbyte and of the rest.
///
/// Two are enough: past two eightbytes a value is SSE followed by SSEUP, or else MEMORY (rule 5c).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classes {
    pub low: Class,
    pub high: Class,
}

impl Classes {
    pub const NONE: Self = Self::new(Class::NoClass, Class::NoClass);
    pub const MEMORY: Self = Self::new(Class::Memory, Class::NoClass);
    pub const VECTOR: Self = Self::new(Class::Sse, Class::SseUp);

    pub const fn new(low: Class, high: Class) -> Self {
        Self { low, high }
    }

    /// `class` in each eightbyte that these bits touch.
    pub(super) fn covering(class: Class, offset_bits: u64, size_bits: u64) -> Self {
        let unless = |untouched| if untouched { Class::NoClass } else { class };
        Self::new(unless(offset_bits >= 64), unless(offset_bits + size_bits <= 64))
    }

    pub(super) fn merge(self, other: Self) -> Self {
        Self::new(self.low.merge(other.low).0, self.high.merge(other.high).0)
    }

    pub fn in_memory(self) -> bool {
        self.low == Class::Memory || self.high == Class::Memory
    }

    /// One class for each eightbyte of a value of this size; just one for MEMORY and COMPLEX_X87.
    pub fn eightbytes(self, size: u64) -> impl Iterator<Item = Class> {
        let whole = self == Self::MEMORY || self.low == Class::ComplexX87;
        let count = if whole { 1 } else { size.div_ceil(8).min(8) };
        (0..count).map(move |index| if index == 0 { self.low } else { self.high })
    }
}
