//! Where a record's members go.
//!
//! The properties that follow from a definition are worked out first. Then one of two algorithms
//! places the members: Microsoft's, or System V's with the Itanium C++ ABI around it.

mod empties;
mod itanium;
mod members;
mod microsoft;
mod primary;

use std::sync::LazyLock;

use super::{
    Class, Field, Kind, Layout, LayoutError, Length, MAX_SIZE, RecordBody, RecordDef, RecordId,
    RecordKind, TypeId, Types,
};
use crate::data_layout::aligned;

/// What a record's layout passes on to the records that derive from it or hold it.
#[derive(Clone, Debug, Default)]
pub(super) struct Lineage {
    /// The size of the largest empty class among its subobjects, or 0.
    largest_empty: u64,
    /// It is not standard-layout by C++11's definition.
    non_standard_layout: bool,
    /// It or a base has a data member.
    has_data: bool,
    /// Its zero value is not all zero bytes, for it holds a pointer to a data member.
    pub nonzero_null: bool,
    /// It has a data member with a name, perhaps in an anonymous member.
    pub has_named_member: bool,
    /// It, a base or a member is dynamic, or has on MSVC a `trivial_abi` that is half applied.
    pub is_never_trivial: bool,
    /// Some subobject is a pointer to a member.
    pub holds_member_pointer: bool,
    /// GCC takes `packed` off a class that has a member which it cannot pack.
    loses_packed: bool,
    pub primary_virtual_base: Option<RecordId>,
    /// The virtual bases that are some subobject's primary base, and so lie inside it.
    pub claims: Vec<primary::Claim>,
    microsoft: microsoft::Lineage,
}

impl RecordBody {
    /// Whether it stays aligned as a member of a packed class, where the target has that rule.
    fn resists_packing(&self) -> bool {
        self.non_pod && (!self.def.packed || self.lineage().loses_packed)
    }

    pub(super) fn lineage(&self) -> &Lineage {
        static NONE: LazyLock<Lineage> = LazyLock::new(Lineage::default);
        self.lineage.as_deref().unwrap_or_else(|| &NONE)
    }
}

pub(super) fn lay_out(
    types: &Types,
    kind: RecordKind,
    def: RecordDef,
) -> Result<RecordBody, LayoutError> {
    for base in def.bases() {
        types.layout(types.record(base.class).ty)?;
    }
    for field in &def.fields {
        if field.bit_width.is_some_and(|width| u64::from(width) > types.size(field.ty) * 8) {
            return Err(types.layout(field.ty).err().unwrap_or(LayoutError::NotC));
        }
    }
    let offsets = Vec::with_capacity(def.fields.len());
    let mut body = describe(types, def, Layout { size: 0, align: 1 }, offsets);
    // Zero-initializing a union sets only its first named member.
    if let (RecordKind::Union, Some(lineage)) = (kind, &mut body.lineage) {
        let first = body.def.fields.iter().find(|field| types.names_a_member(field));
        lineage.nonzero_null = first.is_some_and(|field| types.has_nonzero_null(field.ty));
    }
    if types.target().is_msvc() {
        microsoft::lay_out(types, kind, &mut body)?;
    } else if is_plain(types, &body.def) {
        lay_out_plainly(types, kind, &mut body)?;
    } else {
        itanium::lay_out(types, kind, &mut body)?;
    }
    within_limit(body.layout.size)?;
    Ok(body)
}

/// Whether it is a C record with no bit-field and no attribute, as most are.
fn is_plain(types: &Types, def: &RecordDef) -> bool {
    let is_bare =
        |field: &Field| field.bit_width.is_none() && field.align.is_none() && !field.packed;
    def.class.is_none()
        && def.align.or(def.max_field_align).is_none()
        && !def.packed
        && !types.has_microsoft_bit_fields(def)
        && def.fields.iter().all(is_bare)
}

/// Each member goes at the next offset that suits it (System V psABI 3.1.2).
fn lay_out_plainly(
    types: &Types,
    kind: RecordKind,
    body: &mut RecordBody,
) -> Result<(), LayoutError> {
    let (mut end, mut align) = (0, 1);
    for field in &body.def.fields {
        let member = types.layout(field.ty).or_else(|_| member_layout(types, field.ty))?;
        let offset = if kind == RecordKind::Union { 0 } else { aligned(end, member.align) };
        body.bit_offsets.push(offset * 8);
        (end, align) = (within_limit(end.max(offset + member.size))?, member.align.max(align));
    }
    body.layout = Layout { size: aligned(end, align), align };
    (body.data_size, body.as_base, body.unadjusted_align) = (body.layout.size, body.layout, align);
    Ok(())
}

fn within_limit(size: u64) -> Result<u64, LayoutError> {
    if size > MAX_SIZE { Err(LayoutError::TooLarge) } else { Ok(size) }
}

/// Like [`Types::layout`], but a flexible array member takes no room.
fn member_layout(types: &Types, ty: TypeId) -> Result<Layout, LayoutError> {
    match types.plain_kind(ty) {
        Kind::Array { element, length: Length::Unspecified } => {
            let align = types.entry(ty).alias_align;
            Ok(Layout { size: 0, align: align.unwrap_or(types.layout(element)?.align) })
        }
        _ => types.layout(ty),
    }
}

/// An alignment under `#pragma pack`.
fn capped(align: u64, most: Option<u64>) -> u64 {
    most.map_or(align, |most| align.min(most))
}

/// A body with the properties that follow from the members and bases.
pub(super) fn describe(
    types: &Types,
    def: RecordDef,
    layout: Layout,
    bit_offsets: Vec<u64>,
) -> RecordBody {
    let flexible = |field: &Field| match types.plain_kind(field.ty) {
        Kind::Array { length, .. } => length == Length::Unspecified,
        Kind::Record(id) => types.record(id).body.as_ref().is_some_and(|body| body.flexible),
        _ => false,
    };
    let mut body = RecordBody {
        layout,
        bit_offsets,
        base_offsets: Vec::new(),
        virtual_bases: Vec::new(),
        hidden: Vec::new(),
        data_size: layout.size,
        as_base: layout,
        unadjusted_align: layout.align,
        required_align: 1,
        empty_class: false,
        flexible: def.fields.iter().any(flexible),
        polymorphic: false,
        dynamic: false,
        non_pod: false,
        non_trivial_for_calls: false,
        hollow: def.fields.iter().all(|field| types.is_hollow(field)),
        lineage: None,
        def,
    };
    if let Some(class) = body.def.class.take() {
        describe_class(types, &class, &mut body);
        body.def.class = Some(class);
    }
    body
}

fn describe_class(types: &Types, class: &Class, body: &mut RecordBody) {
    let fields = &body.def.fields;
    let bases = || class.bases.iter().map(|base| types.base_body(base.class));
    let is_pod = |field: &Field| match types.innermost_element(field.ty) {
        ty if matches!(types.plain_kind(ty), Kind::Atomic(_) | Kind::Matrix { .. }) => false,
        ty => types.body(ty).is_none_or(|member| !member.non_pod),
    };
    body.polymorphic = class.dynamic || bases().any(|base| base.polymorphic);
    body.dynamic = class.dynamic
        || class.bases.iter().any(|base| base.is_virtual)
        || bases().any(|base| base.dynamic);
    body.non_trivial_for_calls = class.non_trivial_for_calls;
    // GCC also lets the tail padding be reused where a member is `[[no_unique_address]]`.
    let overlaps = types.target().compiler == crate::Compiler::Gcc
        && fields.iter().any(|field| field.no_unique_address);
    body.non_pod = class.non_pod
        || overlaps
        || body.dynamic
        || !class.bases.is_empty()
        || !fields.iter().all(is_pod);
    body.hollow &= !body.dynamic && bases().all(|base| base.hollow);
    body.empty_class = !body.dynamic
        && bases().all(|base| base.empty_class)
        && fields.iter().all(|field| has_zero_size(types, field));
    body.lineage = Some(Box::new(lineage(types, class, body)));
}

/// The part of the lineage that does not depend on where things go.
fn lineage(types: &Types, class: &Class, body: &RecordBody) -> Lineage {
    let fields = &body.def.fields;
    let bases = || class.bases.iter().map(|base| types.base_body(base.class));
    let members = fields.iter().filter_map(|field| types.body(types.innermost_element(field.ty)));
    let largest_empty = |part: &RecordBody| match part.empty_class {
        true => part.layout.size,
        false => part.lineage().largest_empty,
    };
    let data = || fields.iter().filter(|field| !field.is_unnamed_bit_field());
    let holders = bases().filter(|base| base.lineage().has_data).count() + data().take(1).count();
    let first = data().next().map(|field| types.plain(types.innermost_element(field.ty)));
    Lineage {
        largest_empty: bases().chain(members.clone()).map(largest_empty).max().unwrap_or(0),
        non_standard_layout: class.non_standard_layout
            || body.dynamic
            || holders > 1
            || bases().chain(members.clone()).any(|part| part.lineage().non_standard_layout)
            || class.bases.iter().any(|base| Some(types.record(base.class).ty) == first),
        has_data: holders > 0,
        nonzero_null: bases().any(|base| base.lineage().nonzero_null)
            || fields.iter().any(|field| types.has_nonzero_null(field.ty)),
        loses_packed: types.target().compiler == crate::Compiler::Gcc
            && members.clone().any(RecordBody::resists_packing),
        has_named_member: fields.iter().any(|field| types.names_a_member(field)),
        is_never_trivial: class.dynamic
            || class.half_trivial_abi && types.target().is_msvc()
            || class.bases.iter().any(|base| base.is_virtual)
            || bases().chain(members).any(|part| part.lineage().is_never_trivial),
        holds_member_pointer: bases().any(|base| base.lineage().holds_member_pointer)
            || fields.iter().any(|field| types.holds_member_pointer(field.ty)),
        ..Lineage::default()
    }
}

/// Whether a field leaves its class empty.
fn has_zero_size(types: &Types, field: &Field) -> bool {
    let target = types.target();
    let holds_no_class =
        |class: &RecordBody| class.def.fields.iter().all(|field| types.body(field.ty).is_none());
    match field.bit_width {
        Some(width) => width == 0 || field.name.is_none() && target.behaves_as_clang(6),
        None => types
            .overlapping(field)
            .is_some_and(|class| class.empty_class && (!target.is_msvc() || holds_no_class(class))),
    }
}
