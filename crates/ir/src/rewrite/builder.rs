//! Writes the instructions that fill and read slots, with opaque or typed pointers.

use std::borrow::Cow;
use std::fmt::Arguments;
use std::sync::Arc;

use super::Job;
use super::editor::{Lines, Purpose};
use super::names::Names;
use crate::passing::{Moved, Route};
use crate::shapes::{Leaf, Shape};
use crate::syntax::{Ty, Type};

/// A zero constant of more bytes than this is stored with `memset`.
const MAX_STORED_ZEROS: u64 = 64;

/// Memory that holds a value, or will.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub pointer: Arc<str>,
    pub pointer_type: Ty,
    pub size: u64,
    pub align: u64,
}

impl Place {
    fn align_at(&self, offset: u64) -> u64 {
        1 << (self.align | offset).trailing_zeros()
    }
}

/// How a first-class value is put into memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spill {
    Plain,
    /// Member by member, each with its poison made harmless, and leaving the padding as it is.
    Frozen,
}

pub(super) struct Builder<'j, 'a> {
    pub job: &'j mut Job<'a>,
    pub names: Names<'j>,
    pub allocas: Lines,
    pub lines: Lines,
    /// What the next instructions are for.
    pub purpose: Purpose,
    /// What their names start with.
    pub stem: Cow<'j, str>,
    /// `, !dbg !0`, or nothing.
    pub location: &'a str,
}

impl Builder<'_, '_> {
    pub fn fresh(&mut self, suffix: &str) -> String {
        self.names.fresh(&self.stem, suffix)
    }

    pub fn emit(&mut self, instruction: Arguments) {
        self.lines.push(self.purpose, format_args!("{instruction}{}", self.location));
    }

    /// Emits an instruction under a new name, which it returns.
    pub fn define(&mut self, suffix: &str, instruction: Arguments) -> String {
        let name = self.fresh(suffix);
        self.emit(format_args!("{name} = {instruction}"));
        name
    }

    fn text(&mut self, ty: Ty) -> Arc<str> {
        self.job.shapes.text(ty)
    }

    /// A slot in the entry block, as large and as aligned as both the value and its route.
    pub fn slot(&mut self, suffix: &str, moved: &Moved) -> Place {
        let size = moved.size.max(moved.value.size);
        let ty = match (&moved.route, moved.pieces()) {
            _ if moved.value.size == size => moved.value.ty,
            (Route::Pointer { pointee }, _) => *pointee,
            (_, [piece]) if piece.shape.size == size => piece.shape.ty,
            _ => self.job.shapes.bytes(size),
        };
        self.alloca(suffix, ty, size, moved.align.max(moved.value.align))
    }

    pub fn alloca(&mut self, suffix: &str, ty: Ty, size: u64, align: u64) -> Place {
        let (name, text) = (self.fresh(suffix), self.text(ty));
        self.allocas.push(self.purpose, format_args!("{name} = alloca {text}, align {align}"));
        Place { pointer: name.into(), pointer_type: self.job.pointer_to(ty, 0), size, align }
    }

    /// A pointer to the `pointee` at `offset`, and the pointer's type.
    pub fn address(&mut self, place: &Place, offset: u64, pointee: Ty) -> (Arc<str>, Arc<str>) {
        let space = self.job.shapes.types.address_space(place.pointer_type);
        let (mut pointer, mut ty) = (place.pointer.clone(), place.pointer_type);
        if offset != 0 {
            let byte = self.job.shapes.int(8);
            let (text, base) = self.address(place, 0, byte);
            let step = format_args!("getelementptr inbounds i8, {text} {base}, i64 {offset}");
            pointer = self.define(&format!(".at{offset}"), step).into();
            ty = self.job.pointer_to(byte, space);
        }
        let wanted = self.job.pointer_to(pointee, space);
        let wanted_text = self.text(wanted);
        if self.job.dialect.has_typed_pointers && ty != wanted {
            let text = self.text(ty);
            let cast = format_args!("bitcast {text} {pointer} to {wanted_text}");
            pointer = self.define(".cast", cast).into();
        }
        (wanted_text, pointer)
    }

    /// Stores a value. An integer such as `i1` is widened first: LangRef leaves its other bits
    /// unspecified, and C does not.
    pub fn store(&mut self, place: &Place, offset: u64, ty: Ty, value: &str) {
        let (mut text, mut value) = (self.text(ty), Cow::Borrowed(value));
        let stored = self.job.shapes.whole_bytes(ty);
        if stored != ty {
            let wide = self.text(stored);
            value = self.define(".wide", format_args!("zext {text} {value} to {wide}")).into();
            text = wide;
        }
        let ((pointer_type, pointer), align) =
            (self.address(place, offset, stored), place.align_at(offset));
        self.emit(format_args!("store {text} {value}, {pointer_type} {pointer}, align {align}"));
    }

    /// The inverse of `store`.
    pub fn load(&mut self, name: &str, place: &Place, offset: u64, ty: Ty) {
        let stored = self.job.shapes.whole_bytes(ty);
        let ((pointer_type, pointer), align) =
            (self.address(place, offset, stored), place.align_at(offset));
        let stored_text = self.text(stored);
        let load = format_args!("load {stored_text}, {pointer_type} {pointer}, align {align}");
        if stored == ty {
            return self.emit(format_args!("{name} = {load}"));
        }
        let (wide, text) = (self.define(".wide", load), self.text(ty));
        self.emit(format_args!("{name} = trunc {stored_text} {wide} to {text}"));
    }

    pub fn spill(&mut self, place: &Place, shape: Shape, value: &str, how: Spill) {
        if value == "zeroinitializer" && shape.size > MAX_STORED_ZEROS {
            return self.clear(place, shape.store_size);
        }
        // An unwritten slot is undef, which does not spread as poison does.
        if matches!(value, "undef" | "poison") {
            return;
        }
        let freezes = how == Spill::Frozen && (value.starts_with('%') || value.contains("poison"));
        // The optimiser sees through a frozen member, but not through a frozen aggregate.
        if !(shape.is_separable() && (shape.has_odd_int || freezes)) {
            return self.store_frozen(place, 0, shape.ty, value, freezes);
        }
        let text = self.text(shape.ty);
        for Leaf { path, offset, shape } in self.job.shapes.leaves(shape) {
            let member = self.define(".member", format_args!("extractvalue {text} {value}{path}"));
            self.store_frozen(place, offset, shape.ty, &member, freezes);
        }
    }

    fn store_frozen(&mut self, place: &Place, offset: u64, ty: Ty, value: &str, freezes: bool) {
        let text = self.text(ty);
        let frozen = freezes.then(|| self.define(".frozen", format_args!("freeze {text} {value}")));
        self.store(place, offset, ty, frozen.as_deref().unwrap_or(value));
    }

    /// The inverse of `spill`.
    pub fn reload(&mut self, name: &str, place: &Place, shape: Shape) {
        if !(shape.is_separable() && shape.has_odd_int) {
            return self.load(name, place, 0, shape.ty);
        }
        let (text, leaves) = (self.text(shape.ty), self.job.shapes.leaves(shape));
        let mut partial = "undef".to_owned();
        for (index, Leaf { path, offset, shape }) in leaves.iter().enumerate() {
            let (member, member_type) = (self.fresh(".member"), self.text(shape.ty));
            self.load(&member, place, *offset, shape.ty);
            let next =
                if index + 1 == leaves.len() { name.to_owned() } else { self.fresh(".part") };
            self.emit(format_args!(
                "{next} = insertvalue {text} {partial}, {member_type} {member}{path}"
            ));
            partial = next;
        }
    }

    pub fn copy(&mut self, to: &Place, from: &Place, size: u64) {
        let byte = self.job.shapes.int(8);
        let (to_type, to_pointer) = self.address(to, 0, byte);
        let (from_type, from_pointer) = self.address(from, 0, byte);
        let name = self.intrinsic("memcpy", &[to, from], &[&to_type, &from_type]);
        self.emit(format_args!(
            "call void @{name}({to_type} align {} {to_pointer}, {from_type} align {} \
             {from_pointer}, i64 {size}, i1 false)",
            to.align, from.align
        ));
    }

    fn clear(&mut self, place: &Place, size: u64) {
        let byte = self.job.shapes.int(8);
        let ((ty, pointer), align) = (self.address(place, 0, byte), place.align);
        let name = self.intrinsic("memset", &[place], &[&ty, "i8"]);
        self.emit(format_args!(
            "call void @{name}({ty} align {align} {pointer}, i8 0, i64 {size}, i1 false)"
        ));
    }

    /// The name of a memory intrinsic for these pointers. It will be declared.
    fn intrinsic(&mut self, operation: &str, places: &[&Place], params: &[&str; 2]) -> String {
        let mut name = ["llvm.", operation].concat();
        for place in places {
            match *self.job.shapes.types.get(place.pointer_type) {
                Type::Pointer { address_space: 0, .. } => name.push_str(".p0"),
                Type::Pointer { address_space, .. } => name.push_str(&format!(".p{address_space}")),
                _ => {}
            }
            name.push_str(if self.job.dialect.has_typed_pointers { "i8" } else { "" });
        }
        name.push_str(".i64");
        if !self.job.intrinsics.iter().any(|(known, _)| *known == name) {
            let declaration = format!("declare void @{name}({}, i64, i1)", params.join(", "));
            self.job.intrinsics.push((name.clone(), declaration));
        }
        name
    }
}
