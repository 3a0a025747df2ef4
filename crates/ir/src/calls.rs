//! What each call of a module names, and by which convention.

use eightbyte_abi::{Convention, Target, WireSignature};
use eightbyte_report::{Diagnostic, Span};

use crate::module::Module;
use crate::syntax::Head;
use crate::vocabulary::Value;

/// What a call names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// An intrinsic or inline assembly.
    BuiltIn,
    /// A function of the call's own type and convention.
    Exact(u32),
    /// A function of another type or convention.
    Mismatched(u32),
    Indirect,
}

impl Callee {
    pub fn function(self) -> Option<u32> {
        match self {
            Self::Exact(function) | Self::Mismatched(function) => Some(function),
            Self::BuiltIn | Self::Indirect => None,
        }
    }
}

/// A `call` or an `invoke` of a global by its name.
#[derive(Clone, Debug)]
pub struct CallSite {
    pub callee: String,
    /// An index into [`Module::functions`].
    pub caller: usize,
    /// The callee's name.
    pub span: Span,
    /// As it is written, unless it is `ccc`.
    pub convention: Option<String>,
    /// Every operand, with the call's own attributes only.
    pub written: Result<WireSignature, Diagnostic>,
    /// With an ellipsis: how many operands come before it.
    pub fixed: Option<u32>,
}

/// The convention that a function or a call is written with, unless it is one such as `fastcc`,
/// which C on this target does not have.
pub(crate) fn convention_of(text: &str, head: &Head, target: &Target) -> Option<Convention> {
    let Some(keyword) = head.convention else { return Some(Convention::C) };
    let convention = Convention::from_keyword(&text[keyword.range()])?;
    target.has_convention(convention).then(|| convention.on(target))
}

impl Module {
    pub(crate) fn convention(&self, head: &Head) -> Option<Convention> {
        convention_of(&self.text, head, self.target())
    }

    /// The keyword of a function's or a call's convention. Empty for `ccc`.
    pub(crate) fn keyword(&self, head: &Head) -> &str {
        &self.text[head.convention.unwrap_or_default().range()]
    }

    pub(crate) fn has_same_keyword(&self, a: &Head, b: &Head) -> bool {
        a.convention.or(b.convention).is_none() || self.keyword(a) == self.keyword(b)
    }

    pub(crate) fn has_same_convention(&self, a: &Head, b: &Head) -> bool {
        self.has_same_keyword(a, b)
            || self.convention(a).is_some_and(|own| self.convention(b) == Some(own))
    }

    /// The calls of named globals other than intrinsics, declared here or not.
    pub fn call_sites(&self) -> impl Iterator<Item = CallSite> {
        let calls = self.tree.functions.iter().enumerate().flat_map(|(caller, function)| {
            function.calls.clone().map(move |call| (caller, call as usize))
        });
        calls.filter(|&(_, call)| self.callees[call] != Callee::BuiltIn).filter_map(
            |(caller, call)| {
                let head = &self.tree.calls[call].head;
                let values: Vec<_> = Value::all(&self.tree, head).collect();
                Some(CallSite {
                    callee: self.name_at(head.name)?.into_owned(),
                    caller,
                    span: head.name,
                    convention: head.convention.map(|_| self.keyword(head).to_owned()),
                    written: self.vocabulary.written(&self.text, &values, head),
                    fixed: head.fixed,
                })
            },
        )
    }

    /// Also tells whether a call names a global that the module does not have.
    pub(crate) fn resolve_calls(&mut self) -> bool {
        let mut has_unknown_callee = false;
        let callees = self.tree.calls.iter().map(|call| {
            let (name, spelling) =
                (self.name_at(call.head.name), &self.text[call.head.name.range()]);
            let is_intrinsic = name.as_ref().is_some_and(|name| name.starts_with("llvm."));
            if is_intrinsic || spelling.starts_with("asm") {
                return Callee::BuiltIn;
            }
            let function = name.as_ref().and_then(|name| self.function(name));
            has_unknown_callee |=
                function.is_none() && name.is_some_and(|name| !self.has_global(&name));
            function.map_or(Callee::Indirect, |function| self.callee(&call.head, function))
        });
        self.callees = callees.collect();
        for (call, callee) in self.tree.calls.iter().zip(&self.callees) {
            if *callee != Callee::BuiltIn {
                self.vocabulary.learn(&self.tree, &call.head);
            }
        }
        for &(ty, _) in &self.tree.va_args {
            self.vocabulary.c_type(ty).ok();
        }
        has_unknown_callee
    }

    fn callee(&self, call: &Head, function: usize) -> Callee {
        let head = &self.tree.functions[function].head;
        let types = |head| self.tree.fixed_operands(head).iter().map(|operand| operand.ty);
        let is_exact = head.result == call.result
            && head.fixed == call.fixed
            && types(head).eq(types(call))
            && self.has_same_convention(head, call);
        if is_exact { Callee::Exact(function as u32) } else { Callee::Mismatched(function as u32) }
    }

    /// The function that a token names, unless that is in its head or in a call of its own type.
    pub(crate) fn address_taken_by(&self, token: Span) -> Option<usize> {
        let (function, calls) = (self.function_named(token)?, &self.tree.calls);
        let call = calls.partition_point(|call| call.head.name.start < token.start);
        let is_called = calls.get(call).is_some_and(|call| call.head.name.start == token.start)
            && matches!(self.callees[call], Callee::Exact(_));
        (!is_called && self.tree.functions[function].head.name.start != token.start)
            .then_some(function)
    }
}
