//! IR has no signedness, and most targets extend a narrow integer by it.

use eightbyte_abi::{Classifier, Extension, Int, Passing, Signature, Types, Wire};
use eightbyte_report::Diagnostic;

use super::Planner;
use crate::function::FunctionKind;
use crate::syntax::{Flag, Head, Type};
use crate::vocabulary::Value;

impl Planner<'_> {
    /// A note for each function that has narrow integers whose extension nothing states.
    pub fn notes(&self) -> Vec<Diagnostic> {
        if self.module.plans.is_some() || self.module.is_stubs {
            return Vec::new();
        }
        let module = self.module;
        (0..module.tree.functions.len())
            .filter(|&at| *module.kind(at) == FunctionKind::C && self.prototype(at).is_none())
            .filter_map(|function| {
                let head = module.head(function);
                let name = |param: usize| {
                    Some(format!(
                        "`%{}`",
                        module.name_of_param(&module.tree.operands(head)[param])?
                    ))
                };
                self.unstated_extensions(head, || format!("`{}`", module.name(function)), name)
            })
            .collect()
    }

    /// IR has no signedness, so a narrow integer with no attribute has upper bits that C code
    /// compiled by clang may wrongly rely on.
    pub(crate) fn unstated_extensions(
        &self,
        head: &Head,
        owner: impl FnOnce() -> String,
        param_name: impl Fn(usize) -> Option<String>,
    ) -> Option<Diagnostic> {
        let types = &self.module.vocabulary.shapes.types;
        let mut narrow = Value::all(&self.module.tree, head)
            .enumerate()
            .filter(|(_, value)| {
                matches!(*types.get(value.ty), Type::Int(bits @ 2..) if bits < self.signed_below)
                    && value.extension().is_none()
                    && !value.attributes.has(Flag::NoExt)
            })
            .peekable();
        let span = narrow.peek()?.1.span;
        let names: Vec<_> = narrow
            .map(|(index, _)| match index {
                0 => "the result".to_owned(),
                _ => param_name(index - 1).unwrap_or_else(|| format!("parameter {index}")),
            })
            .collect();
        let message = format!("in {}, no extension is stated for {}", owner(), names.join(", "));
        Some(
            Diagnostic::note(span, message)
                .with_help("add `signext` or `zeroext`, or give the C prototype with --header"),
        )
    }
}

/// The width from which a target extends signed and unsigned integers alike, if at all.
pub(super) fn signed_below(types: &Types) -> u32 {
    let differs = |pair: [Int; 2]| {
        let signature = Signature::new(types.void(), pair.map(|int| types.int(int)).into());
        Classifier::new(types).plan(&signature).is_ok_and(|plan| plan.params[0] != plan.params[1])
    };
    match (differs([Int::Int, Int::UnsignedInt]), differs([Int::Short, Int::UnsignedShort])) {
        (true, _) => 64,
        (_, true) => 32,
        _ => 0,
    }
}

/// With no prototype, only `i1` is known to be unsigned.
pub(super) fn keep_written_extension(passing: &mut Passing, value: &Value, signed_below: u32) {
    if let Passing::Extend { wire, extension } = passing {
        let known = match *wire {
            _ if value.attributes.has(Flag::NoExt) => None,
            Wire::Int(1) => Some(Extension::Zero),
            Wire::Int(32) if signed_below <= 32 => Some(*extension),
            _ => None,
        };
        let wire = wire.clone();
        *passing = match value.extension().or(known) {
            Some(extension) => Passing::Extend { wire, extension },
            None => Passing::direct(wire),
        };
    }
}
