//! Declarations in namespaces, and what those in classes share with them (C++23 9.1).

use eightbyte_abi::Kind as Type;

use super::path::Qualifier;
use crate::names::Keyword;
use crate::parse::declaration::Ending;
use crate::parse::declarator::Declarator;
use crate::parse::fault::Fault;
use crate::parse::function::{Declaration, Properties};
use crate::parse::member::Body;
use crate::parse::scope::Binding;
use crate::parse::specifier::{Origin, Specifiers, Storage};
use crate::parse::{Doubt, Parsed, Parser, Place};
use crate::token::{Kind, flag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    End,
    Brace,
}

impl Parser<'_> {
    pub(super) fn declarations(&mut self, until: Until) {
        while !(self.at(Kind::End) || until == Until::Brace && self.at(Kind::RBrace)) {
            // Declarations that may come or go before this one do not change it.
            self.token.flags &= !flag::OTHER_DECLARATIONS;
            if self.token.has(flag::OTHER_TEXT) && self.faults.linkage_doubt.is_none() {
                self.faults.linkage_doubt =
                    self.fault_of_cause(Some(self.doubts.cause_at(self.token)));
            }
            (self.doubt, self.functions.declaring) = (Doubt::default(), None);
            let start = self.position;
            if let Err(fault) = self.declaration() {
                let end = self.end_of_failed(start);
                self.abandon(start, end.max(start + 1), fault);
            }
        }
    }

    /// The nearer of the ends that C's rules and C++'s brackets give a declaration. They are tried
    /// over a growing stretch, so that the farther one costs nothing.
    fn end_of_failed(&mut self, start: usize) -> usize {
        let mut limit = self.position + 64;
        loop {
            let end = self
                .declaration_end_before(start, limit)
                .max(self.position)
                .min(self.resume_point(start, limit));
            if end < limit {
                return end;
            }
            limit += limit - start;
        }
    }

    /// Moves to the `end` of a declaration that failed, and spoils the name that it was declaring.
    pub(super) fn abandon(&mut self, start: usize, end: usize, fault: Fault) {
        let name = self.likely_name(start, end);
        let is_type = [Keyword::Typedef, Keyword::Using]
            .into_iter()
            .any(|keyword| self.has_keyword(start..name.unwrap_or(start), keyword));
        match (self.functions.declaring.take(), name.map(|name| self.tokens[name])) {
            (_, Some(name)) if is_type => {
                let ty = self.poison(name.name.symbol(), fault);
                self.scope.bind(name.name, Binding::Typedef(ty));
            }
            (Some((name, true)), _) if !self.is_replaying() => {
                let span = name.to(self.tokens[end - 1]);
                let declaration = Declaration {
                    ty: None,
                    span,
                    properties: Properties::default(),
                    fault: Some(fault),
                };
                let name = self.qualified_token(name);
                self.list_function(name, declaration);
            }
            (_, Some(name))
                if self.is_replaying()
                    && name.is_name()
                    && self.has_keyword(start..end, Keyword::Static) =>
            {
                let value = self.unknown_value(fault);
                self.scope.bind_constant(name.name, value);
            }
            _ => {}
        }
        self.seek(end);
    }

    pub(super) fn declaration(&mut self) -> Parsed<()> {
        let next = self.peek(1);
        match (self.token.keyword(), next.keyword()) {
            (Some(Keyword::Namespace), _) | (Some(Keyword::Inline), Some(Keyword::Namespace)) => {
                self.namespace()
            }
            (Some(Keyword::Extern), _) if next.kind == Kind::String => self.language_linkage(),
            (Some(Keyword::Extension), _) => {
                self.bump();
                Ok(())
            }
            (Some(Keyword::Extern), Some(Keyword::Template)) | (Some(Keyword::Asm), _) => {
                self.skip_declaration();
                Ok(())
            }
            // What a module owns has the module's name in its symbol.
            _ if self.at_word("export") && self.text(next) == "module" => {
                self.doubt_linkage(next);
                self.skip_declaration();
                Ok(())
            }
            _ if self.is_deduction_guide() => {
                self.skip_declaration();
                Ok(())
            }
            _ => self.block_declaration(None),
        }
    }

    fn is_deduction_guide(&self) -> bool {
        let name = self.position + usize::from(self.at_keyword(Keyword::Explicit));
        self.token_at(name + 1).kind == Kind::LParen
            && self.token_at(name).is_name()
            && self
                .short_group_end(name + 1)
                .is_some_and(|end| self.tokens[end].kind == Kind::Arrow)
    }

    /// A declaration that may stand in a namespace or, with a `body`, in a class.
    pub(super) fn block_declaration(&mut self, body: Option<&mut Body>) -> Parsed<()> {
        match self.token.keyword() {
            _ if self.eat(Kind::Semicolon) => Ok(()),
            Some(Keyword::Using) => self.using(),
            Some(Keyword::Template) => self.template_declaration(),
            Some(Keyword::StaticAssert) => self.cxx_static_assertion(body),
            _ => self.simple_declaration(body),
        }
    }

    pub(super) fn simple_declaration(&mut self, mut body: Option<&mut Body>) -> Parsed<()> {
        let (start, place) =
            (self.position, if body.is_some() { Place::Member } else { Place::File });
        let specifiers = self.specifiers(place)?;
        if let Some(body) = body.as_deref_mut() {
            if self.member_without_declarator(body, &specifiers, start)? {
                return Ok(());
            }
        } else if specifiers.origin == Origin::Absent && self.only_macros(&specifiers) {
            return Ok(());
        } else if self.position > start && self.eat(Kind::Semicolon) {
            self.macros_as_empty(specifiers.macros);
            return Ok(());
        }
        let is_special =
            self.at_path() || self.at(Kind::Tilde) || self.at_keyword(Keyword::Operator);
        if specifiers.origin == Origin::Absent && !is_special {
            return Err(self.expected("a declaration"));
        }
        let (scope, mut doubt) = (self.scope.tree.current, None);
        loop {
            let ending =
                self.cxx_init_declarator(body.as_deref_mut(), &specifiers, start, &mut doubt);
            self.scope.tree.current = scope;
            if ending? == Ending::Definition {
                return Ok(());
            }
            if !self.at(Kind::Comma) {
                return self.expect(Kind::Semicolon).map(drop);
            }
            self.bump();
        }
    }

    fn cxx_init_declarator(
        &mut self,
        body: Option<&mut Body>,
        specifiers: &Specifiers,
        start: usize,
        doubt: &mut Option<Fault>,
    ) -> Parsed<Ending> {
        let (first, place) = (self.token, if body.is_some() { Place::Member } else { Place::File });
        let mut declarator = self.declarator(specifiers, place)?;
        let is_function =
            self.function_id(declarator.ty).is_some() && specifiers.storage != Storage::Typedef;
        if specifiers.origin == Origin::Absent && !is_function {
            return Err(self.has_no_type(&declarator));
        }
        let mut body = match body {
            Some(body) if !is_function && specifiers.storage == Storage::None => {
                return self
                    .data_member(body, specifiers, declarator, first, start)
                    .map(|()| Ending::Declaration);
            }
            body => body,
        };
        let Some(name) = declarator.name else { return Err(self.expected("a name or `;`")) };
        *doubt = doubt.or(self.take_doubt());
        declarator.attributes.fault = declarator.attributes.fault.or(*doubt);
        if let Some(body) = body.as_deref_mut() {
            body.spoil(*doubt);
            self.facts_mut(body.id).class.unlike_c = true;
        }
        if is_function {
            return self.cxx_function(body, specifiers, declarator, start);
        }
        self.functions.declaring = None;
        if self.is_unknown(specifiers.ty) && !specifiers.inferred && self.opens_declarations() {
            return Err(self.unknown_word(self.tokens[start], "it could begin a definition"));
        }
        if specifiers.storage == Storage::Typedef {
            self.cxx_typedef(specifiers, declarator, start);
        } else if declarator.id.qualifier == Qualifier::None
            || self.at(Kind::Equal)
                && declarator.id.qualifier == Qualifier::Scope(self.scope.tree.current)
        {
            self.object(specifiers, &declarator, name)?;
        } else {
            self.seek(self.expression_end(self.position));
        }
        Ok(Ending::Declaration)
    }

    /// Whether a brace stands here that holds declarations, not an initializer.
    fn opens_declarations(&self) -> bool {
        self.at(Kind::LBrace)
            && self.group_end(self.position).is_some_and(|end| {
                self.tokens[end - 2].kind == Kind::Semicolon
                    || self.tokens[end].kind != Kind::Semicolon
                        && self.tokens[end].kind != Kind::Comma
            })
    }

    pub(super) fn has_no_type(&mut self, declarator: &Declarator) -> Fault {
        match declarator.name {
            Some(name) if crate::vocabulary::looks_like_macro(self.text(name)) => {
                self.functions.declaring = None;
                self.unknown_word(name, "it could stand for members")
            }
            Some(name) => self.error(name, format!("`{}` has no type", self.text(name))),
            None => self.expected("a declaration"),
        }
    }

    /// A typedef, which also gives a class with no name one for linkage (C++23 9.2.4).
    pub(super) fn cxx_typedef(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        start: usize,
    ) {
        if let (Origin::Untagged, Type::Record(id), Some(name)) =
            (specifiers.origin, self.types.kind(declarator.ty), declarator.name)
        {
            let (scope, tree) = (self.facts(id).scope, &self.scope.tree);
            if tree[scope].name.is_none() {
                let path = tree.qualify(tree.current, self.text(name));
                let node = &mut self.scope.tree[scope];
                (node.name, node.path) = (Some(name.name), path);
                self.records.declarators.insert(id, name.name);
            }
        }
        self.typedef(specifiers, declarator, start);
    }

    /// Most assertions in C++ are about traits, so one that cannot be checked is passed quietly.
    fn cxx_static_assertion(&mut self, body: Option<&mut Body>) -> Parsed<()> {
        let (keyword, condition) = (self.bump(), self.position + 1);
        if !self.at(Kind::LParen) {
            return Err(self.expected("`(`"));
        }
        self.skip_group()?;
        let failure = self.look_ahead(condition, |parser| {
            let fails = parser.integer_constant() == Ok(Ok(0));
            match parser.token.kind {
                Kind::Comma | Kind::RParen if fails => {
                    parser.eat(Kind::Comma);
                    Some(parser.string().unwrap_or_default())
                }
                _ => None,
            }
        });
        if let Some(text) = failure.filter(|_| self.doubt_around(condition).is_none()) {
            let message = match text.as_str() {
                _ if keyword.file == self.cxx.library_file => text,
                "" => "static assertion failed".into(),
                _ => format!("static assertion failed: {text}"),
            };
            let fault = self.error(keyword, message);
            if let Some(body) = body.filter(|_| self.is_replaying()) {
                body.spoil(Some(fault));
            }
        }
        self.expect(Kind::Semicolon).map(drop)
    }
}
