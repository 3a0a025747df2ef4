//! Functions as one SVG picture, from the geometry that the page draws.

use super::sheet::sheet;
use super::{Drawing, PALETTE_CSS, PICTURE_CSS, number};
use crate::{Answer, Assumptions, escape};

const MARGIN: f32 = 16.0;

/// The answers have to be in detail.
pub fn svg(assumptions: &Assumptions, answers: &[&Answer]) -> String {
    let drawings = sheet(assumptions, answers);
    let width =
        number(drawings.iter().map(|drawing| drawing.width).fold(0.0, f32::max) + 2.0 * MARGIN);
    let height = number(drawings.iter().map(|drawing| drawing.height).sum::<f32>() + 2.0 * MARGIN);
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<style>\n{}</style>\n<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n",
        portable_css()
    );
    let mut top = MARGIN;
    for drawing in &drawings {
        out += &format!("<g transform=\"translate({} {})\">\n", number(MARGIN), number(top));
        draw(&mut out, drawing);
        out += "</g>\n";
        top += drawing.height;
    }
    out + "</svg>\n"
}

/// Editors and converters know neither CSS variables nor `light-dark`, so each rule is written
/// out in the light colours, once for each hue that it can take.
fn portable_css() -> String {
    let light = |line: &'static str| {
        let (_, value) = line.split_once(": ")?;
        Some(
            value
                .strip_prefix("light-dark(")
                .map_or(value.trim_end_matches([';', ' ', '}']), |pair| &pair[..7]),
        )
    };
    let mut css = format!("{PICTURE_CSS}.picture .paper {{ fill: var(--paper); }}\n");
    let (hued, plain): (Vec<_>, Vec<_>) = css.lines().partition(|rule| rule.contains("--hue"));
    let mut rules = plain.join("\n");
    for line in PALETTE_CSS.lines().filter(|line| line.starts_with('.')) {
        let (class, hue) =
            (line.split(' ').next().unwrap_or_default(), light(line).unwrap_or_default());
        for rule in &hued {
            rules += &format!(
                "\n{}",
                rule.replacen(".picture ", &format!(".picture {class}"), 1)
                    .replace("var(--hue)", hue)
            );
        }
    }
    css = rules + "\n";
    for line in PALETTE_CSS.lines().filter(|line| line.starts_with("  --")) {
        let name = line.trim_start().split(':').next().unwrap_or_default();
        css = css.replace(&format!("var({name})"), light(line).unwrap_or_default());
    }
    css
}

pub fn draw(out: &mut String, drawing: &Drawing) {
    for group in &drawing.groups {
        *out += &format!("<g class=\"{}\">", group.class);
        if !group.title.is_empty() {
            *out += "<title>";
            escape(out, &group.title);
            *out += "</title>";
        }
        for shape in &group.shapes {
            *out += &format!("<{} class=\"{}\"", shape.tag, shape.class);
            for (name, value) in &shape.attributes {
                *out += &format!(" {name}=\"{value}\"");
            }
            *out += ">";
            escape(out, shape.text.as_deref().unwrap_or_default());
            *out += &format!("</{}>", shape.tag);
        }
        *out += "</g>\n";
    }
}
