//! One input on several targets, as a table for each function: values against targets.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Answer, Function, Message, Mode, Report, Severity, SlotKind, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comparison {
    pub name: String,
    /// As the first target that answers it spells it.
    pub prototype: String,
    /// A `void` result is left out.
    pub values: Vec<Heading>,
    pub targets: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Heading {
    /// Its name, or `result`, or its position as `#2`.
    pub title: String,
    #[serde(rename = "type")]
    pub ty: String,
}

/// How the function's values travel on one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Column {
    pub target: String,
    /// One for each value, or none if there is an error.
    pub cells: Vec<Cell>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cell {
    /// `xmm0, rsi`, `address in rdi`, `stack+0`.
    pub places: String,
    pub size: u64,
    pub mode: Mode,
    pub slot: Option<SlotKind>,
    /// One sentence, if the reports are in detail.
    pub why: String,
}

impl From<&Value> for Cell {
    fn from(value: &Value) -> Self {
        let Value { size, mode, slot, .. } = *value;
        Self { places: value.places(), size, mode, slot, why: value.why.clone() }
    }
}

/// Why a report lacks a function that another has.
fn absence(report: &Report) -> String {
    let is_refusal = |own: &&Message| own.severity == Severity::Error && own.file.is_none();
    let refusal =
        report.diagnostics.iter().find(is_refusal).filter(|_| report.functions.is_empty());
    refusal.map_or("it is not declared for this target", |own| &own.message).to_owned()
}

impl Comparison {
    /// Functions are matched by name, and stand in the order in which they first appear.
    pub fn of(reports: &[Report]) -> Vec<Self> {
        let mut positions = HashMap::new();
        let mut functions: Vec<(&str, Vec<Option<&Function>>)> = Vec::new();
        for (target, report) in reports.iter().enumerate() {
            let mut seen = HashMap::new();
            for function in &report.functions {
                // A variadic function and its calls share a name.
                let name = function.name();
                let earlier = *seen.entry(name).and_modify(|count| *count += 1).or_insert(0);
                let position = *positions.entry((name, earlier)).or_insert_with(|| {
                    functions.push((name, vec![None; reports.len()]));
                    functions.len() - 1
                });
                functions[position].1[target] = Some(function);
            }
        }
        functions.into_iter().map(|(name, found)| Self::new(name, reports, &found)).collect()
    }

    fn new(name: &str, reports: &[Report], found: &[Option<&Function>]) -> Self {
        let answers = || found.iter().filter_map(|&function| function?.answer());
        let longest = answers().rev().max_by_key(|answer| answer.params.len());
        // A constructor has a result on some targets alone.
        let returning = answers().find(|answer| !answer.result.is_void());
        let skipped = usize::from(returning.is_none());
        let result = returning.into_iter().flat_map(|answer| answer.values().take(1));
        let params = longest.into_iter().flat_map(|answer| answer.values().skip(1));
        let values: Vec<_> = (result.chain(params))
            .map(|(which, value)| Heading { title: value.title(which), ty: value.ty.clone() })
            .collect();

        let absent = Value::default();
        let cells = |answer: &Answer| {
            let own = answer.values().skip(skipped).map(|(_, value)| value);
            own.chain(std::iter::repeat(&absent)).take(values.len()).map(Cell::from).collect()
        };
        let column = |(report, function): (&Report, &Option<&Function>)| {
            let (cells, error) = match function {
                Some(Function::Answered(answer)) => (cells(answer), None),
                Some(Function::Failed { error, .. }) => (Vec::new(), Some(error.clone())),
                None => (Vec::new(), Some(absence(report))),
            };
            Column { target: report.assumptions.target.clone(), cells, error }
        };
        Self {
            name: name.to_owned(),
            prototype: answers().next().map_or(name, |answer| &answer.prototype).to_owned(),
            targets: reports.iter().zip(found).map(column).collect(),
            values,
        }
    }
}
