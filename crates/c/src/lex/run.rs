//! Runs of tokens that the preprocessor has nothing to do to, which most tokens are in.

use super::Lexer;
use super::scan::{
    Comment, ascii_word_end, byte_set, comment_end, lone_punctuator, non_word_bytes, spaces_end,
};
use crate::names::{Name, Names};
use crate::token::{Kind, Token, flag};

const SLOT_BITS: u32 = 9;

/// The ASCII bytes that end a name or a number, whatever it is.
static ENDS_WORD: [bool; 256] = byte_set(b" \t\r\n()[]{},;:*&=<>|");

/// Names and numbers of up to eight bytes that were seen lately, each with those bytes as its key.
pub struct Recent(Box<[(u64, Name); 1 << SLOT_BITS]>);

impl Default for Recent {
    fn default() -> Self {
        Self(Box::new([(0, Name(0)); 1 << SLOT_BITS]))
    }
}

impl Recent {
    /// The name and the end of the word at `start`, if what follows it makes that certain.
    #[inline(always)]
    fn word(
        &mut self,
        text: &str,
        start: usize,
        ahead: &[u8; 16],
        names: &mut Names,
    ) -> Option<(Name, usize)> {
        let eight = u64::from_le_bytes(*ahead.first_chunk()?);
        let length = non_word_bytes(eight).trailing_zeros() as usize / 8;
        if length == 0 {
            return None;
        }
        if !ENDS_WORD[ahead[length] as usize] {
            return long_word(text, start, start + length, names);
        }
        let (key, end) = (eight << (64 - 8 * length), start + length);
        let slot = key.swap_bytes().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS);
        let slot = &mut self.0[slot as usize];
        if slot.0 != key {
            *slot = (key, long_word(text, start, end, names)?.0);
        }
        Some((slot.1, end))
    }
}

#[inline(never)]
fn long_word(text: &str, start: usize, from: usize, names: &mut Names) -> Option<(Name, usize)> {
    let end = ascii_word_end(text.as_bytes(), from);
    ENDS_WORD[*text.as_bytes().get(end)? as usize].then(|| (names.intern(&text[start..end]), end))
}

impl Lexer {
    /// Appends what [`Self::next`] gives to `out`, with the flag `system`, and `brace` as the name of
    /// each `{`. Gives the first token that is a macro's name, a `#` or an end, or finds `most` in `out`.
    #[inline(always)]
    pub fn run(
        &mut self,
        text: &str,
        (names, recent): (&mut Names, &mut Recent),
        (system, brace): (u8, Name),
        out: &mut Vec<Token>,
        most: usize,
    ) -> Token {
        let (bytes, file) = (text.as_bytes(), self.file);
        let (mut start, mut flags) = (self.position, self.flags);
        let last = loop {
            let ahead = bytes.get(start..).and_then(<[u8]>::first_chunk::<16>);
            let found = match ahead {
                None => None,
                Some(ahead) if let Some(kind) = lone_punctuator(ahead[0], ahead[1]) => {
                    Some((kind, if kind == Kind::LBrace { brace } else { Name(0) }, start + 1))
                }
                Some([b'#', b' ' | b'a'..=b'z', ..]) => {
                    let (start, end) = (start as u32, start as u32 + 1);
                    break Token {
                        kind: Kind::Hash,
                        flags: flags | system,
                        file,
                        name: Name(0),
                        start,
                        end,
                    };
                }
                Some([b'/', b'*' | b'/', ..])
                    if let Comment::Ends(end) = comment_end(bytes, start) =>
                {
                    (start, flags) = (end, flags | flag::SPACE);
                    continue;
                }
                Some([b'\n', b' ', b' ', b' ', b' ', ..]) => {
                    (start, flags) = (start + 5, flag::SPACE | flag::LINE_START);
                    continue;
                }
                Some([b'\n' | b'\r', ..]) => {
                    (start, flags) = (start + 1, flag::SPACE | flag::LINE_START);
                    continue;
                }
                Some([b' ' | b'\t', ..]) => {
                    (start, flags) = (spaces_end(bytes, start + 1), flags | flag::SPACE);
                    continue;
                }
                Some(ahead) => recent.word(text, start, ahead, names).map(|(name, end)| {
                    (
                        if ahead[0].is_ascii_digit() { Kind::Number } else { Kind::Identifier },
                        name,
                        end,
                    )
                }),
            };
            let token = match found {
                Some((kind, name, end)) => Token {
                    kind,
                    flags: flags | system,
                    file,
                    name,
                    start: start as u32,
                    end: end as u32,
                },
                None => {
                    let token = Self { file, position: start, flags }.next_slowly(text, names);
                    let name = if token.kind == Kind::LBrace { brace } else { token.name };
                    let token = Token { flags: token.flags | system, name, ..token };
                    let ends = matches!(token.kind, Kind::Hash | Kind::OpenComment | Kind::End);
                    if ends {
                        break token;
                    }
                    token
                }
            };
            if token.kind == Kind::Identifier && names.macro_of(token.name).is_some()
                || out.len() >= most
            {
                break token;
            }
            out.push(token);
            let is_spaced = bytes.get(token.end as usize) == Some(&b' ');
            (start, flags) =
                (token.end as usize + usize::from(is_spaced), u8::from(is_spaced) * flag::SPACE);
        };
        (self.position, self.flags) = (last.end as usize, 0);
        last
    }

    #[inline(never)]
    fn next_slowly(mut self, text: &str, names: &mut Names) -> Token {
        self.next(text, &mut names.symbols)
    }
}
