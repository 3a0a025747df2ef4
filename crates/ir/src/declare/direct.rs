//! Writes declarations from their plans. The rewriter spells them the same, as a test holds.

use std::ops::Range;

use eightbyte_abi::{
    Attributes, Cargo, Classifier, Convention, Kind, Passing, Plan, Role, TypeId, ValuePlan, Wire,
    WireParam,
};
use eightbyte_report::{Diagnostic, Mark, Severity, SlotKind, ValueRef};

use super::names::ValueNames;
use super::{Declared, Outline, preamble, too_large};
use crate::planner::Prototype;
use crate::rewrite::{Lowered, abi_flag};
use crate::syntax::{Tree, quoted};

/// A guess at the text for one value, with its struct's definition.
const BYTES_PER_VALUE: usize = 72;

pub(super) fn declare(outline: &Outline, with_naive: bool) -> Result<Declared, Vec<Diagnostic>> {
    let mut text = String::with_capacity(512 + outline.value_count() * BYTES_PER_VALUE);
    preamble::write(outline, &mut text);
    text.push_str(if outline.prototypes.is_empty() { "" } else { "\n" });
    let mut naive = with_naive.then(|| Writer::new(outline, text.clone()));
    let mut lowered = Writer::new(outline, text);
    let mut classifier = Classifier::new(outline.types);
    let (mut edits, mut errors) = (Vec::new(), Vec::new());
    for &(prototype, index) in &outline.prototypes {
        match classifier.plan(&prototype.signature) {
            Ok(plan) => {
                let new = lowered.declare(prototype, index, &plan);
                let as_it_is = || naive_plan(outline, prototype);
                edits.extend(
                    naive.as_mut().map(|it| (it.declare(prototype, index, &as_it_is()), new)),
                );
            }
            Err(cause) => {
                let message = format!("in `{}`, {cause}", prototype.symbol);
                errors.push(Diagnostic::new(Severity::Error, None, message));
            }
        }
    }
    let (Writer { mut text, marks, .. }, naive) = (lowered, naive.map(|naive| naive.text));
    let end = text.len() as u32;
    text.push('\n');
    text.extend(outline.target.abi_name.map(|name| abi_flag(name, 0, "\n")));
    text.extend([Tree::MARKER, " = !{}\n"]);
    errors.extend(too_large(&text));
    if !errors.is_empty() {
        return Err(errors);
    }
    let naive_end = naive.as_ref().map(|naive| naive.len() as u32);
    edits.extend(naive_end.map(|at| (at..at, end..text.len() as u32)));
    let lowered = Lowered { text, marks, edits, diagnostics: Vec::new() };
    Ok(Declared { naive: naive.unwrap_or_default(), lowered })
}

/// Each value in its own type.
fn naive_plan(Outline { types, .. }: &Outline, prototype: &Prototype) -> Plan {
    let own = |&ty: &TypeId| match types.plain_kind(ty) {
        Kind::Void => Passing::Ignore.into(),
        _ => Passing::Direct { wire: types.value_type(ty), offset: 0, flatten: false }.into(),
    };
    Plan::new(
        own(&prototype.signature.result),
        prototype.signature.params.iter().map(own).collect(),
    )
}

struct Writer<'a> {
    outline: &'a Outline<'a>,
    features: Option<String>,
    names: ValueNames<'a>,
    text: String,
    marks: Vec<Mark>,
    /// The index of the prototype that is being written.
    function: u32,
}

impl<'a> Writer<'a> {
    fn new(outline: &'a Outline<'a>, text: String) -> Self {
        let (features, names) =
            (outline.target.register_features(), ValueNames::new(&outline.types.names));
        Self { outline, features, names, text, marks: Vec::new(), function: 0 }
    }

    /// Gives the range of what follows `declare` on the line.
    fn declare(&mut self, prototype: &Prototype, index: u32, plan: &Plan) -> Range<u32> {
        let signature = &prototype.signature;
        self.function = index;
        self.outline.write_remark(&mut self.text, index);
        self.text.push_str("declare ");
        let start = self.text.len() as u32;
        if plan.convention != Convention::C {
            self.text.extend([plan.convention.keyword(), " "]);
        }
        self.result(&plan.result, signature.result);
        self.text.extend([" @", &quoted(&prototype.symbol), "("]);
        self.params(prototype, plan);
        self.text.push(')');
        let own = prototype.target.as_ref().map(|target| target.register_features());
        let features = own.as_ref().unwrap_or(&self.features).as_deref();
        let is_unprototyped = signature.variadic && signature.is_unprototyped;
        self.outline.write_attributes(&mut self.text, is_unprototyped, features);
        self.text.push('\n');
        start..self.text.len() as u32 - 1
    }

    fn result(&mut self, plan: &ValuePlan, ty: TypeId) {
        let (kind, value) = (self.slot_kind(&plan.passing, ty, ValueRef::Result), ValueRef::Result);
        let Some((_, result)) = plan.wire_result() else {
            return self.marked(kind, value, |this| this.text.push_str("void"));
        };
        let Attributes { in_reg, no_ext, .. } = self.attributes(result.attributes);
        self.text.extend([if in_reg { "inreg " } else { "" }, if no_ext { "noext " } else { "" }]);
        if let Some(extension) = result.extension {
            self.marked(Some(SlotKind::Extension), value, |it| it.text += extension.attribute());
            self.text.push(' ');
        }
        self.marked(kind, value, |this| this.ty(&result.ty));
    }

    fn params(&mut self, prototype: &Prototype, plan: &Plan) {
        let (signature, open) = (&prototype.signature, self.text.len());
        let is_named = self.names.enter(prototype, false);
        // The parameter that the next wire parameter may serve, and how many serve it already.
        let (mut param, mut count) = (0, 0);
        plan.for_each_wire_param(&mut |cargo, mut wire| {
            // The copy of a transparent union is still the union.
            if let (Role::Byref { ty, .. }, Cargo::Param { index, .. }) = (&mut wire.role, cargo) {
                ty.clone_from(self.outline.types.memory_type(signature.params[index]));
            }
            if self.text.len() > open {
                self.text.push_str(", ");
            }
            let (kind, value) = match cargo {
                Cargo::Result => (Some(SlotKind::Sret), ValueRef::Result),
                Cargo::Padding => {
                    let is_padded = |&at: &usize| plan.params[at].padding.is_some();
                    param = (param + usize::from(count > 0)..).find(is_padded).unwrap_or(param);
                    count = 0;
                    (Some(SlotKind::Coercion), ValueRef::Param(param as u32))
                }
                Cargo::ArgumentBlock => {
                    (Some(SlotKind::Byval), ValueRef::Param(plan.params.len() as u32 - 1))
                }
                Cargo::Param { index, .. } => {
                    (param, count) = (index, if param == index { count + 1 } else { 1 });
                    let (passing, value) =
                        (&plan.params[index].passing, ValueRef::Param(index as u32));
                    (self.slot_kind(passing, signature.params[index], value), value)
                }
            };
            self.marked(kind, value, |this| {
                this.param(&wire, kind.is_none().then_some(value));
                let is_piece = matches!(kind, Some(SlotKind::Coercion | SlotKind::Expansion));
                match cargo {
                    Cargo::Result if is_named => this.text.extend([" %", &this.names.result()]),
                    Cargo::Param { .. } if is_named => {
                        this.name(param, is_piece.then(|| count - 1))
                    }
                    _ => {}
                }
            });
        });
        if signature.variadic {
            self.text.push_str(if self.text.len() > open { ", ..." } else { "..." });
        }
    }

    /// A type and its attributes. The extension of an `unmarked` value gets a mark of its own.
    fn param(&mut self, wire: &WireParam, unmarked: Option<ValueRef>) {
        let dialect = self.outline.dialect;
        match wire.role.pointee().filter(|_| dialect.has_typed_pointers) {
            Some(pointee) => {
                self.ty(pointee);
                self.text.push('*');
            }
            None => self.ty(&wire.ty),
        }
        self.attributes(wire.attributes).spell(&mut self.text);
        if let Some(extension) = wire.extension {
            self.text.push(' ');
            let (kind, value) = unmarked.map(|value| (SlotKind::Extension, value)).unzip();
            self.marked(kind, value.unwrap_or(ValueRef::Result), |this| {
                this.text.push_str(extension.attribute());
            });
        }
        let (opening, ty, align) = match &wire.role {
            Role::Sret { ty, align } => (dialect.sret_opening(false), ty, Some(align)),
            Role::Byval { ty, align } => (" byval(", ty, Some(align)),
            Role::InAlloca { ty } => (" inalloca(", ty, None),
            _ => return,
        };
        self.text.push_str(opening);
        self.ty(ty);
        self.text.push(')');
        if let Some(&align) = align {
            self.text.extend([" align ", itoa::Buffer::new().format(align)]);
        }
    }

    fn name(&mut self, param: usize, piece: Option<u64>) {
        let name = quoted(&self.names.params[param]);
        let (stem, quote) = name.strip_suffix('"').map_or((&*name, None), |stem| (stem, Some('"')));
        self.text.push_str(" %");
        self.text.push_str(stem);
        if let Some(piece) = piece {
            self.text.push('.');
            self.text.push_str(itoa::Buffer::new().format(piece));
        }
        self.text.extend(quote);
    }

    fn ty(&mut self, wire: &Wire) {
        wire.spell(&mut self.text, self.outline.dialect.pointers());
    }

    fn attributes(&self, planned: Attributes) -> Attributes {
        Attributes { no_ext: planned.no_ext && self.outline.dialect.has_noext(), ..planned }
    }

    /// Absent for a value that keeps its type, or is left out.
    fn slot_kind(&self, passing: &Passing, ty: TypeId, value: ValueRef) -> Option<SlotKind> {
        let (own, is_result) = (|| self.outline.types.value_type(ty), value == ValueRef::Result);
        Some(match passing {
            Passing::Ignore => return None,
            Passing::Direct { wire: Wire::Struct(_), flatten: true, .. } if !is_result => {
                SlotKind::Coercion
            }
            Passing::Direct { wire, offset: 0, .. } | Passing::Extend { wire, .. }
                if *wire == own() =>
            {
                return None;
            }
            Passing::Extend { .. } if matches!(own(), Wire::Int(_)) => SlotKind::Extension,
            Passing::Direct { .. } | Passing::Extend { .. } | Passing::CoerceAndExpand { .. } => {
                SlotKind::Coercion
            }
            Passing::Expand { .. } => SlotKind::Expansion,
            Passing::Sret { .. } | Passing::InAlloca { .. } => SlotKind::Sret,
            Passing::Byval { .. } => SlotKind::Byval,
            Passing::Byref { .. } => SlotKind::Byref,
        })
    }

    fn marked(&mut self, kind: Option<SlotKind>, value: ValueRef, write: impl FnOnce(&mut Self)) {
        let start = self.text.len() as u32;
        write(self);
        let (end, function) = (self.text.len() as u32, Some(self.function));
        self.marks.extend(kind.map(|kind| Mark { start, end, kind, function, value, wire: true }));
    }
}
