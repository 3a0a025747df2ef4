//! Stage C: gives each part of a wire signature its register or stack slot, as LLVM 22 does.
//!
//! LLVM knows a composite by its being an array whose leaves all have one type. It gives such a
//! block consecutive registers, or none.

use super::{APPLE, Variant, WINDOWS_VARIADIC};
use crate::arm::neon;
use crate::legalize::{self, DEMOTED, Legal, Part, Unit, VectorFate};
use crate::{
    Bank, FloatFormat, Holding, Location, Os, Piece, Placed, Placement, Reason, Role, Rule, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

const GENERAL: [&[&str]; 9] =
    [&["x0"], &["x1"], &["x2"], &["x3"], &["x4"], &["x5"], &["x6"], &["x7"], &["x8"]];
const SIMD: [&[&str]; 8] = [&["v0"], &["v1"], &["v2"], &["v3"], &["v4"], &["v5"], &["v6"], &["v7"]];
pub(super) const BANKS: [Bank; 2] = [
    Bank { name: "general-purpose", registers: &GENERAL },
    Bank { name: "SIMD and floating-point", registers: &SIMD },
];
/// How many of each kind carry arguments.
const REGISTERS: u64 = 8;
const INDIRECT_RESULT: Location = Location::Register("x8");

const OWN_REGISTER: Rule = Rule::new(
    "its address has a register of its own, which no argument uses",
    "AAPCS64, Result return",
);
const EVEN_PAIR: Rule = Rule::new(
    "a value that is aligned to 16 bytes starts at an even register, which leaves x{0} unused",
    "AAPCS64, Parameter passing rules, C.10",
);
const ODD_PAIR: Rule =
    Rule::new("Apple lets a value that is aligned to 16 bytes start at an odd register", APPLE);
const USED_UP: [Rule; 2] = [
    Rule::new("x0 to x7 are taken", "AAPCS64, Parameter passing rules, C.13 to C.17"),
    Rule::new("v0 to v7 are taken", "AAPCS64, Parameter passing rules, C.4 to C.6"),
];
const TOO_FEW: [Rule; 2] = [
    Rule::new(
        "it needs {0 register} with only {1} left, and is never split",
        "AAPCS64, Parameter passing rules, C.12 and C.13",
    ),
    Rule::new(
        "it needs {0 register} with only {1} left, and is never split",
        "AAPCS64, Parameter passing rules, C.2 and C.3",
    ),
];
const CLOSED: [Rule; 2] = [
    Rule::new(
        "an earlier argument did not fit, which closed x{0} to later ones",
        "AAPCS64, Parameter passing rules, C.13",
    ),
    Rule::new(
        "an earlier aggregate did not fit, which closed the registers from v{0} on",
        "AAPCS64, Parameter passing rules, C.3",
    ),
];
const PACKED: Rule = Rule::new(
    "no register is left, and Apple gives it a stack slot of its own {0 byte}, not of 8",
    APPLE,
);
const ANONYMOUS: Rule = Rule::new(
    "Apple gives no register to an argument for the ellipsis",
    "Writing ARM64 code for Apple platforms, Update code that passes arguments to variadic functions",
);
const NO_SIMD: Rule = Rule::new(
    "in a variadic function Windows uses the general-purpose registers instead, even for a named \
     parameter",
    WINDOWS_VARIADIC,
);
const BYVAL: Rule = Rule::new("LLVM copies a `byval` argument to the stack", "LLVM");

const LEGAL: Legal = Legal {
    word: 8,
    float: |target, format| match format {
        FloatFormat::X87 | FloatFormat::DoubleDouble => None,
        _ => target.has_feature("fp-armv8").then_some(Unit::Float(format)),
    },
    vector: |target, lanes| match (lanes.count, lanes.size) {
        _ if !target.has_feature("neon") => VectorFate::NotModelled,
        (1, 2) if lanes.are_16_bit_floats() => VectorFate::Lanes,
        (1, ..=8) => VectorFate::Registers(8),
        // Each lane becomes a vector of its own.
        (count, 8) if !count.is_power_of_two() => VectorFate::Registers(8),
        _ => neon::fate(lanes),
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    General,
    Simd,
}

impl Class {
    fn of(part: &Part<'_>) -> Self {
        if part.unit == Unit::Integer { Self::General } else { Self::Simd }
    }

    fn register(self, number: u64) -> (Location, u64) {
        match self {
            Self::General => (Location::Register(GENERAL[number as usize][0]), 8),
            Self::Simd => (Location::Register(SIMD[number as usize][0]), 16),
        }
    }
}

/// The size of the machine type that holds a part.
fn width(part: &Part<'_>) -> u64 {
    match (part.unit, part.leaf) {
        (Unit::Vector(size), _) => size,
        (Unit::Float(_), _) => part.size,
        (Unit::Integer, Wire::Int(33..)) => 8,
        (Unit::Integer, _) => part.size.next_power_of_two().max(4),
    }
}

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let mut placement = Placement::default();
    if let Some(result) = &signature.result {
        match in_result_registers(result, &LEGAL.result(target, &result.ty)?) {
            Some(placed) => placement.result = placed,
            None => {
                placement.result.reason = Some(DEMOTED.with(&[]));
                placement.hidden_result_pointer = Some(INDIRECT_RESULT);
            }
        }
    }
    let variant = Variant::of(target, signature.convention);
    let mut frame = Frame { target, variant, next: [0; 2], closed: [None; 2], stack: 0, why: None };
    // LLVM drops the arguments of no size before it counts off the named ones.
    let mut index = 0;
    for param in &signature.params {
        let position = Position::of(signature, index, variant);
        index += usize::from(target.data_layout().size(&param.ty) > 0);
        let pieces = frame.param(param, position)?;
        legalize::check_area(frame.stack)?;
        placement.params.push(Placed { pieces, reason: frame.why.take() });
    }
    placement.stack_size = frame.stack;
    let is_microsofts = |param: &WireParam| is_sret(param) && param.attributes.in_reg;
    if target.is_windows() && signature.params.iter().any(is_microsofts) {
        placement.returned_pointer = Some(Class::General.register(0).0);
    }
    Ok(placement)
}

fn is_sret(param: &WireParam) -> bool {
    matches!(param.role, Role::Sret { .. })
}

/// Nothing if the parts do not all fit, in which case LLVM returns the value through memory.
fn in_result_registers(result: &WireParam, parts: &[Part<'_>]) -> Option<Placed> {
    let mut next = [0..REGISTERS, 0..REGISTERS];
    let piece = |part: &Part<'_>| {
        let class = Class::of(part);
        Some(neon::piece(part, class.register(next[class as usize].next()?)))
    };
    let mut pieces = parts.iter().map(piece).collect::<Option<Vec<_>>>()?;
    legalize::extend(&mut pieces, legalize::extension(result, 32, 64));
    Some(Placed { pieces, reason: neon::reshaped(parts) })
}

/// Which rules hold for an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Position {
    Ordinary,
    AfterApplesEllipsis,
    InWindowsVariadic,
}

impl Position {
    fn of(signature: &WireSignature, index: usize, variant: Variant) -> Self {
        match variant {
            Variant::Apple if signature.variadic && index >= signature.fixed => {
                Self::AfterApplesEllipsis
            }
            Variant::Windows if signature.variadic => Self::InWindowsVariadic,
            _ => Self::Ordinary,
        }
    }
}

/// What the arguments so far have used.
struct Frame<'a> {
    target: &'a Target,
    variant: Variant,
    /// NGRN and NSRN.
    next: [u64; 2],
    /// The first register of each class that was given up unused.
    closed: [Option<u64>; 2],
    /// NSAA.
    stack: u64,
    /// The first reason for the argument in hand.
    why: Option<Reason>,
}

impl Frame<'_> {
    fn note(&mut self, reason: impl Into<Reason>) {
        self.why.get_or_insert(reason.into());
    }

    fn push(&mut self, size: u64, align: u64) -> (Location, u64) {
        let offset = self.stack.next_multiple_of(align);
        self.stack = offset + size;
        (Location::Stack(offset), size)
    }

    fn param(&mut self, param: &WireParam, position: Position) -> Result<Vec<Piece>, Unplaceable> {
        // Microsoft's C++ ABI has the result's address in x0, or in x1 after `this`.
        let is_in_sequence = param.attributes.in_reg
            && self.variant != Variant::Apple
            && self.next[Class::General as usize] < 2;
        let (size, (location, capacity)) = match &param.role {
            Role::Sret { .. } if !is_in_sequence => {
                self.note(&OWN_REGISTER);
                (8, (INDIRECT_RESULT, 8))
            }
            Role::Nest => (8, (Location::Register("x15"), 8)),
            Role::Other(name) => return Err(legalize::not_c(name)),
            Role::InAlloca { .. } => return Err(legalize::not_c("inalloca")),
            Role::Byval { .. } if position == Position::AfterApplesEllipsis => {
                let cause = "LLVM 22 makes no copy for a `byval` after Apple's ellipsis";
                return Err(Unplaceable(cause.to_owned()));
            }
            Role::Byval { ty, align } => {
                let size = self.target.data_layout().size(ty);
                self.note(&BYVAL);
                (size, self.push(size.max(1).next_multiple_of(8), (*align).max(8)))
            }
            _ => return self.value(param, position),
        };
        Ok(vec![Piece::new(0, size, location, capacity)])
    }

    fn value(&mut self, param: &WireParam, position: Position) -> Result<Vec<Piece>, Unplaceable> {
        let mut parts = LEGAL.argument(self.target, &param.ty)?;
        self.why = neon::reshaped(&parts);
        if position == Position::InWindowsVariadic {
            self.turn_floats_into_integers(&mut parts)?;
        }
        let mut pieces = match position {
            Position::AfterApplesEllipsis => self.anonymous(param, &parts),
            _ if is_block(param, &parts) => self.block(param, &parts),
            _ => legalize::leaves(&parts).flat_map(|leaf| self.leaf(param, leaf)).collect(),
        };
        // On the stack LLVM stores a narrow integer as it is.
        if matches!(pieces.last(), Some(Piece { location: Location::Register(_), .. })) {
            legalize::extend(&mut pieces, legalize::extension(param, 32, 64));
        }
        Ok(pieces)
    }

    fn turn_floats_into_integers(&mut self, parts: &mut [Part<'_>]) -> Result<(), Unplaceable> {
        for part in parts {
            match part.unit {
                Unit::Float(FloatFormat::Half | FloatFormat::BFloat) => {
                    return Err(Unplaceable(format!(
                        "LLVM 22 cannot compile a call that passes `{}` to a variadic function \
                         of the Windows convention",
                        part.leaf
                    )));
                }
                Unit::Float(FloatFormat::Single | FloatFormat::Double) => {
                    part.unit = Unit::Integer;
                    self.note(&NO_SIMD);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn block(&mut self, param: &WireParam, parts: &[Part<'_>]) -> Vec<Piece> {
        let (class, count) = (Class::of(&parts[0]), parts.len() as u64);
        let next = self.next[class as usize];
        if next + count <= REGISTERS {
            self.next[class as usize] += count;
            return parts
                .iter()
                .zip(next..)
                .map(|(part, n)| neon::piece(part, class.register(n)))
                .collect();
        }
        self.give_up(class, count);
        let align = self.target.data_layout().align(parts[0].leaf);
        let align = param.attributes.align_stack.map_or(align, u64::from).min(16);
        let least = if self.target.os == Os::Darwin { 1 } else { 8 };
        self.stack = self.stack.next_multiple_of(align.max(least));
        parts.iter().map(|part| neon::piece(part, self.push(width(part), 1))).collect()
    }

    /// Sends an argument that needs `count` registers to the stack, and all later ones of its class.
    fn give_up(&mut self, class: Class, count: u64) {
        let (at, next) = (class as usize, self.next[class as usize]);
        self.note(match self.closed[at] {
            _ if next < REGISTERS => TOO_FEW[at].with(&[count, REGISTERS - next]),
            Some(first) => CLOSED[at].with(&[first]),
            None => USED_UP[at].with(&[]),
        });
        if next < REGISTERS {
            (self.closed[at], self.next[at]) = (Some(next), REGISTERS);
        }
    }

    /// A scalar or a vector, which may have been cut into parts.
    fn leaf(&mut self, param: &WireParam, parts: &[Part<'_>]) -> Vec<Piece> {
        if parts.len() > 1 && parts[0].unit == Unit::Integer && width(&parts[0]) == 8 {
            self.start_pair();
        }
        parts.iter().map(|part| neon::piece(part, self.take(param, part))).collect()
    }

    fn start_pair(&mut self) {
        let next = self.next[Class::General as usize];
        if next + 2 > REGISTERS {
            self.give_up(Class::General, 2);
            self.stack = self.stack.next_multiple_of(16);
        } else if next % 2 == 1 && self.variant == Variant::Apple {
            self.note(&ODD_PAIR);
        } else if next % 2 == 1 {
            self.note(EVEN_PAIR.with(&[next]));
            self.next[Class::General as usize] += 1;
        }
    }

    fn take(&mut self, param: &WireParam, part: &Part<'_>) -> (Location, u64) {
        let class = Class::of(part);
        let next = self.next[class as usize];
        if next < REGISTERS {
            self.next[class as usize] += 1;
            return class.register(next);
        }
        let size = match (self.variant, &param.ty) {
            (Variant::Apple, Wire::Int(1 | 8 | 16)) => part.size,
            (Variant::Apple, _) => width(part),
            _ => width(part).max(8),
        };
        if size < 8 {
            self.note(PACKED.with(&[size]));
        }
        self.give_up(class, 1);
        self.push(size, size)
    }

    /// Apple gives each part 8 bytes or more of the stack, but keeps an array's leaves together.
    fn anonymous(&mut self, param: &WireParam, parts: &[Part<'_>]) -> Vec<Piece> {
        self.note(&ANONYMOUS);
        let is_array = is_uniform_array(param, parts);
        if is_array && !parts.is_empty() {
            self.stack = self.stack.next_multiple_of(8);
        }
        let mut pieces = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            let size = width(part);
            let is_cut =
                part.starts_leaf && parts.get(index + 1).is_some_and(|next| !next.starts_leaf);
            let slot = match part.unit {
                _ if is_array => self.push(size, 1),
                Unit::Float(_) if size < 8 => {
                    let piece = part.at(self.push(8, 8));
                    pieces.push(Piece { holding: Holding::Converted, ..piece });
                    continue;
                }
                Unit::Integer if is_cut => self.push(8, 16),
                _ => self.push(size.max(8), size.max(8)),
            };
            pieces.push(neon::piece(part, slot));
        }
        pieces
    }
}

/// LLVM keeps no integers together that are narrower than a register.
fn is_block(param: &WireParam, parts: &[Part<'_>]) -> bool {
    is_uniform_array(param, parts)
        && parts.first().is_some_and(|part| part.unit != Unit::Integer || width(part) == 8)
}

fn is_uniform_array(param: &WireParam, parts: &[Part<'_>]) -> bool {
    let is_address = |wire: &Wire| matches!(wire, Wire::Int(64) | Wire::Pointer { .. });
    let are_alike = |a: &Wire, b: &Wire| a == b || is_address(a) && is_address(b);
    matches!(param.ty, Wire::Array(..))
        && parts.windows(2).all(|pair| are_alike(pair[0].leaf, pair[1].leaf))
}
