//! Intel's GPU convention, as the Intel Graphics Compiler legalises signatures.
//!
//! It starts from a front end's IR, which may have `sret` and `byval` already, and undoes them for
//! small structs. So it classifies IR types and not C's, and no register assignment is modelled.

use crate::{DataLayout, Reasons, Rule, Target, Wire};

const SOURCE: &str = "Intel Graphics Compiler, LegalizeFunctionSignatures";

const fn rule(text: &'static str) -> Rule {
    Rule::new(text, SOURCE)
}

const KERNEL: Rule = rule("a kernel's signature is left alone");
const INLINED: Rule = rule("a function that is both `alwaysinline` and `internal` is left alone");
const EXTERNAL: Rule = rule(
    "a declaration is left alone unless it is marked `\"referenced-indirectly\"` or \
     `\"invoke_simd_target\"`",
);
const STACK_CALL: Rule = rule("this is a stack call, whose limit for structs is {0 bit}");
const SUBROUTINE: Rule = rule("this is a subroutine, whose limit for structs is {0 bit}");
const WITHIN_LIMIT: Rule = rule("it is a plain struct of {0 bit}, within the limit of {1}");
const OVER_LIMIT: Rule = rule("it is a struct of {0 bit}, over the limit of {1}");
const NOT_PLAIN: Rule = rule("it has a member that is not an integer, a float or a pointer");
const NOT_A_STRUCT: Rule = rule("only a struct is promoted");
const NOT_FIRST: Rule = rule("only an `sret` that is the first parameter is promoted");
const NO_PROMOTION: Rule = rule("`-mno-promote-structs` turns promotion off");
const ARRAY: Rule = rule("a stack call has no arrays as values");
const ANY_AGGREGATE: Rule = rule("a subroutine takes and returns any aggregate as a value");
const ODD_WIDTH: Rule = rule("an integer has 8, 16, 32 or 64 bits, and this one has {0}");
const LEGAL: Rule = rule("its type is legal");

/// What kind of function a signature belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Kernel,
    /// It is both `alwaysinline` and `internal`.
    Inlined,
    /// A declaration that is not marked as reaching other code of this convention.
    External,
    Subroutine,
    /// It has `"visaStackCall"`, or is called indirectly.
    StackCall,
}

/// A result or a parameter as the front end wrote it.
#[derive(Clone, Copy, Debug)]
pub enum Written<'a> {
    Value(&'a Wire),
    /// The pointee of an `sret` that is the first parameter.
    FirstSret(&'a Wire),
    LaterSret,
    Byval(&'a Wire),
    /// A type with no size, or a pointer with some other role.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    /// To this type with `zext`, and back with `trunc`.
    Widen(Wire),
    /// The pointee of `sret` or `byval` becomes a value.
    Promote,
    /// A result goes through `noalias sret`, and a parameter `byval`.
    ToMemory,
}

/// An integer that no legal one can hold, by its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooWide(pub u32);

/// # Errors
/// An integer, or a vector's element, has more than 64 bits.
pub fn classify(
    target: &Target,
    callee: Callee,
    written: Written<'_>,
    why: &mut Reasons,
) -> Result<Change, TooWide> {
    let keep = |why: &mut Reasons, rule: &'static Rule| {
        why.note(rule);
        Ok(Change::None)
    };
    let (kind, limit) = match callee {
        Callee::Kernel => return keep(why, &KERNEL),
        Callee::Inlined => return keep(why, &INLINED),
        Callee::External => return keep(why, &EXTERNAL),
        Callee::Subroutine => (&SUBROUTINE, 512),
        Callee::StackCall => (&STACK_CALL, 128),
    };
    let is_small = |wire: &Wire, why: &mut Reasons| {
        why.note(kind.with(&[limit]));
        is_plain_within(target.data_layout(), wire, limit, why)
    };
    match written {
        Written::Other => keep(why, &LEGAL),
        Written::LaterSret => keep(why, &NOT_FIRST),
        Written::FirstSret(pointee) | Written::Byval(pointee) => match pointee {
            _ if target.has_feature("no-promote-structs") => keep(why, &NO_PROMOTION),
            Wire::Struct(_) if is_small(pointee, why) => Ok(Change::Promote),
            Wire::Struct(_) => Ok(Change::None),
            _ => keep(why, &NOT_A_STRUCT),
        },
        Written::Value(wire) if !wire.is_aggregate() => widened(wire, why),
        Written::Value(_) if callee == Callee::Subroutine => keep(why, &ANY_AGGREGATE),
        Written::Value(wire) if is_small(wire, why) => Ok(Change::None),
        Written::Value(_) => Ok(Change::ToMemory),
    }
}

/// The limit is in bits, counts padding, and is inclusive.
fn is_plain_within(layout: &DataLayout, aggregate: &Wire, limit: u64, why: &mut Reasons) -> bool {
    let Wire::Struct(body) = aggregate else {
        why.note(&ARRAY);
        return false;
    };
    let is_scalar = |ty: &Wire| matches!(ty, Wire::Int(_) | Wire::Float(_) | Wire::Pointer { .. });
    if let Some(index) = body.fields.iter().position(|field| !is_scalar(field)) {
        let start = body.offsets[index].saturating_mul(8);
        let end = start.saturating_add(layout.bits(&body.fields[index]));
        why.note(NOT_PLAIN.with(&[]).at(start..end));
        return false;
    }
    let bits = layout.bits(aggregate);
    why.note(if bits <= limit { &WITHIN_LIMIT } else { &OVER_LIMIT }.with(&[bits, limit]));
    bits <= limit
}

fn widened(wire: &Wire, why: &mut Reasons) -> Result<Change, TooWide> {
    let (lanes, element) = match wire {
        Wire::Vector(lanes, element) => (Some(*lanes), &**element),
        _ => (None, wire),
    };
    match *element {
        Wire::Int(bits @ 65..) => Err(TooWide(bits)),
        Wire::Int(bits) if !matches!(bits, 8 | 16 | 32 | 64) => {
            why.note(ODD_WIDTH.with(&[bits.into()]));
            let wide = Wire::Int(bits.next_power_of_two().max(8));
            Ok(Change::Widen(lanes.map_or(wide.clone(), |lanes| Wire::vector(lanes, wide))))
        }
        _ => {
            why.note(&LEGAL);
            Ok(Change::None)
        }
    }
}
