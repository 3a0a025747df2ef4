//! The local names in use in one function at a time, the input's and the new ones.
//!
//! Functions repeat each other's names, so one table serves a whole module and is never emptied.

use eightbyte_abi::{Names, Symbol};

use crate::locals::Local;
use crate::slot_at;
use crate::syntax::{TypeTable, quoted};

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
}

impl Scope {
    pub fn new(types: &TypeTable) -> Self {
        let (names, type_count) = types.names();
        Self {
            names: names.clone(),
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

    pub fn find(&self, name: &str) -> Option<Local> {
        let binding = self.bindings.get(self.names.find(name)?.0 as usize)?;
        Some(binding.local.filter(|_| binding.function == self.function)? as Local)
    }

    /// Takes an unused name: the stem, the suffix, any number, and more if that is in use.
    pub fn fresh(&mut self, stem: Symbol, suffix: &str, number: Option<u64>) -> Symbol {
        let stem = self.names.get(stem);
        self.candidate.clear();
        self.candidate.push_str(&stem[..stem.floor_char_boundary(MAX_STEM)]);
        self.candidate.push_str(suffix);
        if let Some(number) = number {
            push_number(&mut self.candidate, number);
        }
        let length = self.candidate.len();
        loop {
            let name = self.names.intern(&self.candidate);
            if self.claim(name, None) {
                return name;
            }
            self.clashes += 1;
            self.candidate.truncate(length);
            self.candidate.push('.');
            push_number(&mut self.candidate, self.clashes);
        }
    }
}

pub(crate) fn push_number(out: &mut String, number: u64) {
    if number >= 10 {
        push_number(out, number / 10);
    }
    out.push(char::from(b'0' + (number % 10) as u8));
}
