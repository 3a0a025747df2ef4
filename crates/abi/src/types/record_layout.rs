//! Where a record's members go (psABI 3.1.2; Itanium C++ ABI 2.4), with GCC's attributes.

use super::{
    Class, Field, Kind, Layout, LayoutError, Length, MAX_SIZE, RecordBody, RecordDef, RecordId,
    RecordKind, TypeId, Types,
};
use crate::Os;

struct Builder<'a> {
    types: &'a Types,
    def: &'a RecordDef,
    kind: RecordKind,
    /// The first bit after the data so far.
    end_bits: u64,
    /// The size so far. An empty base can push it past `end_bits`.
    size: u64,
    align: u64,
    /// Empty subobjects of the bases so far. Two of one class may not share an address.
    empties: Vec<(RecordId, u64)>,
}

pub(super) fn lay_out(
    types: &Types,
    kind: RecordKind,
    def: RecordDef,
) -> Result<RecordBody, LayoutError> {
    let align = def.align.unwrap_or(1);
    let mut builder =
        Builder { types, def: &def, kind, end_bits: 0, size: 0, align, empties: Vec::new() };
    let base_offsets = def.class.as_ref().map_or(Ok(Vec::new()), |class| builder.bases(class))?;
    let mut bit_offsets = Vec::with_capacity(def.fields.len());
    for field in &def.fields {
        bit_offsets.push(builder.field(field)?);
    }
    let Builder { end_bits, size, align, .. } = builder;
    let data_size = size.max(end_bits.div_ceil(8));
    // C++ gives an empty class a byte, but not one that has only zero-length arrays.
    let empty_class = def.class.is_some() && def.fields.iter().all(|f| f.bit_width == Some(0));
    let size = data_size.max(empty_class.into()).next_multiple_of(align);
    let mut body = describe(types, def, Layout { size, align }, bit_offsets);
    body.base_offsets = base_offsets;
    if body.non_pod {
        body.data_size = data_size;
    }
    Ok(body)
}

/// A body with the properties that follow from the members and bases.
pub(super) fn describe(
    types: &Types,
    def: RecordDef,
    layout: Layout,
    bit_offsets: Vec<u64>,
) -> RecordBody {
    let none = Class::default();
    let class = def.class.as_ref().unwrap_or(&none);
    let bases = || class.bases.iter().filter_map(|base| types.record(base.class).body.as_ref());
    let members = || def.fields.iter().filter_map(|f| types.body(types.innermost_element(f.ty)));
    let dynamic = class.dynamic || bases().any(|base| base.dynamic);
    let is_class = def.class.is_some();
    let non_trivial_for_calls = dynamic || class.non_trivial_for_calls;
    let flexible = |field: &Field| {
        types.is_flexible_array(field.ty) || types.body(field.ty).is_some_and(|body| body.flexible)
    };
    RecordBody {
        layout,
        bit_offsets,
        base_offsets: Vec::new(),
        virtual_bases: Vec::new(),
        data_size: layout.size,
        unadjusted_align: layout.align,
        required_align: 1,
        empty_class: is_class
            && !dynamic
            && def.fields.iter().all(|field| field.bit_width == Some(0))
            && bases().all(|base| base.empty_class),
        flexible: def.fields.iter().any(flexible),
        dynamic,
        non_pod: class.non_pod
            || dynamic
            || !class.bases.is_empty()
            || is_class && members().any(|member| member.non_pod),
        non_trivial_for_calls,
        hollow: !dynamic
            && bases().all(|base| base.hollow)
            && def.fields.iter().all(|field| types.is_hollow(field)),
        def,
    }
}

impl Builder<'_> {
    fn capped(&self, align: u64) -> u64 {
        self.def.max_field_align.map_or(align, |most| align.min(most))
    }

    fn start_bits(&self) -> u64 {
        if self.kind == RecordKind::Union { 0 } else { self.end_bits }
    }

    fn occupy(&mut self, end_bits: u64, align: u64) -> Result<(), LayoutError> {
        self.end_bits = self.end_bits.max(end_bits);
        self.align = self.align.max(align);
        if self.end_bits / 8 > MAX_SIZE { Err(LayoutError::TooLarge) } else { Ok(()) }
    }

    /// Places a field and returns its offset in bits.
    fn field(&mut self, field: &Field) -> Result<u64, LayoutError> {
        let layout = match self.types.plain_kind(field.ty) {
            Kind::Array { element, length: Length::Unspecified } => {
                let align = self.types.entry(field.ty).alias_align;
                Layout { size: 0, align: align.unwrap_or(self.types.layout(element)?.align) }
            }
            _ => self.types.layout(field.ty)?,
        };
        if let Some(width) = field.bit_width {
            return self.bit_field(field, width.into(), layout);
        }
        let natural = if self.packs(field) { 1 } else { layout.align };
        let align = self.capped(natural.max(field.align.unwrap_or(1)));
        let mut offset = self.start_bits().div_ceil(8).next_multiple_of(align);
        while self.clashes(field.ty, offset) {
            offset += align;
        }
        self.occupy((offset + layout.size) * 8, align)?;
        Ok(offset * 8)
    }

    /// Since clang 16 a packed class leaves its non-POD members aligned, as GCC does.
    fn packs(&self, field: &Field) -> bool {
        let target = self.types.target();
        let exempt = |body: &RecordBody| body.non_pod && !body.def.packed;
        let packs_all =
            || target.behaves_as_clang(15) || target.is_playstation() || target.os == Os::Darwin;
        field.packed
            || self.def.packed && (!self.types.body(field.ty).is_some_and(exempt) || packs_all())
    }

    fn bit_field(&mut self, field: &Field, width: u64, unit: Layout) -> Result<u64, LayoutError> {
        let explicit = field.align.unwrap_or(0);
        let pragma = self.def.max_field_align;
        let unpacked = unit.align.max(explicit);
        // Neither kind of packing touches a zero-width bit-field, and the pragma beats `packed`.
        let align_bits = match (width, pragma) {
            (0, _) => unpacked * 8,
            (_, None) if self.packs(field) => (explicit * 8).max(1),
            _ => self.capped(unpacked) * 8,
        };
        let mut offset = self.start_bits();
        let straddles = pragma.is_none() && offset % align_bits + width > unit.size * 8;
        if width == 0 || straddles {
            offset = offset.next_multiple_of(align_bits);
        } else if explicit > 0 && self.capped(explicit) == explicit {
            // PlayStation keeps an old clang's habit of not moving an aligned bit-field.
            if !self.types.target().is_playstation() {
                offset = offset.next_multiple_of(explicit * 8);
            }
        }
        let align = if field.name.is_some() { align_bits.div_ceil(8) } else { 1 };
        self.occupy(offset + width, align)?;
        Ok(offset)
    }

    /// Places the virtual table pointer and the bases; returns the bases' offsets.
    fn bases(&mut self, class: &Class) -> Result<Vec<(RecordId, u64)>, LayoutError> {
        let types = self.types;
        let is_dynamic = |base: &super::record::Base| {
            types.record(base.class).body.as_ref().is_some_and(|b| b.dynamic)
        };
        let primary = class.bases.iter().position(is_dynamic);
        if class.dynamic && primary.is_none() {
            let size = types.target().pointer_size;
            self.occupy(size * 8, self.capped(if self.def.packed { 1 } else { size }))?;
        }
        let mut offsets = vec![0; class.bases.len()];
        let others = (0..offsets.len()).filter(|&index| Some(index) != primary);
        for index in primary.into_iter().chain(others) {
            offsets[index] = self.base(types.record(class.bases[index].class).ty)?;
        }
        Ok(class.bases.iter().map(|base| base.class).zip(offsets).collect())
    }

    fn base(&mut self, ty: TypeId) -> Result<u64, LayoutError> {
        let body = self.types.body(ty).ok_or(LayoutError::Incomplete(ty))?;
        let empty = body.empty_class;
        let mut align = body.layout.align;
        let mut offset = 0;
        if !empty || self.clashes(ty, 0) {
            align = self.capped(align);
            offset = self.end_bits.div_ceil(8).next_multiple_of(align);
            while self.clashes(ty, offset) {
                offset += align;
            }
        }
        collect_empties(self.types, ty, offset, &mut self.empties);
        if empty {
            self.size = self.size.max(offset + body.layout.size);
        }
        self.occupy(if empty { 0 } else { (offset + body.data_size) * 8 }, align)?;
        Ok(offset)
    }

    fn clashes(&self, ty: TypeId, offset: u64) -> bool {
        if self.empties.is_empty() {
            return false;
        }
        let mut own = Vec::new();
        collect_empties(self.types, ty, offset, &mut own);
        own.iter().any(|empty| self.empties.contains(empty))
    }
}

/// Of an array, only the first element can meet an earlier subobject.
fn collect_empties(types: &Types, ty: TypeId, offset: u64, into: &mut Vec<(RecordId, u64)>) {
    let ty = types.innermost_element(ty);
    let (Kind::Record(id), Some(body)) = (types.plain_kind(ty), types.body(ty)) else { return };
    if body.empty_class {
        into.push((id, offset));
    }
    for (base, at) in body.bases() {
        collect_empties(types, types.record(base).ty, offset + at, into);
    }
    for (field, bits) in body.fields() {
        collect_empties(types, field.ty, offset + bits / 8, into);
    }
}
