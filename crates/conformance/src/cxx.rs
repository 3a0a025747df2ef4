//! Random C++ as source text: classes, the types that are made from them, and functions.
//!
//! The generator knows nothing of the ABI. It tracks only what keeps the text valid, and errs on
//! the safe side there. Declaration 7 declares the name `T7`.

mod class;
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

    fn enumeration(&mut self) {
        let (text, size) = self.rng.pick(&[
            ("enum @ { @_a, @_b };", 4),
            ("enum @ { @_a = -1 };", 4),
            ("enum @ : unsigned char { @_a };", 1),
            ("enum class @ { a, b };", 4),
            ("enum class @ : short { a };", 2),
            ("enum class @ : bool { a };", 1),
            ("enum struct @ : unsigned long long;", 8),
            ("enum class @ : char16_t { a };", 2),
            ("typedef enum { @_a } @;", 4),
        ]);
        self.add_simple(text, Sort::Integer, size);
    }

    fn vector(&mut self) {
        let (lane, size) =
            (self.rng.pick(&["float", "int", "double"]), self.rng.pick(&[8, 16, 16, 32]));
        let text = format!("typedef {lane} @ __attribute__((vector_size({size})));");
        self.add_simple(&text, Sort::Scalar, size);
    }

    /// A type that is declared or mangled in a way of its own.
    fn oddity(&mut self) {
        let any = self.rng.pick(&["int", "float", "double", "unsigned char", "bool"]);
        let (text, spelling, sort, size) = self.rng.pick(&[
            ("typedef struct { float a; % b; } @;", "@", Sort::Class, 12),
            ("typedef union { float a; int b; } @;", "@", Sort::Union, 4),
            ("struct @ { _Atomic(int) a; char b; };", "@", Sort::Class, 8),
            ("struct @ { int @::*a; @ *b; };", "@", Sort::Class, 16),
            ("struct __attribute__((abi_tag(\"tag\"))) @ { % a; };", "@", Sort::Class, 8),
            (
                "template <class A> struct @ { struct In { A a, b; }; };",
                "@<%>::In",
                Sort::Class,
                16,
            ),
            (
                "template <class A> struct @ { enum In : short { a }; };",
                "@<%>::In",
                Sort::Scalar,
                2,
            ),
            ("template <class A> struct @ { typedef const A *In; };", "@<%>::In", Sort::Scalar, 8),
            ("template <class A> using @ = A *;", "@<%>", Sort::Scalar, 8),
            ("template <class A, class B = A *> struct @ { B b; };", "@<const %>", Sort::Class, 8),
            ("template <class A> struct @ { A a; };", "@<char[3]>", Sort::Class, 3),
            ("template <class A> struct @ { A *a; };", "@<void(%)>", Sort::Class, 8),
            (
                "template <class A> struct @; template <> struct @<%> { float a; };",
                "@<%>",
                Sort::Class,
                4,
            ),
            (
                "template <bool B, char C, long L> struct @ { char a[B + 1]; };",
                "@<true, 'c', -5>",
                Sort::Class,
                2,
            ),
            ("template <unsigned long N> struct @ { int a : N; };", "@<sizeof(%)>", Sort::Class, 4),
            ("typedef unsigned _BitInt(37) @;", "@", Sort::Scalar, 8),
            ("typedef float @ __attribute__((ext_vector_type(3)));", "@", Sort::Scalar, 16),
            ("typedef __attribute__((aligned(2))) int @;", "@", Sort::Scalar, 4),
            ("typedef __builtin_va_list *@;", "@", Sort::Scalar, 8),
        ]);
        let (text, spelling) = (text.replace('%', any), spelling.replace('%', any));
        let hazards = Hazards { ragged: self.is_msvc_32(), ..Hazards::default() };
        let ty = self.declare(&text, Type { spelling, sort, size, hazards, ..Type::default() });
        self.add(ty);
    }

    /// `(A, B)`, for a function's type.
    fn parameter_list(&mut self) -> String {
        let mut list: Vec<_> = (0..self.rng.below(3)).map(|_| self.spell_any(|_| true)).collect();
        list.extend(self.rng.percent(8).then(|| "...".to_owned()));
        format!("({})", list.join(", "))
    }

    /// A pointer or a reference.
    fn compound(&mut self) {
        let to = self.spell_any(|ty| ty.sort != Sort::Reference);
        let element = self.spell_any(|ty| ty.sort != Sort::Reference && !ty.hazards.ragged);
        let list = self.parameter_list();
        let (text, sort) = match self.rng.below(14) {
            0 => (format!("using @ = {to} *;"), Sort::Scalar),
            1 => (format!("typedef const {to} *@;"), Sort::Scalar),
            2 => (format!("using @ = const volatile {to} *const *;"), Sort::Scalar),
            3 | 4 => (format!("using @ = {to} &;"), Sort::Reference),
            5 | 6 => (format!("using @ = const {to} &;"), Sort::Reference),
            7 => (format!("typedef {to} &&@;"), Sort::Reference),
            8 => (format!("using @ = {to} (*){list};"), Sort::Scalar),
            9 => (format!("typedef void (*@){list} noexcept;"), Sort::Scalar),
            10 => (format!("using @ = auto (&){list} -> {to};"), Sort::Reference),
            11 => (format!("typedef const {element} (&@)[3];"), Sort::Reference),
            12 => (format!("using @ = {element} (*)[2][5];"), Sort::Scalar),
            _ => ("using @ = const void *;".to_owned(), Sort::Scalar),
        };
        self.add_simple(&text, sort, self.target.pointer_size as usize);
    }

    fn member_pointer(&mut self) {
        let owner =
            Some(self.pick(100, Type::is_class)).filter(|it| it.is_class() && self.rng.percent(85));
        let (before, owner) = match owner {
            Some(owner) => ("", owner.spell(&Heritage::default())),
            None => {
                let models = [
                    "struct @_incomplete; ",
                    "struct __single_inheritance @_incomplete; ",
                    "struct __virtual_inheritance @_incomplete; ",
                ];
                (
                    self.rng.pick(&models[..if self.target.is_msvc() { 3 } else { 1 }]),
                    "@_incomplete".to_owned(),
                )
            }
        };
        let to = self.spell_any(|ty| ty.sort != Sort::Reference);
        let (declarator, words) = match self.rng.percent(50) {
            true => (format!("{owner}::*@"), 1),
            false => {
                let qualifier = self.rng.pick(&["", "", " const", " const &", " && noexcept"]);
                (format!("({owner}::*@){}{qualifier}", self.parameter_list()), 2)
            }
        };
        let hazards = Hazards { ragged: self.is_msvc_32(), ..Hazards::default() };
        let ty =
            Type { size: words * self.target.pointer_size as usize, hazards, ..Type::default() };
        let ty = self.declare(&format!("{before}typedef {to} {declarator};"), ty);
        self.add(ty);
    }

    fn is_msvc_32(&self) -> bool {
        self.target.is_msvc() && self.target.arch == Arch::X86
    }
}
