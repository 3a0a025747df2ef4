//! One input on several targets, as a table for each function: values against targets.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Answer, Assumptions, Function, Message, Mode, Severity, SlotKind, Value, ValueRef};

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

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

/// Every function's table, gathered a target at a time. A cell takes four bytes.
///
/// Functions are matched by name, and stand in the order in which they first appear.
#[derive(Default)]
pub struct Comparisons {
    functions: Vec<Headings>,
    namesakes: HashMap<String, Namesakes>,
    targets: Vec<Target>,
    /// Those of the target that is being added.
    outcomes: Vec<Outcome>,
    cells: Vec<u32>,
    distinct: Vec<Cell>,
    indices: HashMap<Cell, u32>,
    errors: Vec<String>,
}

/// What is known of one target as a whole.
pub struct Target {
    pub assumptions: Assumptions,
    pub diagnostics: Vec<Message>,
    /// By function. It ends with the last one that the target has.
    outcomes: Vec<Outcome>,
    /// Indices into the distinct cells.
    cells: Vec<u32>,
}

#[derive(Clone)]
enum Outcome {
    Absent,
    /// An index into the errors.
    Failed(u32),
    /// The cells of the result and of each parameter.
    Answered(Range<u32>),
}

#[derive(Default)]
struct Headings {
    name: String,
    prototype: Option<String>,
    /// A constructor has a result on some targets alone.
    result: Option<Heading>,
    params: Vec<Heading>,
}

/// A variadic function and its calls share a name.
#[derive(Default)]
struct Namesakes {
    positions: Vec<usize>,
    /// The last target that had any of them, and how many it had.
    seen: (usize, usize),
}

impl Headings {
    fn cover(&mut self, answer: &Answer) {
        let heading = |(which, value): (ValueRef, &Value)| Heading {
            title: value.title(which),
            ty: value.ty.clone(),
        };
        self.prototype.get_or_insert_with(|| answer.prototype.clone());
        if self.result.is_none() && !answer.result.is_void() {
            self.result = Some(heading((ValueRef::Result, &answer.result)));
        }
        if answer.params.len() > self.params.len() {
            self.params = Vec::with_capacity(answer.params.len());
            self.params.extend(answer.values().skip(1).map(heading));
        }
    }
}

impl Target {
    pub fn has_answers(&self) -> bool {
        self.outcomes.iter().any(|outcome| matches!(outcome, Outcome::Answered(_)))
    }

    /// Why it lacks a function that another has.
    fn absence(&self) -> &str {
        let is_refusal = |own: &&Message| own.severity == Severity::Error && own.file.is_none();
        let refusal = self.outcomes.is_empty().then(|| self.diagnostics.iter().find(is_refusal));
        refusal.flatten().map_or("it is not declared for this target", |own| &own.message)
    }
}

impl Comparisons {
    /// Adds a function of the target that [`Self::end_target`] will name.
    pub fn add(&mut self, function: &Function) {
        let position = self.position(function.name());
        let outcome = match function {
            Function::Answered(answer) => {
                self.functions[position].cover(answer);
                let start = self.cells.len() as u32;
                answer.values().for_each(|(_, value)| self.add_cell(value.into()));
                Outcome::Answered(start..self.cells.len() as u32)
            }
            Function::Failed { error, .. } => {
                self.errors.push(error.clone());
                Outcome::Failed(self.errors.len() as u32 - 1)
            }
        };
        self.outcomes.resize(self.outcomes.len().max(position + 1), Outcome::Absent);
        self.outcomes[position] = outcome;
    }

    pub fn end_target(&mut self, assumptions: Assumptions, diagnostics: Vec<Message>) {
        // Copies have just the right size, and the next target finds its room made.
        let (outcomes, cells) = (self.outcomes.clone(), self.cells.clone());
        self.targets.push(Target { assumptions, diagnostics, outcomes, cells });
        self.outcomes.clear();
        self.cells.clear();
    }

    fn position(&mut self, name: &str) -> usize {
        let Namesakes { positions, seen } = self.namesakes.entry(name.to_owned()).or_default();
        let earlier = if seen.0 == self.targets.len() { seen.1 } else { 0 };
        *seen = (self.targets.len(), earlier + 1);
        if earlier == positions.len() {
            positions.push(self.functions.len());
            self.functions.push(Headings { name: name.to_owned(), ..Headings::default() });
        }
        positions[earlier]
    }

    fn add_cell(&mut self, cell: Cell) {
        self.cells.push(*self.indices.entry(cell).or_insert_with_key(|cell| {
            self.distinct.push(cell.clone());
            self.distinct.len() as u32 - 1
        }));
    }

    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.functions.iter().map(|function| function.name.as_str())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Comparison> {
        (0..self.functions.len()).map(|position| self.table(position))
    }

    /// That of the function at this position among the [`Self::names`].
    pub fn table(&self, position: usize) -> Comparison {
        let Headings { name, prototype, result, params } = &self.functions[position];
        let values: Vec<_> = result.iter().chain(params).cloned().collect();
        let absent = Cell::from(&Value::default());
        let column = |target: &Target| {
            let (cells, error) = match target.outcomes.get(position) {
                Some(Outcome::Answered(range)) => {
                    let own = range.clone().skip(usize::from(result.is_none()));
                    let own = own.map(|at| &self.distinct[target.cells[at as usize] as usize]);
                    let all = own.chain(std::iter::repeat(&absent));
                    (all.take(values.len()).cloned().collect(), None)
                }
                Some(&Outcome::Failed(at)) => (Vec::new(), Some(self.errors[at as usize].clone())),
                Some(Outcome::Absent) | None => (Vec::new(), Some(target.absence().to_owned())),
            };
            Column { target: target.assumptions.target.clone(), cells, error }
        };
        Comparison {
            name: name.clone(),
            prototype: prototype.as_ref().unwrap_or(name).clone(),
            targets: self.targets.iter().map(column).collect(),
            values,
        }
    }
}
