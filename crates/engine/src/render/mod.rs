//! Renderers. Each keeps the user's text as text: escaped in markup, and inert in a terminal.

pub mod figure;
mod html;
pub mod markdown;
pub mod review;
pub mod sheet;
mod text;

pub use eightbyte_report::picture::svg;
pub use html::html;
pub use text::{Text, comparison, inert, text};
