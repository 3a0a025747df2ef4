//! What `diff` makes of small edits.

mod symbols;
mod templates;

use eightbyte_engine::diff::{diff, split_hunk};
use eightbyte_report::diff::Verdict::{Breaking, Compatible, Unchanged, Undecided};
use eightbyte_report::diff::{Change, Diff, DiffRequest, Status, Verdict};
use eightbyte_report::{File, Request};

const X86_64: &str = "x86_64-unknown-linux-gnu";

fn request(source: &str) -> Request {
    Request { source: source.to_owned(), ..Request::default() }
}

fn compare(target: &str, old: &str, new: &str) -> Diff {
    diff(DiffRequest { old: request(old), new: request(new), targets: vec![target.to_owned()] })
        .remove(0)
}

/// `«old¦new»` marks an edit.
fn edited(target: &str, text: &str) -> Diff {
    let version =
        |half: usize| {
            let parts = text.split(['«', '»']).enumerate();
            parts
                .map(|(at, part)| {
                    if at % 2 == 0 { part } else { part.split('¦').nth(half).expect("two halves") }
                })
                .collect::<String>()
        };
    compare(target, &version(0), &version(1))
}

/// The status, what moved, and each cause with its edit.
fn story(change: &Change) -> String {
    let causes = change.causes.iter().map(|cause| {
        let lines =
            cause.edit.iter().map(|line| format!(" [{}{}]", line.version.sign(), line.text));
        cause.text.clone() + &lines.collect::<String>()
    });
    let parts = [change.status.name().to_owned(), change.moved.clone()].into_iter().chain(causes);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" / ")
}

#[track_caller]
fn assert_all(target: &str, verdict: Verdict, cases: &[&str]) {
    let wrong: Vec<_> = (cases.iter().map(|case| (case, edited(target, case))))
        .filter(|(_, found)| found.verdict != verdict)
        .map(|(case, found)| {
            format!(
                "{case}\n  {:?} {:?} {:?}",
                found.verdict,
                found.changes().map(story).collect::<Vec<_>>(),
                found.new_diagnostics
            )
        })
        .collect();
    assert!(wrong.is_empty(), "not {verdict:?}:\n{}", wrong.join("\n"));
}

#[test]
fn changes_of_layout_or_place_are_breaking() {
    assert_all(
        X86_64,
        Breaking,
        &[
            "struct S { int a; «int¦float» b; }; void f(struct S s);",
            "struct S { «int a, b¦int b, a»; }; void f(struct S s);",
            "struct S { «int a, b¦int b, a»; }; void f(struct S *s);",
            "struct S { char a; «¦char b;» int c; }; void f(struct S *s);",
            "struct S { «long¦void *» a; }; void f(struct S s);",
            "struct S { «char¦_Bool» a; }; void f(struct S s);",
            "struct S { int a : «3¦4»; }; void f(struct S *s);",
            "struct S { int a «¦: 32»; }; void f(struct S *s);",
            "struct S { «¦int : 1;» int a : 3; }; void f(struct S *s);",
            "struct S { int a; } «¦__attribute__((aligned(2), packed))»; void f(struct S *s);",
            "struct S { int a[«2¦3»]; long b[0]; } __attribute__((aligned(16))); void f(struct S *s);",
            "struct S { int n; «int¦float» a[]; }; void f(struct S *s);",
            "«struct¦union» S { int a, b; }; typedef «struct¦union» S T; void f(T *s);",
            "struct A; struct B { struct A *a; }; struct A { struct B *b; «int¦long» x; }; void f(struct B **b);",
            "struct S { «int¦long» x; }; struct S *(*f(void))(void);",
            "struct S { void (*call)(«int¦float»); }; void f(struct S *s);",
            "void f(void (*call)(void (*inner)(«signed¦unsigned» char)));",
            "void f(void («¦__attribute__((ms_abi))» *call)(int));",
            "void f(int (*call)(int«¦, ...»));",
            "«¦__attribute__((ms_abi))» void f(void);",
            "void f(int a«¦, ...»);",
            "void f(int a«¦, int b»);",
            "void f(«int w, int h¦int h, int w»);",
            "void f(«short¦unsigned short» a);",
            "«void¦int» f(void);",
            "«signed¦unsigned» char f(void);",
            "void f(«int¦long» *a);",
            "void f(int (*a)[«2¦3»]);",
            "enum E { A «¦, B = 1ll << 40» }; void f(enum E *e);",
            "enum E { «A, B¦B, A» }; void f(enum E e);",
            "typedef enum { A, «¦X,» B } E; struct S { E e; }; void f(struct S *s);",
            "enum { FLAG = «1¦2» }; void f(int flags);",
            "enum E; void f(enum E *e); enum E { A = «1¦2» };",
            "typedef int T «¦__attribute__((aligned(8)))»; void f(T *p);",
            "typedef struct { int a; } T «¦__attribute__((aligned(8)))»;",
            "struct A; struct B; void f(struct «A¦B» *handle);",
            "#include <time.h>\nvoid f(struct «tm¦timespec» *when);",
            "void f(void); «void g(void);¦»",
            "«¦static» int f(void) { return 0; }",
            "«int f(void) { return 0; }¦»",
            "void f(void) «¦__asm__(\"f_v2\")»;",
            "void «f¦g»(void);",
            "extern «int¦long» x;",
            "«extern int x;¦» void f(void);",
            "struct Unused { «int¦long» a; };",
            "struct S { «int¦long» a; }; static inline void f(struct S *s) {}",
            "void f(mystery m); void g(«int¦double» x);",
        ],
    );
    assert_all(
        "i686-pc-windows-msvc",
        Breaking,
        &["void «¦__stdcall» f(int a);", "void f(void («¦__stdcall» *call)(int));"],
    );
    assert_all("riscv64-unknown-linux-gnu", Breaking, &["void f(«char¦signed char» a);"]);
}

#[test]
fn names_and_spellings_are_compatible() {
    assert_all(
        X86_64,
        Compatible,
        &[
            "typedef int T; void f(«int¦T» a);",
            "void f(int «a¦b»);",
            "void f(«¦const» char *s);",
            "void f(«long¦long long» a);",
            "void f(«int¦unsigned» a);",
            "void f(«char¦void» *p);",
            "void f(«¦void»);",
            "void «f(void)¦g(void) __asm__(\"f\")»;",
            "struct «A¦B» { int x; }; void f(struct «A¦B» s);",
            "struct «A¦B»; void f(struct «A¦B» *s);",
            "struct S { int «a, b¦x, y»; }; void f(struct S s);",
            "union U { «int a; float b¦float y; int x»; }; void f(union U *u);",
            "struct S «¦{ int a; }»; void f(struct S *s);",
            "struct S { int n; char a[«0¦»]; }; void f(struct S *s);",
            "enum E { A «¦, B» }; void f(enum E e);",
            "enum E { A }; void f(«int¦enum E» e);",
            "typedef void (*«one¦other»)(int); void f(«one¦other» call);",
            "void f(void); «¦void g(void);»",
            "void f(void); struct «A¦B» { int x; };",
            "void f(void); «static inline int g(void) { return 0; }¦»",
            "static inline void g(«int¦double» x) {}",
            "struct S { «int¦long» a; }; «¦struct Old { int a; };» void f(struct «S¦Old» *s); «¦void g(struct S *s);»",
        ],
    );
    assert_all(
        "x86_64-pc-windows-msvc",
        Compatible,
        &["void f(«int¦long» a, «double¦long double» b);"],
    );
}

#[test]
fn order_comments_and_line_ends_change_nothing() {
    assert_all(
        X86_64,
        Unchanged,
        &[
            "«void f(int); void g(float);¦void g(float); void f(int);»",
            "«¦\u{feff}»struct S {«\n¦\r\n» int a; «¦/* first */» };«\n¦\r\n»void f(struct S s);",
            "union U { «int a; float b¦float b; int a»; }; void f(union U u);",
            "struct S { «int a;¦struct { int a; };» }; void f(struct S s);",
            "struct L { struct L *next; }; void f(struct L *l, FILE *file, undeclared_t *p);",
            "void «¦__stdcall» f(int a);",
        ],
    );
}

#[test]
fn what_was_not_read_is_never_compatible() {
    assert_all(
        X86_64,
        Undecided,
        &[
            "#include \"missing.h\"\nvoid f(int a);",
            "#include \"missing.h\"\nvoid f(struct S *s);",
            "void f(int a); «void g(void);¦\n#include \"moved.h\"\n»",
            "void f(mystery m);",
            "void f(int a); void g(int «a);¦a»",
            "struct S { mystery m; }; void f(struct S *s);",
            "typedef int Row[UNDEFINED]; void f(Row *row);",
            "void f(«one_t¦other_t» *p);",
            "struct S «{ int a; }¦»; void f(struct S *s);",
            "void f(void (__attribute__((vectorcall)) *call)(«int¦long»));",
            "DECLARE_LIST(«int¦long»);\nvoid f(void);",
            "«void f(int);¦declare void @f(i32)»",
        ],
    );
    assert_eq!(compare("no-such-target", "void f(int);", "void f(int);").verdict, Undecided);
}

#[test]
fn cxx_classes_break_by_their_special_members_bases_and_tables() {
    assert_all(
        X86_64,
        Breaking,
        &[
            "struct V { float x, y; «¦~V() {}» };",
            "struct V { float x, y; «¦V(const V &);» }; V f();",
            "struct V { float x; «¦~V();» }; struct W { V v; }; void f(void (*call)(W));",
            "struct V { long x; «¦virtual void m();» }; void f(V &v);",
            "struct V { «virtual void a(); virtual void b();¦virtual void b(); virtual void a();» }; void f(V *v);",
            "struct A { int a; }; struct B { int b; }; struct C : «A, B¦B, A» {}; void f(C *c);",
            "struct A { int a; }; struct C : «¦virtual» A { virtual void m(); }; void f(C *c);",
            "namespace n { void f(«long¦long long»); }",
            "struct «A¦B» { int x; }; namespace n { void f(«A¦B» *); }",
            "class C { public: void m() «¦const»; };",
            "struct I { virtual «void¦int» m() = 0; };",
            "struct A { virtual void a(); }; struct B { virtual void b(); }; struct C : A, B { «¦void b();» virtual void c(); };",
            "struct I { virtual void m(«int¦long») = 0; };",
            "#include <vector>\nstruct S { «int¦long» a; }; void f(const std::vector<S> &all);",
            "namespace a { struct S { int x; }; } namespace b { struct S { «int¦long» x; }; }",
            "template <class T> struct B { T a; «¦T b;» }; typedef B<int> Ints;",
            "enum class E { «A, B¦B, A» }; enum class F { A, B };",
            "namespace n {} «¦extern \"C\"» void f(int);",
        ],
    );
    assert_all(
        X86_64,
        Compatible,
        &[
            "struct V { float x, y; «¦~V() {}» }; void f(const V &v);",
            "struct E {}; struct V «¦: E» { int x; }; void f(V v);",
            "class C { public: int x; «int get() { return x; }¦» }; void f(C *c);",
            "namespace n { void f(int); «¦void f(double);» }",
            "namespace n { using T = int; void f(«int¦T»); }",
            "using T = int; struct I { virtual void m(«int¦T») = 0; }; void f(I *i);",
            "namespace n { inline void f(«int¦double») {} }",
            "struct A { virtual void a(); }; struct C : A { «¦void a();» virtual void c(); };",
            "#include <map>\n#include <string>\nvoid f(const std::map<int, int> &«a¦b», std::string s);",
        ],
    );
    assert_all(X86_64, Unchanged, &["struct V { float x, y; «¦~V() = default;» }; void f(V v);"]);
}

#[test]
fn a_destructor_breaks_on_every_target_that_passes_the_class_otherwise() {
    let case = "struct V { float x, y; «¦~V() {}» }; float f(struct V v);";
    for target in
        ["wasm32-unknown-unknown", "aarch64-linux-gnu", "i686-pc-windows-msvc", "s390x-linux-gnu"]
    {
        assert_all(target, Breaking, &[case]);
    }
}

#[test]
fn overloads_are_told_apart_with_no_mangled_names() {
    let msvc = "x86_64-pc-windows-msvc";
    assert_all(
        msvc,
        Unchanged,
        &["namespace n { «void f(int); void f(double);¦void f(double); void f(int);» }"],
    );
    assert_all(
        msvc,
        Compatible,
        &["namespace n { using T = int; void f(«int¦T»); «¦void f(double);» }"],
    );
    assert_all(
        msvc,
        Breaking,
        &["namespace n { void f(«int¦long»); }", "class C { public: void m() «¦const»; };"],
    );
}

#[test]
fn modules_are_compared_as_interfaces() {
    assert_all(
        X86_64,
        Breaking,
        &[
            "%S = type { i32, «i32¦float» }\ndeclare void @f(%S)",
            "declare void @f(i8 «signext¦zeroext»)",
            "declare void @f(ptr «¦sret(i128)»)",
            "declare void @f(ptr byval({ i64, i64, «i64¦double» }))",
            "declare «¦fastcc» void @f(i32)",
            "declare fastcc void @f(«i32¦float»)",
            "define «¦internal» void @f() {\n  ret void\n}",
            "declare void @f()\n«declare void @g()¦»",
            "%S = type { «i32¦i64» }\ndeclare void @f(%S*)",
        ],
    );
    assert_all(
        X86_64,
        Compatible,
        &[
            "«%A¦%B» = type { i32 }\ndeclare void @f(«%A¦%B»)",
            "«declare void @g()¦»\ndefine void @f() {\n  «call void @g()¦»\n  ret void\n}",
        ],
    );
    assert_all(
        X86_64,
        Unchanged,
        &[
            "declare fastcc void @f(i32 «¦noundef»)",
            "«@f = alias void (), ptr @g\ndefine void @g¦@g = alias void (), ptr @f\ndefine void @f»() {\n  ret void\n}",
            "define internal void @g(«i32¦i64» %x) {\n  ret void\n}\ndeclare void @f()",
        ],
    );
    assert_all(X86_64, Undecided, &["%S = type { «i32¦i64» }\ndeclare void @f(ptr)"]);
}

#[test]
fn each_break_has_its_moves_and_its_edit() {
    let cases = [
        "struct V {\n  float x, y;\n«¦  ~V() {}\n»};\nvoid f(struct V p, int n);",
        "struct V {\n  float x;\n«¦  ~V();\n»};\nstruct W { V v; };\nW f(int n);",
        "struct In {\n  «int¦long» a;\n};\nstruct Out { struct In in; int b; };\nstruct Top { struct Out *out; };\nvoid f(struct Top *top);",
        "struct S {\n«  int x;\n  int y;¦  int y;\n  int x;»\n};\nvoid f(struct S s);",
        "typedef «float¦int» real;\nstruct S { real x; };\nvoid f(struct S s, int n);",
        "#define N «2¦3»\n#define M (N * 2)\nstruct S { int a[M]; };\nvoid f(struct S *s);",
        "«¦#pragma pack(1)\n»struct S { char c; int a; };\nvoid f(struct S s);",
        "typedef void (*call)(int a,\n  «int¦double» b);\nstruct S { call on; };\nvoid f(struct S *s);",
        "struct A { int a; };\nstruct B { float b; };\nvoid f(struct «A¦B» s);",
        "void f(«¦int first, »int n);",
        "void f(«signed¦unsigned» char c);",
        "enum E {\n  A,\n«¦  X,\n»  B\n};\nvoid f(enum E e);",
        "void g(void);\n«void f(void);¦»",
        "%S = type { i32, «i32¦float» }\ndeclare void @f(%S %s)",
        "enum E «¦: char »{ A, B };\nvoid f(enum E *);",
        "struct S {\n  enum «¦: char »{ A } e;\n};\nvoid f(struct S *s);",
        "typedef struct { union { float f; «long¦double» i; } u; } V;\nV f(V);",
        "struct S {\n  union {\n    «int¦long» i;\n  } u;\n};\nvoid f(struct S *s);",
        "#include <vector>\nstruct S {\n  int a;\n«¦  int b;\n»};\nvoid f(std::vector<S> &all);",
        "template <class T> struct Box {\n  T a;\n«¦  T b;\n»};\nvoid f(Box<int> &box);",
        "«¦#pragma GCC visibility push(hidden)\n»void f(void);",
        "extern «¦_Thread_local »int f;",
    ];
    let stories = cases.map(|case| {
        story(edited(X86_64, case).functions.iter().find(|own| own.name == "f").expect("`f`"))
    });
    insta::assert_snapshot!(stories.join("\n"));
}

#[test]
fn only_the_functions_that_reach_an_edit_break() {
    let found = edited(
        X86_64,
        "struct S { «int¦long» a; }; void f(struct S *s); void g(int); «void h(void);¦void k(void);»",
    );
    let statuses: Vec<_> =
        found.functions.iter().map(|own| (own.name.as_str(), own.status)).collect();
    let expected = [
        ("f", Status::Breaking),
        ("g", Status::Unchanged),
        ("k", Status::Added),
        ("h", Status::Removed),
    ];
    assert_eq!(statuses, expected);
    assert_eq!(found.summary, "Breaking change: 1 breaking, 1 removed, 1 added, 1 unchanged.");
}

#[test]
fn an_edit_in_an_included_file_is_found_there() {
    let version = |member: &str| Request {
        files: vec![File {
            name: "types.h".into(),
            text: format!("\nstruct S {{ {member} a; }};"),
        }],
        ..request("#include \"types.h\"\nvoid f(struct S s);")
    };
    let found =
        diff(DiffRequest { old: version("int"), new: version("float"), targets: Vec::new() });
    let line = &found[0].functions[0].causes[0].edit[1];
    assert_eq!(
        (line.file.as_str(), line.line, line.text.as_str()),
        ("types.h", 2, "struct S { float a; };")
    );
}

#[test]
fn a_hunk_gives_both_versions() {
    let body = " struct S {\n-  int a;\n+  float a;\n };\n void f(struct S s);\n";
    let patch = format!(
        "Subject: x\n- a list\n\ndiff --git a/api.h b/api.h\nindex 1..2\n--- a/api.h\n+++ b/api.h\n@@ -10,4 +20,4 @@\n{body}\\ No newline at end of file\ndiff --git a/NEWS b/NEWS\n--- a/NEWS\n+++ b/NEWS\n@@ -1 +1 @@\n-old\n+new\n"
    );
    for text in [
        body,
        &body.replace('\n', "\r\n"),
        &body.replace("\n ", "\n"),
        &format!("```diff\n{body}```\n"),
        &patch,
    ] {
        assert_eq!(compare(X86_64, "", text).functions[0].moved, "`s`: rdi → xmm0", "{text}");
    }
    let edit = compare(X86_64, &patch, "").functions.remove(0).causes.remove(0).edit;
    assert_eq!(
        edit.iter().map(|own| (own.file.as_str(), own.line)).collect::<Vec<_>>(),
        [("api.h", 11), ("api.h", 21)]
    );
    assert_eq!(split_hunk("void f(int);"), None);
    assert_eq!(
        compare(X86_64, "", "-declare void @f(i32)\n+declare void @f(float)").verdict,
        Breaking
    );
}

#[test]
fn a_hunk_that_hides_members_is_undecided() {
    let across = "@@ -1,2 +1,2 @@\n struct S {\n-  int a;\n+  int b;\n@@ -9,2 +9,2 @@\n };\n void f(struct S s);\n";
    for text in [
        across,
        "@@ -5,2 +5,2 @@ struct S {\n-  int a;\n+  int b;\n };\n",
        "-  int a;\n+  long a;\n",
        "-  A,\n+  B,\n",
        "   int a;\n+  int b;\n   int c;\n",
        "@@ -5 +5 @@ class C {\n-  void m(int);\n+  void m(long);\n",
    ] {
        assert_eq!(compare(X86_64, "", text).verdict, Undecided, "{text}");
    }
}

#[test]
fn long_chains_and_rings_of_types_end() {
    let chain = |last: &str| {
        let links: String = (0..5000)
            .map(|at| {
                format!(
                    "struct S{at} {{ struct S{} *next; }};\nvoid f{at}(struct S{at} *s);\n",
                    at + 1
                )
            })
            .collect();
        format!("{links}struct S5000 {{ struct S0 *first; {last} x; }};")
    };
    let found = compare(X86_64, &chain("int"), &chain("float"));
    assert_eq!(found.summary, "Breaking change: 5000 breaking.");

    let ring = |length: usize| {
        let links: String = (0..length)
            .map(|at| format!("struct S{at} {{ struct S{} *next; }};\n", (at + 1) % length))
            .collect();
        links + "void f(struct S0 *s);"
    };
    assert_eq!(compare(X86_64, &ring(3), &ring(4)).verdict, Compatible);
    assert_eq!(compare(X86_64, &ring(400), &ring(401)).verdict, Undecided);
}
