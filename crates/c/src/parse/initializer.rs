//! Variables: their symbols, and their types and values for `sizeof`, `typeof` and constants.

use eightbyte_abi::{Kind as Type, Length, Qualifiers, TypeId};

use super::attribute::Attributes;
use super::declarator::Declarator;
use super::scope::Binding;
use super::specifier::{Origin, Specifiers, Storage};
use super::tree::Sort;
use super::value::{Constant, Value};
use super::{Parsed, Parser};
use crate::Variable;
use crate::names::Name;
use crate::token::{Kind, Token, flag};

impl Parser<'_> {
    pub(super) fn object(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: Token,
    ) -> Parsed<()> {
        let macros = self.macros_as_empty(specifiers.macros);
        let stray = declarator.stray.map(|word| {
            let message = self.unknown_word_message(word, "it could be part of the type");
            self.fault(message)
        });
        let fault = declarator
            .attributes
            .fault
            .or(stray)
            .or(macros)
            .or(self.doubt_around(self.position - 1));
        let mut value = Value::variable(self.spoil(declarator.ty, fault));
        let is_initialized = self.eat(Kind::Equal)
            || self.is_cxx() && (self.at(Kind::LBrace) || self.at(Kind::LParen));
        if is_initialized {
            let start = self.position;
            self.skip_initializer()?;
            let end = self.position;
            self.seek(start);
            value = match self.tentatively(|parser| parser.initialized(specifiers, value.ty, end)) {
                Ok(initialized) => initialized,
                Err(fault) if specifiers.origin == Origin::Absent || specifiers.inferred => {
                    self.unknown_value(fault)
                }
                Err(fault) => Value { constant: Constant::Unknown(fault), ..value },
            };
            self.seek(end);
        } else if self.types.is_flexible_array(value.ty)
            && self.scope.own_binding(name.name) != Binding::None
        {
            return Ok(());
        }
        self.scope
            .object_alignments
            .extend(declarator.attributes.align.map(|align| (name.name, align)));
        if specifiers.modifiers.is_constexpr {
            value.ty =
                self.qualified(value.ty, Qualifiers { is_const: true, ..Qualifiers::default() });
        }
        self.scope.bind_constant(name.name, value);
        // In C++, a constant is its file's own unless it is `extern`, and `static` in a class hides nothing.
        let is_shared = match (specifiers.storage, self.is_cxx()) {
            (Storage::Static, true) => {
                self.scope.tree[self.scope.tree.current].sort == Sort::Class
                    && !is_initialized
                    && !specifiers.modifiers.is_inline
            }
            (Storage::None, true) => {
                !self.qualifiers_of(value.ty).is_const && !specifiers.modifiers.is_inline
            }
            (storage, _) => storage != Storage::Static,
        };
        if is_shared && !name.has(flag::SYSTEM) && !declarator.attributes.internal_linkage {
            self.list_variable(declarator, name, value.ty);
        }
        Ok(())
    }

    fn list_variable(&mut self, declarator: &Declarator, name: Token, ty: TypeId) {
        let Attributes { align, is_thread_local, visibility, .. } = declarator.attributes;
        let label = declarator.label.or_else(|| self.pragmas.symbols.get(&name.name).copied());
        let mut variable = Variable {
            name: self.qualified_token(name).name.symbol(),
            symbol: label.map(Name::symbol),
            symbol_is_final: label.is_some() && self.prefixes_symbols(),
            ty,
            span: declarator.span,
            align,
            is_thread_local,
            is_constant: self.qualifiers_of(ty).is_const
                || self.qualifiers_of(self.types.innermost_element(ty)).is_const,
            visibility,
        };
        match self.grammar {
            Some(cxx) => (cxx.variable)(self, &mut variable, declarator),
            None => {
                variable.visibility =
                    visibility.or(self.pragmas.visibility_at(self.position - 1, 0))
            }
        }
        self.scope.variables.push(variable);
    }

    /// Moves to the comma, semicolon or closing bracket that ends an initializer.
    fn skip_initializer(&mut self) -> Parsed<()> {
        if let Some(cxx) = self.grammar {
            self.seek((cxx.expression_end)(self, self.position));
            return Ok(());
        }
        loop {
            let kind = self.token.kind;
            match kind {
                Kind::Comma | Kind::Semicolon | Kind::End => return Ok(()),
                _ if kind.closes() => return Ok(()),
                _ if kind.opens() => self.skip_group()?,
                Kind::Identifier if self.lacks_semicolon() => return Ok(()),
                _ => _ = self.bump(),
            }
        }
    }

    /// Whether the word here cannot go on with an initializer, and so starts the next declaration.
    fn lacks_semicolon(&mut self) -> bool {
        let starts_line = self.token.has(flag::LINE_START);
        match self.previous().kind {
            Kind::Dot | Kind::Arrow => false,
            Kind::RBrace | Kind::Number if starts_line => true,
            _ => (starts_line || !self.token.is_name()) && self.starts_type(self.token),
        }
    }

    fn initialized(&mut self, specifiers: &Specifiers, ty: TypeId, end: usize) -> Parsed<Value> {
        if self.types.is_flexible_array(ty) {
            return self.sized_by_initializer(ty).map(Value::variable);
        }
        let inferred = specifiers.inferred
            && (specifiers.origin == Origin::Absent || self.is_cxx() && self.is_unknown(ty));
        let is_constant = specifiers.constant && self.is_arithmetic(ty);
        if !inferred && !is_constant {
            return Ok(Value::variable(ty));
        }
        let is_braced = self.eat(Kind::LBrace);
        let value = if is_braced && self.at(Kind::RBrace) {
            self.int_value(0)
        } else {
            self.constant_expression()?
        };
        if !is_braced && self.position != end {
            return Err(self.expected("`;`"));
        }
        let value = if inferred { self.rvalue(value) } else { self.convert(value, ty) };
        Ok(if specifiers.constant { value } else { Value::variable(value.ty) })
    }

    /// The array type `ty`, with the length that the initializer here gives it (6.7.11).
    pub(super) fn sized_by_initializer(&mut self, ty: TypeId) -> Parsed<TypeId> {
        let Type::Array { element, .. } = self.types.plain_kind(ty) else { return Ok(ty) };
        let outer = std::mem::take(&mut self.doubt);
        let is_text = self.integer_type(element).is_some();
        let length =
            if is_text && self.peek(usize::from(self.at(Kind::LBrace))).kind == Kind::String {
                self.eat(Kind::LBrace);
                self.string_length().1
            } else {
                self.count_elements(element)?
            };
        let doubt = self.take_doubt();
        self.doubt = outer;
        let array = self.types.array(element, Length::Fixed(length));
        Ok(self.spoil(array, doubt))
    }

    fn count_elements(&mut self, element: TypeId) -> Parsed<u64> {
        self.expect(Kind::LBrace)?;
        let (mut next, mut length) = (0_u64, 0);
        while !self.eat(Kind::RBrace) {
            if self.at(Kind::LBracket) {
                next = self.designated_index()?;
            }
            self.eat(Kind::Equal);
            self.check_one_element(element)?;
            self.skip_initializer()?;
            next = next.saturating_add(1);
            length = length.max(next);
            if !self.at(Kind::RBrace) {
                self.expect(Kind::Comma)?;
            }
        }
        Ok(length)
    }

    /// `[3]`, or the last index of GNU's `[3 ... 5]`.
    fn designated_index(&mut self) -> Parsed<u64> {
        let open = self.bump();
        let mut index = self.integer_constant()??;
        if self.eat(Kind::Ellipsis) {
            index = self.integer_constant()??;
        }
        self.expect(Kind::RBracket)?;
        u64::try_from(index).map_err(|_| self.fault_at(open.span(), "this index is out of range"))
    }

    /// Refuses an initializer that may stand for more or less than one element.
    fn check_one_element(&mut self, element: TypeId) -> Parsed<()> {
        let token = self.token;
        let whole = match self.types.plain_kind(element) {
            _ if token.kind == Kind::Other
                || self.is_undeclared(token) && self.peek(1).kind == Kind::LParen =>
            {
                false
            }
            Type::Array { element, .. } => {
                token.kind == Kind::LBrace
                    || (token.kind == Kind::String && self.integer_type(element).is_some())
            }
            Type::Record(_) | Type::Vector { .. } | Type::Unknown(_) => token.kind == Kind::LBrace,
            _ => true,
        };
        if whole {
            return Ok(());
        }
        Err(self
            .fault_at(token.span(), "the array's length is not worked out from this initializer"))
    }
}
