//! The input's functions: a row of tabs for a few, and a searchable list for many.

use eightbyte_report::view::{Entry, Trait};
use yew::prelude::*;

use crate::app::Page;
use crate::host::{Spot, to_js};
use crate::scroller::Scroller;
use crate::state::Action;
use crate::widgets::{act, send, switch, typed};

pub const MOST_TABS: u32 = 6;
/// The height of `.entry` in the style sheet.
const ENTRY_HEIGHT: u32 = 26;

#[component]
pub fn FunctionList(page: &Page) -> Html {
    let state = &page.state;
    let dispatch = state.dispatcher();
    let Some(view) = state.view.as_ref().filter(|view| view.function_count > 1) else {
        return Html::default();
    };
    let shown = view.detail.as_ref().map(|detail| detail.index);
    let entries: Html =
        view.list.items.iter().map(|it| entry(page, it, shown == Some(it.index))).collect();
    if view.function_count <= MOST_TABS && view.list.total == view.function_count {
        return html! { <nav class="tabs" aria-label="Functions">{ entries }</nav> };
    }
    let filter = |wanted: Trait| {
        switch(
            classes!(),
            wanted.name().into(),
            state.filters.contains(&wanted),
            act(&dispatch, move || Action::Filter(wanted)),
        )
    };
    let is_apt = |it: &Trait| *it != Trait::Disputed || view.has_gcc || state.filters.contains(it);
    let oninput = send(&dispatch, Action::Search).reform(typed);
    html! {
        <nav class="list" aria-label="Functions">
            <input type="search" aria-label="Search functions" placeholder="Search functions" spellcheck="false"
                value={state.search.clone()} {oninput} />
            <div class="filters">{ for Trait::ALL.into_iter().filter(is_apt).map(filter) }</div>
            <p class="caption" role="status">{ format!("{} of {}", view.list.total, view.function_count) }</p>
            <Scroller class="entries" label="Function list" row_height={ENTRY_HEIGHT} total={view.list.total}
                first={view.list.first} reveal={view.list.focus.zip(shown)} onwindow={send(&dispatch, Action::ScrollList)}>
                { entries }
            </Scroller>
        </nav>
    }
}

fn entry(Page { state, host }: &Page, entry: &Entry, is_shown: bool) -> Html {
    let (dispatch, host, index, span) = (state.dispatcher(), host.clone(), entry.index, entry.span);
    let onclick = move |_| {
        dispatch.dispatch(Action::Show(index));
        if let Some(span) = span.filter(|span| span.file == 0) {
            host.reveal(to_js(&Spot::in_source(span)), false);
        }
    };
    let remark = if entry.failed { Some("no answer") } else { entry.kind.remark() };
    html! {
        <button key={index} class="entry" title={entry.name.clone()} aria-current={is_shown.then_some("true")} {onclick}>
            <code>{ &entry.name }</code>
            if let Some(remark) = remark {
                <small>{ remark }</small>
            }
        </button>
    }
}
