//! Puts the classifier's reasoning into words. Code stands between backticks.

mod sentence;
mod steps;

use eightbyte_abi::sysv64::{Classes, Registers, Rule};
use eightbyte_report::{Name, Place, Value};

pub(crate) use sentence::sentence;
pub(crate) use steps::steps;

/// The size of an eightbyte.
pub(crate) const UNIT: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Result,
    Argument { variadic: bool },
}

pub(crate) fn class_names(classes: Classes, size: u64) -> Vec<Name> {
    classes.eightbytes(size).map(|class| class.name().into()).collect()
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed<T: AsRef<str>>(items: &[T]) -> String {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        text += match index {
            0 => "",
            _ if index + 1 == items.len() => " and ",
            _ => ", ",
        };
        text += item.as_ref();
    }
    text
}

/// `in xmm0 and rsi`, `on the stack at +8`.
pub(crate) fn whereabouts(value: &Value) -> String {
    const MOST: usize = 6;
    let mut places: Vec<_> =
        value.pieces.iter().take(MOST).map(|piece| piece.place().to_string()).collect();
    if value.pieces.len() > MOST {
        places.push(format!("{} more places", value.pieces.len() - MOST));
    }
    match (&value.pointer, value.pieces.as_slice()) {
        (Some(Place::Register(name)), _) => format!("through an address in {name}"),
        (Some(Place::Stack(offset)), _) => format!("through an address on the stack at +{offset}"),
        (None, []) => "nowhere".to_owned(),
        (None, [only]) if only.register.is_none() => {
            format!("on the stack at +{}", only.stack.unwrap_or(0))
        }
        _ => format!("in {}", listed(&places)),
    }
}

fn counted(count: u8, noun: &str) -> String {
    match count {
        1 => format!("one {noun}"),
        2 => format!("two {noun}s"),
        _ => format!("{count} {noun}s"),
    }
}

/// `one integer register and one vector register`.
fn registers(needs: Registers) -> String {
    let kinds = [(needs.integer, "integer register"), (needs.vector, "vector register")];
    listed(
        &kinds
            .iter()
            .filter(|kind| kind.0 > 0)
            .map(|&(count, noun)| counted(count, noun))
            .collect::<Vec<_>>(),
    )
}

/// `needs two integer registers and only r9 is left`.
fn shortage(needs: Registers, free: Registers) -> String {
    let (needed, left, noun, last) = match needs.integer > free.integer {
        true => (needs.integer, free.integer, "integer register", "r9"),
        false => (needs.vector, free.vector, "vector register", "xmm7"),
    };
    let left = if left == 0 { "none".to_owned() } else { format!("only {last}") };
    format!("needs {} and {left} is left", counted(needed, noun))
}

/// Why `subject`, which has `size` bytes, is MEMORY.
fn memory_cause(rule: Rule, subject: &str, size: u64) -> String {
    match rule {
        Rule::TooLarge if subject == "It" => format!("{size} bytes is more than two eightbytes"),
        Rule::TooLarge => format!("{subject} has {size} bytes, more than two eightbytes"),
        Rule::Unaligned(align) if subject == "It" => {
            format!("A member is off its {align}-byte alignment")
        }
        Rule::Unaligned(align) => format!("{subject} is off its {align}-byte alignment"),
        Rule::NonTrivial => format!("{subject} is non-trivial for calls and must keep its address"),
        Rule::FlexibleArray => format!("{subject} has a flexible array member"),
        Rule::VectorTooWide(widest) => {
            format!("The widest vector register has {widest} bytes and this vector has {size}")
        }
        Rule::UnnamedVector => {
            "Only a named argument gets a vector register wider than 16 bytes".to_owned()
        }
        Rule::X87Conflict => "An x87 class shares an eightbyte with a vector class".to_owned(),
        Rule::LoneX87Up => "X87UP does not follow X87".to_owned(),
        Rule::PartlyMemory => "One eightbyte is MEMORY".to_owned(),
        _ if subject == "It" => {
            "It is or holds a type that clang gives no register class".to_owned()
        }
        _ => format!("Clang gives {subject} no register class"),
    }
}
