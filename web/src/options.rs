//! The bar above the editors: the compiler, its options, and how to read the text.

use eightbyte_report::view::Choice;
use eightbyte_report::{Compiler, Language, Reading};
use yew::prelude::*;

use crate::app::Page;
use crate::settings::Tab;
use crate::state::Action;
use crate::widgets::{act, picker, send, setter, switch, typed};

pub fn options(page: &Page) -> Html {
    let (state, dispatch) = (&page.state, page.state.dispatcher());
    let (settings, is_ir) = (&state.settings, state.language() == Language::Llvm);
    let has_source = matches!(settings.view, Tab::Explore | Tab::Targets);
    let choices = state.explored().iter().flat_map(|view| &view.choices).collect::<Vec<_>>();
    let flip_system = setter(&dispatch, |settings, _| settings.system = !settings.system);
    html! {
        <div class="bar options">
            { files(page) }
            { compiler(page) }
            <>{ for choices.into_iter().map(|it| choice(page, it)) }</>
            if is_ir { { reading(page) } }
            if has_source && is_ir {
                { switch(classes!(), "C prototypes".into(), state.shows_header, act(&dispatch, || Action::ToggleHeader)) }
            } else if has_source {
                { switch(classes!(), "List C library".into(), settings.system, flip_system) }
            }
            if settings.view == Tab::Explore && (is_ir || state.shows_plan) {
                { switch(classes!(), "Plan".into(), state.shows_plan, act(&dispatch, || Action::TogglePlan)) }
            }
            <span class="fields">
                { field("Options", "such as -mavx -DX=1", &settings.options, setter(&dispatch, |settings, it| settings.options = it)) }
                if has_source && !is_ir {
                    { field("Call", "name(type, type)", &settings.call, send(&dispatch, Action::Call)) }
                }
            </span>
        </div>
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
    if state.files.is_empty() || !matches!(state.settings.view, Tab::Explore | Tab::Targets) {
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

fn compiler(Page { state, .. }: &Page) -> Html {
    let is_apt = match state.settings.view {
        Tab::Explore => state.explored().is_some_and(|view| view.has_gcc),
        tab => tab != Tab::Targets,
    };
    if !is_apt && state.settings.compiler == Compiler::Clang {
        return Html::default();
    }
    let choices = vec![(Compiler::Clang, "clang 22".into()), (Compiler::Gcc, "gcc 12".into())];
    let set = setter(&state.dispatcher(), |settings, it| settings.compiler = it);
    picker("Compiler", choices, &state.settings.compiler, set)
}

/// Picking writes the option into the field, which stays the one place where options are kept.
fn choice(Page { state, .. }: &Page, Choice { label, options }: &Choice) -> Html {
    let named = options.iter().map(|option| (option.to_string(), option.to_string()));
    let choices = [(String::new(), format!("{label}: default"))].into_iter().chain(named).collect();
    let (dispatch, rivals) = (state.dispatcher(), options.clone());
    let set = Callback::from(move |option: String| {
        let rivals = rivals.clone();
        dispatch.dispatch(Action::Change(Box::new(move |it| it.choose(&rivals, &option))));
    });
    picker(label.to_string(), choices, &state.settings.chosen(options), set)
}

fn reading(Page { state, .. }: &Page) -> Html {
    let detected = match state.explored().map(|view| view.assumptions.reading) {
        _ if state.settings.assume.is_some() => "Auto",
        None => "Auto",
        Some(Some(Reading::Naive)) => "Naive (auto)",
        Some(Some(Reading::Lowered)) => "Lowered (auto)",
        Some(None) => "Naive or lowered?",
    };
    let choices =
        [(None, detected), (Some(Reading::Naive), "Naive"), (Some(Reading::Lowered), "Lowered")];
    let choices = choices.map(|(reading, label)| (reading, label.to_owned())).to_vec();
    let set = setter(&state.dispatcher(), |settings, it| settings.assume = it);
    picker("Reading", choices, &state.settings.assume, set)
}
