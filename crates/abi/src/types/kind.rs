//! The kinds of type.

use super::{FunctionId, RecordId, TypeId};
use crate::{Convention, FloatFormat, Symbol, Target};

/// The standard integer types, and `__int128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
}

impl Int {
    pub const ALL: [Self; 13] = [
        Self::Char,
        Self::SignedChar,
        Self::UnsignedChar,
        Self::Short,
        Self::UnsignedShort,
        Self::Int,
        Self::UnsignedInt,
        Self::Long,
        Self::UnsignedLong,
        Self::LongLong,
        Self::UnsignedLongLong,
        Self::Int128,
        Self::UnsignedInt128,
    ];

    /// The size in bytes.
    pub fn size(self, target: &Target) -> u64 {
        match self {
            Self::Char | Self::SignedChar | Self::UnsignedChar => 1,
            Self::Short | Self::UnsignedShort => 2,
            Self::Int | Self::UnsignedInt => 4,
            Self::Long | Self::UnsignedLong => target.long_size(),
            Self::LongLong | Self::UnsignedLongLong => 8,
            Self::Int128 | Self::UnsignedInt128 => 16,
        }
    }

    pub fn is_signed(self, target: &Target) -> bool {
        use self::Int::*;
        matches!(self, SignedChar | Short | Int | Long | LongLong | Int128)
            || self == Char && target.char_is_signed
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UnsignedInt128 => "unsigned __int128",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    /// `__fp16`, which x86 has for storage only.
    Fp16,
    Float16,
    BFloat16,
    Float,
    Double,
    LongDouble,
    /// The x87 format, whatever `long double` is.
    Float80,
    Float128,
}

impl Float {
    pub fn format(self, target: &Target) -> FloatFormat {
        match self {
            Self::Fp16 | Self::Float16 => FloatFormat::Half,
            Self::BFloat16 => FloatFormat::BFloat,
            Self::Float => FloatFormat::Single,
            Self::Double => FloatFormat::Double,
            Self::LongDouble => target.long_double,
            Self::Float80 => FloatFormat::X87,
            Self::Float128 => FloatFormat::Quad,
        }
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Fp16 => "__fp16",
            Self::Float16 => "_Float16",
            Self::BFloat16 => "__bf16",
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
            Self::Float80 => "__float80",
            Self::Float128 => "__float128",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    /// `[]`: a flexible array member, or an incomplete array.
    Unspecified,
    /// A variable length, which only a pointer can lead to.
    Variable,
}

/// The types that C++ tells apart from the integer or pointer type that they are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Distinct {
    WideChar,
    Char8,
    Char16,
    Char32,
    NullPointer,
}

impl Distinct {
    pub const ALL: [Self; 5] =
        [Self::WideChar, Self::Char8, Self::Char16, Self::Char32, Self::NullPointer];

    pub fn spelling(self) -> &'static str {
        match self {
            Self::WideChar => "wchar_t",
            Self::Char8 => "char8_t",
            Self::Char16 => "char16_t",
            Self::Char32 => "char32_t",
            Self::NullPointer => "std::nullptr_t",
        }
    }
}

/// `Alias`, `Qualified`, `Reference` and `Distinct` are sugar: [`super::Types::plain`] looks
/// through them all, and [`super::Types::unaliased`] through the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Bool,
    Int(Int),
    BitInt {
        bits: u32,
        signed: bool,
    },
    Float(Float),
    Pointer {
        pointee: TypeId,
        address_space: u32,
    },
    /// C++: a pointer to a member function if `pointee` is a function type, else to a data member.
    MemberPointer {
        class: RecordId,
        pointee: TypeId,
    },
    Complex(TypeId),
    Atomic(TypeId),
    /// `vector_size` or `ext_vector_type`. `_Bool` elements take one bit each.
    Vector {
        element: TypeId,
        count: u32,
    },
    Matrix {
        element: TypeId,
        rows: u32,
        columns: u32,
    },
    Array {
        element: TypeId,
        length: Length,
    },
    Record(RecordId),
    /// `align` is an `aligned` attribute on the enum itself.
    Enum {
        tag: Option<Symbol>,
        underlying: TypeId,
        align: Option<u64>,
    },
    Function(FunctionId),
    /// A typedef. `align` is its `aligned` attribute, which may also lower the alignment.
    Alias {
        name: Option<Symbol>,
        inner: TypeId,
        align: Option<u64>,
    },
    Qualified {
        inner: TypeId,
        qualifiers: Qualifiers,
    },
    /// C++: sugar for a pointer to `referent`.
    Reference {
        referent: TypeId,
        rvalue: bool,
    },
    /// C++: sugar for `inner`.
    Distinct {
        name: Distinct,
        inner: TypeId,
    },
    /// A name with no known layout. A pointer to it is still a pointer.
    Unknown(Symbol),
}

/// A function's type, or the types of one call. Arrays and functions have already decayed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: TypeId,
    /// A `void` parameter is ignored and takes no register.
    pub params: Vec<TypeId>,
    /// Whether there is an ellipsis. To clang, a function with no prototype has one.
    pub variadic: bool,
    /// It is C's `f()`, or a call of one. Each target decides whether that travels as variadic.
    pub is_unprototyped: bool,
    /// How many of `params` are named. The others are one call's arguments for the ellipsis.
    pub fixed: usize,
    pub convention: Convention,
    /// The `regparm` attribute's count.
    pub regparm: Option<u8>,
    pub callee: Callee,
}

/// What kind of function it is. Each but `Free` has `this` as its first parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Callee {
    #[default]
    Free,
    Method,
    Constructor,
    Destructor,
}

impl Signature {
    pub fn new(result: TypeId, params: Vec<TypeId>) -> Self {
        Self {
            result,
            fixed: params.len(),
            params,
            variadic: false,
            is_unprototyped: false,
            convention: Convention::C,
            regparm: None,
            callee: Callee::Free,
        }
    }
}
