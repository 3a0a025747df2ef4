//! The system packages that the tests use as judges.

use std::collections::BTreeSet;
use std::{fs, io};

use crate::shell::{Outcome, command, exists, output, root, run};

/// Each program, and the Debian package that has it.
const PROGRAMS: [(&str, &str); 9] = [
    ("clang-22", "clang-22"),
    ("llc-22", "llvm-22"),
    ("opt-14", "llvm-14"),
    ("gcc", "gcc"),
    ("g++", "g++"),
    ("chromium", "chromium"),
    ("firefox-esr", "firefox-esr"),
    ("fc-list", "fontconfig"),
    ("sphinx-build", "python3-sphinx"),
];
/// Each file here names the packages that one topic's tests need, one to a line.
const LISTS: &str = "crates/conformance/packages";

fn listed() -> io::Result<BTreeSet<String>> {
    let mut packages = BTreeSet::new();
    for entry in fs::read_dir(root().join(LISTS))? {
        let list = fs::read_to_string(entry?.path())?;
        let lines = list.lines().filter_map(|line| line.split('#').next());
        packages.extend(lines.flat_map(str::split_whitespace).map(str::to_owned));
    }
    Ok(packages)
}

fn is_installed(package: &str) -> bool {
    output(command("dpkg-query").args(["--show", "--showformat=${db:Status-Status} ", package]))
        .is_some_and(|statuses| statuses.split(' ').any(|status| status == "installed"))
}

/// Installs what is missing if this is root; otherwise says which command would.
pub fn install_references() -> Outcome {
    let mut missing = listed().map_err(|error| format!("cannot read {LISTS}: {error}"))?;
    missing.retain(|package| !is_installed(package));
    let programs = PROGRAMS.into_iter().filter(|(program, _)| !exists(program));
    missing.extend(programs.map(|(_, package)| package.to_owned()));
    // Without conda-forge, actionlint is built from its source.
    if !["actionlint", "micromamba", "go"].into_iter().any(exists) {
        missing.insert("golang-go".to_owned());
    }
    if missing.is_empty() {
        return Ok(());
    }
    if output(command("id").arg("-u")).as_deref() != Some("0") || !exists("apt-get") {
        return Err(format!(
            "The tests need these Debian packages. Run this, and then try again:\n\n    \
             sudo apt-get install --no-install-recommends {}\n",
            Vec::from_iter(missing).join(" ")
        ));
    }
    run(command("apt-get").arg("update"))?;
    run(command("apt-get")
        .args(["install", "--yes", "--no-install-recommends"])
        .args(missing)
        .env("DEBIAN_FRONTEND", "noninteractive"))
}
