//! Windows x64, x86, RISC-V, LoongArch, IBM Z and WebAssembly.

use eightbyte_abi::Arch;

use super::{Case, Difference};

pub(super) fn excuses(case: &Case) -> bool {
    case.each_difference(|it| extends_a_union(case, &it))
}

/// On LoongArch clang asks for a transparent union itself to be extended, which is invalid IR.
fn extends_a_union(case: &Case, it: &Difference) -> bool {
    let wrapped = it.ours.split_once(' ').map(|(ty, extension)| format!("{{ {ty} }} {extension}"));
    case.types.target().arch == Arch::LoongArch64
        && case.types.body(it.ty).is_some_and(|body| body.def.transparent)
        && wrapped.is_some_and(|wrapped| wrapped == it.clang)
}
