//! What a web page or another encoding does to IR and to plans, whose own grammars forgive neither.

use std::borrow::Cow;
use std::ops::Range;

use eightbyte_report::{Diagnostic, Severity, Span};
use memchr::{memchr2, memchr3, memmem};

const NO_BREAK_SPACE: &str = "\u{a0}";
const REPLACEMENT: &str = "\u{fffd}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Ir,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Code,
    /// Also a quoted name.
    String,
    Comment,
}

/// The part that `text` starts with, and its length. One that is never closed takes the rest.
fn first_part(text: &[u8], syntax: Syntax) -> (Part, Option<usize>) {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = syntax == Syntax::Json && byte == b'\\' && !is_escaped;
        closes
    };
    match text {
        [b'"', rest @ ..] => (Part::String, rest.iter().position(closes).map(|at| at + 2)),
        [b';', ..] => (Part::Comment, memchr2(b'\n', b'\r', text)),
        [b'/', b'*', rest @ ..] => (Part::Comment, memmem::find(rest, b"*/").map(|at| at + 4)),
        _ => (Part::Code, memchr3(b'"', b';', b'/', &text[1..]).map(|at| at + 1)),
    }
}

fn parts(text: &str, syntax: Syntax) -> impl Iterator<Item = (Part, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (end, Some(&text.as_bytes()[end..]).filter(|rest| !rest.is_empty())?);
        let (part, length) = first_part(rest, syntax);
        end += length.unwrap_or(rest.len());
        Some((part, start..end))
    })
}

/// Where `wanted` first stands in a part of this kind.
fn find(text: &str, syntax: Syntax, kind: Part, wanted: &str) -> Option<usize> {
    // Nearly every text ends here.
    memmem::find(text.as_bytes(), wanted.as_bytes())?;
    let mut of_kind = parts(text, syntax).filter(|(part, _)| *part == kind);
    of_kind.find_map(|(_, range)| Some(range.start + text[range].find(wanted)?))
}

/// With a space for each non-breaking one outside strings. A text that is valid stays as it is.
pub(crate) fn with_plain_spaces(text: &str, syntax: Syntax) -> Cow<'_, str> {
    if find(text, syntax, Part::Code, NO_BREAK_SPACE).is_none() {
        return Cow::Borrowed(text);
    }
    let plain = |(part, range): (Part, Range<usize>)| match part {
        Part::String => Cow::Borrowed(&text[range]),
        Part::Code | Part::Comment => Cow::Owned(text[range].replace(NO_BREAK_SPACE, " ")),
    };
    parts(text, syntax).map(plain).collect::<String>().into()
}

pub(crate) fn make_spaces_plain(text: &mut String, syntax: Syntax) {
    if let Cow::Owned(plain) = with_plain_spaces(text, syntax) {
        *text = plain;
    }
}

/// The offsets of the spaces that `plain` has in place of non-breaking ones, each a byte shorter.
pub(crate) fn changed_spaces(text: &str, plain: &str) -> Vec<u32> {
    let pairs = plain.char_indices().zip(text.chars());
    pairs.filter(|((_, new), old)| new != old).map(|((at, _), _)| at as u32).collect()
}

/// The offset of the first U+FFFD in a string or a quoted name of IR. Decoding leaves that character
/// for bytes that are not UTF-8, which does no harm in a comment and is an error anywhere else.
pub fn replaced_in_ir(text: &str) -> Option<usize> {
    find(text, Syntax::Ir, Part::String, REPLACEMENT)
}

/// Only a warning, since whether decoding put the character there is no longer known.
pub(crate) fn replacement_warning(text: &str, file: u32) -> Option<Diagnostic> {
    let start = replaced_in_ir(text)? as u32;
    let span = Span { file, start, end: start + REPLACEMENT.len() as u32 };
    let message = "this string has U+FFFD, which may stand for bytes that were not UTF-8";
    let warning = Diagnostic::new(Severity::Warning, Some(span), message);
    Some(warning.with_help("write each byte that is not ASCII as an escape, such as `\\E9`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_spaces_of_copied_text_change_and_never_in_a_string() {
        for (syntax, text, plain) in [
            (Syntax::Ir, "a ;_\n/*_*/ \"_\"", "a ;_\n/*_*/ \"_\""),
            (Syntax::Ir, "a_;_\"\r_/*\"_*/_\"_;\\\"_é/_\"_", "a ; \"\r /*\" */ \"_;\\\" é/ \"_"),
            (Syntax::Json, r#"{_"\"_\\"_:_1}"#, r#"{ "\"_\\" : 1}"#),
        ] {
            let [text, plain] = [text, plain].map(|text| text.replace('_', NO_BREAK_SPACE));
            assert_eq!(with_plain_spaces(&text, syntax), plain);
        }
    }
}
