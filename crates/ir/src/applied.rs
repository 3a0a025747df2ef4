//! Turns a [`Lowering`] back into a [`Plan`], so that a plan from a file can be placed in registers.

use eightbyte_abi::{self as abi, Convention, Plan, ValuePlan, Wire};
use eightbyte_report::SlotKind;

use crate::passing::{Lowering, Moved, Passing};
use crate::shapes::Shapes;
use crate::syntax::Ty;
use crate::vocabulary::Value;

/// `written` is the function's signature in the text. There is no plan where a promotion or an
/// argument block changes what the values are, or where the convention is not one of C's.
pub(crate) fn applied_plan(
    shapes: &mut Shapes,
    lowering: &Lowering,
    values: &[Value],
    written: &abi::WireSignature,
) -> Option<Plan> {
    let wires = std::iter::once(written.result.as_ref()).chain(written.params.iter().map(Some));
    let mut plans = Vec::with_capacity(values.len());
    for (index, ((passing, value), wire)) in lowering.values().zip(values).zip(wires).enumerate() {
        let (new, old) = (lowering.extras(index), value.attributes.on_wire());
        let attributes = abi::Attributes {
            in_reg: new.attributes.in_reg || (old.in_reg && !passing.is_indirect()),
            align_stack: new.attributes.align_stack.or(old.align_stack),
            ..new.attributes
        };
        let passing = match (passing, wire) {
            (Passing::Promoted(_), _) => return None,
            (Passing::Ignore, _) | (_, None) => abi::Passing::Ignore,
            (Passing::Moved(moved), _) => moved_passing(shapes, moved, passing)?,
            (_, Some(wire)) if wire.role != abi::Role::Plain => {
                crate::planner::role_passing(wire.role.clone())
            }
            _ => {
                let wire = shapes.wire(passing.converted().map_or(value.ty, |(ty, _)| ty)).ok()?;
                match passing.extension().or(value.extension()) {
                    Some(extension) => abi::Passing::Extend { wire, extension },
                    None => abi::Passing::Direct { wire, offset: 0, flatten: false },
                }
            }
        };
        plans.push(ValuePlan { passing, attributes, padding: new.padding });
    }
    let keyword = lowering.convention.as_deref();
    let convention = keyword.map_or(Some(written.convention), Convention::from_keyword)?;
    let (result, variadic) = (plans.remove(0), written.variadic);
    let sret_after_this = lowering.sret_after_this;
    Some(Plan { variadic, convention, sret_after_this, ..Plan::new(result, plans) })
        .filter(|_| lowering.argument_block.is_none())
}

fn moved_passing(shapes: &mut Shapes, moved: &Moved, passing: &Passing) -> Option<abi::Passing> {
    let mut wire = |ty: Ty| shapes.wire(ty).ok();
    if let Some(pointer) = moved.pointer() {
        let (ty, align) = (wire(pointer.pointee)?, moved.align);
        return Some(match moved.kind {
            SlotKind::Sret => abi::Passing::Sret { ty, align },
            SlotKind::Byval => abi::Passing::Byval { ty, align },
            _ => abi::Passing::Byref { ty, align, in_place: moved.is_pinned },
        });
    }
    let parts = moved.pieces().iter().map(|piece| Some((piece.offset, wire(piece.shape.ty)?)));
    let parts: Vec<(u64, Wire)> = parts.collect::<Option<_>>()?;
    let unpadded = wire(moved.returned())?;
    Some(match (moved.kind, passing.extension()) {
        (_, Some(extension)) => abi::Passing::Extend { wire: unpadded, extension },
        (SlotKind::Expansion, _) => abi::Passing::Expand { members: parts },
        _ => abi::Passing::CoerceAndExpand { parts, unpadded },
    })
}
