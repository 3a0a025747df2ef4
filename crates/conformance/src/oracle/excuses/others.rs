//! Windows x64, x86, RISC-V, LoongArch, IBM Z and WebAssembly.

use eightbyte_abi::{Arch, Convention};

use super::{Case, Difference};

pub(super) fn excuses(case: &Case) -> bool {
    loses_a_class(case)
        || has_a_misleading_ellipsis(case)
        || case.each_difference(|it| extends_a_union(case, &it))
}

/// Clang declares a function that has no prototype with an ellipsis, and calls it without. We
/// leave it out where it would change the places.
fn has_a_misleading_ellipsis(case: &Case) -> bool {
    case.signature.is_unprototyped && case.clang.strip_suffix(" | ...") == Some(case.ours)
}

/// On x86 with MSVC, clang leaves a `thiscall` function's first parameter out of the argument
/// block, even a class that has to be built there. We refuse the function.
fn loses_a_class(case: &Case) -> bool {
    let first = case.signature.params.first().and_then(|&ty| case.types.body(ty));
    case.plan.is_none()
        && case.clang.contains("inalloca")
        && case.signature.convention == Convention::Thiscall
        && first.is_some_and(|body| body.non_trivial_for_calls)
}

/// On LoongArch clang asks for a transparent union itself to be extended, which is invalid IR.
fn extends_a_union(case: &Case, it: &Difference) -> bool {
    let wrapped = it.ours.split_once(' ').map(|(ty, extension)| format!("{{ {ty} }} {extension}"));
    case.types.target().arch == Arch::LoongArch64
        && case.types.body(it.ty).is_some_and(|body| body.def.transparent)
        && wrapped.is_some_and(|wrapped| wrapped == it.clang)
}
