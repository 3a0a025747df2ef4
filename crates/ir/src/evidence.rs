//! Finds the slots that a module has already.
//!
//! Attributes say which values are sret, byval, byref or extended. Nothing says which are coerced,
//! so that is marked only where the text leaves little doubt.

use eightbyte_abi::Convention;
use eightbyte_report::{Mark, SlotKind, Span, ValueRef};

use crate::calls::Callee;
use crate::function::FunctionKind;
use crate::locals::{Local, Locals};
use crate::module::{Module, Reading};
use crate::operations::{Access, Alloca};
use crate::rewrite::{Purpose, sorted};
use crate::scope::Scope;
use crate::syntax::{
    Attribute, Attributes, Flag, FunctionSyntax, Head, Opcode, Ty, Type, TypeTable, line_length,
    span,
};

/// Parameters are stored in the first few instructions after the `alloca`s.
const ENTRY_STEPS_PER_PARAM: usize = 4;

/// Whether the signatures and calls stay as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Text {
    Final,
    BeingRewritten,
}

pub(crate) fn existing_marks(module: &Module, text: Text) -> Vec<Mark> {
    let mut finder = Finder {
        module,
        tools: None,
        // A fragment is most often cut from a compiler's output.
        is_lowered: module.reading().0 != Some(Reading::Naive)
            || (module.is_fragment && text == Text::Final && !module.is_for_igc()),
        has_eightbytes: module.target().uses_sysv64(Convention::C),
        is_clang: module.has_ident("clang version"),
        coerced: vec![false; module.tree.operands.len()],
        marks: Vec::new(),
    };
    for (index, function) in module.tree.functions.iter().enumerate() {
        if *module.kind(index) != FunctionKind::Intrinsic {
            finder.find_coerced_params(index as u32, function);
            finder.mark_head(&function.head, Some(index as u32), true);
        }
    }
    for (call, callee) in module.tree.calls.iter().zip(&module.callees) {
        if *callee != Callee::BuiltIn && module.convention(&call.head).is_some() {
            finder.mark_head(&call.head, callee.function(), matches!(callee, Callee::Exact(_)));
        }
    }
    let order = sorted(finder.marks.iter().map(|mark| mark.start.into()));
    let mut marks: Vec<_> = order.into_iter().map(|index| finder.marks[index]).collect();
    marks.dedup_by(|next, kept| next.start < kept.end);
    marks
}

struct Finder<'a> {
    module: &'a Module,
    /// For reading bodies, which few modules call for.
    tools: Option<(TypeTable, Scope)>,
    is_lowered: bool,
    is_clang: bool,
    has_eightbytes: bool,
    /// For each of the tree's operands that is a parameter: is it a piece of something?
    coerced: Vec<bool>,
    marks: Vec<Mark>,
}

impl Finder<'_> {
    fn push(&mut self, mark: Mark) {
        let length = line_length(&self.module.text[mark.start as usize..mark.end as usize]);
        self.marks.push(Mark { end: mark.start + length as u32, ..mark });
    }

    fn shows_coercion(&self, function: Option<u32>) -> bool {
        self.is_lowered && function.is_none_or(|f| *self.module.kind(f as usize) == FunctionKind::C)
    }

    /// Types that a convention gives to records, and that C code hardly ever has by itself.
    fn is_coercion_type(&self, ty: Ty, attributes: Attributes) -> bool {
        let types = &self.module.vocabulary.shapes.types;
        match *types.get(ty) {
            Type::Struct { .. } | Type::Array { .. } => true,
            Type::Int(_) if attributes.has(Flag::NoExt) => true,
            Type::Int(24 | 40 | 48 | 56) => {
                !attributes.has(Flag::SignExt) && !attributes.has(Flag::ZeroExt)
            }
            // Clang passes a vector this short as a `double` or an `i32`.
            Type::Vector { length, element, .. } if self.has_eightbytes => match types.get(element)
            {
                Type::Keyword("float") => length == 2,
                Type::Keyword("half" | "bfloat") => length <= 4,
                _ => false,
            },
            _ => false,
        }
    }

    /// `is_exact` says that the operands are those of `function`'s own parameters.
    fn mark_head(&mut self, head: &Head, function: Option<u32>, is_exact: bool) {
        let tree = &self.module.tree;
        let purpose = |kind, value| Purpose { kind, function, value };
        let shows_coercion = self.shows_coercion(function);
        self.mark_extension(
            head.result_attributes,
            head.prefix,
            purpose(SlotKind::Extension, ValueRef::Result),
        );
        if shows_coercion && self.is_coercion_type(head.result, head.result_attributes) {
            self.push(purpose(SlotKind::Coercion, ValueRef::Result).on_wire(head.type_span));
        }
        let params = function
            .filter(|_| is_exact)
            .map_or(0..0, |f| tree.functions[f as usize].head.operands.clone());
        for (index, operand) in (0..).zip(tree.operands(head)) {
            let (attributes, value) = (operand.attributes, ValueRef::Param(index));
            let is_piece = params
                .clone()
                .nth(index as usize)
                .is_some_and(|param| self.coerced[param as usize]);
            let (kind, value) = match () {
                () if attributes.has(Flag::Sret) => (SlotKind::Sret, ValueRef::Result),
                () if attributes.has(Flag::Byval) || attributes.has(Flag::InAlloca) => {
                    (SlotKind::Byval, value)
                }
                () if attributes.has(Flag::Byref) => (SlotKind::Byref, value),
                // Clang says this of the copy that it passes by address.
                () if shows_coercion && attributes.has(Flag::DeadOnReturn) => {
                    (SlotKind::Byref, value)
                }
                () if is_piece
                    || (shows_coercion && self.is_coercion_type(operand.ty, attributes)) =>
                {
                    (SlotKind::Coercion, value)
                }
                () => {
                    self.mark_extension(
                        attributes,
                        operand.attribute_span(),
                        purpose(SlotKind::Extension, value),
                    );
                    continue;
                }
            };
            // The name stays out of it where the rewriter may have to renumber that.
            let end =
                if self.is_lowered { operand.span().end } else { operand.attribute_span().end };
            self.push(purpose(kind, value).on_wire(span(operand.span().start, end)));
        }
    }

    fn mark_extension(&mut self, attributes: Attributes, list: Span, purpose: Purpose) {
        if attributes.has(Flag::SignExt) || attributes.has(Flag::ZeroExt) {
            let written = Attribute::all(&self.module.text, list)
                .find(|a| matches!(a.name, "signext" | "zeroext"));
            self.marks.extend(written.map(|attribute| purpose.on_wire(attribute.span)));
        }
    }

    fn find_coerced_params(&mut self, index: u32, function: &FunctionSyntax) {
        if !self.shows_coercion(Some(index)) {
            return;
        }
        let (module, first) = (self.module, function.head.operands.start as usize);
        let mut has_candidate = false;
        for (position, param) in module.tree.operands(&function.head).iter().enumerate() {
            // Clang's names are `p.coerce` and `p.coerce0`, and ours `p.0`.
            let name = module.text[param.value().range()].trim_end_matches('"');
            let suffix = name.rsplit_once('.').map_or("", |(_, suffix)| suffix);
            let is_piece = suffix.starts_with("coerce")
                || (module.tree.has_marker && matches!(suffix, "0" | "1"));
            self.coerced[first + position] = is_piece;
            // Clang marks every scalar `noundef`.
            let is_scalar =
                param.attributes.has(Flag::NoUndef) || param.attributes.pointee.is_some();
            has_candidate |= is_piece || (!is_scalar && (self.is_clang || module.tree.has_marker));
        }
        if has_candidate && function.body_start.is_some() {
            self.find_entry_stores(index, function);
        }
    }

    /// Unoptimised code starts by storing each piece into an aggregate's slot.
    fn find_entry_stores(&mut self, index: u32, function: &FunctionSyntax) {
        let (text, tree) = (&*self.module.text, &self.module.tree);
        let count = function.head.operands.len();
        let allocas = tree
            .instructions(function)
            .iter()
            .take_while(|i| matches!(i.opcode, Opcode::Label | Opcode::Alloca));
        let length =
            (allocas.count() + count * ENTRY_STEPS_PER_PARAM).min(function.instructions.len());
        let instructions = function.instructions.start..function.instructions.start + length as u32;
        let types = &self.module.vocabulary.shapes.types;
        let (mut types, mut scope) =
            self.tools.take().unwrap_or_else(|| (types.clone(), Scope::new(types)));
        let entry = FunctionSyntax { instructions, ..function.clone() };
        let locals = Locals::new(self.module, &entry, &mut scope);
        for store in locals.instructions.iter().filter(|i| i.opcode == Opcode::Store) {
            let Some(access) = Access::parse(text, &mut types, store) else { continue };
            let Some(param) = locals.named_by(access.value).filter(|&local| local < count) else {
                continue;
            };
            let (operand, slot) =
                (function.head.operands.start as usize + param, locals.named_by(access.pointer));
            if let Some(slot) =
                slot.and_then(|pointer| aggregate_slot(text, &mut types, &locals, pointer))
                && (self.coerced[operand] || !tree.operands[operand].attributes.has(Flag::NoUndef))
                && (self.is_clang || text[slot.range()].contains(".coerce"))
            {
                self.coerced[operand] = true;
                let purpose = Purpose {
                    kind: SlotKind::Coercion,
                    function: Some(index),
                    value: ValueRef::Param(param as u32),
                };
                self.push(purpose.on_code(slot));
                self.push(purpose.on_code(store.span()));
            }
        }
        self.tools = Some((types, scope));
    }
}

/// The `alloca` of an aggregate that a pointer is, or is a few steps from.
fn aggregate_slot(
    text: &str,
    types: &mut TypeTable,
    locals: &Locals,
    mut pointer: Local,
) -> Option<Span> {
    for _ in 0..ENTRY_STEPS_PER_PARAM {
        pointer = locals.base_of(pointer).unwrap_or(pointer);
    }
    let instruction = &locals.instructions[locals.defined_by(pointer, Opcode::Alloca)?];
    let alloca = Alloca::parse(text, types, instruction)?;
    matches!(types.body(alloca.ty), Type::Struct { .. } | Type::Array { .. })
        .then(|| instruction.span())
}
