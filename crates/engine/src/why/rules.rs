//! The words for conventions whose rules carry their own text.

use std::fmt::Write;

use eightbyte_abi::{Reason, Types};
use eightbyte_report::{Step, Value};

use super::{Side, whereabouts};

/// The rule's text with the reason's numbers and type in it.
fn clause(types: &Types, reason: &Reason) -> String {
    let mut parts = reason.rule.text.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (field, rest) = part.split_once('}').unwrap_or((part, ""));
        let (name, noun) = field.split_once(' ').unwrap_or((field, ""));
        let number =
            ["0", "1", "2"].iter().position(|&digit| digit == name).map(|at| reason.numbers[at]);
        // Writing to a string cannot fail.
        let _ = match (number, reason.ty) {
            (Some(number), _) if noun.is_empty() => write!(text, "{number}"),
            (Some(number), _) => {
                write!(text, "{number} {noun}{}", if number == 1 { "" } else { "s" })
            }
            (None, Some(ty)) if field == "type" => text.write_str(&types.spell(ty)),
            _ => write!(text, "{{{field}}}"),
        };
        text += rest;
    }
    text
}

/// A register's name keeps its small letter.
fn capitalised(mut text: String) -> String {
    let is_word =
        text.split(' ').next().is_some_and(|word| !word.contains(|c: char| c.is_ascii_digit()));
    if let Some(first) = text.get_mut(..1).filter(|_| is_word) {
        first.make_ascii_uppercase();
    }
    text
}

/// A reason as a sentence of its own.
pub(crate) fn statement(types: &Types, reason: &Reason) -> String {
    capitalised(clause(types, reason)) + "."
}

fn outcome(value: &Value, side: Side) -> String {
    if value.pointer.is_none() && value.pieces.is_empty() {
        return "it takes no register and no stack".to_owned();
    }
    let extended = value.extension.map_or(String::new(), |extension| format!(", {extension}"));
    format!("it {} {}{extended}", side.verb(), whereabouts(value))
}

/// From the front end's last reason and the back end's first.
pub(super) fn sentence(
    types: &Types,
    value: &Value,
    side: Side,
    verdict: Option<&Reason>,
    moved: Option<&Reason>,
) -> String {
    let causes: Vec<_> =
        verdict.into_iter().chain(moved).map(|reason| clause(types, reason)).collect();
    let so = if causes.is_empty() { "" } else { ", so " };
    capitalised(format!("{}{so}{}.", causes.join("; "), outcome(value, side)))
}

pub(super) fn steps(
    types: &Types,
    value: &Value,
    side: Side,
    reasons: &[Reason],
    moves: &[&Reason],
) -> Vec<Step> {
    let mut all: Vec<_> = reasons.iter().chain(moves.iter().copied()).collect();
    all.dedup();
    let step = |(index, reason): (usize, &&Reason)| {
        let bits = reason.bits.clone().unwrap_or(0..value.size * 8);
        let mut members = value.members.iter();
        let member = members.position(|member| {
            reason.bits.is_some()
                && (member.offset_bits, member.size_bits) == (bits.start, bits.end - bits.start)
        });
        let is_last = index + 1 == all.len();
        Step {
            text: if is_last {
                sentence(types, value, side, Some(reason), None)
            } else {
                statement(types, reason)
            },
            rule: reason.rule.source.into(),
            member,
            offset_bits: bits.start,
            size_bits: bits.end - bits.start,
            before: Vec::new(),
            after: Vec::new(),
        }
    };
    all.iter().enumerate().map(step).collect()
}
