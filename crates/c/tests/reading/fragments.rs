//! Text whose includes are missing.

use crate::check;

#[test]
fn common_names_need_no_include() {
    check(&[
        (
            "bool f(uint32_t, size_t, __m128, va_list, wchar_t, off_t, FILE *, div_t);",
            "f(4,8,16,8,4,8,8,8)1",
            &[],
        ),
        ("typedef int bool; typedef char uint32_t; bool f(uint32_t);", "f(1)4", &[]),
        (
            "typedef enum { false, true } bool; int size_t; void f(bool alignas, uintptr_t constexpr);",
            "f(4,8)0",
            &[],
        ),
        ("typedef unsigned size_t; void f(size_t, uintptr_t);", "f(4,8)0", &[]),
        ("void f(struct timespec t, struct timeval *u);", "f(16,8)0", &[]),
        ("void f(struct timespec t); struct timespec { char c; };", "f(1)0", &[]),
        (
            "enum E { A = INT_MAX, B = UINT64_C(1) << 40, C = SIZE_MAX / 4 }; void f(enum E);",
            "f(8)0",
            &[],
        ),
        (
            "struct S { alignas(16) char c[CHAR_BIT + true]; }; static_assert(offsetof(struct S, c) == 0);",
            "struct S(16)16",
            &[],
        ),
        ("double complex f(float complex z, int complex);", "f(8,4)16", &[]),
        ("void f(double complex);", "f(16)0", &["N `complex` is read as `_Complex`"]),
        ("void f(key_t k);", "f!", &["E unknown type `key_t`"]),
        ("#include <sys/types.h>\nvoid f(key_t k);", "f(4)0", &[]),
    ]);
}

#[test]
fn unknown_types_spoil_only_what_needs_their_layout() {
    check(&[
        (
            "foo_t *f(const bar_t *a, baz_t const **, struct S *, qux_t b[N], enum E *, cb_t (*g)(x_t));",
            "f(8,8,8,8,8,8)8",
            &[],
        ),
        (
            "int f(foo_t x); int g(int); foo_t h(void); int k(foo_t);",
            "f! g(4)4 h! k!",
            &["E unknown type `foo_t`"],
        ),
        (
            "typedef foo_t T; struct S { T t; }; void f(struct S); void g(struct S *, T *);",
            "f! g(8,8)0",
            &["E `foo_t`"],
        ),
        ("struct S { foo_t x; }; void g(struct S *);", "g(8)0", &["W `foo_t`"]),
        ("struct S { foo_t x; };", "struct S!", &["E `foo_t`"]),
        (
            "struct S { foo_t *x; foo_t (*f)(void); char c; }; void g(struct S);",
            "S.f! g(24)0",
            &["E `foo_t`"],
        ),
        (
            "void f(struct S s); void g(enum E e);",
            "f! g!",
            &["E `struct S` is used by value", "E `enum E` is used by value"],
        ),
        (
            "struct S { char a[N]; }; void f(struct S), g(struct S *);",
            "f! g(8)0",
            &["E `N` is not defined"],
        ),
        (
            "struct S { char a[sizeof(foo_t *)], b[sizeof(foo_t)]; }; void f(struct S);",
            "f!",
            &["E `foo_t`"],
        ),
        ("struct S { foo_t a : 3; }; void f(struct S);", "f!", &["E `foo_t`"]),
        (
            "enum E { A = BIT(3) }; enum F : char { B = (foo_t)1 }; void f(enum E), g(enum F);",
            "f! g(1)0",
            &["E `BIT`"],
        ),
        (
            "typedef foo_t V __attribute__((vector_size(16))); void f(V), g(V *);",
            "f! g(8)0",
            &["E `foo_t`"],
        ),
        (
            "STACK_OF(X509) *f(LIST(int) *l); API(int) g(void);",
            "f(8)8 g!",
            &["E `API` is not defined"],
        ),
        ("struct S { int x; }; S f(void);", "struct S(4)4 f!", &["E C needs `struct S`"]),
        (
            "void f(struct P a[2]); struct P { int x; }; struct Q { struct P a[2]; }; void g(struct Q);",
            "f(8)0 g(8)0",
            &[],
        ),
        (
            "HANDLE *f(DWORD *n); BOOL g(int); foo_t (h)(int); typedef RESULT (*cb)(int);",
            "f(8)8 g! h! cb!",
            &["E `BOOL`", "E `foo_t`", "E `RESULT`"],
        ),
    ]);
}

#[test]
fn a_macro_in_front_of_a_prototype_is_read_as_empty() {
    let note = "N `MYLIB_API` is not defined, and is read as empty";
    check(&[
        ("MYLIB_API int f(void); MYLIB_API const char *g(int);", "f()4 g(4)8", &[note]),
        ("extern MYLIB_API size_t f(void); MYLIB_API extern int x;", "f()8", &[note]),
        (
            "MYLIB_API foo_t *f(void); MYLIB_API FOO *g(void); MYLIB_API foo_t h(void);",
            "f()8 g()8 h!",
            &[note, "E `foo_t`"],
        ),
        ("struct P { int x; }; MYLIB_API struct P f(struct P);", "f(4)4", &[note]),
        ("DEPRECATED(\"no\") MYLIB_API int f(void);", "f()4", &["N `DEPRECATED`", note]),
        ("DEPRECATED_FOR(g) int f(int g);", "f(4)4", &["N `DEPRECATED_FOR`"]),
        (
            "__init int f(void); local long g(void) { return 0; }",
            "f()4 g()8",
            &["N `__init`", "N `local`"],
        ),
        ("MYLIB_API\nvoid\nf(int);\nMYLIB_API void (*g(void))(int);", "f(4)0 g()8", &[note]),
        (
            "int f(const char *, ...) PRINTF(1, 2) __THROW;",
            "f(8,..)4",
            &["N `PRINTF`", "N `__THROW`"],
        ),
        (
            "int f(_In_ int a, OUT foo_t *b, char *RESTRICT c);",
            "f(4,8,8)4",
            &["N `_In_`", "N `OUT`", "N `RESTRICT`"],
        ),
        (
            "G_BEGIN_DECLS\ntypedef struct { int x; } T;\nvoid f(T);\nG_END_DECLS",
            "f(4)0",
            &["N `G_BEGIN_DECLS`", "N `G_END_DECLS`"],
        ),
        (
            "DECLARE_LIST(int, ints);\nvoid f(int);",
            "f(4)0",
            &["W whatever it declares is left out"],
        ),
    ]);
}

#[test]
fn well_known_words_are_understood() {
    check(&[
        (
            "int WINAPI f(int); typedef long (CALLBACK *cb)(char); void *APIENTRY g(void (WINAPI *)(int));",
            "f(4)4 cb(1)8 g(8)8",
            &[],
        ),
        (
            "int EFIAPI f(int); typedef int (EFIAPI *cb)(int); void g(cb);",
            "f(4)4 cb(4)4 g(8)0",
            &[],
        ),
        (
            "struct A { char c; int i; } __packed; struct B { char c; } __aligned(8); void f(struct A, struct B);",
            "f(5,8)0",
            &[],
        ),
        ("typedef struct __packed { char c; int i __aligned(2); } T; void f(T);", "f(6)0", &[]),
        ("__packed struct A { char c; int i; };", "struct A!", &["E compilers disagree"]),
        ("#define WINAPI __attribute__((regcall))\nint WINAPI f(int);", "f!", &["E `regcall`"]),
        ("typedef int CALLBACK; void f(CALLBACK c);", "f(4)0", &[]),
    ]);
}

#[test]
fn other_stray_words_are_errors_that_show_the_define() {
    let (call, packed) =
        (&["E `#define MYCALL`"][..], &["E `#define PACKED __attribute__((packed))`"][..]);
    let aligned = &["E `#define ALIGN(...) __attribute__((aligned(__VA_ARGS__)))`"][..];
    check(&[
        (
            "int MYCALL f(int); int g(int); char *MYCALL h(void); size_t MYCALL k(void);",
            "f! g(4)4 h! k!",
            call,
        ),
        ("int MYCALL *f(int); void MYCALL GET_X(void);", "f! GET_X!", call),
        ("foo_t *MYCALL f(int);", "f!", call),
        ("int f(int) MYCALL;", "f!", call),
        ("int fastcall f(int);", "f!", &["E `#define fastcall`"]),
        ("int REGPARM(2) f(int);", "f!", &["E `#define REGPARM(...)`"]),
        (
            "typedef int (MYCALL *cb)(int); void f(cb); typedef int MYCALL fn(int);",
            "cb! f(8)0 fn!",
            call,
        ),
        ("struct S { int (MYCALL *cb)(int); }; void f(struct S);", "S.cb! f(8)0", call),
        (
            "struct H { char c; int i; } PACKED; void f(struct H), g(struct H *);",
            "f! g(8)0",
            packed,
        ),
        ("struct PACKED H { char c; int i; }; void f(struct H);", "f!", packed),
        ("PACKED struct H { char c; int i; }; void f(struct H);", "f!", packed),
        ("typedef struct { char c; int i; } PACKED T; void f(T);", "f!", packed),
        ("typedef struct { char c; int i; } PACKED HEADER; void f(HEADER);", "f!", packed),
        ("typedef struct PACKED { char c; int i; } T; void f(T);", "f!", packed),
        ("typedef PACKED struct { char c; int i; } T; void f(T);", "f!", packed),
        ("typedef struct { char c; int i; } hdr_t PACKED; void f(hdr_t);", "f!", packed),
        ("typedef struct { char c; int i; } HEADER PACKED; void f(HEADER);", "f!", packed),
        ("struct H { char c; int i PACKED; }; void f(struct H);", "f!", packed),
        ("struct O { struct { char c; int i; } PACKED; }; void f(struct O);", "f!", packed),
        ("enum E { A } PACKED; void f(enum E);", "f!", packed),
        ("struct H { char c; int i; } __my_packed; void f(struct H);", "f!", &["E `__my_packed`"]),
        ("struct H { char c; } ALIGN(8); void f(struct H);", "f!", aligned),
        ("struct ALIGN(8) H { char c; }; void f(struct H);", "f!", aligned),
        ("struct H { ALIGN(8) char c; }; void f(struct H);", "f!", aligned),
        ("struct H { char ALIGN(8) c[2]; }; void f(struct H);", "f!", aligned),
        ("typedef float T[4] ALIGN(16); struct H { T t; }; void f(struct H);", "f!", aligned),
        ("struct H { OBJECT_HEAD int x; }; void f(struct H);", "f!", &["E `OBJECT_HEAD`"]),
        (
            "struct H { OBJECT_HEAD; LIST_ENTRY(H) next; }; void f(struct H);",
            "f!",
            &["E `OBJECT_HEAD`"],
        ),
        ("struct H { int x;\n END_FIELDS\n}; void f(struct H);", "f!", &["E `END_FIELDS`"]),
        ("void f(unsigned LONG x);", "f!", &["E `LONG`"]),
        ("int f OF((int a));", "f!", &["E `OF`"]),
        (
            "struct H { int x; } one, *two; struct { int y; } three; typedef struct { int z; } BOX; void f(struct H, BOX);",
            "f(4,4)0",
            &[],
        ),
        ("struct O { struct { int x; } RGB; }; void f(struct O);", "f(4)0", &[]),
    ]);
}

#[test]
fn a_word_anywhere_on_a_definition_withholds_its_layout() {
    for (before, after, word) in [
        ("H", "PK", "PK"),
        ("H", "align(16)", "align"),
        ("H", "attribute((packed))", "attribute"),
        ("H", "attr(packed)", "attr"),
        ("H", "one PACKED", "PACKED"),
        ("H", "__attribute__((MY_PACKING))", "MY_PACKING"),
        ("H NOPAD", "", "NOPAD"),
    ] {
        let text = format!("struct {before} {{ char c; int i; }} {after}; void f(struct H);");
        check(&[(&text, "f!", &[&format!("E `#define {word}")])]);
    }
    check(&[
        ("typedef struct PACKED_ATTR { int i; } T; void f(T);", "f!", &["E `PACKED_ATTR`"]),
        ("typedef struct ALIGN_16 { int i; } T; void f(T);", "f!", &["E `ALIGN_16`"]),
        ("typedef struct { int i; } packed_attr HDR; void f(HDR);", "f!", &["E `packed_attr`"]),
        ("typedef struct { int i; } T __aligned(N);", "T!", &["E `N` is not defined"]),
        ("__PACKED_STRUCT H { int i; };", "", &["E `#define __PACKED_STRUCT"]),
        ("struct H { DECLARE_BITMAP(b, 64); };", "struct H!", &["E `#define DECLARE_BITMAP(...)"]),
        ("struct H { int FIELD(x); };", "struct H!", &["E `#define FIELD(...)"]),
        (
            "typedef struct PACKED_VERTEX { int i; } V_PACKED; enum TEXT_ALIGN { A }; void f(V_PACKED, enum TEXT_ALIGN);",
            "f(4,4)0",
            &[],
        ),
    ]);
}

#[test]
fn packing_that_is_turned_on_by_a_macro_lasts_until_it_is_turned_off() {
    let between = |on: &str, off: &str| {
        let (body, uses) = ("{ char c; int i; }", "void f(struct A), g(struct B);");
        format!(
            "{on}\nvoid e(void); struct A {body};\n{off}\nvoid h(void); struct B {body}; {uses}"
        )
    };
    let withheld = "e()0 h()0 f! g(8)0";
    check(&[
        (
            &between("PACK_PUSH", "PACK_POP"),
            withheld,
            &["N `PACK_PUSH`", "N `PACK_POP`", "E `#define PACK_PUSH _Pragma"],
        ),
        (
            &between("PRAGMA_PACK(1);", "PRAGMA_PACK();"),
            withheld,
            &["W `PRAGMA_PACK`", "E `PRAGMA_PACK`"],
        ),
        (
            &between("#pragma pack(push, MY_ALIGN)", "#pragma pack(pop)"),
            withheld,
            &["E `#define MY_ALIGN"],
        ),
        (&between("#include <PshPack1.h>", "#include <PopPack.h>"), "e()0 h()0 f(5)0 g(8)0", &[]),
        (&between("MSGPACK_START_API", ""), "e()0 h()0 f(8)0 g(8)0", &["N `MSGPACK_START_API`"]),
    ]);
}

#[test]
fn words_among_parameters_never_move_a_register() {
    check(&[
        ("void f(int UNUSED(x), float UNUSED(y), char z UNUSED);", "f(4,4,1)0", &["N `UNUSED`"]),
        ("void f(float Py_UNUSED(x), int callback(foo_t));", "f(4,8)0", &["N `Py_UNUSED`"]),
        ("void f(float NAMED(x));", "f!", &["E `NAMED`"]),
        (
            "void f(IN UINTN n OPTIONAL);",
            "f!",
            &["N `IN`", "N `OPTIONAL`", "E unknown type `UINTN`"],
        ),
        ("void f(unsigned INT64), g(int N, long LONGITUDE);", "f! g(4,8)0", &["E `INT64`"]),
        ("void f(pTHX_ SV *sv), g(pTHX_ int n);", "f! g!", &["E `pTHX_`"]),
        ("void f(void *p TSRMLS_DC), g(ARGS *a, ARGS b[]);", "f! g(8,8)0", &["E `TSRMLS_DC`"]),
        ("void f(vector float v);", "f!", &["E `vector`"]),
        ("MS_ABI int f(int);", "f!", &["E `MS_ABI`"]),
        ("RESULT MYCALL *f(int);", "f!", &["E `MYCALL`"]),
        ("int PREFIX(f)(int);", "PREFIX!", &["E `#define PREFIX(...)`"]),
        (
            "int f(Vec3) { } int g(vec_t) { } int h(n) { }",
            "f! g! h(4)4",
            &["E `Vec3`", "E `vec_t`"],
        ),
    ]);
}

#[test]
fn text_that_is_missing_from_within_a_definition_withholds_it() {
    let missing = &["W cannot find", "E depends on \"x.inc\""][..];
    check(&[
        (
            "struct S { int a;\n#include \"x.inc\"\n}; void f(struct S), g(struct S *);",
            "f! g(8)0",
            missing,
        ),
        ("enum {\n#include \"x.inc\"\nLAST }; struct S { char c[LAST]; };", "struct S!", missing),
        ("void f(int a\n#include \"x.inc\"\n);", "f!", missing),
        ("void f(void) {\n#include \"x.inc\"\n} int g(int);", "f()0 g(4)4", &["W cannot find"]),
        (
            "struct S { int a;\n#else\nlong a; }; void f(struct S);",
            "f!",
            &["E no `#if`", "E depends on the condition"],
        ),
    ]);
}
