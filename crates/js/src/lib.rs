//! The JavaScript API. Requests and results are plain objects, and spans count UTF-16 units.

#[cfg(not(feature = "lean"))]
mod figure;
mod utf16;

use std::collections::BTreeMap;

use eightbyte_engine::{Analysis, Depth, render};
use eightbyte_report::view::Query;
use eightbyte_report::{Function, Message, Request, Span};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use utf16::Drift;

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    serde_wasm_bindgen::from_value(value).map_err(JsValue::from)
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    value.serialize(&Serializer::json_compatible()).map_err(JsValue::from)
}

fn analyse(request: JsValue) -> Result<Analysis, JsValue> {
    let analysis = Analysis::new(from_js::<Request>(request)?);
    if cfg!(feature = "lean") && analysis.is_beyond_lean() {
        let error = js_sys::Error::new("this request needs the full engine");
        error.set_name("NeedsFullEngine");
        return Err(error.into());
    }
    Ok(analysis)
}

/// Each source file's offsets, worked out when a span first points into it.
#[derive(Default)]
struct Offsets(BTreeMap<u32, Drift>);

impl Offsets {
    fn of(&mut self, analysis: &Analysis, file: u32) -> &Drift {
        self.0
            .entry(file)
            .or_insert_with(|| Drift::of(analysis.source(file).map_or("", |(_, text)| text)))
    }

    fn convert(&mut self, analysis: &Analysis, span: &mut Span) {
        let drift = self.of(analysis, span.file);
        (span.start, span.end) = (drift.to_utf16(span.start), drift.to_utf16(span.end));
    }

    fn convert_messages(&mut self, analysis: &Analysis, messages: &mut [Message]) {
        messages
            .iter_mut()
            .filter_map(|message| message.span.as_mut())
            .for_each(|span| self.convert(analysis, span));
    }
}

/// The supported targets, as `{ triple, name }`.
#[wasm_bindgen]
pub fn targets() -> Result<JsValue, JsValue> {
    to_js(&eightbyte_engine::targets())
}

/// What `eightbyte explain --format json` prints; with `why`, in detail.
#[wasm_bindgen]
pub fn explain(request: JsValue, why: Option<bool>) -> Result<JsValue, JsValue> {
    let mut analysis = analyse(request)?;
    let mut report =
        analysis.report(None, if why == Some(true) { Depth::Detail } else { Depth::Brief });
    let mut offsets = Offsets::default();
    offsets.convert_messages(&analysis, &mut report.diagnostics);
    for function in &mut report.functions {
        if let Function::Answered(answer) = function {
            answer.for_each_span(&mut |span| offsets.convert(&analysis, span));
        }
    }
    to_js(&report)
}

/// `{ text, diagnostics }`. The text is null if there is an error.
#[wasm_bindgen]
pub fn lower(request: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Serialize)]
    struct Lowered {
        text: Option<String>,
        diagnostics: Vec<Message>,
    }
    let analysis = analyse(request)?;
    let (lowering, diagnostics) = analysis.lower();
    let mut diagnostics = analysis.locate(diagnostics);
    Offsets::default().convert_messages(&analysis, &mut diagnostics);
    to_js(&Lowered { text: lowering.map(|lowering| lowering.text), diagnostics })
}

/// One input, kept so that it can be shown a screenful at a time. Call `free()` when done.
#[wasm_bindgen]
pub struct Session {
    session: eightbyte_engine::Session,
    offsets: Offsets,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(request: JsValue) -> Result<Self, JsValue> {
        let session = eightbyte_engine::Session::new(analyse(request)?);
        Ok(Self { session, offsets: Offsets::default() })
    }

    pub fn view(&mut self, query: JsValue) -> Result<JsValue, JsValue> {
        let mut query: Query = from_js(query)?;
        query.focus.cursor = query
            .focus
            .cursor
            .map(|unit| self.offsets.of(self.session.analysis(), 0).to_byte(unit));
        let mut view = self.session.view(&query);
        view.for_each_span(&mut |span| self.offsets.convert(self.session.analysis(), span));
        to_js(&view)
    }

    /// The rewritten IR.
    pub fn ll(&self) -> Option<String> {
        self.session.lowering().map(|lowering| lowering.text.clone())
    }

    /// The rewritten IR as a self-contained page, with its slots highlighted.
    pub fn html(&self) -> Option<String> {
        self.session.lowering().map(|lowering| render::html(self.session.analysis(), lowering))
    }
}
