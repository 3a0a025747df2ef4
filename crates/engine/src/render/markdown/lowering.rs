//! The IR that goes with a report: what lowering takes out and what it puts in.

use eightbyte_report::view::Line;

use crate::analysis::{Analysis, Input};
use crate::listing::Listing;

/// No comment has room for more.
const MOST_FUNCTIONS: usize = 500;
const MOST_LINES: usize = 1000;

/// The lines of a `diff` block, each with its sign.
pub(super) type Lines = Vec<(char, String)>;

/// For the first of the listed functions, or of those with one name.
pub(super) fn lines(analysis: &mut Analysis, function: Option<&str>) -> Lines {
    let mut shown = analysis.chosen(function);
    shown.truncate(MOST_FUNCTIONS);
    let listed = std::mem::replace(&mut analysis.listed, shown);
    let lines = of_listed(analysis);
    analysis.listed = listed;
    lines
}

/// The rows of the listed functions that lowering changes, and their heads in any case.
fn of_listed(analysis: &Analysis) -> Lines {
    let Ok(mut listing) = Listing::of(analysis).0 else { return Vec::new() };
    let input = if let Input::Ir(input) = &analysis.input { input.module.text() } else { "" };
    listing.compare(input, true);
    let rows_of = |at: usize| {
        let span = analysis.heading(at).span;
        let [first, last] = [span.start, span.end].map(|own| listing.row_at(listing.moved(own)));
        first..last + 1
    };
    let ranges: Vec<_> = match analysis.input {
        Input::Ir(_) => analysis.listed.iter().copied().map(rows_of).collect(),
        _ => std::iter::once(0..listing.row_count()).collect(),
    };
    let text =
        |line: Line| line.segments.into_iter().map(|segment| segment.text).collect::<String>();
    let mut lines = Vec::new();
    for row in ranges.into_iter().flatten().map(|row| listing.row(input, row, &|_, _| None)) {
        let (before, after) = (row.before.map(text), row.after.map(text));
        let is_noise =
            |line: &String| line.is_empty() || line.starts_with('!') || line.starts_with("target ");
        match row.changed {
            true => lines.extend(
                [('-', before), ('+', after)]
                    .into_iter()
                    .filter_map(|(sign, line)| Some((sign, line.filter(|own| !is_noise(own))?))),
            ),
            false => lines.extend(
                after
                    .filter(|line| {
                        line.starts_with("de") || input.is_empty() && line.starts_with('%')
                    })
                    .map(|line| (' ', line)),
            ),
        }
        if lines.len() > MOST_LINES {
            break;
        }
    }
    lines
}
