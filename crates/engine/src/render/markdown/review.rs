//! Diffs and checks.

use eightbyte_report::check::{Agreement, Check, Party, Symbol};
use eightbyte_report::diff::{Change, Diff, EditedLine, Verdict, Version};
use rustc_hash::FxHashSet;

use super::comment::{Comment, Rows};
use super::escape::{code, prose};

/// `link` opens the same view in the page.
pub fn diff(diffs: &[Diff], link: Option<&str>) -> String {
    let verdict = diffs.iter().map(|own| own.verdict).max().unwrap_or_default();
    let count = diffs.iter().filter(|own| own.verdict == verdict).count();
    let mut comment = match diffs {
        [one] => Comment::new(&one.summary, link),
        _ => Comment::new(
            &format!("{} on {count} of {} targets.", verdict.title(), diffs.len()),
            link,
        ),
    };
    let mut left = diffs.len();
    for diff in diffs {
        comment.share(left, |comment| {
            if diffs.len() > 1 {
                comment.paragraph(&format!("{}: {}", code(&diff.target), prose(&diff.summary)));
            }
            changes(comment, diff);
        });
        left -= 1;
    }
    comment.finish()
}

fn changes(comment: &mut Comment, diff: &Diff) {
    let changes: Vec<_> = diff.changes().collect();
    comment.messages(diff.old_diagnostics.iter().chain(&diff.new_diagnostics));
    comment.share(2, |comment| {
        let rows = changes.iter().map(|own| vec![row(own)]);
        comment.table(&["Declaration", "Status", "What moved", "Cause"], changes.len(), rows)
    });
    comment.share(3, |comment| comment.folded_diff("The edit", &edit(&changes)));
    comment.share(2, |comment| comment.folded_diff("LLVM IR", &ir(&changes)));
    comment.small_print(&[&[format!("{}.", diff.assumed)], &diff.limits[..]].concat());
}

fn row(change: &Change) -> Vec<String> {
    let remark = change.kind.remark().map(|remark| format!(" ({remark})")).unwrap_or_default();
    let emphasis = if change.status.verdict() == Verdict::Breaking { "**" } else { "" };
    let causes: Vec<_> = change.causes.iter().map(|cause| prose(&cause.text)).collect();
    vec![
        code(change.prototype()) + &remark,
        [emphasis, change.status.name(), emphasis].concat(),
        prose(&change.moved),
        causes.join("<br>"),
    ]
}

/// Each edited line once, under the name of its file.
fn edit(changes: &[&Change]) -> Vec<(char, String)> {
    let (mut seen, mut lines) = (FxHashSet::default(), Vec::new());
    for cause in changes.iter().flat_map(|change| &change.causes) {
        let fresh: Vec<_> = cause.edit.iter().filter(|&line| seen.insert(line)).collect();
        let newest = fresh.iter().find(|own| own.version == Version::New).or(fresh.first());
        lines.extend(
            newest.map(|EditedLine { file, line, .. }| ('@', format!("@ {file}:{line} @@"))),
        );
        lines.extend(fresh.iter().map(|own| (own.version.sign(), own.text.clone())));
    }
    lines
}

fn ir(changes: &[&Change]) -> Vec<(char, String)> {
    let versions =
        changes.iter().flat_map(|own| Version::BOTH.into_iter().zip([&own.old, &own.new]));
    versions
        .filter_map(|(version, own)| Some((version.sign(), own.as_ref()?.ir.clone()?)))
        .collect()
}

/// `link` opens the same view in the page.
pub fn check(check: &Check, link: Option<&str>) -> String {
    let mut comment = Comment::new(&check.summary, link);
    let symbols: Vec<_> = check.by_gravity().collect();
    comment.messages(check.diagnostics.iter());
    comment.share(2, |comment| {
        let rows = symbols.iter().copied().map(rows);
        comment.table(&["Symbol", "Status", "Where", "Places", "Difference"], symbols.len(), rows)
    });
    comment.share(2, |comment| comment.folded_diff("Signatures", &signatures(&symbols)));
    if !check.unmatched.is_empty() {
        comment.paragraph("Prototypes with no counterpart:");
        comment.share(2, |comment| comment.list(check.unmatched.iter().map(|own| code(&own.name))));
    }
    comment.small_print(&[&[format!("{}.", check.assumed())], &check.limits[..]].concat());
    comment.finish()
}

/// The first party, and those that differ from it.
fn disputing(symbol: &Symbol) -> impl Iterator<Item = &Party> {
    let others = symbol.parties.iter().filter(|party| party.status != Agreement::Agree);
    symbol.parties.iter().take(1).chain(others)
}

fn rows(symbol: &Symbol) -> Rows {
    let emphasis = if symbol.status == Agreement::Mismatch { "**" } else { "" };
    let mut heading = [code(&symbol.name), [emphasis, symbol.status.name(), emphasis].concat()];
    let row = |party: &Party| {
        let problems: Vec<_> = party.problems.iter().map(|problem| prose(problem)).collect();
        let place = format!("{} in {}", party.role.name(), code(&party.location()));
        [
            std::mem::take(&mut heading).to_vec(),
            vec![place, prose(&party.places), problems.join("<br>")],
        ]
        .concat()
    };
    disputing(symbol).map(row).collect()
}

/// What is expected, as `-`, and what is written against it, as `+`.
fn signatures(symbols: &[&Symbol]) -> Vec<(char, String)> {
    let lines = symbols.iter().flat_map(|symbol| {
        let first = if symbol.status == Agreement::Agree { ' ' } else { '-' };
        let signs = [first].into_iter().chain(std::iter::repeat('+'));
        signs.zip(disputing(symbol).map(|party| party.signature.clone()))
    });
    lines.collect()
}
