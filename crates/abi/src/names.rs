//! Interned names.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// A name in [`Names`]. Symbols count up from 0 in the order of interning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ranges: Vec<(u32, u32)>,
    /// Each symbol with its hash, so that growing the table reads no text.
    table: HashTable<(u32, Symbol)>,
}

fn hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name.as_bytes()) as u32
}

/// The table takes its bucket from the low bits and its tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        let hash = hash(name);
        self.find_hashed(name, hash).unwrap_or_else(|| self.insert(name, hash))
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.find_hashed(name, hash(name))
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol.0 as usize];
        &self.text[start as usize..end as usize]
    }

    #[inline]
    fn find_hashed(&self, name: &str, hash: u32) -> Option<Symbol> {
        let same = |&(other, symbol): &(u32, Symbol)| other == hash && self.get(symbol) == name;
        self.table.find(spread(hash), same).map(|entry| entry.1)
    }

    fn insert(&mut self, name: &str, hash: u32) -> Symbol {
        let symbol = Symbol(self.ranges.len() as u32);
        let start = self.text.len() as u32;
        self.text.push_str(name);
        self.ranges.push((start, self.text.len() as u32));
        self.table.insert_unique(spread(hash), (hash, symbol), |entry| spread(entry.0));
        symbol
    }
}
