//! Unedited C++ headers from the Debian packages in `packages/cxx-headers.txt`.

use std::collections::{BTreeMap, BTreeSet};

use eightbyte_abi::Classifier;
use eightbyte_c::{Function, Unit};
use eightbyte_conformance::errors;
use eightbyte_conformance::{oracle, scale};

use crate::judge::{Case, HOME, assert_none, without_memory_types};
use crate::listing;

/// A header under `/usr/include`, then the options that its users give.
const HEADERS: &str = include_str!("libraries.txt");
/// How many of them, from the top, the quick run takes.
const QUICK: usize = 6;

fn check(line: &str) -> Vec<String> {
    let mut words = line.split(' ');
    let header = words.next().unwrap_or("");
    let flags: Vec<_> = words.chain(["-I/usr/include", "-fno-access-control"]).collect();
    let case = Case::new(format!("#include <{header}>"), HOME, &flags);
    let unit = case.read();
    let outcome = case.judge(&unit);
    let real = |path: &str| std::fs::canonicalize(path).ok();
    let own = unit.functions.iter().filter(|function| !function.system);
    let files: BTreeSet<_> = own.map(|function| function.span.file as usize).collect();
    let files: Vec<_> =
        files.into_iter().filter_map(|file| real(&unit.sources[file].name)).collect();
    let clangs =
        listing::clangs(&case, |file| real(file).is_some_and(|file| files.contains(&file)));
    let total: i64 = clangs.values().sum();
    let unshared = listing::unshared(&unit, clangs);
    let missing: i64 = unshared.values().filter(|&&count| count > 0).sum();
    let answered = total - missing - outcome.unanswered.len() as i64;
    println!(
        "{header}: {answered} of {total} answered; {} compared, {} out of a probe's reach, {} with no symbol",
        outcome.compared,
        outcome.unreached.len(),
        outcome.unmangled
    );
    if std::env::var_os("EIGHTBYTE_HEADERS").is_some() {
        let unmangled =
            unit.functions.iter().filter_map(|f| Some(f.cxx.as_ref()?.unmangled.clone()?.message));
        let notes = errors(&unit)
            .into_iter()
            .take(8)
            .chain(unmangled.take(4))
            .chain(outcome.unreached.into_iter().take(3));
        notes.for_each(|note| println!("    {note}"));
        println!("    listed by only one of us: {unshared:?}");
    }
    let mut faults = outcome.faults;
    faults.extend(changes_without_files(&case, &unit));
    if answered * 10 < total * 9 || (outcome.compared as i64) * 10 < total * 8 {
        faults.push(format!(
            "only {answered} of {total} are answered, and {} compared",
            outcome.compared
        ));
    }
    faults.iter().map(|fault| format!("{header}: {fault}")).collect()
}

/// With one of its files gone, a library is a fragment: an answer or a symbol may be withheld, but
/// must not change.
fn changes_without_files(case: &Case, whole: &Unit) -> Vec<String> {
    let expected = answers(whole);
    let own: BTreeSet<_> =
        whole.functions.iter().filter(|f| !f.system).map(|f| f.span.file).collect();
    let first_included = (0..)
        .zip(&whole.sources)
        .filter(|(_, source)| source.name.starts_with('/'))
        .skip(1)
        .take(scale(2, 4));
    let files: BTreeSet<_> =
        own.into_iter().take(scale(2, 8)).chain(first_included.map(|(file, _)| file)).collect();
    let mut found = Vec::new();
    for hidden in files.into_iter().map(|file| &whole.sources[file as usize].name) {
        for (place, (plan, symbol)) in answers(&case.read_without(hidden)) {
            let Some(whole) = expected.get(&place) else { continue };
            if plan != whole.0 || symbol.is_some() && whole.1.is_some() && symbol != whole.1 {
                found.push(format!(
                    "without {hidden}, {place:?} has {plan:?} {symbol:?}, not {whole:?}"
                ));
                break;
            }
        }
    }
    found
}

/// By file, offset and name, each answer and its symbol.
type Answers = BTreeMap<(String, u32, String), (Vec<String>, Option<String>)>;

fn answers(unit: &Unit) -> Answers {
    let mut classifier = Classifier::new(&unit.types);
    let answer = |function: &Function| {
        let (cxx, plan) =
            (function.cxx.as_ref()?, classifier.plan(function.signature.as_ref().ok()?).ok()?);
        let name = cxx.qualified.rsplit("::").next()?.to_owned() + &cxx.parameters;
        let place =
            (unit.sources[function.span.file as usize].name.clone(), function.span.end, name);
        let symbol = cxx.unmangled.is_none().then(|| function.symbol.clone());
        Some((place, (without_memory_types(&oracle::spell(&plan)), symbol)))
    };
    unit.functions.iter().filter(|function| !function.system).filter_map(answer).collect()
}

/// `EIGHTBYTE_HEADERS` names another list, in the form of `libraries.txt`, to try.
#[test]
fn libraries_match_clang() {
    let (list, count) = match std::env::var("EIGHTBYTE_HEADERS") {
        Ok(path) => (std::fs::read_to_string(path).expect("a list"), usize::MAX),
        Err(_) => (HEADERS.into(), scale(QUICK, usize::MAX)),
    };
    assert_none(&list.lines().take(count).flat_map(check).collect::<Vec<_>>());
}
