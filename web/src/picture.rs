//! Draws the shared geometry as SVG elements that can be hovered over and focused.

use std::rc::Rc;

use eightbyte_report::picture::{Drawing, Group, Selection, Shape, number};
use wasm_bindgen::JsCast;
use web_sys::{Element, SvgElement};
use yew::prelude::*;
use yew::virtual_dom::VTag;

/// A strip's width: sixteen bytes of 30 pixels, or of 21 on a phone.
pub fn width(is_narrow: bool) -> f32 {
    if is_narrow { 338.0 } else { 482.0 }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub drawing: Rc<Drawing>,
    pub label: AttrValue,
    pub selection: Option<Selection>,
    pub onselect: Callback<Option<Selection>>,
}

#[component]
pub fn Picture(Props { drawing, label, selection, onselect }: &Props) -> Html {
    // The shapes change far less often than what is lit.
    let shapes = use_memo(drawing.clone(), |drawing| {
        drawing.groups.iter().map(contents).collect::<Vec<_>>()
    });
    let select = |event: &Event| -> Option<usize> {
        group_of(event)?.get_attribute("data-index")?.parse().ok()
    };
    let under = {
        let drawing = drawing.clone();
        onselect.reform(move |event: Event| drawing.groups.get(select(&event)?)?.selection)
    };
    let group = |(index, (group, shapes)): (usize, (&Group, &Html))| {
        let Some(own) = group.selection else {
            return html! { <g class={group.class.clone()}>{ shapes.clone() }</g> };
        };
        let is_lit = selection.is_some_and(|selection| selection.meets(&own));
        // Tab stops at members and registers. The arrow keys also reach bytes and classes.
        let is_stop = group.class.starts_with("member") || group.class.starts_with("carrier");
        html! {
            <g class={classes!(group.class.clone(), is_lit.then_some("lit"))} role="img"
                tabindex={if is_stop { "0" } else { "-1" }} data-index={index.to_string()}>
                { shapes.clone() }
            </g>
        }
    };
    let (width, height) = (number(drawing.width), number(drawing.height));
    html! {
        <svg class="picture" viewBox={format!("0 0 {width} {height}")} {width} {height} role="group" aria-label={label}
            onmouseover={under.reform(MouseEvent::unchecked_into)} onfocusin={under.reform(FocusEvent::unchecked_into)}
            onmouseleave={onselect.reform(|_| None)} onfocusout={onselect.reform(|_| None)} onkeydown={move_focus}>
            { for drawing.groups.iter().zip(shapes.iter()).enumerate().map(group) }
        </svg>
    }
}

fn group_of(event: &Event) -> Option<Element> {
    event.target_dyn_into::<Element>()?.closest("[data-index]").ok()?
}

fn move_focus(event: KeyboardEvent) {
    let step = match event.key().as_str() {
        "ArrowRight" => Element::next_element_sibling,
        "ArrowLeft" => Element::previous_element_sibling,
        _ => return,
    };
    event.prevent_default();
    let next = std::iter::successors(group_of(&event), step)
        .skip(1)
        .find(|group| group.has_attribute("data-index"));
    next.map(|group| group.unchecked_into::<SvgElement>().focus());
}

fn contents(group: &Group) -> Html {
    let title = (!group.title.is_empty()).then(|| Shape {
        tag: "title",
        class: "",
        attributes: Vec::new(),
        text: Some(group.title.clone()),
    });
    title.iter().chain(&group.shapes).map(element).collect()
}

fn element(shape: &Shape) -> Html {
    let mut tag = VTag::new(shape.tag);
    tag.add_attribute("class", shape.class);
    for (name, value) in &shape.attributes {
        tag.add_attribute(name, value.clone());
    }
    tag.add_children(shape.text.clone().map(Html::from));
    tag.into()
}
