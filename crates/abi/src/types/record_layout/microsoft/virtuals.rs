//! Table pointers, virtual bases and their `vtordisp` on MSVC targets.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::types::record_layout::capped;
use crate::{Class, Hidden, LayoutError, RecordId, Types, VtorDisp};

const VTORDISP_SIZE: u64 = 4;

impl Builder<'_> {
    /// Adds a `vbptr` after the last declared base and a `vfptr` at the start, unless a base has
    /// one to share.
    pub(super) fn table_pointers(&mut self, polymorphic: bool) {
        let (types, Some(class)) = (self.types, &self.def.class) else { return };
        let size = types.target().pointer_size;
        let align = capped(size, self.pack);
        if !self.lineage.has_vbptr && class.bases.iter().any(|base| base.is_virtual) {
            let end = |&(base, at): &(RecordId, u64)| at + types.base_body(base).as_base.size;
            let site = self.base_offsets.last().map_or(0, end);
            let offset = site.next_multiple_of(align);
            self.make_room(site, offset + size - site);
            self.hidden.push((Hidden::VirtualBaseTable, offset));
            self.lineage.has_vbptr = true;
        }
        let inherits = class.bases.iter().any(|base| types.base_body(base.class).polymorphic);
        if !self.lineage.has_vfptr
            && polymorphic
            && (!inherits || class.microsoft.introduces_virtual)
        {
            self.make_room(0, size);
            self.hidden.push((Hidden::VirtualTable, 0));
            self.lineage.has_vfptr = true;
        }
        if !self.hidden.is_empty() {
            self.align = self.align.max(align);
        }
    }

    /// Pushes back what lies from `site` on, by a distance that keeps it all aligned.
    fn make_room(&mut self, site: u64, size: u64) {
        let shift = size.next_multiple_of(self.align.max(self.required_align));
        self.size += shift;
        self.bit_offsets.iter_mut().for_each(|bits| *bits += shift * 8);
        let bases = self.base_offsets.iter_mut().map(|(_, at)| at);
        let offsets = bases.chain(self.hidden.iter_mut().map(|(_, at)| at));
        offsets.filter(|at| **at >= site).for_each(|at| *at += shift);
    }

    /// Places the virtual bases, each after its own.
    pub(super) fn virtual_bases(&mut self) -> Result<(), LayoutError> {
        let (types, Some(class)) = (self.types, &self.def.class) else { return Ok(()) };
        let (mut bases, mut listed) = (Vec::new(), FxHashSet::default());
        for base in &class.bases {
            let inherited = types.base_body(base.class).virtual_bases.iter().map(|&(id, _)| id);
            let all = inherited.chain(base.is_virtual.then_some(base.class));
            bases.extend(all.filter(|&id| listed.insert(id)));
        }
        let required = bases.iter().map(|&id| types.base_body(id).required_align);
        self.required_align = required.fold(self.required_align, u64::max);
        let gap_align = capped(VTORDISP_SIZE, self.pack).max(self.required_align);
        let vtordisps = vtordisps(types, class, &bases);
        for (index, &id) in bases.iter().enumerate() {
            let (base, has_vtordisp) = (types.base_body(id), vtordisps.contains(&id));
            if has_vtordisp || index > 0 && self.touches(base) {
                self.append(VTORDISP_SIZE, gap_align)?;
                self.align = self.align.max(gap_align);
            }
            let align = self.admit_base(base);
            let offset = self.append(base.as_base.size, align)?;
            self.virtual_bases.push((id, offset));
            if has_vtordisp {
                self.hidden.push((Hidden::VtorDisp, offset - VTORDISP_SIZE));
                self.lineage.vtordisps.push(id);
            }
        }
        Ok(())
    }
}

/// A virtual base needs a `vtordisp` if a constructor or destructor might call an override of
/// one of its functions.
fn vtordisps(types: &Types, class: &Class, virtual_bases: &[RecordId]) -> FxHashSet<RecordId> {
    let facts = &class.microsoft;
    let lineage = |id| &types.base_body(id).lineage().microsoft;
    let all = virtual_bases.iter().copied();
    if facts.vtordisp == VtorDisp::Always {
        return all.filter(|&id| lineage(id).has_vfptr).collect();
    }
    let inherited = class.bases.iter().flat_map(|base| &lineage(base.class).vtordisps);
    let mut needed: FxHashSet<_> = inherited.copied().collect();
    if facts.vtordisp == VtorDisp::ForOverrides && facts.declares_constructor_or_destructor {
        let mut known = facts.overrides_from.iter().map(|&id| (id, true)).collect();
        needed.extend(all.filter(|&id| is_overridden(types, id, &mut known)));
    }
    needed
}

/// Whether the class or one of its non-virtual bases has a function overridden.
fn is_overridden(types: &Types, id: RecordId, known: &mut FxHashMap<RecordId, bool>) -> bool {
    if let Some(&answer) = known.get(&id) {
        return answer;
    }
    let answer = types.base_body(id).bases().any(|(base, _)| is_overridden(types, base, known));
    known.insert(id, answer);
    answer
}
