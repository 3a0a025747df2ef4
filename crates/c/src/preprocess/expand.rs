//! Macro replacement (C23 6.10.5): arguments, `#`, `##`, `__VA_OPT__` and rescanning.

use std::ops::Range;

use super::Preprocessor;
use super::define::{Body, Definition, Shape, VA_OPT, parenthesised};
use crate::lex::Lexer;
use crate::limits;
use crate::names::Name;
use crate::token::{Kind, Token, flag};

/// One use of a macro.
struct Invocation {
    /// The place and flags that the replacement's own tokens take.
    site: Token,
    shape: Shape,
    /// The arguments as written, and after them those that have been expanded.
    tokens: Vec<Token>,
    arguments: Vec<Argument>,
    /// Not even an empty argument was given for the ellipsis.
    omits_variadic: bool,
}

pub struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Preprocessor<'_> {
    /// The next token that is not replaced.
    #[inline(always)]
    pub(super) fn expanded(&mut self) -> Token {
        loop {
            let token = self.unexpanded();
            if let Some(token) = self.unless_replaced(token) {
                return token;
            }
        }
    }

    #[inline(always)]
    pub(super) fn unless_replaced(&mut self, token: Token) -> Option<Token> {
        if token.kind != Kind::Identifier || token.has(flag::NO_EXPAND) {
            return Some(token);
        }
        self.out.names.macro_of(token.name).map_or(Some(token), |index| self.replace(token, index))
    }

    /// Puts the macro's replacement on the stack, or gives the token that stands instead.
    #[inline(never)]
    fn replace(&mut self, mut name: Token, index: usize) -> Option<Token> {
        if self.macros.list[index].active {
            name.flags |= flag::NO_EXPAND;
            return Some(name);
        }
        let definition = match self.body(index) {
            Body::Read(definition) => definition,
            Body::Special(special) => return self.special(special, name),
            Body::Absent | Body::Unread { .. } => return Some(self.with_doubt(name, index)),
        };
        let is_certain = self.macros.list[index].doubt.is_none() && !name.has(flag::DOUBT);
        if definition.shape == Shape::Object && definition.replacement().is_empty() && is_certain {
            self.spend(name, 1);
            return None;
        }
        let (shape, tokens) = (definition.shape, Vec::new());
        let mut invocation =
            Invocation { site: name, shape, tokens, arguments: Vec::new(), omits_variadic: false };
        if shape != Shape::Object {
            if !self.take_parenthesis() {
                return Some(name);
            }
            if !self.collect_arguments(&mut invocation, definition) {
                return Some(Token { kind: Kind::Other, ..name });
            }
        }
        invocation.site = self.with_doubt(invocation.site, index);
        let mut replacement = self.list();
        self.substitute(definition.replacement(), &mut invocation, &mut replacement);
        self.rescan(invocation.site, index, &mut replacement);
        self.recycle(replacement);
        if shape != Shape::Object {
            self.recycle(invocation.tokens);
            invocation.arguments.clear();
            self.spare_arguments.push(invocation.arguments);
        }
        None
    }

    fn rescan(&mut self, site: Token, index: usize, replacement: &mut Vec<Token>) {
        replacement.retain(|token| token.kind != Kind::Placemarker);
        if let Some(first) = replacement.first_mut() {
            let position = flag::SPACE | flag::LINE_START;
            first.flags = first.flags & !position | site.flags & position;
        }
        if !self.spend(site, replacement.len() + 1) {
            return;
        }
        self.macros.list[index].active = true;
        self.pending.push(site.becomes(Kind::EndOfMacro, Name(index as u32)));
        self.pending.extend(replacement.iter().rev());
        if site.has(flag::OTHER_TEXT) && replacement.first().is_none_or(|t| !t.has(flag::DOUBT)) {
            self.pending.push(site.becomes(Kind::Gap, Name(0)));
        }
    }

    /// Counts work against the limits. False once reading has stopped.
    #[inline]
    fn spend(&mut self, site: Token, amount: usize) -> bool {
        self.work += amount;
        if self.work > limits::EXPANSION_WORK {
            self.stop(site.span(), "macros copy more than", limits::EXPANSION_WORK, "tokens");
        } else if self.pending.len() + amount > limits::TOKENS {
            self.stop(site.span(), "this macro expands to more than", limits::TOKENS, "tokens");
        }
        !self.stopped
    }

    pub(super) fn take_parenthesis(&mut self) -> bool {
        let next = self.unexpanded();
        if next.kind != Kind::LParen {
            self.pending.push(next);
        }
        next.kind == Kind::LParen
    }

    /// Reads up to the `)` that closes an open parenthesis, noting the commas outside inner ones.
    pub(super) fn until_parenthesis(
        &mut self,
        name: Token,
        tokens: &mut Vec<Token>,
        mut comma: impl FnMut(usize),
    ) -> Option<Token> {
        let mut depth = 0_usize;
        loop {
            let mut token = self.unexpanded();
            match token.kind {
                Kind::End => {
                    self.pending.push(token);
                    let message = format!("`{}(` is never closed", self.spelling(name));
                    self.error(name.span(), message);
                    return None;
                }
                Kind::RParen if depth == 0 => {
                    return self.spend(name, tokens.len()).then_some(token);
                }
                Kind::RParen => depth -= 1,
                Kind::LParen => depth += 1,
                Kind::Comma if depth == 0 => comma(tokens.len()),
                Kind::Identifier if self.macro_named(token.name).is_some_and(|m| m.active) => {
                    token.flags |= flag::NO_EXPAND;
                }
                _ => {}
            }
            tokens.push(token);
            if tokens.len() > limits::TOKENS {
                self.spend(name, tokens.len());
            }
        }
    }

    fn collect_arguments(&mut self, invocation: &mut Invocation, definition: Definition) -> bool {
        let (name, wanted) = (invocation.site, definition.parameters as usize);
        let variadic = definition.shape == Shape::Variadic;
        let (mut tokens, mut arguments, mut start) =
            (self.list(), self.spare_arguments.pop().unwrap_or_default(), 0);
        let close = self.until_parenthesis(name, &mut tokens, |comma| {
            if !variadic || arguments.len() + 1 < wanted {
                arguments.push(Argument { written: start..comma, expanded: None });
                start = comma + 1;
            }
        });
        let Some(close) = close else { return false };
        if wanted > 0 || !tokens.is_empty() {
            arguments.push(Argument { written: start..tokens.len(), expanded: None });
        }
        invocation.omits_variadic = arguments.len() < wanted || tokens.is_empty();
        if variadic && arguments.len() + 1 == wanted {
            arguments.push(Argument { written: 0..0, expanded: None });
        }
        if arguments.len() != wanted {
            let (macro_name, given) = (self.spelling(name), arguments.len());
            let message = format!(
                "macro `{macro_name}` takes {}, not {given}",
                crate::unit::arguments(wanted)
            );
            self.error(name.to(close), message);
            return false;
        }
        invocation.site.end = name.to(close).end;
        (invocation.tokens, invocation.arguments) = (tokens, arguments);
        true
    }

    /// Appends a part of a replacement list to `out`, with its parameters and operators applied.
    fn substitute(
        &mut self,
        list: Range<usize>,
        invocation: &mut Invocation,
        out: &mut Vec<Token>,
    ) {
        let (first, mut at) = (out.len(), list.start);
        while at < list.end && !self.stopped {
            let token = self.macros.replacements[at];
            if !matches!(token.kind, Kind::Parameter | Kind::Hash | Kind::HashHash) {
                out.push(invocation.place(token));
                at += 1;
                continue;
            }
            let pasting = token.kind == Kind::HashHash;
            at += usize::from(pasting);
            if at == list.end {
                break;
            }
            let (operand, joint) = (self.macros.replacements[at], out.len());
            at = self.operand(at..list.end, pasting, invocation, out);
            if !pasting || joint == first || joint == out.len() {
                continue;
            }
            // GNU: in `, ## __VA_ARGS__` nothing is pasted, and no arguments remove the comma.
            // Clang looks for that comma past an empty left operand.
            let comma =
                joint - 1 - usize::from(out[joint - 1].kind == Kind::Placemarker && joint > 1);
            if out[comma].kind == Kind::Comma && invocation.is_variadic_parameter(operand) {
                if invocation.omits_variadic {
                    out[comma].kind = Kind::Placemarker;
                }
            } else if let Some(pasted) = self.paste(out[joint - 1], out[joint], invocation.site) {
                out[joint - 1] = pasted;
                out.remove(joint);
            }
        }
    }

    /// Appends the first item of `list` and returns the position of the next.
    fn operand(
        &mut self,
        list: Range<usize>,
        after_paste: bool,
        invocation: &mut Invocation,
        out: &mut Vec<Token>,
    ) -> usize {
        let (token, start) = (self.macros.replacements[list.start], out.len());
        let placed = invocation.place(token);
        let stringized = token.kind == Kind::Hash && invocation.shape != Shape::Object;
        if !stringized && token.kind != Kind::Parameter {
            out.push(placed);
            return list.start + 1;
        }
        let at = list.start + usize::from(stringized);
        let (parameter, mut next) = (self.macros.replacements[at].name, at + 1);
        let rest = &self.macros.replacements[next..list.end];
        if parameter == VA_OPT {
            let len = parenthesised(rest).unwrap_or(2);
            if !self.expanded_argument(invocation, invocation.arguments.len() - 1).is_empty() {
                self.substitute(next + 1..next + len - 1, invocation, out);
            }
            next += len;
        } else {
            let before_paste = rest.first().is_some_and(|next| next.kind == Kind::HashHash);
            let range = if stringized || after_paste || before_paste {
                invocation.arguments[parameter.index()].written.clone()
            } else {
                self.expanded_argument(invocation, parameter.index())
            };
            if self.spend(placed, range.len()) && self.fits(placed, out.len()) {
                out.extend_from_slice(&invocation.tokens[range]);
            }
        }
        if stringized {
            let string = self.stringize(&out[start..], placed);
            out.truncate(start);
            out.push(string);
        }
        match out.get_mut(start) {
            Some(first) => first.flags = first.flags & !flag::SPACE | token.flags & flag::SPACE,
            None => out.push(placed.becomes(Kind::Placemarker, Name(0))),
        }
        next
    }

    fn fits(&mut self, site: Token, len: usize) -> bool {
        len <= limits::TOKENS || self.spend(site, len)
    }

    fn expanded_argument(&mut self, invocation: &mut Invocation, index: usize) -> Range<usize> {
        let argument = &mut invocation.arguments[index];
        if let Some(range) = &argument.expanded {
            return range.clone();
        }
        let mut range = argument.written.clone();
        let written = &invocation.tokens[range.clone()];
        let names = &self.out.names;
        if written.iter().any(|t| t.kind == Kind::Identifier && names.macro_of(t.name).is_some()) {
            self.begin_list(written);
            range.start = invocation.tokens.len();
            self.finish_list(invocation.site, &mut invocation.tokens);
            range.end = invocation.tokens.len();
        }
        argument.expanded = Some(range.clone());
        range
    }

    /// Makes `tokens` the input until [`Kind::End`] is read.
    pub(super) fn begin_list(&mut self, tokens: &[Token]) {
        let end = tokens.last().map_or(self.end_token(), |last| last.becomes(Kind::End, Name(0)));
        self.pending.push(end);
        self.pending.extend(tokens.iter().rev());
    }

    /// Expands what remains of the current list into `out`.
    pub(super) fn finish_list(&mut self, site: Token, out: &mut Vec<Token>) {
        self.depth += 1;
        if self.depth > limits::NESTING {
            self.stop(site.span(), "macro arguments nest more than", limits::NESTING as _, "deep");
        }
        while self.fits(site, out.len()) {
            match self.expanded() {
                token if token.kind == Kind::End => break,
                token => out.push(token),
            }
        }
        self.depth -= 1;
    }

    pub(super) fn expand_list(&mut self, site: Token, tokens: &[Token]) -> Vec<Token> {
        let mut out = self.list();
        self.begin_list(tokens);
        self.finish_list(site, &mut out);
        out.retain(|token| token.kind != Kind::Gap);
        out
    }

    fn stringize(&mut self, tokens: &[Token], site: Token) -> Token {
        let mut text = String::from('"');
        for &token in tokens.iter().filter(|t| !matches!(t.kind, Kind::Placemarker | Kind::Gap)) {
            if !self.spend(site, self.spelling(token).len()) {
                break;
            }
            if token.has(flag::SPACE) && text.len() > 1 {
                text.push(' ');
            }
            let quoted = matches!(token.kind, Kind::String | Kind::Character);
            for c in self.spelling(token).chars() {
                if quoted && matches!(c, '"' | '\\') {
                    text.push('\\');
                }
                text.push(c);
            }
        }
        text.push('"');
        site.becomes(Kind::String, self.out.names.intern(&text))
    }

    /// Joins two tokens. If the result is no token, they stay apart, as in assemblers' headers.
    fn paste(&mut self, left: Token, right: Token, site: Token) -> Option<Token> {
        let mut pasted = match (left.kind, right.kind) {
            (Kind::Placemarker | Kind::Gap, _) => right,
            (_, Kind::Placemarker | Kind::Gap) => left,
            _ => {
                let text = [self.spelling(left), self.spelling(right)].concat();
                let token = Lexer::new(0, 0).next(&text, &mut self.out.names.symbols);
                let whole = token.start == 0 && token.end as usize == text.len();
                if !self.spend(site, text.len()) || !whole || token.kind == Kind::OpenComment {
                    self.error(
                        site.span(),
                        format!("pasting gives `{text}`, which is not a token"),
                    );
                    return None;
                }
                Token {
                    flags: site.flags & !flag::LINE_START,
                    ..site.becomes(token.kind, token.name)
                }
            }
        };
        pasted.flags = pasted.flags & !flag::SPACE | left.flags & flag::SPACE;
        if let Some(doubtful) = [left, right].into_iter().find(|token| token.has(flag::DOUBT)) {
            let cause = self.out.doubts.cause_at(doubtful);
            self.out.doubts.mark(&mut pasted, doubtful.flags & flag::DOUBT, cause);
        }
        Some(pasted)
    }
}

impl Invocation {
    /// A token of the replacement list, moved to where the macro is used.
    fn place(&self, token: Token) -> Token {
        let flags = token.flags & flag::SPACE | self.site.flags & (flag::SYSTEM | flag::DOUBT);
        Token { flags, ..self.site.becomes(token.kind, token.name) }
    }

    fn is_variadic_parameter(&self, token: Token) -> bool {
        self.shape == Shape::Variadic
            && token.kind == Kind::Parameter
            && token.name.index() == self.arguments.len() - 1
    }
}
