//! The registers and stack slots beneath a row of bytes, and the lines that lead to them.

use super::strip::Row;
use super::{Area, Drawing, Selection, Shape, colour_at, extent, shortened, text_width};
use crate::{Mode, Piece};

const LINE: f32 = 10.0;
const CHIP: f32 = 24.0;
const GAUGE: f32 = 5.0;
/// Naive IR can give each byte a register. Past this many, a row counts the rest.
const MOST_CHIPS: usize = 5;

pub(super) fn carriers(row: &Row<'_>, drawing: &mut Drawing) {
    if row.value.pointer.is_some() {
        if row.is_last() {
            pointer(row, drawing);
        }
        return;
    }
    // A piece over several rows is drawn beneath the last of them.
    let ends_here = |piece: &&Piece| {
        row.bytes.contains(&(piece.offset + piece.size.max(1) - 1)) || row.value.size == 0
    };
    let pieces: Vec<_> = row.value.pieces.iter().filter(ends_here).collect();
    if pieces.is_empty() {
        return;
    }
    let unit = row.unit();
    let crowded = pieces
        .windows(2)
        .any(|pair| pair[1].offset < (pair[0].offset + pair[0].size).next_multiple_of(unit));
    let places = pieces.len().min(MOST_CHIPS + 1);
    let top = drawing.height + LINE;
    for (index, piece) in pieces.iter().enumerate().take(places) {
        let start = piece.offset / unit * unit;
        let mut area = row.area(
            start * 8..(piece.offset + piece.size.max(1)).next_multiple_of(unit) * 8,
            top,
            CHIP,
        );
        if crowded {
            area.width = (drawing.width - 2.0) / places.max(3) as f32;
            area.x = 1.0 + index as f32 * area.width;
        }
        if index == MOST_CHIPS && pieces.len() > places {
            let more = format!("+{}", pieces.len() - MOST_CHIPS);
            drawing.decorate(vec![Shape::label(
                "small middle",
                area,
                &[&format!("{more} more"), &more],
            )]);
        } else {
            chip(row, piece, area.inset(), crowded, drawing);
        }
    }
    drawing.height += LINE + CHIP;
}

fn chip(row: &Row<'_>, piece: &Piece, area: Area, crowded: bool, drawing: &mut Drawing) {
    let value = row.value;
    let source = row.area(piece.offset * 8..(piece.offset + piece.size) * 8, 0.0, 0.0);
    let to = area.x + area.width / 2.0;
    let from = if crowded { source.x + source.width / 2.0 } else { to };
    let in_register = piece.register.is_some();
    let mut shapes = vec![
        Shape::path("wire", &[&[(from, area.y - LINE), (to, area.y)]]),
        Shape::rect("box", area, if in_register { 4.0 } else { 0.0 }),
    ];

    // The gauge is the register or slot to scale: the value, its extension, and undefined bits.
    let value_bits = piece.size * 8;
    let defined_bits =
        value.extension.map_or(value_bits, |extension| value_bits.max(extension.bits.into()));
    let all_bits = (piece.capacity * 8).max(defined_bits).max(1);
    let gauge = |bits: std::ops::Range<u64>| {
        let x = |bit| area.x + 3.0 + (area.width - 6.0) * (bit as f32 / all_bits as f32);
        Area {
            x: x(bits.start),
            y: area.y + 2.5,
            width: x(bits.end) - x(bits.start),
            height: GAUGE - 2.0,
        }
    };
    shapes.push(Shape::rect("undefined", gauge(0..all_bits), 0.0));
    shapes.push(Shape::rect("extended", gauge(0..defined_bits), 0.0));
    shapes.push(Shape::rect("used", gauge(0..value_bits), 0.0));

    let undefined = (all_bits > defined_bits)
        .then(|| format!("upper {} bits undefined", all_bits - defined_bits));
    let remarks: Vec<_> = value
        .extension
        .map(|extension| extension.to_string())
        .into_iter()
        .chain(undefined)
        .collect();
    let place = piece.place().to_string();
    let name = if value.mode == Mode::Byval { format!("copy at {place}") } else { place.clone() };
    let text_area = Area { y: area.y + GAUGE - 1.0, height: CHIP - GAUGE, ..area };
    let beside = drawing.width - area.x - area.width - 8.0;
    let mut inside = name.clone();
    if value.pieces.len() == 1 && beside > 140.0 {
        for (line, remark) in remarks.iter().enumerate() {
            let y = area.y + 15.5 + line as f32 * 11.0 - (remarks.len() - 1) as f32 * 5.5;
            shapes.push(Shape::text("small", area.x + area.width + 8.0, y, remark.clone()));
        }
    } else if all_bits > defined_bits {
        inside = format!("{name} · low {defined_bits} bits");
    }
    let short = place.trim_start_matches("stack");
    shapes.push(Shape::label("middle strong", text_area, &[&inside, &name, &place, short]));

    let title =
        [format!("{name}: {}", extent(piece.offset * 8, value_bits))].into_iter().chain(remarks);
    let class = format!(
        "carrier {} {}",
        if in_register { "register" } else { "slot" },
        colour_at(value, piece.offset)
    );
    let selection = Selection::bits(row.which, piece.offset * 8, value_bits);
    drawing.add(&class, Some(selection), title.collect::<Vec<_>>().join(", "), shapes);
}

/// The bytes stay where they are and only their address travels, so the line is a dashed arrow
/// from the register to them.
fn pointer(row: &Row<'_>, drawing: &mut Drawing) {
    const ARROW: f32 = 16.0;
    let text = row.value.places();
    let top = drawing.height;
    let area = Area { x: 1.0, y: top + ARROW, width: text_width(&text) + 24.0, height: CHIP - 3.0 };
    let x = area.x + area.width / 2.0;
    let remark = if row.value.mode == Mode::Sret {
        "the callee writes there"
    } else {
        "a copy that the caller owns"
    };
    let beside = area.x + area.width + 8.0;
    let shapes = vec![
        Shape::path("wire dashed", &[&[(x, area.y), (x, top + 2.0)]]),
        Shape::path("wire", &[&[(x - 4.0, top + 7.0), (x, top + 2.0), (x + 4.0, top + 7.0)]]),
        Shape::rect("box dashed", area, area.height / 2.0),
        Shape::label("middle strong", area, &[&text]),
        Shape::text("small", beside, area.y + 14.0, shortened(remark, drawing.width - beside)),
    ];
    let class = format!("carrier pointer {}", row.value.mode.name());
    drawing.add(&class, Some(Selection::whole(row.which)), format!("{text}; {remark}"), shapes);
    drawing.height += ARROW + area.height;
}
