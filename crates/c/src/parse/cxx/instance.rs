//! Template arguments, and the instances that they name (C++23 13.3, 13.9).

use std::ops::Range;
use std::rc::Rc;

use eightbyte_abi::{Int, Kind as Type, RecordId, TypeId};
use eightbyte_report::{Diagnostic, Span};

use super::super::fault::Fault;
use super::super::scope::Binding;
use super::super::specifier::Collected;
use super::super::tree::{GLOBAL, ScopeId, Sort, Wanted};
use super::super::value::Value;
use super::super::{Doubt, Parsed, Parser, Place};
use super::class::Progress;
use super::skip::Angles;
use super::template::{Definition, Header, Parameter, Partial, Takes, TemplateId};
use crate::limits;
use crate::names::Keyword;
use crate::token::{Kind, Token};

/// How much of the nesting limit an instance takes, since its frames are larger than a bracket's.
const INSTANCE_DEPTH: u32 = 2;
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

#[derive(Clone)]
pub struct Instance {
    pub template: TemplateId,
    pub arguments: Rc<[Argument]>,
}

impl Parser<'_> {
    pub(super) fn is_replaying(&self) -> bool {
        self.scope.tree.horizon.is_some()
    }

    /// Reads part of a template from `position`, with its parameters bound to `arguments`.
    fn replay<T>(
        &mut self,
        header: &Header,
        arguments: &[Argument],
        tokens: Range<usize>,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.cxx.templates.work += tokens.len() + arguments.len() + 16;
        if self.cxx.templates.work > limits::INSTANTIATED_TOKENS {
            let most = limits::INSTANTIATED_TOKENS;
            return Err(self.fault_at(
                self.token.span(),
                format!("templates come to more than {most} tokens, which is the limit"),
            ));
        }
        let parameters = self.bind_parameters(header, arguments);
        let (mark, entries, variables) =
            (self.mark(), self.functions.entries.len(), self.scope.variables.len());
        let scope = &mut self.scope;
        let outer = (
            scope.tree.current,
            scope.tree.horizon,
            scope.prototypes,
            scope.in_arguments,
            scope.in_builtin,
        );
        (
            scope.tree.current,
            scope.tree.horizon,
            scope.prototypes,
            scope.in_arguments,
            scope.in_builtin,
        ) = (parameters, Some(header.horizon), 0, false, false);
        let (doubt, declaring) =
            (std::mem::replace(&mut self.doubt, Doubt::default()), self.functions.declaring);
        self.seek(tokens.start);
        self.depth += INSTANCE_DEPTH - 1;
        let result = self.tentatively(|parser| parser.nested(parse));
        self.depth -= INSTANCE_DEPTH - 1;
        let scope = &mut self.scope;
        (
            scope.tree.current,
            scope.tree.horizon,
            scope.prototypes,
            scope.in_arguments,
            scope.in_builtin,
        ) = outer;
        (self.doubt, self.functions.declaring) = (doubt, declaring);
        // What an instance declares is not listed.
        self.functions.entries.truncate(entries);
        self.scope.variables.truncate(variables);
        self.go_to(mark);
        result
    }

    fn bind_parameters(&mut self, header: &Header, arguments: &[Argument]) -> ScopeId {
        let scope = self.scope.tree.add_child(header.scope, Sort::Parameters, None, "");
        for (parameter, argument) in header.parameters.iter().zip(arguments) {
            let Some(name) = parameter.name else { continue };
            let binding = match *argument {
                Argument::Type(ty) => Binding::Typedef(ty),
                Argument::Integer { ty, value } => self.scope.add_constant(Value::int(ty, value)),
                Argument::Template(id) => Binding::Template(id),
                Argument::Pack(_) => {
                    let fault = self.fault_at(
                        self.tokens[parameter.start].span(),
                        "parameter packs are not expanded",
                    );
                    Binding::Typedef(self.poison(name.symbol(), fault))
                }
            };
            self.scope.tree.bind(scope, name, binding);
        }
        scope
    }

    /// Whether tokens of a template that is being read again may depend on its parameters.
    pub(super) fn is_dependent(&self, tokens: Range<usize>) -> bool {
        let tree = &self.scope.tree;
        let is_templates = |name| {
            let mut scopes = tree
                .outwards(tree.current)
                .take_while(|&scope| tree[scope].sort != Sort::Namespace);
            scopes.any(|scope| tree.own(scope, name, Wanted::Any).is_some())
        };
        self.is_replaying()
            && self.tokens[tokens].iter().any(|token| token.is_name() && is_templates(token.name))
    }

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
    fn template_argument(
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

    /// The type for an explicit specialisation that comes after its instance was needed.
    pub(super) fn respecialised(&mut self, ty: TypeId, name: Token) -> TypeId {
        let Some(id) =
            self.class_of(ty).filter(|&id| self.facts(id).progress != Progress::Specialised)
        else {
            return ty;
        };
        let fault = self.error(
            name,
            format!("`{}` is specialised after it was used or defined", self.types.spell(ty)),
        );
        let spoiled = self.spoil(ty, Some(fault));
        if let Some(Instance { template, arguments }) = self.facts(id).instance.clone() {
            self.cxx.templates.instances.insert((template, arguments.to_vec()), spoiled);
        }
        spoiled
    }

    pub(super) fn complete_class(&mut self, id: RecordId) {
        let facts = self.facts(id);
        if facts.progress != Progress::Declared {
            return;
        }
        let (node, ty) = (&self.scope.tree[facts.scope], self.types.record(id).ty);
        let (is_library, is_global) = (node.is_library, node.parent == GLOBAL);
        match facts.instance.clone() {
            Some(instance) => self.instantiate(id, &instance),
            None if is_global => self.define_builtin_struct(id),
            None => {}
        }
        if is_library && self.facts(id).progress == Progress::Declared {
            let message = self.not_modelled(&self.types.spell(ty), self.token.span());
            self.refuse_class(id, message);
        }
    }

    /// Gives each use of the class by value this message, at its own place.
    fn refuse_class(&mut self, id: RecordId, message: Diagnostic) {
        let fault = self.fault(message);
        self.facts_mut(id).progress = Progress::Closed;
        self.faults.at_use.insert(self.types.record(id).ty, fault);
    }

    pub(super) fn not_modelled(&self, name: &str, span: Span) -> Diagnostic {
        let message = match self.cxx.library {
            Some(_) => format!("`{name}` is not among the library types that are modelled"),
            None => format!("`{name}` is not supported: this target's C++ library is not modelled"),
        };
        Diagnostic::error(span, message)
            .with_help("a reference or a pointer to it can be explained")
    }

    fn instantiate(&mut self, id: RecordId, instance: &Instance) {
        let (template, ty) = (&self.cxx.templates[instance.template], self.types.record(id).ty);
        let (name, definition, partials) =
            (template.name, template.definition.clone(), template.partials.clone());
        let is_outlying = self.is_outlying(instance.template);
        self.cxx.templates.work += partials.len();
        if is_outlying
            || partials.iter().any(|partial| self.may_match(partial, &instance.arguments))
        {
            let message = format!(
                "`{}` may come from a partial specialisation, which is not read",
                self.types.spell(ty)
            );
            let help = "write this instance out as `template <> struct …`; a reference or a pointer to it can be explained";
            return self.refuse_class(id, Diagnostic::error(name.span(), message).with_help(help));
        }
        let Some(Definition { header, tokens }) = definition else { return };
        let start = tokens.start;
        let read = self.replay(&header, &instance.arguments, tokens, |parser| {
            let scope = parser.facts(id).scope;
            parser.scope.tree[scope].parent = parser.scope.tree.current;
            let head = parser.class_head()?;
            while !parser.at_class_definition() && !parser.at(Kind::End) {
                parser.bump();
            }
            parser.class_definition(id, head, name, &mut Collected::default(), Place::File, start)
        });
        let fault: Option<Fault> = self.faults.of_type.get(&ty).copied().or(read.err());
        match fault.map(|fault| (fault, self.message(fault))) {
            Some((_, message))
                if message.span.is_some_and(|span| span.file == self.cxx.library_file.into()) =>
            {
                self.faults.of_type.remove(&ty);
                self.refuse_class(id, message);
            }
            Some((fault, _)) => {
                self.facts_mut(id).progress = Progress::Closed;
                self.faults.of_type.insert(ty, fault);
            }
            None => {}
        }
    }

    /// Whether a member template has declarations outside its class template.
    fn is_outlying(&self, id: TemplateId) -> bool {
        let templates = &self.cxx.templates;
        let classes =
            self.scope.tree.outwards(templates[id].owner).filter_map(|scope| self.class_in(scope));
        let mut instances = classes.filter_map(|class| self.facts(class).instance.as_ref());
        instances.any(|outer| templates[outer.template].outlying.contains(&templates[id].name.name))
    }

    /// False only if the partial specialisation surely is not for these arguments.
    fn may_match(&mut self, partial: &Partial, arguments: &[Argument]) -> bool {
        let mut pairs = partial.patterns.iter().zip(arguments);
        !pairs.any(|(pattern, argument)| self.rules_out(&partial.header, pattern.clone(), argument))
    }

    fn rules_out(&mut self, header: &Header, pattern: Range<usize>, argument: &Argument) -> bool {
        let is_parameter = |token: &Token| {
            token.is_name()
                && header.parameters.iter().any(|parameter| parameter.name == Some(token.name))
        };
        let tokens = &self.tokens[pattern.clone()];
        let (Some(&first), Some(last)) = (tokens.first(), tokens.last().map(|last| last.kind))
        else {
            return false;
        };
        let (is_open, is_templates) = (
            tokens.iter().any(is_parameter),
            !is_parameter(&first)
                && tokens.get(1).is_some_and(|next| next.kind == Kind::Less)
                && self.step_over(pattern.start + 1, Angles::Arguments) >= pattern.end,
        );
        let ty = match *argument {
            Argument::Integer { ty, .. } if !is_open => {
                return self.differs(header, pattern, Some(ty), argument);
            }
            Argument::Type(ty) if !self.is_unknown(ty) => ty,
            _ => return false,
        };
        let kind = self.types.kind(self.types.unaliased(ty));
        match last {
            _ if !is_open => self.differs(header, pattern, None, argument),
            Kind::Identifier if first.keyword() == Some(Keyword::Const) && pattern.len() == 2 => {
                !self.qualifiers_of(self.types.innermost_element(ty)).is_const
            }
            Kind::Star if !is_templates => {
                !matches!(kind, Type::Pointer { .. } | Type::MemberPointer { .. })
            }
            Kind::Amp | Kind::AmpAmp if !is_templates => !matches!(
                kind,
                Type::Reference { .. } | Type::Function(_) | Type::MemberPointer { .. }
            ),
            Kind::RBracket if !is_templates => !matches!(
                kind,
                Type::Array { .. }
                    | Type::Pointer { .. }
                    | Type::Reference { .. }
                    | Type::MemberPointer { .. }
            ),
            _ if is_templates => {
                let named = self
                    .replay(header, &[], pattern, |parser| Ok(parser.scope.binding(first.name)));
                let own = self
                    .class_of(ty)
                    .and_then(|id| self.facts(id).instance.as_ref())
                    .map(|instance| instance.template);
                matches!(named, Ok(Binding::Template(id)) if self.cxx.templates[id].kind.is_some() && own != Some(id))
            }
            _ => false,
        }
    }

    /// Whether a pattern that mentions no parameter is another argument.
    fn differs(
        &mut self,
        header: &Header,
        pattern: Range<usize>,
        value_type: Option<TypeId>,
        argument: &Argument,
    ) -> bool {
        let parameter = Parameter {
            takes: Takes::Value,
            name: None,
            is_pack: false,
            start: pattern.start,
            default: None,
        };
        let read = self
            .replay(header, &[], pattern, |parser| parser.template_argument(parameter, value_type));
        match (read, argument) {
            (Ok((Argument::Type(own), _)), &Argument::Type(other)) => {
                own != other
                    && [own, other]
                        .into_iter()
                        .all(|ty| self.unknown_part(ty, self.token).is_none())
            }
            (Ok((own, _)), _) => own != *argument,
            (Err(_), _) => false,
        }
    }
}
