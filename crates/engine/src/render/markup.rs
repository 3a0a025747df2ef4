//! Writes HTML.

use std::ops::Range;

use eightbyte_report::{Mark, Sink, SlotKind, escape};

use crate::Analysis;

/// Each kind has an underline of its own, so that colour is never the only cue.
pub(crate) const SLOT_CSS: &str = "
mark, .legend { border-bottom: 1.5px solid; border-radius: 3px 3px 0 0; background: var(--tint); color: var(--hue); }
.legend { padding: 0 4px; font: 12px var(--mono); }
:is(mark, .legend).byval { border-bottom: 3px double; }
:is(mark, .legend):is(.coercion, .expansion) { border-bottom-style: dotted; }
:is(mark, .legend):is(.extension, .byref) { border-bottom-style: dashed; }
";

/// HTML in which every text and attribute is escaped.
#[derive(Default)]
pub(crate) struct Markup(String);

impl Markup {
    pub(crate) fn element_with(
        &mut self,
        tag: &str,
        attributes: &[(&str, &str)],
        contents: impl FnOnce(&mut Self),
    ) {
        self.open(tag, attributes);
        contents(self);
        self.0.extend(["</", tag, ">"]);
    }

    fn open(&mut self, tag: &str, attributes: &[(&str, &str)]) {
        self.0.extend(["<", tag]);
        for (name, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
            self.0.extend([" ", name, "=\""]);
            self.text(value);
            self.0.push('"');
        }
        self.0.push('>');
    }

    pub(crate) fn element(&mut self, tag: &str, class: &str, contents: impl FnOnce(&mut Self)) {
        self.element_with(tag, &[("class", class)], contents);
    }

    pub(crate) fn text(&mut self, text: &str) {
        escape(&mut self.0, text);
    }

    pub(crate) fn text_in(&mut self, tag: &str, class: &str, text: &str) {
        self.element(tag, class, |out| out.text(text));
    }

    /// Text whose code stands between backticks. If they do not pair up, they are part of a name.
    pub(crate) fn prose(&mut self, text: &str) {
        if text.matches('`').count() % 2 == 1 {
            return self.text(text);
        }
        for (index, part) in text.split('`').enumerate() {
            if index % 2 == 0 { self.text(part) } else { self.text_in("span", "mono", part) }
        }
    }

    pub(crate) fn prose_in(&mut self, tag: &str, class: &str, text: &str) {
        self.element(tag, class, |out| out.prose(text));
    }

    pub(crate) fn slot(&mut self, kind: SlotKind, note: &str, text: &str) {
        let title = format!("{}: {}", kind.name(), note.replace('`', ""));
        self.element_with("mark", &[("class", kind.name()), ("title", &title)], |out| {
            out.text(text)
        });
    }

    /// These bytes of an analysis's rewritten IR, with the marks that lie in them.
    pub(crate) fn marked(
        &mut self,
        analysis: &Analysis,
        text: &str,
        range: Range<usize>,
        marks: &[Mark],
        sink: Sink<'_>,
    ) {
        let mut at = range.start;
        for mark in marks {
            self.text(&text[at..mark.start as usize]);
            at = mark.end as usize;
            self.slot(mark.kind, &analysis.slot_note(mark), &text[mark.start as usize..at]);
            self.flush(sink);
        }
        self.text(&text[at..range.end]);
    }

    pub(crate) fn legend(&mut self, has: impl Fn(SlotKind) -> bool) {
        for kind in SlotKind::ALL.into_iter().filter(|&kind| has(kind)) {
            self.text_in("span", &format!("legend {}", kind.name()), kind.name());
            self.text(" ");
        }
    }

    /// For markup that is escaped already.
    pub(crate) fn raw(&mut self) -> &mut String {
        &mut self.0
    }

    /// Hands over what has been written so far.
    pub(crate) fn flush(&mut self, sink: Sink<'_>) {
        sink(&self.0);
        self.0.clear();
    }

    pub(crate) fn finish(self) -> String {
        self.0
    }
}

/// A page that may load nothing and run nothing.
pub(crate) fn write_document(title: &str, css: &str, sink: Sink<'_>, body: impl FnOnce(Sink<'_>)) {
    let mut out = Markup::default();
    *out.raw() += "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";
    out.text_in("title", "", title);
    out.raw().extend(["\n<style>\n", css, "\n</style>\n<main>\n"]);
    out.text_in("h1", "", title);
    out.text("\n");
    out.flush(sink);
    body(sink);
    sink("\n</main>\n</html>\n");
}
