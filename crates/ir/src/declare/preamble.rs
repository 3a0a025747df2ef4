//! What stands above a header's functions: the target, and the structs that they pass.

use std::sync::Arc;

use eightbyte_abi::{Pointers, Wire, WireStruct};
use rustc_hash::FxHashSet;

use super::{Outline, value_types};
use crate::planner::Prototype;

pub(super) fn write(outline: &Outline, out: &mut String) {
    write_settings(outline, out);
    write_structs(outline, &outline.prototypes, out);
}

/// Two lines.
pub(super) fn write_settings(outline: &Outline, out: &mut String) {
    let (layout, triple) = (outline.target.data_layout().as_str(), outline.target.triple());
    out.extend(["target datalayout = \"", layout, "\"\ntarget triple = \"", triple, "\"\n"]);
}

/// The structs that these prototypes pass.
pub(super) fn write_structs(outline: &Outline, prototypes: &[(&Prototype, u32)], out: &mut String) {
    let types = outline.types;
    let mut structs =
        Structs { out, pointers: outline.dialect.pointers(), defined: FxHashSet::default() };
    for (prototype, _) in prototypes {
        value_types(types, prototype).for_each(|ty| structs.define(types.memory_type(ty)));
    }
}

struct Structs<'a> {
    out: &'a mut String,
    pointers: Pointers,
    /// Each name belongs to one struct, which the types keep alive.
    defined: FxHashSet<*const WireStruct>,
}

impl Structs<'_> {
    fn define(&mut self, wire: &Wire) {
        match wire {
            Wire::Array(_, element) => self.define(element),
            Wire::Struct(body) => {
                if let Some(name) = &body.name {
                    if !self.defined.insert(Arc::as_ptr(body)) {
                        return;
                    }
                    self.out.push_str(if self.defined.len() == 1 { "\n%" } else { "%" });
                    self.out.push_str(name);
                    self.out.push_str(" = type ");
                    body.spell_fields(self.out, self.pointers);
                    self.out.push('\n');
                }
                body.fields.iter().for_each(|field| self.define(field));
            }
            _ => {}
        }
    }
}
