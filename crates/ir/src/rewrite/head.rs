//! Rewrites a signature where it is written: in a definition, a declaration or a call.

use std::fmt::Write;
use std::sync::Arc;

use eightbyte_abi::Extension;
use eightbyte_report::{SlotKind, Span, ValueRef};
use rustc_hash::FxHashSet;

use super::Job;
use super::editor::Purpose;
use crate::passing::{Lowering, Moved, Passing, Route};
use crate::syntax::{
    Attribute, Cursor, Head, Kind, Operand, Ty, Type, name_of, number_of, quoted, span,
};

/// Words before a result type that describe the old type, fast-math flags included.
const RESULT_FACTS: &str = "noundef signext zeroext noext range nofpclass align nonnull noalias \
    dereferenceable dereferenceable_or_null fast nnan ninf nsz arcp contract afn reassoc";

#[derive(Clone, Copy)]
pub(super) enum Side {
    Definition(u32),
    Declaration(u32),
    /// With the callee, if it is known.
    Call(Option<u32>),
}

impl Side {
    fn purpose(self, kind: SlotKind, value: ValueRef) -> Purpose {
        let function = match self {
            Self::Definition(function) | Self::Declaration(function) => Some(function),
            Self::Call(callee) => callee,
        };
        Purpose { kind, function, value }
    }
}

/// The names or values of the wire operands that are new. Empty text stands for no name.
#[derive(Default)]
pub(super) struct Wires {
    /// The sret pointer.
    pub result: String,
    pub params: Vec<Vec<String>>,
}

impl Job<'_> {
    pub fn rewrite_declaration(&mut self, function: usize, lowering: &Lowering) {
        let head = &self.tree.functions[function].head;
        let params = self.tree.operands(head);
        let names: Vec<_> = params.iter().map(|p| self.text[p.value().range()].get(1..)).collect();
        let mut taken: FxHashSet<String> =
            names.iter().flatten().map(|&n| name_of(n).into()).collect();
        let mut fresh = |mut name: String| {
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            format!("%{}", quoted(&name))
        };
        let (mut wires, changes_type) = (Wires::default(), lowering.changes_type());
        for ((param, passing), name) in params.iter().zip(&lowering.params).zip(&names) {
            // A declaration's numbers mean nothing, yet LLVM insists that they be in order.
            if name.and_then(number_of).is_some() && changes_type {
                self.editor.remove_word(param.value());
            }
            let name = name.filter(|name| number_of(name).is_none());
            let wire = |index| match name {
                Some(name) if passing.is_indirect() => format!("%{name}"),
                Some(name) => fresh(format!("{}.{index}", name_of(name))),
                None => String::new(),
            };
            wires
                .params
                .push((0..passing.moved().map_or(0, |_| passing.wire_count())).map(wire).collect());
        }
        if names.iter().flatten().any(|name| number_of(name).is_none()) {
            wires.result = fresh("result".to_owned());
        }
        self.rewrite_head(head, lowering, Side::Declaration(function as u32), &wires);
    }

    pub fn rewrite_head(&mut self, head: &Head, lowering: &Lowering, side: Side, wires: &Wires) {
        self.rewrite_result(head, lowering, side);
        self.rewrite_operands(head, lowering, side, wires);
        if !matches!(side, Side::Definition(_)) {
            self.adjust_function_attributes(head, side, Some(lowering), &[]);
        }
    }

    fn rewrite_result(&mut self, head: &Head, lowering: &Lowering, side: Side) {
        let (extension, kind) = match &lowering.result {
            Passing::Extend(extension) => (Some(*extension), SlotKind::Extension),
            Passing::Moved(Moved { route: Route::Pieces { extension, .. }, kind, .. }) => {
                (*extension, *kind)
            }
            _ => (None, SlotKind::Sret),
        };
        let position = self.drop_result_facts(head, &lowering.result);
        if let Some(extension) = extension {
            let purpose = side.purpose(SlotKind::Extension, ValueRef::Result);
            self.editor.insert(position).push_wire(extension.attribute(), purpose).push(" ");
        }
        if !lowering.changes_type() {
            return;
        }
        let result = self.wire_result(head, lowering);
        if !head.spells_function_type && !lowering.result.changes_type() {
            return;
        }
        let result = self.shapes.text(result);
        let touches_word =
            !self.text[..head.type_span.start as usize].ends_with(char::is_whitespace);
        self.editor.edit(head.type_span).push(if touches_word { " " } else { "" });
        match lowering.result {
            Passing::Moved(_) => {
                self.editor.push_wire(&result, side.purpose(kind, ValueRef::Result))
            }
            _ => self.editor.push(&result),
        };
        if head.spells_function_type {
            let ty = self.wire_function_type(head, lowering);
            self.editor.push(&self.shapes.text(ty)[result.len()..]);
        }
    }

    /// Drops what no longer holds, and gives the place for a new attribute.
    fn drop_result_facts(&mut self, head: &Head, result: &Passing) -> u32 {
        let mut position = head.type_span.start;
        if *result == Passing::AsWritten {
            return position;
        }
        let is_void = result.wire_count() == 0 || result.is_indirect();
        for attribute in Attribute::all(self.text, head.prefix) {
            let name = attribute.name;
            let is_false = match result {
                Passing::Moved(moved) if name == "noundef" && !is_void => !moved.keeps_noundef(),
                Passing::Extend(_) => is_extension(name),
                _ if name == "inreg" || attribute.kind == Kind::String => is_void,
                _ => RESULT_FACTS.split(' ').any(|fact| fact == name),
            };
            if is_false {
                self.editor.remove_word(attribute.span);
            } else if name == "addrspace" {
                position = attribute.span.start;
            }
        }
        position
    }

    fn rewrite_operands(&mut self, head: &Head, lowering: &Lowering, side: Side, wires: &Wires) {
        let operands = self.tree.operands(head);
        let survives = |passing: &Passing| *passing != Passing::Ignore;
        if let Some(moved) = lowering.result.moved().filter(|moved| moved.is_indirect()) {
            let mut list = Cursor::new(self.text, head.name.end);
            list.bump();
            let has_ellipsis = self.text[..head.list_end as usize - 1].trim_end().ends_with("...");
            let wire = self.wire_text(moved, 0, "", side, &wires.result);
            self.editor.insert(list.token.start);
            self.editor.push_wire(&wire, side.purpose(moved.kind, ValueRef::Result));
            self.editor.push(if has_ellipsis || lowering.params.iter().any(survives) {
                ", "
            } else {
                ""
            });
        }
        let first_survivor = lowering.params.iter().position(survives).unwrap_or(operands.len());
        for (index, (operand, passing)) in operands.iter().zip(&lowering.params).enumerate() {
            let value = ValueRef::Param(index as u32);
            match passing {
                Passing::Ignore if index < first_survivor => {
                    let mut after = Cursor::new(self.text, operand.span().end);
                    after.eat(b',');
                    self.editor.edit(span(operand.span().start, after.token.start));
                }
                Passing::Ignore => {
                    self.editor.edit(span(operands[index - 1].span().end, operand.span().end));
                }
                Passing::Moved(moved) => {
                    self.replace_operand(operand, moved, side, value, &wires.params[index]);
                }
                Passing::AsWritten => self.keep_operand(operand, lowering, None),
                Passing::Extend(extension) => {
                    let purpose = side.purpose(SlotKind::Extension, value);
                    self.keep_operand(operand, lowering, Some((*extension, purpose)));
                }
            }
        }
    }

    fn keep_operand(
        &mut self,
        operand: &Operand,
        lowering: &Lowering,
        new: Option<(Extension, Purpose)>,
    ) {
        if new.is_none() && !lowering.result.changes_type() {
            return;
        }
        for Attribute { name, span, .. } in Attribute::all(self.text, operand.attribute_span()) {
            if (name == "returned" && lowering.result.changes_type())
                || (new.is_some() && is_extension(name))
            {
                self.editor.remove_word(span);
            }
        }
        if let Some((extension, purpose)) = new {
            let editor = self.editor.insert(operand.attribute_span().end);
            editor.push(" ").push_wire(extension.attribute(), purpose);
        }
    }

    fn replace_operand(
        &mut self,
        operand: &Operand,
        moved: &Moved,
        side: Side,
        value: ValueRef,
        wires: &[String],
    ) {
        let kept = self.surviving_attributes(operand.attribute_span(), moved);
        self.editor.edit(operand.span());
        for (index, name) in wires.iter().enumerate() {
            let wire = self.wire_text(moved, index, &kept, side, name);
            self.editor.push(if index == 0 { "" } else { ", " });
            self.editor.push_wire(&wire, side.purpose(moved.kind, value));
        }
    }

    /// The attributes that hold whatever the type, each after a space.
    fn surviving_attributes(&self, attributes: Span, moved: &Moved) -> String {
        let survives = |attribute: &Attribute| match attribute.name {
            "noundef" => moved.keeps_noundef(),
            "inreg" => !moved.is_indirect(),
            name => name == "alignstack" || attribute.kind == Kind::String,
        };
        let kept = Attribute::all(self.text, attributes).filter(survives);
        kept.flat_map(|attribute| [" ", &self.text[attribute.span.range()]]).collect()
    }

    /// One wire operand: `T attributes name`.
    fn wire_text(
        &mut self,
        moved: &Moved,
        index: usize,
        kept: &str,
        side: Side,
        name: &str,
    ) -> String {
        let mut text = String::with_capacity(64);
        match &moved.route {
            Route::Pieces { pieces, extension } => {
                text.extend([&self.shapes.text(pieces[index].shape.ty), kept]);
                text.extend(extension.iter().flat_map(|extension| [" ", extension.attribute()]));
            }
            Route::Pointer { pointee } => {
                let pointer = self.pointer_to(*pointee, 0);
                text.extend([&self.shapes.text(pointer), kept]);
                if moved.kind == SlotKind::Sret {
                    let is_modern = self.dialect.has_writable();
                    text.push_str(if is_modern { " dead_on_unwind" } else { "" });
                    text.push_str(if matches!(side, Side::Definition(_)) {
                        " noalias"
                    } else {
                        ""
                    });
                    text.push_str(if is_modern { " writable" } else { "" });
                }
                let pointee = self.shapes.text(*pointee);
                let _ = match moved.kind {
                    SlotKind::Sret => write!(text, " sret({pointee}) align {}", moved.align),
                    SlotKind::Byval => write!(text, " byval({pointee}) align {}", moved.align),
                    _ => Ok(()),
                };
            }
        }
        if !name.is_empty() {
            text.extend([" ", name]);
        }
        text
    }

    fn wire_result(&self, head: &Head, lowering: &Lowering) -> Ty {
        match &lowering.result {
            Passing::AsWritten | Passing::Extend(_) => head.result,
            Passing::Ignore => Ty::VOID,
            Passing::Moved(moved) => {
                moved.pieces().first().map_or(Ty::VOID, |piece| piece.shape.ty)
            }
        }
    }

    /// The type of the rewritten function, or the function type of the rewritten call.
    pub fn wire_function_type(&mut self, head: &Head, lowering: &Lowering) -> Ty {
        let sret = lowering.result.is_indirect().then_some((Ty::VOID, &lowering.result));
        let fixed = self.tree.fixed_operands(head).iter().map(|operand| operand.ty);
        let mut params = Vec::new();
        for (ty, passing) in sret.into_iter().chain(fixed.zip(&lowering.params)) {
            match passing {
                Passing::AsWritten | Passing::Extend(_) => params.push(ty),
                Passing::Ignore => {}
                Passing::Moved(Moved { route: Route::Pointer { pointee }, .. }) => {
                    params.push(self.pointer_to(*pointee, 0));
                }
                Passing::Moved(moved) => params.extend(moved.pieces().iter().map(|p| p.shape.ty)),
            }
        }
        let (result, variadic) = (self.wire_result(head, lowering), head.fixed.is_some());
        self.shapes.types.intern(Type::Function { result, params: params.into(), variadic })
    }

    /// The typed pointers to a function before and after, if they differ.
    pub fn function_pointer_types(
        &mut self,
        head: &Head,
        lowering: &Lowering,
    ) -> Option<(Arc<str>, Arc<str>)> {
        let params = self.tree.fixed_operands(head).iter().map(|operand| operand.ty).collect();
        let old = Type::Function { result: head.result, params, variadic: head.fixed.is_some() };
        let (old, new) = (self.shapes.types.intern(old), self.wire_function_type(head, lowering));
        let mut pointer = |ty| {
            let pointer = self.pointer_to(ty, head.address_space);
            self.shapes.text(pointer)
        };
        (old != new).then(|| (pointer(old), pointer(new)))
    }
}

fn is_extension(attribute: &str) -> bool {
    matches!(attribute, "signext" | "zeroext" | "noext")
}
