//! Enums, vectors, pointers, references, and types of a fixed form.

use super::{Generator, Hazards, Heritage, Sort, Type};

/// Types that are declared or mangled in a way of their own: each one's declaration, spelling, sort
/// and size. `%` stands for some scalar.
const ODDITIES: &[(&str, &str, Sort, usize)] = &[
    ("typedef struct { float a; % b; } @;", "@", Sort::Class, 12),
    ("typedef union { float a; int b; } @;", "@", Sort::Union, 4),
    ("struct @ { _Atomic(int) a; char b; };", "@", Sort::Class, 8),
    ("struct @ { int @::*a; @ *b; };", "@", Sort::Class, 16),
    ("struct __attribute__((abi_tag(\"tag\"))) @ { % a; };", "@", Sort::Class, 8),
    ("template <class A> struct @ { struct In { A a, b; }; };", "@<%>::In", Sort::Class, 16),
    ("template <class A> struct @ { enum In : short { a }; };", "@<%>::In", Sort::Scalar, 2),
    ("template <class A> struct @ { typedef const A *In; };", "@<%>::In", Sort::Scalar, 8),
    ("template <class A> using @ = A *;", "@<%>", Sort::Scalar, 8),
    ("template <class A, class B = A *> struct @ { B b; };", "@<const %>", Sort::Class, 8),
    ("template <class A> struct @ { A a; };", "@<char[3]>", Sort::Class, 3),
    ("template <class A> struct @ { A *a; };", "@<void(%)>", Sort::Class, 8),
    ("template <class A> struct @; template <> struct @<%> { float a; };", "@<%>", Sort::Class, 4),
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
];

impl Generator {
    pub(super) fn enumeration(&mut self) {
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

    pub(super) fn vector(&mut self) {
        let (lane, size) =
            (self.rng.pick(&["float", "int", "double"]), self.rng.pick(&[8, 16, 16, 32]));
        let text = format!("typedef {lane} @ __attribute__((vector_size({size})));");
        self.add_simple(&text, Sort::Scalar, size);
    }

    pub(super) fn oddity(&mut self) {
        let any = self.rng.pick(&["int", "float", "double", "unsigned char", "bool"]);
        let (text, spelling, sort, size) = self.rng.pick(ODDITIES);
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
    pub(super) fn compound(&mut self) {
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

    pub(super) fn member_pointer(&mut self) {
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
}
