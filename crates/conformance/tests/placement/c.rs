//! C prototypes, compiled by clang, against the report.

use std::collections::HashMap;
use std::fmt::Write;

use eightbyte_conformance::Rng;
use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::generate::{MASK_PRELUDE, Prototype};
use eightbyte_conformance::oracle;
use eightbyte_conformance::tools::clang_ir;
use eightbyte_conformance::variant::Variant;
use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{self as report, Answer, Request, Value};

use crate::Outcome;
use crate::check::{Checker, Verdict, fits};
use crate::machine::{Function, Machine, Trial, VALUE_SIZE, VALUES};

pub fn try_batch(machine: &Machine, rng: Rng, count: usize) -> Vec<Outcome> {
    let variant = machine.variant;
    let batch = Batch::thorough(rng, variant, count);
    let answers = answers(variant, &batch);
    // Where clang loses bytes, its code cannot find them.
    let verdicts = batch.judge(variant, &batch.ask_clang(variant));
    let sound =
        batch.prototypes.iter().zip(verdicts).filter(|(_, it)| *it == oracle::Verdict::Same);
    let kept: Vec<_> = sound
        .filter_map(|(prototype, _)| Some((prototype, answers.get(&prototype.name)?)))
        .filter(|(_, answer)| !answer.values().any(|(_, value)| loses_part_of_an_enum(value)))
        .filter(|(_, answer)| !answer.values().any(|(_, value)| has_overlapping_parts(value)))
        .collect();

    let mut source = format!(
        "{}{MASK_PRELUDE}{}extern void *spy, *callee;\n\
         extern unsigned char given[{VALUES}][{VALUE_SIZE}], masks[{VALUES}][{VALUE_SIZE}];\n",
        batch.generator.declarations, batch.generator.masks
    );
    source.extend(kept.iter().map(|(prototype, _)| subject(prototype)));
    let functions = kept.iter().map(|(prototype, answer)| Function {
        name: &prototype.name,
        values: answer.params.len() + 1,
    });
    let module = compile(machine, &source);
    machine.run(&module, &functions.collect::<Vec<_>>(), |index, trial| {
        let (prototype, answer) = kept[index];
        let verdict = Checker { machine, trial }.answer(answer);
        let verdict = verdict.and_then(|()| members(machine, answer, trial));
        verdict.map_err(|fault| format!("{}{fault}", batch.excerpt(prototype)))
    })
}

/// With eightbytes, clang drops the upper part of an enum that crosses from one into the next.
fn loses_part_of_an_enum(value: &Value) -> bool {
    let crosses = |member: &report::Member| member.size_bits == 32 && member.offset_bits == 48;
    value.eightbytes.is_some()
        && value.mode == report::Mode::Direct
        && value.members.iter().any(crosses)
}

/// A packed bit-field's integer reaches the float after it, which clang then looks for too far on.
fn has_overlapping_parts(value: &Value) -> bool {
    let first =
        value.wire.trim_start_matches(['<', '{', ' ']).split(',').next().unwrap_or_default();
    let bits = first.strip_prefix('i').and_then(|bits| bits.parse::<u64>().ok());
    let has_float =
        [", half", ", bfloat", ", float", ", double"].iter().any(|it| value.wire.contains(it));
    matches!((&value.pieces[..], bits), ([low, high], Some(bits)) if has_float && low.offset + bits / 8 > high.offset)
}

/// The answers that fit the driver, by name. A call takes the place of its function.
fn answers(variant: Variant, batch: &Batch) -> HashMap<String, Answer> {
    let request = Request {
        source: batch.header.clone(),
        calls: batch.calls(),
        target: Some(variant.triple().to_owned()),
        options: variant.options().map(str::to_owned).collect(),
        ..Request::default()
    };
    let mut answers = HashMap::new();
    for function in Analysis::new(request).report(None, Depth::Detail).functions {
        match function {
            report::Function::Answered(answer) if fits(&answer) => {
                answers.insert(answer.name.clone(), *answer)
            }
            report::Function::Answered(answer) => answers.remove(&answer.name),
            report::Function::Failed { name, .. } => answers.remove(&name),
        };
    }
    answers
}

fn subject(prototype: &Prototype) -> String {
    let name = &prototype.name;
    let (mut masks, mut body, mut arguments) = (String::new(), String::new(), Vec::new());
    for (value, ty) in (1..).zip(prototype.arguments()) {
        let _ = write!(masks, "mask_{ty}(masks[{value}]); ");
        arguments.push(format!("*({ty} *)given[{value}]"));
    }
    if let Some(ty) = prototype.result {
        let _ = write!(masks, "mask_{ty}(masks[0]); ");
        body = format!("return *({ty} *)given[0];");
    }
    format!(
        "void masks_{name}(void) {{ {masks}}}\nstatic {} {{ {body} }}\n\
         void call_{name}(void) {{ callee = {name}; ((typeof({name}) *)spy)({}); }}\n",
        prototype.head(name),
        arguments.join(", ")
    )
}

fn compile(machine: &Machine, source: &str) -> String {
    let mut flags = machine.clang_flags();
    flags.extend([
        "-fno-stack-protector",
        "-mno-stack-arg-probe",
        "-fno-asynchronous-unwind-tables",
    ]);
    flags.push("-fno-discard-value-names");
    // There is one thread, and the only library is `runtime.ll`, which knows no `-mregparm`.
    let ir = clang_ir(source, &flags).replace(" atomic ", " ").replace(" seq_cst", "");
    let is_spill = |line: &str| {
        let spilled = line.split_once(", ptr %p").and_then(|(_, name)| name.split_once(".addr"));
        spilled.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    let fit = |line: &str| match line.contains("@__atomic_load(") {
        true if line.starts_with("declare") => String::new(),
        true => line.replace(" inreg", "") + "\n",
        // A callee need not read its parameters, and on Windows LLVM takes some to be aligned.
        false if is_spill(line) => String::new(),
        false => line.replace("NumRegisterParameters", "unused") + "\n",
    };
    ir.lines().map(fit).collect()
}

/// Whether the picture's members hold every byte that the compiler says is data, and on a
/// little-endian target every bit.
fn members(machine: &Machine, answer: &Answer, trial: &Trial<'_>) -> Verdict {
    let grain = if machine.target.data_layout().big_endian { 8 } else { 1 };
    let is_drawn = |value: &Value, bit: u64| {
        value.members.iter().any(|member| {
            let end = (member.offset_bits + member.size_bits).div_ceil(grain);
            (member.offset_bits / grain..end).contains(&(bit / grain))
        })
    };
    for (index, (which, value)) in answer.values().enumerate() {
        let (_, mask) = trial.value(index);
        let mut data =
            (0..value.size * 8).filter(|bit| mask[*bit as usize / 8] >> (bit % 8) & 1 == 1);
        if let Some(bit) = data.find(|&bit| !is_drawn(value, bit)) {
            return Err(format!("{which:?}: bit {bit} is in no member"));
        }
    }
    Ok(())
}
