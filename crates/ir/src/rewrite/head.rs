//! Rewrites a signature where it is written: in a definition, a declaration or a call.

use eightbyte_abi::Attributes;
use eightbyte_report::{SlotKind, ValueRef};

use super::Job;
use super::editor::Purpose;
use super::text::{Text, text};
use crate::passing::{Lowering, Passing};
use crate::syntax::{Attribute, Head, Kind, Ty, Type, is_convention, name_of, number_of};

/// Words before a result type that describe the old type, fast-math flags included.
const RESULT_FACTS: &str = "noundef signext zeroext noext range nofpclass align nonnull noalias \
    dereferenceable dereferenceable_or_null fast nnan ninf nsz arcp contract afn reassoc";

/// Words that stand before the calling convention.
const BEFORE_CONVENTION: &str = "private internal available_externally linkonce weak common \
    appending extern_weak linkonce_odr weak_odr external dso_local dso_preemptable default hidden \
    protected dllimport dllexport fast nnan ninf nsz arcp contract afn reassoc";

#[derive(Clone, Copy)]
pub(super) enum Side {
    Definition(u32),
    Declaration(u32),
    /// With the callee, if it is known.
    Call(Option<u32>),
}

impl Side {
    pub fn purpose(self, kind: SlotKind, value: ValueRef) -> Purpose {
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
            for index in 0..passing.kind().map_or(0, |_| passing.wire_count()) {
                let wire = match name {
                    Some(_) if passing.pieces().is_empty() => Text::Source(written),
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
        if let Some(keyword) = &lowering.convention {
            self.write_convention(head, keyword);
        }
        self.rewrite_result(head, lowering, side);
        self.rewrite_operands(head, lowering, side, wires);
        if !matches!(side, Side::Definition(_)) {
            self.adjust_function_attributes(head, side, Some(lowering), &[]);
        }
    }

    fn write_convention(&mut self, head: &Head, keyword: &str) {
        let mut position = head.prefix.start;
        for Attribute { name, kind, span, .. } in Attribute::all(self.text, head.prefix) {
            if is_convention(name) {
                self.editor.edit(span).push(keyword);
                return;
            }
            if kind == Kind::Metadata || BEFORE_CONVENTION.split(' ').any(|word| word == name) {
                position = span.end;
            }
        }
        let touches_word = !self.text[position as usize..].starts_with(char::is_whitespace);
        self.editor.insert(position).push(" ").push(keyword).push(if touches_word {
            " "
        } else {
            ""
        });
    }

    fn rewrite_result(&mut self, head: &Head, lowering: &Lowering, side: Side) {
        let is_void = self.wire_result(head, lowering) == Ty::VOID;
        let new = if is_void { Attributes::default() } else { lowering.extras(0).attributes };
        let position = self.drop_result_facts(head, &lowering.result, new);
        for word in
            [new.in_reg.then_some("inreg "), new.no_ext.then_some("noext ")].iter().flatten()
        {
            self.editor.insert(position).push(word);
        }
        if let Some(extension) = lowering.result.extension() {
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
        match lowering.result.kind() {
            Some(kind) => self.push_wire(text![result], side.purpose(kind, ValueRef::Result)),
            None => self.push(text![result]),
        }
        if head.spells_function_type {
            let (ty, written) =
                (self.wire_function_type(head, lowering), self.shapes.text(result).len());
            self.editor.push(&self.shapes.text(ty)[written..]);
        }
    }

    /// Drops what no longer holds, and gives the place for a new attribute.
    fn drop_result_facts(&mut self, head: &Head, result: &Passing, new: Attributes) -> u32 {
        let mut position = head.type_span.start;
        if *result == Passing::AsWritten && new == Attributes::default() {
            return position;
        }
        let is_void = result.wire_count() == 0 || result.is_indirect();
        for attribute in Attribute::all(self.text, head.prefix) {
            let name = attribute.name;
            let is_false = match result {
                Passing::Moved(moved) if name == "noundef" && !is_void => !moved.keeps_noundef(),
                _ if name == "inreg" && new.in_reg => true,
                Passing::AsWritten => false,
                Passing::Extend(_) => is_extension(name),
                Passing::Widened(_) => {
                    name == "range" || (is_extension(name) && result.extension().is_some())
                }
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

    fn wire_result(&self, head: &Head, lowering: &Lowering) -> Ty {
        match &lowering.result {
            Passing::Ignore => Ty::VOID,
            Passing::Moved(moved) => moved.returned(),
            other => other.converted().map_or(head.result, |(ty, _)| ty),
        }
    }

    /// The type of one of the wire operands that a value becomes.
    pub fn wire_type(&mut self, written: Ty, passing: &Passing, index: usize) -> Ty {
        match passing.moved().map(|moved| (moved.pointer(), moved.pieces())) {
            Some((Some(pointer), _)) => self.pointer_type(pointer),
            Some((None, pieces)) => pieces[index].shape.ty,
            None => passing.converted().map_or(written, |(ty, _)| ty),
        }
    }

    /// The type of the rewritten function, or the function type of the rewritten call.
    pub fn wire_function_type(&mut self, head: &Head, lowering: &Lowering) -> Ty {
        let mut params = Vec::new();
        let fixed = self.tree.fixed_operands(head).iter().zip(&lowering.params);
        for (param, (operand, passing)) in fixed.enumerate() {
            let padding = lowering.extras(param + 1).padding;
            params.extend(padding.map(|_| self.shapes.types.intern(Type::Int(32))));
            params
                .extend((0..passing.wire_count()).map(|i| self.wire_type(operand.ty, passing, i)));
        }
        if lowering.result.is_indirect() {
            let sret = self.wire_type(Ty::VOID, &lowering.result, 0);
            params.insert(usize::from(lowering.sret_after_this), sret);
        }
        params.extend(lowering.argument_block.map(|block| self.pointer_to(block, 0)));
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

pub(super) fn is_extension(attribute: &str) -> bool {
    matches!(attribute, "signext" | "zeroext" | "noext")
}
