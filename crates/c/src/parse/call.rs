//! One call of a variadic or unprototyped function, written `NAME(TYPES)` (C23 6.5.3.3).

use eightbyte_abi::{Callee, Kind as Type, Signature, TypeId};
use eightbyte_report::{Diagnostic, Span};

use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::function::Prototype;
use super::{Parsed, Parser};
use crate::token::{Kind, Token};
use crate::unit::arguments;
use crate::{Function, Param};

impl Parser<'_> {
    /// Reads the call at `start` in the tokens. `declared` are the unit's functions.
    pub(super) fn call(&mut self, start: usize, declared: &FxHashMap<&str, &Function>) -> Function {
        self.seek(start);
        self.doubt = super::Doubt::default();
        let (first, mut name) = (self.token, String::new());
        while self.token.is_name() || self.at(Kind::Dot) || self.at(Kind::ColonColon) {
            let token = self.bump();
            name += self.text(token);
        }
        let span = Span {
            start: 0,
            end: self.sources[first.file as usize].text.len() as u32,
            ..first.span()
        };
        let callee = declared.get(name.as_str()).copied();
        let callee = callee.cloned().or_else(|| self.builtin_function(&name, first));
        let nothing = Ok(Signature::new(self.types.void(), Vec::new()));
        let kind = crate::Kind::Call;
        let mut call = match callee.clone() {
            Some(callee) => Function { kind, system: false, span, params: Vec::new(), ..callee },
            None => {
                Function { result_span: first.span(), ..Function::new(name, kind, span, nothing) }
            }
        };
        let signature = self.call_signature(&mut call, callee, first);
        call.signature = self.answer(signature, false);
        call
    }

    fn builtin_function(&mut self, name: &str, site: Token) -> Option<Function> {
        let ty = self.read_builtin(
            self.builtin_text(&format!("function:{name}"))?,
            site,
            Self::type_name,
        )?;
        let id = self.function_id(ty)?;
        let signature = Ok(self.types.signature(id).clone());
        Some(Function::new(name.into(), crate::Kind::External, site.span(), signature))
    }

    fn call_signature(
        &mut self,
        call: &mut Function,
        callee: Option<Function>,
        at: Token,
    ) -> Parsed<Signature> {
        if call.name.is_empty() || !self.at(Kind::LParen) {
            return Err(self.expected("a call such as `printf(const char *, double)`"));
        }
        let list = self.parameters(super::Place::TypeName)?;
        self.eat(Kind::Semicolon);
        if !self.at(Kind::End) {
            return Err(self.expected("the end of the call"));
        }
        let (mut given, Prototype { params, fault, .. }) = (list.types, list.prototype);
        if list.variadic && !given.is_empty() {
            return Err(self.error(at, "a call gives the type of each argument, not `...`"));
        }
        call.params = params;
        let Some(callee) = callee else {
            let message = format!("`{}` is not declared", call.name);
            return Err(
                self.fault(Diagnostic::error(at.span(), message).with_help("add its prototype"))
            );
        };
        let declared = callee.signature.map_err(|cause| self.fault(cause))?;
        // A call of a method lists no `this`.
        if declared.callee != Callee::Free {
            given.insert(0, declared.params[0]);
            call.params.insert(0, Param { name: None, span: at.span() });
        }
        for (param, declared) in call.params.iter_mut().zip(&callee.params) {
            param.name = declared.name.or(param.name);
        }
        fault.map_or(Ok(()), Err)?;
        self.apply_arguments(declared, &given, call)
    }

    fn apply_arguments(
        &mut self,
        mut signature: Signature,
        given: &[TypeId],
        call: &Function,
    ) -> Parsed<Signature> {
        let named = signature.params.len();
        if given.len() < named || (given.len() > named && !signature.variadic) {
            let at_least = if signature.variadic { "at least " } else { "" };
            let message = format!(
                "`{}` takes {at_least}{}, not {}",
                call.name,
                arguments(named),
                given.len()
            );
            return Err(self.fault(
                Diagnostic::error(call.span, message)
                    .with_help("list every argument's type, the named ones too"),
            ));
        }
        for (index, (&ty, &Param { span, .. })) in given.iter().zip(&call.params).enumerate() {
            match signature.params.get(index) {
                Some(&declared) => self.check_argument(ty, declared, span)?,
                None => {
                    let promoted = self.variable_argument(ty, span)?;
                    signature.params.push(promoted);
                }
            }
        }
        // With no prototype, clang passes every argument as a named one.
        signature.fixed = if signature.is_unprototyped { given.len() } else { named };
        Ok(signature)
    }

    /// The type that travels when a `given` is passed to an ellipsis.
    fn variable_argument(&mut self, given: TypeId, span: Span) -> Parsed<TypeId> {
        let ty =
            self.promoted_argument(self.unqualified(self.types.referent(given).unwrap_or(given)));
        let ty = self.by_value(ty, span)?;
        if self.types.body(ty).is_some_and(|body| body.non_trivial_for_calls) {
            return Err(self.fault_at(
                span,
                "a class that is non-trivial for calls cannot be passed to `...`",
            ));
        }
        Ok(ty)
    }

    /// Catches a call that lists only the variadic arguments.
    fn check_argument(&mut self, given: TypeId, declared: TypeId, span: Span) -> Result<(), Fault> {
        let is_transparent = self.types.body(declared).is_some_and(|body| body.def.transparent);
        let to_bool =
            self.types.plain_kind(declared) == Type::Bool && self.pointee(given).is_some();
        if self.agree(given, declared)
            || (self.is_arithmetic(given) && self.is_arithmetic(declared))
            || is_transparent
            || self.is_cxx()
                && (self.types.referent(declared).is_some() || self.types.body(declared).is_some())
            || to_bool
        {
            return Ok(());
        }
        let message = format!(
            "this parameter is `{}`, which `{}` does not convert to",
            self.types.spell(declared),
            self.types.spell(given)
        );
        Err(self.fault(
            Diagnostic::error(span, message)
                .with_help("list every argument's type, the named ones too"),
        ))
    }
}
