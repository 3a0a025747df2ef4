//! What cannot be lowered rightly.

use eightbyte_abi as abi;
use eightbyte_report::{Diagnostic, SlotKind};

use super::{Id, Worker};
use crate::passing::{Lowering, Passing};
use crate::planner::Subject;
use crate::syntax::{Call, Flag, Head, Ty, Type};
use crate::vocabulary::Value;

impl Worker<'_> {
    /// LLVM places a call's vectors by the caller's features, whatever the callee has.
    /// As in clang, it is an error if the two could disagree.
    pub(super) fn check_vector_registers(
        &self,
        caller: usize,
        callee: usize,
        call: &Head,
        id: Id,
    ) -> Result<(), Diagnostic> {
        let targets = [self.module.target_of(caller), self.planner.target(callee)];
        if std::ptr::eq(targets[0], targets[1]) {
            return Ok(());
        }
        let [ours, theirs] = targets.map(abi::Target::vector_register_size);
        if ours == theirs {
            return Ok(());
        }
        let is_disputed = |ty: Ty| {
            self.shapes.answer(ty).is_ok_and(|(_, shape)| {
                let is_vector = shape.leaves == 1 && shape.lanes > 1;
                is_vector && shape.size > ours.min(theirs) && shape.size <= ours.max(theirs)
            })
        };
        // Memory suits both sides, but a declaration may just have left its features out.
        let differs = |(value, passing): &(Value, &Passing)| match passing.moved() {
            Some(moved) if moved.is_indirect() => {
                self.module.tree.functions[callee].body_start.is_none() && is_disputed(value.ty)
            }
            Some(moved) => moved.pieces().iter().any(|piece| is_disputed(piece.shape.ty)),
            None => is_disputed(value.ty),
        };
        let mut values = Value::all(&self.module.tree, call).zip(self.out.get(id).values());
        let Some((value, _)) = values.find(differs) else { return Ok(()) };
        let (name, ours, theirs) = (self.module.name(callee), ours * 8, theirs * 8);
        let message = format!(
            "this function has {ours}-bit vector registers and `{name}` has {theirs}-bit ones, \
             so they disagree on where this value goes"
        );
        Err(Diagnostic::error(value.span, message)
            .with_help("give both the same \"target-features\""))
    }

    /// C compilers lower aggregates for these conventions too, so leaving one alone would be wrong.
    pub(super) fn check_convention(&self, head: &Head, values: &[Value]) -> Result<(), Diagnostic> {
        let (keyword, types) = (self.module.keyword(head), &self.shapes.types);
        let is_aggregate = |value: &Value| {
            matches!(types.body(value.ty), Type::Struct { .. } | Type::Array { .. })
        };
        let is_of_c = matches!(keyword, "x86_vectorcallcc" | "x86_regcallcc");
        if !is_of_c || self.keeps_others || !values.iter().any(is_aggregate) {
            return Ok(());
        }
        let message = format!("`{keyword}` is not modelled, so its aggregates cannot be lowered");
        Err(Diagnostic::error(head.convention.unwrap_or(head.name), message)
            .with_help("give it a plan with --plan"))
    }

    /// Its arguments would have to be built in the argument area, in an order that IR does not tell.
    pub(super) fn check_argument_block(
        &mut self,
        head: &Head,
        function: Option<usize>,
        id: Option<Id>,
    ) {
        if id.is_some_and(|id| self.out.get(id).argument_block.is_some()) {
            let name = function.map_or("this call".to_owned(), |function| {
                format!("`{}`", self.module.name(function))
            });
            let message = format!(
                "{name} has its arguments in an `inalloca` block, which can only be declared"
            );
            let help = "pass the class that is non-trivial for calls by pointer or by reference";
            self.out.diagnostics.push(Diagnostic::error(head.name, message).with_help(help));
        }
    }

    pub(super) fn warn_of_old_i128(&mut self, lowering: &Lowering, values: &[Value]) {
        let holds_i128 =
            |passing: &Passing| passing.moved().is_some_and(|moved| moved.value.has_i128);
        let types = self.module.types();
        if let Some(index) = lowering.values().position(holds_i128)
            && types.target().has_int128()
            && !self.module.is_for_igc()
            && let Ok(abi::Layout { align, .. }) = types.layout(types.int(abi::Int::Int128))
            && self.shapes.layout.align(&abi::Wire::Int(128)) < align
        {
            let message =
                "this data layout aligns `i128` to 8 bytes, and C aligns `__int128` to 16";
            let help = "for a later LLVM say so with --llvm, else pad the struct as C does and give --header";
            self.out
                .diagnostics
                .push(Diagnostic::warning(values[index].span, message).with_help(help));
        }
    }

    /// Some intrinsics call a function that they are given, with operands that they are given.
    pub(super) fn check_wrapped_call(&self, call: &Head) -> Result<(), Diagnostic> {
        let name = &self.module.text[call.name.range()];
        if !name.contains("llvm.experimental.gc.statepoint")
            && !name.contains("llvm.experimental.patchpoint")
        {
            return Ok(());
        }
        let Some(target) = self.module.tree.operands(call).get(2) else { return Ok(()) };
        let function = self.module.function_named(target.value());
        if function
            .and_then(|function| self.out.function(function))
            .is_some_and(Lowering::changes_type)
        {
            let message = "this function's signature has to change, but an intrinsic calls it";
            let help = "lower the module before calls are turned into statepoints";
            return Err(Diagnostic::error(target.value(), message).with_help(help));
        }
        Ok(())
    }

    pub(super) fn check_musttail(
        &self,
        caller: usize,
        call: &Call,
        id: Option<Id>,
    ) -> Result<(), Diagnostic> {
        let own = self.out.functions[caller];
        if self.out.changed(own).is_none() && self.out.changed(id).is_none() {
            return Ok(());
        }
        let Some((own, theirs)) =
            own.zip(id).map(|(own, id)| (self.out.get(own), self.out.get(id)))
        else {
            return Ok(());
        };
        let tree = &self.module.tree;
        let result_extension = |lowering: &Lowering, head: &Head| match lowering.result {
            Passing::Extend(extension) => Some(extension),
            _ => Value::all(tree, head).next().and_then(|result| result.extension()),
        };
        let refusal = |cause: &str| {
            Err(Diagnostic::error(
                call.keyword,
                format!("this `musttail` call cannot be kept: {cause}"),
            ))
        };
        if own.params.len() != theirs.params.len()
            || !own.agrees_with(theirs)
            || result_extension(own, &tree.functions[caller].head)
                != result_extension(theirs, &call.head)
        {
            return refusal("the caller and the callee are lowered differently");
        }
        let has_byval =
            theirs.params.iter().filter_map(Passing::moved).any(|m| m.kind == SlotKind::Byval);
        if has_byval && !self.module.dialect.has_musttail_with_byval() {
            let cause = "it needs a `byval` argument, which LLVM before 22 miscompiles there";
            return refusal(cause).map_err(|error| error.with_help("for LLVM 22, give --llvm 22"));
        }
        Ok(())
    }

    /// LLVM's `va_arg` knows scalars only, and fetches them from where it would put them itself.
    pub(super) fn check_va_arg(&mut self, function: usize, value: Value) -> Result<(), Diagnostic> {
        let values = [Value { ty: Ty::VOID, ..value }, value];
        let head = self.module.head(function);
        let convention = self.module.convention(head).unwrap_or_default();
        let subject =
            Subject { values: &values, fixed: Some(0), convention, function, has_prototype: false };
        let (_, plan) = self.planner.plan_subject(&subject)?;
        let is_aggregate =
            matches!(self.shapes.types.body(value.ty), Type::Struct { .. } | Type::Array { .. });
        if !is_aggregate
            && matches!(
                plan.params[0].passing,
                abi::Passing::Direct { .. } | abi::Passing::Extend { .. }
            )
            && !self.translator(false).lowering(&plan, &values, &values)?.changes_type()
        {
            return Ok(());
        }
        let message =
            format!("`va_arg` cannot fetch `{}` from where C puts it", self.shapes.text(value.ty));
        Err(Diagnostic::error(value.span, message)
            .with_help("pass a pointer to it, or read the `va_list` as the psABI describes"))
    }
}

/// LLVM's verifier wants `sret` on the first or the second parameter.
pub(super) fn check_written_sret(lowering: &Lowering, values: &[Value]) -> Result<(), Diagnostic> {
    match values[1..].iter().position(|value| value.attributes.has(Flag::Sret)) {
        Some(sret) if lowering.wire_index(sret) > Some(1) => {
            let message = "this `sret` pointer would come after the second parameter";
            Err(Diagnostic::error(values[sret + 1].span, message).with_help("put it first"))
        }
        _ => Ok(()),
    }
}
