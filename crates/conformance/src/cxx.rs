//! Random C++ as source text: classes, the types that are made from them, and functions.
//!
//! The generator knows nothing of the ABI. It tracks only what keeps the text valid, and errs on
//! the safe side there. Declaration 7 declares the name `T7`.

mod class;
mod others;
mod program;
mod prototype;
mod special;

use std::collections::BTreeMap;

use eightbyte_abi::{Arch, Target};
pub use program::Program;

use crate::Rng;

/// What the classes are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// Mostly small enough for registers, with all manner of special members.
    Calls,
    /// Many bases, most of them empty, virtual or dynamic.
    Hierarchies,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Sort {
    #[default]
    Scalar,
    Integer,
    Reference,
    Union,
    Class,
}

/// What a type may be like. A class has each of these if any of its parts has.
#[derive(Clone, Copy, Debug, Default)]
struct Hazards {
    lacks_destructor: bool,
    has_destructor: bool,
    /// Its copy constructor may take a reference that is not `const`.
    copies_mutably: bool,
    /// Its size may be no multiple of its alignment, so that it can be in no array.
    ragged: bool,
}

impl Hazards {
    fn take_in(&mut self, part: Self) {
        self.lacks_destructor |= part.lacks_destructor;
        self.has_destructor |= part.has_destructor;
        self.copies_mutably |= part.copies_mutably;
        self.ragged |= part.ragged;
    }
}

/// What a class hands down to those that derive from it.
#[derive(Clone, Debug, Default)]
struct Heritage {
    /// The numbers of its virtual functions.
    virtuals: BTreeMap<usize, Virtual>,
    virtual_destructor: bool,
    virtual_base: bool,
    /// Some base's name is not accessible, so names in its scope have to start with `::`.
    hides_base: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Virtual {
    overridden: bool,
    pure: bool,
}

#[derive(Clone, Debug, Default)]
struct Type {
    /// A `$` stands wherever a name could start with `::`.
    spelling: String,
    sort: Sort,
    /// A rough size.
    size: usize,
    hazards: Hazards,
    heritage: Heritage,
    /// The one basic type, by its index, that it is meant to be made of.
    uniform: Option<usize>,
    /// The declaration that it comes from. A class has at most one base from each.
    origin: usize,
}

impl Type {
    fn spell(&self, scope: &Heritage) -> String {
        self.spelling.replace('$', if scope.hides_base { "::" } else { "" })
    }

    fn is_abstract(&self) -> bool {
        self.heritage.virtuals.values().any(|function| function.pure)
    }

    /// Whether it may be a part of a class like this.
    fn goes_into(&self, whole: &Self) -> bool {
        whole.uniform.is_none() || whole.uniform == self.uniform || self.size == 0
    }

    fn is_class(&self) -> bool {
        matches!(self.sort, Sort::Class | Sort::Union)
    }
}

/// The namespaces to declare things in: how each opens, how it closes, and its qualifier.
const NAMESPACES: [(&str, &str, &str); 9] = [
    ("", "", ""),
    ("", "", ""),
    ("", "", ""),
    ("", "", ""),
    ("namespace a { ", " }", "a::"),
    ("namespace a::b { ", " }", "a::b::"),
    ("namespace a { inline namespace v1 { ", " } }", "a::"),
    ("namespace longer_name { ", " }", "longer_name::"),
    ("namespace std { ", " }", "std::"),
];

/// Types with their sizes. The first eight are drawn most often.
const BASIC: [(&str, Sort, usize); 23] = [
    ("float", Sort::Scalar, 4),
    ("float", Sort::Scalar, 4),
    ("double", Sort::Scalar, 8),
    ("int", Sort::Integer, 4),
    ("char", Sort::Integer, 1),
    ("short", Sort::Integer, 2),
    ("long long", Sort::Integer, 8),
    ("unsigned", Sort::Integer, 4),
    ("bool", Sort::Integer, 1),
    ("signed char", Sort::Integer, 1),
    ("unsigned char", Sort::Integer, 1),
    ("unsigned short", Sort::Integer, 2),
    ("long", Sort::Integer, 4),
    ("unsigned long", Sort::Integer, 4),
    ("unsigned long long", Sort::Integer, 8),
    ("wchar_t", Sort::Integer, 2),
    ("char16_t", Sort::Integer, 2),
    ("char32_t", Sort::Integer, 4),
    ("long double", Sort::Scalar, 16),
    ("decltype(nullptr)", Sort::Scalar, 8),
    ("_Complex float", Sort::Scalar, 8),
    ("_Complex double", Sort::Scalar, 16),
    ("__int128", Sort::Integer, 16),
];

struct Generator {
    rng: Rng,
    target: Target,
    focus: Focus,
    declarations: Vec<String>,
    types: Vec<Type>,
    classes: Vec<Type>,
    templates: Vec<class::Template>,
}

impl Generator {
    fn new(rng: Rng, target: &Target, focus: Focus, count: usize) -> Self {
        let basic = BASIC.into_iter().filter(|basic| basic.0 != "__int128" || target.has_int128());
        let basic = basic.map(|(it, sort, size)| Type {
            spelling: it.into(),
            sort,
            size,
            ..Type::default()
        });
        let mut generator = Self {
            rng,
            target: target.clone(),
            focus,
            declarations: Vec::new(),
            types: basic.collect(),
            classes: Vec::new(),
            templates: Vec::new(),
        };
        for _ in 0..count {
            match generator.rng.below(if focus == Focus::Calls { 100 } else { 400 }) {
                0..4 => generator.enumeration(),
                4..6 => generator.vector(),
                38..42 => generator.oddity(),
                6..18 => generator.compound(),
                18..24 => generator.member_pointer(),
                24..28 => generator.template(),
                28..38 if !generator.templates.is_empty() => generator.instance(),
                _ => generator.class(),
            }
        }
        generator
    }

    /// Puts `text`, which has `@` for the new name, into some namespace, and gives `ty` that name.
    fn declare(&mut self, text: &str, ty: Type) -> Type {
        let (open, close, qualifier) = self.rng.pick(&NAMESPACES);
        let origin = self.declarations.len();
        let name = format!("T{origin}");
        self.declarations.push(format!("{open}{}{close}", text.replace('@', &name)));
        let within = if ty.spelling.is_empty() { "@" } else { &ty.spelling };
        Type { spelling: format!("${qualifier}{}", within.replace('@', &name)), origin, ..ty }
    }

    fn add(&mut self, ty: Type) {
        if ty.is_class() {
            self.classes.push(ty.clone());
        }
        self.types.push(ty);
    }

    fn add_simple(&mut self, text: &str, sort: Sort, size: usize) {
        let ty = self.declare(text, Type { sort, size, ..Type::default() });
        self.add(ty);
    }

    /// A type that passes the test, or else `char`.
    fn pick(&mut self, percent_classes: usize, test: impl Fn(&Type) -> bool) -> Type {
        for _ in 0..12 {
            let pool = match self.rng.below(100) {
                chance if chance < percent_classes && !self.classes.is_empty() => &self.classes[..],
                _ if self.rng.percent(60) => &self.types[..8],
                _ => &self.types[..],
            };
            let ty = &pool[self.rng.below(pool.len())];
            if test(ty) {
                return ty.clone();
            }
        }
        self.types[4].clone()
    }

    fn spell_any(&mut self, test: impl Fn(&Type) -> bool) -> String {
        self.pick(40, |ty| !ty.is_abstract() && test(ty)).spell(&Heritage::default())
    }

    fn is_msvc_32(&self) -> bool {
        self.target.is_msvc() && self.target.arch == Arch::X86
    }
}
