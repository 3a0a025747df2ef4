//! Whether a class is non-trivial for the purposes of calls (Itanium C++ ABI 1.1), and why.
//!
//! Each special member is resolved once, when its class is complete: declared or implicit, deleted
//! or not, trivial or not. A defaulted one does what overload resolution selects in each base and
//! member. The same is done again as if every user-provided member were `= default`, for advice.

use eightbyte_abi::{Arch, Compiler, Kind as Type, Os, Qualifiers, RecordId, RecordKind};
use eightbyte_report::Span;

use super::super::Parser;
use super::super::attribute::Attributes;
use super::super::member::Body;
use super::function::Form;
use super::member::Access;
use super::special::{Forwarding, Operation, Special};
use crate::token::Token;
use crate::{Cause, Obstacle, RecordDecl, Subobject};

/// How many user-provided members are named for advice.
const MOST_PROVIDED: usize = 16;
const CONST: Qualifiers = Qualifiers { is_const: true, is_volatile: false, is_restrict: false };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Triviality {
    Trivial,
    /// Not trivial, but `trivial_abi` has calls treat it so.
    ForCalls,
    /// A constructor template with constraints may be selected instead.
    Uncertain,
    NonTrivial,
}

#[derive(Clone, Copy)]
enum Blame {
    Own(Cause, Span),
    /// An index into the class's parts.
    Part(usize),
}

#[derive(Clone, Copy)]
struct Resolved {
    operation: Operation,
    accepts: Qualifiers,
    access: Access,
    is_implicit: bool,
    triviality: Triviality,
    /// Why it is not trivial.
    blame: Option<Blame>,
    /// Why it is deleted.
    deleted: Option<Blame>,
}

impl Resolved {
    fn constructs(&self) -> bool {
        matches!(self.operation, Operation::Copy | Operation::Move)
    }

    fn is_usable(&self, limit: Triviality) -> bool {
        self.deleted.is_none() && self.triviality <= limit
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outlook {
    AsWritten,
    AllDefaulted,
}

#[derive(Default)]
pub struct Resolution {
    /// By [`Outlook`].
    members: [Vec<Resolved>; 2],
    has_trivial_default_constructor: bool,
    /// The user-provided members of it and its parts that `= default` could replace.
    provided: Vec<(RecordId, Cause)>,
}

/// A base, or a data member that is a class or an array of them.
struct Part {
    class: RecordId,
    subobject: Subobject,
    qualifiers: Qualifiers,
    is_mutable: bool,
}

/// A class whose members have all been read.
struct Subject {
    id: RecordId,
    span: Span,
    parts: Vec<Part>,
    /// What makes its constructors non-trivial whatever they do.
    dynamic: Option<Blame>,
    rvalue_reference: Option<Span>,
    /// A member that is a reference or `const`.
    unassignable: Option<Span>,
}

fn covers(accepts: Qualifiers, given: Qualifiers) -> bool {
    accepts.is_const >= given.is_const && accepts.is_volatile >= given.is_volatile
}

/// The member that overload resolution selects for an operand with these qualifiers.
fn select(members: &[Resolved], operation: Operation, given: Qualifiers) -> Option<&Resolved> {
    let best = |operation, given| {
        let viable = members
            .iter()
            .filter(|member| member.operation == operation && covers(member.accepts, given));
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

fn cause_of(operation: Operation) -> Option<Cause> {
    match operation {
        Operation::Destroy => Some(Cause::Destructor),
        Operation::Copy => Some(Cause::CopyConstructor),
        Operation::Move => Some(Cause::MoveConstructor),
        _ => None,
    }
}

impl Parser<'_> {
    /// Works out what follows from a class's declarations, and lays it out.
    pub(super) fn conclude_class(
        &mut self,
        mut body: Body,
        attributes: Attributes,
        brace: Token,
        decl: RecordDecl,
    ) {
        let id = body.id;
        self.inherit_pure_functions(id);
        if !self.facts(id).declared.pure.is_empty() {
            self.records.unpassable.insert(id);
        }
        if body.fault.is_some() {
            return self.define_record(body, attributes, brace, decl);
        }
        let subject = self.subject(&body, decl.span);
        let asks_trivial_abi =
            attributes.trivial_abi && self.types.target().compiler == Compiler::Clang;
        let mut members = [Outlook::AsWritten, Outlook::AllDefaulted]
            .map(|outlook| self.resolve(&subject, outlook));
        let trivial_abi = asks_trivial_abi && self.allows_trivial_abi(&subject, &members[0]);
        if asks_trivial_abi && !trivial_abi && !self.is_replaying() {
            self.warn(brace, "clang cannot apply `trivial_abi` here: the class has to be copyable or movable, with nothing virtual and no non-trivial part");
        }
        // Clang drops an attribute that it cannot apply only after it has declared some implicit members.
        let is_relaxed = |member: &&mut Resolved| {
            trivial_abi || asks_trivial_abi && self.is_declared_early(&subject, member)
        };
        for member in members.iter_mut().flatten().filter(is_relaxed) {
            member.triviality = member.triviality.min(Triviality::ForCalls);
        }
        if self.passes(&members[0], Triviality::Uncertain, 0)
            != self.passes(&members[0], Triviality::ForCalls, 0)
        {
            let message = "a member or a base may be copied or moved by a constructor template, whose constraints are not read";
            body.spoil(Some(self.fault_at(decl.span, message)));
        }
        self.describe_class(&body, &subject, &members[0]);
        let passes_if_small = self.passes(&members[0], Triviality::ForCalls, 0);
        let class = &mut self.facts_mut(id).class;
        (class.trivial_abi, class.non_trivial_for_calls) = (trivial_abi, !passes_if_small);
        class.microsoft.empty_bases = attributes.empty_bases;
        body.class = Some(class.clone());
        self.define_record(body, attributes, brace, decl);
        let size = self.types.size(decl.ty);
        if let Some(laid_out) = self
            .types
            .body(decl.ty)
            .filter(|_| passes_if_small && !self.passes(&members[0], Triviality::ForCalls, size))
        {
            let mut def = laid_out.def.clone();
            def.class.iter_mut().for_each(|class| class.non_trivial_for_calls = true);
            // The verdict has no bearing on a layout that has just succeeded.
            _ = self.types.define_record(id, def);
        }
        self.note_obstacle(&subject, &members, size);
        self.facts_mut(id).resolution.members = members;
    }

    fn subject(&mut self, body: &Body, span: Span) -> Subject {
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
        for (base, &span) in facts.class.bases.iter().zip(&facts.declared.base_spans) {
            subject.dynamic =
                subject.dynamic.or(base.is_virtual.then_some(Blame::Own(Cause::VirtualBase, span)));
            subject.parts.push(Part {
                class: base.class,
                subobject: Subobject::Base(base.class),
                qualifiers: Qualifiers::default(),
                is_mutable: false,
            });
        }
        for (index, (field, &span)) in body.fields.iter().zip(&body.spans).enumerate() {
            let canonical = self.canonical(field.ty);
            let element = self.types.innermost_element(canonical);
            let (qualifiers, kind) = (self.qualifiers_of(element), self.types.kind(element));
            if matches!(kind, Type::Reference { rvalue: true, .. }) {
                subject.rvalue_reference.get_or_insert(span);
            }
            if let Some(class) = self.class_of(element) {
                let is_mutable = self.facts(body.id).declared.data_members[index].is_mutable;
                subject.parts.push(Part {
                    class,
                    subobject: Subobject::Member(field.name, class),
                    qualifiers,
                    is_mutable,
                });
            } else if qualifiers.is_const || matches!(kind, Type::Reference { .. }) {
                subject.unassignable.get_or_insert(span);
            }
        }
        subject
    }

    /// The declared special members, and the implicit ones that go with them.
    fn resolve(&self, subject: &Subject, outlook: Outlook) -> Vec<Resolved> {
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
        let mut members = Vec::new();
        for special in &specials {
            let member = self.resolve_member(subject, special, outlook);
            // A defaulted move that turns out deleted is as if it had not been declared.
            let is_move = matches!(special.operation, Operation::Move | Operation::MoveAssign);
            if !(is_move && member.deleted.is_some() && special.form == Form::Defaulted) {
                members.push(member);
            }
        }
        members
    }

    fn members_of(&self, class: RecordId, outlook: Outlook) -> &[Resolved] {
        &self.facts(class).resolution.members[outlook as usize]
    }

    fn is_library_class(&self, class: RecordId) -> bool {
        self.scope.tree[self.facts(class).scope].is_library
    }

    fn resolve_member(&self, subject: &Subject, special: &Special, outlook: Outlook) -> Resolved {
        let Special { operation, accepts, access, form, span, is_virtual, is_implicit } = *special;
        let mut member = Resolved {
            operation,
            accepts,
            access,
            is_implicit,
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
        let obstacle = match operation {
            _ if form == Form::Deleted => Some(span),
            Operation::Copy => subject.rvalue_reference,
            Operation::CopyAssign | Operation::MoveAssign => subject.unassignable,
            _ => None,
        };
        member.deleted = obstacle.map(|span| Blame::Own(Cause::Deleted, span));
        for (index, part) in subject.parts.iter().enumerate() {
            let (triviality, is_usable) = self.in_part(subject.id, part, &member, outlook);
            if triviality > member.triviality {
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
        // To copy from a `const`, clang asks only whether any copy is trivial.
        let copies = members.iter().filter(|other| {
            other.operation == Operation::Copy
                && member.operation == Operation::Copy
                && given == CONST
        });
        let least = copies.chain(selected).map(|member| member.triviality).min();
        let is_exact = selected.is_some_and(|selected| {
            selected.operation == member.operation && selected.accepts == given
        });
        let forwarding = if member.constructs() && !is_exact {
            self.facts(part.class).declared.forwarding
        } else {
            Forwarding::Never
        };
        let can_call = |member: Option<&Resolved>| {
            member.is_some_and(|member| {
                member.deleted.is_none() && self.is_accessible(owner, part, member.access)
            })
        };
        let (triviality, mut is_usable) = match (forwarding, selected) {
            (Forwarding::Always, _) => (Triviality::NonTrivial, true),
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

    /// Clang drops the attribute unless the class can be copied or moved, and its parts are trivial.
    fn allows_trivial_abi(&self, subject: &Subject, members: &[Resolved]) -> bool {
        let is_passable = |part: &Part| {
            self.types
                .record(part.class)
                .body
                .as_ref()
                .is_some_and(|body| !body.non_trivial_for_calls)
        };
        !self.is_dynamic(subject)
            && subject.parts.iter().all(is_passable)
            && members.iter().any(|member| member.constructs() && member.deleted.is_none())
    }

    /// Whether clang declares this member at the closing brace, since it needs overload resolution.
    fn is_declared_early(&self, subject: &Subject, member: &Resolved) -> bool {
        let declared = &self.facts(subject.id).declared;
        let lacks_simple = |operation| {
            let is_simple = |member: &Resolved| {
                member.operation == operation && member.is_implicit && member.deleted.is_none()
            };
            subject
                .parts
                .iter()
                .any(|part| !self.members_of(part.class, Outlook::AsWritten).iter().any(is_simple))
        };
        let is_qualified =
            subject.parts.iter().any(|part| part.qualifiers != Qualifiers::default());
        let constructs_early =
            declared.inherits_constructors || is_qualified || lacks_simple(Operation::Destroy);
        let is_early = match member.operation {
            Operation::Destroy => self.is_dynamic(subject) || lacks_simple(Operation::Destroy),
            Operation::Move => constructs_early || lacks_simple(Operation::Move),
            Operation::Copy => {
                constructs_early
                    || lacks_simple(Operation::Copy)
                    || subject.parts.iter().any(|part| part.is_mutable)
                    || self.types.target().is_msvc()
                        && (lacks_simple(Operation::Move) || lacks_simple(Operation::MoveAssign))
            }
            Operation::CopyAssign | Operation::MoveAssign => false,
        };
        is_early && member.is_implicit
    }

    fn is_dynamic(&self, subject: &Subject) -> bool {
        let is_dynamic_base = |part: &Part| {
            matches!(part.subobject, Subobject::Base(_))
                && self.types.record(part.class).body.as_ref().is_some_and(|body| body.dynamic)
        };
        subject.dynamic.is_some() || subject.parts.iter().any(is_dynamic_base)
    }

    fn follows_win64_rule(&self) -> bool {
        let target = self.types.target();
        target.is_msvc() && target.arch != Arch::X86
    }

    /// Whether a class of this size, with these members, travels as a C struct would.
    fn passes(&self, members: &[Resolved], limit: Triviality, size: u64) -> bool {
        let target = self.types.target();
        let of = |operation| members.iter().filter(move |member| member.operation == operation);
        let any_usable = |operation, limit| of(operation).any(|member| member.is_usable(limit));
        if self.follows_win64_rule() {
            let is_small = size <= if target.arch == Arch::AArch64 { 16 } else { 8 };
            return any_usable(Operation::Copy, limit) && any_usable(Operation::Destroy, limit)
                || is_small && any_usable(Operation::Copy, Triviality::Trivial);
        }
        // Before clang 5, and still on PS4, moves and deletion do not count.
        if !target.is_msvc() && (target.behaves_as_clang(4) || target.os == Os::Ps4) {
            return of(Operation::Copy)
                .chain(of(Operation::Destroy))
                .all(|member| member.triviality <= limit);
        }
        let mut callable = members
            .iter()
            .filter(|member| member.deleted.is_none() && cause_of(member.operation).is_some());
        callable.clone().any(Resolved::constructs)
            && callable.all(|member| member.triviality <= limit)
    }

    /// Fills in the facts that layout and Microsoft's conventions go by.
    fn describe_class(&mut self, body: &Body, subject: &Subject, members: &[Resolved]) {
        let declared = &self.facts(subject.id).declared;
        let named = body
            .fields
            .iter()
            .zip(&declared.data_members)
            .filter(|(field, _)| !field.is_unnamed_bit_field());
        let accesses = || named.clone().map(|(_, member)| member.access);
        let hides_fields = accesses().any(|access| access != Access::Public);
        let mixes_access = accesses().any(|access| Some(access) != accesses().next());
        let has_initializer = named.clone().any(|(_, member)| member.is_initialized);
        let has_reference = body.fields.iter().any(|field| self.types.referent(field.ty).is_some());

        let has_default = declared.default_constructor.is_some() || !declared.has_constructor;
        let would_be_trivial = !declared.default_constructor.is_some_and(Form::is_provided)
            && subject.dynamic.is_none()
            && !has_initializer
            && subject
                .parts
                .iter()
                .all(|part| self.facts(part.class).resolution.has_trivial_default_constructor);
        let all = |operation, test: fn(&Resolved) -> bool| {
            members.iter().filter(|member| member.operation == operation).all(test)
        };
        let is_trivial = |member: &Resolved| member.triviality == Triviality::Trivial;
        let has_trivial_rest =
            all(Operation::CopyAssign, is_trivial) && all(Operation::Destroy, is_trivial);
        let can_assign = all(Operation::CopyAssign, |member| member.deleted.is_none());
        let provides_constructor = declared.provides_constructor;

        let facts = self.facts_mut(subject.id);
        facts.resolution.has_trivial_default_constructor = has_default && would_be_trivial;
        let class = &mut facts.class;
        class.non_pod |= hides_fields || has_initializer || has_reference;
        class.non_standard_layout = mixes_access || has_reference;
        class.non_trivial = !(has_default && would_be_trivial && members.iter().all(is_trivial));
        class.microsoft.never_homogeneous = has_default && !would_be_trivial || !has_trivial_rest;
        class.microsoft.result_in_memory = hides_fields
            || !class.bases.is_empty()
            || class.dynamic
            || provides_constructor
            || !has_trivial_rest
            || !can_assign;
    }

    /// Records the member that is responsible, if any keeps this class or one that holds it from registers.
    fn note_obstacle(&mut self, subject: &Subject, members: &[Vec<Resolved>; 2], size: u64) {
        let own = self
            .facts(subject.id)
            .declared
            .specials
            .iter()
            .filter(|special| special.form.is_provided() && !self.is_library_class(subject.id));
        let own = own.filter_map(|special| Some((subject.id, cause_of(special.operation)?)));
        let mut provided = Vec::new();
        for member in own.chain(
            subject
                .parts
                .iter()
                .flat_map(|part| self.facts(part.class).resolution.provided.iter().copied()),
        ) {
            if provided.len() < MOST_PROVIDED && !provided.contains(&member) {
                provided.push(member);
            }
        }
        self.facts_mut(subject.id).resolution.provided.clone_from(&provided);
        let Some(blame) = self.blame(&members[0]) else { return };
        let can_destroy = members[1]
            .iter()
            .any(|member| member.operation == Operation::Destroy && member.deleted.is_none());
        let default_helps = !provided.is_empty()
            && can_destroy
            && self.passes(&members[1], Triviality::ForCalls, size);
        let is_library = self.is_library_class(subject.id);
        let own = |cause, span| Obstacle {
            class: subject.id,
            path: Vec::new(),
            cause,
            span,
            is_library,
            default_helps,
            provided: Vec::new(),
        };
        let obstacle = match blame {
            Blame::Own(cause, span) => own(cause, span),
            Blame::Part(index) => match self.summary.obstacles.get(&subject.parts[index].class) {
                Some(inner) => {
                    let step = Some(subject.parts[index].subobject)
                        .filter(|step| !matches!(step, Subobject::Member(None, _)));
                    Obstacle {
                        path: step.into_iter().chain(inner.path.iter().copied()).collect(),
                        ..inner.clone()
                    }
                }
                None => own(Cause::Deleted, subject.span),
            },
        };
        self.summary.obstacles.insert(subject.id, Obstacle { default_helps, provided, ..obstacle });
    }

    fn blame(&self, members: &[Resolved]) -> Option<Blame> {
        let is_win64 = self.follows_win64_rule();
        let counts = |member: &&Resolved| {
            cause_of(member.operation).is_some()
                && !(is_win64 && member.operation == Operation::Move)
        };
        let callable = || members.iter().filter(counts).filter(|member| member.deleted.is_none());
        let culprits = callable().filter(|member| member.triviality > Triviality::ForCalls);
        // A member that the class itself has says more than one of its parts'. On Win64 a small
        // class is passed whatever its destructor, so there the copy comes first.
        let rank = |member: &&Resolved| {
            (
                is_win64 && !member.constructs(),
                !matches!(member.blame, Some(Blame::Own(..))),
                member.operation as u8,
            )
        };
        let culprit = culprits.min_by_key(rank).and_then(|member| member.blame);
        let deleted = members
            .iter()
            .filter(counts)
            .filter(|member| member.constructs())
            .find_map(|member| member.deleted);
        let deleted = deleted.filter(|_| !callable().any(Resolved::constructs));
        if is_win64 { deleted.or(culprit) } else { culprit.or(deleted) }
    }
}
