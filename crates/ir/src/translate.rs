//! Turns a [`Plan`] into a [`Lowering`]: what has to change, given what is written.

use eightbyte_abi::{self as abi, Extension, MAX_SIZE, Plan, Wire};
use eightbyte_report::{Diagnostic, SlotKind};

use crate::dialect::Dialect;
use crate::function::Value;
use crate::passing::{Lowering, Moved, Passing, Piece, Route};
use crate::shapes::{Shape, Shapes, Unsized};
use crate::syntax::Ty;

pub(crate) struct Translator<'a> {
    pub shapes: &'a mut Shapes,
    pub dialect: Dialect,
    /// Whether the plan's extensions beat those in the text.
    pub overrides: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Result,
    Param,
}

impl Translator<'_> {
    /// `planned` and `written` are the same values, with the attributes that the plan went by and
    /// with those that stand in the text.
    pub fn lowering(
        &mut self,
        plan: &Plan,
        planned: &[Value],
        written: &[Value],
    ) -> Result<Lowering, Diagnostic> {
        let passings = std::iter::once(&plan.result).chain(&plan.params);
        let mut params = Vec::with_capacity(written.len());
        for ((passing, planned), value) in passings.zip(planned).zip(written) {
            let position = if params.is_empty() { Position::Result } else { Position::Param };
            params.push(if planned.has_role() || value.has_role() {
                Passing::AsWritten
            } else {
                self.passing(passing, value, position).map_err(|cause| {
                    let ty = self.shapes.text(value.ty);
                    Diagnostic::error(value.span, format!("the plan does not fit `{ty}`: {cause}"))
                })?
            });
        }
        Ok(Lowering { result: params.remove(0), params })
    }

    fn passing(
        &mut self,
        plan: &abi::ValuePlan,
        value: &Value,
        position: Position,
    ) -> Result<Passing, Unsized> {
        use abi::Passing::*;
        let passing = &plan.passing;
        if value.ty == Ty::VOID {
            return if *passing == Ignore {
                Ok(Passing::AsWritten)
            } else {
                Err("there is no value".into())
            };
        }
        let (own, shape) = (self.shapes.wire(value.ty)?, self.shapes.shape(value.ty)?);
        let is_pointer = |wire: &Wire| matches!(wire, Wire::Pointer { .. });
        let is_param = position == Position::Param;
        match passing {
            Ignore => Ok(Passing::Ignore),
            Extend { wire, extension } if *wire == own => Ok(self.extended(value, *extension)),
            Extend { wire, extension } => {
                self.in_pieces(SlotKind::Coercion, shape, vec![(0, wire.clone())], Some(*extension))
            }
            Direct { wire: Wire::Struct(_), flatten: true, .. } if is_param => {
                let pieces = plan.wire_params().map(|(offset, param)| (offset, param.ty));
                self.in_pieces(SlotKind::Coercion, shape, pieces.collect(), None)
            }
            Direct { wire, offset: 0, .. }
                if *wire == own || (is_pointer(wire) && is_pointer(&own)) =>
            {
                Ok(Passing::AsWritten)
            }
            Direct { wire, offset, .. } => {
                self.in_pieces(SlotKind::Coercion, shape, vec![(*offset, wire.clone())], None)
            }
            Expand { members } if is_param => {
                self.in_pieces(SlotKind::Expansion, shape, members.clone(), None)
            }
            Sret { ty, align } if !is_param => {
                self.by_pointer(SlotKind::Sret, shape, ty, *align, false)
            }
            Byval { ty, align } if is_param => {
                self.by_pointer(SlotKind::Byval, shape, ty, *align, false)
            }
            // The front end passes the object's address itself.
            Byref { in_place: true, .. } if is_pointer(&own) => Ok(Passing::AsWritten),
            Byref { ty, align, in_place } if is_param => {
                self.by_pointer(SlotKind::Byref, shape, ty, *align, *in_place)
            }
            CoerceAndExpand { .. } | InAlloca { .. } => Err("the mode is not applied".into()),
            Sret { .. } => Err("only a result can be sret".into()),
            Expand { .. } | Byval { .. } | Byref { .. } => {
                Err("a result cannot be expand, byval or byref".into())
            }
        }
    }

    fn extended(&self, value: &Value, extension: Extension) -> Passing {
        match value.extension() {
            Some(written) if written == extension || !self.overrides => Passing::AsWritten,
            _ => Passing::Extend(extension),
        }
    }

    fn intern(&mut self, wire: &Wire) -> Result<Shape, Unsized> {
        let ty = self.shapes.intern(wire, self.dialect.has_typed_pointers.then_some(Ty::BYTE));
        self.shapes.shape(ty)
    }

    fn in_pieces(
        &mut self,
        kind: SlotKind,
        value: Shape,
        wires: Vec<(u64, Wire)>,
        extension: Option<Extension>,
    ) -> Result<Passing, Unsized> {
        let (mut pieces, mut size, mut align) = (Vec::new(), 0, value.align);
        for (offset, wire) in wires {
            let shape = self.intern(&wire)?;
            size = size.max(offset.saturating_add(shape.store_size));
            align = align.max(shape.align);
            pieces.push(Piece { offset, shape });
        }
        if size > MAX_SIZE {
            return Err("an offset is too large".into());
        }
        if pieces.is_empty() {
            return Ok(Passing::Ignore);
        }
        let route = Route::Pieces { pieces, extension };
        Ok(Passing::Moved(Moved { kind, value, route, size, align, is_pinned: false }))
    }

    fn by_pointer(
        &mut self,
        kind: SlotKind,
        value: Shape,
        ty: &Wire,
        align: u64,
        is_pinned: bool,
    ) -> Result<Passing, Unsized> {
        let size = self.shapes.layout.size(ty);
        if size < value.store_size || !align.is_power_of_two() {
            return Err("its memory is too small, or the alignment is no power of two".into());
        }
        let pointee = match ty {
            _ if value.is_aggregate && value.size == size => value.ty,
            Wire::Struct(_) | Wire::Array(..) => self.shapes.bytes(size),
            _ => self.intern(ty)?.ty,
        };
        Ok(Passing::Moved(Moved {
            kind,
            value,
            route: Route::Pointer { pointee },
            size,
            align,
            is_pinned,
        }))
    }
}
