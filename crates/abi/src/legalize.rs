//! Cuts a wire type into the parts that LLVM's back ends give one register each.
//!
//! A struct or an array falls apart into its leaves. A leaf that no register holds is cut up: an
//! integer into words, and a vector into smaller vectors or into its lanes.

use crate::{
    Extension, FloatFormat, Holding, Location, Piece, Reason, Rule, Target, Unplaceable, Wire,
    WireParam, WireSignature,
};

/// A naive `[100000 x i8]` has a part for each element, and nobody wants to see them.
pub(crate) const MAX_PARTS: usize = 4096;

const LANES: Rule =
    Rule::new("no register holds such a vector, and LLVM passes each lane on its own", "LLVM");
const SEVERAL_VECTORS: Rule = Rule::new("LLVM cuts it into vectors of {0 byte}", "LLVM");
pub(crate) const DEMOTED: Rule =
    Rule::new("LLVM has no result registers for it and adds a pointer of its own", "LLVM");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Integer,
    Float(FloatFormat),
    /// A vector register of this many bytes.
    Vector(u64),
}

/// Which types a back end has registers for.
pub(crate) struct Legal {
    /// The size of the widest integer, in bytes.
    pub word: u64,
    /// A float's unit, which is `Integer` if it travels as its bits. Absent if it has none.
    pub float: fn(&Target, FloatFormat) -> Option<Unit>,
    pub vector: fn(&Target, Lanes<'_>) -> VectorFate,
}

#[derive(Clone, Copy)]
pub(crate) struct Lanes<'a> {
    pub count: u64,
    pub element: &'a Wire,
    /// The size of one lane, in bytes.
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VectorFate {
    /// It is widened or cut to fill registers of this many bytes.
    Registers(u64),
    Lanes,
    NotModelled,
}

impl Lanes<'_> {
    /// Its fate if the element has vector registers of 16 to `widest` bytes. An odd count is
    /// rounded up just once, and that has to give a register's size exactly.
    pub(crate) fn in_registers(self, widest: u64) -> VectorFate {
        let rounded = (self.count * self.size).next_power_of_two();
        if self.count.is_power_of_two() || (16..=widest).contains(&rounded) {
            VectorFate::Registers(rounded.clamp(16, widest))
        } else {
            VectorFate::Lanes
        }
    }

    pub(crate) fn are_16_bit_floats(self) -> bool {
        matches!(self.element, Wire::Float(FloatFormat::Half | FloatFormat::BFloat))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part<'a> {
    pub unit: Unit,
    pub offset: u64,
    pub size: u64,
    /// The scalar or vector that it is cut from.
    pub leaf: &'a Wire,
    pub starts_leaf: bool,
}

impl Part<'_> {
    pub(crate) fn at(&self, (location, capacity): (Location, u64)) -> Piece {
        Piece::new(self.offset, self.size, location, capacity)
    }
}

/// The piece for `size` bytes that the back end copies, and whose address it passes at `place`.
pub(crate) fn by_address(offset: u64, size: u64, (location, capacity): (Location, u64)) -> Piece {
    Piece { holding: Holding::Address, ..Piece::new(offset, size, location, capacity) }
}

/// The parts, leaf by leaf.
pub(crate) fn leaves<'a, 'b>(parts: &'a [Part<'b>]) -> impl Iterator<Item = &'a [Part<'b>]> {
    parts.chunk_by(|_, next| !next.starts_leaf)
}

/// Why a vector is in several places, if it is.
pub(crate) fn scattered(parts: &[Part<'_>]) -> Option<Reason> {
    let second = parts.iter().find(|part| !part.starts_leaf)?;
    match (second.leaf, second.unit) {
        (_, Unit::Vector(size)) => Some(SEVERAL_VECTORS.with(&[size])),
        (Wire::Vector(2.., _), _) => Some(LANES.with(&[])),
        _ => None,
    }
}

/// How an integer's top part is extended, where a register holds `least` to `most` bits.
pub(crate) fn extension(value: &WireParam, least: u32, most: u32) -> Option<(Extension, u32)> {
    let Wire::Int(bits) = value.ty else { return None };
    let top = bits.checked_sub(1)? % most + 1;
    let width = if bits > most { most } else { top.next_power_of_two().max(least) };
    Some((value.extension?, width)).filter(|_| top < width)
}

/// Puts `extension` on the piece with an integer's most significant bits, which comes last.
pub(crate) fn extend(pieces: &mut [Piece], extension: Option<(Extension, u32)>) {
    if let Some(top) = pieces.last_mut().filter(|top| top.holding == Holding::Bytes) {
        top.extension = extension;
    }
}

/// Refuses an argument area that is so large that a further offset might overflow.
pub(crate) fn check_area(size: u64) -> Result<(), Unplaceable> {
    if size > crate::MAX_SIZE {
        let most = crate::MAX_SIZE.ilog2();
        return Err(Unplaceable(format!("the arguments take more than 2^{most} bytes")));
    }
    Ok(())
}

/// How many parameters are named, for a convention that treats the others differently.
pub(crate) fn named(target: &Target, signature: &WireSignature) -> Result<usize, Unplaceable> {
    let count = signature.params.len();
    let named = if signature.variadic { signature.fixed.min(count) } else { count };
    let is_empty = |param: &&WireParam| target.data_layout().store_size(&param.ty) == 0;
    match signature.params[..named].iter().find(is_empty) {
        Some(WireParam { ty, .. }) if named < count => Err(Unplaceable(format!(
            "after the empty `{ty}`, LLVM's caller takes an argument for the ellipsis for a named one"
        ))),
        _ => Ok(named),
    }
}

pub(crate) fn not_c(attribute: &str) -> Unplaceable {
    Unplaceable(format!("`{attribute}` is not part of the C convention"))
}

/// Refuses an argument that has too many parts to list.
pub(crate) fn check_parts(wire: &Wire, parts: &[Part<'_>]) -> Result<(), Unplaceable> {
    if parts.len() > MAX_PARTS {
        return Err(Unplaceable(format!("LLVM splits `{wire}` into over {MAX_PARTS} arguments")));
    }
    Ok(())
}

impl Legal {
    /// The parts of an argument.
    pub(crate) fn argument<'a>(
        &self,
        target: &Target,
        wire: &'a Wire,
    ) -> Result<Vec<Part<'a>>, Unplaceable> {
        let parts = self.result(target, wire)?;
        check_parts(wire, &parts)?;
        Ok(parts)
    }

    /// The parts of a result, or if they are over [`MAX_PARTS`], the first of them.
    pub(crate) fn result<'a>(
        &self,
        target: &Target,
        wire: &'a Wire,
    ) -> Result<Vec<Part<'a>>, Unplaceable> {
        let mut parts = Vec::new();
        self.cut(target, wire, &mut parts)?;
        Ok(parts)
    }

    /// Like [`Self::result`], into a buffer that serves a whole signature.
    pub(crate) fn cut<'a>(
        &self,
        target: &Target,
        wire: &'a Wire,
        parts: &mut Vec<Part<'a>>,
    ) -> Result<(), Unplaceable> {
        parts.clear();
        Cutter { legal: self, target, parts }.value(wire, 0)
    }
}

struct Cutter<'a, 'b> {
    legal: &'b Legal,
    target: &'b Target,
    parts: &'b mut Vec<Part<'a>>,
}

impl<'a> Cutter<'a, '_> {
    fn value(&mut self, wire: &'a Wire, offset: u64) -> Result<(), Unplaceable> {
        let layout = self.target.data_layout();
        let first = self.parts.len();
        match wire {
            _ if first > MAX_PARTS || layout.store_size(wire) == 0 => {}
            Wire::Array(count, element) => {
                let stride = layout.size(element);
                for index in 0..(*count).min(MAX_PARTS as u64 + 1) {
                    self.value(element, offset.saturating_add(index.saturating_mul(stride)))?;
                }
            }
            Wire::Struct(body) => {
                for (field, at) in body.fields.iter().zip(&body.offsets) {
                    self.value(field, offset.saturating_add(*at))?;
                }
            }
            Wire::Vector(count, element) => self.vector(wire, (*count).into(), element, offset)?,
            _ => self.scalar(wire, wire, offset)?,
        }
        if let Some(part) = self.parts.get_mut(first) {
            part.starts_leaf = true;
        }
        Ok(())
    }

    fn scalar(&mut self, leaf: &'a Wire, scalar: &Wire, offset: u64) -> Result<(), Unplaceable> {
        let size = self.target.data_layout().store_size(scalar);
        let unit = match scalar {
            Wire::Float(format) => (self.legal.float)(self.target, *format).ok_or_else(|| {
                Unplaceable(format!("this target, with these options, has no place for `{scalar}`"))
            })?,
            _ => Unit::Integer,
        };
        let width = if unit == Unit::Integer { self.legal.word } else { size };
        self.cut(leaf, unit, width, offset, size);
        Ok(())
    }

    fn vector(
        &mut self,
        leaf: &'a Wire,
        count: u64,
        element: &Wire,
        offset: u64,
    ) -> Result<(), Unplaceable> {
        let bits = self.target.data_layout().bits(element);
        let is_x87 = *element == Wire::Float(FloatFormat::X87);
        if bits < 8 || !(bits.is_power_of_two() || is_x87) {
            return Err(Unplaceable(format!(
                "LLVM widens each lane of `{leaf}` on its own, so its bytes do not travel as they are"
            )));
        }
        let size = bits / 8;
        match (self.legal.vector)(self.target, Lanes { count, element, size }) {
            VectorFate::Registers(width) => {
                self.cut(leaf, Unit::Vector(width), width, offset, count * size);
            }
            VectorFate::Lanes => {
                for index in (0..count).take(MAX_PARTS + 1) {
                    self.scalar(leaf, element, offset + index * size)?;
                }
            }
            VectorFate::NotModelled => {
                return Err(Unplaceable(format!(
                    "where LLVM puts `{leaf}` on this target, with these options, is not modelled"
                )));
            }
        }
        Ok(())
    }

    fn cut(&mut self, leaf: &'a Wire, unit: Unit, width: u64, offset: u64, size: u64) {
        let room = (MAX_PARTS + 1).saturating_sub(self.parts.len());
        self.parts.extend((0..size).step_by(width as usize).take(room).map(|at| Part {
            unit,
            offset: offset + at,
            size: width.min(size - at),
            leaf,
            starts_leaf: false,
        }));
    }
}
