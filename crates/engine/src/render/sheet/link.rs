//! A linked module, with the attributes whose type changed highlighted.

use eightbyte_report::link::{Linked, Request, TypeChange, TypeMark};
use eightbyte_report::view::sheet::{Pane, Sheet, SheetQuery, Tone};
use eightbyte_report::{Language, SlotKind};
use rustc_hash::FxHashMap;

use super::{Markup, Outcome, count, screenful, with_messages};
use crate::lines::Lines;
use crate::link::link;
use crate::listing::LONGEST_LINE;

const TYPES: usize = 25;
/// A longer module shows only its lines that have a changed attribute, or that hold the search.
const LINES: usize = 300;

pub(super) struct Modules {
    linked: Linked,
    names: Vec<String>,
}

impl Modules {
    pub(super) fn new(request: &Request) -> Self {
        let names: Vec<_> = request.files.iter().map(|own| own.name.clone()).collect();
        Self { linked: if names.is_empty() { Linked::default() } else { link(request) }, names }
    }

    /// A row for each type of each file, with the number of attributes that name it.
    fn write_types(&self, out: &mut Markup, query: &SheetQuery) -> u32 {
        let (mut types, mut positions) = (Vec::<(&TypeMark, usize)>::new(), FxHashMap::default());
        for mark in &self.linked.marks {
            let position = *positions.entry((mark.file, &mark.old)).or_insert_with(|| {
                types.push((mark, 0));
                types.len() - 1
            });
            types[position].1 += 1;
        }
        let (shown, left_out) = screenful(types, |own| &own.0.old, TYPES, query);
        let row = |out: &mut Markup, (mark, uses): &(&TypeMark, usize)| {
            for text in [&self.names[mark.file as usize], &mark.old, &mark.new] {
                out.text_in("td", "mono", text);
            }
            out.text_in("td", "reason", reason(mark));
            out.text_in("td", "", &uses.to_string());
        };
        if !shown.is_empty() {
            out.element("div", "card", |out| {
                out.text_in("h2", "", "Types that changed");
                out.table(
                    "Types that changed",
                    &["File", "Was", "Is", "Why", "Attributes"],
                    |out| {
                        shown.iter().for_each(|own| out.element("tr", "", |out| row(out, own)));
                    },
                );
            });
        }
        left_out
    }

    fn write_listing(&self, out: &mut Markup, text: &str, query: &SheetQuery) -> u32 {
        let lines = Lines::new(text);
        let mut wanted: Vec<_> = self.linked.marks.iter().map(|own| lines.at(own.start)).collect();
        wanted.dedup();
        let is_whole = lines.count() as usize <= LINES;
        if is_whole || wanted.is_empty() || !query.search.trim().is_empty() {
            wanted = (0..lines.count()).collect();
        }
        let is_cut = wanted.len() < lines.count() as usize;
        let numbered = wanted.into_iter().map(|line| (line, &text[lines.range(text, line)]));
        let (shown, left_out) = screenful(numbered, |own| own.1, LINES, query);
        out.element("div", "card", |out| {
            out.text_in(
                "h2",
                "",
                if is_cut { "The lines where a type changed" } else { "Linked IR" },
            );
            out.scrolling("Linked IR", |out| {
                for (line, _) in shown {
                    out.element("div", "row", |out| {
                        out.text_in("span", "number", &(line + 1).to_string());
                        out.element("code", "", |out| {
                            self.write_line(out, text, lines.range(text, line))
                        });
                    });
                }
            });
        });
        left_out
    }

    fn write_line(&self, out: &mut Markup, text: &str, line: std::ops::Range<usize>) {
        let marks = &self.linked.marks;
        let end = line.end.min(text.floor_char_boundary(line.start + LONGEST_LINE));
        let first = marks.partition_point(|own| (own.start as usize) < line.start);
        let mut at = line.start;
        for mark in marks[first..].iter().take_while(|own| own.end as usize <= end) {
            out.text(&text[at..mark.start as usize]);
            at = mark.end as usize;
            let kind = SlotKind::ALL.into_iter().find(|kind| kind.name() == mark.attribute);
            let class = format!("slot {}", kind.map_or("none", SlotKind::name));
            let title = format!(
                "Was {} in {}. {}.",
                mark.old,
                self.names[mark.file as usize],
                reason(mark)
            );
            out.element_with("mark", &[("class", &class), ("title", &title)], |out| {
                out.text(&text[mark.start as usize..at]);
            });
        }
        out.text(&text[at..end]);
        out.text(if end < line.end { "…" } else { "" });
    }
}

fn reason(mark: &TypeMark) -> &'static str {
    match mark.change {
        TypeChange::Renamed => "Renamed, since a different type has its name",
        TypeChange::Merged => "Merged with a type of the same structure",
    }
}

impl Outcome for Modules {
    fn write(&mut self, out: &mut Markup, query: &SheetQuery) -> Sheet {
        if self.names.is_empty() {
            return Sheet::default();
        }
        let query = SheetQuery { first: None, ..query.clone() };
        let modules = count(self.names.len(), "module");
        let (summary, tone, left_out) = match &self.linked.text {
            Some(text) => {
                let changed = count(self.linked.marks.len(), "attribute");
                let left_out =
                    self.write_types(out, &query) + self.write_listing(out, text, &query);
                (format!("Linked {modules}; {changed} changed type."), Tone::Good, left_out)
            }
            None => (format!("Could not link {modules}; the messages say why."), Tone::Bad, 0),
        };
        let all = &self.linked.diagnostics;
        let mut sheet = with_messages(all.iter().map(|own| (own.span.map(|_| Pane::Input), own)));
        // A note names the other side of the message before it, so here the order is kept.
        let position = |own: &eightbyte_report::Message| {
            all.iter().position(|it| {
                (&it.message, &it.file, it.line) == (&own.message, &own.file, own.line)
            })
        };
        sheet.messages.sort_by_cached_key(|(_, own)| position(own));
        Sheet { summary, tone, left_out, language: Some(Language::Llvm), ..sheet }
    }

    fn module(&self) -> Option<&str> {
        self.linked.text.as_deref()
    }
}
