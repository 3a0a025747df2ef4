//! Builds the engine's WebAssembly modules, each with its bindings, into `target/site/modules`.
//!
//! Trunk calls this as a hook. It cannot build them itself, since two come from one crate.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use crate::shell::{Outcome, root, run};
use crate::site::{Build, builder, target_folder};
use crate::tools::{Tools, WASM};

struct Module {
    name: &'static str,
    package: &'static str,
    features: &'static str,
}

const MODULES: [Module; 3] = [
    Module { name: "lean", package: "eightbyte-js", features: "lean" },
    Module { name: "full", package: "eightbyte-js", features: "" },
    Module { name: "inspect", package: "eightbyte-inspect", features: "" },
];

/// The code compresses better if functions are neither inlined into their one caller nor merged,
/// and if those of similar names stand together.
const WASM_OPT: &str = "--enable-bulk-memory --enable-nontrapping-float-to-int -Oz -ocimfs 0 \
    --skip-pass=merge-similar-functions --reorder-functions-by-name";

pub fn build(build: Build) -> Outcome {
    let tools = Tools::for_site()?;
    let modules = target_folder().join("modules");
    let out = modules.join(build.trunk_profile());
    for module in &MODULES {
        // Cargo gives both builds of a crate one file, so it would link each again every time.
        let stamp = out.join(format!("{}.stamp", module.name));
        let sources = format!("{:?}", sources_changed());
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&sources) {
            module.build(&tools, build, &out)?;
            fs::write(&stamp, sources).map_err(|error| error.to_string())?;
        }
        // `tsc` reads the declarations of whichever build came last.
        let types = format!("{}.d.ts", module.name);
        fs::copy(out.join(&types), modules.join(&types)).map_err(|error| error.to_string())?;
    }
    Ok(())
}

impl Module {
    fn build(&self, tools: &Tools, build: Build, out: &Path) -> Outcome {
        let (profile, folder) = match build {
            Build::Quick => ("dev", "debug"),
            Build::Release => ("wasm", "wasm"),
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
            let mut wasm_opt = tools.command("wasm-opt")?;
            run(wasm_opt.args(WASM_OPT.split(' ')).arg(&wasm).arg("--output").arg(&wasm))?;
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
