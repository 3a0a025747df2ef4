//! `explain --format html`, and the reading that the mdBook preprocessor shares with it.

use std::io::Write;

use eightbyte_engine::Analysis;
use eightbyte_engine::render::figure::{self, Panel};
use eightbyte_report::Request;
use eightbyte_report::figure::{FigureOptions, FigureView, Theme, by_name};

use crate::disk::Disk;
use crate::{Outcome, messages, print};

#[derive(clap::Args)]
#[command(next_help_heading = "For --format html")]
pub struct FigureArgs {
    /// The parts to show: source, table, picture, why, registers, ir [default: all but source]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = by_name::<FigureView>)]
    views: Vec<FigureView>,
    /// light, dark, auto (as the reader's system) or page (as the page around it) [default: page]
    #[arg(long, value_parser = by_name::<Theme>)]
    theme: Option<Theme>,
    /// Print only the figure and its style, to go into another page
    #[arg(long)]
    fragment: bool,
}

pub struct Reading {
    pub panels: Vec<Panel>,
    pub has_errors: bool,
}

/// Reads the request for each target, and prints its diagnostics. `lines_before` is how many lines
/// of its file come before the source.
pub fn read(request: &Request, options: &FigureOptions, lines_before: u32) -> Reading {
    let mut has_errors = false;
    let mut panels = Vec::new();
    for request in options.requests(request) {
        let mut analysis = Analysis::with_files(request, &Disk);
        let report = figure::report(&mut analysis, options);
        let mut in_file = report.diagnostics.clone();
        for message in in_file.iter_mut().filter(|it| it.span.is_some_and(|span| span.file == 0)) {
            message.line = message.line.map(|line| line + lines_before);
        }
        has_errors |= messages::print(&analysis, &in_file);
        panels.push(Panel::new(report, analysis, options));
    }
    Reading { panels, has_errors }
}

pub fn explain(
    request: &Request,
    targets: Vec<String>,
    function: Option<String>,
    args: FigureArgs,
) -> Result<Outcome, String> {
    use FigureView::{Ir, Picture, Registers, Table, Why};
    let views =
        if args.views.is_empty() { vec![Table, Picture, Why, Registers, Ir] } else { args.views };
    let theme = args.theme.unwrap_or_default();
    let options = FigureOptions { targets, function, views, theme, limit: None };
    let Reading { panels, has_errors } = read(request, &options, 0);
    let figure = figure::html(&request.source, &panels, &options);
    let html = if args.fragment {
        format!("<style>{}</style>\n{figure}\n", figure::css())
    } else {
        figure::page(request.name.as_deref().unwrap_or_default(), options.theme, &figure)
    };
    print(|out| out.write_all(html.as_bytes()))?;
    Ok(if has_errors { Outcome::InputHasErrors } else { Outcome::Fine })
}
