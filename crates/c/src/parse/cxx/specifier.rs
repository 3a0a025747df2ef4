//! The specifiers that C++ adds (C++23 9.2).

use eightbyte_abi::TypeId;

use super::path::{Path, Qualifier};
use crate::names::Keyword;
use crate::parse::scope::Binding;
use crate::parse::specifier::{Collected, Step};
use crate::parse::tree::{Sort, Wanted};
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token};

impl Parser<'_> {
    pub(super) fn cxx_specifier(
        &mut self,
        so_far: &mut Collected,
        place: Place,
    ) -> Parsed<Option<Step>> {
        let Some(keyword) = self.token.keyword() else {
            let is_type = self.at_path() && !so_far.has_type() && !self.is_attribute(self.position);
            return if is_type { self.named_type(so_far, place) } else { Ok(None) };
        };
        let modifiers = &mut so_far.modifiers;
        match keyword {
            Keyword::Virtual => modifiers.is_virtual = true,
            Keyword::Friend => modifiers.is_friend = true,
            Keyword::Mutable => modifiers.is_mutable = true,
            Keyword::Consteval => modifiers.is_consteval = true,
            Keyword::Constexpr => (modifiers.is_constexpr, modifiers.is_inline) = (true, true),
            Keyword::Explicit => {
                self.bump();
                if self.at(Kind::LParen) {
                    self.skip_group()?;
                }
                return Ok(Some(Step::Other));
            }
            Keyword::Typename if !so_far.has_type() => {}
            Keyword::Auto => {
                let auto = self.bump();
                so_far.inferred = true;
                so_far.set_type(self.deduced_type(auto));
                return Ok(Some(Step::Type));
            }
            Keyword::Class
            | Keyword::Struct
            | Keyword::Union
            | Keyword::Enum
            | Keyword::Decltype
            | Keyword::Typename => {
                return self.cxx_type_keyword(keyword, so_far, place).map(|()| Some(Step::Type));
            }
            _ => return Ok(None),
        }
        self.bump();
        Ok(Some(Step::Other))
    }

    fn cxx_type_keyword(
        &mut self,
        keyword: Keyword,
        so_far: &mut Collected,
        place: Place,
    ) -> Parsed<()> {
        if so_far.has_type() {
            return Err(self.expected("`;`"));
        }
        let (ty, origin) = match keyword {
            Keyword::Decltype => return self.decltype().map(|ty| so_far.set_type(ty)),
            Keyword::Enum => self.enum_specifier(so_far, place)?,
            _ => self.class_specifier(so_far, place)?,
        };
        so_far.set_type(ty);
        so_far.origin = Some(origin);
        Ok(())
    }

    /// What `auto` stands for until an initializer or a trailing type replaces it.
    pub(super) fn deduced_type(&mut self, auto: Token) -> TypeId {
        let message = "this type is deduced from a body, and bodies are not read";
        let diagnostic = eightbyte_report::Diagnostic::error(auto.span(), message);
        let fault = self.fault(diagnostic.with_help("write the type out"));
        self.poison(auto.name.symbol(), fault)
    }

    fn named_type(&mut self, so_far: &mut Collected, place: Place) -> Parsed<Option<Step>> {
        if let Some(ty) = self.type_intrinsic()? {
            so_far.set_type(ty);
            return Ok(Some(Step::Type));
        }
        let mark = self.mark();
        let Some(path) = self.path(Wanted::Type) else { return Ok(Some(Step::Done)) };
        let is_declared = matches!(path.binding, Binding::Typedef(_) | Binding::Template(_));
        let is_constructor = self.names_constructor(&path, place);
        let is_function =
            !is_declared && self.at(Kind::LParen) && place == Place::File && !self.opens_pointer();
        // C's rules weigh an undeclared word, but would take the parameters of `T(int)` for a macro's.
        let is_weighed =
            !is_declared && path.is_simple() && (place != Place::TypeName || self.token.is_name());
        if !is_constructor && !is_function && !is_weighed {
            so_far.set_type(self.type_of_path(&path));
            return Ok(Some(Step::Type));
        }
        self.go_to(mark);
        if is_weighed && self.precedes_special_function() {
            let first = so_far.macros.map_or(mark.position, |macros| macros.0);
            self.bump();
            so_far.macros = Some((first, self.position));
            return Ok(Some(Step::Other));
        }
        Ok((!is_weighed || is_constructor).then_some(Step::Done))
    }

    /// Whether the parenthesis here opens `(*`, `(&` or `(Class::*`.
    fn opens_pointer(&mut self) -> bool {
        self.peek(1).kind == Kind::Star
            || self.look_ahead(self.position + 1, |parser| parser.cxx_indirection().is_some())
    }

    fn names_constructor(&mut self, path: &Path, place: Place) -> bool {
        let class = match path.qualifier {
            _ if !self.at(Kind::LParen) => return false,
            Qualifier::None if place == Place::Member => self.scope.tree.current,
            Qualifier::Scope(scope) if matches!(place, Place::File | Place::Member) => scope,
            _ => return false,
        };
        let node = &self.scope.tree[class];
        node.sort == Sort::Class && node.name == Some(path.name.name) && !self.opens_pointer()
    }

    /// Whether the word here is a macro before a destructor or a conversion, which have no type.
    fn precedes_special_function(&self) -> bool {
        let (next, after) = (self.peek(1), self.peek(2));
        let is_conversion = next.keyword() == Some(Keyword::Operator)
            && after.kind == Kind::Identifier
            && !matches!(self.text(after), "new" | "delete");
        next.kind == Kind::Tilde || is_conversion
    }
}
