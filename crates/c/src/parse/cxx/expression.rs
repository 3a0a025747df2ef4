//! The operands that C++ adds to constant expressions, and `decltype`.

use eightbyte_abi::{Distinct, Kind as Type, TypeId};
use eightbyte_report::Diagnostic;

use super::special::Operation;
use crate::names::{Keyword, listed};
use crate::parse::scope::Binding;
use crate::parse::tree::Wanted;
use crate::parse::value::{Constant, Value};
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token};

const TRAITS: &str = "__is_same __is_same_as __is_empty __is_final";
/// Traits that only the model has.
const OPERATIONS: [(&str, Operation); 4] = [
    ("__can_copy", Operation::Copy),
    ("__can_move", Operation::Move),
    ("__can_copy_assign", Operation::CopyAssign),
    ("__can_move_assign", Operation::MoveAssign),
];

impl Parser<'_> {
    /// The type of a parameter of the function being declared.
    pub(super) fn parameter_named(&self, token: Token) -> Option<TypeId> {
        self.scope.parameter(token.name).filter(|_| token.is_name())
    }

    pub(super) fn operand(&mut self) -> Parsed<Value> {
        let (token, next) = (self.token, self.peek(1).kind);
        let is_cast = token.keyword().is_some() && self.starts_type(token);
        let value = match (token.keyword(), self.text(token)) {
            (Some(Keyword::Noexcept), _) => {
                self.bump();
                self.skip_group()?;
                self.not_evaluated(token)
            }
            _ if is_cast => {
                let ty = self.nested(|parser| parser.specifiers(Place::TypeName))?.ty;
                self.functional_cast(ty)?
            }
            (Some(_), _) => self.intrinsic()?,
            (_, "static_cast" | "const_cast" | "reinterpret_cast") if next == Kind::Less => {
                self.seek(self.position + 2);
                let ty = self.nested(Self::type_name)?;
                self.close_angle()?;
                self.functional_cast(ty)?
            }
            (_, "nullptr") => {
                self.bump();
                Value::int(self.distinct_type(Distinct::NullPointer), 0)
            }
            (_, word)
                if next == Kind::LParen
                    && (listed(TRAITS, word) || self.operation_asked(token).is_some()) =>
            {
                self.type_trait()?
            }
            _ => self.named_operand()?,
        };
        Ok(Value { ty: self.types.referent(value.ty).unwrap_or(value.ty), ..value })
    }

    fn not_evaluated(&mut self, first: Token) -> Value {
        let fault = self.fault_at(self.since(first), "this expression is not evaluated");
        self.unknown_value(fault)
    }

    /// A variable, a constant, a function or a conversion, with the type that it is declared with.
    fn named_operand(&mut self) -> Parsed<Value> {
        let mark = self.mark();
        if let Some(ty) =
            self.parameter_named(mark.token).filter(|_| self.peek(1).kind != Kind::ColonColon)
        {
            self.bump();
            return Ok(Value::variable(ty));
        }
        let path = self.path(Wanted::Any).ok_or_else(|| self.expected("an expression"))?;
        Ok(match path.binding {
            Binding::Constant(index) => {
                // The model has `numeric_limits<T>::max()` as a constant.
                if self.at(Kind::LParen)
                    && self.peek(1).kind == Kind::RParen
                    && matches!(self.scope.constants[index as usize].constant, Constant::Int(_))
                {
                    self.skip_group()?;
                }
                self.scope.constants[index as usize]
            }
            Binding::Object(ty) => Value::variable(ty),
            Binding::Typedef(ty) if self.at(Kind::LParen) || self.at(Kind::LBrace) => {
                self.functional_cast(ty)?
            }
            Binding::Typedef(ty) if self.is_unknown(ty) => {
                let fault = self.by_value(ty, self.since(mark.token)).err();
                fault.map_or(Value::variable(ty), |fault| self.unknown_value(fault))
            }
            Binding::None if path.is_simple() => {
                self.go_to(mark);
                return self.intrinsic();
            }
            Binding::None => {
                let name = self.written_since(path.start);
                let message = format!("`{}` is not declared", self.name_text(name));
                let diagnostic = Diagnostic::error(self.since(mark.token), message)
                    .with_help("include its header");
                let fault = self.why_missing(&path).unwrap_or_else(|| self.fault(diagnostic));
                self.unknown_value(fault)
            }
            _ => self.not_evaluated(mark.token),
        })
    }

    /// Reads the `(…)` or `{…}` after a type.
    fn functional_cast(&mut self, ty: TypeId) -> Parsed<Value> {
        let close = match self.token.kind {
            Kind::LParen => Kind::RParen,
            Kind::LBrace => Kind::RBrace,
            _ => return Err(self.expected("`(`")),
        };
        let is_scalar = self.is_arithmetic(ty) || self.is_unknown(ty) || self.pointee(ty).is_some();
        if !is_scalar || self.types.referent(ty).is_some() {
            self.skip_group()?;
            return Ok(Value::variable(ty));
        }
        self.bump();
        let operand = if self.at(close) { self.int_value(0) } else { self.expression()? };
        self.expect(close)?;
        let ty = self.unqualified(ty);
        Ok(self.convert(operand, ty))
    }

    /// The types in the parentheses after an intrinsic's name.
    fn type_operands(&mut self) -> Parsed<(TypeId, Option<TypeId>)> {
        self.seek(self.position + 2);
        let first = self.nested(Self::type_name)?;
        let second = if self.eat(Kind::Comma) { Some(self.nested(Self::type_name)?) } else { None };
        self.expect(Kind::RParen).map(|_| (first, second))
    }

    fn operation_asked(&self, word: Token) -> Option<Operation> {
        let entry = OPERATIONS.into_iter().find(|entry| entry.0 == self.text(word));
        entry.filter(|_| word.file == self.cxx.library_file).map(|entry| entry.1)
    }

    fn type_trait(&mut self) -> Parsed<Value> {
        let word = self.token;
        let (first, second) = self.type_operands()?;
        let span = self.since(word);
        let holds = match second {
            Some(second) if self.canonical(first) == self.canonical(second) => Ok(true),
            Some(second) => {
                match self.unknown_part(first, word).or(self.unknown_part(second, word)) {
                    Some(fault) => Err(fault),
                    None => Ok(false),
                }
            }
            None => self.by_value(first, span).map(|ty| match self.class_of(ty) {
                _ if let Some(operation) = self.operation_asked(word) => self.allows(ty, operation),
                Some(id) if self.text(word) == "__is_final" => self.facts(id).is_final,
                _ => self.types.body(ty).is_some_and(|body| body.empty_class),
            }),
        };
        let constant = holds.map_or_else(Constant::Unknown, |holds| Constant::Int(holds.into()));
        Ok(Value { ty: self.types.bool(), constant })
    }

    /// Reads `__underlying_type(E)`, or the model's `__pointer_or(D, T)`: `D::pointer`, or else `T`.
    pub(super) fn type_intrinsic(&mut self) -> Parsed<Option<TypeId>> {
        let word = self.token;
        let is_models = word.file == self.cxx.library_file && self.at_word("__pointer_or");
        if self.peek(1).kind != Kind::LParen || !is_models && !self.at_word("__underlying_type") {
            return Ok(None);
        }
        let (first, second) = self.type_operands()?;
        let first = self.types.referent(first).unwrap_or(first);
        let name = self.intern("pointer");
        let found = match (self.types.plain_kind(first), second) {
            (Type::Enum { underlying, .. }, None) => return Ok(Some(underlying)),
            (Type::Function(_), _) => Ok(None),
            _ => self
                .by_value(first, word.span())
                .map(|ty| self.scope.tree.member(self.scope_of(ty)?, name, Wanted::Type)),
        };
        Ok(Some(match (found, second) {
            (Err(fault), _) => self.spoil(first, Some(fault)),
            (Ok(Some(Binding::Typedef(ty))), Some(_)) | (_, Some(ty)) => ty,
            _ => return Err(self.error(word, "`__underlying_type` takes an enum")),
        }))
    }

    /// Reads `decltype(…)`. Values have no category here, so it takes only a name and the
    /// expressions that are surely no lvalues.
    pub(super) fn decltype(&mut self) -> Parsed<TypeId> {
        let (start, keyword) = (self.position, self.bump());
        if !self.at(Kind::LParen) {
            return Err(self.expected("`(`"));
        }
        let operand = self.position + 1;
        self.skip_group()?;
        let close = self.position - 1;
        if self.tokens[operand].keyword() == Some(Keyword::Auto) {
            return Ok(self.deduced_type(keyword));
        }
        let found = self.look_ahead(operand, |parser| {
            let is_name = !parser.at_word("nullptr")
                && parser.path(Wanted::Any).is_some()
                && parser.position == close;
            parser.seek(operand);
            if is_name { parser.nested(Self::named_operand).ok() } else { parser.prvalue(close) }
        });
        if let Some(value) = found {
            return Ok(value.ty);
        }
        let fault =
            self.fault_at(self.since(keyword), "the type of this expression is not worked out");
        let name = self.written_since(start);
        Ok(self.poison(name.symbol(), fault))
    }

    /// The expression from here to `close`, if it is of a form that gives no lvalue.
    fn prvalue(&mut self, close: usize) -> Option<Value> {
        use Kind::*;
        let tokens = &self.tokens[self.position..close];
        let first = tokens.iter().find(|token| token.kind != LParen)?;
        let has = |kinds: &[Kind]| tokens.iter().any(|token| kinds.contains(&token.kind));
        let is_name = tokens.last()?.kind == RParen
            && tokens
                .iter()
                .all(|token| matches!(token.kind, LParen | RParen | ColonColon) || token.is_name());
        let may_be_lvalue = matches!(first.kind, Star | String | Character)
            || has(&[LBracket, Dot, Arrow, Question, Comma])
            || is_name && tokens[0].kind == LParen;
        let may_be_member = first.kind == Amp && has(&[ColonColon]);
        let may_be_reference_cast = has(&[Amp, AmpAmp]) && has(&[LParen]);
        if may_be_lvalue || may_be_member || may_be_reference_cast {
            return None;
        }
        self.expression().ok().filter(|_| self.position == close)
    }
}
