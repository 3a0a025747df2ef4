//! Faults, and the poisoned types that carry them to the functions that they affect.

use std::num::NonZeroU32;

use eightbyte_abi::{FunctionId, Kind as Type, LayoutError, Symbol, TypeId};
use eightbyte_report::{Diagnostic, Severity, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use crate::preprocess::Cause;
use crate::token::{Kind, Token, flag};
use crate::{Evidence, vocabulary};

/// A reason why something cannot be known: the number of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fault(NonZeroU32);

#[derive(Default)]
pub struct Faults {
    messages: Vec<Diagnostic>,
    /// The gravest that each fault has been reported as.
    reported: FxHashMap<Fault, Severity>,
    of_subject: FxHashMap<String, Fault>,
    of_cause: FxHashMap<Cause, Fault>,
    /// Why an unknown type or a record that failed has no layout.
    pub of_type: FxHashMap<TypeId, Fault>,
    /// The first use by value of each type that was merely undeclared or incomplete.
    of_use: FxHashMap<TypeId, Fault>,
    /// Why a class is refused, to be said at each place that uses it by value.
    pub at_use: FxHashMap<TypeId, Fault>,
    /// Faults that pass from a type to pointers to it.
    pub through_pointers: FxHashSet<Fault>,
    /// Undefined macros that a note has been given for.
    pub noted: FxHashSet<Symbol>,
    /// The first sign that the input is C++.
    pub cxx: Option<Fault>,
    pub evidence: Evidence,
    /// Why the functions from here on may have another namespace or linkage than they seem to.
    pub linkage_doubt: Option<Fault>,
    /// Declarations have been left out with only a warning.
    pub is_partial: bool,
    /// The preprocessor stopped at a limit, as it would in a second reading.
    pub is_past_limit: bool,
    /// While set, errors are not reported: the text is being read in case it is needed.
    pub tentative: bool,
}

impl Faults {
    pub fn note_evidence(&mut self, evidence: Evidence, is_there: bool) {
        if is_there {
            self.evidence = self.evidence.max(evidence);
        }
    }
}

impl Parser<'_> {
    /// Why each faulty type has no layout, or each faulty function type no answer.
    pub(super) fn type_faults(&mut self) -> FxHashMap<TypeId, Diagnostic> {
        let mut faulty = std::mem::take(&mut self.faults.of_type);
        faulty.extend(&self.faults.at_use);
        for (id, prototype) in (0..).zip(&self.functions.prototypes) {
            if let Some(fault) = prototype.fault {
                faulty.insert(self.types.intern(Type::Function(FunctionId(id))), fault);
            }
        }
        faulty.into_iter().map(|(ty, fault)| (ty, self.message(fault))).collect()
    }

    /// A fault that is reported only if an answer depends on it.
    pub(super) fn fault(&mut self, diagnostic: Diagnostic) -> Fault {
        self.faults.messages.push(diagnostic);
        Fault(NonZeroU32::MIN.saturating_add(self.faults.messages.len() as u32 - 1))
    }

    pub(super) fn fault_at(&mut self, span: Span, message: impl Into<String>) -> Fault {
        self.fault(Diagnostic::error(span, message))
    }

    /// One fault for all the places that have the same subject.
    pub(super) fn once(&mut self, subject: String, diagnostic: Diagnostic) -> Fault {
        let known = self.faults.of_subject.get(&subject).copied();
        let fault = known.unwrap_or_else(|| self.fault(diagnostic));
        self.faults.of_subject.insert(subject, fault);
        fault
    }

    /// One fault for every use of an undefined word.
    pub(super) fn once_for(&mut self, word: Token, diagnostic: Diagnostic) -> Fault {
        self.once(self.text(word).into(), diagnostic)
    }

    /// A fault that is reported at once, unless `token` stands in a system header.
    #[cold]
    pub(super) fn raise(&mut self, token: Token, diagnostic: Diagnostic) -> Fault {
        let fault = self.fault(diagnostic);
        if !token.has(flag::SYSTEM) && !self.faults.tentative {
            self.report(fault, Severity::Error);
        }
        fault
    }

    pub(super) fn error(&mut self, token: Token, message: impl Into<String>) -> Fault {
        self.raise(token, Diagnostic::error(token.span(), message))
    }

    pub(super) fn warn(&mut self, token: Token, message: impl Into<String>) {
        if !token.has(flag::SYSTEM) {
            self.log.add(Diagnostic::warning(token.span(), message));
        }
    }

    pub(super) fn report(&mut self, fault: Fault, severity: Severity) {
        if self.faults.reported.get(&fault).is_none_or(|&before| before < severity) {
            self.faults.reported.insert(fault, severity);
            self.log.add(Diagnostic { severity, ..self.message(fault) });
        }
    }

    pub(super) fn message(&self, fault: Fault) -> Diagnostic {
        self.faults.messages[fault.0.get() as usize - 1].clone()
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Fault {
        let token = self.token;
        if let Some(feature) = self.cxx_token() {
            return self.cxx(token, feature);
        }
        let text: String = self.text(token).chars().take(40).collect();
        let (place, found) = match token.kind {
            Kind::End => (self.previous(), "the end of the input".into()),
            _ if text.len() > 1 && text.chars().count() == 1 => {
                (token, format!("`{text}` (U+{:04X})", text.chars().map(u32::from).sum::<u32>()))
            }
            _ => (token, format!("`{text}`")),
        };
        let mut diagnostic =
            Diagnostic::error(place.span(), format!("expected {what}, found {found}"));
        if token.has(flag::LINE_START) && matches!(token.kind, Kind::Plus | Kind::Minus) {
            diagnostic = diagnostic.with_help("if this is a diff, remove its `+` and `-` column");
        }
        self.raise(place, diagnostic)
    }

    #[inline]
    pub(super) fn fault_of_cause(&mut self, cause: Option<Cause>) -> Option<Fault> {
        cause.map(|cause| self.doubtful(cause))
    }

    #[cold]
    fn doubtful(&mut self, cause: Cause) -> Fault {
        if !self.faults.of_cause.contains_key(&cause) {
            let fault = self.fault(self.doubts.message(cause).clone());
            self.faults.of_cause.insert(cause, fault);
        }
        self.faults.of_cause[&cause]
    }

    /// Takes all the doubt gathered so far, with any on the gap before the current token.
    #[inline]
    pub(super) fn take_doubt(&mut self) -> Option<Fault> {
        let doubt = std::mem::take(&mut self.doubt);
        let gap = self.token.has(flag::OTHER_TEXT).then(|| self.doubts.cause_at(self.token));
        self.fault_of_cause(doubt.text.or(doubt.word).or(gap))
    }

    /// The doubt of the `#if` groups around the token at `position`.
    pub(super) fn doubt_around(&mut self, position: usize) -> Option<Fault> {
        let cause = self.doubts.around(self.tokens[position], position);
        self.fault_of_cause(cause.filter(|_| !self.scope.in_builtin))
    }

    /// A type that is written `name` and has no layout because of `fault`.
    pub(super) fn poison(&mut self, name: Symbol, fault: Fault) -> TypeId {
        let unique = self.types.names.intern(&format!("<unknown type {}>", fault.0));
        let inner = self.types.intern(Type::Unknown(unique));
        self.faults.of_type.insert(inner, fault);
        self.types.intern(Type::Alias { name: Some(name), inner, align: None })
    }

    /// `ty`, poisoned if there is a fault.
    #[inline]
    pub(super) fn spoil(&mut self, ty: TypeId, fault: Option<Fault>) -> TypeId {
        let Some(fault) = fault else { return ty };
        let spelling: String = self.types.spell(ty).chars().take(200).collect();
        let name = self.types.names.intern(&spelling);
        self.poison(name, fault)
    }

    /// `ty` for use by value at `span`, completed if it can be, or why it has no layout.
    #[inline]
    pub(super) fn by_value(&mut self, ty: TypeId, span: Span) -> Result<TypeId, Fault> {
        if self.types.layout(ty).is_ok() {
            return Ok(ty);
        }
        let ty = self.complete(ty);
        match self.types.layout(ty) {
            Ok(_) => Ok(ty),
            Err(LayoutError::Incomplete(culprit)) => Err(self.why_incomplete(culprit, span)),
            Err(error) => Err(self.fault_at(span, error.to_string())),
        }
    }

    /// What went wrong in the definition of a type that is needed at `span`, if anything did.
    pub(super) fn refusal_at(&mut self, ty: TypeId, span: Span) -> Option<Fault> {
        match self.faults.at_use.get(&ty) {
            Some(&fault) => {
                Some(self.fault(Diagnostic { span: Some(span), ..self.message(fault) }))
            }
            None => self.faults.of_type.get(&ty).copied(),
        }
    }

    fn why_incomplete(&mut self, culprit: TypeId, span: Span) -> Fault {
        if let Some(fault) =
            self.refusal_at(culprit, span).or(self.faults.of_use.get(&culprit).copied())
        {
            return fault;
        }
        let name = self.types.spell(culprit);
        let source = match self.doubts.missing_include() {
            Some(header) => format!("the missing {header} may define it: give its folder with -I"),
            None => "add its definition, or include its header".into(),
        };
        let (message, help) = match self.types.kind(culprit) {
            Type::Unknown(_) if vocabulary::is_scalable_vector(&name) => (
                format!("`{name}` is not supported: it is a scalable vector"),
                "a pointer to one can be explained".into(),
            ),
            Type::Unknown(symbol) if !name.contains(' ') => {
                let help = self
                    .tag_keyword(symbol)
                    .map(|keyword| format!("C needs `{keyword} {name}` here"));
                (format!("unknown type `{name}` is used by value"), help.unwrap_or(source))
            }
            Type::Unknown(_) | Type::Record(_) => {
                (format!("`{name}` is used by value, but is not defined"), source)
            }
            _ => return self.fault_at(span, format!("`{name}` has no size")),
        };
        let fault = self.fault(Diagnostic::error(span, message).with_help(help));
        if self.scope.tree.horizon.is_none() {
            self.faults.of_use.insert(culprit, fault);
        }
        fault
    }
}
