//! What the special members of a class come to (C++23 11.4.5 to 11.4.7).
//!
//! Each special member is resolved once, when its class is complete: declared or implicit, deleted
//! or not, trivial or not. A defaulted one does what overload resolution selects in each base and
//! member. The same is done again as if every user-provided member were `= default`, for advice.

use eightbyte_abi::{Base, Kind as Type, Qualifiers, RecordId, RecordKind, TypeId};
use eightbyte_report::Span;
use rustc_hash::FxHashSet;

use super::function::Form;
use super::member::Access;
use super::special::{DataMember, Forwarding, Operation, Special};
use crate::parse::Parser;
use crate::parse::member::Body;
use crate::{Cause, Subobject};

const CONST: Qualifiers = Qualifiers { is_const: true, is_volatile: false, is_restrict: false };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Triviality {
    Trivial,
    /// Not trivial, but `trivial_abi` has calls treat it so.
    ForCalls,
    /// A constructor template with constraints may be selected instead.
    Uncertain,
    NonTrivial,
}

#[derive(Clone, Copy)]
pub(super) enum Blame {
    Own(Cause, Span),
    /// An index into the class's parts.
    Part(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Resolved {
    pub operation: Operation,
    pub accepts: Qualifiers,
    pub access: Access,
    pub is_implicit: bool,
    pub is_defaulted: bool,
    pub triviality: Triviality,
    /// Why it is not trivial.
    pub blame: Option<Blame>,
    /// Why it is deleted.
    pub deleted: Option<Blame>,
}

impl Resolved {
    pub(super) fn constructs(&self) -> bool {
        matches!(self.operation, Operation::Copy | Operation::Move)
    }

    /// To overload resolution, a defaulted move that turns out deleted is as if not declared.
    fn is_ignored(&self) -> bool {
        self.is_defaulted
            && self.deleted.is_some()
            && matches!(self.operation, Operation::Move | Operation::MoveAssign)
    }

    pub(super) fn is_usable(&self, limit: Triviality) -> bool {
        self.deleted.is_none() && self.triviality <= limit
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outlook {
    AsWritten,
    AllDefaulted,
}

#[derive(Default)]
pub(super) struct Resolution {
    /// By [`Outlook`].
    pub members: [Vec<Resolved>; 2],
    pub has_trivial_default_constructor: bool,
    /// The user-provided members of it and its parts that `= default` could replace.
    pub provided: Vec<(RecordId, Cause)>,
}

/// A base, or a data member that is a class or an array of them.
pub(super) struct Part {
    pub class: RecordId,
    pub subobject: Subobject,
    pub qualifiers: Qualifiers,
    pub is_mutable: bool,
    pub is_virtual: bool,
    /// Its type depends on a template's parameter.
    pub is_dependent: bool,
}

/// A class whose members have all been read.
pub(super) struct Subject {
    pub id: RecordId,
    pub span: Span,
    pub parts: Vec<Part>,
    /// What makes its constructors non-trivial whatever they do.
    pub dynamic: Option<Blame>,
    pub rvalue_reference: Option<Span>,
    /// A member that is a reference or `const`.
    pub unassignable: Option<Span>,
}

fn covers(accepts: Qualifiers, given: Qualifiers) -> bool {
    accepts.is_const >= given.is_const && accepts.is_volatile >= given.is_volatile
}

/// The member that overload resolution selects for an operand with these qualifiers.
fn select(members: &[Resolved], operation: Operation, given: Qualifiers) -> Option<&Resolved> {
    let best = |operation, given| {
        let viable = members.iter().filter(|member| {
            member.operation == operation && !member.is_ignored() && covers(member.accepts, given)
        });
        viable.min_by_key(|member| (member.accepts.is_volatile, member.accepts.is_const))
    };
    let copy = match operation {
        Operation::Destroy => return best(operation, Qualifiers::default()),
        Operation::Move => Operation::Copy,
        Operation::MoveAssign => Operation::CopyAssign,
        _ => return best(operation, given),
    };
    // An rvalue binds to `const T &`, but not to `const volatile T &`.
    best(operation, given).or_else(|| {
        best(copy, Qualifiers { is_const: true, ..given })
            .filter(|member| !member.accepts.is_volatile)
    })
}

pub(super) fn cause_of(operation: Operation) -> Option<Cause> {
    match operation {
        Operation::Destroy => Some(Cause::Destructor),
        Operation::Copy => Some(Cause::CopyConstructor),
        Operation::Move => Some(Cause::MoveConstructor),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn subject(&mut self, body: &Body, span: Span) -> Subject {
        let mut subject = Subject {
            id: body.id,
            span,
            parts: Vec::new(),
            dynamic: None,
            rvalue_reference: None,
            unassignable: None,
        };
        let facts = self.facts(body.id);
        subject.dynamic =
            facts.declared.first_virtual.map(|span| Blame::Own(Cause::VirtualFunction, span));
        let mut direct = facts.class.bases.iter().zip(&facts.declared.base_spans);
        let virtual_base = direct.find_map(|(base, &span)| {
            base.is_virtual.then_some(Blame::Own(Cause::VirtualBase, span))
        });
        subject.dynamic = subject.dynamic.or(virtual_base);
        subject.parts = self.base_parts(body.id);
        // A base's virtual destructor makes the class declare one too, if only implicitly.
        let inherited =
            subject.parts.iter().position(|part| self.has_virtual_destructor(part.class));
        subject.dynamic = subject.dynamic.or(inherited.map(Blame::Part));
        for (index, (field, &span)) in body.fields.iter().zip(&body.spans).enumerate() {
            let canonical = self.canonical(field.ty);
            let element = self.types.innermost_element(canonical);
            let (qualifiers, kind) = (self.qualifiers_of(element), self.types.kind(element));
            if matches!(kind, Type::Reference { rvalue: true, .. }) {
                subject.rvalue_reference.get_or_insert(span);
            }
            if let Some(class) = self.class_of(element) {
                let DataMember { is_mutable, is_dependent, .. } =
                    self.facts(body.id).declared.data_members[index];
                subject.parts.push(Part {
                    class,
                    subobject: Subobject::Member(field.name, class),
                    qualifiers,
                    is_mutable,
                    is_virtual: false,
                    is_dependent,
                });
            } else if qualifiers.is_const || matches!(kind, Type::Reference { .. }) {
                subject.unassignable.get_or_insert(span);
            }
        }
        subject
    }

    /// The direct bases, and the virtual ones, which the most derived class constructs and destroys.
    fn base_parts(&self, id: RecordId) -> Vec<Part> {
        let facts = self.facts(id);
        let bodies =
            facts.class.bases.iter().filter_map(|base| self.types.record(base.class).body.as_ref());
        let indirect = bodies
            .flat_map(|body| &body.virtual_bases)
            .map(|&(class, _)| Base { class, is_virtual: true });
        let ancestors = self.scope.tree[facts.scope].ancestors.iter();
        let dependent: FxHashSet<_> =
            ancestors.filter(|base| base.dependent).map(|base| base.scope).collect();
        let mut seen = FxHashSet::default();
        let bases = facts
            .class
            .bases
            .iter()
            .copied()
            .chain(indirect)
            .filter(|base| seen.insert((base.class, base.is_virtual)));
        let part = |Base { class, is_virtual }| Part {
            class,
            subobject: Subobject::Base(class),
            qualifiers: Qualifiers::default(),
            is_mutable: false,
            is_virtual,
            is_dependent: dependent.contains(&self.facts(class).scope),
        };
        bases.map(part).collect()
    }

    /// The declared special members, and the implicit ones that go with them.
    pub(super) fn resolve(&self, subject: &Subject, outlook: Outlook) -> Vec<Resolved> {
        let declared = &self.facts(subject.id).declared.specials;
        let find = |operations: &[Operation]| {
            declared.iter().find(|special| operations.contains(&special.operation))
        };
        let moving = find(&[Operation::Move, Operation::MoveAssign]);
        let mut specials = declared.clone();
        for operation in [
            Operation::Destroy,
            Operation::Copy,
            Operation::Move,
            Operation::CopyAssign,
            Operation::MoveAssign,
        ] {
            let mut special = Special {
                operation,
                form: Form::Defaulted,
                access: Access::Public,
                accepts: Qualifiers::default(),
                is_virtual: false,
                is_implicit: true,
                span: subject.span,
            };
            match operation {
                _ if find(&[operation]).is_some() => continue,
                Operation::Move | Operation::MoveAssign if !declared.is_empty() => continue,
                Operation::Copy | Operation::CopyAssign => {
                    special.accepts.is_const = subject.parts.iter().all(|part| {
                        select(self.members_of(part.class, outlook), operation, CONST).is_some()
                    });
                    if let Some(moving) = moving {
                        (special.form, special.span) = (Form::Deleted, moving.span);
                    }
                }
                _ => {}
            }
            specials.push(special);
        }
        specials.iter().map(|special| self.resolve_member(subject, special, outlook)).collect()
    }

    pub(super) fn members_of(&self, class: RecordId, outlook: Outlook) -> &[Resolved] {
        &self.facts(class).resolution.members[outlook as usize]
    }

    /// Whether anyone may copy, move or assign a complete type.
    pub(super) fn allows(&self, ty: TypeId, operation: Operation) -> bool {
        let is_const = self.qualifiers_of(ty).is_const;
        let constructs = matches!(operation, Operation::Copy | Operation::Move);
        let Some(class) = self.class_of(ty) else { return constructs || !is_const };
        let is_const_source =
            is_const || matches!(operation, Operation::Copy | Operation::CopyAssign);
        let given = if is_const_source { CONST } else { Qualifiers::default() };
        let selected = select(self.members_of(class, Outlook::AsWritten), operation, given);
        (constructs || !is_const)
            && selected
                .is_some_and(|member| member.deleted.is_none() && member.access == Access::Public)
    }

    pub(super) fn is_library_class(&self, class: RecordId) -> bool {
        self.scope.tree[self.facts(class).scope].is_library
    }

    fn resolve_member(&self, subject: &Subject, special: &Special, outlook: Outlook) -> Resolved {
        let Special { operation, accepts, access, form, span, is_virtual, is_implicit } = *special;
        let mut member = Resolved {
            operation,
            accepts,
            access,
            is_implicit,
            is_defaulted: form == Form::Defaulted,
            triviality: Triviality::Trivial,
            blame: None,
            deleted: None,
        };
        if form.is_provided()
            && (outlook == Outlook::AsWritten || self.is_library_class(subject.id))
        {
            member.triviality = Triviality::NonTrivial;
            member.blame = cause_of(operation).map(|cause| Blame::Own(cause, span));
            return member;
        }
        let dynamic = match operation {
            Operation::Destroy => is_virtual.then_some(Blame::Own(Cause::VirtualFunction, span)),
            _ => subject.dynamic,
        };
        if dynamic.is_some() {
            (member.triviality, member.blame) = (Triviality::NonTrivial, dynamic);
        }
        // Before clang 15, a copy was trivial only if it took `const T &` (CWG 2171).
        // An implicit one that needs no overload resolution just takes after the parts' own.
        let is_checked = || match operation {
            Operation::Copy => !is_implicit || self.is_declared_early(subject, &member),
            _ => operation == Operation::CopyAssign,
        };
        if accepts != CONST && self.types.target().behaves_as_clang(14) && is_checked() {
            (member.triviality, member.blame) =
                (Triviality::NonTrivial, Some(Blame::Own(Cause::CopyConstructor, span)));
        }
        let obstacle = match operation {
            _ if form == Form::Deleted => Some(span),
            Operation::Copy => subject.rvalue_reference,
            Operation::CopyAssign | Operation::MoveAssign => subject.unassignable,
            _ => None,
        };
        member.deleted = obstacle.map(|span| Blame::Own(Cause::Deleted, span));
        // An abstract class is never the most derived one.
        let is_abstract = self.records.unpassable.contains(&subject.id);
        let direct_bases = self.facts(subject.id).class.bases.len();
        for (index, part) in subject.parts.iter().enumerate() {
            let (triviality, is_usable) = self.in_part(subject.id, part, &member, outlook);
            let is_usable = is_usable || is_abstract && part.is_virtual;
            // An indirect virtual base can delete a member, but only direct parts decide its triviality.
            let is_direct = !part.is_virtual || index < direct_bases;
            if is_direct && triviality > member.triviality {
                (member.triviality, member.blame) = (triviality, Some(Blame::Part(index)));
            }
            member.deleted = member.deleted.or((!is_usable).then_some(Blame::Part(index)));
        }
        member
    }

    /// How trivial what a defaulted member of `owner` does to one part is, and whether it can be done.
    fn in_part(
        &self,
        owner: RecordId,
        part: &Part,
        member: &Resolved,
        outlook: Outlook,
    ) -> (Triviality, bool) {
        let members = self.members_of(part.class, outlook);
        let given = Qualifiers {
            is_const: part.qualifiers.is_const || member.accepts.is_const && !part.is_mutable,
            is_volatile: part.qualifiers.is_volatile || member.accepts.is_volatile,
            is_restrict: false,
        };
        let assigns = matches!(member.operation, Operation::CopyAssign | Operation::MoveAssign);
        let selected = select(members, member.operation, given)
            .filter(|_| !assigns || part.qualifiers == Qualifiers::default());
        // For a `const` member, clang asks only whether any of its copies is trivial.
        let is_lax = matches!(member.operation, Operation::Copy | Operation::CopyAssign)
            && part.qualifiers == CONST;
        let copies = members.iter().filter(|other| is_lax && other.operation == member.operation);
        let least = copies.chain(selected).map(|member| member.triviality).min();
        let is_exact = selected.is_some_and(|selected| {
            selected.operation == member.operation && selected.accepts == given
        });
        let forwarding = match (&self.facts(part.class).declared, selected) {
            _ if !member.constructs() || is_exact => Forwarding::Never,
            // `const U &` takes a volatile lvalue, but no such rvalue.
            (declared, None) if !given.is_volatile || member.operation == Operation::Copy => {
                declared.forwarding.max(declared.converting)
            }
            (declared, _) => declared.forwarding,
        };
        let can_call = |member: Option<&Resolved>| {
            member.is_some_and(|member| {
                member.deleted.is_none() && self.is_accessible(owner, part, member.access)
            })
        };
        let (triviality, mut is_usable) = match (forwarding, selected) {
            (Forwarding::Always, _) => {
                (least.filter(|_| is_lax).unwrap_or(Triviality::NonTrivial), true)
            }
            (Forwarding::Perhaps, _) => (
                selected.map_or(Triviality::Uncertain, |selected| {
                    selected.triviality.max(Triviality::Uncertain)
                }),
                true,
            ),
            _ => (least.unwrap_or(Triviality::NonTrivial), can_call(selected)),
        };
        is_usable &= !member.constructs() || can_call(select(members, Operation::Destroy, given));
        match self.types.record(owner).kind {
            RecordKind::Struct => (triviality, is_usable),
            // In the model, a union is storage that its owner copies and destroys by hand where it must.
            _ if self.is_library_class(owner) => (
                if triviality == Triviality::ForCalls {
                    Triviality::NonTrivial
                } else {
                    triviality
                },
                is_usable,
            ),
            _ => (triviality, is_usable && triviality == Triviality::Trivial),
        }
    }

    fn is_accessible(&self, owner: RecordId, part: &Part, access: Access) -> bool {
        let (tree, facts) = (&self.scope.tree, self.facts(part.class));
        let is_trusted = |scope| {
            scope == facts.scope
                || tree[scope].name.is_some_and(|name| facts.declared.friends.contains(&name))
        };
        match (access, part.subobject) {
            (Access::Public, _) | (Access::Protected, Subobject::Base(_)) => true,
            _ => tree.outwards(self.facts(owner).scope).any(is_trusted),
        }
    }
}
