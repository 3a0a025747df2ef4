//! Input that is huge, deep or garbled gets a message: never a panic, a hang or a stack overflow.

use eightbyte_c::{Evidence, Options};

use crate::{assert_sound, cxx, summary, unit, unit_with};

/// WebAssembly has 1 MiB. Unoptimised code needs several times the stack of optimised code.
const STACK: usize = if cfg!(debug_assertions) { 2 << 20 } else { 512 << 10 };

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(test).expect("a thread");
    thread.join().expect("no panic");
}

#[test]
fn deep_nesting_is_refused() {
    on_small_stack(|| {
        for (before, open, middle, close, after) in [
            ("int ", "(", "x", ")", ";"),
            ("int ", "*", "x", "", ";"),
            ("int x", "", "", "[1]", ";"),
            ("void f(", "void (*)(", "int", ")", ");"),
            ("", "struct { ", "int x;", " } x;", ""),
            ("", "_Atomic(", "int", ")", " x;"),
            ("", "typeof(", "int", ")", " x;"),
            ("", "enum : ", "int", " {A}", ";"),
            ("char x[", "(", "1", ")", "];"),
            ("char x[", "- ", "1", "", "];"),
            ("char x[", "(int)", "1", "", "];"),
            ("char x[", "1 ? 1 : ", "1", "", "];"),
            ("char x[", "sizeof(char[", "1", "])", "];"),
            ("char x[", "sizeof(enum { A = ", "1", "})", "];"),
            ("char x[", "_Generic(1, int: ", "1", ")", "];"),
            ("int x ", "__attribute__((aligned(sizeof(int ", "", "))))", ";"),
            ("#if ", "(", "1", ")", "\n#endif"),
            ("#if ", "1 || 1 && 1 | 1 ^ 1 & 1 == 1 < 1 << 1 + 1 * (", "1", ")", "\n#endif"),
            ("#define M(a) a\n", "M(", "int x;", ")", ""),
            ("#define M(a) a\n", "__has_attribute(", "x", ")", ""),
        ] {
            let unit =
                unit(&[before, &open.repeat(2000), middle, &close.repeat(2000), after].concat());
            assert!(
                unit.diagnostics
                    .iter()
                    .any(|diagnostic| diagnostic.message.contains("more than 128 deep")),
                "{open}: {:?}",
                unit.diagnostics.first()
            );
        }
    });
}

#[test]
fn deep_or_endless_cxx_is_refused() {
    const BOX: &str = "template <class T> struct B { T t; }; template <int N> struct V {};";
    on_small_stack(|| {
        let nested = [
            ("", "namespace n { ", "", "}", ""),
            ("", "extern \"C\" ", "int x;", "", ""),
            ("namespace ", "n::", "n {}", "", ""),
            ("", "struct S { struct T { ", "int x;", " } x; } y;", ""),
            ("void f(", "B<", "int", ">", ");"),
            ("void f(", "B<void (*)(", "int", ")>", ");"),
            ("void f(", "V<sizeof(", "int", ")>", ");"),
            ("auto f() -> ", "auto (*)() -> ", "int", "", ";"),
            ("char x[", "static_cast<int>(", "1", ")", "];"),
            ("void f(", "decltype(B<", "int", ">())", ");"),
        ];
        let nested = nested.map(|(before, open, middle, close, after)| {
            [before, &open.repeat(2000), middle, &close.repeat(2000), after].concat()
        });
        let chain = |link: fn(usize) -> String| (1..=2000).map(link).collect::<String>();
        let endless = [
            "template <int N> struct R { R<N + 1> r; }; void f(R<0>);".into(),
            "template <class T> struct R : R<B<T>> {}; void f(R<int>);".into(),
            "template <class T> struct R { typedef typename R<T *>::U U; }; void f(R<int>::U);".into(),
            "template <class T> struct R { static const int n = R<T *>::n + R<B<T>>::n; }; void f(V<R<int>::n>);".into(),
            format!("struct C0 {{}}; {} void f(C2000);", chain(|n| format!("struct C{n} : C{} {{}};", n - 1))),
            chain(|n| format!("namespace n{n} {{}} using namespace n{n};")),
        ];
        for text in nested.iter().chain(&endless) {
            let unit = unit_with(&format!("{BOX} void first(int); {text}"), &cxx::options(), &[]);
            assert_sound(&unit);
            assert!(
                summary(&unit).starts_with("first(4)0") && !unit.diagnostics.is_empty(),
                "{}",
                &text[..40]
            );
        }
        let casts = ["void f(", &"decltype(int(".repeat(200), "int", &"()) + 1)".repeat(200), ");"];
        assert_eq!(summary(&unit_with(&casts.concat(), &cxx::options(), &[])), "f(4)0");
        let doubling = chain(|n| format!("typedef std::pair<T{0} *, T{0} *> T{n};", n - 1));
        let unit =
            unit_with(&format!("typedef int T0; {doubling} void f(T2000);"), &cxx::options(), &[]);
        assert_eq!(summary(&unit), "f(16)0");
    });
}

#[test]
fn long_chains_need_no_stack() {
    on_small_stack(|| {
        let chain = |first: &str, link: fn(usize) -> String, last: &str| {
            let unit =
                unit(&[first.to_owned(), (1..=5000).map(link).collect(), last.into()].concat());
            assert_sound(&unit);
            summary(&unit).rsplit(' ').next().map(String::from)
        };
        let answer = Some("f(8)0".to_owned());
        assert_eq!(
            chain("#define M0 long\n", |n| format!("#define M{n} M{}\n", n - 1), "void f(M5000);"),
            answer
        );
        assert_eq!(
            chain(
                "typedef long T0;",
                |n| format!("typedef const T{} T{n};", n - 1),
                "void f(T5000);"
            ),
            answer
        );
        assert_eq!(
            chain(
                "typedef long T0;",
                |n| format!("typedef T{0} (*T{n})(T{0}, T{0});", n - 1),
                "void f(T5000); void f(T5000);"
            ),
            answer
        );
        assert_eq!(chain("", |_| "#if 1\n".into(), "void f(long);"), answer);
        assert_eq!(
            chain("struct S { char a[8", |_| " + 1 - 1".into(), "]; }; void f(struct S);"),
            answer
        );
        let nested = chain(
            "struct S0 { int x; };",
            |n| format!("struct S{n} {{ struct S{} s; }};", n - 1),
            "void f(struct S5000);",
        );
        assert_eq!(nested, Some("f!".into()));
    });
}

#[test]
fn explosions_are_cut_short() {
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let files = [("src/self.h", "#include \"self.h\"\n#include \"self.h\"")];
    for text in [
        format!("#define M0\n{doubling}M39"),
        format!("#define D(a) a a a a a a a a\n{}x{}", "D(".repeat(30), ")".repeat(30)),
        format!("#define P(a) a ## a\n#define D(a) P(a)\n{}x{}", "D(".repeat(60), ")".repeat(60)),
        "#include \"self.h\"".into(),
    ] {
        let unit = unit_with(&format!("void f(int);\n{text}"), &Options::default(), &files);
        assert_eq!((summary(&unit).as_str(), unit.cxx_evidence), ("f(4)0", Evidence::None));
        assert!(
            unit.diagnostics[0].message.contains("which is the limit"),
            "{:?}",
            unit.diagnostics
        );
    }
}

#[test]
fn anonymous_members_that_double_are_searched_once() {
    let doubling: String =
        (1..40).map(|n| format!("union U{n} {{ union U{0}; union U{0}; }};", n - 1)).collect();
    let text = format!(
        "union U0 {{ int i; }}; {doubling} struct S {{ union U39; int last; }}; void f(char (*)[__builtin_offsetof(struct S, last)], struct S);"
    );
    let unit = unit_with(&text, &Options { ms_extensions: true, ..Options::default() }, &[]);
    assert_eq!(summary(&unit), "f(8,8)0");
}

#[test]
fn a_flood_of_errors_is_counted() {
    let unit = unit(&"int 1;".repeat(3000));
    assert_eq!(
        unit.diagnostics.last().map(|last| &*last.message),
        Some("2000 more messages are left out")
    );
}

const WORDS: &str = "( ) ( ) ( ) { } { } [ ] [[ ]] ; ; ; , , * * & : :: = ... ? - << / . -> < > # ## \\ \" ' /* // \n \n \n \
    0 1 8 -1 0xffffffffffffffff 1.5 'a' \"s\" \"C\" L é \u{feff} int char long unsigned void float _Complex _BitInt _Atomic \
    struct union enum typedef static extern const auto constexpr typeof sizeof _Alignof _Alignas _Generic _Static_assert asm \
    __attribute__(( )) __declspec aligned packed vector_size mode ms_abi target transparent_union __builtin_offsetof \
    S T f x x UNKNOWN PACKED foo_t size_t WINAPI class M M( N __VA_ARGS__ __VA_OPT__ defined __has_include _Pragma __LINE__ \
    \n#if \n#ifdef \n#ifndef \n#elif \n#else \n#endif \n#define \n#undef \n#include \n#line \n#pragma pack push pop clang attribute";
const SAMPLE: &str = "#include \"gone.h\" \n #define M( a , ... ) a ## x __VA_OPT__ ( # a ) \n #ifndef N \n #define N 2 \n #endif \n \
    typedef struct S { int x : 3 ; char c [ N + sizeof ( long ) ] ; union { void ( * f ) ( int , ... ) ; } ; } __attribute__(( aligned ( 8 ) )) T ; \
    enum E : char { A = 1 << 2 , B } ; const int k [ ] = { [ 1 ] = 2 } ; UNKNOWN T * f ( T t , foo_t * , M( int , 1 ) ) ; \
    int g ( a , b ) float a ; { } _Static_assert ( __builtin_offsetof ( T , c ) , \"s\" ) ;";

const CXX_WORDS: &str = "( ) ( ) { } { } [ ] [[ ]] < > < > >> ; ; ; , , * & && : :: :: = ... ~ -> 0 1 \"C\" \"\" \n \
    int void auto class struct union enum typedef static extern const inline constexpr template typename using \
    namespace operator friend virtual public decltype noexcept sizeof static_assert static_cast requires final \
    override default delete this std vector pair n A B E T N UNKNOWN MY_API __underlying_type __is_same alignas";
const CXX_SAMPLE: &str = "namespace n { template < class T , int N = 2 > struct A { T t [ N ] ; using U = A < T * > ; \
    template < class V > A ( V && ) ; } ; template < class T > struct A < T * , 1 > ; template < > struct A < char > { } ; } \
    using namespace n ; enum class E : char { x = 1 } ; class B final : public virtual A < int > { public : B ( int = 1 ) : t { } { } \
    virtual ~ B ( ) = default ; operator E ( ) const & noexcept ; friend bool operator == ( B , B & ) ; static const int N = 1 ; \
    int B :: * p = 0 ; } ; B :: ~ B ( ) { } extern \"C\" auto f ( std :: pair < A < E > , B > , ... ) -> decltype ( B :: N ) ;";

#[test]
fn garbled_text_never_panics() {
    garble(WORDS, SAMPLE, &Options::default(), 3000);
}

#[test]
fn garbled_cxx_never_panics() {
    garble(CXX_WORDS, CXX_SAMPLE, &cxx::options(), 600);
}

fn garble(words: &str, sample: &str, options: &Options, quick_rounds: usize) {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let words: Vec<_> = words.split(' ').collect();
    let rounds = if std::env::var("EIGHTBYTE_FULL").is_ok_and(|value| value == "1") {
        quick_rounds * 130
    } else {
        quick_rounds
    };
    for round in 0..rounds {
        let mut tokens: Vec<_> =
            if round % 3 == 0 { vec![""] } else { sample.split(' ').collect() };
        for _ in 0..=below(if round % 3 == 0 { 40 } else { 6 }) {
            let at = below(tokens.len());
            tokens.splice(at..at + below(2), [words[below(words.len())]]);
        }
        let text = tokens.join(if round % 16 == 0 { "" } else { " " });
        let options =
            Options { calls: vec![format!("f({}", words[below(words.len())])], ..options.clone() };
        let outcome = std::panic::catch_unwind(|| assert_sound(&unit_with(&text, &options, &[])));
        assert!(outcome.is_ok(), "{text:?} with {:?}", options.calls);
    }
}

#[test]
fn a_long_text_may_have_more_tokens_than_one_expansion() {
    let text = ["; ".repeat(9 << 20).as_str(), "void f(int);"].concat();
    assert_eq!(summary(&unit(&text)), "f(4)0");
}
