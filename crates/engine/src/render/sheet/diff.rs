//! Two versions: a card for each declaration that changed, with a row for each target.

use eightbyte_report::diff::{
    Cause, Change, Diff, DiffRequest, EditedLine, Status, Verdict, Version,
};
use eightbyte_report::view::sheet::{Pane, Sheet, SheetQuery, Tone};
use eightbyte_report::{Message, Request};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Markup, Outcome, assumed, screenful, target_name, with_messages};
use crate::diff::{diff, split_hunk};
use crate::render::markdown;

const CHANGES: usize = 25;

pub(super) struct Versions {
    /// Empty until there are two versions.
    diffs: Vec<Diff>,
    /// The names of the files in the two editors, unless a hunk gave both versions.
    names: [Option<String>; 2],
}

/// What became of one declaration on each target. It is unchanged where there is `None`.
struct Card<'a>(Vec<Option<&'a Change>>);

fn is_blank(request: &Request) -> bool {
    request.source.trim_start_matches('\u{feff}').trim_start().is_empty()
}

impl Versions {
    pub(super) fn new(mut request: DiffRequest) -> Self {
        // No header has such a line, so a patch is meant to stand alone, whatever is beside it.
        let is_patch = |own: &Request| own.source.lines().any(|line| line.starts_with("@@ -"));
        match (is_patch(&request.old), is_patch(&request.new)) {
            (_, true) => request.old.source.clear(),
            (true, _) => request.new.source.clear(),
            _ => {}
        }
        let sides = [&request.old, &request.new];
        let is_pair = !sides.into_iter().any(is_blank);
        let is_ready = is_pair || sides.iter().any(|own| split_hunk(&own.source).is_some());
        let names = sides.map(|own| own.name.clone().filter(|_| is_pair));
        Self { diffs: if is_ready { diff(request) } else { Vec::new() }, names }
    }

    fn pane(&self, version: Version, file: &str) -> Option<Pane> {
        let pane = if version == Version::Old { Pane::Old } else { Pane::Source };
        (self.names[version as usize].as_deref() == Some(file)).then_some(pane)
    }

    /// The gravest first.
    fn cards(&self) -> Vec<Card<'_>> {
        let (mut cards, mut positions) = (Vec::new(), FxHashMap::default());
        for (target, diff) in self.diffs.iter().enumerate() {
            let mut seen = FxHashMap::default();
            for change in &diff.functions {
                // Overloads share a name.
                let nth = *seen.entry(&change.name).and_modify(|count| *count += 1).or_insert(0);
                if change.status != Status::Unchanged {
                    let position = *positions.entry((&change.name, nth)).or_insert_with(|| {
                        cards.push(Card(vec![None; self.diffs.len()]));
                        cards.len() - 1
                    });
                    cards[position].0[target] = Some(change);
                }
            }
        }
        cards.sort_by_key(|card| card.gravest().status as u8);
        cards
    }

    /// `edits` are those that are shown already, since one edit often reaches many functions.
    fn write_card<'a>(
        &self,
        out: &mut Markup,
        card: &Card<'a>,
        edits: &mut FxHashSet<&'a [EditedLine]>,
    ) {
        let change = card.gravest();
        out.element("h2", "", |out| {
            write_status(out, change.status);
            out.text_in("code", "", change.prototype());
            change.kind.remark().into_iter().for_each(|remark| out.text_in("small", "", remark));
            let new = change.new.as_ref().map(|own| (Version::New, own));
            if let Some((version, own)) = new.or(change.old.as_ref().map(|own| (Version::Old, own)))
            {
                out.place(self.pane(version, &own.file), &own.file, Some(own.line));
            }
        });
        if let Some(old) = change.old.as_ref().filter(|old| old.prototype != change.prototype()) {
            out.element("p", "caption", |out| {
                out.text("was ");
                out.text_in("code", "", &old.prototype);
            });
        }
        self.write_moves(out, card);
        let mut causes: Vec<&Cause> = Vec::new();
        for cause in card.changes().flat_map(|own| &own.causes) {
            if causes.iter().all(|other| other.text != cause.text) {
                causes.push(cause);
            }
        }
        for (at, &cause) in causes.iter().enumerate() {
            out.prose_in("p", "cause", &format!("{}.", cause.text));
            let is_last = causes.get(at + 1).is_none_or(|next| next.edit != cause.edit);
            if is_last && edits.insert(&cause.edit) {
                self.write_edit(out, cause);
            }
        }
        self.write_ir(out, card);
    }

    fn write_moves(&self, out: &mut Markup, card: &Card<'_>) {
        let label = format!("What moved in {}", card.gravest().name);
        let is_uniform = |own: &Option<&Change>| {
            own.is_some_and(|own| own.moved.is_empty() && own.status == card.gravest().status)
        };
        match card.0[..] {
            _ if card.0.iter().all(is_uniform) => {}
            [Some(only)] => out.prose_in("p", "moved", &only.moved),
            _ => out.table(&label, &["Target", "Status", "What moved"], |out| {
                for (diff, change) in self.diffs.iter().zip(&card.0) {
                    out.element("tr", "", |out| {
                        let name = target_name(&diff.target);
                        out.element_with("th", &[("scope", "row")], |out| out.text(name));
                        let status = change.map_or(Status::Unchanged, |own| own.status);
                        out.element("td", "", |out| write_status(out, status));
                        match change.filter(|own| !own.moved.is_empty()) {
                            Some(own) => out.prose_in("td", "moved", &own.moved),
                            None => out.text_in("td", "caption", "nothing moved"),
                        }
                    });
                }
            }),
        }
    }

    fn write_edit(&self, out: &mut Markup, cause: &Cause) {
        for line in &cause.edit {
            write_line(out, line.version, &line.text, |out| {
                out.place(self.pane(line.version, &line.file), &line.file, Some(line.line));
            });
        }
    }

    fn write_ir(&self, out: &mut Markup, card: &Card<'_>) {
        let lines = |change: &Change| {
            let sides = Version::BOTH.into_iter().zip([&change.old, &change.new]);
            sides.filter_map(|(version, own)| Some((version, own.as_ref()?.ir.clone()?))).collect()
        };
        let all: Vec<Vec<_>> =
            card.0.iter().map(|own| own.map(lines).unwrap_or_default()).collect();
        if all.iter().all(Vec::is_empty) {
            return;
        }
        out.element("details", "", |out| {
            out.text_in("summary", "", "LLVM IR");
            for (diff, lines) in self.diffs.iter().zip(all).filter(|(_, own)| !own.is_empty()) {
                if self.diffs.len() > 1 {
                    out.text_in("p", "caption", target_name(&diff.target));
                }
                lines.iter().for_each(|(version, text)| write_line(out, *version, text, |_| {}));
            }
        });
    }

    fn messages(&self) -> impl Iterator<Item = (Option<Pane>, &Message)> {
        let sides = self.diffs.iter().flat_map(|own| {
            Version::BOTH.into_iter().zip([&own.old_diagnostics, &own.new_diagnostics])
        });
        sides.flat_map(move |(version, messages)| {
            let pane = move |own: &Message| self.pane(version, own.file.as_ref()?);
            messages.iter().map(move |own| (pane(own), own))
        })
    }
}

impl<'a> Card<'a> {
    fn changes(&self) -> impl Iterator<Item = &'a Change> {
        self.0.iter().copied().flatten()
    }

    fn gravest(&self) -> &'a Change {
        self.changes().min_by_key(|own| own.status as u8).expect("a card is made for a change")
    }
}

impl Outcome for Versions {
    fn write(&mut self, out: &mut Markup, query: &SheetQuery) -> Sheet {
        let Some(first) = self.diffs.first() else { return Sheet::default() };
        let query = SheetQuery { first: None, ..query.clone() };
        let (cards, left_out) = screenful(self.cards(), |own| &own.gravest().name, CHANGES, &query);
        let mut edits = FxHashSet::default();
        for card in &cards {
            out.element("div", "card", |out| self.write_card(out, card, &mut edits));
        }
        let mut print = assumed(self.diffs.iter().map(|own| (&*own.target, own.assumed.clone())));
        for limit in self.diffs.iter().flat_map(|own| &own.limits) {
            print.extend((!print.contains(limit)).then(|| limit.clone()));
        }
        out.small_print(&print);
        let verdict = self.diffs.iter().map(|own| own.verdict).max().unwrap_or_default();
        let alike = self.diffs.iter().filter(|own| own.verdict == verdict).count();
        let summary = match self.diffs.len() {
            1 => first.summary.clone(),
            all => format!("{} on {alike} of {all} targets.", verdict.title()),
        };
        Sheet {
            summary,
            tone: tone(verdict),
            language: Some(first.language),
            left_out,
            ..with_messages(self.messages())
        }
    }

    fn markdown(&mut self, link: Option<&str>) -> Option<String> {
        (!self.diffs.is_empty()).then(|| markdown::diff(&self.diffs, link))
    }
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Unchanged | Verdict::Compatible => Tone::Good,
        Verdict::Undecided => Tone::Unsure,
        Verdict::Breaking => Tone::Bad,
    }
}

fn write_status(out: &mut Markup, status: Status) {
    let tone = if status == Status::Unchanged { Tone::Plain } else { tone(status.verdict()) };
    out.text_in("span", &format!("badge {}", tone.name()), status.name());
}

fn write_line(out: &mut Markup, version: Version, text: &str, place: impl FnOnce(&mut Markup)) {
    out.element("p", if version == Version::Old { "line old" } else { "line new" }, |out| {
        out.text_in("code", "", &format!("{} {text}", version.sign()));
        place(out);
    });
}
