//! The page's state, and every change to it.

mod lighting;

use std::rc::Rc;

use eightbyte_report::picture::Selection;
use eightbyte_report::view::sheet::{Pane, Sheet, SheetQuery, Tone};
use eightbyte_report::view::{Focus, Query, Seek, Slot, Trait, View, Window};
use eightbyte_report::{Answer, Compiler, Language, Message, SlotKind, TargetInfo};
use yew::{Reducible, UseReducerDispatcher};

use crate::host::{Draft, Event, Inputs, Notice, Queries, Shared};
use crate::settings::{Settings, Tab};

const FIRST_SCREEN: u32 = 36;
/// What the host calls the text of the plan's editor.
const PLAN_FILE: &str = "plan.json";

pub type Dispatch = UseReducerDispatcher<State>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub settings: Settings,
    pub targets: Rc<[TargetInfo]>,
    pub drafts: Rc<[Draft]>,
    /// The opened files that are not in the editor.
    pub files: Rc<[String]>,
    pub inputs: Rc<Inputs>,
    pub shared: Option<Rc<Shared>>,
    pub shows_header: bool,
    pub shows_plan: bool,
    pub notice: Option<Notice>,
    pub busy: bool,
    /// The last answer, which stays on screen until the next.
    pub view: Option<Rc<View>>,
    /// The same for the views other than Explore.
    pub sheet: Option<Rc<Sheet>>,
    /// How often "Show more" was pressed.
    more: u32,
    /// The table of targets gives reasons.
    pub why: bool,

    pub search: String,
    pub filters: Vec<Trait>,
    pub list: Window,
    pub rows: Window,
    /// What the pointer or the keyboard is on.
    pub selection: Option<Selection>,
    /// The slot that "next" and "previous" have reached, and its row.
    pub slot: Option<(Slot, u32)>,
    /// The slot under the pointer or the keyboard.
    pub touched: Option<Slot>,
    /// The function on show was reached by touching a slot, so the IR must stay where it is.
    pub is_peeking: bool,

    /// Counts the wishes for another function or slot. An answer to an earlier ticket must not
    /// undo a later wish.
    pub ticket: u32,
    /// Counts the texts that have been opened. There is nothing to ask before the first.
    pub opened: u32,
    cursor: Option<u32>,
    index: Option<u32>,
    seek: Option<Seek>,
}

pub enum Action {
    Host(Event),
    Change(Box<dyn FnOnce(&mut Settings)>),
    Tab(Tab),
    /// Chooses a target, or adds or removes it where there are several. `None` is the input's own.
    Target(Option<String>),
    /// Goes from a table of targets to one of its answers.
    Explore {
        target: String,
        function: String,
    },
    More,
    Why,
    /// Shows the function at this index.
    Show(u32),
    /// The pointer or the keyboard is on this slot, or has left one.
    Touch(Option<Slot>),
    /// Sets the variadic call, and shows it.
    Call(String),
    Search(String),
    Filter(Trait),
    HideSlots(SlotKind),
    ScrollList(Window),
    ScrollRows(Window),
    Select(Option<Selection>),
    NextSlot,
    PreviousSlot,
    ToggleHeader,
    TogglePlan,
    Dismiss,
}

fn toggle<T: PartialEq>(set: &mut Vec<T>, item: T) {
    match set.iter().position(|other| *other == item) {
        Some(index) => drop(set.remove(index)),
        None => set.push(item),
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        state.apply(action);
        Rc::new(state)
    }
}

impl State {
    fn apply(&mut self, action: Action) {
        let slot = self.slot.as_ref().map(|(slot, _)| slot.index);
        match action {
            Action::Host(event) => self.hear(event),
            Action::Change(change) => change(&mut self.settings),
            Action::Call(call) => {
                self.wish(None, None);
                (self.settings.call, self.settings.function, self.index) = (call, None, None);
            }
            Action::Tab(tab) => self.enter(tab),
            Action::Target(triple) if self.settings.view.takes_several_targets() => {
                self.toggle_target(triple)
            }
            Action::Target(triple) => self.retarget(triple),
            Action::Explore { target, function } => {
                self.enter(Tab::Explore);
                (self.settings.target, self.settings.function) = (Some(target), Some(function));
                self.index = None;
            }
            Action::More => self.more += 1,
            Action::Why => self.why = !self.why,
            Action::Show(index) => self.show(index),
            Action::Touch(slot) => self.touch(slot),
            Action::Search(search) => self.search = search,
            Action::Filter(wanted) => toggle(&mut self.filters, wanted),
            Action::HideSlots(kind) => toggle(&mut self.settings.hidden, kind),
            Action::ScrollList(window) => self.list = window,
            Action::ScrollRows(window) => self.rows = window,
            Action::Select(selection) => self.selection = selection,
            Action::NextSlot => self.wish(None, Some(Seek::After(slot))),
            Action::PreviousSlot => self.wish(None, Some(Seek::Before(slot))),
            Action::ToggleHeader => self.shows_header = !self.shows_header,
            Action::TogglePlan => {
                (self.shows_plan, self.settings.ignores_plan) = (!self.shows_plan, self.shows_plan)
            }
            Action::Dismiss => self.notice = None,
        }
    }

    fn enter(&mut self, tab: Tab) {
        if tab != self.settings.view {
            self.settings.enter(tab);
            self.wish(None, None);
            (self.sheet, self.search, self.more) = Default::default();
        }
    }

    /// What was picked for one processor is dropped for another, which would refuse it.
    fn retarget(&mut self, triple: Option<String>) {
        let processor = |triple: &str| triple.split('-').next().map(str::to_owned);
        let view = self.view.clone().filter(|view| {
            triple
                .as_deref()
                .is_some_and(|new| processor(new) != processor(&view.assumptions.target))
        });
        if let Some(view) = view {
            let machine = view.choices.iter().filter(|it| it.options[0].starts_with("-m"));
            machine.for_each(|choice| self.settings.choose(&choice.options, ""));
            self.settings.compiler = Compiler::Clang;
        }
        if self.settings.targets.len() < 2 {
            self.settings.targets.clear();
        }
        self.settings.target = triple;
    }

    fn toggle_target(&mut self, triple: Option<String>) {
        let mut targets = self.chosen_targets();
        match triple {
            Some(triple) => toggle(&mut targets, triple),
            None => targets.clear(),
        }
        if targets.is_empty() && self.automatic_target().is_none() {
            return;
        }
        if targets.len() < 2 {
            self.settings.target = targets.first().cloned();
        }
        self.settings.targets = targets;
    }

    /// What to call the choice of no target, where the input may name its own.
    pub fn automatic_target(&self) -> Option<&'static str> {
        match self.settings.view {
            Tab::Check => Some("The files' own"),
            _ => (self.language() == Language::Llvm).then_some("Module's own"),
        }
    }

    pub fn chosen_targets(&self) -> Vec<String> {
        let Settings { view, target, targets, .. } = &self.settings;
        if view.takes_several_targets() && !targets.is_empty() {
            return targets.clone();
        }
        let default = self.targets.first().filter(|_| self.automatic_target().is_none());
        target.clone().or_else(|| Some(default?.triple.to_string())).into_iter().collect()
    }

    fn show(&mut self, index: u32) {
        self.wish(None, None);
        (self.index, self.settings.function) = (Some(index), None);
    }

    /// Another function's slot brings that function up, so that there is something to light.
    fn touch(&mut self, slot: Option<Slot>) {
        if let Some(function) =
            slot.as_ref().and_then(|slot| slot.function).filter(|&it| Some(it) != self.index)
        {
            self.show(function);
            self.is_peeking = true;
        }
        self.selection = slot.as_ref().and_then(|slot| self.selection_of(slot));
        self.touched = slot;
    }

    fn wish(&mut self, cursor: Option<u32>, seek: Option<Seek>) {
        (self.cursor, self.seek) = (cursor, seek);
        self.ticket += 1;
        self.is_peeking = false;
        if seek.is_none() {
            (self.slot, self.touched, self.selection) = (None, None, None);
        }
    }

    fn hear(&mut self, event: Event) {
        match event {
            Event::Targets(targets) => self.targets = targets.into(),
            Event::View(view, ticket) => self.receive(*view, ticket),
            Event::Sheet(sheet, ticket) if ticket == self.ticket => self.sheet = Some(sheet.into()),
            Event::Sheet(..) => {}
            Event::Busy(busy) => self.busy = busy,
            Event::Cursor(_) | Event::Hover(_) if self.settings.view != Tab::Explore => {}
            Event::Cursor(offset) => self.wish(Some(offset), None),
            Event::Hover(offset) => {
                self.selection = offset.and_then(|offset| self.selection_at(offset))
            }
            Event::Opened(opened) => {
                self.wish(None, None);
                self.shows_plan = opened.has_plan && !opened.settings.ignores_plan;
                (self.sheet, self.more) = Default::default();
                (self.settings, self.shows_header) = (opened.settings, opened.has_header);
                (self.index, self.search, self.filters) = Default::default();
                self.opened += 1;
            }
            Event::Files(files) => self.files = files.into(),
            Event::Inputs(inputs) => self.inputs = inputs.into(),
            Event::Shared(shared) => self.shared = shared.map(Rc::new),
            Event::Drafts(drafts) => self.drafts = drafts.into(),
            Event::Notice(notice) => self.notice = Some(notice),
        }
    }

    fn receive(&mut self, view: View, ticket: u32) {
        let view = Rc::new(view);
        self.view = Some(Rc::clone(&view));
        if ticket != self.ticket {
            return;
        }
        (self.cursor, self.seek) = (None, None);
        if let Some(detail) = &view.detail {
            (self.index, self.settings.function) = (Some(detail.index), Some(detail.name.clone()));
        }
        if view.found.is_some() {
            (self.slot, self.touched) = (view.found.clone(), None);
        }
        if let Some(slot) = view.found.as_ref().map(|(slot, _)| slot).or(self.touched.as_ref()) {
            self.selection = self.selection_of(slot);
        }
    }

    pub fn queries(&self) -> Queries {
        let is_explore = self.settings.view == Tab::Explore;
        let first = self.settings.function.clone().filter(|_| !is_explore);
        let sheet =
            SheetQuery { search: self.search.clone(), first, more: self.more, why: self.why };
        Queries { view: self.query(), sheet }
    }

    fn query(&self) -> Query {
        Query {
            focus: Focus {
                cursor: self.cursor,
                name: self.settings.function.clone(),
                index: self.index,
            },
            search: self.search.clone(),
            filters: self.filters.clone(),
            // Tabs have no scroller to say how many they want.
            list: Window { count: self.list.count.max(FIRST_SCREEN), ..self.list },
            compare: self.settings.compare,
            rows: Window { count: self.rows.count.max(FIRST_SCREEN), ..self.rows },
            hidden: self.settings.hidden.clone(),
            seek: self.seek,
        }
    }

    pub fn language(&self) -> Language {
        let explored = self.view.as_ref().map(|view| view.assumptions.language);
        self.sheet.as_ref().map_or(explored, |sheet| sheet.language).unwrap_or(Language::C)
    }

    /// Explore's answer, while that is the view on show.
    pub fn explored(&self) -> Option<&View> {
        self.view.as_deref().filter(|_| self.settings.view == Tab::Explore)
    }

    /// Whether there is rewritten or linked IR to save.
    pub fn has_ir(&self) -> bool {
        match (self.settings.view, &self.sheet) {
            (Tab::Link, Some(sheet)) => sheet.tone == Tone::Good,
            _ => self.explored().is_some_and(|view| view.refusal.is_none()),
        }
    }

    /// The first messages, each with the editor that holds its place, and how many there are.
    pub fn messages(&self) -> (Vec<(Option<Pane>, &Message)>, u32) {
        let pane = |message: &Message| match message.span.map(|span| span.file) {
            _ if self.shows_plan && message.file.as_deref() == Some(PLAN_FILE) => Some(Pane::Plan),
            Some(0) => Some(Pane::Source),
            Some(1) if self.language() == Language::Llvm => Some(Pane::Header),
            _ => None,
        };
        match (self.explored(), &self.sheet) {
            (Some(view), _) => {
                (view.messages.iter().map(|it| (pane(it), it)).collect(), view.message_count)
            }
            (None, Some(sheet)) => {
                (sheet.messages.iter().map(|(pane, it)| (*pane, it)).collect(), sheet.message_count)
            }
            (None, None) => (Vec::new(), 0),
        }
    }

    pub fn answer(&self) -> Option<&Answer> {
        self.explored()?.detail.as_ref()?.answer.as_ref().ok()
    }
}

#[cfg(test)]
mod tests {
    use eightbyte_engine::{Analysis, Session};
    use eightbyte_report::Request;

    use super::*;

    const SOURCE: &str =
        "struct P { double x; int y; };\nvoid first(int n);\nvoid second(struct P p);";

    fn answer_to(state: &State) -> Action {
        let mut session = Session::new(Analysis::new(Request {
            source: SOURCE.to_owned(),
            ..Request::default()
        }));
        Action::Host(Event::View(Box::new(session.view(&state.query())), state.ticket))
    }

    fn offset(text: &str) -> u32 {
        SOURCE.find(text).expect("the text is in the source") as u32
    }

    #[test]
    fn a_late_answer_does_not_undo_a_newer_wish() {
        let mut state = State::default();
        let late = answer_to(&state);
        state.apply(Action::Host(Event::Cursor(offset("second"))));
        state.apply(late);
        state.apply(answer_to(&state));
        assert_eq!(state.settings.function.as_deref(), Some("second"));
    }

    #[test]
    fn another_processor_drops_the_options_that_were_picked_for_this_one() {
        let mut state = State::default();
        state.settings.options = "-D'A=b  c' -mavx".to_owned();
        state.apply(answer_to(&state));
        state.apply(Action::Target(Some("x86_64-apple-macosx".to_owned())));
        assert_eq!(state.settings.options, "-D'A=b  c' -mavx");
        state.apply(Action::Target(Some("arm64-apple-macosx".to_owned())));
        assert_eq!(state.settings.options, "-D'A=b  c'");
    }

    #[test]
    fn diff_takes_over_the_targets_only_if_they_were_chosen() {
        let mut state = State::default();
        state.apply(Action::Tab(Tab::Targets));
        state.apply(Action::Tab(Tab::Diff));
        assert!(state.settings.targets.is_empty());
        state.apply(Action::Tab(Tab::Targets));
        state.apply(Action::Target(Some("s390x-linux-gnu".to_owned())));
        state.apply(Action::Tab(Tab::Diff));
        assert_eq!(state.chosen_targets().len(), 9);
    }

    #[test]
    fn hovering_over_a_member_lights_it_and_its_parameter() {
        let mut state = State::default();
        state.apply(Action::Show(1));
        state.apply(answer_to(&state));
        state.apply(Action::Host(Event::Hover(Some(offset("y;")))));
        let lit: Vec<_> = state.lit_spans().into_iter().map(|span| &SOURCE[span.range()]).collect();
        assert_eq!(lit, ["struct P p", "y"]);
    }
}
