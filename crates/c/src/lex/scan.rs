//! Where a token, a comment or a line splice that starts at some byte ends.

use std::borrow::Cow;

use crate::token::Kind;

pub const fn byte_set(bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut index = 0;
    while index < bytes.len() {
        set[bytes[index] as usize] = true;
        index += 1;
    }
    set
}

pub static WORD: [bool; 256] =
    byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$");
/// The bytes that bear on where a logical line ends.
pub static SHAPES_LINE: [bool; 256] = byte_set(b"\n\r/\"'\\");

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}')
}

/// Any script may be used in names; only the blocks of punctuation and symbols may not.
fn is_name_character(c: char) -> bool {
    let punctuation = matches!(c as u32,
        0x80..=0xa9 | 0xab..=0xb4 | 0xb6 | 0xb8 | 0xb9 | 0xbb..=0xbf | 0xd7 | 0xf7 | 0x37e
        | 0x2010..=0x206f | 0x2190..=0x2bff | 0x3001..=0x3003 | 0x3008..=0x3020
        | 0xff01..=0xff0f | 0xff1a..=0xff20 | 0xff3b..=0xff3e | 0xff5b..=0xff64 | 0xfffd);
    !c.is_ascii() && !punctuation && !is_blank(c)
}

/// The end of the backslash and newline at `at`. Blanks may stand between them, as in clang.
pub fn splice_end(bytes: &[u8], at: usize) -> Option<usize> {
    let blanks = bytes[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match &bytes[at + 1 + blanks..] {
        [b'\r', b'\n', ..] => Some(at + blanks + 3),
        [b'\n' | b'\r', ..] => Some(at + blanks + 2),
        _ => None,
    }
}

/// The byte at `at` once lines are spliced, and the position after it. 0 at the end.
#[inline]
fn byte_at(bytes: &[u8], mut at: usize) -> (u8, usize) {
    loop {
        match bytes.get(at) {
            Some(b'\\') => match splice_end(bytes, at) {
                Some(end) => at = end,
                None => return (b'\\', at + 1),
            },
            Some(&byte) => return (byte, at + 1),
            None => return (0, at),
        }
    }
}

pub fn spliced(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if !bytes.iter().any(|byte| matches!(byte, b'\n' | b'\r')) {
        return text.into();
    }
    let (mut joined, mut kept) = (String::new(), 0);
    for at in memchr::memchr_iter(b'\\', bytes) {
        if let Some(end) = splice_end(bytes, at) {
            joined.push_str(&text[kept..at]);
            kept = end;
        }
    }
    (joined + &text[kept..]).into()
}

pub enum Comment {
    None,
    Ends(usize),
    Open,
}

/// Looks for a comment that starts with the slash at `at`.
pub fn comment_end(bytes: &[u8], at: usize) -> Comment {
    match (bytes[at], byte_at(bytes, at + 1)) {
        (b'/', (b'*', body)) => memchr::memchr_iter(b'/', &bytes[body..])
            .find(|&slash| ends_in_star(&bytes[body..body + slash]))
            .map_or(Comment::Open, |slash| Comment::Ends(body + slash + 1)),
        (b'/', (b'/', mut from)) => loop {
            match memchr::memchr3(b'\n', b'\r', b'\\', &bytes[from..]).map(|found| from + found) {
                None => return Comment::Ends(bytes.len()),
                Some(end) if bytes[end] != b'\\' => return Comment::Ends(end),
                Some(backslash) => from = splice_end(bytes, backslash).unwrap_or(backslash + 1),
            }
        },
        _ => Comment::None,
    }
}

fn ends_in_star(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [.., b'*'] => return true,
            [rest @ .., b'\\', b'\r', b'\n'] | [rest @ .., b'\\', b'\n' | b'\r'] => rest,
            _ => return false,
        }
    }
}

/// The position after the closing quote, or else the end of the line.
pub fn quotation_end(bytes: &[u8], mut at: usize, quote: u8) -> Result<usize, usize> {
    let mut escaped = false;
    loop {
        let (byte, next) = byte_at(bytes, at);
        match byte {
            b'\n' | b'\r' => return Err(next - 1),
            0 if next >= bytes.len() => return Err(bytes.len()),
            _ if byte == quote && !escaped => return Ok(next),
            _ => escaped = byte == b'\\' && !escaped,
        }
        at = next;
    }
}

/// Whether the apostrophe at `at` is the one of `1'000`, not that of `u8'a'`.
pub fn is_digit_separator(bytes: &[u8], at: usize) -> bool {
    let word = bytes[..at].iter().rev().take_while(|&&byte| WORD[byte as usize]).count();
    let start = at - word;
    word > 0
        && (bytes[start].is_ascii_digit() || (start > 0 && bytes[start - 1] == b'\''))
        && bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
}

const ONES: u64 = u64::MAX / 0xff;

#[inline(always)]
fn eight_bytes(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

#[inline(always)]
pub fn spaces_end(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at) == Some(&b' ') {
        let others = eight_bytes(bytes, at).map_or(1 << 8, |word| word ^ (ONES * u64::from(b' ')));
        at += others.trailing_zeros() as usize / 8;
    }
    at
}

/// The top bit of each of eight bytes that is not an ASCII letter, digit or underscore.
#[inline(always)]
pub fn non_word_bytes(bytes: u64) -> u64 {
    let ascii = bytes & (ONES * 0x7f);
    let from = |bytes: u64, least: u8| bytes + ONES * u64::from(0x80 - least);
    let within = |bytes: u64, least: u8, most: u8| from(bytes, least) & !from(bytes, most + 1);
    let word = within(ascii | (ONES * 0x20), b'a', b'z')
        | within(ascii, b'0', b'9')
        | within(ascii, b'_', b'_');
    (!word | bytes) & (ONES * 0x80)
}

#[inline(always)]
pub fn ascii_word_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(others) = eight_bytes(bytes, at).map(non_word_bytes) {
        at += others.trailing_zeros() as usize / 8;
        if others != 0 {
            if bytes[at] != b'$' {
                return at;
            }
            break;
        }
    }
    while at < bytes.len() && WORD[bytes[at] as usize] {
        at += 1;
    }
    at
}

pub fn identifier_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at = ascii_word_end(bytes, at);
        at = match byte_at(bytes, at) {
            (byte, next) if WORD[byte as usize] => next,
            (b'\\', next) if let Some((_, len)) = universal_name(&text[next - 1..]) => {
                next - 1 + len
            }
            (0x80.., next) => match text[next - 1..].chars().next() {
                Some(c) if is_name_character(c) => next - 1 + c.len_utf8(),
                _ => return at,
            },
            _ => return at,
        }
    }
}

/// The character that a leading `\u00e9` or `\U0001F600` names, and that name's length (6.4.3).
pub fn universal_name(text: &str) -> Option<(char, usize)> {
    let len = match text.as_bytes() {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => return None,
    };
    Some((char::from_u32(u32::from_str_radix(text.get(2..len)?, 16).ok()?)?, len))
}

pub fn decode_names(mut text: &str) -> String {
    let mut decoded = String::new();
    while let Some(first) = text.chars().next() {
        let (c, len) = universal_name(text).unwrap_or((first, first.len_utf8()));
        decoded.push(c);
        text = &text[len..];
    }
    decoded
}

/// A pp-number (6.4.8).
fn number_end(bytes: &[u8], mut at: usize) -> usize {
    let mut previous = 0_u8;
    loop {
        let (byte, next) = byte_at(bytes, at);
        let belongs = match byte {
            b'+' | b'-' => matches!(previous, b'e' | b'E' | b'p' | b'P'),
            b'\'' => byte_at(bytes, next).0.is_ascii_alphanumeric(),
            _ => byte == b'.' || WORD[byte as usize],
        };
        if !belongs {
            return at;
        }
        (previous, at) = (byte, next);
    }
}

/// The end of `R"delimiter( … )delimiter"`, which C++ and GNU C have, from after its first quote.
fn raw_string_end(prefix: &str, bytes: &[u8], body: usize) -> Option<usize> {
    if !matches!(prefix, "R" | "LR" | "uR" | "UR" | "u8R") {
        return None;
    }
    let length = bytes[body..].iter().take(17).position(|&byte| byte == b'(' || byte <= b' ')?;
    let closer = [b")", &bytes[body..body + length], b"\""].concat();
    // One that nothing closes takes the rest, so that no later one searches it again.
    let end = memchr::memmem::find(&bytes[body + length..], &closer)
        .map(|at| body + length + at + closer.len());
    (bytes[body + length] == b'(').then_some(end.unwrap_or(bytes.len()))
}

/// Everything but plain ASCII names and punctuators.
pub fn other_token(text: &str, start: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    match bytes[start] {
        b'0'..=b'9' | b'.' => return (Kind::Number, number_end(bytes, start)),
        b'/' => return (Kind::OpenComment, bytes.len()),
        _ => {}
    }
    let word = identifier_end(text, start);
    match byte_at(bytes, word) {
        (b'"', body) if let Some(end) = raw_string_end(&text[start..word], bytes, body) => {
            (Kind::String, end)
        }
        (quote @ (b'"' | b'\''), body)
            if matches!(&text[start..word], "" | "L" | "u" | "U" | "u8") =>
        {
            match quotation_end(bytes, body, quote) {
                Ok(end) if quote == b'"' => (Kind::String, end),
                Ok(end) => (Kind::Character, end),
                Err(end) => (Kind::Other, end),
            }
        }
        _ if word > start => (Kind::Identifier, word),
        _ => (Kind::Other, start + text[start..].chars().next().map_or(1, char::len_utf8)),
    }
}

/// The punctuator that `first` is by itself, if it is sure to be one with `second` after it.
#[inline(always)]
pub fn lone_punctuator(first: u8, second: u8) -> Option<Kind> {
    /// Each with whether it can begin a longer one.
    static KINDS: [(Option<Kind>, bool); 256] = {
        use Kind::*;
        let kinds = [
            LParen, RParen, LBracket, RBracket, LBrace, RBrace, Comma, Semicolon, Question, Tilde,
            Star, Equal, Amp, Pipe, Plus, Minus, Less, Greater, Colon, Bang,
        ];
        let (mut table, mut index) = ([(None, false); 256], 0);
        while index < kinds.len() {
            table[b"()[]{},;?~*=&|+-<>:!"[index] as usize] = (Some(kinds[index]), index >= 10);
            index += 1;
        }
        table
    };
    static GOES_ON: [bool; 256] = byte_set(b"=&|+-<>:%\\");
    let (kind, may_go_on) = KINDS[first as usize];
    kind.filter(|_| !(may_go_on & GOES_ON[second as usize]))
}

#[inline]
pub fn punctuator(bytes: &[u8], start: usize) -> Option<(Kind, usize)> {
    match (bytes[start], bytes.get(start + 1).copied().unwrap_or(0)) {
        (first, second) if let Some(kind) = lone_punctuator(first, second) => {
            Some((kind, start + 1))
        }
        _ => operator(bytes, start),
    }
}

/// The longest operator at `start`, digraphs included (6.4.6).
fn operator(bytes: &[u8], start: usize) -> Option<(Kind, usize)> {
    let (second, two) = byte_at(bytes, start + 1);
    let (third, three) = byte_at(bytes, two);
    let one = start + 1;
    Some(match (bytes[start], second, third) {
        (b'.', b'.', b'.') => (Kind::Ellipsis, three),
        (b'<', b'<', b'=') => (Kind::ShiftLeftEqual, three),
        (b'>', b'>', b'=') => (Kind::ShiftRightEqual, three),
        (b'%', b':', b'%') if let (b':', four) = byte_at(bytes, three) => (Kind::HashHash, four),
        (b'.', b'0'..=b'9', _) | (b'/', b'*', _) => return None,
        (b'-', b'>', _) => (Kind::Arrow, two),
        (b'+', b'+', _) => (Kind::PlusPlus, two),
        (b'-', b'-', _) => (Kind::MinusMinus, two),
        (b'&', b'&', _) => (Kind::AmpAmp, two),
        (b'|', b'|', _) => (Kind::PipePipe, two),
        (b'<', b'<', _) => (Kind::ShiftLeft, two),
        (b'>', b'>', _) => (Kind::ShiftRight, two),
        (b'#', b'#', _) => (Kind::HashHash, two),
        (b':', b':', _) => (Kind::ColonColon, two),
        (b'<', b':', b':') if !matches!(byte_at(bytes, three).0, b':' | b'>') => (Kind::Less, one),
        (b'<', b':', _) => (Kind::LBracket, two),
        (b':', b'>', _) => (Kind::RBracket, two),
        (b'<', b'%', _) => (Kind::LBrace, two),
        (b'%', b'>', _) => (Kind::RBrace, two),
        (b'%', b':', _) => (Kind::Hash, two),
        (b'.', ..) => (Kind::Dot, one),
        (b':', ..) => (Kind::Colon, one),
        (b'#', ..) => (Kind::Hash, one),
        (first, b'=', _) => (with_and_without_equal(first)?.0, two),
        (first, ..) => (with_and_without_equal(first)?.1, one),
    })
}

fn with_and_without_equal(byte: u8) -> Option<(Kind, Kind)> {
    Some(match byte {
        b'*' => (Kind::StarEqual, Kind::Star),
        b'/' => (Kind::SlashEqual, Kind::Slash),
        b'%' => (Kind::PercentEqual, Kind::Percent),
        b'+' => (Kind::PlusEqual, Kind::Plus),
        b'-' => (Kind::MinusEqual, Kind::Minus),
        b'&' => (Kind::AmpEqual, Kind::Amp),
        b'|' => (Kind::PipeEqual, Kind::Pipe),
        b'^' => (Kind::CaretEqual, Kind::Caret),
        b'<' => (Kind::LessEqual, Kind::Less),
        b'>' => (Kind::GreaterEqual, Kind::Greater),
        b'=' => (Kind::EqualEqual, Kind::Equal),
        b'!' => (Kind::BangEqual, Kind::Bang),
        _ => return None,
    })
}
