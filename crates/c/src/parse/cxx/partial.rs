//! Partial specialisations are not read, but an instance that surely has none is (C++23 13.7.6).

use super::argument::Argument;
use super::skip::Angles;
use super::template::{Header, Parameter, Partial, Takes, TemplateId};
use crate::names::Keyword;
use crate::parse::Parser;
use crate::parse::scope::Binding;
use crate::token::{Kind, Token};
use eightbyte_abi::{Kind as Type, TypeId};
use std::ops::Range;

impl Parser<'_> {
    /// Whether a member template has declarations outside its class template.
    pub(super) fn is_outlying(&self, id: TemplateId) -> bool {
        let templates = &self.cxx.templates;
        let classes =
            self.scope.tree.outwards(templates[id].owner).filter_map(|scope| self.class_in(scope));
        let mut instances = classes.filter_map(|class| self.facts(class).instance.as_ref());
        instances.any(|outer| templates[outer.template].outlying.contains(&templates[id].name.name))
    }

    /// False only if the partial specialisation surely is not for these arguments.
    pub(super) fn may_match(&mut self, partial: &Partial, arguments: &[Argument]) -> bool {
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
