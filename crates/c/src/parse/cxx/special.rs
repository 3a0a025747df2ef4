//! What a class declares that bears on calls: special members and virtual functions (C++23 11.4.4
//! to 11.4.7, 11.7.3).

use std::ops::Range;

use eightbyte_abi::{Base, Kind as Type, Os, Qualifiers, RecordId, TypeId};
use eightbyte_report::Span;
use rustc_hash::FxHashMap;

use super::declarator::Id;
use super::function::{Form, Member, Overload};
use super::member::Access;
use super::template::Header;
use crate::limits;
use crate::names::{Keyword, Name};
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
    /// Its specifiers depend on a template's parameter.
    pub is_dependent: bool,
}

/// Whether a constructor template competes with copying and moving.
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
    /// For templates that take `T &&`, which win unless a special member fits exactly.
    pub forwarding: Forwarding,
    /// For those that take `const T &`, which win only if no special member fits at all.
    pub converting: Forwarding,
    pub friends: Vec<Name>,
    /// Why a base is not known, with whatever bases and functions it has.
    pub unread_base: Option<Fault>,
    /// Some of its members could not be read.
    pub lacks_members: bool,
    pub first_virtual: Option<Span>,
    /// Its virtual functions, and for each whether it overrides none.
    pub virtuals: FxHashMap<Overload, bool>,
    /// The types of those that it adds to its table.
    pub virtual_types: Vec<TypeId>,
    pure: Vec<Overload>,
    /// If it is abstract, one function that makes it so: a class, and an index into its `pure`.
    witness: Option<(RecordId, usize)>,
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
        let bases = self.ancestors(class);
        let introducers: Vec<_> = bases
            .filter(|&base| self.facts(base).declared.virtuals.get(overload) == Some(&true))
            .collect();
        let is_new = introducers.is_empty();
        if is_new && !member.is_virtual {
            return false;
        }
        if (!self.is_replaying() || self.options.all_instances)
            && (is_new || self.takes_new_slot(class, overload))
        {
            let name = match overload.id {
                Id::Destructor => "~".into(),
                id => {
                    self.unqualified_name(id, self.facts(class).scope)
                        + &self.spell_parameters(&overload.params, overload)
                }
            };
            self.summary.virtuals.entry(class).or_default().push(name);
            self.facts_mut(class).declared.virtual_types.push(member.ty);
        }
        let facts = self.facts_mut(class);
        facts.class.dynamic = true;
        facts.class.microsoft.introduces_virtual |= is_new;
        facts.declared.first_virtual.get_or_insert(member.span);
        facts.declared.virtuals.insert(overload.clone(), is_new);
        if *form == Form::Pure {
            facts.declared.pure.push(overload.clone());
        } else if overload.id != Id::Destructor {
            let known = &mut facts.class.microsoft.overrides_from;
            let added: Vec<_> =
                introducers.into_iter().filter(|base| !known.contains(base)).collect();
            known.extend(added);
        }
        true
    }

    /// An overrider has a slot of its own unless it overrides in the chain of primary bases (Itanium
    /// C++ ABI 2.5.2). A virtual base is primary only if it has nothing but the table pointer.
    fn takes_new_slot(&self, class: RecordId, overload: &Overload) -> bool {
        let body =
            |base: &&Base| self.types.record(base.class).body.as_ref().filter(|body| body.dynamic);
        let is_bare = |base: &&Base| {
            body(base).is_some_and(|body| body.layout.size == self.types.target().pointer_size)
        };
        let primary = |&id: &RecordId| {
            let bases = || self.facts(id).class.bases.iter();
            let plain = bases().find(|base| {
                !base.is_virtual
                    && (body(base).is_some() || self.types.record(base.class).body.is_none())
            });
            plain.or_else(|| bases().find(is_bare)).map(|base| base.class)
        };
        let mut chain = std::iter::successors(primary(&class), primary).take(limits::BASES);
        !self.types.target().is_msvc()
            && !chain.any(|id| self.facts(id).declared.virtuals.contains_key(overload))
    }

    /// Works out whether a class whose members have all been read has a pure function left.
    pub(super) fn settle_abstractness(&mut self, class: RecordId) -> bool {
        let facts = self.facts(class);
        let overrides = |id, (declarer, index): (RecordId, usize)| {
            let overload = &self.facts(declarer).declared.pure[index];
            id != declarer
                && (overload.id == Id::Destructor
                    || self.facts(id).declared.virtuals.contains_key(overload))
                && self.derives_from(id, declarer)
        };
        let is_left = |&pure: &(RecordId, usize)| {
            !self.ancestors(class).chain([class]).any(|id| overrides(id, pure))
        };
        let mut inherited = facts
            .class
            .bases
            .iter()
            .filter_map(|base| self.facts(base.class).declared.witness)
            .peekable();
        let witness = if !facts.declared.pure.is_empty() {
            Some((class, 0))
        } else if inherited.peek().is_none() {
            None
        } else {
            // Only in a virtual base does an override on one path count for the others.
            let is_shared = self.has_virtual_bases(class);
            let mut all = self.ancestors(class).flat_map(|id| {
                (0..self.facts(id).declared.pure.len()).map(move |index| (id, index))
            });
            inherited
                .find(|pure| !is_shared && !overrides(class, *pure))
                .or_else(|| all.find(is_left))
        };
        self.facts_mut(class).declared.witness = witness;
        witness.is_some()
    }

    /// The bases of a class, direct or not.
    fn ancestors(&self, class: RecordId) -> impl Iterator<Item = RecordId> {
        self.scope.tree[self.facts(class).scope]
            .ancestors
            .iter()
            .filter_map(|base| self.class_in(base.scope))
    }

    /// Whether a pure function may be among what could not be read of a class and its bases.
    pub(super) fn may_be_abstract(&self, class: RecordId) -> bool {
        let is_partial =
            |declared: &Declared| declared.lacks_members || declared.unread_base.is_some();
        self.facts(class).declared.witness.is_none()
            && self.ancestors(class).chain([class]).any(|id| is_partial(&self.facts(id).declared))
    }

    /// A constructor takes one more argument if its class has virtual bases: on MSVC always, and
    /// elsewhere if the class is abstract.
    pub(super) fn doubt_about_virtual_bases(&self, class: RecordId) -> Option<Fault> {
        let matters = self.types.target().is_msvc() || self.facts(class).declared.witness.is_some();
        let mut unread = self
            .ancestors(class)
            .chain([class])
            .filter_map(|id| self.facts(id).declared.unread_base);
        unread.next().filter(|_| matters && !self.has_virtual_bases(class))
    }

    pub(super) fn has_virtual_destructor(&self, class: RecordId) -> bool {
        let is_virtual =
            |special: &Special| special.operation == Operation::Destroy && special.is_virtual;
        self.ancestors(class)
            .chain([class])
            .any(|id| self.facts(id).declared.specials.iter().any(is_virtual))
    }

    pub(super) fn has_virtual_bases(&self, class: RecordId) -> bool {
        self.ancestors(class)
            .chain([class])
            .any(|id| self.facts(id).class.bases.iter().any(|base| base.is_virtual))
    }

    fn derives_from(&self, class: RecordId, base: RecordId) -> bool {
        self.ancestors(class).any(|ancestor| ancestor == base)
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
        let mut first = self.tokens[open + 1..first_end.max(open + 1)]
            .iter()
            .filter(|token| token.keyword() != Some(Keyword::Const));
        let is_deduced = takes_one
            && first.next().is_some_and(|token| token.is_name() && is_parameter(token.name));
        let reference = first.next().filter(|_| is_deduced).map(|token| token.kind);
        let is_deleted = self.text(self.tokens[tokens.end.saturating_sub(2)]) == "delete";
        let has_clause = self.tokens[tokens].iter().any(|&token| self.text(token) == "requires");
        let is_plain = matches!(header.parameters[..], [only] if only.takes == super::template::Takes::Type)
            && rest.is_empty();
        let facts = self.facts_mut(class);
        let declared = &mut facts.declared;
        let is_certain =
            is_plain && !has_clause && !is_deleted && declared.access == Access::Public;
        let competes = if is_certain { Forwarding::Always } else { Forwarding::Perhaps };
        match reference {
            Some(Kind::AmpAmp) => declared.forwarding = declared.forwarding.max(competes),
            Some(Kind::Amp) => declared.converting = declared.converting.max(competes),
            _ => {}
        }
        (declared.has_constructor, declared.provides_constructor) = (true, true);
        facts.class.non_pod |= !is_deleted;
        facts.class.microsoft.declares_constructor_or_destructor = true;
    }
}
