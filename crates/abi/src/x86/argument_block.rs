//! `inalloca`: MSVC builds a non-trivial class right among the pushed arguments. IR can only say
//! so by making all of them one block, which the caller allocates and fills.

use crate::convention::Call;
use crate::{Cause, Convention, Passing, Plan, TypeId, Unclassifiable, ValuePlan, Wire};

const NO_THIS: &str =
    "clang has no valid signature for a `thiscall` function that starts with a non-trivial class";

/// Moves each value that is pushed into the block, if a class needs one.
pub(super) fn gather(call: Call<'_>, plan: &mut Plan) -> Result<(), Unclassifiable> {
    let is_built_there = |value: &ValuePlan| matches!(value.passing, Passing::InAlloca { .. });
    if !plan.params.iter().any(is_built_there) {
        return Ok(());
    }
    let mut block = Block { call, fields: Vec::new(), size: 0 };
    let mut params = plan.params.iter_mut().zip(&call.signature.params);
    if plan.convention == Convention::Thiscall {
        if let Some((_, &ty)) = params.next().filter(|(this, _)| is_built_there(this)) {
            return Err(Unclassifiable { param: Some(0), ty, cause: Cause::NotModelled(NO_THIS) });
        }
    } else if plan.sret_after_this
        && let Some((this, &ty)) = params.next()
    {
        block.push(this, ty);
    }
    if matches!(plan.result.passing, Passing::Sret { .. }) {
        block.push(&mut plan.result, call.signature.result);
    }
    params.for_each(|(value, &ty)| block.push(value, ty));
    plan.argument_block = Some(call.target.data_layout().structure(None, block.fields, true));
    Ok(())
}

struct Block<'a> {
    call: Call<'a>,
    fields: Vec<Wire>,
    size: u64,
}

impl Block<'_> {
    fn push(&mut self, value: &mut ValuePlan, ty: TypeId) {
        if value.attributes.in_reg || value.passing == Passing::Ignore {
            return;
        }
        let types = self.call.types;
        let by_address = matches!(value.passing, Passing::Sret { .. } | Passing::Byref { .. });
        let (field, size) = if by_address {
            (Wire::POINTER, 4)
        } else {
            (types.memory_type(ty).clone(), types.size(ty))
        };
        *value = Passing::InAlloca { offset: self.size, by_address }.into();
        self.fields.push(field);
        let padding = size.next_multiple_of(4) - size;
        if padding > 0 {
            self.fields.push(Wire::array(padding, Wire::Int(8)));
        }
        self.size = self.size.saturating_add(size + padding);
    }
}
