//! Keeps an analysis, and answers an interactive view's queries a screenful at a time.

use eightbyte_abi::Target;
use eightbyte_report::view::{
    Detail, Entry, Focus, Query, Row, Seek, Slice, Slot, Trait, View, Window,
};
use eightbyte_report::{Answer, FunctionKind, Mark, Message, Mode, Severity, SlotKind, Value};

use crate::analysis::{Analysis, Heading};
use crate::choices::choices;
use crate::describe::Depth;
use crate::listing::Listing;
use crate::lowering::Lowering;
use crate::reporting::Plans;

pub(crate) const MOST_MESSAGES: usize = 100;
const MOST_PARAMS: usize = 256;

pub struct Session {
    analysis: Analysis,
    entries: Vec<Entry>,
    messages: Vec<Message>,
    message_count: u32,
    listing: Result<Listing, String>,
    slot_counts: Vec<(SlotKind, u32)>,
}

fn traits(answer: &Answer) -> Vec<Trait> {
    let any = |test: fn(&Value) -> bool| answer.values().any(|(_, value)| test(value));
    let has = |wanted: &Trait| match wanted {
        Trait::Sret => answer.result.mode == Mode::Sret,
        Trait::Coerced => any(|value| value.slot == Some(SlotKind::Coercion)),
        Trait::Stack => answer.stack_size > answer.reserved,
        Trait::Disputed => answer.alternatives.iter().any(|other| other.compiler.is_some()),
    };
    Trait::ALL.into_iter().filter(has).collect()
}

/// Keeps as many parameters as a view can draw at once. Returns how many it leaves out.
fn shorten(answer: &mut Answer) -> u32 {
    let left_out = answer.params.len().saturating_sub(MOST_PARAMS);
    answer.params.truncate(MOST_PARAMS);
    answer.alternatives.iter_mut().for_each(|other| other.params.truncate(MOST_PARAMS));
    left_out as u32
}

/// The indices of `window` among `total` items. A window past the end shows the last ones.
fn clamp(window: Window, total: u32) -> std::ops::Range<u32> {
    let first = window.first.min(total.saturating_sub(window.count));
    first..total.min(first.saturating_add(window.count))
}

impl Session {
    pub fn new(mut analysis: Analysis) -> Self {
        let listed = analysis.listed.clone();
        let mut found = Vec::with_capacity(listed.len());
        let failures = analysis.visit(&listed, Depth::Brief, Plans::Without, &mut |function| {
            found.push(function.answer().map(traits))
        });
        let entry = |(index, (traits, &function)): (u32, (Option<Vec<Trait>>, &usize))| {
            let Heading { name, kind, span } = analysis.heading(function);
            let (failed, traits) = (traits.is_none(), traits.unwrap_or_default());
            Entry { index, name: name.to_owned(), kind, traits, failed, span: Some(span) }
        };
        let mut entries: Vec<Entry> =
            (0..).zip(found.into_iter().zip(&listed)).map(entry).collect();

        let (listing, further) = Listing::of(&analysis);
        let all = analysis
            .diagnostics_with(analysis.answer_diagnostics(failures).into_iter().chain(further));
        let of = |severity| all.iter().filter(move |diagnostic| diagnostic.severity == severity);
        let first = [Severity::Error, Severity::Warning, Severity::Note]
            .into_iter()
            .flat_map(of)
            .take(MOST_MESSAGES);

        let marks = listing.as_ref().map_or(&[][..], |listing| &listing.lowering.marks);
        // In IR that is lowered already, only the marks tell which values were coerced.
        let coerced = marks.iter().filter(|mark| mark.wire && mark.kind == SlotKind::Coercion);
        for function in coerced.filter_map(|mark| mark.function) {
            let traits = &mut entries[function as usize].traits;
            traits.extend((!traits.contains(&Trait::Coerced)).then_some(Trait::Coerced));
        }
        let count = |kind| (kind, marks.iter().filter(|mark| mark.kind == kind).count() as u32);
        Self {
            entries,
            messages: analysis.locate(first.cloned()),
            message_count: all.len() as u32,
            slot_counts: SlotKind::ALL.into_iter().map(count).filter(|count| count.1 > 0).collect(),
            listing,
            analysis,
        }
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// The IR that the view shows.
    pub fn lowering(&self) -> Option<&Lowering> {
        self.listing.as_ref().ok().map(|listing| &listing.lowering)
    }

    pub fn detail(&mut self, index: u32) -> Option<Detail> {
        let function = *self.analysis.listed.get(index as usize)?;
        let mut answer = self.analysis.answers(&[function], Depth::Detail, Plans::Without).pop()?;
        Some(Detail {
            index,
            left_out: answer.as_mut().map_or(0, shorten),
            name: self.entries[index as usize].name.clone(),
            answer: answer.map_err(|error| error.message),
        })
    }

    pub fn view(&mut self, query: &Query) -> View {
        let input = self.analysis.source(0).map_or("", |(_, text)| text);
        if let Ok(listing) = &mut self.listing {
            listing.compare(input, query.compare);
        }
        let found = query.seek.and_then(|seek| self.seek(seek, &query.hidden));
        let focus =
            found.as_ref().and_then(|(slot, _)| slot.function).or_else(|| self.focus(&query.focus));
        let assumed = &self.analysis.assumptions;
        let target = Target::parse(&assumed.target).ok();
        View {
            choices: target.iter().flat_map(|target| choices(target, assumed.language)).collect(),
            has_gcc: target.is_some_and(|target| target.models_gcc()),
            assumptions: self.analysis.assumptions.clone(),
            messages: self.messages.clone(),
            message_count: self.message_count,
            function_count: self.entries.len() as u32,
            list: self.list(query, focus),
            detail: focus.and_then(|index| self.detail(index)),
            rows: self.rows(query, focus),
            slot_counts: self.slot_counts.clone(),
            found,
            refusal: self.listing.as_ref().err().cloned(),
        }
    }

    fn focus(&self, focus: &Focus) -> Option<u32> {
        let at_cursor = |cursor: u32| {
            let around = |entry: &&Entry| {
                entry.span.is_some_and(|span| {
                    span.file == 0 && (span.start..=span.end + 1).contains(&cursor)
                })
            };
            // The semicolon counts. A callback's declaration lies inside its record's.
            self.entries
                .iter()
                .filter(around)
                .min_by_key(|entry| entry.span.map(|span| span.end - span.start))
        };
        let at_index = || self.entries.get(focus.index? as usize);
        // Someone who asked for a call wants to see it, and not the function that it is named after.
        let calls = self.entries.iter().filter(|entry| entry.kind == FunctionKind::Call);
        let preferred = at_index().into_iter().chain(calls).chain(&self.entries);
        let named = |name: &String| preferred.clone().find(|entry| entry.name == *name);
        let entry = focus
            .cursor
            .and_then(at_cursor)
            .or_else(|| named(focus.name.as_ref()?))
            .or_else(|| preferred.clone().next());
        entry.map(|entry| entry.index)
    }

    fn list(&self, query: &Query, focus: Option<u32>) -> Slice<Entry> {
        let search = query.search.trim().to_ascii_lowercase();
        let matches = |entry: &&Entry| {
            query.filters.iter().all(|wanted| entry.traits.contains(wanted))
                && (search.is_empty() || entry.name.to_ascii_lowercase().contains(&search))
        };
        let matching: Vec<_> = self.entries.iter().filter(matches).collect();
        let shown = clamp(query.list, matching.len() as u32);
        Slice {
            total: matching.len() as u32,
            first: shown.start,
            items: shown.map(|at| matching[at as usize].clone()).collect(),
            focus: matching.iter().position(|entry| Some(entry.index) == focus).map(|at| at as u32),
        }
    }

    fn slot(&self, index: usize, mark: &Mark) -> Slot {
        Slot {
            index: index as u32,
            kind: mark.kind,
            function: mark.function,
            value: mark.value,
            piece: self.listing.as_ref().ok().and_then(|listing| listing.piece(index)),
            note: self.analysis.slot_note(mark),
        }
    }

    fn rows(&self, query: &Query, focus: Option<u32>) -> Slice<Row> {
        let Ok(listing) = &self.listing else {
            return Slice { total: 0, first: 0, items: Vec::new(), focus: None };
        };
        let input = self.analysis.source(0).map_or("", |(_, text)| text);
        let slot = |index, mark: &Mark| {
            (!query.hidden.contains(&mark.kind)).then(|| self.slot(index, mark))
        };
        let shown = clamp(query.rows, listing.row_count());
        Slice {
            total: listing.row_count(),
            first: shown.start,
            items: shown.map(|row| listing.row(input, row, &slot)).collect(),
            focus: focus.and_then(|index| {
                listing.starts(&self.analysis, &[self.analysis.listed[index as usize]]).pop()
            }),
        }
    }

    /// Goes round from the last slot to the first.
    fn seek(&self, seek: Seek, hidden: &[SlotKind]) -> Option<(Slot, u32)> {
        let listing = self.listing.as_ref().ok()?;
        let marks = &listing.lowering.marks;
        let count = marks.len();
        let step = |distance: usize| match seek {
            Seek::After(from) => (from.map_or(0, |from| from as usize + 1) + distance) % count,
            Seek::Before(from) => {
                (from.map_or(0, |from| from as usize % count) + 2 * count - 1 - distance) % count
            }
        };
        let index = (0..count).map(step).find(|&index| !hidden.contains(&marks[index].kind))?;
        Some((self.slot(index, &marks[index]), listing.row_at(marks[index].start)))
    }
}
