//! Namespaces, linkage specifications and `using` (C++23 9.8 to 9.11).

use super::declaration::Until;
use super::path::Qualifier;
use crate::names::Keyword;
use crate::parse::attribute::Attributes;
use crate::parse::declarator::Declarator;
use crate::parse::scope::Binding;
use crate::parse::specifier::{Origin, Storage};
use crate::parse::tree::{GLOBAL, ScopeId, Sort, Wanted};
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token, flag};
use crate::{limits, vocabulary};

/// The name that the ABI gives every unnamed namespace.
pub const UNNAMED: &str = "_GLOBAL__N_1";

impl Parser<'_> {
    /// Reads a namespace's definition or alias, from `inline` or `namespace` on.
    pub(super) fn namespace(&mut self) -> Parsed<()> {
        let mut is_inline = self.eat_keyword(Keyword::Inline);
        let (keyword, outer) = (self.bump(), self.scope.tree.current);
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        if self.peek(1).kind == Kind::Equal {
            return self.namespace_alias();
        }
        // Preprocessed text holds the real library, for which the model stands in.
        if keyword.has(flag::SYSTEM) && keyword.file != self.cxx.library_file {
            self.skip_declaration();
            return Ok(());
        }
        // The name may rest on a macro that a missing header could have defined otherwise.
        if self.token.has(flag::DOUBT) {
            self.doubt_linkage(self.token);
        }
        let mut scope = outer;
        loop {
            let name = self.token.is_name().then(|| self.bump());
            if let Some(word) = name.filter(|&name| {
                self.doubts.missing_include().is_some()
                    && vocabulary::suggests_namespace(self.text(name))
            }) {
                self.doubt_linkage(word);
            }
            scope = self.open_namespace(scope, name, is_inline)?;
            if !self.eat(Kind::ColonColon) {
                break;
            }
            is_inline = self.eat_keyword(Keyword::Inline);
        }
        self.attributes(&mut attributes)?;
        if self.is_undeclared(self.token) && self.is_macro_like(self.position) {
            let word = self.take_word(self.word_at(self.position));
            self.read_as_empty(word);
        }
        let is_bare = attributes.abi_tags.is_some_and(|tags| self.name_text(tags).is_empty());
        let node = &mut self.scope.tree[scope];
        node.tags = node.tags.or(if is_bare { node.name } else { attributes.abi_tags });
        let around = std::mem::replace(&mut node.visibility, attributes.visibility);
        let start = self.cxx.visibility_start;
        if attributes.visibility.is_some() {
            self.cxx.visibility_start = self.position;
        }
        self.scope.tree.current = scope;
        let read = self.braced_declarations();
        (self.scope.tree[scope].visibility, self.cxx.visibility_start) = (around, start);
        self.scope.tree.current = outer;
        read
    }

    fn open_namespace(
        &mut self,
        outer: ScopeId,
        name: Option<Token>,
        is_inline: bool,
    ) -> Parsed<ScopeId> {
        let key = name.map_or_else(|| self.intern(UNNAMED), |name| name.name);
        let tree = &mut self.scope.tree;
        if let Binding::Namespace(scope) = tree.ordinary(outer, key) {
            return Ok(scope);
        }
        // A namespace may be reopened from outside the inline one that holds it. Compilers disagree on
        // the symbols of what is added, so it gets no name for linkage.
        let mut inline = tree[outer].nominated.iter().filter(|&&inner| tree[inner].is_inline);
        let twin = inline.find_map(|&inner| tree.own(inner, key, Wanted::Type));
        if tree.outwards(outer).count() > limits::NESTING as usize {
            return Err(self.too_deep());
        }
        let is_hidden = name.is_none()
            || tree[outer].is_library
                && outer != GLOBAL
                && self.types.names.get(key.symbol()).starts_with("__");
        let label = if is_hidden { "" } else { self.types.names.get(key.symbol()) };
        let scope = tree.add_child(outer, Sort::Namespace, Some(key), label);
        tree.bind(outer, key, Binding::Namespace(scope));
        tree[scope].is_inline = is_inline;
        if let Some(Binding::Namespace(twin)) = twin {
            tree[scope].nominated.push(twin);
            tree[scope].name = None;
        }
        if is_inline || name.is_none() {
            self.nominate(outer, scope)?;
        }
        Ok(scope)
    }

    /// Makes the names of `inner` visible in `outer`.
    fn nominate(&mut self, outer: ScopeId, inner: ScopeId) -> Parsed<()> {
        let mut visible = vec![inner];
        self.scope.tree.gather_nominated(outer, &mut visible);
        self.scope.tree.gather_nominated(inner, &mut visible);
        if visible.len() > limits::NOMINATED_NAMESPACES {
            let most = limits::NOMINATED_NAMESPACES;
            let message =
                format!("more than {most} namespaces are used in one scope, which is the limit");
            return Err(self.error(self.previous(), message));
        }
        let nominated = &mut self.scope.tree[outer].nominated;
        if !nominated.contains(&inner) {
            nominated.push(inner);
        }
        Ok(())
    }

    fn namespace_alias(&mut self) -> Parsed<()> {
        let name = self.expect_name()?;
        self.bump();
        let path = self.path(Wanted::Type).ok_or_else(|| self.expected("a namespace"))?;
        self.scope.bind(name.name, path.binding);
        self.expect(Kind::Semicolon).map(drop)
    }

    fn braced_declarations(&mut self) -> Parsed<()> {
        if self.at(Kind::LBrace) && self.token.has(flag::UNCLOSED) {
            self.never_closed();
        }
        self.nested(|parser| {
            parser.expect(Kind::LBrace)?;
            parser.declarations(Until::Brace);
            parser.eat(Kind::RBrace);
            Ok(())
        })
    }

    /// Reads `extern "C"` or `extern "C++"`, and what it applies to.
    pub(super) fn language_linkage(&mut self) -> Parsed<()> {
        self.bump();
        let (literal, language) = (self.token, self.string()?);
        if language != "C" && language != "C++" {
            return Err(self.error(literal, "the language here is \"C\" or \"C++\""));
        }
        let outer = std::mem::replace(&mut self.cxx.has_c_linkage, language == "C");
        let read = if self.at(Kind::LBrace) {
            self.braced_declarations()
        } else {
            self.nested(Self::declaration)
        };
        self.cxx.has_c_linkage = outer;
        read
    }

    /// Reads whatever starts with `using`.
    pub(super) fn using(&mut self) -> Parsed<()> {
        let start = self.position;
        self.bump();
        if self.eat_keyword(Keyword::Namespace) || self.eat_keyword(Keyword::Enum) {
            let path = self.path(Wanted::Type).ok_or_else(|| self.expected("a name"))?;
            let scope = match path.binding {
                Binding::Namespace(scope) => Some(scope),
                Binding::Typedef(ty) => self.scope_of(ty),
                _ => None,
            };
            if let Some(scope) = scope {
                self.nominate(self.scope.tree.current, scope)?;
            }
        } else if self.token.is_name()
            && (self.peek(1).kind == Kind::Equal || self.is_attribute(self.position + 1))
        {
            self.alias_declaration(start)?;
        } else {
            self.using_declarator()?;
            while self.eat(Kind::Comma) {
                self.using_declarator()?;
            }
        }
        self.expect(Kind::Semicolon).map(drop)
    }

    /// `Name = type`, which is a typedef.
    fn alias_declaration(&mut self, start: usize) -> Parsed<()> {
        let (name, mut attributes) = (self.bump(), Attributes::default());
        self.attributes(&mut attributes)?;
        self.expect(Kind::Equal)?;
        let specifiers = self.specifiers_after(Storage::Typedef, Place::TypeName)?;
        if specifiers.origin == Origin::Absent {
            return Err(self.expected("a type"));
        }
        let ty = self.declarator(&specifiers, Place::TypeName)?;
        attributes.inherit(&ty.attributes);
        attributes.fault = attributes.fault.or(self.take_doubt());
        let mut declarator = Declarator { name: Some(name), attributes, ..ty };
        self.apply_type_attributes(&mut declarator);

        self.cxx_typedef(&specifiers, declarator, start);
        Ok(())
    }

    fn using_declarator(&mut self) -> Parsed<()> {
        self.eat_keyword(Keyword::Typename);
        let start = self.position;
        let qualifier = self.nested_name();
        if qualifier == Qualifier::None {
            return Err(self.expected("a qualified name"));
        }
        if !self.token.is_name() {
            // An operator, which no type or constant can depend on.
            while !matches!(self.token.kind, Kind::Semicolon | Kind::RBrace | Kind::End) {
                self.bump();
            }
            return Ok(());
        }
        let path = self.last_name(start, qualifier, Wanted::Any);
        let (scope, name) = (self.scope.tree.current, path.name.name);
        let tag = self.find(qualifier, path.name, Wanted::Tag);
        let is_constructor = self.tokens[self.position.saturating_sub(3)].name == name;
        if let Some(class) = self.class_in(scope).filter(|_| is_constructor) {
            self.facts_mut(class).declared.inherits_constructors = true;
        }
        if tag != Binding::None {
            self.scope.tree.bind_tag(scope, name, tag);
        }
        match path.binding {
            // Whatever it is, it hides the outer names.
            Binding::None if !is_constructor => {
                let ty = self.type_of_path(&path);
                self.scope.tree.bind_tag(scope, name, Binding::Typedef(ty));
            }
            Binding::Object(ty) if self.function_id(ty).is_some() => {
                self.bind_function(scope, name, Some(ty))
            }
            binding if binding != tag => self.scope.bind(name, binding),
            _ => {}
        }
        self.eat(Kind::Ellipsis);
        self.attributes(&mut Attributes::default())
    }
}
