//! The bar along the top: language, target, examples, files, sharing and downloads.

use eightbyte_report::Language;
use eightbyte_report::picture::svg;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::app::Page;
use crate::examples::EXAMPLES;
use crate::host::{Host, to_js};
use crate::menu::{item, menu};
use crate::widgets::{picker, setter};

#[component]
pub fn Toolbar(page: &Page) -> Html {
    let (file, folder) = (use_node_ref(), use_node_ref());
    html! {
        <header>
            <h1>{ "Eightbyte" }</h1>
            { language(page) }
            { target(page) }
            { menu("examples", "Examples", examples(page)) }
            { menu("open", "Open", open(page, &file, &folder)) }
            <span class="spacer" />
            <button onclick={page.call(Host::share)}>{ "Share" }</button>
            { menu("download", "Download", downloads(page)) }
        </header>
    }
}

impl Page {
    pub fn call<E: 'static>(&self, method: impl Fn(&Host) + 'static) -> Callback<E> {
        let host = self.host.clone();
        Callback::from(move |_| method(&host))
    }
}

fn language(Page { state, .. }: &Page) -> Html {
    let detected = match state.settings.language {
        None => format!("{} (auto)", state.language().title()),
        Some(_) => "Auto".to_owned(),
    };
    let fixed =
        [Language::C, Language::Llvm].map(|language| (Some(language), language.title().to_owned()));
    let choices = [(None, detected)].into_iter().chain(fixed).collect();
    picker(
        "Language",
        choices,
        &state.settings.language,
        setter(&state.dispatcher(), |settings, it| settings.language = it),
    )
}

fn target(Page { state, .. }: &Page) -> Html {
    let mut choices: Vec<_> = state
        .targets
        .iter()
        .map(|target| (Some(target.triple.to_string()), target.name.to_string()))
        .collect();
    let mut current = state.settings.target.clone();
    if state.language() == Language::Llvm || choices.is_empty() {
        choices.insert(
            0,
            (None, if choices.is_empty() { "Target" } else { "Module's own" }.to_owned()),
        );
    } else if current.is_none() {
        current.clone_from(&choices[0].0);
    }
    // A link may name a triple that the list does not have.
    if choices.iter().all(|choice| choice.0 != current) {
        choices.push((current.clone(), current.clone().unwrap_or_default()));
    }
    picker(
        "Target",
        choices,
        &current,
        setter(&state.dispatcher(), |settings, it| settings.target = it),
    )
}

fn examples(page: &Page) -> Html {
    let example = |example: &'static crate::examples::Example| {
        let open = page.call(|host| {
            host.open_example(example.source, example.header, to_js(&example.settings()))
        });
        html! { <li>{ item("examples", example.title.into(), false, open) }</li> }
    };
    html! { <ol>{ for EXAMPLES.iter().map(example) }</ol> }
}

fn open(page: &Page, file: &NodeRef, folder: &NodeRef) -> Html {
    let choose = |input: &NodeRef| {
        let input = input.clone();
        Callback::from(move |_| {
            input.cast::<HtmlInputElement>().iter().for_each(|input| input.click())
        })
    };
    let host = page.host.clone();
    let onchange =
        Callback::from(move |event: Event| host.open_files(&event.target_unchecked_into()));
    let draft = |draft: &crate::host::Draft| {
        let (to_open, to_remove) = (draft.id.clone(), draft.id.clone());
        html! {
            <li>
                { item("open", html! { <code>{ &draft.title }</code> }, false, page.call(move |host| host.open_draft(&to_open))) }
                <button class="quiet" aria-label={format!("Delete the draft {}", draft.title)}
                    onclick={page.call(move |host| host.remove_draft(&to_remove))}>{ "Delete" }</button>
            </li>
        }
    };
    html! {
        <>
            { item("open", "Files…".into(), false, choose(file)) }
            { item("open", "A folder…".into(), false, choose(folder)) }
            <input ref={file} type="file" hidden=true multiple=true aria-label="Files" onchange={&onchange} />
            <input ref={folder} type="file" hidden=true webkitdirectory=true aria-label="Folder" {onchange} />
            if !page.state.drafts.is_empty() {
                <p class="menu-heading">{ "Your drafts, kept in this browser" }</p>
                <ul class="drafts">{ for page.state.drafts.iter().map(draft) }</ul>
            }
        </>
    }
}

fn downloads(page: &Page) -> Html {
    let state = page.state.clone();
    let has_ir = state.view.as_ref().is_some_and(|view| view.refusal.is_none());
    let ir = |format: &'static str, label: &'static str| {
        let name = format!("{}.lowered.{format}", state.settings.stem());
        item(
            "download",
            label.into(),
            !has_ir,
            page.call(move |host| host.download_ir(&name, format)),
        )
    };
    let (ll, html) = (ir("ll", "Rewritten IR (.ll)"), ir("html", "Highlighted IR (.html)"));
    let picture = page.call(move |host| {
        if let (Some(view), Some(answer)) = (&state.view, state.answer()) {
            host.download_svg(
                &format!("{}.svg", state.settings.stem()),
                &svg(&view.assumptions, &[answer]),
            );
        }
    });
    html! { <>{ ll }{ html }{ item("download", "Picture (.svg)".into(), page.state.answer().is_none(), picture) }</> }
}
