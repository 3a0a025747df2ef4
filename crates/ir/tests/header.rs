//! What C prototypes add to IR, and the IR that is made from them.

use eightbyte_abi::{
    Class, Field, Float, Int, Kind, RecordDef, RecordKind, Signature, Target, TypeId, Types,
};
use eightbyte_ir::{Header, Options, Prototype, declare, lower, read};
use eightbyte_report::{Diagnostic, Severity};

fn record(
    types: &mut Types,
    kind: RecordKind,
    tag: &str,
    members: &[TypeId],
    def: RecordDef,
) -> TypeId {
    let tag = types.names.intern(tag);
    let id = types.declare_record(kind, Some(tag));
    let fields = members.iter().map(|&ty| Field::new(None, ty)).collect();
    types.define_record(id, RecordDef { fields, ..def }).expect("a layout");
    types.record(id).ty
}

fn with_header<T>(work: impl FnOnce(&Header) -> T) -> T {
    let mut types = Types::new(Target::default());
    let (void, long, double) = (types.void(), types.int(Int::Long), types.float(Float::Double));
    let long_double = types.float(Float::LongDouble);
    let complex = types.intern(Kind::Complex(long_double));
    let union = record(&mut types, RecordKind::Union, "U", &[double, long], RecordDef::default());
    let over_aligned = RecordDef { align: Some(32), ..RecordDef::default() };
    let aligned = record(&mut types, RecordKind::Struct, "A", &[long], over_aligned);
    let class = Some(Box::new(Class { non_trivial_for_calls: true, ..Class::default() }));
    let owner = record(
        &mut types,
        RecordKind::Struct,
        "O",
        &[long],
        RecordDef { class, ..RecordDef::default() },
    );
    let names = ["result", "b"].map(|name| Some(types.names.intern(name)));
    let prototype = |symbol: &str, result, params: &[TypeId]| Prototype {
        symbol: symbol.to_owned(),
        param_names: names[..params.len()].to_vec(),
        signature: Signature::new(result, params.to_vec()),
        target: None,
    };
    let prototypes = [
        prototype("narrow", types.int(Int::Short), &[types.int(Int::UnsignedChar), types.bool()]),
        prototype("mixed", union, &[union]),
        prototype("complex", complex, &[]),
        prototype("aligned", aligned, &[aligned]),
        prototype("own er", void, &[owner]),
        prototype("owned", owner, &[]),
    ];
    work(&Header { types: &types, prototypes: &prototypes })
}

fn lowered(text: &str) -> Result<(String, Vec<Diagnostic>), Vec<Diagnostic>> {
    let lowered = with_header(|header| lower(&read(text, &Options::default()), Some(header)))?;
    Ok((lowered.text, lowered.diagnostics))
}

fn check(text: &str, expected: &str) {
    let (output, diagnostics) = lowered(text).unwrap_or_else(|errors| panic!("{errors:?}"));
    assert!(output.contains(expected) && diagnostics.is_empty(), "{output}{diagnostics:?}");
    assert_eq!(lower(&read(&output, &Options::default()), None).expect("no error").text, output);
}

fn check_error(text: &str, expected: &str) {
    let errors = lowered(text).expect_err(text);
    assert!(errors[0].message.contains(expected), "{errors:?}");
}

#[test]
fn a_prototype_says_what_ir_cannot() {
    check("declare i16 @narrow(i8 signext, i1)", "signext i16 @narrow(i8 zeroext, i1 zeroext)");
    check("declare i16 @narrow(i8, i8)", "(i8 zeroext, i1 zeroext)");
    check("declare { double } @mixed([8 x i8])", "i64 @mixed(i64)");
    check("declare { x86_fp80, x86_fp80 } @complex()", "{ x86_fp80, x86_fp80 } @complex()");
    check("declare { i64 } @aligned({ i64 })", "ptr byval([32 x i8]) align 32)");
    check("declare void @aligned(ptr sret({ i64 }), { i64 })", "ptr byval([32 x i8]) align 32)");
    check("declare void @\"own er\"(ptr)", "@\"own er\"(ptr)");
}

#[test]
fn a_named_type_keeps_the_headers_meaning_in_callbacks_and_indirect_calls() {
    let text = "%U = type { double }\ndeclare %U @mixed(%U)
        define %U @callback(ptr %f, %U %u) { %r = call %U %f(%U %u) ret %U %r }";
    check(text, "define i64 @callback(ptr %f, i64 %u.0)");
    check(text, "call i64 %f(i64 ");
    let literal = text.replace("%U = type { double }\n", "").replace("%U", "{ double }");
    assert_eq!(lowered(&literal).expect("no error").1[0].severity, Severity::Warning);
}

#[test]
fn an_indirect_call_follows_the_functions_that_it_may_reach() {
    let text = "@table = constant [1 x ptr] [ptr @mixed]
        declare { double } @mixed({ double })
        declare { double } @plain({ double })
        define void @f(ptr %g) { call { double } %g({ double } undef) ret void }";
    check(text, "call i64 %g(i64 ");
    check(text, "declare double @plain(double)");
    check_error(&format!("@other = global ptr @plain\n{text}"), "may reach `mixed` or `plain`");
}

#[test]
fn a_prototype_that_does_not_fit_is_refused() {
    check_error("declare i16 @narrow(i8)", "number 1 here, but 2 in the header");
    check_error("declare i16 @narrow(i8, i1, ...)", "2 and `...` here");
    check_error(
        "declare i32 @narrow(i8, i1)",
        "`i32` (4 bytes) does not match the header's `short`",
    );
    check_error("declare half @narrow(i8, i1)", "does not match");
    check_error("declare void @narrow(i8, i1)", "does not match");
    check_error("declare { float } @mixed(i64)", "does not match");
    check_error("declare i64 @mixed(ptr byval(i64))", "written `byval`");
}

#[test]
fn a_non_trivial_class_is_never_byte_copied() {
    let caller = |value: &str| {
        format!(
            "declare void @\"own er\"({{ i64 }})
             define void @f() {{ %t = alloca {{ i64 }} %v = load {{ i64 }}, ptr %t
               call void @\"own er\"({{ i64 }} {value}) ret void }}"
        )
    };
    check(&caller("%v"), "call void @\"own er\"(ptr %t)");
    check_error(&caller("zeroinitializer"), "non-trivial");
    check_error("define { i64 } @owned() { ret { i64 } zeroinitializer }", "non-trivial");
    let stubs =
        with_header(|header| declare(header, &Target::default(), true, None)).expect("no error");
    assert!(stubs.lowered.text.contains("%result.coerce = alloca %union.U"));
    let (_, last_stubs) = stubs.lowered.text.split_once("@\"own er\"").expect("a declaration");
    assert!(!last_stubs.contains("load") && !last_stubs.contains("call void @llvm.memcpy"));
}

#[test]
fn declarations() {
    let declared =
        with_header(|header| declare(header, &Target::default(), false, None)).expect("no error");
    let lines: Vec<_> =
        declared.lowered.text.lines().skip(2).filter(|line| !line.is_empty()).collect();
    assert_eq!(
        lines,
        [
            "%union.U = type { double }",
            "%struct.A = type { i64, [24 x i8] }",
            "%struct.O = type { i64 }",
            "declare signext i16 @narrow(i8 zeroext %result, i1 zeroext %b)",
            "declare i64 @mixed(i64 %result.0)",
            "declare { x86_fp80, x86_fp80 } @complex()",
            "declare void @aligned(ptr dead_on_unwind writable sret(%struct.A) align 32 %result_, \
             ptr byval(%struct.A) align 32 %result)",
            "declare void @\"own er\"(ptr %result)",
            "declare void @owned(ptr dead_on_unwind writable sret(%struct.O) align 8)",
            "!eightbyte.lowered = !{}",
        ]
    );
}

#[test]
fn no_two_parameters_share_a_name() {
    let mut types = Types::new(Target::default());
    let long = "x".repeat(2000);
    let names = ["a", "a", "arg1", &long].map(|name| Some(types.names.intern(name)));
    let signature = Signature::new(types.void(), vec![types.int(Int::Int); 4]);
    let prototypes =
        &[Prototype { symbol: "f".into(), param_names: names.into(), signature, target: None }];
    for stubs in [false, true] {
        let declared = declare(&Header { types: &types, prototypes }, types.target(), stubs, None);
        let text = declared.expect("no error").lowered.text;
        assert!(
            text.contains("declare void @f(i32 %a, i32 %arg1_, i32 %arg1, i32 %arg3)"),
            "{text}"
        );
    }
}

#[test]
fn the_marks_of_stubs_name_their_prototype() {
    let declared =
        with_header(|header| declare(header, &Target::default(), true, None)).expect("no error");
    let text = &declared.lowered.text;
    let (start, end) = (text.find("@mixed("), text.find("@complex("));
    let marks = declared
        .lowered
        .marks
        .iter()
        .filter(|mark| (start..end).contains(&Some(mark.start as usize)));
    assert!(marks.clone().any(|mark| !mark.wire), "{text}");
    assert!(marks.clone().all(|mark| mark.function == Some(1)));
}
