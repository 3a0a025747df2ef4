//! Primary bases, and the virtual bases that they draw inside other subobjects (Itanium C++ ABI
//! 2.4, I).
//!
//! The inheritance graph is never walked: each class's lists are merged from its direct bases'.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Base, RecordBody, RecordId, Types};

/// A virtual base that lies inside the first subobject, in inheritance graph order, whose primary
/// base it is.
#[derive(Clone, Copy, Debug)]
pub(in crate::types) struct Claim {
    pub class: RecordId,
    /// The base that holds that subobject. Absent for the class itself, and once its layout is
    /// done, for its non-virtual bases too.
    holder: Option<Base>,
    /// The subobject's offset in the holder.
    offset: u64,
}

#[derive(Default)]
pub(super) struct Hierarchy {
    pub primary: Option<Base>,
    /// In inheritance graph order.
    pub virtual_bases: Vec<RecordId>,
    claims: Vec<Claim>,
    /// The claims' indices, by holder.
    held: FxHashMap<Base, Vec<usize>>,
}

impl Hierarchy {
    pub fn new(types: &Types, body: &RecordBody) -> Self {
        let mut hierarchy = Self::default();
        if body.def.bases().is_empty() {
            return hierarchy;
        }
        let (mut listed, mut claimed) = (FxHashSet::default(), FxHashSet::default());
        for &base in body.def.bases() {
            let body = types.base_body(base.class);
            let own = base.is_virtual.then_some(base.class);
            let all = own.into_iter().chain(body.virtual_bases.iter().map(|&(class, _)| class));
            hierarchy.virtual_bases.extend(all.filter(|&class| listed.insert(class)));
            let claims = body.lineage().claims.iter().filter(|claim| claimed.insert(claim.class));
            let through = |claim: &Claim| Claim { holder: claim.holder.or(Some(base)), ..*claim };
            hierarchy.claims.extend(claims.map(through));
        }
        let dynamic = |base: &&Base| !base.is_virtual && types.base_body(base.class).dynamic;
        hierarchy.primary = body.def.bases().iter().find(dynamic).copied();
        if hierarchy.primary.is_none() {
            hierarchy.choose_virtual_primary(types, &claimed);
        }
        for (index, claim) in hierarchy.claims.iter().enumerate() {
            if let Some(holder) = claim.holder {
                hierarchy.held.entry(holder).or_default().push(index);
            }
        }
        hierarchy
    }

    /// The first nearly empty virtual base that no other subobject claims, or else the first.
    fn choose_virtual_primary(&mut self, types: &Types, claimed: &FxHashSet<RecordId>) {
        let nearly_empty = |&class: &RecordId| {
            let body = types.base_body(class);
            body.dynamic && body.as_base.size == types.target().pointer_size
        };
        let candidates = self.virtual_bases.iter().copied().filter(nearly_empty);
        let Some(class) = candidates.min_by_key(|class| claimed.contains(class)) else { return };
        self.primary = Some(Base { class, is_virtual: true });
        self.claims.retain(|claim| claim.class != class);
        self.claims.push(Claim { class, holder: None, offset: 0 });
    }

    /// The virtual bases that lie inside a base, with their offsets there.
    pub fn inside(&self, base: Base) -> Vec<(RecordId, u64)> {
        let (mut inside, mut holder, mut next) = (Vec::new(), Some((base, 0)), 0);
        while let Some((base, start)) = holder {
            let claims = self.held.get(&base).into_iter().flatten().map(|&at| self.claims[at]);
            inside.extend(claims.map(|claim| (claim.class, start + claim.offset)));
            holder = inside.get(next).map(|&(class, at)| (Base { class, is_virtual: true }, at));
            next += 1;
        }
        inside
    }

    /// The virtual bases that need a place of their own.
    pub fn unclaimed(&self) -> impl Iterator<Item = Base> {
        let claimed: FxHashSet<_> = self.claims.iter().map(|claim| claim.class).collect();
        let unclaimed = self.virtual_bases.iter().filter(move |class| !claimed.contains(class));
        unclaimed.map(|&class| Base { class, is_virtual: true })
    }

    /// The claims as a derived class needs them, given where each base went.
    pub fn into_claims(mut self, offsets: &FxHashMap<Base, u64>) -> Vec<Claim> {
        for claim in &mut self.claims {
            if let Some(holder) = claim.holder.take_if(|holder| !holder.is_virtual) {
                claim.offset += offsets[&holder];
            }
        }
        self.claims
    }
}
