//! Rewritten IR as one self-contained page, with its slots highlighted.

use eightbyte_report::picture::PALETTE_CSS;
use eightbyte_report::{Sink, gathered};

use super::markup::{Markup, SLOT_CSS, write_document};
use crate::{Analysis, Lowering};

const PAGE_CSS: &str = "
body { margin: 2rem; background: var(--paper); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.1rem; }
pre { font: 13px/1.6 var(--mono); overflow: auto; }
";

pub fn html(analysis: &Analysis, lowering: &Lowering) -> String {
    gathered(|sink| write_html(analysis, lowering, sink))
}

/// The same, a slot at a time.
pub fn write_html(analysis: &Analysis, lowering: &Lowering, sink: Sink<'_>) {
    let Lowering { text, marks, .. } = lowering;
    write_document("Rewritten IR", &[PALETTE_CSS, PAGE_CSS, SLOT_CSS].concat(), sink, |sink| {
        let mut out = Markup::default();
        out.text_in("p", "", &format!("{}.", analysis.assumptions));
        out.element("p", "", |out| out.legend(|kind| marks.iter().any(|mark| mark.kind == kind)));
        out.element_with("pre", &[("tabindex", "0")], |out| {
            out.element("code", "", |out| out.marked(analysis, text, 0..text.len(), marks, sink));
        });
        out.flush(sink);
    });
}
