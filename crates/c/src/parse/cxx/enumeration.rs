//! Enumerations in C++ (C++23 9.7.1), which have scopes and are types of their own.

use eightbyte_abi::{Int, Kind as Type, TypeId};

use super::path::{Path, Qualifier};
use crate::names::Keyword;
use crate::parse::attribute::Attributes;
use crate::parse::enumeration::Range;
use crate::parse::scope::Binding;
use crate::parse::specifier::{Collected, Origin, Storage};
use crate::parse::tree::{ScopeId, Sort, Wanted};
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token};

impl Parser<'_> {
    pub(super) fn enum_specifier(
        &mut self,
        outer: &mut Collected,
        place: Place,
    ) -> Parsed<(TypeId, Origin)> {
        let start = self.position;
        self.bump();
        let is_scoped = self.eat_keyword(Keyword::Class) || self.eat_keyword(Keyword::Struct);
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        while self.macro_before_tag(&mut attributes) {}
        let path = self.path(Wanted::Tag);
        let fixed = self.enum_base(place)?.or(is_scoped.then(|| self.types.int(Int::Int)));
        let declares = self.at(Kind::LBrace)
            || self.at(Kind::Semicolon) && fixed.or(self.implied_enum_base()).is_some();
        match &path {
            Some(path) if !declares => return Ok((self.type_of_path(path), Origin::Named)),
            None if !self.at(Kind::LBrace) => return Err(self.expected("a name or `{`")),
            _ => {}
        }
        let fixed = fixed.or(self.implied_enum_base());
        let name = path.as_ref().map(|path| path.name).or_else(|| self.typedef_name_ahead(outer));
        let scope = self.enum_scope(path.as_ref(), name);
        self.scope.tree[scope].tags = self.scope.tree[scope].tags.or(attributes.abi_tags);
        let tag = name.map(|name| self.unique_tag(scope, name));
        let (ty, range, read) = if self.at(Kind::LBrace) {
            let enclosing = std::mem::replace(&mut self.scope.tree.current, scope);
            let prototypes = std::mem::take(&mut self.scope.prototypes);
            // Until they are declared there for good, the enclosing scope sees the enumerators so far.
            let owner = self.scope.tree[scope].parent;
            self.scope.tree[owner].nominated.push(scope);
            let defined = self.enum_definition(tag, fixed, outer, attributes, place, start);
            self.scope.tree[owner].nominated.retain(|&nominated| nominated != scope);
            (self.scope.tree.current, self.scope.prototypes) = (enclosing, prototypes);
            defined
        } else {
            let underlying =
                self.by_value(fixed.unwrap_or(self.types.void()), self.since(self.tokens[start]));
            (self.enum_type(tag, underlying, None), Range::default(), Ok(()))
        };
        let owner = self.scope.tree[scope].parent;
        if name.is_some() {
            self.name_enum(scope, ty, &range, fixed);
        }
        if let Some(path) = &path {
            self.scope.tree.bind_tag(owner, path.name.name, Binding::Typedef(ty));
        }
        for &(name, index) in range.constants.iter().filter(|_| !is_scoped) {
            self.scope.tree.bind(owner, name, Binding::Constant(index as u32));
        }
        read.map(|()| (ty, Origin::Defined))
    }

    /// The `Name` of `typedef enum { … } Name`, which linkage goes by.
    fn typedef_name_ahead(&self, outer: &Collected) -> Option<Token> {
        let mut position =
            self.group_end(self.position).filter(|_| outer.storage == Storage::Typedef)?;
        while self.is_attribute(position) && self.tokens[position].kind == Kind::Identifier {
            position = self.word_at(position).end;
        }
        let (name, next) = (self.tokens[position], self.token_at(position + 1).kind);
        (name.is_name() && !matches!(next, Kind::LBracket | Kind::LParen)).then_some(name)
    }

    /// The scope that an earlier declaration opened, or a new one.
    fn enum_scope(&mut self, path: Option<&Path>, name: Option<Token>) -> ScopeId {
        let owner = match path.map(|path| path.qualifier) {
            Some(Qualifier::Scope(scope)) => scope,
            _ => self.scope.tree.current,
        };
        if let Some(Binding::Typedef(ty)) =
            path.and_then(|path| self.scope.tree.own(owner, path.name.name, Wanted::Tag))
            && let Some(&scope) = self.cxx.enums.get(&self.identity(ty))
        {
            return scope;
        }
        let label = name.map_or("", |name| name.spelling(&self.types.names));
        self.scope.tree.add_child(owner, Sort::Enum, name.map(|name| name.name), label)
    }

    /// Enums with one tag are one type, so those whose qualified names are shown alike get primes.
    fn unique_tag(&mut self, scope: ScopeId, name: Token) -> Token {
        loop {
            let path = self.scope.tree[scope].path.clone();
            let tag = self.intern(&path);
            if *self.cxx.enum_tags.entry(tag).or_insert(scope) == scope {
                return name.becomes(Kind::Identifier, tag);
            }
            self.scope.tree[scope].path = format!("{path}′{}", self.cxx.enum_tags.len());
        }
    }

    /// Once an enum is complete, its enumerators have its type, and promote as their values allow.
    fn name_enum(&mut self, scope: ScopeId, ty: TypeId, range: &Range, fixed: Option<TypeId>) {
        self.scope.tree[scope].ty = Some(ty);
        self.cxx.enums.insert(self.identity(ty), scope);
        if !matches!(self.types.kind(ty), Type::Enum { .. }) {
            return;
        }
        if fixed.is_none() && self.fits_int(range) {
            self.scope.narrow_enums.insert(ty);
        }
        for &(_, index) in &range.constants {
            self.scope.constants[index].ty = ty;
        }
    }
}
