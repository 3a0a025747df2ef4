//! `eightbyte link`.

use std::path::{Path, PathBuf};

use eightbyte_report::File;
use eightbyte_report::link::Request;

use crate::{Outcome, disk, messages, output};

#[derive(clap::Args)]
pub struct Link {
    /// Modules of textual LLVM IR; - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(args: Link) -> Result<Outcome, String> {
    let files = args.files.iter().map(|path| module(path)).collect::<Result<_, _>>()?;
    let request = Request { files };
    let linked = eightbyte_engine::link::link(&request);
    messages::print_from(&|file| request.source(file), &linked.diagnostics);
    let Some(text) = linked.text else { return Ok(Outcome::InputHasErrors) };
    output(args.output.as_deref(), &text)?;
    Ok(Outcome::Fine)
}

fn module(path: &Path) -> Result<File, String> {
    let source = disk::read(path)?;
    source.damage().map_or(Ok(source.into()), Err)
}
