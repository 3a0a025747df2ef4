//! New spellings for a function's own values and blocks.
//!
//! Every new value gets a name, so numbers only move when a numbered value disappears.

use eightbyte_abi::Symbol;

use super::Job;
use super::text::{Text, text};
use crate::locals::{Definition, Local, Locals, Name};
use crate::scope::Scope;
use crate::slot_at;
use crate::syntax::Opcode;

/// The numbers that a function no longer uses, in order.
#[derive(Clone, Default)]
pub(super) struct Freed(Vec<u32>);

impl Freed {
    pub fn new_number(&self, number: u32) -> u32 {
        number.saturating_sub(self.0.partition_point(|&freed| freed < number) as u32)
    }
}

#[derive(Clone, Copy, Default)]
struct Fate {
    /// What its uses say from now on.
    replacement: Option<Text>,
    /// Whether its definition is gone.
    is_removed: bool,
    /// Its new number, if that differs.
    number: Option<u32>,
}

pub(super) struct Names<'a> {
    locals: &'a Locals<'a>,
    fates: Vec<Fate>,
    /// The blocks that take the place of another in single uses, by the index of the use.
    replaced_uses: Vec<Option<Symbol>>,
    pub freed: Freed,
}

impl<'a> Names<'a> {
    pub fn new(locals: &'a Locals<'a>) -> Self {
        let fates = vec![Fate::default(); locals.infos.len()];
        Self { locals, fates, replaced_uses: Vec::new(), freed: Freed::default() }
    }

    /// What the names of the values that serve a local start with.
    pub fn stem(&self, scope: &mut Scope, local: Local) -> Symbol {
        let info = &self.locals.infos[local];
        match (info.name, info.definition) {
            (Name::Text(name), _) => name,
            (_, Definition::Param(index)) => scope.numbered("arg", index as u64),
            (Name::Number(number), _) => scope.numbered("v", number.into()),
        }
    }

    pub fn is_numbered(&self, local: Local) -> bool {
        matches!(self.locals.infos[local].name, Name::Number(_))
    }

    pub fn replace(&mut self, local: Local, text: Text) {
        self.fates[local].replacement = Some(text);
    }

    pub fn remove(&mut self, local: Local) {
        self.fates[local].is_removed = true;
    }

    /// Fixes the numbering, after the last `remove` and before the first spelling is asked for.
    pub fn renumber(&mut self) {
        for (info, fate) in self.locals.infos.iter().zip(&mut self.fates) {
            let Name::Number(number) = info.name else { continue };
            let freed = self.freed.0.len() as u32;
            fate.number = (freed > 0).then(|| number.saturating_sub(freed));
            if fate.is_removed {
                self.freed.0.push(number);
            }
        }
    }

    /// The name that the definition of a local now has.
    pub fn defined(&self, local: Local) -> Text {
        let info = &self.locals.infos[local];
        match (info.name, info.definition) {
            (Name::Number(number), _) => Text::Numbered(self.fates[local].number.unwrap_or(number)),
            (_, Definition::Block(_)) => Text::Block(info.token),
            _ => Text::Source(info.token),
        }
    }

    /// What a use of a local now says.
    pub fn used(&self, local: Local) -> Text {
        self.fates[local].replacement.unwrap_or_else(|| self.defined(local))
    }

    /// Respells the tokens, in the order of the text. Call it last: of two edits to one span, the
    /// first stands.
    pub fn apply(&self, job: &mut Job) {
        let is_respelled = |fate: &Fate| fate.replacement.is_some() || fate.number.is_some();
        if self.replaced_uses.is_empty() && !self.fates.iter().any(is_respelled) {
            return;
        }
        let definitions = self.locals.infos.iter().zip(&self.fates);
        let mut renumbered = (definitions.filter(|(info, _)| info.token.start < info.token.end))
            .filter_map(|(info, fate)| Some((info, fate.number?)))
            .peekable();
        let mut define_up_to = |job: &mut Job, limit: u32| {
            while let Some((info, new)) = renumbered.next_if(|next| next.0.token.start < limit) {
                match info.definition {
                    Definition::Block(_) => job.replace(info.token, text![u64::from(new), ":"]),
                    _ => job.replace(info.token, &[Text::Numbered(new)]),
                }
            }
        };
        for each in &self.locals.uses {
            let edge = self.replaced_uses.get(each.index).copied().flatten().map(Text::Local);
            let fate = &self.fates[each.local];
            if let Some(new) = edge.or(fate.replacement).or(fate.number.map(Text::Numbered)) {
                define_up_to(job, each.span.start);
                job.replace(each.span, &[new]);
            }
        }
        define_up_to(job, u32::MAX);
    }

    /// Puts the block `edge` on the normal edge of the `invoke` at `at`, and gives the block that
    /// it must branch to.
    pub fn split_normal_edge(&mut self, at: usize, edge: Symbol) -> Option<Text> {
        let locals = self.locals;
        let in_invoke = locals.uses_from(locals.instructions[at].start).iter();
        let normal = in_invoke
            .take_while(|each| each.at == at)
            .find(|each| matches!(locals.infos[each.local].definition, Definition::Block(_)))?;
        *slot_at(&mut self.replaced_uses, normal.index) = Some(edge);
        for each in locals.uses_of(locals.block(at)) {
            let opcode = locals.instructions[each.at].opcode;
            if matches!(opcode, Opcode::Phi | Opcode::Label)
                && locals.block(each.at) == normal.local
            {
                *slot_at(&mut self.replaced_uses, each.index) = Some(edge);
            }
        }
        Some(self.used(normal.local))
    }
}
