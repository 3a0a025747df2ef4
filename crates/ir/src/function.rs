//! A function's signature, read both ways: as wire types, and as C types.

use eightbyte_abi::{
    Convention, Extension, Names, Role, Signature, Target, TypeId, Types, WireParam, WireSignature,
};
use eightbyte_report::{Diagnostic, Span};

use crate::calls::convention_of;
use crate::module::{Options, Origin};
use crate::shapes::{Shapes, Unsized};
use crate::slot_at;
use crate::syntax::{Attribute, Attributes, Flag, FunctionSyntax, Head, Tree, Ty, name_of};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    C,
    Intrinsic,
    /// A function in a compiler's output that has a Rust-mangled name. LLVM places its wire
    /// values as it does C's, but no C signature led to them.
    Rust,
    /// Such as `fastcc`.
    OtherConvention(String),
}

/// A parameter as the module writes it.
#[derive(Clone, Debug)]
pub struct Param {
    /// With no sigil or quotes. A numbered parameter has its number.
    pub name: Option<String>,
    pub span: Span,
    pub type_text: String,
}

/// A `define` or a `declare`.
#[derive(Clone, Debug)]
pub struct Function {
    /// With no sigil or quotes.
    pub name: String,
    pub span: Span,
    pub name_span: Span,
    pub is_definition: bool,
    /// Its linkage is `internal` or `private`.
    pub is_local: bool,
    pub is_variadic: bool,
    pub result_span: Span,
    pub result_type_text: String,
    pub params: Vec<Param>,
    /// The module's target, with this function's processor and features.
    pub target: Target,
    pub kind: FunctionKind,
    /// The signature as LLVM's back end takes it.
    pub written: Result<WireSignature, Diagnostic>,
    /// The signature as C types, one for each of `params`. A parameter that is written so as to
    /// take no argument register (`byval`, `nest`) is `void`; an sret pointer is a pointer.
    pub naive: Result<Signature, Diagnostic>,
    /// Equal for functions whose targets are.
    pub(crate) target_index: u32,
}

impl Function {
    pub(crate) fn refuse(&mut self, error: &Diagnostic) {
        (self.written, self.naive) = (Err(error.clone()), Err(error.clone()));
    }
}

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
            self.c_type(value.ty).ok();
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

    fn naive(&self, text: &str, values: &[Value], head: &Head) -> Result<Signature, Diagnostic> {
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

pub(crate) struct Describer<'a> {
    text: &'a str,
    tree: &'a Tree,
    options: &'a Options,
    vocabulary: &'a mut Vocabulary,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// The functions' groups and string attributes. A symbol indexes `target_indices`.
    lists: Names,
    target_indices: Vec<u32>,
    /// Their processors and features. A symbol indexes `targets`.
    processors: Names,
    targets: Vec<Target>,
    /// The module's processors are not the target's.
    pub is_foreign: bool,
}

impl<'a> Describer<'a> {
    pub fn new(
        text: &'a str,
        tree: &'a Tree,
        options: &'a Options,
        vocabulary: &'a mut Vocabulary,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let (lists, target_indices, processors) = Default::default();
        Self {
            text,
            tree,
            options,
            vocabulary,
            diagnostics,
            lists,
            processors,
            target_indices,
            targets: Vec::new(),
            is_foreign: false,
        }
    }

    pub fn describe(&mut self, function: &FunctionSyntax) -> Function {
        let (head, text) = (&function.head, self.text);
        self.vocabulary.learn(self.tree, head);
        let is_detailed = self.vocabulary.origin == Origin::User;
        let operands = if is_detailed { head.operands.len() } else { 0 };
        let values: Vec<_> = Value::all(self.tree, head).take(1 + operands).collect();
        let name = name_of(&text[head.name.range()][1..]).into_owned();
        let kind = match head.convention {
            _ if name.starts_with("llvm.") => FunctionKind::Intrinsic,
            Some(other) if convention_of(text, head, self.vocabulary.types.target()).is_none() => {
                FunctionKind::OtherConvention(text[other.range()].to_owned())
            }
            _ => FunctionKind::C,
        };
        let shapes = &mut self.vocabulary.shapes;
        let params = self.tree.operands(head)[..operands].iter().map(|param| Param {
            name: text[param.value().range()].get(1..).map(|name| name_of(name).into_owned()),
            span: param.span(),
            type_text: shapes.text(param.ty).to_owned(),
        });
        let params = params.collect();
        let result_type_text = shapes.text(head.result).to_owned();
        let target_index = self.target_index(head);
        Function {
            name,
            span: function.span,
            name_span: head.name,
            is_definition: function.body_start.is_some(),
            is_local: Attribute::all(text, head.prefix)
                .any(|a| matches!(a.name, "internal" | "private")),
            is_variadic: head.fixed.is_some(),
            result_span: head.type_span,
            result_type_text,
            params,
            target: self.targets[target_index as usize].clone(),
            kind,
            written: self.vocabulary.written(text, &values, head),
            naive: self.vocabulary.naive(text, &values, head),
            target_index,
        }
    }

    fn target_index(&mut self, head: &Head) -> u32 {
        let mut list = String::new();
        for attribute in Attribute::all(self.text, head.suffix) {
            if attribute.name.starts_with('#') || attribute.name.starts_with("\"target-") {
                list.push_str(&self.text[attribute.span.range()]);
            }
        }
        let list = self.lists.intern(&list).0 as usize;
        if list == self.target_indices.len() {
            let index = self.find_target(head);
            self.target_indices.push(index);
        }
        self.target_indices[list]
    }

    fn find_target(&mut self, head: &Head) -> u32 {
        let (mut cpu, mut features) = (None, "");
        for attribute in self.tree.function_attributes(self.text, head) {
            match attribute.name {
                "\"target-cpu\"" => cpu = Some(attribute.argument),
                "\"target-features\"" => features = attribute.argument,
                _ => {}
            }
        }
        let index = self.processors.intern(&format!("{} {features}", cpu.unwrap_or_default())).0;
        if index as usize == self.targets.len() {
            let mut target = self.vocabulary.types.target().clone();
            if let Some(Err(error)) =
                cpu.filter(|_| !self.is_foreign).map(|cpu| target.set_cpu(cpu))
            {
                let message =
                    format!("{error}, so only \"target-features\" decides the vector registers");
                self.diagnostics.push(Diagnostic::warning(head.name, message));
            }
            target.apply_features(if self.is_foreign { "" } else { features });
            self.options.features.iter().for_each(|feature| target.apply_features(feature));
            self.targets.push(target);
        }
        index
    }
}
