//! `cargo xtask`: sets up the tools, and builds, serves, tests and times Eightbyte.

mod packages;
mod shell;
mod site;

use std::process::ExitCode;

use shell::{Outcome, command, run};

const USAGE: &str = "\
cargo xtask serve [TRUNK OPTIONS]   build the page and serve it on http://127.0.0.1:8080
cargo xtask build                   write the static site to dist/
cargo xtask test [--full]           run every check; with --full, the random runs at full size
cargo xtask bench                   time the command, the library, the JavaScript API and the page
cargo xtask dist                    write the site and the command to target/release-files/";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", ref options @ ..] => {
            site::trunk(&[&["serve", "--no-autoreload"], options].concat())
        }
        ["build"] => site::trunk(&["build"]),
        ["test"] => test(false),
        ["test", "--full"] => test(true),
        ["bench"] => bench(),
        ["dist"] => dist(),
        _ => Err(format!("usage:\n{USAGE}")),
    };
    if let Err(failure) = &outcome {
        eprintln!("{failure}");
    }
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn npm(script: &str) -> Outcome {
    run(command("npm").args(["--prefix", "web", "run", script]))
}

fn cargo(arguments: &str) -> std::process::Command {
    let mut cargo = command("cargo");
    cargo.args(arguments.split(' '));
    cargo
}

fn test(full: bool) -> Outcome {
    packages::install_references()?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --locked --workspace --all-targets -- -D warnings"))?;
    let size = if full { "1" } else { "0" };
    run(cargo("test --locked --workspace --profile conformance").env("EIGHTBYTE_FULL", size))?;
    site::trunk(&["build"])?;
    npm("lint")?;
    npm("test")
}

fn bench() -> Outcome {
    packages::install_references()?;
    run(&mut cargo("build --locked --release --package eightbyte"))?;
    run(&mut cargo("bench --locked --package eightbyte-conformance --bench speed"))?;
    site::trunk(&["build"])?;
    npm("bench")
}

fn dist() -> Outcome {
    site::trunk(&["build"])?;
    run(&mut cargo(
        "install --locked --force --no-track --path crates/cli --root target/release-files",
    ))?;
    run(command("tar").args(["-czf", "target/release-files/site.tar.gz", "-C", "dist", "."]))
}
