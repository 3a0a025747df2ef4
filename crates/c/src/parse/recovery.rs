//! Going on after a declaration that fails, so that it costs no other.
//!
//! Brackets and semicolons tell where it ends. Where one is missing, the text's layout does: the
//! next declaration starts a line, and is indented no further than the one that failed.

use super::Parser;
use super::fault::Fault;
use super::function::{Declaration, Properties};
use super::scope::Binding;

use crate::names::Keyword;
use crate::token::{Kind, Token, flag};

/// What a token adds to a depth that has braces in its high half, and other brackets in its low one.
pub fn step(kind: Kind) -> i64 {
    static STEPS: [i64; 256] = {
        let mut steps = [0; 256];
        (steps[Kind::LBrace as usize], steps[Kind::RBrace as usize]) = (1 << 32, -1 << 32);
        (steps[Kind::LParen as usize], steps[Kind::RParen as usize]) = (1, -1);
        (steps[Kind::LBracket as usize], steps[Kind::RBracket as usize]) = (1, -1);
        steps
    };
    STEPS[kind as usize]
}

/// The depth at the end, unless some bracket closes nothing.
pub fn open_brackets(tokens: &[Token]) -> Option<i64> {
    let (mut depth, mut signs) = (0, 0);
    for token in tokens {
        depth += step(token.kind);
        signs |= depth;
    }
    (signs >= 0 && signs as i32 >= 0).then_some(depth)
}

/// Gives [`flag::UNCLOSED`] to the brackets that have no partner.
pub fn mark_unclosed(tokens: &mut [Token]) {
    if open_brackets(tokens) == Some(0) {
        return;
    }
    let (mut braces, mut others) = (Vec::new(), Vec::new());
    for (position, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::LBrace => braces.push(position),
            Kind::RBrace => _ = braces.pop(),
            Kind::LParen | Kind::LBracket => others.push(position),
            Kind::RParen | Kind::RBracket => _ = others.pop(),
            _ => {}
        }
    }
    for position in braces.into_iter().chain(others) {
        tokens[position].flags |= flag::UNCLOSED;
    }
}

impl Parser<'_> {
    /// Skips a declaration that failed, and poisons the name that it was declaring.
    pub(super) fn recover(&mut self, start: usize, fault: Fault) {
        let end = self.resume_point(start, usize::MAX);
        let is_typedef =
            self.tokens[start..end].iter().any(|token| token.keyword() == Some(Keyword::Typedef));
        let last = self.tokens[end - 1];
        match self.functions.declaring.take() {
            Some((name, _)) if is_typedef => {
                let ty = self.poison(name.name.symbol(), fault);
                self.scope.bind(name.name, Binding::Typedef(ty));
            }
            Some((name, true)) => {
                let span =
                    if self.tokens[start].file == name.file { self.tokens[start] } else { name }
                        .to(last);
                let declaration = Declaration {
                    ty: None,
                    span,
                    properties: Properties::default(),
                    fault: Some(fault),
                };
                self.declare_function(name, declaration);
            }
            _ => {}
        }
        self.seek(end);
    }

    /// Where the next declaration most likely starts, after an error at the current token; at
    /// most `limit`.
    pub(super) fn resume_point(&mut self, start: usize, limit: usize) -> usize {
        // After `}` with no `;`, the first words of the next line have passed for more of this one.
        let line = (start + 1..=self.position).rfind(|&at| self.tokens[at].has(flag::LINE_START));
        let failed =
            line.filter(|&at| self.tokens[at - 1].kind == Kind::RBrace).unwrap_or(self.position);
        let restarts = self.starts_type(self.tokens[failed]);
        // A line such as a code fence or `...` is no part of the declaration after it.
        let is_litter = failed == start && matches!(self.token.kind, Kind::Other | Kind::Ellipsis);
        // In C++, a line such as `template <class T>` is.
        let margin = self.faults.cxx.is_none().then(|| self.indentation(start));
        let (mut braces, mut is_body, mut is_unclosed) = (0_usize, false, false);
        for position in start..limit {
            let token = self.tokens[position];
            let may_end = position >= failed && !is_unclosed;
            if position > start && position >= failed && braces == 0 && token.has(flag::LINE_START)
            {
                let is_outer = Some(self.indentation(position)) <= margin;
                if is_litter
                    || position == failed && restarts
                    || is_outer && self.may_start_declaration(position)
                {
                    return position;
                }
            }
            match token.kind {
                Kind::End => return position,
                Kind::LBrace if token.has(flag::UNCLOSED) => is_unclosed = true,
                Kind::LBrace => {
                    is_body |= braces == 0 && self.opens_body(start, position);
                    braces += 1;
                }
                Kind::RBrace if may_end && braces <= usize::from(is_body) => return position + 1,
                Kind::RBrace => braces = braces.saturating_sub(1),
                Kind::Semicolon if may_end && braces == 0 => return position + 1,
                _ => {}
            }
        }
        limit
    }

    fn indentation(&self, position: usize) -> usize {
        let token = self.tokens[position];
        let before = self.sources[token.file as usize].text.get(..token.start as usize);
        let is_blank = |c: &char| c.is_whitespace() && !matches!(c, '\n' | '\r');
        before.unwrap_or("").chars().rev().take_while(is_blank).count()
    }

    fn may_start_declaration(&mut self, position: usize) -> bool {
        let (token, next) = (self.tokens[position], self.token_at(position + 1).kind);
        self.starts_type(token)
            || self.is_attribute(position)
            || matches!(
                token.keyword(),
                Some(
                    Keyword::Extension
                        | Keyword::StaticAssert
                        | Keyword::Namespace
                        | Keyword::Template
                        | Keyword::Using
                )
            )
            || token.is_name()
                && (matches!(next, Kind::Identifier | Kind::Star) || self.is_macro_like(position))
    }

    /// Whether the brace at `position` opens something that ends without a semicolon.
    fn opens_body(&self, start: usize, position: usize) -> bool {
        let head = &self.tokens[start..position];
        let ends_in_tag = head.iter().rev().take(2).any(|token| {
            matches!(token.keyword(), Some(Keyword::Struct | Keyword::Union | Keyword::Enum))
        });
        let is_typedef = head.iter().take(4).any(|token| token.keyword() == Some(Keyword::Typedef));
        !ends_in_tag && !is_typedef && head.last().is_none_or(|last| last.kind != Kind::Equal)
    }
}
