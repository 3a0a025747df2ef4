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
    /// Each symbol with its hash, at or after the slot that the hash's low bits give. A free slot
    /// has the hash 0, and at least half of them are free.
    slots: Vec<(u32, u32)>,
}

#[inline]
fn hash(name: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(name.as_bytes());
    hasher.finish() as u32 | 1 << 31
}

impl Names {
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        if self.slots.len() <= 2 * self.ranges.len() {
            self.reserve(self.ranges.len().max(16));
        }
        let hash = hash(name);
        self.probe(name, hash).unwrap_or_else(|free| {
            let (symbol, start) = (self.ranges.len() as u32, self.text.len() as u32);
            self.text.push_str(name);
            self.ranges.push((start, self.text.len() as u32));
            self.slots[free] = (hash, symbol);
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

    /// How many there are.
    pub fn count(&self) -> usize {
        self.ranges.len()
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
        let mut slots = vec![(0, 0); size];
        for &entry in self.slots.iter().filter(|entry| entry.0 != 0) {
            let mut at = entry.0 as usize & (size - 1);
            while slots[at].0 != 0 {
                at = (at + 1) & (size - 1);
            }
            slots[at] = entry;
        }
        self.slots = slots;
    }

    /// The name's symbol, or else the free slot for it.
    #[inline]
    fn probe(&self, name: &str, hash: u32) -> Result<Symbol, usize> {
        let mut at = hash as usize;
        loop {
            at &= self.slots.len() - 1;
            match self.slots[at] {
                (0, _) => return Err(at),
                (other, symbol) if other == hash && self.get(Symbol(symbol)) == name => {
                    return Ok(Symbol(symbol));
                }
                _ => at += 1,
            }
        }
    }
}
