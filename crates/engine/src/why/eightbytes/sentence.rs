//! The one sentence that every value has.

use eightbyte_abi::sysv64::{Class, Classes, Reasoning, Rule};
use eightbyte_abi::{Kind, TypeId, Types};
use eightbyte_report::{Mode, Value};

use super::{Side, listed, memory_cause, shortage, whereabouts};

pub(crate) fn sentence(
    types: &Types,
    ty: TypeId,
    value: &Value,
    side: Side,
    reasoning: &Reasoning,
) -> String {
    let there = whereabouts(value);
    let travels = side.verb();
    let on_stack = value.pieces.iter().filter(|piece| piece.stack.is_some()).count();
    let classes = || classes(types, ty, value, reasoning);
    match reasoning.verdict {
        Rule::Empty if types.plain_kind(ty) == Kind::Void => "Nothing is returned.".to_owned(),
        Rule::Empty => "No eightbyte has a class, so it takes no register and no stack.".to_owned(),
        Rule::NoData => {
            "It holds no data, so GCC gives it no stack and no place as a result.".to_owned()
        }
        Rule::Fits { .. }
            if on_stack > 0 && value.size > 16 && side == (Side::Argument { variadic: true }) =>
        {
            format!("LLVM uses no wide vector register in a variadic call, so it goes {there}.")
        }
        Rule::Fits { .. } if on_stack > 0 => {
            format!(
                "Clang counts registers for it that an earlier argument took uncounted, so LLVM puts it {there}."
            )
        }
        Rule::Fits { .. } => {
            let extended =
                value.extension.map_or(String::new(), |extension| format!(", {extension}"));
            format!("{}, so it {travels} {there}{extended}.", classes())
        }
        Rule::IntegerWire => format!(
            "{}, but clang gives the first an integer type, so it {travels} {there}.",
            classes()
        ),
        Rule::OutOfRegisters { .. } if on_stack < value.pieces.len() => {
            format!(
                "Clang counts no register left for it, but LLVM still has one, so it travels {there}."
            )
        }
        Rule::OutOfRegisters { needs, free } => {
            let all = if value.size > 8 { "all of it" } else { "it" };
            format!("It {}, so {all} goes {there}.", shortage(needs, free))
        }
        Rule::X87Argument => {
            format!("{}, and the x87 registers carry only results, so it goes {there}.", classes())
        }
        Rule::LeftToLlvm if value.pointer.is_some() => {
            format!(
                "Clang leaves this type to LLVM, whose result registers cannot hold it, so it comes back {there}."
            )
        }
        Rule::LeftToLlvm => format!(
            "The type is MEMORY, but clang hands it to LLVM as it is, so it {travels} {there}."
        ),
        cause => {
            let consequence = match value.mode {
                Mode::Sret => format!("the callee writes it {there}"),
                Mode::Byref => format!("the caller builds it and passes it {there}"),
                _ if on_stack == 0 => {
                    format!("clang passes it as an integer, which LLVM puts {there}")
                }
                _ => format!("a copy {there}"),
            };
            format!(
                "{}, so it goes in memory: {consequence}.",
                memory_cause(cause, "It", value.size)
            )
        }
    }
}

/// The first half of a sentence: what the classes are.
fn classes(types: &Types, ty: TypeId, value: &Value, reasoning: &Reasoning) -> String {
    let names = value.eightbytes.as_deref().unwrap_or_default();
    let is_aggregate = matches!(types.plain_kind(ty), Kind::Record(_) | Kind::Array { .. });
    match (reasoning.classes, names) {
        (Classes::VECTOR, _) => "SSE followed by SSEUP fills one vector register".to_owned(),
        (Classes { low: Class::X87, .. }, _) => "It is X87 and X87UP".to_owned(),
        (_, [only]) if reasoning.contested => {
            format!("{only} wins where an integer shares an eightbyte with a float")
        }
        (_, [only]) if is_aggregate => format!("Its one eightbyte is {only}"),
        (_, [only]) if matches!(types.plain_kind(ty), Kind::Pointer { .. }) => {
            format!("A pointer is {only}")
        }
        (_, [only]) => format!("`{}` is {only}", value.ty),
        _ => {
            let contested = if reasoning.contested {
                " (an integer wins an eightbyte that it shares)"
            } else {
                ""
            };
            match names {
                [first, second] if first == second => {
                    format!("Both eightbytes are {first}{contested}")
                }
                _ => format!("Its eightbytes are {}{contested}", listed(names)),
            }
        }
    }
}
