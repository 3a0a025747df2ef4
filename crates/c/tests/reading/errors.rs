//! Faults in the text, refusals, and going on after them.

use crate::{check, summary, unit};

#[test]
fn reading_goes_on_after_an_error() {
    check(&[
        ("int f(int a, ); int g(int);", "f! g(4)4", &["E expected a parameter's type, found `)`"]),
        ("int f(int a;\nint g(int);", "f! g(4)4", &["E expected `)`"]),
        ("int f(int a)\nint g(int);", "f! g(4)4", &["E expected `;`"]),
        ("int f(int a)\nsize_t g(int);", "f! g(4)8", &["E expected `;`"]),
        ("int f(int a)", "f(4)4", &["E expected `;`, found the end"]),
        ("int f(int @) { return 1; } int g(int);", "f! g(4)4", &["E found `@`"]),
        ("struct S { int a; }\nint g(struct S);", "g(4)4", &["E expected `;`"]),
        (
            "struct S { int a; int 5; long b; }; void f(struct S), g(struct S *);",
            "f! g(8)0",
            &["E expected a member's name"],
        ),
        ("struct S { int a\n long b; }; void f(struct S);", "f!", &["E expected `;`"]),
        ("struct S { int a; long b;", "struct S!", &["E `{` is never closed"]),
        ("typedef int size_t[; void f(size_t);", "f!", &["E expected an expression"]),
        (
            "enum E { A = , B }; void f(enum E); void g(int);",
            "f! g(4)0",
            &["E expected an expression"],
        ),
        ("} int g(int);", "g(4)4", &["E expected a declaration"]),
        ("int g(int); /* open", "g(4)4", &["E never closed"]),
        ("int g(int) { if (1) {", "g(4)4", &["E never closed"]),
        ("#if 1\nint g(int);", "g(4)4", &["E no `#endif`"]),
        (
            "#endif\n#frob\n#error stop here\nint g(int);",
            "g(4)4",
            &["E no `#if`", "E unknown directive", "E #error stop here"],
        ),
        (
            "#if 1 +\ntypedef long T;\n#else\ntypedef int T;\n#endif\nvoid f(T);",
            "f!",
            &["E expected an integer", "E could not be evaluated"],
        ),
        (
            "#define M(a, b) int\nvoid f(M(1)); void g(int);",
            "f! g(4)0",
            &["E takes 2 arguments, not 1", "E found `M`"],
        ),
        ("int f(int a，int b);", "f!", &["E U+FF0C"]),
        ("+int f(int a);", "", &["E if this is a diff"]),
        (
            "```c\nint f(int);\n...\nint g(int);",
            "f(4)4 g(4)4",
            &["E expected a declaration", "E found `...`"],
        ),
        ("f(int);", "f!", &["E `f` has no type"]),
    ]);
}

#[test]
fn a_missing_bracket_or_semicolon_costs_no_later_declaration() {
    let (unclosed, semicolon) = (&["E never closed"][..], &["E expected `;`"][..]);
    check(&[
        ("struct S {\n int a;\nvoid f(struct S);\nint g(int);", "f! g(4)4", unclosed),
        ("typedef struct {\n struct { int b; } c;\nT;\nint g(int);", "g(4)4", unclosed),
        ("int f(int a) {\n if (a) { return 1; }\nint g(int a) { }", "f(4)4 g(4)4", unclosed),
        ("  int f(int a) {\n    int local(int);\n  int g(int);", "f(4)4 g(4)4", unclosed),
        ("int x[] = {1, 2\nint g(int);", "g(4)4", unclosed),
        ("enum E { A, B\nint g(int);", "g(4)4", &["E expected `,`"]),
        ("int x[] = {3}\nfoo_t *g(int);", "g(4)8", semicolon),
        ("int x = 3 int g(int);", "", semicolon),
        ("int x = 3\nint g(int);", "g(4)4", semicolon),
        ("char *s = \"open;\nint g(int);", "g(4)4", semicolon),
        ("typedef int T; struct { int T; } s; int x = sizeof s.\nT; int g(T);", "g(4)4", &[]),
        ("struct S { int a; }\ntypedef long T;\nT g(struct S);", "g(4)8", semicolon),
        ("struct S { int a; }\nstatic int g(struct S);", "g(4)4", semicolon),
        ("struct S { int a; }\nsize_t g(struct S);", "g(4)8", semicolon),
        ("int f(int)\nfoo_t *g(int);", "f! g(4)8", semicolon),
        ("Here is the function:\nint g(int);", "g(4)4", semicolon),
        ("=======\nint g(int);", "g(4)4", &["E expected a declaration"]),
        ("int f(int @,\n      int b);\nint g(int);", "f! g(4)4", &["E found `@`"]),
        ("int x @\n[[gnu::regcall]]\nint g(int);", "g!", &["E found `@`", "E `regcall`"]),
        ("template <class T>\nint f(int);\nint g(int);", "g(4)4", &["E a template"]),
    ]);
}

#[test]
fn what_compilers_disagree_on_is_refused() {
    for member in
        ["int [[gnu::packed]] i", "int *[[gnu::aligned(16)]] i", "int i[2] [[gnu::aligned(16)]]"]
    {
        check(&[(&format!("struct S {{ char c; {member}; }};"), "struct S!", &["E after a type"])]);
    }
    for operands in ["(push, 1, label)", "(push 1)", "((1))", "(1 + 1)", "(push,)", "(1);"] {
        let text = format!("#pragma pack{operands}\nstruct S {{ char c; int i; }};");
        check(&[(&text, "struct S!", &["W `#pragma pack` takes", "E `#pragma pack` takes"])]);
    }
    check(&[
        ("typedef int [[gnu::vector_size(16)]] V; void f(V);", "f!", &["E after a type"]),
        ("float f(void) __attribute__((vector_size(16)));", "f!", &["E has no size"]),
        (
            "#pragma clang attribute push(__attribute__((scalar_storage_order)), apply_to = record)\n\
             struct S { char c : 2; int i : 3; };",
            "struct S!",
            &["E `scalar_storage_order`"],
        ),
    ]);
}

#[test]
fn constraints_that_bear_on_answers_are_checked() {
    check(&[
        (
            "_Static_assert(sizeof(long) == 4, \"32\" \"-bit\"); int g(int);",
            "g(4)4",
            &["E static assertion failed: 32-bit"],
        ),
        ("_Static_assert(sizeof(foo_t) == 4, \"\");", "", &["W not checked"]),
        ("int f(int); int f(double);", "f!", &["E another type"]),
        (
            "enum { A = 1 }; enum { A = 2 }; struct S { char c[A]; };",
            "struct S!",
            &["E another value"],
        ),
        ("void f(signed unsigned);", "f!", &["E found `unsigned`"]),
        ("typedef int T; typedef long T; void f(T);", "f!", &["E another type"]),
        (
            "struct S { int a; }; struct S { long a; }; void f(struct S);",
            "struct S(4)4 f!",
            &["E defined twice"],
        ),
        ("typedef struct S { int a; } S; typedef struct S { int a; } S; void f(S);", "f(4)0", &[]),
        (
            "struct S; union S { int a; }; enum E { A }; struct E { int b; };",
            "union S(4)4",
            &["E defined twice"],
        ),
        ("struct S { int a : 33; };", "struct S!", &["E width"]),
        ("struct S { float a : 3; };", "struct S!", &["E integer type"]),
        ("struct S { int a[], b; };", "struct S!", &["E must come last"]),
        ("struct S { int a[-1]; };", "struct S!", &["E negative"]),
        ("struct S { int a[1 / 0]; };", "struct S!", &["E division by zero"]),
        ("int n; struct S { int a[n]; };", "struct S!", &["E not an integer constant"]),
        ("struct S { struct S s; };", "struct S!", &["E not defined"]),
        ("struct S { int a __attribute__((aligned(3))); };", "struct S!", &["E power of two"]),
        (
            "void f(long char); void g(int, void); void h(_Decimal32); void k(__fp16);",
            "f! g! h! k!",
            &["E make no type", "E `void` has no size", "E `_Decimal32`", "E storage only"],
        ),
        (
            "typedef struct { char c; int i; } T __attribute__((packed)); void f(T);",
            "f(8)0",
            &["W ignore `packed` on a typedef"],
        ),
    ]);
}

#[test]
fn what_is_not_modelled_is_refused_by_name() {
    for name in [
        "vectorcall",
        "regcall",
        "swiftcall",
        "preserve_most",
        "interrupt",
        "overloadable",
        "target_clones(\"avx\")",
    ] {
        let message = format!("E `{}` is not supported", name.split('(').next().unwrap_or(name));
        check(&[(
            &format!("__attribute__(({name})) void f(int); void f(int); void g(int);"),
            "f! g(4)0",
            &[&message],
        )]);
    }
    let regcall = &["E `regcall`"][..];
    check(&[
        (
            "void (__attribute__((regcall)) *f(int))(char); void g(void (*)(int) __attribute__((regcall)));",
            "f(4)8 g(8)0",
            &[],
        ),
        ("void *__attribute__((regcall)) f(int);", "f!", regcall),
        ("[[gnu::regcall]] void f(int);", "f!", regcall),
        (
            "typedef void fn(int) __attribute__((regcall)); fn f; void g(fn *);",
            "fn! f! g(8)0",
            regcall,
        ),
        (
            "typedef void fn(int); typedef fn __attribute__((regcall)) *p; fn f;",
            "fn(4)0 p! f(4)0",
            regcall,
        ),
        ("void __vectorcall f(int); void __stdcall g(int);", "f! g(4)0", &["E `__vectorcall`"]),
        (
            "struct __attribute__((scalar_storage_order)) S { int a : 1; }; void f(struct S), g(struct S *);",
            "f! g(8)0",
            &["E `scalar_storage_order`"],
        ),
        (
            "#pragma scalar_storage_order big-endian\nstruct S { int a; };\n#pragma scalar_storage_order default\nstruct T { int a; }; void f(struct S), g(struct T);",
            "f! g(4)0",
            &["E `scalar_storage_order`"],
        ),
        (
            "void f(void *const p __attribute__((pass_object_size(0))));",
            "f!",
            &["E `pass_object_size`"],
        ),
        (
            "typedef int __seg_fs T; void f(T *); void g(int *__ptr32);",
            "f! g!",
            &["E `address_space`", "E `__ptr32`"],
        ),
        ("typedef int T __attribute__((mode(OI))); void f(T);", "f!", &["E `mode(OI)`"]),
        ("__attribute__((target(\"warp\"))) void f(int);", "f!", &["E `target(\"warp\")`"]),
        (
            "#pragma pack(3)\nstruct S { int a; }; void f(struct S);",
            "f!",
            &["W `#pragma pack` takes", "E `#pragma pack` takes"],
        ),
    ]);
}

#[test]
fn cxx_is_named_and_never_taken_for_c() {
    let cxx = &["E is C++, but this is read as C"][..];
    check(&[
        ("class A { int x; }; void f(A a); void g(int);", "f! g(4)0", cxx),
        ("namespace n { void f(int); } void g(int);", "g(4)0", cxx),
        ("template <class T>\nT f(T t) { return t; }\nvoid g(int);", "g(4)0", cxx),
        ("using T = int; void f(T);", "f!", cxx),
        (
            "extern \"C\" { void f(int); int g(); } struct E {}; void h(struct E);",
            "f(4)0 g! h!",
            cxx,
        ),
        (
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\nvoid f(int);\n#ifdef __cplusplus\n}\n#endif",
            "f(4)0",
            &[],
        ),
        ("struct S { int x; int get(); }; void f(struct S);", "f!", cxx),
        ("struct S { int x; ~S(); }; void f(struct S);", "f!", cxx),
        ("struct S { S(const S &); int x; }; void f(struct S);", "f!", cxx),
        ("struct S { int x = 1; }; void f(struct S);", "f!", cxx),
        ("struct S { static int x; }; void f(struct S);", "f!", cxx),
        ("struct S { private: int x; }; void f(struct S);", "f!", cxx),
        ("struct S : B { int x; }; void f(struct S);", "f!", cxx),
        ("void f(const int &a);", "f!", cxx),
        ("void f(int a = 1);", "f!", cxx),
        ("void f(std::string s);", "f!", cxx),
        ("void f(vector<int> *s);", "f!", cxx),
        ("void f(int) noexcept;", "f!", cxx),
        ("enum class E : char { A }; void g(int);", "g(4)0", cxx),
        (
            "struct S { int class, new, template; }; void f(struct S this, int namespace);",
            "f(12,4)0",
            &[],
        ),
    ]);
}

#[test]
fn text_as_people_save_it_reads_the_same() {
    let clean = "#define W(a) \\\n  a\n// note\n#ifdef W\nstruct S { char c; W(long) l; };\n#endif\nvoid größe(struct S 値, int é);\n";
    for text in [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.replace(' ', "\u{3000}"),
        clean.replace('\n', " \n"),
        format!("\u{feff}{clean}\u{1a}"),
        clean.trim_end().to_owned(),
    ] {
        let unit = unit(&text);
        assert_eq!(
            (summary(&unit).as_str(), &unit.diagnostics[..]),
            ("größe(16,4)0", &[][..]),
            "{text:?}"
        );
    }
}
