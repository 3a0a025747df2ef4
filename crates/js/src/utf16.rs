//! Converts between byte offsets and JavaScript's UTF-16 offsets.

use std::collections::BTreeMap;

use eightbyte_engine::Sources;
use eightbyte_report::Span;

/// Each source file's offsets, worked out when a span first points into it.
#[derive(Default)]
pub struct Offsets(BTreeMap<u32, Drift>);

impl Offsets {
    pub fn of(&mut self, sources: &Sources<'_>, file: u32) -> &Drift {
        self.0.entry(file).or_insert_with(|| Drift::of(sources(file).map_or("", |(_, text)| text)))
    }

    pub fn convert(&mut self, sources: &Sources<'_>, span: &mut Span) {
        let drift = self.of(sources, span.file);
        (span.start, span.end) = (drift.to_utf16(span.start), drift.to_utf16(span.end));
    }

    #[cfg(not(feature = "lean"))]
    pub fn convert_messages(
        &mut self,
        sources: &Sources<'_>,
        messages: &mut [eightbyte_report::Message],
    ) {
        let spans = messages.iter_mut().filter_map(|message| message.span.as_mut());
        spans.for_each(|span| self.convert(sources, span));
    }
}

/// The places where the two counts drift apart: the byte and the UTF-16 offset after each
/// character that is not ASCII.
pub struct Drift(Vec<(u32, u32)>);

impl Drift {
    pub fn of(text: &str) -> Self {
        let mut marks = vec![(0, 0)];
        if !text.is_ascii() {
            let mut surplus = 0;
            for (at, character) in
                text.char_indices().filter(|(_, character)| !character.is_ascii())
            {
                surplus += character.len_utf8() - character.len_utf16();
                let end = at + character.len_utf8();
                marks.push((end as u32, (end - surplus) as u32));
            }
        }
        Self(marks)
    }

    pub fn to_utf16(&self, byte: u32) -> u32 {
        let (bytes, units) = self.0[self.0.partition_point(|mark| mark.0 <= byte) - 1];
        units + (byte - bytes)
    }

    pub fn to_byte(&self, unit: u32) -> u32 {
        let (bytes, units) = self.0[self.0.partition_point(|mark| mark.1 <= unit) - 1];
        bytes.saturating_add(unit - units)
    }
}

#[cfg(test)]
mod tests {
    use super::Drift;

    #[test]
    fn every_boundary_converts_both_ways() {
        let text = "a é 漢😀x\u{feff}";
        let drift = Drift::of(text);
        for byte in (0..=text.len()).filter(|&byte| text.is_char_boundary(byte)) {
            let unit = text[..byte].encode_utf16().count() as u32;
            assert_eq!((drift.to_utf16(byte as u32), drift.to_byte(unit)), (unit, byte as u32));
        }
    }
}
