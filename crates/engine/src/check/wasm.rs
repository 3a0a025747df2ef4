//! The signatures of a `.wasm` file, as a report.

use eightbyte_report::check::{WasmFunction, WasmModule};
use eightbyte_report::{Answer, Assumptions, Function, Language, Mode, Name, Piece, Report, Value};

use super::inputs::WASM;
use super::unplaced;
use crate::settings::refusal;

/// Every import and export, or those with one name.
pub fn wasm_report(module: &WasmModule, function: Option<&str>) -> Report {
    let shown = module.functions.iter().filter(|own| function.is_none_or(|name| name == own.name));
    let functions: Vec<_> = shown.map(|own| Function::Answered(Box::new(answer(own)))).collect();
    let missing = function.filter(|_| functions.is_empty());
    let missing = missing.map(|name| refusal(format!("there is no function named `{name}`")));
    Report {
        calls: Vec::new(),
        schema: 1,
        assumptions: Assumptions {
            target: WASM.to_owned(),
            language: Language::Wasm,
            compiler: "none".into(),
            options: Vec::new(),
            library: None,
            reading: None,
            reading_reason: None,
        },
        diagnostics: missing.into_iter().map(unplaced).collect(),
        functions,
        types: Vec::new(),
    }
}

fn answer(function: &WasmFunction) -> Answer {
    let (params, results) = (&function.ty.params, &function.ty.results);
    let result = value(results, "result", 0);
    Answer {
        name: function.name.clone(),
        prototype: format!(
            "{} {} {}({})",
            function.role().name(),
            result.ty,
            function.path(),
            params.join(", ")
        ),
        result,
        params: params.chunks(1).enumerate().map(|(at, ty)| value(ty, "param", at)).collect(),
        wasm_type: Some(function.ty.clone()),
        ..Answer::default()
    }
}

/// One value in the places from `first` on. A reference has no size.
fn value(types: &[Name], bank: &str, first: usize) -> Value {
    let mut value = Value { ty: "void".to_owned(), align: 1, ..Value::default() };
    for (index, ty) in (first..).zip(types) {
        let size = ty.get(1..).and_then(|bits| bits.parse().ok()).map_or(0, |bits: u64| bits / 8);
        let register = Some(format!("{bank}{index}").into());
        value.pieces.push(Piece { offset: value.size, size, register, ..Piece::default() });
        (value.size, value.align) = (value.size + size, value.align.max(size));
    }
    if !types.is_empty() {
        (value.mode, value.ty, value.wire) = (Mode::Direct, types.join(", "), types.join(", "));
    }
    value
}
