//! C++'s tree of scopes, and the lookup of names in it (C++23 6.5). For C it stays empty.

use eightbyte_abi::TypeId;
use rustc_hash::FxHashMap;

use super::scope::Binding;
use crate::Visibility;
use crate::names::{Name, slot};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);

pub const GLOBAL: ScopeId = ScopeId(0);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Namespace,
    Class,
    Enum,
    /// A template's parameters, bound to one list of arguments.
    Parameters,
}

/// A base class, direct or not.
#[derive(Clone, Copy)]
pub struct Ancestor {
    pub scope: ScopeId,
    /// It depends on a template's parameter, so only qualified names are looked up in it.
    pub dependent: bool,
}

#[derive(Default)]
pub struct Node {
    pub parent: ScopeId,
    pub sort: Sort,
    /// The name that linkage goes by.
    pub name: Option<Name>,
    /// The qualified name, as reports show it.
    pub path: String,
    pub ty: Option<TypeId>,
    /// Its `abi_tag`s, with commas between them.
    pub tags: Option<Name>,
    /// A class's, or that of the block of a namespace that is being read.
    pub visibility: Option<Visibility>,
    pub is_inline: bool,
    /// It belongs to our model of the standard library.
    pub is_library: bool,
    /// Its inline and unnamed namespaces, and those of its using-directives.
    pub nominated: Vec<ScopeId>,
    /// Each class comes before its own bases.
    pub ancestors: Vec<Ancestor>,
}

/// Which declarations of a name count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Any,
    /// Types, templates and namespaces, which a function or a variable does not hide before `::`.
    Type,
    /// Classes, enums and class templates.
    Tag,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    ordinary: Binding,
    tag: Binding,
    /// The [`Tree::clock`] of its first declaration.
    since: u32,
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    entries: FxHashMap<(ScopeId, Name), Entry>,
    /// By name, whether any scope has it. Most names are parameters', which none has.
    is_known: Vec<bool>,
    pub current: ScopeId,
    /// Counts declarations.
    pub clock: u32,
    /// While a template is read again, what namespaces have gained since its definition is hidden.
    pub horizon: Option<u32>,
}

impl std::ops::Index<ScopeId> for Tree {
    type Output = Node;

    fn index(&self, scope: ScopeId) -> &Node {
        &self.nodes[scope.0 as usize]
    }
}

impl std::ops::IndexMut<ScopeId> for Tree {
    fn index_mut(&mut self, scope: ScopeId) -> &mut Node {
        &mut self.nodes[scope.0 as usize]
    }
}

impl Tree {
    pub fn is_in_use(&self) -> bool {
        !self.nodes.is_empty()
    }

    pub fn add(&mut self, node: Node) -> ScopeId {
        self.nodes.push(node);
        ScopeId(self.nodes.len() as u32 - 1)
    }

    /// A scope within `parent`, shown as `label`. With no label it has its parent's path.
    pub fn add_child(
        &mut self,
        parent: ScopeId,
        sort: Sort,
        name: Option<Name>,
        label: &str,
    ) -> ScopeId {
        let (path, is_library) = (self.qualify(parent, label), self[parent].is_library);
        self.add(Node { parent, sort, name, path, is_library, ..Node::default() })
    }

    pub fn qualify(&self, scope: ScopeId, name: &str) -> String {
        let path = self[scope].path.as_str();
        [path, if path.is_empty() || name.is_empty() { "" } else { "::" }, name].concat()
    }

    /// `scope` and those around it, out to the global one.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| (scope != GLOBAL).then(|| self[scope].parent))
    }

    /// The namespace or class that `scope` is a member of.
    pub fn owner(&self, scope: ScopeId) -> ScopeId {
        let mut outer = self.outwards(self[scope].parent);
        outer.find(|&outer| self[outer].sort != Sort::Parameters).unwrap_or(GLOBAL)
    }

    pub fn innermost_namespace(&self) -> ScopeId {
        self.outwards(self.current)
            .find(|&scope| self[scope].sort == Sort::Namespace)
            .unwrap_or(GLOBAL)
    }

    fn entry(&mut self, scope: ScopeId, name: Name) -> &mut Entry {
        self.clock += 1;
        *slot(&mut self.is_known, name) = true;
        self.entries.entry((scope, name)).or_insert(Entry { since: self.clock, ..Entry::default() })
    }

    pub fn bind(&mut self, scope: ScopeId, name: Name, binding: Binding) {
        self.entry(scope, name).ordinary = binding;
    }

    pub fn bind_tag(&mut self, scope: ScopeId, name: Name, binding: Binding) {
        self.entry(scope, name).tag = binding;
    }

    /// What `scope` itself declares, leaving out tags.
    pub fn ordinary(&self, scope: ScopeId, name: Name) -> Binding {
        self.entries.get(&(scope, name)).map_or(Binding::None, |entry| entry.ordinary)
    }

    /// What `scope` itself declares.
    pub fn own(&self, scope: ScopeId, name: Name, wanted: Wanted) -> Option<Binding> {
        self.visible(scope, name, wanted, None)
    }

    fn visible(
        &self,
        scope: ScopeId,
        name: Name,
        wanted: Wanted,
        horizon: Option<u32>,
    ) -> Option<Binding> {
        let entry = self.entries.get(&(scope, name))?;
        let is_late = horizon.is_some_and(|horizon| entry.since > horizon);
        let found = match (wanted, entry.ordinary) {
            _ if is_late && self[scope].sort == Sort::Namespace => return None,
            (Wanted::Tag, _) | (_, Binding::None) => entry.tag,
            (Wanted::Any, ordinary)
            | (
                _,
                ordinary @ (Binding::Typedef(_) | Binding::Namespace(_) | Binding::Template(_)),
            ) => ordinary,
            _ => entry.tag,
        };
        (found != Binding::None).then_some(found)
    }

    /// Adds the namespaces that `scope` nominates, and those that they do.
    pub fn gather_nominated(&self, scope: ScopeId, into: &mut Vec<ScopeId>) {
        let (mut from, mut next) = (Some(scope), into.len());
        while let Some(scope) = from {
            for nominated in &self[scope].nominated {
                if !into.contains(nominated) {
                    into.push(*nominated);
                }
            }
            (from, next) = (into.get(next).copied(), next + 1);
        }
    }

    /// The lookup of `scope::name`.
    pub fn member(&self, scope: ScopeId, name: Name, wanted: Wanted) -> Option<Binding> {
        self.own(scope, name, wanted).or_else(|| {
            let mut others: Vec<_> = self[scope].ancestors.iter().map(|base| base.scope).collect();
            self.gather_nominated(scope, &mut others);
            others.into_iter().find_map(|other| self.own(other, name, wanted))
        })
    }

    /// The lookup of an unqualified name. The names of a nominated namespace are seen in the
    /// nearest scope that encloses it too.
    pub fn lookup(&self, name: Name, wanted: Wanted) -> Option<Binding> {
        if self.is_known.get(name.index()) != Some(&true) {
            return None;
        }
        let visible = |scope| self.visible(scope, name, wanted, self.horizon);
        let mut nominated = Vec::new();
        self.outwards(self.current).find_map(|scope| {
            let mut bases = self[scope].ancestors.iter().filter(|base| !base.dependent);
            visible(scope).or_else(|| bases.find_map(|base| visible(base.scope))).or_else(|| {
                self.gather_nominated(scope, &mut nominated);
                let is_within =
                    |&&inner: &&ScopeId| self.outwards(inner).any(|outer| outer == scope);
                nominated.iter().filter(is_within).find_map(|&inner| visible(inner))
            })
        })
    }
}
