//! What names and tags stand for (C23 6.2.1, 6.2.3), with the built-in types as a last resort.

use eightbyte_abi::{Kind as Type, RecordId, RecordKind, Symbol, TypeId};
use eightbyte_report::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribute::Attributes;
use super::cxx::TemplateId;
use super::tree::{GLOBAL, ScopeId, Tree, Wanted};
use super::value::Value;
use super::{Parsed, Parser};
use crate::builtin::{self, Environment};
use crate::names::{Name, slot};
use crate::platform::Platform;
use crate::token::{Token, flag};
use crate::{Variable, lex};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    None,
    Typedef(TypeId),
    /// A variable or a parameter whose value is not known.
    Object(TypeId),
    /// An index into [`Scope::constants`].
    Constant(u32),
    /// An index into the function entries.
    Function(u32),
    Namespace(ScopeId),
    Template(TemplateId),
    /// Functions of C++ that are not told apart.
    Overloads,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagState {
    Declared,
    Defined,
    /// Defined by us, so a definition of the user's replaces it.
    BuiltIn,
}

#[derive(Clone, Copy)]
pub struct Tag {
    pub ty: TypeId,
    pub state: TagState,
}

enum Shadowed {
    Binding(Name, Binding),
    Tag(Name, Option<Tag>),
}

#[derive(Default)]
pub struct Scope {
    /// In C++, only parameters are here, and the rest is in the tree.
    bindings: Vec<Binding>,
    pub tree: Tree,
    /// A template's argument is being read, which a `>` ends.
    pub in_arguments: bool,
    /// The enums of C++ that promote to `int` although their underlying type may not.
    pub narrow_enums: FxHashSet<TypeId>,
    pub constants: Vec<Value>,
    pub variables: Vec<Variable>,
    /// What variables ask for. Unlike a typedef's alignment, it is no part of their type.
    pub object_alignments: FxHashMap<Name, u64>,
    tags: Vec<Option<Tag>>,
    /// Attributes that a tag was given before its definition.
    pub early_attributes: FxHashMap<Name, Attributes>,
    /// What each enum that was used before its definition has turned out to be.
    pub late_enums: FxHashMap<TypeId, TypeId>,
    /// How many parameter lists are open, and what their declarations hide.
    pub prototypes: u32,
    shadowed: Vec<Shadowed>,
    pub builtin_typedefs: FxHashMap<Name, Option<TypeId>>,
    pub environment: Environment,
    /// A built-in definition is being read, which the user's names must not change.
    pub in_builtin: bool,
}

/// What is set aside while text from elsewhere is read. The default is that of file scope.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub scope: ScopeId,
    pub horizon: Option<u32>,
    pub prototypes: u32,
    pub in_arguments: bool,
    pub in_builtin: bool,
}

impl Scope {
    /// Gives the context that is left.
    pub fn enter(&mut self, context: Context) -> Context {
        use std::mem::replace;
        Context {
            scope: replace(&mut self.tree.current, context.scope),
            horizon: replace(&mut self.tree.horizon, context.horizon),
            prototypes: replace(&mut self.prototypes, context.prototypes),
            in_arguments: replace(&mut self.in_arguments, context.in_arguments),
            in_builtin: replace(&mut self.in_builtin, context.in_builtin),
        }
    }

    #[inline]
    pub fn binding(&self, name: Name) -> Binding {
        match self.bindings.get(name.index()) {
            _ if self.in_builtin => Binding::None,
            _ if self.tree.is_in_use() => self.tree.lookup(name, Wanted::Any).unwrap_or_default(),
            binding => binding.copied().unwrap_or_default(),
        }
    }

    /// What an earlier declaration in this very scope has made of a name.
    #[inline]
    pub fn own_binding(&self, name: Name) -> Binding {
        if self.tree.is_in_use() {
            self.tree.ordinary(self.tree.current, name)
        } else {
            self.binding(name)
        }
    }

    /// The type of a parameter in one of the open lists.
    pub fn parameter(&self, name: Name) -> Option<TypeId> {
        match self.bindings.get(name.index()) {
            Some(&Binding::Object(ty)) if self.prototypes > 0 => Some(ty),
            _ => None,
        }
    }

    #[inline]
    pub fn bind(&mut self, name: Name, binding: Binding) {
        if self.prototypes == 0 && self.tree.is_in_use() {
            return self.tree.bind(self.tree.current, name, binding);
        }
        let old = std::mem::replace(slot(&mut self.bindings, name), binding);
        if self.prototypes > 0 {
            self.shadowed.push(Shadowed::Binding(name, old));
        }
    }

    pub fn add_constant(&mut self, value: Value) -> Binding {
        self.constants.push(value);
        Binding::Constant(self.constants.len() as u32 - 1)
    }

    pub fn bind_constant(&mut self, name: Name, value: Value) {
        let binding = self.add_constant(value);
        self.bind(name, binding);
    }

    pub fn tag(&self, name: Name) -> Option<Tag> {
        *self.tags.get(name.index())?
    }

    /// A tag that is only mentioned in a parameter list outlives it, which forgives a fragment
    /// that defines the type further down.
    pub fn declare_tag(&mut self, name: Name, ty: TypeId) {
        *slot(&mut self.tags, name) = Some(Tag { ty, state: TagState::Declared });
    }

    pub fn define_tag(&mut self, name: Name, ty: TypeId) {
        let state = if self.in_builtin { TagState::BuiltIn } else { TagState::Defined };
        let old = slot(&mut self.tags, name).replace(Tag { ty, state });
        if self.prototypes > 0 {
            self.shadowed.push(Shadowed::Tag(name, old));
        }
    }

    pub fn enter_prototype(&mut self) -> usize {
        self.prototypes += 1;
        self.shadowed.len()
    }

    pub fn leave_prototype(&mut self, mark: usize) {
        self.prototypes -= 1;
        for shadowed in self.shadowed.drain(mark..).rev() {
            match shadowed {
                Shadowed::Binding(name, old) => self.bindings[name.index()] = old,
                Shadowed::Tag(name, old) => self.tags[name.index()] = old,
            }
        }
    }
}

impl Parser<'_> {
    /// Whether the token is a name that nothing declares.
    pub(super) fn is_undeclared(&self, token: Token) -> bool {
        token.is_name() && self.scope.binding(token.name) == Binding::None
    }

    /// The type that a name stands for.
    #[inline]
    pub(super) fn typedef_name(&mut self, token: Token) -> Option<TypeId> {
        if !token.is_name() {
            return None;
        }
        match self.scope.binding(token.name) {
            Binding::Typedef(ty) => Some(ty),
            Binding::None => self.builtin_typedef(token),
            _ => None,
        }
    }

    #[inline(never)]
    pub(super) fn builtin_typedef(&mut self, token: Token) -> Option<TypeId> {
        if let Some(&known) = self.scope.builtin_typedefs.get(&token.name) {
            return known;
        }
        let text = self.builtin_text(self.text(token));
        let ty = text.and_then(|text| {
            let (inner, attributes) = self.read_builtin(text, token, Self::attributed_type_name)?;
            Some(self.alias(token.name.symbol(), inner, attributes.align))
        });
        let ty = ty.or_else(|| self.builtin_class(token));
        self.scope.builtin_typedefs.insert(token.name, ty);
        if let (Some(ty), "bool", Some(header)) =
            (ty, self.text(token), self.doubts.missing_include())
        {
            let message = format!(
                "`{}` is read as C's own, not as a type of the missing {header}",
                self.types.spell(ty)
            );
            self.log.add(Diagnostic::note(token.span(), message));
        }
        ty
    }

    /// In C++, a built-in struct needs no `struct`.
    fn builtin_class(&mut self, token: Token) -> Option<TypeId> {
        self.grammar?;
        self.builtin_text(&format!("struct:{}", self.text(token)))?;
        self.read_builtin(&format!("struct {}", self.text(token)), token, Self::type_name)
    }

    /// Whether some header's declarations are missing, or have only a stand-in.
    pub(super) fn lacks_headers(&self) -> bool {
        self.doubts.missing_include().is_some() || self.scope.environment == Environment::Hosted
    }

    /// Whether the name at `position` is a type's. In C++ it may be qualified.
    #[inline]
    pub(super) fn names_type(&mut self, position: usize) -> bool {
        match self.grammar {
            Some(cxx) => (cxx.names_type)(self, position),
            None => self.typedef_name(self.token_at(position)).is_some(),
        }
    }

    /// The token of a name that is being declared, with the qualified name for its text.
    #[inline]
    pub(super) fn qualified_token(&mut self, name: Token) -> Token {
        let tree = &self.scope.tree;
        if tree.current == GLOBAL {
            return name;
        }
        let qualified = tree.qualify(tree.current, self.text(name));
        Token { name: Name(self.types.names.intern(&qualified).0), ..name }
    }

    pub(super) fn builtin_text(&self, key: &str) -> Option<&'static str> {
        builtin::type_name(key, Platform::of(self.types.target()), self.scope.environment)
    }

    /// Parses text of our own as if it stood at `site`, at file scope.
    pub(super) fn read_builtin<T>(
        &mut self,
        text: &str,
        site: Token,
        parse: fn(&mut Self) -> Parsed<T>,
    ) -> Option<T> {
        let mut tokens = lex::tokens(text, &mut self.types.names);
        for token in &mut tokens {
            *token = Token { flags: flag::SYSTEM, ..site.becomes(token.kind, token.name) };
        }
        let outer = self.scope.enter(Context {
            in_builtin: true,
            horizon: self.scope.tree.horizon,
            ..Context::default()
        });
        let depth = std::mem::take(&mut self.depth);
        let result = self.aside(&tokens, parse);
        self.depth = depth;
        self.scope.enter(outer);
        result.ok()
    }

    /// A typedef, which also names a record that has no tag.
    pub(super) fn alias(&mut self, name: Symbol, inner: TypeId, align: Option<u64>) -> TypeId {
        if let Type::Record(id) = self.types.plain_kind(inner) {
            self.types.name_record(id, name, align);
        }
        self.types.intern(Type::Alias { name: Some(name), inner, align })
    }

    /// `ty`, once an enum's later definition or a built-in struct's has been supplied.
    pub(super) fn complete(&mut self, ty: TypeId) -> TypeId {
        let plain = self.types.plain(ty);
        match (self.types.kind(plain), self.scope.late_enums.get(&plain)) {
            (Type::Record(id), _) => match self.grammar {
                Some(cxx) => (cxx.complete)(self, id),
                None if self.is_open_tag(id) => self.define_builtin_struct(id),
                None => {}
            },
            (_, Some(&inner)) => {
                return match self.types.kind(ty) {
                    Type::Alias { name, align, .. } => {
                        self.types.intern(Type::Alias { name, inner, align })
                    }
                    _ => inner,
                };
            }
            _ => {}
        }
        ty
    }

    fn is_open_tag(&self, id: RecordId) -> bool {
        let record = self.types.record(id);
        let known = record.tag.and_then(|tag| self.scope.tag(Name(tag.0)));
        known.is_some_and(|known| known.ty == record.ty && known.state == TagState::Declared)
    }

    pub(super) fn define_builtin_struct(&mut self, id: RecordId) {
        let record = self.types.record(id);
        let (Some(tag), RecordKind::Struct) = (record.tag, record.kind) else { return };
        let tag = self.types.names.get(tag);
        if let Some(body) = self.builtin_text(&format!("struct:{tag}")) {
            self.read_builtin(&format!("struct {tag} {body}"), self.previous(), Self::type_name);
        }
    }

    /// `struct`, `union` or `enum`, if `name` is a tag.
    pub(super) fn tag_keyword(&self, name: Symbol) -> Option<&'static str> {
        Some(match self.types.plain_kind(self.scope.tag(Name(name.0))?.ty) {
            Type::Record(id) => self.types.record(id).kind.keyword(),
            _ => "enum",
        })
    }
}
