//! Finds the end of what is not read, from its brackets alone.

use super::Mark;
use crate::limits;
use crate::names::Keyword;
use crate::parse::Parser;
use crate::parse::scope::Binding;
use crate::token::{Kind, Token, flag};

/// How many tokens a `<` may be from its `>`.
const ANGLE_REACH: usize = 4096;

/// What stands between `<` and `>`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Angles {
    /// These hold no `=`, which tells them from the comparisons of `a = b < c, d = e > f`.
    Arguments,
    Parameters,
}

impl Parser<'_> {
    /// Whether the `<` at `position` may open a list: it follows a name that is not a value's.
    fn opens_angle(&self, position: usize) -> bool {
        let before = self.tokens[position.saturating_sub(1)];
        let is_value =
            || matches!(self.scope.binding(before.name), Binding::Constant(_) | Binding::Object(_));
        let is_qualified = self.tokens[position.saturating_sub(2)].kind == Kind::ColonColon;
        before.keyword() == Some(Keyword::Template)
            || before.is_name() && (is_qualified || !is_value())
    }

    /// The place after the `>` that closes the `<` at `open`.
    pub(super) fn angle_end(&self, open: usize, angles: Angles) -> Option<Mark> {
        let (mut position, mut depth) = (open + 1, 1_usize);
        while depth > 0 {
            let token = self.token_at(position);
            match token.kind {
                _ if position - open > ANGLE_REACH || depth > limits::NESTING as usize => {
                    return None;
                }
                Kind::Less if self.opens_angle(position) => depth += 1,
                Kind::Greater => depth -= 1,
                Kind::ShiftRight if depth == 1 => {
                    return Some(Mark { position, token: Token { kind: Kind::Greater, ..token } });
                }
                Kind::ShiftRight => depth -= 2,
                Kind::Equal if angles == Angles::Arguments => return None,
                Kind::Semicolon | Kind::End => return None,
                kind if kind.closes() => return None,
                kind if kind.opens() => position = self.short_group_end(position)? - 1,
                _ => {}
            }
            position += 1;
        }
        Some(Mark { position, token: self.token_at(position) })
    }

    /// The position after the token at `position`, or after the brackets that it opens.
    pub(super) fn step_over(&self, position: usize, angles: Angles) -> usize {
        let end = match self.tokens[position].kind {
            Kind::Less if self.opens_angle(position) => {
                self.angle_end(position, angles).map(|end| end.position)
            }
            Kind::LBrace => self.group_end(position),
            // What a semicolon cuts short is passed as a whole, so that no bracket in it is tried again.
            kind if kind.opens() && !self.tokens[position].has(flag::UNCLOSED) => {
                self.group_end(position).or_else(|| {
                    (position..).find(|&at| {
                        matches!(self.tokens[at].kind, Kind::Semicolon | Kind::RBrace | Kind::End)
                    })
                })
            }
            _ => None,
        };
        end.unwrap_or(position + 1)
    }

    /// The comma, semicolon or closing bracket that ends the expression at `position`.
    pub(super) fn expression_end(&self, mut position: usize) -> usize {
        loop {
            match self.tokens[position].kind {
                Kind::Comma | Kind::Semicolon | Kind::End => return position,
                kind if kind.closes() => return position,
                _ => position = self.step_over(position, Angles::Arguments),
            }
        }
    }

    /// Whether the brace at `position` opens the requirements of `requires { }` or `requires (T t) { }`.
    fn opens_requirements(&self, position: usize, parenthesis: usize) -> bool {
        let back = |from: usize, count: usize| self.tokens[from.saturating_sub(count)];
        let is_requires = |token: Token| self.text(token) == "requires";
        let before = back(parenthesis, 2);
        is_requires(back(position, 1))
            || back(position, 1).kind == Kind::RParen
                && is_requires(back(parenthesis, 1))
                && (is_requires(before) || matches!(before.kind, Kind::AmpAmp | Kind::PipePipe))
    }

    /// The position after the declaration that starts at `start`, or of the `}` that cuts it short.
    pub(super) fn declaration_end(&self, start: usize) -> usize {
        self.declaration_end_before(start, usize::MAX)
    }

    /// The same, or `limit` if that comes first.
    pub(super) fn declaration_end_before(&self, start: usize, limit: usize) -> usize {
        // A declaration with an initializer or a class's body goes on to a semicolon.
        let (mut has_initializer, mut is_class, mut parenthesis) = (false, false, start);
        let mut position = start;
        while position < limit {
            let (token, before) = (self.tokens[position], self.tokens[position.saturating_sub(1)]);
            let next = self.step_over(position, Angles::Parameters);
            let follows_operator = before.keyword() == Some(Keyword::Operator);
            match (token.kind, token.keyword()) {
                (Kind::End | Kind::RBrace, _) => return position,
                (Kind::Semicolon, _) => return next,
                (Kind::Equal, _) if !follows_operator => has_initializer = true,
                (_, Some(Keyword::Class | Keyword::Struct | Keyword::Union | Keyword::Enum)) => {
                    is_class |= parenthesis == start;
                }
                (Kind::LParen, _) if before.keyword().is_none() || follows_operator => {
                    (is_class, parenthesis) = (false, position);
                }
                (Kind::LBrace, _) if !has_initializer && !is_class => {
                    let after = self.tokens[next];
                    let goes_on = matches!(
                        after.kind,
                        Kind::Comma | Kind::LBrace | Kind::Semicolon | Kind::Ellipsis
                    );
                    if !goes_on
                        && self.text(after) != "catch"
                        && !self.opens_requirements(position, parenthesis)
                    {
                        return next.min(limit);
                    }
                }
                _ => {}
            }
            position = next;
        }
        limit
    }

    /// The position of the name that the declaration from `start` to `end` most likely declares.
    pub(super) fn likely_name(&self, start: usize, end: usize) -> Option<usize> {
        let (mut position, mut name) = (start, None);
        while position < end {
            let (token, next) = (self.tokens[position], self.token_at(position + 1));
            match token.kind {
                _ if token.keyword() == Some(Keyword::Operator) => return Some(position),
                Kind::Identifier if token.is_name() => name = Some(position),
                // `(*name)` or `(Class::*name)`.
                Kind::LParen
                    if matches!(next.kind, Kind::Star | Kind::Amp)
                        || self.token_at(position + 3).kind == Kind::Star
                            && self.token_at(position + 2).kind == Kind::ColonColon =>
                {
                    position += 1;
                    continue;
                }
                Kind::LParen if self.tokens[position.saturating_sub(1)].keyword().is_some() => {}
                Kind::LBracket if next.kind == Kind::LBracket => {}
                Kind::LParen | Kind::RParen | Kind::LBracket | Kind::Equal | Kind::Semicolon => {
                    break;
                }
                _ => {}
            }
            position = self.step_over(position, Angles::Parameters);
        }
        name
    }

    /// Whether one of the tokens in a range is this keyword.
    pub(super) fn has_keyword(&self, range: std::ops::Range<usize>, keyword: Keyword) -> bool {
        self.tokens[range].iter().any(|token| token.keyword() == Some(keyword))
    }

    pub(super) fn skip_declaration(&mut self) {
        self.seek(self.declaration_end(self.position));
    }
}
