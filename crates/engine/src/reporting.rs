//! Makes the report on an analysis, whole or a function at a time.

use std::cell::RefCell;

use eightbyte_abi::{TypeId, Types};
use eightbyte_report::comparison::Comparisons;
use eightbyte_report::plan::Call;
use eightbyte_report::{Assumptions, Diagnostic, Function, Message, Record, Report};
use rustc_hash::FxHashSet;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use crate::analysis::{Analysis, Input};
use crate::c_input;
use crate::describe::Depth;
use crate::settings::refusal;

const SCHEMA: u32 = 1;

/// Whether answers carry their plans, which only JSON shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plans {
    With,
    Without,
}

impl Analysis {
    /// The report on every listed function, or on those with one name, the C library's included.
    pub fn report(&mut self, function: Option<&str>, depth: Depth) -> Report {
        let (types, calls) = (self.records(function).collect(), self.call_plans());
        let mut functions = Vec::new();
        let diagnostics =
            self.for_each(function, depth, Plans::With, &mut |next| functions.push(next));
        let assumptions = self.assumptions.clone();
        Report { schema: SCHEMA, assumptions, diagnostics, functions, calls, types }
    }

    /// Visits the report's functions with only a few in memory at once. Returns its diagnostics.
    pub fn for_each(
        &mut self,
        function: Option<&str>,
        depth: Depth,
        plans: Plans,
        visit: &mut dyn FnMut(Function),
    ) -> Vec<Message> {
        let indices = self.chosen(function);
        let failures = self.visit(&indices, depth, plans, visit);
        let is_absent = indices.is_empty() && !matches!(self.input, Input::Refused);
        let absent = |name| refusal(format!("there is no function named `{name}`"));
        let absent: Option<Diagnostic> = function.filter(|_| is_absent).map(absent);
        self.locate(
            self.diagnostics_with(self.answer_diagnostics(failures).into_iter().chain(absent)),
        )
    }

    /// Adds its functions to a table of targets. Returns its diagnostics.
    pub fn compare<'a>(
        &mut self,
        function: Option<&str>,
        depth: Depth,
        all: &'a mut Comparisons,
    ) -> &'a [Message] {
        let diagnostics = self.for_each(function, depth, Plans::Without, &mut |own| all.add(&own));
        all.end_target(self.assumptions.clone(), diagnostics);
        all.targets().last().map_or(&[], |target| &target.diagnostics)
    }

    /// The listed functions, or those with one name.
    pub(crate) fn chosen(&self, function: Option<&str>) -> Vec<usize> {
        let count = match &self.input {
            Input::C(unit) => unit.functions.len(),
            Input::Ir(input) => input.module.functions().len(),
            Input::Refused => 0,
        };
        match function {
            Some(name) => (0..count).filter(|&index| self.is_named(index, name)).collect(),
            None => self.listed.clone(),
        }
    }

    /// In C++, also by its symbol, or without its scopes or its parameters.
    fn is_named(&self, index: usize, name: &str) -> bool {
        let is_cxx_name = |function: &eightbyte_c::Function| {
            let rest = function.cxx.as_ref().and_then(|cxx| cxx.qualified.strip_suffix(name));
            rest.is_some_and(|scopes| scopes.is_empty() || scopes.ends_with("::"))
                || function.cxx.is_some() && function.symbol == name
        };
        self.heading(index).name == name
            || matches!(&self.input, Input::C(unit) if is_cxx_name(&unit.functions[index]))
    }

    /// The user's records, and those of the C library that these functions pass.
    fn records(&self, function: Option<&str>) -> impl Iterator<Item = Record> {
        let shown: Option<(&Types, Vec<TypeId>)> = match &self.input {
            Input::C(unit) => {
                let types = &unit.types;
                let signatures = (self.chosen(function).into_iter())
                    .filter_map(|index| unit.functions[index].signature.as_ref().ok());
                let values = signatures
                    .flat_map(|signature| signature.params.iter().chain([&signature.result]));
                let mut unused: FxHashSet<_> = (unit.records.iter())
                    .filter(|record| record.system && !self.request.system)
                    .map(|record| record.ty)
                    .collect();
                for &ty in values {
                    unused.remove(&types.plain(ty));
                }
                let all = unit.records.iter().map(|record| record.ty);
                Some((types, all.filter(|ty| !unused.contains(ty)).collect()))
            }
            Input::Ir(input) => {
                let types = input.module.types();
                Some((types, types.records().iter().map(|record| record.ty).collect()))
            }
            Input::Refused => None,
        };
        shown.into_iter().flat_map(|(types, all)| {
            all.into_iter().filter_map(move |ty| c_input::record(types, ty))
        })
    }
}

/// Serializes as [`Analysis::report`] does, but answers the functions as it goes.
pub struct StreamedReport<'a> {
    analysis: RefCell<Analysis>,
    function: Option<&'a str>,
    depth: Depth,
    diagnostics: RefCell<Vec<Message>>,
}

impl<'a> StreamedReport<'a> {
    pub fn new(analysis: Analysis, function: Option<&'a str>, depth: Depth) -> Self {
        Self { analysis: analysis.into(), function, depth, diagnostics: RefCell::default() }
    }

    /// The analysis, and once the report has been serialized, its diagnostics.
    pub fn finish(self) -> (Analysis, Vec<Message>) {
        (self.analysis.into_inner(), self.diagnostics.into_inner())
    }

    fn functions<S: Serializer>(this: &&Self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut list, mut outcome) = (serializer.serialize_seq(None)?, Ok(()));
        let mut write = |function| {
            if outcome.is_ok() {
                outcome = list.serialize_element(&function);
            }
        };
        let mut analysis = this.analysis.borrow_mut();
        this.diagnostics.replace(analysis.for_each(
            this.function,
            this.depth,
            Plans::With,
            &mut write,
        ));
        outcome.and_then(|()| list.end())
    }

    fn types<S: Serializer>(this: &&Self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(this.analysis.borrow().records(this.function))
    }
}

impl Serialize for StreamedReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            schema: u32,
            #[serde(flatten)]
            assumptions: Assumptions,
            #[serde(serialize_with = "StreamedReport::functions")]
            functions: &'a StreamedReport<'a>,
            diagnostics: &'a RefCell<Vec<Message>>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            calls: Vec<Call>,
            #[serde(serialize_with = "StreamedReport::types")]
            types: &'a StreamedReport<'a>,
        }
        let analysis = self.analysis.borrow();
        let (assumptions, calls) = (analysis.assumptions.clone(), analysis.call_plans());
        drop(analysis);
        let diagnostics = &self.diagnostics;
        Fields { schema: SCHEMA, assumptions, functions: self, diagnostics, calls, types: self }
            .serialize(serializer)
    }
}
