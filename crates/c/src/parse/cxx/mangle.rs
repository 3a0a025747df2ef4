//! Symbols, as section 5.1 of the Itanium C++ ABI has them.

use std::fmt::Write;

use eightbyte_abi::{
    Arch, Convention, Distinct, Env, Float, FloatFormat, FunctionId, Int, Kind as Type, Length, Os,
    Qualifiers, TypeId,
};
use rustc_hash::FxHashMap;

use super::super::Parser;
use super::super::tree::{GLOBAL, ScopeId};
use super::canonical::neon_element;
use super::declarator::{Exceptions, Id, RefQualifier};
use super::function::Listed;
use super::instance::Argument;
use super::template::TemplateId;
use crate::names::Name;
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
        self.write(format_args!("{}{name}", name.len()));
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

    fn instance(&self, scope: ScopeId) -> Option<&'p super::instance::Instance> {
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
        let (parser, node) = (self.parser, &self.parser.scope.tree[scope]);
        let culprit = node.ty.unwrap_or(parser.types.void());
        self.deeper(culprit, |this| match this.instance(scope) {
            Some(instance) => {
                this.template_name(instance.template)?;
                this.text.push('I');
                instance.arguments.iter().try_for_each(|argument| this.argument(argument))?;
                this.text.push('E');
                Ok(())
            }
            None => {
                let class = parser.class_in(scope);
                let typedef_name =
                    class.and_then(|id| parser.types.record(id).typedef_name).filter(|_| {
                        node.parent == GLOBAL
                            && class.is_some_and(|id| {
                                parser.facts(id).progress == super::class::Progress::BuiltIn
                            })
                    });
                let name = node.name.map(Name::symbol).or(typedef_name);
                let name = name
                    .filter(|_| !class.is_some_and(|id| parser.facts(id).is_adrift))
                    .ok_or(culprit)?;
                let name = parser.types.names.get(name);
                // AAPCS has `va_list` mangled as if it were in `std`.
                if name == "__va_list"
                    && matches!(parser.types.target().arch, Arch::Arm | Arch::AArch64)
                {
                    this.text += "St";
                }
                this.prefix(parser.scope.tree.owner(scope))?;
                this.source_name(name);
                let tags = this.note_tags(node.tags);
                this.write_tags(if node.ty.is_some() { &tags } else { &[] });
                Ok(())
            }
        })?;
        self.remember(Component::Scope(scope));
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

    /// A canonical type.
    fn ty(&mut self, ty: TypeId) -> Mangled {
        let (parser, kind) = (self.parser, self.parser.types.kind(ty));
        if let Some(code) = self.builtin(kind) {
            self.text += code;
        } else if let Type::Record(_) | Type::Enum { .. } = kind {
            let scope = parser.scope_of(ty).ok_or(ty)?;
            self.name(Component::Scope(scope), parser.scope.tree.owner(scope), |this| {
                this.prefix(scope)
            })?;
        } else if let Some(scope) = parser.scope_of(ty).filter(|_| matches!(kind, Type::Unknown(_)))
        {
            // An enum whose values are not known still has its name.
            self.name(Component::Scope(scope), parser.scope.tree.owner(scope), |this| {
                this.prefix(scope)
            })?;
        } else if !self.substitute(Component::Type(ty)) {
            self.deeper(ty, |this| this.compound(ty, kind))?;
            self.remember(Component::Type(ty));
        }
        Ok(())
    }

    fn builtin(&self, kind: Type) -> Option<&'static str> {
        let target = self.parser.types.target();
        let is_power = target.arch == Arch::PowerPc64;
        Some(match kind {
            Type::Void => "v",
            Type::Bool => "b",
            Type::Int(int) => &"cahstijlmxyno"[int as usize..][..1],
            Type::Distinct { name, .. } => match name {
                Distinct::WideChar => "w",
                Distinct::Char8 => "Du",
                Distinct::Char16 => "Ds",
                Distinct::Char32 => "Di",
                Distinct::NullPointer => "Dn",
            },
            Type::Float(float) => match (float, target.long_double) {
                (Float::Fp16, _) => "Dh",
                (Float::Float16, _) => "DF16_",
                (Float::BFloat16, _) if matches!(target.arch, Arch::Arm | Arch::AArch64) => {
                    "u6__bf16"
                }
                (Float::BFloat16, _) => "DF16b",
                (Float::Float, _) => "f",
                (Float::Double, _) => "d",
                (Float::Float128, _) | (Float::LongDouble, FloatFormat::Quad) if is_power => {
                    "u9__ieee128"
                }
                (Float::Float128, _) | (Float::LongDouble, FloatFormat::DoubleDouble) => "g",
                (Float::LongDouble, FloatFormat::Quad)
                    if target.is_x86()
                        || target.arch == Arch::S390x
                        || target.env == Env::Android && target.is_x86() =>
                {
                    "g"
                }
                (Float::LongDouble | Float::Float80, _) => "e",
            },
            _ => return None,
        })
    }

    fn compound(&mut self, ty: TypeId, kind: Type) -> Mangled {
        match kind {
            Type::Qualified { qualifiers, .. } => self.qualifiers(qualifiers),
            Type::Pointer { .. } => self.text.push('P'),
            Type::Reference { rvalue, .. } => self.text.push(if rvalue { 'O' } else { 'R' }),
            Type::Complex(_) => self.text.push('C'),
            Type::Atomic(_) => self.text += "U7_Atomic",
            Type::Vector { count, .. } => self.write(format_args!("Dv{count}_")),
            Type::Array { length: Length::Fixed(length), .. } => {
                self.write(format_args!("A{length}_"))
            }
            Type::Array { length: Length::Unspecified, .. } => self.text += "A_",
            Type::BitInt { bits, signed } => {
                self.write(format_args!("D{}{bits}_", if signed { 'B' } else { 'U' }))
            }
            Type::Alias { name: Some(name), .. } => {
                self.neon_vector(self.parser.types.names.get(name), ty)
            }
            Type::Function(id) => return self.function_type(ty, id),
            Type::MemberPointer { class, .. } => {
                self.text.push('M');
                self.ty(self.parser.types.record(class).ty)?;
            }
            _ => return Err(ty),
        }
        match kind {
            // A method's type takes a number, but is never substituted.
            Type::MemberPointer { pointee, .. }
                if let Type::Function(id) = self.parser.types.kind(pointee) =>
            {
                self.function_type(pointee, id)?;
                self.count += 1;
                Ok(())
            }
            Type::Qualified { inner, .. }
            | Type::Pointer { pointee: inner, .. }
            | Type::MemberPointer { pointee: inner, .. }
            | Type::Reference { referent: inner, .. }
            | Type::Vector { element: inner, .. }
            | Type::Array { element: inner, .. }
            | Type::Complex(inner)
            | Type::Atomic(inner) => self.ty(inner),
            _ => Ok(()),
        }
    }

    /// AAPCS64 and AAPCS32 give Neon's vectors names of their own. Apple keeps to the latter.
    fn neon_vector(&mut self, name: &str, ty: TypeId) {
        let types = &self.parser.types;
        let name = match types.target() {
            target if target.arch == Arch::AArch64 && target.os != Os::Darwin => {
                format!("__{}{}", name[..1].to_ascii_uppercase(), &name[1..])
            }
            _ => format!("__simd{}_{}_t", types.size(ty) * 8, neon_element(name).unwrap_or("")),
        };
        self.source_name(&name);
    }

    fn function_type(&mut self, ty: TypeId, id: FunctionId) -> Mangled {
        let (signature, tail) =
            (self.parser.types.signature(id), self.parser.functions.prototypes[id.0 as usize].tail);
        if matches!(
            signature.convention,
            Convention::Stdcall | Convention::Fastcall | Convention::Win64 | Convention::SysV64
        ) {
            self.text.push('U');
            self.source_name(signature.convention.attribute());
        }
        self.qualifiers(tail.qualifiers);
        self.text += match tail.exceptions {
            Exceptions::Any => "F",
            Exceptions::None => "DoF",
            Exceptions::Unknown => return Err(ty),
        };
        self.ty(signature.result)?;
        self.parameters(&signature.params, signature.variadic)?;
        self.reference(tail.reference);
        self.text.push('E');
        Ok(())
    }
}
