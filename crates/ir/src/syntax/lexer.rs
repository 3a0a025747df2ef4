//! Tokens, and the names that they spell.

use std::borrow::Cow;
use std::fmt::Write;

use eightbyte_report::Span;
use memchr::{memchr, memchr2, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword or a primitive type.
    Word,
    Number,
    String,
    /// `name:`, with its colon.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name`, `!0`, or the lone `!` before a tuple or a string.
    Metadata,
    /// `#0`
    Group,
    /// `#dbg_value` and its kin.
    Record,
    /// `^0`
    Summary,
    Ellipsis,
    Punct(u8),
    /// A character that IR has no use for, or a string or comment that never ends.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn span(self) -> Span {
        span(self.start, self.end)
    }

    pub fn opens(self) -> bool {
        matches!(self.kind, Kind::Punct(b'(' | b'[' | b'{' | b'<'))
    }

    pub fn closes(self) -> bool {
        matches!(self.kind, Kind::Punct(b')' | b']' | b'}' | b'>'))
    }
}

pub(crate) fn span(start: u32, end: u32) -> Span {
    Span { file: 0, start, end }
}

const fn byte_set(members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut i = 0;
    while i < members.len() {
        set[members[i] as usize] = true;
        i += 1;
    }
    set
}

const NAME: [bool; 256] =
    byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._");
const NESTING: [bool; 256] = byte_set(b"()[]{}<>\";/\n");

/// The first token at or after `from`.
#[inline(always)]
pub(super) fn token_at(text: &str, from: usize) -> Token {
    let bytes = text.as_bytes();
    let (start, starts_line) = skip_trivia(bytes, from);
    let (kind, end) = match bytes.get(start) {
        None => (Kind::End, start),
        Some(b'%') => sigil_name(bytes, start, Kind::Local),
        Some(b'@') => global_name(bytes, start),
        Some(b'!') => (Kind::Metadata, metadata_name_end(bytes, start + 1)),
        Some(b'^') => sigil_name(bytes, start, Kind::Summary),
        Some(b'#') if bytes.get(start + 1).is_some_and(u8::is_ascii_digit) => {
            sigil_name(bytes, start, Kind::Group)
        }
        Some(b'#') => sigil_name(bytes, start, Kind::Record),
        Some(b'"') => match string_end(bytes, start) {
            Some(end) => labelled(bytes, Kind::String, end),
            None => (Kind::Stray, start + 1),
        },
        Some(
            &byte @ (b',' | b'=' | b'*' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>'
            | b'|' | b':'),
        ) => (Kind::Punct(byte), start + 1),
        Some(b'0'..=b'9' | b'-' | b'+') => labelled(bytes, Kind::Number, number_end(bytes, start)),
        Some(b'$') => {
            let (kind, end) = sigil_name(bytes, start, Kind::Comdat);
            labelled(bytes, kind, end)
        }
        Some(b'/') if bytes.get(start + 1) == Some(&b'*') => (Kind::Stray, bytes.len()),
        Some(b'.') if bytes[start..].starts_with(b"...") => (Kind::Ellipsis, start + 3),
        Some(&byte) if NAME[byte as usize] => {
            labelled(bytes, Kind::Word, bare_name_end(bytes, start))
        }
        Some(_) => (Kind::Stray, text.ceil_char_boundary(start + 1)),
    };
    Token { kind, starts_line, start: start as u32, end: end as u32 }
}

#[inline]
fn skip_trivia(bytes: &[u8], mut at: usize) -> (usize, bool) {
    let mut starts_line = at == 0;
    if starts_line && bytes.starts_with("\u{feff}".as_bytes()) {
        at = 3;
    }
    loop {
        match bytes.get(at) {
            Some(b' ' | b'\t') => at += 1,
            Some(b'\n' | b'\r') => (at, starts_line) = (at + 1, true),
            Some(b';' | b'/') => match comment_end(bytes, at) {
                Some(end) => at = end,
                None => return (at, starts_line),
            },
            _ => return (at, starts_line),
        }
    }
}

fn comment_end(bytes: &[u8], at: usize) -> Option<usize> {
    match &bytes[at..] {
        [b';', rest @ ..] => Some(at + 1 + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
        [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/").map(|length| at + length + 4),
        _ => None,
    }
}

/// The bytes before the first line end. LLVM takes a lone CR for one too.
pub(crate) fn line_length(text: &str) -> usize {
    memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

#[inline]
pub(crate) fn bare_name_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() && NAME[bytes[at] as usize] {
        at += 1;
    }
    at
}

/// Where the name that `bytes` end with starts.
pub(crate) fn bare_name_start(bytes: &[u8]) -> usize {
    bytes.iter().rposition(|&byte| !NAME[byte as usize]).map_or(0, |before| before + 1)
}

fn metadata_name_end(bytes: &[u8], at: usize) -> usize {
    let mut end = bare_name_end(bytes, at);
    while bytes.get(end) == Some(&b'\\') {
        end = bare_name_end(bytes, end + 1);
    }
    end
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let end = bare_name_end(bytes, start + 1);
    let has_exponent = bytes.get(end) == Some(&b'+') && matches!(bytes[end - 1], b'e' | b'E');
    if has_exponent { bare_name_end(bytes, end + 1) } else { end }
}

fn string_end(bytes: &[u8], quote: usize) -> Option<usize> {
    memchr(b'"', &bytes[quote + 1..]).map(|length| quote + length + 2)
}

#[inline]
fn sigil_name(bytes: &[u8], sigil: usize, kind: Kind) -> (Kind, usize) {
    let end = match bytes.get(sigil + 1) {
        Some(b'"') => string_end(bytes, sigil + 1).unwrap_or(sigil + 1),
        _ => bare_name_end(bytes, sigil + 1),
    };
    (if end == sigil + 1 { Kind::Stray } else { kind }, end)
}

/// Compiler Explorer shows `@std::cout` for a mangled name.
fn global_name(bytes: &[u8], sigil: usize) -> (Kind, usize) {
    let (kind, mut end) = sigil_name(bytes, sigil, Kind::Global);
    while bytes[end..].starts_with(b"::") {
        end = bare_name_end(bytes, end + 2);
    }
    (kind, end)
}

/// Where the operands start after a demangled name, as in `@S::get(int) const(ptr %0, i32 %1)`.
/// They are the first parentheses that nothing of a C++ name follows.
pub(super) fn demangled_name_end(text: &str, sigil: usize) -> Option<usize> {
    let (mut depth, mut open) = (0_u32, sigil);
    for (at, &byte) in text.as_bytes().iter().enumerate().skip(sigil + 1) {
        match (byte, depth) {
            (b'@', 0) | (b'\n' | b'\r', _) => return None,
            (b'(', 0) => (depth, open) = (1, at),
            (b'(', _) => depth += 1,
            (b')', 1) => {
                depth = 0;
                let follows = |start: &&str| text[at + 1..].starts_with(start);
                let ends = at + 1 == text.len() || [" ", "\r", "\n", ", !"].iter().any(follows);
                if ends && ![" const", " volatile", " &", " (", " [clone"].iter().any(follows) {
                    return text[sigil..open].contains(['(', ':']).then_some(open);
                }
            }
            (b')', _) => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

#[inline]
fn labelled(bytes: &[u8], kind: Kind, end: usize) -> (Kind, usize) {
    if bytes.get(end) == Some(&b':') { (Kind::Label, end + 1) } else { (kind, end) }
}

/// Where the bracket at `open` is closed, if that is on the same line.
///
/// It makes no tokens, because most of a module with debug information goes through here.
pub(super) fn group_end_on_line(bytes: &[u8], open: usize) -> Option<usize> {
    let (mut at, mut depth) = (open, 0_u32);
    loop {
        at += bytes[at..].iter().position(|&byte| NESTING[byte as usize])?;
        match bytes[at] {
            b'"' => at = string_end(bytes, at)? - 1,
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' if depth == 1 => return Some(at + 1),
            b')' | b']' | b'}' | b'>' => depth -= 1,
            _ => return None,
        }
        at += 1;
    }
}

/// The number of an unnamed value, block, group or node, given its spelling with no sigil.
#[inline]
pub(crate) fn number_of(spelling: &str) -> Option<u32> {
    let append =
        |number: u32, byte: u8| number.checked_mul(10)?.checked_add((byte as char).to_digit(10)?);
    spelling.bytes().try_fold(0, append).filter(|_| !spelling.is_empty())
}

/// The name that a spelling with no sigil stands for, so that `"a"`, `"\61"` and `a` are equal.
///
/// A quoted number keeps its quotes: `%"0"` is not `%0`.
#[inline]
pub(crate) fn name_of(spelling: &str) -> Cow<'_, str> {
    match spelling.as_bytes() {
        [b'"', .., b'"'] => unquoted(spelling),
        _ => Cow::Borrowed(spelling),
    }
}

#[inline(never)]
fn unquoted(spelling: &str) -> Cow<'_, str> {
    let inner = &spelling[1..spelling.len() - 1];
    if number_of(inner).is_some() {
        return Cow::Borrowed(spelling);
    }
    if !inner.contains('\\') {
        return Cow::Borrowed(inner);
    }
    String::from_utf8(unescape(inner.as_bytes())).map_or(Cow::Borrowed(inner), Cow::Owned)
}

fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| (byte as char).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => {
                digit(high).zip(digit(low)).map_or((first, 1), |(high, low)| (high << 4 | low, 3))
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// A name as IR spells it after a sigil.
pub fn quoted(name: &str) -> Cow<'_, str> {
    let starts_well = name.bytes().next().is_some_and(|byte| !byte.is_ascii_digit());
    if starts_well && name.bytes().all(|byte| NAME[byte as usize]) {
        return Cow::Borrowed(name);
    }
    let mut text = String::from('"');
    for byte in name.bytes() {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            text.push(byte as char);
        } else {
            let _ = write!(text, "\\{byte:02X}");
        }
    }
    text.push('"');
    Cow::Owned(text)
}
