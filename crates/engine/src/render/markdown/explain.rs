//! Reports, on one target or several.

use eightbyte_report::comparison::{Comparison, Comparisons, Target};
use eightbyte_report::{Answer, Function, Message, Mode, Report, Value};

use super::comment::{Comment, LONGEST_COMMENT, Rows};
use super::escape::{code, prose};
use super::lowering::{self, Lines};
use crate::check::counted;
use crate::render::count;
use crate::{Analysis, Depth, Plans};

/// A comment on a finished report, with no IR. `link` opens the same view in the page.
pub fn report(report: &Report, link: Option<&str>) -> String {
    let mut explanation = Explanation::new(1);
    report.functions.iter().for_each(|function| explanation.add_function(function));
    explanation.comparisons.end_target(report.assumptions.clone(), report.diagnostics.clone());
    explanation.finish(link)
}

/// A comment on one input, gathered a target at a time.
pub struct Explanation {
    /// It has functions only if there are several targets.
    comparisons: Comparisons,
    only: Option<OneTarget>,
    /// By target.
    lowerings: Vec<Lines>,
}

impl Explanation {
    pub fn new(targets: usize) -> Self {
        let only = (targets <= 1).then(OneTarget::default);
        Self { comparisons: Comparisons::default(), only, lowerings: Vec::new() }
    }

    /// Adds a target, and returns its diagnostics.
    pub fn add(
        &mut self,
        analysis: &mut Analysis,
        function: Option<&str>,
        depth: Depth,
    ) -> Vec<Message> {
        // A table of targets has no reasons.
        let depth = if self.only.is_some() { depth } else { Depth::Brief };
        let diagnostics =
            analysis.for_each(function, depth, Plans::Without, &mut |own| self.add_function(&own));
        self.comparisons.end_target(analysis.assumptions.clone(), diagnostics.clone());
        self.lowerings.push(lowering::lines(analysis, function));
        diagnostics
    }

    fn add_function(&mut self, function: &Function) {
        match &mut self.only {
            Some(only) => only.add(function),
            None => self.comparisons.add(function),
        }
    }

    /// `link` opens the same view in the page.
    pub fn finish(self, link: Option<&str>) -> String {
        let targets = self.comparisons.targets();
        let verdict = match (&self.only, targets) {
            (Some(only), [target]) => only.verdict(target),
            _ => {
                let functions = count(self.comparisons.names().len(), "function");
                format!("{functions} on {} targets.", targets.len())
            }
        };
        let mut comment = Comment::new(&verdict, link);
        comment.messages(targets.iter().flat_map(|target| &target.diagnostics));
        comment.share(2, |comment| match self.only {
            Some(only) => only.write(comment),
            None => write_comparisons(comment, &self.comparisons),
        });
        for (index, (target, lines)) in targets.iter().zip(&self.lowerings).enumerate() {
            let title = match targets.len() {
                1 => "LLVM IR".to_owned(),
                _ => format!("LLVM IR for {}", prose(&target.assumptions.target)),
            };
            comment.share(targets.len() - index + 1, |comment| comment.folded_diff(&title, lines));
        }
        let assumed = targets.iter().map(|target| format!("{}.", target.assumptions));
        comment.small_print(&assumed.collect::<Vec<_>>());
        comment.finish()
    }
}

/// Something that a function may have, and the words for it.
type Feature = (fn(&Function) -> bool, &'static str);

const FEATURES: [Feature; 5] = [
    (|own| has(own, |value| value.mode == Mode::Sret), "with the result in memory"),
    (|own| has(own, |value| value.mode == Mode::Byref), "with an argument by address"),
    (
        |own| has(own, |value| value.pieces.iter().any(|piece| piece.stack.is_some())),
        "with an argument on the stack",
    ),
    (|own| own.answer().is_some_and(|own| !own.alternatives.is_empty()), "with a second answer"),
    (|own| own.answer().is_none(), "with no answer"),
];

fn has(function: &Function, wanted: fn(&Value) -> bool) -> bool {
    function.answer().is_some_and(|answer| answer.values().any(|(_, value)| wanted(value)))
}

#[derive(Default)]
struct OneTarget {
    functions: usize,
    /// How many have each of the [`FEATURES`].
    counts: [usize; FEATURES.len()],
    has_reasons: bool,
    /// Those of the first functions, until they would fill any comment.
    rows: Vec<Rows>,
    length: usize,
}

impl OneTarget {
    fn add(&mut self, function: &Function) {
        self.functions += 1;
        for (count, (has, _)) in self.counts.iter_mut().zip(FEATURES) {
            *count += usize::from(has(function));
        }
        self.has_reasons |= has(function, Value::is_detailed);
        if self.length > LONGEST_COMMENT {
            return;
        }
        let mut rows = match function {
            Function::Answered(answer) => rows(answer),
            Function::Failed { error, .. } => vec![remark("no answer", prose(error))],
        };
        rows.resize(rows.len().max(1), remark("", "no values".to_owned()));
        rows[0][0] = code(function.name());
        self.length += rows.iter().flatten().map(|cell| cell.len() + 2).sum::<usize>();
        self.rows.push(rows);
    }

    fn verdict(&self, target: &Target) -> String {
        let words = FEATURES.map(|feature| feature.1);
        let counts = counted(&self.counts.into_iter().zip(words).collect::<Vec<_>>());
        let counts = if counts.is_empty() { counts } else { format!(": {counts}") };
        format!("{} on {}{counts}.", count(self.functions, "function"), target.assumptions.target)
    }

    fn write(mut self, comment: &mut Comment) {
        let headings = ["Function", "Value", "Type", "Mode", "Travels in", "Why"];
        let width = headings.len() - usize::from(!self.has_reasons);
        self.rows.iter_mut().flatten().for_each(|row| row.resize(width, String::new()));
        comment.table(&headings[..width], self.functions, self.rows.into_iter());
    }
}

fn remark(mode: &str, text: String) -> Vec<String> {
    vec![String::new(), String::new(), String::new(), mode.to_owned(), text]
}

fn rows(answer: &Answer) -> Rows {
    let values = answer.values().filter(|(_, value)| !value.is_void());
    let row = |(which, value): (_, &Value)| {
        let mut places = prose(&value.places());
        places.extend(value.extension.map(|extension| format!(", {extension}")));
        for other in &answer.alternatives {
            let label = prose(other.label.as_deref().unwrap_or_default());
            let differing = other.value(which).filter(|own| !own.travels_as(value));
            places.extend(differing.map(|own| format!("<br>{label}: {}", prose(&own.places()))));
        }
        let (title, mode) = (code(&value.title(which)), value.mode.name().to_owned());
        vec![String::new(), title, code(&value.ty), mode, places, prose(&value.why)]
    };
    let wasm_type = answer.wasm_type.iter().map(|ty| remark("", code(&ty.to_string())));
    values.map(row).chain(wasm_type).collect()
}

fn write_comparisons(comment: &mut Comment, all: &Comparisons) {
    let targets: Vec<_> = all.targets().iter().map(|own| code(&own.assumptions.target)).collect();
    let headings: Vec<_> =
        ["Function", "Value"].into_iter().chain(targets.iter().map(String::as_str)).collect();
    comment.table(&headings, all.names().len(), all.iter().map(|own| compared(&own)));
}

fn compared(Comparison { name, values, targets, .. }: &Comparison) -> Rows {
    let row = |at: usize| {
        let name = if at == 0 { code(name) } else { String::new() };
        let title = values.get(at).map(|value| code(&value.title)).unwrap_or_default();
        let cells = targets.iter().map(|column| match (&column.error, column.cells.get(at)) {
            (Some(error), _) if at == 0 => format!("no answer: {}", prose(error)),
            (_, cell) => cell.map(|cell| prose(&cell.places)).unwrap_or_default(),
        });
        [name, title].into_iter().chain(cells).collect()
    };
    (0..values.len().max(1)).map(row).collect()
}
