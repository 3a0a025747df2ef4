//! Makes the report on an analysis, whole or a function at a time.

use std::cell::RefCell;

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
        let types = self.records(&self.chosen(function));
        Report { calls: self.call_plans(), types, ..self.gather(function, depth, Plans::With) }
    }

    /// The same with no plans and no types: all that a table or a picture shows.
    pub fn places(&mut self, function: Option<&str>, depth: Depth) -> Report {
        self.gather(function, depth, Plans::Without)
    }

    fn gather(&mut self, function: Option<&str>, depth: Depth, plans: Plans) -> Report {
        let mut functions = Vec::new();
        let diagnostics = self.for_each(function, depth, plans, &mut |next| functions.push(next));
        let assumptions = self.assumptions.clone();
        Report {
            schema: SCHEMA,
            assumptions,
            diagnostics,
            functions,
            calls: Vec::new(),
            types: Vec::new(),
        }
    }

    /// Visits the report's functions with only a few in memory at once. Returns its diagnostics.
    pub fn for_each(
        &mut self,
        function: Option<&str>,
        depth: Depth,
        plans: Plans,
        visit: &mut dyn FnMut(Function),
    ) -> Vec<Message> {
        let (indices, mut failures) = (self.chosen(function), Vec::new());
        // Each batch starts its caches anew, so their number is bounded.
        for batch in indices.chunks((indices.len() / 128).max(128)) {
            for (answer, &index) in self.answers_with(batch, depth, plans).into_iter().zip(batch) {
                visit(match answer {
                    Ok(answer) => Function::Answered(Box::new(answer)),
                    Err(error) => {
                        failures.push(Err(error.clone()));
                        Function::Failed {
                            name: self.heading(index).name.to_owned(),
                            error: error.message,
                        }
                    }
                });
            }
        }
        let is_absent = indices.is_empty() && !matches!(self.input, Input::Refused);
        let absent = |name| refusal(format!("there is no function named `{name}`"));
        let absent: Option<Diagnostic> = function.filter(|_| is_absent).map(absent);
        self.locate(
            self.diagnostics_with(self.answer_diagnostics(&failures).into_iter().chain(absent)),
        )
    }

    fn chosen(&self, function: Option<&str>) -> Vec<usize> {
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
    fn records(&self, functions: &[usize]) -> Vec<Record> {
        match &self.input {
            Input::C(unit) => {
                let types = &unit.types;
                let signatures = functions
                    .iter()
                    .filter_map(|&index| unit.functions[index].signature.as_ref().ok());
                let values = signatures
                    .flat_map(|signature| signature.params.iter().chain([&signature.result]));
                let passed: FxHashSet<_> = values
                    .filter(|&&ty| types.body(ty).is_some())
                    .map(|&ty| types.plain(ty))
                    .collect();
                let shown = unit.records.iter().filter(|record| {
                    self.request.system || !record.system || passed.contains(&record.ty)
                });
                shown.filter_map(|record| c_input::record(types, record.ty)).collect()
            }
            Input::Ir(input) => {
                let types = input.module.types();
                types
                    .records()
                    .iter()
                    .filter_map(|record| c_input::record(types, record.ty))
                    .collect()
            }
            Input::Refused => Vec::new(),
        }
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
            types: Vec<Record>,
        }
        let analysis = self.analysis.borrow();
        let (assumptions, calls) = (analysis.assumptions.clone(), analysis.call_plans());
        let types = analysis.records(&analysis.chosen(self.function));
        drop(analysis);
        let diagnostics = &self.diagnostics;
        Fields { schema: SCHEMA, assumptions, functions: self, diagnostics, calls, types }
            .serialize(serializer)
    }
}
