//! Wire signatures, compiled by llc, against `place`.

use std::fmt::Write;

use eightbyte_abi::{
    self as abi, Arch, Extension, FloatAbi, Holding, Location, Placed, Placement, Role, Target,
    Wire, WireParam, WireSignature, place,
};
use eightbyte_conformance::Rng;
use eightbyte_report::{self as report, Answer, Piece, Place, Value, WasmType};

use crate::Outcome;
use crate::check::{Checker, Verdict, fits};
use crate::machine::{Function, Machine, VALUE_SIZE};
use crate::signature::Generator;

struct Subject {
    name: String,
    signature: WireSignature,
    placement: Placement,
    answer: Answer,
}

pub fn try_batch(machine: &Machine, rng: Rng, count: usize) -> Vec<Outcome> {
    let target = &machine.target;
    let mut generator = Generator { rng, target };
    let subject = |index| {
        let signature = generator.signature();
        let placement = place(target, &signature).ok()?;
        let answer = Some(answer(target, &signature, &placement)).filter(fits)?;
        Some(Subject { name: format!("f{index}"), signature, placement, answer })
    };
    let subjects: Vec<_> = (0..count).filter_map(subject).collect();
    let mut module = prelude(target);
    module.extend(subjects.iter().map(|subject| subject.functions(target)));
    let functions = subjects
        .iter()
        .map(|subject| Function { name: &subject.name, values: subject.answer.params.len() + 1 });
    machine.run(&module, &functions.collect::<Vec<_>>(), |index, trial| {
        let (subject, checker) = (&subjects[index], Checker { machine, trial });
        let verdict = checker.answer(&subject.answer).and_then(|()| subject.extras(&checker));
        verdict.map_err(|fault| {
            format!("{}: {}\n{fault}", subject.name, subject.call("@f", |_| String::new()))
        })
    })
}

fn prelude(target: &Target) -> String {
    let mut features = target.register_features().unwrap_or_default();
    let mut attributes = String::new();
    match target.arch {
        Arch::RiscV32 | Arch::RiscV64 => features += ",+m",
        Arch::Arm if target.float_abi == FloatAbi::Soft && !target.has_feature("fpregs") => {
            attributes += "\"use-soft-float\"=\"true\""
        }
        _ => {}
    }
    let mut text = format!(
        "target datalayout = \"{}\"\n\
         attributes #0 = {{ nounwind \"no-stack-arg-probe\" \"target-features\"=\"{}\" {attributes} }}\n",
        target.data_layout().as_str(),
        features.trim_start_matches(',')
    );
    if let Some(name) = target.abi_name {
        let _ = writeln!(
            text,
            "!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"target-abi\", !\"{name}\"}}"
        );
    }
    for name in ["given", "masks", "spy", "callee"] {
        let _ = writeln!(text, "@{name} = external dso_local global i8, align 8");
    }
    text
}

/// The type whose bytes a wire value carries.
fn cargo(param: &WireParam) -> &Wire {
    match &param.role {
        Role::Byval { ty, .. } | Role::Sret { ty, .. } => ty,
        _ => &param.ty,
    }
}

fn is_sret(param: &WireParam) -> bool {
    matches!(param.role, Role::Sret { .. })
}

fn to_place(location: Location) -> Place {
    match location {
        Location::Register(name) => Place::Register(name.into()),
        Location::Stack(offset) => Place::Stack(offset),
        Location::Param(index) => Place::Register(format!("param{index}").into()),
        Location::Result(index) => Place::Register(format!("result{index}").into()),
    }
}

fn to_piece(piece: &abi::Piece) -> Piece {
    let (register, stack) = match to_place(piece.location) {
        Place::Register(name) => (Some(name), None),
        Place::Stack(offset) => (None, Some(offset)),
    };
    let (by_address, converted) =
        (piece.holding == Holding::Address, piece.holding == Holding::Converted);
    let abi::Piece { offset, size, capacity, .. } = *piece;
    Piece { offset, size, register, stack, capacity, by_address, converted }
}

/// The placement in the report's terms. An `sret` pointer is the result's, and no value itself.
fn answer(target: &Target, signature: &WireSignature, placement: &Placement) -> Answer {
    let value = |param: &WireParam, placed: &Placed| {
        let extension = placed.pieces.last().and_then(|piece| piece.extension);
        Value {
            size: target.data_layout().store_size(cargo(param)),
            pieces: placed.pieces.iter().map(to_piece).collect(),
            extension: extension
                .map(|(kind, bits)| report::Extension { signed: kind == Extension::Sign, bits }),
            ..Value::default()
        }
    };
    let result = signature.result.as_ref().map(|result| value(result, &placement.result));
    let pointer = placement.hidden_result_pointer.map(to_place);
    let mut result = Value { pointer, ..result.unwrap_or_default() };
    let mut params = Vec::new();
    for (param, placed) in signature.params.iter().zip(&placement.params) {
        let mut value = value(param, placed);
        if is_sret(param) {
            (result.size, result.pointer) = (value.size, Some(value.pieces[0].place()));
            value = Value::default();
        }
        params.push(value);
    }
    let names = |names: &[&'static str]| names.iter().copied().map(Into::into).collect();
    Answer {
        result,
        params,
        stack_size: placement.stack_size,
        callee_pops: placement.callee_pops,
        wasm_type: (placement.function_type.as_ref())
            .map(|ty| WasmType { params: names(&ty.params), results: names(&ty.results) }),
        ..Answer::default()
    }
}

fn slot(buffer: &str, value: usize, offset: u64) -> String {
    format!("getelementptr (i8, ptr @{buffer}, i32 {})", (value * VALUE_SIZE) as u64 + offset)
}

/// Sets the bits that are no padding.
fn mask(target: &Target, text: &mut String, wire: &Wire, value: usize, offset: u64) {
    let layout = target.data_layout();
    match wire {
        Wire::Array(count, element) => (0..*count).for_each(|index| {
            mask(target, text, element, value, offset + index * layout.size(element))
        }),
        Wire::Struct(body) => (body.fields.iter().zip(&body.offsets))
            .for_each(|(field, at)| mask(target, text, field, value, offset + at)),
        _ => {
            let (bits, at) = (layout.bits(wire), slot("masks", value, offset));
            let _ = writeln!(text, "  store i{bits} -1, ptr {at}, align 1");
        }
    }
}

fn spell(param: &WireParam) -> String {
    let mut text = match &param.role {
        Role::Sret { ty, align } => format!("ptr sret({ty}) align {align}"),
        Role::Byval { ty, align } => format!("ptr byval({ty}) align {align}"),
        Role::Nest => "ptr nest".to_owned(),
        _ => param.ty.to_string(),
    };
    text.extend(param.extension.iter().flat_map(|extension| [" ", extension.attribute()]));
    text.extend(param.attributes.in_reg.then_some(" inreg"));
    text.extend(param.attributes.align_stack.map(|align| format!(" alignstack({align})")));
    text
}

impl Subject {
    /// The convention and the result.
    fn head(&self) -> String {
        let result = self.signature.result.as_ref();
        let extension = result.and_then(|result| result.extension).map_or("", Extension::attribute);
        let ty = result.map_or("void".to_owned(), |result| result.ty.to_string());
        format!("{} {extension} {ty}", self.signature.convention.keyword())
    }

    /// The named parameters, each as `show` has it, and the ellipsis.
    fn named(&self, show: impl Fn(usize, &WireParam) -> String) -> String {
        let named = (1..).zip(&self.signature.params[..self.signature.fixed]);
        let ellipsis = self.signature.variadic.then(|| "...".to_owned());
        let all = named.map(|(value, param)| show(value, param)).chain(ellipsis);
        all.collect::<Vec<_>>().join(", ")
    }

    fn call(&self, callee: &str, operand: impl Fn(usize) -> String) -> String {
        let arguments = (1..).zip(&self.signature.params);
        let arguments: Vec<_> =
            arguments.map(|(value, param)| spell(param) + &operand(value)).collect();
        let ty = match self.signature.variadic {
            true => format!("({}) ", self.named(|_, param| param.ty.to_string())),
            false => String::new(),
        };
        format!("call {} {ty}{callee}({})", self.head(), arguments.join(", "))
    }

    /// The three functions that the driver needs.
    fn functions(&self, target: &Target) -> String {
        let Self { name, signature, .. } = self;
        let (mut masks, mut loads, mut body) =
            (String::new(), String::new(), "ret void".to_owned());
        if let Some(WireParam { ty, .. }) = &signature.result {
            mask(target, &mut masks, ty, 0, 0);
            body = format!("%r = load {ty}, ptr @given\n  ret {ty} %r");
        }
        for (value, param) in (1..).zip(&signature.params) {
            let (ty, given) = (cargo(param), slot("given", value, 0));
            mask(target, &mut masks, ty, if is_sret(param) { 0 } else { value }, 0);
            let size = format!("ptr inttoptr (i32 {} to ptr)", target.data_layout().store_size(ty));
            let _ = match param.role {
                Role::Sret { .. } => {
                    body =
                        format!("call ptr @memcpy(ptr %p{value}, ptr @given, {size})\n  ret void");
                    writeln!(loads, "  %p{value} = alloca {ty}, align 16")
                }
                // On the stack, since some conventions pass the pointer and make no copy.
                Role::Byval { .. } => writeln!(
                    loads,
                    "  %p{value} = alloca {ty}, align 16\n  \
                     call ptr @memcpy(ptr %p{value}, ptr {given}, {size})"
                ),
                _ => writeln!(loads, "  %p{value} = load {ty}, ptr {given}"),
            };
        }
        format!(
            "define void @masks_{name}() #0 {{\n{masks}  ret void\n}}\n\
             define internal {} @{name}({}) #0 {{\n  {body}\n}}\n\
             define void @call_{name}() #0 {{\n  store ptr @{name}, ptr @callee\n{loads}  \
             %spy = load ptr, ptr @spy\n  {}\n  ret void\n}}\n",
            self.head(),
            self.named(|value, param| format!("{} %p{value}", spell(param))),
            self.call("%spy", |value| format!(" %p{value}")),
        )
    }

    /// What a report has in its notes alone.
    fn extras(&self, checker: &Checker<'_>) -> Verdict {
        let (at_call, at_return) = (checker.trial.at_call, checker.trial.at_return);
        if let Some((back, out)) =
            self.placement.returned_pointer.zip(self.answer.result.pointer.as_ref())
            && checker.address(at_return, &to_place(back))? != checker.address(at_call, out)?
        {
            return Err(format!("the result's address is not in {}", to_place(back)));
        }
        if let Some((name, count)) = self.placement.vector_count
            && checker.bytes(at_call, &Place::Register(name.into()), 1)? != [count as u8]
        {
            return Err(format!("{name} is not {count}"));
        }
        Ok(())
    }
}
