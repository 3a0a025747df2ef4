//! The rewritten IR that a figure is about, with its slots highlighted.

use std::ops::Range;

use eightbyte_report::Sink;
use rustc_hash::FxHashSet;

use crate::Analysis;
use crate::listing::{Listing, leading_name};
use crate::render::markup::Markup;

/// Writes `only` these functions and the types that they name, or else all but the module's target
/// and metadata. The error says why there is no IR.
pub(super) fn write(
    out: &mut Markup,
    analysis: &Analysis,
    only: Option<&[usize]>,
    sink: Sink<'_>,
) -> Result<(), String> {
    let listing = Listing::of(analysis).0?;
    let lines = match only {
        Some(functions) => excerpt(&listing, listing.starts(analysis, functions))?,
        None => without_trimmings(&listing),
    };
    if lines.is_empty() {
        return Ok(());
    }
    let marks = |line: u32| &listing.lowering.marks[listing.marks_in(listing.range(line))];
    let mut kinds = FxHashSet::default();
    kinds.extend(lines.iter().flat_map(|&line| marks(line)).map(|mark| mark.kind));
    out.element("div", "listing", |out| {
        out.element("p", "heading", |out| {
            out.text_in("span", "title", "LLVM IR ");
            out.legend(|kind| kinds.contains(&kind));
        });
        out.element("pre", "", |out| {
            for &line in &lines {
                out.element("span", "line", |out| {
                    let text = &listing.lowering.text;
                    out.marked(analysis, text, listing.range(line), marks(line), sink);
                    out.text("\n");
                });
                out.flush(sink);
            }
        });
    });
    Ok(())
}

fn text(listing: &Listing, line: u32) -> &str {
    &listing.lowering.text[listing.range(line)]
}

fn without_trimmings(listing: &Listing) -> Vec<u32> {
    const TRIMMINGS: [&str; 4] = ["target ", "source_filename", "; ModuleID", "!"];
    let mut follows_text = false;
    let is_kept = |&line: &u32| {
        let text = text(listing, line);
        let has_text = !text.trim().is_empty();
        !TRIMMINGS.iter().any(|start| text.starts_with(start))
            && (std::mem::replace(&mut follows_text, has_text) || has_text)
    };
    let mut lines: Vec<_> = (0..listing.row_count()).filter(is_kept).collect();
    if !follows_text {
        lines.pop();
    }
    lines
}

/// The functions that start at these lines, after the types that they name.
fn excerpt(listing: &Listing, mut starts: Vec<u32>) -> Result<Vec<u32>, String> {
    // A variadic function's calls come after it, and lead to its line too.
    starts.dedup();
    let functions: Vec<_> = starts.into_iter().flat_map(|start| function(listing, start)).collect();
    if functions.is_empty() {
        return Err("the module does not declare this function".to_owned());
    }
    let names: FxHashSet<_> = (functions.iter().map(|&line| text(listing, line)))
        .flat_map(|line| line.match_indices('%').map(|(at, _)| leading_name(&line[at + 1..])))
        .collect();
    let is_named = |&line: &u32| {
        let definition = text(listing, line).split_once(" = type ");
        definition
            .and_then(|own| own.0.trim().strip_prefix('%'))
            .is_some_and(|it| names.contains(it))
    };
    Ok((0..listing.row_count()).filter(is_named).chain(functions).collect())
}

/// The lines of the function that starts at `first`.
fn function(listing: &Listing, first: u32) -> Range<u32> {
    let is_definition = text(listing, first).trim_start().starts_with("define");
    let mut depth = 0;
    let ends = |&line: &u32| {
        // Outside quotes, and before any comment.
        let code = text(listing, line).split('"').step_by(2).flat_map(str::chars);
        let mut last = ' ';
        for character in code.take_while(|&it| it != ';').filter(|it| !it.is_whitespace()) {
            depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
            last = character;
        }
        depth == 0 && (!is_definition || last == '}')
    };
    first..(first..listing.row_count()).find(ends).map_or(listing.row_count(), |last| last + 1)
}
