//! The Share button, which copies a link, and its panel with the two ways to embed the view.

use yew::prelude::*;

use crate::app::Page;
use crate::host::Host;

pub fn share(page: &Page) -> Html {
    let snippet = |title: &'static str, rows: &'static str, text: &String| {
        let (own, what) = (text.clone(), title.to_ascii_lowercase());
        let label = format!("Copy the {what}");
        html! {
            <>
                <p class="heading">
                    { title }
                    <button class="quiet" aria-label={label} onclick={page.call(move |host| host.copy(&what, &own))}>{ "Copy" }</button>
                </p>
                <textarea readonly=true {rows} aria-label={title} value={text.clone()} />
            </>
        }
    };
    let contents = match page.state.shared.as_deref() {
        None => html! { <p class="caption">{ "There is no link to this yet." }</p> },
        Some(shared) => html! {
            <>
                { snippet("Link", "2", &shared.link) }
                <p class="caption">{ "Your text is in the part after #, which no server is sent." }</p>
                if let Some(snippets) = &shared.snippets {
                    { snippet("Element", "6", &snippets.element) }
                    <p class="caption">{ "For documentation. It stays readable without JavaScript." }</p>
                    { snippet("Iframe", "3", &snippets.iframe) }
                    <p class="caption">{ "For a site that allows no scripts of your own." }</p>
                } else {
                    <p class="caption">{ "Explore and Targets can also be embedded." }</p>
                }
            </>
        },
    };
    html! {
        <>
            <button popovertarget="share" popovertargetaction="show" onclick={page.call(Host::share)}>{ "Share" }</button>
            <div id="share" class="menu" popover="auto" role="dialog" aria-label="Share">{ contents }</div>
        </>
    }
}
