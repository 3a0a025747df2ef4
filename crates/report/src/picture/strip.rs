//! One value as a strip of bytes: a ruler, the members, the classes, and what carries them.

use std::ops::Range;

use super::carriers::carriers;
use super::{Area, Drawing, Selection, Shape, class_colour, extent, shortened, text_width};
use crate::{Member, Name, Value, ValueRef};

const RULER: f32 = 13.0;
const LANE: f32 = 21.0;
const BAND: f32 = 17.0;
/// A value with more rows than this shows only its first two and its last.
const MOST_ROWS: u64 = 4;

/// The bytes of a value that stand side by side.
pub(super) struct Row<'a> {
    pub value: &'a Value,
    pub which: ValueRef,
    pub bytes: Range<u64>,
    pub byte_width: f32,
}

#[derive(Clone, Copy)]
enum Ruler {
    /// Each byte is a group that can be selected.
    Bytes,
    /// One group, with a tenth of the markup.
    Still,
}

/// `classes` are the value's own, or those at one of its steps.
pub fn strip(value: &Value, which: ValueRef, classes: &[Name], width: f32) -> Drawing {
    rows(value, which, classes, width, Ruler::Bytes)
}

/// The same picture for a document, in which no byte can be selected.
pub fn still_strip(value: &Value, which: ValueRef, width: f32) -> Drawing {
    rows(value, which, value.eightbytes.as_deref().unwrap_or_default(), width, Ruler::Still)
}

fn rows(value: &Value, which: ValueRef, classes: &[Name], width: f32, ruler: Ruler) -> Drawing {
    let mut drawing = Drawing::new(width);
    let unit = value.unit.max(1);
    let per_row = value.size.next_multiple_of(unit).clamp(16, 32);
    let rows = value.size.div_ceil(per_row);
    let shown: Vec<_> =
        if rows > MOST_ROWS { vec![0, 1, rows - 1] } else { (0..rows.max(1)).collect() };
    let mut unlabelled = Vec::new();
    for index in shown {
        if rows > MOST_ROWS && index == rows - 1 {
            let text = format!("⋯ {} more bytes ⋯", (rows - 3) * per_row);
            drawing.decorate(vec![Shape::text(
                "small middle",
                width / 2.0,
                drawing.height + 10.0,
                text,
            )]);
            drawing.height += 14.0;
        }
        let bytes = index * per_row..value.size.min((index + 1) * per_row);
        let row = Row { value, which, bytes, byte_width: (width - 2.0) / per_row as f32 };
        if !row.bytes.is_empty() {
            row.ruler(ruler, &mut drawing);
            unlabelled.extend(row.members(&mut drawing));
            row.classes(classes, &mut drawing);
        }
        carriers(&row, &mut drawing);
        drawing.height += 3.0;
    }
    key(unlabelled, &mut drawing);
    drawing
}

/// A member in words, and its labels from the fullest to the shortest.
fn labels(member: &Member, value: &Value) -> (String, [String; 4]) {
    let Member { path, ty, .. } = member;
    let mut extent = extent(member.offset_bits, member.size_bits);
    if value.big_endian && extent.starts_with("bit") {
        extent += " from the most significant";
    }
    if path.is_empty() {
        return (format!("{ty}, {extent}"), [ty.as_str(), "", "", ""].map(str::to_owned));
    }
    let full = format!("{path}: {ty}");
    let last = path.rsplit(['.', ':']).next().unwrap_or(path);
    let element = last.rsplit_once('[').map_or(last, |(_, index)| index.trim_end_matches(']'));
    (format!("{full}, {extent}"), [full.as_str(), path, last, element].map(str::to_owned))
}

/// Names the narrow members beneath the strip.
fn key(members: Vec<(Selection, String)>, drawing: &mut Drawing) {
    const MOST: usize = 8;
    let more = members.len().saturating_sub(MOST);
    let lines = members.into_iter().take(MOST).map(|(selection, title)| (Some(selection), title));
    for (selection, text) in lines.chain((more > 0).then(|| (None, format!("and {more} more")))) {
        let text = shortened(&text, drawing.width);
        let area = Area { x: 0.0, y: drawing.height, width: text_width(&text), height: RULER };
        let shapes = vec![
            Shape::rect("hit", area, 2.0),
            Shape::text("small", 1.0, area.y + 10.0, text.clone()),
        ];
        drawing.add("key", selection, text, shapes);
        drawing.height += RULER;
    }
}

impl Row<'_> {
    pub(super) fn is_last(&self) -> bool {
        self.bytes.end == self.value.size
    }

    pub(super) fn unit(&self) -> u64 {
        self.value.unit.max(1)
    }

    /// The place of these bits, which start in this row or before it.
    pub(super) fn area(&self, bits: Range<u64>, y: f32, height: f32) -> Area {
        let x = |bit: u64| {
            1.0 + bit.saturating_sub(self.bytes.start * 8) as f32 * self.byte_width / 8.0
        };
        Area { x: x(bits.start), y, width: x(bits.end) - x(bits.start), height }
    }

    /// The part of these bits that is in this row, if any.
    fn clip(&self, offset_bits: u64, size_bits: u64) -> Option<Range<u64>> {
        let bits = offset_bits.max(self.bytes.start * 8)
            ..(offset_bits + size_bits).min(self.bytes.end * 8);
        (!bits.is_empty()).then_some(bits)
    }

    fn ruler(&self, ruler: Ruler, drawing: &mut Drawing) {
        // Every byte is numbered where there is room, else the first of each unit.
        let crowded = self.byte_width < 20.0 || self.bytes.end > 100;
        let (mut ticks, mut shapes) = (Vec::new(), Vec::new());
        for byte in self.bytes.clone() {
            let area = self.area(byte * 8..byte * 8 + 8, drawing.height, RULER);
            let (x, bottom) = (area.x, area.y + RULER);
            let starts_unit = byte.is_multiple_of(self.unit());
            let tick = [(x, bottom), (x, bottom - if starts_unit { RULER - 2.0 } else { 3.0 })];
            let label = (starts_unit || !crowded)
                .then(|| Shape::text("small", x + 3.0, bottom - 3.5, byte.to_string()));
            match ruler {
                Ruler::Bytes => {
                    let mut own =
                        vec![Shape::rect("hit", area, 2.0), Shape::lines("tick", &[tick])];
                    own.extend(label);
                    let selection = Selection::bits(self.which, byte * 8, 8);
                    drawing.add("byte", Some(selection), extent(byte * 8, 8), own);
                }
                Ruler::Still => {
                    ticks.push(tick);
                    shapes.extend(label);
                }
            }
        }
        if !ticks.is_empty() {
            shapes.push(Shape::lines("tick", &ticks));
            drawing.decorate(shapes);
        }
        drawing.height += RULER;
    }

    /// Returns the members that are too narrow for their names.
    fn members(&self, drawing: &mut Drawing) -> Vec<(Selection, String)> {
        let members = self.value.members.iter().enumerate();
        let here: Vec<_> = members
            .filter_map(|(index, member)| {
                Some((index, member, self.clip(member.offset_bits, member.size_bits)?))
            })
            .collect();
        let lanes = here.iter().map(|(_, member, _)| member.lane + 1).max().unwrap_or(1);
        let (top, height) = (drawing.height, lanes as f32 * LANE);
        drawing.decorate(vec![Shape::rect(
            "ground",
            self.area(self.bytes.start * 8..self.bytes.end * 8, top, height),
            0.0,
        )]);

        let mut bit = self.bytes.start * 8;
        while bit < self.bytes.end * 8 {
            let ranges = || here.iter().map(|(_, _, bits)| bits);
            if let Some(end) =
                ranges().filter(|bits| bits.contains(&bit)).map(|bits| bits.end).max()
            {
                bit = end;
                continue;
            }
            let end = ranges()
                .map(|bits| bits.start)
                .filter(|&start| start > bit)
                .min()
                .unwrap_or(self.bytes.end * 8);
            let area = self.area(bit..end, top, height);
            let label = Shape::label("small middle halo", area, &["padding", ""]);
            let shapes = vec![Shape::rect("hit", area, 0.0), Shape::hatch(area), label];
            let title = format!("padding, {}", extent(bit, end - bit));
            drawing.add(
                "padding",
                Some(Selection::bits(self.which, bit, end - bit)),
                title,
                shapes,
            );
            bit = end;
        }

        let mut unlabelled = Vec::new();
        for (index, member, bits) in here {
            let area = self.area(bits, top + member.lane as f32 * LANE, LANE);
            let (title, labels) = labels(member, self.value);
            let label = Shape::label("middle", area, &labels.each_ref().map(String::as_str));
            // A cut name says little until a few letters are left.
            if member.size_bits < 32 && !labels.contains(label.text.as_ref().unwrap_or(&title)) {
                unlabelled.push((Selection::member(self.which, index, member), title.clone()));
            }
            let shapes = vec![Shape::rect("box", area, 0.0), label];
            drawing.add(
                if member.hidden { "member hidden" } else { "member" },
                Some(Selection::member(self.which, index, member)),
                title,
                shapes,
            );
        }
        drawing.height += height;
        unlabelled
    }

    fn classes(&self, classes: &[Name], drawing: &mut Drawing) {
        // One class for a value of several units, such as MEMORY, is drawn once, beneath it all.
        let whole = classes.len() == 1;
        if classes.is_empty() || whole && !self.is_last() {
            return;
        }
        let size = if whole { self.value.size.max(self.unit()) } else { self.unit() };
        for (index, class) in classes.iter().enumerate() {
            let start = index as u64 * size;
            let Some(bits) = self.clip(start * 8, size * 8) else { continue };
            let end = bits.end.next_multiple_of(self.unit() * 8);
            let area = self.area(bits.start..end, drawing.height + 2.0, BAND - 2.0).inset();
            let shapes =
                vec![Shape::rect("box", area, 2.0), Shape::label("middle strong", area, &[class])];
            let title =
                format!("{class}, {}", extent(start * 8, size.min(self.value.size - start) * 8));
            let selection = Selection::bits(self.which, start * 8, size * 8);
            drawing.add(&format!("class {}", class_colour(class)), Some(selection), title, shapes);
        }
        drawing.height += BAND;
    }
}
