//! Builds the page with Trunk, after finding or installing what Trunk needs.

use std::path::{Path, PathBuf};

use crate::shell::{Outcome, cache, command, exists, find_in, output, path, root, run};

const WASM: &str = "wasm32-unknown-unknown";
/// The first version for which conda-forge has a WebAssembly standard library.
const CONDA_RUST: &str = "1.96.0";

pub fn trunk(arguments: &[&str]) -> Outcome {
    if !exists("node") {
        return Err("The page needs Node.js 20 or later.".to_owned());
    }
    let mut folders = path();
    add_wasm_rust(&mut folders)?;
    add_trunk(&mut folders)?;
    add_wasm_bindgen(&mut folders)?;
    let mut trunk = command(find_in(&folders, "trunk").ok_or("Trunk was not installed")?);
    trunk.args(arguments).arg("--release");
    // Left online, Trunk fetches wasm-opt by itself.
    if find_in(&folders, "wasm-opt").is_some() {
        trunk.arg("--offline");
    }
    trunk.env("PATH", std::env::join_paths(folders).map_err(|error| error.to_string())?);
    // This may be another compiler than the one for native code, so it keeps its own builds.
    trunk
        .env("CARGO_TARGET_DIR", root().join("target/site"))
        .env_remove("CARGO")
        .env_remove("RUSTC");
    run(trunk.env_remove("NO_COLOR"))
}

fn has_wasm_target(folders: &[PathBuf]) -> bool {
    let library = find_in(folders, "rustc").and_then(|rustc| {
        output(command(rustc).args(["--print", "target-libdir", "--target", WASM]))
    });
    library.is_some_and(|folder| Path::new(&folder).is_dir())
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

/// The `bin` folder of a program from `cargo install`, in the cache.
fn cargo_install(name: &str, program: &str, arguments: &[&str]) -> Outcome<PathBuf> {
    let bin = cache().join(name).join("bin");
    if find_in(std::slice::from_ref(&bin), program).is_none() {
        run(command("cargo")
            .args(["install", "--locked", "--bin", program, "--root"])
            .arg(cache().join(name))
            .args(arguments))?;
    }
    Ok(bin)
}

fn add_wasm_rust(folders: &mut Vec<PathBuf>) -> Outcome {
    if has_wasm_target(folders) {
        return Ok(());
    }
    if !exists("micromamba") {
        return run(command("rustup").args(["target", "add", WASM]));
    }
    let packages = [format!("rust={CONDA_RUST}"), format!("rust-std-{WASM}={CONDA_RUST}")];
    let bin = conda(
        &format!("rust-{CONDA_RUST}"),
        &format!("lib/rustlib/{WASM}"),
        &[&packages[0], &packages[1]],
    )?;
    folders.insert(0, bin);
    Ok(())
}

fn add_trunk(folders: &mut Vec<PathBuf>) -> Outcome {
    let lacks = |program| find_in(folders, program).is_none();
    if exists("micromamba") && (lacks("trunk") || lacks("wasm-opt")) {
        folders.push(conda("trunk-binaryen", "bin/wasm-opt", &["trunk", "binaryen"])?);
    } else if lacks("trunk") {
        folders.push(cargo_install("trunk", "trunk", &["trunk"])?);
    }
    Ok(())
}

/// The program has to be the same version as the library in `Cargo.lock`.
fn add_wasm_bindgen(folders: &mut Vec<PathBuf>) -> Outcome {
    let lock =
        std::fs::read_to_string(root().join("Cargo.lock")).map_err(|error| error.to_string())?;
    let entry = lock.lines().skip_while(|&line| line != "name = \"wasm-bindgen\"").nth(1);
    let version =
        entry.and_then(|line| line.split('"').nth(1)).ok_or("Cargo.lock has no wasm-bindgen")?;
    let present = find_in(folders, "wasm-bindgen")
        .and_then(|program| output(command(program).arg("--version")));
    if present.is_none_or(|present| present.split(' ').nth(1) != Some(version)) {
        let bin = cargo_install(
            &format!("wasm-bindgen-{version}"),
            "wasm-bindgen",
            &["wasm-bindgen-cli", "--version", version],
        )?;
        folders.insert(0, bin);
    }
    Ok(())
}
