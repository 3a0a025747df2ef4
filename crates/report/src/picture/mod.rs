//! The picture's geometry. The page draws these shapes as elements, and the SVG export as text.
//!
//! All text is in a fixed-width font, so its width is known without measuring.

mod carriers;
mod frame;
mod sheet;
mod strip;
mod svg;

pub use frame::frame;
pub use strip::{still_strip, strip};
pub use svg::{draw, svg, write_svg};

use crate::{Mode, Piece, SlotKind, Value, ValueRef, push_number};

/// The colours of classes and slot kinds, light and dark.
pub const PALETTE_CSS: &str = include_str!("palette.css");
/// The look of each shape's `class`.
pub const PICTURE_CSS: &str = include_str!("picture.css");

/// The width of a character at the picture's font size of 11.
const CHARACTER: f32 = 6.7;

/// Some bits of one value: what the pointer is over, or what a group of shapes stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub value: ValueRef,
    pub start_bits: u64,
    pub end_bits: u64,
    /// An index into the value's members, which tells overlapping members apart.
    pub member: Option<usize>,
}

impl Selection {
    pub fn whole(value: ValueRef) -> Self {
        Self::bits(value, 0, u64::MAX)
    }

    pub fn bits(value: ValueRef, start_bits: u64, size_bits: u64) -> Self {
        Self { value, start_bits, end_bits: start_bits.saturating_add(size_bits), member: None }
    }

    pub fn member(value: ValueRef, index: usize, member: &crate::Member) -> Self {
        Self { member: Some(index), ..Self::bits(value, member.offset_bits, member.size_bits) }
    }

    /// Whether selecting one lights the other.
    pub fn meets(&self, other: &Self) -> bool {
        self.value == other.value
            && match (self.member, other.member) {
                (Some(one), Some(another)) => one == another,
                _ => self.start_bits < other.end_bits && other.start_bits < self.end_bits,
            }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub width: f32,
    pub height: f32,
    pub groups: Vec<Group>,
}

/// Shapes that stand for one thing.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// Space-separated CSS classes: what it is, then its colour.
    pub class: String,
    pub selection: Option<Selection>,
    /// The thing in words, for a tooltip and for screen readers.
    pub title: String,
    pub shapes: Vec<Shape>,
}

/// An SVG element.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub tag: &'static str,
    pub class: &'static str,
    pub attributes: Vec<(&'static str, String)>,
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug)]
struct Area {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
}

impl Area {
    /// Leaves a gap between neighbours.
    fn inset(self) -> Self {
        Self { width: self.width - 2.0, ..self }
    }

    fn middle(self) -> f32 {
        self.x + self.width / 2.0
    }
}

/// A coordinate to a tenth of a pixel. Integer formatting keeps the page's module small.
pub fn number(value: f32) -> String {
    let mut text = String::new();
    push_coordinate(&mut text, value);
    text
}

fn push_coordinate(out: &mut String, value: f32) {
    let tenths = (value.abs() * 10.0 + 0.5) as u64;
    if value < 0.0 {
        out.push('-');
    }
    push_number(out, tenths / 10);
    if !tenths.is_multiple_of(10) {
        out.push('.');
        push_number(out, tenths % 10);
    }
}

impl Shape {
    fn new(tag: &'static str, class: &'static str, numbers: &[(&'static str, f32)]) -> Self {
        let attributes = numbers.iter().map(|&(name, value)| (name, number(value))).collect();
        Self { tag, class, attributes, text: None }
    }

    fn rect(class: &'static str, Area { x, y, width, height }: Area, radius: f32) -> Self {
        let numbers =
            [("x", x), ("y", y), ("width", width.max(0.5)), ("height", height), ("rx", radius)];
        Self::new("rect", class, &numbers[..if radius > 0.0 { 5 } else { 4 }])
    }

    /// `y` is the baseline.
    fn text(class: &'static str, x: f32, y: f32, text: String) -> Self {
        Self { text: Some(text), ..Self::new("text", class, &[("x", x), ("y", y)]) }
    }

    /// Straight strokes, each through its points.
    fn path(class: &'static str, strokes: &[&[(f32, f32)]]) -> Self {
        let mut path = String::new();
        for stroke in strokes {
            for (index, &(x, y)) in stroke.iter().enumerate() {
                path.push(if index == 0 { 'M' } else { 'L' });
                push_coordinate(&mut path, x);
                path.push(' ');
                push_coordinate(&mut path, y);
            }
        }
        Self { attributes: vec![("d", path)], ..Self::new("path", class, &[]) }
    }

    /// Diagonal lines, which mean that nothing is there.
    fn hatch(Area { x, y, width, height }: Area) -> Self {
        let line = |step: u32| {
            let reach = step as f32 * 6.0;
            let (low, high) = (reach.min(height), (reach - width).max(0.0));
            [(x + reach - low, y + low), (x + reach - high, y + high)]
        };
        Self::lines("hatch", &Vec::from_iter((1..((width + height) / 6.0).ceil() as u32).map(line)))
    }

    fn lines(class: &'static str, lines: &[[(f32, f32); 2]]) -> Self {
        Self::path(class, &lines.iter().map(|line| &line[..]).collect::<Vec<_>>())
    }

    /// The first of `choices` that fits, in the middle of `area`; else the last, cut short.
    fn label(class: &'static str, area: Area, choices: &[&str]) -> Self {
        let room = area.width - 4.0;
        let fitting = choices.iter().find(|text| text_width(text) <= room).or(choices.last());
        let text = fitting.map_or(String::new(), |text| shortened(text, room));
        Self::text(class, area.middle(), area.y + area.height / 2.0 + 3.8, text)
    }
}

/// Characters from the CJK blocks on are twice as wide.
fn character_width(character: char) -> f32 {
    if character >= '\u{2e80}' { CHARACTER * 2.0 } else { CHARACTER }
}

fn text_width(text: &str) -> f32 {
    text.chars().map(character_width).sum()
}

/// As much of `text` as fits, with an ellipsis where some is missing.
fn shortened(text: &str, room: f32) -> String {
    if text_width(text) <= room {
        return text.to_owned();
    }
    let mut used = CHARACTER;
    let fits = |&character: &char| {
        used += character_width(character);
        used <= room
    };
    let kept: String = text.chars().take_while(fits).collect();
    if kept.is_empty() { kept } else { kept + "…" }
}

impl Drawing {
    fn new(width: f32) -> Self {
        Self { width, ..Self::default() }
    }

    fn add(
        &mut self,
        class: &str,
        selection: Option<Selection>,
        title: String,
        shapes: Vec<Shape>,
    ) {
        self.groups.push(Group { class: class.to_owned(), selection, title, shapes });
    }

    /// Shapes that stand for nothing that can be selected.
    fn decorate(&mut self, shapes: Vec<Shape>) {
        self.add("decoration", None, String::new(), shapes);
    }
}

/// The CSS class that gives an eightbyte class its colour.
pub fn class_colour(class: &str) -> &'static str {
    match class {
        "INTEGER" => "integer",
        "SSE" | "SSEUP" => "sse",
        "X87" | "X87UP" | "COMPLEX_X87" => "x87",
        "MEMORY" => "memory",
        _ => "none",
    }
}

/// The colour of a piece's class. Where there are no classes, that of its kind of place.
fn colour_of(value: &Value, piece: &Piece) -> &'static str {
    if let Some(classes) = &value.eightbytes {
        let class = classes.get((piece.offset / value.unit.max(1)) as usize).or(classes.last());
        return class.map_or("none", |class| class_colour(class));
    }
    let Some(register) = &piece.register else { return "memory" };
    let is_float = ["float", "double", "<"].iter().any(|start| value.wire.starts_with(start));
    match register_colour(register) {
        "none" if is_float => "sse",
        "none" => "integer",
        colour => colour,
    }
}

/// The CSS class of a register's kind. The name of a WebAssembly parameter does not tell it.
pub fn register_colour(name: &str) -> &'static str {
    match name.trim_end_matches(|character: char| character.is_ascii_digit()) {
        "st" => "x87",
        "xmm" | "ymm" | "zmm" | "mm" | "v" | "vr" | "xr" | "s" | "d" | "q" | "f" | "fa" => "sse",
        "param" | "result" => "none",
        _ => "integer",
    }
}

/// A word on how a value is passed, and the CSS class of its colour, unless it goes as it stands.
pub fn badge(mode: Mode, slot: Option<SlotKind>) -> Option<(&'static str, &'static str)> {
    let label = match slot {
        Some(SlotKind::Coercion) => "coerced",
        _ if mode == Mode::Direct => return None,
        _ => mode.name(),
    };
    Some((label, slot.map_or("none", SlotKind::name)))
}

/// `byte 3` or `bytes 0–7`, or bits where the range is not whole bytes.
fn extent(offset_bits: u64, size_bits: u64) -> String {
    let whole = offset_bits.is_multiple_of(8) && size_bits.is_multiple_of(8);
    let (noun, per) = if whole { ("byte", 8) } else { ("bit", 1) };
    match (offset_bits / per, size_bits / per) {
        (first, 0 | 1) => format!("{noun} {first}"),
        (first, count) => format!("{noun}s {first}–{}", first + count - 1),
    }
}
