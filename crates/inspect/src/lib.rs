//! Lists the function signatures of a WebAssembly module.
