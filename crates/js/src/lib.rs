//! The JavaScript API. Requests and results are plain objects, and spans count UTF-16 units.
//!
//! The lean build has only `targets` and `Session`, which are all that the page starts with.

#[cfg(not(feature = "lean"))]
mod figure;
#[cfg(not(feature = "lean"))]
mod reports;
mod tape;
mod utf16;

use eightbyte_engine::{Analysis, render};
use eightbyte_report::view::Query;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use tape::to_js;
use utf16::Offsets;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    serde_wasm_bindgen::from_value(value).map_err(JsValue::from)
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
        let analysis = Analysis::new(from_js(request)?);
        if cfg!(feature = "lean") && analysis.is_beyond_lean() {
            let error = js_sys::Error::new("this request needs the full engine");
            error.set_name("NeedsFullEngine");
            return Err(error.into());
        }
        Ok(Self { session: eightbyte_engine::Session::new(analysis), offsets: Offsets::default() })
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
