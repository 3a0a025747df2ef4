//! Expressions (C23 6.5), evaluated as they are read. Each has a type, and a value if constant.

use eightbyte_abi::{Float, Int, Kind as Type, Length, TypeId};

use super::fault::Fault;
use super::scope::Binding;
use super::value::{Constant, Value};
use super::{Parsed, Parser};
use crate::literal::{self, Encoding, FloatSuffix};
use crate::names::Keyword;
use crate::token::{Kind, Token, flag};

impl Parser<'_> {
    /// An integer constant expression. The inner error is a value that cannot be known.
    pub(super) fn integer_constant(&mut self) -> Parsed<Result<i128, Fault>> {
        let first = self.token;
        let value = self.constant_expression()?;
        Ok(self.integer_of(value, self.since(first)))
    }

    /// A conditional expression, whose value is unknown if any of its tokens is in doubt.
    pub(super) fn constant_expression(&mut self) -> Parsed<Value> {
        // Most are one number.
        let ends = matches!(
            self.peek(1).kind,
            Kind::Comma | Kind::RBrace | Kind::RBracket | Kind::Semicolon
        );
        if ends && self.at(Kind::Number) && !self.token.has(flag::DOUBT) {
            return self.number();
        }
        let outer = self.doubt.word.take();
        let value = self.nested(Self::conditional);
        let cause = std::mem::replace(&mut self.doubt.word, outer);
        match self.fault_of_cause(cause) {
            Some(fault) => value.map(|_| self.unknown_value(fault)),
            None => value,
        }
    }

    pub(super) fn expression(&mut self) -> Parsed<Value> {
        // It stands in brackets of some kind, where a `>` ends no template's arguments.
        let in_arguments = std::mem::take(&mut self.scope.in_arguments);
        let value = self.comma_expression();
        self.scope.in_arguments = in_arguments;
        value
    }

    fn comma_expression(&mut self) -> Parsed<Value> {
        let mut value = self.nested(Self::conditional)?;
        while self.eat(Kind::Comma) {
            let next = self.nested(Self::conditional)?;
            value = self.rvalue(next);
        }
        Ok(value)
    }

    fn conditional(&mut self) -> Parsed<Value> {
        let condition = self.binary_expression()?;
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        let then = if self.at(Kind::Colon) { condition } else { self.expression()? };
        self.expect(Kind::Colon)?;
        let otherwise = self.nested(Self::conditional)?;
        Ok(self.select(condition, then, otherwise))
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let (then, otherwise) = (self.rvalue(then), self.rvalue(otherwise));
        let ty = match (self.pointee(then.ty), self.pointee(otherwise.ty)) {
            (Some(_), Some(_)) if then.constant == Constant::Int(0) => otherwise.ty,
            (Some(_), Some(to))
                if self.types.plain(to) == self.types.void()
                    && otherwise.truth() != Some(false) =>
            {
                otherwise.ty
            }
            _ => self.common_type(then.ty, otherwise.ty),
        };
        match self.rvalue(condition).truth() {
            Some(truth) => self.convert(if truth { then } else { otherwise }, ty),
            None => Value { ty, constant: condition.failure(condition) },
        }
    }

    /// Operands wait on a stack for their operators, so precedence costs no recursion.
    fn binary_expression(&mut self) -> Parsed<Value> {
        let mut waiting: Vec<(Value, Token)> = Vec::new();
        loop {
            let mut value = self.cast_expression()?;
            let precedence = match self.token.kind {
                Kind::Greater | Kind::ShiftRight if self.scope.in_arguments => 0,
                kind => kind.precedence(),
            };
            while let Some((left, operator)) =
                waiting.pop_if(|last| last.1.kind.precedence() >= precedence)
            {
                value = self.binary(operator, left, value);
            }
            if precedence == 0 {
                return Ok(value);
            }
            waiting.push((value, self.bump()));
        }
    }

    /// Whether a type name starts at `position`, just after a parenthesis. An undeclared name is
    /// one if what follows it could not continue an expression.
    pub(super) fn is_type_name(&mut self, position: usize) -> bool {
        let token = self.token_at(position);
        let is_known = match self.grammar {
            Some(cxx) => (cxx.is_type_id)(self, position),
            None => self.starts_type(token),
        };
        if is_known {
            return true;
        }
        let stars = self.tokens[position..]
            .iter()
            .skip(1)
            .take_while(|token| token.kind == Kind::Star)
            .count();
        let next = self.token_at(position + stars + 1);
        self.is_undeclared(token)
            && (next.keyword() == Some(Keyword::Const) || (next.kind == Kind::RParen && stars > 0))
    }

    /// Whether the parenthesis here opens a cast, as it must in `(unknown_t)1`.
    fn is_cast(&mut self) -> bool {
        use Kind::*;
        let has_operand = matches!(
            self.peek(3).kind,
            Identifier | Number | Character | String | LParen | LBrace | Tilde | Bang
        );
        self.is_type_name(self.position + 1)
            || (self.peek(2).kind == RParen && has_operand && self.is_undeclared(self.peek(1)))
    }

    fn cast_expression(&mut self) -> Parsed<Value> {
        let token = self.token;
        match token.kind {
            Kind::LParen if self.is_cast() => self.cast(),
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang | Kind::Amp | Kind::Star => {
                self.bump();
                let operand = self.nested(Self::cast_expression)?;
                Ok(self.prefix(token, operand))
            }
            Kind::Identifier if self.at_keyword(Keyword::Extension) => {
                self.bump();
                self.nested(Self::cast_expression)
            }
            _ => {
                let value = self.primary()?;
                self.postfix(value)
            }
        }
    }

    fn prefix(&mut self, operator: Token, operand: Value) -> Value {
        match operator.kind {
            Kind::Amp => {
                let pointer = self.types.pointer(operand.ty);
                self.address_of(operand, pointer)
            }
            Kind::Star => self.dereference(operand, operator),
            kind => self.unary(kind, operand),
        }
    }

    fn parenthesised_type(&mut self) -> Parsed<TypeId> {
        self.bump();
        let ty = self.nested(Self::type_name)?;
        self.expect(Kind::RParen)?;
        Ok(ty)
    }

    fn cast(&mut self) -> Parsed<Value> {
        let ty = self.parenthesised_type()?;
        if self.at(Kind::LBrace) {
            return self.compound_literal(ty);
        }
        let operand = self.nested(Self::cast_expression)?;
        let ty = self.unqualified(ty);
        Ok(self.convert(operand, ty))
    }

    fn compound_literal(&mut self, ty: TypeId) -> Parsed<Value> {
        let brace = self.position;
        let sized = if self.types.is_flexible_array(ty) {
            self.nested(|parser| parser.sized_by_initializer(ty))
        } else {
            Ok(ty)
        };
        self.seek(brace);
        self.skip_group()?;
        let value = sized.map_or_else(|fault| self.unknown_value(fault), Value::variable);
        self.postfix(value)
    }

    /// The operand of `sizeof`, `_Alignof` or `typeof`, as a type.
    pub(super) fn type_or_expression(&mut self) -> Parsed<TypeId> {
        self.nested(|parser| {
            if !parser.at(Kind::LParen) || !parser.is_type_name(parser.position + 1) {
                return Ok(parser.cast_expression()?.ty);
            }
            let ty = parser.parenthesised_type()?;
            if parser.at(Kind::LBrace) { Ok(parser.compound_literal(ty)?.ty) } else { Ok(ty) }
        })
    }

    /// The operand of `typeof`, which ends with its parenthesis.
    pub(super) fn typeof_operand(&mut self) -> Parsed<TypeId> {
        self.expect(Kind::LParen)?;
        let ty = if self.is_type_name(self.position) {
            self.nested(Self::type_name)?
        } else {
            self.expression()?.ty
        };
        self.expect(Kind::RParen)?;
        Ok(ty)
    }

    fn dereference(&mut self, pointer: Value, at: Token) -> Value {
        let pointer = self.rvalue(pointer);
        match (self.pointee(pointer.ty), pointer.constant) {
            (Some(ty), Constant::Int(address)) => Value { ty, constant: Constant::At(address) },
            (Some(ty), _) => Value { ty, constant: pointer.failure(pointer) },
            (None, _) => self.misuse(pointer, at, "this is not a pointer"),
        }
    }

    /// The result of an operator whose operand has the wrong type, or an unknown one.
    pub(super) fn misuse(&mut self, operand: Value, at: Token, message: &str) -> Value {
        let fault = self.by_value(operand.ty, at.span()).err();
        let fault = fault.unwrap_or_else(|| self.fault_at(at.span(), message));
        self.unknown_value(fault)
    }

    pub(super) fn postfix(&mut self, mut value: Value) -> Parsed<Value> {
        loop {
            let token = self.token;
            value = match token.kind {
                Kind::LBracket => self.subscript(value)?,
                Kind::LParen => {
                    self.skip_group()?;
                    self.call_result(value, token)
                }
                Kind::Dot | Kind::Arrow => {
                    self.bump();
                    let object = if token.kind == Kind::Arrow {
                        self.dereference(value, token)
                    } else {
                        value
                    };
                    let name = self.expect_name()?;
                    self.member_of(object, name)
                }
                _ => return Ok(value),
            };
        }
    }

    fn subscript(&mut self, base: Value) -> Parsed<Value> {
        let open = self.bump();
        let index = self.expression()?;
        self.expect(Kind::RBracket)?;
        if let Type::Vector { element, .. } = self.types.plain_kind(base.ty) {
            return Ok(Value::variable(element));
        }
        let address = self.binary(Token { kind: Kind::Plus, ..open }, base, index);
        Ok(self.dereference(address, open))
    }

    fn call_result(&mut self, callee: Value, at: Token) -> Value {
        let pointer = self.rvalue(callee);
        match self.pointee(pointer.ty).and_then(|ty| self.function_id(ty)) {
            Some(id) => {
                let result = self.types.signature(id).result;
                match self.types.referent(result) {
                    Some(_) => {
                        self.misuse(callee, at, "a call that gives a reference is not evaluated")
                    }
                    None => Value::variable(result),
                }
            }
            None => self.misuse(callee, at, "this is not a function"),
        }
    }

    fn primary(&mut self) -> Parsed<Value> {
        match self.token.kind {
            Kind::Number => self.number(),
            Kind::Character => self.character(),
            Kind::String => {
                let (element, length) = self.string_length();
                Ok(Value::variable(self.types.array(element, Length::Fixed(length))))
            }
            Kind::LParen if self.peek(1).kind == Kind::LBrace => {
                let fault =
                    self.fault_at(self.token.span(), "statement expressions are not evaluated");
                self.skip_group()?;
                Ok(self.unknown_value(fault))
            }
            Kind::LParen => {
                self.bump();
                let value = self.expression()?;
                self.expect(Kind::RParen).map(|_| value)
            }
            Kind::Identifier | Kind::ColonColon if let Some(cxx) = self.grammar => {
                (cxx.operand)(self)
            }
            Kind::Identifier => self.identifier(),
            _ => Err(self.expected("an expression")),
        }
    }

    fn identifier(&mut self) -> Parsed<Value> {
        let value = match self.scope.binding(self.token.name) {
            Binding::Constant(index) => self.scope.constants[index as usize],
            Binding::Object(ty) => Value::variable(ty),
            Binding::Function(index) => match &self.functions.entries[index as usize] {
                entry if let Some(fault) = entry.fault => self.unknown_value(fault),
                entry => Value::variable(entry.ty.unwrap_or(self.types.void())),
            },
            Binding::None => return self.intrinsic(),
            _ => return Err(self.expected("an expression")),
        };
        self.bump();
        Ok(value)
    }

    fn number(&mut self) -> Parsed<Value> {
        let token = self.bump();
        let text = self.text(token);
        if let Some(integer) = literal::integer(text) {
            return self
                .integer_literal(integer)
                .ok_or_else(|| self.error(token, "this number is too large for any type"));
        }
        let Some((x, suffix)) = literal::float(text) else {
            let fault =
                self.fault_at(token.span(), format!("`{text}` is not a number that can be read"));
            return Ok(self.unknown_value(fault));
        };
        let float = match suffix {
            FloatSuffix::None => Float::Double,
            FloatSuffix::Float => Float::Float,
            FloatSuffix::Long => Float::LongDouble,
            FloatSuffix::Float16 => Float::Float16,
            FloatSuffix::Float128 => Float::Float128,
        };
        Ok(Value { ty: self.types.float(float), constant: self.rounded(x, float) })
    }

    /// The first type that holds the constant, of those that its form allows (6.4.4.2).
    fn integer_literal(&mut self, literal: literal::Integer) -> Option<Value> {
        let n = i128::try_from(literal.value).ok()?;
        let first = match literal.length {
            literal::Length::Int if n <= i32::MAX.into() && !literal.unsigned => {
                return Some(self.int_value(n));
            }
            literal::Length::Int => Int::Int,
            literal::Length::Long => Int::Long,
            literal::Length::LongLong => Int::LongLong,
            literal::Length::BitInt => {
                let (digits, signed) = ((128 - n.leading_zeros()).max(1), !literal.unsigned);
                return Some(Value::int(
                    self.types.intern(Type::BitInt { bits: digits + u32::from(signed), signed }),
                    n,
                ));
            }
        };
        let allowed = |int: &Int| match int.is_signed(self.types.target()) {
            true => !literal.unsigned,
            false => literal.unsigned || !literal.decimal || *int == Int::UnsignedLongLong,
        };
        let candidates =
            Int::ALL[first as usize..Int::Int128 as usize].iter().copied().filter(allowed);
        candidates
            .map(|int| self.types.int(int))
            .find(|&ty| self.holds(ty, n))
            .map(|ty| Value::int(ty, n))
    }

    fn unit_type(&self, encoding: Encoding) -> Int {
        match encoding {
            Encoding::Plain | Encoding::Utf8 => Int::Char,
            Encoding::Wide => self.types.target().wchar(),
            Encoding::Utf16 => Int::UnsignedShort,
            Encoding::Utf32 => Int::UnsignedInt,
        }
    }

    fn character(&mut self) -> Parsed<Value> {
        let token = self.bump();
        let text = self.text(token);
        let int = match Encoding::of(text) {
            Encoding::Plain if self.is_cxx() && literal::code_units(text, 8).len() == 1 => {
                Int::Char
            }
            Encoding::Plain => Int::Int,
            Encoding::Utf8 => Int::UnsignedChar,
            encoding => self.unit_type(encoding),
        };
        match literal::character(text, self.types.target()) {
            Some(n) => Ok(Value::int(self.types.int(int), n.into())),
            None => Err(self.error(token, "this is not one character")),
        }
    }

    /// Reads adjacent string literals, and gives their element type and length with the zero.
    pub(super) fn string_length(&mut self) -> (TypeId, u64) {
        let start = self.position;
        while self.eat(Kind::String) {}
        let literals = self.tokens[start..self.position].iter().map(|&token| self.text(token));
        let encoding =
            literals.clone().map(Encoding::of).find(|&encoding| encoding != Encoding::Plain);
        let encoding = encoding.unwrap_or(Encoding::Plain);
        let bits = encoding.unit_bits(self.types.target());
        let units: usize = literals.map(|text| literal::code_units(text, bits).len()).sum();
        (self.types.int(self.unit_type(encoding)), units as u64 + 1)
    }
}
