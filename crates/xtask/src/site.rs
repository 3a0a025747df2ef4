//! Builds the site. Trunk builds the page, and its hooks add the engine's modules and the scripts.

use std::path::PathBuf;
use std::process::Command;

use crate::shell::{Outcome, root, run};
use crate::tools::Tools;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Build {
    /// Incremental, with no optimisation and no weighing.
    Quick,
    Release,
}

impl Build {
    /// The value of `TRUNK_PROFILE`, by which Trunk tells its hooks.
    pub fn trunk_profile(self) -> &'static str {
        match self {
            Self::Quick => "debug",
            Self::Release => "release",
        }
    }
}

/// WebAssembly may have another compiler than native code has, so it keeps its own builds.
pub fn target_folder() -> PathBuf {
    root().join("target/site")
}

/// Cargo, or a program that calls it, set up to build WebAssembly.
pub fn builder(tools: &Tools, program: &str) -> Outcome<Command> {
    let mut command = tools.command(program)?;
    command.env("CARGO_TARGET_DIR", target_folder()).env_remove("CARGO").env_remove("RUSTC");
    // wasm-bindgen drops the debugging information anyway.
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    Ok(command)
}

pub fn trunk(build: Build, arguments: &[&str]) -> Outcome {
    let mut trunk = builder(&Tools::for_site()?, "trunk")?;
    trunk.args(arguments).arg("--offline").env_remove("NO_COLOR");
    match build {
        Build::Quick => run(trunk.env("EIGHTBYTE_QUICK", "1")),
        Build::Release => run(trunk.arg("--release")),
    }
}
