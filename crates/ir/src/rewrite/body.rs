//! Rewrites one definition: its entry, its `ret`s, and the loads and stores that homes replace.

use std::borrow::Cow;
use std::sync::Arc;

use eightbyte_report::{Diagnostic, SlotKind, Span, ValueRef};
use rustc_hash::FxHashMap;

use super::Job;
use super::builder::{Builder, Place, Spill};
use super::editor::{Lines, Purpose};
use super::head::{Side, Wires};
use super::names::Names;
use super::strategy::{Decision, Home, Site, Strategist, Strategy};
use crate::locals::{Definition, Local, Locals};
use crate::operations::Access;
use crate::passing::{Lowering, Moved, Passing, Route};
use crate::syntax::{Attribute, Instruction, Opcode, Ty};

pub(super) struct Body<'j, 'a> {
    pub builder: Builder<'j, 'a>,
    pub locals: &'j Locals<'j>,
    pub strategy: Strategy<'a>,
    function: usize,
    own: Option<&'a Lowering>,
    sites: &'j [Site<'a>],
    /// The names of the function's wire parameters.
    wires: Wires,
    homes: FxHashMap<Local, Place>,
}

impl<'j, 'a> Body<'j, 'a> {
    /// Decides everything, so that names and numbers are final before any text is written.
    pub fn new(
        job: &'j mut Job<'a>,
        locals: &'j Locals<'j>,
        function: usize,
        sites: &'j [Site<'a>],
    ) -> Self {
        let strategy = Strategist::decide(job, locals, function, sites);
        let own = job.lowerings.function(function);
        let builder = Builder {
            names: Names::new(job.text, locals),
            job,
            allocas: Lines::default(),
            lines: Lines::default(),
            purpose: Purpose { kind: SlotKind::Coercion, function: None, value: ValueRef::Result },
            stem: Cow::default(),
            location: "",
        };
        let (wires, homes) = (Wires::default(), FxHashMap::default());
        let mut body = Self { builder, locals, strategy, function, own, sites, wires, homes };
        body.remove_values();
        body.builder.names.renumber();
        body
    }

    fn remove_values(&mut self) {
        let names = &mut self.builder.names;
        let params = self.own.into_iter().flat_map(|own| own.params.iter().enumerate());
        let results = (self.sites.iter())
            .filter_map(|site| Some((self.locals.result(site.at)?, &site.lowering.result)));
        for (local, _) in params.chain(results).filter(|(_, passing)| **passing == Passing::Ignore)
        {
            names.replace(local, "poison".to_owned());
            names.remove(local);
        }
        for (&local, decision) in self.strategy.values.iter().filter(|(_, d)| !d.is_kept) {
            let Definition::Instruction(at) = self.locals.infos[local].definition else { continue };
            if self.locals.instructions[at].opcode == Opcode::Load || decision.moved.is_indirect() {
                names.remove(local);
            }
            // A debug record between a `musttail` call and its `ret` may still name it.
            if matches!(decision.home, Home::Result) && self.locals.only_use(local).is_none() {
                names.replace(local, "poison".to_owned());
            }
        }
        for local in self.strategy.deleted.iter().filter_map(|&at| self.locals.result(at)) {
            names.remove(local);
        }
    }

    pub fn write(mut self) {
        let head = &self.builder.job.tree.functions[self.function].head;
        let side = Side::Definition(self.function as u32);
        self.builder.job.adjust_function_attributes(head, side, self.own, self.sites);
        if let Some(own) = self.own {
            self.name_wires(own);
            self.builder.job.rewrite_head(head, own, side, &self.wires);
            self.receive_params(own);
        }
        let prologue = std::mem::take(&mut self.builder.lines);
        let mut sites = self.sites.iter().peekable();
        for (at, instruction) in self.locals.instructions.iter().enumerate() {
            match sites.next_if(|site| site.at == at) {
                Some(site) => self.rewrite_call(site),
                None => self.rewrite_instruction(at, instruction),
            }
        }
        let Builder { job, names, mut allocas, .. } = self.builder;
        allocas.append(&prologue);
        if let Some(first) = self.locals.instructions.iter().find(|i| i.opcode != Opcode::Label) {
            job.editor.lines_first(first.span(), &allocas);
        }
        names.apply(&mut job.editor);
    }

    fn name_wires(&mut self, own: &Lowering) {
        let names = &mut self.builder.names;
        if own.result.is_indirect() {
            self.wires.result = names.fresh("result", "");
            if let Some(alloca) = self.strategy.result_alloca {
                names.replace(alloca, self.wires.result.clone());
            }
        }
        for (param, passing) in own.params.iter().enumerate() {
            let wires = match self.strategy.values.get(&param) {
                Some(decision) if passing.moved().is_some() => wire_names(names, param, decision),
                _ => Vec::new(),
            };
            self.wires.params.push(wires);
        }
    }

    /// Puts the pieces of each parameter in its slot, and rebuilds the value if it is needed.
    fn receive_params(&mut self, own: &Lowering) {
        for param in 0..own.params.len() {
            let Some(&Decision { moved, is_kept, .. }) = self.strategy.values.get(&param) else {
                continue;
            };
            self.serve(self.builder.names.stem(param), self.purpose_of(param, moved));
            let Some(home) = self.home(param) else { continue };
            if moved.is_pinned {
                let help = "store it to an `alloca` first of all, and use that";
                self.refuse_copy(self.locals.infos[param].token, help);
            }
            for (piece, wire) in moved.pieces().iter().zip(&self.wires.params[param]) {
                self.builder.store(&home, piece.offset, piece.shape.ty, wire);
            }
            if is_kept {
                self.builder.reload(&self.builder.names.used(param), &home, moved.value);
            }
        }
    }

    pub fn refuse_copy(&mut self, value: Span, help: &str) {
        let message = "this class is non-trivial for calls, and its bytes would have to be copied";
        self.builder.job.errors.push(Diagnostic::error(value, message).with_help(help));
    }

    /// Says what the next instructions are for.
    pub fn serve(&mut self, stem: Cow<'j, str>, purpose: Purpose) {
        (self.builder.stem, self.builder.purpose) = (stem, purpose);
    }

    /// Gives the next instructions the debug location of this one.
    pub fn locate(&mut self, instruction: &Instruction) {
        let text = self.builder.job.text;
        let mut start = instruction.attachments().start as usize;
        self.builder.location = "";
        for attachment in Attribute::all(text, instruction.attachments()) {
            let end = attachment.span.end as usize;
            if attachment.name == "!dbg" {
                self.builder.location = &text[start..end];
            }
            start = end;
        }
    }

    fn own_purpose(&self, kind: SlotKind, value: ValueRef) -> Purpose {
        Purpose { kind, function: Some(self.function as u32), value }
    }

    fn site_at(&self, at: usize) -> Option<&'j Site<'a>> {
        Some(&self.sites[self.sites.binary_search_by_key(&at, |site| site.at).ok()?])
    }

    /// The source-level value that a local is or, for a load, that it is passed as.
    fn purpose_of(&self, local: Local, moved: &Moved) -> Purpose {
        let kind = moved.kind;
        let at = match self.locals.infos[local].definition {
            Definition::Instruction(at) => at,
            _ => return self.own_purpose(kind, ValueRef::Param(local as u32)),
        };
        if let Some(site) = self.site_at(at) {
            return Purpose { kind, function: site.callee, value: ValueRef::Result };
        }
        let passed = self.locals.uses_of(local).find_map(|each| {
            let site = self.site_at(each.at)?;
            let arguments = self.builder.job.tree.operands(&site.call.head);
            let index = arguments.partition_point(|a| a.span().end <= each.span.start);
            let kind = site.lowering.params.get(index)?.moved()?.kind;
            Some(Purpose { kind, function: site.callee, value: ValueRef::Param(index as u32) })
        });
        passed.unwrap_or(self.own_purpose(kind, ValueRef::Result))
    }

    /// An operand of the input, as it is now spelled.
    pub fn operand(&self, operand: Span) -> Cow<'j, str> {
        match self.locals.named_by(operand) {
            Some(local) => self.builder.names.used(local),
            None => self.builder.job.constant(operand),
        }
    }

    pub fn accessed(&self, access: &Access, moved: &Moved) -> Place {
        Place {
            pointer: self.operand(access.pointer).into(),
            pointer_type: access.pointer_type,
            size: moved.value.store_size,
            align: access.align.unwrap_or(moved.value.align),
        }
    }

    /// The memory behind one of the function's own pointer parameters.
    pub fn incoming(&mut self, value: ValueRef) -> Option<Place> {
        let (passing, name) = match value {
            ValueRef::Result => (&self.own?.result, &self.wires.result),
            ValueRef::Param(index) => {
                let index = index as usize;
                (self.own?.params.get(index)?, self.wires.params.get(index)?.first()?)
            }
        };
        let &Moved { route: Route::Pointer { pointee }, size, align, .. } = passing.moved()? else {
            return None;
        };
        let pointer = Arc::from(name.as_str());
        Some(Place { pointer, pointer_type: self.builder.job.pointer_to(pointee, 0), size, align })
    }

    /// Where a value's bytes are. A slot is made when it is first asked for, since a use may
    /// come before its definition in the text.
    pub fn home(&mut self, local: Local) -> Option<Place> {
        if let Some(known) = self.homes.get(&local) {
            return Some(known.clone());
        }
        let &Decision { home, moved, .. } = self.strategy.values.get(&local)?;
        let place = match (home, self.locals.infos[local].definition) {
            (Home::Source(access) | Home::Destination(access), _) => self.accessed(&access, moved),
            (Home::Slot, Definition::Param(index)) if moved.is_indirect() => {
                self.incoming(ValueRef::Param(index as u32))?
            }
            (Home::Slot, _) => self.slot_for(local, slot_suffix(moved), moved),
            (Home::Snapshot(_), _) => self.slot_for(local, ".copy", moved),
            (Home::Nowhere | Home::Replaces(_) | Home::Result, _) => return None,
        };
        self.homes.insert(local, place.clone());
        Some(place)
    }

    fn slot_for(&mut self, local: Local, suffix: &str, moved: &Moved) -> Place {
        let (stem, purpose) = (std::mem::take(&mut self.builder.stem), self.builder.purpose);
        self.serve(self.builder.names.stem(local), self.purpose_of(local, moved));
        let slot = self.builder.slot(suffix, moved);
        self.serve(stem, purpose);
        slot
    }

    /// An operand's home, and whether it may hold poison.
    fn home_of(&mut self, operand: Span) -> Option<(Place, bool)> {
        let local = self.locals.named_by(operand)?;
        Some((self.home(local)?, self.strategy.values.get(&local)?.may_hold_poison))
    }

    /// Puts an operand's bytes in `place`.
    pub fn fill(&mut self, place: &Place, operand: Span, moved: &Moved) {
        if let Some((home, may_hold_poison)) = self.home_of(operand) {
            self.builder.copy(place, &home, moved.value.store_size);
            if !(may_hold_poison && moved.merges_members()) {
                return;
            }
        }
        let how = if moved.merges_members() { Spill::Frozen } else { Spill::Plain };
        let value = self.operand(operand);
        self.builder.spill(place, moved.value, &value, how);
    }

    /// A fresh slot with an operand's bytes.
    pub fn copy_of(&mut self, operand: Span, moved: &Moved) -> Place {
        let slot = self.builder.slot(slot_suffix(moved), moved);
        self.fill(&slot, operand, moved);
        slot
    }

    /// Memory with an operand's bytes that its route can read: its home if that will do.
    pub fn readable(&mut self, operand: Span, moved: &Moved) -> Place {
        let home = self.home_of(operand).filter(|(home, may_hold_poison)| {
            let is_default_space =
                self.builder.job.shapes.types.address_space(home.pointer_type) == 0;
            home.size >= moved.size
                && !(*may_hold_poison && moved.merges_members())
                && (!moved.is_indirect() || (home.align >= moved.align && is_default_space))
        });
        home.map_or_else(|| self.copy_of(operand, moved), |(home, _)| home)
    }

    /// Loads an operand's pieces, and gives their names.
    pub fn load_pieces(&mut self, operand: Span, moved: &Moved) -> Vec<String> {
        let place = self.readable(operand, moved);
        let mut names = Vec::with_capacity(moved.pieces().len());
        for (index, piece) in moved.pieces().iter().enumerate() {
            names.push(self.builder.fresh(&format!(".{index}")));
            self.builder.load(&names[index], &place, piece.offset, piece.shape.ty);
        }
        names
    }

    pub fn stem_of(&self, operand: Span, otherwise: &'static str) -> Cow<'j, str> {
        let local = self.locals.named_by(operand);
        local.map_or_else(|| otherwise.into(), |local| self.builder.names.stem(local))
    }

    pub fn flush_before(&mut self, instruction: &Instruction) {
        self.builder.job.editor.lines_before(instruction.span(), &self.builder.lines);
        self.builder.lines.clear();
    }

    fn rewrite_instruction(&mut self, at: usize, instruction: &Instruction) {
        let is_gone = match instruction.opcode {
            Opcode::Ret => return self.rewrite_ret(at, instruction),
            Opcode::Load => self.rewrite_load(at, instruction),
            Opcode::Store => self.rewrite_store(at, instruction),
            _ => None,
        };
        if is_gone.is_some() || self.strategy.deleted.contains(&at) {
            self.builder.job.editor.remove_line(instruction.span());
        }
    }

    /// None if the load stays.
    fn rewrite_load(&mut self, at: usize, instruction: &Instruction) -> Option<()> {
        let local = self.locals.result(at)?;
        let &Decision { home, moved, is_kept, .. } = self.strategy.values.get(&local)?;
        if let Home::Snapshot(load) = home {
            self.locate(instruction);
            self.serve(self.builder.names.stem(local), self.purpose_of(local, moved));
            let (snapshot, source) = (self.home(local)?, self.accessed(&load, moved));
            self.builder.copy(&snapshot, &source, moved.value.store_size);
            self.flush_before(instruction);
        }
        (!is_kept).then_some(())
    }

    /// None if the store stays.
    fn rewrite_store(&mut self, at: usize, instruction: &Instruction) -> Option<()> {
        let &(local, store) = self.strategy.copies.get(&at)?;
        let moved = self.strategy.values.get(&local)?.moved;
        self.locate(instruction);
        self.serve(self.builder.names.stem(local), self.purpose_of(local, moved));
        self.fill(&self.accessed(&store, moved), store.value, moved);
        self.flush_before(instruction);
        Some(())
    }

    fn rewrite_ret(&mut self, at: usize, instruction: &Instruction) {
        let Some(&value) = self.strategy.returns.get(&at) else { return };
        let Some(moved) = self.own.and_then(|own| own.result.moved()) else {
            self.builder.job.editor.edit(instruction.operands()).push("ret void");
            return;
        };
        let purpose = self.own_purpose(moved.kind, ValueRef::Result);
        self.locate(instruction);
        self.serve(self.stem_of(value, "result"), purpose);
        let (ty, wire) = self.return_value(value, moved);
        self.flush_before(instruction);
        let job = &mut *self.builder.job;
        let ty = job.shapes.text(ty);
        job.editor.edit(instruction.operands()).push("ret ");
        job.editor.push_wire(format!("{ty} {wire}").trim_end(), purpose);
    }

    /// Gets the result ready, and gives the type and the value that `ret` now has.
    fn return_value(&mut self, value: Span, moved: &Moved) -> (Ty, String) {
        let ready = self.locals.named_by(value).filter(|local| {
            matches!(self.strategy.values.get(local), Some(Decision { home: Home::Result, .. }))
        });
        match (moved.pieces().first(), ready) {
            (Some(piece), Some(call)) => (piece.shape.ty, self.builder.names.defined(call).into()),
            (Some(piece), None) => (piece.shape.ty, self.load_pieces(value, moved).concat()),
            (None, _) => {
                if let Some(result) = self.incoming(ValueRef::Result).filter(|_| ready.is_none()) {
                    if moved.is_pinned {
                        self.refuse_copy(value, "have every `ret` return a fresh load of the one `alloca` that it is built in");
                    }
                    self.fill(&result, value, moved);
                }
                (Ty::VOID, String::new())
            }
        }
    }
}

pub(super) fn slot_suffix(moved: &Moved) -> &'static str {
    match moved.kind {
        SlotKind::Sret => ".sret",
        SlotKind::Byval => ".byval",
        SlotKind::Byref => ".byref",
        SlotKind::Coercion | SlotKind::Extension => ".coerce",
        SlotKind::Expansion => ".expand",
    }
}

/// Names what carries a parameter. The first wire value keeps a number, so that none moves.
fn wire_names(names: &mut Names, param: Local, decision: &Decision) -> Vec<String> {
    let (stem, moved) = (names.stem(param), decision.moved);
    let keeps_name = names.is_numbered(param) || (moved.is_indirect() && !decision.is_kept);
    if names.is_numbered(param) && decision.is_kept {
        let value = names.fresh(&stem, "");
        names.replace(param, value);
    }
    if let Home::Replaces(alloca) = decision.home {
        names.redirect(alloca, param);
    }
    (0..moved.pieces().len().max(1))
        .map(|index| match index {
            0 if keeps_name => names.defined(param).into_owned(),
            _ if moved.is_indirect() => names.fresh(&stem, slot_suffix(moved)),
            _ => names.fresh(&stem, &format!(".{index}")),
        })
        .collect()
}
