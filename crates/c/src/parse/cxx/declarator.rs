//! What C++ adds to declarators (C++23 9.3): references, member pointers, qualified and special
//! names, and all that follows a parameter list.

use eightbyte_abi::{Qualifiers, TypeId};
use eightbyte_report::Span;

use super::path::Qualifier;
use super::skip::Angles;
use crate::names::{Keyword, Name};
use crate::parse::declarator::{Declarator, Indirection};
use crate::parse::function::Parameters;
use crate::parse::specifier::Origin;
use crate::parse::{Parsed, Parser, Place};
use crate::token::Kind;

/// Each operator with its code in a symbol, and its code when it has one operand if that differs
/// (Itanium C++ ABI 5.1.5.3).
const OPERATORS: &str = ";new nw;new[] na;delete dl;delete[] da;co_await aw;+ pl ps;- mi ng;& an ad;\
    * ml de;~ co;/ dv;% rm;| or;^ eo;= aS;+= pL;-= mI;*= mL;/= dV;%= rM;&= aN;|= oR;^= eO;<< ls;\
    >> rs;<<= lS;>>= rS;== eq;!= ne;< lt;> gt;<= le;>= ge;<=> ss;! nt;&& aa;|| oo;++ pp;-- mm;, cm;\
    ->* pm;-> pt;() cl;[] ix";

/// Where an entry of [`OPERATORS`] starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operator(u16);

impl Operator {
    fn spelled(text: &str) -> Option<Self> {
        OPERATORS.find(&[";", text, " "].concat()).map(|at| Self(at as u16 + 1))
    }

    fn words(self) -> impl Iterator<Item = &'static str> {
        OPERATORS[self.0.into()..].split(';').next().unwrap_or("").split(' ')
    }

    pub fn spelling(self) -> &'static str {
        self.words().next().unwrap_or("")
    }

    pub fn code(self, operands: usize) -> &'static str {
        let mut codes = self.words().skip(1);
        (if operands == 1 { codes.last() } else { codes.next() }).unwrap_or("")
    }

    /// In a class, these are static members without saying so.
    pub fn manages_memory(self) -> bool {
        self.spelling().starts_with("new") || self.spelling().starts_with("delete")
    }
}

/// A function's unqualified name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Id {
    Plain(Name),
    Constructor,
    Destructor,
    Operator(Operator),
    Conversion(TypeId),
    /// `operator""_suffix`.
    Literal(Name),
}

/// What a declarator's name has besides its first token.
#[derive(Clone, Copy, Default)]
pub struct DeclaratorId {
    pub qualifier: Qualifier,
    /// Absent for an identifier.
    pub special: Option<Id>,
    /// It names a specialisation of a template.
    pub has_arguments: bool,
    /// The whole name, if it is qualified.
    pub written: Option<Name>,
}

/// `&` or `&&` after a method's parameters.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum RefQualifier {
    #[default]
    None,
    Lvalue,
    Rvalue,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Exceptions {
    #[default]
    Any,
    None,
    /// `noexcept` has a condition that cannot be worked out.
    Unknown,
}

/// What a function type has in C++ only.
#[derive(Clone, Copy, Default)]
pub struct Tail {
    /// Those of `*this`.
    pub qualifiers: Qualifiers,
    pub reference: RefQualifier,
    pub exceptions: Exceptions,
    /// The type after `->`.
    pub result: Option<(TypeId, Span)>,
    /// How many parameters have default arguments.
    pub defaults: u32,
    /// A parameter is `auto`, which makes the function a template.
    pub is_generic: bool,
}

impl Parser<'_> {
    pub(super) fn cxx_indirection(&mut self) -> Option<Indirection> {
        let mark = self.mark();
        let may_be_class = matches!(self.peek(1).kind, Kind::ColonColon | Kind::Less);
        match mark.token.kind {
            Kind::Amp | Kind::AmpAmp => {
                return Some(Indirection::Reference { rvalue: self.bump().kind == Kind::AmpAmp });
            }
            Kind::Identifier if may_be_class => {}
            Kind::ColonColon => {}
            _ => return None,
        }
        let qualifier = self.nested_name();
        if qualifier == Qualifier::None || !self.eat(Kind::Star) {
            self.go_to(mark);
            return None;
        }
        let class = match qualifier {
            Qualifier::Scope(scope) => self.class_in(scope),
            _ => None,
        };
        let span = self.since(mark.token);
        let unknown = || self.fault_at(span, "the class of this member pointer is not declared");
        Some(Indirection::Member(class.ok_or_else(unknown)))
    }

    pub(super) fn cxx_opens_declarator(&mut self, position: usize) -> Option<bool> {
        if self.look_ahead(position, |parser| parser.cxx_indirection().is_some()) {
            return Some(true);
        }
        let kinds = [position, position + 1].map(|at| self.token_at(at).kind);
        (kinds.contains(&Kind::ColonColon) || kinds[1] == Kind::Less).then_some(false)
    }

    pub(super) fn declarator_id(
        &mut self,
        declarator: &mut Declarator,
        place: Place,
    ) -> Parsed<bool> {
        if place == Place::Parameter && self.at(Kind::Ellipsis) && self.peek(1).is_name() {
            self.bump();
        }
        if !matches!(place, Place::File | Place::Member) {
            return Ok(false);
        }
        let (start, qualifier) = (self.position, self.nested_name());
        let name = self.token;
        declarator.id.qualifier = qualifier;
        if let Qualifier::Scope(scope) = qualifier
            && place == Place::File
        {
            // The rest is looked up in that scope. Whoever reads the declaration goes back.
            self.scope.tree.current = scope;
        }
        let special = if self.eat(Kind::Tilde) {
            self.expect_name()?;
            declarator.ty = self.types.void();
            Some(Id::Destructor)
        } else if self.eat_keyword(Keyword::Operator) {
            Some(self.operator_name(declarator)?)
        } else if qualifier != Qualifier::None || name.is_name() && self.peek(1).kind == Kind::Less
        {
            self.expect_name()?;
            None
        } else {
            return Ok(false);
        };
        if self.at(Kind::Less) {
            let end = self.angle_end(self.position, Angles::Arguments);
            let end = end.ok_or_else(|| self.expected("`(`"))?;
            self.go_to(end);
            declarator.id.has_arguments = special != Some(Id::Destructor);
        }
        (declarator.name, declarator.id.special) = (Some(name), special);
        if qualifier != Qualifier::None {
            declarator.id.written = Some(self.written_since(start));
        }
        if place == Place::File {
            self.functions.declaring = Some((name, self.at(Kind::LParen)));
        }
        Ok(true)
    }

    /// Reads what follows `operator`. A conversion's type becomes the declarator's.
    fn operator_name(&mut self, declarator: &mut Declarator) -> Parsed<Id> {
        if self.eat(Kind::String) {
            return Ok(Id::Literal(self.expect_name()?.name));
        }
        for length in (1..=3).rev() {
            let text = || (0..length).map(|ahead| self.text(self.peek(ahead))).collect::<String>();
            let ends = matches!(
                self.peek(length).kind,
                Kind::LParen | Kind::Less | Kind::RParen | Kind::LBracket | Kind::Semicolon
            );
            if ends && let Some(operator) = Operator::spelled(&text()) {
                self.seek(self.position + length);
                return Ok(Id::Operator(operator));
            }
        }
        let specifiers = self.nested(|parser| parser.specifiers(Place::TypeName))?;
        if specifiers.origin == Origin::Absent {
            return Err(self.expected("an operator or a type"));
        }
        let converted = self.nested(|parser| parser.pointers_alone(&specifiers))?;
        (declarator.ty, declarator.result_span) = (converted.ty, converted.result_span);
        Ok(Id::Conversion(converted.ty))
    }

    pub(super) fn opens_parameters(&mut self) -> bool {
        let (position, first) = (self.position + 1, self.peek(1));
        match first.kind {
            Kind::Identifier | Kind::ColonColon if self.is_type_id(position) => true,
            Kind::Identifier | Kind::ColonColon => {
                let is_cast = self.starts_type(first) || self.type_end(position).is_some();
                !is_cast && !self.names_value(position)
            }
            kind => matches!(kind, Kind::RParen | Kind::Ellipsis | Kind::LBracket | Kind::End),
        }
    }

    pub(super) fn function_tail(&mut self, list: &mut Parameters) -> Parsed<()> {
        let tail = &mut list.prototype.tail;
        while self.qualifier(&mut tail.qualifiers, &mut false) {}
        if self.eat(Kind::Amp) {
            tail.reference = RefQualifier::Lvalue;
        } else if self.eat(Kind::AmpAmp) {
            tail.reference = RefQualifier::Rvalue;
        }
        tail.exceptions = self.exception_specification()?;
        if self.is_attribute(self.position)
            && self.at(Kind::LBracket)
            && self
                .short_group_end(self.position)
                .is_some_and(|end| self.tokens[end].kind == Kind::Arrow)
        {
            self.skip_group()?;
        }
        if self.eat(Kind::Arrow) {
            let first = self.token;
            tail.result = Some((self.nested(Self::type_name)?, self.since(first)));
        }
        Ok(())
    }

    fn exception_specification(&mut self) -> Parsed<Exceptions> {
        if self.at_keyword(Keyword::Throw) && self.peek(1).kind == Kind::LParen {
            self.bump();
            let is_empty = self.peek(1).kind == Kind::RParen;
            self.skip_group()?;
            return Ok(if is_empty { Exceptions::None } else { Exceptions::Any });
        }
        if !self.eat_keyword(Keyword::Noexcept) {
            return Ok(Exceptions::Any);
        }
        if !self.at(Kind::LParen) {
            return Ok(Exceptions::None);
        }
        // Longer conditions are about templates, which are not worth instantiating for them.
        let is_short = self.peek(2).kind == Kind::RParen;
        let holds = is_short.then(|| self.look_ahead(self.position + 1, Self::integer_constant));
        self.skip_group()?;
        Ok(match holds {
            Some(Ok(Ok(0))) => Exceptions::Any,
            Some(Ok(Ok(_))) => Exceptions::None,
            _ => Exceptions::Unknown,
        })
    }
}
