//! Lists the function signatures of a WebAssembly module.
//!
//! The result is plain data, so that the engine does not link walrus. In the browser this crate is
//! a module of its own.
//!
//! ```
//! let empty = eightbyte_inspect::inspect(b"\0asm\x01\0\0\0").expect("a valid module");
//! assert!(empty.functions.is_empty());
//! ```

mod linking;

use eightbyte_report::WasmType;
use eightbyte_report::check::{WasmFunction, WasmModule};
use walrus::{ExportItem, FunctionId, ImportKind, Module, ModuleConfig, ValType};

/// Whether the bytes start as a WebAssembly binary does.
pub fn is_wasm(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0asm")
}

/// The imported functions, and then the exported ones. In an object file, as `clang -c` writes it,
/// every defined function that is not `static` counts as exported.
///
/// # Errors
/// The bytes are no valid module. The message says why.
pub fn inspect(bytes: &[u8]) -> Result<WasmModule, String> {
    if !is_wasm(bytes) {
        return Err("this is no WebAssembly binary; convert the text format with `wat2wasm`".into());
    }
    // The version's upper half is the layer, which is 1 for a component.
    if bytes.get(6..8) == Some(&[1, 0]) {
        return Err("this is a WebAssembly component; give the core module inside it".into());
    }
    let invalid = |cause: String| format!("this is no valid WebAssembly module: {cause}");
    let module = ModuleConfig::new()
        .legacy_exceptions(true)
        .parse(bytes)
        .map_err(|error| invalid(error.root_cause().to_string()))?;

    let imports = module.imports.iter().filter_map(|import| match import.kind {
        ImportKind::Function(id) => Some(function(&module, id, &import.name, Some(&import.module))),
        _ => None,
    });
    let exports = module.exports.iter().filter_map(|export| match export.item {
        ExportItem::Function(id) => Some(function(&module, id, &export.name, None)),
        _ => None,
    });
    let mut functions: Vec<_> = imports.chain(exports).collect();
    let defined = linking::defined_functions(&module)
        .ok_or_else(|| invalid("its symbol table is damaged".into()))?;
    functions.extend(defined.iter().map(|(name, id)| function(&module, *id, name, None)));
    Ok(WasmModule { functions })
}

fn function(module: &Module, id: FunctionId, name: &str, from: Option<&str>) -> WasmFunction {
    let ty = module.types.get(module.funcs.get(id).ty());
    let names = |types: &[ValType]| types.iter().map(|ty| ty.to_string().into()).collect();
    WasmFunction {
        name: name.to_owned(),
        module: from.map(str::to_owned),
        ty: WasmType { params: names(ty.params()), results: names(ty.results()) },
    }
}

#[cfg(target_arch = "wasm32")]
mod js {
    use wasm_bindgen::prelude::*;

    /// The functions that a module imports and exports. Throws if the bytes are no valid module.
    #[wasm_bindgen]
    pub fn inspect(bytes: &[u8]) -> Result<JsValue, JsError> {
        let module = super::inspect(bytes).map_err(|message| JsError::new(&message))?;
        serde_wasm_bindgen::to_value(&module).map_err(|error| JsError::new(&error.to_string()))
    }
}
