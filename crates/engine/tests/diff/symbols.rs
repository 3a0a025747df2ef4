//! Edits to how a function or a variable is reached from another binary.

use eightbyte_engine::diff::diff;
use eightbyte_report::Request;
use eightbyte_report::diff::DiffRequest;
use eightbyte_report::diff::Verdict::{Breaking, Compatible, Unchanged, Undecided};

use crate::{X86_64, assert_all, request};

#[test]
fn a_symbol_that_is_reached_otherwise_is_breaking() {
    let cases = [
        "extern «¦_Thread_local» int v;",
        "extern «_Thread_local¦» int v;",
        "extern «¦thread_local» int v;",
        "extern «¦__thread» int v;",
        "«¦__declspec(thread)» extern int v;",
        "struct S { static «¦thread_local» int v; };",
        "extern int v «¦__asm__(\"v2\")»; extern int v;",
        "«¦#pragma redefine_extname v v2\n»extern int v;",
        "namespace n { «extern \"C\"¦extern» int v; }",
        "namespace n { «¦[[gnu::abi_tag(\"v2\")]]» extern int v; }",
        "extern «¦const» int v[2];",
        "extern «_Alignas(16)¦» int v;",
        "extern «int v[]¦long v[2]»;",
        "«¦HIDDEN» void f(void); void f(void);",
        "void f(void) «¦__attribute__((__visibility__(\"internal\")))»;",
        "«VISIBLE¦HIDDEN» extern int v;",
        "«extern¦__private_extern__» int v;",
        "struct S { static «¦inline» int v; };",
        "inline int f(void) { return 0; } «int f(void);¦»",
        "@v = «global i32 0¦external global i32»\n@w = global i32 0",
        "«¦__attribute__((internal_linkage))» int f(void) { return 0; }",
        "«¦#pragma GCC visibility push(hidden)\n»void f(void);",
        "class «¦HIDDEN» C { public: void m(); };",
        "namespace n «¦HIDDEN» { void f(); }",
        "define «¦hidden» void @f() {\n  ret void\n}",
        "define «dllexport¦» void @f() {\n  ret void\n}",
        "@g = «¦hidden» alias void (), ptr @f\ndefine void @f() {\n  ret void\n}",
        "@v = «¦thread_local(initialexec)» global i32 0",
        "@v = external «thread_local¦» global i32",
        "@v = «¦hidden» global i32 0",
        "@v = «¦internal» global i32 0",
        "@v = «global¦constant» i32 0",
        "@v = global «i32 0¦float 0.0»",
        "@v = global <{ i32, [«3¦4» x i32] }> zeroinitializer",
        "%S = type { «i32¦float» }\n@v = global %S zeroinitializer",
    ];
    let cases = cases.map(with_visibilities);
    assert_all(X86_64, Breaking, &cases.each_ref().map(String::as_str));
    assert_all(
        "x86_64-pc-windows-msvc",
        Breaking,
        &[
            "«__declspec(dllexport)¦» void f(void);",
            "class «__declspec(dllimport)¦» C { public: void m(); };",
            "namespace n { «int¦long» f(); }",
            "namespace n { extern «int¦long» v; }",
            "class C { «public¦protected»: void m(); };",
        ],
    );
    assert_all(
        "wasm32-unknown-unknown",
        Breaking,
        &[
            "__attribute__((import_module(«\"a\"¦\"b\"»))) void f(void);",
            &with_visibilities("«VISIBLE¦» void f(void);"),
        ],
    );
}

fn with_visibilities(case: &str) -> String {
    case.replace("HIDDEN", "__attribute__((visibility(\"hidden\")))")
        .replace("VISIBLE", "__attribute__((visibility(\"default\")))")
}

#[test]
fn a_symbol_that_is_still_reached_is_not_breaking() {
    let cases = [
        "«HIDDEN¦» void f(void);",
        "«¦VISIBLE» void f(void);",
        "«VISIBLE¦» void f(void);",
        "extern «const¦» int v;",
        "extern int v[«¦4»];",
        "extern int «v¦w __asm__(\"v\")»;",
        "«@v = external global i32¦»\ndefine void @f() {\n  ret void\n}",
    ];
    assert_all(X86_64, Compatible, &cases.map(with_visibilities).each_ref().map(String::as_str));
    let cases = [
        "extern «__thread¦_Thread_local» int v;",
        "int f(void); «¦inline int f(void) { return 0; }»",
        "«¦HIDDEN» inline void f(void) {}",
        "«¦__declspec(dllexport)» void f(void);",
        "«¦#pragma GCC visibility push(hidden)\n#pragma GCC visibility pop\n»void f(void);",
        "@v = global «[4 x i32] zeroinitializer¦<{ i32, [3 x i32] }> <{ i32 1, [3 x i32] zeroinitializer }>»",
        "@s = private constant «i8 0¦i16 0»\n@v = global i32 «0¦1»",
    ];
    assert_all(X86_64, Unchanged, &cases.map(with_visibilities).each_ref().map(String::as_str));
    assert_all(
        "x86_64-pc-windows-msvc",
        Unchanged,
        &["__declspec(«dllimport¦dllexport») void f(void);"],
    );
}

#[test]
fn a_library_that_hides_by_default_loses_what_is_no_longer_marked() {
    let verdict = |sources: [&str; 2]| {
        let options = vec!["-fvisibility=hidden".to_owned()];
        let [old, new] = sources
            .map(|own| Request { options: options.clone(), ..request(&with_visibilities(own)) });
        diff(DiffRequest { old, new, targets: Vec::new() })[0].verdict
    };
    assert_eq!(verdict(["VISIBLE void f(void);", "void f(void);"]), Breaking);
    assert_eq!(verdict(["void f(void);", "HIDDEN void f(void);"]), Unchanged);
}

#[test]
fn an_ifunc_is_a_symbol() {
    for (verdict, edit) in [
        (Breaking, "«@f = ifunc void (), ptr @r¦»"),
        (Breaking, "@f = «¦hidden» ifunc void (), ptr @r"),
        (Undecided, "@f = ifunc void («i32¦float»), ptr @r"),
        (Undecided, "«define void @f() {\n  ret void\n}¦@f = ifunc void (), ptr @r»"),
        (Unchanged, "@f = ifunc void (), ptr @r\n«@g = internal ifunc void (), ptr @r¦»"),
    ] {
        assert_all(X86_64, verdict, &[&format!("define ptr @r() {{\n  ret ptr null\n}}\n{edit}")]);
    }
}

#[test]
fn an_unnamed_enum_is_compared_within_its_scope() {
    let scopes = [
        "struct A { enum { N = 1 }; }; struct B { enum { N = $ }; };",
        "namespace a { enum { N = $ }; } namespace b { enum { N = 1 }; }",
        "template <int> struct T; template <> struct T<4> { enum { N = $ }; };\n\
         template <> struct T<8> { enum { N = 1 }; };",
        "template <int I> struct T { enum { N = I * $ }; }; void f(T<1>, T<2>);",
    ];
    for text in scopes {
        assert_all(X86_64, Unchanged, &[&text.replace('$', "2")]);
        assert_all(X86_64, Breaking, &[&text.replace('$', "«2¦1»")]);
    }
}
