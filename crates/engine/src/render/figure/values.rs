//! A function's values as pictures and sentences, and its registers and stack at the call.

use eightbyte_report::figure::{FigureOptions, FigureView};
use eightbyte_report::picture::{Drawing, badge, draw, frame, number, still_strip};
use eightbyte_report::{Answer, Function, Mode, SlotKind, Value, ValueRef};

use super::table;
use crate::render::markup::Markup;

/// Without a script, a picture cannot be drawn again to fit. So it is drawn at its own width and at
/// this one, and the style sheet shows one.
const NARROW: f32 = 322.0;
const STRIP: f32 = 482.0;
const FRAME: f32 = 520.0;

/// Whether any view needs answers in detail.
pub(super) fn are_shown(options: &FigureOptions) -> bool {
    shows_each_value(options) || options.shows(FigureView::Registers)
}

fn shows_each_value(options: &FigureOptions) -> bool {
    options.shows(FigureView::Picture) || options.shows(FigureView::Why)
}

pub(super) fn write(out: &mut Markup, function: &Function, options: &FigureOptions) {
    out.element("div", "function", |out| {
        write_heading(out, function);
        let Some(answer) = function.answer() else { return };
        if options.shows(FigureView::Table) {
            table::write_answers(out, answer);
        }
        write_answer(out, answer, None, options);
        for alternative in answer.alternatives.iter().filter(|_| are_shown(options)) {
            out.prose_in("p", "alternative", alternative.label.as_deref().unwrap_or_default());
            write_answer(out, alternative, Some(answer), options);
        }
    });
}

/// The prototype, or the name and why there is no answer.
fn write_heading(out: &mut Markup, function: &Function) {
    match function {
        Function::Failed { name, error } => {
            out.text_in("p", "prototype", name);
            out.prose_in("p", "remark", &format!("No answer: {error}."));
        }
        Function::Answered(answer) => out.element("p", "prototype", |out| {
            out.text(&answer.prototype);
            for remark in answer.kind.remark().into_iter().chain(answer.convention.as_deref()) {
                out.text_in("span", "remark", &format!(" ({remark})"));
            }
        }),
    }
}

fn write_notes(out: &mut Markup, answer: &Answer) {
    if let Some(ty) = &answer.wasm_type {
        out.prose_in("p", "remark", &format!("Its WebAssembly type is `{ty}`."));
    }
    answer.notes.iter().for_each(|note| out.prose_in("p", "remark", note));
}

/// Of an alternative, only the values that travel otherwise than in `main`.
fn write_answer(out: &mut Markup, answer: &Answer, main: Option<&Answer>, options: &FigureOptions) {
    for (which, value) in answer.values().filter(|_| shows_each_value(options)) {
        let in_main = main.and_then(|main| main.value(which));
        if !value.is_void() && !in_main.is_some_and(|other| other.travels_as(value)) {
            out.element("div", "value", |out| write_value(out, which, value, options));
        }
    }
    if options.shows(FigureView::Registers) {
        out.element("div", "call", |out| {
            out.text_in("p", "heading", "At the call");
            write_picture(out, "The registers and the stack", FRAME, |width| frame(answer, width));
        });
    }
    write_notes(out, answer);
}

fn write_value(out: &mut Markup, which: ValueRef, value: &Value, options: &FigureOptions) {
    let title = value.title(which);
    out.element("p", "heading", |out| {
        out.text_in("b", "mono", &title);
        out.text_in("span", "mono", &format!(" {} ", value.ty));
        out.text_in("span", "remark", &format!("{} B, align {} ", value.size, value.align));
        write_badge(out, value.mode, value.slot);
    });
    if options.shows(FigureView::Picture) {
        let label = format!("The bytes of {title}: {}", value.places());
        write_picture(out, &label, STRIP, |width| still_strip(value, which, width));
    }
    if options.shows(FigureView::Why) {
        out.element("div", "why", |out| write_why(out, value));
    }
}

pub(super) fn write_badge(out: &mut Markup, mode: Mode, slot: Option<SlotKind>) {
    if let Some((label, colour)) = badge(mode, slot) {
        out.text_in("span", &format!("badge {colour}"), label);
    }
}

fn write_why(out: &mut Markup, value: &Value) {
    out.prose_in("p", "", &value.why);
    if let Some(advice) = &value.advice {
        out.element("p", "advice", |out| {
            out.text_in("b", "", "Advice ");
            out.prose(advice);
        });
    }
    if value.steps.is_empty() {
        return;
    }
    out.element("details", "", |out| {
        out.text_in("summary", "", "Step by step");
        out.element("ol", "", |out| {
            for step in &value.steps {
                out.element("li", "", |out| {
                    out.prose(&format!("{} ", step.text));
                    out.text_in("cite", "", &step.rule);
                });
            }
        });
    });
}

fn write_picture(out: &mut Markup, label: &str, wide: f32, drawing: impl Fn(f32) -> Drawing) {
    for (class, width) in [("wide", wide), ("narrow", NARROW)] {
        let drawing = drawing(width);
        let (width, height) = (number(drawing.width), number(drawing.height));
        let attributes = [
            ("class", &*format!("picture {class}")),
            ("role", "img"),
            ("aria-label", label),
            ("width", &width),
            ("height", &height),
            ("viewBox", &format!("0 0 {width} {height}")),
        ];
        out.element_with("svg", &attributes, |out| draw(out.raw(), &drawing));
    }
}
