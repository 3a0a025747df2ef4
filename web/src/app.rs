//! The page's frame, and the effects that keep the host in step with the state.

use eightbyte_report::Message;
use eightbyte_report::view::Focus;
use eightbyte_report::view::sheet::Pane;
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::decode::from_js;
use crate::examples;
use crate::function_list::FunctionList;
use crate::function_view::FunctionView;
use crate::host::{Event, Host, Notice, Opened, Problem, Spot, to_js};
use crate::ir_view::IrView;
use crate::settings::Tab;
use crate::sheet_view::SheetView;
use crate::source_pane::SourcePane;
use crate::state::{Action, State};
use crate::toolbar::Toolbar;
use crate::widgets::act;

const BRIEF_NOTICE_MS: u32 = 4000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub host: Host,
}

/// What most views need.
#[derive(Properties, PartialEq, Clone)]
pub struct Page {
    pub state: UseReducerHandle<State>,
    pub host: Host,
}

#[component]
pub fn App(Props { host }: &Props) -> Html {
    let state = use_reducer_eq(State::default);
    use_host(host, &state);
    use_editor_marks(host, &state);
    let is_narrow = use_media("(max-width: 540px)");
    let dispatch = state.dispatcher();
    use_effect_with(state.notice.clone(), {
        let dispatch = dispatch.clone();
        move |notice| {
            let brief = notice.as_ref().filter(|notice| !notice.lasting);
            let timeout = brief
                .map(|_| Timeout::new(BRIEF_NOTICE_MS, move || dispatch.dispatch(Action::Dismiss)));
            move || drop(timeout)
        }
    });

    let page = Page { state: state.clone(), host: host.clone() };
    let is_explore = state.settings.view == Tab::Explore;
    let is_waiting = if is_explore { state.view.is_none() } else { state.sheet.is_none() };
    html! {
        <>
            <Toolbar ..page.clone() />
            <main class={(!is_explore).then_some("two-panes")} aria-busy={state.busy.to_string()}>
                <SourcePane ..page.clone() />
                { splitter("vertical", "Width of the input", "38") }
                <section class="explore" aria-label="Where the values travel">
                    if state.busy || is_waiting {
                        <progress aria-label="Working" />
                    }
                    if let Some(view) = state.explored() {
                        <FunctionList ..page.clone() />
                        <FunctionView
                            detail={view.detail.clone()}
                            assumptions={view.assumptions.clone()}
                            is_planned={state.shows_plan}
                            selection={state.selection}
                            {is_narrow}
                            dispatch={dispatch.clone()}
                        />
                    } else {
                        <SheetView ..page.clone() />
                    }
                </section>
                if is_explore {
                    { splitter("horizontal", "Height above the IR", "70") }
                    <IrView ..page />
                }
            </main>
            <aside class="notices" aria-label="Notices">
                <div role="status">
                    if let Some(notice) = &state.notice {
                        <p class={classes!("notice", notice.lasting.then_some("lasting"))}>
                            { &notice.text }
                            <button onclick={act(&dispatch, || Action::Dismiss)}>{ "Dismiss" }</button>
                        </p>
                    }
                </div>
            </aside>
        </>
    }
}

/// `host/splitter.ts` moves it.
fn splitter(orientation: &'static str, label: &'static str, percent: &'static str) -> Html {
    html! {
        <div class="splitter" role="separator" tabindex="0" aria-orientation={orientation} aria-label={label}
            aria-valuenow={percent} />
    }
}

#[hook]
fn use_host(host: &Host, state: &UseReducerHandle<State>) {
    let dispatch = state.dispatcher();
    use_effect_with(host.clone(), move |host| {
        let emit = Closure::<dyn Fn(JsValue)>::new(move |event| {
            let hear = |event| dispatch.dispatch(Action::Host(event));
            // Only stored settings can fail to parse.
            hear(from_js(event).unwrap_or_else(|| {
                hear(Event::Opened(Opened::default()));
                let text =
                    "The settings in this link are damaged, so the defaults are used.".to_owned();
                Event::Notice(Notice { text, lasting: true })
            }));
        });
        host.listen(emit.into_js_value(), examples::all().next().map_or("", |it| it.texts[0].1));
    });
    use_effect_with((host.clone(), state.settings.work()), |(host, work)| {
        host.set_work(to_js(work))
    });
    use_effect_with((host.clone(), state.settings.clone()), |(host, settings)| {
        host.set_settings(to_js(settings))
    });
    // An answer settles the focus, which is no reason to ask again. A new wish has a new ticket.
    let query = state.queries();
    let mut rest = query.clone();
    (rest.view.focus, rest.view.seek) = (Focus::default(), None);
    use_effect_with((host.clone(), rest, state.ticket), move |(host, _, ticket)| {
        if *ticket > 0 {
            host.ask(to_js(&query), *ticket);
        }
    });
}

#[hook]
fn use_editor_marks(host: &Host, state: &State) {
    let problem = |(pane, message): (Option<Pane>, &Message)| {
        let help = message.help.as_ref().map_or(String::new(), |help| format!("\n{help}"));
        let (spot, severity) = (Spot::of(pane?, message), message.severity);
        Some(Problem { spot, severity, message: message.message.clone() + &help })
    };
    let problems: Vec<_> = state.messages().0.into_iter().filter_map(problem).collect();
    use_effect_with((host.clone(), problems, state.opened), |(host, problems, _)| {
        host.set_problems(to_js(problems))
    });
    use_effect_with((host.clone(), state.language()), |(host, language)| {
        host.set_language(to_js(language))
    });
    use_effect_with((host.clone(), state.lit_spans()), |(host, spans)| host.light(to_js(spans)));
}

#[hook]
fn use_media(query: &'static str) -> bool {
    let list = use_memo(query, |query| gloo::utils::window().match_media(query).ok().flatten());
    let update = use_force_update();
    use_effect_with(query, {
        let list = (*list).clone();
        move |_| {
            let listener = list
                .map(|list| EventListener::new(&list, "change", move |_| update.force_update()));
            move || drop(listener)
        }
    });
    list.as_ref().as_ref().is_some_and(web_sys::MediaQueryList::matches)
}
