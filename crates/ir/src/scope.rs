//! The local names in use in one function at a time, the input's and the new ones.
//!
//! Functions repeat each other's names, so one table serves a whole module and is never emptied.

use std::ops::Range;

use eightbyte_abi::{Names, Symbol};

use crate::locals::Local;
use crate::slot_at;
use crate::syntax::{TypeTable, name_of, quoted};

/// LLVM cuts local names at 1024 bytes, which would make long ones clash.
const MAX_STEM: usize = 200;

#[derive(Clone, Copy, Default)]
struct Binding {
    /// The last function that had the name.
    function: u32,
    /// Absent for a new name.
    local: Option<u32>,
    /// Whether it is known to need no quotes.
    is_bare: bool,
}

pub(crate) struct Scope {
    /// It starts with the names of the types.
    names: Names,
    type_count: u32,
    bindings: Vec<Binding>,
    function: u32,
    clashes: u64,
    candidate: String,
    /// The empty name.
    nothing: Symbol,
    written: Recent,
    joined: Recent,
}

impl Scope {
    pub fn new(types: &TypeTable) -> Self {
        let (names, type_count) = types.names();
        let mut names = names.clone();
        Self {
            nothing: names.intern(""),
            written: Recent::new(),
            joined: Recent::new(),
            names,
            type_count,
            bindings: Vec::new(),
            function: 1,
            clashes: 0,
            candidate: String::new(),
        }
    }

    /// Frees every name.
    pub fn enter_function(&mut self) {
        (self.function, self.clashes) = (self.function + 1, 0);
    }

    pub fn get(&self, name: Symbol) -> &str {
        self.names.get(name)
    }

    /// Writes a name as it stands after a sigil.
    pub fn spell(&mut self, out: &mut String, name: Symbol) {
        let (text, binding) = (self.names.get(name), slot_at(&mut self.bindings, name.0 as usize));
        if binding.is_bare {
            return out.push_str(text);
        }
        let spelling = quoted(text);
        binding.is_bare = spelling.len() == text.len();
        out.push_str(&spelling);
    }

    /// A symbol that does not count as in use.
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.names.intern(name)
    }

    pub fn is_type(&self, name: Symbol) -> bool {
        name.0 < self.type_count
    }

    /// Takes a name, unless it is in use.
    pub fn claim(&mut self, name: Symbol, local: Option<Local>) -> bool {
        let binding = slot_at(&mut self.bindings, name.0 as usize);
        let is_free = binding.function != self.function;
        if is_free {
            (binding.function, binding.local) = (self.function, local.map(|local| local as u32));
        }
        is_free
    }

    /// The symbol for the name that stands at `range`, after its sigil.
    #[inline]
    pub fn symbol_at(&mut self, text: &str, range: Range<usize>) -> Symbol {
        let length = range.len();
        let bytes = text.as_bytes()[range.start..].first_chunk::<16>().filter(|_| length < 16);
        let mut intern = || self.names.intern(&name_of(&text[range.clone()]));
        let Some(bytes) = bytes else { return intern() };
        // The name's bytes, and its length in the last one.
        let key = u128::from_le_bytes(*bytes) & ((1 << (length * 8)) - 1) | (length as u128) << 120;
        self.written.get_or([key as u64, (key >> 64) as u64], intern)
    }

    pub fn find(&self, name: Symbol) -> Option<Local> {
        let binding = self.bindings.get(name.0 as usize)?;
        Some(binding.local.filter(|_| binding.function == self.function)? as Local)
    }

    /// A symbol for a prefix and a number, which does not count as in use.
    pub fn numbered(&mut self, prefix: &'static str, number: u64) -> Symbol {
        self.joined(self.nothing, prefix, Some(number))
    }

    fn joined(&mut self, stem: Symbol, suffix: &'static str, number: Option<u64>) -> Symbol {
        // A number is a count or an offset, so the key has room for it.
        let tail = number.map_or(0, |number| number + 1) << 8 | suffix.len() as u64;
        let key = [(suffix.as_ptr().addr() as u64) << 32 | u64::from(stem.0), tail];
        self.joined.get_or(key, || {
            let stem = self.names.get(stem);
            self.candidate.clear();
            self.candidate.push_str(&stem[..stem.floor_char_boundary(MAX_STEM)]);
            self.candidate.push_str(suffix);
            number.into_iter().for_each(|number| push_number(&mut self.candidate, number));
            self.names.intern(&self.candidate)
        })
    }

    /// Takes an unused name: the stem, the suffix, any number, and more if that is in use.
    pub fn fresh(&mut self, stem: Symbol, suffix: &'static str, number: Option<u64>) -> Symbol {
        let wanted = self.joined(stem, suffix, number);
        let mut name = wanted;
        while !self.claim(name, None) {
            self.clashes += 1;
            self.candidate.clear();
            self.candidate.extend([self.names.get(wanted), "."]);
            push_number(&mut self.candidate, self.clashes);
            name = self.names.intern(&self.candidate);
        }
        name
    }
}

/// The symbols that were asked for lately, by keys that are cheaper than their text.
struct Recent(Vec<([u64; 2], Symbol)>);

impl Recent {
    const BITS: u32 = 10;

    /// No key is all ones.
    fn new() -> Self {
        Self(vec![([u64::MAX; 2], Symbol(0)); 1 << Self::BITS])
    }

    #[inline]
    fn get_or(&mut self, key: [u64; 2], intern: impl FnOnce() -> Symbol) -> Symbol {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let hash = (key[0] ^ key[1].rotate_left(13)).wrapping_mul(GOLDEN_RATIO);
        let entry = &mut self.0[(hash >> (64 - Self::BITS)) as usize];
        if entry.0 != key {
            *entry = (key, intern());
        }
        entry.1
    }
}

pub(crate) fn push_number(out: &mut String, number: u64) {
    if number >= 10 {
        push_number(out, number / 10);
    }
    out.push(char::from(b'0' + (number % 10) as u8));
}
