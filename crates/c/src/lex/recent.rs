//! A short cut for most tokens: one byte of punctuation, or a short word that was seen lately.

use eightbyte_abi::Names;

use super::Lexer;
use super::scan::{ascii_word_end, byte_set, eight_bytes, non_word_bytes, single_punctuator};
use crate::names::Name;
use crate::token::{Kind, Token, flag};

const SLOT_BITS: u32 = 9;

/// The ASCII bytes that end a name or a number, whatever it is.
static ENDS_WORD: [bool; 256] = byte_set(b" \t\r\n()[]{},;:*&=<>|");

/// Names and numbers of up to eight bytes, each with those bytes as its key.
pub struct Recent(Box<[(u64, Name); 1 << SLOT_BITS]>);

impl Default for Recent {
    fn default() -> Self {
        Self(Box::new([(0, Name(0)); 1 << SLOT_BITS]))
    }
}

impl Lexer {
    /// What [`Self::next`] gives, for the most part without hashing or comparing text.
    #[inline(always)]
    pub fn next_quickly(&mut self, text: &str, names: &mut Names, recent: &mut Recent) -> Token {
        let bytes = text.as_bytes();
        if bytes.get(self.position) == Some(&b' ') {
            (self.position, self.flags) = (self.position + 1, self.flags | flag::SPACE);
        }
        if bytes.get(self.position).is_none_or(|&byte| byte <= b' ') {
            self.skip_blank_lines(text);
        }
        let start = self.position;
        let Some(ahead) = eight_bytes(bytes, start) else { return self.next_slowly(text, names) };
        if let Some(kind) = single_punctuator(ahead as u8) {
            return self.finish(kind, Name(0), start + 1);
        }
        let length = non_word_bytes(ahead).trailing_zeros() as usize / 8;
        let end = if length == 8 { ascii_word_end(bytes, start + 8) } else { start + length };
        if length == 0 || !bytes.get(end).is_some_and(|&byte| ENDS_WORD[byte as usize]) {
            return self.next_slowly(text, names);
        }
        let key = ahead & (u64::MAX >> (64 - 8 * length));
        let slot =
            &mut recent.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize];
        let name = match end - start {
            ..=8 if slot.0 == key => slot.1,
            length => {
                let name = Name(names.intern(&text[start..end]).0);
                if length <= 8 {
                    *slot = (key, name);
                }
                name
            }
        };
        let kind = if (ahead as u8).is_ascii_digit() { Kind::Number } else { Kind::Identifier };
        self.finish(kind, name, end)
    }

    #[inline(never)]
    fn next_slowly(&mut self, text: &str, names: &mut Names) -> Token {
        self.next(text, names)
    }
}
