//! Turns a [`Plan`] into a [`Lowering`]: what has to change, given what is written.
//!
//! Each mode is one method, in the module's own types, so that plans from a file use them too.

use eightbyte_abi::{self as abi, Convention, Extension, MAX_SIZE, Plan, Wire};
use eightbyte_report::{Diagnostic, SlotKind};

use crate::dialect::Dialect;
use crate::passing::{
    ByType, Extras, Lowering, Moved, Passing, Piece, Pointer, Route, Spelling, Widened,
};
use crate::shapes::{Shape, Shapes, Unsized};
use crate::slot_at;
use crate::syntax::{Ty, Type};
use crate::vocabulary::Value;

/// The most members that a value is taken apart into on a plan's request.
const MAX_MEMBERS: u64 = 1024;

/// By type: how it last travelled as a result, as a `byval` parameter and as any other.
pub(crate) type Translations = Vec<[Option<Box<(abi::Passing, Passing)>>; 3]>;

pub(crate) struct Translator<'a> {
    pub shapes: &'a mut Shapes,
    pub known: &'a mut Translations,
    pub dialect: Dialect,
    /// Whether the plan's extensions beat those in the text.
    pub overrides: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Position {
    Result,
    Param,
}

impl Position {
    pub fn of(value: usize) -> Self {
        if value == 0 { Self::Result } else { Self::Param }
    }
}

pub(crate) type Translated = Result<Passing, Unsized>;

impl Translator<'_> {
    /// `planned` and `written` are the same values, with the attributes that the plan went by and
    /// with those that stand in the text.
    pub fn lowering(
        &mut self,
        plan: &Plan,
        planned: &[Value],
        written: &[Value],
    ) -> Result<Lowering, Diagnostic> {
        let mut lowering = Lowering::as_written(plan.params.len());
        let plans = std::iter::once(&plan.result).chain(&plan.params);
        for (index, (plan, value)) in plans.zip(written).enumerate() {
            let passing = match planned[index].has_role() || value.has_role() {
                true => Passing::AsWritten,
                false => (self.remembered(&plan.passing, value, Position::of(index)))
                    .map_err(|cause| self.misfit(value, &cause))?,
            };
            let extras = Extras { attributes: plan.attributes, padding: plan.padding };
            self.set(&mut lowering, index, value, passing, extras);
        }
        lowering.convention =
            (plan.convention != Convention::C).then(|| plan.convention.keyword().into());
        lowering.sret_after_this = plan.sret_after_this && lowering.result.is_indirect();
        lowering.argument_block =
            plan.argument_block.as_ref().map(|block| self.intern_by_name(block));
        Ok(lowering)
    }

    fn misfit(&mut self, value: &Value, cause: &str) -> Diagnostic {
        let ty = self.shapes.text(value.ty);
        Diagnostic::error(value.span, format!("the plan does not fit `{ty}`: {cause}"))
    }

    /// Records one value, with those of its extras that the text lacks.
    pub fn set(
        &self,
        lowering: &mut Lowering,
        index: usize,
        value: &Value,
        passing: Passing,
        mut extras: Extras,
    ) {
        let new = &mut extras.attributes;
        new.no_ext &= self.dialect.has_noext();
        if !passing.changes_type() {
            let written = value.attributes.on_wire();
            new.in_reg &= !written.in_reg;
            new.no_ext &= !written.no_ext && value.extension().is_none();
            new.align_stack = new.align_stack.filter(|_| new.align_stack != written.align_stack);
        }
        lowering.set_extras(index, extras);
        match index.checked_sub(1) {
            None => lowering.result = passing,
            Some(param) => lowering.params[param] = passing,
        }
    }

    fn remembered(
        &mut self,
        planned: &abi::Passing,
        value: &Value,
        position: Position,
    ) -> Translated {
        let way = match (planned, position) {
            // Its answer depends on the value's attributes.
            (abi::Passing::Extend { .. }, _) => return self.passing(planned, value, position),
            (_, Position::Result) => 0,
            (abi::Passing::Byval { .. }, _) => 1,
            _ => 2,
        };
        match &slot_at(self.known, value.ty.index())[way] {
            Some(known) if known.0 == *planned => Ok(known.1.clone()),
            _ => {
                let passing = self.passing(planned, value, position)?;
                self.known[value.ty.index()][way] =
                    Some(Box::new((planned.clone(), passing.clone())));
                Ok(passing)
            }
        }
    }

    fn passing(&mut self, passing: &abi::Passing, value: &Value, position: Position) -> Translated {
        use abi::Passing::*;
        if value.ty == Ty::VOID {
            let is_nothing = *passing == Ignore;
            return is_nothing.then_some(Passing::AsWritten).ok_or("there is no value".into());
        }
        let (own, shape) = (self.shapes.wire(value.ty)?, self.shapes.shape(value.ty)?);
        let is_pointer = |wire: &Wire| matches!(wire, Wire::Pointer { .. });
        let mut type_of = |wire: &Wire| match *wire == own || is_pointer(wire) && is_pointer(&own) {
            true => value.ty,
            false => self.intern(wire),
        };
        match passing {
            Ignore => Ok(Passing::Ignore),
            InAlloca { .. } => self.in_argument_block(shape, position),
            Extend { wire, extension } => {
                let ty = type_of(wire);
                self.extend(value, ty, *extension)
            }
            &Direct { ref wire, offset, flatten } => {
                let ty = type_of(wire);
                match flatten && position == Position::Param {
                    true => self.flatten(shape, ty, offset),
                    false => self.coerce(shape, ty, offset),
                }
            }
            Expand { members } => {
                let members = self.interned(members);
                self.in_parts(SlotKind::Expansion, shape, &members)
            }
            CoerceAndExpand { parts, unpadded } => {
                let (ty, parts) = (type_of(unpadded), self.interned(parts));
                match position {
                    Position::Param => self.in_parts(SlotKind::Coercion, shape, &parts),
                    Position::Result => self.bundled(shape, &parts, ty),
                }
            }
            Sret { ty, align } => self.in_memory(SlotKind::Sret, shape, ty, *align),
            Byval { ty, align } => self.in_memory(SlotKind::Byval, shape, ty, *align),
            // The front end passes the object's address itself.
            Byref { in_place: true, .. } if is_pointer(&own) => Ok(Passing::AsWritten),
            &Byref { ref ty, align, in_place } => {
                let passing = self.in_memory(SlotKind::Byref, shape, ty, align)?;
                Ok(if in_place { passing.pinned() } else { passing })
            }
        }
    }

    pub fn intern(&mut self, wire: &Wire) -> Ty {
        self.shapes.intern(wire, self.dialect.has_typed_pointers.then_some(Ty::BYTE))
    }

    /// The same, but a struct that the module has keeps its name, and so stays short.
    pub fn intern_by_name(&mut self, wire: &Wire) -> Ty {
        let ty = match wire {
            _ if let Some(named) = self.shapes.namesake(wire) => return named,
            &Wire::Array(length, ref element) => {
                Type::Array { length, element: self.intern_by_name(element) }
            }
            Wire::Struct(body) => {
                let fields = body.fields.iter().map(|field| self.intern_by_name(field)).collect();
                Type::Struct { packed: body.packed, fields }
            }
            _ => return self.intern(wire),
        };
        self.shapes.types.intern(ty)
    }

    fn interned(&mut self, parts: &[(u64, Wire)]) -> Vec<(u64, Ty)> {
        parts.iter().map(|(offset, wire)| (*offset, self.intern(wire))).collect()
    }

    /// With no `sret` to tell the back end, a result's address is handed back in so many words.
    pub fn in_argument_block(&mut self, value: Shape, position: Position) -> Translated {
        let address = self.intern(&Wire::POINTER);
        match position {
            Position::Result => self.in_parts(SlotKind::Sret, value, &[(0, address)]),
            Position::Param => Ok(Passing::Ignore),
        }
    }

    pub fn extend(&mut self, value: &Value, ty: Ty, extension: Extension) -> Translated {
        if ty == value.ty {
            return Ok(match value.extension() {
                Some(written) if written == extension || !self.overrides => Passing::AsWritten,
                _ => Passing::Extend(extension),
            });
        }
        let (own, wire) = (self.shapes.shape(value.ty)?, self.shapes.shape(ty)?);
        if self.shapes.is_int(value.ty) && own.size < wire.size {
            let extension = Some(extension);
            return Ok(Passing::Widened(Widened { narrow: value.ty, wide: ty, extension }));
        }
        let pieces = vec![Piece { offset: 0, shape: self.as_c_stores(wire) }];
        let route = Route::Pieces { pieces, extension: Some(extension), bundle: None };
        self.in_pieces(SlotKind::Coercion, own, route, None)
    }

    /// C fills all the bytes of an integer such as `i65`, and LLVM the first. With the high end
    /// first, those differ.
    fn as_c_stores(&self, shape: Shape) -> Shape {
        match self.shapes.layout.big_endian && self.shapes.is_int(shape.ty) {
            true if shape.store_size < shape.size => {
                Shape { store_size: shape.size, has_odd_int: true, ..shape }
            }
            _ => shape,
        }
    }

    /// The bytes from `offset` on, as one value.
    pub fn coerce(&mut self, value: Shape, ty: Ty, offset: u64) -> Translated {
        match (ty == value.ty, offset) {
            (true, 0) => Ok(Passing::AsWritten),
            _ => self.in_parts(SlotKind::Coercion, value, &[(offset, ty)]),
        }
    }

    /// The same, but each field of a struct is a value of its own.
    pub fn flatten(&mut self, value: Shape, ty: Ty, offset: u64) -> Translated {
        let Some(fields) = self.fields(ty, offset)? else { return self.coerce(value, ty, offset) };
        let paths = || (0..fields.len()).map(|index| format!(", {index}")).collect();
        let members = self.shapes.is_guessed.then(|| (ty, offset, paths()));
        let route = self.route(&fields, None)?;
        self.in_pieces(SlotKind::Coercion, value, route, members)
    }

    /// The fields of a struct that lies at `offset`.
    fn fields(&mut self, ty: Ty, offset: u64) -> Result<Option<Vec<(u64, Ty)>>, Unsized> {
        let (Wire::Struct(body), Type::Struct { fields, .. }) =
            (self.shapes.wire(ty)?, self.shapes.types.body(ty))
        else {
            return Ok(None);
        };
        let offsets = body.offsets.iter().map(|at| at.saturating_add(offset));
        Ok(Some(offsets.zip(fields.iter().copied()).collect()))
    }

    /// Each scalar in an aggregate is a value of its own.
    pub fn expand(&mut self, value: Shape) -> Translated {
        self.check_separable(value)?;
        let leaves = self.shapes.leaves(value).into_iter();
        let (parts, paths): (Vec<_>, _) =
            leaves.map(|leaf| ((leaf.offset, leaf.shape.ty), leaf.path)).unzip();
        let route = self.route(&parts, None)?;
        self.in_pieces(SlotKind::Expansion, value, route, Some((value.ty, 0, paths)))
    }

    pub fn check_separable(&mut self, value: Shape) -> Result<(), Unsized> {
        let cause = match value {
            Shape { is_aggregate: false, .. } => "is not a struct or an array".to_owned(),
            _ if value.leaves > MAX_MEMBERS => format!("has more than {MAX_MEMBERS} members"),
            _ => return Ok(()),
        };
        Err(format!("`{}` {cause}", self.shapes.text(value.ty)).into())
    }

    /// The bytes at each offset, as a value of its own.
    pub fn in_parts(&mut self, kind: SlotKind, value: Shape, parts: &[(u64, Ty)]) -> Translated {
        let route = self.route(parts, None)?;
        self.in_pieces(kind, value, route, None)
    }

    /// The same for a result, whose parts are returned together as `unpadded`.
    pub fn bundled(&mut self, value: Shape, parts: &[(u64, Ty)], unpadded: Ty) -> Translated {
        let start = parts.first().map_or(0, |part| part.0);
        let is_as_laid_out = !self.shapes.is_guessed || unpadded == value.ty;
        if parts.len() == 1
            || is_as_laid_out && self.fields(unpadded, start)?.as_deref() == Some(parts)
        {
            return self.coerce(value, unpadded, start);
        }
        let route = self.route(parts, Some(unpadded))?;
        self.in_pieces(SlotKind::Coercion, value, route, None)
    }

    fn route(&mut self, parts: &[(u64, Ty)], bundle: Option<Ty>) -> Result<Route, Unsized> {
        if parts.len() as u64 > MAX_MEMBERS {
            return Err(format!("it would travel in more than {MAX_MEMBERS} parts").into());
        }
        let piece = |&(offset, ty)| Ok(Piece { offset, shape: self.shapes.shape(ty)? });
        let pieces = parts.iter().map(piece).collect::<Result<_, Unsized>>()?;
        Ok(Route::Pieces { pieces, extension: None, bundle })
    }

    fn in_pieces(
        &mut self,
        kind: SlotKind,
        value: Shape,
        route: Route,
        members: Option<(Ty, u64, Vec<String>)>,
    ) -> Translated {
        let mut moved = self.moved(kind, value, route, 0, value.align);
        let pieces = moved.pieces();
        let ends = pieces.iter().map(|piece| piece.offset.saturating_add(piece.shape.store_size));
        let Some(size) = ends.max() else { return Ok(Passing::Ignore) };
        if size > MAX_SIZE {
            return Err("an offset is too large".into());
        }
        let align = pieces.iter().map(|piece| piece.shape.align).fold(value.align, u64::max);
        let merges = kind == SlotKind::Coercion && self.merges_members(value, pieces);
        if self.shapes.is_guessed {
            let slot = match &members {
                Some((_, _, _)) if kind == SlotKind::Expansion => value.ty,
                &Some((ty, offset, _)) => self.holder(value, offset, &[ty]),
                None => {
                    let types: Vec<_> = pieces.iter().map(|piece| piece.shape.ty).collect();
                    self.holder(value, pieces.iter().map(|p| p.offset).fold(0, u64::max), &types)
                }
            };
            moved.by_type = Some(Box::new(ByType { slot, members }));
        }
        Ok(Passing::Moved(Moved { size, align, merges_members: merges, ..moved }.into()))
    }

    fn moved(&self, kind: SlotKind, value: Shape, route: Route, size: u64, align: u64) -> Moved {
        let (value, is_pinned, merges_members) = (self.as_c_stores(value), false, false);
        Moved { kind, value, route, size, align, is_pinned, merges_members, by_type: None }
    }

    /// An array of integers may have as many lanes as the value, and still cut it elsewhere.
    fn merges_members(&self, value: Shape, pieces: &[Piece]) -> bool {
        let carried: u64 = pieces.iter().map(|piece| piece.shape.lanes).sum();
        let is_recut = |Piece { shape, .. }: &Piece| {
            let is_narrower = |size: u64| size * shape.lanes < shape.size;
            matches!(self.shapes.types.get(shape.ty), Type::Array { .. })
                && (!value.is_separable()
                    || self.shapes.leaves(value).iter().any(|leaf| is_narrower(leaf.shape.size)))
        };
        value.lanes > carried || (value.lanes > 1 && pieces.iter().any(is_recut))
    }

    /// A struct of the value, `offset` bytes and these types: no smaller than any of them there.
    fn holder(&mut self, value: Shape, offset: u64, types: &[Ty]) -> Ty {
        let gap = (offset > 0).then(|| self.shapes.bytes(offset));
        let fields = [value.ty].into_iter().chain(gap).chain(types.iter().copied()).collect();
        self.shapes.types.intern(Type::Struct { packed: false, fields })
    }

    fn in_memory(&mut self, kind: SlotKind, value: Shape, ty: &Wire, align: u64) -> Translated {
        // A matrix is a vector as a value, and an array in memory.
        let pointee = match ty.is_aggregate() && (value.is_aggregate || !is_flat_array(ty)) {
            true => self.sized(value, self.shapes.layout.size(ty)),
            false => self.intern(ty),
        };
        self.by_pointer(kind, value, self.pointer(pointee), align)
    }

    /// The type of memory that holds an aggregate and has this size.
    pub fn sized(&mut self, value: Shape, size: u64) -> Ty {
        if value.is_aggregate && value.size == size { value.ty } else { self.shapes.bytes(size) }
    }

    pub fn pointer(&self, pointee: Ty) -> Pointer {
        let address_space = self.shapes.layout.stack_address_space;
        Pointer { pointee, address_space, spelling: Spelling::AsClang }
    }

    pub fn by_pointer(
        &mut self,
        kind: SlotKind,
        value: Shape,
        pointer: Pointer,
        align: u64,
    ) -> Translated {
        let size = self.shapes.shape(pointer.pointee)?.size;
        if size < value.store_size {
            let needed = value.store_size;
            return Err(format!("its memory has {size} bytes, and the value {needed}").into());
        }
        let mut moved = self.moved(kind, value, Route::Pointer(pointer), size, align);
        if self.shapes.is_guessed {
            let is_own = pointer.pointee == value.ty;
            let slot = if is_own { value.ty } else { self.holder(value, 0, &[pointer.pointee]) };
            moved.by_type = Some(Box::new(ByType { slot, members: None }));
        }
        Ok(Passing::Moved(moved.into()))
    }
}

pub(crate) fn is_flat_array(ty: &Wire) -> bool {
    matches!(ty, Wire::Array(_, element) if !element.is_aggregate())
}
