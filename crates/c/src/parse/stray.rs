//! Undefined words where C has no room for one: beside a name or a tag, or after a definition.
//!
//! Such a word could be a convention or packing, so it is an error unless nothing that it could
//! stand for would change the answer.

use eightbyte_abi::{Kind as Type, TypeId};

use super::attribute::Attributes;
use super::convention::Calling;
use super::declarator::Declarator;
use super::fault::Fault;
use super::fragment::Word;
use super::specifier::Storage;
use super::{Parsed, Parser, Place};
use crate::names::{Keyword, listed};
use crate::token::{Kind, Token, flag};
use crate::vocabulary::{self, looks_like_macro};

impl Parser<'_> {
    pub(super) fn take_word(&mut self, word: Word) -> Token {
        let token = self.bump();
        self.seek(word.end);
        token
    }

    /// Whether the token is one of the words that C++ lets follow a function's declarator.
    pub(super) fn is_virtual_specifier(&self, token: Token) -> bool {
        self.is_cxx()
            && token.is_name()
            && listed("override final __final sealed", self.text(token))
    }

    /// Takes a word between a declarator's type and its name.
    #[inline]
    pub(super) fn stray_before_name(&mut self, declarator: &mut Declarator, place: Place) -> bool {
        let could_be = self.token.is_name()
            && matches!(self.peek(1).kind, Kind::Identifier | Kind::Star | Kind::LParen);
        if !could_be || !self.is_stray_before_name(place) {
            return false;
        }
        let (word, in_parentheses) =
            (self.word_at(self.position), self.previous().kind == Kind::LParen);
        let token = self.take_word(word);
        // In `(CALL *name)(...)` it can only be about the function, so the pointer is sound.
        if in_parentheses && self.at(Kind::Star) && place != Place::Parameter {
            let fault = self.unknown_word(token, "it could be a calling convention");
            declarator.attributes.convention = Some(Calling::refused(fault));
        } else {
            declarator.stray.get_or_insert(token);
        }
        true
    }

    fn is_stray_before_name(&mut self, place: Place) -> bool {
        if self.peek(1).kind == Kind::LParen && !self.is_macro_like(self.position)
            || !self.is_undeclared(self.token)
            || self.token.has(flag::LINE_START) && self.typedef_name(self.token).is_some()
        {
            return false;
        }
        let word = self.word_at(self.position);
        let mut next = word.end;
        while self.is_attribute(next) && self.token_at(next).kind == Kind::Identifier {
            next = self.word_at(next).end;
        }
        let (token, after) = (self.token_at(next), self.token_at(next + 1).kind);
        match token.keyword() {
            Some(keyword) => {
                matches!(keyword, Keyword::Const | Keyword::Volatile | Keyword::Restrict)
                    && !word.has_arguments()
                    && !token.has(flag::LINE_START)
            }
            None if token.kind == Kind::Star => true,
            None if self.is_virtual_specifier(token)
                || self.is_cxx() && listed("requires try", self.text(token)) =>
            {
                false
            }
            // `CALL (*name)(int)`.
            None if token.kind == Kind::LParen => after == Kind::Star && !word.has_arguments(),
            None if !token.is_name() || place == Place::TypeName => false,
            // A missing semicolon or comma, then a type.
            None if token.has(flag::LINE_START)
                && matches!(after, Kind::Identifier | Kind::Star)
                && !self.is_macro_like(self.position) =>
            {
                false
            }
            None if word.has_arguments() => {
                !self.is_macro_like(next)
                    && !self.starts_type(token)
                    && !self.is_identifier_list(word.start + 2)
            }
            None if place != Place::Parameter
                && after != Kind::LParen
                && vocabulary::is_packing_word(self.text(token)) =>
            {
                false
            }
            // `name OF((int))` and `name ALIGNED(8)`, but `Call GETX(int)`.
            None if self.is_macro_like(next) && !self.is_macro_like(self.position) => {
                place == Place::File
                    && after == Kind::LParen
                    && self.starts_type(self.token_at(next + 2))
            }
            None => self.token_at(next + 2).kind != Kind::LParen || after != Kind::LParen,
        }
    }

    /// Takes a word after a declarator. After a prototype it is read as empty, as in front of one,
    /// unless it is named like a convention.
    pub(super) fn stray_after_declarator(
        &mut self,
        declarator: &mut Declarator,
        place: Place,
    ) -> bool {
        if !self.is_undeclared(self.token) || place == Place::TypeName || self.cxx_token().is_some()
        {
            return false;
        }
        let word = self.word_at(self.position);
        let after = self.token_at(word.end);
        let ends = matches!(
            after.kind,
            Kind::Semicolon
                | Kind::Comma
                | Kind::RParen
                | Kind::Equal
                | Kind::LBrace
                | Kind::Colon
                | Kind::RBrace
        ) || self.is_attribute(word.end)
            || after.keyword() == Some(Keyword::Asm)
            || self.is_virtual_specifier(after)
            || after.is_name() && self.is_macro_like(word.end);
        let is_function = self.function_id(declarator.ty).is_some();
        if !ends
            || (is_function || word.has_arguments() && self.previous().has(flag::LINE_START))
                && !self.is_macro_like(word.start)
        {
            return false;
        }
        let token = self.take_word(word);
        if is_function && !vocabulary::suggests_convention(self.text(token)) {
            declarator.attributes.fault = declarator.attributes.fault.or(self.read_as_empty(token));
        } else {
            declarator.stray.get_or_insert(token);
        }
        true
    }

    /// Takes the parentheses of `int UNUSED(x)` in a parameter, which C would read as a function,
    /// and refuses `int PREFIX(name)(int)`.
    pub(super) fn macro_around_name(
        &mut self,
        declarator: &mut Declarator,
        word: Token,
        place: Place,
    ) -> Parsed<()> {
        let inner = self.peek(1);
        if !inner.is_name() || self.typedef_name(inner).is_some() {
            return Ok(());
        }
        if self.peek(3).kind == Kind::LParen {
            return Err(self.unknown_word(word, "it could stand for the name"));
        }
        let text = self.text(word);
        if place == Place::Parameter && (looks_like_macro(text) || vocabulary::is_remark(text)) {
            self.seek(self.position + 3);
            (declarator.name, declarator.stray) = (Some(inner), declarator.stray.or(Some(word)));
        }
        Ok(())
    }

    /// Beside a parameter's name, a word is read as empty if it cannot be part of the type.
    pub(super) fn stray_in_parameter(&mut self, word: Token, ty: TypeId) -> Option<Fault> {
        let is_pointer = matches!(self.types.plain_kind(ty), Type::Pointer { .. });
        if is_pointer || vocabulary::is_remark(self.text(word)) {
            return self.read_as_empty(word);
        }
        Some(self.unknown_word(word, "it could be part of the type"))
    }

    /// Takes the word in `struct PACKED tag {`, `struct tag PACKED {` or `struct ALIGNED(8) {`.
    pub(super) fn stray_beside_tag(&mut self, into: &mut Attributes) -> Parsed<()> {
        if !self.token.is_name()
            || !matches!(self.peek(1).kind, Kind::Identifier | Kind::LParen | Kind::LBrace)
        {
            return Ok(());
        }
        // Most often it is the tag.
        if self.previous().keyword().is_some()
            && self.peek(1).kind == Kind::LBrace
            && !vocabulary::is_packing_word(self.text(self.token))
        {
            return Ok(());
        }
        let (word, text) = (self.word_at(self.position), self.text(self.token));
        let (next, after) = (self.token_at(word.end), self.token_at(word.end + 1).kind);
        let is_stray = match next.kind {
            Kind::LBrace if self.previous().is_name() && !self.is_attribute(word.start - 1) => {
                text != "final"
            }
            Kind::LBrace => word.has_arguments() || vocabulary::is_packing_word(text),
            _ => {
                next.is_name()
                    && after == Kind::LBrace
                    && !self.is_attribute(word.end)
                    && self.text(next) != "final"
                    && (looks_like_macro(text) || !self.is_macro_like(word.end))
            }
        };
        if is_stray {
            let token = self.take_word(word);
            into.fault = Some(self.unknown_word(token, "it could be packing or an alignment"));
        }
        self.attributes(into)
    }

    /// The fault in `} name WORD;` or `} @word;`, where the word may be meant for the definition.
    pub(super) fn stray_beside_declarator(&mut self) -> Option<Fault> {
        let (token, next) = (self.token, self.peek(1));
        if token.kind == Kind::Other {
            return Some(self.fault_at(token.span(), "this could be packing or an alignment"));
        }
        let are_two_words = token.is_name()
            && self.is_undeclared(next)
            && !self.is_attribute(self.position + 1)
            && self.peek(2).kind == Kind::Semicolon
            && !next.has(flag::LINE_START);
        are_two_words.then(|| self.unknown_word(next, "it could be packing or an alignment"))
    }

    /// Takes a word after the `}` of a definition that is not its declarator.
    pub(super) fn stray_after_definition(
        &mut self,
        storage: Storage,
        place: Place,
    ) -> Option<Token> {
        if !self.is_undeclared(self.token) || self.is_attribute(self.position) {
            return None;
        }
        let word = self.word_at(self.position);
        if self.token.has(flag::LINE_START) && self.typedef_name(self.token).is_some() {
            return None;
        }
        let (text, next) = (self.text(self.token), self.token_at(word.end));
        let suggests_macro = || looks_like_macro(text) || vocabulary::suggests_layout(text);
        let is_stray = match next.kind {
            _ if word.has_arguments() => {
                suggests_macro()
                    || self.peek(2).kind != Kind::RParen && !self.starts_type(self.peek(2))
            }
            Kind::Star => true,
            Kind::Identifier if !next.is_name() || self.is_attribute(word.end) => {
                storage == Storage::None && place == Place::File && looks_like_macro(text)
            }
            // Of `} name WORD;` the word is taken after the declarator.
            Kind::Identifier if vocabulary::suggests_layout(self.text(next)) => {
                vocabulary::is_packing_word(text)
            }
            Kind::Identifier => suggests_macro() || !self.is_macro_like(word.end),
            Kind::Semicolon | Kind::End if storage != Storage::None => false,
            Kind::Semicolon | Kind::End if place == Place::File => suggests_macro(),
            Kind::Semicolon => vocabulary::is_packing_word(text),
            _ => false,
        };
        is_stray.then(|| self.take_word(word))
    }

    /// A macro after an enumerator can only mark it, as deprecated or as new.
    pub(super) fn skip_enumerator_macros(&mut self) {
        while self.is_undeclared(self.token)
            && !self.token.has(flag::LINE_START)
            && vocabulary::is_remark(self.text(self.token))
        {
            let token = self.take_word(self.word_at(self.position));
            self.read_as_empty(token);
        }
    }
}
