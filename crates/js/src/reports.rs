//! The functions that answer a whole request at once.

use eightbyte_engine::render::sheet;
use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::comparison::Comparisons;
use eightbyte_report::view::sheet::ExplainRequest;
use eightbyte_report::{Function, Lowered, link};
use wasm_bindgen::prelude::*;

use crate::utf16::{Drift, Offsets};
use crate::{from_js, to_js};

fn depth(why: Option<bool>) -> Depth {
    if why == Some(true) { Depth::Detail } else { Depth::Brief }
}

/// What `eightbyte explain --format json` prints; with `why`, in detail.
#[wasm_bindgen]
pub fn explain(request: JsValue, why: Option<bool>) -> Result<JsValue, JsValue> {
    let mut analysis = Analysis::new(from_js(request)?);
    let mut report = analysis.report(None, depth(why));
    let (mut offsets, sources) = (Offsets::default(), |file| analysis.source(file));
    offsets.convert_messages(&sources, &mut report.diagnostics);
    for function in &mut report.functions {
        if let Function::Answered(answer) = function {
            answer.for_each_span(&mut |span| offsets.convert(&sources, span));
        }
    }
    to_js(&report)
}

/// The report on a `.wasm` file, from what `inspect` found in it.
#[wasm_bindgen(js_name = explainWasm)]
pub fn explain_wasm(module: JsValue) -> Result<JsValue, JsValue> {
    to_js(&eightbyte_engine::check::wasm_report(&from_js(module)?, None))
}

/// For each function, a table of its values against these targets.
#[wasm_bindgen]
pub fn compare(request: JsValue, targets: JsValue, why: Option<bool>) -> Result<JsValue, JsValue> {
    let job =
        ExplainRequest { request: from_js(request)?, targets: from_js(targets)?, function: None };
    let mut all = Comparisons::default();
    for request in job.requests() {
        Analysis::new(request).compare(None, depth(why), &mut all);
    }
    to_js(&all.iter().collect::<Vec<_>>())
}

/// `{ text, diagnostics }`. The text is null if there is an error.
#[wasm_bindgen]
pub fn lower(request: JsValue) -> Result<JsValue, JsValue> {
    let analysis = Analysis::for_lowering(from_js(request)?);
    let (lowering, diagnostics) = analysis.lower_text();
    let mut diagnostics = analysis.locate(diagnostics);
    Offsets::default().convert_messages(&|file| analysis.source(file), &mut diagnostics);
    to_js(&Lowered { text: lowering.map(|lowering| lowering.text), diagnostics })
}

/// Every function's plan, as the text of a file that a request's `plan` takes.
#[wasm_bindgen]
pub fn plans(request: JsValue) -> Result<String, JsValue> {
    Ok(Analysis::new(from_js(request)?).plans())
}

/// What `eightbyte link` writes, and the attributes in it whose type changed.
#[wasm_bindgen]
pub fn link(request: JsValue) -> Result<JsValue, JsValue> {
    let request: link::Request = from_js(request)?;
    let mut linked = eightbyte_engine::link::link(&request);
    Offsets::default().convert_messages(&|file| request.source(file), &mut linked.diagnostics);
    let drift = Drift::of(linked.text.as_deref().unwrap_or_default());
    for mark in &mut linked.marks {
        (mark.start, mark.end) = (drift.to_utf16(mark.start), drift.to_utf16(mark.end));
    }
    to_js(&linked)
}

/// What `eightbyte diff --format json` prints, always as an array with one entry for each target.
#[wasm_bindgen]
pub fn diff(request: JsValue) -> Result<JsValue, JsValue> {
    to_js(&eightbyte_engine::diff::diff(from_js(request)?))
}

/// What `eightbyte check --format json` prints.
#[wasm_bindgen]
pub fn check(request: JsValue) -> Result<JsValue, JsValue> {
    to_js(&eightbyte_engine::check::check(from_js(request)?))
}

/// A review comment on a job, with `link` at its foot.
#[wasm_bindgen]
pub fn markdown(job: JsValue, link: Option<String>) -> Result<Option<String>, JsValue> {
    Ok(Review::new(job)?.markdown(link))
}

/// One job, kept so that it can be shown a screenful at a time. Call `free()` when done.
#[wasm_bindgen]
pub struct Review(sheet::Review);

#[wasm_bindgen]
impl Review {
    #[wasm_bindgen(constructor)]
    pub fn new(job: JsValue) -> Result<Self, JsValue> {
        Ok(Self(sheet::Review::new(from_js(job)?)))
    }

    pub fn sheet(&mut self, query: JsValue) -> Result<JsValue, JsValue> {
        to_js(&self.0.sheet(&from_js(query)?))
    }

    pub fn markdown(&mut self, link: Option<String>) -> Option<String> {
        self.0.markdown(link.as_deref())
    }

    /// The linked module.
    pub fn ll(&self) -> Option<String> {
        self.0.module().map(str::to_owned)
    }
}
