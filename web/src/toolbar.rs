//! The bar along the top: views, language, target, examples, files, sharing and downloads.

use eightbyte_report::Language;
use eightbyte_report::picture::svg;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::app::Page;
use crate::examples::Examples;
use crate::function_list::MOST_TABS;
use crate::host::Host;
use crate::menu::{item, menu};
use crate::settings::Tab;
use crate::share::share;
use crate::state::Action;
use crate::target_picker::TargetPicker;
use crate::widgets::{act, picker, setter};

const TABS: [(Tab, &str); 5] = [
    (Tab::Explore, "Explore"),
    (Tab::Targets, "Targets"),
    (Tab::Diff, "Diff"),
    (Tab::Check, "Check"),
    (Tab::Link, "Link"),
];

#[component]
pub fn Toolbar(page: &Page) -> Html {
    let (file, folder) = (use_node_ref(), use_node_ref());
    let tab = page.state.settings.view;
    let has_language = match tab {
        // Each file has its own, but a choice made elsewhere holds here too and has to be seen.
        Tab::Check => page.state.settings.language.is_some(),
        _ => !matches!(tab, Tab::Link | Tab::Wasm),
    };
    html! {
        <header>
            <h1>{ "Eightbyte" }</h1>
            { tabs(page) }
            if has_language { { language(page) } }
            if !matches!(tab, Tab::Link | Tab::Wasm) { { target(page) } }
            <Examples host={page.host.clone()} />
            { menu("open", "Open", open(page, &file, &folder)) }
            <span class="spacer" />
            { review(page) }
            { share(page) }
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
    let fixed = [Language::C, Language::Cxx, Language::Llvm]
        .map(|language| (Some(language), language.title().to_owned()));
    let choices = [(None, detected)].into_iter().chain(fixed).collect();
    picker(
        "Language",
        choices,
        &state.settings.language,
        setter(&state.dispatcher(), |settings, it| settings.language = it),
    )
}

fn target(Page { state, .. }: &Page) -> Html {
    html! {
        <TargetPicker targets={state.targets.clone()} chosen={state.chosen_targets()} automatic={state.automatic_target()}
            takes_several={state.settings.view.takes_several_targets()} dispatch={state.dispatcher()} />
    }
}

fn tabs(Page { state, .. }: &Page) -> Html {
    let tab = |(tab, title): (Tab, &'static str)| {
        let shown = state.settings.view;
        let is_current = shown == tab || (shown, tab) == (Tab::Wasm, Tab::Explore);
        html! {
            <button aria-current={is_current.then_some("page")} onclick={act(&state.dispatcher(), move || Action::Tab(tab))}>{ title }</button>
        }
    };
    html! { <nav class="views" aria-label="Views">{ for TABS.map(tab) }</nav> }
}

/// Of a long list, the comment is on the function on show.
fn review(page: &Page) -> Html {
    let state = &page.state;
    let is_long = state.explored().is_some_and(|view| view.function_count > MOST_TABS);
    let function = state.settings.function.clone().filter(|_| is_long);
    html! {
        <button title="Copies Markdown for a review comment" disabled={state.settings.view == Tab::Link}
            onclick={page.call(move |host| host.copy_review(function.clone()))}>{ "Copy for review" }</button>
    }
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
    let file = |format: &'static str, ending: &str, label: &'static str, is_there: bool| {
        let name = format!("{}.{ending}", page.state.settings.stem());
        item(
            "download",
            label.into(),
            !is_there,
            page.call(move |host| host.download(&name, format)),
        )
    };
    let has_ir = state.has_ir();
    if state.settings.view == Tab::Link {
        return file("ll", "linked.ll", "Linked IR (.ll)", has_ir);
    }
    let has_functions = state.explored().is_some_and(|view| view.function_count > 0);
    let files = [
        file("ll", "lowered.ll", "Rewritten IR (.ll)", has_ir),
        file("html", "lowered.html", "Highlighted IR (.html)", has_ir),
        file("plans", "plans.json", "Plans (.json)", has_functions),
        file("markdown", "md", "Review comment (.md)", true),
    ];
    let picture = page.call(move |host| {
        if let (Some(view), Some(answer)) = (&state.view, state.answer()) {
            host.download_svg(
                &format!("{}.svg", state.settings.stem()),
                &svg(&view.assumptions, &[answer]),
            );
        }
    });
    html! { <>{ for files }{ item("download", "Picture (.svg)".into(), page.state.answer().is_none(), picture) }</> }
}
