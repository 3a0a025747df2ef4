//! A whole function on one sheet, for export: what the page lays out with HTML.

use super::{CHARACTER, Drawing, Shape, character_width, frame, still_strip};
use crate::{Answer, Assumptions};

pub(super) const WIDTH: f32 = 600.0;
const STRIP_WIDTH: f32 = 482.0;
const LINE: f32 = 15.0;

pub(super) fn heading(assumptions: &Assumptions) -> Drawing {
    paragraph("small", &format!("{assumptions}."), 0.0)
}

/// The drawings to set one below another.
pub(super) fn function(answer: &Answer) -> Vec<Drawing> {
    let mut drawings = Vec::new();
    drawings.extend(answer.label.as_deref().map(|label| paragraph("small", label, 14.0)));
    drawings.push(paragraph("strong", &answer.prototype, 10.0));
    drawings.extend(answer.wasm_type.iter().map(|ty| paragraph("", &ty.to_string(), 0.0)));
    for (which, value) in answer.values().filter(|(_, value)| !value.is_void()) {
        let heading = format!(
            "{}: {}, {} B, {}",
            value.title(which),
            value.ty,
            value.size,
            value.mode.name()
        );
        drawings.push(paragraph("strong", &heading, 14.0));
        drawings.push(still_strip(value, which, STRIP_WIDTH));
        drawings.push(paragraph("", &value.why.replace('`', ""), 0.0));
    }
    drawings.push(paragraph("strong", "At the call", 14.0));
    drawings.push(frame(answer, WIDTH));
    drawings.extend(answer.notes.iter().map(|note| paragraph("", &note.replace('`', ""), 0.0)));
    drawings.extend(answer.alternatives.iter().flat_map(function));
    drawings
}

fn paragraph(class: &'static str, text: &str, space_above: f32) -> Drawing {
    let mut drawing = Drawing { height: space_above, ..Drawing::new(WIDTH) };
    let mut rest = text;
    while !rest.is_empty() {
        let mut used = CHARACTER;
        let overflows = |&(_, character): &(usize, char)| {
            used += character_width(character);
            used > WIDTH
        };
        let end = match rest.char_indices().find(overflows) {
            Some((limit, _)) => rest[..limit].rfind(' ').map_or(limit, |space| space + 1),
            None => rest.len(),
        };
        drawing.height += LINE;
        drawing.decorate(vec![Shape::text(
            class,
            0.0,
            drawing.height - 4.0,
            rest[..end].to_owned(),
        )]);
        rest = &rest[end..];
    }
    drawing.height += 3.0;
    drawing
}
