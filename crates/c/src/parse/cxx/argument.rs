//! Template arguments, and the types that they name (C++23 13.3, 13.4).

use super::instance::Instance;
use super::skip::Angles;
use super::template::{Definition, Header, Parameter, Takes, TemplateId};
use crate::limits;
use crate::names::Keyword;
use crate::parse::tree::Wanted;
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token};
use eightbyte_abi::{Int, Kind as Type, TypeId};

/// How much of an instance's arguments its name shows.
const LONGEST_LABEL: usize = 300;

/// With canonical types, so that equal arguments compare equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(TypeId),
    Integer { ty: TypeId, value: i128 },
    Template(TemplateId),
    Pack(Vec<Argument>),
}

impl Parser<'_> {
    /// Reads a `>`, which may be half of a `>>`.
    pub(super) fn close_angle(&mut self) -> Parsed<()> {
        if self.at(Kind::ShiftRight) {
            self.token.kind = Kind::Greater;
            return Ok(());
        }
        self.expect(Kind::Greater).map(drop)
    }

    /// Reads the arguments of a template whose name starts at `start`, and gives the type.
    pub(super) fn template_id(&mut self, template: TemplateId, start: usize) -> TypeId {
        let (open, key) = (self.position, (template, self.position, self.scope.tree.current));
        if let Some(&(ty, end)) = self.cxx.templates.read.get(&key) {
            self.go_to(end);
            return ty;
        }
        let in_arguments = std::mem::replace(&mut self.scope.in_arguments, false);
        let read =
            self.tentatively(|parser| parser.nested(|parser| parser.instance_named(template)));
        self.scope.in_arguments = in_arguments;
        let ty = read.unwrap_or_else(|fault| {
            match self.angle_end(open, Angles::Arguments) {
                Some(end) => self.go_to(end),
                None => self.seek(self.position.max(open + 1)),
            }
            let name = self.written_since(start);
            self.poison(name.symbol(), fault)
        });
        self.cxx.templates.read.insert(key, (ty, self.mark()));
        ty
    }

    fn instance_named(&mut self, id: TemplateId) -> Parsed<TypeId> {
        let template = &self.cxx.templates[id];
        let (name, owner, kind) = (template.name, template.owner, template.kind);
        let mut label = format!("{}<", self.text(name));
        let arguments = self.template_arguments(id, &mut label)?;
        label.push('>');
        let key = (id, arguments);
        let inner = match (self.cxx.templates.instances.get(&key), kind) {
            (Some(&known), _) => known,
            (None, Some(kind)) => {
                let class = self.new_class(owner, kind, Some(name.name), &label);
                let facts = self.facts_mut(class);
                facts.instance =
                    Some(Instance { template: id, arguments: key.1.as_slice().into() });
                let scope = facts.scope;
                self.scope.tree[scope].tags = self.cxx.templates[id].tags;
                self.types.record(class).ty
            }
            (None, None) => {
                let Some(Definition { header, tokens }) = self.cxx.templates[id].definition.clone()
                else {
                    return Err(self.expected("a type"));
                };
                self.replay(&header, &key.1, tokens, |parser| {
                    let ty = parser.type_name()?;
                    parser.expect(Kind::Semicolon).map(|_| ty)
                })?
            }
        };
        self.cxx.templates.instances.insert(key, inner);
        // The instance is named as it was first written. Each later use keeps its own spelling.
        let name = self.types.names.intern(&self.scope.tree.qualify(owner, &label));
        let is_own =
            self.class_of(inner).is_some_and(|class| self.types.record(class).tag == Some(name));
        Ok(if is_own {
            inner
        } else {
            self.types.intern(Type::Alias { name: Some(name), inner, align: None })
        })
    }

    /// Reads `<…>` and adds the default arguments. Those that are written go into `label` too.
    fn template_arguments(&mut self, id: TemplateId, label: &mut String) -> Parsed<Vec<Argument>> {
        let header = self.cxx.templates[id].headers[0].clone();
        let (open, mut arguments, mut pack) = (self.bump(), Vec::new(), Vec::new());
        while !self.at(Kind::Greater) && !self.at(Kind::ShiftRight) {
            if !arguments.is_empty() || !pack.is_empty() {
                self.expect(Kind::Comma)?;
                label.push_str(if label.ends_with('…') { "" } else { ", " });
            }
            let parameter = header
                .parameters
                .get(arguments.len())
                .filter(|_| pack.len() < limits::TEMPLATE_ARGUMENTS);
            let parameter = *parameter.ok_or_else(|| {
                self.fault_at(self.token.span(), "this template has too many arguments")
            })?;
            let value_type = self.value_type(&header, parameter, &arguments)?;
            let (argument, spelling) = self.template_argument(parameter, value_type)?;
            label.push_str(if label.len() + spelling.len() <= LONGEST_LABEL {
                &spelling
            } else if label.ends_with('…') {
                ""
            } else {
                "…"
            });
            if parameter.is_pack { &mut pack } else { &mut arguments }.push(argument);
        }
        self.close_angle()?;
        while let Some(parameter) = header.parameters.get(arguments.len()) {
            let argument = match parameter.is_pack {
                true => Argument::Pack(std::mem::take(&mut pack)),
                false => self.default_argument(id, &arguments, open)?,
            };
            arguments.push(argument);
        }
        Ok(arguments)
    }

    fn default_argument(
        &mut self,
        id: TemplateId,
        earlier: &[Argument],
        open: Token,
    ) -> Parsed<Argument> {
        let found = self.cxx.templates[id].headers.iter().find_map(|header| {
            let parameter = *header.parameters.get(earlier.len())?;
            Some((header.clone(), parameter, parameter.default?))
        });
        let (header, parameter, position) = found.ok_or_else(|| {
            self.fault_at(self.since(open), "this template has too few arguments")
        })?;
        let value_type = self.value_type(&header, parameter, earlier)?;
        self.replay(&header, earlier, position..position, |parser| {
            let (argument, _) = parser.template_argument(parameter, value_type)?;
            let ends = matches!(parser.token.kind, Kind::Comma | Kind::Greater | Kind::ShiftRight);
            if ends { Ok(argument) } else { Err(parser.expected("`>`")) }
        })
    }

    /// The type of a parameter that takes a value. It is unknown for `auto` and for a concept.
    fn value_type(
        &mut self,
        header: &Header,
        parameter: Parameter,
        earlier: &[Argument],
    ) -> Parsed<Option<TypeId>> {
        if parameter.takes != Takes::Value {
            return Ok(None);
        }
        self.replay(header, earlier, parameter.start..parameter.start, |parser| {
            let specifiers = parser.specifiers(Place::Parameter)?;
            Ok(Some(parser.declarator(&specifiers, Place::Parameter)?.ty))
        })
    }

    /// Reads one argument, and spells it.
    pub(super) fn template_argument(
        &mut self,
        parameter: Parameter,
        value_type: Option<TypeId>,
    ) -> Parsed<(Argument, String)> {
        let first = self.token;
        if parameter.takes == Takes::Template {
            let path = self.path(Wanted::Type).ok_or_else(|| self.expected("a template"))?;
            let id = self
                .template_named(path.binding, path.name.name)
                .ok_or_else(|| self.fault_at(first.span(), "this template is not declared"))?;
            return Ok((
                Argument::Template(id),
                self.scope.tree.qualify(self.cxx.templates[id].owner, self.text(path.name)),
            ));
        }
        let Some(value_type) =
            value_type.filter(|&ty| !self.is_unknown(ty) || !self.is_type_id(self.position))
        else {
            let ty = self.type_name()?;
            return Ok((Argument::Type(self.canonical(ty)), self.types.spell(ty)));
        };
        self.scope.in_arguments = true;
        let value = self.constant_expression();
        self.scope.in_arguments = false;
        let (value, span) = (value?, self.since(first));
        let is_deduced = self.tokens[parameter.start].keyword() == Some(Keyword::Auto);
        let ty = self.by_value(if is_deduced { value.ty } else { value_type }, span)?;
        if self.integer_type(ty).is_none() {
            return Err(
                self.fault_at(span, "only types and integers are read as template arguments")
            );
        }
        let converted = self.convert(value, ty);
        let (ty, value) = (self.canonical_parameter(ty), self.integer_of(converted, span)?);
        let spelling = match self.types.kind(ty) {
            Type::Bool => (value != 0).to_string(),
            Type::Int(int) if !is_deduced || int == Int::Int => value.to_string(),
            _ => format!("({}){value}", self.types.spell(ty)),
        };
        Ok((Argument::Integer { ty, value }, spelling))
    }
}
