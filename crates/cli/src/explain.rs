//! `eightbyte explain`.

use std::io::Write;

use eightbyte_engine::check::wasm_report;
use eightbyte_engine::render::markdown::{self, Explanation};
use eightbyte_engine::{Analysis, Depth, Plans, StreamedReport, render};
use eightbyte_report::check::WasmModule;
use eightbyte_report::comparison::Comparisons;
use eightbyte_report::{Message, Request};

use crate::args::{Explain, ReportFormat};
use crate::disk::Disk;
use crate::share::{Includes, Workspace};
use crate::{Outcome, check, figure, is_coloured, messages, output, print, stream, write_json};

pub fn run(args: Explain) -> Result<Outcome, String> {
    if args.format == ReportFormat::Svg && args.target.len() > 1 {
        return Err("a picture shows one target, so give --target once".to_owned());
    }
    let file = check::read(&args.file)?;
    if let Some(module) = &file.wasm {
        return wasm(module, &args);
    }
    let (source, name, calls) = (file.text, Some(file.name), args.call.clone());
    let request = Request { source, name, calls, ..args.input.request()? };
    let depth = if args.why { Depth::Detail } else { Depth::Brief };
    let function = args.function.as_deref();
    let mut run = Run { targets: &args.target, function, depth, has_errors: false };
    match args.format {
        ReportFormat::Html => {
            return figure::explain(&request, args.target, args.function, args.figure);
        }
        ReportFormat::Json => run.json(request),
        ReportFormat::Markdown => run.markdown(request, args.site.as_deref()),
        ReportFormat::Svg => run.svg(request),
        ReportFormat::Text if args.target.len() > 1 => run.comparisons(request),
        ReportFormat::Text => run.text(request),
    }?;
    Ok(if run.has_errors { Outcome::InputHasErrors } else { Outcome::Fine })
}

struct Run<'a> {
    targets: &'a [String],
    function: Option<&'a str>,
    depth: Depth,
    has_errors: bool,
}

impl<'a> Run<'a> {
    /// One for each target, read when it is asked for.
    fn analyses(&self, request: Request) -> impl Iterator<Item = Analysis> + use<'a> {
        let targets = self.targets;
        let requests = std::iter::repeat_n(request, targets.len().max(1)).enumerate();
        requests.map(|(index, request)| {
            Analysis::with_files(Request { target: targets.get(index).cloned(), ..request }, &Disk)
        })
    }

    fn finish(&mut self, analysis: Analysis, diagnostics: &[Message]) {
        self.has_errors |= messages::print(&analysis, diagnostics);
        // The process is about to end, and freeing a large header's types takes a while.
        if self.targets.len() <= 1 {
            std::mem::forget(analysis);
        }
    }

    fn json(&mut self, request: Request) -> Result<(), String> {
        let (open, close) = if self.targets.len() > 1 { ("[", "]\n") } else { ("", "") };
        for (index, analysis) in self.analyses(request).enumerate() {
            let report = [StreamedReport::new(analysis, self.function, self.depth)];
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
        for mut analysis in self.analyses(request) {
            let (function, depth, mut diagnostics) = (self.function, self.depth, Vec::new());
            stream(None, |sink| {
                diagnostics =
                    render::write_text(&mut analysis, function, depth, is_coloured(), sink)
            })?;
            self.finish(analysis, &diagnostics);
        }
        Ok(())
    }

    /// With `--why`, each target is read again, and its report follows the tables.
    fn comparisons(&mut self, request: Request) -> Result<(), String> {
        let again = (self.depth == Depth::Detail).then(|| self.analyses(request.clone()));
        let mut all = Comparisons::default();
        for mut analysis in self.analyses(request) {
            let diagnostics = analysis.compare(self.function, Depth::Brief, &mut all);
            self.finish(analysis, diagnostics);
        }
        stream(None, |sink| {
            render::write_comparisons(&all, is_coloured(), sink);
            for (mut analysis, target) in again.into_iter().flatten().zip(all.targets()) {
                if target.has_answers() {
                    sink("\n");
                    render::write_text(
                        &mut analysis,
                        self.function,
                        self.depth,
                        is_coloured(),
                        sink,
                    );
                }
            }
        })
    }

    fn markdown(&mut self, request: Request, site: Option<&str>) -> Result<(), String> {
        let workspace = |site| Workspace::of_explain(site, &request, self.targets, self.function);
        let mut workspace = site.map(workspace).transpose()?;
        let mut explanation = Explanation::new(self.targets.len());
        for mut analysis in self.analyses(request) {
            let diagnostics = explanation.add(&mut analysis, self.function, self.depth);
            workspace.iter_mut().for_each(|workspace| workspace.include(Includes::Own, &analysis));
            self.finish(analysis, &diagnostics);
        }
        output(None, &explanation.finish(workspace.map(Workspace::link).as_deref()))
    }

    fn svg(&mut self, request: Request) -> Result<(), String> {
        for mut analysis in self.analyses(request) {
            let (assumptions, mut diagnostics) = (analysis.assumptions().clone(), Vec::new());
            let mut answers = |visit: &mut dyn FnMut(&_)| {
                diagnostics =
                    analysis.for_each(self.function, Depth::Detail, Plans::Without, &mut |own| {
                        own.answer().into_iter().for_each(&mut *visit)
                    })
            };
            stream(None, |sink| render::write_svg(&assumptions, &mut answers, sink))?;
            self.finish(analysis, &diagnostics);
        }
        Ok(())
    }
}

/// Lists a module's signatures.
fn wasm(module: &WasmModule, args: &Explain) -> Result<Outcome, String> {
    if let Some(other) = args.target.iter().find(|target| !target.starts_with("wasm32")) {
        return Err(format!("a .wasm file cannot be read for {other}"));
    }
    let report = wasm_report(module, args.function.as_deref());
    match args.format {
        ReportFormat::Text => output(None, &render::text(&report, is_coloured())),
        ReportFormat::Json => print(|out| write_json(out, &[&report])),
        ReportFormat::Markdown => output(None, &markdown::report(&report, None)),
        ReportFormat::Html | ReportFormat::Svg => {
            Err("a .wasm file has nothing to draw; use text, json or markdown".to_owned())
        }
    }?;
    let has_errors = messages::print_from(&|_| None, &report.diagnostics);
    Ok(if has_errors { Outcome::InputHasErrors } else { Outcome::Fine })
}
