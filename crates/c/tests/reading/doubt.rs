//! `#if` on a macro that a missing header might have defined.

use eightbyte_c::{MacroOption, Options};

use crate::{Case, check, check_with};

const MISSING: &str = "#include \"config.h\"\n";
const WIDE: &[&str] = &["E settle it: -DWIDE or -UWIDE"];
const REAL: &str = "#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\nvoid f(real); void g(real *);";

fn after_missing(cases: &[Case]) {
    check_with(MISSING, &Options::default(), &[], cases);
}

#[test]
fn options_and_earlier_position_settle_it() {
    let with = |option| Options { macros: vec![option], ..Options::default() };
    check_with(
        MISSING,
        &with(MacroOption::Define("WIDE".into())),
        &[],
        &[(REAL, "f(8)0 g(8)0", &[])],
    );
    check_with(
        MISSING,
        &with(MacroOption::Undefine("WIDE".into())),
        &[],
        &[(REAL, "f(4)0 g(8)0", &[])],
    );
    check(&[
        (REAL, "f(4)0 g(8)0", &[]),
        (&format!("{REAL}\n{MISSING}"), "f(4)0 g(8)0", &["W cannot find \"config.h\""]),
    ]);
}

#[test]
fn what_the_condition_chooses_is_unanswerable() {
    after_missing(&[
        (REAL, "f! g(8)0", WIDE),
        (
            "#ifndef WIDE\n#define WIDE\n#endif\nstruct S { int a; } WIDE; void f(struct S);",
            "f!",
            WIDE,
        ),
        ("#ifndef WIDE\n#define WIDE\ntypedef float real;\n#endif\nvoid f(real);", "f!", WIDE),
        (
            "#ifndef WIDE\n#define WIDE\n#endif\nstruct S { int a; WIDE }; void f(struct S); WIDE void WIDE g(int);",
            "f! g(4)0",
            WIDE,
        ),
        (
            "#ifndef PACKED\n#define PACKED\n#endif\nstruct S { int a; } PACKED; void f(struct S);",
            "f!",
            &["E -DPACKED"],
        ),
        (
            "#if WIDE > 1\n#define R double\n#else\n#define R float\n#endif\nvoid f(R); R *g(R *);",
            "f! g(8)8",
            WIDE,
        ),
        (
            "#ifndef WIDE\n#define WIDE 4\n#endif\nstruct S { char a[WIDE]; }; void f(struct S), g(char a[WIDE]);",
            "f! g(8)0",
            WIDE,
        ),
        (
            "#ifdef WIDE\n#define R double\n#endif\n#ifndef R\n#define R float\n#endif\nvoid f(R);",
            "f!",
            WIDE,
        ),
        (
            "#ifdef WIDE\n#define BITS 64\n#endif\n#if BITS == 64\ntypedef long T;\n#else\ntypedef int T;\n#endif\nvoid f(T);",
            "f!",
            WIDE,
        ),
        (
            "struct S { int a;\n#ifdef WIDE\nint *b;\n#endif\n}; void f(struct S), g(struct S *);",
            "f! g(8)0",
            WIDE,
        ),
        ("struct S {\n#ifndef WIDE\nint *b;\n#endif\nint *a; }; void f(struct S);", "f!", WIDE),
        (
            "struct S { char c; int i; }\n#ifdef WIDE\n__attribute__((packed))\n#endif\n; void f(struct S);",
            "f!",
            WIDE,
        ),
        (
            "#ifdef WIDE\n#define P __attribute__((packed))\n#else\n#define P\n#endif\nstruct S { int i; } P; void f(struct S);",
            "f!",
            WIDE,
        ),
        (
            "#ifdef WIDE\n#define CC __attribute__((ms_abi))\n#else\n#define CC\n#endif\nCC void *f(int); void g(int);",
            "f! g(4)0",
            WIDE,
        ),
        ("void f(int a\n#ifdef WIDE\n, int b\n#endif\n); void g(int);", "f! g(4)0", WIDE),
        ("#ifdef WIDE\nunsigned\n#endif\nchar f(void);", "f!", WIDE),
        (
            "#ifdef WIDE\nvoid f(double);\n#else\nvoid f(float); void g(int);\n#endif",
            "f! g(4)0",
            WIDE,
        ),
        (
            "#ifdef WIDE\n#pragma pack(push, 1)\n#endif\nstruct S { int i; };\n#ifdef WIDE\n#pragma pack(pop)\n#endif\nstruct T { int i; }; void f(struct S), g(struct T);",
            "f! g(4)0",
            WIDE,
        ),
        (
            "#pragma pack(push, WIDE)\nstruct S { int i; };\n#pragma pack(pop)\nstruct T { int i; }; void f(struct S), g(struct T);",
            "f! g(4)0",
            WIDE,
        ),
        (
            "enum { A,\n#ifdef WIDE\nB,\n#endif\nCOUNT }; struct S { char a[COUNT]; }; void f(struct S);",
            "f!",
            WIDE,
        ),
        ("#if WIDE(2, 0)\ntypedef long T;\n#else\ntypedef int T;\n#endif\nvoid f(T);", "f!", WIDE),
        (
            "#ifdef WIDE\n#define R double\n#else\n#define R float\n#endif\n#define DECLARE(T, n) void *n(T)\nDECLARE(R, f); DECLARE(int, g);",
            "f! g(4)8",
            WIDE,
        ),
        (
            "#ifdef WIDE\n#define N 64\n#else\n#define N 32\n#endif\n#define J(a, b, c) a ## b ## c\n#define T(n) J(int, n, _t)\nvoid f(T(N));",
            "f!",
            WIDE,
        ),
        (
            "#if defined(__linux__) && defined(WIDE)\ntypedef long T;\n#elif 1\ntypedef int T;\n#endif\ntypedef T (*cb)(void); void f(cb);",
            "cb! f(8)0",
            WIDE,
        ),
        (
            "struct S { int i; } __attribute__((WIDE)); void f(struct S);",
            "f!",
            &["E `WIDE` is not defined"],
        ),
    ]);
}

#[test]
fn what_cannot_matter_is_left_alone() {
    let typedef = "typedef int T; void f(T);\n#endif";
    after_missing(&[
        (&format!("#ifndef LIB_H\n#define LIB_H 1\n{typedef}"), "f(4)0", &[]),
        (&format!("#if !defined(LibIncluded)\n#define LibIncluded\n{typedef}"), "f(4)0", &[]),
        (&format!("#ifndef __cplusplus\n{typedef}"), "f(4)0", &[]),
        (
            &format!("#if defined(_WIN32) || _MSC_VER >= 1900 || __APPLE__\n#else\n{typedef}"),
            "f(4)0",
            &[],
        ),
        (&format!("#if defined(SHARED) && defined(_WIN32)\n#else\n{typedef}"), "f(4)0", &[]),
        (&format!("#if defined(FORCE) || defined(__x86_64__)\n{typedef}"), "f(4)0", &[]),
        (&format!("#undef WIDE\n#ifndef WIDE\n{typedef}"), "f(4)0", &[]),
        (
            "#ifdef SHARED\n#define API __attribute__((visibility(\"default\")))\n#else\n#define API extern\n#endif\nAPI int f(int);",
            "f(4)4",
            &[],
        ),
        (
            "#ifndef API\n#define API(t) __declspec(dllimport) t __cdecl\n#endif\nAPI(int) f(int);",
            "f(4)4",
            &[],
        ),
        ("#ifdef SHARED\n__declspec(dllexport)\n#endif\nint f(int);", "f(4)4", &[]),
        (
            "#ifdef DEBUG\nvoid dump(void);\n#endif\n#ifndef NO_IO\nint f(int);\n#endif\nstruct S { int i; }; void g(struct S);",
            "f(4)4 g(4)0",
            &[],
        ),
        (
            "static int f(int a) {\n#ifdef DEBUG\nlog(a);\n#endif\nreturn a; }\nint g(int);",
            "f(4)4 g(4)4",
            &[],
        ),
        (
            "#ifndef NO_STDINT\n#include <stdint.h>\n#endif\nstruct S { char a[INT8_MAX]; }; void f(uint8_t, struct S);",
            "f(1,127)0",
            &[],
        ),
        (
            "#ifndef PLATFORM\n#error choose one\n#endif\nint f(int);",
            "f(4)4",
            &["W #error choose one"],
        ),
    ]);
}

#[test]
fn a_missing_packing_header_spoils_what_it_brackets() {
    let text = "#include \"pack_begin.h\"\nstruct S { int a; };\n#include \"pack_end.h\"\nstruct T { int a; }; void f(struct S), g(struct T);";
    check(&[(
        text,
        "f! g(4)0",
        &["W pack_begin.h", "W pack_end.h", "E may change how records are packed"],
    )]);
}

#[test]
fn a_guard_that_opens_its_file_needs_no_telling_name() {
    let files = [("src/a.h", "#ifndef Once\n#define Once\ntypedef int T;\n#endif")];
    check_with(
        MISSING,
        &Options::default(),
        &files,
        &[("#include \"a.h\"\nvoid f(T);", "f(4)0", &[])],
    );
}

#[test]
fn the_built_in_headers_admit_what_they_lack() {
    let text = "#include <sys/socket.h>\nstruct S { int a;\n#ifdef SO_MARK\nint mark;\n#endif\n}; void f(struct S);";
    check(&[(text, "f!", &["E only part of the C library"])]);
}

#[test]
fn a_limit_that_is_compared_with_no_include_is_not_taken_for_zero() {
    let choice =
        "#if UINTPTR_MAX > 0xffffffff\ntypedef long T;\n#else\ntypedef int T;\n#endif\nvoid f(T);";
    crate::check(&[
        (choice, "f!", &["E <stdint.h> would define it"]),
        (&format!("#include <stdint.h>\n{choice}"), "f(8)0", &[]),
        ("#ifndef SIZE_MAX\ntypedef int T;\n#endif\nvoid f(T);", "f(4)0", &[]),
    ]);
}
