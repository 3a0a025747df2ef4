//! One function: its values, and then the registers and the stack at the call.

use std::rc::Rc;

use eightbyte_report::picture::{Selection, frame};
use eightbyte_report::view::Detail;
use eightbyte_report::{Answer, Assumptions, Language, Value, ValueRef};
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
    pub assumptions: Assumptions,
    /// A plan stands in for the target's convention.
    pub is_planned: bool,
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
        Some(Detail { answer: Ok(answer), left_out, .. }) => {
            let more = {
                let limit = limit.clone();
                move |_| limit.set(*limit + VALUES_AT_ONCE)
            };
            let values = |answer, other| values(props, answer, other, *limit, &onselect);
            html! {
                <>
                    <h2><code>{ &answer.prototype }</code></h2>
                    { facts(answer) }
                    { for answer.alternatives.iter().map(|it| differences(props, answer, it)) }
                    { values(answer, None) }
                    if answer.params.len() >= *limit {
                        <button onclick={more}>{ "Show more arguments" }</button>
                    }
                    if *left_out > 0 {
                        <p class="note">{ prose(&format!("Arguments left out: the last {left_out}. `eightbyte explain` lists them all.")) }</p>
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
            <p class="assumptions">{ prose(&props.assumptions.to_string()) }{ "." }</p>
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
            && !main.and_then(|main| main.value(*which)).is_some_and(|other| is_alike(other, value))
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

/// What the prototype does not show.
fn facts(answer: &Answer) -> Html {
    let fact = |title: &'static str, text: Option<String>| {
        text.map(|text| html! { <span>{ title }{ " " }<code>{ text }</code></span> })
    };
    let facts = [
        fact("type", answer.wasm_type.as_ref().map(ToString::to_string)),
        fact("convention", answer.convention.as_deref().map(str::to_owned)),
        fact(
            "symbol",
            answer.symbol.as_deref().map(|it| it.trim_start_matches('\u{1}').to_owned()),
        ),
    ];
    html! {
        if facts.iter().any(Option::is_some) {
            <p class="facts">{ for facts.into_iter().flatten() }</p>
        }
    }
}

fn is_alike(one: &Value, other: &Value) -> bool {
    one.travels_as(other)
        && (one.size, one.pieces.last().map(|it| it.size.div_ceil(8)))
            == (other.size, other.pieces.last().map(|it| it.size.div_ceil(8)))
}

/// The two answers side by side, since their difference is what the reader came for.
fn differences(props: &Props, answer: &Answer, alternative: &Answer) -> Html {
    let assumed = &props.assumptions;
    let heading = match assumed.language {
        _ if alternative.compiler.is_some() => format!("As {} passes it", assumed.compiler),
        Language::Llvm if props.is_planned => "Once it is rewritten".to_owned(),
        Language::Llvm => "Where C expects it".to_owned(),
        language => format!("If this is compiled as {}", language.title()),
    };
    let cell = |own: &Value, rival: &Value| match own.size == rival.size {
        true => own.places(),
        false => format!("{} ({} B)", own.places(), own.size),
    };
    let pairs = answer.values().zip(alternative.values());
    let rows = pairs.filter(|((_, one), (_, other))| !is_alike(one, other)).take(VALUES_AT_ONCE);
    html! {
        <table class="differences">
            <thead>
                <tr><th>{ "Value" }</th><th>{ heading }</th><th>{ alternative.label.clone() }</th></tr>
            </thead>
            <tbody>
                for ((which, one), (_, other)) in rows {
                    <tr><th scope="row">{ one.title(which) }</th><td>{ cell(one, other) }</td><td>{ cell(other, one) }</td></tr>
                }
            </tbody>
        </table>
    }
}
