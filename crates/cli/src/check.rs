//! `eightbyte check`.

use std::path::{Path, PathBuf};

use eightbyte_engine::check::check_with;
use eightbyte_engine::{Analysis, render};
use eightbyte_report::check::{Agreement, CheckInput, CheckRequest};
use eightbyte_report::{Reading, Request};

use crate::args::Input;
use crate::diff::{Format, Output};
use crate::disk::{self, Disk};
use crate::share::{Includes, Workspace};
use crate::{Outcome, messages};

#[derive(clap::Args)]
pub struct Check {
    /// Headers, .ll files and .wasm files; - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A target triple [default: the modules' own, else x86_64-unknown-linux-gnu]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    pub input: Input,
}

/// A file as text or, if it is WebAssembly, as its functions.
pub fn read(path: &Path) -> Result<CheckInput, String> {
    let (name, bytes) = disk::read_bytes(path)?;
    if eightbyte_inspect::is_wasm(&bytes) || path.extension().is_some_and(|ending| ending == "wasm")
    {
        let module =
            eightbyte_inspect::inspect(&bytes).map_err(|cause| format!("{name}: {cause}"))?;
        return Ok(CheckInput { name, text: String::new(), wasm: Some(module) });
    }
    let disk::Text { name, text, .. } = disk::decode(name, bytes)?;
    Ok(CheckInput { name, text, wasm: None })
}

pub fn run(args: Check) -> Result<Outcome, String> {
    if args.input.assume == Some(Reading::Naive) {
        return Err(
            "`check` takes IR as it is written; run `lower` on a naive module first".to_owned()
        );
    }
    let mut settings = Request { target: args.target, ..args.input.request()? };
    let mut inputs = args.files.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    inputs.extend(settings.header.take().map(|own| CheckInput {
        name: own.name,
        text: own.text,
        wasm: None,
    }));
    let request = CheckRequest { inputs, settings };
    let mut workspace =
        args.output.site.as_deref().map(|site| Workspace::of_check(site, &request)).transpose()?;

    let read = |request| Analysis::for_lowering_with(request, &Disk);
    let (check, errors) = check_with(request, &read, &mut |analysis, found| {
        messages::print(analysis, found);
        workspace.iter_mut().for_each(|workspace| workspace.include(Includes::Own, analysis));
    });
    messages::print_from(&|_| None, &errors);

    let link = workspace.map(Workspace::link);
    match args.output.format {
        Format::Text => crate::output(None, &render::review::check(&check, crate::is_coloured())),
        Format::Json => crate::print(|out| crate::write_json(out, &[&check])),
        Format::Markdown => crate::output(None, &render::markdown::check(&check, link.as_deref())),
    }?;
    Ok(match check.verdict {
        Agreement::Agree => Outcome::Fine,
        Agreement::Undecided => Outcome::InputHasErrors,
        Agreement::Mismatch => Outcome::Incompatible,
    })
}
