//! Functions as one SVG picture, from the geometry that the page draws.

use super::{Drawing, PALETTE_CSS, PICTURE_CSS, Shape, sheet};
use crate::{Answer, Assumptions, Sink, escape, gathered};

const MARGIN: u64 = 16;

/// Visits each answer.
type Answers<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&Answer));

/// The answers have to be in detail.
pub fn svg(assumptions: &Assumptions, answers: &[&Answer]) -> String {
    gathered(|sink| {
        write_svg(assumptions, &mut |visit| answers.iter().for_each(|own| visit(own)), sink)
    })
}

/// The same, a function at a time. It asks for the answers twice, since the height comes first.
pub fn write_svg(assumptions: &Assumptions, answers: Answers<'_>, sink: Sink<'_>) {
    let mut for_each_drawing = |visit: &mut dyn FnMut(&Drawing)| {
        visit(&sheet::heading(assumptions));
        answers(&mut |answer| sheet::function(answer).iter().for_each(&mut *visit));
    };
    let (width, mut height) = (sheet::WIDTH as u64 + 2 * MARGIN, 2 * MARGIN);
    for_each_drawing(&mut |drawing| height += drawing.height as u64);
    sink(&format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<style>\n{}</style>\n<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n",
        portable_css()
    ));
    let (mut top, mut out) = (MARGIN, String::new());
    for_each_drawing(&mut |drawing| {
        out += &format!("<g transform=\"translate({MARGIN} {top})\">\n");
        draw(&mut out, drawing);
        out += "</g>\n";
        sink(&out);
        out.clear();
        top += drawing.height as u64;
    });
    sink("</svg>\n");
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

/// Appends a drawing's elements.
pub fn draw(out: &mut String, drawing: &Drawing) {
    for group in &drawing.groups {
        let is_named = !group.title.is_empty();
        if is_named {
            out.push_str("<g");
            attribute(out, "class", &group.class);
            out.push_str("><title>");
            escape(out, &group.title);
            out.push_str("</title>");
        }
        group.shapes.iter().for_each(|shape| element(out, shape));
        out.push_str(if is_named { "</g>\n" } else { "\n" });
    }
}

fn element(out: &mut String, shape: &Shape) {
    if shape.text.as_ref().is_some_and(String::is_empty) {
        return;
    }
    out.push('<');
    out.push_str(shape.tag);
    attribute(out, "class", shape.class);
    shape.attributes.iter().for_each(|(name, value)| attribute(out, name, value));
    let Some(text) = &shape.text else { return out.push_str("/>") };
    out.push('>');
    escape(out, text);
    out.push_str("</text>");
}

fn attribute(out: &mut String, name: &str, value: &str) {
    if !value.is_empty() {
        out.push(' ');
        out.push_str(name);
        out.push_str("=\"");
        out.push_str(value);
        out.push('"');
    }
}
