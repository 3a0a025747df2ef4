//! The registers and stack slots beneath a row of bytes, and the lines that lead to them.

use std::ops::Range;

use super::strip::Row;
use super::{Area, Drawing, Selection, Shape, colour_of, extent, shortened, text_width};
use crate::{Mode, Piece, Place, Value};

const LINE: f32 = 10.0;
const ARROW: f32 = 16.0;
const CHIP: f32 = 24.0;
const GAUGE: f32 = 5.0;
/// Room for a register's name.
const NARROWEST_CHIP: f32 = 38.0;
/// Naive IR can give each byte a register. Past this many, a crowded row counts the rest.
const MOST_CHIPS: usize = 5;

pub(super) fn carriers(row: &Row<'_>, drawing: &mut Drawing) {
    match (&row.value.pointer, row.is_last()) {
        (Some(_), true) => pointer(row, drawing),
        (None, true) if row.value.unplaced => unplaced(row, drawing),
        (None, _) => chips(row, drawing),
        (Some(_), false) => {}
    }
}

/// A value's only piece is drawn once, beneath its last row. One piece of several is drawn beneath
/// every row that it reaches, so that a reader sees where the value is split.
fn pieces_beneath(row: &Row<'_>) -> Vec<Piece> {
    let is_alone = row.value.pieces.len() == 1;
    let part = |piece: &Piece| {
        let end = piece.offset + piece.size.max(1);
        if is_alone || piece.stack.is_none() || piece.by_address {
            return (row.bytes.contains(&(end - 1)) || row.value.size == 0).then(|| piece.clone());
        }
        let (offset, clipped) = (piece.offset.max(row.bytes.start), end.min(row.bytes.end));
        let (skipped, size) = (offset - piece.offset, clipped.checked_sub(offset)?);
        let capacity = if clipped < end { size } else { piece.capacity.saturating_sub(skipped) };
        let stack = piece.stack.map(|stack| stack + skipped);
        (size > 0).then(|| Piece { offset, size, stack, capacity, ..piece.clone() })
    };
    row.value.pieces.iter().filter_map(part).collect()
}

/// Each chip beneath its own bytes, widened to whole units where its neighbours leave room. `None`
/// if two pieces carry the same bytes, or one is too narrow for its name.
fn aligned(row: &Row<'_>, pieces: &[Piece], top: f32) -> Option<Vec<Area>> {
    let mut taken = 0;
    let area = |(index, piece): (usize, &Piece)| {
        let start = (piece.offset / row.unit() * row.unit()).max(taken);
        let end = piece.offset + piece.size.max(1);
        let next = pieces.get(index + 1).map_or(u64::MAX, |next| next.offset);
        taken = end.next_multiple_of(row.unit()).min(next);
        let area = row.area(start * 8..taken * 8, top, CHIP);
        (end <= next && area.width >= NARROWEST_CHIP).then_some(area)
    };
    pieces.iter().enumerate().map(area).collect()
}

fn chips(row: &Row<'_>, drawing: &mut Drawing) {
    let pieces = pieces_beneath(row);
    if pieces.is_empty() {
        return;
    }
    let top = drawing.height + if pieces.iter().any(|it| it.by_address) { ARROW } else { LINE };
    let bytes = |it: &Piece| row.area(it.offset * 8..(it.offset + it.size) * 8, 0.0, 0.0);
    if let Some(areas) = aligned(row, &pieces, top) {
        for (piece, area) in pieces.iter().zip(areas) {
            // The band of classes is as wide as the chip. With none, the line starts at the bytes.
            let above = if row.value.eightbytes.is_some() { area.inset() } else { bytes(piece) };
            chip(row, piece, area.inset(), [above.middle(); 2], drawing);
        }
    } else {
        let places = pieces.len().min(MOST_CHIPS + 1);
        let width = (drawing.width - 2.0) / places.max(3) as f32;
        for (index, piece) in pieces.iter().enumerate().take(places) {
            let area = Area { x: 1.0 + index as f32 * width, y: top, width, height: CHIP };
            if index == MOST_CHIPS && pieces.len() > places {
                let more = format!("+{}", pieces.len() - MOST_CHIPS);
                let label = Shape::label("small middle", area, &[&format!("{more} more"), &more]);
                drawing.decorate(vec![label]);
            } else {
                let line = [bytes(piece).middle(), area.inset().middle()];
                chip(row, piece, area.inset(), line, drawing);
            }
        }
    }
    drawing.height = top + CHIP;
}

/// How a piece fills its register or slot, in bits.
struct Filling {
    value: u64,
    /// With its extension, or its wider format.
    defined: u64,
    all: u64,
}

impl Filling {
    fn of(value: &Value, piece: &Piece) -> Self {
        let bits = piece.size * 8;
        let all = (piece.capacity * 8).max(bits).max(1);
        let extended = value.extension.map_or(0, |extension| extension.bits.into());
        let defined = if piece.converted { all } else { bits.max(extended) };
        Self { value: bits, defined, all: all.max(defined) }
    }

    fn remarks(&self, value: &Value, piece: &Piece) -> Vec<String> {
        let spare = self.all - self.defined;
        let rest = match piece.stack {
            _ if spare == 0 => None,
            Some(_) if value.is_at_slot_end(piece) => Some("at the end of its slot".to_owned()),
            Some(_) if value.mode == Mode::Byval || value.big_endian => {
                Some(format!("padded to {} bytes", piece.capacity))
            }
            None if value.big_endian => Some(format!("the other {spare} bits are undefined")),
            _ => Some(format!("upper {spare} bits undefined")),
        };
        let converted = piece.converted.then(|| "converted to a wider format".to_owned());
        let extension = value.extension.map(|extension| extension.to_string());
        [converted, extension, rest].into_iter().flatten().collect()
    }

    /// The register or slot to scale, in the order of the bytes above it.
    fn gauge(&self, area: Area, is_at_end: bool) -> [Shape; 3] {
        let bar = |class, bits: u64| {
            let Range { start, end } = if is_at_end { self.all - bits..self.all } else { 0..bits };
            let x = |bit| area.x + 3.0 + (area.width - 6.0) * (bit as f32 / self.all as f32);
            let (y, height) = (area.y + 2.5, GAUGE - 2.0);
            Shape::rect(class, Area { x: x(start), y, width: x(end) - x(start), height }, 0.0)
        };
        [bar("undefined", self.all), bar("extended", self.defined), bar("used", self.value)]
    }
}

/// The line leaves the bytes at `from`, and meets the chip at `to`.
fn chip(row: &Row<'_>, piece: &Piece, area: Area, [from, to]: [f32; 2], drawing: &mut Drawing) {
    let (value, place) = (row.value, piece.place());
    let selection = Some(Selection::bits(row.which, piece.offset * 8, piece.size * 8));
    let bytes = extent(piece.offset * 8, piece.size * 8);
    let name = place.to_string();
    let short = name.trim_start_matches("stack");
    if piece.by_address {
        let text = address(&place);
        let shapes = arrow(area, &[&text, &format!("*{name}"), &format!("*{short}")]);
        let title = format!("{text}: a copy of {bytes}");
        return drawing.add("carrier pointer byref", selection, title, shapes);
    }

    let (filling, colour) = (Filling::of(value, piece), colour_of(value, piece));
    let (kind, radius) = if piece.register.is_some() { ("register", 4.0) } else { ("slot", 0.0) };
    let mut shapes = vec![
        Shape::path("wire", &[&[(from, drawing.height), (to, area.y)]]),
        Shape::rect("box", area, radius),
    ];
    // A big-endian machine has integers at the right of a register, and floats at the left.
    let is_at_end = match piece.register {
        Some(_) => value.big_endian && colour == "integer",
        None => value.is_at_slot_end(piece),
    };
    shapes.extend(filling.gauge(area, is_at_end));

    let remarks = filling.remarks(value, piece);
    let is_copy = value.mode == Mode::Byval && piece.stack.is_some();
    let full = if is_copy { format!("copy at {name}") } else { name.clone() };
    let beside = area.x + area.width + 8.0;
    let mut inside = full.clone();
    if value.pieces.len() == 1 && drawing.width - beside > 140.0 {
        for (line, remark) in remarks.iter().enumerate() {
            let y = area.y + 15.5 + line as f32 * 11.0 - (remarks.len() - 1) as f32 * 5.5;
            shapes.push(Shape::text("small", beside, y, remark.clone()));
        }
    } else if piece.converted {
        inside += " · widened";
    } else if filling.all > filling.defined && !is_copy && !value.big_endian {
        inside += &format!(" · low {} bits", filling.defined);
    }
    let text_area = Area { y: area.y + GAUGE - 1.0, height: CHIP - GAUGE, ..area };
    let shortest = short.replace("param", "p").replace("result", "r");
    shapes.push(Shape::label("middle strong", text_area, &[&inside, &full, &name, &shortest]));

    let title: Vec<_> = [format!("{full}: {bytes}")].into_iter().chain(remarks).collect();
    drawing.add(&format!("carrier {kind} {colour}"), selection, title.join(", "), shapes);
}

fn address(place: &Place) -> String {
    format!("address {} {place}", if matches!(place, Place::Register(_)) { "in" } else { "at" })
}

/// The bytes stay where they are and only their address travels, so the line is a dashed arrow
/// from the place to them.
fn arrow(area: Area, labels: &[&str]) -> Vec<Shape> {
    let (x, tip) = (area.middle(), area.y - ARROW + 2.0);
    vec![
        Shape::path("wire dashed", &[&[(x, area.y), (x, tip)]]),
        Shape::path("wire", &[&[(x - 4.0, tip + 5.0), (x, tip), (x + 4.0, tip + 5.0)]]),
        Shape::rect("box dashed", area, area.height / 2.0),
        Shape::label("middle strong", area, labels),
    ]
}

fn pointer(row: &Row<'_>, drawing: &mut Drawing) {
    let text = row.value.places();
    let (y, width) = (drawing.height + ARROW, text_width(&text) + 24.0);
    let area = Area { x: 1.0, y, width, height: CHIP - 3.0 };
    let remark = if row.value.mode == Mode::Sret {
        "the callee writes there"
    } else {
        "a copy that the caller owns"
    };
    let beside = area.x + area.width + 8.0;
    let mut shapes = arrow(area, &[&text]);
    shapes.push(Shape::text("small", beside, y + 14.0, shortened(remark, drawing.width - beside)));
    let class = format!("carrier pointer {}", row.value.mode.name());
    drawing.add(&class, Some(Selection::whole(row.which)), format!("{text}; {remark}"), shapes);
    drawing.height = y + area.height;
}

/// Where no registers are modelled, the IR type is all that is known.
fn unplaced(row: &Row<'_>, drawing: &mut Drawing) {
    let (wire, remark) = (&row.value.wire, row.value.places());
    let width = (text_width(wire) + 16.0).min(drawing.width - 2.0);
    let area = Area { x: 1.0, y: drawing.height + LINE, width, height: CHIP - 3.0 };
    let x = area.x + 12.0;
    let shapes = vec![
        Shape::path("wire", &[&[(x, drawing.height), (x, area.y)]]),
        Shape::rect("box bare", area, 2.0),
        Shape::label("middle strong", area, &[wire]),
        Shape::text("small", 1.0, area.y + area.height + 11.0, remark.clone()),
    ];
    let class = format!("carrier unplaced {}", row.value.slot.map_or("none", |slot| slot.name()));
    drawing.add(&class, Some(Selection::whole(row.which)), format!("{wire}; {remark}"), shapes);
    drawing.height = area.y + area.height + 14.0;
}

impl Value {
    /// Whether a big-endian target has right-justified this piece in its stack slot.
    pub(super) fn is_at_slot_end(&self, piece: &Piece) -> bool {
        self.big_endian
            && piece.stack.is_some_and(|offset| !offset.is_multiple_of(self.unit.max(1)))
    }
}
