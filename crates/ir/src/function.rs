//! A function's signature, read both ways: as wire types, and as C types.

use std::borrow::Cow;

use eightbyte_abi::{Signature, Target, WireSignature};
use eightbyte_report::{Diagnostic, Span};

use crate::module::Module;
use crate::syntax::{Attribute, Operand, name_of};
use crate::vocabulary::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    C,
    Intrinsic,
    /// A function in a compiler's output that has a Rust-mangled name. LLVM places its wire
    /// values as it does C's, but no C signature led to them.
    Rust,
    /// Such as `fastcc`.
    OtherConvention(String),
}

/// A parameter as the module writes it.
#[derive(Clone, Debug)]
pub struct Param {
    /// With no sigil or quotes. A numbered parameter has its number.
    pub name: Option<String>,
    pub span: Span,
    pub type_text: String,
}

/// A `define` or a `declare`.
#[derive(Clone, Debug)]
pub struct Function {
    /// With no sigil or quotes.
    pub name: String,
    pub span: Span,
    pub name_span: Span,
    pub is_definition: bool,
    /// Its linkage is `internal` or `private`.
    pub is_local: bool,
    pub is_variadic: bool,
    pub result_span: Span,
    pub result_type_text: String,
    pub params: Vec<Param>,
    /// The module's target, with this function's processor and features.
    pub target: Target,
    pub kind: FunctionKind,
    /// The signature as LLVM's back end takes it.
    pub written: Result<WireSignature, Diagnostic>,
    /// The signature as C types, one for each of `params`. A parameter that is written so as to
    /// take no argument register (`byval`, `nest`) is `void`; an sret pointer is a pointer.
    pub naive: Result<Signature, Diagnostic>,
}

impl Module {
    /// Lowering needs none of this, so it is worked out when it is first asked for.
    pub(crate) fn describe(&self, index: usize) -> Function {
        let (function, text, vocabulary) =
            (&self.tree.functions[index], self.text(), &self.vocabulary);
        let (head, types) = (&function.head, &vocabulary.shapes.types);
        let values: Vec<_> = Value::all(&self.tree, head).collect();
        let params = self.tree.operands(head).iter().map(|param| Param {
            name: self.name_of_param(param).map(Cow::into_owned),
            span: param.span(),
            type_text: types.text(param.ty),
        });
        let allowed = || self.setup_error.clone().map_or(Ok(()), Err);
        Function {
            name: self.name(index).to_owned(),
            span: function.span,
            name_span: head.name,
            is_definition: function.body_start.is_some(),
            is_local: Attribute::all(text, head.prefix)
                .any(|a| matches!(a.name, "internal" | "private")),
            is_variadic: head.fixed.is_some(),
            result_span: head.type_span,
            result_type_text: types.text(head.result),
            params: params.collect(),
            target: self.target_of(index).clone(),
            kind: self.kind(index).clone(),
            written: allowed().and_then(|()| vocabulary.written(text, &values, head)),
            naive: allowed().and_then(|()| vocabulary.naive(text, &values, head)),
        }
    }

    pub(crate) fn name_of_param(&self, param: &Operand) -> Option<Cow<'_, str>> {
        self.text[param.value().range()].get(1..).map(name_of)
    }
}
