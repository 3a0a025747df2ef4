//! The order in which a class's parts are placed, and where its bases go (Itanium C++ ABI 2.4).
//! A C record with bit-fields or attributes is the case with nothing but data members.

use rustc_hash::FxHashMap;

use super::capped;
use super::empties::Part;
use super::members::Builder;
use super::primary::Hierarchy;
use crate::{Base, Hidden, Layout, LayoutError, RecordBody, RecordKind, Types};

pub(super) fn lay_out(
    types: &Types,
    kind: RecordKind,
    body: &mut RecordBody,
) -> Result<(), LayoutError> {
    let hierarchy = Hierarchy::new(types, body);
    let mut offsets = FxHashMap::default();
    let mut bit_offsets = std::mem::take(&mut body.bit_offsets);
    let mut builder = Builder::new(types, kind, body);

    let has_own_table = body.dynamic && hierarchy.primary.is_none();
    if has_own_table {
        builder.table_pointer()?;
    }
    let direct = body.def.bases().iter().copied().filter(|base| !base.is_virtual);
    let others = direct.clone().filter(|&base| Some(base) != hierarchy.primary);
    for base in hierarchy.primary.into_iter().chain(others) {
        builder.base(base, &hierarchy, &mut offsets)?;
    }
    for field in &body.def.fields {
        bit_offsets.push(builder.field(field)?);
    }
    let as_base = Layout { size: builder.size, align: builder.align };
    for base in hierarchy.unclaimed() {
        builder.base(base, &hierarchy, &mut offsets)?;
    }

    // C++ gives an empty class a byte, but not one that has only zero-length arrays.
    let size = builder.size.max(builder.padded_size).max(body.empty_class.into());
    let layout = Layout { size: size.next_multiple_of(builder.align), align: builder.align };
    let (data_size, unadjusted_align) = (builder.data_size(), builder.unadjusted_align);
    body.base_offsets = direct.map(|base| (base.class, offsets[&base])).collect();
    (body.layout, body.unadjusted_align, body.bit_offsets) =
        (layout, unadjusted_align, bit_offsets);
    (body.data_size, body.as_base) = match keeps_tail_padding(types, body) {
        true => (layout.size, layout),
        false => (data_size, as_base),
    };
    body.hidden.extend(has_own_table.then_some((Hidden::VirtualTable, 0)));
    let placed = |&class: &_| (class, offsets[&Base { class, is_virtual: true }]);
    body.virtual_bases = hierarchy.virtual_bases.iter().map(placed).collect();
    if let Some(lineage) = &mut body.lineage {
        lineage.primary_virtual_base =
            hierarchy.primary.filter(|base| base.is_virtual).map(|base| base.class);
        lineage.claims = hierarchy.into_claims(&offsets);
    }
    Ok(())
}

/// Whether it is a "POD for the purpose of layout", into whose tail nothing may be put.
fn keeps_tail_padding(types: &Types, body: &RecordBody) -> bool {
    match &body.def.class {
        Some(class) if types.target().goes_by_cxx11_pod() => {
            !class.non_trivial && !body.lineage().non_standard_layout
        }
        _ => !body.non_pod,
    }
}

impl Builder<'_> {
    fn table_pointer(&mut self) -> Result<(), LayoutError> {
        let size = self.types.target().pointer_size;
        let align = if self.def.packed { 1 } else { size };
        self.align = self.align.max(capped(align, self.def.max_field_align));
        self.occupy(size * 8)
    }

    /// Places a base, and with it the virtual bases that it claims.
    fn base(
        &mut self,
        base: Base,
        hierarchy: &Hierarchy,
        offsets: &mut FxHashMap<Base, u64>,
    ) -> Result<(), LayoutError> {
        let (target, body) = (self.types.target(), self.types.base_body(base.class));
        let inside = hierarchy.inside(base);
        let part = Part::Base(base.class, &inside);
        // Until clang 7, `packed` took in the bases.
        let packed = self.def.packed && (target.behaves_as_clang(6) || target.is_playstation());
        let mut align = if packed { 1 } else { body.as_base.align };
        let mut offset = 0;
        if !body.empty_class || self.empties.clash(part, 0)?.is_some() {
            align = capped(align, self.def.max_field_align);
            offset = self.empties.first_fit(part, self.data_size(), align)?;
            self.unadjusted_align = self.unadjusted_align.max(align);
        } else if target.is_playstation() {
            // An old clang's habit: an empty base at the start does not align its class.
            align = 1;
        }
        self.align = self.align.max(align);
        if body.empty_class {
            self.extend(offset + body.layout.size)?;
        } else {
            self.occupy((offset + body.as_base.size) * 8)?;
        }
        // Clang overlooks what a base's overlapping members leave past its data.
        self.empties.take(part, offset, body.empty_class.then_some(offset))?;
        offsets.insert(base, offset);
        for (class, at) in inside {
            offsets.insert(Base { class, is_virtual: true }, offset + at);
        }
        Ok(())
    }
}
