//! Writes the instructions that fill and read slots, with opaque or typed pointers.

use eightbyte_abi::Symbol;
use eightbyte_report::Span;

use super::Job;
use super::editor::{Lines, Purpose};
use super::text::{Text, text};
use crate::passing::{Moved, Piece};
use crate::shapes::{Leaf, Shape};
use crate::syntax::{Ty, Type};

/// A zero constant of more bytes than this is stored with `memset`.
const MAX_STORED_ZEROS: u64 = 64;

/// Memory that holds a value, or will.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub pointer: Text,
    pub pointer_type: Ty,
    pub size: u64,
    pub align: u64,
}

impl Place {
    fn align_at(&self, offset: u64) -> u64 {
        1 << (self.align | offset).trailing_zeros()
    }
}

/// Poison in one member makes a whole piece poison, and so spreads to the piece's other members.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Poison {
    Harmless,
    ToFreeze,
}

/// A memory intrinsic that new code calls, and that has to be declared.
pub(super) struct Intrinsic {
    pub name: Symbol,
    /// The first two parameters. The second is `i8` for `memset`.
    pub params: [Ty; 2],
}

pub(super) struct Builder<'j, 'a> {
    pub job: &'j mut Job<'a>,
    pub allocas: Lines,
    pub lines: Lines,
    /// What the next instructions are for.
    pub purpose: Purpose,
    /// What their names start with.
    pub stem: Symbol,
    /// `, !dbg !0`, or nothing.
    pub location: Span,
}

impl Builder<'_, '_> {
    pub fn fresh(&mut self, suffix: &'static str, number: Option<u64>) -> Text {
        Text::Local(self.job.scope.fresh(self.stem, suffix, number))
    }

    pub fn emit(&mut self, instruction: &[Text]) {
        self.job.spell(&mut self.lines.text, instruction);
        self.lines.text.push_str(&self.job.text[self.location.range()]);
        self.lines.end_line(self.purpose);
    }

    pub fn label(&mut self, name: Symbol) {
        self.job.spell(&mut self.lines.text, text![Text::Bare(name), ":"]);
        self.lines.end_line(self.purpose);
    }

    /// Emits an instruction under a new name, which it returns.
    pub fn define(&mut self, suffix: &'static str, instruction: &[Text]) -> Text {
        let name = self.fresh(suffix, None);
        self.job.spell(&mut self.lines.text, text![name, " = "]);
        self.emit(instruction);
        name
    }

    /// A slot in the entry block, as large and as aligned as both the value and its route.
    pub fn slot(&mut self, suffix: &'static str, moved: &Moved) -> Place {
        let (size, align) = (moved.size.max(moved.value.size), moved.align.max(moved.value.align));
        let ty = match (&moved.by_type, moved.pointer(), moved.pieces()) {
            (Some(by_type), ..) => by_type.slot,
            _ if moved.value.size == size => moved.value.ty,
            (_, Some(pointer), _) => pointer.pointee,
            (.., [piece]) if piece.shape.size == size => piece.shape.ty,
            _ => self.job.shapes.bytes(size),
        };
        let name = self.fresh(suffix, None);
        self.allocate(name, ty, size, align)
    }

    pub fn allocate(&mut self, pointer: Text, ty: Ty, size: u64, align: u64) -> Place {
        let (space, line) = (self.job.shapes.layout.stack_address_space, &mut self.allocas.text);
        self.job.spell(line, text![pointer, " = alloca ", ty, ", align ", align]);
        if space != 0 {
            self.job.spell(line, text![", addrspace(", u64::from(space), ")"]);
        }
        self.allocas.end_line(self.purpose);
        Place { pointer, pointer_type: self.job.pointer_to(ty, space), size, align }
    }

    /// A member of the aggregate at `start`, by the aggregate's type and the member's indices.
    pub fn member(&mut self, place: &Place, start: u64, of: Ty, leaf: &Leaf) -> Place {
        let (ty, base) = self.address(place, start, of);
        let pointer = self.fresh(".field", None);
        let step = text![pointer, " = getelementptr inbounds ", of, ", ", ty, " ", base, ", i32 0"];
        self.emit_at_path(step, &leaf.path.replace(", ", ", i32 "));
        let is_unknown = self.job.shapes.is_guessed && leaf.offset != 0;
        let space = self.job.shapes.types.address_space(ty);
        Place {
            pointer,
            pointer_type: self.job.pointer_to(leaf.shape.ty, space),
            size: leaf.shape.store_size,
            align: if is_unknown { 1 } else { place.align_at(start + leaf.offset) },
        }
    }

    /// The same as a place and an offset, which needs no instruction where offsets are known.
    fn locate(&mut self, place: &Place, start: u64, of: Ty, leaf: &Leaf) -> (Place, u64) {
        match self.job.shapes.is_guessed {
            true => (self.member(place, start, of, leaf), 0),
            false => (*place, start + leaf.offset),
        }
    }

    /// Where one of a value's pieces lies in its memory.
    pub fn piece(&mut self, place: &Place, moved: &Moved, index: usize) -> (Place, u64) {
        let Piece { offset, shape } = moved.pieces()[index];
        let Some((of, start, paths)) = moved.by_type.as_ref().and_then(|by| by.members.as_ref())
        else {
            return (*place, offset);
        };
        let leaf = Leaf { path: paths[index].clone(), offset: offset - start, shape };
        self.locate(place, *start, *of, &leaf)
    }

    /// The type of a pointer to the `pointee` at `offset`, and the pointer.
    pub fn address(&mut self, place: &Place, offset: u64, pointee: Ty) -> (Ty, Text) {
        let (mut ty, mut pointer) = (place.pointer_type, place.pointer);
        if offset != 0 {
            let base;
            (ty, base) = self.address(place, 0, Ty::BYTE);
            pointer = self.fresh(".at", Some(offset));
            let step = " = getelementptr inbounds i8, ";
            self.emit(text![pointer, step, ty, " ", base, ", i64 ", offset]);
        }
        let wanted = self.job.pointer_to(pointee, self.job.shapes.types.address_space(ty));
        if self.job.dialect.has_typed_pointers && ty != wanted {
            pointer = self.define(".cast", text!["bitcast ", ty, " ", pointer, " to ", wanted]);
        }
        (wanted, pointer)
    }

    /// Stores a value. An integer such as `i1` is widened first: LangRef leaves its other bits
    /// unspecified, and C does not.
    pub fn store(&mut self, place: &Place, offset: u64, shape: Shape, mut value: Text) {
        let stored = self.job.shapes.whole_bytes(shape);
        if stored != shape.ty {
            value = self.define(".wide", text!["zext ", shape.ty, " ", value, " to ", stored]);
        }
        self.store_exactly(place, offset, stored, value);
    }

    pub fn store_exactly(&mut self, place: &Place, offset: u64, ty: Ty, value: Text) {
        let ((to, at), align) = (self.address(place, offset, ty), place.align_at(offset));
        self.emit(text!["store ", ty, " ", value, ", ", to, " ", at, ", align ", align]);
    }

    /// The inverse of `store`.
    fn load(&mut self, name: Text, place: &Place, offset: u64, shape: Shape) {
        let stored = self.job.shapes.whole_bytes(shape);
        let loaded = if stored == shape.ty { name } else { self.fresh(".wide", None) };
        self.load_exactly(loaded, place, offset, stored);
        if stored != shape.ty {
            self.emit(text![name, " = trunc ", stored, " ", loaded, " to ", shape.ty]);
        }
    }

    pub fn load_exactly(&mut self, name: Text, place: &Place, offset: u64, ty: Ty) {
        let ((from, at), align) = (self.address(place, offset, ty), place.align_at(offset));
        self.emit(text![name, " = load ", ty, ", ", from, " ", at, ", align ", align]);
    }

    /// Takes a member out of an aggregate value.
    pub fn extract(&mut self, of: Ty, value: Text, path: &str) -> Text {
        let member = self.fresh(".member", None);
        self.emit_at_path(text![member, " = extractvalue ", of, " ", value], path);
        member
    }

    /// Builds an aggregate value from its members, which `member` makes one at a time.
    pub fn assemble(
        &mut self,
        name: Text,
        of: Ty,
        leaves: &[Leaf],
        member: &mut dyn FnMut(&mut Self, usize) -> Text,
    ) {
        let mut partial = Text::Word("undef");
        for (index, leaf) in leaves.iter().enumerate() {
            let (member, ty) = (member(self, index), leaf.shape.ty);
            let next = if index + 1 == leaves.len() { name } else { self.fresh(".part", None) };
            let insert = text![next, " = insertvalue ", of, " ", partial, ", ", ty, " ", member];
            self.emit_at_path(insert, &leaf.path);
            partial = next;
        }
    }

    /// Puts a first-class value into memory.
    pub fn spill(&mut self, place: &Place, shape: Shape, value: Text, poison: Poison) {
        let freezes = match self.job.constant(value) {
            Some("zeroinitializer") if shape.size > MAX_STORED_ZEROS => {
                return self.clear(place, shape);
            }
            // An unwritten slot is undef, which does not spread as poison does.
            Some("undef" | "poison") => return,
            // A constant expression may overflow.
            Some(constant) => constant.contains("poison") || constant.contains('('),
            None => true,
        } && poison == Poison::ToFreeze;
        let store = |this: &mut Self, place: &Place, offset, shape: Shape, mut value| {
            if freezes {
                value = this.define(".frozen", text!["freeze ", shape.ty, " ", value]);
            }
            this.store(place, offset, shape, value);
        };
        // The optimiser sees through a frozen member, but not through a frozen aggregate.
        if !(shape.is_separable() && (shape.has_odd_int || freezes)) {
            return store(self, place, 0, shape, value);
        }
        for leaf in self.job.shapes.leaves(shape) {
            let member = self.extract(shape.ty, value, &leaf.path);
            let (place, offset) = self.locate(place, 0, shape.ty, &leaf);
            store(self, &place, offset, leaf.shape, member);
        }
    }

    fn emit_at_path(&mut self, instruction: &[Text], path: &str) {
        self.job.spell(&mut self.lines.text, instruction);
        self.lines.text.push_str(path);
        self.emit(&[]);
    }

    /// Takes a first-class value or a piece out of memory.
    pub fn reload(&mut self, name: Text, place: &Place, at: u64, shape: Shape, poison: Poison) {
        let freezes = poison == Poison::ToFreeze;
        if shape.is_separable() && (shape.has_odd_int || freezes) {
            let leaves = self.job.shapes.leaves(shape);
            self.assemble(name, shape.ty, &leaves, &mut |this, index| {
                let member = this.fresh(".member", None);
                let (place, offset) = this.locate(place, at, shape.ty, &leaves[index]);
                this.reload(member, &place, offset, leaves[index].shape, poison);
                member
            });
        } else if freezes && self.can_merge(shape) {
            // Poison stays in its own lane of a vector, and the back end still makes one load.
            let lanes =
                Type::Vector { scalable: false, length: shape.store_size, element: Ty::BYTE };
            let (lanes, bytes) = (self.job.shapes.types.intern(lanes), self.fresh(".bytes", None));
            self.load_exactly(bytes, place, at, lanes);
            let frozen = self.define(".frozen", text!["freeze ", lanes, " ", bytes]);
            self.emit(text![name, " = bitcast ", lanes, " ", frozen, " to ", shape.ty]);
        } else {
            self.load(name, place, at, shape);
        }
    }

    /// Whether a piece is a number that may have the bytes of several members.
    fn can_merge(&self, piece: Shape) -> bool {
        let is_number =
            matches!(self.job.shapes.types.get(piece.ty), Type::Int(_) | Type::Keyword(_));
        is_number && piece.store_size > 1 && !piece.has_odd_int
    }

    pub fn copy(&mut self, to: &Place, from: &Place, value: Shape) {
        let (to_type, to_pointer) = self.address(to, 0, Ty::BYTE);
        let (ty, pointer) = self.address(from, 0, Ty::BYTE);
        self.start_transfer([to_type, ty], to.align, to_pointer);
        self.job.spell(&mut self.lines.text, text![ty, " align ", from.align, " ", pointer]);
        self.end_transfer(value);
    }

    fn clear(&mut self, place: &Place, value: Shape) {
        let (ty, pointer) = self.address(place, 0, Ty::BYTE);
        self.start_transfer([ty, Ty::BYTE], place.align, pointer);
        self.lines.text.push_str("i8 0");
        self.end_transfer(value);
    }

    /// With no data layout, a type's size is where the second of an array of them would start.
    fn end_transfer(&mut self, value: Shape) {
        if !self.job.shapes.is_guessed {
            return self.emit(text![", i64 ", value.store_size, ", i1 false)"]);
        }
        let (ty, pointer) = (value.ty, self.job.pointer_to(value.ty, 0));
        let size = text![", i64 ptrtoint (", pointer, " getelementptr (", ty, ", ", pointer];
        self.job.spell(&mut self.lines.text, size);
        self.emit(text![" null, i32 1) to i64), i1 false)"]);
    }

    /// Writes a call of `memcpy` or `memset` as far as its second argument.
    fn start_transfer(&mut self, params: [Ty; 2], align: u64, to: Text) {
        let known = self.job.intrinsic_names.get(&params).copied();
        let name = known.unwrap_or_else(|| self.job.add_intrinsic(params));
        let (name, ty) = (Text::Bare(name), params[0]);
        let call = text!["call void @", name, "(", ty, " align ", align, " ", to, ", "];
        self.job.spell(&mut self.lines.text, call);
    }
}

impl Job<'_> {
    fn add_intrinsic(&mut self, params: [Ty; 2]) -> Symbol {
        let (operation, pointers) =
            if params[1] == Ty::BYTE { ("memset", &params[..1]) } else { ("memcpy", &params[..]) };
        let pointee = if self.dialect.has_typed_pointers { "i8" } else { "" };
        let mut name = format!("llvm.{operation}");
        for &pointer in pointers {
            name += &format!(".p{}{pointee}", self.shapes.types.address_space(pointer));
        }
        let name = self.scope.intern(&(name + ".i64"));
        self.intrinsics.push(Intrinsic { name, params });
        self.intrinsic_names.insert(params, name);
        name
    }
}
