//! Which symbols are hidden, thread-local or a DLL's, with clang's IR as the judge.

use eightbyte_conformance::tools::Scratch;
use eightbyte_engine::diff::diff;
use eightbyte_report::diff::{DiffRequest, Status};
use eightbyte_report::{Language, Request};

const PRELUDE: &str = r#"
#ifdef MARKED
#define HIDDEN __attribute__((visibility("hidden")))
#define INTERNAL __attribute__((visibility("internal")))
#define PROTECTED __attribute__((visibility("protected")))
#define PRAGMA(text) _Pragma(#text)
#define MARK(...) __VA_ARGS__
#else
#define HIDDEN
#define INTERNAL
#define PROTECTED
#define PRAGMA(text)
#define MARK(...)
#endif
#define VISIBLE __attribute__((visibility("default")))
#define PUSH(word) PRAGMA(GCC visibility push(word))
#define POP PRAGMA(GCC visibility pop)
"#;

/// Each function and variable is named `q`, two digits and `_`, so that its symbol shows it.
const C: &str = r#"
HIDDEN void q00_(void); void q01_(void) INTERNAL; PROTECTED void q02_(void); void q03_(void);
void *HIDDEN q04_(void), q05_(void);
HIDDEN void q06_(void); void q06_(void);
void q07_(void); VISIBLE void q08_(void); extern int q09_;
PUSH(hidden)
void q07_(void); void q08_(void); void q10_(void); VISIBLE void q11_(void); extern int q09_, q12_;
PUSH(default)
void q13_(void);
POP
void q14_(void);
POP
void q15_(void);
extern MARK(__thread) int q16_; extern MARK(_Thread_local) int q17_; extern int q18_ HIDDEN, q19_;
PRAGMA(clang attribute push(HIDDEN, apply_to = function))
void q20_(void);
PRAGMA(clang attribute pop)
"#;

const CXX: &str = r#"
namespace a HIDDEN { void q00_(); namespace b { void q01_(); } struct S { static void q02_(); }; VISIBLE void q03_(); }
namespace a { void q04_(); struct T { static void q05_(); }; }
struct HIDDEN S { static void q06_(); VISIBLE static void q07_(); static int q08_; struct I { static void q09_(); }; friend void q10_(); };
void q10_(); extern S q11_, *q12_[2]; extern "C" S q13_; void q14_(S *);
PUSH(hidden)
namespace c VISIBLE { void q15_(); PUSH(hidden) void q16_(); POP }
struct Later; struct VISIBLE U { static void q17_(); struct J { static void q18_(); }; };
extern "C" { void q19_(); }
POP
struct Later { static void q20_(); };
struct W { PUSH(hidden) static void q21_(); POP static MARK(thread_local) int q22_; };
MARK([[gnu::visibility("hidden")]]) void q23_();
"#;
const CXX_NAMES: &str = "a::q00_ a::b::q01_ a::S::q02_ a::q03_ a::q04_ a::T::q05_ S::q06_ S::q07_ S::q08_ \
    S::I::q09_ q10_ q11_ q12_ q13_ q14_ c::q15_ c::q16_ U::q17_ U::J::q18_ \
    q19_ Later::q20_ W::q21_ W::q22_ q23_";

/// The marked version is the new one. `uses` names what clang is to declare.
fn compare(language: Language, declarations: &str, uses: &[String]) {
    let source = [PRELUDE, declarations].concat();
    let uses: String = uses.iter().map(|name| format!("keep((void *)&{name});")).collect();
    let (scratch, file) =
        (Scratch::default(), if language == Language::C { "a.c" } else { "a.cc" });
    scratch.write(file, format!("{source}\nvoid keep(void *); void use(void) {{ {uses} }}"));
    let ir = scratch.run("clang-22", &["-DMARKED", "-w", "-S", "-emit-llvm", "-o", "-", file]);
    let [old, new] = ["-UMARKED", "-DMARKED"].map(|option| Request {
        source: source.clone(),
        language: Some(language),
        options: vec![option.to_owned()],
        ..Request::default()
    });
    let found = diff(DiffRequest { old, new, targets: Vec::new() }).remove(0);
    let named: Vec<_> = found.functions.iter().filter(|own| own.name.ends_with('_')).collect();
    assert_eq!(named.len(), uses.matches(';').count());
    for change in named {
        let name = &change.name[change.name.len() - 4..];
        let mut lines = ir.lines().filter(|line| line.starts_with(['@', 'd']));
        let line = lines.find(|line| line.contains(name)).expect("clang declares it");
        let is_marked = line.contains(" hidden ") || line.contains(" thread_local ");
        assert_eq!(change.status == Status::Breaking, is_marked, "{line}");
    }
}

#[test]
fn c_symbols_break_where_clang_hides_them_or_makes_them_thread_local() {
    compare(Language::C, C, &Vec::from_iter((0..=20).map(|number| format!("q{number:02}_"))));
}

#[test]
fn cxx_symbols_take_their_visibility_from_classes_and_namespaces_as_in_clang() {
    compare(Language::Cxx, CXX, &Vec::from_iter(CXX_NAMES.split(' ').map(str::to_owned)));
}
