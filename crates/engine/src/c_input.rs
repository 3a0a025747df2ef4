//! Answers for C declarations.

use eightbyte_abi::{Callee, Classifier, Signature, Target, TypeId, Types};
use eightbyte_c::{CxxFunction, Function, Kind, Obstacle, Role, Unit};
use eightbyte_ir::{Prototype, export_plan};
use eightbyte_report::plan::Plan;
use eightbyte_report::{Answer, Base, Diagnostic, Field, FunctionKind, Mode, Record, Value};

use crate::advice::advise;
use crate::describe::{Depth, Describer};
use crate::reporting::Plans;
use crate::rival::Rival;
use crate::why::blame;

pub(crate) fn kind(function: &Function) -> FunctionKind {
    match function.kind {
        Kind::External => FunctionKind::Function,
        Kind::Internal => FunctionKind::Internal,
        Kind::Callback => FunctionKind::Callback,
        Kind::Record => FunctionKind::Record,
        Kind::Call => FunctionKind::Call,
    }
}

fn param_names(unit: &Unit, function: &Function) -> Vec<Option<String>> {
    function
        .params
        .iter()
        .map(|param| param.name.map(|name| unit.types.names.get(name).to_owned()))
        .collect()
}

pub(crate) fn prototype(function: &Function) -> Option<Prototype> {
    Some(Prototype {
        signature: function.signature.clone().ok()?,
        symbol: function.ir_symbol(),
        param_names: function.params.iter().map(|param| param.name).collect(),
        target: function.target.clone(),
    })
}

/// Answers the functions at these indices, and holds each against the answer for `rival`.
pub(crate) fn answers(
    unit: &mut Unit,
    indices: &[usize],
    depth: Depth,
    plans: Plans,
    rival: Option<&Target>,
) -> Vec<Result<Answer, Diagnostic>> {
    let mut classifier = Classifier::new(&unit.types);
    let mut rival = rival.map(|target| Rival::new(&unit.types, target));
    let mut answers: Vec<_> = indices
        .iter()
        .map(|&index| {
            answer(unit, &mut classifier, rival.as_mut(), &unit.functions[index], depth, plans)
        })
        .collect();
    for (answer, &index) in answers.iter_mut().zip(indices).filter(|_| depth == Depth::Detail) {
        let function = &unit.functions[index];
        if let (Ok(answer), Ok(signature)) = (answer, &function.signature) {
            let target = target(unit, function).clone();
            let types = [signature.result].into_iter().chain(signature.params.iter().copied());
            let obstacles: Vec<_> = types.map(|ty| obstacle(unit, ty).cloned()).collect();
            let values = [&mut answer.result].into_iter().chain(&mut answer.params);
            for (value, obstacle) in
                values.zip(&obstacles).filter(|(value, _)| value.mode != Mode::Direct)
            {
                obstacle.iter().for_each(|obstacle| blame(&unit.types, obstacle, value));
            }
            advise(&mut unit.types, &target, signature, &obstacles, answer);
        }
    }
    answers
}

/// One function's brief answer, with no alternative and no plan.
pub(crate) fn places(
    unit: &Unit,
    classifier: &mut Classifier<'_>,
    index: usize,
) -> Result<Answer, Diagnostic> {
    answer(unit, classifier, None, &unit.functions[index], Depth::Brief, Plans::Without)
}

fn obstacle(unit: &Unit, ty: TypeId) -> Option<&Obstacle> {
    match unit.types.plain_kind(ty) {
        eightbyte_abi::Kind::Record(class) if !cfg!(feature = "lean") => unit.obstacle(class),
        _ => None,
    }
}

fn target<'a>(unit: &'a Unit, function: &'a Function) -> &'a Target {
    function.target.as_ref().unwrap_or(unit.types.target())
}

fn answer(
    unit: &Unit,
    classifier: &mut Classifier<'_>,
    rival: Option<&mut Rival<'_>>,
    function: &Function,
    depth: Depth,
    plans: Plans,
) -> Result<Answer, Diagnostic> {
    let (types, target) = (&unit.types, target(unit, function));
    let signature = function.signature.as_ref().map_err(Clone::clone)?;
    let refuse = |cause: String| {
        Diagnostic::error(function.span, format!("in `{}`, {cause}", function.name))
    };
    // Clang classifies for the unit's target. A function's own features only reach the back end.
    let explanation = classifier.explain(signature, depth == Depth::Detail);
    let explanation = explanation.map_err(|error| refuse(error.to_string()))?;
    let describer = Describer {
        types,
        target,
        depth,
        member_span: &|record, field| unit.member_span(record, field),
    };
    let mut answer = describer.planned(signature, &explanation).map_err(|error| refuse(error.0))?;

    let detail = |span| Some(span).filter(|_| depth == Depth::Detail);
    answer.result.span = detail(function.result_span);
    for ((value, name), param) in
        answer.params.iter_mut().zip(param_names(unit, function)).zip(&function.params)
    {
        (value.name, value.span) = (name, detail(param.span));
    }
    answer.name.clone_from(&function.name);
    answer.kind = kind(function);
    answer.symbol = Some(&function.symbol)
        .filter(|&symbol| function.kind == Kind::External && *symbol != function.name)
        .cloned();
    answer.plan = (plans == Plans::With).then(|| {
        let symbol = Some(function.ir_symbol()).filter(|symbol| *symbol != function.name);
        Plan { symbol, ..export_plan(types, signature, &explanation.plan) }
    });
    answer.prototype = spell_prototype(types, signature, function.cxx.as_deref(), &answer);
    if let Some(rival) = rival {
        rival.dispute(&describer, signature, &explanation, &mut answer);
    }
    Ok(answer)
}

fn spell_prototype(
    types: &Types,
    signature: &Signature,
    cxx: Option<&CxxFunction>,
    answer: &Answer,
) -> String {
    let name = cxx.map_or(&answer.name, |cxx| &cxx.qualified);
    let mut head = String::with_capacity(name.len() + 32 * answer.params.len() + 8);
    head.extend(match answer.kind {
        FunctionKind::Callback => ["(*", name, ")("],
        FunctionKind::Record => ["", "f", "("],
        _ => ["", name, "("],
    });
    let is_hidden = |(_, (_, value)): &(usize, (&TypeId, &Value))| {
        signature.callee != Callee::Free
            && matches!(value.name.as_deref(), Some("this" | "vtt" | "is_most_derived"))
    };
    let written =
        signature.params.iter().zip(&answer.params).enumerate().filter(|param| !is_hidden(param));
    let start = head.len();
    for (index, (&ty, value)) in written {
        head += if head.len() == start { "" } else { ", " };
        head += if index == signature.fixed { "/* ... */ " } else { "" };
        declare(&mut head, types, ty, value, value.name.as_deref().unwrap_or_default());
    }
    head +=
        match (head.len() > start, signature.variadic && signature.fixed == signature.params.len())
        {
            (false, false) if !types.is_cxx => "void)",
            (false, true) if types.is_cxx => "...)",
            (true, true) => ", ...)",
            _ => ")",
        };
    head.extend(cxx.and_then(|cxx| Some(cxx.parameters.rsplit_once(')')?.1)));
    if cxx.is_some_and(|cxx| matches!(cxx.role, Role::Constructor | Role::Destructor)) {
        return head;
    }
    let mut text = String::with_capacity(answer.result.ty.len() + 1 + head.len());
    declare(&mut text, types, signature.result, &answer.result, &head);
    text
}

/// Most names simply follow their type, which the value has spelled already.
fn declare(text: &mut String, types: &Types, ty: TypeId, value: &Value, name: &str) {
    if value.ty.ends_with([')', ']']) {
        return *text += &types.declaration(ty, name);
    }
    text.extend([
        value.ty.as_str(),
        if name.is_empty() || value.ty.ends_with(['*', '&']) { "" } else { " " },
        name,
    ]);
}

/// A record's layout, for the report's `types`.
pub(crate) fn record(types: &Types, ty: TypeId) -> Option<Record> {
    let eightbyte_abi::Kind::Record(id) = types.plain_kind(ty) else { return None };
    let body = types.body(ty)?;
    let field = |(field, bits): (&eightbyte_abi::Field, u64)| Field {
        name: field.name.map(|name| types.names.get(name).to_owned()),
        ty: types.spell(field.ty),
        offset: bits / 8,
        size: field
            .bit_width
            .map_or(types.size(field.ty), |width| (bits % 8 + u64::from(width)).div_ceil(8)),
        bit_offset: field.bit_width.map(|_| bits),
        bit_width: field.bit_width,
    };
    let base = |is_virtual| {
        move |(id, offset)| Base { ty: types.spell(types.record(id).ty), offset, is_virtual }
    };
    Some(Record {
        name: types.spell(ty),
        size: body.layout.size,
        align: types.record(id).typedef_align.unwrap_or(body.layout.align),
        fields: body.fields().map(field).collect(),
        bases: (body
            .bases()
            .map(base(false))
            .chain(body.virtual_bases.iter().copied().map(base(true))))
        .collect(),
    })
}
