//! The members of a class (C++23 11.4). After a faulty one, the rest are still read.

use eightbyte_abi::{Kind as Type, TypeId};

use super::special::DataMember;
use crate::names::{Keyword, Name};
use crate::parse::declarator::Declarator;
use crate::parse::fault::Fault;
use crate::parse::member::Body;
use crate::parse::scope::Binding;
use crate::parse::specifier::{Origin, Specifiers};
use crate::parse::{Parsed, Parser};
use crate::token::{Kind, Token, flag};
use crate::vocabulary;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Public,
    Protected,
    Private,
}

impl Access {
    pub fn keyword(self) -> &'static str {
        ["public", "protected", "private"][self as usize]
    }
}

impl Parser<'_> {
    pub(super) fn class_members(&mut self, body: &mut Body) -> Parsed<()> {
        if self.at(Kind::LBrace) && self.token.has(flag::UNCLOSED) {
            return Err(self.never_closed());
        }
        self.expect(Kind::LBrace)?;
        while !self.eat(Kind::RBrace) {
            let start = self.position;
            self.functions.declaring = None;
            // Members that may come or go before this one change the class, but not this one.
            if self.token.has(flag::OTHER_DECLARATIONS) {
                let fault = self.fault_of_cause(Some(self.doubts.cause_at(self.token)));
                self.lose_members(body, fault);
                self.token.flags &= !flag::OTHER_DECLARATIONS;
            }
            if let Err(fault) = self.class_member(body) {
                let end = self.declaration_end(start).max(self.position);
                if !self.is_replaying() || self.may_shape_class(start, end) {
                    self.lose_members(body, Some(fault));
                }
                if self.tokens[end].kind == Kind::End {
                    return Err(fault);
                }
                self.abandon(start, end.max(start + 1), fault);
            }
            body.spoil(self.take_doubt());
        }
        Ok(())
    }

    fn lose_members(&mut self, body: &mut Body, fault: Option<Fault>) {
        body.spoil(fault);
        self.facts_mut(body.id).declared.lacks_members |= fault.is_some();
    }

    /// Whether a member of a template that could not be read may bear on layout or triviality.
    fn may_shape_class(&self, start: usize, end: usize) -> bool {
        let Some(name) = self.likely_name(start, end) else { return true };
        let has = |keyword| self.has_keyword(start..name, keyword);
        let (token, next) = (self.tokens[name], self.tokens[name + 1].kind);
        let is_plain_function = match token.keyword() {
            Some(_) => next != Kind::Equal,
            None => {
                next == Kind::LParen
                    && self.scope.tree[self.scope.tree.current].name != Some(token.name)
            }
        };
        let is_apart = [Keyword::Static, Keyword::Typedef, Keyword::Using, Keyword::Friend]
            .into_iter()
            .any(has);
        !is_apart && (!is_plain_function || has(Keyword::Virtual))
    }

    fn class_member(&mut self, body: &mut Body) -> Parsed<()> {
        match self.token.keyword() {
            Some(Keyword::Access) => {
                self.facts_mut(body.id).declared.access = match self.text(self.token) {
                    "public" => Access::Public,
                    "protected" => Access::Protected,
                    _ => Access::Private,
                };
                self.bump();
                // Qt's `public slots:`.
                if self.is_undeclared(self.token) && self.peek(1).kind == Kind::Colon {
                    let word = self.bump();
                    self.read_as_empty(word);
                }
                self.facts_mut(body.id).class.unlike_c = true;
                self.expect(Kind::Colon).map(drop)
            }
            Some(Keyword::Using | Keyword::Template | Keyword::StaticAssert | Keyword::Friend) => {
                self.facts_mut(body.id).class.unlike_c = true;
                self.block_declaration(Some(body))
            }
            // Qt's `signals:`.
            None if self.is_undeclared(self.token)
                && self.peek(1).kind == Kind::Colon
                && self.peek(2).kind != Kind::Number
                && self.typedef_name(self.token).is_none() =>
            {
                let word = self.bump();
                self.bump();
                let message =
                    self.unknown_word_message(word, "it could stand for an access specifier");
                body.spoil(Some(self.once_for(word, message)));
                Ok(())
            }
            _ => self.block_declaration(Some(body)),
        }
    }

    /// Sees to the undefined words among a member's specifiers, and reads the rest of a member that
    /// has no declarator. False if one follows.
    pub(super) fn member_without_declarator(
        &mut self,
        body: &mut Body,
        specifiers: &Specifiers,
        start: usize,
    ) -> Parsed<bool> {
        let stands_alone = specifiers.origin == Origin::Absent && self.at(Kind::Semicolon);
        let fault = self.macros_among_members(specifiers.macros, stands_alone);
        self.lose_members(body, fault);
        let is_whole = matches!(
            self.token.keyword(),
            Some(Keyword::Access | Keyword::Using | Keyword::Template | Keyword::StaticAssert)
        );
        if specifiers.origin == Origin::Absent
            && specifiers.macros.is_some()
            && (is_whole || self.at(Kind::RBrace))
        {
            return Ok(true);
        }
        if !self.at(Kind::Semicolon) || self.position == start {
            return Ok(false);
        }
        if self.tokens[start].keyword() == Some(Keyword::Class) {
            self.facts_mut(body.id).class.unlike_c = true;
        }
        if specifiers.modifiers.is_friend {
            self.befriend(body, specifiers.ty);
        } else if specifiers.origin == Origin::Untagged
            || self.is_unknown(specifiers.ty)
            || self.names_anonymous_member(specifiers, start)
        {
            self.member_without_name(body, specifiers, self.tokens[start]);
            self.note_data_members(body, specifiers, start, false);
            self.adopt(body, specifiers, None);
        }
        self.bump();
        Ok(true)
    }

    /// Microsoft's anonymous member, which is just a class's name.
    fn names_anonymous_member(&self, specifiers: &Specifiers, start: usize) -> bool {
        specifiers.origin == Origin::Named
            && self.tokens[start].is_name()
            && self.types.body(specifiers.ty).is_some()
    }

    /// A word such as `Q_OBJECT` may stand for any members. One named for export or as a remark does not.
    fn macros_among_members(
        &mut self,
        macros: Option<(usize, usize)>,
        stands_alone: bool,
    ) -> Option<Fault> {
        let mut fault = None;
        for word in self.macros_in(macros) {
            let text = self.text(word);
            if stands_alone || !vocabulary::is_export_word(text) && !vocabulary::is_remark(text) {
                let message =
                    self.unknown_word_message(word, "it could stand for members, or change one");
                fault = fault.or(Some(self.once_for(word, message)));
            }
        }
        fault
    }

    fn befriend(&mut self, body: &Body, friend: TypeId) {
        let name = match (self.scope_of(friend), self.types.plain_kind(friend)) {
            (Some(scope), _) => self.scope.tree[scope].name,
            (_, Type::Unknown(name)) => Some(Name(name.0)),
            _ => None,
        };
        self.facts_mut(body.id).declared.friends.extend(name);
    }

    pub(super) fn data_member(
        &mut self,
        body: &mut Body,
        specifiers: &Specifiers,
        declarator: Declarator,
        first: Token,
        start: usize,
    ) -> Parsed<()> {
        self.functions.declaring = None;
        body.spoil(self.macros_as_fault(specifiers.macros));
        let ty = declarator.ty;
        self.settle_member_pointer(ty);
        let name = self.field(body, declarator, first, start)?;
        if let Some(name) = name {
            self.scope.bind(name, Binding::Object(ty));
        }
        let is_initialized = self.at(Kind::Equal) || self.at(Kind::LBrace);
        if is_initialized {
            self.seek(self.expression_end(self.position));
        }
        self.note_data_members(body, specifiers, start, is_initialized);
        self.adopt(body, specifiers, name);
        Ok(())
    }

    /// Keeps the class's facts in step with its fields.
    fn note_data_members(
        &mut self,
        body: &Body,
        specifiers: &Specifiers,
        start: usize,
        is_initialized: bool,
    ) {
        let is_dependent = self.is_replaying()
            && (specifiers.origin != Origin::Named
                || self
                    .is_dependent(start..self.likely_name(start, self.position).unwrap_or(start)));
        let declared = &mut self.facts_mut(body.id).declared;
        let member = DataMember {
            access: declared.access,
            is_mutable: specifiers.modifiers.is_mutable,
            is_initialized,
            is_dependent,
        };
        declared.data_members.resize(body.fields.len(), member);
    }

    /// Notes where a class with no name stands, for the names of its callbacks.
    fn adopt(&mut self, body: &Body, specifiers: &Specifiers, name: Option<Name>) {
        if let Some(inner) =
            self.class_of(specifiers.ty).filter(|_| specifiers.origin == Origin::Untagged)
        {
            self.records.parents.entry(inner).or_insert((body.id, name));
        }
    }
}
