//! Placement is proved by running code: every byte is found where the report says, by compiled
//! callees that get tagged registers and stack, and by a stub that compiled callers call.

mod machine;

use std::collections::HashMap;
use std::fmt::Write;

use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::generate::{MASK_PRELUDE, Prototype};
use eightbyte_conformance::oracle::Verdict;
use eightbyte_conformance::tools::{Scratch, clang_ir};
use eightbyte_conformance::variant::{VARIANTS, Variant};
use eightbyte_conformance::{Rng, scale};
use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Answer, Function, Reading, Request};

use machine::{VALUE_SIZE, VALUES};

const BATCH: usize = 200;

/// The answers that fit the driver, by name. A call takes the place of its function.
fn answers(variant: Variant, request: Request) -> HashMap<String, Option<Answer>> {
    let options = variant.options().map(str::to_owned).collect();
    let request = Request { target: Some(variant.triple().to_owned()), options, ..request };
    let entry = |function| match function {
        Function::Answered(answer) => (answer.name.clone(), Some(*answer).filter(machine::fits)),
        Function::Failed { name, error } => panic!("{name}: {error}"),
    };
    Analysis::new(request).report(None, Depth::Detail).functions.into_iter().map(entry).collect()
}

/// Compiles for the variant's own system, but to ELF, which links here.
fn compile(scratch: &Scratch, variant: Variant, ir: &str, options: &[&str]) {
    scratch.write("subject.ll", ir.replace("e-m:o-", "e-m:e-"));
    let triple = format!("-mtriple={}", variant.triple().replace("macosx", "macosx-elf"));
    scratch.run("llc-22", &[&[&triple, "subject.ll", "-o", "subject.s"], options].concat());
}

fn assert_all(
    variant: Variant,
    results: Vec<Result<(), String>>,
    excerpt: impl Fn(usize) -> String,
) {
    assert!(results.len() > BATCH / 2, "too few functions fit the driver");
    let faults = results
        .into_iter()
        .enumerate()
        .filter_map(|(index, result)| Some(format!("{}\n{}", excerpt(index), result.err()?)));
    let faults: Vec<_> = faults.collect();
    if let Some(shortest) = faults.iter().min_by_key(|fault| fault.len()) {
        panic!("{}: {} faults, such as\n{shortest}", variant.0, faults.len());
    }
}

fn c_subject(prototype: &Prototype) -> String {
    let name = &prototype.name;
    let (mut masks, mut callee, mut caller, mut arguments) =
        (String::new(), String::new(), String::new(), Vec::new());
    for (index, ty) in prototype.arguments().enumerate() {
        let value = index + 1;
        let _ = write!(masks, "mask_{ty}(masks[{value}]); ");
        let _ = write!(
            caller,
            "{ty} a{index}; __builtin_memcpy(&a{index}, given[{value}], sizeof({ty})); "
        );
        if index < prototype.params.len() {
            let _ = write!(callee, "__builtin_memcpy(seen[{value}], &p{index}, sizeof({ty})); ");
        }
        arguments.push(format!("a{index}"));
    }
    if let Some(ty) = prototype.result {
        let _ = write!(masks, "mask_{ty}(masks[0]); ");
        let _ = write!(callee, "{ty} r; __builtin_memcpy(&r, given[0], sizeof r); return r; ");
    }
    format!(
        "void masks_{name}(void) {{ {masks}}}\n{} {{ {callee}}}\n\
         void call_{name}(void) {{ {caller}((typeof({name}) *)spy)({}); }}\n",
        prototype.head(name),
        arguments.join(", ")
    )
}

#[test]
fn c_values_are_where_the_report_says() {
    for (number, variant) in
        VARIANTS.into_iter().enumerate().filter(|(_, variant)| machine::can_run(*variant))
    {
        for round in 0..scale(1, 25) {
            let batch =
                Batch::random(Rng::new((500_000 + number * 1000 + round) as u64), variant, BATCH);
            let answers = answers(
                variant,
                Request {
                    source: batch.header.clone(),
                    calls: batch.calls(),
                    ..Request::default()
                },
            );
            // Where clang loses bytes, its code cannot find them.
            let verdicts = batch.judge(variant, &batch.ask_clang(variant));
            let sound = batch
                .prototypes
                .iter()
                .zip(verdicts)
                .filter(|(_, verdict)| *verdict == Verdict::Same);
            let kept: Vec<_> = sound
                .filter_map(|(prototype, _)| Some((prototype, answers[&prototype.name].as_ref()?)))
                .collect();

            let mut source =
                format!("{}{MASK_PRELUDE}{}", batch.generator.declarations, batch.generator.masks);
            for buffer in ["given", "seen", "masks"] {
                let _ = writeln!(source, "extern unsigned char {buffer}[{VALUES}][{VALUE_SIZE}];");
            }
            source += "extern char spy[];\n";
            source.extend(kept.iter().map(|(prototype, _)| c_subject(prototype)));
            let scratch = Scratch::default();
            let flags = [
                variant.clang_flags(),
                vec!["-fno-stack-protector", "-Xclang", "-disable-O0-optnone"],
            ]
            .concat();
            compile(&scratch, variant, &clang_ir(&source, &flags), &["-O0", "-fast-isel=false"]);
            let functions: Vec<_> =
                kept.iter().map(|&(prototype, answer)| (answer, prototype.params.len())).collect();
            assert_all(variant, machine::run(&scratch, variant, &functions), |index| {
                batch.excerpt(kept[index].0)
            });
        }
    }
}

fn ir_type(rng: &mut Rng, depth: usize) -> String {
    const ELEMENTS: [&str; 9] =
        ["i8", "i16", "i32", "i64", "half", "bfloat", "float", "double", "ptr"];
    match rng.below(if depth < 2 { 10 } else { 7 }) {
        0..4 => rng.pick(&ELEMENTS).to_owned(),
        4 => {
            rng.pick(&["i24", "i48", "i96", "i128", "i128", "i256", "fp128", "x86_fp80"]).to_owned()
        }
        5 | 6 => format!("<{} x {}>", rng.pick(&[1, 2, 3, 4, 5, 8, 16]), rng.pick(&ELEMENTS)),
        7 => format!("[{} x {}]", rng.below(4), ir_type(rng, depth + 1)),
        _ => format!(
            "{{ {} }}",
            (0..rng.between(1, 4)).map(|_| ir_type(rng, depth + 1)).collect::<Vec<_>>().join(", ")
        ),
    }
}

/// A signature as it is written, and the three functions that the driver needs.
fn ir_subject(rng: &mut Rng, name: &str) -> (String, String, usize) {
    let count = rng.pick(&[1, 2, 4, 8, 12]);
    let types: Vec<_> = (0..=count).map(|_| ir_type(rng, 0)).collect();
    let at = |buffer: &str, value: usize| {
        format!("ptr getelementptr (i8, ptr @{buffer}, i64 {})", value * VALUE_SIZE)
    };
    let (mut masks, mut callee, mut caller, mut params) =
        (String::new(), String::new(), String::new(), Vec::new());
    for (value, ty) in types.iter().enumerate() {
        let _ = writeln!(
            masks,
            "  %m{value} = load {ty}, ptr @ones\n  store {ty} %m{value}, {}",
            at("masks", value)
        );
        if value > 0 {
            let _ = writeln!(callee, "  store {ty} %p{value}, {}", at("seen", value));
            let _ = writeln!(caller, "  %p{value} = load {ty}, {}", at("given", value));
            params.push(format!("{ty} %p{value}"));
        }
    }
    let (result, params) = (&types[0], params.join(", "));
    let head = format!("{result} @{name}({params})");
    let text = format!(
        "define void @masks_{name}() {{\n{masks}  ret void\n}}\n\
         define {head} {{\n{callee}  %r = load {result}, ptr @given\n  ret {result} %r\n}}\n\
         define void @call_{name}() {{\n{caller}  %r = call {result} @spy({params})\n  ret void\n}}\n"
    );
    (head, text, count)
}

#[test]
fn ir_values_are_where_llvm_puts_them() {
    for (number, variant) in
        VARIANTS[..3].iter().copied().enumerate().filter(|(_, variant)| machine::can_run(*variant))
    {
        for round in 0..scale(1, 25) {
            let mut rng = Rng::new((600_000 + number * 1000 + round) as u64);
            let subjects: Vec<_> =
                (0..BATCH).map(|index| ir_subject(&mut rng, &format!("f{index}"))).collect();
            let source = subjects
                .iter()
                .map(|(head, ..)| format!("declare {head}\n"))
                .collect::<Vec<_>>()
                .concat();
            let answers = answers(
                variant,
                Request { source, assume: Some(Reading::Lowered), ..Request::default() },
            );
            let kept = subjects.iter().enumerate().filter_map(|(index, subject)| {
                Some((subject, answers[&format!("f{index}")].as_ref()?))
            });
            let kept: Vec<_> = kept.collect();

            let target = variant.target();
            let mut module = format!(
                "target datalayout = \"{}\"\ndeclare void @spy()\n",
                target.data_layout().as_str()
            );
            module.extend(
                ["given", "seen", "masks", "ones"]
                    .map(|buffer| format!("@{buffer} = external global i8\n")),
            );
            module.extend(kept.iter().map(|((_, text, _), _)| text.as_str()));
            let scratch = Scratch::default();
            let features =
                format!("-mattr={}", target.register_features().as_deref().unwrap_or("+sse2"));
            compile(&scratch, variant, &module, &["-O0", "-fast-isel=false", &features]);
            let functions: Vec<_> =
                kept.iter().map(|&(subject, answer)| (answer, subject.2)).collect();
            assert_all(variant, machine::run(&scratch, variant, &functions), |index| {
                kept[index].0.0.clone()
            });
        }
    }
}
