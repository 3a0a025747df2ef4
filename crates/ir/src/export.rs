//! Spells plans in the JSON format of [`eightbyte_report::plan`].

use std::fmt::Write;

use eightbyte_abi::{
    self as abi, Convention, Extension, Kind, Passing, Signature, TypeId, Types, ValuePlan, Wire,
};
use eightbyte_report::plan::{self, Mode, Padding, Part, Plan, VERSION};

use crate::module::Module;
use crate::planner::is_non_trivial;
use crate::syntax::{Flag, Ty, Type};
use crate::translate::is_flat_array;
use crate::vocabulary::Value;

/// A struct with a longer spelling keeps its name. Only empty members can make one that travels
/// as a value so long.
const MAX_SPELLING: usize = 1 << 14;

/// The plan for a signature, which needs none of the signature's type names.
pub fn export_plan(types: &Types, signature: &Signature, plan: &abi::Plan) -> Plan {
    let params = plan.params.iter().zip(&signature.params);
    let mut result = export_value(types, signature.result, &plan.result);
    result.after_this = plan.sret_after_this && result.mode == Mode::Sret;
    result.flatten = None;
    if let Passing::CoerceAndExpand { parts, unpadded } = &plan.result.passing {
        result.ty = (parts.len() > 1).then(|| literal(unpadded));
    }
    Plan {
        version: Some(VERSION),
        symbol: None,
        convention: (plan.convention != Convention::C).then(|| plan.convention.keyword().into()),
        result,
        params: Some(params.map(|(param, &ty)| export_value(types, ty, param)).collect()),
        fixed: plan.variadic.then_some(plan.fixed),
        inalloca: plan.argument_block.as_ref().map(literal),
    }
}

fn export_value(types: &Types, ty: TypeId, planned: &ValuePlan) -> plan::Value {
    let layout = types.target().data_layout();
    let typed = |mode: Mode, wire| plan::Value { ty: Some(literal(wire)), ..mode.into() };
    let in_parts = |mode: Mode, parts: &[(u64, Wire)]| {
        let part = |(offset, wire): &(u64, Wire)| Part { offset: *offset, ty: literal(wire) };
        plan::Value { parts: parts.iter().map(part).collect(), ..mode.into() }
    };
    let is_spelled = |wire: &Wire| !wire.is_aggregate() || is_flat_array(wire);
    let in_memory = |mode: Mode, wire: &Wire, align: u64| plan::Value {
        ty: is_spelled(wire).then(|| wire.to_string()),
        size: (!is_spelled(wire)).then(|| layout.size(wire)),
        align: Some(align),
        ..mode.into()
    };
    let value = match &planned.passing {
        Passing::Ignore => Mode::Ignore.into(),
        Passing::Expand { members } if members.is_empty() => Mode::Ignore.into(),
        &Passing::Direct { ref wire, offset, flatten } => {
            let flatten = (!flatten && matches!(wire, Wire::Struct(_))).then_some(false);
            plan::Value { offset, flatten, ..typed(Mode::Direct, wire) }
        }
        Passing::Extend { wire, extension } => {
            plan::Value { extension: Some(spelled(*extension)), ..typed(Mode::Extend, wire) }
        }
        Passing::Expand { members } => in_parts(Mode::Expand, members),
        Passing::CoerceAndExpand { parts, .. } => in_parts(Mode::Direct, parts),
        Passing::Sret { ty: wire, align } => plan::Value {
            in_place: is_non_trivial(types, ty),
            ..in_memory(Mode::Sret, wire, *align)
        },
        Passing::Byval { ty, align } => in_memory(Mode::Byval, ty, *align),
        &Passing::Byref { ref ty, align, in_place } => {
            plan::Value { in_place, ..in_memory(Mode::Byref, ty, align) }
        }
        &Passing::InAlloca { offset, .. } => plan::Value { offset, ..Mode::Inalloca.into() },
    };
    let is_on_wire = !matches!(value.mode, Mode::Ignore | Mode::Inalloca);
    let attributes = if is_on_wire { planned.attributes } else { abi::Attributes::default() };
    let is_in_pieces = matches!(value.mode, Mode::Direct | Mode::Expand | Mode::Extend);
    let padding = |padding: abi::Attributes| match padding.in_reg {
        true => Padding::Inreg,
        false => Padding::Plain,
    };
    plan::Value {
        size: if is_in_pieces { padded_size(types, ty, planned) } else { value.size },
        inreg: attributes.in_reg,
        noext: attributes.no_ext,
        alignstack: attributes.align_stack,
        padding: planned.padding.map(padding),
        ..value
    }
}

/// The value's size, if some of its bytes do not travel: that says that they are padding.
fn padded_size(types: &Types, ty: TypeId, planned: &ValuePlan) -> Option<u64> {
    let (layout, mut end) = (types.target().data_layout(), 0);
    let is_scalar = matches!(types.underlying_kind(ty), Kind::Int(_) | Kind::Bool | Kind::Float(_));
    for (offset, param) in planned.wire_params().filter(|_| !is_scalar) {
        let is_dense = match &param.ty {
            Wire::Struct(body) => {
                body.fields.iter().map(|field| layout.size(field)).sum::<u64>() == body.layout.size
            }
            _ => true,
        };
        if offset <= end && is_dense {
            end = end.max(offset + layout.store_size(&param.ty));
        }
    }
    Some(types.size(ty)).filter(|&size| !is_scalar && end < size)
}

fn spelled(extension: Extension) -> plan::Extension {
    match extension {
        Extension::Sign => plan::Extension::Signext,
        Extension::Zero => plan::Extension::Zeroext,
    }
}

/// A type with each name replaced by what it stands for.
fn literal(wire: &Wire) -> String {
    let mut text = String::new();
    write_literal(&mut text, wire).map_or_else(|_| wire.to_string(), |()| text)
}

fn write_literal(out: &mut String, wire: &Wire) -> std::fmt::Result {
    match wire {
        _ if out.len() > MAX_SPELLING => Err(std::fmt::Error),
        Wire::Array(count, element) => {
            write!(out, "[{count} x ")?;
            write_literal(out, element)?;
            out.write_char(']')
        }
        Wire::Struct(body) => {
            out.push_str(if body.packed { "<{" } else { "{" });
            for (index, field) in body.fields.iter().enumerate() {
                out.push_str(if index == 0 { " " } else { ", " });
                write_literal(out, field)?;
            }
            out.push_str(if body.fields.is_empty() { "" } else { " " });
            out.write_str(if body.packed { "}>" } else { "}" })
        }
        _ => write!(out, "{wire}"),
    }
}

/// The plan with these for the result and the operands. A written `sret` is a plan's result.
pub(crate) fn assembled(mut plans: Vec<plan::Value>, values: &[Value]) -> Plan {
    let mut result = plans.remove(0);
    if let Some(sret) = written_sret(values) {
        result = plans.remove(sret - 1);
    }
    Plan { version: Some(VERSION), result, params: Some(plans), ..Plan::default() }
}

/// The index among a result and its operands of the one that is written `sret`.
pub(crate) fn written_sret(values: &[Value]) -> Option<usize> {
    values.iter().rposition(|value| value.attributes.has(Flag::Sret)).filter(|&index| index > 0)
}

impl Module {
    /// The plan that leaves a value as it is written. In a naive module it names no attribute, so
    /// that no call gains one.
    pub(crate) fn written_plan(&self, value: &Value) -> plan::Value {
        let (attributes, types) = (value.attributes, &self.vocabulary.shapes.types);
        let extension = value.extension().filter(|_| self.is_lowered());
        let mode = match () {
            () if value.ty == Ty::VOID => return Mode::Ignore.into(),
            () if attributes.has(Flag::Sret) => Mode::Sret,
            () if attributes.has(Flag::Byval) => Mode::Byval,
            () if attributes.has(Flag::Byref) => Mode::Byref,
            () if value.has_role() => return Mode::Direct.into(),
            () if extension.is_some() => Mode::Extend,
            () => Mode::Direct,
        };
        let is_struct = matches!(types.body(value.ty), Type::Struct { .. });
        let on_wire = if self.is_lowered() { attributes.on_wire() } else { Default::default() };
        plan::Value {
            ty: Some(types.text(attributes.pointee.unwrap_or(value.ty))),
            flatten: is_struct.then_some(false),
            extension: extension.map(spelled).filter(|_| mode == Mode::Extend),
            align: attributes.pointee.and(attributes.align()),
            attribute: mode == Mode::Byref,
            inreg: on_wire.in_reg,
            noext: on_wire.no_ext,
            alignstack: on_wire.align_stack,
            ..mode.into()
        }
    }
}
