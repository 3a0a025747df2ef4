//! The `eightbyte` command. Results go to standard output, and diagnostics to standard error.

mod args;
mod check;
mod diff;
mod disk;
mod explain;
mod figure;
mod link;
mod mdbook;
mod messages;
mod share;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use eightbyte_engine::{Analysis, render};
use eightbyte_report::{File, Language, Request};
use serde::Serialize;

use args::{Command, IrFormat, Lower};
use disk::Disk;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

enum Outcome {
    Fine,
    Incompatible,
    InputHasErrors,
}

fn main() -> ExitCode {
    let outcome = match args::parse() {
        Command::Explain(args) => explain::run(args),
        Command::Lower(args) => lower(args),
        Command::Link(args) => link::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Check(args) => check::run(args),
        Command::Targets => targets(),
        Command::Mdbook(args) => mdbook::run(args),
        Command::Completions { shell } => {
            print(|out| out.write_all(&args::completions(shell))).map(|()| Outcome::Fine)
        }
    };
    match outcome.inspect_err(|failure| messages::print_failure(failure)) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Incompatible) => ExitCode::from(1),
        Ok(Outcome::InputHasErrors) | Err(_) => ExitCode::from(2),
    }
}

/// A reader that stops early, as `head` does, is no failure.
fn print(
    write: impl FnOnce(&mut io::BufWriter<io::StdoutLock<'_>>) -> io::Result<()>,
) -> Result<(), String> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}"))
        }
        _ => Ok(()),
    }
}

/// To the file that `-o` names, else to standard output. After an error, further text is dropped.
fn stream(path: Option<&Path>, write: impl FnOnce(&mut dyn FnMut(&str))) -> Result<(), String> {
    let write = |out: &mut dyn Write| {
        let mut outcome = Ok(());
        write(&mut |text| {
            if outcome.is_ok() {
                outcome = out.write_all(text.as_bytes());
            }
        });
        outcome
    };
    match path.filter(|path| path.as_os_str() != "-") {
        Some(path) => disk::write(path, write),
        None => print(|out| write(out)),
    }
}

fn output(path: Option<&Path>, text: &str) -> Result<(), String> {
    stream(path, |sink| sink(text))
}

fn is_coloured() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// One object, or an array of several.
fn write_json(out: &mut impl Write, results: &[impl Serialize]) -> io::Result<()> {
    match results {
        [one] if io::stdout().is_terminal() => serde_json::to_writer_pretty(&mut *out, one)?,
        [one] => serde_json::to_writer(&mut *out, one)?,
        several => serde_json::to_writer(&mut *out, several)?,
    }
    writeln!(out)
}

fn lower(args: Lower) -> Result<Outcome, String> {
    let file = disk::read(&args.file)?;
    let damage = file.damage();
    let request = Request { source: file.text, name: Some(file.name), ..args.input.request()? };
    let plan = args.plan.as_deref().map(disk::read).transpose()?.map(File::from);
    let analysis = Analysis::for_lowering_with(
        Request { target: args.target, stubs: args.stubs, llvm: args.llvm, plan, ..request },
        &Disk,
    );
    if let (Some(damage), Language::Llvm) = (damage, analysis.assumptions().language) {
        return Err(damage);
    }
    let (lowering, diagnostics) = match args.format {
        IrFormat::Ll => analysis.lower_text(),
        IrFormat::Html => analysis.lower(),
    };
    messages::print(&analysis, &analysis.locate(diagnostics));
    let Some(lowering) = lowering else { return Ok(Outcome::InputHasErrors) };
    stream(args.output.as_deref(), |sink| match args.format {
        IrFormat::Ll => sink(&lowering.text),
        IrFormat::Html => render::write_html(&analysis, &lowering, sink),
    })?;
    std::mem::forget((analysis, lowering));
    Ok(Outcome::Fine)
}

fn targets() -> Result<Outcome, String> {
    let targets = eightbyte_engine::targets();
    let width = targets.iter().map(|target| target.triple.len()).max().unwrap_or(0);
    print(|out| {
        targets
            .iter()
            .try_for_each(|target| writeln!(out, "{:width$}  {}", target.triple, target.name))
    })?;
    Ok(Outcome::Fine)
}
