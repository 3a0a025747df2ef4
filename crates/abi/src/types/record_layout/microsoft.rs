//! Record layout on MSVC targets. Microsoft has not published it; this is what clang does.
//!
//! Bases and members are placed first, and then pushed back to make room for the table pointers.
//! No tail padding is reused, and an empty base takes no room unless it would touch another.

mod members;
mod virtuals;

use super::empties::Empties;
use super::{capped, within_limit};
use crate::{Hidden, Layout, LayoutError, RecordBody, RecordDef, RecordId, RecordKind, Types};

#[derive(Clone, Debug, Default)]
pub(super) struct Lineage {
    /// It starts with a `vfptr`, to whose table a derived class can add.
    has_vfptr: bool,
    /// It has a `vbptr`, which a derived class can share.
    has_vbptr: bool,
    starts_with_empty: bool,
    /// Set by the last base or member that is a record, whatever follows it.
    ends_with_empty: bool,
    /// The virtual bases that have a `vtordisp`.
    vtordisps: Vec<RecordId>,
}

struct Builder<'a> {
    types: &'a Types,
    def: &'a RecordDef,
    kind: RecordKind,
    pack: Option<u64>,
    empty_bases: bool,
    size: u64,
    /// `size` without the empty members that may be overlapped.
    data_size: u64,
    align: u64,
    /// 32-bit targets start it at 0, and then skip the last rounding of the size.
    required_align: u64,
    /// The size of the last bit-field's unit, and how many of its bits are free.
    open_unit: Option<(u64, u64)>,
    empties: Empties<'a>,
    bit_offsets: Vec<u64>,
    base_offsets: Vec<(RecordId, u64)>,
    virtual_bases: Vec<(RecordId, u64)>,
    hidden: Vec<(Hidden, u64)>,
    lineage: Lineage,
}

pub(super) fn lay_out(
    types: &Types,
    kind: RecordKind,
    body: &mut RecordBody,
) -> Result<(), LayoutError> {
    let mut builder = Builder::new(types, kind, body);
    builder.bases()?;
    for field in &body.def.fields {
        let offset = builder.field(field)?;
        builder.bit_offsets.push(offset);
    }
    builder.table_pointers(body.polymorphic);
    let is_class = body.def.class.is_some();
    let rounding = capped(builder.align, builder.pack.filter(|_| is_class));
    builder.size = builder.size.next_multiple_of(rounding);
    let base_size = builder.size;
    builder.required_align = builder.required_align.max(body.def.align.unwrap_or(0));
    builder.virtual_bases()?;
    let data_size = builder.size;
    let layout = builder.finish(body.empty_class);

    let Builder {
        bit_offsets, base_offsets, virtual_bases, hidden, lineage, required_align, ..
    } = builder;
    (body.layout, body.unadjusted_align, body.required_align) =
        (layout, layout.align, required_align);
    (body.data_size, body.as_base) = match is_class {
        true => (data_size, Layout { size: base_size, ..layout }),
        false => (layout.size, layout),
    };
    (body.bit_offsets, body.base_offsets) = (bit_offsets, base_offsets);
    (body.virtual_bases, body.hidden) = (virtual_bases, hidden);
    body.lineage.get_or_insert_default().microsoft = lineage;
    Ok(())
}

impl<'a> Builder<'a> {
    fn new(types: &'a Types, kind: RecordKind, body: &'a RecordBody) -> Self {
        let (def, pointer_size) = (&body.def, types.target().pointer_size);
        let pragma = def.max_field_align.filter(|&pack| pack <= pointer_size);
        Self {
            types,
            def,
            kind,
            pack: if def.packed { Some(1) } else { pragma },
            empty_bases: def.class.as_ref().is_some_and(|class| class.microsoft.empty_bases),
            size: 0,
            data_size: 0,
            align: 1,
            required_align: u64::from(pointer_size == 8),
            open_unit: None,
            empties: Empties::new(types, body),
            bit_offsets: Vec::with_capacity(def.fields.len()),
            base_offsets: Vec::new(),
            virtual_bases: Vec::new(),
            hidden: Vec::new(),
            lineage: Lineage::default(),
        }
    }

    /// Places the non-virtual bases: first those that start with a `vfptr`, then the others.
    fn bases(&mut self) -> Result<(), LayoutError> {
        let direct = self.def.bases().iter().filter(|base| !base.is_virtual);
        self.base_offsets = direct.map(|base| (base.class, 0)).collect();
        let mut is_first = true;
        for with_vfptr in [true, false] {
            for index in 0..self.base_offsets.len() {
                let base = self.types.base_body(self.base_offsets[index].0);
                let lineage = &base.lineage().microsoft;
                if lineage.has_vfptr != with_vfptr {
                    continue;
                }
                if std::mem::take(&mut is_first) {
                    self.lineage.starts_with_empty = lineage.starts_with_empty;
                } else if self.touches(base) {
                    self.size += 1;
                }
                self.lineage.has_vfptr |= lineage.has_vfptr;
                self.lineage.has_vbptr |= lineage.has_vbptr;
                let align = self.admit_base(base);
                if !(self.empty_bases && base.empty_class && base.as_base.size == 0) {
                    self.base_offsets[index].1 = self.append(base.as_base.size, align)?;
                }
                self.data_size = self.size;
            }
        }
        Ok(())
    }

    /// Whether a base that came straight after the last would put two empty objects together.
    fn touches(&self, base: &RecordBody) -> bool {
        self.lineage.ends_with_empty
            && base.lineage().microsoft.starts_with_empty
            && !self.empty_bases
    }

    /// Takes in what a base demands, and returns the alignment of its offset.
    fn admit_base(&mut self, base: &RecordBody) -> u64 {
        let align = capped(base.layout.align, self.pack);
        self.lineage.ends_with_empty = base.lineage().microsoft.ends_with_empty;
        self.align = self.align.max(align);
        self.required_align = self.required_align.max(base.required_align);
        align.max(base.required_align)
    }

    /// Adds bytes at the end, and returns their offset.
    fn append(&mut self, size: u64, align: u64) -> Result<u64, LayoutError> {
        let offset = self.size.next_multiple_of(align);
        self.size = within_limit(offset + size)?;
        Ok(offset)
    }

    fn finish(&mut self, is_empty_class: bool) -> Layout {
        let align = self.align.max(self.required_align);
        let mut size = self.size;
        if self.required_align > 0 {
            size = size.next_multiple_of(capped(align, self.pack).max(self.required_align));
        }
        if size == 0 {
            if !(self.empty_bases && is_empty_class) {
                (self.lineage.starts_with_empty, self.lineage.ends_with_empty) = (true, true);
            }
            let least = if self.def.class.is_some() { 1 } else { 4 };
            size = if self.required_align >= least { align } else { least };
        }
        Layout { size, align }
    }
}
