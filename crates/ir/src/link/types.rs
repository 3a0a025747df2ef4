//! Sorts the named types of all modules into classes that become one type each.
//!
//! Types that a shared symbol or a shared name suggests to be one are unified, which is what
//! merges recursive types and gives opaque ones their bodies. Then types with equal bodies merge,
//! whatever their names. Types in different classes are at worst cast to each other.

use eightbyte_abi::Symbol;
use rustc_hash::FxHashMap;

use super::mentions::Target;
use super::settings::Pointers;
use super::unit::{Id, Unit};
use crate::syntax::{Ty, Type, TypeTable, number_of};

/// A failed unification is undone, so failures could take quadratic time. They stop being tried
/// after this many steps for each byte of input.
const STEPS_PER_BYTE: u64 = 8;

/// A type of one of the modules.
type Spelled = (usize, Ty);

/// A named type, and its place in a union-find forest.
#[derive(Clone, Copy)]
struct Member {
    id: Id,
    parent: usize,
    /// Of a root: how many members its class has, and the first that has a body.
    size: u32,
    definition: Option<usize>,
}

pub(super) struct Types<'a> {
    units: &'a [Unit<'a>],
    pointers: Pointers,
    /// Where each module's named types start among the members.
    firsts: Vec<usize>,
    members: Vec<Member>,
    /// Types with classes in place of names.
    keys: TypeTable,
    steps_left: u64,
}

impl<'a> Types<'a> {
    pub fn merge(units: &'a [Unit<'a>], pointers: Pointers) -> Self {
        let (mut firsts, mut members) = (Vec::new(), Vec::new());
        for unit in units {
            firsts.push(members.len());
            for index in 0..unit.tree.types.names().1 {
                let (id, parent) = (unit.id(index as usize), members.len());
                let definition = unit.tree.types.named(index).body.map(|_| parent);
                members.push(Member { id, parent, size: 1, definition });
            }
        }
        let steps_left = units.iter().map(|unit| unit.text.len() as u64 * STEPS_PER_BYTE).sum();
        let keys = TypeTable::default();
        let mut types = Self { units, pointers, firsts, members, keys, steps_left };
        if pointers == Pointers::Typed {
            types.unify_by_symbol();
        }
        types.unify_by_name();
        types.merge_equal_bodies();
        types
    }

    /// How many named types the modules have together. Members and classes are numbers below it.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn member(&self, file: usize, index: u32) -> usize {
        self.firsts[file] + index as usize
    }

    pub fn id(&self, member: usize) -> Id {
        self.members[member].id
    }

    /// With its sigil and any quotes.
    pub fn spelling(&self, member: usize) -> &'a str {
        let Id { file, index } = self.id(member);
        &self.units[file].tree.types.named(index as u32).spelling
    }

    pub fn class(&self, mut member: usize) -> usize {
        while self.members[member].parent != member {
            member = self.members[member].parent;
        }
        member
    }

    /// The member whose body the class has. An opaque class has none.
    pub fn definition(&self, class: usize) -> Option<Id> {
        self.members[class].definition.map(|member| self.id(member))
    }

    fn body(&self, class: usize) -> Option<Spelled> {
        let Id { file, index } = self.definition(class)?;
        Some((file, self.units[file].tree.types.named(index as u32).body?))
    }

    fn get(&self, (file, ty): Spelled) -> &'a Type {
        self.units[file].tree.types.get(ty)
    }

    /// Whether the class is a struct or opaque, and not just another name for some other type.
    pub fn is_struct(&self, class: usize) -> bool {
        self.body(class).is_none_or(|body| matches!(self.get(body), Type::Struct { .. }))
    }

    /// The members that the class's body mentions.
    pub fn parts(&self, class: usize) -> impl Iterator<Item = usize> + use<'a> {
        let (first, mentions) = self.definition(class).map_or((0, &[][..]), |id| {
            let unit = &self.units[id.file];
            (self.firsts[id.file], unit.mentions_in(unit.type_bodies[id.index]))
        });
        mentions.iter().filter_map(move |mention| match mention.target {
            Target::Type(index) => Some(first + index as usize),
            _ => None,
        })
    }

    fn unify_by_symbol(&mut self) {
        let mut standing = FxHashMap::default();
        for unit in self.units {
            for global in unit.globals.iter().filter(|global| global.is_shared()) {
                let (file, earlier) = standing.entry(&*global.name).or_insert((unit.file, global));
                if *file != unit.file {
                    self.unify(Vec::from([((*file, earlier.ty), (unit.file, global.ty))]), None);
                }
                if !earlier.provides() {
                    (*file, *earlier) = (unit.file, global);
                }
            }
        }
    }

    /// A name is tried against the first and the latest type that had it. A new name such as
    /// `T.3` may be what an earlier link made of `T`.
    fn unify_by_name(&mut self) {
        let mut holders: FxHashMap<&str, [usize; 2]> = FxHashMap::default();
        for member in 0..self.count() {
            let Id { file, index } = self.id(member);
            let name = self.units[file].tree.types.names().0.get(Symbol(index as u32));
            if number_of(name).is_some() {
                continue;
            }
            let stem = name.rsplit_once('.').filter(|(_, suffix)| number_of(suffix).is_some());
            let found = holders.get(name).or_else(|| holders.get(stem?.0));
            let mut earlier = found.into_iter().flatten().filter(|&&held| held < self.firsts[file]);
            let candidates = [earlier.next(), earlier.next()].map(|held| held.copied());
            candidates
                .into_iter()
                .flatten()
                .any(|held| self.unify(Vec::new(), Some([held, member])));
            holders.entry(name).or_insert([member; 2])[1] = member;
        }
    }

    /// Makes each pair one type, and the two members too; or changes nothing if that cannot be.
    fn unify(&mut self, mut pairs: Vec<(Spelled, Spelled)>, members: Option<[usize; 2]>) -> bool {
        let mut undo = Vec::new();
        let mut fits =
            members.is_none_or(|members| self.assume_one(members, &mut pairs, &mut undo));
        while fits && let Some((one, other)) = pairs.pop() {
            let before = pairs.len();
            fits = self.steps_left > 0
                && match (self.get(one), self.get(other)) {
                    (&Type::Named(left), &Type::Named(right)) => {
                        let members = [self.member(one.0, left), self.member(other.0, right)];
                        self.assume_one(members, &mut pairs, &mut undo)
                    }
                    (left, right) => self.match_shapes(left, right, &mut |left, right| {
                        pairs.push(((one.0, left), (other.0, right)));
                    }),
                };
            self.steps_left = self.steps_left.saturating_sub((1 + pairs.len() - before) as u64);
        }
        if !fits {
            undo.into_iter().rev().for_each(|(index, member)| self.members[index] = member);
        }
        fits
    }

    fn assume_one(
        &mut self,
        members: [usize; 2],
        pairs: &mut Vec<(Spelled, Spelled)>,
        undo: &mut Vec<(usize, Member)>,
    ) -> bool {
        let classes @ [one, other] = members.map(|member| self.class(member));
        if one == other {
            return true;
        }
        if self.is_struct(one) != self.is_struct(other) {
            return false;
        }
        pairs.extend(self.body(one).zip(self.body(other)));
        undo.extend(classes.map(|class| (class, self.members[class])));
        let is_smaller = self.members[one].size < self.members[other].size;
        let (root, child) = if is_smaller { (other, one) } else { (one, other) };
        self.join(root, child);
        true
    }

    fn join(&mut self, root: usize, child: usize) {
        let Member { size, definition, .. } = self.members[child];
        self.members[child].parent = root;
        let root = &mut self.members[root];
        root.size += size;
        root.definition = root.definition.into_iter().chain(definition).min();
    }

    /// Whether two types are equal if the pairs of parts that go to `parts` are.
    fn match_shapes(&self, left: &Type, right: &Type, parts: &mut dyn FnMut(Ty, Ty)) -> bool {
        let [mut left_parts, mut right_parts] = [Vec::new(), Vec::new()];
        let shape = |ty, parts: &mut Vec<Ty>| {
            with_parts(ty, self.pointers, &mut |part| {
                parts.push(part);
                Ty::VOID
            })
        };
        let fits = shape(left, &mut left_parts) == shape(right, &mut right_parts);
        left_parts.into_iter().zip(right_parts).for_each(|(left, right)| parts(left, right));
        fits && !hides_names(left)
    }

    /// Goes through the classes with each one's parts before it, so that equal parts are one by then.
    fn merge_equal_bodies(&mut self) {
        let mut by_body = FxHashMap::default();
        let mut is_entered = vec![false; self.count()];
        let mut stack = Vec::new();
        for member in 0..self.count() {
            let mut next = Some(member);
            loop {
                if let Some(class) = next.map(|member| self.class(member)) {
                    if !std::mem::replace(&mut is_entered[class], true) {
                        stack.push((class, self.parts(class)));
                    }
                } else if let Some((class, _)) = stack.pop()
                    && let Some((file, body)) = self.body(class)
                {
                    let first = *by_body.entry(self.key(file, body)).or_insert(class);
                    if first != class {
                        // Keys hold `first`, so it stays the root.
                        self.join(first, class);
                    }
                }
                let Some((_, parts)) = stack.last_mut() else { break };
                next = parts.next();
            }
        }
    }

    /// Equal for two types if they are one in the linked module. The reader limits the nesting.
    pub fn key(&mut self, file: usize, ty: Ty) -> Ty {
        let key = match self.get((file, ty)) {
            &Type::Named(index) => Type::Named(self.class(self.member(file, index)) as u32),
            Type::Extension(text) if hides_names(self.get((file, ty))) => {
                Type::Extension(format!("{file} {text}").into())
            }
            other => with_parts(other, self.pointers, &mut |part| self.key(file, part)),
        };
        self.keys.intern(key)
    }
}

/// A target extension type is kept as text, in which a name may mean another type in each module.
fn hides_names(ty: &Type) -> bool {
    matches!(ty, Type::Extension(text) if text.contains('%'))
}

/// The type with each type that it is directly made of replaced.
fn with_parts(ty: &Type, pointers: Pointers, replace: &mut dyn FnMut(Ty) -> Ty) -> Type {
    match *ty {
        Type::Pointer { address_space, pointee } => {
            let pointee = pointee.filter(|_| pointers == Pointers::Typed).map(replace);
            Type::Pointer { address_space, pointee }
        }
        Type::Vector { scalable, length, element } => {
            Type::Vector { scalable, length, element: replace(element) }
        }
        Type::Array { length, element } => Type::Array { length, element: replace(element) },
        Type::Struct { packed, ref fields } => {
            Type::Struct { packed, fields: fields.iter().copied().map(replace).collect() }
        }
        Type::Function { result, ref params, variadic } => {
            let result = replace(result);
            Type::Function {
                result,
                params: params.iter().copied().map(replace).collect(),
                variadic,
            }
        }
        _ => ty.clone(),
    }
}
