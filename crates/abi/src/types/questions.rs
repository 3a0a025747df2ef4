//! Keeps what conventions have found out by walking a record's members.
//!
//! Without it a type that doubles at each level would take exponential time, and a wide record
//! would be walked again for each function that holds it.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use super::{Kind, TypeId, Types};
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
        let Some(record) = self.worth_keeping(ty) else { return walk() };
        if let Some(known) = self.recall(question, record).as_ref().and_then(|it| it.downcast_ref())
        {
            return T::clone(known);
        }
        let answer = walk();
        self.keep(record, (question, Arc::new(answer.clone())));
        answer
    }

    fn worth_keeping(&self, ty: TypeId) -> Option<usize> {
        let Kind::Record(id) = self.plain_kind(ty) else { return None };
        let def = &self.record(id).body.as_ref()?.def;
        let is_wide = def.fields.len() + def.bases().len() > FEW_MEMBERS;
        (is_wide || self.depth(ty) > FEW_LEVELS).then_some(id.0 as usize)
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
