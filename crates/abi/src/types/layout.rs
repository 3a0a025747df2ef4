//! Sizes and alignments of everything but records (psABI 3.1.2).

use super::{Kind, Layout, LayoutError, Length, MAX_SIZE, TypeId, Types};
use crate::Os;

fn natural(size: u64) -> Layout {
    Layout { size, align: size }
}

fn repeated(element: Layout, count: u64) -> Result<Layout, LayoutError> {
    let size = element.size.checked_mul(count).filter(|&size| size <= MAX_SIZE);
    let size = size.ok_or(LayoutError::TooLarge)?.next_multiple_of(element.align);
    Ok(Layout { size, align: element.align })
}

impl Types {
    /// What `sizeof` and `_Alignof` give.
    ///
    /// # Errors
    /// The type is incomplete or past a limit.
    pub fn layout(&self, ty: TypeId) -> Result<Layout, LayoutError> {
        let entry = self.entry(ty);
        let layout = self.entry(entry.plain).layout?;
        Ok(Layout { size: layout.size, align: entry.alias_align.unwrap_or(layout.align) })
    }

    /// The size in bytes; 0 for a type with no layout, such as a flexible array member.
    pub fn size(&self, ty: TypeId) -> u64 {
        self.layout(ty).map_or(0, |layout| layout.size)
    }

    /// The alignment with no typedef's `aligned` attribute: the one that conventions go by.
    pub fn natural_align(&self, ty: TypeId) -> u64 {
        match self.plain_kind(ty) {
            Kind::Array { element, .. } | Kind::Matrix { element, .. } => {
                self.natural_align(element)
            }
            _ => self.layout(self.plain(ty)).map_or(1, |layout| layout.align),
        }
    }

    /// The alignment without an attribute on the record itself or on a typedef: AAPCS's "natural
    /// alignment".
    pub fn unadjusted_align(&self, ty: TypeId) -> u64 {
        match self.body(ty) {
            Some(body) => body.unadjusted_align,
            None => self.layout(self.plain(ty)).map_or(1, |layout| layout.align),
        }
    }

    /// Whether the type's alignment comes from an attribute on a typedef, an enum or a record.
    pub fn is_align_required(&self, ty: TypeId) -> bool {
        self.entry(ty).alias_align.is_some()
            || match self.plain_kind(ty) {
                Kind::Array { element, .. } => self.is_align_required(element),
                Kind::Enum { align, .. } => align.is_some(),
                _ => self.body(ty).is_some_and(|body| body.def.align.is_some()),
            }
    }

    pub(super) fn lay_out(&self, kind: Kind, id: TypeId) -> Result<Layout, LayoutError> {
        let target = &self.target;
        Ok(match kind {
            Kind::Bool => natural(1),
            Kind::Int(int) => natural(int.size(target)),
            Kind::BitInt { bits, .. } => {
                let bytes = u64::from(bits).div_ceil(8);
                let align = bytes.next_power_of_two().min(8);
                Layout { size: bytes.next_multiple_of(align), align }
            }
            Kind::Float(float) => {
                natural(u64::from(float.format(target).bits() / 8).next_power_of_two())
            }
            Kind::Pointer { address_space, .. } => target.data_layout().pointer(address_space),
            Kind::MemberPointer { pointee, .. } => {
                let words =
                    if matches!(self.plain_kind(pointee), Kind::Function(_)) { 2 } else { 1 };
                repeated(natural(target.pointer_size), words)?
            }
            Kind::Complex(part) => repeated(self.layout(part)?, 2)?,
            // Whatever `cmpxchg16b` can hold is padded and aligned for it.
            Kind::Atomic(value) => match self.layout(value)? {
                Layout { size: 0, align } => Layout { size: 1, align },
                Layout { size: size @ ..=16, .. } => natural(size.next_power_of_two()),
                layout => layout,
            },
            Kind::Vector { element, count } => self.lay_out_vector(element, count.into())?,
            Kind::Matrix { element, rows, columns } => {
                repeated(self.layout(element)?, u64::from(rows) * u64::from(columns))?
            }
            Kind::Array { element, length: Length::Fixed(length) } => {
                repeated(self.layout(element)?, length)?
            }
            Kind::Enum { underlying, align, .. } => {
                let layout = self.layout(self.plain(underlying))?;
                Layout { size: layout.size, align: align.unwrap_or(layout.align) }
            }
            _ => return Err(LayoutError::Incomplete(id)),
        })
    }

    fn lay_out_vector(&self, element: TypeId, count: u64) -> Result<Layout, LayoutError> {
        let bytes = match self.plain_kind(element) {
            Kind::Bool => count.div_ceil(8),
            _ => repeated(self.layout(self.plain(element))?, count)?.size,
        };
        let size = bytes.next_power_of_two();
        // Darwin aligns no vector beyond the widest register.
        let most =
            if self.target.os == Os::Darwin { self.target.vector_register_size() } else { size };
        Ok(Layout { size, align: size.min(most) })
    }
}
