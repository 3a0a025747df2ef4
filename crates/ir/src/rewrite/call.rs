//! Rewrites one `call` or `invoke`.

use eightbyte_report::{SlotKind, Span, ValueRef};

use super::body::{Body, slot_suffix};
use super::builder::{Place, Poison};
use super::editor::Purpose;
use super::head::{Side, Wires};
use super::strategy::{Decision, Home, Site};
use super::text::{Text, text};
use crate::locals::Local;
use crate::passing::{Lowering, Moved, Passing};
use crate::syntax::{Attribute, Instruction, Opcode, Tail, span};

/// Attachments that describe the result.
const RESULT_FACTS: [&str; 7] = [
    "!range",
    "!fpmath",
    "!noundef",
    "!nonnull",
    "!align",
    "!dereferenceable",
    "!dereferenceable_or_null",
];
/// Attachments that describe what memory the call touches.
const MEMORY_FACTS: [&str; 5] =
    ["!tbaa", "!alias.scope", "!noalias", "!llvm.access.group", "!llvm.mem.parallel_loop_access"];

impl<'a> Body<'_, 'a> {
    pub fn rewrite_call(&mut self, site: &Site<'a>) {
        let instruction = &self.locals.instructions[site.at];
        let result = self.locals.result(site.at);
        let decided = result.and_then(|local| Some((local, self.strategy.values[local]?)));
        self.locate(instruction);
        let mut wires = Wires { result: Text::NONE, params: self.pass_arguments(site) };
        let sret = decided.and_then(|(local, decision)| self.sret_place(site, local, &decision));
        if let Some((place, (_, decision))) = sret.as_ref().zip(decided) {
            wires.result = self.pointer(place, decision.moved);
        }
        self.cast_callee(site);
        self.flush_before(instruction);

        self.builder.job.rewrite_head(
            &site.call.head,
            site.lowering,
            Side::Call(site.callee),
            &wires,
        );
        self.drop_false_tail(site, decided.map(|(_, decision)| decision.home));
        self.drop_false_attachments(instruction, site.lowering);
        if site.lowering.result.is_ignored() || sret.is_some() {
            self.builder.job.editor.edit(span(instruction.start, instruction.operation));
        }
        if let Some((local, decision)) = decided {
            self.receive_result(site, local, &decision);
        } else {
            self.receive_converted_result(site);
        }
    }

    fn pointer(&mut self, place: &Place, moved: &Moved) -> Text {
        let Some(route) = moved.pointer() else { return Text::NONE };
        let (ty, pointer) = self.builder.address(place, 0, route.pointee);
        if self.builder.job.shapes.types.address_space(ty) == route.address_space {
            return pointer;
        }
        let wanted = self.builder.job.pointer_type(route);
        self.builder.define(".cast", text!["addrspacecast ", ty, " ", pointer, " to ", wanted])
    }

    fn serve_argument(&mut self, site: &Site, index: usize, value: Span, kind: SlotKind) {
        self.name_after(value, "arg");
        let value = ValueRef::Param(index as u32);
        self.builder.purpose = Purpose { kind, function: site.callee, value };
    }

    fn pass_arguments(&mut self, site: &Site) -> Vec<(usize, Text)> {
        let arguments = self.builder.job.tree.operands(&site.call.head);
        let mut wires = Vec::with_capacity(arguments.len() * 2);
        let mut handed_on = Vec::new();
        for (index, (argument, passing)) in arguments.iter().zip(&site.lowering.params).enumerate()
        {
            let (Some(kind), value) = (passing.kind(), argument.value()) else { continue };
            self.serve_argument(site, index, value, kind);
            let Some(moved) = passing.moved() else {
                wires.push((index, self.convert(self.operand(value), passing)));
                continue;
            };
            if !moved.is_indirect() {
                self.load_pieces(value, moved, &mut |piece| wires.push((index, piece)));
            } else if site.call.tail == Tail::Must {
                let is_own = self.locals.named_by(value) == Some(index);
                let copy = (!is_own).then(|| self.copy_of(value, moved));
                handed_on.push((wires.len(), value, moved, copy));
                wires.push((index, Text::NONE));
            } else {
                // A byref callee may write to its argument, so it never gets the original.
                let place = match moved.kind {
                    SlotKind::Byref if moved.is_pinned => self.built_in_place(value, moved),
                    SlotKind::Byref => self.copy_of(value, moved),
                    _ => self.readable(value, moved),
                };
                wires.push((index, self.pointer(&place, moved)));
            }
        }
        // This frame is gone when a `musttail` callee runs, so its arguments go where ours came:
        // but only once all of them have been read.
        for (wire, value, moved, copy) in handed_on {
            let index = wires[wire].0;
            self.serve_argument(site, index, value, moved.kind);
            let Some(own) = self.incoming(ValueRef::Param(index as u32)) else { continue };
            if let Some(copy) = copy {
                self.builder.copy(&own, &copy, moved.value);
            }
            wires[wire].1 = self.pointer(&own, moved);
        }
        wires
    }

    /// The temporary that a non-trivial class was built in, which is the only place it may be.
    fn built_in_place(&mut self, value: Span, moved: &Moved) -> Place {
        let locals = self.locals;
        let load = locals.named_by(value).and_then(|local| locals.defined_by(local, Opcode::Load));
        let source = load.and_then(|at| locals.named_by(self.strategy.accesses[at]?.pointer));
        if source.is_some_and(|source| locals.defined_by(source, Opcode::Alloca).is_some())
            && let Some(Decision { home: Home::Source, .. }) = self.decision_of(value)
            && let Some(home) = self.home_of(value)
        {
            return home;
        }
        self.refuse_copy(
            value,
            "load it from the `alloca` that it was built in, just before the call",
        );
        self.copy_of(value, moved)
    }

    fn sret_place(&mut self, site: &Site, local: Local, decision: &Decision) -> Option<Place> {
        let moved = Some(decision.moved).filter(|moved| moved.is_indirect())?;
        self.serve_local(local, moved);
        if moved.is_pinned && matches!(decision.home, Home::Slot) {
            self.refuse_copy(
                site.call.head.type_span,
                "store it at once to an `alloca` that nothing else can reach",
            );
        }
        match decision.home {
            Home::Result => self.incoming(ValueRef::Result),
            Home::Nowhere => Some(self.builder.slot(slot_suffix(moved), moved)),
            _ => self.home(local),
        }
    }

    /// With typed pointers, a callee that is not the rewritten function itself has the old type.
    fn cast_callee(&mut self, site: &Site) {
        let (head, job) = (&site.call.head, &mut *self.builder.job);
        if !job.dialect.has_typed_pointers || site.is_exact {
            return;
        }
        let Some((old, new)) = job.function_pointer_types(head, site.lowering) else { return };
        let callee = self.operand(head.name);
        self.name_after(head.name, "callee");
        let cast = self.builder.define(".cast", text!["bitcast ", old, " ", callee, " to ", new]);
        self.builder.job.replace(head.name, &[cast]);
    }

    /// `tail` promises that the callee uses nothing in this frame.
    fn drop_false_tail(&mut self, site: &Site, result: Option<Home>) {
        let lends_result =
            site.lowering.result.is_indirect() && !matches!(result, Some(Home::Result));
        let lends = lends_result || site.lowering.params.iter().any(Passing::is_indirect);
        if site.call.tail == Tail::May && lends {
            self.builder.job.editor.edit(site.call.keyword).push("call");
        }
    }

    fn drop_false_attachments(&mut self, instruction: &Instruction, lowering: &Lowering) {
        let job = &mut *self.builder.job;
        let mut start = instruction.attachments().start;
        for Attribute { name, span: attachment, .. } in
            Attribute::all(job.text, instruction.attachments())
        {
            if (RESULT_FACTS.contains(&name) && lowering.result.changes_type())
                || (MEMORY_FACTS.contains(&name) && lowering.has_indirect())
            {
                job.editor.edit(span(start, attachment.end));
            }
            start = attachment.end;
        }
    }

    /// Puts the wire result in its slot, and rebuilds the value if it is needed.
    fn receive_result(&mut self, site: &Site, local: Local, decision: &Decision) {
        let (instruction, moved) = (&self.locals.instructions[site.at], decision.moved);
        let has_code =
            matches!(decision.home, Home::Slot) && (decision.is_kept || !moved.is_indirect());
        let Some(home) = has_code.then(|| self.home(local)).flatten() else { return };
        self.serve_local(local, moved);
        self.after_call(site, &mut |this| {
            let name = this.names.defined(local);
            if !moved.is_indirect() {
                let wire = if decision.is_kept { this.rename_call(instruction) } else { name };
                this.store_returned(&home, wire, moved);
            }
            if decision.is_kept {
                this.builder.reload(name, &home, 0, moved.value, Poison::Harmless);
            }
        });
    }

    /// Puts what `write` emits where the call has returned.
    pub fn after_call(&mut self, site: &Site, write: &mut dyn FnMut(&mut Self)) {
        let instruction = &self.locals.instructions[site.at];
        // The result exists on the normal edge only, whose block may have other predecessors.
        let mut normal = None;
        if instruction.opcode == Opcode::Invoke {
            let edge = self.builder.job.scope.fresh(self.builder.stem, ".returned", None);
            normal = self.names.split_normal_edge(site.at, edge);
            self.builder.label(edge);
        }
        write(self);
        if let Some(normal) = normal {
            self.builder.emit(text!["br label ", normal]);
        }
        self.builder.job.editor.lines_after(instruction.span(), &self.builder.lines);
        self.builder.lines.clear();
    }

    /// The rebuilt value takes the call's name, so that its uses stay as they are.
    pub fn rename_call(&mut self, instruction: &Instruction) -> Text {
        let wire = self.builder.fresh(".wire", None);
        self.builder
            .job
            .replace(span(instruction.start, instruction.operation), text![wire, " = "]);
        wire
    }
}
