//! The editors that the view needs, with the options above them and the messages below.

use eightbyte_report::Language;
use eightbyte_report::view::sheet::Pane;
use web_sys::Element;
use yew::prelude::*;

use crate::app::Page;
use crate::host::Host;
use crate::messages::messages;
use crate::options::options;
use crate::settings::Tab;
use crate::state::Action;
use crate::widgets::{act, picker};

const MOST_TABS: usize = 6;

#[derive(Properties, PartialEq)]
struct EditorProps {
    pane: Pane,
    host: Host,
}

/// A place for one of the host's editors.
#[component]
fn Editor(EditorProps { pane, host }: &EditorProps) -> Html {
    let node = use_node_ref();
    use_effect_with((*pane, host.clone(), node.clone()), |(pane, host, node)| {
        node.cast::<Element>().iter().for_each(|parent| host.mount(pane.name(), parent));
    });
    // The section around the panes has the class `input`.
    let class = if *pane == Pane::Input { "chosen" } else { pane.name() };
    html! { <div ref={node} class={classes!("pane", class)} data-pane={pane.name()} /> }
}

fn editor(page: &Page, pane: Pane) -> Html {
    html! { <Editor {pane} host={page.host.clone()} /> }
}

#[component]
pub fn SourcePane(page: &Page) -> Html {
    let tab = page.state.settings.view;
    html! {
        <section class="input" aria-label="Input">
            if !matches!(tab, Tab::Link | Tab::Wasm) { { options(page) } }
            { match tab {
                Tab::Explore | Tab::Targets => text(page),
                Tab::Diff => versions(page),
                Tab::Check | Tab::Link | Tab::Wasm => inputs(page),
            } }
            { messages(page) }
        </section>
    }
}

fn quiet(label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="quiet" {onclick}>{ label }</button> }
}

fn caption(title: String, buttons: Html) -> Html {
    html! { <p class="bar caption"><span class="spacer">{ title }</span>{ buttons }</p> }
}

fn open_into(page: &Page, pane: Pane, label: &'static str) -> Html {
    quiet(label, page.call(move |host| host.pick_files(pane.name())))
}

fn text(page: &Page) -> Html {
    let state = &page.state;
    html! {
        <>
            { editor(page, Pane::Source) }
            if state.language() == Language::Llvm && state.shows_header {
                { caption("C prototypes, matched by symbol name".to_owned(), Html::default()) }
                { editor(page, Pane::Header) }
            }
            if state.settings.view == Tab::Explore && state.shows_plan {
                { caption("Plan, as JSON".to_owned(), html! {
                    <>
                        { quiet("Fill in the current plans", page.call(Host::fill_plan)) }
                        { open_into(page, Pane::Plan, "Open a plan…") }
                    </>
                }) }
                { editor(page, Pane::Plan) }
            }
        </>
    }
}

fn versions(page: &Page) -> Html {
    let settings = &page.state.settings;
    let titled = |title: &str, name: &Option<String>| {
        name.as_ref().map_or(title.to_owned(), |name| format!("{title}: {name}"))
    };
    html! {
        <>
            { caption(titled("Old", &settings.old_name), open_into(page, Pane::Old, "Open the old…")) }
            { editor(page, Pane::Old) }
            { caption(titled("New", &settings.name), open_into(page, Pane::Source, "Open the new…")) }
            { editor(page, Pane::Source) }
        </>
    }
}

fn inputs(page: &Page) -> Html {
    let (state, inputs) = (&page.state, &page.state.inputs);
    let add = |label, ending| quiet(label, page.call(move |host| host.add_input(ending)));
    html! {
        <>
            { file_tabs(page) }
            <p class="bar caption">
                { open_into(page, Pane::Input, "Add files…") }
                if state.settings.view == Tab::Check { { add("New header", "h") } }
                if state.settings.view != Tab::Wasm { { add("New IR", "ll") } }
                <span class="spacer" />
                if !inputs.names.is_empty() { { quiet("Remove this file", page.call(Host::remove_input)) } }
            </p>
            if inputs.is_text {
                { editor(page, Pane::Input) }
            } else {
                <div class="pane absent">
                    if inputs.names.is_empty() {
                        <p>{ "Drop files here. They stay in this browser." }</p>
                    } else {
                        <p>{ "A WebAssembly module. Only its imports and exports are kept." }</p>
                        if state.settings.view == Tab::Wasm {
                            <button onclick={act(&state.dispatcher(), || Action::Tab(Tab::Check))}>{ "Check it against a header" }</button>
                        }
                    }
                </div>
            }
        </>
    }
}

fn file_tabs(page: &Page) -> Html {
    let (inputs, host) = (&page.state.inputs, page.host.clone());
    let choose = Callback::from(move |name: String| host.choose_input(&name));
    let tab = |name: &String| {
        let own = name.clone();
        html! {
            <button class="entry" title={name.clone()} aria-current={(*name == inputs.chosen).then_some("true")}
                onclick={choose.reform(move |_| own.clone())}><code>{ name }</code></button>
        }
    };
    html! {
        if inputs.names.len() > MOST_TABS {
            <div class="bar">
                { picker("File", inputs.names.iter().map(|it| (it.clone(), it.clone())).collect(), &inputs.chosen, choose.clone()) }
            </div>
        } else if !inputs.names.is_empty() {
            <nav class="tabs" aria-label="Files">{ for inputs.names.iter().map(tab) }</nav>
        }
    }
}
