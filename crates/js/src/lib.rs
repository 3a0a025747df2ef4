//! The JavaScript API. Requests and results are plain objects, and spans count UTF-16 units.
//!
//! The lean build has only `targets` and `Session`, which are all that the page starts with.

#[cfg(not(feature = "lean"))]
mod figure;
#[cfg(not(feature = "lean"))]
mod reports;
mod utf16;

use std::collections::BTreeMap;

use eightbyte_engine::{Analysis, Sources, render};
use eightbyte_report::view::Query;
use eightbyte_report::{Request, Span};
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
    fn of(&mut self, sources: &Sources<'_>, file: u32) -> &Drift {
        self.0.entry(file).or_insert_with(|| Drift::of(sources(file).map_or("", |(_, text)| text)))
    }

    fn convert(&mut self, sources: &Sources<'_>, span: &mut Span) {
        let drift = self.of(sources, span.file);
        (span.start, span.end) = (drift.to_utf16(span.start), drift.to_utf16(span.end));
    }

    #[cfg(not(feature = "lean"))]
    fn convert_messages(
        &mut self,
        sources: &Sources<'_>,
        messages: &mut [eightbyte_report::Message],
    ) {
        let spans = messages.iter_mut().filter_map(|message| message.span.as_mut());
        spans.for_each(|span| self.convert(sources, span));
    }
}

/// The supported targets, as `{ triple, name }`.
#[wasm_bindgen]
pub fn targets() -> Result<JsValue, JsValue> {
    to_js(&eightbyte_engine::targets())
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
        query.focus.cursor = query.focus.cursor.map(|unit| {
            self.offsets.of(&|file| self.session.analysis().source(file), 0).to_byte(unit)
        });
        let mut view = self.session.view(&query);
        let sources = |file| self.session.analysis().source(file);
        view.for_each_span(&mut |span| self.offsets.convert(&sources, span));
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
