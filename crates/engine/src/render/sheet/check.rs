//! Several files: a card for each symbol, with a row for each place where its signature is written.

use eightbyte_report::check::{Agreement, Check, CheckRequest, Party, Symbol};
use eightbyte_report::view::sheet::{Pane, Sheet, SheetQuery, Tone};
use rustc_hash::FxHashSet;

use super::{Markup, Outcome, count, screenful, with_messages};
use crate::check::check;
use crate::render::markdown;

const SYMBOLS: usize = 25;
const MOST_PARTIES: usize = 20;
const UNMATCHED: usize = 200;

pub(super) struct Parties {
    /// `None` until there is a file.
    check: Option<Check>,
    names: FxHashSet<String>,
}

impl Parties {
    pub(super) fn new(request: CheckRequest) -> Self {
        let names: FxHashSet<_> = request.inputs.iter().map(|own| own.name.clone()).collect();
        Self { check: (!names.is_empty()).then(|| check(request)), names }
    }

    fn pane(&self, file: &str) -> Option<Pane> {
        self.names.contains(file).then_some(Pane::Input)
    }

    fn write_card(&self, out: &mut Markup, symbol: &Symbol) {
        out.element("h2", "", |out| {
            out.text_in(
                "span",
                &format!("badge {}", tone(symbol.status).name()),
                symbol.status.name(),
            );
            out.text_in("code", "", &symbol.name);
        });
        // The first party is the measure, and those that differ from it matter most.
        let (agreeing, differing): (Vec<_>, Vec<_>) =
            symbol.parties.iter().skip(1).partition(|own| own.status == Agreement::Agree);
        let parties = symbol.parties.first().into_iter().chain(differing).chain(agreeing);
        for party in parties.take(MOST_PARTIES) {
            let class = format!("party {}", tone(party.status).name());
            out.element("div", &class, |out| self.write_party(out, party));
        }
        if let Some(rest @ 1..) = symbol.parties.len().checked_sub(MOST_PARTIES) {
            out.text_in("p", "caption", &format!("And {rest} more."));
        }
    }

    fn write_party(&self, out: &mut Markup, party: &Party) {
        out.element("p", "role", |out| {
            out.text(&format!("{} ", party.role.name()));
            out.place(self.pane(&party.file), &party.file, party.line);
        });
        out.element("div", "", |out| {
            out.text_in("p", "mono", &party.signature);
            if party.places != party.signature {
                out.text_in("p", "mono travels", &party.places);
            }
            party.problems.iter().for_each(|problem| out.prose_in("p", "problem", problem));
        });
    }

    fn write_unmatched(&self, out: &mut Markup, check: &Check, query: &SheetQuery) -> u32 {
        let (shown, left_out) = screenful(&check.unmatched, |own| &own.name, UNMATCHED, query);
        if !shown.is_empty() {
            out.element("div", "card", |out| {
                let title = count(check.unmatched.len(), "prototype") + " with no counterpart";
                out.text_in("h2", "", &title);
                out.element("ul", "names", |out| {
                    shown.iter().for_each(|own| out.text_in("li", "mono", &own.name));
                });
            });
        }
        left_out
    }
}

impl Outcome for Parties {
    fn write(&mut self, out: &mut Markup, query: &SheetQuery) -> Sheet {
        let Some(check) = &self.check else { return Sheet::default() };
        let query = SheetQuery { first: None, ..query.clone() };
        let (shown, left_out) = screenful(check.by_gravity(), |own| &own.name, SYMBOLS, &query);
        shown.iter().for_each(|own| out.element("div", "card", |out| self.write_card(out, own)));
        let left_out = left_out + self.write_unmatched(out, check, &query);
        out.small_print(&[&[format!("{}.", check.assumed())], &check.limits[..]].concat());
        let messages = check.diagnostics.iter();
        Sheet {
            summary: check.summary.clone(),
            tone: tone(check.verdict),
            left_out,
            ..with_messages(
                messages.map(|own| (own.file.as_ref().and_then(|it| self.pane(it)), own)),
            )
        }
    }

    fn markdown(&mut self, link: Option<&str>) -> Option<String> {
        self.check.as_ref().map(|check| markdown::check(check, link))
    }
}

fn tone(agreement: Agreement) -> Tone {
    match agreement {
        Agreement::Agree => Tone::Good,
        Agreement::Undecided => Tone::Unsure,
        Agreement::Mismatch => Tone::Bad,
    }
}
