//! Whether an IR value can stand for the C value that a header has in its place.

use eightbyte_abi::{Kind, TypeId, Types, Wire};
use eightbyte_report::Diagnostic;

use super::{Planner, is_non_trivial};
use crate::syntax::Ty;
use crate::vocabulary::Value;

impl Planner<'_> {
    /// Whether an IR value can be the bytes of a C value.
    pub(super) fn check_fit(&self, value: &Value, ty: TypeId) -> Result<(), Diagnostic> {
        let (types, shapes) = (&*self.types, &self.module.vocabulary.shapes);
        let own = value.attributes.pointee.unwrap_or(value.ty);
        let is_void = types.plain_kind(ty) == Kind::Void;
        if let (Err(cause), false) = (types.layout(ty), is_void) {
            let message =
                format!("the header's `{}` cannot be passed by value: {cause}", types.spell(ty));
            return Err(Diagnostic::error(value.span, message));
        }
        let fits = match shapes.answer(own) {
            Err(_) => own == Ty::VOID && data_size(types, ty) == 0,
            Ok(_) if is_void => false,
            Ok((Wire::Pointer { .. }, _)) if is_non_trivial(types, ty) => true,
            Ok((wire, shape)) => {
                shape.store_size <= types.size(ty)
                    && shape.size >= data_size(types, ty)
                    && is_same_sort(&wire, &types.value_type(ty))
            }
        };
        if fits {
            return Ok(());
        }
        let size = shapes.answer(own).map_or(0, |(_, shape)| shape.size);
        let message = format!(
            "`{}` ({size} bytes) does not match the header's `{}` ({} bytes)",
            shapes.types.text(own),
            types.spell(ty),
            types.size(ty)
        );
        Err(Diagnostic::error(value.span, message))
    }
}

/// The bytes up to the end of the last member. An IR type may leave out the rest.
fn data_size(types: &Types, ty: TypeId) -> u64 {
    let Some(body) = types.body(ty) else {
        let is_bit_int = matches!(
            types.underlying_kind(ty),
            Kind::BitInt { .. } | Kind::Vector { .. } | Kind::Matrix { .. }
        );
        let layout = types.target().data_layout();
        return if is_bit_int { layout.store_size(&types.value_type(ty)) } else { types.size(ty) };
    };
    let ends = body.fields().map(|(field, bits)| match field.bit_width {
        Some(_) if field.name.is_none() => 0,
        Some(width) => (bits + u64::from(width)).div_ceil(8),
        None => bits / 8 + types.size(field.ty),
    });
    ends.max().unwrap_or(0)
}

/// Two scalars must agree on being a float, and on its format. An aggregate is just bytes.
fn is_same_sort(own: &Wire, stated: &Wire) -> bool {
    match (own, stated) {
        (Wire::Float(_), Wire::Float(_) | Wire::Int(_) | Wire::Pointer { .. })
        | (Wire::Int(_) | Wire::Pointer { .. }, Wire::Float(_)) => own == stated,
        _ => true,
    }
}
