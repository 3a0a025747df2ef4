//! The argument registers and the stack, as they stand at the call.

use super::{Area, Drawing, Selection, Shape, colour_at};
use crate::{Answer, Bank, Mode, Place};

const GUTTER: f32 = 58.0;
const CELL: f32 = 34.0;
const SLOT: f32 = 20.0;
const MOST_SLOTS: usize = 24;

/// Something that has a place at the call.
struct Occupant {
    place: Place,
    size: u64,
    name: String,
    class: String,
    remark: &'static str,
    selection: Selection,
}

pub fn frame(answer: &Answer, width: f32) -> Drawing {
    let occupants = occupants(answer);
    let mut drawing = Drawing { height: 1.0, ..Drawing::new(width) };
    for bank in &answer.banks {
        registers(bank, &occupants, &mut drawing);
    }
    stack(answer, &occupants, &mut drawing);
    drawing
}

fn occupants(answer: &Answer) -> Vec<Occupant> {
    let mut occupants = Vec::new();
    for (which, value) in answer.values() {
        let name = value.title(which);
        if let Some(place) = value.pointer.clone() {
            let (name, class) = (format!("&{name}"), format!("pointer {}", value.mode.name()));
            let selection = Selection::whole(which);
            occupants.push(Occupant {
                place,
                size: value.unit,
                name,
                class,
                remark: "",
                selection,
            });
        }
        for piece in value.pieces.iter().filter(|_| which != crate::ValueRef::Result) {
            occupants.push(Occupant {
                place: piece.place(),
                size: piece.capacity,
                name: name.clone(),
                class: colour_at(value, piece.offset).to_owned(),
                remark: if value.mode == Mode::Byval { "copy of " } else { "" },
                selection: Selection::bits(which, piece.offset * 8, piece.size * 8),
            });
        }
    }
    occupants
}

fn registers(bank: &Bank, occupants: &[Occupant], drawing: &mut Drawing) {
    let room = drawing.width - GUTTER;
    let columns = if room >= 400.0 { 8 } else { 4 };
    let pitch = (room / columns as f32).min(84.0);
    let top = drawing.height;
    drawing.decorate(vec![Shape::text("small", 0.0, top + 20.0, bank.name.to_string())]);
    for (index, names) in bank.registers.iter().enumerate() {
        let (x, y) = (
            GUTTER + (index % columns) as f32 * pitch,
            top + (index / columns) as f32 * (CELL + 4.0),
        );
        let area = Area { x, y, width: pitch - 4.0, height: CELL };
        let line = |row: f32| Area { y: y + 2.0 + row * 14.0, height: 16.0, ..area };
        let holds = |occupant: &&Occupant| matches!(&occupant.place, Place::Register(name) if names.contains(name));
        let frame = Shape::rect("box", area, 4.0);
        match occupants.iter().find(holds) {
            Some(Occupant { place, name, class, selection, .. }) => {
                let register = place.to_string();
                let shapes = vec![
                    frame,
                    Shape::label("middle strong", line(0.0), &[&register]),
                    Shape::label("middle", line(1.0), &[name]),
                ];
                drawing.add(
                    &format!("carrier register {class}"),
                    Some(*selection),
                    format!("{register}: {name}"),
                    shapes,
                );
            }
            None => {
                let name = Shape::label("middle", line(0.0), &[&names[0]]);
                let shapes = vec![frame, name, Shape::label("small middle", line(1.0), &["free"])];
                drawing.add("free", None, format!("{}: free", names[0]), shapes);
            }
        }
        drawing.height = y + CELL + 6.0;
    }
}

fn stack(answer: &Answer, occupants: &[Occupant], drawing: &mut Drawing) {
    let baseline = drawing.height + 14.0;
    let summary = match answer.stack_size {
        0 => "no arguments".to_owned(),
        size => format!("{size} bytes, from the stack pointer at the call"),
    };
    drawing.decorate(vec![
        Shape::text("small", 0.0, baseline, "stack".to_owned()),
        Shape::text("small", GUTTER, baseline, summary),
    ]);
    drawing.height += SLOT + 2.0;

    let width = (drawing.width - GUTTER - 4.0).min(332.0);
    let row = |drawing: &mut Drawing, offset: u64| {
        let area = Area { x: GUTTER, y: drawing.height, width, height: SLOT };
        drawing.height += SLOT + 2.0;
        (area, Shape::text("end", GUTTER - 8.0, area.y + 14.0, format!("+{offset}")))
    };
    let on_stack = |occupant| match occupant {
        &Occupant { place: Place::Stack(offset), .. } => Some((offset, occupant)),
        _ => None,
    };
    let slots: Vec<_> = occupants.iter().filter_map(on_stack).collect();
    let mut end = 0;
    for &(offset, Occupant { size, name, class, remark, selection, .. }) in
        slots.iter().take(MOST_SLOTS)
    {
        if offset > end {
            let (area, label) = row(drawing, end);
            let text = Shape::label(
                "small middle halo",
                area,
                &[&format!("{} bytes of padding", offset - end)],
            );
            drawing.decorate(vec![
                label,
                Shape::rect("ground", area, 0.0),
                Shape::hatch(area),
                text,
            ]);
        }
        let (area, label) = row(drawing, offset);
        let text = format!("{remark}{name}, {size} bytes");
        let shapes = vec![
            label,
            Shape::rect("box", area, 0.0),
            Shape::label("middle", area, &[&text, name]),
        ];
        drawing.add(
            &format!("carrier slot {class}"),
            Some(*selection),
            format!("stack+{offset}: {text}"),
            shapes,
        );
        end = offset + size;
    }
    if slots.len() > MOST_SLOTS {
        let (area, label) = row(drawing, end);
        let text = format!("⋯ {} more ⋯", slots.len() - MOST_SLOTS);
        drawing.decorate(vec![label, Shape::label("small middle", area, &[&text])]);
    }
}
