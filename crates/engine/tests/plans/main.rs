//! Plans from a file, and the target `igc`.

mod files;
mod igc;

use eightbyte_engine::Analysis;
use eightbyte_report::{Diagnostic, Request, Severity};

fn module(source: &str) -> Request {
    Request { source: source.to_owned(), name: Some("in.ll".to_owned()), ..Request::default() }
}

fn lowered(request: Request) -> String {
    let (lowering, diagnostics) = Analysis::new(request).lower();
    lowering.unwrap_or_else(|| panic!("{diagnostics:?}")).text
}

fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

/// Nothing is written, and the first error has these words.
fn assert_refused(request: Request, words: &str) -> Diagnostic {
    let (lowering, diagnostics) = Analysis::new(request).lower();
    assert!(lowering.is_none(), "`{words}` is accepted:\n{}", lowering.unwrap_or_default().text);
    let error =
        diagnostics.into_iter().find(|it| it.severity == Severity::Error).expect("an error");
    assert!(error.message.contains(words), "no `{words}` in {error:?}");
    error
}
