//! Which types have registers on x86, and where LLVM returns them. All its conventions share this,
//! in 32 bits and in 64.

use crate::legalize::{self, DEMOTED, Lanes, Legal, Part, Unit, VectorFate, scattered};
use crate::{
    Arch, FloatFormat, Holding, Location, Os, Piece, Placed, Placement, Role, Simd, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

pub(crate) const VECTOR: [&[&str]; 8] = [
    &["xmm0", "ymm0", "zmm0"],
    &["xmm1", "ymm1", "zmm1"],
    &["xmm2", "ymm2", "zmm2"],
    &["xmm3", "ymm3", "zmm3"],
    &["xmm4", "ymm4", "zmm4"],
    &["xmm5", "ymm5", "zmm5"],
    &["xmm6", "ymm6", "zmm6"],
    &["xmm7", "ymm7", "zmm7"],
];

/// The conventions have two. LLVM goes on to a third for types that C never returns.
const RESULTS_32: [&str; 3] = ["eax", "edx", "ecx"];
const RESULTS_64: [&str; 3] = ["rax", "rdx", "rcx"];
const X87_RESULTS: [&str; 2] = ["st0", "st1"];

/// Replaces `parts` with those of an argument.
pub(crate) fn cut_argument<'a>(
    target: &Target,
    wire: &'a Wire,
    parts: &mut Vec<Part<'a>>,
) -> Result<(), Unplaceable> {
    cut(target, wire, parts)?;
    legalize::check_parts(wire, parts)
}

fn cut<'a>(target: &Target, wire: &'a Wire, parts: &mut Vec<Part<'a>>) -> Result<(), Unplaceable> {
    Legal { word: target.word_size(), float, vector }.cut(target, wire, parts).map_err(|error| {
        let is_32 = target.arch == Arch::X86;
        let missing = match wire {
            Wire::Float(FloatFormat::X87) => "the x87 registers",
            _ if !is_32 && target.simd() < Simd::Sse2 => "SSE2",
            _ if !target.has_x87() => "the x87 registers",
            _ => return error,
        };
        Unplaceable(format!("`{wire}` needs {missing}, which the options turn off"))
    })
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

/// A placement that has the result, and no argument yet. `first_word` is asked for the place of
/// the pointer that LLVM adds if the result has no registers.
pub(crate) fn place_result<'a>(
    target: &Target,
    signature: &'a WireSignature,
    parts: &mut Vec<Part<'a>>,
    first_word: &mut dyn FnMut() -> Location,
) -> Result<Placement, Unplaceable> {
    let params = Vec::with_capacity(signature.params.len());
    let mut placement = Placement { params, ..Placement::default() };
    if let Some(result) = &signature.result {
        cut(target, &result.ty, parts)?;
        placement.result = in_result_registers(target, result, parts).unwrap_or_else(|| {
            placement.hidden_result_pointer = Some(first_word());
            Placed { pieces: Vec::new(), reason: Some(DEMOTED.with(&[])) }
        });
    }
    let has_sret = signature.params.iter().any(|param| matches!(param.role, Role::Sret { .. }));
    if has_sret || placement.hidden_result_pointer.is_some() {
        placement.returned_pointer = Some(Location::Register(integer_results(target)[0]));
    }
    Ok(placement)
}

fn integer_results(target: &Target) -> [&'static str; 3] {
    if target.arch == Arch::X86 { RESULTS_32 } else { RESULTS_64 }
}

fn in_result_registers(target: &Target, result: &WireParam, parts: &[Part<'_>]) -> Option<Placed> {
    let mut registers = ResultRegisters { target, result, integers: 0, vectors: 0, x87: 0 };
    let mut pieces = parts.iter().map(|part| registers.take(part)).collect::<Option<Vec<_>>>()?;
    // A `_Bool` is widened to a byte alone, and only Darwin widens an `i8` or `i16`.
    let least = match result.ty {
        Wire::Int(1) => 8,
        Wire::Int(8 | 16) if target.os != Os::Darwin => 8,
        _ => 32,
    };
    let word = target.word_size() as u32 * 8;
    legalize::extend(&mut pieces, legalize::extension(result, least, word));
    Some(Placed { pieces, reason: scattered(parts) })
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
                let name = *integer_results(target).get(self.integers)?;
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
        Some(Piece { holding, ..part.at((Location::Register(name), part.size)) })
    }
}
