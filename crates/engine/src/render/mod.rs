//! Renderers. Each keeps the user's text as text: escaped in markup, and inert in a terminal.

pub mod figure;
mod html;
pub mod markdown;
mod markup;
pub mod review;
pub mod sheet;
mod terminal;
mod text;

pub use eightbyte_report::inert;
pub use eightbyte_report::picture::{svg, write_svg};
pub use html::{html, write_html};
pub use text::{text, write_comparisons, write_text};

/// `1 function`, `2 functions`.
fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A triple's name for people, if it has one.
fn target_name(triple: &str) -> &str {
    let listed = eightbyte_abi::TARGETS.iter().find(|(listed, _)| *listed == triple);
    listed.map_or(triple, |(_, name)| name)
}
