//! Homogeneous aggregates: a few floats or vectors of one kind, with nothing between them.
//!
//! Arm, AArch64 and POWER give such an aggregate one register for each member. They differ in
//! which types may be members and in how many there may be, which a [`Definition`] says.

use crate::members::{CLANG, EmptyClassMember, MSVC, Members};
use crate::types::Question;
use crate::{Kind, Length, Reason, Reasons, RecordBody, RecordKind, Rule, TypeId, Types, Wire};

pub(crate) struct Definition {
    /// How many members of this scalar or vector type there may be: 0 if it is no base type.
    pub limit: fn(&Types, TypeId) -> u64,
    /// In C. They never count in a C++ class.
    pub ignores_zero_width_bit_fields: bool,
    pub obstacles: Obstacles,
}

/// Why an aggregate is not homogeneous.
pub(crate) struct Obstacles {
    no_base_type: Rule,
    mixed: Rule,
    too_many: Rule,
    padded: Rule,
    no_length: Rule,
}

impl Obstacles {
    pub(crate) const fn citing(source: &'static str) -> Self {
        Self {
            no_base_type: Rule::new(
                "it is not a homogeneous aggregate, which cannot have a member of type `{type}`",
                source,
            ),
            mixed: Rule::new(
                "it is not a homogeneous aggregate, since its `{type}` is unlike the members before",
                source,
            ),
            too_many: Rule::new(
                "it is not a homogeneous aggregate, which has at most {0} members of type `{type}`",
                source,
            ),
            padded: Rule::new(
                "it is not a homogeneous aggregate, since the members of `{type}` do not fill it",
                source,
            ),
            no_length: Rule::new(
                "it is not a homogeneous aggregate, since it has an array of no length",
                CLANG,
            ),
        }
    }
}

const MICROSOFT_CLASS: Rule = Rule::new(
    "it is not a homogeneous aggregate on Windows, since `{type}` is an empty class, or has a \
     virtual function or a non-trivial constructor, assignment or destructor",
    MSVC,
);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Homogeneous {
    /// The type of the first member. The others have its size, and are vectors if it is one.
    pub base: TypeId,
    pub count: u64,
}

impl Homogeneous {
    pub(crate) fn is_of_vectors(self, types: &Types) -> bool {
        matches!(types.plain_kind(self.base), Kind::Vector { .. })
    }

    /// An array of the base type. A vector of three lanes gets the fourth that it has room for.
    pub(crate) fn wire(self, types: &Types) -> Wire {
        let member = match types.plain_kind(self.base) {
            Kind::Vector { element, .. } => {
                let lanes = types.size(self.base) / types.size(element);
                Wire::vector(lanes as u32, types.value_type(element))
            }
            _ => types.value_type(self.base),
        };
        Wire::array(self.count, member)
    }

    pub(crate) fn reason(self, rule: &'static Rule) -> Reason {
        rule.with(&[self.count]).of(self.base)
    }
}

type Finding = Result<Homogeneous, Reason>;

/// Tests types against a definition.
pub(crate) struct Homogeneity<'a> {
    types: &'a Types,
    definition: &'static Definition,
    pub members: Members<'a>,
}

impl<'a> Homogeneity<'a> {
    pub(crate) fn new(types: &'a Types, definition: &'static Definition) -> Self {
        let members = Members::new(types, EmptyClassMember::Data);
        Self { types, definition, members }
    }

    /// Notes why `ty` is not homogeneous, if it is not.
    pub(crate) fn test(&self, ty: TypeId, why: &mut Reasons) -> Option<Homogeneous> {
        self.find(ty).map_err(|obstacle| why.note(obstacle)).ok()
    }

    fn find(&self, ty: TypeId) -> Finding {
        let (types, obstacles) = (self.types, &self.definition.obstacles);
        let (base, count) = match (types.plain_kind(ty), types.body(ty)) {
            (Kind::Array { element, length: Length::Fixed(length @ 1..) }, _) => {
                let Homogeneous { base, count } = self.find(element)?;
                (base, count.saturating_mul(length))
            }
            (Kind::Array { .. }, _) => return Err((&obstacles.no_length).into()),
            (Kind::Record(id), Some(body)) => {
                let (record, own) = (types.record(id), types.record(id).ty);
                let join =
                    if record.kind == RecordKind::Union { u64::max } else { u64::saturating_add };
                let found = types.ask(Question::Homogeneous, ty, || self.record(own, body, join));
                // The reason names the record as it is written here.
                return found.map_err(|why| if why.ty == Some(own) { why.of(ty) } else { why });
            }
            (Kind::Complex(part), _) => (part, 2),
            _ => (ty, 1),
        };
        self.within_limit(Homogeneous { base, count })
    }

    fn within_limit(&self, found: Homogeneous) -> Finding {
        let obstacles = &self.definition.obstacles;
        match (self.definition.limit)(self.types, found.base) {
            0 => Err(obstacles.no_base_type.with(&[]).of(found.base)),
            limit if found.count > limit => Err(obstacles.too_many.with(&[limit]).of(found.base)),
            _ => Ok(found),
        }
    }

    /// `join` gives the count of two parts together.
    fn record(&self, ty: TypeId, body: &RecordBody, join: fn(u64, u64) -> u64) -> Finding {
        let (types, definition) = (self.types, self.definition);
        if let Some(class) = self.barred_by_microsoft(ty, body) {
            return Err(MICROSOFT_CLASS.with(&[]).of(class));
        }
        let ignores_zero = definition.ignores_zero_width_bit_fields || types.is_class(ty);
        let is_counted = |width| width != Some(0) || !ignores_zero;
        let fields = body.def.fields.iter().filter(|field| is_counted(field.bit_width));
        let mut whole: Option<Homogeneous> = None;
        for part in types.base_types(body).chain(fields.map(|field| field.ty)) {
            if self.holds_nothing(part) {
                continue;
            }
            let found = self.find(part)?;
            let so_far = whole.unwrap_or(Homogeneous { count: 0, ..found });
            let kind = |it: Homogeneous| (it.is_of_vectors(types), types.size(it.base));
            if kind(so_far) != kind(found) {
                return Err(definition.obstacles.mixed.with(&[]).of(found.base));
            }
            let count = join(so_far.count, found.count);
            whole = Some(self.within_limit(Homogeneous { count, ..so_far })?);
        }
        whole
            .filter(|whole| whole.count * types.size(whole.base) == types.size(ty))
            .ok_or_else(|| definition.obstacles.padded.with(&[]).of(ty))
    }

    /// Whether it is an empty record, or an array that has some.
    fn holds_nothing(&self, mut ty: TypeId) -> bool {
        while let Kind::Array { element, length: Length::Fixed(1..) } = self.types.plain_kind(ty) {
            ty = element;
        }
        self.types.body(ty).is_some() && self.members.is_empty(ty)
    }

    /// The class itself, or one among the bases that hold nothing and would be passed over.
    fn barred_by_microsoft(&self, ty: TypeId, body: &RecordBody) -> Option<TypeId> {
        let types = self.types;
        let class = body.def.class.as_ref().filter(|_| types.target().is_msvc())?;
        if body.empty_class || body.dynamic || class.microsoft.never_homogeneous {
            return Some(ty);
        }
        let mut bases = types.base_types(body).filter(|&base| self.holds_nothing(base));
        types.ask(Question::BarredBase, ty, || {
            bases.find_map(|base| self.barred_by_microsoft(base, types.body(base)?))
        })
    }
}
