//! What the reader tells about a module.

use eightbyte_abi::{Passing, Role, Simd, Target};
use eightbyte_ir::{FunctionKind, Options, Reading, is_bitcode, looks_like_ir, lower, read};

#[test]
fn ir_is_told_from_c() {
    let ir = [
        "define i32 @f() {",
        "\u{feff}; comment\r\ndeclare void @f()",
        "%T = type { i32 }",
        "target triple = \"x86_64-linux\"",
        "  %3 = alloca i32",
        "@g = global i32 0",
        "; ModuleID = 'a'",
        "some heading\ndefine dso_local { i64, i64 }\n  @f()",
    ];
    let c = [
        "",
        "int f(void);",
        "#define f(x) \\\ndefine x @y",
        "/* IR:\ndefine void @f()\n*/ void f(void);",
        "// define void @f()\nvoid f(void);",
        "define(x)\nint declare(int target);",
        "int a = b\n%c;",
    ];
    ir.iter().for_each(|text| assert!(looks_like_ir(text), "{text}"));
    c.iter().for_each(|text| assert!(!looks_like_ir(text), "{text}"));
    assert!(is_bitcode(b"BC\xC0\xDE5") && !is_bitcode(b"BCD x;"));
}

#[test]
fn readings() {
    let check = |text: &str, expected| {
        assert_eq!(read(text, &Options::default()).reading().0, expected, "{text}")
    };
    let (naive, lowered) = (Some(Reading::Naive), Some(Reading::Lowered));
    let ident =
        |name| format!("declare void @f({{ i8 }})\n!llvm.ident = !{{!0}}\n!0 = !{{!\"{name}\"}}");
    check("declare void @f({ i8 })", naive);
    check(&ident("Debian clang version 22.1.8"), lowered);
    check(&ident("rustc version 1.95.0"), lowered);
    check(&ident("mine 0.1"), naive);
    check("declare void @f({ i8 })\n!0 = !{!\"clang version 22\"}", naive);
    check("declare void @f({ i8 })\n!eightbyte.lowered = !{}", lowered);
    check("declare void @f({ i8 }) #0", None);
    check("define void @f({ i8 }) !dbg !4 { ret void }", None);
    check("define void @f() { call void @g({ i8 } undef) ret void }", None);
    check("declare { i64, i64 } @f(i64) #0", naive);
    let assumed = Options { assume: naive, ..Options::default() };
    assert_eq!(
        read(ident("clang version 22"), &assumed).reading(),
        (naive, "as requested".to_owned())
    );
}

#[test]
fn a_fragment_whose_readings_agree_comes_back_as_it_is() {
    let text = "define i64 @f(i64 %p.coerce) #0 !dbg !9 {
      %1 = call i64 @g(i64 %p.coerce) #1, !dbg !12
      ret i64 %1
    }";
    let lowered = lower(&read(text, &Options::default()), None).expect("no error");
    assert_eq!((&*lowered.text, lowered.marks.len()), (text, 1));
}

#[test]
fn a_fragment_may_lack_the_types_of_its_slots() {
    let text = "declare void @make(ptr sret(%Big) align 8, i32) #0
        declare void @take(ptr byval(%Big) align 8, i32) #0";
    let module = read(text, &Options::default());
    let plan = module.plan(0, None).expect("the pointer has a place");
    assert_eq!(plan.wire_signature().params.len(), 2);
    assert!(module.plan(1, None).is_err_and(|error| error.message.contains("`= type` line")));
    let lowered = lower(&module, None).expect("nothing has to change");
    assert_eq!((&*lowered.text, lowered.marks.len()), (text, 2));
}

#[test]
fn names_may_be_demangled_as_compiler_explorer_shows_them() {
    let names = [
        "square(int)",
        "nothing()",
        "half(float)",
        "S::get(S const&, int) const",
        "S::~S()",
        "example::square::h1bee6befa68bc839",
        "int sum<int, 3>(int (&) [3])",
        "(anonymous namespace)::f(void (*)(int))",
        "std::function<void (int)>::operator()(int) const",
        "main::$_0::operator()() const",
        "operator<<(std::ostream&, S)",
        "name[abi:cxx11]()",
    ];
    for name in names {
        let text = format!(
            "define dso_local noundef i32 @{name}(ptr noundef align(8) %0, i32 %1) #0 {{
               %3 = call i32 @{name}(ptr @std::cout, i32 1), !dbg !7
               %4 = call i32 @{name}(ptr %0, i32 %3)
               ret i32 %4
             }}"
        );
        let module = read(&text, &Options::default());
        assert_eq!(module.diagnostics(), [], "{name}");
        let function = &module.functions()[0];
        assert_eq!((&*function.name, function.params.len(), module.call_count()), (name, 2, 2));
        assert_eq!(lower(&module, None).expect("both readings agree").text, text);
    }
    assert_eq!(read("declare void @f x(i32)", &Options::default()).diagnostics().len(), 1);
}

#[test]
fn the_spelling_follows_the_text_and_then_the_option() {
    let check = |text: &str, llvm, expected: &str| {
        let module = read(
            format!("{text}\ndeclare [3 x i64] @f()"),
            &Options { llvm, ..Options::default() },
        );
        let lowered = lower(&module, None).expect("no error").text;
        assert!(lowered.contains(&format!("@f({expected} sret(")), "{lowered}");
    };
    let old_layout = "target datalayout = \"e-m:e-i64:64-f80:128-n8:16:32:64-S128\"";
    check("", None, "ptr dead_on_unwind writable");
    check("", Some(17), "ptr");
    check("", Some(14), "[3 x i64]*");
    check("@g = global i8* null", None, "[3 x i64]*");
    check("@g = global ptr null", Some(14), "ptr");
    check("declare void @g(ptr) argmemonly", None, "ptr");
    check("target triple = \"unknown-unknown-unknown\"", None, "[3 x i64]*");
    check(old_layout, None, "[3 x i64]*");
    check(old_layout, Some(22), "ptr dead_on_unwind writable");
}

#[test]
fn llvm_18_upgrades_an_old_layout() {
    let text = "target datalayout = \"e-i64:64-f80:128\"\ndeclare void @f({ i8, i128 })";
    for (llvm, size, warnings) in [(17, 24, 1), (18, 32, 0)] {
        let module = read(text, &Options { llvm: Some(llvm), ..Options::default() });
        let signature = module.functions()[0].naive.as_ref().expect("a signature");
        assert_eq!(module.types().size(signature.params[0]), size);
        assert_eq!(lower(&module, None).expect("no error").diagnostics.len(), warnings);
    }
}

#[test]
fn functions_are_described_as_written() {
    let text = "%B = type { [3 x i64] }
        define fastcc void @\"a\\20b\"(ptr sret(%B) %0, ptr byval(%B) align 16 %\"x y\", i8, ...) #0 { ret void }
        declare i32 @llvm.ctpop.i32(i32)
        attributes #0 = { \"target-features\"=\"+avx2\" }";
    let module = read(text, &Options::default());
    let [function, intrinsic] = module.functions() else { panic!("two functions") };
    assert_eq!(
        (&*function.name, &function.kind),
        ("a b", &FunctionKind::OtherConvention("fastcc".into()))
    );
    assert_eq!((function.target.simd(), intrinsic.target.simd()), (Simd::Avx2, Simd::Sse2));
    assert_eq!(intrinsic.kind, FunctionKind::Intrinsic);
    assert_eq!(
        function.params.iter().map(|p| p.name.as_deref()).collect::<Vec<_>>(),
        [Some("0"), Some("x y"), None]
    );
    assert_eq!(&text[function.params[1].span.range()], "ptr byval(%B) align 16 %\"x y\"");
    let written = function.written.as_ref().expect("sized types");
    assert!(written.variadic && matches!(written.params[1].role, Role::Byval { align: 16, .. }));
    let plan = module.plan(0, None).expect("a plan");
    assert!(matches!(plan.params[0].passing, Passing::Sret { align: 8, .. }));
    assert_eq!(plan.wire_signature(), *written);
}

#[test]
fn rusts_own_convention_is_recognised_in_rustcs_output() {
    let text = "declare { i32, i32 } @_ZN1r1c17h1bee6befa68bc839E()\ndeclare void @c()
        !llvm.ident = !{!0}\n!0 = !{!\"rustc version 1.95.0\"}";
    let module = read(text, &Options::default());
    assert_eq!(
        module.functions().iter().map(|f| &f.kind).collect::<Vec<_>>(),
        [&FunctionKind::Rust, &FunctionKind::C]
    );
}

#[test]
fn an_error_spares_the_other_functions() {
    let text = "declare void @a(i32\ndefine void @b() {\n  %x = oops\n  %y = add i8 1, 1\n}\ndeclare void @c(%T)\ndeclare void @d()";
    let module = read(text, &Options::default());
    let functions: Vec<_> =
        module.functions().iter().map(|f| (&*f.name, f.written.is_ok())).collect();
    assert_eq!(functions, [("b", true), ("c", false), ("d", true)]);
    assert_eq!(module.diagnostics().len(), 2);
}

#[test]
fn the_target_option_beats_the_triple() {
    let text = "target datalayout = \"e-p:32:32\"\ntarget triple = \"mips-linux-gnu\"\ndeclare void @f({ ptr, <8 x float> })";
    assert!(read(text, &Options::default()).functions()[0].written.is_err());
    let options = Options {
        target: Some(Target::default()),
        features: vec!["+avx".into()],
        ..Options::default()
    };
    let module = read(text, &options);
    assert_eq!(
        (module.target().simd(), module.target().data_layout().pointer(0).size),
        (Simd::Avx, 8)
    );
    let lowered = lower(&module, None).expect("no error").text;
    assert!(
        lowered.contains("\"x86_64-unknown-linux-gnu\"") && !lowered.contains("e-p:32:32"),
        "{lowered}"
    );
}
