//! Values that instructions convert, with no coercion slot: integers that are widened, and structs
//! that are promoted from behind a written `sret` or `byval` pointer.

use eightbyte_abi::Extension;
use eightbyte_report::{Diagnostic, SlotKind, Span, ValueRef};

use super::body::Body;
use super::builder::{Builder, Place};
use super::editor::Purpose;
use super::strategy::Site;
use super::text::{Text, text};
use crate::locals::Local;
use crate::passing::{Lowering, Passing, Promoted, Widened};
use crate::syntax::{Tail, Ty};

/// A promoted result takes the place of this parameter.
const SRET: Local = 0;

impl Promoted {
    fn at(&self, pointer: Text) -> Place {
        Place { pointer, pointer_type: self.pointer_type, size: self.value.size, align: self.align }
    }
}

impl Builder<'_, '_> {
    /// Loads a struct member by member.
    fn gather(&mut self, pointer: Text, promoted: &Promoted) -> Text {
        let (ty, leaves) = (promoted.value.ty, self.job.shapes.leaves(promoted.value));
        if leaves.is_empty() {
            return "zeroinitializer".into();
        }
        let name = self.fresh(".value", None);
        self.assemble(name, ty, &leaves, &mut |this, index| {
            let place = this.member(&promoted.at(pointer), 0, ty, &leaves[index]);
            let member = this.fresh(".member", None);
            this.load_exactly(member, &place, 0, leaves[index].shape.ty);
            member
        });
        name
    }

    /// Stores a struct member by member.
    fn scatter(&mut self, pointer: Text, promoted: &Promoted, value: Text) {
        for leaf in self.job.shapes.leaves(promoted.value) {
            let member = self.extract(promoted.value.ty, value, &leaf.path);
            let place = self.member(&promoted.at(pointer), 0, promoted.value.ty, &leaf);
            self.store_exactly(&place, 0, leaf.shape.ty, member);
        }
    }

    /// Defines `name` as the address of a new slot, in the address space that the body expects.
    fn stand_in(&mut self, name: Text, promoted: &Promoted) {
        let (value, wanted) = (promoted.value, promoted.pointer_type);
        let shapes = &self.job.shapes;
        let needs_cast = shapes.types.address_space(wanted) != shapes.layout.stack_address_space;
        let own = if needs_cast { self.fresh(".slot", None) } else { name };
        let slot = self.allocate(own, value.ty, value.size, promoted.align.max(value.align));
        if needs_cast {
            self.emit(text![
                name,
                " = addrspacecast ",
                slot.pointer_type,
                " ",
                own,
                " to ",
                wanted
            ]);
        }
    }

    fn narrow(&mut self, name: Text, wire: Text, widened: &Widened) {
        self.emit(text![name, " = trunc ", widened.wide, " ", wire, " to ", widened.narrow]);
    }
}

impl Body<'_, '_> {
    /// The wire value for a narrow integer, or for the address of a struct.
    pub fn convert(&mut self, value: Text, passing: &Passing) -> Text {
        match passing {
            &Passing::Widened(Widened { narrow, wide, extension }) => {
                let cast = if extension == Some(Extension::Sign) { "sext " } else { "zext " };
                self.builder.define(".wide", text![cast, narrow, " ", value, " to ", wide])
            }
            Passing::Promoted(promoted) => self.builder.gather(value, promoted),
            _ => value,
        }
    }

    /// The old value takes the parameter's name, and the wire value its number.
    pub fn name_converted(&mut self, param: Local, own: &Lowering) {
        let suffix = match own.params[param] {
            Passing::Widened(_) => Some(".wide"),
            Passing::Promoted(_) => Some(".value"),
            _ if param == SRET && own.result.promoted().is_some() => None,
            _ => return,
        };
        self.builder.stem = self.stem(param);
        let is_numbered = self.names.is_numbered(param);
        if is_numbered {
            self.names.replace(param, self.builder.fresh("", None));
        }
        if let Some(suffix) = suffix {
            let wire = if is_numbered {
                self.names.defined(param)
            } else {
                self.builder.fresh(suffix, None)
            };
            self.wires.params.push((param, wire));
        }
    }

    /// Makes again what the body expects of each converted parameter.
    pub fn receive_converted(&mut self, own: &Lowering) {
        if let Some(promoted) = own.result.promoted() {
            self.serve_param(SRET, SlotKind::Coercion);
            self.builder.stand_in(self.names.used(SRET), promoted);
            self.drop_all_tails();
        }
        for (param, passing) in own.params.iter().enumerate() {
            let Some((_, kind)) = passing.converted() else { continue };
            self.serve_param(param, kind);
            let (name, wire) = (self.names.used(param), self.wires.of(param)[0].1);
            if let Passing::Widened(widened) = passing {
                self.builder.narrow(name, wire, widened);
            } else if let Passing::Promoted(promoted) = passing {
                self.builder.stand_in(name, promoted);
                self.builder.scatter(name, promoted, wire);
            }
        }
    }

    fn serve_param(&mut self, param: Local, kind: SlotKind) {
        self.builder.stem = self.stem(param);
        self.builder.purpose = self.own_purpose(kind, ValueRef::Param(param as u32));
    }

    /// The result's memory is now in this frame, and any call may have been handed its address.
    fn drop_all_tails(&mut self) {
        let job = &mut *self.builder.job;
        let calls = job.tree.calls(&job.tree.functions[self.function]);
        for call in calls.iter().filter(|call| call.tail == Tail::May) {
            job.editor.edit(call.keyword).push("call");
        }
    }

    /// The type and the value that a `ret` of `value` now has.
    pub fn return_converted(&mut self, value: Span, result: &Passing) -> (Ty, Text) {
        let ty = result.converted().map_or(Ty::VOID, |(ty, _)| ty);
        let source =
            if result.promoted().is_some() { self.names.used(SRET) } else { self.operand(value) };
        (ty, self.tail_result.take().unwrap_or_else(|| self.convert(source, result)))
    }

    pub fn receive_converted_result(&mut self, site: &Site) {
        let Some((_, kind)) = site.lowering.result.converted() else { return };
        self.builder.purpose = Purpose { kind, function: site.callee, value: ValueRef::Result };
        match (&site.lowering.result, self.locals.result(site.at)) {
            (Passing::Widened(widened), Some(local)) => self.receive_widened(site, local, widened),
            (Passing::Promoted(promoted), _) => self.receive_promoted(site, promoted),
            _ => {}
        }
    }

    fn receive_widened(&mut self, site: &Site, local: Local, widened: &Widened) {
        let name = self.names.defined(local);
        if site.call.tail == Tail::Must {
            self.tail_result = Some(name);
        } else if self.locals.uses_of(local).next().is_some() {
            self.builder.stem = self.stem(local);
            let wire = self.rename_call(&self.locals.instructions[site.at]);
            self.after_call(site, &mut |this| this.builder.narrow(name, wire, widened));
        }
    }

    fn receive_promoted(&mut self, site: &Site, promoted: &Promoted) {
        let instruction = &self.locals.instructions[site.at];
        let destination = self.builder.job.tree.operands(&site.call.head)[SRET].value();
        self.name_after(destination, "result");
        let (pointer, wire) = (self.operand(destination), self.rename_call(instruction));
        if site.call.tail != Tail::Must {
            return self
                .after_call(site, &mut |this| this.builder.scatter(pointer, promoted, wire));
        }
        self.tail_result = Some(wire);
        let mut uses = self.locals.uses_of(SRET).filter(|each| each.at == site.at);
        if !uses.next().is_some_and(|only| only.span == destination) || uses.next().is_some() {
            let message = "this `musttail` call cannot be kept: the result is now returned as a \
                           value, so the call must be given its address as `sret` and only so";
            self.builder.job.errors.push(Diagnostic::error(site.call.keyword, message));
        }
    }
}
