//! Turns a wire signature into a WebAssembly function type, as LLVM 22 does.

use super::{SIGNATURES, has_simd};
use crate::legalize::{
    self, DEMOTED, Lanes, Legal, Part, Unit, VectorFate, by_address, not_c, scattered,
};
use crate::{
    FloatFormat, FunctionType, Location, Placed, Placement, Role, Rule, Target, Unplaceable, Wire,
    WireParam, WireSignature,
};

const SPLIT: Rule = Rule::new("no value type is that wide, and it is cut into `i64`s", SIGNATURES);
const IN_BUFFER: Rule =
    Rule::new("the caller puts arguments for the ellipsis in a buffer in memory", SIGNATURES);
const BUFFER_POINTER: Rule =
    Rule::new("param{0} points to the buffer of arguments for the ellipsis", SIGNATURES);

const LEGAL: Legal = Legal { word: 8, float, vector };
const POINTER: ValueType = ValueType { name: "i32", size: 4 };

fn float(_: &Target, format: FloatFormat) -> Option<Unit> {
    match format {
        FloatFormat::Single | FloatFormat::Double => Some(Unit::Float(format)),
        FloatFormat::Half | FloatFormat::Quad => Some(Unit::Integer),
        _ => None,
    }
}

fn vector(target: &Target, lanes: Lanes<'_>) -> VectorFate {
    match lanes.element {
        Wire::Pointer { address_space: 1.. } => VectorFate::NotModelled,
        _ if lanes.are_16_bit_floats() && target.has_feature("fp16") => VectorFate::NotModelled,
        _ if !has_simd(target) || lanes.size > 8 || lanes.are_16_bit_floats() => VectorFate::Lanes,
        _ => lanes.in_registers(16),
    }
}

#[derive(Clone, Copy)]
struct ValueType {
    name: &'static str,
    size: u64,
}

impl ValueType {
    fn of(part: &Part<'_>) -> Self {
        let (name, size) = match (part.unit, part.leaf) {
            (_, Wire::Pointer { address_space: 10 }) => ("externref", 1),
            (_, Wire::Pointer { address_space: 20 }) => ("funcref", 1),
            (Unit::Integer, Wire::Int(65..)) => ("i64", 8),
            (Unit::Integer, _) if part.size > 4 => ("i64", 8),
            (Unit::Integer, _) => ("i32", 4),
            (Unit::Float(FloatFormat::Single), _) => ("f32", 4),
            (Unit::Float(_), _) => ("f64", 8),
            (Unit::Vector(size), _) => ("v128", size),
        };
        Self { name, size }
    }
}

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let mut placement = Placement::default();
    let mut frame = Frame { target, function: FunctionType::default(), buffer: 0 };
    if let Some(result) = &signature.result {
        match &LEGAL.result(target, &result.ty)?[..] {
            [] => {}
            [part] => {
                let ty = ValueType::of(part);
                frame.function.results.push(ty.name);
                placement.result.pieces.push(part.at((Location::Result(0), ty.size)));
                legalize::extend(&mut placement.result.pieces, legalize::extension(result, 32, 64));
            }
            _ => {
                placement.hidden_result_pointer = Some(frame.param(POINTER).0);
                placement.result.reason = Some(DEMOTED.with(&[]));
            }
        }
    }
    let named = legalize::named(target, signature)?;
    for (index, param) in signature.params.iter().enumerate() {
        let area = if index < named { Area::Params } else { Area::Buffer };
        placement.params.push(frame.argument(param, area)?);
    }
    if signature.variadic {
        placement.notes.push(BUFFER_POINTER.with(&[frame.function.params.len() as u64]));
        frame.param(POINTER);
    }
    placement.stack_size = frame.buffer;
    placement.function_type = Some(frame.function);
    Ok(placement)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Area {
    Params,
    Buffer,
}

struct Frame<'a> {
    target: &'a Target,
    function: FunctionType,
    buffer: u64,
}

impl Frame<'_> {
    fn argument(&mut self, param: &WireParam, area: Area) -> Result<Placed, Unplaceable> {
        let layout = self.target.data_layout();
        let mut placed = match &param.role {
            Role::Other(name) => return Err(not_c(name)),
            Role::Nest => return Err(not_c("nest")),
            Role::InAlloca { .. } => return Err(not_c("inalloca")),
            Role::Byval { ty, .. } => {
                Placed::from(vec![by_address(0, layout.size(ty), self.take(POINTER, 1, area))])
            }
            _ => {
                let parts = LEGAL.argument(self.target, &param.ty)?;
                let piece = |part: &Part<'_>| {
                    let align = if part.starts_leaf { layout.align(part.leaf) } else { 1 };
                    part.at(self.take(ValueType::of(part), align, area))
                };
                let is_split = parts.iter().any(|part| !part.starts_leaf);
                let reason = scattered(&parts).or(is_split.then(|| SPLIT.with(&[])));
                Placed { pieces: parts.iter().map(piece).collect(), reason }
            }
        };
        legalize::extend(&mut placed.pieces, legalize::extension(param, 32, 64));
        if area == Area::Buffer {
            placed.reason = Some(IN_BUFFER.with(&[]));
        }
        Ok(placed)
    }

    fn take(&mut self, ty: ValueType, align: u64, area: Area) -> (Location, u64) {
        if area == Area::Params {
            return self.param(ty);
        }
        let offset = self.buffer.next_multiple_of(align.max(ty.size));
        self.buffer = offset + ty.size;
        (Location::Stack(offset), ty.size)
    }

    fn param(&mut self, ty: ValueType) -> (Location, u64) {
        self.function.params.push(ty.name);
        (Location::Param(self.function.params.len() as u32 - 1), ty.size)
    }
}
