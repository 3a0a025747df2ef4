//! Chooses the convention for a target.

use std::fmt;

use crate::{
    Arch, Bank, LayoutError, Placement, Plan, Signature, Target, TypeId, Types, Unplaceable,
    WireSignature, sysv64,
};

/// A value whose type has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unclassifiable {
    /// The parameter's index; absent for the result.
    pub param: Option<usize>,
    pub ty: TypeId,
    pub cause: LayoutError,
}

impl fmt::Display for Unclassifiable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.param {
            Some(index) => write!(f, "parameter {}: {}", index + 1, self.cause),
            None => write!(f, "the result: {}", self.cause),
        }
    }
}

impl std::error::Error for Unclassifiable {}

/// A plan with the reasoning that led to it.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub plan: Plan,
    pub result: sysv64::Reasoning,
    pub params: Vec<sysv64::Reasoning>,
}

/// Turns signatures into plans. It remembers each type's classes, so keep it for many signatures.
pub struct Classifier<'a> {
    convention: sysv64::Planner<'a>,
}

impl<'a> Classifier<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self::with_target(types, types.target())
    }

    /// For a function with features of its own. Layout still comes from `types`.
    pub fn with_target(types: &'a Types, target: &Target) -> Self {
        match target.arch {
            Arch::X86_64 => Self { convention: sysv64::Planner::new(types, target) },
        }
    }

    /// # Errors
    /// A value's type has no layout.
    pub fn plan(&mut self, signature: &Signature) -> Result<Plan, Unclassifiable> {
        Ok(self.explain(signature, false)?.plan)
    }

    /// The plan with each value's classes and deciding rule, and on request every step.
    ///
    /// # Errors
    /// A value's type has no layout.
    pub fn explain(
        &mut self,
        signature: &Signature,
        steps: bool,
    ) -> Result<Explanation, Unclassifiable> {
        self.convention.explain(signature, steps)
    }
}

/// Assigns registers and stack offsets, as LLVM 22's code generator does for the C convention.
///
/// # Errors
/// The target lacks the registers for a type, or LLVM scatters a type bit by bit.
pub fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    match target.arch {
        Arch::X86_64 => sysv64::place(target, signature),
    }
}

/// The target's argument registers.
pub fn register_banks(target: &Target) -> &'static [Bank] {
    match target.arch {
        Arch::X86_64 => &sysv64::BANKS,
    }
}
