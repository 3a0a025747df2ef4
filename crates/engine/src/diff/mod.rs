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
mod instances;
mod lone;
mod module;
mod pairing;
mod pending;
mod records;
mod side;
mod symbols;
mod types;

use eightbyte_c::Function;
use eightbyte_ir::Header;
use eightbyte_report::diff::{Change, Diff, DiffRequest, Status, Verdict, Version};
use eightbyte_report::{Diagnostic, Language, Request, Severity};
use rustc_hash::FxHashSet;

pub use hunk::{Hunk, split_hunk};

use crate::analysis::{Analysis, Input};
use crate::c_input;
use crate::check::written::head_line;
use crate::check::{Listener, counted, located};
use crate::settings::refusal;
use changes::Listed;
use side::Side;

/// No output shows more functions' IR than this.
const MOST_IR: usize = 200;

const MORE_CONTEXT: &str = "give more context, as `git diff -U30` does, or both files";

/// Reads one version with [`Analysis::for_diff_with`], and its includes from wherever they are.
pub type Reader<'a> = &'a dyn Fn(Version, Request) -> Analysis;

/// One comparison for each target, of requests whose includes are among their own `files`.
pub fn diff(request: DiffRequest) -> Vec<Diff> {
    diff_with(request, &|_, request| Analysis::for_diff(request), &mut |_, _| {})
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

fn is_blank(source: &str) -> bool {
    source.trim_start_matches('\u{feff}').trim_start().is_empty()
}

fn take_hunk_apart(DiffRequest { old, new, .. }: &mut DiffRequest) -> bool {
    let given = match (is_blank(&old.source), is_blank(&new.source)) {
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
fn read_alike(mut requests: [Request; 2], read: Reader<'_>) -> [Analysis; 2] {
    let mut analyses = Version::BOTH.map(|version| {
        let settings = &mut requests[version as usize];
        read(version, Request { source: std::mem::take(&mut settings.source), ..settings.clone() })
    });
    for (version, settings) in Version::BOTH.into_iter().zip(requests) {
        let (own, other) = (&analyses[version as usize], &analyses[1 - version as usize]);
        let (language, source) = (other.assumptions.language, own.source(0).unwrap_or_default().1);
        let follows = language == Language::Cxx || language == Language::Llvm && is_blank(source);
        if follows && settings.language.is_none() && own.assumptions.language == Language::C {
            let (source, language) = (source.to_owned(), Some(language));
            analyses[version as usize] = read(version, Request { source, language, ..settings });
        }
    }
    analyses
}

fn compare(analyses: [Analysis; 2], is_hunk: bool, listen: Listener<'_>) -> Diff {
    let [old, new] = &analyses;
    let globals = [old, new].map(|own| match &own.input {
        Input::Ir(input) => input.module.variables(),
        _ => Vec::new(),
    });
    let [(old_side, before), (new_side, now)] =
        [0, 1].map(|at| Side::new(&analyses[at], &globals[at]));
    let (mut sides, mut diagnostics) = ([old_side, new_side], [before, now]);
    let is_partial = sides.iter().any(Side::is_partial);
    let functions = changes(&mut sides, is_hunk, &mut diagnostics);

    let is_whole = !is_partial && !diagnostics.iter().flatten().any(is_error);
    let least = if is_whole { Verdict::Unchanged } else { Verdict::Undecided };
    let verdict = functions.iter().map(|own| own.status.verdict()).fold(least, Verdict::max);
    let [new_diagnostics, old_diagnostics] =
        [1, 0].map(|at| located(&analyses[at], std::mem::take(&mut diagnostics[at]), listen));
    Diff {
        schema: 1,
        target: new.assumptions.target.clone(),
        language: new.assumptions.language,
        compiler: new.assumptions.compiler.clone(),
        assumed: new.assumptions.to_string(),
        verdict,
        summary: summary(verdict, is_whole, &functions),
        limits: limits(old, new, is_hunk),
        old_diagnostics,
        new_diagnostics,
        functions,
    }
}

/// Adds to `diagnostics` whatever keeps the versions from being compared.
fn changes(
    sides: &mut [Side<'_>; 2],
    is_hunk: bool,
    diagnostics: &mut [Vec<Diagnostic>; 2],
) -> Vec<Change> {
    let analyses = sides.each_ref().map(|side| side.analysis);
    let obstacle = obstacle(analyses[0], analyses[1]);
    if obstacle.is_some() || analyses.iter().any(|own| matches!(own.input, Input::Refused)) {
        diagnostics[1].extend(obstacle);
        return Vec::new();
    }
    let strays = sides.each_mut().map(|side| is_hunk.then(|| side.take_stray_members()).flatten());
    let mut listed = changes::changes(sides.each_ref(), may_hide(&sides[1], diagnostics));
    for (diagnostics, span) in diagnostics.iter_mut().zip(strays) {
        let message = "this may be a member of a type that starts above the hunk";
        diagnostics
            .extend(span.map(|span| Diagnostic::error(span, message).with_help(MORE_CONTEXT)));
    }
    if is_hunk && listed.is_empty() && strays == [None; 2] {
        diagnostics[1]
            .push(refusal("the hunk shows no whole function or type").with_help(MORE_CONTEXT));
    }
    Version::BOTH
        .into_iter()
        .for_each(|version| add_ir(&mut listed, version, analyses[version as usize]));
    listed.into_iter().map(|(change, _)| change).collect()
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

fn summary(verdict: Verdict, is_whole: bool, changes: &[Change]) -> String {
    let count = |status| changes.iter().filter(|own| own.status == status).count();
    let counts = match changes {
        [] => "no functions or types to compare".to_owned(),
        _ => counted(&Status::ALL.map(|status| (count(status), status.name()))),
    };
    let unread = if is_whole { "" } else { "; the input could not be fully read" };
    format!("{}: {counts}{unread}.", verdict.title())
}

fn limits(old: &Analysis, new: &Analysis, is_hunk: bool) -> Vec<String> {
    let [was, is] = [old, new].map(|own| &own.assumptions);
    let is_unmangled =
        |function: &Function| function.cxx.as_ref().is_some_and(|own| own.unmangled.is_some());
    let limits = [
        (is.language != Language::Llvm, "Macros and function bodies are not compared."),
        (
            is.language == Language::Llvm,
            "IR does not show what a `ptr` points to, or the members of a coerced value.",
        ),
        (
            matches!(&new.input, Input::C(unit) if unit.has_templates()),
            "A template is compared only by the layouts of the instances that the input names.",
        ),
        (is_hunk, "Only the lines of the hunk were read."),
        (
            matches!(&new.input, Input::C(unit) if unit.functions.iter().any(is_unmangled)),
            "Where a mangled name is not known, what it is made from stands for it.",
        ),
        (
            (&was.target, was.reading) != (&is.target, is.reading),
            &format!("The old version is {was}."),
        ),
    ];
    limits.into_iter().filter(|limit| limit.0).map(|limit| limit.1.to_owned()).collect()
}

fn add_ir(listed: &mut [Listed], version: Version, analysis: &Analysis) {
    let shown = listed.iter_mut().filter_map(|(change, indices)| {
        let declaration = if version == Version::Old { &mut change.old } else { &mut change.new };
        Some(((*indices)?[version as usize], declaration.as_mut()?))
    });
    let (indices, declarations): (Vec<_>, Vec<_>) = shown.take(MOST_IR).unzip();
    let lines = ir_lines(analysis, &indices).filter(|lines| lines.len() == indices.len());
    for (declaration, line) in declarations.into_iter().zip(lines.into_iter().flatten()) {
        declaration.ir = Some(line);
    }
}

fn ir_lines(analysis: &Analysis, indices: &[usize]) -> Option<Vec<String>> {
    match &analysis.input {
        Input::C(unit) if !indices.is_empty() => {
            let prototype = |&index: &usize| c_input::prototype(&unit.functions[index]);
            let prototypes: &Vec<_> = &indices.iter().filter_map(prototype).collect();
            let header = Header { types: &unit.types, prototypes };
            let text =
                eightbyte_ir::declare(&header, unit.types.target(), false, None).ok()?.lowered.text;
            Some(
                text.lines()
                    .filter(|line| line.starts_with("declare"))
                    .map(str::to_owned)
                    .collect(),
            )
        }
        Input::Ir(input) => {
            let head = |&index: &usize| {
                head_line(input.module.text(), input.module.functions()[index].span)
            };
            Some(indices.iter().map(head).collect())
        }
        _ => None,
    }
}
