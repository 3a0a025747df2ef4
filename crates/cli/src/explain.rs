//! `eightbyte explain`.

use std::io::Write;

use eightbyte_engine::{Analysis, Depth, Plans, StreamedReport, render};
use eightbyte_report::{Function, Message, Report, Request, Severity};

use crate::args::{Explain, ReportFormat};
use crate::disk::Disk;
use crate::{Outcome, check, figure, is_coloured, messages, output, print, share, write_json};

pub fn run(args: Explain) -> Result<Outcome, String> {
    if args.format == ReportFormat::Svg && args.target.len() > 1 {
        return Err("a picture shows one target, so give --target once".to_owned());
    }
    let file = check::read(&args.file)?;
    if let Some(module) = &file.wasm {
        return check::explain_wasm(module, &args);
    }
    let (source, name, calls) = (file.text, Some(file.name), args.call.clone());
    let request = Request { source, name, calls, ..args.input.request()? };
    let depth =
        if args.why || args.format == ReportFormat::Svg { Depth::Detail } else { Depth::Brief };
    let mut run = Run { args: &args, depth, outcome: Outcome::Fine };
    match (args.format, args.target.len()) {
        (ReportFormat::Html, _) => {
            return figure::explain(&request, args.target, args.function, args.figure);
        }
        (ReportFormat::Json, _) => run.json(request),
        (ReportFormat::Text, ..=1) => run.text(request),
        _ => run.whole(request),
    }?;
    Ok(run.outcome)
}

struct Run<'a> {
    args: &'a Explain,
    depth: Depth,
    outcome: Outcome,
}

/// One for each target, read when it is asked for.
fn analyses(request: Request, targets: &[String]) -> impl Iterator<Item = Analysis> {
    let requests = std::iter::repeat_n(request, targets.len().max(1)).enumerate();
    requests.map(|(index, request)| {
        Analysis::with_files(Request { target: targets.get(index).cloned(), ..request }, &Disk)
    })
}

impl Run<'_> {
    fn finish(&mut self, analysis: Analysis, diagnostics: &[Message]) {
        if messages::print(&analysis, diagnostics) {
            self.outcome = Outcome::InputHasErrors;
        }
        // The process is about to end, and freeing a large header's types takes a while.
        if self.args.target.len() <= 1 {
            std::mem::forget(analysis);
        }
    }

    fn json(&mut self, request: Request) -> Result<(), String> {
        let args = self.args;
        let (open, close) = if args.target.len() > 1 { ("[", "]\n") } else { ("", "") };
        for (index, analysis) in analyses(request, &args.target).enumerate() {
            let report = [StreamedReport::new(analysis, args.function.as_deref(), self.depth)];
            print(|out| {
                out.write_all(if index == 0 { open } else { "," }.as_bytes())?;
                write_json(out, &report)
            })?;
            let [(analysis, diagnostics)] = report.map(StreamedReport::finish);
            self.finish(analysis, &diagnostics);
        }
        output(None, close)
    }

    fn text(&mut self, request: Request) -> Result<(), String> {
        let args = self.args;
        for mut analysis in analyses(request, &args.target) {
            let mut diagnostics = Vec::new();
            print(|out| {
                let (mut text, mut written) =
                    (render::Text::new(analysis.assumptions(), is_coloured()), Ok(()));
                diagnostics = analysis.for_each(
                    args.function.as_deref(),
                    self.depth,
                    Plans::Without,
                    &mut |function| {
                        if written.is_ok() {
                            text.add(&function);
                            written = out.write_all(text.take().as_str().as_bytes());
                        }
                    },
                );
                // "There are no functions" would be a claim about input that was not read.
                if text.is_empty() && diagnostics.iter().any(|it| it.severity == Severity::Error) {
                    return Ok(());
                }
                written.and_then(|()| out.write_all(text.finish().as_bytes()))
            })?;
            self.finish(analysis, &diagnostics);
        }
        Ok(())
    }

    /// For the formats that need every answer before they start.
    fn whole(&mut self, request: Request) -> Result<(), String> {
        let args = self.args;
        let mut comment = (args.format == ReportFormat::Markdown)
            .then(|| share::Comment::new(args.site.as_deref(), args, &request))
            .transpose()?;
        let mut reports = Vec::new();
        for mut analysis in analyses(request, &args.target) {
            let report = analysis.places(args.function.as_deref(), self.depth);
            comment.iter_mut().for_each(|comment| comment.add(&mut analysis, &report));
            self.finish(analysis, &report.diagnostics);
            reports.push(report);
        }
        match comment {
            Some(comment) => output(None, &comment.markdown(&reports)),
            None => write(&reports, args.format),
        }?;
        std::mem::forget(reports);
        Ok(())
    }
}

/// Prints finished reports, in any format but HTML.
pub fn write(reports: &[Report], format: ReportFormat) -> Result<(), String> {
    let text = match (format, reports) {
        (ReportFormat::Json, _) => return print(|out| write_json(out, reports)),
        (ReportFormat::Markdown, _) => render::markdown::explain(reports, &[], None),
        (ReportFormat::Svg, [one]) => {
            let answers: Vec<_> = one.functions.iter().filter_map(Function::answer).collect();
            render::svg(&one.assumptions, &answers)
        }
        (_, [one]) => render::text(one, is_coloured()),
        (_, several) => render::comparison(several, is_coloured()),
    };
    output(None, &text)
}
