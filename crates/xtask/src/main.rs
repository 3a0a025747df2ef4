//! `cargo xtask`: sets up the tools, and builds, serves, tests and times Eightbyte.

mod dist;
mod modules;
mod packages;
mod shell;
mod site;
mod tools;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use shell::{Outcome, cargo, command, root, run};
use site::Build;
use tools::Tools;

const USAGE: &str = "\
cargo xtask serve [--quick] [TRUNK OPTIONS]   build the page and serve it on http://127.0.0.1:8080
cargo xtask build [--quick]                   write the static site to dist/; with --quick, unoptimised
cargo xtask test [--full]                     run every check; with --full, the slow ones at full size
cargo xtask setup                             install what the tests need, and print their environment
cargo xtask bench                             time the command, the library, the JavaScript API and the page
cargo xtask dist [--quick]                    write the site, the command and the npm package to target/release-files/";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", "--quick", ref options @ ..] => serve(Build::Quick, options),
        ["serve", ref options @ ..] => serve(Build::Release, options),
        ["build", "--quick"] => site::trunk(Build::Quick, &["build"]),
        ["build"] => site::trunk(Build::Release, &["build"]),
        ["modules"] => match std::env::var("TRUNK_PROFILE").as_deref() {
            Ok("release") => modules::update_for_site(Build::Release),
            _ => modules::update_for_site(Build::Quick),
        },
        ["test"] => test("0"),
        ["test", "--full"] => test("1"),
        ["setup"] => setup(),
        ["bench"] => bench(),
        ["dist", "--quick"] => dist(Build::Quick),
        ["dist"] => dist(Build::Release),
        _ => Err(format!("usage:\n{USAGE}")),
    };
    if let Err(failure) = &outcome {
        eprintln!("{failure}");
    }
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn npm(script: &str) -> Command {
    let mut npm = command("npm");
    npm.args(["--prefix", "web", "run", script]);
    npm
}

fn serve(build: Build, options: &[&str]) -> Outcome {
    site::trunk(build, &[&["serve", "--no-autoreload"], options].concat())
}

/// Installs the tests' judges, and gives the variables by which the tests find them.
fn test_environment() -> Outcome<[(&'static str, OsString); 2]> {
    packages::install_references()?;
    let mut tools = Tools::for_tests()?;
    // The browser tests build books with the command that the Rust tests have built.
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
    tools.prefer(root().join(target).join("conformance"));
    let wasm_rustc = Tools::for_site()?.find("rustc")?;
    Ok([("PATH", tools.path()?), ("EIGHTBYTE_WASM_RUSTC", wasm_rustc.into())])
}

fn setup() -> Outcome {
    for (name, value) in test_environment()? {
        println!("export {name}='{}'", value.to_string_lossy().replace('\'', r"'\''"));
    }
    Ok(())
}

fn test(is_full: &str) -> Outcome {
    let environment = test_environment()?;
    let run_tests =
        |mut tests: Command| run(tests.envs(environment.clone()).env("EIGHTBYTE_FULL", is_full));
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --locked --workspace --all-targets -- -D warnings"))?;
    run(&mut cargo("fmt --manifest-path fuzz/Cargo.toml --check"))?;
    run(&mut cargo("clippy --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings"))?;
    run_tests(cargo("test --locked --workspace --profile conformance"))?;
    site::trunk(Build::Release, &["build"])?;
    dist::archives(Build::Release)?;
    run(&mut npm("lint"))?;
    run_tests(npm("test"))
}

fn bench() -> Outcome {
    packages::install_references()?;
    run(&mut cargo("build --locked --release --package eightbyte"))?;
    run(&mut cargo("bench --locked --package eightbyte-conformance --bench speed"))?;
    site::trunk(Build::Release, &["build"])?;
    dist::archives(Build::Release)?;
    run(&mut npm("bench"))
}

fn dist(build: Build) -> Outcome {
    site::trunk(build, &["build"])?;
    dist::archives(build)?;
    dist::program(build)
}
