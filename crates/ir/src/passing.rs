//! A plan in the module's own types: all that the rewriter is told about a convention.

use std::borrow::Cow;
use std::rc::Rc;

use eightbyte_abi::{Attributes, Extension};
use eightbyte_report::SlotKind;

use crate::shapes::Shape;
use crate::syntax::Ty;

/// One wire value, which carries the bytes from `offset` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub offset: u64,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub pointee: Ty,
    pub address_space: u32,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    AsClang,
    /// An sret pointer whose one promise is `noalias`, at calls too.
    OnlyNoAlias,
    /// `byref(T)`, where clang has a plain pointer.
    Byref,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// By value, in other types. A result has one piece, or else `bundle` is the struct of them all.
    Pieces {
        pieces: Vec<Piece>,
        extension: Option<Extension>,
        bundle: Option<Ty>,
    },
    Pointer(Pointer),
}

/// How a value's memory is reached where the module has no data layout, and so no sizes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ByType {
    /// It is large enough for the value and for its route, whatever the sizes are.
    pub slot: Ty,
    /// If the pieces are members of one aggregate: its type, its offset and the indices of each.
    pub members: Option<(Ty, u64, Vec<String>)>,
}

/// A value that does not travel in the type that the module gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Moved {
    pub kind: SlotKind,
    pub value: Shape,
    pub route: Route,
    /// The bytes that the route reads or writes, which may be more than the value has.
    pub size: u64,
    /// The alignment of memory made for it.
    pub align: u64,
    /// It is a class that must be built where it is passed, and never byte-copied.
    pub is_pinned: bool,
    /// One piece carries several members, so that poison in one would spread to the rest.
    pub merges_members: bool,
    pub by_type: Option<Box<ByType>>,
}

impl Moved {
    pub fn pieces(&self) -> &[Piece] {
        match &self.route {
            Route::Pieces { pieces, .. } => pieces,
            Route::Pointer(_) => &[],
        }
    }

    pub fn pointer(&self) -> Option<Pointer> {
        match self.route {
            Route::Pointer(pointer) => Some(pointer),
            Route::Pieces { .. } => None,
        }
    }

    pub fn is_indirect(&self) -> bool {
        matches!(self.route, Route::Pointer(_))
    }

    pub fn bundle(&self) -> Option<Ty> {
        match self.route {
            Route::Pieces { bundle, .. } => bundle,
            Route::Pointer(_) => None,
        }
    }

    /// What a function returns when this is its result.
    pub fn returned(&self) -> Ty {
        self.bundle().or(self.pieces().first().map(|piece| piece.shape.ty)).unwrap_or(Ty::VOID)
    }

    /// Whether the route stays inside memory that holds the value and has `size` bytes.
    pub fn fits_in(&self, size: u64) -> bool {
        self.by_type.as_ref().map_or(self.size <= size, |by_type| by_type.slot == self.value.ty)
    }

    /// The alignment of a load or a store of the value that states none.
    pub fn unstated_align(&self) -> u64 {
        if self.by_type.is_some() { 1 } else { self.value.align }
    }

    /// Whether a `noundef` value still is on the wire: a pointer, or pieces with no padding.
    pub fn keeps_noundef(&self) -> bool {
        self.is_indirect() || (self.value.is_dense && self.fits_in(self.value.store_size))
    }
}

/// What a written `sret` or `byval` pointer points to, which now travels as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Promoted {
    pub value: Shape,
    pub pointer_type: Ty,
    pub align: u64,
}

/// An integer, or a vector of them, that travels as a wider one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Widened {
    pub narrow: Ty,
    pub wide: Ty,
    /// With none, zeros are added and the written attributes stay.
    pub extension: Option<Extension>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    AsWritten,
    /// The same type, with an attribute that the text lacks.
    Extend(Extension),
    Ignore,
    /// Shared by the signatures that pass one type alike.
    Moved(Rc<Moved>),
    Widened(Widened),
    /// As a result, it takes the place of the first parameter, which is `Ignore`.
    Promoted(Rc<Promoted>),
}

impl Passing {
    pub fn moved(&self) -> Option<&Moved> {
        match self {
            Self::Moved(moved) => Some(moved),
            _ => None,
        }
    }

    pub fn promoted(&self) -> Option<&Promoted> {
        match self {
            Self::Promoted(promoted) => Some(promoted),
            _ => None,
        }
    }

    /// The one wire type of a value that is converted by instructions, and how it is marked.
    pub fn converted(&self) -> Option<(Ty, SlotKind)> {
        match self {
            Self::Widened(widened) => Some((widened.wide, SlotKind::Extension)),
            Self::Promoted(promoted) => Some((promoted.value.ty, SlotKind::Coercion)),
            _ => None,
        }
    }

    pub fn kind(&self) -> Option<SlotKind> {
        self.moved().map(|moved| moved.kind).or(self.converted().map(|(_, kind)| kind))
    }

    /// The attribute that it gains.
    pub fn extension(&self) -> Option<Extension> {
        match self {
            &Self::Extend(extension) => Some(extension),
            Self::Widened(widened) => widened.extension,
            Self::Moved(moved) if let Route::Pieces { extension, .. } = moved.route => extension,
            _ => None,
        }
    }

    /// The same, for a class that must be built where it is passed.
    pub fn pinned(mut self) -> Self {
        if let Self::Moved(moved) = &mut self {
            Rc::make_mut(moved).is_pinned = true;
        }
        self
    }

    pub fn is_as_written(&self) -> bool {
        matches!(self, Self::AsWritten)
    }

    pub fn is_ignored(&self) -> bool {
        matches!(self, Self::Ignore)
    }

    pub fn pieces(&self) -> &[Piece] {
        self.moved().map_or(&[], Moved::pieces)
    }

    pub fn changes_type(&self) -> bool {
        !matches!(self, Self::AsWritten | Self::Extend(_))
    }

    pub fn is_indirect(&self) -> bool {
        self.moved().is_some_and(Moved::is_indirect)
    }

    /// How many wire parameters a parameter becomes.
    pub fn wire_count(&self) -> usize {
        if self.is_ignored() { 0 } else { self.pieces().len().max(1) }
    }
}

/// What a value's wire values gain, whatever its mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extras {
    pub attributes: Attributes,
    /// An `i32` parameter before it, which only uses up a place.
    pub padding: Option<Attributes>,
}

/// How each value of one function or call travels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lowering {
    pub result: Passing,
    pub params: Vec<Passing>,
    /// For the result and then each parameter. Empty if none has any.
    pub extras: Vec<Extras>,
    /// A keyword that the text lacks.
    pub convention: Option<Cow<'static, str>>,
    pub sret_after_this: bool,
    /// The type of a last, `inalloca` parameter. The values in it are `Ignore`.
    pub argument_block: Option<Ty>,
}

impl Lowering {
    pub fn as_written(params: usize) -> Self {
        Self::new(Passing::AsWritten, vec![Passing::AsWritten; params])
    }

    pub fn new(result: Passing, params: Vec<Passing>) -> Self {
        let (extras, convention, sret_after_this, argument_block) = Default::default();
        Self { result, params, extras, convention, sret_after_this, argument_block }
    }

    pub fn values(&self) -> impl Iterator<Item = &Passing> {
        std::iter::once(&self.result).chain(&self.params)
    }

    /// Here the result is value 0.
    pub fn extras(&self, value: usize) -> Extras {
        self.extras.get(value).copied().unwrap_or_default()
    }

    pub fn set_extras(&mut self, value: usize, extras: Extras) {
        if extras != self.extras(value) {
            *crate::slot_at(&mut self.extras, value) = extras;
        }
    }

    pub fn changes_text(&self) -> bool {
        self.values().any(|passing| !passing.is_as_written())
            || !self.extras.is_empty()
            || self.convention.is_some()
    }

    pub fn changes_type(&self) -> bool {
        self.values().any(Passing::changes_type)
            || self.extras.iter().any(|extras| extras.padding.is_some())
    }

    /// Whether a call that is lowered so may reach a function that is lowered as `other`.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let count = self.params.len().min(other.params.len()) + 1;
        let is_alike = |pair: (&Passing, &Passing)| match pair {
            // Each side has its own memory for it.
            (Passing::Promoted(a), Passing::Promoted(b)) => a.value == b.value,
            (a, b) => a == b || !(a.changes_type() || b.changes_type()),
        };
        self.values().zip(other.values()).all(is_alike)
            && (0..count).all(|value| self.extras(value) == other.extras(value))
            && (&self.convention, self.sret_after_this)
                == (&other.convention, other.sret_after_this)
    }

    pub fn has_indirect(&self) -> bool {
        self.values().any(Passing::is_indirect) || self.argument_block.is_some()
    }

    /// Where a parameter that keeps its type now stands.
    pub fn wire_index(&self, param: usize) -> Option<usize> {
        self.params.get(param).filter(|passing| !passing.changes_type())?;
        let before: usize = self.params[..param].iter().map(Passing::wire_count).sum();
        let paddings = (1..=param + 1).filter(|&value| self.extras(value).padding.is_some());
        let follows_sret = self.result.is_indirect() && (param > 0 || !self.sret_after_this);
        Some(usize::from(follows_sret) + before + paddings.count())
    }
}
