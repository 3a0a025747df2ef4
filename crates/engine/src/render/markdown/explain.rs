//! Reports, on one target or several.

use eightbyte_report::comparison::Comparison;
use eightbyte_report::view::Line;
use eightbyte_report::{Answer, Function, Mode, Report, Value};
use rustc_hash::FxHashSet;

use super::comment::Comment;
use super::escape::{code, prose};
use crate::analysis::{Analysis, Input};
use crate::check::counted;
use crate::listing::Listing;

/// No comment has room for more.
const MOST_FUNCTIONS: usize = 500;
const MOST_LINES: usize = 1000;

/// The IR that goes with one target's report: what lowering takes out and what it puts in.
#[derive(Clone, Debug, Default)]
pub struct Section(Vec<(char, String)>);

impl Section {
    /// `report` is this analysis's own.
    pub fn new(analysis: &mut Analysis, report: &Report) -> Self {
        let names: FxHashSet<_> =
            report.functions.iter().take(MOST_FUNCTIONS).map(Function::name).collect();
        let count = match &analysis.input {
            Input::C(unit) => unit.functions.len(),
            Input::Ir(input) => input.module.functions().len(),
            Input::Refused => 0,
        };
        let shown = (0..count).filter(|&at| names.contains(analysis.heading(at).name)).collect();
        let listed = std::mem::replace(&mut analysis.listed, shown);
        let lines = lowering(analysis);
        analysis.listed = listed;
        Self(lines)
    }
}

/// The rows of the listed functions that lowering changes, and their heads in any case.
fn lowering(analysis: &Analysis) -> Vec<(char, String)> {
    let Some(lowering) = analysis.attempt_lowering().0 else { return Vec::new() };
    let mut listing = Listing::new(lowering);
    let input = if let Input::Ir(input) = &analysis.input { input.module.text() } else { "" };
    listing.compare(input, true);
    let rows_of = |at: usize| {
        let span = analysis.heading(at).span;
        let [first, last] = [span.start, span.end].map(|own| listing.row_at(listing.moved(own)));
        first..last + 1
    };
    let ranges: Vec<_> = match analysis.input {
        Input::Ir(_) => analysis.listed.iter().copied().map(rows_of).collect(),
        _ => std::iter::once(0..listing.row_count()).collect(),
    };
    let text =
        |line: Line| line.segments.into_iter().map(|segment| segment.text).collect::<String>();
    let mut lines = Vec::new();
    for row in ranges.into_iter().flatten().map(|row| listing.row(input, row, &|_, _| None)) {
        let (before, after) = (row.before.map(text), row.after.map(text));
        let is_noise =
            |line: &String| line.is_empty() || line.starts_with('!') || line.starts_with("target ");
        match row.changed {
            true => lines.extend(
                [('-', before), ('+', after)]
                    .into_iter()
                    .filter_map(|(sign, line)| Some((sign, line.filter(|own| !is_noise(own))?))),
            ),
            false => lines.extend(
                after
                    .filter(|line| {
                        line.starts_with("de") || input.is_empty() && line.starts_with('%')
                    })
                    .map(|line| (' ', line)),
            ),
        }
        if lines.len() > MOST_LINES {
            break;
        }
    }
    lines
}

/// `sections` has one for each report, or none. `link` opens the same view in the page.
pub fn explain(reports: &[Report], sections: &[Section], link: Option<&str>) -> String {
    let mut comment;
    if let [report] = reports {
        comment = Comment::new(&verdict(report), link);
        comment.messages(report.diagnostics.iter());
        comment.share(2, |comment| one_target(comment, report));
    } else {
        let comparisons = Comparison::of(reports);
        comment = Comment::new(
            &format!("{} on {} targets.", functions(comparisons.len()), reports.len()),
            link,
        );
        comment.messages(reports.iter().flat_map(|report| &report.diagnostics));
        comment.share(2, |comment| several_targets(comment, reports, &comparisons));
    }
    for (index, (report, Section(lines))) in reports.iter().zip(sections).enumerate() {
        let title = match reports.len() {
            1 => "LLVM IR".to_owned(),
            _ => format!("LLVM IR for {}", prose(&report.assumptions.target)),
        };
        comment.share(sections.len() - index + 1, |comment| comment.folded_diff(&title, lines));
    }
    let assumed: Vec<_> = reports.iter().map(|report| format!("{}.", report.assumptions)).collect();
    comment.small_print(&assumed);
    comment.finish()
}

fn functions(count: usize) -> String {
    format!("{count} function{}", if count == 1 { "" } else { "s" })
}

fn verdict(report: &Report) -> String {
    let answers = || report.functions.iter().filter_map(Function::answer);
    let having = |wanted: fn(&Value) -> bool| {
        answers().filter(|own| own.values().any(|(_, value)| wanted(value))).count()
    };
    let counts = counted(&[
        (having(|value| value.mode == Mode::Sret), "with the result in memory"),
        (having(|value| value.mode == Mode::Byref), "with an argument by address"),
        (
            having(|value| value.pieces.iter().any(|piece| piece.stack.is_some())),
            "with an argument on the stack",
        ),
        (answers().filter(|own| !own.alternatives.is_empty()).count(), "with a second answer"),
        (report.functions.len() - answers().count(), "with no answer"),
    ]);
    let counts = if counts.is_empty() { counts } else { format!(": {counts}") };
    format!("{} on {}{counts}.", functions(report.functions.len()), report.assumptions.target)
}

fn one_target(comment: &mut Comment, report: &Report) {
    let has_reasons =
        report.functions.iter().filter_map(Function::answer).any(|own| own.result.is_detailed());
    let headings = ["Function", "Value", "Type", "Mode", "Travels in", "Why"];
    let width = headings.len() - usize::from(!has_reasons);
    comment.table(&headings[..width], &report.functions, |function| {
        let mut rows = match function {
            Function::Answered(answer) => rows(answer),
            Function::Failed { error, .. } => vec![remark("no answer", prose(error))],
        };
        rows.resize(rows.len().max(1), remark("", "no values".to_owned()));
        rows[0][0] = code(function.name());
        rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        rows
    });
}

fn remark(mode: &str, text: String) -> Vec<String> {
    vec![String::new(), String::new(), String::new(), mode.to_owned(), text]
}

fn rows(answer: &Answer) -> Vec<Vec<String>> {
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

fn several_targets(comment: &mut Comment, reports: &[Report], comparisons: &[Comparison]) {
    let targets: Vec<_> = reports.iter().map(|report| code(&report.assumptions.target)).collect();
    let headings: Vec<_> =
        ["Function", "Value"].into_iter().chain(targets.iter().map(String::as_str)).collect();
    comment.table(&headings, comparisons, |own| {
        let row = |at: usize| {
            let name = if at == 0 { code(&own.name) } else { String::new() };
            let title = own.values.get(at).map(|value| code(&value.title)).unwrap_or_default();
            let cells =
                own.targets.iter().map(|column| match (&column.error, column.cells.get(at)) {
                    (Some(error), _) if at == 0 => format!("no answer: {}", prose(error)),
                    (_, cell) => cell.map(|cell| prose(&cell.places)).unwrap_or_default(),
                });
            [name, title].into_iter().chain(cells).collect()
        };
        (0..own.values.len().max(1)).map(row).collect()
    });
}
