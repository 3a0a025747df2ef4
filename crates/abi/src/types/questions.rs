//! Keeps what conventions have found out by walking a record's members.
//!
//! Without it a type that doubles at each level would take exponential time, and a wide record
//! would be walked again for each function that holds it.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use super::{Kind, RecordBody, TypeId, Types};
use crate::members::EmptyClassMember;

/// A record within both bounds is walked sooner than it is looked up.
const FEW_MEMBERS: usize = 8;
const FEW_LEVELS: u32 = 2;

/// A question, with everything besides the record that its answer depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    IsEmpty(EmptyClassMember),
    SingleElement(EmptyClassMember),
    Homogeneous,
    BarredBase,
    HasFields,
    HoldsOnlyPointers,
    Has16BitLanes,
    OnlyMember,
    Misfit,
    Flattened { xlen: u64, flen: u64, floats_before: [Option<bool>; 2] },
}

type Answer = (Question, Arc<dyn Any + Send + Sync>);

/// By `RecordId`.
pub(super) type Answers = RefCell<Vec<Vec<Answer>>>;

impl Types {
    /// What `walk` finds out about `ty`, now or when it was first asked.
    pub(crate) fn ask<T: Clone + Send + Sync + 'static>(
        &self,
        question: Question,
        ty: TypeId,
        walk: impl FnOnce() -> T,
    ) -> T {
        let record = match self.plain_kind(ty) {
            Kind::Record(id) if self.is_intricate(ty) => id.0 as usize,
            _ => return walk(),
        };
        if let Some(known) = self.recall(question, record).as_ref().and_then(|it| it.downcast_ref())
        {
            return T::clone(known);
        }
        let answer = walk();
        self.keep(record, (question, Arc::new(answer.clone())));
        answer
    }

    /// Whether what a walk over it finds is worth keeping.
    pub(crate) fn is_intricate(&self, ty: TypeId) -> bool {
        let is_wide = |RecordBody { def, .. }: &RecordBody| {
            def.fields.len() + def.bases().len() > FEW_MEMBERS
        };
        self.depth(ty) > FEW_LEVELS || self.body(ty).is_some_and(is_wide)
    }

    fn recall(&self, question: Question, record: usize) -> Option<Arc<dyn Any + Send + Sync>> {
        let answers = self.answers.borrow();
        answers.get(record)?.iter().find(|(asked, _)| *asked == question).map(|it| it.1.clone())
    }

    fn keep(&self, record: usize, answer: Answer) {
        let mut answers = self.answers.borrow_mut();
        if answers.len() <= record {
            answers.resize_with(record + 1, Vec::new);
        }
        answers[record].push(answer);
    }
}
