//! Sizes, alignments and members of the module's types, by its data layout.

use std::sync::Arc;

use eightbyte_abi::{DataLayout, FloatFormat, MAX_DEPTH, MAX_SIZE, Wire};

use crate::scope::push_number;
use crate::slot_at;
use crate::syntax::{Ty, Type, TypeTable};

/// A value with more members than this is never taken apart one member at a time.
const MAX_LEAVES: u64 = 64;

/// A name for anything but a struct is spelled out wherever it is used, so it must stay short.
const MAX_ALIAS_PARTS: u64 = 1024;

const FLOATS: [FloatFormat; 7] = {
    use FloatFormat::*;
    [Half, BFloat, Single, Double, X87, Quad, DoubleDouble]
};

/// What the rewriter needs to know of a sized type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub ty: Ty,
    /// The bytes that an `alloca` takes, and those that a store writes.
    pub size: u64,
    pub store_size: u64,
    pub align: u64,
    /// How many scalars and vectors it holds; then the same with each vector's lanes counted.
    pub leaves: u64,
    pub lanes: u64,
    pub depth: u32,
    /// How many types its spelling has, with a named struct as one.
    pub parts: u64,
    pub is_aggregate: bool,
    /// It has no padding.
    pub is_dense: bool,
    /// It is an integer that does not fill its last byte, or holds one such as `i1`.
    pub has_odd_int: bool,
    pub has_i128: bool,
}

impl Shape {
    /// Whether it is an aggregate small enough to be taken member by member.
    pub fn is_separable(self) -> bool {
        self.is_aggregate && (1..=MAX_LEAVES).contains(&self.leaves)
    }
}

/// A scalar or a vector inside an aggregate.
pub(crate) struct Leaf {
    /// Its indices, each after a comma.
    pub path: String,
    pub offset: u64,
    pub shape: Shape,
}

/// Why a type cannot be passed by value, to follow the type's name in a message.
pub(crate) type Unsized = Arc<str>;

#[derive(Clone, Debug)]
pub(crate) struct Shapes {
    pub types: TypeTable,
    pub layout: DataLayout,
    /// The output will have no data layout, so new code must not rest on this one's sizes.
    pub is_guessed: bool,
    known: Vec<Option<Result<(Wire, Shape), Unsized>>>,
    texts: Vec<String>,
}

impl Shapes {
    pub fn new(types: TypeTable, layout: DataLayout) -> Self {
        Self { types, layout, is_guessed: false, known: Vec::new(), texts: Vec::new() }
    }

    #[inline]
    pub fn text(&mut self, ty: Ty) -> &str {
        if let Type::Named(index) = *self.types.get(ty) {
            return &self.types.named(index).spelling;
        }
        let text = slot_at(&mut self.texts, ty.index());
        if text.is_empty() {
            *text = self.types.text(ty);
        }
        text
    }

    pub fn shape(&mut self, ty: Ty) -> Result<Shape, Unsized> {
        match self.known.get(ty.index()) {
            Some(Some(Ok((_, shape)))) => Ok(*shape),
            _ => Ok(self.measure(ty, 0)?.1),
        }
    }

    pub fn wire(&mut self, ty: Ty) -> Result<Wire, Unsized> {
        Ok(self.measure(ty, 0)?.0)
    }

    /// The answer for a type that has been asked about.
    pub fn answer(&self, ty: Ty) -> Result<(Wire, Shape), Unsized> {
        let known = self.known.get(ty.index()).cloned().flatten();
        known.unwrap_or_else(|| Err("it has no size".into()))
    }

    fn measure(&mut self, ty: Ty, depth: u32) -> Result<(Wire, Shape), Unsized> {
        let too_deep =
            || Unsized::from(format!("it holds itself, or nests more than {MAX_DEPTH} deep"));
        if let Some(known) = slot_at(&mut self.known, ty.index()) {
            return known.clone();
        }
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let answer = self.measure_anew(ty, depth).and_then(|(wire, shape)| match shape {
            Shape { size: MAX_SIZE.., .. } => {
                Err(format!("it is larger than 2^{} bytes", MAX_SIZE.ilog2()).into())
            }
            _ if shape.depth > MAX_DEPTH => Err(too_deep()),
            _ => Ok((wire, shape)),
        });
        // An inner type that lies too deep may be fine when it is asked about by itself.
        if depth == 0 || !answer.as_ref().is_err_and(|cause| *cause == too_deep()) {
            *slot_at(&mut self.known, ty.index()) = Some(answer.clone());
        }
        answer
    }

    fn measure_anew(&mut self, ty: Ty, depth: u32) -> Result<(Wire, Shape), Unsized> {
        let not_c = |this: &mut Self| format!("C has nothing like `{}`", this.text(ty)).into();
        let wire = match self.types.get(ty).clone() {
            Type::Int(bits) => Wire::Int(bits),
            Type::Pointer { address_space, .. } => Wire::Pointer { address_space },
            Type::Keyword(word) => Wire::Float(
                FLOATS.into_iter().find(|f| f.keyword() == word).ok_or_else(|| not_c(self))?,
            ),
            Type::Vector { scalable: false, length: length @ 1..=0xFFFF_FFFF, element } => {
                Wire::vector(length as u32, self.measure(element, depth + 1)?.0)
            }
            Type::Vector { scalable: true, .. } => {
                return Err("scalable vectors are not modelled".into());
            }
            Type::Array { length, element } => {
                let (wire, member) = self.measure(element, depth + 1)?;
                if member.size.saturating_mul(length) >= MAX_SIZE {
                    return Ok((wire, Shape { size: MAX_SIZE, ..member }));
                }
                return Ok(self.aggregate(ty, Wire::array(length, wire), &[member], length));
            }
            Type::Struct { .. } => return self.measure_struct(ty, ty, None, depth),
            Type::Named(index) => {
                let named = self.types.named(index).clone();
                let cause = if named.is_defined {
                    "is opaque"
                } else {
                    "is not defined: its `= type` line is missing"
                };
                let body = named.body.ok_or_else(|| format!("`{}` {cause}", named.spelling))?;
                return self.measure_struct(ty, body, Some(named.spelling[1..].to_owned()), depth);
            }
            _ => return Err(not_c(self)),
        };
        let shape = self.scalar(ty, &wire);
        Ok((wire, shape))
    }

    fn measure_struct(
        &mut self,
        ty: Ty,
        body: Ty,
        name: Option<String>,
        depth: u32,
    ) -> Result<(Wire, Shape), Unsized> {
        let Type::Struct { packed, fields } = self.types.get(body).clone() else {
            let (wire, shape) = self.measure(body, depth + 1)?;
            if shape.parts > MAX_ALIAS_PARTS {
                let name = self.text(ty);
                return Err(format!("`{name}` stands for more than {MAX_ALIAS_PARTS} types").into());
            }
            return Ok((wire, shape));
        };
        let measured: Result<(Vec<_>, Vec<_>), _> =
            fields.iter().map(|&field| self.measure(field, depth + 1)).collect();
        let (wires, members) = measured?;
        Ok(self.aggregate(ty, self.layout.structure(name, wires, packed), &members, 1))
    }

    fn scalar(&self, ty: Ty, wire: &Wire) -> Shape {
        let (bits, align) = (self.layout.bits(wire), self.layout.align(wire));
        let store_size = bits.div_ceil(8);
        let size =
            if wire.is_aggregate() { store_size } else { store_size.next_multiple_of(align) };
        Shape {
            ty,
            size,
            store_size,
            align,
            leaves: 1,
            lanes: if let Wire::Vector(lanes, _) = *wire { lanes.into() } else { 1 },
            depth: 0,
            parts: 1,
            is_aggregate: false,
            is_dense: bits == size.saturating_mul(8),
            has_odd_int: matches!(wire, Wire::Int(bits) if bits % 8 != 0),
            has_i128: *wire == Wire::Int(128),
        }
    }

    /// `members`, so many times over.
    fn aggregate(&self, ty: Ty, wire: Wire, members: &[Shape], times: u64) -> (Wire, Shape) {
        let total = |count: fn(&Shape) -> u64| {
            members.iter().map(count).fold(0, u64::saturating_add).saturating_mul(times)
        };
        let plain = self.scalar(ty, &wire);
        let is_odd =
            |member: &Shape| member.has_odd_int && (member.is_aggregate || member.size == 1);
        let is_named = matches!(&wire, Wire::Struct(body) if body.name.is_some());
        let spelled = members.iter().filter(|_| !is_named).map(|member| member.parts);
        let shape = Shape {
            parts: spelled.fold(1, u64::saturating_add),
            leaves: total(|member| member.leaves),
            lanes: total(|member| member.lanes),
            depth: members.iter().map(|member| member.depth + 1).max().unwrap_or(0),
            is_aggregate: true,
            is_dense: members.iter().all(|m| m.is_dense) && total(|m| m.size) == plain.size,
            has_odd_int: members.iter().any(is_odd),
            has_i128: members.iter().any(|member| member.has_i128),
            ..plain
        };
        (wire, shape)
    }

    /// The scalars and vectors in a small aggregate.
    pub fn leaves(&self, shape: Shape) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect_leaves(shape.ty, 0, &mut String::new(), &mut leaves);
        leaves
    }

    fn collect_leaves(&self, ty: Ty, offset: u64, path: &mut String, leaves: &mut Vec<Leaf>) {
        let Some(Some(Ok((wire, shape @ Shape { leaves: 1.., .. })))) = self.known.get(ty.index())
        else {
            return;
        };
        let length = path.len();
        let mut visit = |index: u64, member: Ty, at: u64, leaves: &mut Vec<Leaf>| {
            path.push_str(", ");
            push_number(path, index);
            self.collect_leaves(member, offset + at, path, leaves);
            path.truncate(length);
        };
        match (self.types.body(ty), wire) {
            (&Type::Array { length, element }, _) => {
                (0..length).for_each(|i| visit(i, element, shape.size / length * i, leaves));
            }
            (Type::Struct { fields, .. }, Wire::Struct(body)) => {
                for (index, (&field, &at)) in fields.iter().zip(body.offsets.iter()).enumerate() {
                    visit(index as u64, field, at, leaves);
                }
            }
            _ => leaves.push(Leaf { path: path.clone(), offset, shape: *shape }),
        }
    }

    pub fn bytes(&mut self, length: u64) -> Ty {
        self.types.intern(Type::Array { length, element: Ty::BYTE })
    }

    pub fn is_int(&self, ty: Ty) -> bool {
        matches!(self.types.get(ty), Type::Int(_))
    }

    /// `i8` for `i1`, and so on. Other types are unchanged.
    pub fn whole_bytes(&mut self, shape: Shape) -> Ty {
        match shape.has_odd_int && !shape.is_aggregate {
            true => self.types.intern(Type::Int(shape.store_size as u32 * 8)),
            false => shape.ty,
        }
    }

    /// The module's struct of this name, if it is laid out alike.
    pub fn namesake(&mut self, wire: &Wire) -> Option<Ty> {
        let Wire::Struct(body) = wire else { return None };
        let ty = self.types.find_name(body.name.as_ref()?)?;
        let Wire::Struct(own) = self.wire(ty).ok()? else { return None };
        (own.layout == body.layout && own.offsets == body.offsets).then_some(ty)
    }

    /// A plan's type, with no names, since the module may not have them. Its pointers point to
    /// `pointee` if they are typed.
    pub fn intern(&mut self, wire: &Wire, pointee: Option<Ty>) -> Ty {
        let ty = match wire {
            &Wire::Int(bits) => Type::Int(bits),
            Wire::Float(format) => Type::Keyword(format.keyword()),
            &Wire::Pointer { address_space } => Type::Pointer { address_space, pointee },
            Wire::Vector(length, element) => {
                let element = self.intern(element, pointee);
                Type::Vector { scalable: false, length: (*length).into(), element }
            }
            Wire::Array(length, element) => {
                Type::Array { length: *length, element: self.intern(element, pointee) }
            }
            Wire::Struct(body) => {
                let fields = body.fields.iter().map(|field| self.intern(field, pointee)).collect();
                Type::Struct { packed: body.packed, fields }
            }
        };
        self.types.intern(ty)
    }
}
