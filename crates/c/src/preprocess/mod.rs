//! The preprocessor (C23 6.10): sources in, one list of tokens out.
//!
//! Most macros of a real header are never used, so `#define` only notes where the definition is
//! and the first use reads it. Tokens waiting to be rescanned lie on one stack, last first, and a
//! macro is disabled until the marker beneath its replacement comes off that stack.

mod condition;
mod define;
mod directive;
mod doubt;
mod expand;
mod features;
mod include;
mod pragma;
mod predefined;
mod system;

use eightbyte_abi::Target;
use eightbyte_report::{Diagnostic, Severity, Span};

pub use self::doubt::{Cause, Doubts};
pub use self::pragma::Pragmas;
pub use self::predefined::predefined_macros;
use crate::lex::{Lexer, Recent};
use crate::names::Names;
use crate::token::{Kind, Token, flag};
use crate::unit::Log;
use crate::{Files, Options, Source, limits};

/// What the parser works from.
pub struct Preprocessed {
    /// The translation unit and then each of `Options::calls`, each closed by [`Kind::End`].
    pub tokens: Vec<Token>,
    /// Where each call starts in `tokens`.
    pub calls: Vec<usize>,
    pub names: Names,
    pub sources: Vec<Source>,
    pub log: Log,
    pub doubts: Doubts,
    pub pragmas: Pragmas,
    /// A built-in stand-in for one of the C library's headers was included.
    pub hosted: bool,
    /// Where the model of C++'s library starts in `tokens`.
    pub model: usize,
    /// A missing header is named as only those of C++ are.
    pub lacks_cxx_header: bool,
    pub is_past_limit: bool,
}

/// What a text may do anywhere that bears on the declarations before that place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Outlook {
    lacks_header: bool,
    hosted: bool,
    /// It has `#pragma redefine_extname`.
    renames: bool,
}

#[derive(Clone, Copy)]
pub enum Language<'a> {
    C,
    /// C, but what comes after the first sign of C++ is not wanted.
    CUnlessCxx,
    Cxx(&'a Extension),
}

/// What C++ adds.
pub struct Extension {
    /// More predefined macros.
    pub macros: String,
    /// The stand-in for a header of its library.
    pub header: fn(&str) -> Option<String>,
    /// Text that is read last, with only the reserved macros.
    pub model: &'static str,
}

/// A file being read.
#[derive(Clone, Copy)]
struct Frame {
    lexer: Lexer,
    /// [`flag::SYSTEM`] or 0.
    system: u8,
    /// The search folder that the file was found in, for `#include_next`.
    folder: Option<usize>,
    /// How many conditionals were open when the file began.
    conditionals: usize,
    /// A position and its line number, from which `__LINE__` counts on.
    line: (usize, u64),
}

impl Frame {
    fn new(file: u16, system: u8, conditionals: usize) -> Self {
        Self { lexer: Lexer::new(file, 0), system, folder: None, conditionals, line: (0, 1) }
    }
}

pub struct Preprocessor<'a> {
    target: &'a Target,
    options: &'a Options,
    extension: Option<&'a Extension>,
    /// Reading stops at a header of C++.
    yields_to_cxx: bool,
    pub out: Preprocessed,
    frame: Frame,
    recent: Recent,
    /// The files that include the current one, outermost first.
    outer: Vec<Frame>,
    includes: include::Includes<'a>,
    conditionals: Vec<directive::Conditional>,
    macros: define::Macros,
    /// Tokens to read before the file's, last first.
    pending: Vec<Token>,
    /// Emptied lists, kept for their memory.
    spare: Vec<Vec<Token>>,
    spare_arguments: Vec<Vec<expand::Argument>>,
    /// Doubt flags owed to the next token of the output.
    owed: Option<(u8, Cause)>,
    /// How many lists are being expanded within one another.
    depth: u32,
    work: usize,
    /// The limit on the output, for the files that had been read when it was last reached.
    most_tokens: usize,
    /// How many tokens have been dropped from the start of the output.
    forgotten: usize,
    counter: u32,
    /// A limit was passed, and nothing more is read.
    stopped: bool,
}

impl<'a> Preprocessor<'a> {
    /// One that stands at the start of `main`.
    pub fn new(
        main: Source,
        target: &'a Target,
        options: &'a Options,
        files: &'a dyn Files,
        language: Language<'a>,
    ) -> Self {
        let mut preprocessor = Self {
            target,
            options,
            extension: if let Language::Cxx(extension) = language { Some(extension) } else { None },
            yields_to_cxx: matches!(language, Language::CUnlessCxx),
            out: Preprocessed {
                tokens: Vec::with_capacity(1 << 16),
                calls: Vec::new(),
                names: Names::new(options.standard, main.text.len()),
                sources: Vec::new(),
                log: Log::default(),
                doubts: Doubts::default(),
                pragmas: Pragmas::default(),
                hosted: false,
                model: 0,
                lacks_cxx_header: false,
                is_past_limit: false,
            },
            frame: Frame::new(0, 0, 0),
            recent: Recent::default(),
            outer: Vec::new(),
            includes: include::Includes::new(target, options, files),
            conditionals: Vec::new(),
            macros: define::Macros::default(),
            pending: Vec::new(),
            spare: Vec::new(),
            spare_arguments: Vec::new(),
            owed: None,
            depth: 0,
            work: 0,
            most_tokens: limits::tokens(0),
            forgotten: 0,
            counter: 0,
            stopped: false,
        };
        preprocessor.add_main(main);
        preprocessor.predefine();
        preprocessor.frame = Frame::new(0, 0, 0);
        preprocessor
    }

    fn predefine(&mut self) {
        self.define_special_macros();
        let mut predefined = predefined_macros(self.target, self.options.standard);
        predefined.extend(self.extension.map(|extension| extension.macros.as_str()));
        self.read_text("<built-in>", predefined, flag::SYSTEM);
        if !self.options.macros.is_empty() {
            self.read_text("<command line>", predefined::command_line(self.options), 0);
        }
        self.out.tokens.clear();
    }

    /// Reads on until the output has `count` tokens or so. False once it is complete.
    pub fn read_until(&mut self, count: usize) -> bool {
        if self.read_tokens(count) {
            return true;
        }
        for call in &self.options.calls {
            self.out.calls.push(self.out.tokens.len());
            self.read_text("<call>", call.clone(), 0);
        }
        if let Some(extension) = self.extension {
            self.read_model(extension.model);
        }
        false
    }

    pub fn outlook(&self) -> Outlook {
        Outlook {
            lacks_header: self.out.doubts.missing.is_some(),
            hosted: self.out.hosted,
            renames: !self.out.pragmas.symbols.is_empty(),
        }
    }

    /// Whether nothing refers to positions in the output, so that its start may go.
    pub fn can_forget(&self) -> bool {
        self.out.doubts.is_empty() && self.out.pragmas.leave_functions_alone()
    }

    /// Drops the first tokens of the output, which end outside all brackets.
    pub fn forget(&mut self, count: usize) {
        self.out.tokens.drain(..count);
        self.out.doubts.open_brackets = (0, 0);
        self.forgotten += count;
    }

    /// How many times as much output there will be, to judge from the main file and with some to spare.
    pub fn batches_expected(&self) -> usize {
        let read = self.frame.lexer.position.max(1);
        if self.outer.is_empty() { 1 + self.out.sources[0].text.len() / read * 5 / 4 } else { 2 }
    }

    pub fn give_up(&mut self) {
        self.stopped = true;
        self.pending.clear();
    }

    /// The model is read last so that it sees the macros that configure the library.
    fn read_model(&mut self, model: &str) {
        self.out.names.keep_reserved_macros();
        self.out.pragmas.reset_layout();
        let missing = std::mem::take(&mut self.out.doubts.missing);
        self.out.model = self.out.tokens.len();
        self.read_text("<library>", model.into(), flag::SYSTEM);
        self.out.doubts.missing = missing;
    }

    fn read_text(&mut self, name: &str, text: String, system: u8) {
        let file = self.add_source(Source { name: name.into(), text });
        self.frame = Frame::new(file.unwrap_or(0), system, 0);
        self.read_tokens(usize::MAX);
    }

    /// Appends tokens to the output until it has `count`, or gives false after [`Kind::End`].
    fn read_tokens(&mut self, count: usize) -> bool {
        while self.out.tokens.len() < count {
            let mut token =
                self.output_token(count.min(self.most_tokens.saturating_sub(self.forgotten)));
            match token.kind {
                Kind::LBrace => token.name = self.out.pragmas.current(),
                Kind::Gap => {
                    self.owe(flag::OTHER_TEXT, self.out.doubts.cause_at(token));
                    continue;
                }
                _ => {}
            }
            if self.owed.is_some() {
                self.pay_doubt(&mut token);
            }
            self.out.tokens.push(token);
            if token.kind == Kind::End {
                return false;
            }
            if self.forgotten + self.out.tokens.len() >= self.most_tokens {
                self.check_token_count(token.span());
            }
        }
        true
    }

    #[cold]
    fn check_token_count(&mut self, span: Span) {
        let bytes: usize = self.out.sources.iter().map(|source| source.text.len()).sum();
        self.most_tokens = limits::tokens(bytes);
        if self.forgotten + self.out.tokens.len() >= self.most_tokens {
            self.stop(span, "the input comes to more than", self.most_tokens, "tokens");
        }
    }

    /// Copies the tokens that need nothing done to them straight to the output, and gives the next one.
    #[inline(never)]
    fn copy_run(&mut self, most: usize) -> Token {
        let Preprocessed { tokens, names, sources, pragmas, .. } = &mut self.out;
        let Frame { lexer, system, .. } = &mut self.frame;
        let text = &sources[lexer.file as usize].text;
        lexer.run(text, (names, &mut self.recent), (*system, pragmas.current()), tokens, most)
    }

    /// The next token of the output, once those before it that are plain have been added.
    fn output_token(&mut self, most: usize) -> Token {
        loop {
            let token = match self.pending_token() {
                Some(token) => token,
                None if self.owed.is_some() || self.stopped => self.file_token(),
                None => {
                    let token = self.copy_run(most);
                    if self.carry_out(token) {
                        continue;
                    }
                    token
                }
            };
            if let Some(token) = self.unless_replaced(token) {
                return token;
            }
        }
    }

    /// The next token, before macro replacement.
    #[inline(always)]
    fn unexpanded(&mut self) -> Token {
        self.pending_token().unwrap_or_else(|| self.file_token())
    }

    #[inline(always)]
    fn pending_token(&mut self) -> Option<Token> {
        loop {
            let token = self.pending.pop()?;
            if token.kind != Kind::EndOfMacro {
                return Some(token);
            }
            self.macros.list[token.name.index()].active = false;
        }
    }

    /// The next token of the files, once directives are carried out.
    #[inline(never)]
    fn file_token(&mut self) -> Token {
        while !self.stopped {
            let text = &self.out.sources[self.frame.lexer.file as usize].text;
            let mut token = self.frame.lexer.next(text, &mut self.out.names.symbols);
            token.flags |= self.frame.system;
            if !self.carry_out(token) {
                return token;
            }
        }
        self.end_token()
    }

    /// Acts on a file's token if it is no part of the text, and tells whether it was such.
    #[inline]
    fn carry_out(&mut self, token: Token) -> bool {
        match token.kind {
            Kind::Hash if token.has(flag::LINE_START) => {
                self.directive(token);
                self.track_doubtful_region();
            }
            Kind::OpenComment => self.report_open_comment(token),
            kind => return kind == Kind::End && self.leave_file(),
        }
        true
    }

    /// The next token of a directive's line.
    fn line_token(&mut self) -> Token {
        let text = &self.out.sources[self.frame.lexer.file as usize].text;
        let mut token = self.frame.lexer.next_in_line(text, &mut self.out.names.symbols);
        token.flags |= self.frame.system;
        if token.kind == Kind::OpenComment {
            self.report_open_comment(token);
            token.kind = Kind::End;
        }
        token
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut tokens = self.list();
        loop {
            match self.line_token() {
                token if token.kind == Kind::End => return tokens,
                token => tokens.push(token),
            }
        }
    }

    fn skip_line(&mut self) {
        self.frame.lexer.skip_line(&self.out.sources[self.frame.lexer.file as usize].text);
    }

    fn end_token(&self) -> Token {
        Token::end(self.frame.lexer.file, self.frame.lexer.position as u32)
    }

    fn list(&mut self) -> Vec<Token> {
        self.spare.pop().unwrap_or_default()
    }

    fn recycle(&mut self, mut list: Vec<Token>) {
        list.clear();
        self.spare.push(list);
    }

    fn spelling(&self, token: Token) -> &str {
        self.out.names.spelling(token)
    }

    /// The tokens as text, with one space wherever the source had any.
    fn joined(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for &token in tokens {
            if token.has(flag::SPACE) && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.spelling(token));
        }
        text
    }

    fn report_open_comment(&mut self, token: Token) {
        self.error(Span { end: token.start + 1, ..token.span() }, "this comment is never closed");
    }

    /// A fault of the user's text. In a system header it only warns: what depends on it fails later.
    fn error(&mut self, span: Span, message: impl Into<String>) {
        let severity = if self.frame.system == 0 { Severity::Error } else { Severity::Warning };
        self.report(Diagnostic::new(severity, Some(span), message));
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.stopped {
            self.out.log.add(diagnostic);
        }
    }

    /// Refuses the rest of the input.
    #[cold]
    fn stop(&mut self, span: Span, what: &str, limit: usize, unit: &str) {
        if !self.stopped {
            let message = format!("{what} {limit} {unit}, which is the limit; reading stops here");
            self.out.log.insist(Diagnostic::error(span, message));
            self.out.is_past_limit = true;
        }
        self.give_up();
    }
}
