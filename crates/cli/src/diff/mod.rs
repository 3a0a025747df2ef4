//! `eightbyte diff`.

mod git;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use eightbyte_engine::diff::{diff_with, split_hunk};
use eightbyte_engine::{Analysis, Files, render};
use eightbyte_report::check::CheckInput;
use eightbyte_report::diff::{DiffRequest, Verdict, Version};
use eightbyte_report::{File, Message, Request};

use crate::args::Input;
use crate::disk::Disk;
use crate::share::{Includes, Workspace};
use crate::{Outcome, check, messages};
use git::Revision;

#[derive(clap::Args)]
#[command(override_usage = "eightbyte diff [OPTIONS] OLD NEW
       eightbyte diff [OPTIONS] --base REV FILE
       eightbyte diff [OPTIONS] PATCH")]
pub struct Diff {
    /// Two versions of a header or module; with --base, the new one; or else a patch. - for standard input
    #[arg(value_name = "FILE", num_args = 1..=2, required = true)]
    files: Vec<PathBuf>,
    /// Read the old version, and the files that it includes, from this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// A target triple; may be repeated [default: the module's own, else x86_64-unknown-linux-gnu]
    #[arg(long, value_name = "TRIPLE")]
    target: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    pub input: Input,
}

/// How a diff or a check is printed.
#[derive(clap::Args)]
pub struct Output {
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// For Markdown: the page's address, for a link that opens the same view
    #[arg(long, value_name = "URL")]
    pub site: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(args: Diff) -> Result<Outcome, String> {
    let (old, new, revision) = versions(&args)?;
    let settings = args.input.request()?;
    let version =
        |file: File| Request { source: file.text, name: Some(file.name), ..settings.clone() };
    let request = DiffRequest { old: version(old), new: version(new), targets: args.target };
    let mut workspace =
        args.output.site.as_deref().map(|site| Workspace::of_diff(site, &request)).transpose()?;

    let read = |version, request| {
        let files: &dyn Files = match (version, &revision) {
            (Version::Old, Some(revision)) => revision,
            _ => &Disk,
        };
        Analysis::for_diff_with(request, files)
    };
    let (mut turns, mut printed) =
        ([Includes::Own, Includes::Old].into_iter().cycle(), HashSet::new());
    let diffs = diff_with(request, &read, &mut |analysis, found| {
        let whose = turns.next().unwrap_or(Includes::Own);
        // Both versions, on every target, mostly have the same things to say.
        let is_fresh = |own: &&Message| {
            printed.insert((own.file.clone(), own.line, own.column, own.message.clone()))
        };
        let mut fresh: Vec<_> = found.iter().filter(is_fresh).cloned().collect();
        if let Includes::Old = whose {
            fresh.iter_mut().for_each(|own| own.message.insert_str(0, "in the old version, "));
        }
        messages::print(analysis, &fresh);
        workspace.iter_mut().for_each(|workspace| workspace.include(whose, analysis));
    });
    revision.map_or(Ok(()), Revision::finish)?;

    let link = workspace.map(Workspace::link);
    match args.output.format {
        Format::Text => crate::output(None, &render::review::diff(&diffs, crate::is_coloured())),
        Format::Json => crate::print(|out| crate::write_json(out, &diffs)),
        Format::Markdown => crate::output(None, &render::markdown::diff(&diffs, link.as_deref())),
    }?;
    Ok(match diffs.iter().map(|diff| diff.verdict).max() {
        Some(Verdict::Breaking) => Outcome::Incompatible,
        Some(Verdict::Undecided) => Outcome::InputHasErrors,
        _ => Outcome::Fine,
    })
}

fn read(path: &Path) -> Result<File, String> {
    let CheckInput { name, text, wasm } = check::read(path)?;
    match wasm {
        Some(_) => {
            Err(format!("{name} is WebAssembly; `check` holds such files against one another"))
        }
        None => Ok(File { name, text }),
    }
}

/// The old file and the new, and the revision that has the old one's includes.
fn versions(args: &Diff) -> Result<(File, File, Option<Revision>), String> {
    let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
    match (&args.base, &args.files[..]) {
        (Some(_), [path]) if is_stdin(path) => {
            Err("--base needs a file in a git repository".to_owned())
        }
        (Some(base), [path]) => {
            let (new, revision) = (read(path)?, Revision::open(base, path)?);
            let text = revision.main_file(path)?;
            Ok((File { name: new.name.clone(), text }, new, Some(revision)))
        }
        (Some(_), _) => Err("--base takes one file, whose old version is in git".to_owned()),
        (None, [old, new]) if is_stdin(old) && is_stdin(new) => {
            Err("standard input can be only one of the versions".to_owned())
        }
        (None, [old, new]) => Ok((read(old)?, read(new)?, None)),
        (None, files) => {
            let patch = read(&files[0])?;
            if split_hunk(&patch.text).is_none() {
                return Err(format!(
                    "{} is no patch; give the old version too, or --base REV",
                    patch.name
                ));
            }
            Ok((File { name: patch.name.clone(), text: String::new() }, patch, None))
        }
    }
}
