//! The errors, warnings and notes beneath the editors.

use eightbyte_report::Message;
use eightbyte_report::view::sheet::Pane;
use yew::prelude::*;

use crate::app::Page;
use crate::host::{Spot, to_js};
use crate::widgets::prose;

pub fn messages(page: &Page) -> Html {
    let (messages, count) = page.state.messages();
    let unlisted = (count as usize).saturating_sub(messages.len());
    html! {
        if !messages.is_empty() {
            <ul class="messages" aria-label="Messages" tabindex="0">
                { for messages.iter().map(|&(pane, it)| message(page, pane, it)) }
                if unlisted > 0 {
                    <li>{ format!("and {unlisted} more") }</li>
                }
            </ul>
        }
    }
}

fn message(page: &Page, pane: Option<Pane>, message: &Message) -> Html {
    let file = match (pane, &message.file) {
        (Some(Pane::Source), _) | (_, None) => String::new(),
        (Some(Pane::Header), _) => "prototypes:".to_owned(),
        (Some(Pane::Old), _) => "old:".to_owned(),
        (_, Some(file)) => format!("{file}:"),
    };
    let label = format!("{file}{}:{}", message.line.unwrap_or(1), message.column.unwrap_or(1));
    let place = match pane.map(|pane| Spot::of(pane, message)) {
        Some(spot) => {
            html! { <button class="place" onclick={page.call(move |host| host.reveal(to_js(&spot), true))}>{ label }</button> }
        }
        None if message.file.is_some() => html! { <span class="place">{ label }</span> },
        None => Html::default(),
    };
    html! {
        <li>
            <b class={message.severity.name()}>{ message.severity.name() }</b>
            { place }
            <span>
                { prose(&message.message) }
                if let Some(help) = &message.help {
                    <span class="help">{ prose(help) }</span>
                }
            </span>
        </li>
    }
}
