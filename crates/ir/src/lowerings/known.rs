//! The lowerings that have been worked out. Most functions and calls repeat one.

use std::hash::{Hash, Hasher};

use eightbyte_abi::Signature;
use rustc_hash::{FxHashMap, FxHasher};

use super::{Basis, Id};
use crate::module::Module;
use crate::syntax::Head;

/// What a lowering depends on.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub head: &'a Head,
    pub basis: Basis,
    /// That of a prototype.
    pub stated: Option<&'a Signature>,
    /// The given plan for the arguments after an ellipsis.
    pub ellipsis: Option<u32>,
}

/// The hash of a [`Question`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Digest(u64);

#[derive(Default)]
pub(super) struct Known<'a> {
    /// Of two questions with one digest, the later is remembered.
    indices: FxHashMap<Digest, u32>,
    answers: Vec<(Question<'a>, Id)>,
}

impl<'a> Known<'a> {
    pub fn find(&self, module: &Module, question: &Question) -> Result<Id, Digest> {
        let Question { head, basis, stated, ellipsis } = *question;
        let mut hasher = FxHasher::default();
        (basis, stated, ellipsis, head.fixed, module.keyword(head)).hash(&mut hasher);
        (head.result, head.result_attributes).hash(&mut hasher);
        for operand in module.tree.operands(head) {
            (operand.ty, operand.attributes).hash(&mut hasher);
        }
        let digest = Digest(hasher.finish());
        let (other, id) = self.answers[*self.indices.get(&digest).ok_or(digest)? as usize];
        let is_same = (other.basis, other.stated, other.ellipsis) == (basis, stated, ellipsis)
            && are_written_alike(module, other.head, head);
        if is_same { Ok(id) } else { Err(digest) }
    }

    pub fn insert(&mut self, digest: Digest, question: Question<'a>, id: Id) {
        self.indices.insert(digest, self.answers.len() as u32);
        self.answers.push((question, id));
    }
}

/// Whether two signatures have the same types, convention, and attributes that bear on passing.
pub(super) fn are_written_alike(module: &Module, a: &Head, b: &Head) -> bool {
    let operands = |head| module.tree.operands(head).iter().map(|it| (it.ty, it.attributes));
    (a.result, a.result_attributes, a.fixed) == (b.result, b.result_attributes, b.fixed)
        && operands(a).eq(operands(b))
        && module.has_same_keyword(a, b)
}
