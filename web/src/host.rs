//! The TypeScript half of the page: editors, the worker, links, drafts and files.

use eightbyte_report::view::View;
use eightbyte_report::{Severity, TargetInfo};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlInputElement};

use crate::settings::Settings;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn listen(this: &Host, emit: JsValue, example: &str);
    #[wasm_bindgen(method)]
    pub fn mount(this: &Host, pane: &str, parent: &Element);
    #[wasm_bindgen(method, js_name = setRequest)]
    pub fn set_request(this: &Host, request: JsValue);
    #[wasm_bindgen(method, js_name = setSettings)]
    pub fn set_settings(this: &Host, settings: JsValue);
    #[wasm_bindgen(method)]
    pub fn ask(this: &Host, query: JsValue, ticket: u32);
    #[wasm_bindgen(method, js_name = setLanguage)]
    pub fn set_language(this: &Host, language: JsValue);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &Host, pane: &str, problems: JsValue);
    #[wasm_bindgen(method)]
    pub fn light(this: &Host, ranges: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Host, pane: &str, range: JsValue, take_focus: bool);
    #[wasm_bindgen(method, js_name = openExample)]
    pub fn open_example(this: &Host, source: &str, header: &str, settings: JsValue);
    #[wasm_bindgen(method, js_name = openDraft)]
    pub fn open_draft(this: &Host, id: &str);
    #[wasm_bindgen(method, js_name = removeDraft)]
    pub fn remove_draft(this: &Host, id: &str);
    #[wasm_bindgen(method, js_name = openFiles)]
    pub fn open_files(this: &Host, input: &HtmlInputElement);
    #[wasm_bindgen(method, js_name = switchFile)]
    pub fn switch_file(this: &Host, name: &str);
    #[wasm_bindgen(method)]
    pub fn share(this: &Host);
    #[wasm_bindgen(method, js_name = downloadIr)]
    pub fn download_ir(this: &Host, name: &str, format: &str);
    #[wasm_bindgen(method, js_name = downloadSvg)]
    pub fn download_svg(this: &Host, name: &str, svg: &str);
    #[wasm_bindgen(method, js_name = copyIr)]
    pub fn copy_ir(this: &Host);
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

/// What the host tells the app.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Targets(Vec<TargetInfo>),
    /// With the ticket of the query that it answers.
    View(Box<View>, u32),
    Busy(bool),
    Cursor(u32),
    Hover(Option<u32>),
    Opened(Opened),
    /// The opened files that are not in the editor.
    Files(Vec<String>),
    Drafts(Vec<Draft>),
    Notice(Notice),
}

/// Another text has taken the editor: an example, a link, a draft or a file.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub settings: Settings,
    pub has_header: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Draft {
    pub id: String,
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Notice {
    pub text: String,
    /// It stays until it is dismissed.
    pub lasting: bool,
}

/// A diagnostic as an editor marks it.
#[derive(Clone, PartialEq, Serialize)]
pub struct Problem {
    pub start: u32,
    pub end: u32,
    pub severity: Severity,
    pub message: String,
}
