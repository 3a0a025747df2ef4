//! Figures, for embeds and for documentation tools.

use eightbyte_engine::Analysis;
use eightbyte_engine::render::figure as render;
use eightbyte_report::Request;
use eightbyte_report::figure::{Figure, FigureOptions};
use wasm_bindgen::prelude::*;

use crate::{Offsets, from_js, to_js};

/// `{ html, css, diagnostics }`: what `explain --format html --fragment` prints.
#[wasm_bindgen]
pub fn figure(request: JsValue, options: JsValue) -> Result<JsValue, JsValue> {
    let request: Request = from_js(request)?;
    let options = from_js::<Option<FigureOptions>>(options)?.unwrap_or_default();
    let mut diagnostics = Vec::new();
    let mut figure =
        render::Figure::new(&request, &options, &Analysis::new, &mut |analysis, found| {
            let mut messages = found.to_vec();
            Offsets::default().convert_messages(&|file| analysis.source(file), &mut messages);
            diagnostics.append(&mut messages);
        });
    let html = figure.html();
    to_js(&Figure { html, css: render::css(), diagnostics })
}
