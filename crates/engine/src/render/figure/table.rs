//! A table for each function: where its values travel, on one target or on several.

use eightbyte_report::comparison::{Column, Comparison, Comparisons};
use eightbyte_report::{Answer, Sink};

use super::values;
use crate::render::markup::Markup;
use crate::render::target_name;
use crate::render::text::push_places;

pub(super) fn write_comparisons(out: &mut Markup, all: &Comparisons, sink: Sink<'_>) {
    let triples = all.targets().iter().map(|target| &target.assumptions.target);
    let titles: Vec<_> = triples.map(|triple| target_name(triple).to_owned()).collect();
    for comparison in all.iter() {
        out.element("div", "function", |out| write_comparison(out, &comparison, &titles));
        out.flush(sink);
    }
}

/// The answer has a column, and so has each of its alternatives.
pub(super) fn write_answers(out: &mut Markup, answer: &Answer) {
    let answers = || [answer].into_iter().chain(&answer.alternatives);
    let titles = answers().map(|answer| answer.label.as_deref().unwrap_or("Where"));
    let columns: Vec<_> = ["Value", "Type", "Bytes"].into_iter().chain(titles).collect();
    let shown: Vec<_> = answer.values().filter(|(_, value)| !value.is_void()).collect();
    let rows: Vec<_> = shown.iter().map(|(which, value)| value.title(*which)).collect();
    write_table(out, &columns, &rows, &|out, row, column| {
        let (which, value) = shown[row];
        match column {
            0 => out.text(&value.ty),
            1 => out.text(&value.size.to_string()),
            _ => {
                if let Some(value) = answers().nth(column - 2).and_then(|own| own.value(which)) {
                    let mut places = String::new();
                    push_places(value, &mut places);
                    out.text(&(places + " "));
                    values::write_badge(out, value.mode, value.slot);
                }
            }
        }
    });
}

/// The longer side of the table goes down the page.
fn write_comparison(out: &mut Markup, comparison: &Comparison, titles: &[String]) {
    let Comparison { prototype, values, targets, .. } = comparison;
    out.text_in("p", "prototype", prototype);
    let names: Vec<_> = values.iter().map(|value| value.title.clone()).collect();
    let targets_go_down = targets.len() >= values.len();
    let (corner, across, down) = if targets_go_down {
        ("Target", &names[..], titles)
    } else {
        ("Value", titles, &names[..])
    };
    let columns: Vec<_> = [corner].into_iter().chain(across.iter().map(String::as_str)).collect();
    if !values.is_empty() {
        write_table(out, &columns, down, &|out, row, column| match targets_go_down {
            true => write_cell(out, &targets[row], column),
            false => write_cell(out, &targets[column], row),
        });
    }
    for (target, title) in targets.iter().zip(titles) {
        if let Some(error) = &target.error {
            out.prose_in("p", "remark", &format!("No answer for {title}: {error}."));
        }
    }
}

fn write_cell(out: &mut Markup, target: &Column, value: usize) {
    match target.cells.get(value) {
        Some(cell) => {
            out.text(&format!("{} ", cell.places));
            values::write_badge(out, cell.mode, cell.slot);
        }
        None => out.text_in("span", "remark", "no answer"),
    }
}

/// `columns` starts with the one of the rows' titles, which `cell` does not count.
fn write_table(
    out: &mut Markup,
    columns: &[&str],
    rows: &[String],
    cell: &dyn Fn(&mut Markup, usize, usize),
) {
    if rows.is_empty() {
        return;
    }
    let head = |out: &mut Markup| {
        for title in columns {
            out.element_with("th", &[("scope", "col")], |out| out.prose(title));
        }
    };
    let body = |out: &mut Markup| {
        for (row, title) in rows.iter().enumerate() {
            out.element("tr", "", |out| {
                out.element_with("th", &[("scope", "row")], |out| out.text(title));
                for column in 0..columns.len() - 1 {
                    out.element("td", "", |out| cell(out, row, column));
                }
            });
        }
    };
    // It may scroll sideways, so the keyboard has to reach it.
    let scroller =
        [("class", "scroller"), ("tabindex", "0"), ("role", "group"), ("aria-label", "Table")];
    out.element_with("div", &scroller, |out| {
        out.element("table", "", |out| {
            out.element("thead", "", |out| out.element("tr", "", head));
            out.element("tbody", "", body);
        });
    });
}
