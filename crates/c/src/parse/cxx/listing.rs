//! Turns the functions as C would list them into C++'s: qualified, with `this` and their symbols.

use eightbyte_abi::{Arch, Callee, Convention, Int, Kind as Type, Os, RecordId, Signature, TypeId};
use eightbyte_report::Diagnostic;
use rustc_hash::FxHashMap;

use super::declarator::{Id, RefQualifier};
use super::function::{Listed, Overload};
use super::mangle::Variant;
use super::member::Access;
use super::namespace::UNNAMED;
use crate::parse::Parser;
use crate::parse::declarator::Declarator;
use crate::parse::function::Subject;
use crate::parse::tree::{GLOBAL, ScopeId};
use crate::{CxxFunction, Function, Kind, Param, Role, Variable};

impl Parser<'_> {
    pub(super) fn unqualified_name(&self, id: Id, owner: ScopeId) -> String {
        let class = || self.scope.tree[owner].name.map_or("{…}", |name| self.name_text(name));
        match id {
            Id::Plain(name) => self.name_text(name).into(),
            Id::Constructor => class().into(),
            Id::Destructor => ["~", class()].concat(),
            Id::Operator(operator) => {
                let is_word = operator.spelling().starts_with(char::is_alphabetic);
                ["operator", if is_word { " " } else { "" }, operator.spelling()].concat()
            }
            Id::Conversion(ty) => format!("operator {}", self.types.spell(ty)),
            Id::Literal(suffix) => ["operator\"\"", self.name_text(suffix)].concat(),
        }
    }

    /// `(int, char *) const`, for an overload with these types of parameters.
    pub(super) fn spell_parameters(&mut self, params: &[TypeId], overload: &Overload) -> String {
        let mut text = String::with_capacity(64);
        text.push('(');
        for &ty in params {
            text += if text.len() > 1 { ", " } else { "" };
            text += self.cxx.spellings.entry(ty).or_insert_with(|| self.types.spell(ty));
        }
        let marks = [
            (overload.variadic, if params.is_empty() { "..." } else { ", ..." }),
            (true, ")"),
            (overload.qualifiers.is_const, " const"),
            (overload.qualifiers.is_volatile, " volatile"),
            (overload.reference == RefQualifier::Lvalue, " &"),
            (overload.reference == RefQualifier::Rvalue, " &&"),
        ];
        text.extend(marks.into_iter().filter_map(|(present, mark)| present.then_some(mark)));
        text
    }

    /// `functions` has one for each entry.
    pub(super) fn describe_functions(&mut self, functions: &mut [Function]) {
        // A class may have been given a name since.
        self.cxx.spellings.clear();
        let listed = std::mem::take(&mut self.cxx.functions.listed);
        for Listed { entry, owner, overload, .. } in &listed {
            if *owner != GLOBAL || !matches!(overload.id, Id::Plain(_)) {
                functions[*entry].name =
                    self.scope.tree.qualify(*owner, &self.unqualified_name(overload.id, *owner));
            }
        }
        let mut counts = FxHashMap::<&str, u32>::default();
        let named = || listed.iter().map(|listed| &functions[listed.entry]);
        for function in named().filter(|function| !function.system) {
            *counts.entry(&function.name).or_default() += 1;
        }
        let is_overloaded = |function: &Function| {
            counts.get(&*function.name).is_some_and(|&count| count > u32::from(!function.system))
        };
        let overloaded: Vec<_> = named().map(is_overloaded).collect();
        for (listed, is_overloaded) in listed.iter().zip(overloaded) {
            self.describe_function(listed, &mut functions[listed.entry], is_overloaded);
        }
    }

    fn describe_function(&mut self, listed: &Listed, function: &mut Function, is_overloaded: bool) {
        let entry = &self.functions.entries[listed.entry];
        let (Subject::Function(properties), Some(id)) =
            (&entry.subject, entry.ty.and_then(|ty| self.function_id(ty)))
        else {
            return;
        };
        let (properties, name_span, written) =
            (*properties, entry.name.span(), self.types.signature(id).clone());
        let has_convention = self.functions.prototypes[id.0 as usize].calling.convention.is_some();
        let parameters = self.spell_parameters(&written.params, &listed.overload);
        let qualified = function.name.clone();
        if is_overloaded {
            function.name += &parameters;
        }
        let is_unnamed = |scope: ScopeId| {
            self.scope.tree[scope].name.is_some_and(|name| self.name_text(name) == UNNAMED)
        };
        let is_hidden =
            !listed.has_c_linkage && self.scope.tree.outwards(listed.owner).any(is_unnamed);
        if is_hidden {
            function.kind = Kind::Internal;
        }
        // Compilers give an abstract class only the constructor that its derived classes call.
        let class = self.class_in(listed.owner);
        if let Some(fault) = class
            .filter(|_| listed.role == Role::Constructor)
            .and_then(|class| self.doubt_about_virtual_bases(class))
        {
            function.signature = self.answer(Err(fault), function.system);
        }
        let is_abstract = class.is_some_and(|class| self.records.unpassable.contains(&class));
        let variant = if is_abstract { Variant::Base } else { Variant::Complete };
        if let (Some(class), Ok(signature)) =
            (class.filter(|_| listed.role != Role::Static), &mut function.signature)
        {
            let hidden = self.add_hidden_parameters(signature, class, listed, variant);
            for (index, name) in hidden {
                function.params.insert(
                    index,
                    Param { name: Some(self.types.names.intern(name)), span: name_span },
                );
            }
            if !has_convention
                && !signature.variadic
                && self.types.target().is_windows()
                && self.types.target().arch == Arch::X86
            {
                signature.convention = Convention::Thiscall;
            }
        }
        let mut unmangled = None;
        if properties.label.is_none() {
            match self.symbol(
                listed,
                written.result,
                properties.internal && !is_hidden,
                variant,
                function,
            ) {
                Ok(symbol) => {
                    function.symbol = symbol;
                    self.decorate(function);
                }
                Err(why) => (function.symbol, unmangled) = (function.name.clone(), Some(why)),
            }
        }
        function.cxx = Some(Box::new(CxxFunction {
            qualified,
            parameters,
            canonical: self.spell_parameters(&listed.overload.params, &listed.overload),
            decoration: self.decoration(listed, written.result),
            role: listed.role,
            is_pure: listed.is_pure,
            unmangled,
        }));
    }

    fn decoration(&mut self, listed: &Listed, result: TypeId) -> String {
        let mut words = String::new();
        if !self.types.target().is_msvc() {
            return words;
        }
        let access = listed.access.map(Access::keyword);
        let kind = (listed.role == Role::Static).then_some("static");
        for word in [access, kind, listed.is_virtual.then_some("virtual")].into_iter().flatten() {
            words.extend([word, " "]);
        }
        if !matches!(listed.role, Role::Constructor | Role::Destructor) {
            let result = self.canonical(result);
            words.extend([&self.types.spell(result), " "]);
        }
        words
    }

    /// A variable's name is not mangled: what the mangled name is made from stands for it.
    pub(super) fn describe_variable(&mut self, variable: &mut Variable, declarator: &Declarator) {
        variable.visibility = variable.visibility.or_else(|| self.variable_visibility(variable.ty));
        let class = self.class_in(self.scope.tree.current);
        if self.cxx.has_c_linkage && class.is_none() {
            variable.symbol = variable.symbol.or(declarator.name.map(|name| name.name.symbol()));
        } else if variable.symbol.is_none() {
            let mut text = self.types.names.get(variable.name).to_owned();
            if self.types.target().is_msvc() {
                // An array is mangled as a pointer to its element, so its length makes no difference.
                let ty = self.decayed(variable.ty);
                let ty = self.canonical(ty);
                let access = class.map_or("", |class| self.facts(class).declared.access.keyword());
                text = format!("{access} {}", self.types.declaration(ty, &text));
            } else if let Some(tags) = declarator.attributes.abi_tags {
                text += &format!("[abi:{}]", self.name_text(tags));
            }
            variable.symbol = Some(self.types.names.intern(text.trim_start()));
        }
    }

    /// Adds `this` and what else a method takes or returns unseen. Gives the parameters' places and names.
    fn add_hidden_parameters(
        &mut self,
        signature: &mut Signature,
        class: RecordId,
        listed: &Listed,
        variant: Variant,
    ) -> Vec<(usize, &'static str)> {
        let object = self.qualified(self.types.record(class).ty, listed.overload.qualifiers);
        let this = self.types.pointer(object);
        let mut hidden = vec![(0, "this", this)];
        let target = self.types.target().clone();
        // The Arm, Apple arm64 and WebAssembly variants of the Itanium ABI return `this` from both.
        let returns_this = matches!(
            (target.arch, target.os),
            (Arch::Arm | Arch::Wasm32, _) | (Arch::AArch64, Os::Darwin)
        );
        signature.callee = match listed.role {
            Role::Constructor => Callee::Constructor,
            Role::Destructor => Callee::Destructor,
            _ => Callee::Method,
        };
        if signature.callee == Callee::Constructor && self.has_virtual_bases(class) {
            if target.is_msvc() {
                let index = if signature.variadic { 1 } else { signature.params.len() + 1 };
                hidden.push((index, "is_most_derived", self.types.int(Int::Int)));
            } else if variant == Variant::Base {
                let table = self.types.pointer(self.types.void());
                hidden.push((1, "vtt", self.types.pointer(table)));
            }
        }
        match signature.callee {
            Callee::Constructor if returns_this || target.is_msvc() => signature.result = this,
            Callee::Destructor if returns_this => signature.result = this,
            _ => {}
        }
        for &(index, _, ty) in &hidden {
            signature.params.insert(index, ty);
            signature.fixed += 1;
        }
        hidden.into_iter().map(|(index, name, _)| (index, name)).collect()
    }

    /// The function's symbol, or why it is not known.
    fn symbol(
        &mut self,
        listed: &Listed,
        result: TypeId,
        is_static: bool,
        variant: Variant,
        function: &Function,
    ) -> Result<String, Diagnostic> {
        let why = match (listed.overload.id, listed.doubt) {
            (Id::Plain(name), _) if listed.has_c_linkage => return Ok(self.name_text(name).into()),
            _ if self.types.target().is_msvc() => {
                "Microsoft's name mangling is not modelled".into()
            }
            (_, Some(fault)) => self.message(fault).message,
            (Id::Constructor, _)
                if self.class_in(listed.owner).is_some_and(|class| self.may_be_abstract(class)) =>
            {
                "its class is not wholly read, and may be abstract".into()
            }
            _ => {
                let result = self.canonical(result);
                match self.mangle(listed, result, is_static, variant) {
                    Ok(symbol) => return Ok(symbol),
                    Err(ty) => self.why_unmangled(ty),
                }
            }
        };
        Err(Diagnostic::warning(
            function.span,
            format!("the symbol of `{}` is not known: {why}", function.name),
        ))
    }

    fn why_unmangled(&self, ty: TypeId) -> String {
        match (self.faults.of_type.get(&self.types.plain(ty)), self.types.plain_kind(ty)) {
            (Some(&fault), Type::Unknown(_)) => self.message(fault).message,
            (_, Type::Unknown(_)) => format!("`{}` is not declared", self.types.spell(ty)),
            (_, Type::Void) => "its namespace has no certain name for linkage".into(),
            _ => format!("the name that `{}` has for linkage is not known", self.types.spell(ty)),
        }
    }
}
