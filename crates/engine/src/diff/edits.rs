//! Finds the lines of an edit.
//!
//! Lines are compared as multisets, declaration by declaration, so moving a declaration is no edit
//! and nothing takes more than linear time.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use eightbyte_report::Span;
use eightbyte_report::diff::{EditedLine, Version};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;
use crate::lines::Lines;

/// Where something stands in each version.
pub(super) type Spans = [Option<Span>; 2];

pub(super) const NOWHERE: Spans = [None; 2];

/// Of each version, in one cause.
const MOST_LINES: usize = 6;
const LONGEST_LINE: usize = 160;
/// How many typedefs and macros one search follows.
const MOST_DEFINITIONS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    version: Version,
    file: u32,
    start: u32,
    /// Without the space around it.
    text: &'a str,
}

/// What differs between the versions as wholes.
struct Index<'a> {
    changed: Vec<Line<'a>>,
    is_changed: FxHashSet<&'a str>,
    /// The lines of the typedefs, macros and constants of each name.
    definitions: FxHashMap<&'a str, Vec<Line<'a>>>,
    packing: Vec<Line<'a>>,
}

pub(super) struct Edits<'a> {
    analyses: [&'a Analysis; 2],
    numbers: RefCell<FxHashMap<(Version, u32), Lines>>,
    index: OnceCell<Index<'a>>,
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

fn is_comment(line: &str) -> bool {
    let block = line.starts_with("/*") && line.find("*/").is_none_or(|end| end + 2 == line.len());
    block || line.starts_with("//") || line.starts_with("* ") || matches!(line, "" | "*" | "*/")
}

/// The lines that the other list has not got, or not as often.
fn differing<'a>(lists: &[Vec<Line<'a>>; 2]) -> Vec<Line<'a>> {
    let mut found = Vec::new();
    for (own, other) in [(&lists[0], &lists[1]), (&lists[1], &lists[0])] {
        let mut spare: FxHashMap<&str, usize> = FxHashMap::default();
        other.iter().for_each(|line| *spare.entry(line.text).or_default() += 1);
        for line in own {
            match spare.get_mut(line.text).filter(|count| **count > 0) {
                Some(count) => *count -= 1,
                None => found.push(*line),
            }
        }
    }
    found
}

/// The name that a typedef, a macro or a constant defines, if the text starts one.
fn defined_name(text: &str) -> Option<&str> {
    let mut leading = words(text);
    match (text.chars().next()?, leading.next()?) {
        ('#', "define" | "undef") | (_, "using") => leading.next(),
        ('#', _) => None,
        (_, "typedef") if !text.contains('{') => {
            let declarator = text.split(';').next()?;
            let inner = declarator.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
            match inner.and_then(|(inner, _)| inner.split_once('*')).filter(|(before, after)| {
                words(before).count() <= 1 && words(after).next().is_some()
            }) {
                Some((_, name)) => words(name).next_back(),
                None => words(declarator.split(['(', '[']).next()?)
                    .rfind(|word| !word.starts_with("__attribute")),
            }
        }
        _ => words(text.split_once('=')?.0).next_back(),
    }
}

impl<'a> Edits<'a> {
    pub(super) fn new(analyses: [&'a Analysis; 2]) -> Self {
        Self { analyses, numbers: RefCell::default(), index: OnceCell::new() }
    }

    fn source(&self, version: Version, file: u32) -> (&'a str, &'a str) {
        self.analyses[version as usize].source(file).unwrap_or_default()
    }

    pub(super) fn text(&self, version: Version, span: Span) -> &'a str {
        self.source(version, span.file).1.get(span.range()).unwrap_or_default()
    }

    /// The file's name and the line's number.
    pub(super) fn locate(&self, version: Version, file: u32, offset: u32) -> (String, u32) {
        let (name, text) = self.source(version, file);
        let mut numbers = self.numbers.borrow_mut();
        let lines = numbers.entry((version, file)).or_insert_with(|| Lines::new(text));
        (name.to_owned(), lines.at(offset) + 1)
    }

    fn lines(&self, version: Version, file: u32, range: Range<usize>) -> Vec<Line<'a>> {
        let mut next = range.start;
        let text = self.source(version, file).1.get(range).unwrap_or_default();
        let lines = text.split(['\r', '\n']).map(|line| {
            let start = next as u32;
            next += line.len() + 1;
            Line { version, file, start, text: line.trim_start_matches('\u{feff}').trim() }
        });
        lines.filter(|line| !is_comment(line.text)).collect()
    }

    /// The span's lines, each whole unless it is very long.
    fn lines_around(&self, version: Version, span: Option<Span>) -> Vec<Line<'a>> {
        let Some(span) = span else { return Vec::new() };
        let text = self.source(version, span.file).1;
        let [start, end] = [span.start, span.end].map(|at| text.floor_char_boundary(at as usize));
        let from = text.floor_char_boundary(start.saturating_sub(LONGEST_LINE));
        let to = text.floor_char_boundary(end + LONGEST_LINE);
        let first = text[from..start].rfind(['\r', '\n']).map(|at| from + at + 1);
        let last = text[end..to].find(['\r', '\n']).map(|at| end + at);
        let first = first.unwrap_or(if from == 0 { 0 } else { start });
        self.lines(
            version,
            span.file,
            first..last.unwrap_or(if to == text.len() { to } else { end }),
        )
    }

    /// Whether the two spans differ in more than their spacing.
    pub(super) fn differ(&self, spans: Spans) -> bool {
        let [Some(old), Some(new)] = spans else { return false };
        let (old, new) = (self.text(Version::Old, old), self.text(Version::New, new));
        old != new && !old.split_whitespace().eq(new.split_whitespace())
    }

    /// Whether two declarations differ only inside a part of each.
    pub(super) fn differ_only_within(&self, wholes: Spans, parts: Spans) -> bool {
        let around = |at: usize| {
            let (whole, part) = wholes[at].zip(parts[at])?;
            (whole.file == part.file && whole.start < part.start && part.end < whole.end)
                .then_some([Span { end: part.start, ..whole }, Span { start: part.end, ..whole }])
        };
        let Some((old, new)) = around(0).zip(around(1)) else { return false };
        (0..2).all(|at| !self.differ([Some(old[at]), Some(new[at])]))
    }

    /// The lines in which two versions of one declaration differ.
    pub(super) fn between(&self, spans: Spans) -> Vec<Line<'a>> {
        if spans.iter().all(Option::is_some) && !self.differ(spans) {
            return Vec::new();
        }
        let lists = Version::BOTH.map(|own| self.lines_around(own, spans[own as usize]));
        let found = differing(&lists);
        if !found.is_empty() {
            return found;
        }
        // The same lines in another order.
        let [old, new] = &lists;
        let moved = || old.iter().zip(new).filter(|(old, new)| old.text != new.text);
        moved().map(|pair| *pair.0).chain(moved().map(|pair| *pair.1)).collect()
    }

    /// The lines of the spans that the other version has nowhere.
    pub(super) fn changed_in(&self, spans: Spans) -> Vec<Line<'a>> {
        let lines = Version::BOTH.map(|own| self.lines_around(own, spans[own as usize]));
        let is_changed = |line: &Line<'_>| self.index().is_changed.contains(line.text);
        lines.into_iter().flatten().filter(is_changed).collect()
    }

    /// The changed typedefs, macros and constants that the spans' lines rest on.
    pub(super) fn definitions(&self, spans: Spans) -> Vec<Line<'a>> {
        let index = self.index();
        let own = Version::BOTH.map(|own| self.lines_around(own, spans[own as usize]));
        let mut waiting: Vec<_> = own.iter().flatten().flat_map(|line| words(line.text)).collect();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(word) = waiting.pop().filter(|_| seen.len() < MOST_DEFINITIONS) {
            let Some(lines) = index.definitions.get(word).filter(|_| seen.insert(word)) else {
                continue;
            };
            for line in lines.iter().take(MOST_DEFINITIONS) {
                waiting.extend(words(shortened(line.text)));
                found.extend(index.is_changed.contains(line.text).then_some(*line));
            }
        }
        found
    }

    /// For a change that nothing nearer accounts for: the changed packing, or else a short edit whole.
    pub(super) fn elsewhere(&self) -> Vec<Line<'a>> {
        let Index { changed, packing, .. } = self.index();
        let lines = if packing.is_empty() { changed } else { packing };
        if lines.len() <= 2 * MOST_LINES { lines.clone() } else { Vec::new() }
    }

    /// The old lines and then the new, each once, and no more than anyone would read.
    pub(super) fn shown(&self, lines: &[Line<'a>]) -> Vec<EditedLine> {
        let (mut seen, mut shown) = (FxHashSet::default(), Vec::new());
        for version in Version::BOTH {
            let own = lines.iter().filter(|line| line.version == version);
            let own = own.filter(|line| seen.insert((version, line.file, line.start)));
            shown.extend(own.take(MOST_LINES).map(|own| {
                let (file, line) = self.locate(version, own.file, own.start);
                let kept = shortened(own.text);
                let text = [kept, if kept.len() < own.text.len() { "…" } else { "" }].concat();
                EditedLine { version, file, line, text: text.replace('\t', " ") }
            }));
        }
        shown.shrink_to_fit();
        shown
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let lists = Version::BOTH.map(|version| {
                let texts = (0..).map_while(|file| self.analyses[version as usize].source(file));
                let lines =
                    (0..).zip(texts).map(|(at, own)| self.lines(version, at, 0..own.1.len()));
                let joined = lines.reduce(|mut all, more| {
                    all.extend(more);
                    all
                });
                joined.unwrap_or_default()
            });
            let changed = differing(&lists);
            let is_packing =
                |line: &&Line<'_>| line.text.starts_with('#') && line.text.contains("pack");
            Index {
                is_changed: changed.iter().map(|line| line.text).collect(),
                definitions: definitions(&lists),
                packing: changed.iter().filter(is_packing).copied().collect(),
                changed,
            }
        })
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_LINE)]
}

fn definitions<'a>(lists: &[Vec<Line<'a>>; 2]) -> FxHashMap<&'a str, Vec<Line<'a>>> {
    let mut definitions: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut open = None;
    for line in lists.iter().flatten() {
        let is_continued = open.is_some();
        let Some(name) = open.take().or_else(|| defined_name(shortened(line.text))) else {
            continue;
        };
        definitions.entry(name).or_default().push(*line);
        let is_typedef =
            is_continued && !line.text.starts_with('#') || line.text.starts_with("typedef");
        let goes_on = line.text.ends_with('\\') || is_typedef && line.text.ends_with([',', '(']);
        open = goes_on.then_some(name);
    }
    definitions
}
