//! Compares two versions of an interface: would a binary that was built against the old one still
//! work with the new one?
//!
//! ```
//! use eightbyte_engine::diff::diff;
//! use eightbyte_report::Request;
//! use eightbyte_report::diff::{DiffRequest, Verdict};
//!
//! let version = |text: &str| Request { source: text.to_owned(), ..Request::default() };
//! let old = version("struct P { float x; }; void f(struct P p, int n);");
//! let new = version("struct P { int x; }; void f(struct P p, int n);");
//! let diffs = diff(DiffRequest { old, new, targets: Vec::new() });
//! assert_eq!(diffs[0].verdict, Verdict::Breaking);
//! assert_eq!(diffs[0].functions[0].moved, "`p`: xmm0 → rdi, so `n`: rdi → rsi");
//! ```

mod calls;
mod causes;
mod changes;
mod edits;
mod graph;
mod hunk;
mod module;
mod pairing;
mod records;
mod side;
mod types;

use eightbyte_ir::Header;
use eightbyte_report::diff::{Diff, DiffRequest, Status, Verdict, Version};
use eightbyte_report::{Diagnostic, Language, Request, Severity};
use rustc_hash::FxHashSet;

pub use hunk::{Hunk, split_hunk};

use crate::analysis::{Analysis, Input};
use crate::c_input;
use crate::check::written::head_line;
use crate::check::{Listener, counted, located};
use crate::describe::Depth;
use crate::settings::refusal;
use changes::Listed;
use side::Side;

/// No output shows more functions' IR than this.
const MOST_IR: usize = 200;

const MORE_CONTEXT: &str = "give more context, as `git diff -U30` does, or both files";

/// Reads one version, with its includes from wherever they are.
pub type Reader<'a> = &'a dyn Fn(Version, Request) -> Analysis;

/// One comparison for each target, of requests whose includes are among their own `files`.
pub fn diff(request: DiffRequest) -> Vec<Diff> {
    diff_with(request, &|_, request| Analysis::new(request), &mut |_, _| {})
}

/// Like [`diff`]. `listen` hears of each version in turn, the new one first.
pub fn diff_with(mut request: DiffRequest, read: Reader<'_>, listen: Listener<'_>) -> Vec<Diff> {
    let is_hunk = take_hunk_apart(&mut request);
    let DiffRequest { old, new, targets } = request;
    let versions = std::iter::repeat_n([old, new], targets.len().max(1)).enumerate();
    let compared = versions.map(|(index, mut requests)| {
        for request in &mut requests {
            request.target = targets.get(index).cloned().or(request.target.take());
        }
        compare(read_alike(requests, read), is_hunk, listen)
    });
    compared.collect()
}

fn is_blank(request: &Request) -> bool {
    request.source.trim_start_matches('\u{feff}').trim_start().is_empty()
}

fn take_hunk_apart(DiffRequest { old, new, .. }: &mut DiffRequest) -> bool {
    let given = match (is_blank(old), is_blank(new)) {
        (true, false) => &*new,
        (false, true) => &*old,
        _ => return false,
    };
    let Some(hunk) = split_hunk(&given.source) else { return false };
    let given = Request { name: hunk.name.or(given.name.clone()), ..given.clone() };
    (*old, *new) =
        (Request { source: hunk.old, ..given.clone() }, Request { source: hunk.new, ..given });
    true
}

/// A version that reads as C is C++ if the other one is, as when a struct gains a destructor.
fn read_alike(requests: [Request; 2], read: Reader<'_>) -> [Analysis; 2] {
    let mut analyses = Version::BOTH.map(|own| read(own, requests[own as usize].clone()));
    for (version, request) in Version::BOTH.into_iter().zip(requests) {
        let (own, other) = (version as usize, 1 - version as usize);
        let language = analyses[other].assumptions.language;
        let follows = language == Language::Cxx || language == Language::Llvm && is_blank(&request);
        if follows
            && request.language.is_none()
            && analyses[own].assumptions.language == Language::C
        {
            analyses[own] = read(version, Request { language: Some(language), ..request });
        }
    }
    analyses
}

fn compare(mut analyses: [Analysis; 2], is_hunk: bool, listen: Listener<'_>) -> Diff {
    let answers = analyses.each_mut().map(|own| own.answers(&own.listed.clone(), Depth::Brief));
    let mut diagnostics = [0, 1]
        .map(|at| analyses[at].diagnostics_with(analyses[at].answer_diagnostics(&answers[at])));
    let [old, new] = &analyses;
    let obstacle = obstacle(old, new);
    let [old_answers, new_answers] = answers;
    let mut sides = [Side::new(old, old_answers), Side::new(new, new_answers)];
    let strays = sides.each_mut().map(|side| is_hunk.then(|| side.take_stray_members()).flatten());
    let mut listed = match (&old.input, &new.input, &obstacle) {
        (Input::Refused, ..) | (_, Input::Refused, _) | (.., Some(_)) => Vec::new(),
        _ => changes::changes(sides.each_ref(), may_hide(&sides[1], &diagnostics)),
    };
    add_ir(&mut listed, &analyses);
    diagnostics[1].extend(obstacle);
    for (diagnostics, span) in diagnostics.iter_mut().zip(strays) {
        let error = |span| {
            Diagnostic::error(span, "this may be a member of a type that starts above the hunk")
        };
        diagnostics.extend(span.map(|span| error(span).with_help(MORE_CONTEXT)));
    }
    if is_hunk && listed.is_empty() && strays == [None; 2] {
        diagnostics[1]
            .push(refusal("the hunk shows no whole function or type").with_help(MORE_CONTEXT));
    }
    let is_whole =
        !sides.iter().any(Side::is_partial) && !diagnostics.iter().flatten().any(is_error);
    let functions: Vec<_> = listed.into_iter().map(|(change, _)| change).collect();
    let least = if is_whole { Verdict::Unchanged } else { Verdict::Undecided };
    let verdict = functions.iter().map(|own| own.status.verdict()).fold(least, Verdict::max);
    let counts = Status::ALL
        .map(|status| (functions.iter().filter(|own| own.status == status).count(), status.name()));
    let [new_diagnostics, old_diagnostics] =
        [1, 0].map(|at| located(&analyses[at], std::mem::take(&mut diagnostics[at]), listen));
    Diff {
        schema: 1,
        target: new.assumptions.target.clone(),
        language: new.assumptions.language,
        compiler: new.assumptions.compiler.clone(),
        assumed: new.assumptions.to_string(),
        verdict,
        summary: summary(verdict, is_whole, &counted(&counts)),
        limits: limits(old, new, is_hunk),
        old_diagnostics,
        new_diagnostics,
        functions,
    }
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity == Severity::Error
}

fn obstacle(old: &Analysis, new: &Analysis) -> Option<Diagnostic> {
    let [was, is] = [old, new].map(|own| own.assumptions.language);
    let message = format!("the old version is {} and the new one is {}", was.title(), is.title());
    let help = "`check` holds a module against a header";
    ((was == Language::Llvm) != (is == Language::Llvm)).then(|| refusal(message).with_help(help))
}

/// Whether a declaration that the new version lacks could lie in a part that only it fails to read.
fn may_hide(new: &Side<'_>, [before, now]: &[Vec<Diagnostic>; 2]) -> bool {
    let known: FxHashSet<_> = before.iter().map(|own| &own.message).collect();
    let hides =
        |own: &&Diagnostic| is_error(own) || own.severity == Severity::Warning && new.is_partial();
    now.iter().filter(hides).any(|own| !known.contains(&own.message))
}

fn summary(verdict: Verdict, is_whole: bool, counts: &str) -> String {
    let counts = if counts.is_empty() { "no functions or types to compare" } else { counts };
    let lead = verdict.title();
    format!(
        "{lead}: {counts}{}.",
        if is_whole { "" } else { "; the input could not be fully read" }
    )
}

fn limits(old: &Analysis, new: &Analysis, is_hunk: bool) -> Vec<String> {
    let [was, is] = [old, new].map(|own| &own.assumptions);
    let mut limits = vec![match is.language {
        Language::Llvm => "IR does not show what a `ptr` points to, or the members of a coerced value. Globals are not compared.".to_owned(),
        _ => "Macros and function bodies are not compared.".to_owned(),
    }];
    limits.extend(is_hunk.then(|| "Only the lines of the hunk were read.".to_owned()));
    if (&was.target, was.reading) != (&is.target, is.reading) {
        limits.push(format!("The old version is {was}."));
    }
    limits
}

fn add_ir(listed: &mut [Listed], analyses: &[Analysis; 2]) {
    let shown = listed.iter_mut().filter_map(|(change, indices)| Some(((*indices)?, change)));
    for (indices, change) in shown.take(MOST_IR) {
        for (at, declaration) in [&mut change.old, &mut change.new].into_iter().enumerate() {
            declaration.iter_mut().for_each(|own| own.ir = ir_line(&analyses[at], indices[at]));
        }
    }
}

fn ir_line(analysis: &Analysis, index: usize) -> Option<String> {
    match &analysis.input {
        Input::C(unit) => {
            let prototypes = &[c_input::prototype(unit, &unit.functions[index])?];
            let header = Header { types: &unit.types, prototypes };
            let text =
                eightbyte_ir::declare(&header, unit.types.target(), false, None).ok()?.lowered.text;
            text.lines().find(|line| line.starts_with("declare")).map(str::to_owned)
        }
        Input::Ir(input) => {
            Some(head_line(input.module.text(), input.module.functions()[index].span))
        }
        Input::Refused => None,
    }
}
