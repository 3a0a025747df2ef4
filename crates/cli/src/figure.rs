//! `explain --format html`, and the reading that the mdBook preprocessor shares with it.

use eightbyte_engine::Analysis;
use eightbyte_engine::render::figure::{self, Figure};
use eightbyte_report::Request;
use eightbyte_report::figure::{FigureOptions, FigureView, Theme, by_name};

use crate::disk::Disk;
use crate::{Outcome, messages, stream};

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

/// Reads the request for each target, prints its diagnostics, and says whether any is an error.
/// `lines_before` is how many lines of its file come before the source.
pub fn read<'a>(
    request: &'a Request,
    options: &'a FigureOptions,
    lines_before: u32,
) -> (Figure<'a>, bool) {
    let mut has_errors = false;
    let read = &|request| Analysis::with_files(request, &Disk);
    let figure = Figure::new(request, options, read, &mut |analysis, found| {
        let mut in_file = found.to_vec();
        for message in in_file.iter_mut().filter(|it| it.span.is_some_and(|span| span.file == 0)) {
            message.line = message.line.map(|line| line + lines_before);
        }
        has_errors |= messages::print(analysis, &in_file);
    });
    (figure, has_errors)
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
    let (mut figure, has_errors) = read(request, &options, 0);
    stream(None, |sink| {
        if !args.fragment {
            return figure.write_page(request.name.as_deref().unwrap_or_default(), sink);
        }
        sink(&format!("<style>{}</style>\n", figure::css()));
        figure.write(sink);
        sink("\n");
    })?;
    Ok(if has_errors { Outcome::InputHasErrors } else { Outcome::Fine })
}
