//! Whether a class is non-trivial for the purposes of calls (Itanium C++ ABI 1.1), and why.

use super::function::Form;
use super::member::Access;
use super::special::Operation;
use super::triviality::{Blame, Outlook, Part, Resolved, Subject, Triviality, cause_of};
use crate::parse::Parser;
use crate::parse::attribute::Attributes;
use crate::parse::member::Body;
use crate::token::Token;
use crate::{Cause, Obstacle, RecordDecl, Subobject};
use eightbyte_abi::{Arch, Compiler, Os, Qualifiers, RecordId};

/// How many user-provided members are named for advice.
const MOST_PROVIDED: usize = 16;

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
        if self.settle_abstractness(id) {
            self.records.unpassable.insert(id);
        }
        if body.fault.is_some() {
            return self.define_record(body, attributes, brace, decl);
        }
        let subject = self.subject(&body, decl.span);
        let mut members = [Outlook::AsWritten, Outlook::AllDefaulted]
            .map(|outlook| self.resolve(&subject, outlook));
        let passed_without =
            attributes.trivial_abi && self.passes(&members[0], Triviality::ForCalls, 0);
        let trivial_abi =
            attributes.trivial_abi && self.apply_trivial_abi(&subject, &mut members, brace);
        if self.passes(&members[0], Triviality::Uncertain, 0)
            != self.passes(&members[0], Triviality::ForCalls, 0)
        {
            let message = "a member or a base may be copied or moved by a constructor template, whose constraints are not read";
            body.spoil(Some(self.fault_at(decl.span, message)));
        }
        self.describe_class(&body, &subject, &members[0]);
        let passes_if_small = self.passes(&members[0], Triviality::ForCalls, 0);
        let is_laid_out_early = attributes.has_alignas && self.has_unsettled_member(id);
        let vtordisp = self.pragmas.at(brace).vtordisp;
        let class = &mut self.facts_mut(id).class;
        class.microsoft.vtordisp = vtordisp;
        class.non_trivial |= is_laid_out_early;
        (class.trivial_abi, class.non_trivial_for_calls) = (trivial_abi, !passes_if_small);
        class.half_trivial_abi =
            attributes.trivial_abi && !trivial_abi && passes_if_small && !passed_without;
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

    /// Relaxes the members that the attribute reaches, and tells whether it is in force.
    fn apply_trivial_abi(
        &mut self,
        subject: &Subject,
        members: &mut [Vec<Resolved>; 2],
        at: Token,
    ) -> bool {
        // A template that is unfit whatever its arguments loses the attribute before it has instances.
        let is_unfit = |part: &Part| !part.is_dependent && !self.is_passable(part);
        let is_dropped = self.is_replaying()
            && (matches!(subject.dynamic, Some(Blame::Own(..)))
                || subject.parts.iter().any(is_unfit));
        if is_dropped || self.types.target().compiler != Compiler::Clang {
            return false;
        }
        let is_allowed = self.allows_trivial_abi(subject, &members[0]);
        if !is_allowed && !self.is_replaying() {
            let message = "clang cannot apply `trivial_abi` here: the class has to be copyable or \
                movable, with nothing virtual and no non-trivial part";
            self.warn(at, message);
        }
        // Clang drops an attribute that it cannot apply only after it has declared some implicit members.
        let is_reached =
            |member: &&mut Resolved| is_allowed || self.is_declared_early(subject, member);
        for member in members.iter_mut().flatten().filter(is_reached) {
            member.triviality = member.triviality.min(Triviality::ForCalls);
        }
        is_allowed
    }

    /// Clang drops the attribute unless the class can be copied or moved, and its parts are trivial.
    fn allows_trivial_abi(&self, subject: &Subject, members: &[Resolved]) -> bool {
        // It has not yet found out whether what is written `= default` is deleted.
        let seems_usable =
            |it: &Resolved| it.deleted.is_none() || it.is_defaulted && !it.is_implicit;
        // It sees a virtual base further down only by whether the direct base can be passed.
        let is_polymorphic = |part: &Part| {
            matches!(part.subobject, Subobject::Base(_))
                && self.types.record(part.class).body.as_ref().is_some_and(|it| it.polymorphic)
        };
        let mut direct = subject.parts.iter().filter(|part| !part.is_virtual);
        subject.dynamic.is_none()
            && direct.all(|part| self.is_passable(part) && !is_polymorphic(part))
            && members.iter().any(|member| member.constructs() && seems_usable(member))
    }

    /// Whether clang declares this member at the closing brace, since it needs overload resolution.
    pub(super) fn is_declared_early(&self, subject: &Subject, member: &Resolved) -> bool {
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
        let declares_move = declared
            .specials
            .iter()
            .any(|special| matches!(special.operation, Operation::Move | Operation::MoveAssign));
        let is_early = match member.operation {
            Operation::Destroy => self.is_dynamic(subject) || lacks_simple(Operation::Destroy),
            Operation::Move => constructs_early || lacks_simple(Operation::Move),
            Operation::Copy => {
                constructs_early
                    || lacks_simple(Operation::Copy)
                    || declares_move
                    || subject.parts.iter().any(|part| part.is_mutable)
                    || self.types.target().is_msvc()
                        && (lacks_simple(Operation::Move) || lacks_simple(Operation::MoveAssign))
            }
            Operation::CopyAssign | Operation::MoveAssign => false,
        };
        is_early && member.is_implicit
    }

    /// To check `alignas`, clang lays a class out before it has found these members trivial.
    fn has_unsettled_member(&self, id: RecordId) -> bool {
        let declared = &self.facts(id).declared;
        let others = declared.specials.iter().filter(|special| {
            !matches!(special.operation, Operation::Move | Operation::MoveAssign)
        });
        others
            .map(|special| special.form)
            .chain(declared.default_constructor)
            .any(|form| !form.is_provided())
    }

    fn is_passable(&self, part: &Part) -> bool {
        self.types.record(part.class).body.as_ref().is_some_and(|body| !body.non_trivial_for_calls)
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
                        .filter(|&step| self.is_worth_naming(step));
                    Obstacle {
                        path: step.into_iter().chain(inner.path.iter().copied()).collect(),
                        ..inner.clone()
                    }
                }
                None if subject.dynamic.is_some() => own(Cause::VirtualFunction, subject.span),
                None => own(Cause::Deleted, subject.span),
            },
        };
        self.summary.obstacles.insert(subject.id, Obstacle { default_helps, provided, ..obstacle });
    }

    /// An anonymous member is not, and nor is a part that only the model has.
    fn is_worth_naming(&self, step: Subobject) -> bool {
        let (Subobject::Base(class) | Subobject::Member(_, class)) = step;
        let is_inner = self.is_library_class(class)
            && self.scope.tree[self.facts(class).scope]
                .name
                .is_some_and(|name| self.name_text(name).starts_with("__"));
        !is_inner && !matches!(step, Subobject::Member(None, _))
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
