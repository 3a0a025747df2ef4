//! The page. `state` holds every transition, `app` ties it to the host, and the rest is views.

mod app;
mod decode;
mod examples;
mod function_list;
mod function_view;
mod host;
mod ir_view;
mod menu;
mod messages;
mod options;
mod picture;
mod scroller;
mod settings;
mod share;
mod sheet_view;
mod source_pane;
mod state;
mod target_picker;
mod toolbar;
mod value_view;
mod widgets;

use wasm_bindgen::prelude::wasm_bindgen;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Renders the page into the document's body.
#[wasm_bindgen]
pub fn start(host: host::Host) {
    yew::Renderer::<app::App>::with_props(app::Props { host }).render();
}
