//! Words that nothing defines, as in a fragment whose includes are missing.
//!
//! Each is an unknown type, a macro in front of a prototype (read as empty, with a note), or one
//! of the [stray](super::stray) words. Its spelling helps to tell which is the type and which the name.

use eightbyte_abi::Kind as Type;
use eightbyte_report::{Diagnostic, Severity};

use super::fault::Fault;
use super::specifier::{
    Collected, Specifiers, Step, Storage, is_modifier_keyword, is_type_keyword,
};
use super::{Parsed, Parser, Place};
use crate::names::Keyword;
use crate::token::{Kind, Token, flag};
use crate::vocabulary::{self, Switch, looks_like_macro};

/// How many undefined words in a row are weighed together.
const LONGEST_RUN: usize = 8;

/// An undefined word, and the position after it and its arguments.
#[derive(Clone, Copy)]
pub struct Word {
    pub start: usize,
    pub end: usize,
}

impl Word {
    pub fn has_arguments(self) -> bool {
        self.end > self.start + 1
    }
}

impl Parser<'_> {
    /// The word at `start` with its parentheses, unless they open a declarator.
    pub(super) fn word_at(&self, start: usize) -> Word {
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

    pub(super) fn is_macro_like(&self, position: usize) -> bool {
        looks_like_macro(self.text(self.tokens[position]))
    }

    /// The first undefined word that is named like a macro, from `start` up to here.
    pub(super) fn first_macro(&self, start: usize) -> Option<Token> {
        let is_macro = |&at: &usize| self.is_undeclared(self.tokens[at]) && self.is_macro_like(at);
        (start..self.position).find(is_macro).map(|at| self.tokens[at])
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
        !is_last && self.names_type(position)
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
            self.follow_packing_macro(first);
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

    /// `PACK_PUSH` and `PRAGMA_PACK(1)` bear on every record up to their counterpart.
    fn follow_packing_macro(&mut self, word: Word) {
        let tokens = &self.tokens[word.start..word.end];
        let text: String = tokens.iter().take(3).map(|&token| self.text(token)).collect();
        self.records.packing_macro = match vocabulary::packing_switch(&text) {
            Some(Switch::On) => {
                let token = tokens[0];
                let message = self.unknown_word_message(token, "it could be a `#pragma pack`");
                Some(self.once_for(token, message))
            }
            Some(Switch::Off) => None,
            None => return,
        };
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
            use Keyword::*;
            is_type_keyword(k)
                || matches!(k, Atomic | StaticAssert | Namespace | Template | Using | Access)
        }) || self.names_type(end);
        let is_more_parameters = place == Place::Parameter
            && words.len() + usize::from(after.kind == Kind::Star) > 2
            && vocabulary::suggests_parameters(self.text(self.token));
        if !ends_in_parameters && (real_type || is_more_parameters || words.len() == LONGEST_RUN) {
            return Ok(None);
        }
        let unnamed = words.len() == 1
            && (place == Place::Parameter || after.kind == Kind::Colon && place == Place::Member);
        let name_follows =
            matches!(after.kind, Kind::Star | Kind::Caret | Kind::Amp | Kind::AmpAmp)
                || after.keyword() == Some(Keyword::Operator)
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
        // `unknown_t x UNUSED` and `IN UNKNOWN x OPTIONAL` end in a macro, not in their name.
        let is_remark = candidates.len() < words.len()
            && self.is_macro_like(last.start)
            && vocabulary::is_remark(self.text(self.tokens[last.start]));
        let ends_in_macro = candidates.len() > 1
            && candidates.len() < words.len()
            && self.is_macro_like(last.start)
            && !self.is_macro_like(candidates[0].start);
        let candidates = match candidates {
            [first, ..] if ends_in_macro => std::slice::from_ref(first),
            [rest @ .., _] if !rest.is_empty() && is_remark => rest,
            _ => candidates,
        };
        let plain = candidates.iter().rposition(|word| !self.is_macro_like(word.start));
        let unexported = || {
            candidates.iter().position(|word| {
                !vocabulary::is_decoration(self.text(self.tokens[word.start]))
                    && !word.has_arguments()
            })
        };
        // In `ONE TWO *name` the second is the type, unless it is named like a convention.
        let is_lone = |index: &usize| {
            *index + 1 == candidates.len()
                || !name_follows
                || vocabulary::suggests_convention(self.text(self.tokens[last.start]))
                    && place == Place::File
        };
        plain
            .or(unexported().filter(is_lone))
            .or(candidates.len().checked_sub(1))
            .map(Some)
            .ok_or(())
    }

    /// The undefined words of [`Specifiers::macros`].
    pub(super) fn macros_in(&self, macros: Option<(usize, usize)>) -> Vec<Token> {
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
    pub(super) fn macros_as_empty(&mut self, macros: Option<(usize, usize)>) -> Option<Fault> {
        macros?;
        self.macros_in(macros)
            .into_iter()
            .fold(None, |fault, word| fault.or(self.read_as_empty(word)))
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
                || matches!(
                    self.token.keyword(),
                    Some(
                        Keyword::StaticAssert
                            | Keyword::Namespace
                            | Keyword::Template
                            | Keyword::Using
                    )
                )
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
                self.faults.is_partial = true;
            }
        }
        if self.at(Kind::String) {
            self.seek(self.position - 1);
        }
        !self.at(Kind::LBrace) || self.skip_group().is_ok()
    }

    /// Notes that a word is read as empty, unless its name says that it is not.
    pub(super) fn read_as_empty(&mut self, word: Token) -> Option<Fault> {
        let text = self.text(word);
        if vocabulary::suggests_signature(text, self.types.target())
            || vocabulary::suggests_parameters(text) && self.scope.prototypes > 0
        {
            return Some(self.unknown_word(word, "it could change the signature"));
        }
        let message = format!("`{text}` is not defined, and is read as empty");
        if vocabulary::is_linkage_bracket(text) {
            self.doubt_linkage(word);
        }
        self.assume(word, message);
        None
    }

    pub(super) fn linkage_fault(&mut self, word: Token) -> Fault {
        let message = format!("`{}` could give it another namespace or linkage", self.text(word));
        self.fault_at(word.span(), message)
    }

    /// Withholds the symbols of C++ from here on.
    pub(super) fn doubt_linkage(&mut self, word: Token) {
        if self.faults.linkage_doubt.is_none() {
            self.faults.linkage_doubt = Some(self.linkage_fault(word));
        }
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
            _ if vocabulary::packing_switch(text) == Some(Switch::On) => {
                " _Pragma(\"pack(push, 1)\")"
            }
            _ if vocabulary::packing_switch(text).is_some() => " _Pragma(\"pack(pop)\")",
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
}
