//! What C++ adds to a record: the facts that a reader of declarations hands over.
//!
//! The default of each is what a C struct has when it is compiled as C++.

use crate::RecordId;

/// A direct base class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Base {
    pub class: RecordId,
    pub is_virtual: bool,
}

/// The `vtordisp` pragma and `/vd` option of Microsoft's layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VtorDisp {
    Never,
    #[default]
    ForOverrides,
    Always,
}

/// What only Microsoft's ABI asks about a class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MicrosoftFacts {
    /// It comes back through a pointer however small it is: it has a base, a virtual function, a
    /// hidden data member, a user-provided constructor or a constructor template, or its copy
    /// assignment is deleted or not trivial, or its destructor is not trivial.
    pub result_in_memory: bool,
    /// Its default constructor, copy assignment or destructor is not trivial, so on AArch64 it is
    /// no homogeneous aggregate.
    pub never_homogeneous: bool,
    /// It declares a constructor or a destructor, even a defaulted or deleted one.
    pub declares_constructor_or_destructor: bool,
    /// It declares a virtual function that overrides none.
    pub introduces_virtual: bool,
    /// The classes that introduced the functions which it overrides, leaving out its destructor
    /// and its pure functions.
    pub overrides_from: Vec<RecordId>,
    pub vtordisp: VtorDisp,
    /// `__declspec(empty_bases)`.
    pub empty_bases: bool,
}

/// The C++ side of a record's definition (Itanium C++ ABI, 1.1 and 2.4).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    /// It is defined with the keyword `class`, which shows in its IR name.
    pub spelled_class: bool,
    /// The direct bases, in order.
    pub bases: Vec<Base>,
    /// It declares a virtual function.
    pub dynamic: bool,
    /// Its own declarations make it no POD in the sense of C++03: a constructor, a destructor, a
    /// copy assignment, a hidden or reference member, or a default member initializer.
    pub non_pod: bool,
    /// As a whole, it is not a trivial class in the sense of C++11.
    pub non_trivial: bool,
    /// Its own data members make it not standard-layout: their access differs, or one is a
    /// reference.
    pub non_standard_layout: bool,
    /// As a whole, with its bases, members, virtual functions and `trivial_abi`, the target's rule
    /// makes it non-trivial for the purposes of calls.
    pub non_trivial_for_calls: bool,
    /// It is nested in a template's instance, or declares something besides data members and nested
    /// records and enums. 32-bit x86 then never passes it member by member.
    pub unlike_c: bool,
    /// It has a `trivial_abi` attribute that is in force, so the callee destroys it.
    pub trivial_abi: bool,
    /// It has one that clang drops, after it has made some implicit member trivial for calls.
    pub half_trivial_abi: bool,
    pub microsoft: MicrosoftFacts,
}

/// What a pointer to a member has to hold in Microsoft's ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inheritance {
    Single,
    Multiple,
    Virtual,
    /// The class was incomplete when such a pointer was first needed.
    Unspecified,
}
