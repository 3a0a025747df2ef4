//! Structs, unions and classes.

mod class;
mod unsound;

pub use class::{Base, Class, Inheritance, MicrosoftFacts, VtorDisp};

use super::{Kind, Layout, LayoutError, Length, MAX_DEPTH, RecordId, TypeId, Types, record_layout};
use crate::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Struct,
    Union,
}

impl RecordKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Absent for an anonymous member and an unnamed bit-field.
    pub name: Option<Symbol>,
    pub ty: TypeId,
    pub bit_width: Option<u32>,
    /// `_Alignas` or `aligned` on the member, in bytes.
    pub align: Option<u64>,
    pub packed: bool,
    /// `[[no_unique_address]]`, in a spelling that the target honours.
    pub no_unique_address: bool,
}

impl Field {
    pub fn new(name: Option<Symbol>, ty: TypeId) -> Self {
        Self { name, ty, bit_width: None, align: None, packed: false, no_unique_address: false }
    }

    pub fn is_unnamed_bit_field(&self) -> bool {
        self.name.is_none() && self.bit_width.is_some()
    }
}

/// A record's definition as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordDef {
    pub fields: Vec<Field>,
    pub packed: bool,
    /// `aligned` on the record, in bytes.
    pub align: Option<u64>,
    /// `#pragma pack` or `-fpack-struct`, in bytes.
    pub max_field_align: Option<u64>,
    /// The attribute or pragma `ms_struct` gives `Some(true)`, and `gcc_struct` `Some(false)`.
    pub ms_struct: Option<bool>,
    /// A valid `transparent_union`: as an argument it travels as its first member.
    pub transparent: bool,
    /// Present for a record that is compiled as C++.
    pub class: Option<Box<Class>>,
}

/// What a compiler adds to a class for its virtual functions and virtual bases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    VirtualTable,
    /// Microsoft's `vbptr`.
    VirtualBaseTable,
    /// Microsoft's four bytes before a virtual base, in a complete object.
    VtorDisp,
}

/// A definition with its layout. Offsets and sizes are in bytes unless their name says bits.
#[derive(Clone, Debug)]
pub struct RecordBody {
    pub def: RecordDef,
    pub layout: Layout,
    /// The offset of each field.
    pub bit_offsets: Vec<u64>,
    /// Each direct, non-virtual base with its offset.
    pub base_offsets: Vec<(RecordId, u64)>,
    /// Each virtual base, direct or not, with its offset in a complete object.
    pub virtual_bases: Vec<(RecordId, u64)>,
    /// The hidden members that are its own and not a base's, with their offsets.
    pub hidden: Vec<(Hidden, u64)>,
    /// The size without the tail padding that may be reused: the Itanium ABI's `dsize`.
    pub data_size: u64,
    /// What it takes as a base: the Itanium ABI's `nvsize` and `nvalign`.
    pub as_base: Layout,
    /// The alignment that its members ask for, without an attribute on the record itself: AAPCS's
    /// "natural alignment".
    pub unadjusted_align: u64,
    /// In Microsoft's layout, the alignment that attributes on it or in it demand and that no
    /// packing lowers. It is 0 or 1 if there are none.
    pub required_align: u64,
    /// It is an empty class (Itanium C++ ABI, 1.1).
    pub empty_class: bool,
    /// It has a flexible array member, or a member record that has.
    pub flexible: bool,
    /// It has a virtual function, its own or a base's.
    pub polymorphic: bool,
    /// It has a virtual function or a virtual base.
    pub dynamic: bool,
    /// It is no POD in the sense of C++03.
    pub non_pod: bool,
    /// The target's C++ ABI does not let it travel as a C struct does.
    pub non_trivial_for_calls: bool,
    /// It has nothing but zero-width bit-fields, and bases and members that are like it.
    pub hollow: bool,
    /// Absent where it has nothing to tell, as for most C records.
    pub(super) lineage: Option<Box<record_layout::Lineage>>,
}

impl RecordDef {
    /// The direct bases, virtual or not.
    pub fn bases(&self) -> &[Base] {
        self.class.as_ref().map_or(&[], |class| &class.bases)
    }
}

impl RecordBody {
    /// Each field with its offset in bits.
    pub fn fields(&self) -> impl Iterator<Item = (&Field, u64)> {
        self.def.fields.iter().zip(self.bit_offsets.iter().copied())
    }

    /// Each direct, non-virtual base with its offset in bytes.
    pub fn bases(&self) -> impl Iterator<Item = (RecordId, u64)> {
        self.base_offsets.iter().copied()
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub ty: TypeId,
    pub kind: RecordKind,
    pub tag: Option<Symbol>,
    /// The first typedef of a record with no tag, which then names it.
    pub typedef_name: Option<Symbol>,
    /// That typedef's `aligned` attribute.
    pub typedef_align: Option<u64>,
    pub body: Option<RecordBody>,
    /// Set by [`Types::fix_inheritance`].
    inheritance: Option<Inheritance>,
}

impl Types {
    /// A new, incomplete record.
    pub fn declare_record(&mut self, kind: RecordKind, tag: Option<Symbol>) -> RecordId {
        let id = RecordId(self.records.len() as u32);
        let ty = self.intern(Kind::Record(id));
        self.records.push(Record {
            ty,
            kind,
            tag,
            typedef_name: None,
            typedef_align: None,
            body: None,
            inheritance: None,
        });
        id
    }

    /// Completes a record and lays it out.
    ///
    /// # Errors
    /// A member has no layout or is wider than its type, or the record is past a limit.
    /// It then stays incomplete, and [`Self::layout`] gives the same error.
    pub fn define_record(&mut self, id: RecordId, def: RecordDef) -> Result<(), LayoutError> {
        let body = record_layout::lay_out(self, self.record(id).kind, def);
        self.complete(id, body)
    }

    pub(super) fn complete(
        &mut self,
        id: RecordId,
        body: Result<RecordBody, LayoutError>,
    ) -> Result<(), LayoutError> {
        let depth = body.as_ref().map_or(0, |body| {
            let bases = body.def.bases().iter().map(|base| self.record(base.class).ty);
            let held = body.def.fields.iter().map(|field| field.ty).chain(bases);
            held.map(|ty| self.depth(ty) + 1).max().unwrap_or(0)
        });
        let body = if depth > MAX_DEPTH { Err(LayoutError::TooDeep) } else { body };
        let record = &mut self.records[id.0 as usize];
        let entry = &mut self.entries[record.ty.0 as usize];
        entry.depth = depth;
        entry.layout = body.as_ref().map(|body| body.layout).map_err(|error| *error);
        record.body = Some(body?);
        Ok(())
    }

    /// Names a record that has no tag after its first typedef; later ones change nothing.
    pub fn name_record(&mut self, id: RecordId, name: Symbol, align: Option<u64>) {
        let record = &mut self.records[id.0 as usize];
        if record.tag.is_none() && record.typedef_name.is_none() {
            (record.typedef_name, record.typedef_align) = (Some(name), align);
        }
    }

    /// Applies `transparent_union` from a typedef, which comes after the definition.
    pub fn make_transparent(&mut self, id: RecordId) {
        if let Some(body) = &mut self.records[id.0 as usize].body {
            body.def.transparent = true;
        }
    }

    /// The model of pointers to a class's members: the fixed one, or what its definition needs.
    pub fn inheritance(&self, id: RecordId) -> Inheritance {
        let record = self.record(id);
        record.inheritance.unwrap_or_else(|| match record.body.as_ref().map(|b| &b.def.class) {
            Some(Some(class)) => self.inheritance_for(class),
            Some(None) => Inheritance::Single,
            None => Inheritance::Unspecified,
        })
    }

    /// The model that a class needs, which may be one whose definition is still being read.
    pub fn inheritance_for<'a>(&'a self, mut class: &'a Class) -> Inheritance {
        let body = |base: &Base| self.record(base.class).body.as_ref();
        let has_virtual = |base: &Base| body(base).is_some_and(|b| !b.virtual_bases.is_empty());
        if class.bases.iter().any(|base| base.is_virtual || has_virtual(base)) {
            return Inheritance::Virtual;
        }
        while let [only] = &class.bases[..] {
            let Some(base) = body(only) else { break };
            // A new table pointer goes before the base, so `this` needs adjusting.
            if class.dynamic && !base.dynamic {
                return Inheritance::Multiple;
            }
            let Some(inner) = &base.def.class else { break };
            class = inner;
        }
        if class.bases.len() > 1 { Inheritance::Multiple } else { Inheritance::Single }
    }

    /// Settles the model, as a keyword does, or the first use of such a pointer that needs its
    /// size. Later calls change nothing.
    pub fn fix_inheritance(&mut self, id: RecordId, model: Inheritance) {
        self.records[id.0 as usize].inheritance.get_or_insert(model);
    }

    pub fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    /// Every record, by [`RecordId`].
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The body of a type that is a complete record.
    pub fn body(&self, ty: TypeId) -> Option<&RecordBody> {
        match self.plain_kind(ty) {
            Kind::Record(id) => self.record(id).body.as_ref(),
            _ => None,
        }
    }

    /// The element type under every array dimension.
    pub fn innermost_element(&self, mut ty: TypeId) -> TypeId {
        while let Kind::Array { element, .. } = self.plain_kind(ty) {
            ty = element;
        }
        ty
    }

    pub(super) fn is_function(&self, ty: TypeId) -> bool {
        matches!(self.plain_kind(ty), Kind::Function(_))
    }

    pub fn is_flexible_array(&self, ty: TypeId) -> bool {
        matches!(self.plain_kind(ty), Kind::Array { length: Length::Unspecified, .. })
    }

    /// The body of a class that has been accepted as a base.
    pub(super) fn base_body(&self, id: RecordId) -> &RecordBody {
        self.record(id).body.as_ref().expect("a record with an incomplete base has no body")
    }

    /// The class of a `[[no_unique_address]]` member, which other subobjects may overlap.
    pub(super) fn overlapping(&self, field: &Field) -> Option<&RecordBody> {
        field.no_unique_address.then(|| self.body(field.ty))?
    }

    /// Whether bit-fields share storage only with those whose type has the same size.
    pub(super) fn has_microsoft_bit_fields(&self, def: &RecordDef) -> bool {
        self.target.is_msvc() || def.ms_struct.unwrap_or(self.target.is_windows())
    }

    /// Whether clang gives the field no storage in the record's IR type.
    pub(super) fn is_hollow(&self, field: &Field) -> bool {
        match field.bit_width {
            Some(width) => width == 0,
            None => self.body(field.ty).is_some_and(|body| body.hollow),
        }
    }
}
