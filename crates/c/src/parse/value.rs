//! Values of expressions, and C's conversions and arithmetic on them (C23 6.3, 6.5).

use std::cmp::Ordering;

use eightbyte_abi::{Arch, Float, Int, Kind as Type, Layout, Length, TypeId};
use eightbyte_report::Span;

use super::Parser;
use super::fault::Fault;
use crate::token::{Kind, Token};

/// Floating constants are kept as `f64`, whose integers are exact up to here.
const EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

#[derive(Clone, Copy, PartialEq)]
pub enum Constant {
    /// An integer or an address, reduced to its type's range. `unsigned __int128` wraps around.
    Int(i128),
    Float(f64),
    /// The object at a constant address, as in `((T *)0)->member`.
    At(i128),
    /// No constant.
    Variable,
    /// It may be a constant, but it cannot be known.
    Unknown(Fault),
}

#[derive(Clone, Copy)]
pub struct Value {
    pub ty: TypeId,
    pub constant: Constant,
}

impl Value {
    pub fn variable(ty: TypeId) -> Self {
        Self { ty, constant: Constant::Variable }
    }

    pub fn int(ty: TypeId, n: i128) -> Self {
        Self { ty, constant: Constant::Int(n) }
    }

    pub fn truth(self) -> Option<bool> {
        match self.constant {
            Constant::Int(n) => Some(n != 0),
            Constant::Float(x) => Some(x != 0.0),
            _ => None,
        }
    }

    /// What an operation gives when this operand, or `other`, is not a known constant.
    pub fn failure(self, other: Value) -> Constant {
        match (self.constant, other.constant) {
            (unknown @ Constant::Unknown(_), _) | (_, unknown @ Constant::Unknown(_)) => unknown,
            _ => Constant::Variable,
        }
    }
}

#[derive(Clone, Copy)]
pub struct IntegerType {
    pub bits: u32,
    pub signed: bool,
}

impl IntegerType {
    fn wrap(self, n: i128) -> i128 {
        let unused = 128_u32.saturating_sub(self.bits);
        if self.signed { n << unused >> unused } else { ((n as u128) << unused >> unused) as i128 }
    }
}

fn float_rank(float: Float) -> u8 {
    match float {
        Float::Fp16 | Float::Float16 | Float::BFloat16 => 0,
        Float::Float => 1,
        Float::Double => 2,
        Float::LongDouble | Float::Float80 => 3,
        Float::Float128 => 4,
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn integer_type(&self, ty: TypeId) -> Option<IntegerType> {
        let (bits, signed) = match self.types.underlying_kind(ty) {
            Type::Int(int) => {
                (int.size(self.types.target()) as u32 * 8, int.is_signed(self.types.target()))
            }
            Type::Bool => (1, false),
            Type::BitInt { bits, signed } => (bits, signed),
            _ => return None,
        };
        Some(IntegerType { bits, signed })
    }

    pub(super) fn is_arithmetic(&self, ty: TypeId) -> bool {
        self.integer_type(ty).is_some()
            || matches!(self.types.plain_kind(ty), Type::Float(_) | Type::Complex(_))
    }

    pub(super) fn holds(&self, ty: TypeId, n: i128) -> bool {
        self.integer_type(ty)
            .is_some_and(|integer| integer.wrap(n) == n && (integer.signed || n >= 0))
    }

    pub(super) fn int_value(&self, n: i128) -> Value {
        Value::int(self.types.int(Int::Int), n)
    }

    /// `ptrdiff_t`. The next integer type is its unsigned one, `size_t`.
    fn difference_int(&self) -> Int {
        let target = self.types.target();
        match target.pointer_size {
            4 if target.arch != Arch::Wasm32 => Int::Int,
            size if size == target.long_size() => Int::Long,
            _ => Int::LongLong,
        }
    }

    pub(super) fn size_type(&self) -> TypeId {
        self.types.int(Int::ALL[self.difference_int() as usize + 1])
    }

    /// The type of a comparison.
    fn truth_type(&self) -> TypeId {
        if self.is_cxx() { self.types.bool() } else { self.types.int(Int::Int) }
    }

    pub(super) fn size_value(&self, size: Result<u64, Fault>) -> Value {
        let constant = size.map_or_else(Constant::Unknown, |size| Constant::Int(size.into()));
        Value { ty: self.size_type(), constant }
    }

    /// A value of which not even the type is known.
    pub(super) fn unknown_value(&mut self, fault: Fault) -> Value {
        let name = self.types.names.intern("typeof(…)");
        Value { ty: self.poison(name, fault), constant: Constant::Unknown(fault) }
    }

    #[inline]
    pub(super) fn integer_of(&mut self, value: Value, span: Span) -> Result<i128, Fault> {
        match (value.constant, self.integer_type(value.ty)) {
            (Constant::Int(n), Some(integer)) => {
                Ok(if n < 0 && !integer.signed { i128::MAX } else { n })
            }
            (Constant::Unknown(fault), _) => Err(fault),
            _ => Err(self.fault_at(span, "this is not an integer constant")),
        }
    }

    /// What `sizeof` and `_Alignof` go by. GNU C gives `void` and functions one byte.
    pub(super) fn layout_of(&mut self, ty: TypeId, span: Span) -> Result<Layout, Fault> {
        let ty = self.types.referent(ty).unwrap_or(ty);
        if let Some(cxx) = self.grammar {
            (cxx.settle)(self, ty);
        }
        match self.types.plain_kind(ty) {
            Type::Void => Ok(Layout { size: 1, align: 1 }),
            Type::Function(_) => Ok(Layout { size: 1, align: 4 }),
            _ => {
                let ty = self.by_value(ty, span)?;
                self.types.layout(ty).map_err(|error| self.fault_at(span, error.to_string()))
            }
        }
    }

    pub(super) fn is_variable_length(&self, mut ty: TypeId) -> bool {
        for _ in 0..eightbyte_abi::MAX_DEPTH {
            match self.types.plain_kind(ty) {
                Type::Array { length: Length::Variable, .. } => return true,
                Type::Array { element, .. } => ty = element,
                _ => break,
            }
        }
        false
    }

    /// The value of an operand: arrays and functions decay, and qualifiers go (6.3.2.1).
    #[inline]
    pub(super) fn rvalue(&mut self, value: Value) -> Value {
        let ty = match self.types.plain_kind(value.ty) {
            Type::Array { .. } | Type::Function(_) => {
                let pointer = self.decayed(value.ty);
                return self.address_of(value, pointer);
            }
            Type::Atomic(inner) => self.types.plain(inner),
            _ => self.types.plain(value.ty),
        };
        match value.constant {
            Constant::At(_) => Value::variable(ty),
            constant => Value { ty, constant },
        }
    }

    pub(super) fn address_of(&self, object: Value, pointer: TypeId) -> Value {
        match object.constant {
            Constant::At(address) => Value::int(pointer, address),
            _ => Value { ty: pointer, constant: object.failure(object) },
        }
    }

    /// The integer promotions (6.3.1.1).
    pub(super) fn promoted(&self, ty: TypeId) -> TypeId {
        match self.types.underlying_kind(ty) {
            _ if self.is_cxx() && self.scope.narrow_enums.contains(&self.types.plain(ty)) => {
                self.types.int(Int::Int)
            }
            Type::Int(int) if int.size(self.types.target()) >= 4 => self.types.int(int),
            Type::Int(_) | Type::Bool => self.types.int(Int::Int),
            _ => ty,
        }
    }

    /// The default argument promotions (6.5.3.3). A type that they leave alone keeps its name.
    pub(super) fn promoted_argument(&mut self, ty: TypeId) -> TypeId {
        let ty = self.complete(ty);
        match self.types.plain_kind(ty) {
            Type::Float(Float::Float | Float::Fp16) => self.types.float(Float::Double),
            _ if self.types.size(ty) < 4 => self.promoted(ty),
            _ => ty,
        }
    }

    /// The usual arithmetic conversions (6.3.1.8).
    pub(super) fn common_type(&mut self, a: TypeId, b: TypeId) -> TypeId {
        let (a, b) = (self.promoted(a), self.promoted(b));
        match (self.types.plain_kind(a), self.types.plain_kind(b)) {
            _ if a == b => a,
            (Type::Unknown(_), _) => a,
            (_, Type::Unknown(_)) => b,
            (Type::Complex(part), _) => self.common_complex(part, b),
            (_, Type::Complex(part)) => self.common_complex(part, a),
            (Type::Float(x), Type::Float(y)) => {
                if float_rank(x) >= float_rank(y) {
                    a
                } else {
                    b
                }
            }
            _ => match (self.integer_type(a), self.integer_type(b)) {
                (Some(_), Some(_)) => self.common_integer(a, b),
                (Some(_), None) => b,
                (None, _)
                    if matches!(
                        self.types.plain_kind(b),
                        Type::Vector { .. } | Type::Matrix { .. }
                    ) =>
                {
                    b
                }
                (None, _) => a,
            },
        }
    }

    fn common_complex(&mut self, part: TypeId, other: TypeId) -> TypeId {
        let other =
            if let Type::Complex(other) = self.types.plain_kind(other) { other } else { other };
        let part = self.common_type(part, other);
        self.types.intern(Type::Complex(part))
    }

    fn common_integer(&mut self, a: TypeId, b: TypeId) -> TypeId {
        // Rank goes by width; at one width, `_BitInt` is lowest and `long long` highest.
        let describe = |ty| {
            let integer = self.integer_type(ty).unwrap_or(IntegerType { bits: 0, signed: true });
            let order = if let Type::Int(int) = self.types.plain_kind(ty) {
                (int as u32).div_ceil(2)
            } else {
                0
            };
            (ty, integer, (integer.bits, order))
        };
        let (a, b) = (describe(a), describe(b));
        let (high, low) = if (a.2, !a.1.signed) >= (b.2, !b.1.signed) { (a, b) } else { (b, a) };
        if !high.1.signed || low.1.signed || high.1.bits > low.1.bits {
            return high.0;
        }
        match self.types.plain_kind(high.0) {
            Type::Int(int) => self.types.int(Int::ALL[int as usize + 1]),
            _ => self.types.intern(Type::BitInt { bits: high.1.bits, signed: false }),
        }
    }

    /// `value` converted to `ty`, as by a cast.
    pub(super) fn convert(&mut self, value: Value, ty: TypeId) -> Value {
        let value = self.rvalue(value);
        let ty = if self.is_unknown(ty) { self.complete(ty) } else { ty };
        let unsigned = self.integer_type(value.ty).is_some_and(|integer| !integer.signed);
        let constant = match (value.constant, self.types.underlying_kind(ty), self.integer_type(ty))
        {
            (_, Type::Unknown(_), _) => self
                .by_value(ty, self.previous().span())
                .map_or_else(Constant::Unknown, |_| Constant::Variable),
            (_, Type::Bool, _) if let Some(truth) = value.truth() => Constant::Int(truth.into()),
            (Constant::Int(_) | Constant::Float(_), _, Some(IntegerType { bits: 129.., .. })) => {
                self.too_wide()
            }
            (Constant::Int(n), _, Some(integer)) => Constant::Int(integer.wrap(n)),
            (Constant::Int(n), Type::Pointer { .. }, _) => Constant::Int(n),
            (Constant::Int(n), Type::Float(float), _) => {
                self.rounded(if unsigned { n as u128 as f64 } else { n as f64 }, float)
            }
            (Constant::Float(x), Type::Float(float), _) => self.rounded(x, float),
            (Constant::Float(x), _, Some(_)) if self.holds(ty, x as i128) => {
                Constant::Int(x as i128)
            }
            _ => value.failure(value),
        };
        Value { ty, constant }
    }

    fn too_wide(&mut self) -> Constant {
        let message =
            "constants are computed only as integers of up to 128 bits, `float` and `double`";
        Constant::Unknown(self.fault_at(self.previous().span(), message))
    }

    pub(super) fn rounded(&mut self, x: f64, float: Float) -> Constant {
        match float_rank(float) {
            0 if x.abs() > 256.0 || (x * 8.0).fract() != 0.0 && float != Float::Fp16 => {
                self.too_wide()
            }
            1 => Constant::Float((x as f32).into()),
            3.. if x.abs() >= EXACT_FLOAT => self.too_wide(),
            _ => Constant::Float(x),
        }
    }

    pub(super) fn unary(&mut self, operator: Kind, operand: Value) -> Value {
        let operand = self.rvalue(operand);
        if operator == Kind::Bang {
            let constant = operand
                .truth()
                .map_or(operand.failure(operand), |truth| Constant::Int((!truth).into()));
            return Value { constant, ty: self.truth_type() };
        }
        let ty = self.promoted(operand.ty);
        let constant = match (operator, operand.constant, self.integer_type(ty)) {
            (Kind::Minus, Constant::Int(n), Some(integer)) => {
                Constant::Int(integer.wrap(n.wrapping_neg()))
            }
            (Kind::Tilde, Constant::Int(n), Some(integer)) => Constant::Int(integer.wrap(!n)),
            (Kind::Minus, Constant::Float(x), _) => Constant::Float(-x),
            (_, constant, _) => constant,
        };
        Value { ty, constant }
    }

    pub(super) fn binary(&mut self, operator: Token, left: Value, right: Value) -> Value {
        let (left, right, kind) = (self.rvalue(left), self.rvalue(right), operator.kind);
        if self.is_cxx()
            && [left, right]
                .iter()
                .any(|operand| matches!(self.types.kind(operand.ty), Type::Record(_)))
        {
            let fault = self.fault_at(operator.span(), "overloaded operators are not evaluated");
            return self.unknown_value(fault);
        }
        if matches!(kind, Kind::AmpAmp | Kind::PipePipe) {
            let constant = match (left.truth(), right.truth()) {
                (Some(truth), _) if truth == (kind == Kind::PipePipe) => {
                    Constant::Int(truth.into())
                }
                (Some(_), Some(truth)) => Constant::Int(truth.into()),
                _ => left.failure(right),
            };
            return Value { constant, ty: self.truth_type() };
        }
        if let Some(value) = self.pointer_arithmetic(operator, left, right) {
            return value;
        }
        let shifts = matches!(kind, Kind::ShiftLeft | Kind::ShiftRight);
        let ty = if shifts { self.promoted(left.ty) } else { self.common_type(left.ty, right.ty) };
        let (left, right) =
            (self.convert(left, ty), if shifts { right } else { self.convert(right, ty) });
        let compares = matches!(kind.precedence(), 6 | 7);
        let integer = self.integer_type(ty).unwrap_or(IntegerType { bits: 64, signed: false });
        let constant = match (left.constant, right.constant, self.types.plain_kind(ty)) {
            (Constant::Int(a), Constant::Int(b), _) if compares => {
                Constant::Int(kind.compares(order(a, b, integer)).into())
            }
            (Constant::Int(a), Constant::Int(b), _) => match integer_operation(kind, a, b, integer)
            {
                Some(n) => Constant::Int(integer.wrap(n)),
                None if shifts => Constant::Unknown(
                    self.fault_at(operator.span(), "this shift count is out of range"),
                ),
                None => Constant::Unknown(self.fault_at(operator.span(), "division by zero")),
            },
            (Constant::Float(a), Constant::Float(b), _) if compares => Constant::Int(
                a.partial_cmp(&b)
                    .map_or(kind == Kind::BangEqual, |order| kind.compares(order))
                    .into(),
            ),
            (Constant::Float(a), Constant::Float(b), Type::Float(float)) => {
                float_operation(kind, a, b).map_or(Constant::Variable, |x| self.rounded(x, float))
            }
            _ => left.failure(right),
        };
        let is_vector = matches!(self.types.plain_kind(ty), Type::Vector { .. });
        Value { ty: if compares && !is_vector { self.truth_type() } else { ty }, constant }
    }

    pub(super) fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        match self.types.plain_kind(ty) {
            Type::Pointer { pointee, .. } => Some(pointee),
            _ => None,
        }
    }

    fn pointer_arithmetic(&mut self, operator: Token, left: Value, right: Value) -> Option<Value> {
        let (pointer, other) = match (operator.kind, self.pointee(left.ty)) {
            (Kind::Plus | Kind::Minus, Some(_)) => (left, right),
            (Kind::Plus, None) => (right, left),
            _ => return None,
        };
        let pointee = self.pointee(pointer.ty)?;
        let is_difference = self.pointee(other.ty).is_some();
        let ty = if is_difference { self.types.int(self.difference_int()) } else { pointer.ty };
        let (Constant::Int(a), Constant::Int(b)) = (pointer.constant, other.constant) else {
            return Some(Value { ty, constant: left.failure(right) });
        };
        let constant =
            match self.layout_of(pointee, operator.span()).map(|layout| i128::from(layout.size)) {
                Err(fault) => Constant::Unknown(fault),
                Ok(size) if is_difference => {
                    a.wrapping_sub(b).checked_div(size).map_or(Constant::Variable, Constant::Int)
                }
                Ok(size) if operator.kind == Kind::Plus => {
                    Constant::Int(a.wrapping_add(b.wrapping_mul(size)))
                }
                Ok(size) => Constant::Int(a.wrapping_sub(b.wrapping_mul(size))),
            };
        Some(Value { ty, constant })
    }
}

fn order(a: i128, b: i128, integer: IntegerType) -> Ordering {
    if integer.signed { a.cmp(&b) } else { (a as u128).cmp(&(b as u128)) }
}

/// `None` where C leaves the result undefined and compilers differ.
fn integer_operation(operator: Kind, a: i128, b: i128, integer: IntegerType) -> Option<i128> {
    let count = || u32::try_from(b).ok().filter(|&count| count < integer.bits.min(128));
    Some(match (operator, integer.signed) {
        (Kind::Plus, _) => a.wrapping_add(b),
        (Kind::Minus, _) => a.wrapping_sub(b),
        (Kind::Star, _) => a.wrapping_mul(b),
        (Kind::Slash, true) => a.checked_div(b)?,
        (Kind::Percent, true) => a.checked_rem(b)?,
        (Kind::Slash, false) => (a as u128).checked_div(b as u128)? as i128,
        (Kind::Percent, false) => (a as u128).checked_rem(b as u128)? as i128,
        (Kind::ShiftLeft, _) => a << count()?,
        (Kind::ShiftRight, true) => a >> count()?,
        (Kind::ShiftRight, false) => (a as u128 >> count()?) as i128,
        (Kind::Amp, _) => a & b,
        (Kind::Pipe, _) => a | b,
        _ => a ^ b,
    })
}

fn float_operation(operator: Kind, a: f64, b: f64) -> Option<f64> {
    Some(match operator {
        Kind::Plus => a + b,
        Kind::Minus => a - b,
        Kind::Star => a * b,
        Kind::Slash => a / b,
        _ => return None,
    })
}
