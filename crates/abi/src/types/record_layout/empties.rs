//! Keeps two empty subobjects of one class from sharing an address (Itanium C++ ABI 2.4, II).
//!
//! A hierarchy can have exponentially many subobjects, so a search looks only at the offsets
//! where a clash is possible, and gives up past a limit.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data_layout::aligned;
use crate::{Kind, LayoutError, RecordBody, RecordId, TypeId, Types};

/// How many subobjects one class's layout may visit, and how many more for each base and member.
const VISITS: u64 = 1 << 16;
const VISITS_PER_PART: u64 = 1 << 10;

/// Something to place.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// A base, and the virtual bases that lie inside it with their offsets there.
    Base(RecordId, &'a [(RecordId, u64)]),
    Member(TypeId),
}

pub(super) struct Empties<'a> {
    types: &'a Types,
    /// The size of the largest empty class that may yet be tried at offset 0.
    largest: u64,
    taken: FxHashSet<(RecordId, u64)>,
    /// For each class, the first offset that is not taken.
    first_free: FxHashMap<RecordId, u64>,
    /// Nothing is taken from here on.
    end: u64,
    visits_left: u64,
    found: Vec<(RecordId, u64)>,
}

impl<'a> Empties<'a> {
    pub fn new(types: &'a Types, body: &RecordBody) -> Self {
        Self {
            types,
            largest: body.lineage().largest_empty,
            taken: FxHashSet::default(),
            first_free: FxHashMap::default(),
            end: 0,
            visits_left: VISITS,
            found: Vec::new(),
        }
    }

    /// Absent if the part can lie at `offset`, else the least offset that might do.
    pub fn clash(&mut self, part: Part, offset: u64) -> Result<Option<u64>, LayoutError> {
        if offset >= self.end {
            return Ok(None);
        }
        self.find(part, offset, offset..self.end)?;
        let past = |&(class, at): &(RecordId, u64)| {
            offset + self.first_free[&class].saturating_sub(at).max(1)
        };
        Ok(self.found.iter().filter(|empty| self.taken.contains(empty)).map(past).max())
    }

    /// The first offset from `offset` on, in steps of `align`, where the part can lie.
    pub fn first_fit(&mut self, part: Part, offset: u64, align: u64) -> Result<u64, LayoutError> {
        let mut offset = aligned(offset, align);
        while let Some(next) = self.clash(part, offset)? {
            offset = next.next_multiple_of(align);
        }
        Ok(offset)
    }

    /// Notes the part's empty subobjects that a later part could meet: one that is tried at 0, or
    /// one that is put into this part, which can be done from `open_from` on.
    pub fn take(
        &mut self,
        part: Part,
        offset: u64,
        open_from: Option<u64>,
    ) -> Result<(), LayoutError> {
        if self.largest == 0 {
            return Ok(());
        }
        self.visits_left += VISITS_PER_PART;
        let open = open_from.map(|start| start.max(self.largest)..u64::MAX);
        for window in std::iter::once(0..self.largest).chain(open) {
            self.find(part, offset, window)?;
            for &(class, at) in &self.found {
                self.taken.insert((class, at));
                self.end = self.end.max(at + 1);
                let free = self.first_free.entry(class).or_default();
                while self.taken.contains(&(class, *free)) {
                    *free += 1;
                }
            }
        }
        Ok(())
    }

    /// Fills `found` with the part's empty subobjects in `window`.
    fn find(&mut self, part: Part, offset: u64, window: Range<u64>) -> Result<(), LayoutError> {
        self.found.clear();
        match part {
            Part::Member(ty) => self.member(ty, offset, &window),
            Part::Base(class, inside) => {
                self.base(class, offset, &window)?;
                inside.iter().try_for_each(|&(base, at)| self.base(base, offset + at, &window))
            }
        }
    }

    fn member(&mut self, ty: TypeId, offset: u64, window: &Range<u64>) -> Result<(), LayoutError> {
        let types = self.types;
        let element = types.innermost_element(ty);
        let (Kind::Record(class), Some(body)) = (types.plain_kind(element), types.body(element))
        else {
            return Ok(());
        };
        let stride = body.layout.size;
        if stride == 0 || !has_empties(body) {
            return Ok(());
        }
        // In Microsoft's layout an empty base can lie at the very end of its element.
        let first = window.start.saturating_sub(offset + 1) / stride;
        let starts = (first..types.size(ty) / stride).map(|index| offset + index * stride);
        for start in starts.take_while(|&start| start < window.end) {
            self.base(class, start, window)?;
            for &(base, at) in &body.virtual_bases {
                self.base(base, start + at, window)?;
            }
        }
        Ok(())
    }

    /// Visits a class without its virtual bases.
    fn base(&mut self, id: RecordId, offset: u64, window: &Range<u64>) -> Result<(), LayoutError> {
        let body = self.types.base_body(id);
        if !has_empties(body) || offset >= window.end || offset + body.layout.size < window.start {
            return Ok(());
        }
        self.visits_left = self.visits_left.checked_sub(1).ok_or(LayoutError::TooIntricate)?;
        if body.empty_class && offset >= window.start {
            self.found.push((id, offset));
        }
        body.bases().try_for_each(|(base, at)| self.base(base, offset + at, window))?;
        body.fields().try_for_each(|(field, bits)| self.member(field.ty, offset + bits / 8, window))
    }
}

fn has_empties(body: &RecordBody) -> bool {
    body.empty_class || body.lineage().largest_empty > 0
}
