//! A button that opens a panel. The browser's popover closes it on Escape or a click outside.

use yew::prelude::*;

/// Items that should close the panel name `id` as their `popovertarget`.
pub fn menu(id: &'static str, label: &str, panel: Html) -> Html {
    html! {
        <>
            <button class="menu-button" popovertarget={id}>{ label.to_owned() }</button>
            <div {id} class="menu" popover="auto">{ panel }</div>
        </>
    }
}

pub fn item(
    menu: &'static str,
    label: Html,
    disabled: bool,
    onclick: Callback<MouseEvent>,
) -> Html {
    html! { <button class="item" popovertarget={menu} popovertargetaction="hide" {disabled} {onclick}>{ label }</button> }
}
