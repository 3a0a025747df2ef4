//! Sizes and alignments of everything but records.

mod rules;

use super::{
    Float, Inheritance, Kind, Layout, LayoutError, Length, MAX_SIZE, RecordId, TypeId, Types,
};
use crate::{Arch, Compiler, FloatFormat, Os, Wire};

fn natural(size: u64) -> Layout {
    Layout { size, align: size }
}

fn repeated(element: Layout, count: u64) -> Result<Layout, LayoutError> {
    let size = element.size.checked_mul(count).filter(|&size| size <= MAX_SIZE);
    Ok(Layout { size: size.ok_or(LayoutError::TooLarge)?, align: element.align })
}

fn padded(Layout { size, align }: Layout) -> Layout {
    Layout { size: size.next_multiple_of(align), align }
}

impl Types {
    /// What `sizeof` and `_Alignof` give.
    ///
    /// # Errors
    /// The type is incomplete or past a limit.
    #[inline]
    pub fn layout(&self, ty: TypeId) -> Result<Layout, LayoutError> {
        let entry = self.entry(ty);
        let plain = self.entry(entry.plain);
        let layout = match plain.kind {
            // Its class may have been completed since.
            Kind::MemberPointer { class, pointee } => self.lay_out_member_pointer(class, pointee),
            _ => plain.layout?,
        };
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
                self.natural_align(self.as_element(element))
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
            Kind::Int(int) => {
                let size = int.size(target);
                Layout { size, align: size.min(target.widest_scalar_align()) }
            }
            Kind::BitInt { bits, .. } => {
                let size = u64::from(bits).div_ceil(8);
                let align = size.next_power_of_two().min(target.widest_bit_int_align());
                padded(Layout { size, align })
            }
            Kind::Float(float) => self.lay_out_float(float),
            Kind::Pointer { address_space, .. } => target.data_layout().pointer(address_space),
            Kind::MemberPointer { class, pointee } => self.lay_out_member_pointer(class, pointee),
            Kind::Complex(part) => repeated(self.layout(part)?, 2)?,
            Kind::Atomic(value) => self.lay_out_atomic(self.layout(value)?),
            Kind::Vector { element, count } => self.lay_out_vector(element, count.into())?,
            Kind::Matrix { element, rows, columns } => {
                padded(repeated(self.layout(element)?, u64::from(rows) * u64::from(columns))?)
            }
            Kind::Array { element, length: Length::Fixed(length) } => {
                let array = repeated(self.layout(self.as_element(element))?, length)?;
                if target.is_msvc() && target.pointer_size == 4 { array } else { padded(array) }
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
        Ok(Layout { size, align: size.min(self.target.widest_vector_align()) })
    }

    /// GCC aligns an array of atomic values like one of plain values.
    fn as_element(&self, ty: TypeId) -> TypeId {
        match self.plain_kind(ty) {
            Kind::Atomic(value) if self.target.compiler == Compiler::Gcc => value,
            _ => ty,
        }
    }

    /// Clang pads a value for the atomic instructions; GCC aligns only one that already suits them.
    fn lay_out_atomic(&self, value: Layout) -> Layout {
        let is_gcc = self.target.compiler == Compiler::Gcc;
        match value.size {
            size if size > self.target.widest_promoted_atomic() => value,
            size if is_gcc && !size.is_power_of_two() => value,
            0 => Layout { size: 1, ..value },
            size => natural(size.next_power_of_two()),
        }
    }

    fn lay_out_float(&self, float: Float) -> Layout {
        let target = &self.target;
        let format = float.format(target);
        let size = u64::from(format.bits() / 8);
        let align = match (format, target.arch) {
            (FloatFormat::X87, Arch::X86) => 4,
            (FloatFormat::Quad, Arch::X86) => 16,
            (FloatFormat::Quad, _) if target.os == Os::Emscripten => 8,
            _ => size.next_power_of_two().min(target.widest_scalar_align()),
        };
        padded(Layout { size, align })
    }

    #[inline(never)]
    fn lay_out_member_pointer(&self, class: RecordId, pointee: TypeId) -> Layout {
        let data_layout = self.target.data_layout();
        let (first, others) = self.member_pointer_parts(class, pointee);
        let mut layout = data_layout.layout(&first);
        layout.size += others.iter().map(|part| data_layout.size(part)).sum::<u64>();
        // 32-bit MSVC aligns these to 8 in a record, and does not pad them to it.
        if self.target.is_msvc() && self.target.pointer_size == 4 && !others.is_empty() {
            return Layout { align: 8, ..layout };
        }
        padded(layout)
    }

    /// The function or offset that a pointer to a member holds, and the adjustments that follow.
    pub(super) fn member_pointer_parts(
        &self,
        class: RecordId,
        pointee: TypeId,
    ) -> (Wire, Vec<Wire>) {
        let is_method = self.is_function(pointee);
        if !self.target.is_msvc() {
            // Itanium C++ ABI 2.3.
            let word = Wire::Int(self.target.pointer_size as u32 * 8);
            return (word.clone(), vec![word; is_method.into()]);
        }
        let adjustments = match self.inheritance(class) {
            Inheritance::Single => 0,
            Inheritance::Multiple => usize::from(is_method),
            Inheritance::Virtual => usize::from(is_method) + 1,
            Inheritance::Unspecified => usize::from(is_method) + 2,
        };
        (if is_method { Wire::POINTER } else { Wire::Int(32) }, vec![Wire::Int(32); adjustments])
    }
}
