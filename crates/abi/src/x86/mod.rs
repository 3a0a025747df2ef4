//! The conventions of 32-bit x86, as clang 22 applies them: System V's and Microsoft's `cdecl`,
//! `stdcall`, `fastcall`, `thiscall` and `regparm`.
//!
//! Arguments go on the stack unless the front end marks them `inreg`. `registers` holds what
//! the 64-bit conventions share with them.

mod argument_block;
mod classify;
mod place;
mod records;
pub(crate) mod registers;
mod rules;

use crate::convention::Abi;

pub(crate) const ABI: Abi =
    Abi { classify: classify::classify, place: place::place, banks: place::banks };
