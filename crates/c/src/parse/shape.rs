//! The attributes that make another type of a scalar: vectors, matrices and machine modes.

use super::attribute::Attributes;
use super::fault::Fault;
use super::{Parsed, Parser};
use crate::names::Name;
use crate::token::Kind;
use crate::vocabulary::{self, Effect};
use eightbyte_abi::{Float, Int, Kind as Type, Target, TypeId};
use eightbyte_report::Span;

const MAX_ELEMENTS: u32 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Shape {
    Bytes(u32),
    Elements(u32),
    Matrix(u32, u32),
}

impl Parser<'_> {
    pub(super) fn shape(&mut self, effect: Effect, into: &mut Attributes) -> Parsed<()> {
        self.expect(Kind::LParen)?;
        let first = self.integer_constant()?;
        let second = if effect == Effect::Matrix {
            self.expect(Kind::Comma)?;
            self.integer_constant()?
        } else {
            Ok(1)
        };
        self.expect(Kind::RParen)?;
        let count = |value: i128| u32::try_from(value).unwrap_or(0);
        match (first.map(count), second.map(count), effect) {
            (Err(fault), ..) | (_, Err(fault), _) => into.refuse(fault),
            (Ok(bytes), _, Effect::VectorSize) => into.shape = Some(Shape::Bytes(bytes)),
            (Ok(elements), _, Effect::ExtVector) => into.shape = Some(Shape::Elements(elements)),
            (Ok(rows), Ok(columns), _) => into.shape = Some(Shape::Matrix(rows, columns)),
        }
        Ok(())
    }

    /// Makes a vector or a matrix of `element` if the attributes say so, and uses that up.
    #[inline]
    pub(super) fn apply_shape(
        &mut self,
        element: TypeId,
        from: &mut Attributes,
        span: Span,
    ) -> TypeId {
        let Some(shape) = from.shape.take() else { return element };
        let shaped = self.by_value(element, span).and_then(|element| {
            let problem =
                "this vector or matrix needs whole arithmetic elements, 1 to 2^20 of them";
            self.shaped(element, shape).ok_or_else(|| self.fault_at(span, problem))
        });
        shaped.unwrap_or_else(|fault| self.spoil(element, Some(fault)))
    }

    fn shaped(&mut self, element: TypeId, shape: Shape) -> Option<TypeId> {
        let count = |count: u32| (1..=MAX_ELEMENTS).contains(&count).then_some(count);
        let size = self.types.size(element) as u32;
        let kind = match (self.types.plain_kind(element), shape) {
            (Type::Bool, Shape::Bytes(_)) | (Type::Enum { .. }, Shape::Bytes(_)) => return None,
            (
                Type::Int(_)
                | Type::Float(_)
                | Type::BitInt { .. }
                | Type::Bool
                | Type::Enum { .. },
                _,
            ) => match shape {
                Shape::Bytes(bytes) if bytes % size != 0 => return None,
                Shape::Bytes(bytes) => Type::Vector { element, count: count(bytes / size)? },
                Shape::Elements(elements) => Type::Vector { element, count: count(elements)? },
                Shape::Matrix(rows, columns) => {
                    count(rows.checked_mul(columns)?)?;
                    Type::Matrix { element, rows, columns }
                }
            },
            _ => return None,
        };
        Some(self.types.intern(kind))
    }

    /// `ty` in one of GCC's machine modes, such as `__DI__` or `V4SF`.
    pub(super) fn apply_mode(
        &mut self,
        ty: TypeId,
        mode: Name,
        span: Span,
    ) -> Result<TypeId, Fault> {
        let ty = self.by_value(ty, span)?;
        let name = vocabulary::bare(self.types.names.get(mode.symbol())).to_owned();
        self.in_mode(ty, &name).ok_or_else(|| {
            self.refusal(span, format!("mode({name})"), "this type has no such mode on this target")
        })
    }

    fn in_mode(&mut self, ty: TypeId, mode: &str) -> Option<TypeId> {
        if let Some((count, scalar)) =
            mode.strip_prefix('V').and_then(|m| m.split_at_checked(m.len().checked_sub(2)?))
        {
            let element = self.in_mode(ty, scalar)?;
            return self.shaped(element, Shape::Elements(count.parse().ok()?));
        }
        let target = self.types.target();
        let kind = match (self.types.underlying_kind(ty), mode.split_at_checked(1)?) {
            (Type::Vector { element, .. }, _) => {
                let (element, size) = (self.in_mode(element, mode)?, self.types.size(ty));
                return self.shaped(element, Shape::Bytes(size as u32));
            }
            (Type::Int(int), _) => Type::Int(
                self.int_of_size(mode_size(mode, target)?, int.is_signed(self.types.target()))?,
            ),
            (Type::Float(_), (letter, "F")) => Type::Float(mode_float(letter, target)?),
            (Type::Complex(_), (letter, "C")) => {
                let part = mode_float(letter, target)?;
                Type::Complex(self.types.float(part))
            }
            _ => return None,
        };
        Some(self.types.intern(kind))
    }

    /// The first standard integer type of this size, as compilers choose it.
    pub(super) fn int_of_size(&self, size: u64, signed: bool) -> Option<Int> {
        let fits = |int: &Int| {
            int.size(self.types.target()) == size && int.is_signed(self.types.target()) == signed
        };
        Int::ALL[1..].iter().copied().find(fits)
    }
}

fn mode_size(mode: &str, target: &Target) -> Option<u64> {
    Some(match mode {
        "QI" | "byte" => 1,
        "HI" => 2,
        "SI" => 4,
        "DI" => 8,
        "word" | "unwind_word" => target.word_size(),
        "TI" => 16,
        "pointer" => target.pointer_size,
        _ => return None,
    })
}

fn mode_float(letter: &str, target: &Target) -> Option<Float> {
    let long_double = Float::LongDouble.format(target);
    Some(match letter {
        "H" => Float::Fp16,
        "S" => Float::Float,
        "D" => Float::Double,
        "X" if long_double == Float::Float80.format(target) => Float::LongDouble,
        "T" if long_double == Float::Float128.format(target) => Float::LongDouble,
        "T" if target.has_float128() => Float::Float128,
        _ => return None,
    })
}
