//! Prints diagnostics to standard error, each with its line of source.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use eightbyte_engine::render::inert;
use eightbyte_engine::{Analysis, Sources};
use eightbyte_report::{Message, Severity};

/// Of each severity. JSON has them all.
const MOST: usize = 100;

/// Returns whether any was an error.
pub fn print(analysis: &Analysis, messages: &[Message]) -> bool {
    print_from(&|file| analysis.source(file), messages)
}

/// The same for files that no analysis holds.
pub fn print_from(sources: &Sources<'_>, messages: &[Message]) -> bool {
    let mut counts = [0; 3];
    for message in messages {
        counts[message.severity as usize] += 1;
        if counts[message.severity as usize] <= MOST {
            anstream::eprintln!("{}", render(sources, message));
        }
    }
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        if counts[severity as usize] > MOST {
            anstream::eprintln!(
                "and {} more {}s",
                counts[severity as usize] - MOST,
                severity.name()
            );
        }
    }
    counts[Severity::Error as usize] > 0
}

pub fn print_failure(text: &str) {
    let group = Group::with_title(Level::ERROR.primary_title(inert(text)));
    anstream::eprintln!("{}", Renderer::styled().render(&[group]));
}

fn render(sources: &Sources<'_>, message: &Message) -> String {
    let level = match message.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(inert(&message.message)));
    if let Some((span, (name, text))) =
        message.span.and_then(|span| Some((span, sources(span.file)?)))
    {
        let at = text.floor_char_boundary(span.start as usize);
        let start = text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1);
        let end = text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length);
        let marked = at - start..text.floor_char_boundary(span.end as usize).clamp(at, end) - start;
        let snippet =
            Snippet::source(&text[start..end]).line_start(message.line.unwrap_or(1) as usize);
        group = group
            .element(snippet.path(inert(name)).annotation(AnnotationKind::Primary.span(marked)));
    }
    let help = message.help.as_deref().map(|help| Level::HELP.message(inert(help)));
    Renderer::styled().render(&[group.elements(help)])
}
