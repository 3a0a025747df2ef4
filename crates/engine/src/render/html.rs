//! Rewritten IR as one self-contained page, with its slots highlighted.

use eightbyte_report::SlotKind;
use eightbyte_report::picture::PALETTE_CSS;

use crate::{Analysis, Lowering};
use eightbyte_report::escape;

const CSS: &str = "
body { margin: 2rem; background: var(--paper); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.1rem; }
pre { font: 13px/1.6 var(--mono); overflow: auto; }
mark, .legend span { background: var(--tint); color: var(--hue); border-radius: 3px; }
.legend span { padding: 2px 8px; }
.sret { border-bottom: 2px solid; }
.byval { border-bottom: 3px double; }
.coercion, .expansion { border-bottom: 2px dotted; }
.extension, .byref { border-bottom: 2px dashed; }
";

pub fn html(analysis: &Analysis, lowering: &Lowering) -> String {
    let mut page = String::with_capacity(lowering.text.len() * 2);
    page += "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
        <title>Rewritten IR</title>\n<style>\n";
    page += PALETTE_CSS;
    page += CSS;
    page += "</style>\n<h1>Rewritten IR</h1>\n<p>";
    escape(&mut page, &analysis.assumptions.to_string());
    page += ".</p>\n<p class=\"legend\">";
    for kind in SlotKind::ALL
        .into_iter()
        .filter(|&kind| lowering.marks.iter().any(|mark| mark.kind == kind))
    {
        page += &format!("<span class=\"{0}\">{0}</span> ", kind.name());
    }
    page += "</p>\n<pre tabindex=\"0\"><code>";
    let mut at = 0;
    for mark in &lowering.marks {
        escape(&mut page, &lowering.text[at..mark.start as usize]);
        page += &format!("<mark class=\"{0}\" title=\"{0}: ", mark.kind.name());
        escape(&mut page, &analysis.slot_note(mark).replace('`', ""));
        page += "\">";
        at = mark.end as usize;
        escape(&mut page, &lowering.text[mark.start as usize..at]);
        page += "</mark>";
    }
    escape(&mut page, &lowering.text[at..]);
    page + "</code></pre>\n</html>\n"
}
