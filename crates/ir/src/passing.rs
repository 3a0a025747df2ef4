//! A plan in the module's own types: all that the rewriter is told about a convention.

use eightbyte_abi::Extension;
use eightbyte_report::SlotKind;

use crate::shapes::Shape;
use crate::syntax::Ty;

/// One wire value, which carries the bytes from `offset` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub offset: u64,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// By value, in other types. A result has one piece.
    Pieces { pieces: Vec<Piece>, extension: Option<Extension> },
    /// Through a pointer to a `pointee`.
    Pointer { pointee: Ty },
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
}

impl Moved {
    pub fn pieces(&self) -> &[Piece] {
        match &self.route {
            Route::Pieces { pieces, .. } => pieces,
            Route::Pointer { .. } => &[],
        }
    }

    pub fn is_indirect(&self) -> bool {
        matches!(self.route, Route::Pointer { .. })
    }

    /// Whether one piece carries several members, so that poison in one would spread to the rest.
    pub fn merges_members(&self) -> bool {
        let carried: u64 = self.pieces().iter().map(|piece| piece.shape.lanes).sum();
        self.kind == SlotKind::Coercion && self.value.lanes > carried
    }

    /// Whether a `noundef` value still is on the wire: a pointer, or pieces with no padding.
    pub fn keeps_noundef(&self) -> bool {
        self.is_indirect() || (self.value.is_dense && self.size <= self.value.store_size)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    AsWritten,
    /// The same type, with an attribute that the text lacks.
    Extend(Extension),
    Ignore,
    Moved(Moved),
}

impl Passing {
    pub fn moved(&self) -> Option<&Moved> {
        match self {
            Self::Moved(moved) => Some(moved),
            _ => None,
        }
    }

    pub fn pieces(&self) -> &[Piece] {
        self.moved().map_or(&[], Moved::pieces)
    }

    pub fn changes_type(&self) -> bool {
        matches!(self, Self::Ignore | Self::Moved(_))
    }

    pub fn is_indirect(&self) -> bool {
        self.moved().is_some_and(Moved::is_indirect)
    }

    /// How many wire parameters a parameter becomes.
    pub fn wire_count(&self) -> usize {
        match self {
            Self::Ignore => 0,
            Self::Moved(moved) => moved.pieces().len().max(1),
            Self::AsWritten | Self::Extend(_) => 1,
        }
    }
}

/// How each value of one function or call travels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lowering {
    pub result: Passing,
    pub params: Vec<Passing>,
}

impl Lowering {
    pub fn values(&self) -> impl Iterator<Item = &Passing> {
        std::iter::once(&self.result).chain(&self.params)
    }

    pub fn changes_text(&self) -> bool {
        self.values().any(|passing| *passing != Passing::AsWritten)
    }

    pub fn changes_type(&self) -> bool {
        self.values().any(Passing::changes_type)
    }

    pub fn has_indirect(&self) -> bool {
        self.values().any(Passing::is_indirect)
    }

    /// Where a parameter that keeps its type now stands.
    pub fn wire_index(&self, param: usize) -> Option<usize> {
        self.params.get(param).filter(|passing| !passing.changes_type())?;
        let before: usize = self.params[..param].iter().map(Passing::wire_count).sum();
        Some(usize::from(self.result.is_indirect()) + before)
    }
}
