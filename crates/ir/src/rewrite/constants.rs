//! Constants anywhere in the module that a rewrite makes stale: a typed pointer to a function
//! whose type changes, and the `blockaddress` of a block whose number does.

use eightbyte_report::Span;

use super::Job;
use super::body::Body;
use super::names::Freed;
use super::text::{Text, text};
use crate::locals::Locals;
use crate::slot_at;
use crate::syntax::{Cursor, Kind, Ty, number_of, span};

impl Job<'_> {
    pub fn respell_constants(&mut self) {
        let casts = self.casts();
        if casts.is_empty() && !self.module.has_block_address {
            return;
        }
        let (mut respelled, mut numberings) = (Vec::new(), Vec::new());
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
                && let Some(function) = self.module.address_taken_by(token.span())
                && let Some(&Some((old, new))) = casts.get(function)
            {
                let (constant, mut cast) = (span(start, token.end), String::new());
                self.spell(
                    &mut cast,
                    text!["bitcast (", new, " ", Text::Source(constant), " to ", old, ")"],
                );
                respelled.push((constant, cast));
            }
        }
        self.constants = respelled;
    }

    /// The old and the new pointer type of each function whose type changes.
    fn casts(&mut self) -> Vec<Option<(Ty, Ty)>> {
        let mut casts = Vec::new();
        for (index, function) in self.tree.functions.iter().enumerate() {
            if self.dialect.has_typed_pointers
                && let Some(lowering) = self.lowerings.function(index)
            {
                *slot_at(&mut casts, index) = self.function_pointer_types(&function.head, lowering);
            }
        }
        casts
    }

    /// Reads `(@f, %3)`.
    fn respell_block(
        &mut self,
        cursor: &mut Cursor,
        numberings: &mut Vec<Option<Freed>>,
    ) -> Option<(Span, String)> {
        let function = cursor.eat(b'(').then(|| cursor.bump().span())?;
        let label = cursor.eat(b',').then(|| cursor.bump().span())?;
        let number = number_of(self.text[label.range()].strip_prefix('%')?)?;
        let function = self.module.function_named(function)?;
        let freed = slot_at(numberings, function).get_or_insert_with(|| {
            let sites = self.sites(function);
            let locals = Locals::new(self.module, &self.tree.functions[function], &mut self.scope);
            Body::new(self, &locals, function, &sites).names.freed
        });
        let new = freed.new_number(number);
        (new != number).then(|| (label, format!("%{new}")))
    }
}
