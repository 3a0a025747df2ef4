//! The rewritten IR, with its slots highlighted.

use eightbyte_report::view::{Line, Row, Segment, Slot};
use eightbyte_report::{Language, Reading, SlotKind};
use yew::prelude::*;

use crate::app::Page;
use crate::host::Host;
use crate::scroller::Scroller;
use crate::state::{Action, Dispatch};
use crate::widgets::{act, picker, prose, send, setter, switch, use_reveal};

/// The height of `.row` in the style sheet.
const ROW_HEIGHT: u32 = 20;

#[component]
pub fn IrView(page: &Page) -> Html {
    let state = &page.state;
    let dispatch = state.dispatcher();
    let Some(view) = &state.view else {
        return html! { <section class="ir" aria-label="Rewritten IR" /> };
    };
    let shown = view.detail.as_ref().map(|detail| detail.index);
    let current = state.slot.as_ref().map(|(slot, _)| slot);
    let reveal = match &state.slot {
        Some((slot, row)) => Some((*row, slot.index)),
        None => view.rows.focus.zip(shown).filter(|_| !state.is_peeking),
    };
    let compare = state.settings.compare;
    let is_lit = |slot: &&Slot| {
        state.selection.zip(state.selection_of(slot)).is_some_and(|(one, other)| one.meets(&other))
    };
    let row = |(index, row): (u32, &Row)| {
        let slots = row
            .after
            .iter()
            .flat_map(|line| &line.segments)
            .filter_map(|segment| segment.slot.as_ref());
        let lit: Vec<_> = slots.clone().filter(is_lit).map(|slot| slot.index).collect();
        let current = slots
            .map(|slot| slot.index)
            .find(|&index| current.is_some_and(|slot| slot.index == index));
        html! { <RowView key={index} row={row.clone()} {compare} {lit} {current} dispatch={dispatch.clone()} /> }
    };
    let is_lowered = view.assumptions.reading == Some(Reading::Lowered);
    html! {
        <section class="ir" aria-label="Rewritten IR">
            <div class="bar">
                <h2>{ if is_lowered { "IR, lowered already" } else { "Rewritten IR" } }</h2>
                { controls(page) }
                <span class="spacer" />
                { legend(page, &view.slot_counts) }
            </div>
            if let Some(refusal) = &view.refusal {
                <p class="empty">{ "There is no rewritten IR: " }{ prose(refusal) }{ "." }</p>
            } else {
                <Scroller key={state.opened} class={classes!("listing", compare.then_some("compare"))} label="IR listing" row_height={ROW_HEIGHT}
                    total={view.rows.total} first={view.rows.first} {reveal} onwindow={send(&dispatch, Action::ScrollRows)}>
                    { for (view.rows.first..).zip(&view.rows.items).map(row) }
                </Scroller>
                <p class="slot-note" role="status">
                    if let Some(slot) = state.touched.as_ref().or(current) {
                        <span class={classes!("badge", slot.kind.name())}>{ slot.kind.name() }</span>
                        { " " }{ prose(&slot.note) }
                    } else if view.slot_counts.is_empty() {
                        { "Every value travels as its own IR type, so there are no slots." }
                    } else {
                        { "Point at a slot, or go to the next, to see what it is for." }
                    }
                </p>
            }
        </section>
    }
}

fn controls(page: &Page) -> Html {
    let (settings, dispatch) = (&page.state.settings, page.state.dispatcher());
    let compare = setter(&dispatch, |settings, it| settings.compare = it);
    let versions = (14..=22).rev().map(|version| (Some(version), format!("LLVM {version}")));
    let versions = [(None, "LLVM as read".to_owned())].into_iter().chain(versions).collect();
    html! {
        <>
            <span class="joined">
                { switch(classes!(), "After".into(), !settings.compare, compare.reform(|_| false)) }
                { switch(classes!(), "Before and after".into(), settings.compare, compare.reform(|_| true)) }
            </span>
            if page.state.language() == Language::Llvm {
                { picker("LLVM version", versions, &settings.llvm, setter(&dispatch, |settings, it| settings.llvm = it)) }
            } else {
                { switch(classes!(), "Stubs".into(), settings.stubs, setter(&dispatch, |settings, _| settings.stubs = !settings.stubs)) }
            }
            <button onclick={page.call(Host::copy_ir)}>{ "Copy" }</button>
        </>
    }
}

fn legend(Page { state, .. }: &Page, counts: &[(SlotKind, u32)]) -> Html {
    let dispatch = state.dispatcher();
    let entry = |&(kind, count): &(SlotKind, u32)| {
        let label =
            html! { <><span class="slot">{ kind.name() }</span>{ " " }<small>{ count }</small></> };
        let is_shown = !state.settings.hidden.contains(&kind);
        switch(
            classes!(kind.name()),
            label,
            is_shown,
            act(&dispatch, move || Action::HideSlots(kind)),
        )
    };
    html! {
        if !counts.is_empty() {
            <span class="legend" role="group" aria-label="Slot kinds">{ for counts.iter().map(entry) }</span>
            <span class="joined">
                <button onclick={act(&dispatch, || Action::PreviousSlot)}>{ "Previous slot" }</button>
                <button onclick={act(&dispatch, || Action::NextSlot)}>{ "Next slot" }</button>
            </span>
        }
    }
}

#[derive(Properties, PartialEq)]
struct RowProps {
    row: Row,
    compare: bool,
    /// These two are indices of slots.
    lit: Vec<u32>,
    current: Option<u32>,
    dispatch: Dispatch,
}

#[component]
fn RowView(props: &RowProps) -> Html {
    let node = use_reveal(".current", props.current.map(|slot| slot as usize));
    let side = |class: &'static str, line: &Option<Line>| {
        let segments = line.iter().flat_map(|line| &line.segments);
        let is_remark = segments
            .clone()
            .next()
            .is_some_and(|first| first.text.trim_start().starts_with([';', '!']));
        html! {
            <div class={classes!(class, line.is_none().then_some("absent"), is_remark.then_some("remark"))}>
                <span class="number" aria-hidden="true">{ line.as_ref().map(|line| line.number) }</span>
                <code>{ for segments.map(|it| segment(props, it)) }</code>
            </div>
        }
    };
    html! {
        <div ref={node} class={classes!("row", props.row.changed.then_some("changed"))}>
            if props.compare { { side("before", &props.row.before) } }
            { side("after", &props.row.after) }
        </div>
    }
}

fn segment(
    RowProps { lit, current, dispatch, .. }: &RowProps,
    Segment { text, slot }: &Segment,
) -> Html {
    let Some(slot) = slot else { return text.clone().into() };
    let touch = |slot: Option<Slot>| act(dispatch, move || Action::Touch(slot.clone()));
    let (enter, leave): (Callback<()>, Callback<()>) = (touch(Some(slot.clone())), touch(None));
    let class = classes!(
        "slot",
        slot.kind.name(),
        lit.contains(&slot.index).then_some("lit"),
        (*current == Some(slot.index)).then_some("current")
    );
    html! {
        <mark {class} tabindex="0" title={slot.note.replace('`', "")}
            onmousemove={enter.reform(|_| ())} onfocus={enter.reform(|_| ())}
            onmouseleave={leave.reform(|_| ())} onblur={leave.reform(|_| ())}>{ text }</mark>
    }
}
