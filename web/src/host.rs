//! The TypeScript half of the page: editors, the worker, links, drafts and files.

use eightbyte_report::view::sheet::{Pane, Sheet, SheetQuery};
use eightbyte_report::view::{Query, View};
use eightbyte_report::{Message, Severity, Span, TargetInfo};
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
    #[wasm_bindgen(method, js_name = setWork)]
    pub fn set_work(this: &Host, work: JsValue);
    #[wasm_bindgen(method, js_name = setSettings)]
    pub fn set_settings(this: &Host, settings: JsValue);
    #[wasm_bindgen(method)]
    pub fn ask(this: &Host, query: JsValue, ticket: u32);
    #[wasm_bindgen(method, js_name = setLanguage)]
    pub fn set_language(this: &Host, language: JsValue);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &Host, problems: JsValue);
    #[wasm_bindgen(method)]
    pub fn light(this: &Host, ranges: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Host, spot: JsValue, take_focus: bool);
    #[wasm_bindgen(method, js_name = openExample)]
    pub fn open_example(this: &Host, texts: JsValue, settings: JsValue);
    #[wasm_bindgen(method, js_name = openDraft)]
    pub fn open_draft(this: &Host, id: &str);
    #[wasm_bindgen(method, js_name = removeDraft)]
    pub fn remove_draft(this: &Host, id: &str);
    #[wasm_bindgen(method, js_name = openFiles)]
    pub fn open_files(this: &Host, input: &HtmlInputElement);
    #[wasm_bindgen(method, js_name = switchFile)]
    pub fn switch_file(this: &Host, name: &str);
    #[wasm_bindgen(method, js_name = pickFiles)]
    pub fn pick_files(this: &Host, pane: &str);
    #[wasm_bindgen(method, js_name = addInput)]
    pub fn add_input(this: &Host, ending: &str);
    #[wasm_bindgen(method, js_name = chooseInput)]
    pub fn choose_input(this: &Host, name: &str);
    #[wasm_bindgen(method, js_name = removeInput)]
    pub fn remove_input(this: &Host);
    #[wasm_bindgen(method, js_name = copyToOld)]
    pub fn copy_to_old(this: &Host);
    #[wasm_bindgen(method, js_name = fillPlan)]
    pub fn fill_plan(this: &Host);
    #[wasm_bindgen(method, js_name = exploreLinked)]
    pub fn explore_linked(this: &Host);
    #[wasm_bindgen(method)]
    pub fn share(this: &Host);
    #[wasm_bindgen(method)]
    pub fn copy(this: &Host, what: &str, text: &str);
    #[wasm_bindgen(method, js_name = copyReview)]
    pub fn copy_review(this: &Host, function: Option<String>);
    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, format: &str);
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
    Sheet(Box<Sheet>, u32),
    Busy(bool),
    Cursor(u32),
    Hover(Option<u32>),
    Opened(Opened),
    /// The opened files that are not in the editor.
    Files(Vec<String>),
    Inputs(Inputs),
    Shared(Option<Shared>),
    Drafts(Vec<Draft>),
    Notice(Notice),
}

/// Another text has taken the editor: an example, a link, a draft or a file.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub settings: Settings,
    pub has_header: bool,
    pub has_plan: bool,
}

/// The files to check or to link.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inputs {
    pub names: Vec<String>,
    pub chosen: String,
    /// The chosen one is in the editor, which a `.wasm` file cannot be.
    pub is_text: bool,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Shared {
    pub link: String,
    pub snippets: Option<Snippets>,
}

/// HTML that embeds the view.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Snippets {
    pub element: String,
    pub iframe: String,
}

/// What to show. The worker answers the part that suits the view.
#[derive(Clone, PartialEq, Serialize)]
pub struct Queries {
    pub view: Query,
    pub sheet: SheetQuery,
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

/// A place in one of the editors: `span` if there is one, else the line and the column.
#[derive(Clone, PartialEq, Serialize)]
pub struct Spot {
    pub pane: Pane,
    pub file: Option<String>,
    pub span: Option<Span>,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl Spot {
    pub fn of(pane: Pane, &Message { ref file, span, line, column, .. }: &Message) -> Self {
        Self { pane, file: file.clone(), span: span.filter(|_| pane != Pane::Plan), line, column }
    }

    pub fn in_source(span: Span) -> Self {
        Self { pane: Pane::Source, file: None, span: Some(span), line: None, column: None }
    }
}

/// A diagnostic as an editor marks it.
#[derive(Clone, PartialEq, Serialize)]
pub struct Problem {
    pub spot: Spot,
    pub severity: Severity,
    pub message: String,
}
