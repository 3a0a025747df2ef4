//! Function declarations in C++: which overload each is, and what it does to its class.

use eightbyte_abi::{Qualifiers, TypeId};
use eightbyte_report::Diagnostic;
use rustc_hash::FxHashMap;

use super::class::Progress;
use super::declarator::{Id, RefQualifier};
use super::member::Access;
use super::path::Qualifier;
use super::skip::Angles;
use crate::names::{Keyword, Name};
use crate::parse::declaration::Ending;
use crate::parse::declarator::Declarator;
use crate::parse::fault::Fault;
use crate::parse::function::Declaration;
use crate::parse::member::Body;
use crate::parse::scope::Binding;
use crate::parse::specifier::{Origin, Specifiers, Storage};
use crate::parse::tree::{GLOBAL, ScopeId, Sort};
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token, flag};
use crate::{Role, vocabulary};

/// What tells a function from the others of its scope. Its types are canonical.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Overload {
    pub id: Id,
    pub params: Vec<TypeId>,
    pub variadic: bool,
    pub qualifiers: Qualifiers,
    pub reference: RefQualifier,
}

/// What follows a function's declarator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Declared,
    Defined,
    Pure,
    Defaulted,
    Deleted,
}

/// One declaration of a function.
pub struct Member {
    pub overload: Overload,
    /// As it is written.
    pub ty: TypeId,
    pub form: Form,
    pub is_virtual: bool,
    /// It has a `requires` clause.
    pub is_constrained: bool,
    pub span: eightbyte_report::Span,
}

/// The C++ side of an entry in the list of functions.
pub struct Listed {
    pub entry: usize,
    pub owner: ScopeId,
    pub overload: Overload,
    pub role: Role,
    pub has_c_linkage: bool,
    pub is_pure: bool,
    pub is_virtual: bool,
    pub access: Option<Access>,
    pub tags: Option<Name>,
    /// Why it may have another namespace or linkage.
    pub doubt: Option<Fault>,
}

#[derive(Default)]
pub struct Functions {
    pub listed: Vec<Listed>,
    /// Indices into `listed`.
    by_overload: FxHashMap<(ScopeId, Overload), usize>,
    /// Those with C linkage, which are the same function in every namespace.
    by_c_name: FxHashMap<Id, usize>,
}

impl Parser<'_> {
    /// A function's type is kept for `decltype` only while it is the only one of its name.
    pub(super) fn bind_function(&mut self, scope: ScopeId, name: Name, ty: Option<TypeId>) {
        let binding = match (self.scope.tree.ordinary(scope, name), ty) {
            (Binding::None, Some(ty)) => Binding::Object(ty),
            (Binding::Object(old), Some(ty)) if self.canonical(old) == self.canonical(ty) => return,
            _ => Binding::Overloads,
        };
        self.scope.tree.bind(scope, name, binding);
    }

    /// Reads the rest of a function's declaration, after its declarator.
    pub(super) fn cxx_function(
        &mut self,
        body: Option<&mut Body>,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        start: usize,
    ) -> Parsed<Ending> {
        let Some(name) = declarator.name else { return Ok(Ending::Declaration) };
        let id = self.function_name(specifiers, &mut declarator, name)?;
        let suffix = self.position;
        let is_constrained = self.function_suffix(&mut declarator)?;
        let mut declaration = self.function_declaration(specifiers, &mut declarator, name, start);
        let form = self.function_form()?;
        declaration.properties.inline |= body.is_some() && form == Form::Defined;
        self.functions.declaring = None;

        let (ty, span, is_virtual) =
            (declarator.ty, declaration.span, specifiers.modifiers.is_virtual);
        let member =
            Member { overload: self.overload(id, ty), ty, form, is_virtual, is_constrained, span };
        let is_generic =
            self.prototype(Some(ty)).is_some_and(|prototype| prototype.tail.is_generic);
        if let Some(body) = body.filter(|_| !specifiers.modifiers.is_friend) {
            let stray = self.undefined_word_before(suffix);
            self.member_function(body, &member, stray);
            let may_be_static = |word: &Token| vocabulary::suggests_no_this(self.text(*word));
            let word = self.macros_in(specifiers.macros).into_iter().find(may_be_static);
            declaration.fault = declaration.fault.or(word.map(|word| {
                self.unknown_word(word, "it could make this a function with no `this`")
            }));
        }
        let is_template = is_generic || declarator.id.has_arguments;
        let owner = self.function_owner(specifiers, &declarator, &mut declaration, name);
        if let (Some(owner), Id::Plain(name), false) = (owner, id, specifiers.modifiers.is_friend) {
            let is_free = self.scope.tree[owner].sort == Sort::Namespace && !is_template;
            self.bind_function(owner, name, is_free.then_some(ty));
        }
        let has_no_symbol =
            form == Form::Deleted || specifiers.modifiers.is_consteval || self.is_replaying();
        if let Some(owner) = owner.filter(|_| !is_template && !has_no_symbol) {
            self.declare_overload(owner, specifiers, &declarator, member, declaration);
        }
        Ok(if form == Form::Defined { Ending::Definition } else { Ending::Declaration })
    }

    /// The undefined macro after a method's parameters, which may stand for `= delete`.
    fn undefined_word_before(&mut self, suffix: usize) -> Option<Fault> {
        let is_macro = |at: &usize| {
            let token = self.tokens[*at];
            self.is_undeclared(token) && vocabulary::suggests_special_body(self.text(token))
        };
        let word = (suffix.saturating_sub(1)..self.position.min(suffix + 4))
            .find(is_macro)
            .map(|at| self.tokens[at])?;
        let message =
            self.unknown_word_message(word, "it could make a member deleted or defaulted");
        Some(self.once_for(word, message))
    }

    fn function_name(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        name: Token,
    ) -> Parsed<Id> {
        match declarator.id.special {
            Some(Id::Conversion(ty)) => Ok(Id::Conversion(self.canonical(ty))),
            Some(Id::Destructor) => Ok(Id::Destructor),
            special if specifiers.origin != Origin::Absent => {
                Ok(special.unwrap_or(Id::Plain(name.name)))
            }
            _ => {
                let class = &self.scope.tree[self.scope.tree.current];
                let is_constructor = match declarator.id.qualifier {
                    Qualifier::None => class.sort == Sort::Class && class.name == Some(name.name),
                    _ => true,
                };
                if !is_constructor {
                    return Err(self.has_no_type(declarator));
                }
                declarator.ty = self.with_result(declarator.ty, self.types.void());
                Ok(Id::Constructor)
            }
        }
    }

    /// Reads `override`, `final` and their kin, and tells whether a `requires` clause is among them.
    fn function_suffix(&mut self, declarator: &mut Declarator) -> Parsed<bool> {
        while self.is_virtual_specifier(self.token) {
            self.bump();
            self.declarator_tail(declarator, Place::Member)?;
        }
        self.apply_type_attributes(declarator);
        let is_constrained = self.eat_word("requires");
        if is_constrained {
            let end = self.declaration_end(self.position - 1);
            let body = (self.tokens[end - 1].kind == Kind::RBrace).then_some(end);
            while self.position < end
                && !matches!(self.token.kind, Kind::Equal | Kind::Semicolon | Kind::Colon)
            {
                let next = self.step_over(self.position, Angles::Arguments);
                if Some(next) == body {
                    break;
                }
                self.seek(next);
            }
        }
        Ok(is_constrained)
    }

    fn function_form(&mut self) -> Parsed<Form> {
        if self.at(Kind::LBrace) && self.token.has(flag::UNCLOSED) {
            return Err(self.never_closed());
        }
        if self.at(Kind::LBrace) || self.at(Kind::Colon) || self.at_word("try") {
            self.skip_declaration();
            return Ok(Form::Defined);
        }
        if !self.eat(Kind::Equal) {
            let ends = matches!(self.token.kind, Kind::Semicolon | Kind::Comma | Kind::End);
            return if ends { Ok(Form::Declared) } else { Err(self.expected("`;`")) };
        }
        let form = match (self.token.keyword(), self.text(self.token)) {
            (Some(Keyword::Statement), "default") => Form::Defaulted,
            (_, "delete") => Form::Deleted,
            (_, "0") => Form::Pure,
            _ => return Err(self.expected("`0`, `default` or `delete`")),
        };
        self.bump();
        if self.at(Kind::LParen) {
            self.skip_group()?;
        }
        Ok(form)
    }

    fn overload(&mut self, id: Id, ty: TypeId) -> Overload {
        let tail = self.prototype(Some(ty)).map(|prototype| prototype.tail).unwrap_or_default();
        let signature = self.function_id(ty).map(|id| self.types.signature(id));
        let (mut params, variadic) = signature
            .map(|signature| (signature.params.clone(), signature.variadic))
            .unwrap_or_default();
        for param in &mut params {
            *param = self.canonical_parameter(*param);
        }
        Overload { id, params, variadic, qualifiers: tail.qualifiers, reference: tail.reference }
    }

    /// The scope that a function belongs to, unless this declaration adds nothing to what is known.
    fn function_owner(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        declaration: &mut Declaration,
        name: Token,
    ) -> Option<ScopeId> {
        let is_undefined = |parser: &Self, scope| {
            parser.class_in(scope).is_some_and(|id| parser.facts(id).progress == Progress::Declared)
        };
        match (declarator.id.qualifier, specifiers.modifiers.is_friend) {
            (Qualifier::None, true) => Some(self.scope.tree.innermost_namespace()),
            (Qualifier::None, false) => Some(self.scope.tree.current),
            (_, true) => None,
            (Qualifier::Scope(scope), _) if !is_undefined(self, scope) => Some(scope),
            _ => {
                let name = Token { kind: Kind::Identifier, name: declarator.id.written?, ..name };
                let message = format!(
                    "the class or namespace of `{}` is not defined, so it is not known whether it takes `this`",
                    self.text(name)
                );
                let fault = self.fault(
                    Diagnostic::error(declarator.span, message)
                        .with_help("add its definition, or include its header"),
                );
                self.list_function(name, Declaration { fault: Some(fault), ..*declaration });
                None
            }
        }
    }

    fn role(&self, owner: ScopeId, specifiers: &Specifiers, id: Id) -> Role {
        match id {
            _ if self.scope.tree[owner].sort != Sort::Class => Role::Free,
            Id::Constructor => Role::Constructor,
            Id::Destructor => Role::Destructor,
            Id::Operator(operator) if operator.manages_memory() => Role::Static,
            _ if specifiers.storage == Storage::Static => Role::Static,
            _ => Role::Method,
        }
    }

    /// Lists a function, or merges this declaration into its earlier ones.
    fn declare_overload(
        &mut self,
        owner: ScopeId,
        specifiers: &Specifiers,
        declarator: &Declarator,
        member: Member,
        mut declaration: Declaration,
    ) {
        let (Member { overload, form, .. }, Some(name)) = (member, declarator.name) else { return };
        let role = self.role(owner, specifiers, overload.id);
        declaration.properties.internal &= role == Role::Free;
        let is_entry_point = owner == GLOBAL && self.is_entry_point(name);
        let has_c_linkage = role == Role::Free
            && !declaration.properties.internal
            && (self.cxx.has_c_linkage || is_entry_point)
            && matches!(overload.id, Id::Plain(_));
        let (functions, key) = (&mut self.cxx.functions, (owner, overload));
        // A qualified name may be that of a function in an inline namespace.
        let mut nominated = Vec::new();
        if declarator.id.qualifier != Qualifier::None {
            self.scope.tree.gather_nominated(owner, &mut nominated);
        }
        let inner = || {
            nominated.iter().find_map(|&scope| functions.by_overload.get(&(scope, key.1.clone())))
        };
        let known = functions
            .by_overload
            .get(&key)
            .or_else(inner)
            .or(functions.by_c_name.get(&key.1.id).filter(|_| has_c_linkage));
        if let Some(index) = known.copied() {
            let entry = functions.listed[index].entry as u32;
            functions.by_overload.insert(key, index);
            return self.redeclare_function(entry, name, declaration);
        }
        // A member that is defaulted where it is declared may have no symbol at all, and one that
        // is defined outside its class has been listed there.
        if form == Form::Defaulted
            || role != Role::Free && declarator.id.qualifier != Qualifier::None
        {
            return;
        }
        let macros = self.macros_in(specifiers.macros);
        let doubt = macros
            .first()
            .copied()
            .filter(|_| role == Role::Free && !has_c_linkage && owner == GLOBAL);
        let doubt = doubt.map(|word| self.linkage_fault(word));
        let doubt = doubt.or(self.faults.linkage_doubt.filter(|_| !has_c_linkage));
        let declared = self.class_in(owner).map(|class| &self.facts(class).declared);
        let access = declared.map(|declared| declared.access);
        let is_virtual = declared.is_some_and(|declared| declared.virtuals.contains_key(&key.1));
        let entry = self.list_function(name, declaration) as usize;
        let (functions, tags) = (&mut self.cxx.functions, declarator.attributes.abi_tags);
        if has_c_linkage {
            functions.by_c_name.insert(key.1.id, functions.listed.len());
        }
        let (overload, is_pure) = (key.1.clone(), form == Form::Pure);
        functions.by_overload.insert(key, functions.listed.len());
        functions.listed.push(Listed {
            entry,
            owner,
            overload,
            role,
            has_c_linkage,
            is_pure,
            is_virtual,
            access,
            tags,
            doubt,
        });
    }

    fn is_entry_point(&self, name: Token) -> bool {
        match self.text(name) {
            "main" => true,
            "wmain" | "WinMain" | "wWinMain" | "DllMain" => self.types.target().is_windows(),
            _ => false,
        }
    }
}
