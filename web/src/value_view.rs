//! One value: its strip, the sentence on why, and the classifier's steps.

use eightbyte_report::picture::{self, Selection, strip};
use eightbyte_report::{Step, Value, ValueRef};
use yew::prelude::*;

use crate::picture::{Picture, width};
use crate::widgets::{prose, use_reveal};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub which: ValueRef,
    pub value: Value,
    pub selection: Option<Selection>,
    pub is_narrow: bool,
    pub onselect: Callback<Option<Selection>>,
}

#[component]
pub fn ValueView(Props { which, value, selection, is_narrow, onselect }: &Props) -> Html {
    // The step that the strip shows, while the steps are open.
    let opened = use_state_eq(|| None::<usize>);
    let at = opened.and_then(|at| Some(at.min(value.steps.len().checked_sub(1)?)));
    let drawing =
        use_memo((*which, value.clone(), at, *is_narrow), |(which, value, at, is_narrow)| {
            let own = value.eightbytes.as_deref().unwrap_or_default();
            strip(value, *which, at.map_or(own, |at| &value.steps[at].after), width(*is_narrow))
        });
    let steps = use_reveal("[aria-current]", at);
    let on_step = |step: &Step| Selection {
        member: step.member,
        ..Selection::bits(*which, step.offset_bits, step.size_bits)
    };
    let is_part = |step: &&Step| step.size_bits < value.size * 8;
    let lit = selection.or(at.map(|at| &value.steps[at]).filter(is_part).map(on_step));
    let go = |to: Option<usize>| {
        let opened = opened.clone();
        Callback::from(move |_: MouseEvent| opened.set(to))
    };
    let title = value.title(*which);
    let is_midway = at.is_some_and(|at| at + 1 < value.steps.len());

    html! {
        <div class={classes!("value", is_midway.then_some("midway"))} role="group" aria-label={title.clone()}>
            <h3 class={selection.map(|_| "lit")}
                onmouseenter={onselect.reform({ let which = *which; move |_| Some(Selection::whole(which)) })}
                onmouseleave={onselect.reform(|_| None)}>
                <code class="name">{ &title }</code>
                <code class="type">{ &value.ty }</code>
                <span class="size">{ format!("{} B, align {}", value.size, value.align) }</span>
                { badge(value) }
            </h3>
            <Picture {drawing} label={format!("The bytes of {title}")} selection={lit} onselect={onselect.clone()} />
            <div class="why">
                <p>
                    { prose(&value.why) }{ " " }
                    if !value.steps.is_empty() {
                        <button class="quiet" aria-expanded={at.is_some().to_string()} onclick={go(at.is_none().then_some(0))}>
                            { "Why?" }
                        </button>
                    }
                </p>
                if let Some(advice) = &value.advice {
                    <p class="advice"><b>{ "Advice" }</b>{ " " }{ prose(advice) }</p>
                }
            </div>
            if let Some(at) = at {
                <div class="steps">
                    <div class="stepper">
                        <button aria-disabled={(at == 0).to_string()} onclick={go(Some(at.saturating_sub(1)))}>{ "Previous step" }</button>
                        <button aria-disabled={(!is_midway).to_string()} onclick={go(Some(at + usize::from(is_midway)))}>{ "Next step" }</button>
                        <span class="caption" role="status">{ format!("Step {} of {}", at + 1, value.steps.len()) }</span>
                    </div>
                    <ol ref={steps}>
                        for (index, step) in value.steps.iter().enumerate() {
                            <li aria-current={(index == at).then_some("step")}>
                                <button onclick={go(Some(index))}>{ prose(&step.text) }{ " " }<cite>{ step.rule.to_string() }</cite></button>
                            </li>
                        }
                    </ol>
                </div>
            }
        </div>
    }
}

fn badge(value: &Value) -> Html {
    let Some((label, colour)) = picture::badge(value.mode, value.slot) else {
        return Html::default();
    };
    html! { <span class={classes!("badge", colour)} title={value.wire.clone()}>{ label }</span> }
}
