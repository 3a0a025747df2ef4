//! The frame of Targets, Diff, Check and Link. The engine writes the markup inside it.

use eightbyte_report::view::sheet::Sheet;
use web_sys::Element;
use yew::prelude::*;

use crate::app::Page;
use crate::decode::from_js;
use crate::examples::{self, Example};
use crate::host::{Host, Spot, to_js};
use crate::settings::Tab;
use crate::state::Action;
use crate::widgets::{act, prose, send, switch, typed};

#[component]
pub fn SheetView(page: &Page) -> Html {
    let state = &page.state;
    let Some(sheet) = &state.sheet else { return Html::default() };
    if sheet.summary.is_empty() {
        return invitation(page);
    }
    let onclick = {
        let page = page.clone();
        move |event: MouseEvent| {
            event.target_dyn_into::<Element>().and_then(|button| follow(&page, &button));
        }
    };
    html! {
        <>
            <div class="bar">
                <p class={classes!("verdict", sheet.tone.name())} role="status">{ prose(&sheet.summary) }</p>
                <span class="spacer" />
                { controls(page) }
                <input type="search" aria-label="Search" placeholder="Search" spellcheck="false"
                    value={state.search.clone()} oninput={send(&state.dispatcher(), Action::Search).reform(typed)} />
            </div>
            <div class="sheet" role="group" aria-label="Outcome" tabindex="0" {onclick}>
                // The engine has escaped all of the user's text.
                <div>{ Html::from_html_unchecked(sheet.html.clone().into()) }</div>
                { more(page, sheet) }
            </div>
        </>
    }
}

/// Does what a button in the markup stands for.
fn follow(Page { state, host }: &Page, button: &Element) -> Option<()> {
    let data = |name: &str| button.get_attribute(name);
    if let Some((target, function)) = data("data-target").zip(data("data-function")) {
        state.dispatch(Action::Explore { target, function });
        return Some(());
    }
    let (pane, line) = (from_js(data("data-pane")?.into())?, data("data-line")?.parse().ok());
    let spot = Spot { pane, file: data("data-file"), span: None, line, column: None };
    host.reveal(to_js(&spot), true);
    Some(())
}

fn controls(page: &Page) -> Html {
    let state = &page.state;
    match state.settings.view {
        Tab::Targets => {
            switch(classes!(), "Why".into(), state.why, act(&state.dispatcher(), || Action::Why))
        }
        Tab::Link if state.has_ir() => html! {
            <>
                <button onclick={page.call(Host::copy_ir)}>{ "Copy" }</button>
                <button onclick={page.call(Host::explore_linked)}>{ "Explore the result" }</button>
            </>
        },
        _ => Html::default(),
    }
}

fn more(Page { state, .. }: &Page, sheet: &Sheet) -> Html {
    html! {
        if sheet.left_out > 0 {
            <p class="more">
                <button onclick={act(&state.dispatcher(), || Action::More)}>{ "Show more" }</button>
                <span class="caption">{ format!("{} left out", sheet.left_out) }</span>
            </p>
        }
    }
}

/// What the view is for, while it has nothing to work on.
fn invitation(page: &Page) -> Html {
    let tab = page.state.settings.view;
    let (title, text) = match tab {
        Tab::Diff => (
            "Does this change break the ABI?",
            "Give both versions of a header or a module, or paste a patch or a `+`/`-` hunk as one of them.",
        ),
        Tab::Link => (
            "Link modules of LLVM IR",
            "Add or drop `.ll` files. Each `sret` or `byval` whose type is renamed or merged is highlighted.",
        ),
        _ => (
            "Do callers, callees and prototypes agree?",
            "Add or drop headers, `.ll` files and `.wasm` files. Signatures are matched by symbol.",
        ),
    };
    let is_apt = |example: &&Example| example.settings().view == tab;
    let example = examples::all().find(is_apt).map(|example| page.call(|host| example.open(host)));
    html! {
        <div class="invitation">
            <h2>{ title }</h2>
            <p>{ prose(text) }</p>
            if tab == Tab::Diff {
                <button onclick={page.call(Host::copy_to_old)}>{ "Start with both the same" }</button>
            }
            if let Some(onclick) = example {
                <button {onclick}>{ "Show an example" }</button>
            }
        </div>
    }
}
