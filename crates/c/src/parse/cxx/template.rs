//! Template declarations (C++23 13.1, 13.2). Only where their parts stand is noted.

use std::ops::Range;
use std::rc::Rc;

use eightbyte_abi::{RecordKind, TypeId};
use rustc_hash::FxHashMap;

use super::Mark;
use super::argument::Argument;
use super::path::Qualifier;
use super::skip::Angles;
use crate::limits;
use crate::names::{Keyword, Name};
use crate::parse::scope::Binding;
use crate::parse::tree::{ScopeId, Sort, Wanted};
use crate::parse::{Parsed, Parser};
use crate::token::{Kind, Token, flag};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TemplateId(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Type,
    /// A value, or a type if what stands before the name is a concept.
    Value,
    Template,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub takes: Takes,
    pub name: Option<Name>,
    pub is_pack: bool,
    /// The position of its first token.
    pub start: usize,
    /// The position of its default argument.
    pub default: Option<usize>,
}

/// One declaration's `template <…>`, with what it could see.
pub struct Header {
    pub parameters: Vec<Parameter>,
    pub scope: ScopeId,
    pub horizon: u32,
}

/// The class key or the aliased type, and the end of the declaration.
#[derive(Clone)]
pub struct Definition {
    pub header: Rc<Header>,
    pub tokens: Range<usize>,
}

/// A partial specialisation.
#[derive(Clone)]
pub struct Partial {
    pub header: Rc<Header>,
    /// The tokens of each argument. With none, it could be for any.
    pub patterns: Vec<Range<usize>>,
}

pub struct Template {
    pub name: Token,
    pub owner: ScopeId,
    /// Absent for an alias template.
    pub kind: Option<RecordKind>,
    pub tags: Option<Name>,
    /// The first, and those that add default arguments.
    pub headers: Vec<Rc<Header>>,
    pub definition: Option<Definition>,
    pub partials: Vec<Partial>,
    /// Its member templates that are defined or specialised outside it, where its instances do not look.
    pub outlying: Vec<Name>,
}

#[derive(Default)]
pub struct Templates {
    list: Vec<Template>,
    pub instances: FxHashMap<(TemplateId, Vec<Argument>), TypeId>,
    /// What the arguments at a position have given in a scope. Looking ahead would otherwise read
    /// nested ones exponentially often.
    pub read: FxHashMap<(TemplateId, usize, ScopeId), (TypeId, Mark)>,
    /// How many tokens have been read again.
    pub work: usize,
}

impl std::ops::Index<TemplateId> for Templates {
    type Output = Template;

    fn index(&self, id: TemplateId) -> &Template {
        &self.list[id.0 as usize]
    }
}

fn is_class_key(token: Token) -> bool {
    matches!(token.keyword(), Some(Keyword::Class | Keyword::Struct | Keyword::Union))
}

impl Parser<'_> {
    /// The template that a name followed by `<` means. Inside an instance, its own name is one too.
    pub(super) fn template_named(&self, binding: Binding, name: Name) -> Option<TemplateId> {
        match binding {
            Binding::Template(id) => Some(id),
            Binding::Typedef(ty) => {
                let id = self.facts(self.class_of(ty)?).instance.as_ref()?.template;
                (self.cxx.templates[id].name.name == name).then_some(id)
            }
            _ => None,
        }
    }

    /// Reads a declaration that starts with `template`. What cannot be read of it matters only to
    /// its uses, so it is passed quietly.
    pub(super) fn template_declaration(&mut self) -> Parsed<()> {
        self.summary.has_templates |= !self.token.has(flag::SYSTEM);
        let (start, tree) = (self.position, &mut self.scope.tree);
        let (scope, horizon) = (tree.current, tree.horizon.unwrap_or(tree.clock + 1));
        if self.peek(1).kind == Kind::Less && self.peek(2).kind == Kind::Greater {
            self.seek(start + 3);
            if self.at_class_key() {
                return self.simple_declaration(None);
            }
            self.specialised_constant();
            self.seek(start);
        }
        // The parameters that are values are declared here, so that a `<` after one opens nothing.
        self.scope.tree.current = self.scope.tree.add_child(scope, Sort::Parameters, None, "");
        let parameters = self.template_parameters();
        let end = self.declaration_end(if parameters.is_some() { self.position } else { start });
        // An error leaves the template undeclared, and each use then says so.
        let read = parameters.map(|parameters| {
            self.tentatively(|parser| {
                parser.templated(Rc::new(Header { parameters, scope, horizon }), start, end)
            })
        });
        if read.is_none_or(|read| read.is_err()) && self.tokens[start + 1].kind == Kind::Less {
            self.suspect_specialisation(start..end);
        }
        self.scope.tree.current = scope;
        self.seek(end);
        Ok(())
    }

    fn at_class_key(&self) -> bool {
        is_class_key(self.token)
    }

    /// Reads what follows `template <>` if it gives one instance's static member a value.
    fn specialised_constant(&mut self) {
        let name = self.likely_name(self.position, self.declaration_end(self.position));
        let around = name.map(|name| [self.tokens[name - 1].kind, self.tokens[name + 1].kind]);
        if around == Some([Kind::ColonColon, Kind::Equal]) {
            // If it cannot be read, it is of no type that a layout could depend on.
            _ = self.tentatively(|parser| parser.simple_declaration(None));
        }
    }

    /// A template that could not be read may be a partial specialisation, for any arguments.
    fn suspect_specialisation(&mut self, tokens: Range<usize>) {
        let head = tokens.take_while(|&at| self.tokens[at].kind != Kind::LBrace);
        let named = head
            .skip_while(|&at| !is_class_key(self.tokens[at]))
            .filter(|&at| self.token_at(at + 1).kind == Kind::Less);
        let is_after_key = |&at: &usize| {
            is_class_key(self.tokens[at - 1]) || self.tokens[at - 1].kind == Kind::RParen
        };
        let Some(at) = named.filter(is_after_key).last() else { return };
        if let Binding::Template(id) = self.scope.binding(self.tokens[at].name) {
            let header = self.cxx.templates[id].headers[0].clone();
            self.cxx.templates.list[id.0 as usize]
                .partials
                .push(Partial { header, patterns: Vec::new() });
        }
    }

    /// The ranges between the commas from `start` to `end`.
    fn comma_separated(&self, mut start: usize, end: usize) -> Vec<Range<usize>> {
        let (mut parts, mut position) = (Vec::new(), start);
        while position < end {
            if self.tokens[position].kind == Kind::Comma {
                parts.push(start..position);
                start = position + 1;
            }
            position = self.step_over(position, Angles::Parameters);
        }
        parts.extend((start < end).then_some(start..end));
        parts
    }

    /// Reads `<…>`, and gives the ranges of what it lists.
    fn angle_list(&mut self) -> Option<Vec<Range<usize>>> {
        let open = self.position;
        let end = self.angle_end(open, Angles::Parameters)?;
        self.go_to(end);
        Some(self.comma_separated(open + 1, end.position - 1))
    }

    /// Reads `template <…>`.
    fn template_parameters(&mut self) -> Option<Vec<Parameter>> {
        self.bump();
        let (mut parameters, mut start) = (Vec::new(), self.position + 1);
        self.eat(Kind::Less).then_some(())?;
        while parameters.len() <= limits::TEMPLATE_ARGUMENTS {
            let kind = self.token.kind;
            if matches!(kind, Kind::Semicolon | Kind::End) || kind.closes() {
                break;
            } else if !matches!(kind, Kind::Comma | Kind::Greater | Kind::ShiftRight) {
                self.seek(self.step_over(self.position, Angles::Parameters));
                continue;
            }
            if start < self.position {
                let parameter = self.template_parameter(start..self.position);
                if let (Takes::Value, Some(name)) = (parameter.takes, parameter.name) {
                    self.scope.bind(name, Binding::Object(self.types.void()));
                }
                parameters.push(parameter);
            }
            self.bump();
            if kind != Kind::Comma {
                return Some(parameters);
            }
            start = self.position;
        }
        None
    }

    fn template_parameter(&self, part: Range<usize>) -> Parameter {
        let mut end = part.start;
        while end < part.end && self.tokens[end].kind != Kind::Equal {
            end = self.step_over(end, Angles::Parameters);
        }
        let tokens = &self.tokens[part.start..end.min(part.end)];
        let is_pack = tokens.iter().rev().take(2).any(|token| token.kind == Kind::Ellipsis);
        let name = match tokens {
            [.., before, last] if last.is_name() && before.kind != Kind::ColonColon => {
                Some(last.name)
            }
            _ => None,
        };
        let takes = match tokens.first().and_then(|first| first.keyword()) {
            Some(Keyword::Template) => Takes::Template,
            Some(Keyword::Class | Keyword::Typename)
                if tokens.len() <= 2 + usize::from(is_pack) =>
            {
                Takes::Type
            }
            _ => Takes::Value,
        };
        Parameter {
            takes,
            name,
            is_pack,
            start: part.start,
            default: (end < part.end).then_some(end + 1),
        }
    }

    /// Notes what the declaration after a header declares.
    fn templated(&mut self, header: Rc<Header>, start: usize, end: usize) -> Parsed<()> {
        if self.eat_word("requires") {
            self.skip_constraint(end);
        }
        let first = self.position;
        match self.token.keyword() {
            Some(Keyword::Template) => self.outlying_member(end)?,
            Some(Keyword::Using) if self.peek(1).is_name() => {
                let name = self.peek(1);
                let equal =
                    (first..end).find(|&at| self.tokens[at].kind == Kind::Equal).unwrap_or(end - 1);
                let id = self.add_template(name, header.scope, None, &header);
                self.cxx.templates.list[id.0 as usize].definition =
                    Some(Definition { header, tokens: equal + 1..end });
            }
            Some(Keyword::Friend) => {
                let (name, class) = (self.likely_name(first, end), self.class_in(header.scope));
                if let (Some(name), Some(class)) = (name.map(|at| self.tokens[at].name), class) {
                    self.facts_mut(class).declared.friends.push(name);
                }
            }
            _ if self.at_class_key() && self.class_template(&header, end)? => {}
            _ => self.function_template(&header, start, first..end),
        }
        Ok(())
    }

    /// Moves past the operands and the `&&` and `||` of a constraint.
    fn skip_constraint(&mut self, end: usize) {
        let mut wants_operand = true;
        while self.position < end {
            let is_word = self.at(Kind::Identifier) && !self.at_word("requires");
            match self.token.kind {
                Kind::AmpAmp | Kind::PipePipe | Kind::ColonColon => wants_operand = true,
                Kind::Identifier if wants_operand => wants_operand = !is_word,
                Kind::LParen | Kind::LBrace | Kind::Less => wants_operand = false,
                _ => return,
            }
            self.seek(self.step_over(self.position, Angles::Arguments));
        }
    }

    /// Notes the `Inner` of `template <…> template <…> class Outer<…>::Inner`.
    fn outlying_member(&mut self, end: usize) -> Parsed<()> {
        while self.at_keyword(Keyword::Template) && self.template_parameters().is_some() {}
        if !self.at_class_key() {
            return Ok(());
        }
        self.class_head()?;
        let (qualifier, outer) = (self.plain_qualifier(), self.expect_name()?);
        let Binding::Template(id) = self.find(qualifier, outer, Wanted::Tag) else { return Ok(()) };
        while self.position < end && !self.at_class_definition() {
            let names = &mut self.cxx.templates.list[id.0 as usize].outlying;
            names.extend(self.token.is_name().then_some(self.token.name));
            self.seek(self.step_over(self.position, Angles::Arguments));
        }
        Ok(())
    }

    fn add_template(
        &mut self,
        name: Token,
        owner: ScopeId,
        kind: Option<RecordKind>,
        header: &Rc<Header>,
    ) -> TemplateId {
        let (list, headers) = (&mut self.cxx.templates.list, vec![header.clone()]);
        list.push(Template {
            name,
            owner,
            kind,
            tags: None,
            headers,
            definition: None,
            partials: Vec::new(),
            outlying: Vec::new(),
        });
        let id = TemplateId(list.len() as u32 - 1);
        self.scope.tree.bind_tag(owner, name.name, Binding::Template(id));
        id
    }

    /// False if the class key only starts the type of a function or a variable.
    fn class_template(&mut self, header: &Rc<Header>, end: usize) -> Parsed<bool> {
        let first = self.position;
        let head = self.class_head()?;
        // The arguments of a partial specialisation mention parameters, so they are not looked at.
        let qualifier = self.plain_qualifier();
        let name = self.expect_name()?;
        let patterns = if self.at(Kind::Less) {
            Some(self.angle_list().ok_or_else(|| self.expected("`>`"))?)
        } else {
            None
        };
        let defines = self.at_class_definition();
        if !defines && !self.at(Kind::Semicolon) {
            return Ok(self.at(Kind::ColonColon));
        }
        let owner = match qualifier {
            Qualifier::None => header.scope,
            Qualifier::Scope(scope) => scope,
            Qualifier::Unknown(_) => return Ok(true),
        };
        let earlier = match qualifier {
            Qualifier::None if patterns.is_none() => self.earlier_tag(owner, name.name, defines),
            _ => Some(self.find(qualifier, name, Wanted::Tag)),
        };
        let header = Rc::new(Header {
            parameters: header.parameters.clone(),
            scope: owner,
            horizon: header.horizon,
        });
        let earlier = earlier.and_then(|binding| self.template_named(binding, name.name));
        let id = match (earlier, patterns) {
            (Some(id), Some(patterns)) => {
                self.cxx.templates.list[id.0 as usize].partials.push(Partial { header, patterns });
                return Ok(true);
            }
            (None, Some(_)) => return Ok(true),
            (Some(id), None) => id,
            (None, None) => self.add_template(name, owner, Some(head.kind()), &header),
        };
        let template = &mut self.cxx.templates.list[id.0 as usize];
        template.tags = template.tags.or(head.attributes.abi_tags);
        let has_defaults = header.parameters.iter().any(|parameter| parameter.default.is_some());
        if earlier.is_some() && has_defaults && template.headers.len() <= header.parameters.len() {
            template.headers.push(header.clone());
        }
        if defines {
            template.definition = Some(Definition { header, tokens: first..end });
        }
        Ok(true)
    }

    /// Reads the names before `::` up to the first that has template arguments.
    fn plain_qualifier(&mut self) -> Qualifier {
        let mut end = self.position + usize::from(self.at(Kind::ColonColon));
        while self.token_at(end).is_name() && self.token_at(end + 1).kind == Kind::ColonColon {
            end += 2;
        }
        let tokens = self.tokens[self.position..end].to_vec();
        self.seek(end);
        self.aside(&tokens, Self::nested_name)
    }

    /// A function template matters as an overload and, if it is a constructor, to its class.
    fn function_template(&mut self, header: &Header, start: usize, tokens: Range<usize>) {
        let Some(position) = self.likely_name(tokens.start, tokens.end) else { return };
        let (name, is_qualified) =
            (self.tokens[position], self.tokens[position - 1].kind == Kind::ColonColon);
        if !name.is_name() || is_qualified || self.tokens[position + 1].kind != Kind::LParen {
            return;
        }
        match self
            .class_in(header.scope)
            .filter(|_| self.scope.tree[header.scope].name == Some(name.name))
        {
            Some(class) => {
                self.constructor_template(class, header, start..tokens.end, position + 1)
            }
            // A deduction guide has its template's name.
            None if matches!(
                self.scope.binding(name.name),
                Binding::Typedef(_) | Binding::Template(_)
            ) => {}
            None => self.bind_function(header.scope, name.name, None),
        }
    }
}
