//! The values of signatures, and the wire types and C types that they are read as.

use eightbyte_abi::{
    Convention, Extension, Role, Signature, TypeId, Types, WireParam, WireSignature,
};
use eightbyte_report::{Diagnostic, Span};

use crate::calls::convention_of;
use crate::module::Origin;
use crate::shapes::{Shapes, Unsized};
use crate::slot_at;
use crate::syntax::{Attributes, Flag, Head, Tree, Ty};

/// A result, a parameter or an argument.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub ty: Ty,
    pub attributes: Attributes,
    pub span: Span,
}

impl Value {
    /// The result, and then the operands.
    pub fn all<'a>(tree: &'a Tree, head: &Head) -> impl Iterator<Item = Self> + use<'a> {
        let result =
            Self { ty: head.result, attributes: head.result_attributes, span: head.type_span };
        let operands = tree.operands(head).iter();
        let operands =
            operands.map(|o| Self { ty: o.ty, attributes: o.attributes, span: o.type_span() });
        std::iter::once(result).chain(operands)
    }

    /// Whether an attribute already says how it travels.
    pub fn has_role(&self) -> bool {
        self.attributes.pointee.is_some() || self.is_outside_signature()
    }

    /// Whether it has a register of its own, and no counterpart in a C prototype.
    pub fn is_outside_signature(&self) -> bool {
        self.attributes.has(Flag::Nest) || self.attributes.has(Flag::Swift)
    }

    pub fn takes_no_register(&self) -> bool {
        self.is_outside_signature()
            || self.attributes.has(Flag::Byval)
            || self.attributes.has(Flag::InAlloca)
    }

    pub fn extension(&self) -> Option<Extension> {
        let signed = self.attributes.has(Flag::SignExt).then_some(Extension::Sign);
        signed.or(self.attributes.has(Flag::ZeroExt).then_some(Extension::Zero))
    }
}

/// The module's types, and the C types that those in its signatures are read as.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub shapes: Shapes,
    pub types: Types,
    origin: Origin,
    /// By IR type, for those that have been learnt.
    c_types: Vec<Option<Result<TypeId, Unsized>>>,
}

impl Vocabulary {
    pub fn new(shapes: Shapes, types: Types, origin: Origin) -> Self {
        Self { shapes, types, origin, c_types: Vec::new() }
    }

    pub fn c_type(&mut self, ty: Ty) -> Result<TypeId, Unsized> {
        let convert = || match ty {
            Ty::VOID => Ok(self.types.void()),
            _ if self.origin == Origin::Header => self.shapes.shape(ty).map(|_| self.types.void()),
            _ => {
                self.types.value_from_wire(&self.shapes.wire(ty)?).map_err(|e| e.to_string().into())
            }
        };
        slot_at(&mut self.c_types, ty.index()).get_or_insert_with(convert).clone()
    }

    /// The answer of `c_type` for a type in a signature that has been learnt.
    pub fn known_c_type(&self, value: &Value) -> Result<TypeId, Diagnostic> {
        let known = self.c_types.get(value.ty.index()).cloned().flatten();
        known
            .unwrap_or_else(|| Err("C has no such type".into()))
            .map_err(|cause| self.refusal(value.ty, value, &cause))
    }

    pub fn learn(&mut self, tree: &Tree, head: &Head) {
        for value in Value::all(tree, head) {
            if self.c_types.get(value.ty.index()).is_none_or(Option::is_none) {
                self.c_type(value.ty).ok();
            }
            value.attributes.pointee.map(|pointee| self.shapes.shape(pointee));
            // Only there does a written `sret` travel otherwise than a pointer in its place would.
            if value.attributes.has(Flag::Sret)
                && self.types.target().has_convention(Convention::Fastcall)
            {
                value.attributes.pointee.map(|pointee| self.c_type(pointee));
            }
        }
    }

    pub fn refusal(&self, ty: Ty, value: &Value, cause: &str) -> Diagnostic {
        let ty = self.shapes.types.text(ty);
        Diagnostic::error(value.span, format!("`{ty}` cannot be passed by value: {cause}"))
    }

    /// The place that a learnt value's attributes give it.
    pub fn role(&self, value: &Value) -> Result<Role, Diagnostic> {
        let attributes = value.attributes;
        let Some(pointee) = attributes.pointee else {
            return Ok(match (attributes.has(Flag::Nest), attributes.has(Flag::Swift)) {
                (true, _) => Role::Nest,
                (_, true) => Role::Other("swiftself, swiftasync or swifterror".to_owned()),
                _ => Role::Plain,
            });
        };
        let (ty, shape) = match self.shapes.answer(pointee) {
            Ok(answer) => answer,
            // A fragment lacks its types. The pointer's place does not depend on them.
            Err(_) if attributes.has(Flag::Sret) => return Ok(Role::Plain),
            Err(cause) => return Err(self.refusal(pointee, value, &cause)),
        };
        let align = attributes.align().unwrap_or(shape.align);
        Ok(if attributes.has(Flag::Sret) {
            Role::Sret { ty, align }
        } else if attributes.has(Flag::Byval) {
            Role::Byval { ty, align }
        } else if attributes.has(Flag::Byref) {
            Role::Byref { ty, align }
        } else {
            Role::InAlloca { ty }
        })
    }

    fn wire_param(&self, value: &Value) -> Result<WireParam, Diagnostic> {
        let (ty, _) =
            self.shapes.answer(value.ty).map_err(|cause| self.refusal(value.ty, value, &cause))?;
        let (extension, attributes) = (value.extension(), value.attributes.on_wire());
        Ok(WireParam { ty, role: self.role(value)?, extension, attributes })
    }

    pub fn written(
        &self,
        text: &str,
        values: &[Value],
        head: &Head,
    ) -> Result<WireSignature, Diagnostic> {
        let result = Some(&values[0]).filter(|result| result.ty != Ty::VOID);
        Ok(WireSignature {
            result: result.map(|result| self.wire_param(result)).transpose()?,
            params: values[1..]
                .iter()
                .map(|value| self.wire_param(value))
                .collect::<Result<_, _>>()?,
            variadic: head.fixed.is_some(),
            fixed: head.fixed.map_or(values.len() - 1, |fixed| fixed as usize),
            convention: convention_of(text, head, self.types.target()).unwrap_or_default(),
        })
    }

    pub fn naive(
        &self,
        text: &str,
        values: &[Value],
        head: &Head,
    ) -> Result<Signature, Diagnostic> {
        let c_type = |value: &Value| match value.takes_no_register() {
            true => Ok(self.types.void()),
            false => self.known_c_type(value),
        };
        let (result, params) = (c_type(&values[0])?, values[1..].iter().map(c_type));
        Ok(Signature {
            variadic: head.fixed.is_some(),
            convention: convention_of(text, head, self.types.target()).unwrap_or_default(),
            ..Signature::new(result, params.collect::<Result<_, _>>()?)
        })
    }
}
