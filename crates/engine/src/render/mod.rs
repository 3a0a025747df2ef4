//! Renderers. Each keeps the user's text as text: escaped in markup, and inert in a terminal.

mod html;
mod svg;
mod text;

pub use html::html;
pub use svg::svg;
pub use text::{inert, text};

/// Appends `text`, escaped for HTML or XML content and quoted attributes.
fn escape(out: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\n' | '\r' | '\t' => out.push(character),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            _ => out.push(character),
        }
    }
}
