//! Where data members go on MSVC targets.

use super::Builder;
use crate::types::record_layout::empties::Part;
use crate::types::record_layout::{capped, member_layout, within_limit};
use crate::{Field, Layout, LayoutError, RecordKind};

impl Builder<'_> {
    /// Places a field and returns its offset in bits.
    pub(super) fn field(&mut self, field: &Field) -> Result<u64, LayoutError> {
        let layout = self.admit_field(field)?;
        let open_unit = self.open_unit.take();
        match field.bit_width {
            Some(width) => self.bit_field(width.into(), layout, open_unit),
            None => Ok(self.whole_field(field, layout)? * 8),
        }
    }

    /// Takes in what a field demands, and returns its size and the alignment of its offset.
    /// An attribute can only raise an alignment, and packing lowers none that it has raised.
    fn admit_field(&mut self, field: &Field) -> Result<Layout, LayoutError> {
        let types = self.types;
        let Layout { size, align } = member_layout(types, types.plain(field.ty))?;
        let mut required = field.align.unwrap_or(0);
        if types.is_align_required(field.ty) {
            required = required.max(member_layout(types, field.ty)?.align);
        }
        if let Some(record) = types.body(types.innermost_element(field.ty)) {
            self.lineage.ends_with_empty = record.lineage().microsoft.ends_with_empty;
            required = required.max(record.required_align);
        }
        if field.bit_width.is_none() {
            self.required_align = self.required_align.max(required);
        }
        let align = if field.packed { 1 } else { capped(align, self.pack) };
        Ok(Layout { size, align: align.max(required) })
    }

    fn whole_field(&mut self, field: &Field, layout: Layout) -> Result<u64, LayoutError> {
        self.align = self.align.max(layout.align);
        let overlapping = self.types.overlapping(field);
        let is_empty = overlapping.is_some_and(|it| it.empty_class && it.def.fields.is_empty());
        let (part, mut offset) = (Part::Member(field.ty), 0);
        if self.kind == RecordKind::Struct {
            // With no bases, an empty member that clashes at 0 may overlap later data.
            let searches_all =
                is_empty && (self.def.bases().is_empty() || self.empties.clash(part, 0)?.is_none());
            let start = if searches_all { 0 } else { self.data_size };
            offset = self.empties.first_fit(part, start, layout.align)?;
            self.empties.take(part, offset, field.no_unique_address.then_some(offset))?;
        }
        if !is_empty {
            self.data_size = self.data_size.max(offset + layout.size);
        }
        self.size = within_limit(self.size.max(offset + layout.size))?;
        Ok(offset)
    }

    /// A bit-field takes a whole unit of its type, which only those of the same size may share.
    fn bit_field(
        &mut self,
        width: u64,
        unit: Layout,
        open_unit: Option<(u64, u64)>,
    ) -> Result<u64, LayoutError> {
        let is_union = self.kind == RecordKind::Union;
        let (offset, free) = match open_unit {
            None if width == 0 => return Ok(if is_union { 0 } else { self.size * 8 }),
            _ if is_union => {
                self.size = self.size.max(unit.size);
                (0, 0)
            }
            Some((size, free)) if size == unit.size && (1..=free).contains(&width) => {
                (self.size * 8 - free, free - width)
            }
            _ => {
                self.align = self.align.max(unit.align);
                let size = if width == 0 { 0 } else { unit.size };
                (self.append(size, unit.align)? * 8, size * 8 - width)
            }
        };
        self.open_unit = (width > 0).then_some((unit.size, free));
        self.data_size = self.size;
        Ok(offset)
    }
}
