//! Edits behind the instances of templates.

use eightbyte_report::diff::Status;

use crate::{X86_64, edited};

#[test]
fn a_function_breaks_with_what_its_templates_hold() {
    let status = |case: &str| {
        let found = edited(X86_64, &format!("#include <vector>\n{case}"));
        found.functions.iter().find(|own| own.name == "g").expect("`g`").status
    };
    let holders = [
        "std::vector<S> &",
        "std::vector<S>",
        "std::unique_ptr<S> &",
        "const std::shared_ptr<S> *",
        "std::span<const S> &",
        "std::map<int, std::vector<S *>> &",
        "std::variant<int, S> &",
        "std::function<void(S &)> &",
        "std::function<std::string(std::map<int, S>)> &",
        "void (*)(std::optional<S>)",
        "Box<S> &",
        "Box<Box<S>> *",
        "Pack<int, S> &",
        "int S::*",
    ];
    for holder in holders {
        let templates = "template <class T> struct Box { T *item; }; template <class... T> struct Pack : T... {};";
        let case = |edit| format!("{templates} struct S {{ int a; {edit} }}; void g({holder});");
        assert_eq!(status(&case("«¦int b;»")), Status::Breaking, "{holder}");
        assert_eq!(status(&case("")), Status::Unchanged, "{holder}");
    }
    for (case, expected) in [
        ("template <class T> struct Box { T a; «¦int b;» }; void g(Box<int> &);", Status::Breaking),
        (
            "template <int N> struct L { L<N + 1> *next; «int¦long» a; }; void g(L<0> &);",
            Status::Breaking,
        ),
        ("struct W { std::«vector¦list»<int> *all; }; void g(W *);", Status::Breaking),
        ("struct W { std::map<int, «int¦long»> *all; }; void g(W *);", Status::Breaking),
        ("struct W { std::chrono::«milli¦»seconds *wait; }; void g(W *);", Status::Breaking),
        (
            "struct «A¦B» { int a; }; struct W { std::unique_ptr<«A¦B»> one; }; void g(W *);",
            Status::Compatible,
        ),
        (
            "template <class T> struct B { «¦virtual void n();» virtual void m(); }; void g(B<int> *);",
            Status::Breaking,
        ),
        (
            "template <class T> struct B { virtual «T¦long» m(); }; struct D : B<int> {}; void g(D *);",
            Status::Breaking,
        ),
        (
            "template <class T> struct B { virtual void m(std::map<T, T>); }; void g(B<int> *);",
            Status::Unchanged,
        ),
        ("struct W { std::bitset<«8¦99»> *all; }; void g(W *);", Status::Breaking),
        ("struct W { std::«shared¦weak»_ptr<int> one; }; void g(W *);", Status::Breaking),
        ("struct W { «std::mutex¦struct Lock» *lock; }; void g(W *);", Status::Breaking),
        (
            "template <class... T> struct P : T... { «int¦long» a; }; struct A {}; void g(P<A> &);",
            Status::Undecided,
        ),
        (
            "template <class T> struct Box { T a; «¦T get();» }; void g(Box<int> &);",
            Status::Unchanged,
        ),
        (
            "template <class T> struct Handle; struct S { «int¦long» a; }; void g(Handle<S> *);",
            Status::Unchanged,
        ),
        ("void g(std::vector<int> &); «void h(std::vector<int>);¦»", Status::Unchanged),
    ] {
        assert_eq!(status(case), expected, "{case}");
    }
}

#[test]
fn only_the_users_templates_are_named_as_a_limit() {
    let is_named =
        |source| edited(X86_64, source).limits.iter().any(|own| own.contains("template"));
    assert!(is_named("template <class T> void f(T);"));
    assert!(!is_named("#include <vector>\nvoid f(std::vector<int>);"));
}
