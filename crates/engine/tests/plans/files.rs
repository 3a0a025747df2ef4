//! `modes.json` is stored as version 1 wrote it, and must keep its meaning.

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{File, Reading, Request, Severity};

use crate::{assert_has, assert_refused, lowered, module};

const LINUX: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n\
                     target datalayout = \"e-i64:64\"\n";

fn with_file(request: Request, text: &str) -> Request {
    Request { plan: Some(File { name: "plans.json".into(), text: text.into() }), ..request }
}

/// With one plan, for `f`.
fn with_plan(ir: &str, plan: &str) -> Request {
    with_file(module(ir), &format!(r#"{{ "version": 1, "functions": {{ "f": {plan} }} }}"#))
}

fn check(ir: &str, plan: &str, parts: &[&str]) {
    assert_has(&lowered(with_plan(ir, plan)), parts);
}

fn explained(request: Request) -> String {
    serde_json::to_string(&Analysis::new(request).report(None, Depth::Brief)).expect("it is JSON")
}

#[test]
fn the_stored_plan_keeps_its_meaning_however_it_is_saved() {
    let (ir, plans) = (include_str!("modes.ll"), include_str!("modes.json"));
    let text = lowered(with_file(module(ir), plans));
    assert_has(
        &text,
        &[
            "declare i64 @expanded(i8, double, i16)",
            "declare void @by_reference(ptr byref(%Big) align 8)",
            "declare i64 @high_half(i64)",
            "@aligned(i8 inreg signext, i64 alignstack(16), i32 inreg, i32 inreg)",
            "@in_memory(ptr inreg dead_on_unwind writable sret(%Big) align 8, ptr byval(%Big) align 8)",
            "call void %callback(ptr inreg dead_on_unwind writable sret(%Big) align 8 ",
            "@printf(ptr @format, i32 %",
            "alloca { %Two, [8 x i8], i64 }",
        ],
    );
    assert!(!text.contains("target "), "{text}");
    let saved = format!("\u{feff}{}", plans.replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(lowered(with_file(module(ir), &saved)), text);
}

#[test]
fn each_option_shows_in_the_signature() {
    let pair = "declare { i32, float } @f({ i32, float })";
    check(pair, r#"{ "params": [{ "flatten": true }] }"#, &["@f(i32, float)"]);
    let whole = r#"{ "params": [{ "type": "{ i64 }", "flatten": false }] }"#;
    check(pair, whole, &["@f({ i64 })"]);
    check(pair, r#"{ "result": { "type": "i64", "inreg": true } }"#, &["declare inreg i64 @f("]);
    check(pair, r#"{ "params": [{ "type": "i64", "noext": true }] }"#, &["@f(i64 noext)"]);
    check(
        pair,
        r#"{ "params": [{ "mode": "expand", "padding": "inreg" }] }"#,
        &["(i32 inreg, i32, float)"],
    );
    check(
        pair,
        r#"{ "params": [{ "mode": "byval", "size": 16 }] }"#,
        &["byval([16 x i8]) align 4"],
    );
    check(
        pair,
        r#"{ "params": [{ "mode": "byref", "addrspace": 4 }] }"#,
        &["@f(ptr addrspace(4))"],
    );
    check(pair, r#"{ "result": { "mode": "sret", "noalias": true } }"#, &["@f(ptr noalias sret("]);
    let after_this = r#"{ "result": { "mode": "sret", "after_this": true } }"#;
    check(pair, after_this, &["@f({ i32, float }, ptr dead_on_unwind"]);
    let parts = r#"{ "result": { "parts": [{ "offset": 4, "type": "float" }, { "offset": 0, "type": "i32" }] } }"#;
    check(pair, parts, &["declare { float, i32 } @f("]);
    let block = r#"{ "params": ["inalloca"], "inalloca": "<{ { i32, float } }>" }"#;
    check(pair, block, &["@f(ptr inalloca(<{ { i32, float } }>))"]);
    check(
        "declare dso_local noundef i8 @f()",
        r#"{ "convention": "win64cc" }"#,
        &["dso_local win64cc noundef i8"],
    );
    let wider = r#"{ "params": [{ "mode": "extend", "type": "i32", "extension": "signext" }] }"#;
    let recursive = "define void @f(i8 %a) { call void @f(i8 %a) ret void }";
    check(recursive, wider, &["@f(i32 signext %a.wide)", "sext i8 %a to i32"]);
    check(
        "declare void @f({ i8*, i32 })",
        r#"{ "params": [{ "type": "[2 x ptr]" }] }"#,
        &["@f([2 x i8*])"],
    );
}

#[test]
fn a_written_sret_is_the_result() {
    let ir = "declare void @f(ptr sret({ i32, i32 }), i8)";
    check(ir, r#"{ "result": "sret", "params": ["ignore"] }"#, &["@f(ptr sret({ i32, i32 }))"]);
    check(ir, r#"{ "result": "promote" }"#, &["declare { i32, i32 } @f(i8)"]);
}

#[test]
fn a_target_that_is_not_known_keeps_its_settings_and_its_stack_address_space() {
    let ir = "target datalayout = \"e-p5:32:32-i64:64-A5\"\ntarget triple = \"amdgcn-amd-amdhsa\"
        declare void @other({ i8, i8 })
        define amdgpu_gfx void @f([4 x i64] %a) { call amdgpu_gfx void @f([4 x i64] undef) ret void }";
    let parts = [
        "amdgcn-amd-amdhsa",
        "@other({ i8, i8 })",
        "align 8, addrspace(5)",
        "@f(ptr addrspace(5) byref(",
    ];
    check(ir, r#"{ "params": [{ "mode": "byref", "attribute": true }] }"#, &parts);
}

#[test]
fn what_has_no_plan_follows_a_target_that_is_named() {
    let ir = "declare void @f()\ndeclare void @g({ i8, i8 })";
    check(ir, "{}", &["@g({ i8, i8 })"]);
    check(&[LINUX, ir].concat(), "{}", &["@g(i16)"]);
    let file = |text| lowered(with_file(module(ir), text));
    assert_has(&file(r#"{ "version": 1, "target": "aarch64-linux-gnu" }"#), &["@g(i64)"]);
    assert_has(&file(r#"{ "version": 1, "others": "lower" }"#), &["@g(i16)"]);
    let keep = with_file(module(&[LINUX, ir].concat()), r#"{ "version": 1, "others": "keep" }"#);
    assert_has(&lowered(keep), &["@g({ i8, i8 })"]);
}

#[test]
fn entries_past_fixed_are_for_calls_with_that_many_arguments() {
    let ir = "declare void @f(i32, ...)
        define void @g() {
          call void (i32, ...) @f(i32 1, { i8, i8 } undef)
          call void (i32, ...) @f(i32 2, { i8, i8 } undef, i8 3)
          ret void
        }";
    let plan = r#"{ "fixed": 1, "params": ["direct", "byref"] }"#;
    check(
        ir,
        plan,
        &["declare void @f(i32, ...)", "(i32 1, ptr %", "(i32 2, { i8, i8 } undef, i8 3)"],
    );
    check(&[LINUX, ir].concat(), plan, &["(i32 1, ptr %", "(i32 2, i16 %"]);
}

#[test]
fn an_indirect_call_follows_the_functions_that_it_may_reach() {
    let ir = "@p = global ptr @f\ndeclare void @f(i8)\ndeclare void @g(i8)
        define void @h(ptr %p) { call void %p(i8 1) ret void }";
    check(ir, r#"{ "params": ["byval"] }"#, &["%p(ptr byval(i8)"]);
    check(
        ir,
        r#"{ "params": [{ "mode": "extend", "extension": "zeroext" }] }"#,
        &["%p(i8 zeroext 1)"],
    );
    let roles = "@p = global [2 x ptr] [ptr @f, ptr @g]
        declare void @f(ptr byval({ i8 }))\ndeclare void @g(ptr byval({ i16 }))
        define void @h(ptr %p) { call void %p(ptr byval({ i8 }) %p) call void %p(ptr byval({ i16 }) %p) ret void }";
    check(roles, r#"{ "params": ["promote"] }"#, &["%p({ i8 } %", "%p(ptr byval({ i16 }) %p)"]);
    let both = format!("@q = global ptr @g\n{ir}");
    assert_refused(with_plan(&both, r#"{ "params": ["byval"] }"#), "may reach `f` or `g`");
}

#[test]
fn a_headers_report_gives_ir_what_the_header_would() {
    let source = "union U { double d; long l; }; struct P { double x; int y; };
        short f(union U, struct P) __asm__(\"g\"); void unused(int); typedef void (*g)(void);";
    let report = explained(Request { source: source.to_owned(), ..Request::default() });
    let text = lowered(with_file(module("declare i16 @g({ double }, [2 x i64])"), &report));
    assert_has(&text, &["declare signext i16 @g(i64, double, i32)"]);
    assert_refused(with_file(module("declare void @h()"), &report), "none of the plans");
    let other = module("target triple = \"aarch64-linux-gnu\"\ndeclare void @g()");
    assert_refused(with_file(other, &report), "the plans are for `x86_64-unknown-linux-gnu`");
}

#[test]
fn a_header_and_its_stubs_take_plans() {
    let source = "struct P { int x, y; }; void f(struct P p);".to_owned();
    let request =
        Request { source, name: None, stubs: true, ..with_plan("", r#"{ "params": ["expand"] }"#) };
    assert_has(&lowered(request), &["@f(i32 %p.0, i32 %p.1)", "@f_callee(i32 %p.0, i32 %p.1)"]);
}

#[test]
fn the_answer_has_the_given_plans_registers() {
    let request =
        with_plan("declare void @f({ float, float }, i64)", r#"{ "params": ["expand", "byref"] }"#);
    let report = Analysis::new(request).report(None, Depth::Detail);
    let params = &report.functions[0].answer().expect("an answer").params;
    assert_eq!([params[0].places(), params[1].places()], ["xmm0, xmm1", "address in rdi"]);
}

#[test]
fn plans_are_not_applied_twice() {
    let (ir, plan) = ("declare void @f(ptr)", r#"{ "params": ["byref"] }"#);
    let once = lowered(with_plan(ir, plan));
    let (twice, diagnostics) = Analysis::new(with_plan(&once, plan)).lower();
    assert_eq!(twice.expect("a module").text, once);
    assert_eq!(diagnostics[0].severity, Severity::Warning);

    let clang = "declare void @f(i8 signext)\n!llvm.ident = !{!0}\n!0 = !{!\"clang version 22\"}\n";
    assert_eq!(lowered(with_file(module(clang), &explained(module(clang)))), clang);
    assert_refused(with_plan(clang, plan), "lowered already");
    let naive = Request { assume: Some(Reading::Naive), ..with_plan(clang, plan) };
    assert_has(&lowered(naive), &["@f(ptr)"]);
}

#[test]
fn a_plan_that_does_not_fit_is_refused_with_the_reason() {
    let ir = [LINUX, "declare i32 @f({ i64, i64 })"].concat();
    let misfits = [
        (r#"{ "params": [] }"#, "it has 0 parameters, and the function has 1"),
        (r#"{ "fixed": 2 }"#, "`fixed` is 2"),
        (r#"{ "version": 2 }"#, "it has version 2"),
        (r#"{ "convention": "fast cc" }"#, "not a calling convention"),
        (r#"{ "result": "expand" }"#, "for the result, only a parameter can be `expand`"),
        (r#"{ "result": "byval" }"#, "only a parameter"),
        (r#"{ "result": "extend" }"#, "needs an `extension`"),
        (r#"{ "result": { "alignstack": 8 } }"#, "are for parameters"),
        (r#"{ "result": { "mode": "widen", "type": "i16" } }"#, "cannot widen `i32` to `i16`"),
        (
            r#"{ "result": { "mode": "sret", "after_this": true }, "params": ["expand"] }"#,
            "`after_this` needs",
        ),
        (r#"{ "inalloca": "i8" }"#, "go together"),
    ];
    let params = [
        (r#""sret""#, "for parameter 1, only a result can be `sret`"),
        (r#""promote""#, "only a pointer that is written"),
        (r#"{ "type": "i64" }"#, "some bytes of `{ i64, i64 }` would not travel"),
        (r#"{ "type": "{ i8, i64 }" }"#, "would not travel"),
        (r#"{ "type": "i64", "size": 8 }"#, "`size` is 8"),
        (r#"{ "type": "i64", "offset": 16 }"#, "the offset 16 is outside"),
        (r#"{ "type": "i64", "offset": 18446744073709551615 }"#, "too large"),
        (r#"{ "type": "long" }"#, "`long` is not a type"),
        (r#"{ "type": "i128 %x" }"#, "the end of the type"),
        (r#"{ "type": "%T" }"#, "`%T` is not defined"),
        (r#"{ "type": "void" }"#, "has no size"),
        (r#"{ "mode": "extend", "extension": "signext" }"#, "is not an integer"),
        (r#"{ "mode": "byval", "size": 8 }"#, "its memory has 8 bytes, and the value 16"),
        (r#"{ "mode": "byval", "align": 12 }"#, "power of two"),
        (r#"{ "mode": "byval", "inreg": true }"#, "cannot stand with"),
        (r#"{ "mode": "expand", "offset": 8 }"#, "`offset` means nothing with `expand`"),
        (r#"{ "alignstack": 512 }"#, "up to 256"),
        (r#"{ "noext": true }"#, "is for integers"),
    ];
    let params = params.map(|(param, words)| (format!(r#"{{ "params": [{param}] }}"#), words));
    for (plan, words) in
        misfits.map(|(plan, words)| (plan.to_owned(), words)).into_iter().chain(params)
    {
        let error = assert_refused(with_plan(&ir, &plan), words);
        assert!(error.span.is_some() && error.message.contains("does not fit `f`"), "{error:?}");
    }
    let refuse = |ir, plan, words| assert_refused(with_plan(ir, plan), words);
    refuse("declare void @f()", r#"{ "result": "sret" }"#, "returns `void`");
    refuse("declare void @f(i8)", r#"{ "params": ["expand"] }"#, "is not a struct or an array");
    refuse(
        "declare void @f([2 x i64])",
        r#"{ "params": [{ "type": "i64" }] }"#,
        "would not travel",
    );
    refuse("declare void @f([9999 x i8])", r#"{ "params": ["expand"] }"#, "more than 1024 members");
    refuse("declare void @f(ptr byval(i8))", r#"{ "params": ["byref"] }"#, "is written `byval`");
    refuse("declare void @f(i8, ...)", r#"{ "fixed": 0 }"#, "0 parameters before the `...`");
    let block = r#"{ "params": ["inalloca"], "inalloca": "<{ i8 }>" }"#;
    refuse(
        "define void @f(i8) { ret void }",
        block,
        "`f` has its arguments in an `inalloca` block",
    );
}

#[test]
fn a_file_that_is_not_understood_is_refused_with_its_place() {
    let refuse = |text, words| assert_refused(with_file(module("declare void @f()"), text), words);
    refuse("", "EOF");
    refuse("{}", "there is no version");
    refuse("[]", "this is a list");
    refuse(r#"{ "version": 2, "new": 1 }"#, "this is version 2");
    refuse(r#"{ "version": 1, "functions": { "g": {} } }"#, "a plan for `g`, but no such function");
    refuse(
        r#"{ "version": 1, "functions": { "f": {}, "f": { "result": "ignore" } } }"#,
        "two plans",
    );
    refuse(r#"{ "version": 1, "calls": [{ "type": "i8 ()", "plan": {} }] }"#, "no such indirect");
    refuse(r#"{ "version": 1, "calls": [{ "type": "i8", "plan": {} }] }"#, "is not a result with");
    refuse(
        r#"{ "version": 1, "functions": { "f": { "result": "memory" } } }"#,
        "unknown word `memory`",
    );

    let text = "{ \"version\": 1,\n  \"functions\": { \"é\": { \"parms\": [] } } }";
    let error = refuse(text, "unknown field `parms`");
    let message = &Analysis::new(with_file(module(""), text)).locate([error])[0];
    assert_eq!((message.file.as_deref(), message.line), (Some("plans.json"), Some(2)));
}
