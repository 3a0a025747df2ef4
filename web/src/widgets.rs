//! Small pieces that several views use.

use web_sys::{
    Element, HtmlInputElement, HtmlSelectElement, ScrollIntoViewOptions, ScrollLogicalPosition,
};
use yew::prelude::*;

use crate::settings::Settings;
use crate::state::{Action, Dispatch};

pub fn act<E: 'static>(dispatch: &Dispatch, action: impl Fn() -> Action + 'static) -> Callback<E> {
    let dispatch = dispatch.clone();
    Callback::from(move |_| dispatch.dispatch(action()))
}

pub fn send<T: 'static>(dispatch: &Dispatch, action: fn(T) -> Action) -> Callback<T> {
    let dispatch = dispatch.clone();
    Callback::from(move |value| dispatch.dispatch(action(value)))
}

/// A callback that puts a value into the settings.
pub fn setter<T: 'static>(dispatch: &Dispatch, set: fn(&mut Settings, T)) -> Callback<T> {
    let dispatch = dispatch.clone();
    Callback::from(move |value| {
        dispatch.dispatch(Action::Change(Box::new(move |settings| set(settings, value))))
    })
}

pub fn typed(event: InputEvent) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// Text whose code stands between backticks.
pub fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => html! { { part.to_owned() } },
        _ => html! { <code>{ part.to_owned() }</code> },
    };
    text.split('`').enumerate().map(part).collect()
}

/// A reference for an element. When `current` changes, the descendant that matches `selector` is
/// scrolled into view, if it is not there yet.
#[hook]
pub fn use_reveal(selector: &'static str, current: Option<usize>) -> NodeRef {
    let node = use_node_ref();
    use_effect_with((current, node.clone()), move |(current, node)| {
        if let Some(found) =
            current.and_then(|_| node.cast::<Element>()?.query_selector(selector).ok()?)
        {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            found.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    node
}

/// A button that is on or off.
pub fn switch(class: Classes, label: Html, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {class} aria-pressed={is_on.to_string()} {onclick}>{ label }</button> }
}

#[derive(Properties, PartialEq)]
pub struct PickerProps {
    pub label: AttrValue,
    pub choices: Vec<String>,
    pub chosen: usize,
    pub onpick: Callback<usize>,
}

#[component]
pub fn Picker(PickerProps { label, choices, chosen, onpick }: &PickerProps) -> Html {
    let node = use_node_ref();
    // Once the user has picked, the `selected` attribute no longer moves the choice.
    use_effect({
        let (node, chosen) = (node.clone(), *chosen);
        move || {
            node.cast::<HtmlSelectElement>()
                .into_iter()
                .for_each(|select| select.set_selected_index(chosen as i32))
        }
    });
    let onchange = onpick.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize
    });
    html! {
        <select ref={node} aria-label={label} {onchange}>
            for choice in choices {
                <option>{ choice }</option>
            }
        </select>
    }
}

/// A picker among labelled values.
pub fn picker<T: Clone + PartialEq + 'static>(
    label: impl Into<AttrValue>,
    choices: Vec<(T, String)>,
    current: &T,
    set: Callback<T>,
) -> Html {
    let (values, choices): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    let chosen = values.iter().position(|value| value == current).unwrap_or(0);
    html! { <Picker label={label.into()} {choices} {chosen} onpick={set.reform(move |index: usize| values[index].clone())} /> }
}
