//! Ties the source and the IR's slots to the bytes of the function on show.

use eightbyte_report::picture::Selection;
use eightbyte_report::view::Slot;
use eightbyte_report::{Answer, Span, ValueRef};

use super::State;

impl State {
    /// The bytes that a slot of the function on show serves.
    pub fn selection_of(&self, slot: &Slot) -> Option<Selection> {
        let shown = self.view.as_ref()?.detail.as_ref()?.index;
        let value = self.answer()?.value(slot.value).filter(|_| slot.function == Some(shown))?;
        let piece = slot
            .piece
            .and_then(|piece| value.pieces.get(piece as usize))
            .filter(|_| value.pieces.len() > 1);
        Some(piece.map_or(Selection::whole(slot.value), |piece| {
            Selection::bits(slot.value, piece.offset * 8, piece.size * 8)
        }))
    }

    /// The places in the source of each value and of each member, with what they stand for.
    fn places(&self) -> impl Iterator<Item = (Span, Selection)> {
        let values = self.answer().into_iter().flat_map(Answer::values);
        let places = values.flat_map(|(which, value)| {
            let members = value.members.iter().enumerate();
            let members = members
                .map(move |(index, member)| (member.span, Selection::member(which, index, member)));
            [(value.span, Selection::whole(which))].into_iter().chain(members)
        });
        places
            .filter_map(|(span, selection)| Some((span.filter(|span| span.file == 0)?, selection)))
    }

    /// A record may be both the result and an argument. Its members then stand for the argument.
    pub(super) fn selection_at(&self, offset: u32) -> Option<Selection> {
        let around = self.places().filter(|(span, _)| (span.start..=span.end).contains(&offset));
        let is_result = |selection: &Selection| selection.value == ValueRef::Result;
        around
            .min_by_key(|(span, selection)| (span.end - span.start, is_result(selection)))
            .map(|place| place.1)
    }

    /// The source that the selection lights.
    pub fn lit_spans(&self) -> Vec<Span> {
        let is_lit = |selection: &Selection| {
            self.selection.is_some_and(|selected| selected.meets(selection))
        };
        self.places().filter(|(_, selection)| is_lit(selection)).map(|(span, _)| span).collect()
    }
}
