//! What a session gives a screen: pictures that fit, and rows that hold both texts.

use eightbyte_conformance::Rng;
use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::variant::VARIANTS;
use eightbyte_engine::{Analysis, Depth, Session, targets};
use eightbyte_report::picture::{Drawing, frame, strip};
use eightbyte_report::view::{Line, Query, Row, Window};
use eightbyte_report::{Request, ValueRef};

fn session(source: &str) -> Session {
    Session::new(Analysis::new(Request { source: source.to_owned(), ..Request::default() }))
}

#[track_caller]
fn assert_inside(drawing: &Drawing, what: &str) {
    for shape in
        drawing.groups.iter().flat_map(|group| &group.shapes).filter(|shape| shape.tag == "rect")
    {
        let [x, y, width, height] =
            [0, 1, 2, 3].map(|at| shape.attributes[at].1.parse::<f32>().expect("a number"));
        let fits = x >= 0.0
            && y >= 0.0
            && x + width <= drawing.width + 0.5
            && y + height <= drawing.height + 0.5;
        assert!(fits, "{what}: {shape:?} leaves {} by {}", drawing.width, drawing.height);
    }
}

#[test]
fn every_random_value_is_drawn_inside_its_picture_and_ends_on_its_classes() {
    let batch = Batch::random(Rng::fixed(2), VARIANTS[0], 300);
    let mut session = session(&batch.header);
    for (index, prototype) in (0..).zip(&batch.prototypes) {
        let what = batch.excerpt(prototype);
        let detail = (index..)
            .map_while(|at| session.detail(at))
            .find(|detail| detail.name == prototype.name);
        let answer = detail.expect("it is listed").answer.expect("an answer");
        assert_inside(&frame(&answer, 338.0), &what);
        for (which, value) in answer.values().filter(|(_, value)| !value.is_void()) {
            let classes = value.eightbytes.as_deref().expect("classes");
            assert_eq!(value.steps.last().expect("a step").after, classes, "{what}");
            assert_inside(&strip(value, which, classes, 338.0), &what);
            value
                .steps
                .iter()
                .for_each(|step| assert_inside(&strip(value, which, &step.after, 482.0), &what));
        }
    }
}

fn request(source: &str, target: &str) -> Request {
    Request { source: source.to_owned(), target: Some(target.to_owned()), ..Request::default() }
}

#[test]
fn on_every_target_each_piece_is_drawn_inside_its_picture_and_has_its_place_at_the_call() {
    let source = include_str!("views/shapes.h");
    for target in targets().iter().filter(|target| target.triple != "igc") {
        let mut session = Session::new(Analysis::new(request(source, &target.triple)));
        for detail in (0..).map_while(|at| session.detail(at)) {
            let what = format!("{} on {}", detail.name, target.triple);
            let answer = detail.answer.expect(&what);
            for width in [322.0, 482.0] {
                let call = frame(&answer, width);
                assert_inside(&call, &what);
                for (which, value) in answer.values().filter(|(_, value)| !value.is_void()) {
                    let drawing = strip(value, which, &[], width);
                    assert_inside(&drawing, &what);
                    for piece in &value.pieces {
                        let place = format!("{}:", piece.place());
                        let has =
                            |own: &Drawing| own.groups.iter().any(|it| it.title.contains(&place));
                        assert!(has(&drawing), "{what}: {place} is not beneath {which:?}");
                        assert!(
                            which == ValueRef::Result || has(&call),
                            "{what}: {place} is not at the call"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn every_option_that_is_offered_is_accepted() {
    for target in targets() {
        let source =
            if target.triple == "igc" { "declare void @f()" } else { "namespace n { void f(); }" };
        let request = request(source, &target.triple);
        let view = Session::new(Analysis::new(request.clone())).view(&Query::default());
        for option in view.choices.iter().flat_map(|choice| &choice.options) {
            let options = vec![option.to_string()];
            let report =
                Analysis::new(Request { options, ..request.clone() }).report(None, Depth::Brief);
            assert_eq!(
                report.functions.len(),
                1,
                "{option} on {}: {:?}",
                target.triple,
                report.diagnostics
            );
        }
    }
}

#[test]
fn naive_ir_with_a_register_for_each_byte_is_drawn_inside_its_picture() {
    let mut session =
        session("target triple = \"x86_64-linux\"\ndeclare void @f([40 x i8] %bytes)");
    let answer = session.detail(0).expect("it is listed").answer.expect("an answer");
    let value = &answer.alternatives[0].params[0];
    assert_eq!(value.pieces.len(), 40);
    assert_inside(&strip(value, ValueRef::Param(0), &[], 338.0), "bytes");
    assert_inside(&frame(&answer.alternatives[0], 338.0), "bytes");
}

#[test]
fn compared_rows_hold_each_line_of_both_sides_once() {
    let source = include_str!("../../../web/examples/naive.ll");
    for source in [source.to_owned(), source.replace('\n', "\r\n"), source.trim_end().to_owned()] {
        let mut session = session(&source);
        let rows = session
            .view(&Query {
                compare: true,
                rows: Window { first: 0, count: 999 },
                ..Query::default()
            })
            .rows
            .items;
        let text = |line: &Line| {
            line.segments.iter().map(|segment| segment.text.as_str()).collect::<String>()
        };
        let side = |pick: fn(&Row) -> Option<&Line>| {
            rows.iter().filter_map(pick).map(text).collect::<Vec<_>>()
        };
        assert_eq!(side(|row| row.before.as_ref()), source.lines().collect::<Vec<_>>());
        assert_eq!(
            side(|row| row.after.as_ref()),
            session.lowering().expect("IR").text.lines().collect::<Vec<_>>()
        );
        let unchanged =
            rows.iter().filter(|row| !row.changed).filter_map(|row| row.before.as_ref()).map(text);
        assert!(unchanged.collect::<Vec<_>>().ends_with(
            &["  %x = extractvalue %vec3 %n, 0", "  ret float %x", "}"].map(str::to_owned)
        ));
    }
}

#[test]
fn the_listing_finds_a_function_whose_symbol_is_decorated_or_quoted() {
    for (source, target) in [
        ("void __stdcall f(int n);", "i686-pc-windows-msvc"),
        ("namespace n { void f(int); }", "x86_64-pc-windows-msvc"),
        ("void größe(int n);", "x86_64-unknown-linux-gnu"),
    ] {
        let query = Query { rows: Window { first: 0, count: 99 }, ..Query::default() };
        let rows = Session::new(Analysis::new(request(source, target))).view(&query).rows;
        let line = rows.items[rows.focus.expect(source) as usize].after.as_ref().expect("a line");
        assert!(line.segments[0].text.starts_with("declare"), "{source}");
    }
}
