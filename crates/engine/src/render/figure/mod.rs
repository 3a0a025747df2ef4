//! Figures for documentation: HTML that needs no script.
//!
//! `explain --format html`, the mdBook preprocessor and the embed all show these. A figure stands
//! inside other people's pages, so it has no headings, ids or `style` attributes, and no `<code>`
//! for a host's highlighter to take over.

mod listing;
mod source;
mod table;
mod values;

use eightbyte_report::comparison::{Comparisons, Target};
use eightbyte_report::figure::{FigureOptions, FigureView, Theme};
use eightbyte_report::picture::{PALETTE_CSS, PICTURE_CSS};
use eightbyte_report::{Assumptions, Function, Message, Request, Severity, Sink, gathered};

use super::markup::{Markup, SLOT_CSS, write_document};
use super::target_name;
use crate::check::Listener;
use crate::{Analysis, Depth, Plans};

const MOST_MESSAGES: usize = 10;

/// A figure whose messages and tables are known. The rest is answered as it is written.
pub struct Figure<'a> {
    request: &'a Request,
    options: &'a FigureOptions,
    read: &'a dyn Fn(Request) -> Analysis,
    /// It has functions only if one table compares several targets.
    comparisons: Comparisons,
    /// The most functions that a target has.
    count: usize,
    flaw: Option<String>,
    /// That of the only target. Several are read again, so that one is in memory at a time.
    analysis: Option<Analysis>,
}

impl<'a> Figure<'a> {
    /// `listen` hears of each target in turn.
    pub fn new(
        request: &'a Request,
        options: &'a FigureOptions,
        read: &'a dyn Fn(Request) -> Analysis,
        listen: Listener<'_>,
    ) -> Self {
        let comparisons = Comparisons::default();
        let mut figure =
            Self { request, options, read, comparisons, count: 0, flaw: None, analysis: None };
        for mut analysis in options.requests(request).map(read) {
            let diagnostics = figure.survey(&mut analysis);
            listen(&analysis, &diagnostics);
            figure.comparisons.end_target(analysis.assumptions.clone(), diagnostics);
            figure.analysis = Some(analysis).filter(|_| options.targets.len() <= 1);
        }
        figure
    }

    fn limit(&self) -> usize {
        self.options.limit.map_or(usize::MAX, |limit| limit as usize)
    }

    fn survey(&mut self, analysis: &mut Analysis) -> Vec<Message> {
        let (options, mut count) = (self.options, 0);
        let is_compared = options.targets.len() > 1 && options.shows(FigureView::Table);
        let mut note = |function: Function| {
            count += 1;
            if count > self.limit() {
                return;
            }
            if let (Function::Failed { name, error }, None) = (&function, &self.flaw) {
                self.flaw = Some(format!("`{name}` has no answer: {error}"));
            }
            if is_compared {
                self.comparisons.add(&function);
            }
        };
        let diagnostics =
            analysis.for_each(options.function.as_deref(), Depth::Brief, Plans::Without, &mut note);
        if count == 0 {
            self.flaw.get_or_insert_with(|| "there are no functions".to_owned());
        }
        self.count = self.count.max(count);
        diagnostics
    }

    /// Once it has been written: what it says in place of something that was asked for.
    pub fn flaw(&self) -> Option<&str> {
        self.flaw.as_deref()
    }

    /// One `<figure>` element, which needs [`css`].
    pub fn html(&mut self) -> String {
        gathered(|sink| self.write(sink))
    }

    /// The same, a function at a time.
    pub fn write(&mut self, sink: Sink<'_>) {
        let mut out = Markup::default();
        let theme = match self.options.theme {
            Theme::Page => "",
            Theme::Auto => " eightbyte-auto",
            Theme::Light => " eightbyte-light",
            Theme::Dark => " eightbyte-dark",
        };
        out.element("figure", &format!("eightbyte{theme}"), |out| {
            let targets = self.comparisons.targets();
            if self.options.shows(FigureView::Source) {
                source::write(out, &self.request.source, targets[0].assumptions.language, sink);
            }
            write_messages(out, targets);
            match self.analysis.take() {
                Some(mut only) => self.write_target(out, 0, &mut only, self.options, sink),
                None => self.write_targets(out, sink),
            }
            self.write_count(out);
            write_caption(out, self.comparisons.targets());
        });
        out.flush(sink);
    }

    /// As a page of its own.
    pub fn write_page(&mut self, title: &str, sink: Sink<'_>) {
        const FRAME: &str = "main { max-width: 60rem; margin: 1.5rem auto; } \
            h1 { font: 600 1rem Inter, system-ui, sans-serif; overflow-wrap: anywhere; }";
        let scheme = match self.options.theme {
            Theme::Page | Theme::Auto => "light dark",
            Theme::Light => "light",
            Theme::Dark => "dark",
        };
        let css = format!(":root {{ color-scheme: {scheme}; }} {FRAME}\n{}", css());
        write_document(title, &css, sink, |sink| self.write(sink));
    }

    /// One table compares them, and the other views follow for each in turn.
    fn write_targets(&mut self, out: &mut Markup, sink: Sink<'_>) {
        table::write_comparisons(out, &self.comparisons, sink);
        let mut others = self.options.clone();
        others.views.retain(|view| !matches!(view, FigureView::Source | FigureView::Table));
        if others.views.is_empty() {
            return;
        }
        for (at, mut analysis) in others.requests(self.request).map(self.read).enumerate() {
            out.text_in("p", "target", target_name(&analysis.assumptions.target));
            self.write_target(out, at, &mut analysis, &others, sink);
        }
    }

    fn write_target(
        &mut self,
        out: &mut Markup,
        at: usize,
        analysis: &mut Analysis,
        options: &FigureOptions,
        sink: Sink<'_>,
    ) {
        let chosen = analysis.chosen(options.function.as_deref());
        if values::are_shown(options) || options.shows(FigureView::Table) {
            let depth = if values::are_shown(options) { Depth::Detail } else { Depth::Brief };
            let shown = &chosen[..chosen.len().min(self.limit())];
            analysis.visit(shown, depth, Plans::Without, &mut |function| {
                values::write(out, &function, options);
                out.flush(sink);
            });
        }
        let only = options.function.as_ref().map(|_| &chosen[..]);
        if options.shows(FigureView::Ir)
            && let Err(refusal) = listing::write(out, analysis, only, sink)
        {
            if !has_errors(&self.comparisons.targets()[at]) {
                out.prose_in("p", "empty", &format!("There is no IR: {refusal}."));
            }
            self.flaw.get_or_insert_with(|| format!("there is no IR: {refusal}"));
        }
    }

    fn write_count(&self, out: &mut Markup) {
        match self.count.saturating_sub(self.limit()) {
            0 if self.count == 0 && !self.comparisons.targets().iter().any(has_errors) => {
                out.text_in("p", "empty", "There are no functions.")
            }
            0 => {}
            1 => out.text_in("p", "empty", "And one more function."),
            count => out.text_in("p", "empty", &format!("And {count} more functions.")),
        }
    }
}

fn has_errors(target: &Target) -> bool {
    target.diagnostics.iter().any(|message| message.severity == Severity::Error)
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

/// Errors first. Notes are there too, since each is an assumption that an answer rests on.
fn write_messages(out: &mut Markup, targets: &[Target]) {
    let all = || targets.iter().flat_map(|target| &target.diagnostics);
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

/// Targets for which the same was assumed share a sentence.
fn write_caption(out: &mut Markup, targets: &[Target]) {
    let mut sentences: Vec<Assumptions> = Vec::new();
    for own in targets.iter().map(|target| &target.assumptions) {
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
