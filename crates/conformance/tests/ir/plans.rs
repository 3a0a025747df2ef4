//! Plans that are exported and applied again, plans that are drawn at random, and plans that are
//! written by hand.

use std::hash::{DefaultHasher, Hash, Hasher};

use eightbyte_conformance::oracle::Signatures;
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::Variant;
use eightbyte_conformance::{Rng, scale};
use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{File, Request};
use serde_json::{Value, json};

use crate::machine::{HOST, Machine, on_each_machine};
use crate::program::{Twins, generate};
use crate::stubs::{batch, header};
use crate::support::{
    LEVELS, Llvm, SETTINGS, THROWER, assert_same_output, gcc, lowered, lowered_on_request, planned,
    request,
};
use crate::targets::{for_variant, on_variants};
use crate::types::{Flavour, Pointers};

/// What `explain --format json` prints.
pub fn explained(request: Request) -> Value {
    serde_json::to_value(Analysis::new(request).report(None, Depth::Brief)).expect("it is JSON")
}

/// Applying the exported plans gives the very text that `lower` does, even with no target to
/// fall back on.
fn check_round_trip(request: &Request) {
    let mut file: Value =
        serde_json::from_str(&Analysis::new(request.clone()).plans()).expect("it is JSON");
    file["others"] = json!("keep");
    let expected = lowered_on_request(request.clone());
    for plans in [explained(request.clone()), file] {
        let plan = Some(File { name: "plans.json".to_owned(), text: plans.to_string() });
        let text = lowered_on_request(Request { plan, ..request.clone() });
        let difference = text.lines().zip(expected.lines()).find(|(a, b)| a != b);
        assert!(text == expected, "{difference:#?}");
    }
}

fn with_settings(ir: &str, variant: Variant) -> String {
    let target = variant.target();
    let (layout, triple) = (target.data_layout().as_str(), target.triple());
    format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n{ir}")
}

#[test]
fn exported_plans_lower_alike_on_every_variant() {
    on_variants(|number, variant| {
        let seeds = (1000 * number as u64..).take(scale(1, 10));
        for seed in seeds.clone() {
            let is_hosted = variant.0 == HOST.0;
            let flavour = if is_hosted { Flavour::Hosted } else { Flavour::Portable };
            let pointers = if seed % 4 == 3 { Pointers::Typed } else { Pointers::Opaque };
            let ir = with_settings(&generate(seed, pointers, Twins::InC, flavour).ir, variant);
            check_round_trip(&for_variant(request("input.ll", &ir), variant));
        }
        format!("{} programs", seeds.count())
    });
}

/// A plan spells out the structs that `lower` has by name.
#[test]
fn exported_plans_declare_alike_on_every_machine() {
    on_each_machine(|number, variant| {
        let (batch, _) = batch(number, variant, scale(30, 300));
        let request = for_variant(request("input.h", &header(&batch)), variant);
        let plan = Some(File {
            name: "plans.json".to_owned(),
            text: explained(request.clone()).to_string(),
        });
        let [planned, usual] =
            [plan, None].map(|plan| lowered_on_request(Request { plan, ..request.clone() }));
        let [planned, usual] = [&planned, &usual].map(|module| Signatures::read(module));
        for prototype in &batch.prototypes {
            let name = &prototype.name;
            assert!(usual.function(name).is_some(), "`{name}` is not declared");
            assert_eq!(
                planned.function(name),
                usual.function(name),
                "{}",
                batch.excerpt(prototype)
            );
        }
    });
}

fn heads(module: &str) -> Vec<&str> {
    let is_head = |line: &&str| line.starts_with("de") && !line.contains("@llvm.mem");
    module.lines().filter(is_head).collect()
}

#[test]
fn exported_plans_run_on_a_module_with_no_data_layout() {
    let scratch = Scratch::default();
    gcc(&scratch, "thrower.cpp", THROWER);
    for seed in 0..scale(2, 30) as u64 {
        let (pointers, llvm) =
            if seed % 2 == 0 { (Pointers::Opaque, Llvm(22)) } else { (Pointers::Typed, Llvm(14)) };
        let program = generate(seed, pointers, Twins::InC, Flavour::Hosted);
        let plans = explained(request("input.ll", &program.ir)).to_string();
        let (module, usual) = (planned(&program.ir, &plans), lowered(&program.ir));
        assert!(!module.contains("target "), "seed {seed}: it has gained settings");
        assert_eq!(heads(&module), heads(&usual), "seed {seed}");
        gcc(&scratch, "twins.c", &program.c);
        let settings: String = usual.split_inclusive('\n').take(2).collect();
        let run =
            |module: &str, level| llvm.run(&scratch, module, level, &["twins.o", "thrower.o"]);
        let (expected, module) = (run(&usual, "-O0"), settings + &module);
        for level in &LEVELS[..scale(1, 2)] {
            assert_same_output(&run(&module, level), &expected, &format!("seed {seed}, {level}"));
        }
    }
}

/// Plans for the functions that a random program defines. Those of one type get the same, so that
/// indirect calls can follow them. `choose` is given a value's report, and whether it is a result.
pub fn drawn_plans(ir: &str, choose: fn(&mut Rng, &Value, bool) -> Value) -> String {
    let report = explained(request("input.ll", ir));
    let mut plans = serde_json::Map::new();
    for function in report["functions"].as_array().expect("a list") {
        let name = function["name"].as_str().expect("a name");
        let params = function["params"].as_array().expect("a list");
        let mut hasher = DefaultHasher::new();
        params
            .iter()
            .chain([&function["result"]])
            .for_each(|v| v["type"].as_str().hash(&mut hasher));
        let mut rng = Rng::new(hasher.finish());
        if name.starts_with('f') {
            let result = choose(&mut rng, &function["result"], true);
            let params: Vec<_> =
                params.iter().map(|param| choose(&mut rng, param, false)).collect();
            plans.insert(name.to_owned(), json!({ "result": result, "params": params }));
        }
    }
    json!({ "version": 1, "others": "keep", "functions": plans }).to_string()
}

pub fn is_struct(value: &Value) -> bool {
    value["type"].as_str().is_some_and(|ty| ty.contains(['%', '{']))
}

fn any_mode(rng: &mut Rng, value: &Value, is_result: bool) -> Value {
    let (size, ty) = (value["size"].as_u64().expect("a size"), &value["type"]);
    let words = format!("[{} x i32]", size.div_ceil(4));
    let mut plan = match (rng.below(7), is_result) {
        _ if size == 0 => return json!("direct"),
        (0, _) => json!({ "type": words }),
        (1, _) if size > 4 => {
            let rest = format!("[{} x i16]", size.div_ceil(2) - 1);
            json!({ "parts": [{ "offset": 2, "type": rest }, { "offset": 0, "type": "i16" }] })
        }
        (2, _) if ty == "i1" || ty == "i16" => json!({ "mode": "widen", "type": "i64" }),
        (2, _) => json!({ "type": format!("{{ i64, {words} }}") }),
        (3..6, true) => json!({ "mode": "sret", "align": rng.pick(&[8, 32]) }),
        (3, false) => json!({ "mode": "byref", "attribute": rng.percent(50) }),
        (4, false) => json!({ "mode": "byval", "align": 8 }),
        (5, false) if is_struct(value) => json!({ "mode": "expand" }),
        _ => json!({ "flatten": !is_result }),
    };
    if !is_result && rng.percent(15) {
        plan["padding"] = json!("plain");
    }
    plan
}

/// One output serves machines with different sizes and byte orders.
#[test]
fn random_plans_keep_a_programs_meaning_with_and_without_a_data_layout() {
    let variants =
        ["x86_64-unknown-linux-gnu", "i686-unknown-linux-gnu", "s390x-unknown-linux-gnu"];
    for (variant, first) in variants.map(Variant).into_iter().zip([0, 1000, 2000]) {
        let machine = Machine::new(variant);
        for seed in (first..).take(scale(1, 12)) {
            let pointers = if seed % 3 == 2 { Pointers::Typed } else { Pointers::Opaque };
            let program = generate(seed, pointers, Twins::InIr, Flavour::Portable);
            let plans = drawn_plans(&program.ir, any_mode);
            machine.compile("helpers.c", &program.c, "-O0");
            let run = |module: &str, level| {
                machine.compile("module.ll", module, level);
                machine.run(&["module.o", "helpers.o"])
            };
            let expected = run(&program.ir, "-O0");
            for input in [with_settings(&program.ir, variant), program.ir.clone()] {
                let module = planned(&input, &plans);
                if pointers == Pointers::Typed {
                    Llvm(14).verify(&module);
                }
                let context = format!("{}, seed {seed}", variant.0);
                assert_same_output(&run(&module, LEVELS[seed as usize % 2]), &expected, &context);
            }
        }
    }
}

const WRITTEN: [&str; 12] = [
    "i1",
    "i16 signext",
    "i32 inreg",
    "double",
    "i8*",
    "<4 x i1>",
    "{}",
    "{ i8, i1, i8* } noundef",
    "[3 x float]",
    "{ i64, i64 }* byval({ i64, i64 })",
    "{ i8 }* sret({ i8 })",
    "i8* nest",
];

/// A mode with options that may suit neither it nor the value.
fn any_options(rng: &mut Rng) -> Value {
    let modes = [
        "direct", "direct", "extend", "ignore", "expand", "sret", "byval", "byref", "widen",
        "promote",
    ];
    let types = [
        "i8",
        "i128",
        "ptr",
        "<4 x i8>",
        "{ i64, i64 }",
        "{}",
        "[2 x <2 x double>]",
        "{ i1, [2 x ptr] }",
    ];
    let mut plan = json!({ "mode": rng.pick(&modes) });
    for _ in 0..rng.below(3) {
        let (name, value) = match rng.below(10) {
            0..3 => ("type", json!(rng.pick(&types))),
            3 => ("extension", json!("zeroext")),
            4 => ("padding", json!("inreg")),
            5 => (
                "parts",
                json!([{ "offset": 0, "type": rng.pick(&types) }, { "offset": 1, "type": "i128" }]),
            ),
            6 => (
                rng.pick(&["offset", "size", "align", "addrspace", "alignstack"]),
                json!(rng.pick(&[0, 1, 4, 64])),
            ),
            _ => (
                rng.pick(&[
                    "flatten",
                    "attribute",
                    "after_this",
                    "noalias",
                    "inreg",
                    "noext",
                    "in_place",
                ]),
                json!(true),
            ),
        };
        plan[name] = value;
    }
    plan
}

/// A function that calls itself in each way, and a plan for it.
fn any_function(rng: &mut Rng, name: &str) -> (String, Value) {
    let params: Vec<_> = (0..rng.below(3)).map(|_| rng.pick(&WRITTEN)).collect();
    let has_sret = params.iter().any(|param| param.contains("sret"));
    let result =
        if has_sret { "void" } else { rng.pick(&["void", "i1", "i8*", "{ i8, i1, i8* }", "{}"]) };
    let list: Vec<_> = params.iter().zip(0..).map(|(param, at)| format!("{param} %{at}")).collect();
    let (call, first) = (format!("{result} @{name}({})", list.join(", ")), params.len() + 1);
    let define = |at: usize| if result == "void" { String::new() } else { format!("%{at} = ") };
    let ret = |at: usize| {
        if result == "void" { "ret void".to_owned() } else { format!("ret {result} %{at}") }
    };
    let body = match rng.below(3) {
        0 => format!("{}tail call {call}\n{}", define(first), ret(first)),
        1 => format!("{}musttail call {call}\n{}", define(first), ret(first)),
        _ => format!(
            "{}invoke {call} to label %ok unwind label %no\nok:\n{}\nno:\n\
             %caught = landingpad i32 cleanup\nunreachable",
            define(first),
            ret(first)
        ),
    };
    let text = format!("define {call} personality i8* null {{\n{body}\n}}\n");
    let count = params.len() - usize::from(has_sret);
    let params: Vec<_> = (0..count).map(|_| any_options(rng)).collect();
    (
        text,
        json!({ "result": if rng.percent(30) { json!({}) } else { any_options(rng) }, "params": params }),
    )
}

#[test]
fn whatever_is_not_refused_verifies() {
    let file = |functions| json!({ "version": 1, "functions": functions }).to_string();
    for (seed, settings) in (0..).zip(["", SETTINGS, "target datalayout = \"E-p:32:32\"\n"]) {
        let (mut rng, mut ir, mut plans) = (Rng::new(seed), settings.to_owned(), json!({}));
        for number in 0..scale(1500, 20_000) {
            let name = format!("f{number}");
            let (text, plan) = any_function(&mut rng, &name);
            let is_valid = ["sret", "nest"].iter().all(|role| text.matches(role).count() <= 2);
            let given = Some(File { name: name.clone(), text: file(json!({ &name: plan })) });
            let alone = Request {
                plan: given,
                llvm: Some(22),
                ..request("input.ll", &[settings, &text].concat())
            };
            if is_valid && Analysis::new(alone).lower().0.is_some() {
                (ir, plans[&name]) = (ir + &text, plan);
            }
        }
        assert!(ir.matches("define").count() > 100, "too few plans fit");
        let plan = Some(File { name: "plans.json".to_owned(), text: file(plans) });
        let whole = Request { plan, llvm: Some(22), ..request("input.ll", &ir) };
        Llvm(22).verify(&lowered_on_request(whole));
    }
}

/// The stored plan of version 1, with C on the other side that spells out what the plan says.
#[test]
fn the_stored_plan_verifies_and_runs() {
    let ir = include_str!("../../../engine/tests/plans/modes.ll");
    let plans = include_str!("../../../engine/tests/plans/modes.json");
    let c = "int printf(const char *, ...);
        struct Big { long a, b, c; };
        void show(long n) { printf(\"%ld \", n); }
        long expanded(signed char a, double b, short c) { return a + b + c; }
        void by_reference(struct Big *big) { show(big->c); big->c = 0; }
        long high_half(long high) { return high + 1; }
        void aligned(int a, long b, int c, int d) { show(a + b + c + d); }
        struct Big in_memory(struct Big big) { big.a++; return big; }";
    let scratch = Scratch::default();
    gcc(&scratch, "other.c", c);
    for input in [ir.to_owned(), [SETTINGS, ir].concat()] {
        let module = planned(&input, plans);
        assert_eq!(module.contains("datalayout"), input.contains("datalayout"));
        for level in LEVELS {
            let printed = Llvm(22).run(&scratch, &module, level, &["other.o"]);
            assert_eq!(printed, "6 3 3 21 10 2 7 8 ", "{level}:\n{module}");
        }
    }
}
