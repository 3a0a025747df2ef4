//! WebAssembly's Basic C ABI, as clang 22 applies it.
//!
//! There are no registers and no stack of arguments: each scalar is a parameter of the function's
//! type, and all else goes through linear memory.

mod classify;
mod place;

use crate::Target;
use crate::convention::Abi;
use crate::target::Machine;

const SIGNATURES: &str = "WebAssembly Basic C ABI, Function signatures";

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: |_, _| &[] };

pub(crate) const MACHINE: Machine = Machine {
    features: &["simd128", "relaxed-simd", "fp16", ":no-simd"],
    start: |_, _| true,
    option,
    cpu,
};

/// Features that change no function's type. `multivalue` would need another ABI to do so.
const NEUTRAL: &str = "atomics bulk-memory bulk-memory-opt call-indirect-overlong \
    exception-handling extended-const gc multimemory multivalue mutable-globals \
    nontrapping-fptoint reference-types sign-ext tail-call wide-arithmetic";

fn has_simd(target: &Target) -> bool {
    target.has_feature("simd128") || target.has_feature("relaxed-simd")
}

fn option(target: &mut Target, name: &str) -> bool {
    if let Some(name) = name.strip_prefix("cpu=") {
        return cpu(target, name);
    }
    let (feature, enabled) = name.strip_prefix("no-").map_or((name, true), |name| (name, false));
    match (feature, enabled) {
        ("simd128" | "relaxed-simd", true) => target.set_feature("simd128", true),
        ("simd128", false) => target.apply_features("-simd128,-relaxed-simd,+:no-simd"),
        ("fp16", _) => target.set_feature("fp16", enabled),
        ("relaxed-simd", false) | ("abi=mvp", true) => {}
        _ => return NEUTRAL.split_ascii_whitespace().any(|neutral| neutral == feature),
    }
    true
}

fn cpu(target: &mut Target, name: &str) -> bool {
    if name == "bleeding-edge" && !target.has_feature(":no-simd") {
        target.apply_features("+simd128,+fp16");
    }
    matches!(name, "generic" | "mvp" | "lime1" | "bleeding-edge")
}
