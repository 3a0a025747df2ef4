//! The argument registers and the stack, as they stand at the call.

use super::{Area, Drawing, Selection, Shape, colour_of, text_width};
use crate::{Answer, Bank, Mode, Name, Piece, Place, Value, ValueRef};

const GUTTER: f32 = 58.0;
const CELL: f32 = 34.0;
const SLOT: f32 = 20.0;
const MOST_SLOTS: usize = 24;
const MOST_PARAMETERS: usize = 48;

/// Something that has a place at the call.
struct Occupant {
    place: Place,
    /// The size of its stack slot, and how far into that it starts.
    size: u64,
    inset: u64,
    name: String,
    /// What a stack slot says of it.
    description: String,
    class: String,
    is_address: bool,
    selection: Selection,
}

pub fn frame(answer: &Answer, width: f32) -> Drawing {
    let mut drawing = Drawing { height: 1.0, ..Drawing::new(width) };
    // A note says that no registers are modelled.
    if answer.values().any(|(_, value)| value.unplaced) {
        return drawing;
    }
    let occupants = occupants(answer);
    let mut banks = answer.banks.clone();
    banks.extend(unlisted(answer, &occupants));
    let titles_fit = banks.iter().all(|bank| text_width(&bank.name) <= GUTTER);
    for bank in &banks {
        let top = drawing.height;
        drawing.height += if titles_fit { 0.0 } else { 15.0 };
        let baseline = top + if titles_fit { 20.0 } else { 10.0 };
        drawing.decorate(vec![Shape::text("small", 0.0, baseline, bank.name.to_string())]);
        registers(bank, &occupants, if titles_fit { GUTTER } else { 1.0 }, &mut drawing);
    }
    if answer.wasm_type.is_none() || answer.stack_size > 0 || banks.is_empty() {
        stack(answer, &occupants, &mut drawing);
    }
    drawing
}

fn occupants(answer: &Answer) -> Vec<Occupant> {
    let mut occupants = Vec::new();
    for (which, value) in answer.values() {
        let name = value.title(which);
        occupants.extend(
            value
                .pointer
                .clone()
                .map(|place| address(place, value, &name, value.mode, Selection::whole(which))),
        );
        let pieces = value.pieces.iter().filter(|_| which != ValueRef::Result);
        occupants.extend(pieces.map(|piece| held(piece, value, &name, which)));
    }
    occupants
}

fn address(place: Place, value: &Value, name: &str, mode: Mode, selection: Selection) -> Occupant {
    let what = if mode == Mode::Sret { "" } else { "a copy of " };
    Occupant {
        place,
        size: value.unit,
        inset: 0,
        name: format!("&{name}"),
        description: format!("address of {what}{name}, {} bytes", value.unit),
        class: format!("pointer {}", mode.name()),
        is_address: true,
        selection,
    }
}

fn held(piece: &Piece, value: &Value, name: &str, which: ValueRef) -> Occupant {
    let selection = Selection::bits(which, piece.offset * 8, piece.size * 8);
    if piece.by_address {
        return address(piece.place(), value, name, Mode::Byref, selection);
    }
    let size = piece.capacity;
    let inset = if value.is_at_slot_end(piece) { size.saturating_sub(piece.size) } else { 0 };
    let description = match value.mode {
        _ if inset > 0 => format!("{name}, the last {} of {size} bytes", piece.size),
        _ if value.pieces.len() > 1 => format!("{name} from byte {}, {size} bytes", piece.offset),
        Mode::Byval => format!("copy of {name}, {size} bytes"),
        _ => format!("{name}, {size} bytes"),
    };
    let (name, class) = (name.to_owned(), colour_of(value, piece).to_owned());
    let place = piece.place();
    Occupant { place, size, inset, name, description, class, is_address: false, selection }
}

/// WebAssembly's parameters, or the registers in use that no bank has.
fn unlisted(answer: &Answer, occupants: &[Occupant]) -> Option<Bank> {
    let is_listed = |name: &Name| {
        answer.banks.iter().flat_map(|bank| &bank.registers).any(|names| names.contains(name))
    };
    let other = |occupant: &Occupant| match &occupant.place {
        Place::Register(name) if !is_listed(name) => Some(vec![name.clone()]),
        _ => None,
    };
    let registers: Vec<_> = occupants.iter().filter_map(other).take(MOST_PARAMETERS).collect();
    let name = if answer.wasm_type.is_some() { "params" } else { "other" };
    (!registers.is_empty()).then(|| Bank { name: name.into(), registers })
}

fn registers(bank: &Bank, occupants: &[Occupant], left: f32, drawing: &mut Drawing) {
    let room = drawing.width - left;
    let columns = match bank.registers.len() {
        _ if room < 400.0 => 4,
        9 => 9,
        _ => 8,
    };
    let pitch = (room / columns as f32).min(84.0);
    let holder = |names: &Vec<Name>| {
        let is_here = |place: &Place| matches!(place, Place::Register(it) if names.contains(it));
        occupants.iter().position(|occupant| is_here(&occupant.place))
    };
    let holders: Vec<_> = bank.registers.iter().map(holder).collect();
    for (line, holders_here) in holders.chunks(columns).enumerate() {
        let mut column = 0;
        // A wide register covers the narrow ones that it overlaps, as `d1` does `s2` and `s3`.
        for run in holders_here.chunk_by(|one, next| one.is_some() && one == next) {
            let (x, width) = (left + column as f32 * pitch, pitch * run.len() as f32 - 4.0);
            let area = Area { x, y: drawing.height, width, height: CELL };
            let index = line * columns + column;
            match run[0] {
                Some(at) => occupied(&occupants[at], area, drawing),
                None => {
                    let is_passed = holders[index..].iter().any(Option::is_some);
                    let state = if is_passed { "unused" } else { "free" };
                    empty(&bank.registers[index][0], state, area, drawing)
                }
            }
            column += run.len();
        }
        drawing.height += CELL + 4.0;
    }
    drawing.height += 2.0;
}

fn cell_line(area: Area, line: f32) -> Area {
    Area { y: area.y + 2.0 + line * 14.0, height: 16.0, ..area }
}

fn occupied(occupant: &Occupant, area: Area, drawing: &mut Drawing) {
    let Occupant { place, name, class, selection, .. } = occupant;
    let register = place.to_string();
    let shapes = vec![
        Shape::rect(if occupant.is_address { "box dashed" } else { "box" }, area, 4.0),
        Shape::label("middle strong", cell_line(area, 0.0), &[&register]),
        Shape::label("middle", cell_line(area, 1.0), &[name]),
    ];
    let title = format!("{register}: {name}");
    drawing.add(&format!("carrier register {class}"), Some(*selection), title, shapes);
}

fn empty(name: &str, state: &str, area: Area, drawing: &mut Drawing) {
    let shapes = vec![
        Shape::rect("box", area, 4.0),
        Shape::label("middle", cell_line(area, 0.0), &[name]),
        Shape::label("small middle", cell_line(area, 1.0), &[state]),
    ];
    drawing.add("free", None, format!("{name}: {state}"), shapes);
}

fn stack(answer: &Answer, occupants: &[Occupant], drawing: &mut Drawing) {
    let (title, summary) = match (answer.stack_size, &answer.wasm_type) {
        (0, Some(_)) => ("params", "none".to_owned()),
        (0, None) => ("stack", "no arguments".to_owned()),
        (size, Some(_)) => ("buffer", format!("{size} bytes; the last parameter points here")),
        (size, None) => ("stack", format!("{size} bytes, from the stack pointer at the call")),
    };
    let baseline = drawing.height + 14.0;
    drawing.decorate(vec![
        Shape::text("small", 0.0, baseline, title.to_owned()),
        Shape::text("small", GUTTER, baseline, summary),
    ]);
    drawing.height += SLOT + 2.0;

    let mut slots: Vec<(u64, &Occupant)> = Vec::new();
    for occupant in occupants {
        // The result's address comes first among the values, and may follow `this` on the stack.
        if let Place::Stack(offset) = occupant.place {
            slots.insert(slots.partition_point(|slot| slot.0 <= offset), (offset, occupant));
        }
    }
    let top = drawing.height;
    let mut end = answer.reserved;
    if end > 0 {
        gap(0, &format!("{end} bytes reserved for the callee"), drawing);
    }
    // Where every argument has a home on the stack, those in registers leave theirs unwritten.
    let filler = if answer.reserved > 0 { "left unwritten" } else { "of padding" };
    for &(offset, occupant) in slots.iter().take(MOST_SLOTS) {
        let start = offset.saturating_sub(occupant.inset);
        if start > end {
            gap(end, &format!("{} bytes {filler}", start - end), drawing);
        }
        slot(offset, occupant, drawing);
        end = start + occupant.size;
    }
    if slots.len() > MOST_SLOTS {
        let (area, label) = stack_row(end, drawing);
        let text = format!("⋯ {} more ⋯", slots.len() - MOST_SLOTS);
        drawing.decorate(vec![label, Shape::label("small middle", area, &[&text])]);
    }
    if answer.callee_pops > 0 {
        popped(answer, top, drawing);
    }
}

/// The next row of the stack, and the label of its offset.
fn stack_row(offset: u64, drawing: &mut Drawing) -> (Area, Shape) {
    let width = (drawing.width - GUTTER - 4.0).min(332.0);
    let area = Area { x: GUTTER, y: drawing.height, width, height: SLOT };
    drawing.height += SLOT + 2.0;
    (area, Shape::text("end", GUTTER - 8.0, area.y + 14.0, format!("+{offset}")))
}

fn gap(offset: u64, text: &str, drawing: &mut Drawing) {
    let (area, label) = stack_row(offset, drawing);
    let text = Shape::label("small middle halo", area, &[text]);
    drawing.decorate(vec![label, Shape::rect("ground", area, 0.0), Shape::hatch(area), text]);
}

/// Bytes that are there fill their box. An address has a hollow, dashed one.
fn slot(offset: u64, occupant: &Occupant, drawing: &mut Drawing) {
    let Occupant { name, description, class, selection, .. } = occupant;
    let (area, label) = stack_row(offset, drawing);
    let (kind, frame) = match occupant.is_address {
        true => ("address", Shape::rect("box dashed", area, SLOT / 2.0)),
        false => ("slot", Shape::rect("box", area, 0.0)),
    };
    let shapes = vec![label, frame, Shape::label("middle", area, &[description, name])];
    let title = format!("stack+{offset}: {description}");
    drawing.add(&format!("carrier {kind} {class}"), Some(*selection), title, shapes);
}

/// Says who takes the rows from `top` on off the stack, where that is not the caller alone.
fn popped(answer: &Answer, top: f32, drawing: &mut Drawing) {
    let text = match answer.stack_size.saturating_sub(answer.callee_pops) {
        0 => format!("the callee pops all {} bytes", answer.callee_pops),
        rest => format!("the callee pops {} bytes, the caller {rest}", answer.callee_pops),
    };
    let (x, y) = (GUTTER - 4.0, drawing.height + 7.0);
    let bracket = Shape::path("tick", &[&[(x, top), (x, y), (x + 7.0, y)]]);
    drawing.decorate(vec![bracket, Shape::text("small", x + 11.0, y + 3.5, text)]);
    drawing.height += 15.0;
}
