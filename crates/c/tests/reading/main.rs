//! What the reader makes of small inputs. Clang judges the layouts in `crates/conformance`; these
//! tests hold what clang has no answer for: fragments, messages, places and limits.

mod calls;
mod cxx;
mod doubt;
mod errors;
mod fragments;
mod includes;
mod limits;
mod listing;
mod short_cuts;

use eightbyte_abi::{Target, TypeId};
use eightbyte_c::{Files, Function, Options, Source, Unit, read_cxx, read_source};
use eightbyte_report::Severity;

/// Files by path.
struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn read(&self, path: &str) -> Option<String> {
        self.0.iter().find(|file| file.0 == path).map(|file| file.1.into())
    }
}

fn unit_with(text: &str, options: &Options, files: &[(&str, &str)]) -> Unit {
    let read = if options.standard.is_cxx() { read_cxx } else { read_source };
    read(
        Source { name: "src/main.h".into(), text: text.into() },
        &Target::default(),
        options,
        &Folder(files),
    )
}

fn unit(text: &str) -> Unit {
    unit_with(text, &Options::default(), &[])
}

/// `name(4,8)0` for the sizes of the parameters and the result, or `name!` if unanswerable.
fn describe(unit: &Unit, function: &Function) -> String {
    let Ok(signature) = &function.signature else { return format!("{}!", function.name) };
    let size = |&ty: &TypeId| unit.types.size(ty).to_string();
    let params: Vec<_> =
        signature.params.iter().map(size).chain(signature.variadic.then(|| "..".into())).collect();
    format!("{}({}){}", function.name, params.join(","), size(&signature.result))
}

fn summary(unit: &Unit) -> String {
    let own = unit.functions.iter().filter(|function| !function.system);
    own.map(|function| describe(unit, function)).collect::<Vec<_>>().join(" ")
}

/// How `unit` differs from the functions and the diagnostics expected. A diagnostic is written as
/// `E`, `W` or `N` for its severity, a space, and a part of its message or help.
fn mismatch(unit: &Unit, functions: &str, diagnostics: &[&str]) -> Option<String> {
    let found: Vec<_> = unit
        .diagnostics
        .iter()
        .map(|diagnostic| {
            let letter = format!("{:?}", diagnostic.severity).remove(0);
            format!(
                "{letter} {} | {}",
                diagnostic.message,
                diagnostic.help.as_deref().unwrap_or("")
            )
        })
        .collect();
    let fits = |(found, wanted): (&String, &&str)| {
        found[..2] == wanted[..2] && found.contains(&wanted[2..])
    };
    let same = summary(unit) == functions
        && found.len() == diagnostics.len()
        && found.iter().zip(diagnostics).all(fits);
    assert_sound(unit);
    (!same).then(|| {
        format!(
            "{}\n  gives {:?} {found:?}\n  not   {functions:?} {diagnostics:?}",
            unit.sources[0].text,
            summary(unit)
        )
    })
}

/// What holds for every input: places are real, answers are whole, and a failure has its error.
fn assert_sound(unit: &Unit) {
    let functions = unit.functions.iter();
    let places = functions
        .clone()
        .flat_map(|f| f.params.iter().map(|param| param.span).chain([f.span, f.result_span]));
    for span in places.chain(unit.diagnostics.iter().filter_map(|diagnostic| diagnostic.span)) {
        assert!(
            unit.sources[span.file as usize].text.get(span.range()).is_some(),
            "{span:?} in {}",
            unit.sources[0].text
        );
    }
    let has_error =
        unit.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    for function in functions {
        match &function.signature {
            Ok(signature) => {
                assert_eq!(signature.params.len(), function.params.len());
                assert!(signature.params.iter().all(|&ty| unit.types.layout(ty).is_ok()));
            }
            Err(_) => assert!(has_error || function.system, "{}", unit.sources[0].text),
        }
    }
}

type Case<'a> = (&'a str, &'a str, &'a [&'a str]);

fn check_with(prelude: &str, options: &Options, files: &[(&str, &str)], cases: &[Case]) {
    let failures: Vec<_> = cases
        .iter()
        .filter_map(|(text, functions, diagnostics)| {
            let mut unit = unit_with(&format!("{prelude}{text}"), options, files);
            unit.diagnostics.retain(|diagnostic| {
                diagnostic
                    .span
                    .is_none_or(|span| span.file != 0 || span.start as usize >= prelude.len())
            });
            mismatch(&unit, functions, diagnostics)
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn check(cases: &[Case]) {
    check_with("", &Options::default(), &[], cases);
}
