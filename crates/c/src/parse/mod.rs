//! Declarations (C23 6.7) to types and signatures, in one pass with no syntax tree.
//!
//! A [`Fault`] is a reason why something cannot be known. A syntax error is one, and abandons its
//! declaration. Most others abandon nothing: they poison a type, which then has no layout, and
//! come to light only if a function needs that layout.

mod attribute;
mod batch;
mod call;
mod compatible;
mod convention;
pub mod cxx;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod fault;
mod finish;
mod fragment;
mod function;
mod initializer;
mod intrinsic;
mod member;
mod not_c;
mod plain;
mod record;
mod recovery;
mod scope;
mod shape;
mod specifier;
mod stray;
mod tree;
mod value;

use eightbyte_abi::{Target, TypeId, Types};
use eightbyte_report::Span;
use rustc_hash::FxHashMap;

pub use self::batch::run;
use self::fault::{Fault, Faults};
use crate::cxx::Summary;
use crate::names::Keyword;
use crate::preprocess::{Cause, Doubts, Pragmas};
use crate::token::{Kind, Token, flag};
use crate::unit::Log;
use crate::{Options, Source, limits};

type Parsed<T> = Result<T, Fault>;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    File,
    Member,
    Parameter,
    TypeName,
}

/// A place in the tokens, which may be the middle of a `>>`.
#[derive(Clone, Copy)]
struct Mark {
    position: usize,
    token: Token,
}

/// The doubt on the tokens read since it was last taken.
#[derive(Clone, Copy, Default)]
struct Doubt {
    word: Option<Cause>,
    text: Option<Cause>,
}

struct Parser<'a> {
    options: &'a Options,
    types: Types,
    tokens: Vec<Token>,
    position: usize,
    /// `tokens[position]`.
    token: Token,
    sources: Vec<Source>,
    doubts: Doubts,
    pragmas: Pragmas,
    log: Log,
    doubt: Doubt,
    depth: u32,
    /// How many `extern "C" {` are open in a text that is read as C.
    linkage_blocks: usize,
    /// Reading stops at the first sign of C++.
    yields_to_cxx: bool,
    scope: scope::Scope,
    faults: Faults,
    functions: function::Functions,
    records: record::Records,
    /// The parts of the declarators being read.
    chunks: Vec<declarator::Chunk>,
    /// What lists of keywords such as `unsigned long` have been found to name.
    keyword_types: FxHashMap<u64, TypeId>,
    /// Present when the language is C++.
    grammar: Option<&'a cxx::Grammar<'a>>,
    cxx: cxx::State,
    summary: Summary,
}

impl<'a> Parser<'a> {
    /// A parser that has no tokens yet.
    fn new(target: &Target, options: &'a Options) -> Self {
        Self {
            options,
            types: Types::new(target.clone()),
            tokens: Vec::new(),
            position: 0,
            token: Token::end(0, 0),
            sources: Vec::new(),
            doubts: Doubts::default(),
            pragmas: Pragmas::default(),
            log: Log::default(),
            doubt: Doubt::default(),
            depth: 0,
            linkage_blocks: 0,
            yields_to_cxx: false,
            scope: scope::Scope::default(),
            faults: Faults::default(),
            functions: function::Functions::default(),
            records: record::Records::default(),
            chunks: Vec::new(),
            keyword_types: FxHashMap::default(),
            grammar: None,
            cxx: cxx::State::default(),
            summary: Summary::default(),
        }
    }

    fn is_cxx(&self) -> bool {
        self.grammar.is_some()
    }

    /// Moves on, and gives the token that was current.
    #[inline]
    fn bump(&mut self) -> Token {
        let token = self.token;
        if token.has(flag::DOUBT) {
            self.note_doubt(token);
        }
        if token.kind != Kind::End {
            self.seek(self.position + 1);
        }
        token
    }

    #[cold]
    fn note_doubt(&mut self, token: Token) {
        let only_word = token.flags & flag::DOUBT == flag::OTHER_WORD;
        let doubt = if only_word { &mut self.doubt.word } else { &mut self.doubt.text };
        doubt.get_or_insert(self.doubts.cause_at(token));
    }

    #[inline]
    fn seek(&mut self, position: usize) {
        (self.position, self.token) = (position, self.tokens[position]);
    }

    /// The token at a position, which may lie past the end.
    fn token_at(&self, position: usize) -> Token {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    fn peek(&self, ahead: usize) -> Token {
        self.token_at(self.position + ahead)
    }

    fn previous(&self) -> Token {
        self.tokens[self.position.saturating_sub(1)]
    }

    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    fn at_keyword(&self, keyword: Keyword) -> bool {
        self.token.keyword() == Some(keyword)
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.at(kind) {
            return Ok(self.bump());
        }
        Err(self.expected_punctuator(kind))
    }

    #[cold]
    fn expected_punctuator(&mut self, kind: Kind) -> Fault {
        self.expected(&format!("`{}`", kind.punctuator().unwrap_or("")))
    }

    fn expect_name(&mut self) -> Parsed<Token> {
        if self.token.is_name() { Ok(self.bump()) } else { Err(self.expected("a name")) }
    }

    #[inline]
    fn text(&self, token: Token) -> &str {
        token.spelling(&self.types.names)
    }

    /// From `first` to the last token read.
    fn since(&self, first: Token) -> Span {
        first.to(self.previous())
    }

    /// The position after the brackets that open at `position`. Only braces may hold a semicolon,
    /// which keeps one unclosed parenthesis from swallowing the file.
    fn group_end(&self, position: usize) -> Option<usize> {
        self.group_end_within(position, usize::MAX)
    }

    /// The same for looking ahead, which must stay cheap however often it is done.
    fn short_group_end(&self, position: usize) -> Option<usize> {
        self.group_end_within(position, 1024)
    }

    fn group_end_within(&self, position: usize, reach: usize) -> Option<usize> {
        let (mut depth, mut braces) = (0_usize, 0_usize);
        for (index, token) in self.tokens[position..].iter().take(reach).enumerate() {
            match token.kind {
                _ if token.has(flag::UNCLOSED) && braces == 0 => return None,
                Kind::LBrace => braces += 1,
                Kind::RBrace => braces = braces.checked_sub(1)?,
                Kind::LParen | Kind::LBracket if braces == 0 => depth += 1,
                Kind::RParen | Kind::RBracket if braces == 0 => depth = depth.checked_sub(1)?,
                Kind::Semicolon if braces == 0 => return None,
                Kind::End => return None,
                _ => continue,
            }
            if depth + braces == 0 {
                return Some(position + index + 1);
            }
        }
        None
    }

    /// Passes over the brackets that open here, whatever they hold.
    fn skip_group(&mut self) -> Parsed<()> {
        let end = self.group_end(self.position).ok_or_else(|| self.never_closed())?;
        self.seek(end);
        Ok(())
    }

    #[cold]
    fn never_closed(&mut self) -> Fault {
        self.error(self.token, format!("this `{}` is never closed", self.text(self.token)))
    }

    /// Runs a part of the grammar that can hold itself.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Fault {
        let message = format!("this nests more than {} deep, which is the limit", limits::NESTING);
        self.error(self.token, message)
    }

    fn mark(&self) -> Mark {
        Mark { position: self.position, token: self.token }
    }

    fn go_to(&mut self, mark: Mark) {
        (self.position, self.token) = (mark.position, mark.token);
    }

    /// Reads what may turn out not to be needed, or not to be there, so reports no error.
    fn tentatively<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.faults.tentative, true);
        let result = parse(self);
        self.faults.tentative = outer;
        result
    }

    /// Tries a reading from `position`, then comes back.
    fn look_ahead<T>(&mut self, position: usize, parse: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        self.seek(position);
        let result = self.tentatively(parse);
        self.go_to(mark);
        result
    }

    /// Parses tokens from elsewhere, then comes back.
    fn aside<T>(&mut self, tokens: &[Token], parse: impl FnOnce(&mut Self) -> T) -> T {
        let (position, start) = (self.position, self.tokens.len());
        let doubt = std::mem::take(&mut self.doubt);
        self.tokens.extend_from_slice(tokens);
        self.tokens.push(Token { kind: Kind::End, flags: 0, ..self.token });
        self.seek(start);
        let result = parse(self);
        self.tokens.truncate(start);
        self.seek(position);
        self.doubt = doubt;
        result
    }
}
