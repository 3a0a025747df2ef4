//! Symbols, as section 5.1 of the Itanium C++ ABI has them.

mod types;

use std::fmt::Write;

use eightbyte_abi::{Arch, Int, Qualifiers, TypeId};
use rustc_hash::FxHashMap;

use super::argument::Argument;
use super::class::Progress;
use super::declarator::{Id, RefQualifier};
use super::function::Listed;
use super::instance::Instance;
use super::template::TemplateId;
use crate::names::Name;
use crate::parse::Parser;
use crate::parse::tree::{GLOBAL, ScopeId};
use crate::{Role, limits};

/// The type whose name for linkage is not known.
type Mangled = Result<(), TypeId>;

/// Which of a constructor's two symbols is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Complete,
    Base,
}

/// What a substitution can stand for (5.1.10).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Component {
    Type(TypeId),
    Scope(ScopeId),
    Template(TemplateId),
}

struct Mangler<'p, 'a> {
    parser: &'p Parser<'a>,
    text: String,
    substitutions: FxHashMap<Component, usize>,
    count: usize,
    /// The `abi_tag`s of all that has been mentioned.
    tags: Vec<&'p str>,
    depth: u32,
}

impl Parser<'_> {
    /// The symbol of a function whose canonical result type is `result`.
    pub(super) fn mangle(
        &self,
        function: &Listed,
        result: TypeId,
        is_static: bool,
        variant: Variant,
    ) -> Result<String, TypeId> {
        let mut own = Mangler::new(self);
        own.note_tags(function.tags);
        let mut tags = std::mem::take(&mut own.tags);
        own.function(function, is_static, variant, &tags)?;
        // The result's type is no part of the symbol, so the function takes on its tags (5.1.2).
        let mut returned = Mangler::new(self);
        returned.ty(result)?;
        returned.tags.retain(|tag| !own.tags.contains(tag));
        if returned.tags.is_empty() {
            return Ok(own.text);
        }
        returned.tags.into_iter().for_each(|tag| insert_in_order(&mut tags, tag));
        let mut tagged = Mangler::new(self);
        tagged.function(function, is_static, variant, &tags).map(|()| tagged.text)
    }
}

fn insert_in_order<'t>(tags: &mut Vec<&'t str>, tag: &'t str) {
    if let Err(at) = tags.binary_search(&tag) {
        tags.insert(at, tag);
    }
}

impl<'p, 'a> Mangler<'p, 'a> {
    fn new(parser: &'p Parser<'a>) -> Self {
        Self {
            parser,
            text: String::new(),
            substitutions: FxHashMap::default(),
            count: 0,
            tags: Vec::new(),
            depth: 0,
        }
    }

    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.text.write_fmt(text);
    }

    fn source_name(&mut self, name: &str) {
        match name.len() {
            length @ ..10 => self.text.push(char::from(b'0' + length as u8)),
            length @ ..100 => self
                .text
                .extend([length / 10, length % 10].map(|digit| char::from(b'0' + digit as u8))),
            length => self.write(format_args!("{length}")),
        }
        self.text += name;
    }

    fn function(
        &mut self,
        function: &Listed,
        is_static: bool,
        variant: Variant,
        tags: &[&str],
    ) -> Mangled {
        let Listed { owner, overload, role, .. } = function;
        let is_nested = !self.is_unscoped(*owner);
        self.text.reserve(64);
        self.substitutions.reserve(7);
        self.text += "_Z";
        if is_nested {
            self.text.push('N');
            self.qualifiers(overload.qualifiers);
            self.reference(overload.reference);
        }
        self.prefix(*owner)?;
        match overload.id {
            Id::Plain(name) => {
                self.text += if is_static { "L" } else { "" };
                self.source_name(self.parser.name_text(name));
            }
            Id::Constructor => self.text += if variant == Variant::Base { "C2" } else { "C1" },
            Id::Destructor => self.text += "D1",
            Id::Operator(operator) => {
                self.text +=
                    operator.code(overload.params.len() + usize::from(*role == Role::Method))
            }
            Id::Conversion(ty) => {
                self.text += "cv";
                self.ty(ty)?;
            }
            Id::Literal(suffix) => {
                self.text += "li";
                self.source_name(self.parser.name_text(suffix));
            }
        }
        self.write_tags(tags);
        self.text += if is_nested { "E" } else { "" };
        self.parameters(&overload.params, overload.variadic)
    }

    fn parameters(&mut self, params: &[TypeId], variadic: bool) -> Mangled {
        params.iter().try_for_each(|&param| self.ty(param))?;
        self.text += match (variadic, params.is_empty()) {
            (true, _) => "z",
            (false, true) => "v",
            (false, false) => "",
        };
        Ok(())
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        let Qualifiers { is_const, is_volatile, is_restrict } = qualifiers;
        let codes = [(is_restrict, 'r'), (is_volatile, 'V'), (is_const, 'K')];
        self.text.extend(codes.into_iter().filter_map(|(present, code)| present.then_some(code)));
    }

    fn reference(&mut self, reference: RefQualifier) {
        self.text += match reference {
            RefQualifier::None => "",
            RefQualifier::Lvalue => "R",
            RefQualifier::Rvalue => "O",
        };
    }

    /// Notes the tags in a list, and gives them in order.
    fn note_tags(&mut self, list: Option<Name>) -> Vec<&'p str> {
        let mut own = Vec::new();
        for tag in list.into_iter().flat_map(|list| self.parser.name_text(list).split(',')) {
            insert_in_order(&mut own, tag);
            insert_in_order(&mut self.tags, tag);
        }
        own
    }

    fn write_tags(&mut self, tags: &[&str]) {
        for tag in tags {
            self.text.push('B');
            self.source_name(tag);
        }
    }

    /// Writes the substitution for a component, if it has one.
    fn substitute(&mut self, component: Component) -> bool {
        let Some(&index) = self.substitutions.get(&component) else { return false };
        self.text.push('S');
        let (at, mut rest) = (self.text.len(), index.checked_sub(1));
        while let Some(number) = rest {
            let digit = char::from_digit(number as u32 % 36, 36).unwrap_or('0');
            self.text.insert(at, digit.to_ascii_uppercase());
            rest = Some(number / 36).filter(|&higher| higher > 0);
        }
        self.text.push('_');
        true
    }

    fn remember(&mut self, component: Component) {
        self.substitutions.insert(component, self.count);
        self.count += 1;
    }

    fn is_std(&self, scope: ScopeId) -> bool {
        let (tree, std) = (&self.parser.scope.tree, self.parser.cxx.std);
        scope != GLOBAL
            && tree[scope].parent == GLOBAL
            && tree[scope].name == tree[std].name
            && tree[scope].ty.is_none()
    }

    /// Whether names in this scope go without `N…E`.
    fn is_unscoped(&self, scope: ScopeId) -> bool {
        scope == GLOBAL || self.is_std(scope)
    }

    /// The name of a template that is directly in `std`.
    fn std_name(&self, id: TemplateId) -> Option<&'p str> {
        let template = &self.parser.cxx.templates[id];
        self.is_std(template.owner).then(|| self.parser.text(template.name))
    }

    fn instance(&self, scope: ScopeId) -> Option<&'p Instance> {
        self.parser.facts(self.parser.class_in(scope)?).instance.as_ref()
    }

    /// `Ss`, `Si`, `So` or `Sd`, for the string and the streams of `char` with their usual arguments.
    fn abbreviation(&self, scope: ScopeId) -> Option<&'static str> {
        let char_argument = Argument::Type(self.parser.types.int(Int::Char));
        let name_of = |scope| {
            self.instance(scope)
                .filter(|instance| instance.arguments.first() == Some(&char_argument))
                .and_then(|instance| self.std_name(instance.template))
        };
        let (code, others) = match name_of(scope)? {
            "basic_string" => ("Ss", &["char_traits", "allocator"][..]),
            "basic_istream" => ("Si", &["char_traits"][..]),
            "basic_ostream" => ("So", &["char_traits"][..]),
            "basic_iostream" => ("Sd", &["char_traits"][..]),
            _ => return None,
        };
        let names = self.instance(scope)?.arguments[1..].iter().map(|argument| match *argument {
            Argument::Type(ty) => name_of(self.parser.scope_of(ty)?),
            _ => None,
        });
        names.eq(others.iter().copied().map(Some)).then_some(code)
    }

    /// A namespace, a class or an enum with all that encloses it.
    fn prefix(&mut self, scope: ScopeId) -> Mangled {
        if self.is_unscoped(scope) {
            self.text += if scope == GLOBAL { "" } else { "St" };
            return Ok(());
        }
        if let Some(code) = self.abbreviation(scope) {
            self.text += code;
            return Ok(());
        }
        if self.substitute(Component::Scope(scope)) {
            return Ok(());
        }
        let culprit = self.parser.scope.tree[scope].ty.unwrap_or(self.parser.types.void());
        self.deeper(culprit, |this| match this.instance(scope) {
            Some(instance) => {
                this.template_name(instance.template)?;
                this.text.push('I');
                instance.arguments.iter().try_for_each(|argument| this.argument(argument))?;
                this.text.push('E');
                Ok(())
            }
            None => this.member_name(scope, this.linkage_name(scope).ok_or(culprit)?),
        })?;
        self.remember(Component::Scope(scope));
        Ok(())
    }

    fn linkage_name(&self, scope: ScopeId) -> Option<&'p str> {
        let (parser, name) = (self.parser, self.parser.scope.tree[scope].name.map(Name::symbol));
        let name =
            match parser.class_in(scope).map(|id| (parser.facts(id), parser.types.record(id))) {
                Some((facts, _)) if facts.is_adrift => None,
                Some((facts, record)) if facts.progress == Progress::BuiltIn => {
                    name.or(record.typedef_name)
                }
                _ => name,
            };
        Some(parser.types.names.get(name?))
    }

    fn member_name(&mut self, scope: ScopeId, name: &str) -> Mangled {
        let (tree, arch) = (&self.parser.scope.tree, self.parser.types.target().arch);
        // AAPCS has `va_list` mangled as if it were in `std`.
        if name == "__va_list" && matches!(arch, Arch::Arm | Arch::AArch64) {
            self.text += "St";
        }
        self.prefix(tree.owner(scope))?;
        self.source_name(name);
        // A namespace's tags count as mentioned, but are not written.
        let tags = self.note_tags(tree[scope].tags);
        self.write_tags(if tree[scope].ty.is_some() { &tags } else { &[] });
        Ok(())
    }

    fn deeper(&mut self, culprit: TypeId, write: impl FnOnce(&mut Self) -> Mangled) -> Mangled {
        if self.depth == 2 * limits::NESTING {
            return Err(culprit);
        }
        self.depth += 1;
        let written = write(self);
        self.depth -= 1;
        written
    }

    fn template_name(&mut self, id: TemplateId) -> Mangled {
        match self.std_name(id) {
            Some("allocator") => self.text += "Sa",
            Some("basic_string") => self.text += "Sb",
            _ if self.substitute(Component::Template(id)) => {}
            _ => {
                let template = &self.parser.cxx.templates[id];
                self.prefix(template.owner)?;
                self.source_name(self.parser.text(template.name));
                let tags = self.note_tags(template.tags);
                self.write_tags(&tags);
                self.remember(Component::Template(id));
            }
        }
        Ok(())
    }

    /// Writes a name within `N…E`, unless it is unscoped or one substitution.
    fn name(
        &mut self,
        component: Component,
        owner: ScopeId,
        write: impl FnOnce(&mut Self) -> Mangled,
    ) -> Mangled {
        let is_nested = !self.is_unscoped(owner) && !self.substitutions.contains_key(&component);
        self.text += if is_nested { "N" } else { "" };
        write(self)?;
        self.text += if is_nested { "E" } else { "" };
        Ok(())
    }

    fn argument(&mut self, argument: &Argument) -> Mangled {
        match *argument {
            Argument::Type(ty) => return self.ty(ty),
            Argument::Template(id) => {
                let owner = self.parser.cxx.templates[id].owner;
                return self.name(Component::Template(id), owner, |this| this.template_name(id));
            }
            Argument::Integer { ty, value } => {
                self.text.push('L');
                self.ty(ty)?;
                self.write(format_args!(
                    "{}{}",
                    if value < 0 { "n" } else { "" },
                    value.unsigned_abs()
                ));
            }
            Argument::Pack(ref arguments) => {
                self.text.push('J');
                arguments.iter().try_for_each(|argument| self.argument(argument))?;
            }
        }
        self.text.push('E');
        Ok(())
    }
}
