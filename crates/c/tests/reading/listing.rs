//! What is listed, under which name, and where it stands.

use eightbyte_abi::{Kind as Type, Simd, Target};
use eightbyte_c::{Kind, Standard};
use eightbyte_report::Span;

use crate::{check, unit};

#[test]
fn each_kind_is_listed_in_source_order() {
    let unit = unit(
        "typedef int (*on_event)(int); struct Lone { struct { void (*run)(void); } ops; };
         int f(); static inline int g(void) { return 0; } int f(int n) __asm__(\"f64\");
         typedef struct { union { on_event notify; }; } Passed; void h(Passed); void (*variable)(void);",
    );
    let listed: Vec<_> = unit
        .functions
        .iter()
        .map(|function| (&*function.name, &*function.symbol, function.kind))
        .collect();
    assert_eq!(
        listed,
        [
            ("on_event", "on_event", Kind::Callback),
            ("struct Lone", "f", Kind::Record),
            ("Lone.ops.run", "Lone.ops.run", Kind::Callback),
            ("f", "f64", Kind::External),
            ("g", "g", Kind::Internal),
            ("Passed.notify", "Passed.notify", Kind::Callback),
            ("h", "h", Kind::External),
        ]
    );
    assert_eq!(unit.records.len(), 4);
}

#[test]
fn a_record_stands_alone_unless_something_passes_it() {
    check(&[
        ("struct P { double x; int y; };", "struct P(16)16", &[]),
        ("typedef union { char c; } U; struct { short s; };", "U(1)1 struct {…}(2)2", &[]),
        ("struct A { int a; }; struct B { struct A a[2]; }; struct B f(void);", "f()8", &[]),
        ("struct A { int a; }; void f(struct A *);", "struct A(4)4 f(8)0", &[]),
        ("typedef struct { char c; } T __attribute__((aligned(8)));", "T(1)1", &[]),
        ("typedef struct { int (*close)(int); } *Handle;", "Handle.close(4)4", &[]),
    ]);
}

#[test]
fn places_point_at_the_users_text_through_macros() {
    let text = "#define API(type) extern type\n#define PAIR int a, int b\n#define FIELD(name) long name\n\
        struct S { char *c[2], d : 3; FIELD(e); };\nAPI(const char *) f(struct S s, PAIR) { return 0; }";
    let unit = unit(text);
    let (f, at) = (&unit.functions[0], |span: Span| &text[span.range()]);
    assert_eq!(at(f.span), "API(const char *) f(struct S s, PAIR)");
    assert_eq!(at(f.result_span), "const char *");
    assert_eq!(
        f.params.iter().map(|param| at(param.span)).collect::<Vec<_>>(),
        ["struct S s", "PAIR", "PAIR"]
    );
    assert_eq!(f.params[2].name.map(|name| unit.types.names.get(name)), Some("b"));
    assert_eq!(at(unit.records[0].span), "struct S { char *c[2], d : 3; FIELD(e); }");
    let Type::Record(id) = unit.types.kind(unit.records[0].ty) else { panic!("a record") };
    let members: Vec<_> = (0..4).map(|field| unit.member_span(id, field).map(at)).collect();
    assert_eq!(members, [Some("*c[2]"), Some("d : 3"), Some("e"), None]);
}

#[test]
fn types_keep_the_names_that_were_written() {
    let unit = unit(
        "typedef float vec[3]; void f(const size_t n, const vec v, foo_t *restrict p, va_list ap, int g(char));",
    );
    let params = &unit.functions[0].signature.as_ref().expect("a signature").params;
    let spelled: Vec<_> = params.iter().map(|&ty| unit.types.spell(ty)).collect();
    assert_eq!(
        spelled,
        ["const size_t", "const float *", "foo_t *restrict", "va_list", "int (*)(char)"]
    );
}

#[test]
fn a_target_attribute_gives_the_function_its_features() {
    let unit =
        unit("__attribute__((target(\"bmi2,avx2\"))) void f(void); void f(void); void g(void);");
    let levels: Vec<_> =
        unit.functions.iter().map(|function| function.target.as_ref().map(Target::simd)).collect();
    assert_eq!(levels, [Some(Simd::Avx2), None]);
}

#[test]
fn standards_parse_as_compilers_spell_them() {
    for (given, plain) in [
        ("gnu17", "gnu17"),
        ("c18", "c17"),
        ("c2x", "c23"),
        ("iso9899:1999", "c99"),
        ("gnu90", "gnu89"),
    ] {
        assert_eq!(
            given.parse::<Standard>().map(|standard| standard.to_string()),
            Ok(plain.into())
        );
    }
    assert!("c++17".parse::<Standard>().is_ok_and(Standard::is_cxx));
    assert!("c42".parse::<Standard>().is_err());
}
