//! The words for x86-64 System V, whose steps have classes.

mod sentence;
mod steps;

use eightbyte_abi::sysv64::{Classes, Registers, Rule};
use eightbyte_report::Name;

pub(super) use sentence::sentence;
pub(super) use steps::steps;

use super::{Side, listed, whereabouts};

pub(crate) fn class_names(classes: Classes, size: u64) -> Vec<Name> {
    classes.eightbytes(size).map(|class| class.name().into()).collect()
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
        Rule::NoGccVector => {
            "GCC has no register for a vector of one float or of 128-bit elements".to_owned()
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
