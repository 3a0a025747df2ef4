//! Text to preprocessing tokens: translation phases 1 to 3 (C23 5.1.1.2).
//!
//! The text is never copied to splice its lines, so that places stay true. Lines may end in LF,
//! CRLF or CR, and the spaces that web pages put into pasted code count as spaces.

mod run;
mod scan;

use std::borrow::Cow;

use eightbyte_abi::Names;

pub use self::run::Recent;
pub use self::scan::universal_name;
use self::scan::*;
use crate::names::Name;
use crate::token::{Kind, Token, flag};

/// A position in one source, whose text is handed to each call.
#[derive(Clone, Copy)]
pub struct Lexer {
    pub file: u16,
    pub position: usize,
    /// The flags that the next token has earned so far.
    flags: u8,
}

impl Lexer {
    pub fn new(file: u16, position: usize) -> Self {
        Self { file, position, flags: if position == 0 { flag::LINE_START } else { 0 } }
    }

    /// The next token, on whichever line.
    #[inline(always)]
    pub fn next(&mut self, text: &str, names: &mut Names) -> Token {
        self.skip_blank_lines(text);
        self.token(text, names)
    }

    /// The next token of this line, or [`Kind::End`].
    pub fn next_in_line(&mut self, text: &str, names: &mut Names) -> Token {
        self.skip_blanks(text);
        match text.as_bytes().get(self.position) {
            Some(b'\n' | b'\r') => self.finish(Kind::End, Name(0), self.position),
            _ => self.token(text, names),
        }
    }

    /// Reads `<name>` or `"name"`, in which backslashes and slashes mean nothing (6.4.7).
    pub fn header_name<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        self.skip_blanks(text);
        let rest = &text[self.position..];
        let close = match rest.as_bytes().first()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let end = 1 + memchr::memchr3(close, b'\n', b'\r', &rest.as_bytes()[1..])?;
        (rest.as_bytes()[end] == close).then(|| {
            self.position += end + 1;
            &rest[..=end]
        })
    }

    /// The letters of a directive's name, without interning them.
    #[inline]
    pub fn directive_name<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        self.skip_blanks(text);
        let start = self.position;
        self.position = ascii_word_end(text.as_bytes(), start);
        if !matches!(text.as_bytes().get(self.position), Some(b'\\' | 0x80..)) {
            return text[start..self.position].into();
        }
        self.position = identifier_end(text, start);
        spliced(&text[start..self.position])
    }

    /// Moves to the end of the logical line without making tokens.
    pub fn skip_line(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let mut at = self.position;
        loop {
            let is_dull = |four: &[u8; 4]| {
                !four.iter().fold(false, |any, &byte| any | SHAPES_LINE[byte as usize])
            };
            while bytes[at..].first_chunk().is_some_and(is_dull) {
                at += 4;
            }
            while at < bytes.len() && !SHAPES_LINE[bytes[at] as usize] {
                at += 1;
            }
            at = match bytes.get(at) {
                None | Some(b'\n' | b'\r') => break,
                Some(b'\\') => splice_end(bytes, at).unwrap_or(at + 1),
                Some(b'/') => match comment_end(bytes, at) {
                    Comment::Ends(end) => end,
                    Comment::None => at + 1,
                    Comment::Open => break,
                },
                Some(b'\'') if is_digit_separator(bytes, at) => at + 1,
                Some(&quote) => quotation_end(bytes, at + 1, quote).unwrap_or_else(|end| end),
            };
        }
        self.position = at;
    }

    /// Moves past the `#` of the next directive. False at the end of the text.
    pub fn skip_to_directive(&mut self, text: &str) -> bool {
        loop {
            self.skip_line(text);
            self.skip_blank_lines(text);
            match &text.as_bytes()[self.position..] {
                [] | [b'/', b'*', ..] => return false,
                [b'#', ..] => self.position += 1,
                [b'%', b':', ..] => self.position += 2,
                _ if matches!(comment_end(text.as_bytes(), self.position), Comment::Open) => {
                    return false;
                }
                _ => continue,
            }
            self.flags = 0;
            return true;
        }
    }

    /// Whether only blanks and comments remain.
    pub fn at_end(mut self, text: &str) -> bool {
        self.skip_blank_lines(text);
        self.position == text.len()
    }

    #[inline(always)]
    fn skip_blank_lines(&mut self, text: &str) {
        loop {
            self.skip_blanks(text);
            if !matches!(text.as_bytes().get(self.position), Some(b'\n' | b'\r')) {
                return;
            }
            self.position += 1;
            self.flags |= flag::LINE_START | flag::SPACE;
        }
    }

    #[inline(always)]
    fn skip_blanks(&mut self, text: &str) {
        let bytes = text.as_bytes();
        if bytes.get(self.position) == Some(&b' ') {
            self.position = spaces_end(bytes, self.position + 1);
            self.flags |= flag::SPACE;
        }
        if matches!(
            bytes.get(self.position),
            Some(b'/' | b'\\' | b'\t' | 0x0b | 0x0c | 0x1a | 0 | 0x80..)
        ) {
            self.skip_other_blanks(text);
        }
    }

    fn skip_other_blanks(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let mut at = self.position;
        while let Some(&byte) = bytes.get(at) {
            at = match byte {
                b' ' | b'\t' | 0x0b | 0x0c | 0x1a | 0 => at + 1,
                b'/' => match comment_end(bytes, at) {
                    Comment::Ends(end) => end,
                    Comment::None | Comment::Open => break,
                },
                b'\\' => match splice_end(bytes, at) {
                    Some(end) => {
                        at = end;
                        continue;
                    }
                    None => break,
                },
                0x80.. => match text[at..].chars().next() {
                    Some(c) if is_blank(c) => at + c.len_utf8(),
                    _ => break,
                },
                _ => break,
            };
            self.flags |= flag::SPACE;
        }
        self.position = at;
    }

    #[inline(always)]
    fn token(&mut self, text: &str, names: &mut Names) -> Token {
        let (bytes, start) = (text.as_bytes(), self.position);
        let Some(&first) = bytes.get(start) else { return self.finish(Kind::End, Name(0), start) };
        if WORD[first as usize] && !first.is_ascii_digit() {
            let end = ascii_word_end(bytes, start + 1);
            if !matches!(bytes.get(end), Some(b'\\' | b'"' | b'\'' | 0x80..)) {
                return self.finish(Kind::Identifier, Name(names.intern(&text[start..end]).0), end);
            }
        } else if let Some((kind, end)) = punctuator(bytes, start) {
            return self.finish(kind, Name(0), end);
        }
        self.uncommon_token(text, names)
    }

    fn uncommon_token(&mut self, text: &str, names: &mut Names) -> Token {
        let start = self.position;
        let (kind, end) = other_token(text, start);
        let spelling = spliced(&text[start..end]);
        let name = match kind {
            Kind::OpenComment => Name(0),
            Kind::Identifier if spelling.contains('\\') => {
                Name(names.intern(&decode_names(&spelling)).0)
            }
            _ => Name(names.intern(&spelling).0),
        };
        self.finish(kind, name, end)
    }

    #[inline]
    fn finish(&mut self, kind: Kind, name: Name, end: usize) -> Token {
        let (flags, start) = (std::mem::take(&mut self.flags), self.position as u32);
        self.position = end;
        Token { kind, flags, file: self.file, name, start, end: end as u32 }
    }
}

/// Every token of a short text.
pub fn tokens(text: &str, names: &mut Names) -> Vec<Token> {
    let mut lexer = Lexer::new(0, 0);
    std::iter::repeat_with(|| lexer.next(text, names)).take_while(|t| t.kind != Kind::End).collect()
}
