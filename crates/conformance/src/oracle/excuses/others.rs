//! Windows x64, x86, RISC-V, LoongArch, IBM Z and WebAssembly.

use super::Case;

/// `i0` is no type.
pub(super) fn excuses(case: &Case) -> bool {
    case.each_difference(|it| it.clang == "i0")
}
