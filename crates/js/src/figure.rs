//! Figures, for embeds and for documentation tools.

use eightbyte_engine::Analysis;
use eightbyte_engine::render::figure::{self as render, Panel};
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
    let mut panels = Vec::new();
    for request in options.requests(&request) {
        let mut analysis = Analysis::new(request);
        let report = render::report(&mut analysis, &options);
        let mut messages = report.diagnostics.clone();
        Offsets::default().convert_messages(&|file| analysis.source(file), &mut messages);
        diagnostics.append(&mut messages);
        panels.push(Panel::new(report, analysis, &options));
    }
    let html = render::html(&request.source, &panels, &options);
    to_js(&Figure { html, css: render::css(), diagnostics })
}
