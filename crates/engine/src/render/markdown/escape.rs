//! Keeps the user's text as text, also inside a table's cell.

use crate::render::inert;

const LONGEST: usize = 400;

/// With no control characters, and not so long as to crowd out the rest.
pub(super) fn tamed(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    [&*inert(kept), if kept.len() < text.len() { "…" } else { "" }].concat()
}

/// Character references are the one escape that means the same in a cell, a paragraph and HTML.
fn referenced(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        // An underscore inside a word starts no emphasis.
        match "\\`*[]<>&|~!#$@".contains(character)
            || character == '_' && !previous.is_alphanumeric()
        {
            true => out += &format!("&#{};", u32::from(character)),
            false => out.push(character),
        }
        previous = character;
    }
    out
}

/// A name, a type or a path.
pub(super) fn code(text: &str) -> String {
    let text = tamed(text);
    let opens_tag = |(at, _)| {
        text[at + 1..].starts_with(|next: char| next.is_alphabetic() || "/!?".contains(next))
            && !text[..at].ends_with(char::is_alphanumeric)
    };
    match text.trim().is_empty()
        || text.contains(['`', '|', '\\'])
        || text.match_indices('<').any(opens_tag)
    {
        true => format!("<code>{}</code>", referenced(&text)),
        false => format!("`{text}`"),
    }
}

/// A sentence of the engine's, in which names stand in backticks.
pub(super) fn prose(text: &str) -> String {
    let mut text = tamed(text);
    if text.matches('`').count() % 2 == 1 {
        match text.ends_with('…') {
            true => text.push('`'),
            false => return referenced(&text),
        }
    }
    let parts = text.split('`').enumerate();
    parts.map(|(at, part)| if at % 2 == 1 { code(part) } else { referenced(part) }).collect()
}

/// For a link's destination.
pub(super) fn address(url: &str) -> String {
    let byte =
        |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&'*+,;=%".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
    url.bytes().map(byte).collect()
}
