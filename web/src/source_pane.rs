//! The editor, with the options above it and the messages below.

use eightbyte_report::{Language, Message, Reading};
use web_sys::Element;
use yew::prelude::*;

use crate::app::Page;
use crate::host::{Host, to_js};
use crate::state::Action;
use crate::widgets::{act, picker, prose, send, setter, switch, typed};

#[derive(Properties, PartialEq)]
struct EditorProps {
    pane: &'static str,
    host: Host,
}

/// A place for one of the host's editors.
#[component]
fn Editor(EditorProps { pane, host }: &EditorProps) -> Html {
    let node = use_node_ref();
    use_effect_with((*pane, host.clone(), node.clone()), |(pane, host, node)| {
        node.cast::<Element>().iter().for_each(|parent| host.mount(pane, parent));
    });
    html! { <div ref={node} class={classes!("pane", *pane)} /> }
}

#[component]
pub fn SourcePane(page: &Page) -> Html {
    let Page { state, host } = page;
    let is_ir = state.language() == Language::Llvm;
    html! {
        <section class="input" aria-label="Input">
            <div class="bar">
                { files(page) }
                { field("Options", "such as -mavx -DX=1", &state.settings.options, setter(&state.dispatcher(), |settings, it| settings.options = it)) }
                if is_ir { { ir_options(page) } } else { { c_options(page) } }
            </div>
            <Editor pane="source" host={host.clone()} />
            if is_ir && state.shows_header {
                <p class="bar caption">{ "C prototypes, matched by symbol name" }</p>
                <Editor pane="header" host={host.clone()} />
            }
            { messages(page) }
        </section>
    }
}

fn field(label: &'static str, hint: &'static str, value: &str, set: Callback<String>) -> Html {
    html! {
        <label class="field">
            { label }
            <input type="text" placeholder={hint} value={value.to_owned()} spellcheck="false" autocapitalize="off"
                autocomplete="off" oninput={set.reform(typed)} />
        </label>
    }
}

fn files(Page { state, host }: &Page) -> Html {
    if state.files.is_empty() {
        return Html::default();
    }
    let current = state.settings.name.clone().unwrap_or_else(|| "input.h".to_owned());
    let choices = [&current]
        .into_iter()
        .chain(state.files.iter())
        .map(|name| (name.clone(), name.clone()))
        .collect();
    let host = host.clone();
    picker("File", choices, &current, Callback::from(move |name: String| host.switch_file(&name)))
}

fn c_options(page: &Page) -> Html {
    let settings = &page.state.settings;
    let flip = setter(&page.state.dispatcher(), |settings, _| settings.system = !settings.system);
    html! {
        <>
            { field("Call", "name(type, type)", &settings.call, send(&page.state.dispatcher(), Action::Call)) }
            { switch(classes!(), "List C library".into(), settings.system, flip) }
        </>
    }
}

fn ir_options(Page { state, .. }: &Page) -> Html {
    let detected = match state.view.as_ref().and_then(|view| view.assumptions.reading) {
        _ if state.settings.assume.is_some() => "Auto",
        Some(Reading::Naive) => "Naive (auto)",
        Some(Reading::Lowered) => "Lowered (auto)",
        None => "Naive or lowered?",
    };
    let choices =
        [(None, detected), (Some(Reading::Naive), "Naive"), (Some(Reading::Lowered), "Lowered")];
    let choices = choices.map(|(reading, label)| (reading, label.to_owned())).to_vec();
    let dispatch = state.dispatcher();
    html! {
        <>
            { picker("Reading", choices, &state.settings.assume, setter(&dispatch, |settings, it| settings.assume = it)) }
            { switch(classes!(), "C prototypes".into(), state.shows_header, act(&dispatch, || Action::ToggleHeader)) }
        </>
    }
}

fn messages(page: &Page) -> Html {
    let Some(view) = page.state.view.as_ref().filter(|view| !view.messages.is_empty()) else {
        return Html::default();
    };
    let unlisted = view.message_count as usize - view.messages.len();
    html! {
        <ul class="messages" aria-label="Messages" tabindex="0">
            { for view.messages.iter().map(|it| message(page, it)) }
            if unlisted > 0 {
                <li>{ format!("and {unlisted} more") }</li>
            }
        </ul>
    }
}

fn message(page: &Page, message: &Message) -> Html {
    let pane = match message.span.map(|span| span.file) {
        Some(0) => Some("source"),
        Some(1) if page.state.language() == Language::Llvm => Some("header"),
        _ => None,
    };
    let position = format!("{}:{}", message.line.unwrap_or(1), message.column.unwrap_or(1));
    let place = match (pane, message.span, &message.file) {
        (Some(pane), Some(span), _) => {
            let label = if pane == "header" { format!("prototypes:{position}") } else { position };
            html! { <button class="place" onclick={page.call(move |host| host.reveal(pane, to_js(&span), true))}>{ label }</button> }
        }
        (_, _, Some(file)) => html! { <span class="place">{ format!("{file}:{position}") }</span> },
        _ => Html::default(),
    };
    html! {
        <li>
            <b class={message.severity.name()}>{ message.severity.name() }</b>
            { place }
            <span>
                { prose(&message.message) }
                if let Some(help) = &message.help {
                    <span class="help">{ prose(help) }</span>
                }
            </span>
        </li>
    }
}
