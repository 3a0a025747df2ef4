//! Unedited C++ headers from the Debian packages in `packages/cxx-headers.txt`.

use eightbyte_conformance::scale;

use crate::judge::{Case, assert_none, errors};
use crate::listing;

/// A header under `/usr/include`, then the options that its users give.
const HEADERS: &str = include_str!("libraries.txt");
/// How many of them, from the top, the quick run takes.
const QUICK: usize = 6;

fn check(line: &str) -> Vec<String> {
    let mut words = line.split(' ');
    let header = words.next().unwrap_or("");
    let flags: Vec<_> = words.chain(["-I/usr/include", "-fno-access-control"]).collect();
    let case = Case::new(format!("#include <{header}>"), "x86_64-unknown-linux-gnu", &flags);
    let unit = case.read();
    let outcome = case.judge(&unit);
    let real = |path: &str| std::fs::canonicalize(path).ok();
    let own = unit.functions.iter().filter(|function| !function.system);
    let files: std::collections::BTreeSet<_> =
        own.map(|function| function.span.file as usize).collect();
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
    if answered * 10 < total * 9 || (outcome.compared as i64) * 10 < total * 8 {
        faults.push(format!(
            "only {answered} of {total} are answered, and {} compared",
            outcome.compared
        ));
    }
    faults.iter().map(|fault| format!("{header}: {fault}")).collect()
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
