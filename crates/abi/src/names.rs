//! Interned names.

use std::hash::Hasher;

use rustc_hash::FxHasher;

/// A name in [`Names`]. Symbols count up from 0 in the order of interning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ranges: Vec<(u32, u32)>,
    hashes: Vec<u32>,
    /// A symbol is in the first free slot from the one that its hash's low bits give.
    slots: Vec<u32>,
    /// For each slot the top of its hash, so that a new name looks at little memory. At least half
    /// are free, and have 0.
    tags: Vec<u8>,
}

#[inline]
fn hash(name: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(name.as_bytes());
    hasher.finish() as u32
}

fn tag(hash: u32) -> u8 {
    (hash >> 24) as u8 | 1
}

impl Names {
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        if self.slots.len() <= 2 * self.ranges.len() {
            self.reserve(16.max(3 * self.ranges.len()));
        }
        let hash = hash(name);
        self.probe(name, hash).unwrap_or_else(|free| {
            let (symbol, start) = (self.ranges.len() as u32, self.text.len() as u32);
            self.text.push_str(name);
            self.ranges.push((start, self.text.len() as u32));
            self.hashes.push(hash);
            (self.slots[free], self.tags[free]) = (symbol, tag(hash));
            Symbol(symbol)
        })
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        if self.slots.is_empty() { None } else { self.probe(name, hash(name)).ok() }
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol.0 as usize];
        &self.text[start as usize..end as usize]
    }

    /// Makes room for this many more.
    #[cold]
    pub fn reserve(&mut self, more: usize) {
        let size = (2 * (self.ranges.len() + more)).next_power_of_two();
        if size <= self.slots.len() {
            return;
        }
        self.ranges.reserve(more);
        self.text.reserve(16 * more);
        self.hashes.reserve(more);
        (self.slots, self.tags) = (vec![0; size], vec![0; size]);
        for (symbol, &hash) in (0..).zip(&self.hashes) {
            let mut at = hash as usize & (size - 1);
            while self.tags[at] != 0 {
                at = (at + 1) & (size - 1);
            }
            (self.slots[at], self.tags[at]) = (symbol, tag(hash));
        }
    }

    /// The name's symbol, or else the free slot for it.
    #[inline]
    fn probe(&self, name: &str, hash: u32) -> Result<Symbol, usize> {
        let mut at = hash as usize;
        loop {
            at &= self.tags.len() - 1;
            match self.tags[at] {
                0 => return Err(at),
                other if other == tag(hash) && self.get(Symbol(self.slots[at])) == name => {
                    return Ok(Symbol(self.slots[at]));
                }
                _ => at += 1,
            }
        }
    }
}
