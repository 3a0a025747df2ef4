//! Chooses the convention for a function, and takes its values through it.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::{
    Arch, Bank, Compiler, Convention, Kind, LayoutError, Passing, Placement, Plan, Reasoning,
    Reasons, Signature, Target, TypeId, Types, Unplaceable, ValuePlan, WireSignature, aarch64, arm,
    ppc64, riscv, s390x, sysv64, wasm, win64, x86,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Layout(LayoutError),
    /// The convention has no answer for the type, for this reason.
    NotModelled(&'static str),
}

/// A value that cannot be classified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unclassifiable {
    /// The parameter's index; absent for the result.
    pub param: Option<usize>,
    pub ty: TypeId,
    pub cause: Cause,
}

impl fmt::Display for Unclassifiable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.param {
            Some(index) => write!(f, "parameter {}: ", index + 1)?,
            None => f.write_str("the result: ")?,
        }
        match self.cause {
            Cause::Layout(cause) => cause.fmt(f),
            Cause::NotModelled(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Unclassifiable {}

/// A plan with the reasoning that led to it.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub plan: Plan,
    pub result: Reasoning,
    pub params: Vec<Reasoning>,
}

/// What a convention's module provides.
pub(crate) struct Abi {
    pub classify: fn(Call<'_>) -> Result<Explanation, Unclassifiable>,
    pub place: fn(&Target, &WireSignature) -> Result<Placement, Unplaceable>,
    pub banks: fn(&Target, Convention) -> &'static [Bank],
}

/// Absent for a target whose registers are not modelled.
fn abi(target: &Target, convention: Convention) -> Option<&'static Abi> {
    Some(match target.arch {
        Arch::X86_64 if target.uses_sysv64(convention) => &sysv64::ABI,
        _ if cfg!(feature = "lean") => return None,
        Arch::X86_64 => &win64::ABI,
        Arch::X86 => &x86::ABI,
        Arch::AArch64 => &aarch64::ABI,
        Arch::Arm => &arm::ABI,
        Arch::RiscV32 | Arch::RiscV64 | Arch::LoongArch64 => &riscv::ABI,
        Arch::PowerPc64 => &ppc64::ABI,
        Arch::S390x => &s390x::ABI,
        Arch::Wasm32 => &wasm::ABI,
        Arch::Igc => return None,
    })
}

const NO_REGISTERS: &str = "no register assignment is modelled for this target";

/// One signature to classify. Each of its types has a layout, or is `void`.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub types: &'a Types,
    pub target: &'a Target,
    pub signature: &'a Signature,
    pub wants_reasons: bool,
}

/// A value's plan, or why the convention has none.
pub(crate) type Planned = Result<ValuePlan, &'static str>;

/// A convention at work on one signature: the result first, then each argument. It never sees `void`.
pub(crate) trait Classify {
    fn result(&mut self, ty: TypeId, why: &mut Reasons) -> Planned;
    fn argument(&mut self, index: usize, ty: TypeId, why: &mut Reasons) -> Planned;
}

impl Call<'_> {
    /// A plan with the signature's own convention, and the sret pointer first.
    pub(crate) fn plan(self, result: ValuePlan, params: Vec<ValuePlan>) -> Plan {
        let &Signature { variadic, fixed, convention, .. } = self.signature;
        Plan { variadic, fixed, convention, ..Plan::new(result, params) }
    }

    /// Like [`Self::run`], where clang calls a function that has no prototype as it calls one that
    /// has. With no arguments, the plan keeps the ellipsis that clang declares it with.
    pub(crate) fn run_as_prototyped(
        self,
        convention: &mut dyn Classify,
    ) -> Result<Explanation, Unclassifiable> {
        let mut explanation = self.run(convention)?;
        explanation.plan.variadic &=
            !self.signature.is_unprototyped || self.signature.params.is_empty();
        Ok(explanation)
    }

    pub(crate) fn run(self, convention: &mut dyn Classify) -> Result<Explanation, Unclassifiable> {
        let mut classify = |param, ty| {
            let mut why = Reasons::new(self.wants_reasons);
            let planned = match param {
                _ if self.types.plain_kind(ty) == Kind::Void => Ok(Passing::Ignore.into()),
                None => convention.result(ty, &mut why),
                Some(index) => convention.argument(index, ty, &mut why),
            };
            let refusal = |cause| Unclassifiable { param, ty, cause: Cause::NotModelled(cause) };
            Ok((planned.map_err(refusal)?, Reasoning::Rules(why)))
        };
        let (result, result_reasoning) = classify(None, self.signature.result)?;
        let params = self.signature.params.iter().enumerate();
        let (params, reasonings) =
            params.map(|(index, &ty)| classify(Some(index), ty)).collect::<Result<_, _>>()?;
        Ok(Explanation {
            plan: self.plan(result, params),
            result: result_reasoning,
            params: reasonings,
        })
    }
}

/// Turns signatures into plans. It remembers each type's classes, so keep it for many signatures.
pub struct Classifier<'a> {
    types: &'a Types,
    target: Target,
    sysv64: sysv64::Planner<'a>,
    /// By signature and whether steps were asked for, where a value has [`MANY_MEMBERS`].
    known: FxHashMap<(Signature, bool), Result<Explanation, Unclassifiable>>,
}

/// A record with this many members takes longer to walk than its signature takes to look up.
const MANY_MEMBERS: usize = 256;

impl<'a> Classifier<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self::with_target(types, types.target())
    }

    /// For a function with features of its own. Layout still comes from `types`.
    pub fn with_target(types: &'a Types, target: &Target) -> Self {
        let sysv64 = sysv64::Planner::new(types, target);
        Self { types, target: target.clone(), sysv64, known: FxHashMap::default() }
    }

    /// # Errors
    /// A value's type has no layout, the convention has no answer for it, or no IR follows the answer.
    pub fn plan(&mut self, signature: &Signature) -> Result<Plan, Unclassifiable> {
        let plan = self.explain(signature, false)?.plan;
        match sysv64::beyond_llvm(&self.target, &plan) {
            Some((index, cause)) => Err(Unclassifiable {
                param: Some(index),
                ty: signature.params[index],
                cause: Cause::NotModelled(cause),
            }),
            None => Ok(plan),
        }
    }

    /// The plan with, on request, every step that led to it.
    ///
    /// # Errors
    /// A value's type has no layout, or the convention has no answer for it.
    pub fn explain(
        &mut self,
        signature: &Signature,
        steps: bool,
    ) -> Result<Explanation, Unclassifiable> {
        let is_wide =
            |&ty: &TypeId| self.types.body(ty).is_some_and(|it| it.def.fields.len() > MANY_MEMBERS);
        if !signature.params.iter().chain([&signature.result]).any(is_wide) {
            return self.classify(signature, steps);
        }
        let key = (signature.clone(), steps);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let found = self.classify(signature, steps);
        self.known.entry(key).or_insert(found).clone()
    }

    fn classify(
        &mut self,
        signature: &Signature,
        steps: bool,
    ) -> Result<Explanation, Unclassifiable> {
        let (types, target) = (self.types, &self.target);
        let params = signature.params.iter().enumerate().map(|(index, &ty)| (Some(index), ty));
        for (param, ty) in [(None, signature.result)].into_iter().chain(params) {
            if let (Err(cause), false) = (types.layout(ty), types.plain_kind(ty) == Kind::Void) {
                return Err(Unclassifiable { param, ty, cause: Cause::Layout(cause) });
            }
            if let Some(cause) = types.unsound_in_calls(ty, signature.convention) {
                return Err(Unclassifiable { param, ty, cause: Cause::NotModelled(cause) });
            }
        }
        let call = Call { types, target, signature, wants_reasons: steps };
        if target.uses_sysv64(signature.convention) {
            return self.sysv64.explain(call);
        }
        let refusal = |cause| Unclassifiable {
            param: None,
            ty: signature.result,
            cause: Cause::NotModelled(cause),
        };
        if target.compiler == Compiler::Gcc {
            return Err(refusal("GCC is modelled for x86-64 System V alone"));
        }
        (abi(target, signature.convention).ok_or(refusal(NO_REGISTERS))?.classify)(call)
    }
}

/// Assigns registers and stack offsets, as LLVM 22's code generator does.
///
/// # Errors
/// The target lacks the convention or the registers for a type, or LLVM scatters a type bit by bit.
pub fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let convention = signature.convention;
    if !target.has_convention(convention) {
        return Err(Unplaceable(format!(
            "`{}` is not modelled for this target",
            convention.keyword()
        )));
    }
    let abi = abi(target, convention).ok_or_else(|| Unplaceable(NO_REGISTERS.to_owned()))?;
    (abi.place)(target, signature)
}

/// The convention's argument registers.
pub fn register_banks(target: &Target, convention: Convention) -> &'static [Bank] {
    abi(target, convention).map_or(&[], |abi| (abi.banks)(target, convention))
}
