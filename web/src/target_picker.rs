//! Chooses a target or several: from the list, by searching it, or by typing any triple.

use std::rc::Rc;

use eightbyte_report::TargetInfo;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::state::{Action, Dispatch};
use crate::widgets::typed;

/// Each heading, with how the triples beneath it start. The last takes the rest.
const FAMILIES: [(&str, &[&str]); 6] = [
    ("x86-64", &["x86_64"]),
    ("AArch64 and Arm", &["aarch64", "arm"]),
    ("x86", &["i686"]),
    ("RISC-V and LoongArch", &["riscv", "loongarch"]),
    ("WebAssembly", &["wasm"]),
    ("Others", &[""]),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub targets: Rc<[TargetInfo]>,
    pub chosen: Vec<String>,
    /// A click adds or removes a target, and the list stays open.
    pub takes_several: bool,
    /// What no choice is called, where the input has a target of its own.
    pub automatic: Option<&'static str>,
    pub dispatch: Dispatch,
}

fn family(triple: &str) -> Option<&'static str> {
    let has = |starts: &[&str]| starts.iter().any(|start| triple.starts_with(start));
    FAMILIES.iter().find(|(_, starts)| has(starts)).map(|(heading, _)| *heading)
}

fn matches(target: &TargetInfo, search: &str) -> bool {
    let text = format!("{} {}", target.name, target.triple).to_ascii_lowercase();
    search.to_ascii_lowercase().split_ascii_whitespace().all(|word| text.contains(word))
}

/// What Enter chooses: a triple as it is typed, or else the first match.
fn entered(targets: &[TargetInfo], search: &str) -> Option<String> {
    let first = targets.iter().find(|target| matches(target, search));
    let first = first.filter(|_| search.matches('-').count() < 2);
    (!search.is_empty()).then(|| first.map_or(search, |target| &target.triple).to_owned())
}

#[component]
pub fn TargetPicker(props: &Props) -> Html {
    let Props { targets, chosen, takes_several, automatic, .. } = props;
    let (text, panel) = (use_state_eq(String::new), use_node_ref());
    let search = text.trim();
    let pick = {
        let (text, panel, dispatch) = (text.clone(), panel.clone(), props.dispatch.clone());
        let stays_open = *takes_several;
        Callback::from(move |triple: Option<String>| {
            dispatch.dispatch(Action::Target(triple));
            text.set(String::new());
            panel.cast::<HtmlElement>().filter(|_| !stays_open).map(|panel| panel.hide_popover());
        })
    };
    let item = |triple: Option<&str>, name: &str| {
        let is_on = triple.map_or(chosen.is_empty(), |triple| chosen.iter().any(|it| it == triple));
        let own = triple.map(str::to_owned);
        html! {
            <button key={triple.unwrap_or_default()} class="item" aria-pressed={is_on.to_string()}
                onclick={pick.reform(move |_| own.clone())}>
                { name.to_owned() }{ " " }<code>{ triple.map(str::to_owned) }</code>
            </button>
        }
    };
    let group = |(heading, _): (&'static str, _)| {
        let is_here = |it: &&TargetInfo| family(&it.triple) == Some(heading) && matches(it, search);
        let members: Vec<_> = targets.iter().filter(is_here).collect();
        html! {
            if !members.is_empty() {
                <div role="group" aria-label={heading}>
                    <p class="caption">{ heading }</p>
                    <>{ for members.iter().map(|it| item(Some(&it.triple), &it.name)) }</>
                </div>
            }
        }
    };
    let listed = |triple: &str| targets.iter().find(|target| target.triple == triple);
    let entered = entered(targets, search);
    let typed_now = entered.iter().filter(|triple| !chosen.contains(triple));
    let unlisted = chosen.iter().chain(typed_now).filter(|triple| listed(triple).is_none());
    let unlisted: Vec<_> = unlisted.map(|triple| item(Some(triple), "As typed")).collect();
    let onkeydown = {
        let pick = pick.clone();
        move |event: KeyboardEvent| {
            if event.key() == "Enter" && entered.is_some() {
                // Else the key would go on to press the button that gets the focus back.
                event.prevent_default();
                pick.emit(entered.clone());
            }
        }
    };
    let oninput = {
        let text = text.clone();
        move |event| text.set(typed(event))
    };
    let label = match &chosen[..] {
        [] => automatic.unwrap_or("Target").to_owned(),
        [one] => listed(one).map_or(&**one, |target| &target.name).to_owned(),
        several => format!("{} targets", several.len()),
    };
    html! {
        <>
            <button class="menu-button target" popovertarget="targets" aria-label={format!("Target: {label}")}>
                <span>{ label }</span>
            </button>
            <div ref={panel} id="targets" class={classes!("menu", takes_several.then_some("several"))} popover="auto">
                <input type="text" aria-label="Search targets, or type a triple" placeholder="Search, or type any triple"
                    autofocus=true spellcheck="false" autocapitalize="off" autocomplete="off"
                    value={(*text).clone()} {oninput} {onkeydown} />
                { automatic.filter(|_| search.is_empty()).map(|name| item(None, name)) }
                <>{ for unlisted }</>
                <div class="families">{ for FAMILIES.map(group) }</div>
            </div>
        </>
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn enter_takes_a_triple_as_typed_and_a_search_as_its_first_match() {
        let targets = eightbyte_engine::targets();
        for (typed, chosen) in [
            ("mac aarch", Some("arm64-apple-macosx")),
            ("x86-64 win", Some("x86_64-pc-windows-msvc")),
            ("armv7-unknown-linux-gnueabi", Some("armv7-unknown-linux-gnueabi")),
            ("x86_64-w64-mingw32", Some("x86_64-w64-mingw32")),
            ("mips", Some("mips")),
            ("", None),
        ] {
            assert_eq!(super::entered(&targets, typed).as_deref(), chosen);
        }
    }
}
