//! Clang's own list of the functions in a text, to find any that we leave out or make up.

use std::collections::{BTreeMap, HashSet};

use eightbyte_c::{Function, Kind, Unit};
use eightbyte_conformance::tools::Scratch;

use crate::judge::Case;

const FUNCTIONS: [&str; 5] = [
    "FunctionDecl",
    "CXXMethodDecl",
    "CXXConstructorDecl",
    "CXXDestructorDecl",
    "CXXConversionDecl",
];
/// Nodes under which nothing is a function of the interface.
const OPAQUE: [&str; 4] = [
    "ClassTemplateDecl",
    "ClassTemplatePartialSpecializationDecl",
    "FunctionTemplateDecl",
    "VarDecl",
];

/// How often each name is declared, with all operators under one.
pub type Names = BTreeMap<String, i64>;

fn count(names: &mut Names, name: &str, step: i64) {
    let name = if name.starts_with("operator") {
        "operator"
    } else {
        name.split('<').next().unwrap_or(name)
    };
    *names.entry(name.into()).or_default() += step;
}

/// The functions that are no templates, deleted or defaulted, in the files that `is_own` accepts.
pub fn clangs(case: &Case, is_own: impl Fn(&str) -> bool) -> Names {
    let scratch = Scratch::default();
    scratch.write("probes.h", "");
    let output = case.clang(
        &scratch,
        &["-fsyntax-only", "-Xclang", "-skip-function-bodies", "-Xclang", "-ast-dump"],
    );
    let dump = String::from_utf8_lossy(&output.stdout);
    let (mut names, mut file, mut opaque) = (Names::new(), "", usize::MAX);
    let mut seen = HashSet::new();
    let mut lines = dump.lines().peekable();
    while let Some(line) = lines.next() {
        let node = line.trim_start_matches(['|', '`', '-', ' ']);
        let (depth, head) = (line.len() - node.len(), node.split(" '").next().unwrap_or(node));
        // A place names its file only when that has changed.
        let places = head.split(['<', '>', ',', ' ']).filter_map(|word| word.split_once(':'));
        file = places.map(|place| place.0).rfind(|name| name.contains(['/', '.'])).unwrap_or(file);
        if depth > opaque {
            continue;
        }
        let kind = head.split(' ').next().unwrap_or("");
        let is_function = FUNCTIONS.contains(&kind);
        let is_instance = node.contains("_instantiation")
            || head.contains(" implicit class")
            || is_function && lines.peek().is_some_and(|next| next.contains("-TemplateArgument"));
        opaque =
            if is_function || is_instance || OPAQUE.contains(&kind) { depth } else { usize::MAX };
        let marks = node.rsplit('\'').next().unwrap_or("");
        // A friend declaration may show a whole class again.
        let is_listed = seen.insert(head.split(' ').nth(1))
            && !head.contains(" prev 0x")
            && !head.contains(" implicit ")
            && !head.contains(" consteval ")
            && !marks.contains("delete")
            && !marks.contains("default");
        if is_function && is_listed && !is_instance && is_own(file) {
            count(
                &mut names,
                head.find(" operator")
                    .map_or(head.rsplit(' ').next().unwrap_or(""), |at| &head[at + 1..]),
                1,
            );
        }
    }
    names
}

/// The names that only one of us has, or has more often: positive if that is clang.
pub fn unshared(unit: &Unit, mut clangs: Names) -> Names {
    let is_listed = |f: &&Function| !f.system && matches!(f.kind, Kind::External | Kind::Internal);
    for function in unit.functions.iter().filter(is_listed) {
        let name = function.cxx.as_ref().map_or(&function.name, |cxx| &cxx.qualified);
        let mut parts = name.split("::");
        count(
            &mut clangs,
            parts
                .clone()
                .find(|part| part.starts_with("operator"))
                .or(parts.by_ref().last())
                .unwrap_or(""),
            -1,
        );
    }
    clangs.retain(|_, count| *count != 0);
    clangs
}
