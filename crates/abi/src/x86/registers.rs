//! Which types have registers on x86, and where LLVM returns them, in 32 bits and in 64.

use crate::legalize::{self, DEMOTED, Lanes, Legal, Part, Unit, VectorFate, scattered};
use crate::{
    Arch, FloatFormat, Holding, Location, Piece, Placed, Simd, Target, Unplaceable, Wire, WireParam,
};

pub(crate) const VECTOR: [&[&str]; 4] = [
    &["xmm0", "ymm0", "zmm0"],
    &["xmm1", "ymm1", "zmm1"],
    &["xmm2", "ymm2", "zmm2"],
    &["xmm3", "ymm3", "zmm3"],
];

/// The conventions have two. LLVM goes on to a third for types that C never returns.
const RESULTS_32: [&str; 3] = ["eax", "edx", "ecx"];
const RESULTS_64: [&str; 3] = ["rax", "rdx", "rcx"];
const X87_RESULTS: [&str; 2] = ["st0", "st1"];

pub(crate) fn legal(target: &Target) -> Legal {
    Legal { word: target.word_size(), float, vector }
}

fn float(target: &Target, format: FloatFormat) -> Option<Unit> {
    let (is_32, has_sse2) = (target.arch == Arch::X86, target.simd() >= Simd::Sse2);
    let has_register = match format {
        FloatFormat::DoubleDouble => false,
        FloatFormat::X87 => target.has_x87(),
        FloatFormat::Quad if is_32 => return Some(Unit::Integer),
        FloatFormat::Half if is_32 && !has_sse2 => return Some(Unit::Integer),
        FloatFormat::Single | FloatFormat::Double if is_32 => target.has_x87(),
        _ => has_sse2,
    };
    has_register.then_some(Unit::Float(format))
}

fn vector(target: &Target, lanes: Lanes<'_>) -> VectorFate {
    let has_registers = match target.simd() {
        Simd::None | Simd::Sse if target.arch != Arch::X86 || lanes.are_16_bit_floats() => {
            return VectorFate::NotModelled;
        }
        Simd::None => false,
        Simd::Sse => *lanes.element == Wire::FLOAT,
        _ => lanes.size <= 8,
    };
    match lanes.count {
        _ if !has_registers => VectorFate::Lanes,
        ..8 if lanes.are_16_bit_floats() => VectorFate::Registers(16),
        1 => VectorFate::Lanes,
        _ => lanes.in_registers(target.vector_register_size()),
    }
}

/// The vector register of this number, by the name for `width` bytes.
pub(crate) fn vector_register(number: usize, width: u64) -> (Location, u64) {
    (Location::Register(VECTOR[number][(width / 16).ilog2() as usize]), width)
}

/// Where a result comes back. It has no pieces if LLVM adds a pointer for it.
pub(crate) enum Returned {
    InRegisters(Placed),
    Demoted(Placed),
}

pub(crate) fn result(target: &Target, result: &WireParam) -> Result<Returned, Unplaceable> {
    let parts = legal(target).result(target, &result.ty)?;
    let mut registers = ResultRegisters { target, result, integers: 0, vectors: 0, x87: 0 };
    let pieces: Option<Vec<_>> = parts.iter().map(|part| registers.take(part)).collect();
    let Some(mut pieces) = pieces else {
        return Ok(Returned::Demoted(Placed {
            pieces: Vec::new(),
            reason: Some(DEMOTED.with(&[])),
        }));
    };
    // A `_Bool` is widened to a byte alone, and an `i8` or `i16` not at all.
    let least = if matches!(result.ty, Wire::Int(1 | 8 | 16)) { 8 } else { 32 };
    let word = target.word_size() as u32 * 8;
    legalize::extend(&mut pieces, legalize::extension(result, least, word));
    Ok(Returned::InRegisters(Placed { pieces, reason: scattered(&parts) }))
}

struct ResultRegisters<'a> {
    target: &'a Target,
    result: &'a WireParam,
    integers: usize,
    vectors: usize,
    x87: usize,
}

impl ResultRegisters<'_> {
    fn take(&mut self, part: &Part<'_>) -> Option<Piece> {
        let target = self.target;
        let is_32 = target.arch == Arch::X86;
        let (vector_registers, width) = match part.unit {
            Unit::Integer => {
                let name =
                    if is_32 { RESULTS_32 } else { RESULTS_64 }.get(self.integers).copied()?;
                self.integers += 1;
                return Some(part.at((Location::Register(name), target.word_size())));
            }
            Unit::Vector(width) => (4, width),
            Unit::Float(FloatFormat::X87) => (0, 16),
            Unit::Float(FloatFormat::Half | FloatFormat::BFloat) => (3, 16),
            Unit::Float(_) if !is_32 => (2, 16),
            Unit::Float(_) if self.result.attributes.in_reg && target.simd() >= Simd::Sse2 => {
                (3, 16)
            }
            Unit::Float(_) => (0, 16),
        };
        if self.vectors < vector_registers {
            self.vectors += 1;
            return Some(part.at(vector_register(self.vectors - 1, width)));
        }
        let holding = match part.unit {
            Unit::Float(FloatFormat::X87) if is_32 || !target.is_windows() => Holding::Bytes,
            Unit::Float(FloatFormat::Single | FloatFormat::Double) => Holding::Converted,
            _ => return None,
        };
        let name = X87_RESULTS.get(self.x87)?;
        self.x87 += 1;
        Some(Piece { holding, ..part.at((Location::Register(name), 10)) })
    }
}
