//! Finds the programs that building and testing need, and installs the missing ones in the cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::shell::{Outcome, cache, command, exists, find_in, output, path, root, run};

pub const WASM: &str = "wasm32-unknown-unknown";
/// The first version for which conda-forge has a WebAssembly standard library.
const CONDA_RUST: &str = "1.96.0";
const BINARYEN: &str = "binaryen@121.0.0";
const MDBOOK: &str = "0.5.2";
const ACTIONLINT: &str = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.7";

/// A search path on which some set of programs is found.
pub struct Tools {
    folders: Vec<PathBuf>,
}

impl Tools {
    /// Rust with its WebAssembly target, Trunk, wasm-opt and wasm-bindgen.
    pub fn for_site() -> Outcome<Self> {
        if !exists("node") {
            return Err("The page needs Node.js 20 or later.".to_owned());
        }
        let mut tools = Self { folders: path() };
        tools.add_wasm_rust()?;
        tools.add_trunk_and_wasm_opt()?;
        tools.add_wasm_bindgen()?;
        Ok(tools)
    }

    /// The judges that Debian does not have: mdBook and actionlint.
    pub fn for_tests() -> Outcome<Self> {
        let mut tools = Self { folders: path() };
        if exists("micromamba") && (tools.lacks("mdbook") || tools.lacks("actionlint")) {
            let packages = [&*format!("mdbook={MDBOOK}"), "actionlint"];
            tools.folders.push(conda("mdbook-actionlint", "bin/mdbook", &packages)?);
        }
        if tools.lacks("mdbook") {
            let arguments = ["mdbook", "--debug", "--version", MDBOOK];
            tools.folders.push(cargo_install("mdbook", "mdbook", &arguments)?);
        }
        if tools.lacks("actionlint") {
            tools.folders.push(go_install("actionlint", ACTIONLINT)?);
        }
        Ok(tools)
    }

    pub fn prefer(&mut self, folder: PathBuf) {
        self.folders.insert(0, folder);
    }

    pub fn find(&self, program: &str) -> Outcome<PathBuf> {
        find_in(&self.folders, program).ok_or_else(|| format!("{program} was not installed"))
    }

    pub fn path(&self) -> Outcome<OsString> {
        std::env::join_paths(&self.folders).map_err(|error| error.to_string())
    }

    /// A command that finds the other tools too.
    pub fn command(&self, program: &str) -> Outcome<Command> {
        let mut command = command(self.find(program)?);
        command.env("PATH", self.path()?);
        Ok(command)
    }

    fn lacks(&self, program: &str) -> bool {
        self.find(program).is_err()
    }

    fn ask(&self, program: &str, arguments: &[&str]) -> Option<String> {
        output(self.command(program).ok()?.args(arguments))
    }

    fn add_wasm_rust(&mut self) -> Outcome {
        let library = self.ask("rustc", &["--print", "target-libdir", "--target", WASM]);
        if library.is_some_and(|folder| Path::new(&folder).is_dir()) {
            return Ok(());
        }
        if !exists("micromamba") {
            return run(command("rustup").args(["target", "add", WASM]));
        }
        let packages = [&*format!("rust={CONDA_RUST}"), &format!("rust-std-{WASM}={CONDA_RUST}")];
        let name = format!("rust-{CONDA_RUST}");
        self.prefer(conda(&name, &format!("lib/rustlib/{WASM}"), &packages)?);
        Ok(())
    }

    fn add_trunk_and_wasm_opt(&mut self) -> Outcome {
        if exists("micromamba") && (self.lacks("trunk") || self.lacks("wasm-opt")) {
            self.folders.push(conda("trunk-binaryen", "bin/wasm-opt", &["trunk", "binaryen"])?);
        }
        if self.lacks("trunk") {
            self.folders.push(cargo_install("trunk", "trunk", &["trunk"])?);
        }
        if self.lacks("wasm-opt") {
            self.folders.push(npm_install("binaryen", "wasm-opt", BINARYEN)?);
        }
        Ok(())
    }

    /// The program has to be the same version as the library in `Cargo.lock`.
    fn add_wasm_bindgen(&mut self) -> Outcome {
        let lock = std::fs::read_to_string(root().join("Cargo.lock"))
            .map_err(|error| error.to_string())?;
        let entry = lock.lines().skip_while(|&line| line != "name = \"wasm-bindgen\"").nth(1);
        let version = entry
            .and_then(|line| line.split('"').nth(1))
            .ok_or("Cargo.lock has no wasm-bindgen")?;
        let present = self.ask("wasm-bindgen", &["--version"]);
        if present.is_none_or(|present| present.split(' ').nth(1) != Some(version)) {
            let name = format!("wasm-bindgen-{version}");
            let arguments = ["wasm-bindgen-cli", "--version", version];
            self.prefer(cargo_install(&name, "wasm-bindgen", &arguments)?);
        }
        Ok(())
    }
}

/// The `bin` folder of a conda environment in the cache, made if it lacks `proof`.
fn conda(name: &str, proof: &str, packages: &[&str]) -> Outcome<PathBuf> {
    let prefix = cache().join(name);
    if !prefix.join(proof).exists() {
        run(command("micromamba")
            .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
            .arg(&prefix)
            .args(packages))?;
    }
    Ok(prefix.join("bin"))
}

/// `folder`, once `install` has put `program` there.
fn installed(folder: PathBuf, program: &str, install: &mut Command) -> Outcome<PathBuf> {
    if find_in(std::slice::from_ref(&folder), program).is_none() {
        run(install)?;
    }
    Ok(folder)
}

fn cargo_install(name: &str, program: &str, arguments: &[&str]) -> Outcome<PathBuf> {
    let prefix = cache().join(name);
    let mut cargo = command("cargo");
    cargo.args(["install", "--locked", "--bin", program, "--root"]).arg(&prefix).args(arguments);
    installed(prefix.join("bin"), program, &mut cargo)
}

fn npm_install(name: &str, program: &str, package: &str) -> Outcome<PathBuf> {
    let prefix = cache().join(name);
    let mut npm = command("npm");
    npm.args(["install", "--no-save", "--no-audit", "--prefix"]).arg(&prefix).arg(package);
    installed(prefix.join("node_modules/.bin"), program, &mut npm)
}

fn go_install(program: &str, package: &str) -> Outcome<PathBuf> {
    let bin = cache().join(program).join("bin");
    installed(bin.clone(), program, command("go").args(["install", package]).env("GOBIN", bin))
}
