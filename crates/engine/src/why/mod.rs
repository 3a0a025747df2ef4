//! Puts a convention's reasoning into words. Code stands between backticks.

mod eightbytes;
mod obstacle;
mod rules;

use eightbyte_abi::{Reason, Reasoning, TypeId, Types};
use eightbyte_report::{Place, Value};

pub(crate) use eightbytes::class_names;
pub(crate) use obstacle::{blame, provided_members};
pub(crate) use rules::statement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Result,
    Argument { variadic: bool },
}

impl Side {
    fn verb(self) -> &'static str {
        if self == Self::Result { "comes back" } else { "travels" }
    }
}

/// Gives a value its sentence and its steps. `moves` are the back end's reasons.
pub(crate) fn give(
    types: &Types,
    ty: TypeId,
    value: &mut Value,
    side: Side,
    reasoning: &Reasoning,
    moves: &[&Reason],
) {
    (value.why, value.steps) = match reasoning {
        _ if value.is_void() => ("Nothing is returned.".to_owned(), Vec::new()),
        Reasoning::Eightbytes(reasoning) => (
            eightbytes::sentence(types, ty, value, side, reasoning),
            eightbytes::steps(types, value, side, reasoning),
        ),
        Reasoning::Rules(reasons) => (
            rules::sentence(types, value, side, reasons.as_slice().last(), moves.first().copied()),
            rules::steps(types, value, side, reasons.as_slice(), moves),
        ),
    };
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
        value.pieces.iter().take(MOST).map(|piece| piece.to_string()).collect();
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
