//! Makes the [`Unit`]. Signatures are checked only now, since a record may be defined after the
//! prototype that passes it.

use eightbyte_abi::{Arch, Float, FunctionId, Kind as Type, RecordId, Signature, TypeId};
use eightbyte_report::{Diagnostic, Severity, Span};

use super::function::{Entry, Form, Properties, Subject};
use super::record::Candidate;
use super::scope::Binding;
use super::{Parsed, Parser};
use crate::names::Name;
use crate::{Evidence, Function, Kind, Param, Unit, limits};

impl Parser<'_> {
    pub(super) fn finish(mut self, calls: &[usize]) -> Unit {
        let entries = std::mem::take(&mut self.functions.entries);
        let mut listed: Vec<_> = entries.iter().map(|entry| self.listed_function(entry)).collect();
        self.functions.entries = entries;
        if let Some(cxx) = self.grammar {
            (cxx.describe)(&mut self, &mut listed);
        }
        let calls = self.calls(calls, &listed);
        listed.extend(calls);
        let functions = self.with_lone_records(listed);
        let diagnostics = std::mem::take(&mut self.log).finish();
        let has_errors = diagnostics.iter().any(|d| d.severity == Severity::Error);
        self.faults.note_evidence(Evidence::Hint, has_errors && !self.faults.is_past_limit);
        self.faults.note_evidence(Evidence::Syntax, self.faults.cxx.is_some());
        Unit {
            cxx_evidence: if self.is_cxx() { Evidence::None } else { self.faults.evidence },
            library: self.summary.library,
            faults: self.type_faults(),
            is_partial: self.faults.is_partial || self.doubts.missing_include().is_some(),
            enums: self.records.enums,
            variables: self.scope.variables,
            types: self.types,
            sources: self.sources,
            functions,
            records: self.records.complete,
            diagnostics,
            summary: self.summary,
            member_spans: self.records.member_spans,
        }
    }

    /// The calls that start at these positions.
    fn calls(&mut self, starts: &[usize], functions: &[Function]) -> Vec<Function> {
        if starts.is_empty() {
            return Vec::new();
        }
        // Of overloads, a call is about the one that is variadic.
        let is_variadic =
            |f: &&Function| f.signature.as_ref().is_ok_and(|signature| signature.variadic);
        let overloads = functions
            .iter()
            .filter(is_variadic)
            .filter_map(|f| Some((f.cxx.as_ref()?.qualified.as_str(), f)));
        let declared = overloads.chain(functions.iter().map(|f| (f.name.as_str(), f))).collect();
        starts.iter().map(|&start| self.call(start, &declared)).collect()
    }

    /// Puts the records that nothing passes among the functions, in source order.
    fn with_lone_records(&mut self, mut listed: Vec<Function>) -> Vec<Function> {
        let passed = self.passed_records(&listed);
        let stands_alone = listed.iter().all(|function| function.system);
        let mut lone = Vec::new();
        for Candidate { id, span, before } in std::mem::take(&mut self.records.candidates) {
            if !passed[id.0 as usize] && !self.records.unpassable.contains(&id) {
                lone.extend(
                    self.lone_record(id, span, stands_alone)
                        .map(|record| (before as usize, record)),
                );
            }
        }
        if lone.is_empty() {
            return listed;
        }
        let mut merged = Vec::with_capacity(listed.len() + lone.len());
        let (mut functions, mut taken) = (listed.drain(..), 0);
        for (before, record) in lone {
            merged.extend(functions.by_ref().take(before - taken));
            merged.push(record);
            taken = before;
        }
        merged.extend(functions);
        merged
    }

    /// A signature, or the message for its fault. A fault of the user's is reported too.
    pub(super) fn answer(
        &mut self,
        signature: Parsed<Signature>,
        system: bool,
    ) -> Result<Signature, Diagnostic> {
        signature.map_err(|fault| {
            if !system {
                self.report(fault, Severity::Error);
            }
            self.message(fault)
        })
    }

    fn listed_function(&mut self, entry: &Entry) -> Function {
        let own_name = self.text(entry.name);
        let (name, kind, properties) = match entry.subject {
            Subject::Function(properties) if properties.internal => {
                (own_name.into(), Kind::Internal, properties)
            }
            Subject::Function(properties) => (own_name.into(), Kind::External, properties),
            Subject::Typedef => (own_name.into(), Kind::Callback, Properties::default()),
            Subject::Member(record) => {
                (self.member_path(record, entry.name.name), Kind::Callback, Properties::default())
            }
        };
        let Properties { label, features, wasm_name, inline, .. } = properties;
        let id = entry.ty.and_then(|ty| self.function_id(ty));
        let prototype = id.map(|id| &self.functions.prototypes[id.0 as usize]);
        let (result_span, params) =
            prototype.map_or((entry.span, Vec::new()), |p| (p.result_span, p.params.clone()));
        let target =
            features.map(|features| self.function_target(features, entry.name.span())).transpose();
        if !entry.system && !self.is_cxx() {
            self.weigh_difference(id);
        }
        let signature = match (entry.fault.or(target.as_ref().err().copied()), id) {
            (None, Some(id)) => self.checked_signature(id, result_span, &params),
            (fault, _) => {
                Err(fault.unwrap_or_else(|| self.fault_at(entry.span, "this is not a function")))
            }
        };
        let text = |name: Name| self.types.names.get(name.symbol()).to_owned();
        let (label, wasm_name) = (label.map(text), wasm_name.map(text));
        let mut function = Function {
            system: entry.system,
            result_span,
            params,
            target: target.ok().flatten(),
            is_inline: inline,
            wasm_module: properties.wasm_module.map(Name::symbol),
            visibility: properties.visibility,
            wasm_name,
            ..Function::new(name, kind, entry.span, self.answer(signature, entry.system))
        };
        if let Some(label) = label {
            (function.symbol, function.symbol_is_final) = (label, self.prefixes_symbols());
        } else if kind != Kind::Callback && !self.is_cxx() {
            self.decorate(&mut function);
        }
        function
    }

    pub(super) fn decorate(&self, function: &mut Function) {
        if let Ok(signature) = &function.signature
            && let Some(symbol) = self.decorated(&function.symbol, signature)
        {
            (function.symbol, function.symbol_is_final) = (symbol, true);
        }
    }

    /// Notes whether C++ would read a function of C otherwise.
    fn weigh_difference(&mut self, id: Option<FunctionId>) {
        let Some(id) = id.filter(|_| !self.records.unlike_in_cxx.is_empty()) else { return };
        let signature = self.types.signature(id);
        let is_unlike = |&ty: &TypeId| self.holds_unlike_record(ty);
        let may_differ = signature.params.iter().chain([&signature.result]).any(is_unlike);
        self.faults.note_evidence(Evidence::MayDiffer, may_differ);
    }

    /// `record.member`, by way of any records with no name in between.
    fn member_path(&self, mut id: RecordId, member: Name) -> String {
        let names = &self.types.names;
        let mut path = names.get(member.symbol()).to_owned();
        for _ in 0..=limits::NESTING {
            let record = self.types.record(id);
            let (step, parent) =
                match (record.tag.or(record.typedef_name), self.records.parents.get(&id)) {
                    (None, Some(&(parent, member))) => (member.map(Name::symbol), Some(parent)),
                    (name, _) => {
                        (name.or(self.records.declarators.get(&id).map(|name| name.symbol())), None)
                    }
                };
            if let Some(step) = step {
                path = [names.get(step), ".", &path].concat();
            }
            let Some(parent) = parent else { break };
            id = parent;
        }
        path
    }

    fn checked_signature(
        &mut self,
        id: FunctionId,
        result_span: Span,
        params: &[Param],
    ) -> Parsed<Signature> {
        let prototype = &self.functions.prototypes[id.0 as usize];
        // In C++, `f()` has no parameters.
        let cxx = self.faults.cxx.filter(|_| prototype.form == Form::Unprototyped);
        prototype.fault.or(cxx).map_or(Ok(()), Err)?;
        let mut signature = self.types.signature(id).clone();
        if let Some(problem) = super::convention::conflict(&signature) {
            return Err(self.fault_at(result_span, problem));
        }
        if self.types.plain(signature.result) != self.types.void() {
            signature.result = self.passable(signature.result, result_span)?;
        }
        for (ty, param) in signature.params.iter_mut().zip(params) {
            *ty = self.passable(*ty, param.span)?;
        }
        Ok(signature)
    }

    #[inline]
    fn passable(&mut self, ty: TypeId, span: Span) -> Parsed<TypeId> {
        if let Some(cxx) = self.grammar {
            (cxx.settle)(self, ty);
        }
        let ty = self.by_value(ty, span)?;
        match (self.types.plain_kind(ty), self.faults.cxx) {
            (Type::Float(Float::Fp16), _)
                if !matches!(self.types.target().arch, Arch::Arm | Arch::AArch64) =>
            {
                Err(self
                    .fault_at(span, "`__fp16` is for storage only on this target; pass `_Float16`"))
            }
            (_, Some(cxx)) if self.holds_unlike_record(ty) => Err(cxx),
            _ => Ok(ty),
        }
    }

    /// By record, whether the user's functions take or return it, or one that holds it.
    fn passed_records(&self, functions: &[Function]) -> Vec<bool> {
        let mut passed = vec![false; self.types.records().len()];
        let own = functions.iter().filter(|function| !function.system);
        for signature in own.flat_map(|function| &function.signature) {
            for id in signature
                .params
                .iter()
                .chain([&signature.result])
                .filter_map(|&ty| self.held_record(ty))
            {
                passed[id.0 as usize] = true;
            }
        }
        // A record is complete before any that holds it.
        for &(outer, inner) in self.records.holdings.iter().rev() {
            passed[inner.0 as usize] |= passed[outer.0 as usize];
        }
        passed
    }

    /// `T f(T)`. A record that cannot be laid out is an error only if there is nothing else to
    /// explain: beside functions that do not need it, it is a warning.
    fn lone_record(&mut self, id: RecordId, span: Span, stands_alone: bool) -> Option<Function> {
        let record = self.types.record(id);
        let ty = record.ty;
        let is_repeat = record.body.is_some() && self.records.member_spans.of(id).is_none();
        // C++ has empty classes by the dozen, as tags, traits and holders of static members.
        let is_idle = self.is_cxx()
            && !stands_alone
            && record.body.as_ref().is_some_and(|body| body.empty_class);
        if is_repeat
            || is_idle
            || (record.tag.or(record.typedef_name).is_none()
                && (self.records.parents.contains_key(&id) || !stands_alone))
        {
            return None;
        }
        // A record with no tag goes by its typedef, which may have an alignment of its own.
        let ty = match self.records.declarators.get(&id).map(|&name| self.scope.binding(name)) {
            Some(Binding::Typedef(alias))
                if self.types.plain(alias) == ty || self.is_unknown(alias) =>
            {
                alias
            }
            _ => ty,
        };
        self.faults.note_evidence(Evidence::MayDiffer, self.holds_unlike_record(ty));
        let signature = self.passable(ty, span).map(|ty| Signature::new(ty, vec![ty]));
        if let (Err(fault), false) = (&signature, stands_alone) {
            // Most classes of C++ are never meant to be passed.
            if !self.is_cxx() {
                self.report(*fault, Severity::Warning);
            }
            self.faults.is_partial = true;
            return None;
        }
        let signature = self.answer(signature, false);
        Some(Function {
            symbol: "f".into(),
            params: vec![Param { name: None, span }],
            ..Function::new(self.types.spell(ty), Kind::Record, span, signature)
        })
    }
}
