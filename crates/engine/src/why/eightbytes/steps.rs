//! The classifier's steps, each with the rule that it applies.

use std::fmt::Write;

use eightbyte_abi::Types;
use eightbyte_abi::sysv64::{self, Access, Class, Classes, Reasoning, Rule};
use eightbyte_report::{Step, Value};

use super::{Side, class_names, listed, memory_cause, registers, shortage, whereabouts};

/// Past this, members that change no class are only counted. A union may have thousands, and every
/// function that passes it would list them.
const MOST_STEPS: usize = 256;

pub(crate) fn steps(types: &Types, value: &Value, side: Side, reasoning: &Reasoning) -> Vec<Step> {
    let names = |classes| class_names(classes, value.size);
    let in_words = |step: &sysv64::Step| {
        let subject = subject(types, step);
        Step {
            text: text(&format!("`{subject}`"), value, side, step),
            rule: citation(step, side).into(),
            member: value.members.iter().position(|member| member.path == subject),
            offset_bits: step.offset_bits,
            size_bits: step.size_bits,
            before: names(step.before),
            after: names(step.after),
        }
    };
    let (first, rest) = reasoning.steps.split_at(reasoning.steps.len().min(MOST_STEPS));
    let is_idle = |step: &sysv64::Step| step.before == step.after && !step.path.is_empty();
    let runs = rest.chunk_by(|one, next| is_idle(one) && is_idle(next)).map(|run| {
        let mut step = in_words(&run[0]);
        if run.len() > 1 {
            step.text += &format!(" The next {} steps change no class either.", run.len() - 1);
        }
        step
    });
    first.iter().map(in_words).chain(runs).collect()
}

/// `centre.u`, `f[1]`; for the value itself or an anonymous member, its type.
fn subject(types: &Types, step: &sysv64::Step) -> String {
    let mut path = String::new();
    let mut named = false;
    for access in &step.path {
        let name = match *access {
            Access::Field(record, index) => {
                let body = types.record(record).body.as_ref();
                body.and_then(|body| body.def.fields[index].name)
                    .map(|name| types.names.get(name).to_owned())
            }
            Access::Base(base) => Some(types.spell(types.record(base).ty)),
            Access::Element(index) => {
                let _ = write!(path, "[{index}]");
                named = true;
                continue;
            }
        };
        named = name.is_some();
        if let Some(name) = name {
            path += if path.is_empty() { "" } else { "." };
            path += &name;
        }
    }
    if named { path } else { types.spell(step.ty) }
}

fn text(subject: &str, value: &Value, side: Side, step: &sysv64::Step) -> String {
    let size = step.size_bits / 8;
    let classes = |classes: Classes| listed(&class_names(classes, value.size));
    match step.rule {
        Rule::Scalar => format!("{subject} is {}.", classes(step.after)),
        Rule::Start if step.path.is_empty() => match size.div_ceil(8) {
            0 => format!("{subject} has no bytes."),
            1 => format!("{subject} fits one eightbyte, which starts as NO_CLASS."),
            count => format!("{subject} has {size} bytes: {count} eightbytes, which start as NO_CLASS."),
        },
        Rule::Start => format!("{subject} is classified on its own first, from NO_CLASS."),
        Rule::Merge(own) => merge(subject, own, step),
        Rule::UnnamedBitField => "Clang takes an unnamed bit-field for padding, so no class changes.".to_owned(),
        Rule::WideArraySkipped => format!("Clang does not look into {subject}, an array of over two eightbytes."),
        Rule::FirstElement => format!("GCC gives {subject} the classes of its first element, repeated."),
        Rule::FlexibleArraySkipped => format!("GCC leaves out {subject}, a flexible array member."),
        Rule::NoData => "It holds no data, so GCC passes nothing.".to_owned(),
        Rule::LoneSseUp => "SSEUP does not follow SSE, so it becomes SSE.".to_owned(),
        Rule::Empty => "No eightbyte has a class, so nothing travels.".to_owned(),
        Rule::Fits { .. } if side == Side::Result => format!("It comes back {}.", whereabouts(value)),
        Rule::Fits { needs, free } => format!(
            "It needs {}, with {} integer and {} vector registers free, so it travels {}.",
            registers(needs), free.integer, free.vector, whereabouts(value)
        ),
        Rule::IntegerWire => {
            "To make the second half start at byte 8, clang turns the first into an `i64`, which takes an integer register.".to_owned()
        }
        Rule::OutOfRegisters { needs, free } => {
            format!("It {}. An argument is never split, and later ones may still take what is free.", shortage(needs, free))
        }
        Rule::X87Argument => "The x87 classes are passed in memory.".to_owned(),
        Rule::LeftToLlvm => format!("Clang writes it as a plain `{}`, and LLVM places that {}.", value.wire, whereabouts(value)),
        Rule::StackInteger => format!("No integer register is left, so a plain `{}` reaches the same stack slot with no `byval`.", value.wire),
        Rule::Transparent => format!("{subject} is a transparent union, so it is classified as its first member."),
        cause => format!("{}, so the whole value is MEMORY.", memory_cause(cause, subject, size)),
    }
}

/// Each eightbyte that a member touches: its index, the member's class, and the class before.
fn touched(own: Classes, before: Classes) -> impl Iterator<Item = (usize, Class, Class)> {
    [(0, own.low, before.low), (1, own.high, before.high)]
        .into_iter()
        .filter(|half| half.1 != Class::NoClass)
}

fn merge(subject: &str, own: Classes, step: &sysv64::Step) -> String {
    let effect = |(index, own, before): (usize, Class, Class)| {
        let which = match index {
            0 => "eightbyte 0",
            _ if step.size_bits > 128 => "each later eightbyte",
            _ => "eightbyte 1",
        };
        let (after, own, was) = (before.merge(own).0.name(), own.name(), before.name());
        match before {
            Class::NoClass => format!("{which} becomes {after}"),
            _ if own == was => format!("{which} stays {after}"),
            _ => format!("in {which}, {was} and {own} give {after}"),
        }
    };
    let effects: Vec<_> = touched(own, step.before).map(effect).collect();
    let own: Vec<_> = touched(own, step.before).map(|half| half.1.name()).collect();
    match own.as_slice() {
        [] => format!("{subject} has no class, so nothing changes."),
        _ => format!("{subject} is {}: {}.", listed(&own), effects.join("; ")),
    }
}

fn citation(step: &sysv64::Step, side: Side) -> String {
    let psabi = |part: &str| format!("psABI 3.2.3, {part}");
    let aggregate = |rule: &str| psabi(&format!("aggregates, rule {rule}"));
    match step.rule {
        Rule::Scalar | Rule::VectorTooWide(_) => psabi("basic types"),
        Rule::TooLarge if step.size_bits <= 512 => aggregate("5c"),
        Rule::TooLarge | Rule::Unaligned(_) => aggregate("1"),
        Rule::NonTrivial => aggregate("2"),
        Rule::Start => aggregate("3"),
        Rule::Merge(own) => {
            let clause =
                touched(own, step.before).map(|(_, own, before)| before.merge(own).1).max();
            aggregate(&format!("4{}", clause.unwrap_or('b')))
        }
        Rule::X87Conflict => aggregate("4e"),
        Rule::PartlyMemory => aggregate("5a"),
        Rule::LoneX87Up => aggregate("5b"),
        Rule::LoneSseUp => aggregate("5d"),
        Rule::UnnamedVector => "psABI 3.5.7, variable argument lists".to_owned(),
        Rule::Empty | Rule::Fits { .. } | Rule::OutOfRegisters { .. } | Rule::X87Argument => {
            psabi(if side == Side::Result { "returning of values" } else { "passing" })
        }
        Rule::Transparent => "GCC's transparent_union attribute".to_owned(),
        Rule::FirstElement
        | Rule::FlexibleArraySkipped
        | Rule::NoGccVector
        | Rule::UnknownToGcc
        | Rule::NoData => "GCC's own rule".to_owned(),
        Rule::UnnamedBitField
        | Rule::WideArraySkipped
        | Rule::FlexibleArray
        | Rule::NoRegisterClass
        | Rule::IntegerWire
        | Rule::LeftToLlvm
        | Rule::StackInteger => "clang's own rule".to_owned(),
    }
}
