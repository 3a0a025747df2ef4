//! The rewritten IR that a figure is about, with its slots highlighted.

use eightbyte_report::SlotKind;
use eightbyte_report::view::{Focus, Line, Query, Window};

use crate::render::html::Markup;
use crate::{Analysis, Session};

/// One function and the types that it names, or else all but the module's target and metadata.
pub(super) fn excerpt(analysis: Analysis, function: Option<&str>) -> Result<Vec<Line>, String> {
    let view = Session::new(analysis).view(&Query {
        focus: Focus { name: function.map(str::to_owned), ..Focus::default() },
        rows: Window { first: 0, count: u32::MAX },
        ..Query::default()
    });
    if let Some(refusal) = view.refusal {
        return Err(refusal);
    }
    let lines: Vec<_> = view.rows.items.into_iter().filter_map(|row| row.after).collect();
    let Some(name) = function else { return Ok(without_trimmings(lines)) };
    let is_found = view.detail.is_some_and(|detail| detail.name == name);
    match view.rows.focus.filter(|_| is_found) {
        Some(start) => Ok(function_at(&lines, start as usize)),
        None => Err(format!("the module does not declare `{name}`")),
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

fn function_at(lines: &[Line], start: usize) -> Vec<Line> {
    let rest = &lines[start..];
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
    let function = &rest[..rest.iter().position(ends).map_or(rest.len(), |last| last + 1)];

    let body: String = function.iter().map(text).collect();
    let is_named = |line: &&Line| {
        let text = text(line);
        let Some((name, _)) = text.split_once(" = type ") else { return false };
        let continues = |it: char| it.is_alphanumeric() || "._$-".contains(it);
        body.match_indices(name).any(|(at, _)| !body[at + name.len()..].starts_with(continues))
    };
    lines.iter().filter(is_named).chain(function).cloned().collect()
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
