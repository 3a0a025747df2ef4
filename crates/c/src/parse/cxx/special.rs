//! What a class declares that bears on calls: special members and virtual functions (C++23 11.4.4
//! to 11.4.7, 11.7.3).

use std::ops::Range;

use eightbyte_abi::{Kind as Type, Os, Qualifiers, RecordId};
use eightbyte_report::Span;
use rustc_hash::FxHashMap;

use super::declarator::Id;
use super::function::{Form, Member, Overload};
use super::member::Access;
use super::template::Header;
use crate::names::Name;
use crate::parse::Parser;
use crate::parse::fault::Fault;
use crate::parse::member::Body;
use crate::token::Kind;

/// More special members than a valid class has use for.
const MOST_SPECIALS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Destroy,
    Copy,
    Move,
    CopyAssign,
    MoveAssign,
}

/// A special member function as it is declared.
#[derive(Clone, Copy)]
pub struct Special {
    pub operation: Operation,
    pub form: Form,
    pub access: Access,
    /// The qualifiers of what its parameter refers to.
    pub accepts: Qualifiers,
    pub is_virtual: bool,
    pub is_implicit: bool,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct DataMember {
    pub access: Access,
    pub is_mutable: bool,
    pub is_initialized: bool,
}

/// Whether a constructor template takes `T &&`, and so competes with copying and moving.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Forwarding {
    #[default]
    Never,
    /// It has constraints, which are not worked out.
    Perhaps,
    Always,
}

#[derive(Default)]
pub struct Declared {
    /// That of the members to come.
    pub access: Access,
    pub base_spans: Vec<Span>,
    /// One for each field.
    pub data_members: Vec<DataMember>,
    pub specials: Vec<Special>,
    pub has_constructor: bool,
    pub inherits_constructors: bool,
    /// It declares a constructor that is user-provided or a template.
    pub provides_constructor: bool,
    pub default_constructor: Option<Form>,
    pub forwarding: Forwarding,
    pub friends: Vec<Name>,
    pub first_virtual: Option<Span>,
    /// Its virtual functions, and for each whether it overrides none.
    virtuals: FxHashMap<Overload, bool>,
    /// The pure functions that it declares and, once it is complete, inherits; each with its class.
    pub pure: Vec<(RecordId, Overload)>,
}

impl Form {
    pub fn is_provided(self) -> bool {
        !matches!(self, Self::Defaulted | Self::Deleted)
    }
}

impl Parser<'_> {
    /// Notes what a member function does to its class. `stray` is an undefined word after it.
    pub(super) fn member_function(
        &mut self,
        body: &mut Body,
        member: &Member,
        stray: Option<Fault>,
    ) {
        let is_virtual = self.note_virtual(body.id, member);
        let Member { overload, form, span, .. } = member;
        let defaults =
            self.prototype(Some(member.ty)).map_or(0, |prototype| prototype.tail.defaults);
        let required = overload.params.len().saturating_sub(defaults as usize);
        let special = self.special_operation(body.id, overload, required);
        if special.is_some() {
            let problem = "special members with `requires` are not read";
            body.spoil(stray.or(member.is_constrained.then(|| self.fault_at(*span, problem))));
        }
        // Before clang 16, and still on these systems, even a defaulted member costs a class its POD.
        let target = self.types.target();
        let is_strict =
            target.behaves_as_clang(15) || target.is_playstation() || target.os == Os::Darwin;
        let facts = self.facts_mut(body.id);
        let declared = &mut facts.declared;
        if let Some((operation, accepts)) =
            special.filter(|_| declared.specials.len() < MOST_SPECIALS)
        {
            declared.specials.push(Special {
                operation,
                form: *form,
                access: declared.access,
                accepts,
                is_virtual,
                is_implicit: false,
                span: *span,
            });
            facts.class.non_pod |=
                is_strict || form.is_provided() && operation != Operation::MoveAssign;
        }
        if overload.id == Id::Constructor {
            declared.has_constructor = true;
            declared.provides_constructor |= form.is_provided();
            declared.default_constructor =
                declared.default_constructor.or((required == 0).then_some(*form));
            facts.class.non_pod |= is_strict || form.is_provided();
        }
        facts.class.microsoft.declares_constructor_or_destructor |=
            matches!(overload.id, Id::Constructor | Id::Destructor);
    }

    fn special_operation(
        &self,
        class: RecordId,
        overload: &Overload,
        required: usize,
    ) -> Option<(Operation, Qualifiers)> {
        let (copy, moving) = match overload.id {
            Id::Destructor => return Some((Operation::Destroy, Qualifiers::default())),
            Id::Constructor if required <= 1 => (Operation::Copy, Operation::Move),
            Id::Operator(operator) if operator.spelling() == "=" => {
                (Operation::CopyAssign, Operation::MoveAssign)
            }
            _ => return None,
        };
        let first = *overload.params.first()?;
        let (operation, source, accepts) = match self.types.kind(first) {
            Type::Reference { referent, rvalue } => {
                (if rvalue { moving } else { copy }, referent, self.qualifiers_of(referent))
            }
            _ => (copy, first, Qualifiers { is_const: true, ..Qualifiers::default() }),
        };
        (self.class_of(source) == Some(class)).then_some((operation, accepts))
    }

    /// Tells whether a member is virtual, by its own word or because it overrides.
    fn note_virtual(&mut self, class: RecordId, member: &Member) -> bool {
        let Member { overload, form, .. } = member;
        let bases = self.scope.tree[self.facts(class).scope].ancestors.iter();
        let bases = bases.filter_map(|base| self.class_in(base.scope));
        let introducers: Vec<_> = bases
            .filter(|&base| self.facts(base).declared.virtuals.get(overload) == Some(&true))
            .collect();
        let is_new = introducers.is_empty();
        if is_new && !member.is_virtual {
            return false;
        }
        if is_new && !self.is_replaying() {
            let name = match overload.id {
                Id::Destructor => "~".into(),
                id => {
                    self.unqualified_name(id, self.facts(class).scope)
                        + &self.overload_parameters(overload)
                }
            };
            self.summary.virtuals.entry(class).or_default().push(name);
        }
        let facts = self.facts_mut(class);
        facts.class.dynamic = true;
        facts.class.microsoft.introduces_virtual |= is_new;
        facts.declared.first_virtual.get_or_insert(member.span);
        facts.declared.virtuals.insert(overload.clone(), is_new);
        if *form == Form::Pure {
            facts.declared.pure.push((class, overload.clone()));
        } else if overload.id != Id::Destructor {
            let known = &mut facts.class.microsoft.overrides_from;
            let added: Vec<_> =
                introducers.into_iter().filter(|base| !known.contains(base)).collect();
            known.extend(added);
        }
        true
    }

    /// Adds the pure functions of the bases that nothing overrides.
    pub(super) fn inherit_pure_functions(&mut self, class: RecordId) {
        let (facts, tree) = (self.facts(class), &self.scope.tree);
        let ancestors =
            || tree[facts.scope].ancestors.iter().filter_map(|base| self.class_in(base.scope));
        // What one path overrides in a virtual base is overridden on every path.
        let is_shared = |declarer| {
            ancestors().chain([class]).any(|id| {
                self.facts(id)
                    .class
                    .bases
                    .iter()
                    .any(|base| base.is_virtual && self.derives_from(base.class, declarer))
            })
        };
        let is_overridden = |(declarer, overload): &(RecordId, Overload)| {
            let overrides = |id| self.facts(id).declared.virtuals.contains_key(overload);
            overload.id == Id::Destructor
                || overrides(class)
                || ancestors()
                    .any(|id| id != *declarer && overrides(id) && self.derives_from(id, *declarer))
                    && is_shared(*declarer)
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let inherited =
            facts.class.bases.iter().flat_map(|base| &self.facts(base.class).declared.pure);
        let inherited: Vec<_> =
            inherited.filter(|pure| seen.insert(*pure) && !is_overridden(pure)).cloned().collect();
        self.facts_mut(class).declared.pure.extend(inherited);
    }

    /// Whether `class` is `base`, or derives from it.
    fn derives_from(&self, class: RecordId, base: RecordId) -> bool {
        let scope = self.facts(base).scope;
        class == base
            || self.scope.tree[self.facts(class).scope]
                .ancestors
                .iter()
                .any(|ancestor| ancestor.scope == scope)
    }

    /// Notes the constructor template in `tokens`, whose parameters open at `open`.
    pub(super) fn constructor_template(
        &mut self,
        class: RecordId,
        header: &Header,
        tokens: Range<usize>,
        open: usize,
    ) {
        let close = self.group_end(open).unwrap_or(open + 1) - 1;
        let is_parameter =
            |name| header.parameters.iter().any(|parameter| parameter.name == Some(name));
        let first_end = self.expression_end(open + 1);
        let rest = &self.tokens[first_end.min(close)..close];
        let takes_one = rest.is_empty()
            || rest.iter().any(|token| matches!(token.kind, Kind::Equal | Kind::Ellipsis));
        let forwards = takes_one
            && is_parameter(self.tokens[open + 1].name)
            && self.tokens[open + 2].kind == Kind::AmpAmp;
        let is_deleted = self.text(self.tokens[tokens.end.saturating_sub(2)]) == "delete";
        let has_clause = self.tokens[tokens].iter().any(|&token| self.text(token) == "requires");
        let is_plain = matches!(header.parameters[..], [only] if only.takes == super::template::Takes::Type)
            && rest.is_empty();
        let facts = self.facts_mut(class);
        let declared = &mut facts.declared;
        declared.forwarding = declared.forwarding.max(match forwards {
            true if is_plain && !has_clause && !is_deleted && declared.access == Access::Public => {
                Forwarding::Always
            }
            true => Forwarding::Perhaps,
            false => Forwarding::Never,
        });
        (declared.has_constructor, declared.provides_constructor) = (true, true);
        facts.class.non_pod |= !is_deleted;
        facts.class.microsoft.declares_constructor_or_destructor = true;
    }
}
