//! Function types (C23 6.7.7.4), and the list of functions with their redeclarations merged.

use eightbyte_abi::{FunctionId, Kind as Type, RecordId, Signature, TypeId};
use eightbyte_report::Span;

use super::convention::Calling;
use super::cxx::Tail;
use super::declarator::Declarator;
use super::fault::Fault;
use super::plain::Plain;
use super::scope::Binding;
use super::specifier::{Origin, Specifiers};
use super::{Parsed, Parser, Place};
use crate::limits;
use crate::names::Name;
use crate::token::{Kind, Token, flag};
use crate::vocabulary::{self, looks_like_type};
use crate::{Edition, Param, Visibility};

/// How many tokens the declarations of an old-style definition's parameters may have.
pub const BODY_REACH: usize = 2048;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Prototype,
    /// `f()` before C23.
    Unprototyped,
    /// An old-style definition: its parameters are promoted, and a prototype outranks it.
    OldStyle,
}

/// What a function type has besides its [`Signature`].
#[derive(Clone, Default)]
pub struct Prototype {
    pub params: Vec<Param>,
    pub result_span: Span,
    pub form: Form,
    pub calling: Calling,
    pub tail: Tail,
    pub fault: Option<Fault>,
}

#[derive(Default)]
pub struct Parameters {
    pub types: Vec<TypeId>,
    pub variadic: bool,
    pub prototype: Prototype,
}

/// What a function's declarations say about it besides its type.
#[derive(Clone, Copy, Default)]
pub struct Properties {
    pub internal: bool,
    pub inline: bool,
    pub label: Option<Name>,
    /// The string of its `target` attribute.
    pub features: Option<Name>,
    pub wasm_name: Option<Name>,
    pub wasm_module: Option<Name>,
    pub visibility: Option<Visibility>,
}

pub enum Subject {
    Function(Properties),
    Typedef,
    Member(RecordId),
}

/// A function or a callback.
pub struct Entry {
    pub subject: Subject,
    pub name: Token,
    /// Its function type, unless a fault kept that from being read.
    pub ty: Option<TypeId>,
    pub span: Span,
    pub system: bool,
    pub fault: Option<Fault>,
}

#[derive(Default)]
pub struct Functions {
    /// By [`FunctionId`].
    pub prototypes: Vec<Prototype>,
    pub entries: Vec<Entry>,
    /// The name of the file-scope declarator being read, and whether a parenthesis follows it.
    pub declaring: Option<(Token, bool)>,
    /// Emptied lists of parameters, kept for their memory.
    spare: Vec<(Vec<TypeId>, Vec<Param>)>,
}

/// Leaves a copy of just the right size, and gives the list emptied.
fn take_exactly<T: Copy>(list: &mut Vec<T>) -> Vec<T> {
    let copy = list.to_vec();
    list.clear();
    std::mem::replace(list, copy)
}

impl Parser<'_> {
    pub(super) fn parameters(&mut self, place: Place) -> Parsed<Parameters> {
        self.bump();
        let outer = std::mem::take(&mut self.doubt);
        let mark = self.scope.enter_prototype();
        let mut parameters = Parameters::default();
        (parameters.types, parameters.prototype.params) =
            self.functions.spare.pop().unwrap_or_default();
        let mut result = self.parameter_list(&mut parameters, place);
        let lists =
            (take_exactly(&mut parameters.types), take_exactly(&mut parameters.prototype.params));
        self.functions.spare.push(lists);
        if let (Ok(()), Some(cxx)) = (result, self.grammar) {
            result = (cxx.function_tail)(self, &mut parameters);
        }
        self.scope.leave_prototype(mark);
        let doubt = std::mem::replace(&mut self.doubt, outer);
        let doubt = self.fault_of_cause(doubt.text.or(doubt.word));
        parameters.prototype.fault = parameters.prototype.fault.or(doubt);
        result.map(|()| parameters)
    }

    fn parameter_list(&mut self, list: &mut Parameters, place: Place) -> Parsed<()> {
        if self.eat(Kind::RParen) {
            if self.options.standard.edition < Edition::C23 {
                (list.variadic, list.prototype.form) = (true, Form::Unprototyped);
            }
            return Ok(());
        }
        if place == Place::File && self.is_identifier_list(self.position) {
            return self.identifier_list(list);
        }
        loop {
            if self.eat(Kind::Ellipsis) {
                list.variadic = true;
                break;
            }
            if list.types.len() == limits::PARAMETERS {
                let most = limits::PARAMETERS;
                let message = format!("there are more than {most} parameters, which is the limit");
                return Err(self.error(self.token, message));
            }
            self.parameter(list)?;
            if let Some(cxx) = self.grammar {
                if self.eat(Kind::Equal) {
                    list.prototype.tail.defaults += 1;
                    self.seek((cxx.expression_end)(self, self.position));
                }
                list.variadic = self.eat(Kind::Ellipsis);
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        if self.at(Kind::Equal) {
            return Err(self.cxx(self.token, "a default argument"));
        }
        self.expect(Kind::RParen)?;
        if let ([only], [Param { name: None, .. }]) = (&list.types[..], &list.prototype.params[..])
            && self.types.plain(*only) == self.types.void()
        {
            list.types.clear();
            list.prototype.params.clear();
        }
        Ok(())
    }

    fn parameter(&mut self, list: &mut Parameters) -> Parsed<()> {
        let (name, ty, span) = match self.plain(Place::Parameter) {
            Some(Plain { ty, name, span, end }) if !self.may_be_integer_word(name, ty) => {
                self.seek(end);
                (name.map(|name| name.name), self.decayed(ty), span)
            }
            _ => self.any_parameter(list)?,
        };
        if let Some(name) = name {
            self.scope.bind(name, Binding::Object(ty));
        }
        list.types.push(ty);
        list.prototype.params.push(Param { name: name.map(Name::symbol), span });
        Ok(())
    }

    #[inline(never)]
    fn any_parameter(&mut self, list: &mut Parameters) -> Parsed<(Option<Name>, TypeId, Span)> {
        let (first, start) = (self.token, self.position);
        if self.is_cxx() && self.text(first) == "this" {
            self.bump();
            let fault = self.fault_at(first.span(), "an explicit object parameter is not read");
            list.prototype.fault = Some(fault);
        }
        let specifiers = self.specifiers(Place::Parameter)?;
        if specifiers.origin == Origin::Absent && !self.allows_implicit_int(first) {
            return Err(self.expected("a parameter's type"));
        }
        let (name, ty) = self.parameter_declarator(&specifiers)?;
        if specifiers.inferred && self.is_cxx() {
            let has_trailing_type =
                self.tokens[start..self.position].iter().any(|token| token.kind == Kind::Arrow);
            list.prototype.tail.is_generic |= !has_trailing_type;
        }
        Ok((name, ty, self.since(first)))
    }

    /// `unsigned INT64` is a type, for all that C would take the second word for a name.
    #[inline]
    fn may_be_integer_word(&self, name: Option<Token>, ty: TypeId) -> bool {
        name.is_some_and(|name| {
            self.integer_type(ty).is_some() && vocabulary::suggests_integer(self.text(name))
        })
    }

    fn parameter_declarator(&mut self, specifiers: &Specifiers) -> Parsed<(Option<Name>, TypeId)> {
        let declarator = self.declarator(specifiers, Place::Parameter)?;
        let ty = self.decayed(declarator.ty);
        let macros = self.macros_as_empty(specifiers.macros);
        let name = declarator.name.filter(|&name| self.may_be_integer_word(Some(name), ty));
        let stray = declarator.stray.or(name).and_then(|word| self.stray_in_parameter(word, ty));
        let ty = self.spoil(ty, declarator.attributes.fault.or(macros).or(stray));
        Ok((declarator.name.map(|name| name.name), ty))
    }

    /// `register x` is an `int` in C89; `f(1)` is not a declaration in any edition.
    fn allows_implicit_int(&self, first: Token) -> bool {
        self.options.standard.edition < Edition::C99 && first.keyword().is_some()
    }

    /// An array or a function as the pointer that stands for it (6.3.2.1).
    #[inline]
    pub(super) fn decayed(&mut self, ty: TypeId) -> TypeId {
        match self.types.plain_kind(ty) {
            Type::Array { element, .. } => {
                let qualifiers = self.qualifiers_of(ty);
                let is_new = qualifiers != self.qualifiers_of(element);
                let element = if is_new { self.qualified(element, qualifiers) } else { element };
                let pointer = self.pointer_to(element);
                // `va_list` says more than `struct __va_list_tag *`.
                match self.types.kind(ty) {
                    Type::Alias { name: Some(name), .. }
                        if self.types.names.get(name).ends_with("va_list") =>
                    {
                        self.types.intern(Type::Alias {
                            name: Some(name),
                            inner: pointer,
                            align: None,
                        })
                    }
                    _ => pointer,
                }
            }
            Type::Function(_) => self.types.pointer(ty),
            _ => ty,
        }
    }

    /// Whether `a, b)` stands at `position` and an old-style definition goes on from there.
    pub(super) fn is_identifier_list(&mut self, position: usize) -> bool {
        let mut end = position;
        while self.token_at(end).is_name() && self.token_at(end + 1).kind == Kind::Comma {
            end += 2;
        }
        if self.is_cxx()
            || !self.token_at(end).is_name()
            || self.token_at(end + 1).kind != Kind::RParen
        {
            return false;
        }
        if (position..=end)
            .step_by(2)
            .any(|at| matches!(self.scope.binding(self.tokens[at].name), Binding::Typedef(_)))
        {
            return false;
        }
        // A function that returns a pointer to a function has more declarator before its body.
        let mut rest = end + 2;
        while let kind @ (Kind::RParen | Kind::LParen | Kind::LBracket) = self.token_at(rest).kind {
            let next =
                if kind == Kind::RParen { Some(rest + 1) } else { self.short_group_end(rest) };
            let Some(next) = next.filter(|&next| next < end + 256) else { return false };
            rest = next;
        }
        match self.token_at(rest).kind {
            // With no declarations to tell, `f(Vec3) {` has an unnamed parameter and `f(n) {` an `int`.
            Kind::LBrace => (position..=end).step_by(2).all(|at| {
                let text = self.text(self.tokens[at]);
                self.options.standard.edition < Edition::C99
                    || !looks_like_type(text) && self.builtin_text(text).is_none()
            }),
            Kind::Identifier if !self.is_attribute(rest) => {
                self.declares_one_of(position..end + 1, rest) && self.body_follows(rest)
            }
            _ => false,
        }
    }

    /// Whether the declaration at `position` declares one of the names in a range of tokens.
    fn declares_one_of(&self, names: std::ops::Range<usize>, position: usize) -> bool {
        let is_listed = |token: Token| {
            token.is_name()
                && self.tokens[names.clone()].iter().step_by(2).any(|name| name.name == token.name)
        };
        let pairs = self.tokens[position..].windows(2).skip(1).take(256);
        pairs.take_while(|pair| !matches!(pair[0].kind, Kind::Semicolon | Kind::End)).any(|pair| {
            matches!(
                pair[1].kind,
                Kind::Semicolon | Kind::Comma | Kind::LBracket | Kind::LParen | Kind::RParen
            ) && is_listed(pair[0])
        })
    }

    /// Whether declarations from `position` on lead straight to a `{`, as only old-style ones do.
    fn body_follows(&self, position: usize) -> bool {
        let ahead = &self.tokens[position - 1..];
        let brace = ahead
            .iter()
            .take(BODY_REACH)
            .position(|token| matches!(token.kind, Kind::LBrace | Kind::End));
        brace.is_some_and(|at| {
            ahead[at].kind == Kind::LBrace && ahead[at - 1].kind == Kind::Semicolon
        })
    }

    fn identifier_list(&mut self, list: &mut Parameters) -> Parsed<()> {
        list.prototype.form = Form::OldStyle;
        loop {
            let name = self.expect_name()?;
            list.types.push(self.types.int(eightbyte_abi::Int::Int));
            list.prototype.params.push(Param { name: Some(name.name.symbol()), span: name.span() });
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::RParen).map(drop);
            }
        }
    }

    /// Reads what stands between a definition's declarator and its body, and gives the type that
    /// the body then has.
    pub(super) fn definition_type(&mut self, ty: TypeId) -> Parsed<TypeId> {
        let Some(id) = self.function_id(ty) else { return Ok(ty) };
        let mut prototype = match &self.functions.prototypes[id.0 as usize] {
            Prototype { form: Form::Prototype, .. } => return Ok(ty),
            prototype => prototype.clone(),
        };
        let Signature { result, params: mut types, .. } = self.types.signature(id).clone();
        while !self.at(Kind::LBrace) {
            let specifiers = self.specifiers(Place::Parameter)?;
            loop {
                let first = self.token;
                let (name, ty) = self.parameter_declarator(&specifiers)?;
                let named = |param: &Param| name.is_some() && param.name == name.map(Name::symbol);
                let Some(index) = prototype.params.iter().position(named) else {
                    return Err(self.error(first, "expected one of the function's parameters"));
                };
                types[index] = self.promoted_argument(ty);
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect(Kind::Semicolon)?;
        }
        prototype.form = Form::OldStyle;
        let result_span = prototype.result_span;
        Ok(self.function_type(
            result,
            result_span,
            Parameters { types, variadic: false, prototype },
        ))
    }

    pub(super) fn function_type(
        &mut self,
        result: TypeId,
        result_span: Span,
        list: Parameters,
    ) -> TypeId {
        let Parameters { types, variadic, mut prototype } = list;
        if matches!(self.types.plain_kind(result), Type::Array { .. } | Type::Function(_)) {
            let message = "a function cannot return an array or a function";
            prototype.fault = prototype.fault.or(Some(self.fault_at(result_span, message)));
        }
        let is_unprototyped = prototype.form == Form::Unprototyped;
        let (convention, regparm) = (prototype.convention(variadic), prototype.calling.regparm);
        self.functions.prototypes.push(Prototype { result_span, ..prototype });
        self.types.function(Signature {
            variadic,
            is_unprototyped,
            convention,
            regparm,
            ..Signature::new(result, types)
        })
    }

    /// A function type like `ty` with another result.
    pub(super) fn with_result(&mut self, ty: TypeId, result: TypeId) -> TypeId {
        let Some(id) = self.function_id(ty) else { return ty };
        let list = self.parameters_of(id);
        self.function_type(result, list.prototype.result_span, list)
    }

    pub(super) fn parameters_of(&self, id: FunctionId) -> Parameters {
        let Signature { params, variadic, .. } = self.types.signature(id);
        let prototype = self.functions.prototypes[id.0 as usize].clone();
        Parameters { types: params.clone(), variadic: *variadic, prototype }
    }

    pub(super) fn function_id(&self, ty: TypeId) -> Option<FunctionId> {
        match self.types.plain_kind(ty) {
            Type::Function(id) => Some(id),
            _ => None,
        }
    }

    /// The function type that `ty` is or points to, perhaps as an array's element.
    #[inline]
    pub(super) fn callback_type(&self, ty: TypeId) -> Option<TypeId> {
        if matches!(self.types.plain_kind(ty), Type::Int(_) | Type::Float(_) | Type::Record(_)) {
            return None;
        }
        let mut ty = self.types.innermost_element(ty);
        if let Type::Atomic(value) = self.types.plain_kind(ty) {
            ty = value;
        }
        let ty = self.pointee(ty).unwrap_or(ty);
        self.function_id(ty).map(|_| ty)
    }

    /// Lists a typedef or a member if it has a [`Self::callback_type`].
    pub(super) fn list_callback(
        &mut self,
        subject: Subject,
        declarator: &Declarator,
        start: usize,
    ) {
        if let (Some(ty), Some(name)) = (self.callback_type(declarator.ty), declarator.name) {
            let span = self.hull(start, name);
            let (system, fault) = (name.has(flag::SYSTEM), declarator.attributes.fault);
            let name =
                if matches!(subject, Subject::Typedef) { self.qualified_token(name) } else { name };
            self.functions.entries.push(Entry { subject, name, ty: Some(ty), span, system, fault });
        }
    }

    /// Lists a function, or merges this declaration into its earlier ones.
    pub(super) fn declare_function(&mut self, name: Token, new: Declaration) {
        if let Binding::Function(index) = self.scope.binding(name.name) {
            return self.redeclare_function(index, name, new);
        }
        let index = self.list_function(name, new);
        self.scope.bind(name.name, Binding::Function(index));
    }

    /// Adds an entry, and gives its index.
    pub(super) fn list_function(&mut self, name: Token, new: Declaration) -> u32 {
        let Declaration { ty, span, properties, fault } = new;
        let (subject, system) = (Subject::Function(properties), name.has(flag::SYSTEM));
        self.functions.entries.push(Entry { subject, name, ty, span, system, fault });
        self.functions.entries.len() as u32 - 1
    }

    pub(super) fn redeclare_function(&mut self, index: u32, name: Token, new: Declaration) {
        let Declaration { mut ty, span, properties, fault } = new;
        let (system, is_cxx) = (name.has(flag::SYSTEM), self.is_cxx());
        let old = &self.functions.entries[index as usize];
        let (old_ty, old_fault) = (old.ty, old.fault.or(self.prototype_fault(old.ty)));
        // A convention need be given only once.
        let inherited =
            self.prototype(old_ty).map(|old| old.calling).filter(|&old| old != Calling::default());
        if let (Some(inherited), Some(own), Some(new_ty)) = (inherited, self.prototype(ty), ty) {
            ty = self.with_convention(new_ty, own.calling.and(Some(inherited)));
        }
        let mut fault = old_fault.or(fault).or(self.prototype_fault(ty));
        if let (None, Some(old_ty), Some(ty)) = (fault, old_ty, ty)
            && !self.agree(old_ty, ty)
        {
            let message = format!("`{}` was declared with another type before", self.text(name));
            fault = Some(self.error(name, message));
        }
        let (old_rank, rank) = (self.informativeness(old_ty), self.informativeness(ty));
        let old = &mut self.functions.entries[index as usize];
        if rank > old_rank || (rank == old_rank && old.system && !system) {
            (old.ty, old.span, old.name) = (ty, span, name);
        }
        (old.system, old.fault) = (old.system && system, fault);
        if let Subject::Function(old) = &mut old.subject {
            // In C, one declaration without `inline` gives the definition its symbol (6.7.5).
            old.inline = if is_cxx {
                old.inline || properties.inline
            } else {
                old.inline && properties.inline
            };
            old.label = old.label.or(properties.label);
            old.features = properties.features.or(old.features);
            old.wasm_name = old.wasm_name.or(properties.wasm_name);
            old.wasm_module = old.wasm_module.or(properties.wasm_module);
            old.visibility = old.visibility.or(properties.visibility);
        }
    }

    /// The prototype of a function type.
    pub(super) fn prototype(&self, ty: Option<TypeId>) -> Option<&Prototype> {
        Some(&self.functions.prototypes[self.function_id(ty?)?.0 as usize])
    }

    fn prototype_fault(&self, ty: Option<TypeId>) -> Option<Fault> {
        self.prototype(ty)?.fault
    }

    /// Orders a function's declarations: a prototype is best, and better with names.
    fn informativeness(&self, ty: Option<TypeId>) -> u8 {
        let Some(prototype) = self.prototype(ty) else { return 0 };
        match prototype.form {
            Form::Unprototyped => 1,
            Form::OldStyle => 2,
            Form::Prototype => {
                3 + u8::from(prototype.params.iter().any(|param| param.name.is_some()))
            }
        }
    }
}

/// What one declaration says about a function.
pub struct Declaration {
    pub ty: Option<TypeId>,
    pub span: Span,
    pub properties: Properties,
    pub fault: Option<Fault>,
}
