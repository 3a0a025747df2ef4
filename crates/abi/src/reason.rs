//! Why a value travels as it does, as data that a convention records while it decides.

use std::ops::Range;

use crate::{TypeId, sysv64};

/// One rule of a convention.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// A clause with no capital and no full stop, which "so it travels in …" can follow. `{0}`,
    /// `{1}` and `{2}` stand for a reason's numbers and `{type}` for its type. `{0 byte}` is
    /// "1 byte" or "8 bytes". Code stands between backticks.
    pub text: &'static str,
    /// The document and its section.
    pub source: &'static str,
}

/// One use of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub rule: &'static Rule,
    pub numbers: [u64; 3],
    pub ty: Option<TypeId>,
    /// The part of the value that it is about, if not all.
    pub bits: Option<Range<u64>>,
}

impl Rule {
    pub const fn new(text: &'static str, source: &'static str) -> Self {
        Self { text, source }
    }

    /// With up to three numbers.
    pub fn with(&'static self, numbers: &[u64]) -> Reason {
        let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
        Reason { rule: self, numbers: [number(0), number(1), number(2)], ty: None, bits: None }
    }
}

impl From<&'static Rule> for Reason {
    fn from(rule: &'static Rule) -> Self {
        rule.with(&[])
    }
}

impl Reason {
    pub fn of(self, ty: TypeId) -> Self {
        Self { ty: Some(ty), ..self }
    }

    pub fn at(self, bits: Range<u64>) -> Self {
        Self { bits: Some(bits), ..self }
    }
}

/// The reasons for one value, in order. The last settles the matter. None are kept unless asked for.
#[derive(Clone, Debug, Default)]
pub struct Reasons(Option<Vec<Reason>>);

impl Reasons {
    pub fn new(are_wanted: bool) -> Self {
        Self(are_wanted.then(Vec::new))
    }

    pub fn note(&mut self, reason: impl Into<Reason>) {
        if let Some(reasons) = &mut self.0 {
            reasons.push(reason.into());
        }
    }

    pub fn as_slice(&self) -> &[Reason] {
        self.0.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub enum Reasoning {
    /// x86-64 System V, whose steps have classes.
    Eightbytes(sysv64::Reasoning),
    Rules(Reasons),
}
