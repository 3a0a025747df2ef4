//! AArch64, Arm and POWER.

use super::Case;

/// `i0` is no type.
pub(super) fn excuses(case: &Case) -> bool {
    case.each_difference(|it| it.clang == "i0")
}
