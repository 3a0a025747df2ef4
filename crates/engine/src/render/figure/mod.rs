//! Figures for documentation: HTML that needs no script.
//!
//! `explain --format html`, the mdBook preprocessor and the embed all show these. A figure stands
//! inside other people's pages, so it has no headings, ids or `style` attributes, and no `<code>`
//! for a host's highlighter to take over.

mod listing;
mod source;
mod table;
mod values;

use eightbyte_report::figure::{FigureOptions, FigureView, Theme};
use eightbyte_report::picture::{PALETTE_CSS, PICTURE_CSS};
use eightbyte_report::view::Line;
use eightbyte_report::{Assumptions, Function, Message, Report, Severity};

use super::html::{Markup, SLOT_CSS, document};
use crate::{Analysis, Depth};

const MOST_MESSAGES: usize = 10;

/// What a figure shows of one target.
pub struct Panel {
    report: Report,
    /// How many functions are past the limit.
    left_out: usize,
    /// The rewritten IR, or why there is none.
    listing: Result<Vec<Line>, String>,
}

/// The report that a [`Panel`] needs.
pub fn report(analysis: &mut Analysis, options: &FigureOptions) -> Report {
    let depth = if values::are_shown(options) { Depth::Detail } else { Depth::Brief };
    analysis.places(options.function.as_deref(), depth)
}

impl Panel {
    pub fn new(mut report: Report, analysis: Analysis, options: &FigureOptions) -> Self {
        let chosen = options.function.as_ref().map(|_| &report.functions[..]);
        let listing = match options.shows(FigureView::Ir) {
            true => listing::excerpt(analysis, chosen),
            false => Ok(Vec::new()),
        };
        let count = report.functions.len();
        report.functions.truncate(options.limit.map_or(count, |limit| limit as usize));
        Self { left_out: count - report.functions.len(), report, listing }
    }

    /// What the panel says in place of something that was asked for, if anything.
    pub fn flaw(&self) -> Option<String> {
        let failure = |function: &Function| match function {
            Function::Answered(_) => None,
            Function::Failed { name, error } => Some(format!("`{name}` has no answer: {error}")),
        };
        match &self.listing {
            _ if self.report.functions.is_empty() => Some("there are no functions".to_owned()),
            Ok(_) => self.report.functions.iter().find_map(failure),
            Err(refusal) => Some(format!("there is no IR: {refusal}")),
        }
    }

    fn has_errors(&self) -> bool {
        self.report.diagnostics.iter().any(|message| message.severity == Severity::Error)
    }

    /// The target's name in the list of targets, or else its triple.
    fn title(&self) -> String {
        let triple = &self.report.assumptions.target;
        let listed = crate::targets().into_iter().find(|target| target.triple == *triple);
        listed.map_or_else(|| triple.clone(), |target| target.name.into_owned())
    }
}

/// The style sheet of every figure, on one line. It reaches nothing outside a figure.
pub fn css() -> String {
    let palette = PALETTE_CSS.replace(":root", "&");
    // `:not(#_)` gives each rule the weight of an id, so that it wins over the host's own.
    let sheet = [".eightbyte:not(#_) {", &palette, PICTURE_CSS, include_str!("figure.css")];
    let sheet = sheet.concat() + SLOT_CSS + "}";
    let rules = sheet.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, rest)| rest));
    rules.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// One `<figure>` element, which needs [`css`].
pub fn html(source: &str, panels: &[Panel], options: &FigureOptions) -> String {
    let mut out = Markup::default();
    let theme = match options.theme {
        Theme::Page => "",
        Theme::Auto => " eightbyte-auto",
        Theme::Light => " eightbyte-light",
        Theme::Dark => " eightbyte-dark",
    };
    out.element("figure", &format!("eightbyte{theme}"), |out| {
        if let (Some(first), true) = (panels.first(), options.shows(FigureView::Source)) {
            source::write(out, source, first.report.assumptions.language);
        }
        write_messages(out, panels);
        match panels {
            [one] => write_panel(out, one, options),
            several => write_panels(out, several, options),
        }
        write_count(out, panels);
        write_caption(out, panels);
    });
    out.finish()
}

/// A figure as a page of its own.
pub fn page(title: &str, theme: Theme, figure: &str) -> String {
    const FRAME: &str = "main { max-width: 60rem; margin: 1.5rem auto; } \
        h1 { font: 600 1rem Inter, system-ui, sans-serif; overflow-wrap: anywhere; }";
    let scheme = match theme {
        Theme::Page | Theme::Auto => "light dark",
        Theme::Light => "light",
        Theme::Dark => "dark",
    };
    document(title, &format!(":root {{ color-scheme: {scheme}; }} {FRAME}\n{}", css()), figure)
}

/// One table compares them, and the other views follow for each in turn.
fn write_panels(out: &mut Markup, panels: &[Panel], options: &FigureOptions) {
    if options.shows(FigureView::Table) {
        table::write_comparisons(out, panels);
    }
    let mut others = options.clone();
    others.views.retain(|view| !matches!(view, FigureView::Source | FigureView::Table));
    for panel in panels.iter().filter(|_| !others.views.is_empty()) {
        out.text_in("p", "target", &panel.title());
        write_panel(out, panel, &others);
    }
}

fn write_panel(out: &mut Markup, panel: &Panel, options: &FigureOptions) {
    if values::are_shown(options) || options.shows(FigureView::Table) {
        panel.report.functions.iter().for_each(|function| values::write(out, function, options));
    }
    match &panel.listing {
        Ok(lines) if lines.is_empty() => {}
        Ok(lines) => listing::write(out, lines),
        Err(_) if panel.has_errors() => {}
        Err(refusal) => out.prose_in("p", "empty", &format!("There is no IR: {refusal}.")),
    }
}

/// Errors first. Notes are there too, since each is an assumption that an answer rests on.
fn write_messages(out: &mut Markup, panels: &[Panel]) {
    let all = || panels.iter().flat_map(|panel| &panel.report.diagnostics);
    let ranked = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .flat_map(|severity| all().filter(move |message| message.severity == severity));
    let mut shown: Vec<&Message> = Vec::new();
    let mut more = false;
    for message in ranked {
        match shown.contains(&message) {
            true => {}
            false if shown.len() == MOST_MESSAGES => more = true,
            false => shown.push(message),
        }
    }
    if shown.is_empty() {
        return;
    }
    out.element("ul", "messages", |out| {
        shown.into_iter().for_each(|message| write_message(out, message));
        if more {
            out.text_in("li", "", "There are more messages.");
        }
    });
}

fn write_message(out: &mut Markup, message: &Message) {
    out.element("li", &format!("is-{}", message.severity.name()), |out| {
        let file = message.file.as_ref().filter(|_| message.span.is_some_and(|at| at.file > 0));
        let place = match (file, message.line) {
            (Some(file), Some(line)) => format!(", {file}:{line}"),
            (None, Some(line)) => format!(", line {line}"),
            (_, None) => String::new(),
        };
        out.text_in("b", "", &format!("{}{place}: ", message.severity.name()));
        out.prose(&message.message);
        if let Some(help) = &message.help {
            out.prose(&format!(" ({help})"));
        }
    });
}

fn write_count(out: &mut Markup, panels: &[Panel]) {
    let is_empty = |panel: &Panel| panel.report.functions.is_empty() && !panel.has_errors();
    match panels.iter().map(|panel| panel.left_out).max().unwrap_or(0) {
        0 if panels.iter().all(is_empty) => out.text_in("p", "empty", "There are no functions."),
        0 => {}
        1 => out.text_in("p", "empty", "And one more function."),
        count => out.text_in("p", "empty", &format!("And {count} more functions.")),
    }
}

/// Targets for which the same was assumed share a sentence.
fn write_caption(out: &mut Markup, panels: &[Panel]) {
    let mut sentences: Vec<Assumptions> = Vec::new();
    for own in panels.iter().map(|panel| &panel.report.assumptions) {
        let is_alike = |other: &&mut Assumptions| {
            Assumptions { target: other.target.clone(), ..own.clone() } == **other
        };
        match sentences.iter_mut().find(is_alike) {
            Some(other) => other.target.extend([", ", &own.target]),
            None => sentences.push(own.clone()),
        }
    }
    out.element("figcaption", "", |out| {
        out.element("div", "assumptions", |out| {
            sentences.iter().for_each(|sentence| out.prose_in("p", "", &format!("{sentence}.")));
        });
    });
}
