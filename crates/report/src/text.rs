//! Keeps the user's text as text, in HTML, in SVG and in a terminal.

use std::borrow::Cow;

/// Whether a terminal would obey it, or it reorders the text around it.
fn is_live(character: char) -> bool {
    matches!(character, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether all of it is printable ASCII, so that each byte is one harmless character.
pub fn is_printable(text: &str) -> bool {
    // With no early exit, this is done many bytes at a time.
    text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte))
}

/// Text with its control characters spelled out, so that a terminal shows them and obeys none.
pub fn inert(text: &str) -> Cow<'_, str> {
    if is_printable(text) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if is_live(character) {
            out.extend(character.escape_unicode())
        } else {
            out.push(character)
        }
    }
    out.into()
}

/// Appends `text`, inert and escaped for HTML or XML content and quoted attributes.
pub fn escape(out: &mut String, mut text: &str) {
    let is_special =
        |byte| !matches!(byte, b' '..=b'~') || matches!(byte, b'&' | b'<' | b'>' | b'"');
    while let Some(at) = text.bytes().position(is_special) {
        out.push_str(&text[..at]);
        let mut rest = text[at..].chars();
        match rest.next().unwrap_or_default() {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            spacing @ ('\n' | '\r' | '\t') => out.push(spacing),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            live if is_live(live) => out.extend(live.escape_unicode()),
            other => out.push(other),
        }
        text = rest.as_str();
    }
    out.push_str(text);
}

/// Appends a number in decimal, several times faster than `write!` does.
pub fn push_number(out: &mut String, number: u64) {
    if number >= 10 {
        push_number(out, number / 10);
    }
    out.push(char::from(b'0' + (number % 10) as u8));
}

/// Takes a document a part at a time.
pub type Sink<'a> = &'a mut dyn FnMut(&str);

/// All that `write` gives its sink.
pub fn gathered(write: impl FnOnce(Sink<'_>)) -> String {
    let mut text = String::new();
    write(&mut |part| text += part);
    text
}
