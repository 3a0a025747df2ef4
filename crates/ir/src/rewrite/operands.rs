//! Rewrites a list of parameters or of arguments.

use eightbyte_abi::Attributes;
use eightbyte_report::{SlotKind, Span, ValueRef};

use super::Job;
use super::head::{Side, Wires, is_extension};
use super::text::{Text, text};
use crate::passing::{Lowering, Moved, Passing, Spelling};
use crate::syntax::{Attribute, Cursor, Head, Kind, Operand, Ty, span};

/// The list that is being rewritten.
#[derive(Clone, Copy)]
struct List<'a> {
    lowering: &'a Lowering,
    side: Side,
    wires: &'a Wires,
}

impl List<'_> {
    fn padding(self, param: usize) -> Option<Attributes> {
        self.lowering.extras(param + 1).padding
    }

    /// The argument block, if it follows this operand.
    fn block_after(self, param: usize) -> Option<Ty> {
        self.lowering.argument_block.filter(|_| param + 1 == self.lowering.params.len())
    }

    /// Whether anything stands where this operand did.
    fn survives(self, param: usize) -> bool {
        !self.lowering.params[param].is_ignored()
            || self.padding(param).is_some()
            || self.block_after(param).is_some()
    }
}

impl Job<'_> {
    pub fn rewrite_operands(
        &mut self,
        head: &Head,
        lowering: &Lowering,
        side: Side,
        wires: &Wires,
    ) {
        let (list, operands) = (List { lowering, side, wires }, self.tree.operands(head));
        let first_survivor = (0..operands.len()).find(|&param| list.survives(param));
        if lowering.result.is_indirect() && !lowering.sret_after_this {
            let mut cursor = Cursor::new(self.text, head.name.end);
            cursor.bump();
            let has_ellipsis = self.text[..head.list_end as usize - 1].trim_end().ends_with("...");
            self.editor.insert(cursor.token.start);
            self.push_sret(list);
            self.editor.push(if has_ellipsis || first_survivor.is_some() { ", " } else { "" });
        }
        for (param, operand) in operands.iter().enumerate() {
            if list.survives(param) {
                self.rewrite_operand(list, param, operand);
            } else if first_survivor.is_none_or(|first| param < first) {
                let mut after = Cursor::new(self.text, operand.span().end);
                after.eat(b',');
                self.editor.edit(span(operand.span().start, after.token.start));
            } else {
                self.editor.edit(span(operands[param - 1].span().end, operand.span().end));
            }
        }
    }

    fn rewrite_operand(&mut self, list: List, param: usize, operand: &Operand) {
        let (passing, value) = (&list.lowering.params[param], ValueRef::Param(param as u32));
        let stays = passing.wire_count() > 0;
        if let Some(attributes) = list.padding(param) {
            self.editor.insert(operand.span().start);
            self.push_padding(attributes, list.side, value);
            self.editor.push(if stays || list.block_after(param).is_some() { ", " } else { "" });
        }
        match passing.changes_type() {
            true => self.replace_operand(list, param, operand),
            false => self.keep_operand(list, param, operand),
        }
        if param == 0 && list.lowering.sret_after_this {
            self.editor.insert(operand.span().end).push(", ");
            self.push_sret(list);
        }
        if let Some(block) = list.block_after(param) {
            let pointer = self.pointer_to(block, 0);
            self.editor.insert(operand.span().end).push(if stays { ", " } else { "" });
            let purpose = list.side.purpose(SlotKind::Byval, value);
            self.push_wire(text![pointer, " inalloca(", block, ")"], purpose);
        }
    }

    fn push_sret(&mut self, list: List) {
        let (start, new) = (self.editor.buffer.len(), list.lowering.extras(0).attributes);
        let ty = self.wire_type(Ty::VOID, &list.lowering.result, 0);
        self.push(text![ty]);
        self.push_attributes(&list.lowering.result, Span::default(), new, list.side);
        self.push_name(list.wires.result);
        self.editor.mark_since(start, list.side.purpose(SlotKind::Sret, ValueRef::Result));
    }

    fn push_padding(&mut self, attributes: Attributes, side: Side, value: ValueRef) {
        let start = self.editor.buffer.len();
        self.editor.push("i32");
        attributes.spell(&mut self.editor.buffer);
        let stem = self.scope.intern("padding");
        let name = match side {
            Side::Definition(_) => Text::Local(self.scope.fresh(stem, "", None)),
            Side::Declaration(_) => Text::NONE,
            Side::Call(_) => "undef".into(),
        };
        self.push_name(name);
        self.editor.mark_since(start, side.purpose(SlotKind::Coercion, value));
    }

    fn keep_operand(&mut self, list: List, param: usize, operand: &Operand) {
        let (lowering, end) = (list.lowering, operand.attribute_span().end);
        let (extension, new) =
            (lowering.params[param].extension(), lowering.extras(param + 1).attributes);
        let has_new = new != Attributes::default();
        if extension.is_none() && !has_new && !lowering.result.changes_type() {
            return;
        }
        for Attribute { name, span, .. } in Attribute::all(self.text, operand.attribute_span()) {
            if (name == "returned" && lowering.result.changes_type())
                || (extension.is_some() && is_extension(name))
                || (name == "alignstack" && new.align_stack.is_some())
            {
                self.editor.remove_word(span);
            }
        }
        if has_new {
            self.editor.insert(end);
            new.spell(&mut self.editor.buffer);
        }
        if let Some(extension) = extension {
            let purpose = list.side.purpose(SlotKind::Extension, ValueRef::Param(param as u32));
            self.editor.insert(end).push(" ");
            self.push_wire(text![extension.attribute()], purpose);
        }
    }

    fn replace_operand(&mut self, list: List, param: usize, operand: &Operand) {
        let (passing, new) = (&list.lowering.params[param], list.lowering.extras(param + 1));
        self.editor.edit(operand.span());
        let Some(kind) = passing.kind() else { return };
        for (index, &(_, name)) in list.wires.of(param).iter().enumerate() {
            let start = self.editor.push(if index == 0 { "" } else { ", " }).buffer.len();
            let ty = self.wire_type(operand.ty, passing, index);
            self.push(text![ty]);
            self.push_attributes(passing, operand.attribute_span(), new.attributes, list.side);
            self.push_name(name);
            self.editor.mark_since(start, list.side.purpose(kind, ValueRef::Param(param as u32)));
        }
    }

    /// Those of the written attributes that hold whatever the type, and then the new ones.
    fn push_attributes(
        &mut self,
        passing: &Passing,
        written: Span,
        mut new: Attributes,
        side: Side,
    ) {
        let is_widened = matches!(passing, Passing::Widened(_));
        for attribute in Attribute::all(self.text, written) {
            let survives = match attribute.name {
                "noundef" => is_widened || passing.moved().is_some_and(Moved::keeps_noundef),
                "inreg" => !passing.is_indirect(),
                "alignstack" => new.align_stack.is_none(),
                name if is_extension(name) => is_widened && passing.extension().is_none(),
                _ => attribute.kind == Kind::String,
            };
            if survives {
                new.in_reg &= attribute.name != "inreg";
                self.push(text![" ", Text::Source(attribute.span)]);
            }
        }
        new.spell(&mut self.editor.buffer);
        if let Some(extension) = passing.extension() {
            self.push(text![" ", extension.attribute()]);
        }
        passing.moved().into_iter().for_each(|moved| self.push_role(moved, side));
    }

    fn push_role(&mut self, moved: &Moved, side: Side) {
        let Some(pointer) = moved.pointer() else { return };
        let is_definition = matches!(side, Side::Definition(_));
        let role = match (moved.kind, pointer.spelling) {
            (SlotKind::Sret, Spelling::OnlyNoAlias) => " noalias sret(",
            (SlotKind::Sret, _) => self.dialect.sret_opening(is_definition),
            (SlotKind::Byval, _) => " byval(",
            (_, Spelling::Byref) => " byref(",
            _ => return,
        };
        self.push(text![role, pointer.pointee, ") align ", moved.align]);
    }

    fn push_name(&mut self, name: Text) {
        if name != Text::NONE {
            self.push(text![" ", name]);
        }
    }
}
