//! Instances of class templates, each made by reading the template again (C++23 13.9).

use std::ops::Range;
use std::rc::Rc;

use eightbyte_abi::{RecordId, TypeId};
use eightbyte_report::{Diagnostic, Span};

use super::argument::Argument;
use super::class::Progress;
use super::template::{Definition, Header, TemplateId};
use crate::limits;
use crate::parse::fault::Fault;
use crate::parse::scope::{Binding, Context};
use crate::parse::specifier::Collected;
use crate::parse::tree::{GLOBAL, ScopeId, Sort, Wanted};
use crate::parse::value::Value;
use crate::parse::{Parsed, Parser, Place};
use crate::token::{Kind, Token};

/// How much of the nesting limit an instance takes, since its frames are larger than a bracket's.
const INSTANCE_DEPTH: u32 = 2;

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
    pub(super) fn replay<T>(
        &mut self,
        header: &Header,
        arguments: &[Argument],
        tokens: Range<usize>,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.cxx.templates.work += tokens.len() + arguments.len() + 16;
        let most = limits::INSTANTIATED_TOKENS + 4 * self.tokens.len();
        if self.cxx.templates.work > most {
            return Err(self.fault_at(
                self.token.span(),
                format!("templates come to more than {most} tokens, which is the limit"),
            ));
        }
        let parameters = self.bind_parameters(header, arguments);
        let (mark, entries, candidates, variables) = (
            self.mark(),
            self.functions.entries.len(),
            self.records.candidates.len(),
            self.scope.variables.len(),
        );
        let outer = self.scope.enter(Context {
            scope: parameters,
            horizon: Some(header.horizon),
            ..Context::default()
        });
        let (doubt, declaring) = (std::mem::take(&mut self.doubt), self.functions.declaring);
        self.seek(tokens.start);
        self.depth += INSTANCE_DEPTH - 1;
        let result = self.tentatively(|parser| parser.nested(parse));
        self.depth -= INSTANCE_DEPTH - 1;
        self.scope.enter(outer);
        (self.doubt, self.functions.declaring) = (doubt, declaring);
        // What an instance declares is not listed.
        self.functions.entries.truncate(entries);
        self.records.candidates.truncate(candidates);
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
            parser.class_definition(id, head, &mut Collected::default(), Place::File, start)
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
}
