//! Names with their qualifiers and template arguments, such as `::a::B<int>::c` (C++23 7.5.4).

use eightbyte_abi::{Kind as Type, TypeId};

use super::skip::Angles;
use crate::limits;
use crate::names::{Keyword, Name, listed};
use crate::parse::Parser;
use crate::parse::fault::Fault;
use crate::parse::scope::Binding;
use crate::parse::tree::{GLOBAL, ScopeId, Wanted};
use crate::token::{Kind, Token, flag};

/// The structs of the C library that `std` has too.
const STD_STRUCTS: &str = "tm timespec lconv";
/// How much of a name as it is written is kept to show.
const LONGEST_SPELLING: usize = 300;

/// What stands before a name's last `::`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Qualifier {
    #[default]
    None,
    Scope(ScopeId),
    /// With no fault, it is merely undeclared.
    Unknown(Option<Fault>),
}

pub struct Path {
    /// The position of its first token.
    pub start: usize,
    pub qualifier: Qualifier,
    pub name: Token,
    pub binding: Binding,
    pub has_arguments: bool,
}

impl Path {
    pub fn is_simple(&self) -> bool {
        self.qualifier == Qualifier::None && !self.has_arguments
    }
}

impl Parser<'_> {
    pub(super) fn at_path(&self) -> bool {
        self.token.is_name() || self.at(Kind::ColonColon)
    }

    /// Reads as many names as `::` follows.
    pub(super) fn nested_name(&mut self) -> Qualifier {
        let mut qualifier =
            if self.eat(Kind::ColonColon) { Qualifier::Scope(GLOBAL) } else { Qualifier::None };
        loop {
            if qualifier != Qualifier::None {
                self.eat_keyword(Keyword::Template);
            }
            if !self.token.is_name() || !matches!(self.peek(1).kind, Kind::ColonColon | Kind::Less)
            {
                return qualifier;
            }
            let mark = self.mark();
            let path = self.last_name(mark.position, qualifier, Wanted::Type);
            if !self.eat(Kind::ColonColon) {
                self.go_to(mark);
                return qualifier;
            }
            qualifier = self.scope_named(&path);
        }
    }

    /// Reads a whole name. If its qualifier leads to no identifier, nothing is read.
    pub(super) fn path(&mut self, wanted: Wanted) -> Option<Path> {
        let mark = self.mark();
        let qualifier = self.nested_name();
        if !self.token.is_name() {
            self.go_to(mark);
            return None;
        }
        Some(self.last_name(mark.position, qualifier, wanted))
    }

    /// Reads an identifier, and its arguments if it is or may be a template.
    pub(super) fn last_name(&mut self, start: usize, qualifier: Qualifier, wanted: Wanted) -> Path {
        let name = self.bump();
        let mut binding = self.find(qualifier, name, wanted);
        let open = self.position;
        if self.at(Kind::Less) {
            if let Some(template) = self.template_named(binding, name.name) {
                binding = Binding::Typedef(self.template_id(template, start));
            } else if self.may_be_template(binding)
                && let Some(end) = self.angle_end(open, Angles::Arguments)
            {
                self.go_to(end);
            }
        }
        Path { start, qualifier, name, binding, has_arguments: self.position > open }
    }

    fn may_be_template(&self, binding: Binding) -> bool {
        match binding {
            Binding::Typedef(ty) => self.is_unknown(ty),
            _ => matches!(binding, Binding::None | Binding::Overloads),
        }
    }

    pub(super) fn find(&mut self, qualifier: Qualifier, name: Token, wanted: Wanted) -> Binding {
        let tree = &self.scope.tree;
        let (found, may_be_builtin) = match qualifier {
            Qualifier::None if self.scope.in_builtin && wanted != Wanted::Tag => (None, true),
            Qualifier::None => (tree.lookup(name.name, wanted), true),
            Qualifier::Scope(scope)
                if scope != GLOBAL && scope == self.cxx.std && self.is_shared_with_c(name) =>
            {
                let own = tree.member(scope, name.name, wanted);
                (own.or_else(|| tree.member(GLOBAL, name.name, wanted)), true)
            }
            Qualifier::Scope(scope) => (tree.member(scope, name.name, wanted), scope == GLOBAL),
            Qualifier::Unknown(_) => (None, false),
        };
        if found == Some(Binding::Namespace(self.cxx.std)) && !name.has(flag::SYSTEM) {
            self.summary.library = self.cxx.library;
        }
        match found {
            None if may_be_builtin && wanted != Wanted::Tag => {
                self.builtin_typedef(name).map_or(Binding::None, Binding::Typedef)
            }
            _ => found.unwrap_or_default(),
        }
    }

    /// Whether `std::name` is the C library's type of that name.
    fn is_shared_with_c(&self, name: Token) -> bool {
        let text = self.text(name);
        text.ends_with("_t") || listed("FILE va_list jmp_buf", text) || listed(STD_STRUCTS, text)
    }

    fn scope_named(&mut self, path: &Path) -> Qualifier {
        match path.binding {
            Binding::Namespace(scope) => Qualifier::Scope(scope),
            Binding::Typedef(ty) => {
                let ty = self.complete(ty);
                match self.scope_of(ty) {
                    Some(scope) => Qualifier::Scope(scope),
                    None => {
                        Qualifier::Unknown(self.faults.of_type.get(&self.types.plain(ty)).copied())
                    }
                }
            }
            _ => Qualifier::Unknown(self.why_missing(path)),
        }
    }

    /// The scope of a class or an enum.
    pub(super) fn scope_of(&self, ty: TypeId) -> Option<ScopeId> {
        match self.class_of(ty) {
            Some(id) => Some(self.facts(id).scope),
            None => self.cxx.enums.get(&self.identity(ty)).copied(),
        }
    }

    /// Why the last name of a path is not found, if there is more to say than that it is not.
    pub(super) fn why_missing(&mut self, path: &Path) -> Option<Fault> {
        let scope = match path.qualifier {
            Qualifier::None => return None,
            Qualifier::Unknown(fault) => return fault,
            Qualifier::Scope(scope) => scope,
        };
        let node = &self.scope.tree[scope];
        let span = self.since(self.tokens[path.start]);
        if node.is_library || scope == self.cxx.std {
            let name = self.scope.tree.qualify(scope, self.text(path.name));
            let message = self.not_modelled(&name, span);
            return Some(self.fault(message));
        }
        let ty = node.ty?;
        self.refusal_at(ty, span)
    }

    /// The tokens from `start` up to here, as they are written.
    pub(super) fn written_since(&mut self, start: usize) -> Name {
        let mut text = String::new();
        for &token in &self.tokens[start..self.position] {
            if text.len() > LONGEST_SPELLING {
                text.push('…');
                break;
            }
            let is_spaced =
                token.has(flag::SPACE) && token.kind != Kind::Greater && !text.ends_with('<');
            let joins_words = token.kind == Kind::Identifier
                && text.ends_with(|c: char| c.is_alphanumeric() || c == '_');
            if (is_spaced || joins_words) && !text.is_empty() {
                text.push(' ');
            }
            text += self.text(token);
        }
        if self.token.kind != self.tokens[self.position].kind {
            text.push('>');
        }
        self.intern(&text)
    }

    /// The type that a path which has just been read stands for, known or not.
    pub(super) fn type_of_path(&mut self, path: &Path) -> TypeId {
        match path.binding {
            // A class shows its own qualified name; a typedef's has to be added.
            Binding::Typedef(inner)
                if path.qualifier != Qualifier::None
                    && !path.has_arguments
                    && matches!(self.types.kind(inner), Type::Alias { .. }) =>
            {
                let name = Some(self.written_since(path.start).symbol());
                self.types.intern(Type::Alias { name, inner, align: None })
            }
            Binding::Typedef(ty) if !path.has_arguments || !self.is_merely_undeclared(ty) => ty,
            _ => {
                let name = self.written_since(path.start).symbol();
                match self.why_missing(path) {
                    Some(fault) => self.poison(name, fault),
                    None => self.types.intern(Type::Unknown(name)),
                }
            }
        }
    }

    fn is_merely_undeclared(&self, ty: TypeId) -> bool {
        self.is_unknown(ty) && !self.faults.of_type.contains_key(&self.types.plain(ty))
    }

    /// The position after the name at `position`, if it is a type's. An undeclared name with a
    /// qualifier or arguments is one if only a type could be followed as it is.
    pub(super) fn type_end(&mut self, position: usize) -> Option<usize> {
        let token = self.token_at(position);
        if !token.is_name() && token.kind != Kind::ColonColon {
            return None;
        }
        self.look_ahead(position, |parser| {
            let path = parser.path(Wanted::Any)?;
            let is_type = match path.binding {
                Binding::Typedef(_) | Binding::Template(_) => true,
                Binding::None if !path.is_simple() => {
                    use Kind::*;
                    matches!(parser.token.kind, Identifier | Star | Amp | AmpAmp)
                }
                _ => false,
            };
            is_type.then_some(parser.position)
        })
    }

    /// Whether a type starts at `position`, and not an expression such as `T(1)` (C++23 9.3.3).
    pub(super) fn is_type_id(&mut self, position: usize) -> bool {
        let token = self.token_at(position);
        let end = match token.keyword() {
            Some(
                Keyword::Decltype
                | Keyword::Typeof
                | Keyword::BitInt
                | Keyword::Atomic
                | Keyword::Attribute,
            ) => return true,
            Some(_) => self.starts_type(token).then_some(position + 1),
            None if self.parameter_named(token).is_some() => None,
            None => self.type_end(position),
        };
        let Some(end) = end else { return false };
        let operand = self.token_at(end + 1);
        match (self.token_at(end).kind, operand.kind) {
            (Kind::LBrace, _) => token
                .keyword()
                .is_some_and(|k| matches!(k, Keyword::Struct | Keyword::Union | Keyword::Enum)),
            (Kind::LParen, Kind::Identifier | Kind::ColonColon) => !self.names_value(end + 1),
            (
                Kind::LParen,
                Kind::Star
                | Kind::Amp
                | Kind::AmpAmp
                | Kind::RParen
                | Kind::Ellipsis
                | Kind::LBracket,
            ) => true,
            (Kind::LParen, Kind::LParen) => self.is_new_name_in_parentheses(end),
            (kind, _) => kind != Kind::LParen,
        }
    }

    /// As in `int ((x))`. Past the limit on nesting it is taken for one, so that reading it says so.
    fn is_new_name_in_parentheses(&mut self, open: usize) -> bool {
        let mut within_limit = open..open + limits::NESTING as usize;
        let Some(at) = within_limit.find(|&at| self.token_at(at).kind != Kind::LParen) else {
            return true;
        };
        let kinds = [0, 1, 2].map(|ahead| self.token_at(at + ahead).kind);
        kinds == [Kind::Identifier, Kind::RParen, Kind::RParen] && !self.names_value(at)
    }

    /// Whether an expression certainly starts with the word at `position`.
    pub(super) fn names_value(&mut self, position: usize) -> bool {
        let token = self.token_at(position);
        let words =
            "true false nullptr NULL new sizeof alignof static_cast reinterpret_cast const_cast";
        listed(words, self.text(token))
            || self.look_ahead(position, |parser| {
                let binding = parser.path(Wanted::Any).map(|path| path.binding);
                matches!(
                    binding,
                    Some(Binding::Constant(_) | Binding::Object(_) | Binding::Overloads)
                )
            })
    }
}
