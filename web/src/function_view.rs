//! One function: its values, and then the registers and the stack at the call.

use std::rc::Rc;

use eightbyte_report::picture::{Selection, frame};
use eightbyte_report::view::Detail;
use eightbyte_report::{Answer, Value, ValueRef};
use yew::prelude::*;

use crate::picture::{Picture, width};
use crate::state::{Action, Dispatch};
use crate::value_view::ValueView;
use crate::widgets::{prose, send};

/// More values than this are drawn on request.
const VALUES_AT_ONCE: usize = 40;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub detail: Option<Detail>,
    pub assumptions: String,
    pub selection: Option<Selection>,
    pub is_narrow: bool,
    pub dispatch: Dispatch,
}

#[component]
pub fn FunctionView(props: &Props) -> Html {
    let limit = use_state_eq(|| VALUES_AT_ONCE);
    let onselect = use_memo(props.dispatch.clone(), |dispatch| send(dispatch, Action::Select));
    let body = match &props.detail {
        None => {
            html! { <p class="empty">{ "Type or paste a function, a struct or LLVM IR, and its values appear here." }</p> }
        }
        Some(Detail { name, answer: Err(error), .. }) => html! {
            <>
                <h2><code>{ name }</code></h2>
                <p class="empty">{ "No answer: " }{ prose(error) }{ "." }</p>
            </>
        },
        Some(Detail { answer: Ok(answer), .. }) => {
            let more = {
                let limit = limit.clone();
                move |_| limit.set(*limit + VALUES_AT_ONCE)
            };
            let values = |answer, other| values(props, answer, other, *limit, &onselect);
            html! {
                <>
                    <h2><code>{ &answer.prototype }</code></h2>
                    { for answer.alternatives.iter().map(|alternative| differences(answer, alternative)) }
                    { values(answer, None) }
                    if answer.params.len() >= *limit {
                        <button onclick={more}>{ "Show more arguments" }</button>
                    }
                    for alternative in &answer.alternatives {
                        <div class="alternative">
                            <h2>{ alternative.label.clone() }</h2>
                            { values(alternative, Some(answer)) }
                        </div>
                    }
                </>
            }
        }
    };
    html! {
        <div class="function" role="group" aria-label="Function" tabindex="0">
            { body }
            <p class="assumptions">{ prose(&props.assumptions) }{ "." }</p>
        </div>
    }
}

/// Of an alternative, only the values that travel otherwise than in `main`.
fn values(
    props: &Props,
    answer: &Answer,
    main: Option<&Answer>,
    limit: usize,
    onselect: &Callback<Option<Selection>>,
) -> Html {
    let is_shown = |(which, value): &(ValueRef, &Value)| {
        !value.is_void()
            && !main
                .and_then(|main| main.value(*which))
                .is_some_and(|other| other.travels_as(value))
    };
    let value = |(which, value): (ValueRef, &Value)| {
        let selection = props.selection.filter(|selection| selection.value == which);
        html! { <ValueView {which} value={value.clone()} {selection} is_narrow={props.is_narrow} {onselect} /> }
    };
    let drawing = Rc::new(frame(answer, if props.is_narrow { width(true) } else { 520.0 }));
    html! {
        <>
            { for answer.values().filter(is_shown).take(limit).map(value) }
            <div class="frame">
                <h3>{ "At the call" }</h3>
                <Picture {drawing} label="Registers and stack" selection={props.selection} {onselect} />
                for note in &answer.notes {
                    <p class="note">{ prose(note) }</p>
                }
            </div>
        </>
    }
}

/// The two answers side by side, since their difference is what the reader came for.
fn differences(answer: &Answer, alternative: &Answer) -> Html {
    let pairs = answer.values().zip(alternative.values());
    let rows = pairs.filter(|((_, one), (_, other))| !one.travels_as(other)).take(VALUES_AT_ONCE);
    html! {
        <table class="differences">
            <thead>
                <tr><th>{ "Value" }</th><th>{ "Where C expects it" }</th><th>{ alternative.label.clone() }</th></tr>
            </thead>
            <tbody>
                for ((which, one), (_, other)) in rows {
                    <tr><th scope="row">{ one.title(which) }</th><td>{ one.places() }</td><td>{ other.places() }</td></tr>
                }
            </tbody>
        </table>
    }
}
