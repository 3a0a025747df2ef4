//! Finds the C signature of a function or a call, and asks the convention for its plan.

mod extensions;
mod fit;

use std::borrow::Cow;

use eightbyte_abi::{
    Callee, Classifier, Convention, FloatAbi, Names, Passing, Plan, Role, Signature, Symbol,
    Target, TypeId, Types, Unclassifiable, ValuePlan,
};
use eightbyte_report::Diagnostic;

use self::extensions::{keep_written_extension, signed_below};
use crate::export::written_sret;
use crate::function::FunctionKind;
use crate::module::Module;
use crate::slot_at;
use crate::syntax::{Flag, Type};
use crate::vocabulary::Value;

/// A C function that IR may define, declare or call.
#[derive(Clone, Debug)]
pub struct Prototype {
    pub symbol: String,
    /// Among the names of the header's types.
    pub param_names: Vec<Option<Symbol>>,
    pub signature: Signature,
    /// Present if the function has features of its own.
    pub target: Option<Target>,
}

/// What IR cannot say: signedness, unions, bit-fields, `_Complex` and over-alignment.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub types: &'a Types,
    pub prototypes: &'a [Prototype],
}

/// Plans the functions of one module.
pub struct Planner<'a> {
    module: &'a Module,
    /// The target that the header, if there is one, was read for.
    header_target: Option<&'a Target>,
    types: Cow<'a, Types>,
    /// By function. Empty if there is no header.
    prototypes: Vec<Option<&'a Prototype>>,
    /// The C type of each named IR type, where the prototypes agree on one. It holds for callbacks
    /// and indirect calls too, or they would not match the functions that they stand in for.
    named: Vec<Option<Option<TypeId>>>,
    /// Integers of fewer bits than this are extended by their signedness, which IR does not have.
    signed_below: u32,
    /// The last one that was used, and its target. It remembers the classes of types.
    classifier: Option<(&'a Target, Classifier<'a>)>,
}

/// A function or a call, to be planned.
pub(crate) struct Subject<'a> {
    /// The result, and then the operands.
    pub values: &'a [Value],
    pub fixed: Option<u32>,
    /// As it is written.
    pub convention: Convention,
    /// The function that it is or calls; for an indirect call, the one that it is in.
    pub function: usize,
    /// Whether that function's prototype speaks for it.
    pub has_prototype: bool,
}

impl<'a> Planner<'a> {
    pub fn new(module: &'a Module, header: Option<&Header<'a>>) -> Self {
        let mut planner = Self {
            module,
            header_target: header.map(|header| header.types.target()),
            types: Cow::Borrowed(header.map_or(module.types(), |header| header.types)),
            prototypes: header
                .map_or(Vec::new(), |header| match_prototypes(module, header.prototypes)),
            named: Vec::new(),
            signed_below: signed_below(module.types()),
            classifier: None,
        };
        if header.is_some() && !module.is_stubs {
            (0..module.tree.functions.len()).for_each(|function| planner.learn_names(function));
        }
        planner
    }

    /// The types of [`Self::signature`], which may add to them.
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// The header's prototype for a function.
    pub fn prototype(&self, function: usize) -> Option<&'a Prototype> {
        self.prototypes.get(function).copied().flatten()
    }

    /// The target that a function is classified for. Features that come from a prototype's
    /// `target` attribute do not count: clang gives those to the back end alone.
    pub fn target(&self, function: usize) -> &'a Target {
        let has_attribute =
            self.prototype(function).is_some_and(|prototype| prototype.target.is_some());
        self.header_target.filter(|_| has_attribute).unwrap_or(self.module.target_of(function))
    }

    /// Like [`crate::Function::naive`], with the header's types where it has them.
    ///
    /// # Errors
    /// As for [`Self::plan`].
    pub fn signature(&mut self, function: usize) -> Result<Signature, Diagnostic> {
        self.with_function(function, |this, subject| Ok(this.describe(subject)?.0))
    }

    /// The plan that [`crate::lower`] applies to a function, with one passing for each of its IR
    /// parameters. One written `sret`, `byval` or `byref` has that passing, and one written `nest`
    /// is `Ignore`; the rewriter leaves them alone.
    ///
    /// # Errors
    /// A type cannot be passed by value, or the prototype does not fit the function.
    pub fn plan(&mut self, function: usize) -> Result<Plan, Diagnostic> {
        self.module.functions()[function].written.as_ref().map_err(Clone::clone)?;
        self.with_function(function, |this, subject| Ok(this.plan_subject(subject)?.1))
    }

    pub(crate) fn has_header(&self) -> bool {
        self.header_target.is_some()
    }

    pub(crate) fn has_non_trivial_result(&self, function: usize) -> bool {
        self.prototype(function)
            .is_some_and(|own| is_non_trivial(&self.types, own.signature.result))
    }

    fn with_function<T>(
        &mut self,
        function: usize,
        work: impl FnOnce(&mut Self, &Subject) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let head = self.module.head(function);
        let values: Vec<_> = Value::all(&self.module.tree, head).collect();
        self.module.setup_error.clone().map_or(Ok(()), Err)?;
        for value in values.iter().filter(|value| !value.takes_no_register()) {
            self.module.vocabulary.known_c_type(value)?;
        }
        let (fixed, convention) = (head.fixed, self.module.convention(head).unwrap_or_default());
        work(self, &Subject { values: &values, fixed, convention, function, has_prototype: true })
    }

    fn learn_names(&mut self, function: usize) {
        let module = self.module;
        let pairs = self.with_function(function, |this, subject| {
            Ok(subject
                .values
                .iter()
                .map(|value| value.ty)
                .zip(this.stated_types(subject)?)
                .collect::<Vec<_>>())
        });
        for (ty, stated) in pairs.into_iter().flatten() {
            if let (Type::Named(_), Some(stated)) = (module.vocabulary.shapes.types.get(ty), stated)
            {
                let plain = Some(self.types.plain(stated));
                let known = slot_at(&mut self.named, ty.index()).get_or_insert(plain);
                *known = known.filter(|_| *known == plain);
            }
        }
    }

    /// For each value, the type that the prototype gives it.
    fn stated_types(&self, subject: &Subject) -> Result<Vec<Option<TypeId>>, Diagnostic> {
        let mut stated = vec![None; subject.values.len()];
        let Some(prototype) = self.prototype(subject.function).filter(|_| subject.has_prototype)
        else {
            return Ok(stated);
        };
        let Signature { result, params, variadic, .. } = &prototype.signature;
        let named =
            &subject.values[..subject.fixed.map_or(stated.len(), |fixed| fixed as usize + 1)];
        let sret = named.iter().position(|value| value.attributes.has(Flag::Sret));
        let is_param =
            |index: &usize| Some(*index) != sret && !named[*index].is_outside_signature();
        let positions: Vec<_> = (1..named.len()).filter(is_param).collect();
        // `f()` says nothing about the parameters.
        let is_unprototyped = *variadic && params.is_empty();
        if !is_unprototyped
            && (positions.len(), subject.fixed.is_some()) != (params.len(), *variadic)
        {
            let list =
                |count, variadic| format!("{count}{}", if variadic { " and `...`" } else { "" });
            let (here, there) =
                (list(positions.len(), subject.fixed.is_some()), list(params.len(), *variadic));
            let message = format!(
                "the parameters of `{}` number {here} here, but {there} in the header",
                self.module.name(subject.function)
            );
            return Err(Diagnostic::error(self.module.head(subject.function).name, message));
        }
        for (position, &ty) in
            std::iter::once((sret.unwrap_or(0), result)).chain(positions.into_iter().zip(params))
        {
            self.check_fit(&subject.values[position], ty)?;
            stated[position] = Some(ty);
        }
        Ok(stated)
    }

    fn plain_type(&mut self, value: &Value) -> Result<TypeId, Diagnostic> {
        let vocabulary = &self.module.vocabulary;
        let naive = vocabulary.known_c_type(value)?;
        if self.header_target.is_none() {
            return Ok(naive);
        }
        match (self.named.get(value.ty.index()), vocabulary.shapes.answer(value.ty)) {
            (Some(Some(Some(named))), _) => Ok(*named),
            (_, Ok((wire, _))) => (self.types.to_mut().value_from_wire(&wire))
                .map_err(|cause| vocabulary.refusal(value.ty, value, &cause.to_string())),
            (_, Err(_)) => Ok(self.types.void()),
        }
    }

    fn describe(
        &mut self,
        subject: &Subject,
    ) -> Result<(Signature, Vec<Option<TypeId>>), Diagnostic> {
        let stated = self.stated_types(subject)?;
        let mut types = Vec::with_capacity(stated.len());
        for (value, stated) in subject.values.iter().zip(&stated) {
            types.push(match stated {
                Some(ty) if !value.attributes.has(Flag::Sret) => *ty,
                None if value.takes_no_register() => self.types.void(),
                _ => self.plain_type(value)?,
            });
        }
        let result = types.remove(0);
        let fixed = subject.fixed.map_or(types.len(), |fixed| fixed as usize);
        let (variadic, convention) = (subject.fixed.is_some(), subject.convention);
        let mut signature =
            Signature { variadic, fixed, convention, ..Signature::new(result, types) };
        if let Some(own) = self.prototype(subject.function).filter(|_| subject.has_prototype) {
            (signature.regparm, signature.callee) = (own.signature.regparm, own.signature.callee);
            signature.is_unprototyped =
                own.signature.is_unprototyped && variadic && signature.params.is_empty();
            signature.convention = self.agreed_convention(subject, own.signature.convention)?;
        }
        Ok((signature, stated))
    }

    /// The header's convention goes where the module has none.
    fn agreed_convention(
        &self,
        subject: &Subject,
        stated: Convention,
    ) -> Result<Convention, Diagnostic> {
        let usual = match self.module.target().float_abi {
            FloatAbi::Soft => Convention::Aapcs,
            _ => Convention::AapcsVfp,
        };
        match subject.convention {
            Convention::C => Ok(stated),
            written if written == stated || (written, stated) == (usual, Convention::C) => {
                Ok(written)
            }
            written => {
                let (name, here, there) =
                    (self.module.name(subject.function), written.keyword(), stated.attribute());
                let message = format!("`{name}` is `{here}` here, but `{there}` in the header");
                Err(Diagnostic::error(self.module.head(subject.function).name, message))
            }
        }
    }

    pub(crate) fn plan_subject(
        &mut self,
        subject: &Subject,
    ) -> Result<(Signature, Plan), Diagnostic> {
        let (signature, stated) = self.describe(subject)?;
        let own = self.module.target_of(subject.function);
        let target = if subject.has_prototype { self.target(subject.function) } else { own };
        let classify = |this: &mut Self, signature: &Signature| {
            this.classify(signature, target).map_err(|error| {
                Diagnostic::error(
                    subject.values[error.param.map_or(0, |i| i + 1)].span,
                    error.to_string(),
                )
            })
        };
        let mut plan = classify(self, &signature)?;
        if let Some(sret) = written_sret(subject.values) {
            let result = stated[sret].or_else(|| self.pointee_type(&subject.values[sret]));
            let is_special =
                plan.params[sret - 1].attributes.in_reg || signature.callee != Callee::Free;
            if let Some(result) = result.filter(|_| is_special || stated[sret].is_some()) {
                let mut returning = Signature { result, ..signature.clone() };
                returning.params.remove(sret - 1);
                returning.fixed = returning.fixed.saturating_sub(1);
                plan_around_sret(
                    &mut plan,
                    sret - 1,
                    classify(self, &returning)?,
                    stated[sret].is_some(),
                );
            }
        }
        let plans = std::iter::once(&mut plan.result).chain(&mut plan.params);
        for ((planned, value), stated) in plans.zip(subject.values).zip(stated) {
            self.heed_attributes(planned, value, stated.is_some())?;
        }
        Ok((signature, plan))
    }

    fn classify(
        &mut self,
        signature: &Signature,
        target: &'a Target,
    ) -> Result<Plan, Unclassifiable> {
        let Cow::Borrowed(types) = self.types else {
            return Classifier::with_target(&self.types, target).plan(signature);
        };
        self.classifier.take_if(|(last, _)| !std::ptr::eq(*last, target));
        let new = || (target, Classifier::with_target(types, target));
        self.classifier.get_or_insert_with(new).1.plan(signature)
    }

    fn heed_attributes(
        &self,
        planned: &mut ValuePlan,
        value: &Value,
        is_stated: bool,
    ) -> Result<(), Diagnostic> {
        if !is_stated {
            keep_written_extension(&mut planned.passing, value, self.signed_below);
        }
        let (written, new) = (value.attributes.on_wire(), &mut planned.attributes);
        new.in_reg |= written.in_reg && keeps_in_reg(&planned.passing);
        new.in_reg &= !value.attributes.has(Flag::Byref);
        new.align_stack = new.align_stack.or(written.align_stack);
        // Where the role names a type with no size, the registers are counted rightly already.
        if value.has_role()
            && let Ok(role) = self.module.vocabulary.role(value)
            && role != Role::Plain
        {
            planned.passing = written_passing(role, value, is_stated.then_some(&planned.passing))?;
        }
        Ok(())
    }

    fn pointee_type(&self, value: &Value) -> Option<TypeId> {
        let pointee = Value { ty: value.attributes.pointee?, ..*value };
        self.module.vocabulary.known_c_type(&pointee).ok().filter(|_| !self.has_header())
    }
}

/// An sret pointer may have rules of its own, so a written one travels as it does in `returning`,
/// the plan for the function that returns its pointee. A header's word stands even if that differs.
fn plan_around_sret(plan: &mut Plan, param: usize, returning: Plan, is_stated: bool) {
    if is_stated || matches!(returning.result.passing, Passing::Sret { .. }) {
        plan.params = returning.params;
        plan.params.insert(param, returning.result);
    }
}

fn keeps_in_reg(passing: &Passing) -> bool {
    !matches!(passing, Passing::Sret { .. } | Passing::Byval { .. } | Passing::Byref { .. })
}

pub(crate) fn is_non_trivial(types: &Types, ty: TypeId) -> bool {
    types.body(ty).is_some_and(|body| body.non_trivial_for_calls)
}

/// For each function, the first prototype with its symbol.
fn match_prototypes<'a>(module: &Module, all: &'a [Prototype]) -> Vec<Option<&'a Prototype>> {
    let (mut symbols, mut firsts) = (Names::default(), Vec::new());
    for prototype in all {
        if symbols.intern(symbol(&prototype.symbol)).0 as usize == firsts.len() {
            firsts.push(prototype);
        }
    }
    let found = (0..module.tree.functions.len()).map(|function| {
        symbols
            .find(symbol(module.name(function)))
            .filter(|_| *module.kind(function) == FunctionKind::C)
    });
    found.map(|symbol| Some(firsts[symbol?.0 as usize])).collect()
}

/// A name without what LLVM would add by itself: a leading `\01` tells it that this is there.
pub(crate) fn symbol(name: &str) -> &str {
    let Some(name) = name.strip_prefix('\u{1}') else { return name };
    let decorated = name.strip_prefix(['_', '@']).and_then(|name| name.rsplit_once('@'));
    decorated.filter(|(_, bytes)| bytes.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

/// The passing that a role spells out.
pub(crate) fn role_passing(role: Role) -> Passing {
    match role {
        Role::Sret { ty, align } => Passing::Sret { ty, align },
        Role::Byval { ty, align } => Passing::Byval { ty, align },
        Role::Byref { ty, align } => Passing::Byref { ty, align, in_place: false },
        Role::Plain | Role::Nest | Role::InAlloca { .. } | Role::Other(_) => Passing::Ignore,
    }
}

/// The passing of a value that is written with a role. A prototype's has to agree with it.
fn written_passing(
    role: Role,
    value: &Value,
    stated: Option<&Passing>,
) -> Result<Passing, Diagnostic> {
    let (name, passing) = (role.typed_attribute().unwrap_or_default(), role_passing(role));
    if stated
        .is_none_or(|stated| std::mem::discriminant(stated) == std::mem::discriminant(&passing))
    {
        return Ok(passing);
    }
    let message =
        format!("this is written `{name}`, but that is not how the header's type travels");
    Err(Diagnostic::error(value.span, message)
        .with_help("write it as a plain value, and it will be lowered"))
}
