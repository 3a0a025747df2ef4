//! Types in symbols (Itanium C++ ABI 5.1.5).

use super::{Component, Mangled, Mangler};
use crate::parse::cxx::canonical::neon_element;
use crate::parse::cxx::declarator::Exceptions;
use eightbyte_abi::{
    Arch, Convention, Distinct, Float, FloatFormat, FunctionId, Kind as Type, Length, Os, TypeId,
};

impl Mangler<'_, '_> {
    /// A canonical type.
    pub(super) fn ty(&mut self, ty: TypeId) -> Mangled {
        let (parser, kind) = (self.parser, self.parser.types.kind(ty));
        if let Some(code) = self.builtin(kind) {
            self.text += code;
        } else if matches!(kind, Type::Record(_) | Type::Enum { .. })
            || parser.is_unknown(ty) && !matches!(kind, Type::Qualified { .. })
        {
            // An enum whose values are not known still has its name.
            let scope = parser.scope_of(ty).ok_or(ty)?;
            self.name(Component::Scope(scope), parser.scope.tree.owner(scope), |this| {
                this.prefix(scope)
            })?;
        } else if !self.substitute(Component::Type(ty)) {
            self.deeper(ty, |this| this.compound(ty, kind))?;
            self.remember(Component::Type(ty));
        }
        Ok(())
    }

    fn builtin(&self, kind: Type) -> Option<&'static str> {
        let target = self.parser.types.target();
        let is_power = target.arch == Arch::PowerPc64;
        Some(match kind {
            Type::Void => "v",
            Type::Bool => "b",
            Type::Int(int) => &"cahstijlmxyno"[int as usize..][..1],
            Type::Distinct { name, .. } => match name {
                Distinct::WideChar => "w",
                Distinct::Char8 => "Du",
                Distinct::Char16 => "Ds",
                Distinct::Char32 => "Di",
                Distinct::NullPointer => "Dn",
            },
            Type::Float(float) => match (float, target.long_double) {
                (Float::Fp16, _) => "Dh",
                (Float::Float16, _) => "DF16_",
                (Float::BFloat16, _) if matches!(target.arch, Arch::Arm | Arch::AArch64) => {
                    "u6__bf16"
                }
                (Float::BFloat16, _) => "DF16b",
                (Float::Float, _) => "f",
                (Float::Double, _) => "d",
                (Float::Float128, _) | (Float::LongDouble, FloatFormat::Quad) if is_power => {
                    "u9__ieee128"
                }
                (Float::Float128, _) | (Float::LongDouble, FloatFormat::DoubleDouble) => "g",
                (Float::LongDouble, FloatFormat::Quad)
                    if target.is_x86() || target.arch == Arch::S390x =>
                {
                    "g"
                }
                (Float::LongDouble | Float::Float80, _) => "e",
            },
            _ => return None,
        })
    }

    fn compound(&mut self, ty: TypeId, kind: Type) -> Mangled {
        match kind {
            Type::Qualified { qualifiers, .. } => self.qualifiers(qualifiers),
            Type::Pointer { .. } => self.text.push('P'),
            Type::Reference { rvalue, .. } => self.text.push(if rvalue { 'O' } else { 'R' }),
            Type::Complex(_) => self.text.push('C'),
            Type::Atomic(_) => self.text += "U7_Atomic",
            Type::Vector { count, .. } => self.write(format_args!("Dv{count}_")),
            Type::Array { length: Length::Fixed(length), .. } => {
                self.write(format_args!("A{length}_"))
            }
            Type::Array { length: Length::Unspecified, .. } => self.text += "A_",
            Type::BitInt { bits, signed } => {
                self.write(format_args!("D{}{bits}_", if signed { 'B' } else { 'U' }))
            }
            Type::Alias { name: Some(name), .. } => {
                self.neon_vector(self.parser.types.names.get(name), ty)
            }
            Type::Function(id) => return self.function_type(ty, id),
            Type::MemberPointer { class, .. } => {
                self.text.push('M');
                self.ty(self.parser.types.record(class).ty)?;
            }
            _ => return Err(ty),
        }
        match kind {
            // A method's type takes a number, but is never substituted.
            Type::MemberPointer { pointee, .. }
                if let Type::Function(id) = self.parser.types.kind(pointee) =>
            {
                self.function_type(pointee, id)?;
                self.count += 1;
                Ok(())
            }
            Type::Qualified { inner, .. }
            | Type::Pointer { pointee: inner, .. }
            | Type::MemberPointer { pointee: inner, .. }
            | Type::Reference { referent: inner, .. }
            | Type::Vector { element: inner, .. }
            | Type::Array { element: inner, .. }
            | Type::Complex(inner)
            | Type::Atomic(inner) => self.ty(inner),
            _ => Ok(()),
        }
    }

    /// AAPCS64 and AAPCS32 give Neon's vectors names of their own. Apple keeps to the latter.
    fn neon_vector(&mut self, name: &str, ty: TypeId) {
        let types = &self.parser.types;
        let name = match types.target() {
            target if target.arch == Arch::AArch64 && target.os != Os::Darwin => {
                format!("__{}{}", name[..1].to_ascii_uppercase(), &name[1..])
            }
            _ => format!("__simd{}_{}_t", types.size(ty) * 8, neon_element(name).unwrap_or("")),
        };
        self.source_name(&name);
    }

    fn function_type(&mut self, ty: TypeId, id: FunctionId) -> Mangled {
        let (signature, tail) =
            (self.parser.types.signature(id), self.parser.functions.prototypes[id.0 as usize].tail);
        if matches!(
            signature.convention,
            Convention::Stdcall | Convention::Fastcall | Convention::Win64 | Convention::SysV64
        ) {
            self.text.push('U');
            self.source_name(signature.convention.attribute());
        }
        self.qualifiers(tail.qualifiers);
        self.text += match tail.exceptions {
            Exceptions::Any => "F",
            Exceptions::None => "DoF",
            Exceptions::Unknown => return Err(ty),
        };
        self.ty(signature.result)?;
        self.parameters(&signature.params, signature.variadic)?;
        self.reference(tail.reference);
        self.text.push('E');
        Ok(())
    }
}
