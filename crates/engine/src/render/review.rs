//! Diffs and checks for the terminal.

use anstyle::{AnsiColor, Style};
use eightbyte_report::check::{Agreement, Check, Symbol};
use eightbyte_report::diff::{Cause, Change, Diff, Verdict, Version};
use rustc_hash::FxHashSet;

use super::terminal::{BOLD, DIM, ERROR, PLAIN, Writer};

const GOOD: Style = AnsiColor::Green.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Unchanged | Verdict::Compatible => GOOD,
        Verdict::Undecided => DOUBTFUL,
        Verdict::Breaking => ERROR,
    }
}

fn agreement_style(agreement: Agreement) -> Style {
    match agreement {
        Agreement::Agree => GOOD,
        Agreement::Undecided => DOUBTFUL,
        Agreement::Mismatch => ERROR,
    }
}

/// For each target: what changed, the gravest first, then the verdict.
pub fn diff(diffs: &[Diff], coloured: bool) -> String {
    let mut writer = Writer::new(coloured);
    for (index, diff) in diffs.iter().enumerate() {
        writer.out += if index == 0 { "" } else { "\n" };
        writer.line(0, DIM, &format!("{}.", diff.assumed));
        // One edit to a struct may be the cause for a thousand functions.
        let mut shown = FxHashSet::default();
        for change in diff.changes() {
            writer.out.push('\n');
            writer.change(change);
            for cause in &change.causes {
                writer.line(2, PLAIN, &format!("{}.", cause.text));
                if shown.insert(&cause.edit) {
                    writer.edit(cause);
                }
            }
        }
        writer.verdict(verdict_style(diff.verdict), &diff.summary, &diff.limits);
    }
    writer.out
}

/// Each symbol, with its parties where they differ, then the verdict.
pub fn check(check: &Check, coloured: bool) -> String {
    let mut writer = Writer::new(coloured);
    writer.line(0, DIM, &format!("{}.", check.assumed()));
    let mut was_long = true;
    for symbol in check.by_gravity() {
        let is_long = symbol.status != Agreement::Agree;
        writer.out += if is_long || was_long { "\n" } else { "" };
        writer.symbol(symbol);
        was_long = is_long;
    }
    if !check.unmatched.is_empty() {
        writer.out.push('\n');
        writer.line(0, BOLD, "Prototypes with no counterpart:");
    }
    for own in &check.unmatched {
        writer.styled(PLAIN, &format!("  {}", own.name));
        writer.line(2, DIM, &format!("{}:{}", own.file, own.line));
    }
    writer.verdict(agreement_style(check.verdict), &check.summary, &check.limits);
    writer.out
}

impl Writer {
    fn verdict(&mut self, style: Style, summary: &str, limits: &[String]) {
        self.out.push('\n');
        self.line(0, style.bold(), summary);
        limits.iter().for_each(|limit| self.line(0, DIM, limit));
    }

    fn change(&mut self, change: &Change) {
        self.styled(verdict_style(change.status.verdict()).bold(), change.status.name());
        self.styled(BOLD, &format!("  {}", change.prototype()));
        change.kind.remark().iter().for_each(|remark| self.styled(DIM, &format!("  ({remark})")));
        if let Some(own) = change.new.as_ref().or(change.old.as_ref()) {
            self.styled(DIM, &format!("  {}:{}", own.file, own.line));
        }
        self.out.push('\n');
        if !change.moved.is_empty() {
            self.line(2, BOLD, &change.moved);
        }
    }

    fn edit(&mut self, cause: &Cause) {
        for own in &cause.edit {
            let style = if own.version == Version::Old { ERROR } else { GOOD };
            self.pad(4);
            self.styled(style, &format!("{} {}", own.version.sign(), own.text));
            self.line(2, DIM, &format!("{}:{}", own.file, own.line));
        }
    }

    fn symbol(&mut self, symbol: &Symbol) {
        self.styled(agreement_style(symbol.status).bold(), symbol.status.name());
        self.styled(BOLD, &format!("  {}", symbol.name));
        if symbol.status == Agreement::Agree {
            return self.line(2, DIM, &symbol.parties[0].places);
        }
        self.out.push('\n');
        for party in &symbol.parties {
            self.styled(PLAIN, &format!("  {:11}  {}", party.role.name(), party.signature));
            self.line(2, DIM, &party.location());
            if !party.places.is_empty() {
                self.line(15, BOLD, &party.places);
            }
            for problem in &party.problems {
                self.line(15, agreement_style(party.status), &format!("{problem}."));
            }
        }
    }
}
