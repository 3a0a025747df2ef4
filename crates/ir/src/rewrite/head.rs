//! Rewrites a signature where it is written: in a definition, a declaration or a call.

use eightbyte_abi::Extension;
use eightbyte_report::{SlotKind, Span, ValueRef};

use super::Job;
use super::editor::Purpose;
use super::text::{Text, text};
use crate::passing::{Lowering, Moved, Passing, Route};
use crate::syntax::{Attribute, Cursor, Head, Kind, Operand, Ty, Type, name_of, number_of, span};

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

/// The names or values of the wire operands that are new, if they have any.
pub(super) struct Wires {
    /// The sret pointer.
    pub result: Text,
    /// Each after the index of the operand that it carries, in order.
    pub params: Vec<(usize, Text)>,
}

impl Wires {
    pub fn new() -> Self {
        Self { result: Text::NONE, params: Vec::new() }
    }

    pub fn of(&self, param: usize) -> &[(usize, Text)] {
        let rest = &self.params[self.params.partition_point(|wire| wire.0 < param)..];
        &rest[..rest.iter().take_while(|wire| wire.0 == param).count()]
    }
}

impl Job<'_> {
    pub fn rewrite_declaration(&mut self, function: usize, lowering: &Lowering) {
        let head = &self.tree.functions[function].head;
        let (mut wires, changes_type) = (Wires::new(), lowering.changes_type());
        self.scope.enter_function();
        let mut names = Vec::with_capacity(lowering.params.len());
        for param in self.tree.operands(head) {
            let spelling = self.text[param.value().range()].get(1..);
            let is_number = spelling.and_then(number_of).is_some();
            // A declaration's numbers mean nothing, yet LLVM insists that they be in order.
            if is_number && changes_type {
                self.editor.remove_word(param.value());
            }
            let name =
                spelling.filter(|_| !is_number).map(|name| self.scope.intern(&name_of(name)));
            name.map(|name| self.scope.claim(name, None));
            names.push((name, param.value()));
        }
        for (param, (passing, &(name, written))) in lowering.params.iter().zip(&names).enumerate() {
            for index in 0..passing.moved().map_or(0, |_| passing.wire_count()) {
                let wire = match name {
                    Some(_) if passing.is_indirect() => Text::Source(written),
                    Some(name) => Text::Local(self.scope.fresh(name, ".", Some(index as u64))),
                    None => Text::NONE,
                };
                wires.params.push((param, wire));
            }
        }
        if lowering.result.is_indirect() && names.iter().any(|(name, _)| name.is_some()) {
            let stem = self.scope.intern("result");
            wires.result = Text::Local(self.scope.fresh(stem, "", None));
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
            self.editor.insert(position);
            self.push_wire(text![extension.attribute()], purpose);
            self.editor.push(" ");
        }
        if !lowering.changes_type() {
            return;
        }
        let result = self.wire_result(head, lowering);
        if !head.spells_function_type && !lowering.result.changes_type() {
            return;
        }

        let touches_word =
            !self.text[..head.type_span.start as usize].ends_with(char::is_whitespace);
        self.editor.edit(head.type_span).push(if touches_word { " " } else { "" });
        match lowering.result {
            Passing::Moved(_) => {
                self.push_wire(text![result], side.purpose(kind, ValueRef::Result))
            }
            _ => self.push(text![result]),
        }
        if head.spells_function_type {
            let (ty, written) =
                (self.wire_function_type(head, lowering), self.shapes.text(result).len());
            self.editor.push(&self.shapes.text(ty)[written..]);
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
            self.editor.insert(list.token.start);
            let start = self.editor.buffer.len();
            self.push_operand(moved, 0, Span::default(), side, wires.result);
            self.editor.mark_since(start, side.purpose(moved.kind, ValueRef::Result));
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
                    self.replace_operand(operand, moved, side, value, wires.of(index));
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
            self.editor.insert(operand.attribute_span().end).push(" ");
            self.push_wire(text![extension.attribute()], purpose);
        }
    }

    fn replace_operand(
        &mut self,
        operand: &Operand,
        moved: &Moved,
        side: Side,
        value: ValueRef,
        wires: &[(usize, Text)],
    ) {
        self.editor.edit(operand.span());
        for (index, &(_, name)) in wires.iter().enumerate() {
            let start = self.editor.push(if index == 0 { "" } else { ", " }).buffer.len();
            self.push_operand(moved, index, operand.attribute_span(), side, name);
            self.editor.mark_since(start, side.purpose(moved.kind, value));
        }
    }

    /// One wire operand, with those of the written attributes that hold whatever the type.
    fn push_operand(&mut self, moved: &Moved, index: usize, written: Span, side: Side, name: Text) {
        let ty = match &moved.route {
            Route::Pieces { pieces, .. } => pieces[index].shape.ty,
            Route::Pointer { pointee } => self.pointer_to(*pointee, 0),
        };
        self.push(text![ty]);
        for attribute in Attribute::all(self.text, written) {
            let survives = match attribute.name {
                "noundef" => moved.keeps_noundef(),
                "inreg" => !moved.is_indirect(),
                name => name == "alignstack" || attribute.kind == Kind::String,
            };
            if survives {
                self.push(text![" ", Text::Source(attribute.span)]);
            }
        }
        match (&moved.route, moved.kind) {
            (Route::Pieces { extension: Some(extension), .. }, _) => {
                self.push(text![" ", extension.attribute()])
            }
            (&Route::Pointer { pointee }, SlotKind::Sret) => {
                let promises = match (self.dialect.has_writable(), side) {
                    (true, Side::Definition(_)) => " dead_on_unwind noalias writable",
                    (true, _) => " dead_on_unwind writable",
                    (false, Side::Definition(_)) => " noalias",
                    (false, _) => "",
                };
                self.push(text![promises, " sret(", pointee, ") align ", moved.align]);
            }
            (&Route::Pointer { pointee }, SlotKind::Byval) => {
                self.push(text![" byval(", pointee, ") align ", moved.align])
            }
            _ => {}
        }
        if name != Text::NONE {
            self.push(text![" ", name]);
        }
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
    pub fn function_pointer_types(&mut self, head: &Head, lowering: &Lowering) -> Option<(Ty, Ty)> {
        let old = self.tree.function_type(&mut self.shapes.types, head);
        let new = self.wire_function_type(head, lowering);
        let mut pointer = |ty| self.pointer_to(ty, head.address_space);
        (old != new).then(|| (pointer(old), pointer(new)))
    }
}

fn is_extension(attribute: &str) -> bool {
    matches!(attribute, "signext" | "zeroext" | "noext")
}
