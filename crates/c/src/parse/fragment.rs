//! Words that nothing defines, as in a fragment whose includes are missing.
//!
//! Each is an unknown type, a macro in front of a prototype (read as empty, with a note), or a
//! stray word that could be a convention or packing (an error). Its spelling helps to tell which
//! word is the type and which the name, but never decides that a stray word is harmless.

use eightbyte_abi::Kind as Type;
use eightbyte_report::{Diagnostic, Severity};

use super::declarator::Declarator;
use super::fault::Fault;
use super::specifier::{
    Collected, Specifiers, Step, Storage, is_modifier_keyword, is_type_keyword,
};
use super::{Parsed, Parser, Place};
use crate::names::Keyword;
use crate::token::{Kind, Token, flag};
use crate::vocabulary::{self, looks_like_macro};

/// How many undefined words in a row are weighed together.
const LONGEST_RUN: usize = 8;

/// An undefined word, and the position after it and its arguments.
#[derive(Clone, Copy)]
struct Word {
    start: usize,
    end: usize,
}

impl Word {
    fn has_arguments(self) -> bool {
        self.end > self.start + 1
    }
}

impl Parser<'_> {
    /// The word at `start` with its parentheses, unless they open a declarator.
    fn word_at(&self, start: usize) -> Word {
        let opens_pointer = |at: usize| matches!(self.token_at(at).kind, Kind::Star | Kind::Caret);
        let has_group = self.token_at(start + 1).kind == Kind::LParen && !opens_pointer(start + 2);
        let end = has_group.then(|| self.short_group_end(start + 1)).flatten();
        // In `unknown_t (name)(int)` and `unknown_t (CALL *name)(int)` they are no arguments.
        let end = end.filter(|&end| {
            self.token_at(end).kind != Kind::LParen
                || !self.token_at(end - 2).is_name()
                || self.is_macro_like(start) && end == start + 4
        });
        Word { start, end: end.unwrap_or(start + 1) }
    }

    fn is_macro_like(&self, position: usize) -> bool {
        looks_like_macro(self.text(self.tokens[position]))
    }

    /// The undefined words from here on, and the position of what ends them.
    fn run_of_words(&mut self) -> (Vec<Word>, usize) {
        let (mut words, mut position) = (Vec::new(), self.position);
        while words.len() < LONGEST_RUN && position - self.position < 1024 {
            let token = self.token_at(position);
            let is_atomic_type = token.keyword() == Some(Keyword::Atomic)
                && self.token_at(position + 1).kind == Kind::LParen;
            if self.is_attribute(position) {
                position = match token.kind {
                    Kind::LBracket => self.short_group_end(position).unwrap_or(position + 1),
                    _ => self.word_at(position).end,
                };
            } else if token
                .keyword()
                .is_some_and(|k| is_modifier_keyword(k) || k == Keyword::Extension)
                && !is_atomic_type
            {
                position += 1;
            } else if token.is_name() && (words.is_empty() || !self.is_type_in_use(position)) {
                let word = self.word_at(position);
                words.push(word);
                position = word.end;
                // Parameters, most likely; what follows them is no part of the specifiers.
                if word.has_arguments() && words.len() > 1 && !self.is_macro_like(word.start) {
                    break;
                }
            } else {
                break;
            }
        }
        (words, position)
    }

    /// Whether the name at `position` is a type that a declarator follows, not one being redeclared.
    fn is_type_in_use(&mut self, position: usize) -> bool {
        let next = self.token_at(position + 1).kind;
        let is_last = matches!(next, Kind::Semicolon | Kind::Equal);
        !is_last && self.typedef_name(self.tokens[position]).is_some()
    }

    /// Reads the undefined word that stands where a declaration's type should.
    #[cold]
    pub(super) fn unknown_words(&mut self, so_far: &mut Collected, place: Place) -> Parsed<Step> {
        self.refuse_cxx_keyword()?;
        let (words, end) = self.run_of_words();
        let Some(&first) = words.first() else { return Ok(Step::Done) };
        let is_old_style = first.has_arguments()
            && place == Place::File
            && self.is_identifier_list(first.start + 2)
            && !self.is_macro_like(first.start);
        let is_bracket =
            place == Place::File && vocabulary::is_linkage_bracket(self.text(self.token));
        let type_index = match self.type_among(&words, end, place) {
            _ if is_old_style => return Ok(Step::Done),
            _ if is_bracket => None,
            Ok(index) => index,
            // Nothing but a name, or a macro that is a whole declaration.
            Err(())
                if place == Place::File
                    && self.is_macro_like(first.start)
                    && so_far.storage != Storage::Typedef =>
            {
                None
            }
            Err(()) => return Ok(Step::Done),
        };
        let token = self.token;
        while self.position < first.end {
            self.bump();
        }
        if type_index != Some(0) {
            so_far.macros = Some((so_far.macros.map_or(first.start, |macros| macros.0), first.end));
            return Ok(Step::Other);
        }
        let ty = if first.has_arguments() {
            let message = self.unknown_word_message(token, "the type depends on it");
            let fault = self.once_for(token, message);
            self.poison(token.name.symbol(), fault)
        } else {
            self.types.intern(Type::Unknown(token.name.symbol()))
        };
        so_far.set_type(ty);
        Ok(Step::Type)
    }

    /// Which word is the type: none if a real type follows. An error if the only word is a name.
    fn type_among(
        &mut self,
        words: &[Word],
        end: usize,
        place: Place,
    ) -> Result<Option<usize>, ()> {
        let (after, last) = (self.token_at(end), words[words.len() - 1]);
        let ends_in_parameters =
            words.len() > 1 && last.has_arguments() && !self.is_macro_like(last.start);
        let real_type = after.keyword().is_some_and(|k| {
            is_type_keyword(k) || k == Keyword::Atomic || k == Keyword::StaticAssert
        }) || self.typedef_name(after).is_some();
        if !ends_in_parameters && (real_type || words.len() == LONGEST_RUN) {
            return Ok(None);
        }
        let unnamed = words.len() == 1
            && (place == Place::Parameter || after.kind == Kind::Colon && place == Place::Member);
        let name_follows =
            matches!(after.kind, Kind::Star | Kind::Caret | Kind::Amp | Kind::AmpAmp)
                || after.kind == Kind::LParen
                    && (words.len() == 1
                        || last.has_arguments()
                        || self.short_group_end(end).is_some());
        let candidates =
            if (name_follows && !ends_in_parameters) || unnamed || place == Place::TypeName {
                words
            } else {
                &words[..words.len() - 1]
            };
        // `unknown_t x UNUSED` ends in a macro, not in its name.
        let ends_in_macro = candidates.len() > 1
            && candidates.len() < words.len()
            && self.is_macro_like(last.start)
            && !self.is_macro_like(candidates[0].start);
        let candidates = if ends_in_macro { &candidates[..1] } else { candidates };
        let plain = candidates.iter().rposition(|word| !self.is_macro_like(word.start));
        let unexported = || {
            candidates.iter().position(|word| {
                !vocabulary::is_export_word(self.text(self.tokens[word.start]))
                    && !word.has_arguments()
            })
        };
        let is_lone = |index: &usize| *index + 1 == candidates.len() || !name_follows;
        plain
            .or(unexported().filter(is_lone))
            .or(candidates.len().checked_sub(1))
            .map(Some)
            .ok_or(())
    }

    /// The undefined words of [`Specifiers::macros`].
    fn macros_in(&self, macros: Option<(usize, usize)>) -> Vec<Token> {
        let (mut position, end) = macros.unwrap_or((0, 0));
        let mut words = Vec::new();
        while position < end {
            let token = self.tokens[position];
            if token.is_name() && !self.is_attribute(position) {
                words.push(token);
            }
            position = self.word_at(position).end;
        }
        words
    }

    #[inline]
    pub(super) fn macros_as_empty(&mut self, macros: Option<(usize, usize)>) {
        if macros.is_some() {
            self.macros_in(macros).into_iter().for_each(|word| self.read_as_empty(word));
        }
    }

    /// On a type or a member, a macro could be anything but the C++ brackets that headers open with.
    #[inline]
    pub(super) fn macros_as_fault(&mut self, macros: Option<(usize, usize)>) -> Option<Fault> {
        macros?;
        let mut fault = None;
        for word in self.macros_in(macros) {
            if vocabulary::is_linkage_bracket(self.text(word)) {
                self.read_as_empty(word);
            } else {
                fault =
                    fault.or(Some(self.unknown_word(word, "it could be packing or an alignment")));
            }
        }
        fault
    }

    /// Passes over a declaration that is only undefined macros, such as `DECLARE_LIST(int);`.
    pub(super) fn only_macros(&mut self, specifiers: &Specifiers) -> bool {
        let ends =
            matches!(self.token.kind, Kind::Semicolon | Kind::End | Kind::RBrace | Kind::LBrace)
                || self.at_keyword(Keyword::StaticAssert)
                || self.at(Kind::String) && specifiers.storage == Storage::Extern;
        if specifiers.macros.is_none() || !ends {
            return false;
        }
        for word in self.macros_in(specifiers.macros) {
            if vocabulary::is_linkage_bracket(self.text(word)) {
                self.read_as_empty(word);
            } else if !word.has(flag::SYSTEM) {
                let message = self.unknown_word_message(word, "whatever it declares is left out");
                let fault = self.once_for(word, message);
                self.report(fault, Severity::Warning);
            }
        }
        if self.at(Kind::String) {
            self.seek(self.position - 1);
        }
        !self.at(Kind::LBrace) || self.skip_group().is_ok()
    }

    pub(super) fn read_as_empty(&mut self, word: Token) {
        let message = format!("`{}` is not defined, and is read as empty", self.text(word));
        self.assume(word, message);
    }

    /// Notes, once for each word, what it has been taken for.
    pub(super) fn assume(&mut self, word: Token, message: String) {
        if !word.has(flag::SYSTEM) && self.faults.noted.insert(word.name.symbol()) {
            self.log.add(Diagnostic::note(word.span(), message));
        }
    }

    pub(super) fn unknown_word_message(&self, word: Token, risk: &str) -> Diagnostic {
        let text = self.text(word);
        let after = self.sources[word.file as usize].text.get(word.end as usize..).unwrap_or("");
        let arguments = if after.starts_with('(') { "(...)" } else { "" };
        let meaning = match text.to_ascii_uppercase() {
            upper if upper.contains("PACK") && arguments.is_empty() => " __attribute__((packed))",
            upper if upper.contains("ALIGN") && !arguments.is_empty() => {
                " __attribute__((aligned(__VA_ARGS__)))"
            }
            _ => "",
        };
        let help = format!(
            "add what it stands for, such as `#define {text}{arguments}{meaning}`, or include its header"
        );
        Diagnostic::error(word.span(), format!("`{text}` is not defined, and {risk}"))
            .with_help(help)
    }

    /// The error for a stray word, given once however often the word stands.
    pub(super) fn unknown_word(&mut self, word: Token, risk: &str) -> Fault {
        let fault = self.once_for(word, self.unknown_word_message(word, risk));
        if !word.has(flag::SYSTEM) && !self.faults.tentative {
            self.report(fault, Severity::Error);
        }
        fault
    }

    fn take_word(&mut self, word: Word) -> Token {
        let token = self.bump();
        self.seek(word.end);
        token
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
            declarator.attributes.convention =
                Some(self.unknown_word(token, "it could be a calling convention"));
        } else {
            declarator.stray.get_or_insert(token);
        }
        true
    }

    fn is_stray_before_name(&mut self, place: Place) -> bool {
        if self.peek(1).kind == Kind::LParen && !self.is_macro_like(self.position)
            || !self.is_undeclared(self.token)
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
            || after.is_name() && self.is_macro_like(word.end);
        let is_function = self.function_id(declarator.ty).is_some();
        if !ends || is_function && !self.is_macro_like(word.start) {
            return false;
        }
        let token = self.take_word(word);
        if is_function && !vocabulary::suggests_convention(self.text(token)) {
            self.read_as_empty(token);
        } else {
            declarator.stray.get_or_insert(token);
        }
        true
    }

    /// Takes the word in `struct PACKED tag {`, `struct ALIGNED(8) {` or `struct PACKED {`.
    pub(super) fn stray_before_tag(&mut self) -> Option<Token> {
        if !self.token.is_name()
            || !matches!(self.peek(1).kind, Kind::Identifier | Kind::LParen | Kind::LBrace)
        {
            return None;
        }
        let word = self.word_at(self.position);
        let (next, after) = (self.token_at(word.end), self.token_at(word.end + 1).kind);
        let is_stray = match next.kind {
            Kind::LBrace => {
                word.has_arguments() || vocabulary::is_packing_word(self.text(self.token))
            }
            _ => {
                next.is_name()
                    && after == Kind::LBrace
                    && !self.is_attribute(word.end)
                    && self.text(next) != "final"
            }
        };
        is_stray.then(|| self.take_word(word))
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
        let (text, next) = (self.text(self.token), self.token_at(word.end));
        let is_stray = match next.kind {
            _ if word.has_arguments() => {
                looks_like_macro(text) || vocabulary::is_packing_word(text)
            }
            Kind::Star => true,
            Kind::Identifier if !next.is_name() || self.is_attribute(word.end) => {
                storage == Storage::None && place == Place::File && looks_like_macro(text)
            }
            // Of `} name WORD;` the word is taken after the declarator.
            Kind::Identifier if vocabulary::suggests_layout(self.text(next)) => {
                vocabulary::is_packing_word(text)
            }
            Kind::Identifier => looks_like_macro(text) || !self.is_macro_like(word.end),
            Kind::Semicolon | Kind::End if storage != Storage::None => false,
            Kind::Semicolon | Kind::End if place == Place::File => {
                looks_like_macro(text) || vocabulary::suggests_layout(text)
            }
            Kind::Semicolon => looks_like_macro(text) && vocabulary::is_packing_word(text),
            _ => false,
        };
        is_stray.then(|| self.take_word(word))
    }

    /// A macro after an enumerator can only mark it, as deprecated or as new.
    pub(super) fn skip_enumerator_macros(&mut self) {
        while self.is_undeclared(self.token)
            && !self.token.has(flag::LINE_START)
            && vocabulary::is_availability_word(self.text(self.token))
        {
            let token = self.take_word(self.word_at(self.position));
            self.read_as_empty(token);
        }
    }
}
