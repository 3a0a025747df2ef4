//! The controlling expression of `#if` (C23 6.10.2), computed in `intmax_t` and `uintmax_t`.

use super::{Cause, Preprocessor};
use crate::token::{Kind, Token, flag};
use crate::{Edition, limits, literal};

pub struct Truth {
    pub holds: bool,
    /// A missing header might have turned the outcome.
    pub doubt: Option<Cause>,
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
    doubt: Option<Cause>,
    /// Where a division by zero went into it; harmless if the value is never needed.
    undefined: Option<Token>,
}

impl Value {
    fn of(bits: u64, doubt: Option<Cause>) -> Self {
        Self { bits, unsigned: false, doubt, undefined: None }
    }

    /// A signed 0 or 1 that rests on the same things as `self`.
    fn truth(self, holds: bool) -> Self {
        Self { bits: holds.into(), unsigned: false, ..self }
    }

    /// `self`, resting also on what `other` rests on.
    fn and_sources(self, other: Value) -> Self {
        let (doubt, undefined) = (self.doubt.or(other.doubt), self.undefined.or(other.undefined));
        Self { doubt, undefined, ..self }
    }
}

type Evaluation = Result<Value, (Token, String)>;

struct Evaluator<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    token: Token,
    depth: u32,
    /// A doubtful macro was replaced by something other than one value.
    doubt: Option<Cause>,
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, at: Token) -> Truth {
        let line = self.rest_of_line();
        self.begin_list(&line);
        self.recycle(line);
        let mut evaluator = Evaluator { preprocessor: self, token: at, depth: 0, doubt: None };
        let result = evaluator.whole();
        let (mut last, doubt) = (evaluator.token, evaluator.doubt);
        while last.kind != Kind::End {
            last = self.unexpanded();
        }
        match result {
            Ok(value) => Truth { holds: value.bits != 0, doubt: value.doubt.or(doubt) },
            Err((token, message)) => {
                self.error(token.span(), message);
                Truth { holds: false, doubt: self.faulty_condition(at) }
            }
        }
    }
}

impl Evaluator<'_, '_> {
    fn whole(&mut self) -> Evaluation {
        self.advance();
        let value = self.expression()?;
        match value.undefined {
            _ if self.token.kind != Kind::End => Err(self.expected("an operator")),
            Some(token) if value.doubt.is_none() => Err((token, "division by zero".into())),
            _ => Ok(value),
        }
    }

    fn advance(&mut self) {
        while self.token.kind != Kind::End {
            self.token = self.preprocessor.expanded();
            if self.token.kind != Kind::Gap {
                break;
            }
            self.doubt = Some(self.preprocessor.out.doubts.cause_at(self.token));
        }
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.token.kind == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expected(&self, what: &str) -> (Token, String) {
        (self.token, format!("expected {what} in this condition"))
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Evaluation) -> Evaluation {
        if self.depth == limits::NESTING {
            return Err((self.token, format!("this nests more than {} deep", limits::NESTING)));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    fn expression(&mut self) -> Evaluation {
        let mut value = self.conditional()?;
        while self.eat(Kind::Comma) {
            value = self.conditional()?;
        }
        Ok(value)
    }

    fn conditional(&mut self) -> Evaluation {
        let condition = self.binary(1)?;
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        let then = self.nested(Self::expression)?;
        if !self.eat(Kind::Colon) {
            return Err(self.expected("`:`"));
        }
        let otherwise = self.nested(Self::conditional)?;
        let chosen = if condition.bits != 0 { then } else { otherwise };
        Ok(Value { unsigned: then.unsigned || otherwise.unsigned, ..chosen.and_sources(condition) })
    }

    fn binary(&mut self, lowest: u8) -> Evaluation {
        let mut left = self.unary()?;
        while self.token.kind.precedence() >= lowest {
            let operator = self.token;
            self.advance();
            left = apply(operator, left, self.binary(operator.kind.precedence() + 1)?);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Evaluation {
        let kind = self.token.kind;
        if !matches!(kind, Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang | Kind::LParen) {
            return self.primary();
        }
        self.advance();
        let value =
            self.nested(if kind == Kind::LParen { Self::expression } else { Self::unary })?;
        Ok(match kind {
            Kind::LParen if !self.eat(Kind::RParen) => return Err(self.expected("`)`")),
            Kind::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
            Kind::Tilde => Value { bits: !value.bits, ..value },
            Kind::Bang => value.truth(value.bits == 0),
            _ => value,
        })
    }

    fn primary(&mut self) -> Evaluation {
        let (token, doubts) = (self.token, &self.preprocessor.out.doubts);
        let doubt = token.has(flag::DOUBT).then(|| doubts.cause_at(token));
        let text = self.preprocessor.spelling(token);
        let value = match token.kind {
            Kind::Number => literal::integer(text).and_then(|integer| {
                let bits = u64::try_from(integer.value).ok()?;
                let unsigned = integer.unsigned || bits > i64::MAX as u64;
                Some(Value { unsigned, ..Value::of(bits, doubt) })
            }),
            Kind::Character => literal::character(text, self.preprocessor.target)
                .map(|value| Value::of(value as u64, doubt)),
            Kind::Identifier if text == "defined" => return self.defined(),
            Kind::Identifier => return self.identifier(doubt),
            _ => None,
        };
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.advance();
        Ok(value)
    }

    fn defined(&mut self) -> Evaluation {
        self.token = self.preprocessor.unexpanded();
        let parenthesised = self.token.kind == Kind::LParen;
        if parenthesised {
            self.token = self.preprocessor.unexpanded();
        }
        let name = self.token;
        if !self.eat(Kind::Identifier) {
            return Err(self.expected("a macro's name"));
        }
        if parenthesised && !self.eat(Kind::RParen) {
            return Err(self.expected("`)`"));
        }
        let defined = self.preprocessor.is_defined(name.name);
        Ok(Value::of(defined.into(), self.preprocessor.doubt_about(name)))
    }

    /// A name that no macro replaced counts as 0.
    fn identifier(&mut self, doubt: Option<Cause>) -> Evaluation {
        let name = self.token;
        let is_true = self.preprocessor.options.standard.edition >= Edition::C23
            && self.preprocessor.spelling(name) == "true";
        let doubt = doubt.or_else(|| self.preprocessor.doubt_about_value(name));
        self.advance();
        if self.token.kind != Kind::LParen {
            return Ok(Value::of(is_true.into(), doubt));
        }
        // A missing header would explain `#if VERSION_AT_LEAST(2, 0)`.
        let Some(doubt) = doubt.or_else(|| self.preprocessor.doubt_about_call(name)) else {
            let name_text = self.preprocessor.spelling(name);
            return Err((name, format!("`{name_text}` is not defined as a function-like macro")));
        };
        self.preprocessor.until_parenthesis(name, &mut Vec::new(), |_| {});
        self.advance();
        Ok(Value::of(0, Some(doubt)))
    }
}

/// `&&` and `||`: an operand that certainly decides makes the other's doubt moot.
fn logical(decider: bool, left: Value, right: Value) -> Value {
    let decides = |value: Value| (value.bits != 0) == decider;
    match (decides(left), decides(right)) {
        (_, true) if right.doubt.is_none() && left.doubt.is_some() => right.truth(decider),
        (true, _) => left.truth(decider),
        (false, true) => right.and_sources(left).truth(decider),
        (false, false) => right.and_sources(left).truth(!decider),
    }
}

fn apply(operator: Token, left: Value, right: Value) -> Value {
    let unsigned = left.unsigned || right.unsigned;
    let both = Value { unsigned, ..left.and_sources(right) };
    let widen =
        |bits: u64, unsigned| if unsigned { i128::from(bits) } else { (bits as i64).into() };
    let (a, b) = (widen(left.bits, unsigned), widen(right.bits, unsigned));
    let result = match operator.kind {
        Kind::AmpAmp => return logical(false, left, right),
        Kind::PipePipe => return logical(true, left, right),
        Kind::Slash | Kind::Percent if b == 0 => {
            return Value { undefined: Some(operator), ..both };
        }
        Kind::ShiftLeft | Kind::ShiftRight => {
            let (a, count) = (widen(left.bits, left.unsigned), right.bits.min(64));
            let bits = if operator.kind == Kind::ShiftLeft { a << count } else { a >> count };
            return Value { bits: bits as u64, unsigned: left.unsigned, ..both };
        }
        Kind::Star => a.wrapping_mul(b),
        Kind::Slash => a / b,
        Kind::Percent => a % b,
        Kind::Plus => a + b,
        Kind::Minus => a - b,
        Kind::Amp => a & b,
        Kind::Pipe => a | b,
        Kind::Caret => a ^ b,
        comparison => return both.truth(comparison.compares(a.cmp(&b))),
    };
    Value { bits: result as u64, ..both }
}
