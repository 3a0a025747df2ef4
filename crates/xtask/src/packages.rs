//! The system packages that the tests use as judges.

use crate::shell::{Outcome, command, exists, output, run};

/// Each program, and the Debian package that has it.
const PROGRAMS: [(&str, &str); 8] = [
    ("clang-22", "clang-22"),
    ("llc-22", "llvm-22"),
    ("opt-14", "llvm-14"),
    ("gcc", "gcc"),
    ("g++", "g++"),
    ("chromium", "chromium"),
    ("firefox-esr", "firefox-esr"),
    ("fc-list", "fontconfig"),
];
/// The packages whose headers the tests read.
const HEADERS: &str = include_str!("../../conformance/packages/c-headers.txt");

fn is_installed(package: &str) -> bool {
    output(command("dpkg-query").args(["--show", "--showformat=${db:Status-Status}", package]))
        .is_some_and(|status| status == "installed")
}

/// Installs what is missing if this is root; otherwise says which command would.
pub fn install_references() -> Outcome {
    let programs =
        PROGRAMS.into_iter().filter(|(program, _)| !exists(program)).map(|(_, package)| package);
    let headers =
        HEADERS.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let missing: Vec<_> =
        programs.chain(headers.filter(|package| !is_installed(package))).collect();
    if missing.is_empty() {
        return Ok(());
    }
    if output(command("id").arg("-u")).as_deref() != Some("0") || !exists("apt-get") {
        return Err(format!(
            "The tests need these Debian packages. Run this, and then try again:\n\n    \
             sudo apt-get install --no-install-recommends {}\n",
            missing.join(" ")
        ));
    }
    run(command("apt-get").arg("update"))?;
    run(command("apt-get")
        .args(["install", "--yes", "--no-install-recommends"])
        .args(missing)
        .env("DEBIAN_FRONTEND", "noninteractive"))
}
