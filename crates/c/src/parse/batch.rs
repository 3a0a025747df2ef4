//! Parses C while it is being preprocessed, so that only a batch of its tokens is held at a time.
//!
//! The result is that of parsing all tokens at once. A batch ends between two declarations, with
//! more tokens after it than the parser ever looks ahead. If later text changes the [`Outlook`],
//! reading starts over in one batch.

use eightbyte_abi::Target;

use super::{Parser, recovery};
use crate::builtin::Environment;
use crate::preprocess::{Language, Outlook, Preprocessed, Preprocessor};
use crate::token::{Kind, Token};
use crate::{Evidence, Files, Options, Source, Unit};

/// Tokens that are preprocessed at a time. They fit a processor's second cache.
const BATCH: usize = 1 << 14;
/// The farthest look ahead is that for the body of an old-style definition.
const MARGIN: usize = super::function::BODY_REACH + 256;

pub fn run(
    mut main: Source,
    target: &Target,
    options: &Options,
    files: &dyn Files,
    language: Language,
) -> Unit {
    let mut batch = BATCH;
    loop {
        let mut preprocessor = Preprocessor::new(main, target, options, files, language);
        let mut parser = Parser::new(target, options);
        parser.yields_to_cxx = matches!(language, Language::CUnlessCxx);
        if parser.read_batches(&mut preprocessor, batch) {
            let calls = parser.take_rest(preprocessor.out);
            parser.translation_unit(usize::MAX);
            return parser.finish(&calls);
        }
        (main, batch) = (preprocessor.out.sources.swap_remove(0), usize::MAX);
    }
}

/// The last semicolon outside all brackets that has a [`MARGIN`] of tokens with paired brackets after it.
fn batch_end(tokens: &[Token]) -> Option<usize> {
    let mut depths = recovery::open_brackets(tokens)?;
    let mut paired = None;
    for (position, token) in tokens.iter().enumerate().rev() {
        if depths == 0
            && *paired.get_or_insert(position) - position >= MARGIN
            && token.kind == Kind::Semicolon
        {
            return Some(position);
        }
        depths -= recovery::step(token.kind);
    }
    None
}

impl Parser<'_> {
    /// Parses all but the last batch. False if that has to be done again.
    fn read_batches(&mut self, preprocessor: &mut Preprocessor, batch: usize) -> bool {
        let (mut assumed, mut wanted) = (None::<Outlook>, batch);
        loop {
            let has_more = preprocessor.read_until(wanted);
            let outlook = preprocessor.outlook();
            if assumed.is_some_and(|assumed| assumed != outlook) {
                return false;
            } else if !has_more {
                return true;
            }
            let tokens = &preprocessor.out.tokens;
            let Some(end) = batch_end(tokens).filter(|_| preprocessor.can_forget()) else {
                wanted = 2 * tokens.len();
                continue;
            };
            if assumed.replace(outlook).is_none() {
                self.make_room(tokens, preprocessor.batches_expected());
            }
            self.read_batch(&mut preprocessor.out, end);
            // The token before the next declaration stays, to be looked back at.
            let read = self.position.saturating_sub(1);
            preprocessor.forget(read);
            self.position -= read;
            if self.has_yielded() {
                preprocessor.give_up();
            }
            wanted = preprocessor.out.tokens.len() + batch;
        }
    }

    fn read_batch(&mut self, input: &mut Preprocessed, end: usize) {
        input.tokens.push(Token { kind: Kind::End, flags: 0, ..input.tokens[end] });
        self.exchange(input);
        self.seek(self.position);
        self.translation_unit(end);
        self.exchange(input);
        input.tokens.pop();
    }

    /// Takes over all that the preprocessor has made, and gives where the calls start.
    pub(super) fn take_rest(&mut self, mut input: Preprocessed) -> Vec<usize> {
        if self.position == 0 {
            self.make_room(&input.tokens, 1);
        }
        recovery::mark_unclosed(&mut input.tokens);
        self.exchange(&mut input);
        self.seek(self.position);
        self.faults.note_evidence(Evidence::Syntax, input.lacks_cxx_header);
        self.faults.is_past_limit = input.is_past_limit;
        input.log.append(std::mem::take(&mut self.log));
        self.log = input.log;
        input.calls
    }

    /// Borrows what both work on, or gives it back.
    fn exchange(&mut self, input: &mut Preprocessed) {
        std::mem::swap(&mut self.tokens, &mut input.tokens);
        std::mem::swap(&mut self.types.names, &mut input.names.symbols);
        std::mem::swap(&mut self.sources, &mut input.sources);
        std::mem::swap(&mut self.doubts, &mut input.doubts);
        std::mem::swap(&mut self.pragmas, &mut input.pragmas);
        self.scope.environment = if input.hosted { Environment::Hosted } else { Environment::Bare };
    }

    /// Makes room for what so many batches like this one declare. Growing would copy, and room
    /// that is never used costs little.
    fn make_room(&mut self, tokens: &[Token], batches: usize) {
        let (braces, parentheses) = tokens.iter().fold((0, 0), |(braces, parentheses), token| {
            (
                braces + usize::from(token.kind == Kind::LBrace),
                parentheses + usize::from(token.kind == Kind::LParen),
            )
        });
        let [records, functions] =
            [braces, parentheses].map(|count| count.saturating_mul(batches).min(1 << 16));
        self.types.reserve(2 * (records + functions), records, functions);
        self.functions.prototypes.reserve(functions);
        self.functions.entries.reserve(functions);
        self.records.candidates.reserve(records);
        self.records.complete.reserve(records);
        self.records.member_spans.reserve(records);
    }
}
