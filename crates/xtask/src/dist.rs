//! Packs what a release consists of into `target/release-files`.

use std::fs;

use crate::modules;
use crate::shell::{Outcome, cargo, command, root, run};
use crate::site::Build;

const FOLDER: &str = "target/release-files";
const SCHEMA: &str = "target/site/schema.json";

/// The site that has just been built, as an archive, and the npm package.
pub fn archives(build: Build) -> Outcome {
    let failure = |error| format!("cannot write to target/: {error}");
    fs::create_dir_all(root().join(FOLDER)).map_err(failure)?;
    run(command("tar").args(["-czf", &format!("{FOLDER}/site.tar.gz"), "-C", "dist", "."]))?;

    modules::FAST.update(build)?;
    let schema = fs::File::create(root().join(SCHEMA)).map_err(failure)?;
    run(cargo("run --locked --package eightbyte-report --features schema --example schema")
        .stdout(schema))?;
    run(command("node")
        .args(["web/scripts/package.mjs", env!("CARGO_PKG_VERSION"), SCHEMA, FOLDER])
        .env("TRUNK_PROFILE", build.trunk_profile()))
}

pub fn program(build: Build) -> Outcome {
    let mut install = cargo("install --locked --force --no-track --path crates/cli --root");
    run(install.arg(FOLDER).args((build == Build::Quick).then_some("--debug")))
}
