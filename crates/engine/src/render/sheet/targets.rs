//! One input on several targets: for each function, a table of values against targets.

use eightbyte_report::comparison::{Cell, Column, Comparison, Comparisons};
use eightbyte_report::picture::{badge, register_colour};
use eightbyte_report::view::sheet::{ExplainRequest, Pane, Sheet, SheetQuery};
use eightbyte_report::{Message, Mode};

use super::{Markup, Outcome, assumed, count, screenful, target_name, with_messages};
use crate::render::markdown::Explanation;
use crate::{Analysis, Depth};

const FUNCTIONS: usize = 12;
/// A wider table could not be read.
const MOST_VALUES: usize = 40;

pub(super) struct Targets {
    analyses: Vec<Analysis>,
    /// As the request spells them, which is how the page knows them.
    triples: Vec<String>,
    function: Option<String>,
    comparisons: Comparisons,
}

fn compare(analyses: &mut [Analysis], function: Option<&str>, depth: Depth) -> Comparisons {
    let mut all = Comparisons::default();
    for analysis in analyses {
        analysis.compare(function, depth, &mut all);
    }
    all
}

impl Targets {
    pub(super) fn new(job: ExplainRequest) -> Self {
        let mut analyses: Vec<_> = job.requests().map(Analysis::new).collect();
        let comparisons = compare(&mut analyses, job.function.as_deref(), Depth::Brief);
        let mut triples = job.targets;
        triples.extend(triples.is_empty().then(|| analyses[0].assumptions.target.clone()));
        Self { analyses, triples, function: job.function, comparisons }
    }
}

impl Outcome for Targets {
    fn write(&mut self, out: &mut Markup, query: &SheetQuery) -> Sheet {
        let names = self.comparisons.names().enumerate();
        let (shown, left_out) = screenful(names, |own| own.1, FUNCTIONS, query);
        for (at, &(position, name)) in shown.iter().enumerate() {
            let detailed = query.why.then(|| {
                let namesakes = shown[..at].iter().filter(|own| own.1 == name).count();
                compare(&mut self.analyses, Some(name), Depth::Detail).iter().nth(namesakes)
            });
            let comparison = detailed.flatten().unwrap_or_else(|| self.comparisons.table(position));
            out.element("div", "card", |out| write_table(out, &comparison, &self.triples));
        }
        let targets = self.comparisons.targets();
        let each = targets.iter().map(|own| &own.assumptions);
        out.small_print(&assumed(each.map(|own| (&*own.target, own.to_string()))));

        let in_source =
            |own: &Message| own.span.filter(|span| span.file == 0).map(|_| Pane::Source);
        let messages = targets.iter().flat_map(|target| &target.diagnostics);
        let functions = count(self.comparisons.names().len(), "function");
        Sheet {
            summary: format!("{functions} on {}.", count(targets.len(), "target")),
            language: Some(targets[0].assumptions.language),
            left_out,
            ..with_messages(messages.map(|own| (in_source(own), own)))
        }
    }

    fn markdown(&mut self, link: Option<&str>) -> Option<String> {
        let mut explanation = Explanation::new(self.analyses.len());
        for analysis in &mut self.analyses {
            explanation.add(analysis, self.function.as_deref(), Depth::Brief);
        }
        Some(explanation.finish(link))
    }
}

fn write_table(out: &mut Markup, comparison: &Comparison, triples: &[String]) {
    let Comparison { name, prototype, values, targets } = comparison;
    out.element("h2", "", |out| out.text_in("code", "", prototype));
    let shown = values.len().min(MOST_VALUES);
    let titles = values.iter().take(shown).map(|value| value.title.as_str());
    let headings: Vec<_> =
        ["Target"].into_iter().chain(titles).chain((shown == 0).then_some("Values")).collect();
    // A size is worth its room where the targets differ on it.
    let sizes_differ = |at: usize| {
        let mut sizes = targets.iter().filter_map(|own| Some(own.cells.get(at)?.size));
        sizes.next().is_some_and(|first| sizes.any(|size| size != first))
    };
    let sized: Vec<_> = (0..shown).map(|at| (&*values[at].title, sizes_differ(at))).collect();
    out.table(&format!("Where the values of {name} travel"), &headings, |out| {
        for (column, triple) in targets.iter().zip(triples) {
            out.element("tr", "", |out| write_row(out, name, triple, column, &sized));
        }
    });
    if values.len() > shown {
        let rest = count(values.len() - shown, "more value");
        out.text_in("p", "caption", &format!("Explore shows the {rest}."));
    }
}

/// `sized` has each value's title, and whether to give its size.
fn write_row(
    out: &mut Markup,
    function: &str,
    triple: &str,
    column: &Column,
    sized: &[(&str, bool)],
) {
    let title = format!("Explore this on {}", column.target);
    let attributes = [
        ("class", "quiet"),
        ("title", &title),
        ("data-target", triple),
        ("data-function", function),
    ];
    out.element_with("th", &[("scope", "row")], |out| {
        out.element_with("button", &attributes, |out| out.text(target_name(triple)));
    });
    let remark = column.error.as_ref().map(|error| format!("No answer: {error}."));
    if let Some(remark) = remark.or(sized.is_empty().then(|| "None.".to_owned())) {
        let span = sized.len().max(1).to_string();
        let attributes = [("class", "caption"), ("colspan", &span)];
        return out.element_with("td", &attributes, |out| out.prose(&remark));
    }
    for (cell, &(title, has_size)) in column.cells.iter().zip(sized) {
        out.element_with("td", &[("data-title", title)], |out| write_cell(out, cell, has_size));
    }
}

fn write_cell(out: &mut Markup, cell: &Cell, has_size: bool) {
    out.element("span", "places", |out| {
        for place in cell.places.split(", ") {
            out.text_in("span", &place_class(place, cell.mode), place);
            out.text(" ");
        }
        if let Some((label, colour)) = badge(cell.mode, cell.slot) {
            out.text_in("span", &format!("mode {colour}"), label);
        }
        if has_size {
            out.text_in("small", "", &format!(" {} B", cell.size));
        }
    });
    if !cell.why.is_empty() {
        out.prose_in("p", "reason", &cell.why);
    }
}

/// The shapes are the picture's: a round box for a register, a filled one for the stack, and a
/// dashed one for an address.
fn place_class(place: &str, mode: Mode) -> String {
    match place {
        _ if place.starts_with("address ") || place.starts_with('*') => {
            format!("chip address {}", if mode == Mode::Sret { "sret" } else { "byref" })
        }
        _ if place.starts_with("stack+") => "chip stack memory".to_owned(),
        _ if place.starts_with("no") || place == "…" => "caption".to_owned(),
        _ => format!("chip {}", register_colour(place)),
    }
}
