//! The fuzz targets. Each takes its input the whole way: reading, classification, placement,
//! explanation, lowering and rendering. A panic, a stack overflow or a hang is a finding, and so
//! is IR that comes out differently with marks and without.

mod input;
mod stack;

use eightbyte_engine::render::{self, figure, sheet::Review};
use eightbyte_engine::{Analysis, Depth, Session, StreamedReport};
use eightbyte_report::check::{CheckInput, CheckRequest};
use eightbyte_report::diff::DiffRequest;
use eightbyte_report::figure::FigureOptions;
use eightbyte_report::view::sheet::{Job, SheetQuery};
use eightbyte_report::view::{Query, Seek, Window};
use eightbyte_report::{File, Function, Language, Request, link};

use input::file;
pub use stack::limit_stack;

/// C or C++. The two files may include each other, and are also compared as two versions.
pub fn c(input: &[u8]) {
    let Some((first, second)) = input::read(input) else { return };
    let files = second.iter().map(|text| file("b.h", text)).collect();
    let first = Request { name: Some("a.h".to_owned()), files, ..first };
    if let Some(source) = second {
        diff(first.clone(), source);
    }
    explore(first);
}

/// IR. A second file is its header, or else a module to link, check and compare it with.
pub fn ir(input: &[u8]) {
    let Some((mut first, second)) = input::read(input) else { return };
    if let Some(second) = second {
        let is_module = second.contains('@');
        let files = vec![
            file("a.ll", &first.source),
            file(if is_module { "b.ll" } else { "b.h" }, &second),
        ];
        let inputs =
            files.iter().cloned().map(|File { name, text }| CheckInput { name, text, wasm: None });
        review(Job::Check(Box::new(CheckRequest {
            inputs: inputs.collect(),
            settings: first.clone(),
        })));
        if is_module {
            review(Job::Link(link::Request { files }));
            diff(first.clone(), second);
        } else {
            first.header = files.into_iter().nth(1);
        }
    }
    explore(Request { language: Some(Language::Llvm), ..first });
}

/// A module or a header, and plans for it. With no second file, its own plans are applied.
pub fn plan(input: &[u8]) {
    let Some((request, plans)) = input::read(input) else { return };
    let plans = plans.unwrap_or_else(|| Analysis::new(request.clone()).plans());
    explore(Request { plan: Some(file("plan.json", &plans)), ..request });
}

/// What the page makes of a link's contents: a job, as JSON.
pub fn request(input: &[u8]) {
    let Ok(job) = serde_json::from_slice(input) else { return };
    if let Job::Explain(job) = &job {
        explore(job.request.clone());
    }
    review(job);
}

/// A `.wasm` file, listed and then checked against a header.
pub fn wasm(input: &[u8]) {
    let Ok(module) = eightbyte_inspect::inspect(input) else { return };
    let module = CheckInput { name: "a.wasm".to_owned(), text: String::new(), wasm: Some(module) };
    let text = "struct P { double x, y; }; struct P f(struct P, long long); int g(int, ...);";
    let header = CheckInput { name: "a.h".to_owned(), text: text.to_owned(), wasm: None };
    review(Job::Wasm(module.clone()));
    review(Job::Check(Box::new(CheckRequest {
        inputs: vec![header, module],
        ..Default::default()
    })));
}

/// One input in every form that the command, the page and the embed show.
fn explore(request: Request) {
    let mut analysis = Analysis::new(request.clone());
    let report = analysis.report(None, Depth::Detail);
    let answers: Vec<_> = report.functions.iter().filter_map(Function::answer).collect();
    render::text(&report, false);
    render::svg(&report.assumptions, &answers);
    let mut explanation = render::markdown::Explanation::new(1);
    explanation.add(&mut analysis, None, Depth::Detail);
    explanation.finish(None);
    let options = FigureOptions { limit: Some(2), ..FigureOptions::default() };
    figure::Figure::new(&request, &options, &Analysis::new, &mut |_, _| {}).html();

    let streamed = StreamedReport::new(analysis, None, Depth::Brief);
    serde_json::to_writer(std::io::sink(), &streamed).expect("a report is JSON");
    let for_lowering = Analysis::for_lowering(request.clone());
    let texts = [for_lowering.lower_text(), for_lowering.lower()];
    let [plain, marked] = texts.map(|(lowering, _)| lowering.map(|lowering| lowering.text));
    assert_eq!(plain, marked);

    let mut session = Session::new(Analysis::new(request));
    let all = Window { first: 0, count: 200 };
    let seek = Some(Seek::After(None));
    session.view(&Query { list: all, rows: all, compare: true, seek, ..Query::default() });
    if let Some(lowering) = session.lowering() {
        render::html(session.analysis(), lowering);
    }
}

fn diff(old: Request, source: String) {
    let new = Request { source, ..old.clone() };
    review(Job::Diff(Box::new(DiffRequest { old, new, targets: Vec::new() })));
}

fn review(job: Job) {
    let mut review = Review::new(job);
    review.sheet(&SheetQuery { why: true, ..SheetQuery::default() });
    review.markdown(None);
}
