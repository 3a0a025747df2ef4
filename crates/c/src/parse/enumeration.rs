//! Enumerations (C23 6.7.3.3), with the underlying types that clang chooses.

use eightbyte_abi::{Int, Kind as Type, TypeId};

use super::attribute::Attributes;
use super::fault::Fault;
use super::scope::{Binding, Tag, TagState};
use super::specifier::{Collected, Origin};
use super::value::{Constant, Value};
use super::{Parsed, Parser, Place};
use crate::EnumDecl;
use crate::names::Name;
use crate::token::{Kind, Token, flag};

/// The enumerators so far.
#[derive(Default)]
pub struct Range {
    least: i128,
    most: i128,
    fault: Option<Fault>,
    /// Their names, and their places among the scope's constants.
    pub constants: Vec<(Name, usize)>,
}

impl Parser<'_> {
    /// Reads what follows `enum`.
    #[inline(never)]
    pub(super) fn enumeration(
        &mut self,
        outer: &mut Collected,
        place: Place,
    ) -> Parsed<(TypeId, Origin)> {
        let start = self.position - 1;
        if matches!(self.text(self.token), "class" | "struct")
            && self.peek(1).is_name()
            && matches!(self.peek(2).kind, Kind::LBrace | Kind::Colon)
        {
            return Err(self.cxx(self.token, "a scoped enumeration"));
        }
        let mut attributes = Attributes::default();
        let tag = self.tag(outer, &mut attributes)?;
        let fixed = self.enum_base(place)?.or(self.implied_enum_base());
        if !self.at(Kind::LBrace) {
            return Ok((self.enum_reference(tag, fixed)?, Origin::Named));
        }
        let (ty, _, read) = self.enum_definition(tag, fixed, outer, attributes, place, start);
        let ty = tag.map_or(ty, |tag| self.define_enum(tag, ty));
        read.map(|()| (ty, Origin::Defined))
    }

    /// Reads from the brace on. The type is there even if the reading fails.
    pub(super) fn enum_definition(
        &mut self,
        tag: Option<Token>,
        fixed: Option<TypeId>,
        outer: &mut Collected,
        mut attributes: Attributes,
        place: Place,
        start: usize,
    ) -> (TypeId, Range, Parsed<()>) {
        let head = self.definition_head(outer, start);
        let mut range = Range::default();
        let group = self.doubt_around(start);
        let read = self.nested(|parser| parser.enumerators(&mut range, fixed, group));
        let values = range.fault.or(self.take_doubt()).filter(|_| fixed.is_none());
        let read = read.and_then(|()| self.definition_tail(outer, &mut attributes, place));
        let underlying = match head.or(read.err()).or(attributes.fault).or(values) {
            Some(fault) => Err(fault),
            None => self.underlying_type(&range, fixed, &attributes, self.tokens[start]),
        };
        let ty = self.enum_type(tag, underlying, attributes.align);
        // Once the enum is complete, its enumerators take its type unless `int` holds them all.
        if fixed.is_none() && underlying.is_ok() && !self.fits_int(&range) {
            for &(_, index) in &range.constants {
                self.scope.constants[index].ty = ty;
            }
        }
        self.list_enum(ty, &range, self.tokens[start]);
        (ty, range, read)
    }

    /// To Microsoft, every enum with no base of its own is an `int`, even before its definition.
    pub(super) fn implied_enum_base(&self) -> Option<TypeId> {
        self.types.target().is_msvc().then(|| self.types.int(Int::Int))
    }

    /// Notes the user's enum that has just been read.
    fn list_enum(&mut self, ty: TypeId, range: &Range, keyword: Token) {
        if keyword.has(flag::SYSTEM) || self.is_unknown(ty) {
            return;
        }
        let known = |&(name, index): &(Name, usize)| match self.scope.constants[index].constant {
            Constant::Int(value) => Some((name.symbol(), value)),
            _ => None,
        };
        let mut enumerators = Vec::with_capacity(range.constants.len());
        enumerators.extend(range.constants.iter().filter_map(known));
        let span = self.since(keyword);
        let tree = &self.scope.tree;
        let scope = tree.is_in_use().then(|| self.types.names.intern(&tree[tree.current].path));
        self.records.enums.push(EnumDecl { ty, typedef_name: None, scope, span, enumerators });
    }

    /// `: TYPE`, unless the colon is that of a bit-field or of `_Generic`.
    pub(super) fn enum_base(&mut self, place: Place) -> Parsed<Option<TypeId>> {
        let (next, after) = (self.peek(1), self.peek(2).kind);
        let unknown = self.is_undeclared(next) && (after == Kind::LBrace || place == Place::File);
        let is_qualified = self.is_cxx() && [next.kind, after].contains(&Kind::ColonColon);
        if !self.at(Kind::Colon)
            || !(is_qualified
                || self.starts_type(next)
                || unknown
                || self.names_type(self.position + 1))
        {
            return Ok(None);
        }
        self.bump();
        let base = self.nested(|parser| parser.specifiers(Place::TypeName))?;
        let checked =
            self.by_value(base.ty, base.span).and_then(|ty| match self.integer_type(ty) {
                Some(_) => Ok(ty),
                None => Err(self.error(next, "an enum's underlying type must be an integer type")),
            });
        Ok(Some(checked.unwrap_or_else(|fault| self.spoil(base.ty, Some(fault)))))
    }

    fn enum_reference(&mut self, tag: Option<Token>, fixed: Option<TypeId>) -> Parsed<TypeId> {
        let Some(tag) = tag else { return Err(self.expected("a tag or `{`")) };
        match self.scope.tag(tag.name) {
            Some(known) if matches!(self.types.plain_kind(known.ty), Type::Record(_)) => {
                return Err(self.wrong_tag(tag));
            }
            Some(known) => return Ok(known.ty),
            None => {}
        }
        let ty = match fixed {
            Some(fixed) => {
                let underlying = self.by_value(fixed, tag.span());
                self.enum_type(Some(tag), underlying, None)
            }
            None => {
                let name = self.enum_spelling(Some(tag));
                self.types.intern(Type::Unknown(name))
            }
        };
        self.scope.declare_tag(tag.name, ty);
        Ok(ty)
    }

    fn enum_spelling(&mut self, tag: Option<Token>) -> eightbyte_abi::Symbol {
        let keyword = if self.is_cxx() && tag.is_some() { "" } else { "enum " };
        let spelling = [keyword, tag.map_or("{…}", |tag| self.text(tag))].concat();
        self.types.names.intern(&spelling)
    }

    pub(super) fn enum_type(
        &mut self,
        tag: Option<Token>,
        underlying: Result<TypeId, Fault>,
        align: Option<u64>,
    ) -> TypeId {
        match underlying {
            Ok(underlying) => {
                let underlying = match self.types.plain_kind(underlying) {
                    Type::Enum { underlying, .. } => underlying,
                    _ => self.types.unaliased(underlying),
                };
                self.types.intern(Type::Enum {
                    tag: tag.map(|tag| tag.name.symbol()),
                    underlying,
                    align,
                })
            }
            Err(fault) => {
                let name = self.enum_spelling(tag);
                self.poison(name, fault)
            }
        }
    }

    fn define_enum(&mut self, tag: Token, ty: TypeId) -> TypeId {
        let known = self.scope.tag(tag.name).filter(|_| self.scope.prototypes == 0);
        match known {
            Some(Tag { ty: earlier, state: TagState::Defined }) if !self.scope.in_builtin => {
                return self.redefinition(earlier, ty, tag);
            }
            Some(Tag { ty: earlier, state: TagState::Declared }) if self.is_unknown(earlier) => {
                self.scope.late_enums.insert(earlier, ty);
            }
            _ => {}
        }
        self.scope.define_tag(tag.name, ty);
        ty
    }

    fn enumerators(
        &mut self,
        range: &mut Range,
        fixed: Option<TypeId>,
        group: Option<Fault>,
    ) -> Parsed<()> {
        self.bump();
        let mut previous = None;
        while !self.eat(Kind::RBrace) {
            let name = self.expect_name()?;
            if self.at(Kind::LParen) {
                return Err(self.unknown_word(name, "it could stand for enumerators"));
            }
            if !matches!(self.token.kind, Kind::Equal | Kind::Comma) {
                self.attributes(&mut Attributes::default())?;
                self.skip_enumerator_macros();
            }
            // An enumerator that may come or go moves those that count on from it.
            let gap = self.take_doubt();
            let value = match (self.eat(Kind::Equal), gap) {
                (true, _) => self.enumerator_initializer()?,
                (false, Some(fault)) => self.unknown_value(fault),
                (false, None) => self.successor(previous),
            };
            let value = self.enumerator(value, fixed, name);
            match value.constant {
                Constant::Int(n) => {
                    (range.least, range.most) = (range.least.min(n), range.most.max(n))
                }
                Constant::Unknown(fault) => range.fault = range.fault.or(Some(fault)),
                _ => {}
            }
            range.fault = range.fault.or(gap);
            let index = self.scope.constants.len();
            let fault = group.or_else(|| self.enumerator_conflict(name, value));
            let bound = fault.map_or(value, |fault| self.unknown_value(fault));
            self.scope.bind_constant(name.name, bound);
            range.constants.push((name.name, index));
            previous = Some(value);
            if !self.at(Kind::RBrace) {
                self.expect(Kind::Comma)?;
            }
        }
        Ok(())
    }

    /// C++ has many expressions that are not read. One of them costs only its own value.
    fn enumerator_initializer(&mut self) -> Parsed<Value> {
        let Some(cxx) = self.grammar else { return self.constant_expression() };
        let start = self.position;
        let value =
            self.tentatively(|parser| match (parser.constant_expression()?, parser.token.kind) {
                (value, Kind::Comma | Kind::RBrace) => Ok(value),
                _ => Err(parser.expected("`,`")),
            });
        Ok(value.unwrap_or_else(|fault| {
            self.seek((cxx.expression_end)(self, start));
            self.unknown_value(fault)
        }))
    }

    fn enumerator_conflict(&mut self, name: Token, value: Value) -> Option<Fault> {
        let Binding::Constant(index) = self.scope.own_binding(name.name) else { return None };
        match (self.scope.constants[index as usize].constant, value.constant) {
            (Constant::Int(old), Constant::Int(new))
                if old != new && self.scope.prototypes == 0 =>
            {
                Some(self.error(name, format!("`{}` had another value before", self.text(name))))
            }
            _ => None,
        }
    }

    /// One more than the enumerator before, in a wider type if need be.
    fn successor(&mut self, previous: Option<Value>) -> Value {
        let Some(previous) = previous else { return self.int_value(0) };
        let Constant::Int(n) = previous.constant else { return previous };
        let next = n.saturating_add(1);
        let candidates = [
            previous.ty,
            self.types.int(Int::Long),
            self.types.int(Int::LongLong),
            self.types.int(Int::UnsignedLongLong),
        ];
        let ty = candidates.into_iter().find(|&ty| self.holds(ty, next));
        Value::int(ty.unwrap_or(self.types.int(Int::Int128)), next)
    }

    fn enumerator(&mut self, value: Value, fixed: Option<TypeId>, name: Token) -> Value {
        if value.ty == self.types.int(Int::Int)
            && fixed.is_none()
            && matches!(value.constant, Constant::Int(_))
        {
            return value;
        }
        let n = match self.integer_of(value, name.span()) {
            Ok(n) => n,
            Err(fault) => return self.unknown_value(fault),
        };
        match fixed {
            Some(fixed) => self.convert(value, fixed),
            None if i32::try_from(n).is_ok() && !self.is_cxx() => self.int_value(n),
            None => value,
        }
    }

    fn underlying_type(
        &mut self,
        range: &Range,
        fixed: Option<TypeId>,
        attributes: &Attributes,
        at: Token,
    ) -> Result<TypeId, Fault> {
        let smallest = if attributes.packed || self.options.short_enums { 1 } else { 4 };
        let sizes = [1, 2, 4, 8].into_iter().filter(|&size| size >= smallest);
        let mut candidates = sizes
            .filter_map(|size| self.int_of_size(size, range.least < 0))
            .map(|int| self.types.int(int));
        let chosen = fixed.or_else(|| {
            candidates.find(|&ty| self.holds(ty, range.least) && self.holds(ty, range.most))
        });
        let Some(ty) = chosen else {
            return Err(self.error(at, "no integer type holds all these values"));
        };
        match attributes.mode {
            // Clang applies the mode while the enum is still an `int`.
            Some(mode) => {
                self.apply_mode(fixed.unwrap_or(self.types.int(Int::Int)), mode, at.span())
            }
            None => self.by_value(ty, at.span()),
        }
    }

    pub(super) fn fits_int(&self, range: &Range) -> bool {
        let int = self.types.int(Int::Int);
        self.holds(int, range.least) && self.holds(int, range.most)
    }
}
