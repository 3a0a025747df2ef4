//! What reading C++ gives beyond what reading C does.

use std::fmt;
use std::str::FromStr;

use eightbyte_abi::{Env, Os, RecordId, Symbol, Target, TypeId};
use eightbyte_report::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::{Options, Source};

/// A C++ standard library that has a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    LibStdCxx,
    LibCxx,
}

impl Library {
    /// The one that clang takes for the target, if it has a model. Microsoft's and Sony's have none.
    pub fn of(target: &Target) -> Option<Self> {
        match (target.os, target.env) {
            (Os::Ps4 | Os::Ps5, _) | (_, Env::Msvc) => None,
            (Os::Linux, Env::Android) => Some(Self::LibCxx),
            (Os::None, _) if target.is_x86() => Some(Self::LibStdCxx),
            (Os::Linux | Os::Windows, _) => Some(Self::LibStdCxx),
            _ => Some(Self::LibCxx),
        }
    }

    /// The one that is asked for, or whose headers are searched or have been preprocessed into the text.
    pub(crate) fn in_use(main: &Source, target: &Target, options: &Options) -> Option<Self> {
        let usual = Self::of(target)?;
        let mut folders = options.include_dirs.iter().chain(&options.system_dirs);
        let is_libcxx = folders.any(|folder| folder.contains("c++/v1"))
            || main.text.starts_with("# ") && main.text.contains("/c++/v1/");
        Some(options.library.unwrap_or(if is_libcxx { Self::LibCxx } else { usual }))
    }
}

impl FromStr for Library {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "libstdc++" => Ok(Self::LibStdCxx),
            "libc++" => Ok(Self::LibCxx),
            _ => Err(format!("unknown library `{text}`: use libstdc++ or libc++")),
        }
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::LibCxx { "libc++" } else { "libstdc++" })
    }
}

/// What a text that was read as C shows of C++, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    #[default]
    None,
    /// It has something that C++ reads otherwise: an empty struct or a transparent union.
    MayDiffer,
    /// It has an error, and what is wrong in C may be right in C++: a tag with no `struct`, or overloads.
    Hint,
    /// It has C++'s syntax, or includes a C++ header.
    Syntax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// No member of a class.
    Free,
    Static,
    Method,
    /// The one for complete objects, or in an abstract class the one for bases.
    Constructor,
    /// The one for complete objects.
    Destructor,
}

/// The C++ side of a [`crate::Function`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CxxFunction {
    /// `ns::Class::name`. The function's own name has `parameters` after it if it is overloaded.
    pub qualified: String,
    /// `(int, char *) const`.
    pub parameters: String,
    /// The same without typedefs.
    pub canonical: String,
    /// What else Microsoft's mangling holds: a member's access and kind, and the result's type.
    /// Empty on other targets.
    pub decoration: String,
    pub role: Role,
    pub is_pure: bool,
    /// Why the function has only its source name for a symbol.
    pub unmangled: Option<Diagnostic>,
}

/// What makes a class non-trivial for the purposes of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// This and the next two are user-provided.
    Destructor,
    CopyConstructor,
    MoveConstructor,
    VirtualFunction,
    VirtualBase,
    /// Every copy and move constructor is deleted. On Microsoft's 64-bit targets only copies count.
    Deleted,
}

/// A part of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subobject {
    Base(RecordId),
    /// A data member, and the class that it is or is an array of.
    Member(Option<Symbol>, RecordId),
}

/// The member that is responsible for a class being non-trivial for the purposes of calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// The class that has the cause.
    pub class: RecordId,
    /// The way down to that class; empty if it is the class itself.
    pub path: Vec<Subobject>,
    pub cause: Cause,
    /// The declaration that is the cause.
    pub span: Span,
    /// `class` is the standard library's, and `span` lies in its model.
    pub is_library: bool,
    /// With all of `provided` made `= default`, the class would be trivial for calls.
    pub default_helps: bool,
    /// The user-provided destructors, copy constructors and move constructors in the class and its parts.
    pub provided: Vec<(RecordId, Cause)>,
}

/// A template with its arguments, or a plain class of the library.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    /// Qualified, and without the arguments.
    pub name: String,
    /// With the defaults, and with packs expanded.
    pub arguments: Vec<TemplateArgument>,
    /// A hash of the template's text, unless it is the library's.
    pub digest: Option<u64>,
    /// The types of [`crate::Unit::virtuals`], since an instance's functions are not listed.
    pub virtuals: Vec<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplateArgument {
    Type(TypeId),
    Integer(i128),
    Template(String),
}

/// What a unit keeps about its classes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    pub obstacles: FxHashMap<RecordId, Obstacle>,
    pub virtuals: FxHashMap<RecordId, Vec<String>>,
    pub has_templates: bool,
    pub patterns: FxHashMap<RecordId, Pattern>,
    pub library: Option<Library>,
}
