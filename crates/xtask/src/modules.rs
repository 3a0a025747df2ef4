//! Builds the engine's WebAssembly modules, each with its bindings, into `target/site/modules`.
//!
//! Trunk calls this as a hook. It cannot build them itself, since several come from one crate.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use crate::shell::{Outcome, root, run};
use crate::site::{Build, builder, target_folder};
use crate::tools::{Tools, WASM};

pub struct Module {
    name: &'static str,
    package: &'static str,
    features: &'static str,
    goal: Goal,
}

/// How a release build is optimised.
struct Goal {
    profile: &'static str,
    wasm_opt: &'static str,
}

/// The code compresses better if functions are neither inlined into their one caller nor merged,
/// and if those of similar names stand together.
const SIZE: Goal = Goal {
    profile: "wasm",
    wasm_opt: "-Oz -ocimfs 0 --skip-pass=merge-similar-functions --reorder-functions-by-name",
};
const SPEED: Goal = Goal { profile: "wasm-fast", wasm_opt: "-O3" };

const FULL: Module = Module { name: "full", package: "eightbyte-js", features: "", goal: SIZE };
const LEAN: Module = Module { name: "lean", features: "lean", ..FULL };
const INSPECT: Module = Module { name: "inspect", package: "eightbyte-inspect", ..FULL };
/// The npm package's engine, whose speed matters more than its size.
pub const FAST: Module = Module { name: "fast", goal: SPEED, ..FULL };

pub fn update_for_site(build: Build) -> Outcome {
    [LEAN, FULL, INSPECT].iter().try_for_each(|module| module.update(build))
}

impl Module {
    pub fn update(&self, build: Build) -> Outcome {
        let modules = target_folder().join("modules");
        let out = modules.join(build.trunk_profile());
        // Cargo gives all builds of a crate one file, so it would link each again every time.
        let stamp = out.join(format!("{}.stamp", self.name));
        let sources = format!("{:?}", sources_changed());
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&sources) {
            self.build(&Tools::for_site()?, build, &out)?;
            fs::write(&stamp, sources).map_err(|error| error.to_string())?;
        }
        // `tsc` reads the declarations of whichever build came last.
        let types = format!("{}.d.ts", self.name);
        fs::copy(out.join(&types), modules.join(&types)).map_err(|error| error.to_string())?;
        Ok(())
    }

    fn build(&self, tools: &Tools, build: Build, out: &Path) -> Outcome {
        let (profile, folder) = match build {
            Build::Quick => ("dev", "debug"),
            Build::Release => (self.goal.profile, self.goal.profile),
        };
        run(builder(tools, "cargo")?
            .args(["build", "--lib", "--target", WASM, "--profile", profile])
            .args(["--package", self.package, "--features", self.features]))?;

        let file = format!("{WASM}/{folder}/{}.wasm", self.package.replace('-', "_"));
        run(tools
            .command("wasm-bindgen")?
            .args(["--target", "web", "--omit-default-module-path", "--out-name", self.name])
            .arg("--out-dir")
            .args([out, &target_folder().join(file)]))?;
        if build == Build::Release {
            let wasm = out.join(format!("{}_bg.wasm", self.name));
            if self.features == "lean" {
                let bindings = out.join(format!("{}.js", self.name));
                run(tools.command("node")?.arg("web/scripts/trim.mjs").args([&bindings, &wasm]))?;
            }
            run(tools
                .command("wasm-opt")?
                .args(["--enable-bulk-memory", "--enable-nontrapping-float-to-int"])
                .args(self.goal.wasm_opt.split(' '))
                .arg(&wasm)
                .arg("--output")
                .arg(&wasm))?;
        }
        Ok(())
    }
}

/// When anything that a module may be made of last changed.
fn sources_changed() -> Option<SystemTime> {
    let sources = ["Cargo.toml", "Cargo.lock", "crates", "web/examples", "web/scripts"];
    sources.iter().filter_map(|source| changed(&root().join(source))).max()
}

fn changed(path: &Path) -> Option<SystemTime> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let own = fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    entries.map(|entry| changed(&entry.path())).fold(own, Option::max)
}
