//! The page's Targets, Diff, Check and Link views, as markup.
//!
//! They are written here and not in the page's own module, so that a first visit pays nothing for
//! them. `web/styles/sheet.css` gives them their look.

mod check;
mod diff;
mod link;
mod targets;
mod wasm;

use eightbyte_report::view::sheet::{Job, Pane, Sheet, SheetQuery};
use eightbyte_report::{Message, Severity};
use rustc_hash::FxHashSet;

use super::markup::Markup;
use super::{count, target_name};
use crate::view::MOST_MESSAGES;

/// What a job came to, and the ways to show it.
trait Outcome {
    /// Gives everything but the markup, which goes to `out`.
    fn write(&mut self, out: &mut Markup, query: &SheetQuery) -> Sheet;

    fn markdown(&mut self, _link: Option<&str>) -> Option<String> {
        None
    }

    fn module(&self) -> Option<&str> {
        None
    }
}

/// One job, done and kept so that it can be shown a screenful at a time.
pub struct Review(Box<dyn Outcome>);

impl Review {
    pub fn new(job: Job) -> Self {
        Self(match job {
            Job::Explain(request) => Box::new(targets::Targets::new(*request)),
            Job::Diff(request) => Box::new(diff::Versions::new(*request)),
            Job::Check(request) => Box::new(check::Parties::new(*request)),
            Job::Link(request) => Box::new(link::Modules::new(&request)),
            Job::Wasm(input) => Box::new(input),
        })
    }

    pub fn sheet(&mut self, query: &SheetQuery) -> Sheet {
        let mut out = Markup::default();
        let sheet = self.0.write(&mut out, query);
        Sheet { html: out.finish(), ..sheet }
    }

    /// A review comment, unless the job links or has no input yet. `link` opens the same view.
    pub fn markdown(&mut self, link: Option<&str>) -> Option<String> {
        self.0.markdown(link)
    }

    /// The linked module, if that is the job and it succeeded.
    pub fn module(&self) -> Option<&str> {
        self.0.module()
    }
}

/// The entries that the query asks for, and how many more there are.
fn screenful<T>(
    entries: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
    size: usize,
    query: &SheetQuery,
) -> (Vec<T>, u32) {
    let search = query.search.trim().to_lowercase();
    let matches = |entry: &T| search.is_empty() || name(entry).to_lowercase().contains(&search);
    let (mut shown, rest): (Vec<_>, Vec<_>) = (entries.into_iter().filter(matches))
        .partition(|entry| query.first.as_deref() == Some(name(entry)));
    shown.extend(rest);
    let most = size.saturating_mul(1 + query.more as usize);
    let left_out = shown.len().saturating_sub(most) as u32;
    shown.truncate(most);
    (shown, left_out)
}

/// A sheet with these messages, each once, however many targets gave it.
fn with_messages<'a>(all: impl Iterator<Item = (Option<Pane>, &'a Message)>) -> Sheet {
    let mut seen = FxHashSet::default();
    let is_new = |&(pane, own): &(Option<Pane>, &'a Message)| {
        seen.insert((pane.map(Pane::name), &own.file, own.line, own.column, &own.message))
    };
    let all: Vec<_> = all.filter(is_new).collect();
    let of = |severity| all.iter().filter(move |(_, own)| own.severity == severity);
    let first = [Severity::Error, Severity::Warning, Severity::Note].into_iter().flat_map(of);
    // A span would not say which input it is in, so the line and the column stand for it.
    let placed = |&(pane, own): &(_, &Message)| (pane, Message { span: None, ..own.clone() });
    let messages = first.take(MOST_MESSAGES).map(placed).collect();
    Sheet { messages, message_count: all.len() as u32, ..Sheet::default() }
}

impl Markup {
    /// `file:line`, as a button if an editor holds the file.
    fn place(&mut self, pane: Option<Pane>, file: &str, line: Option<u32>) {
        let (Some(pane), Some(line)) = (pane, line) else {
            let text = line.map_or(file.to_owned(), |line| format!("{file}:{line}"));
            return self.text_in("span", "place", &text);
        };
        let number = line.to_string();
        let attributes = [
            ("class", "place"),
            ("data-pane", pane.name()),
            ("data-file", file),
            ("data-line", &number),
        ];
        self.element_with("button", &attributes, |out| out.text(&format!("{file}:{line}")));
    }

    /// A box that scrolls sideways, which the keyboard has to be able to reach.
    fn scrolling(&mut self, label: &str, contents: impl FnOnce(&mut Self)) {
        let attributes =
            [("class", "scrolling"), ("tabindex", "0"), ("role", "group"), ("aria-label", label)];
        self.element_with("div", &attributes, contents);
    }

    fn table(&mut self, label: &str, headings: &[&str], rows: impl FnOnce(&mut Self)) {
        self.scrolling(label, |out| {
            out.element("table", "", |out| {
                out.element("thead", "", |out| {
                    out.element("tr", "", |out| {
                        headings.iter().for_each(|heading| out.text_in("th", "", heading));
                    });
                });
                out.element("tbody", "", rows);
            });
        });
    }

    fn small_print(&mut self, sentences: &[String]) {
        self.prose_in("p", "assumptions", &sentences.join(" "));
    }
}

/// What was assumed for each target, as one sentence if only the target differs.
fn assumed<'a>(each: impl Iterator<Item = (&'a str, String)>) -> Vec<String> {
    let each: Vec<_> = each.collect();
    let general = |(target, text): &(&str, String)| text.replacen(target, "these targets", 1) + ".";
    match &each[..] {
        [first, _, ..] if each.iter().all(|own| general(own) == general(first)) => {
            vec![general(first)]
        }
        _ => each.into_iter().map(|(_, text)| text + ".").collect(),
    }
}
