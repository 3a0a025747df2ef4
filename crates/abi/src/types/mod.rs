//! The type arena of one input on one target.
//!
//! Equal kinds get the same index, and each type's layout is computed once, when it is complete.

mod access_unit;
mod from_wire;
mod kind;
mod layout;
mod memory;
mod questions;
mod record;
mod record_layout;
mod spelling;

use std::cell::OnceCell;
use std::fmt;

use rustc_hash::FxHashMap;

pub use kind::{Callee, Distinct, Float, Int, Kind, Length, Qualifiers, Signature};
pub(crate) use questions::Question;
pub use record::*;

use crate::{Names, Target, Wire};

/// How deeply records, arrays and the like may hold one another by value.
pub const MAX_DEPTH: u32 = 128;
/// The size of the largest type in bytes, so that no count of bits overflows.
pub const MAX_SIZE: u64 = 1 << 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// Size and alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

/// Why a type has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutError {
    /// This type, which it is or holds, is void, a function, unknown or not yet defined.
    Incomplete(TypeId),
    TooLarge,
    TooDeep,
    TooIntricate,
    /// An IR type that no C type has the shape of.
    NotC,
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete(_) => f.write_str("the type is incomplete"),
            Self::TooLarge => write!(f, "the type is larger than 2^{} bytes", MAX_SIZE.ilog2()),
            Self::TooDeep => write!(f, "the type is nested more than {MAX_DEPTH} deep"),
            Self::TooIntricate => f.write_str("the class has too many empty subobjects to place"),
            Self::NotC => f.write_str("no C type on this target has that shape"),
        }
    }
}

impl std::error::Error for LayoutError {}

#[derive(Clone, Debug)]
struct Entry {
    kind: Kind,
    /// This type without the typedefs and qualifiers around it.
    plain: TypeId,
    /// The same, but a reference or a distinct type stays one.
    unaliased: TypeId,
    /// The outermost `aligned` attribute on those typedefs.
    alias_align: Option<u64>,
    /// Meaningful on plain types only, as are the two fields below.
    layout: Result<Layout, LayoutError>,
    depth: u32,
    memory: OnceCell<Wire>,
}

#[derive(Clone, Debug)]
pub struct Types {
    pub names: Names,
    /// The types are spelled as C++ spells them.
    pub is_cxx: bool,
    target: Target,
    entries: Vec<Entry>,
    ids: FxHashMap<Kind, TypeId>,
    records: Vec<Record>,
    signatures: Vec<(Signature, TypeId)>,
    caches: memory::Caches,
    answers: questions::Answers,
}

impl Types {
    pub fn new(target: Target) -> Self {
        let mut types = Self {
            names: Names::default(),
            is_cxx: false,
            target,
            entries: Vec::new(),
            ids: FxHashMap::default(),
            records: Vec::new(),
            signatures: Vec::new(),
            caches: memory::Caches::default(),
            answers: questions::Answers::default(),
        };
        // `void`, `bool` and `int` rely on this order.
        for kind in [Kind::Void, Kind::Bool].into_iter().chain(Int::ALL.map(Kind::Int)) {
            types.intern(kind);
        }
        types
    }

    /// Makes room for this many more types, of which some are records and some functions.
    pub fn reserve(&mut self, types: usize, records: usize, functions: usize) {
        self.entries.reserve(types);
        self.records.reserve(records);
        self.signatures.reserve(functions);
    }

    /// Forgets the types that `work` makes, which must leave the earlier ones as they are.
    pub fn with_scratch<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (types, records, signatures) =
            (self.entries.len(), self.records.len(), self.signatures.len());
        let outcome = work(self);
        for entry in self.entries.drain(types..) {
            self.ids.remove(&entry.kind);
        }
        for record in records..self.records.len() {
            self.caches.as_base.get_mut().remove(&RecordId(record as u32));
        }
        self.caches.from_wire.retain(|_, (_, ty)| (ty.0 as usize) < types);
        self.caches.aliases.retain(|_, ty| (ty.0 as usize) < types);
        self.answers.get_mut().truncate(records);
        self.records.truncate(records);
        self.signatures.truncate(signatures);
        outcome
    }

    #[inline]
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The type of this kind. If it is too large or too deep, [`Self::layout`] says so.
    pub fn intern(&mut self, kind: Kind) -> TypeId {
        // Records and functions are found by their numbers, which keeps them out of the table.
        let known = match kind {
            Kind::Record(id) => self.records.get(id.0 as usize).map(|record| record.ty),
            Kind::Function(id) => self.signatures.get(id.0 as usize).map(|function| function.1),
            _ => self.ids.get(&kind).copied(),
        };
        known.unwrap_or_else(|| self.add(kind))
    }

    #[inline(never)]
    fn add(&mut self, kind: Kind) -> TypeId {
        let beneath = match kind {
            Kind::Reference { referent, .. } => Some(self.pointer(referent)),
            Kind::Distinct { inner, .. } => Some(self.plain(inner)),
            _ => None,
        };
        let id = TypeId(self.entries.len() as u32);
        let (plain, unaliased, alias_align) = match kind {
            Kind::Alias { inner, .. } | Kind::Qualified { inner, .. } => {
                let own = if let Kind::Alias { align, .. } = kind { align } else { None };
                let inner = self.entry(inner);
                (inner.plain, inner.unaliased, own.or(inner.alias_align))
            }
            _ => (beneath.unwrap_or(id), id, None),
        };
        let depth = self.held(kind).map_or(0, |held| self.depth(held) + 1);
        let layout =
            if depth > MAX_DEPTH { Err(LayoutError::TooDeep) } else { self.lay_out(kind, id) };
        self.entries.push(Entry {
            kind,
            plain,
            unaliased,
            alias_align,
            layout,
            depth,
            memory: OnceCell::new(),
        });
        if !matches!(kind, Kind::Record(_) | Kind::Function(_)) {
            self.ids.insert(kind, id);
        }
        id
    }

    pub fn void(&self) -> TypeId {
        TypeId(0)
    }

    pub fn bool(&self) -> TypeId {
        TypeId(1)
    }

    pub fn int(&self, int: Int) -> TypeId {
        TypeId(2 + int as u32)
    }

    pub fn float(&mut self, float: Float) -> TypeId {
        self.intern(Kind::Float(float))
    }

    pub fn pointer(&mut self, pointee: TypeId) -> TypeId {
        self.intern(Kind::Pointer { pointee, address_space: 0 })
    }

    pub fn array(&mut self, element: TypeId, length: Length) -> TypeId {
        self.intern(Kind::Array { element, length })
    }

    /// A new function type. Unlike other types, equal ones get different indices.
    pub fn function(&mut self, signature: Signature) -> TypeId {
        let ty = self.add(Kind::Function(FunctionId(self.signatures.len() as u32)));
        self.signatures.push((signature, ty));
        ty
    }

    pub fn signature(&self, id: FunctionId) -> &Signature {
        &self.signatures[id.0 as usize].0
    }

    /// The kind as written, which may be a typedef or a qualified type.
    pub fn kind(&self, ty: TypeId) -> Kind {
        self.entry(ty).kind
    }

    /// The type under all sugar.
    pub fn plain(&self, ty: TypeId) -> TypeId {
        self.entry(ty).plain
    }

    /// The type under the typedefs and qualifiers, which may be a reference or a distinct type.
    pub fn unaliased(&self, ty: TypeId) -> TypeId {
        self.entry(ty).unaliased
    }

    /// What a reference refers to.
    pub fn referent(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind(self.unaliased(ty)) {
            Kind::Reference { referent, .. } => Some(referent),
            _ => None,
        }
    }

    /// Which of C++'s distinct types this is, or has as its underlying type.
    pub fn distinct(&self, ty: TypeId) -> Option<Distinct> {
        match self.kind(self.unaliased(ty)) {
            Kind::Distinct { name, .. } => Some(name),
            Kind::Enum { underlying, .. } => self.distinct(underlying),
            _ => None,
        }
    }

    /// Every type's kind, by [`TypeId`].
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.entries.iter().map(|entry| entry.kind)
    }

    #[inline]
    pub fn plain_kind(&self, ty: TypeId) -> Kind {
        self.kind(self.plain(ty))
    }

    /// Like [`Self::plain_kind`], but an enum is its underlying type.
    pub fn underlying_kind(&self, ty: TypeId) -> Kind {
        match self.plain_kind(ty) {
            Kind::Enum { underlying, .. } => self.plain_kind(underlying),
            kind => kind,
        }
    }

    fn entry(&self, ty: TypeId) -> &Entry {
        &self.entries[ty.0 as usize]
    }

    /// How many levels of members or elements it has.
    pub(crate) fn depth(&self, ty: TypeId) -> u32 {
        self.entry(self.plain(ty)).depth
    }

    /// The one type that this kind holds by value.
    fn held(&self, kind: Kind) -> Option<TypeId> {
        match kind {
            Kind::Complex(held)
            | Kind::Atomic(held)
            | Kind::Vector { element: held, .. }
            | Kind::Matrix { element: held, .. }
            | Kind::Array { element: held, .. } => Some(held),
            _ => None,
        }
    }
}
