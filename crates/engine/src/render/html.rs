//! Writes HTML, and with it rewritten IR as one self-contained page with its slots highlighted.

use eightbyte_report::picture::PALETTE_CSS;
use eightbyte_report::{SlotKind, escape};

use super::inert;
use crate::{Analysis, Lowering};

/// Each kind has an underline of its own, so that colour is never the only cue.
pub(crate) const SLOT_CSS: &str = "
mark, .legend { border-bottom: 1.5px solid; border-radius: 3px 3px 0 0; background: var(--tint); color: var(--hue); }
.legend { padding: 0 4px; font: 12px var(--mono); }
:is(mark, .legend).byval { border-bottom: 3px double; }
:is(mark, .legend):is(.coercion, .expansion) { border-bottom-style: dotted; }
:is(mark, .legend):is(.extension, .byref) { border-bottom-style: dashed; }
";

const PAGE_CSS: &str = "
body { margin: 2rem; background: var(--paper); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.1rem; }
pre { font: 13px/1.6 var(--mono); overflow: auto; }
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

    /// The markup, with nothing left in it that a terminal would obey or that reorders text.
    pub(crate) fn finish(self) -> String {
        const SPACING: [char; 3] = ['\n', '\r', '\t'];
        let mut out = String::with_capacity(self.0.len());
        for part in self.0.split_inclusive(SPACING) {
            let text = part.trim_end_matches(SPACING);
            out.extend([&inert(text), &part[text.len()..]]);
        }
        out
    }
}

/// A page that may load nothing and run nothing.
pub(crate) fn document(title: &str, css: &str, body: &str) -> String {
    let mut out = Markup::default();
    *out.raw() += "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";
    out.text_in("title", "", title);
    out.raw().extend(["\n<style>\n", css, "\n</style>\n<main>\n"]);
    out.text_in("h1", "", title);
    out.finish() + "\n" + body + "\n</main>\n</html>\n"
}

pub fn html(analysis: &Analysis, lowering: &Lowering) -> String {
    let mut out = Markup(String::with_capacity(lowering.text.len() * 2));
    out.text_in("p", "", &format!("{}.", analysis.assumptions));
    out.element("p", "", |out| {
        out.legend(|kind| lowering.marks.iter().any(|mark| mark.kind == kind));
    });
    out.element_with("pre", &[("tabindex", "0")], |out| {
        out.element("code", "", |out| {
            let mut at = 0;
            for mark in &lowering.marks {
                out.text(&lowering.text[at..mark.start as usize]);
                at = mark.end as usize;
                let text = &lowering.text[mark.start as usize..at];
                out.slot(mark.kind, &analysis.slot_note(mark), text);
            }
            out.text(&lowering.text[at..]);
        });
    });
    document("Rewritten IR", &[PALETTE_CSS, PAGE_CSS, SLOT_CSS].concat(), &out.finish())
}
