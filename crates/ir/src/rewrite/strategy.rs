//! Decides where each moved value lives in one function.
//!
//! A value that arrives in memory, or is loaded from it, has a *home*. Whoever needs it in memory
//! again (a call, a `ret`, a `store`) copies from the home, and the first-class value is only made
//! if some other use remains. That keeps large values out of registers, and keeps the bytes of a
//! union that its IR type counts as padding.

use eightbyte_report::{SlotKind, Span};

use super::Job;
use super::flow::Flow;
use crate::locals::{Local, Locals, Use};
use crate::operations::{Access, Alloca, returned};
use crate::passing::{Lowering, Moved, Passing};
use crate::shapes::Shape;
use crate::syntax::{Call, Opcode, Tail};

#[derive(Clone, Copy, Debug)]
pub(super) enum Home {
    /// None is needed.
    Nowhere,
    /// A parameter's or a call's own slot, or the memory that a parameter points to.
    Slot,
    /// It is only ever stored, and its pieces go straight to those places.
    Pieces,
    /// The memory that it is loaded from, which nothing writes before the last consumer.
    Source,
    /// A copy of that memory, made at the load.
    Snapshot,
    /// A parameter's memory takes the place of the `alloca` that it was stored to.
    Replaces(Local),
    /// A call builds it where this instruction was going to store it.
    Destination(usize),
    /// It is returned, and is in the result's memory or wire type already.
    Result,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Decision<'a> {
    pub home: Home,
    /// How it arrives or, for a load, how its first consumer takes it.
    pub moved: &'a Moved,
    /// Whether the first-class value is still needed.
    pub is_kept: bool,
    /// Whether the home may hold poison that a piece would spread.
    pub may_hold_poison: bool,
}

/// A call that has to change.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub at: usize,
    pub call: &'a Call,
    pub lowering: &'a Lowering,
    pub callee: Option<u32>,
    /// Whether it names a function of its own type and convention.
    pub is_exact: bool,
}

/// What becomes of an instruction other than a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Keep,
    /// It has nothing left to do.
    Delete,
    /// A store that becomes a copy from this value's home.
    Copy(Local),
    /// A `ret` of this operand, whose type changes.
    Return(Span),
}

pub(super) struct Strategy<'a> {
    /// By local.
    pub values: Vec<Option<Decision<'a>>>,
    /// By instruction, as are the loads and stores that have been read.
    pub steps: Vec<Step>,
    pub accesses: Vec<Option<Access>>,
    /// The `alloca` whose place the sret pointer takes.
    pub result_alloca: Option<Local>,
}

/// What has been found out about a local.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// It is a parameter or a call's result that arrives in pieces.
    is_in_pieces: bool,
    /// The answer of `is_only_relayed`.
    is_relay: Option<bool>,
    /// The alignment of an `alloca`, or of the memory that takes its place.
    align: Option<u64>,
}

pub(super) struct Strategist<'j, 'a> {
    job: &'j mut Job<'a>,
    locals: &'j Locals<'j>,
    flow: Flow<'j>,
    own: Option<&'a Lowering>,
    /// False where control can come back to a frame in a way that branches do not show.
    may_share_memory: bool,
    /// By use: how it travels, if it is an operand of a call or a `ret` that is wanted in memory.
    consumers: Vec<Option<&'a Moved>>,
    facts: Vec<Facts>,
    strategy: Strategy<'a>,
}

impl<'j, 'a> Strategist<'j, 'a> {
    pub fn decide(
        job: &'j mut Job<'a>,
        locals: &'j Locals<'j>,
        function: usize,
        sites: &[Site<'a>],
    ) -> Strategy<'a> {
        let own = job.lowerings.function(function);
        let params = own.into_iter().flat_map(|own| own.params.iter().enumerate());
        let params = params.filter_map(|(param, passing)| Some((param, passing.moved()?)));
        let results = (sites.iter()).filter_map(|site| {
            Some((locals.result(site.at)?, site.lowering.result.moved()?, site))
        });
        let mut this = Self {
            flow: Flow::new(job.text, locals),
            own,
            may_share_memory: !job.can_be_reentered(function),
            consumers: vec![None; locals.uses.len()],
            facts: vec![Facts::default(); locals.infos.len()],
            strategy: Strategy {
                values: vec![None; locals.infos.len()],
                steps: vec![Step::Keep; locals.instructions.len()],
                accesses: vec![None; locals.instructions.len()],
                result_alloca: None,
            },
            job,
            locals,
        };
        for (local, moved) in params.clone().chain(results.clone().map(|r| (r.0, r.1))) {
            this.facts[local].is_in_pieces = !moved.is_indirect();
        }
        this.find_consumers(sites);
        this.build_result_in_place();
        params.for_each(|(param, moved)| this.decide_param(param, moved));
        results.for_each(|(local, moved, site)| this.decide_call_result(site, local, moved));
        this.decide_loads();
        this.strategy
    }

    fn find_consumers(&mut self, sites: &[Site<'a>]) {
        for site in sites {
            let arguments = self.job.tree.operands(&site.call.head);
            for (argument, passing) in arguments.iter().zip(&site.lowering.params) {
                self.consume(argument.value(), passing);
            }
        }
        let Some(result) = self.own.map(|own| &own.result).filter(|r| r.changes_type()) else {
            return;
        };
        for (at, ret) in self.locals.instructions.iter().enumerate() {
            if ret.opcode == Opcode::Ret
                && let Ok((_, value)) = returned(self.job.text, &mut self.job.shapes.types, ret)
            {
                self.strategy.steps[at] = Step::Return(value);
                self.consume(value, result);
            }
        }
    }

    fn consume(&mut self, operand: Span, passing: &'a Passing) {
        if let Some(each) = passing.moved().and_then(|_| self.locals.use_at(operand)) {
            self.consumers[each.index] = passing.moved();
        }
    }

    fn access(&mut self, at: usize) -> Option<Access> {
        let (known, instruction) = (&mut self.strategy.accesses[at], &self.locals.instructions[at]);
        if known.is_none() {
            *known = Access::parse(self.job.text, &mut self.job.shapes.types, instruction);
        }
        *known
    }

    /// The plain store of which this use is the value.
    fn store_of(&mut self, each: &Use) -> Option<Access> {
        let is_store = self.locals.instructions[each.at].opcode == Opcode::Store;
        is_store.then(|| self.access(each.at))?.filter(|store| store.value == each.span)
    }

    /// The entry block's `alloca` that an operand names, with its type's shape and its alignment.
    fn alloca(&mut self, pointer: Span) -> Option<(Local, Shape, Option<u64>)> {
        let local = self.locals.named_by(pointer)?;
        let at = self.locals.defined_by(local, Opcode::Alloca)?;
        let instruction = self.flow.is_in_entry_block(at).then(|| &self.locals.instructions[at])?;
        let alloca = Alloca::parse(self.job.text, &mut self.job.shapes.types, instruction)?;
        let shape = self.job.shapes.shape(alloca.ty).ok()?;
        Some((local, shape, alloca.align))
    }

    /// The `alloca` at `pointer`, if the memory that `moved` points to could take its place.
    fn replaceable_alloca(&mut self, pointer: Span, moved: &Moved) -> Option<Local> {
        let route = moved.pointer().filter(|route| route.address_space == 0)?;
        let (local, shape, align) = self.alloca(pointer)?;
        let needs_same_type = self.job.dialect.has_typed_pointers || moved.by_type.is_some();
        let fits = shape.size <= moved.size
            && align.unwrap_or(shape.align) <= moved.align
            && (route.pointee == shape.ty || !needs_same_type)
            && self.is_stored_as_c(moved);
        (fits && self.may_share_memory && !self.flow.usage(local).is_pinned).then_some(local)
    }

    /// With the high end first, C and LLVM put an integer such as `i65` in different bytes.
    fn is_stored_as_c(&self, moved: &Moved) -> bool {
        !self.job.shapes.layout.big_endian || moved.value.is_aggregate || !moved.value.has_odd_int
    }

    /// Lifetime markers go too: LLVM allows them on an `alloca` only.
    fn replace_alloca(&mut self, alloca: Local, by: &Moved) {
        self.facts[alloca].align = Some(by.align);
        let own = self.locals.defined_by(alloca, Opcode::Alloca);
        for &at in self.flow.usage(alloca).lifetime_markers.iter().chain(&own) {
            self.strategy.steps[at] = Step::Delete;
        }
    }

    /// If every `ret` returns a fresh load of one `alloca`, the sret pointer takes its place.
    fn build_result_in_place(&mut self) -> Option<()> {
        let moved = self.own?.result.moved().filter(|moved| moved.is_indirect())?;
        let (mut loads, mut shared) = (Vec::new(), None);
        for ret in 0..self.strategy.steps.len() {
            let Step::Return(value) = self.strategy.steps[ret] else { continue };
            let local = self.locals.named_by(value)?;
            let at = self.locals.defined_by(local, Opcode::Load)?;
            let load = self.access(at).filter(|_| self.flow.only_lifetimes_between(at, ret))?;
            let alloca = self.replaceable_alloca(load.pointer, moved)?;
            self.locals.only_use(local).filter(|_| *shared.get_or_insert(alloca) == alloca)?;
            loads.push(local);
        }
        self.replace_alloca(shared?, moved);
        self.strategy.result_alloca = shared;
        for local in loads {
            self.settle(local, Home::Result, moved);
        }
        Some(())
    }

    /// Records a home that leaves no use for the first-class value.
    fn settle(&mut self, local: Local, home: Home, moved: &'a Moved) {
        let decision = Decision { home, moved, is_kept: false, may_hold_poison: false };
        self.strategy.values[local] = Some(decision);
    }

    fn decide_param(&mut self, param: Local, moved: &'a Moved) {
        match self.alloca_for_param(param, moved) {
            Some((store, alloca)) => {
                self.strategy.steps[store] = Step::Delete;
                self.replace_alloca(alloca, moved);
                self.settle(param, Home::Replaces(alloca), moved);
            }
            None => self.give_slot(param, moved),
        }
    }

    /// The store and the `alloca`, if all that happens to a parameter is that it initialises one.
    fn alloca_for_param(&mut self, param: Local, moved: &Moved) -> Option<(usize, Local)> {
        let only =
            self.locals.only_use(param).filter(|only| self.flow.is_in_entry_block(only.at))?;
        let store = self.store_of(only)?;
        let alloca = self.replaceable_alloca(store.pointer, moved)?;
        let is_first = self.flow.usage(alloca).first_access == only.at;
        (is_first && self.strategy.result_alloca != Some(alloca)).then_some((only.at, alloca))
    }

    fn give_slot(&mut self, local: Local, moved: &'a Moved) {
        let (mut is_used, mut is_kept, mut is_only_stored) = (false, false, true);
        for each in self.locals.uses_of(local) {
            is_used = true;
            let store = self.store_of(each).filter(|_| moved.value.is_aggregate);
            if store.is_some_and(|store| self.suits_bytes(&store, moved)) {
                self.strategy.steps[each.at] = Step::Copy(local);
            } else {
                is_only_stored = false;
                is_kept |= self.consumers[each.index].is_none();
            }
        }
        let pieces_fit = !moved.is_indirect() && moved.fits_in(moved.value.store_size);
        let home = match (is_used, is_only_stored && pieces_fit && !self.job.module.is_stubs) {
            (false, _) => Home::Nowhere,
            (true, true) => Home::Pieces,
            (true, false) => Home::Slot,
        };
        let may_hold_poison = moved.is_indirect();
        self.strategy.values[local] = Some(Decision { home, moved, is_kept, may_hold_poison });
    }

    fn decide_call_result(&mut self, site: &Site, local: Local, moved: &'a Moved) {
        if site.call.tail == Tail::Must {
            return self.settle(local, Home::Result, moved);
        }
        let is_call = self.locals.instructions[site.at].opcode == Opcode::Call;
        let next = self.flow.next(site.at).filter(|_| is_call);
        let Some(only) = self.locals.only_use(local).filter(|only| Some(only.at) == next) else {
            return self.give_slot(local, moved);
        };
        if matches!(self.strategy.steps[only.at], Step::Return(_)) && self.is_returned_alike(moved)
        {
            self.settle(local, Home::Result, moved);
        } else if self.is_destination(site, only, moved) == Some(true) {
            self.strategy.steps[only.at] = Step::Delete;
            self.realign(only.at, moved);
            self.settle(local, Home::Destination(only.at), moved);
        } else {
            self.give_slot(local, moved);
        }
    }

    fn is_returned_alike(&self, moved: &Moved) -> bool {
        self.own.is_some_and(|own| own.result.moved() == Some(moved))
    }

    /// Whether the callee can build the result, unobserved, where the next instruction stores it.
    ///
    /// The frame is left if the call unwinds, so a half-built value is never seen.
    fn is_destination(&mut self, site: &Site, only: &Use, moved: &Moved) -> Option<bool> {
        let store = self.store_of(only).filter(|_| moved.is_indirect() && self.may_share_memory)?;
        // Whoever calls a stub provides the memory that such a class is built in.
        if moved.is_pinned && self.job.module.is_stubs {
            return Some(true);
        }
        let root = self.flow.root(self.locals.named_by(store.pointer)?)?;
        let fits = self.best_alignment(store, moved) >= moved.align
            && moved.fits_in(moved.value.store_size)
            && self.is_stored_as_c(moved)
            && self.job.shapes.types.address_space(store.pointer_type) == 0;
        Some(fits && self.flow.is_private_at(root, site.at) && !self.is_read_byval(site, root))
    }

    /// An `alloca`, or the memory that takes its place, may be better aligned than an access says.
    fn best_alignment(&mut self, access: Access, moved: &Moved) -> u64 {
        let known = self.locals.named_by(access.pointer).and_then(|local| {
            if self.facts[local].align.is_none() {
                let natural = |shape: Shape| moved.by_type.is_none().then_some(shape.align);
                let alloca = self.alloca(access.pointer);
                self.facts[local].align = alloca.and_then(|(_, ty, align)| align.or(natural(ty)));
            }
            self.facts[local].align
        });
        access.align.unwrap_or(moved.unstated_align()).max(known.unwrap_or(1))
    }

    /// Makes an access say so.
    fn realign(&mut self, at: usize, moved: &Moved) {
        let align = self.access(at).map(|access| self.best_alignment(access, moved));
        self.strategy.accesses[at].iter_mut().for_each(|access| access.align = align);
    }

    /// Whether a byval argument might be handed over straight from `root`.
    fn is_read_byval(&mut self, site: &Site, root: Local) -> bool {
        let arguments = self.job.tree.operands(&site.call.head);
        arguments.iter().zip(&site.lowering.params).any(|(argument, passing)| {
            let is_byval = matches!(passing, Passing::Moved(m) if m.kind == SlotKind::Byval);
            let local = self.locals.named_by(argument.value()).filter(|_| is_byval);
            let load = local.and_then(|local| self.locals.defined_by(local, Opcode::Load));
            let source = load.and_then(|at| self.locals.named_by(self.access(at)?.pointer));
            // A pointer with no root may be the end of a chain too long to follow.
            source.is_some_and(|pointer| match self.flow.root(pointer) {
                Some(other) => other == root,
                None => self.locals.defined_by(pointer, Opcode::Address).is_some(),
            })
        })
    }

    fn decide_loads(&mut self) {
        for at in 0..self.locals.instructions.len() {
            if self.locals.instructions[at].opcode == Opcode::Load
                && let Some(local) = self.locals.result(at)
                && self.strategy.values[local].is_none()
                && let Some(decision) = self.decide_load(at, local)
            {
                self.strategy.values[local] = Some(decision);
            }
        }
    }

    fn decide_load(&mut self, at: usize, local: Local) -> Option<Decision<'a>> {
        let (mut first, mut is_kept, mut is_fresh, mut merges) = (None, false, true, false);
        for each in self.locals.uses_of(local) {
            let Some(moved) = self.consumers[each.index] else {
                is_kept = true;
                continue;
            };
            first = Some(moved);
            is_fresh &= self.flow.is_unwritten_between(at, each.at);
            merges |= moved.merges_members;
        }
        let (moved, load) = (first?, self.access(at)?);
        let may_hold_poison = merges && !self.job.module.is_stubs && !self.is_only_relayed(&load);
        // With no padding the first-class value has every byte, and SROA does best with members.
        let goes_by_members = may_hold_poison && moved.value.is_dense && self.is_local(&load);
        if goes_by_members || !self.suits_bytes(&load, moved) {
            return None;
        }
        if moved.is_indirect() {
            self.realign(at, moved);
        }
        let home = if is_fresh { Home::Source } else { Home::Snapshot };
        Some(Decision { home, moved, is_kept, may_hold_poison })
    }

    fn is_local(&self, access: &Access) -> bool {
        self.locals.named_by(access.pointer).and_then(|pointer| self.flow.root(pointer)).is_some()
    }

    /// SROA cannot remove an `alloca` that is written as `i1` and read as bytes.
    fn suits_bytes(&mut self, access: &Access, moved: &Moved) -> bool {
        // With no data layout, only an aggregate is known to fill what its type's size says.
        let is_unsized = moved.by_type.is_some() && !moved.value.is_aggregate;
        (!moved.value.has_odd_int && !is_unsized)
            || (moved.value.is_aggregate
                && (moved.is_indirect() || !self.is_local(access) || self.is_only_relayed(access)))
    }

    /// Whether memory is an `alloca` that only holds values on their way from pieces to a wire.
    fn is_only_relayed(&mut self, access: &Access) -> bool {
        let locals = self.locals;
        let alloca = locals.named_by(access.pointer);
        let Some(alloca) = alloca.filter(|&local| self.flow.root(local) == Some(local)) else {
            return false;
        };
        if let Some(known) = self.facts[alloca].is_relay {
            return known;
        }
        let answer = locals.uses_of(alloca).all(|each| self.is_relay(each));
        self.facts[alloca].is_relay = Some(answer);
        answer
    }

    fn is_relay(&mut self, pointer: &Use) -> bool {
        let locals = self.locals;
        match (locals.instructions[pointer.at].opcode, locals.result(pointer.at)) {
            (Opcode::Load, Some(loaded)) => {
                locals.uses_of(loaded).all(|each| self.consumers[each.index].is_some())
            }
            (Opcode::Store, _) => {
                let value = self.access(pointer.at).and_then(|store| locals.named_by(store.value));
                value.is_some_and(|value| self.facts[value].is_in_pieces)
            }
            _ => self.flow.is_marker(pointer.at),
        }
    }
}
