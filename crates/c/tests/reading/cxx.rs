//! C++: what is refused and why, fragments, the member responsible, and what C shows of it.

use eightbyte_abi::{Kind as Type, Target};
use eightbyte_c::{
    Cause, Evidence, Library, NoFiles, Options, Source, Standard, Subobject, Unit, read_cxx,
};

use crate::{Case, check_with, mismatch, unit, unit_with};

pub fn options() -> Options {
    Options { standard: Standard::CXX, ..Options::default() }
}

fn cxx(text: &str) -> Unit {
    unit_with(text, &options(), &[])
}

fn on(triple: &str, text: &str) -> Unit {
    let target = Target::parse(triple).expect("a supported triple");
    read_cxx(Source { name: "main.hpp".into(), text: text.into() }, &target, &options(), &NoFiles)
}

fn check(cases: &[Case]) {
    check_with("", &options(), &[], cases);
}

#[test]
fn what_lies_beyond_is_a_message_at_the_use() {
    let partial = "template <class T> struct A { T t; }; template <class T> struct A<T *> {};";
    let unmodelled = &["E not among the library types"][..];
    check_with(
        partial,
        &options(),
        &[],
        &[
            (
                "void f(A<int *>); void g(A<int *> &); void h(A<int>);",
                "f! g(8)0 h(4)0",
                &["E partial specialisation"],
            ),
            (
                "struct S { A<int *> a; }; void f(S); void g(S *);",
                "f! g(8)0",
                &["E partial specialisation"],
            ),
            ("void f(A<int *>::type);", "f!", &["E partial specialisation"]),
        ],
    );
    check(&[
        ("void f(std::map<int, int>); void g(const std::map<int, int> &);", "f! g(8)0", unmodelled),
        ("void f(std::function<void(int)>);", "f!", unmodelled),
        ("void f(std::pair<int, std::mutex>);", "f!", unmodelled),
        ("void f(std::barrier<>); void g(std::barrier<> *);", "f! g(8)0", unmodelled),
        ("void f(std::vector<bool>::iterator);", "f!", unmodelled),
        ("struct E : std::exception { void m(); }; void f(E);", "E::m(8)0 f!", unmodelled),
        (
            "template <class T> struct Pool; void f(std::vector<int, Pool<int>>);",
            "f!",
            &["E only with `std::allocator`"],
        ),
        (
            "template <class... T> struct L : T... {}; void f(L<>);",
            "f!",
            &["E packs are not expanded"],
        ),
        (
            "int i; template <int *P> struct A {}; void f(A<&i>), g(A<&i> &);",
            "f! g(8)0",
            &["E only types and integers"],
        ),
        ("auto f() { return 1; }", "f!", &["E deduced from a body"]),
        (
            "constexpr int n() { return 2; } struct S { int a[n()]; }; void f(S);",
            "n()4 f!",
            &["E not an integer constant"],
        ),
        ("int *p; void f(decltype(*p));", "f!", &["E is not worked out"]),
        (
            "struct S { int i; ~S() requires true; }; void f(S);",
            "S::~S(8)0 f!",
            &["E with `requires`"],
        ),
        ("struct S { void m(this S &); int i; };", "S(4)4 S::m!", &["E explicit object parameter"]),
        (
            "struct A { int i; template <class T, class = int> A(T &&); ~A() = default; }; struct B { A a; }; void f(A), g(B);",
            "f(4)0 g!",
            &["E constructor template"],
        ),
        (
            "template <class T> struct O { template <class U> struct I { U u; }; };\n\
             template <class T> template <class U> struct O<T>::I<U *> {}; void f(O<int>::I<int *>);",
            "f!",
            &["E partial specialisation"],
        ),
    ]);
    let unit = cxx("void f(int,\n  std::map<int, int> m);");
    let span = unit.diagnostics[0].span.expect("a place");
    assert_eq!(&unit.sources[span.file as usize].text[span.range()], "std::map<int, int> m");
}

#[test]
fn fragments_are_answered_as_far_as_they_can_be() {
    check(&[
        (
            "void f(const ns::Thing &, Box<a, b> *); void g(ns::Thing);",
            "f(8,8)0 g!",
            &["E unknown type `ns::Thing`"],
        ),
        (
            "class MY_API A { public: MY_API A(); MY_API ~A(); int i; };",
            "A(4)4 A::A(8)0 A::~A(8)0",
            &["N `MY_API`"],
        ),
        (
            "MY_API std::string f(); Result g(int);",
            "f()32 g!",
            &["N `MY_API`", "E unknown type `Result`"],
        ),
        (
            "struct A : Base { void m() override; }; void f(A);",
            "A::m(8)0 f!",
            &["E unknown type `Base`"],
        ),
        (
            "class A { Q_OBJECT public: void m(); int i; }; void f(A);",
            "A::m(8)0 f!",
            &["E `Q_OBJECT` is not defined"],
        ),
        (
            "struct A { signals: void m(); int i; }; void f(A);",
            "A::m(8)0 f!",
            &["E `signals` is not defined"],
        ),
        ("MY_CLASS A { void m(); }; void f(int);", "f(4)0", &["E could begin a definition"]),
        (
            "struct A { int i; MY_DEPRECATED(int j); }; void f(A);",
            "f!",
            &["E `MY_DEPRECATED` is not defined"],
        ),
        ("struct A { int i; NO_COPY(A); }; void f(A);", "f!", &["E `NO_COPY` is not defined"]),
        (
            "struct A { int i; A(const A &) MY_DELETE; }; void f(A);",
            "A::A(8,8)0 f!",
            &["N `MY_DELETE`", "E `MY_DELETE`"],
        ),
        (
            "struct A { MY_STATIC void m(); };",
            "A::m!",
            &["N `MY_STATIC`", "E `MY_STATIC` is not defined"],
        ),
        ("void Widget::draw(int) {}", "Widget::draw!", &["E whether it takes `this`"]),
        (
            "struct A { int i; void m() int j; }; void f(A), g(int);",
            "A::m! f! g(4)0",
            &["E expected `;`"],
        ),
        ("namespace n { void f(int) \n void g(int); }", "n::f! n::g(4)0", &["E expected `;`"]),
        ("namespace n { void f(int);", "n::f(4)0", &["E never closed"]),
        ("struct A { int i; }; struct A { long l; }; void f(A);", "A(4)4 f!", &["E defined twice"]),
        (
            "static_assert(sizeof(int) == 2, \"no\"); static_assert(std::is_pod_v<int>);",
            "",
            &["E assertion failed: no"],
        ),
        ("\u{feff}struct Größe {\r\n\tint\u{a0}n;\r\n};\r\nvoid 関数(Größe);", "関数(4)0", &[]),
    ]);
}

#[test]
fn a_symbol_that_rests_on_the_unknown_is_withheld() {
    for (text, why) in [
        ("void f(Thing *);", "`Thing` is not declared"),
        ("std::barrier<> *f();", "not among the library types"),
        ("struct A : Base { A(); };", "may be abstract"),
        (
            "#include \"gone.h\"\n#ifdef NS\n#define OPEN namespace n {\n#else\n#define OPEN\n#endif\nOPEN int i; void f();",
            "`NS`",
        ),
        ("EXTERN_C void f();", "`EXTERN_C`"),
        ("export module m; namespace n { void f(); }", "`module`"),
        ("QT_BEGIN_NAMESPACE void f();", "`QT_BEGIN_NAMESPACE`"),
        ("#include \"gone.h\"\nnamespace LIB_NAMESPACE { void f(); }", "`LIB_NAMESPACE`"),
        ("#include \"gone.h\"\nnamespace n { void f(struct Elsewhere *); }", "for linkage"),
    ] {
        let unit = cxx(text);
        let function = &unit.functions[0];
        let unmangled = function.cxx.as_ref().and_then(|cxx| cxx.unmangled.as_ref());
        assert!(function.signature.is_ok() && function.symbol == function.name, "{text}");
        assert!(
            unmangled.is_some_and(|warning| warning.message.contains(why)),
            "{text}: {unmangled:?}"
        );
    }
}

#[test]
fn overloads_are_told_apart_and_redeclarations_merged() {
    check(&[
        (
            "void f(int); void f(long); typedef int I; void f(const I x);",
            "f(const I)(4)0 f(long)(8)0",
            &[],
        ),
        (
            "struct A { int m(); int m() const; static int s(); }; int A::m() { return 0; }",
            "A::m()(8)4 A::m() const(8)4 A::s()4",
            &[],
        ),
        (
            "namespace a { extern \"C\" void f(int); } namespace b { extern \"C\" void f(int); }",
            "a::f(4)0",
            &[],
        ),
        (
            "namespace n { typedef void (*Done)(int); struct S { void (*cb)(); }; }",
            "n::Done(4)0 n::S(8)8 n::S.cb()0",
            &[],
        ),
    ]);
}

#[test]
fn calls_list_no_this() {
    let text = "struct Log { void put(int); void put(const char *, ...); }; struct D { ~D(); };";
    let calls =
        ["Log::put(const char *, float, Log &)", "Log::put(const char *, D)"].map(String::from);
    let mut unit = unit_with(text, &Options { calls: calls.into(), ..options() }, &[]);
    unit.functions.retain(|function| function.kind == eightbyte_c::Kind::Call);
    let names = "Log::put(const char *, ...)(8,8,8,1,..)0 Log::put(const char *, ...)!";
    assert_eq!(mismatch(&unit, names, &["E cannot be passed to `...`"]), None);
}

/// `path: cause `declaration``, with `=` after it if `= default` would help.
fn obstacle(unit: &Unit) -> String {
    let function = unit.functions.iter().find(|function| function.name == "f").expect("`f`");
    let Type::Record(id) =
        unit.types.plain_kind(function.signature.as_ref().expect("an answer").params[0])
    else {
        panic!("a class")
    };
    let Some(obstacle) = unit.obstacle(id) else { return String::new() };
    let step = |step: &Subobject| match *step {
        Subobject::Member(Some(name), _) => unit.types.names.get(name).into(),
        Subobject::Base(class) | Subobject::Member(None, class) => {
            unit.types.spell(unit.types.record(class).ty)
        }
    };
    let path: Vec<String> = obstacle.path.iter().map(step).collect();
    let text = match obstacle.is_library {
        true => unit.types.spell(unit.types.record(obstacle.class).ty),
        false => unit.sources[0].text[obstacle.span.range()].into(),
    };
    format!(
        "{}: {:?} `{text}`{}",
        path.join("."),
        obstacle.cause,
        if obstacle.default_helps { " =" } else { "" }
    )
}

#[test]
fn the_member_responsible_is_named() {
    for (class, expected) in [
        ("struct S { int i; ~S() = default; S(int); };", ""),
        ("struct [[clang::trivial_abi]] S { int i; ~S(); };", ""),
        ("struct S { int i; ~S() {} };", ": Destructor `~S()` ="),
        ("struct S { S(const S &other); };", ": CopyConstructor `S(const S &other)` ="),
        ("struct S { S(S &&); };", ": MoveConstructor `S(S &&)` ="),
        ("struct S { S(const S &) = delete; };", ": Deleted `S(const S &)`"),
        ("struct S { void operator=(S &&); };", ": Deleted `void operator=(S &&)`"),
        ("struct S { virtual void m(); };", ": VirtualFunction `virtual void m()`"),
        ("struct B {}; struct S : virtual B {};", ": VirtualBase `virtual B`"),
        (
            "struct B { ~B(); }; struct M : B {}; struct S { int i; M m[2]; };",
            "m.B: Destructor `~B()` =",
        ),
        ("struct S { std::unique_ptr<int> p; };", "p: Destructor `std::unique_ptr<int>`"),
        ("struct S { std::string s; ~S(); };", ": Destructor `~S()`"),
        ("typedef std::optional<std::string> S;", "value: Destructor `std::basic_string<char>`"),
    ] {
        assert_eq!(obstacle(&cxx(&format!("{class} void f(S);"))), expected, "{class}");
    }
    let unit = cxx("struct S { S(const S &); ~S(); };");
    let provided = unit.types.records().iter().zip(0..).find_map(|(record, id)| {
        (unit.types.spell(record.ty) == "S").then(|| unit.obstacle(eightbyte_abi::RecordId(id)))?
    });
    let causes: Vec<_> =
        provided.expect("an obstacle").provided.iter().map(|member| member.1).collect();
    assert_eq!(causes, [Cause::CopyConstructor, Cause::Destructor]);
}

#[test]
fn the_library_follows_the_target() {
    let text = "void f(std::string);";
    assert_eq!(cxx("void f(int);").library, None);
    assert_eq!(cxx(text).library, Some(Library::LibStdCxx));
    assert_eq!(on("x86_64-apple-macosx", text).library, Some(Library::LibCxx));
    assert!(on("x86_64-linux-android", text).functions[0].symbol.contains("__ndk1"));
    let unit = on("x86_64-pc-windows-msvc", "void f(std::string); void g(const std::string &);");
    assert_eq!(mismatch(&unit, "f! g(8)0", &["E library is not modelled"]), None);
    assert_eq!(unit.functions[1].symbol, "g");
    let unit = on("x86_64-pc-windows-msvc", "struct A : Base { A(); void m(); };");
    assert_eq!(mismatch(&unit, "A::A! A::m(8)0", &["E unknown type `Base`"]), None);
    check(&[
        (
            "#include <string>\n#include <cstdint>\n#define size 0\nvoid f(std::string, std::int16_t);",
            "f(32,2)0",
            &[],
        ),
        (
            "namespace std { template <class T> struct optional { char c; }; } void f(std::optional<long>);",
            "f(1)0",
            &[],
        ),
    ]);
    let own = [("src/vector", "namespace std { template <class T> struct vector { T *p; }; }")];
    check_with(
        "",
        &options(),
        &own,
        &[("#include \"vector\"\nvoid f(std::vector<int>);", "f(8)0", &[])],
    );
}

#[test]
fn a_reading_as_c_tells_what_it_shows_of_cxx() {
    for (text, evidence) in [
        (
            "struct P { int x; };\n#ifdef __cplusplus\nextern \"C\"\n#endif\nvoid f(struct P class);",
            Evidence::None,
        ),
        ("struct E {}; struct S { struct E e; int i; }; void f(struct S);", Evidence::MayDiffer),
        (
            "struct S { int i;\n#ifdef __cplusplus\n~S();\n#endif\n}; void f(struct S);",
            Evidence::MayDiffer,
        ),
        ("void f();", Evidence::None),
        ("struct P { int x; }; void f(P);", Evidence::Hint),
        ("void f(int); void f(double);", Evidence::Hint),
        ("#include <vector>", Evidence::Syntax),
        ("void f(int &);", Evidence::Syntax),
        ("struct S { ~S(); };", Evidence::Syntax),
    ] {
        assert_eq!(unit(text).cxx_evidence, evidence, "{text}");
    }
}

#[test]
fn an_overrider_takes_a_slot_unless_it_overrides_in_the_primary_base() {
    let unit = cxx("struct A { virtual void a(); }; struct B { virtual void b(); };\n\
         struct C : A, B { void a() override; void b() override; virtual void c(int) const; };");
    let Type::Record(class) = unit.types.kind(unit.records.last().expect("`C`").ty) else {
        panic!("a class")
    };
    assert_eq!(unit.virtuals(class), ["b()", "c(int) const"]);
}
