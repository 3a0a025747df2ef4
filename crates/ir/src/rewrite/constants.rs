//! Constants anywhere in the module that a rewrite makes stale: a typed pointer to a function
//! whose type changes, and the `blockaddress` of a block whose number does.

use std::borrow::Cow;
use std::sync::Arc;

use eightbyte_report::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Job;
use super::body::Body;
use crate::locals::{Locals, Name};
use crate::module::Callee;
use crate::syntax::{Cursor, Kind, number_of, span};

/// The old and the new pointer type of each function whose type changes.
type Casts = FxHashMap<usize, (Arc<str>, Arc<str>)>;

impl<'a> Job<'a> {
    pub fn respell_constants(&mut self) {
        let casts = self.casts();
        if casts.is_empty() && !self.module.has_block_address {
            return;
        }
        let keep = self.names_with_new_type();
        let (mut respelled, mut numberings) = (Vec::new(), FxHashMap::default());
        let mut cursor = Cursor::new(self.text, 0);
        while !cursor.at_end() {
            let (start, word) = (cursor.token.start, cursor.word());
            if matches!(word, "dso_local_equivalent" | "no_cfi") {
                cursor.bump();
            }
            let token = cursor.bump();
            if word == "blockaddress" {
                respelled.extend(self.respell_block(&mut cursor, &mut numberings));
            } else if token.kind == Kind::Global
                && !keep.contains(&token.start)
                && let Some((old, new)) =
                    self.module.function_named(token.span()).and_then(|f| casts.get(&f))
            {
                let constant = span(start, token.end);
                let text = &self.text[constant.range()];
                respelled.push((constant, format!("bitcast ({new} {text} to {old})")));
            }
        }
        self.constants = respelled;
    }

    fn casts(&mut self) -> Casts {
        let mut casts = Casts::default();
        for (index, function) in self.tree.functions.iter().enumerate() {
            if let Some(lowering) =
                self.lowerings.function(index).filter(|_| self.dialect.has_typed_pointers)
            {
                casts.extend(
                    self.function_pointer_types(&function.head, lowering)
                        .map(|types| (index, types)),
                );
            }
        }
        casts
    }

    /// Where a function's name stands for the rewritten function: its head, and its own calls.
    fn names_with_new_type(&self) -> FxHashSet<u32> {
        let heads = self.tree.functions.iter().map(|function| function.head.name.start);
        let calls = self.tree.calls.iter().enumerate();
        let exact =
            calls.filter(|&(index, _)| matches!(self.module.callees[index], Callee::Exact(_)));
        heads.chain(exact.map(|(_, call)| call.head.name.start)).collect()
    }

    /// Reads `(@f, %3)`.
    fn respell_block(
        &mut self,
        cursor: &mut Cursor,
        numberings: &mut FxHashMap<usize, FxHashMap<u32, u32>>,
    ) -> Option<(Span, String)> {
        let function = cursor.eat(b'(').then(|| cursor.bump().span())?;
        let label = cursor.eat(b',').then(|| cursor.bump().span())?;
        let number = number_of(self.text[label.range()].strip_prefix('%')?)?;
        let function = self.module.function_named(function)?;
        let numbering = numberings.entry(function).or_insert_with(|| self.numbering(function));
        Some((label, format!("%{}", numbering.get(&number).filter(|&&new| new != number)?)))
    }

    /// The new number of each numbered value and block of a function.
    fn numbering(&mut self, function: usize) -> FxHashMap<u32, u32> {
        let sites = self.sites(function);
        let locals = Locals::new(self.module, &self.tree.functions[function]);
        let body = Body::new(self, &locals, function, &sites);
        let numbers = locals.infos.iter().filter_map(|info| match info.name {
            Name::Number(number) => Some((number, body.builder.names.new_number(number))),
            Name::Text(_) => None,
        });
        numbers.collect()
    }

    /// A constant of the input, as it is now spelled.
    pub fn constant(&self, constant: Span) -> Cow<'a, str> {
        let first = self.constants.partition_point(|(part, _)| part.start < constant.start);
        let (mut text, mut position) = (String::new(), constant.start);
        for (part, new) in
            self.constants[first..].iter().take_while(|(part, _)| part.end <= constant.end)
        {
            text.extend([&self.text[span(position, part.start).range()], new]);
            position = part.end;
        }
        let rest = &self.text[span(position, constant.end).range()];
        if text.is_empty() { rest.into() } else { (text + rest).into() }
    }
}
