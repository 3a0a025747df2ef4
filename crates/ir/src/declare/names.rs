//! Names for a prototype's values, no two of which LLVM takes for the same.

use std::borrow::Cow;

use eightbyte_abi::{Names, Symbol};

use crate::planner::Prototype;
use crate::slot_at;

/// LLVM cuts local names at 1024 bytes, which would make long ones clash.
const LONGEST: usize = 200;

pub(super) struct ValueNames<'a> {
    names: &'a Names,
    /// By symbol: the last prototype that had a parameter of that name, counted from 1.
    holders: Vec<u32>,
    prototype: u32,
    /// Those of the latest prototype. Each is empty if they need none.
    pub params: Vec<Cow<'a, str>>,
}

impl<'a> ValueNames<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self { names, holders: Vec::new(), prototype: 0, params: Vec::new() }
    }

    /// Names every parameter if the prototype names any, or if `always`. Tells whether it did.
    pub fn enter(&mut self, prototype: &Prototype, always: bool) -> bool {
        self.prototype += 1;
        self.params.clear();
        for index in 0..prototype.signature.params.len() {
            let name = prototype.param_names.get(index).and_then(|name| self.claim((*name)?));
            self.params.push(Cow::Borrowed(name.unwrap_or_default()));
        }
        let is_named = always || self.params.iter().any(|name| !name.is_empty());
        for index in 0..self.params.len() {
            if is_named && self.params[index].is_empty() {
                self.params[index] = self.unused(format!("arg{index}").into());
            }
        }
        is_named
    }

    pub fn result(&self) -> Cow<'a, str> {
        self.unused("result".into())
    }

    fn claim(&mut self, name: Symbol) -> Option<&'a str> {
        let holder = std::mem::replace(slot_at(&mut self.holders, name.0 as usize), self.prototype);
        Some(self.names.get(name)).filter(|name| holder != self.prototype && name.len() <= LONGEST)
    }

    fn unused(&self, mut name: Cow<'a, str>) -> Cow<'a, str> {
        let is_held = |name: Symbol| self.holders.get(name.0 as usize) == Some(&self.prototype);
        while self.names.find(&name).is_some_and(is_held) {
            name.to_mut().push('_');
        }
        name
    }
}
