//! Which language a text is taken for, and the words for a class that cannot travel in registers.

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Function, Language, Report, Request};

use crate::{check, check_request};

fn report(source: &str, function: Option<&str>) -> Report {
    Analysis::new(Request { source: source.to_owned(), ..Request::default() })
        .report(function, Depth::Detail)
}

#[test]
fn a_paste_is_c_unless_it_needs_cxx() {
    for (source, language) in [
        ("struct S { int class, new; }; void f(struct S s);", Language::C),
        ("#ifdef __cplusplus\nextern \"C\" {\n#endif\nvoid f();", Language::C),
        ("struct S { int a; }; void f(S s);", Language::Cxx),
        ("void f(int); void f(double);", Language::Cxx),
        ("void f(const int &r);", Language::Cxx),
        ("#include <memory>\nvoid f(std::unique_ptr<int> p);", Language::Cxx),
    ] {
        let report = report(source, None);
        assert_eq!(
            (report.assumptions.language, &report.diagnostics[..]),
            (language, &[][..]),
            "{source}"
        );
    }
}

#[test]
fn a_text_in_both_languages_gets_both_answers() {
    let source = "struct E {}; struct S { struct E e; double a, b; }; void f(struct S s);";
    check("", source, &["nowhere <- xmm0, xmm1 OR nowhere <- stack+0"]);
    let name = Some("only.c".to_owned());
    let request = Request { source: source.to_owned(), name, ..Request::default() };
    check_request(request, &["nowhere <- xmm0, xmm1"]);
}

#[test]
fn the_member_responsible_is_named() {
    for (source, why, advice) in [
        (
            "struct V { float x, y; ~V() {} };",
            "`V` has a user-provided destructor, `~V()`, so it is non-trivial for the purposes of calls: \
             the caller builds it and passes it through an address in rdi.",
            Some(
                "With `~V()` declared `= default` in the class, this is 8 bytes and travels in xmm0.",
            ),
        ),
        (
            "struct H { int n; H(const H &); }; struct V { H h[2]; };",
            "Its member `h` holds a `H`, which has a user-provided copy constructor, `H(const H &)`,",
            Some(
                "With `H(const H &)` declared `= default` in the class, this is 8 bytes and travels in rdi.",
            ),
        ),
        (
            "struct B { virtual void g(); }; struct V : B {};",
            "Its base `B` has a virtual function,",
            None,
        ),
        ("struct V { long a, b, c; ~V(); };", "`V` has a user-provided destructor", None),
        (
            "struct V { int n; V(const V &) = delete; };",
            "`V` has no copy or move constructor that",
            None,
        ),
        ("using V = std::unique_ptr<int>;", "`std::unique_ptr<int", None),
    ] {
        let report = report(&format!("{source} void f(V v);"), Some("f"));
        let value = &report.functions[0].answer().expect("an answer").params[0];
        assert!(value.why.starts_with(why), "{source}: {}", value.why);
        assert_eq!(value.advice.as_deref(), advice, "{source}");
    }
}

#[test]
fn overloads_and_methods_are_found_by_their_plain_name() {
    let source =
        "namespace n { struct S { S(int); int get(int i) const; int get(); }; } void target();";
    let prototypes = |name| {
        let report = report(source, Some(name));
        report
            .functions
            .iter()
            .filter_map(Function::answer)
            .map(|it| it.prototype.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(prototypes("get"), ["int n::S::get(int i) const", "int n::S::get()"]);
    assert_eq!(prototypes("_ZN1n1SC1Ei"), ["n::S::S(int)"]);
}

#[test]
fn a_report_names_the_library_that_it_uses() {
    let library = |source| report(source, None).assumptions.library;
    assert_eq!(library("void f(std::string_view s);").as_deref(), Some("libstdc++"));
    assert_eq!(library("void f(int &r);"), None);
}

#[test]
fn what_lies_in_a_base_of_a_base_counts() {
    check(
        "aarch64-pc-windows-msvc",
        "struct E {}; struct B : E { double none[0]; }; struct D : B { double d; }; void f(D);",
        &["nowhere <- x0"],
    );
    let source = "struct Z { int : 0; }; struct E : Z {}; struct D : E { double d; }; void f(D);";
    let target = Some("i686-pc-windows-msvc".to_owned());
    let request = Request { source: source.to_owned(), target, ..Request::default() };
    assert!(Analysis::new(request).lower().0.expect("IR").text.contains("byval(%struct.D)"));
}

#[test]
fn a_defaulted_constructor_that_is_deleted_keeps_trivial_abi() {
    let source = "struct N { N(const N &) = delete; };
        struct [[clang::trivial_abi]] T { float x; N n; T(T &&) = default; ~T(); }; void f(T);";
    check("x86_64-scei-ps4", source, &["nowhere <- rdi", "nowhere <- xmm0"]);
}
