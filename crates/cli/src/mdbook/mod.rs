//! `eightbyte mdbook`: a preprocessor that turns `eightbyte` code fences into figures.
//!
//! mdBook writes `[context, book]` to standard input, and reads the book back. The book is edited
//! as plain JSON, so that whatever a version of mdBook adds to it comes back as it was.

mod fence;
mod settings;

use std::io::Write;
use std::path::{Path, PathBuf};

use eightbyte_engine::render::figure;
use eightbyte_report::Request;
use serde_json::Value;

use crate::figure::read;
use crate::{Outcome, disk, messages, print};
use fence::Fence;
use settings::Settings;

#[derive(clap::Args)]
pub struct Mdbook {
    #[command(subcommand)]
    question: Option<Question>,
}

#[derive(clap::Subcommand)]
enum Question {
    /// Exit with 0 if figures can be shown by this renderer, and else with 1
    Supports { renderer: String },
}

struct Book {
    /// The folder of the chapters.
    source: PathBuf,
    /// From `[preprocessor.eightbyte]`.
    defaults: Settings,
    failures: usize,
}

pub fn run(args: Mdbook) -> Result<Outcome, String> {
    if let Some(Question::Supports { renderer }) = args.question {
        return Ok(if renderer == "html" { Outcome::Fine } else { Outcome::Incompatible });
    }
    let input = disk::read(Path::new("-"))?.text;
    let (context, mut contents): (Value, Value) =
        serde_json::from_str(&input).map_err(|error| {
            format!(
                "standard input is not a book from mdBook ({error}): \
                 name this command under [preprocessor.eightbyte] in book.toml"
            )
        })?;
    let config = &context["config"];
    let root = Path::new(context["root"].as_str().unwrap_or_default());
    let source = root.join(config["book"]["src"].as_str().unwrap_or("src"));
    let here = std::env::current_dir().unwrap_or_default();
    let mut book = Book {
        source: source.strip_prefix(here).unwrap_or(&source).to_owned(),
        defaults: Settings::from_table(&config["preprocessor"]["eightbyte"])
            .map_err(|failure| format!("book.toml: {failure}"))?,
        failures: 0,
    };
    book.visit(&mut contents);
    match book.failures {
        0 => print(|out| out.write_all(contents.to_string().as_bytes())).map(|()| Outcome::Fine),
        1 => Err("a figure has errors".to_owned()),
        count => Err(format!("{count} figures have errors")),
    }
}

impl Book {
    fn visit(&mut self, item: &mut Value) {
        if let Some(chapter) = item.get_mut("Chapter") {
            let name =
                ["source_path", "path", "name"].iter().find_map(|&key| chapter[key].as_str());
            let path = self.source.join(name.unwrap_or_default()).display().to_string();
            if let Some(Value::String(content)) = chapter.get_mut("content") {
                *content = self.chapter(&path, content);
            }
        }
        match item {
            Value::Array(items) => items.iter_mut().for_each(|item| self.visit(item)),
            Value::Object(fields) => fields.values_mut().for_each(|item| self.visit(item)),
            _ => {}
        }
    }

    fn chapter(&mut self, path: &str, markdown: &str) -> String {
        let mut out = String::new();
        let mut at = 0;
        for fence in fence::all(markdown) {
            match self.figure(path, &fence) {
                Ok(html) => {
                    let style = (at == 0).then(|| format!("<style>{}</style>", figure::css()));
                    out += &markdown[at..fence.range.start];
                    out += &fence::html_block(&(style.unwrap_or_default() + &html));
                    at = fence.range.end;
                }
                Err(failure) => {
                    messages::print_failure(&format!("{path}:{}: {failure}", fence.line));
                    self.failures += 1;
                }
            }
        }
        out + &markdown[at..]
    }

    fn figure(&self, path: &str, fence: &Fence) -> Result<String, String> {
        if fence.source.contains("{{#include ") {
            return Err("`{{#include}}` has not been expanded yet: \
                add `after = [\"links\"]` under [preprocessor.eightbyte] in book.toml"
                .to_owned());
        }
        let Settings { request, figure: options } = self.defaults.with(&fence.settings)?;
        let (source, name) = (fence.source.clone(), Some(path.to_owned()));
        let request = Request { source, name, ..request };
        let (mut figure, has_errors) = read(&request, &options, fence.line);
        if has_errors {
            return Err("this figure has errors".to_owned());
        }
        let html = figure.html();
        figure.flaw().map_or(Ok(html), |flaw| Err(flaw.to_owned()))
    }
}
