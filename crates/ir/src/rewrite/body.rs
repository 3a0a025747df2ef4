//! Rewrites one definition: its entry, its `ret`s, and the loads and stores that homes replace.

use eightbyte_abi::Symbol;
use eightbyte_report::{Diagnostic, SlotKind, Span, ValueRef};

use super::Job;
use super::builder::{Builder, Place, Poison};
use super::editor::{Lines, Purpose};
use super::head::{Side, Wires};
use super::names::Names;
use super::strategy::{Decision, Home, Site, Step, Strategist, Strategy};
use super::text::{Text, text};
use crate::locals::{Definition, Local, Locals};
use crate::passing::{Lowering, Moved, Piece, Pointer};
use crate::shapes::Leaf;
use crate::slot_at;
use crate::syntax::{Attribute, Instruction, Opcode, Ty, span};

pub(super) struct Body<'j, 'a> {
    pub builder: Builder<'j, 'a>,
    pub locals: &'j Locals<'j>,
    pub names: Names<'j>,
    pub strategy: Strategy<'a>,
    pub function: usize,
    pub own: Option<&'a Lowering>,
    sites: &'j [Site<'a>],
    /// The names of the function's wire parameters.
    pub wires: Wires,
    /// The wire result of a `musttail` call, until the `ret` that follows takes it.
    pub tail_result: Option<Text>,
    /// The slots that have been made, by local.
    slots: Vec<Option<Place>>,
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
            stem: job.scope.intern("result"),
            job,
            allocas: Lines::new(),
            lines: Lines::new(),
            purpose: Purpose { kind: SlotKind::Coercion, function: None, value: ValueRef::Result },
            location: Span::default(),
        };
        let (names, wires, slots) = (Names::new(locals), Wires::new(), Vec::new());
        let tail_result = None;
        let mut body = Self {
            builder,
            locals,
            names,
            strategy,
            function,
            own,
            sites,
            wires,
            tail_result,
            slots,
        };
        body.remove_values();
        body.names.renumber();
        body
    }

    fn remove_values(&mut self) {
        let names = &mut self.names;
        let params = self.own.into_iter().flat_map(|own| own.params.iter().enumerate());
        let results = (self.sites.iter())
            .filter_map(|site| Some((self.locals.result(site.at)?, &site.lowering.result)));
        for (local, _) in params.chain(results).filter(|(_, passing)| passing.is_ignored()) {
            // A promoted result's pointer lives on, as the address of a slot.
            if local != 0 || self.own.is_none_or(|own| own.result.promoted().is_none()) {
                names.replace(local, "poison".into());
            }
            names.remove(local);
        }
        for (local, decision) in self.strategy.values.iter().enumerate() {
            let Some(decision) = decision.filter(|decision| !decision.is_kept) else { continue };
            let Definition::Instruction(at) = self.locals.infos[local].definition else { continue };
            if self.locals.instructions[at].opcode == Opcode::Load || decision.moved.is_indirect() {
                names.remove(local);
            }
            // A debug record between a `musttail` call and its `ret` may still name it.
            if matches!(decision.home, Home::Result) && self.locals.only_use(local).is_none() {
                names.replace(local, "poison".into());
            }
        }
        for (at, _) in self.strategy.steps.iter().enumerate().filter(|step| *step.1 == Step::Delete)
        {
            self.locals.result(at).into_iter().for_each(|local| names.remove(local));
        }
    }

    pub fn write(mut self) {
        let head = &self.builder.job.tree.functions[self.function].head;
        let side = Side::Definition(self.function as u32);
        self.builder.job.adjust_function_attributes(head, side, self.own, self.sites);
        if let Some(own) = self.own {
            self.name_wires(own);
            self.builder.job.rewrite_head(head, own, side, &self.wires);
            self.receive_converted(own);
            self.receive_params(own);
        }
        let prologue = std::mem::replace(&mut self.builder.lines, Lines::new());
        let mut sites = self.sites.iter().peekable();
        for (at, instruction) in self.locals.instructions.iter().enumerate() {
            match sites.next_if(|site| site.at == at) {
                Some(site) => self.rewrite_call(site),
                None => self.rewrite_instruction(at, instruction),
            }
        }
        let Builder { job, mut allocas, .. } = self.builder;
        allocas.append(&prologue);
        if let Some(first) = self.locals.instructions.iter().find(|i| i.opcode != Opcode::Label) {
            job.editor.lines_first(first.span(), &allocas);
        }
        self.names.apply(job);
    }

    fn name_wires(&mut self, own: &Lowering) {
        if own.result.is_indirect() {
            self.wires.result = self.builder.fresh("", None);
            if let Some(alloca) = self.strategy.result_alloca {
                self.names.replace(alloca, self.wires.result);
            }
        }
        for param in 0..own.params.len() {
            match self.strategy.values[param] {
                Some(decision) => self.name_param(param, decision),
                None => self.name_converted(param, own),
            }
        }
    }

    /// Names what carries a parameter. The first wire value keeps a number, so that none moves.
    fn name_param(&mut self, param: Local, Decision { home, moved, is_kept, .. }: Decision) {
        let is_numbered = self.names.is_numbered(param);
        self.builder.stem = self.stem(param);
        if is_numbered && is_kept {
            self.names.replace(param, self.builder.fresh("", None));
        }
        if let Home::Replaces(alloca) = home {
            self.names.replace(alloca, self.names.defined(param));
        }
        for index in 0..moved.pieces().len().max(1) {
            let wire = match index {
                0 if is_numbered || (moved.is_indirect() && !is_kept) => self.names.defined(param),
                _ if moved.is_indirect() => self.builder.fresh(slot_suffix(moved), None),
                _ => self.builder.fresh(".", Some(index as u64)),
            };
            self.wires.params.push((param, wire));
        }
    }

    /// Puts the pieces of each parameter in its slot, and rebuilds the value if it is needed.
    fn receive_params(&mut self, own: &Lowering) {
        for param in 0..own.params.len() {
            let Some(Decision { moved, is_kept, .. }) = self.strategy.values[param] else {
                continue;
            };
            self.serve_local(param, moved);
            let Some(home) = self.home(param) else { continue };
            if moved.is_pinned {
                let help = "store it to an `alloca` first of all, and use that";
                self.refuse_copy(self.locals.infos[param].token, help);
            }
            self.store_pieces(&home, param, moved);
            if is_kept {
                self.builder.reload(
                    self.names.used(param),
                    &home,
                    0,
                    moved.value,
                    Poison::Harmless,
                );
            }
        }
    }

    /// Stores the pieces that a parameter or a call's result arrives in.
    fn store_pieces(&mut self, place: &Place, local: Local, moved: &Moved) {
        if self.wires.of(local).is_empty() {
            return self.store_returned(place, self.names.defined(local), moved);
        }
        for (index, piece) in moved.pieces().iter().enumerate() {
            let (place, offset) = self.builder.piece(place, moved, index);
            self.builder.store(&place, offset, piece.shape, self.wires.of(local)[index].1);
        }
    }

    /// Stores the pieces in a call's wire result.
    pub fn store_returned(&mut self, place: &Place, wire: Text, moved: &Moved) {
        for (index, piece) in moved.pieces().iter().enumerate() {
            let value = (moved.bundle())
                .map_or(wire, |bundle| self.builder.extract(bundle, wire, &format!(", {index}")));
            self.builder.store(place, piece.offset, piece.shape, value);
        }
    }

    pub fn refuse_copy(&mut self, value: Span, help: &str) {
        let message = "this class is non-trivial for calls, and its bytes would have to be copied";
        self.builder.job.errors.push(Diagnostic::error(value, message).with_help(help));
    }

    pub fn stem(&mut self, local: Local) -> Symbol {
        self.names.stem(&mut self.builder.job.scope, local)
    }

    /// Says that the next instructions are for a local.
    pub fn serve_local(&mut self, local: Local, moved: &Moved) {
        (self.builder.stem, self.builder.purpose) =
            (self.stem(local), self.purpose_of(local, moved));
    }

    /// Names the next instructions after an operand, or `otherwise` if it is a constant.
    pub fn name_after(&mut self, operand: Span, otherwise: &str) {
        self.builder.stem = match self.locals.named_by(operand) {
            Some(local) => self.stem(local),
            None => self.builder.job.scope.intern(otherwise),
        };
    }

    /// Gives the next instructions the debug location of this one.
    pub fn locate(&mut self, instruction: &Instruction) {
        let mut start = instruction.attachments().start;
        self.builder.location = Span::default();
        for attachment in Attribute::all(self.builder.job.text, instruction.attachments()) {
            if attachment.name == "!dbg" {
                self.builder.location = span(start, attachment.span.end);
            }
            start = attachment.span.end;
        }
    }

    pub fn own_purpose(&self, kind: SlotKind, value: ValueRef) -> Purpose {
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
    pub fn operand(&self, operand: Span) -> Text {
        self.locals.named_by(operand).map_or(Text::Source(operand), |local| self.names.used(local))
    }

    /// The memory that the load or the store at `at` reaches.
    fn accessed(&self, at: usize, moved: &Moved) -> Option<Place> {
        let access = self.strategy.accesses[at]?;
        Some(Place {
            pointer: self.operand(access.pointer),
            pointer_type: access.pointer_type,
            size: moved.value.store_size,
            align: access.align.unwrap_or(moved.unstated_align()),
        })
    }

    /// The memory behind one of the function's own pointer parameters.
    pub fn incoming(&mut self, value: ValueRef) -> Option<Place> {
        let (passing, pointer) = match value {
            ValueRef::Result => (&self.own?.result, self.wires.result),
            ValueRef::Param(index) => {
                let index = index as usize;
                (self.own?.params.get(index)?, self.wires.of(index).first()?.1)
            }
        };
        let moved @ &Moved { size, align, .. } = passing.moved()?;
        let pointer_type = self.builder.job.pointer_type(moved.pointer()?);
        Some(Place { pointer, pointer_type, size, align })
    }

    /// Where a value's bytes are.
    pub fn home(&mut self, local: Local) -> Option<Place> {
        let Decision { home, moved, .. } = self.strategy.values[local]?;
        match (home, self.locals.infos[local].definition) {
            (Home::Source, Definition::Instruction(at)) | (Home::Destination(at), _) => {
                self.accessed(at, moved)
            }
            (Home::Slot, Definition::Param(index)) if moved.is_indirect() => {
                self.incoming(ValueRef::Param(index as u32))
            }
            (Home::Slot, _) => Some(self.slot_for(local, slot_suffix(moved), moved)),
            (Home::Snapshot, _) => Some(self.slot_for(local, ".copy", moved)),
            _ => None,
        }
    }

    /// A slot is made when it is first asked for, since a use may come before its definition.
    fn slot_for(&mut self, local: Local, suffix: &'static str, moved: &Moved) -> Place {
        if let Some(&Some(known)) = self.slots.get(local) {
            return known;
        }
        let served = (self.builder.stem, self.builder.purpose);
        self.serve_local(local, moved);
        let slot = self.builder.slot(suffix, moved);
        (self.builder.stem, self.builder.purpose) = served;
        *slot_at(&mut self.slots, local).insert(slot)
    }

    pub fn home_of(&mut self, operand: Span) -> Option<Place> {
        self.home(self.locals.named_by(operand)?)
    }

    pub fn decision_of(&self, operand: Span) -> Option<Decision<'a>> {
        self.strategy.values[self.locals.named_by(operand)?]
    }

    /// Puts an operand's bytes in `place`.
    fn fill(&mut self, place: &Place, operand: Span, moved: &Moved) {
        match self.home_of(operand) {
            Some(home) => self.builder.copy(place, &home, moved.value),
            None => self.builder.spill(place, moved.value, self.operand(operand), poison_in(moved)),
        }
    }

    /// A fresh slot with an operand's bytes.
    pub fn copy_of(&mut self, operand: Span, moved: &Moved) -> Place {
        let slot = self.builder.slot(slot_suffix(moved), moved);
        self.fill(&slot, operand, moved);
        slot
    }

    /// Memory with an operand's bytes that its route can read: its home if that will do.
    pub fn readable(&mut self, operand: Span, moved: &Moved) -> Place {
        let home = self.home_of(operand).filter(|home| {
            let space = self.builder.job.shapes.types.address_space(home.pointer_type);
            let suits = |route: Pointer| home.align >= moved.align && space == route.address_space;
            moved.fits_in(home.size) && moved.pointer().is_none_or(suits)
        });
        home.unwrap_or_else(|| self.copy_of(operand, moved))
    }

    /// Loads an operand's pieces, and hands on their names.
    pub fn load_pieces(&mut self, operand: Span, moved: &Moved, take: &mut dyn FnMut(Text)) {
        let place = self.readable(operand, moved);
        let poison = match poison_in(moved) {
            Poison::ToFreeze if self.decision_of(operand).is_some_and(|d| d.may_hold_poison) => {
                Poison::ToFreeze
            }
            _ => Poison::Harmless,
        };
        for (index, piece) in moved.pieces().iter().enumerate() {
            let name = self.builder.fresh(".", Some(index as u64));
            let (place, offset) = self.builder.piece(&place, moved, index);
            self.builder.reload(name, &place, offset, piece.shape, poison);
            take(name);
        }
    }

    pub fn flush_before(&mut self, instruction: &Instruction) {
        self.builder.job.editor.lines_before(instruction.span(), &self.builder.lines);
        self.builder.lines.clear();
    }

    fn rewrite_instruction(&mut self, at: usize, instruction: &Instruction) {
        let is_gone = match self.strategy.steps[at] {
            Step::Return(value) => return self.rewrite_ret(value, instruction),
            Step::Keep if instruction.opcode == Opcode::Load => self.rewrite_load(at, instruction),
            Step::Keep => None,
            Step::Copy(local) => self.rewrite_store(at, local, instruction),
            Step::Delete => Some(()),
        };
        if is_gone.is_some() {
            self.builder.job.editor.remove_line(instruction.span());
        }
    }

    /// None if the load stays.
    fn rewrite_load(&mut self, at: usize, instruction: &Instruction) -> Option<()> {
        let local = self.locals.result(at)?;
        let Decision { home, moved, is_kept, .. } = self.strategy.values[local]?;
        if let Home::Snapshot = home {
            let (snapshot, source) = (self.home(local)?, self.accessed(at, moved)?);
            self.locate(instruction);
            self.serve_local(local, moved);
            self.builder.copy(&snapshot, &source, moved.value);
            self.flush_before(instruction);
        }
        (!is_kept).then_some(())
    }

    /// None if the store stays.
    fn rewrite_store(&mut self, at: usize, local: Local, instruction: &Instruction) -> Option<()> {
        let moved = self.strategy.values[local]?.moved;
        let destination = self.accessed(at, moved)?;
        self.locate(instruction);
        self.serve_local(local, moved);
        match self.home(local) {
            Some(home) => self.builder.copy(&destination, &home, moved.value),
            None => self.store_pieces(&destination, local, moved),
        }
        self.flush_before(instruction);
        Some(())
    }

    fn rewrite_ret(&mut self, value: Span, instruction: &Instruction) {
        let result = self.own.map(|own| &own.result);
        let Some((result, kind)) = result.and_then(|result| Some((result, result.kind()?))) else {
            return self.builder.job.replace(instruction.operands(), text!["ret void"]);
        };
        let purpose = self.own_purpose(kind, ValueRef::Result);
        self.locate(instruction);
        self.name_after(value, "result");
        self.builder.purpose = purpose;
        let (ty, wire) = match result.moved() {
            Some(moved) => (moved.returned(), self.return_value(value, moved)),
            None => self.return_converted(value, result),
        };
        self.flush_before(instruction);
        let job = &mut *self.builder.job;
        job.replace(instruction.operands(), text!["ret "]);
        match ty {
            Ty::VOID => job.push_wire(text![ty], purpose),
            _ => job.push_wire(text![ty, " ", wire], purpose),
        }
    }

    /// Gets the result ready, and gives the value that `ret` now has, if any.
    fn return_value(&mut self, value: Span, moved: &Moved) -> Text {
        let mut wire = Text::NONE;
        if let Some(local) = self.locals.named_by(value)
            && let Some(Decision { home: Home::Result, .. }) = self.strategy.values[local]
        {
            wire = self.names.defined(local);
        } else if let Some(result) = self.incoming(ValueRef::Result) {
            if moved.is_pinned {
                let help =
                    "have every `ret` return a fresh load of the one `alloca` that it is built in";
                self.refuse_copy(value, help);
            }
            self.fill(&result, value, moved);
        } else if let Some(bundle) = moved.bundle() {
            let mut loaded = Vec::new();
            self.load_pieces(value, moved, &mut |piece| loaded.push(piece));
            let field = |(index, piece): (usize, &Piece)| Leaf {
                path: format!(", {index}"),
                offset: piece.offset,
                shape: piece.shape,
            };
            let fields: Vec<_> = moved.pieces().iter().enumerate().map(field).collect();
            wire = self.builder.fresh(".wire", None);
            self.builder.assemble(wire, bundle, &fields, &mut |_, index| loaded[index]);
        } else {
            self.load_pieces(value, moved, &mut |piece| wire = piece);
        }
        wire
    }
}

fn poison_in(moved: &Moved) -> Poison {
    if moved.merges_members { Poison::ToFreeze } else { Poison::Harmless }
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
