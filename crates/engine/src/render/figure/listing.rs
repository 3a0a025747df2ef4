//! The rewritten IR that a figure is about, with its slots highlighted.

use eightbyte_report::view::{Entry, Focus, Line, Query, Window};
use eightbyte_report::{Function, SlotKind};

use crate::render::html::Markup;
use crate::{Analysis, Session};

const EVERYTHING: Window = Window { first: 0, count: u32::MAX };

/// The chosen functions and the types that they name, or else all but the module's target and
/// metadata.
pub(super) fn excerpt(
    analysis: Analysis,
    chosen: Option<&[Function]>,
) -> Result<Vec<Line>, String> {
    let mut session = Session::new(analysis);
    let view = session.view(&Query { list: EVERYTHING, rows: EVERYTHING, ..Query::default() });
    if let Some(refusal) = view.refusal {
        return Err(refusal);
    }
    let lines: Vec<_> = view.rows.items.into_iter().filter_map(|row| row.after).collect();
    let Some(chosen) = chosen else { return Ok(without_trimmings(lines)) };

    let start = |entry: &Entry| {
        let focus = Focus { index: Some(entry.index), ..Focus::default() };
        session.view(&Query { focus, ..Query::default() }).rows.focus
    };
    let is_chosen = |entry: &&Entry| chosen.iter().any(|function| function.name() == entry.name);
    let mut starts: Vec<_> = view.list.items.iter().filter(is_chosen).filter_map(start).collect();
    // A variadic function's calls come after it, and lead to its line too.
    starts.dedup();
    let functions = starts.into_iter().flat_map(|start| first_function(&lines[start as usize..]));
    match functions.collect::<Vec<_>>()[..] {
        [] => Err("the module does not declare this function".to_owned()),
        ref functions => Ok(with_types(functions, &lines)),
    }
}

fn text(line: &Line) -> String {
    line.segments.iter().map(|segment| segment.text.as_str()).collect()
}

fn without_trimmings(mut lines: Vec<Line>) -> Vec<Line> {
    const TRIMMINGS: [&str; 4] = ["target ", "source_filename", "; ModuleID", "!"];
    let mut follows_text = false;
    lines.retain(|line| {
        let text = text(line);
        if TRIMMINGS.iter().any(|start| text.starts_with(start)) {
            return false;
        }
        let has_text = !text.trim().is_empty();
        std::mem::replace(&mut follows_text, has_text) || has_text
    });
    if !follows_text {
        lines.pop();
    }
    lines
}

fn first_function(rest: &[Line]) -> &[Line] {
    let is_definition = text(&rest[0]).trim_start().starts_with("define");
    let mut depth = 0;
    let ends = |line: &Line| {
        let text = text(line);
        // Outside quotes, and before any comment.
        let code = text.split('"').step_by(2).flat_map(str::chars).take_while(|&it| it != ';');
        let mut last = ' ';
        for character in code.filter(|character| !character.is_whitespace()) {
            depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
            last = character;
        }
        depth == 0 && (!is_definition || last == '}')
    };
    &rest[..rest.iter().position(ends).map_or(rest.len(), |last| last + 1)]
}

fn with_types(functions: &[&Line], module: &[Line]) -> Vec<Line> {
    let body: String = functions.iter().copied().map(text).collect();
    let is_named = |line: &&Line| {
        let text = text(line);
        let Some((name, _)) = text.split_once(" = type ") else { return false };
        let continues = |it: char| it.is_alphanumeric() || "._$-".contains(it);
        body.match_indices(name).any(|(at, _)| !body[at + name.len()..].starts_with(continues))
    };
    module.iter().filter(is_named).chain(functions.iter().copied()).cloned().collect()
}

pub(super) fn write(out: &mut Markup, lines: &[Line]) {
    let slots = || lines.iter().flat_map(|line| &line.segments).flat_map(|part| &part.slot);
    out.element("div", "listing", |out| {
        out.element("p", "heading", |out| {
            out.text_in("span", "title", "LLVM IR ");
            out.legend(|kind: SlotKind| slots().any(|slot| slot.kind == kind));
        });
        out.element("pre", "", |out| {
            for line in lines {
                out.element("span", "line", |out| {
                    for segment in &line.segments {
                        match &segment.slot {
                            Some(slot) => out.slot(slot.kind, &slot.note, &segment.text),
                            None => out.text(&segment.text),
                        }
                    }
                    out.text("\n");
                });
            }
        });
    });
}
