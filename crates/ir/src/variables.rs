//! A module's variables. Lowering passes them by, so they are read only when they are asked for.

use eightbyte_abi::Wire;
use eightbyte_report::Span;

use crate::module::Module;
use crate::shapes::Shapes;
use crate::syntax::{Cursor, Type, name_of, span};

/// A global variable, or an alias of one.
#[derive(Clone, Debug)]
pub struct Variable {
    /// With no sigil or quotes.
    pub name: String,
    /// From its name to the end of its type.
    pub span: Span,
    /// From its linkage to `global`, `constant` or `alias`.
    pub words: Span,
    /// Absent if it has no size.
    pub ty: Option<Wire>,
}

impl Module {
    /// In the order of the text.
    pub fn variables(&self) -> Vec<Variable> {
        let mut shapes = None;
        let read = |&name: &Span| {
            self.variable(name, shapes.get_or_insert_with(|| self.vocabulary.shapes.clone()))
        };
        self.tree.globals.iter().filter_map(read).collect()
    }

    fn variable(&self, name: Span, shapes: &mut Shapes) -> Option<Variable> {
        let mut cursor = Cursor::new(self.text(), name.end);
        cursor.expect(b'=').ok()?;
        let start = cursor.token.start;
        while !["global", "constant", "alias"].iter().any(|form| cursor.eat_word(form)) {
            if cursor.at_end() || cursor.at_entity() {
                return None;
            }
            cursor.skip_item().ok()?;
        }
        let words = cursor.since(start);
        let ty = shapes.types.parse(&mut cursor).ok()?;
        (!matches!(shapes.types.get(ty), Type::Function { .. })).then(|| Variable {
            name: name_of(&self.text()[name.range()][1..]).into_owned(),
            span: span(name.start, cursor.last_end),
            words,
            ty: shapes.wire(ty).ok(),
        })
    }
}
