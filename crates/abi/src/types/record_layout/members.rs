//! Where data members go outside MSVC (System V psABI 3.1.2; AAPCS 8.1.8), with GCC's attributes.

use super::empties::{Empties, Part};
use super::{capped, member_layout, within_limit};
use crate::{Field, Kind, Layout, LayoutError, RecordBody, RecordDef, RecordKind, Types};

/// A record that is being filled.
pub(super) struct Builder<'a> {
    pub types: &'a Types,
    pub def: &'a RecordDef,
    kind: RecordKind,
    ms_struct: bool,
    /// The first bit after the data so far.
    end_bits: u64,
    /// Under `ms_struct`, the size of the last bit-field's unit and how many of its bits are free.
    open_unit: Option<(u64, u64)>,
    /// The size so far. An empty subobject can push it past the data.
    pub size: u64,
    /// The size with the tail padding of the members that others may overlap.
    pub padded_size: u64,
    pub align: u64,
    pub unadjusted_align: u64,
    pub empties: Empties<'a>,
}

impl<'a> Builder<'a> {
    pub fn new(types: &'a Types, kind: RecordKind, body: &'a RecordBody) -> Self {
        Self {
            types,
            def: &body.def,
            kind,
            ms_struct: types.has_microsoft_bit_fields(&body.def),
            end_bits: 0,
            open_unit: None,
            size: 0,
            padded_size: 0,
            align: body.def.align.unwrap_or(1),
            unadjusted_align: 1,
            empties: Empties::new(types, body),
        }
    }

    pub fn data_size(&self) -> u64 {
        self.end_bits.div_ceil(8)
    }

    /// Makes the data reach this bit.
    pub fn occupy(&mut self, end_bits: u64) -> Result<(), LayoutError> {
        self.end_bits = self.end_bits.max(end_bits);
        self.extend(self.data_size())
    }

    pub fn extend(&mut self, size: u64) -> Result<(), LayoutError> {
        self.size = within_limit(self.size.max(size))?;
        Ok(())
    }

    fn align_for_member(&mut self, align: u64) {
        self.align = self.align.max(align);
        self.unadjusted_align = self.unadjusted_align.max(align);
    }

    fn start_bits(&self) -> u64 {
        if self.kind == RecordKind::Union { 0 } else { self.end_bits }
    }

    /// Places a field and returns its offset in bits.
    pub fn field(&mut self, field: &Field) -> Result<u64, LayoutError> {
        let layout = member_layout(self.types, field.ty)?;
        let open_unit = self.open_unit.take();
        match field.bit_width.map(u64::from) {
            None => Ok(self.whole_field(field, layout)? * 8),
            Some(width) if self.ms_struct => {
                self.ms_bit_field(field, width, layout.size, open_unit)
            }
            Some(width) => self.bit_field(field, width, layout),
        }
    }

    fn whole_field(&mut self, field: &Field, layout: Layout) -> Result<u64, LayoutError> {
        let natural = if self.packs(field) { 1 } else { layout.align.max(self.ms_align(field)) };
        let mut align = capped(natural.max(field.align.unwrap_or(1)), self.def.max_field_align);
        let (part, overlapping) = (Part::Member(field.ty), self.types.overlapping(field));
        let is_empty = overlapping.is_some_and(|class| class.empty_class);
        // GCC places it as it does an empty base, which no packing reaches.
        let is_gcc = self.types.target().compiler == crate::Compiler::Gcc;
        if is_gcc && is_empty {
            align = align.max(layout.align);
        }
        self.align_for_member(align);
        // No later bit-field shares a byte with an earlier one, even if this takes no room.
        self.end_bits = self.data_size() * 8;
        let at_start =
            self.kind == RecordKind::Union || is_empty && self.empties.clash(part, 0)?.is_none();
        let offset =
            if at_start { 0 } else { self.empties.first_fit(part, self.data_size(), align)? };
        if is_empty {
            self.extend(offset + layout.size)?;
        } else {
            let size = overlapping.map_or(layout.size, |it| it.data_size.max(it.as_base.size));
            self.occupy((offset + size) * 8)?;
            // GCC keeps no room for that padding, which shows where the member is packed.
            let kept = if is_gcc { size } else { layout.size };
            self.padded_size = self.padded_size.max(offset + kept);
        }
        if self.kind == RecordKind::Struct {
            self.empties.take(part, offset, overlapping.map(|_| self.data_size()))?;
        }
        Ok(offset)
    }

    fn packs(&self, field: &Field) -> bool {
        let exempt = |body: &RecordBody| {
            body.resists_packing() && !self.types.target().packs_non_pod_members()
        };
        // GCC looks into an array, and clang does not.
        let is_gcc = self.types.target().compiler == crate::Compiler::Gcc;
        let ty = || if is_gcc { self.types.innermost_element(field.ty) } else { field.ty };
        field.packed || self.def.packed && !self.types.body(ty()).is_some_and(exempt)
    }

    /// `ms_struct` aligns a basic type to its size, whatever the target or a typedef says.
    fn ms_align(&self, field: &Field) -> u64 {
        if !self.ms_struct || self.types.is_flexible_array(field.ty) {
            return 1;
        }
        let element = self.types.innermost_element(field.ty);
        let is_basic = matches!(self.types.plain_kind(element), Kind::Int(_) | Kind::Float(_));
        Some(self.types.size(element))
            .filter(|size| is_basic && size.is_power_of_two())
            .unwrap_or(1)
    }

    fn bit_field(&mut self, field: &Field, width: u64, unit: Layout) -> Result<u64, LayoutError> {
        let target = self.types.target();
        let explicit = field.align.unwrap_or(0);
        let pragma = self.def.max_field_align;
        let unpacked = unit.align.max(explicit);
        // PlayStation keeps an old clang's habit of ignoring `packed` on a bit-field of one byte's type.
        let packed = field.packed && !(target.is_playstation() && unit.align == 1);
        // Neither kind of packing touches a zero-width bit-field, and the pragma beats `packed`.
        let align_bits = match (width, pragma) {
            (0, _) => unpacked * 8,
            (_, None) if packed || self.def.packed => (explicit * 8).max(1),
            _ => capped(unpacked, pragma) * 8,
        };
        let mut offset = self.start_bits();
        let straddles = pragma.is_none() && offset % align_bits + width > unit.size * 8;
        if width == 0 || straddles {
            offset = offset.next_multiple_of(align_bits);
        } else if explicit > 0 && capped(explicit, pragma) == explicit {
            // PlayStation keeps an old clang's habit of not moving an aligned bit-field.
            if !target.is_playstation() {
                offset = offset.next_multiple_of(explicit * 8);
            }
        }
        if field.name.is_some() || target.unnamed_bit_fields_align() {
            self.align_for_member(align_bits.div_ceil(8));
        }
        self.occupy(offset + width)?;
        Ok(offset)
    }

    /// Under `ms_struct` a bit-field takes a whole unit of its type, which only its like may share.
    fn ms_bit_field(
        &mut self,
        field: &Field,
        width: u64,
        size: u64,
        open_unit: Option<(u64, u64)>,
    ) -> Result<u64, LayoutError> {
        if self.kind == RecordKind::Union {
            self.occupy(if width == 0 { 8 } else { size * 8 })?;
            return Ok(0);
        }
        let natural = if width == 0 && open_unit.is_none() { 1 } else { size };
        let pragma = self.def.max_field_align.filter(|_| width > 0);
        let align = capped(natural.max(field.align.unwrap_or(1)), pragma);
        self.align_for_member(align);
        let free = open_unit.filter(|&(open, _)| open == size).map_or(0, |(_, free)| free);
        if width == 0 {
            // This can step back into a unit that packing has misaligned.
            self.end_bits = (self.end_bits - free).next_multiple_of(align * 8);
            self.extend(self.data_size())?;
            return Ok(self.end_bits);
        }
        let free = if width <= free {
            free
        } else {
            self.occupy((self.data_size().next_multiple_of(align) + size) * 8)?;
            size * 8
        };
        self.open_unit = Some((size, free - width));
        Ok(self.end_bits - free)
    }
}
