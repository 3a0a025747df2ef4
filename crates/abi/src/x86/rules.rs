//! The rules of 32-bit x86, in the words of System V's document or of Microsoft's.

use crate::members::{CLANG, MSVC};
use crate::{Rule, Target};

const PSABI: &str = "System V i386 psABI, Function Calling Sequence";
const MICROSOFT: &str = "Microsoft, Argument Passing and Naming Conventions";
const FASTCALL: &str = "Microsoft, __fastcall";
const THISCALL: &str = "Microsoft, __thiscall";
const REGPARM: &str = "GCC manual, x86 Function Attributes";

/// A rule that System V and Windows both have.
pub(super) struct Shared([Rule; 2]);

impl Shared {
    const fn new(text: &'static str) -> Self {
        Self::citing([PSABI, MICROSOFT], text)
    }

    const fn citing([system_v, windows]: [&'static str; 2], text: &'static str) -> Self {
        Self([Rule::new(text, system_v), Rule::new(text, windows)])
    }

    pub(super) fn on(&'static self, target: &Target) -> &'static Rule {
        &self.0[usize::from(target.is_windows())]
    }
}

pub(super) const SCALAR_RESULT: Shared =
    Shared::new("an integer or a pointer is returned in eax, with the high half of 8 bytes in edx");
pub(super) const FLOAT_RESULT: Shared =
    Shared::citing([PSABI, MSVC], "a floating-point result is left on top of the x87 stack");
pub(super) const RECORD_IN_MEMORY: Rule =
    Rule::new("a struct or union is returned in memory, however small it is", PSABI);
pub(super) const LARGE_RESULT: Shared = Shared::citing(
    [CLANG, MSVC],
    "its size is {0 byte}, and any size but 1, 2, 4 or 8 is returned in memory",
);
pub(super) const SMALL_RESULT: Shared = Shared::citing(
    [CLANG, MSVC],
    "an aggregate of {0 byte} is returned as an integer of that size",
);
pub(super) const ODD_MEMBER: Rule = Rule::new(
    "a small struct is returned in registers only if each member could be, and `{type}` could not",
    CLANG,
);
pub(super) const LONE_MEMBER_RESULT: Rule =
    Rule::new("a struct that one `{type}` fills is returned as that member", CLANG);
pub(super) const COMPLEX_HALF: Rule =
    Rule::new("a complex `_Float16` is returned as a vector of two", PSABI);
pub(super) const EMPTY: Rule = Rule::new("an empty struct or union is ignored", CLANG);

pub(super) const PUSHED: Shared =
    Shared::new("arguments are pushed from right to left, each rounded up to 4 bytes");
pub(super) const COPIED: Shared =
    Shared::new("an aggregate is copied among the pushed arguments, aligned to only 4 bytes");
pub(super) const EXPANDED: Rule = Rule::new(
    "clang pushes a small struct of 4- and 8-byte scalars member by member, which leaves the \
     same bytes as a copy",
    CLANG,
);
pub(super) const SHORT_UNION: Rule = Rule::new(
    "clang pushes only the largest member of this union, and leaves its padding out",
    CLANG,
);
pub(super) const WIDE_INTEGER: Rule =
    Rule::new("a `_BitInt` of over 64 bits is passed by reference", CLANG);
pub(super) const OVER_ALIGNED: Rule = Rule::new(
    "it is declared to need an alignment of {0}, which the stack's 4 cannot give, and is passed \
     by reference",
    MSVC,
);
pub(super) const BUILT_ON_STACK: Rule = Rule::new(
    "a class that is non-trivial for calls is built right among the pushed arguments",
    MSVC,
);
pub(super) const VECTOR: Rule = Rule::new(
    "the first three vectors take vector registers if the processor has them, and the rest are \
     pushed",
    PSABI,
);
pub(super) const MMX_VECTOR: Rule =
    Rule::new("clang passes a vector of 8 bytes of integers as a `long long`", CLANG);
pub(super) const VECTOR_BY_VALUE: Rule =
    Rule::new("the first three vectors of up to 64 bytes are passed by value", MSVC);
pub(super) const VECTOR_BY_REFERENCE: Rule =
    Rule::new("a vector that gets none of the three vector registers is passed by reference", MSVC);

pub(super) const IN_REGPARM: Rule =
    Rule::new("it needs {0 register}, and `regparm` still has {1} of eax, edx and ecx", REGPARM);
pub(super) const NO_ROOM: Rule = Rule::new(
    "it needs {0 register} with only {1} left, and no later argument gets one either",
    REGPARM,
);
pub(super) const FLOAT_NOT_IN_REGPARM: Rule =
    Rule::new("`regparm` gives no register to a `float` or a `double`, bare or wrapped", REGPARM);
pub(super) const IN_FASTCALL: Rule = Rule::new(
    "`fastcall` gives ecx and edx to the first two integers or pointers of up to 4 bytes",
    FASTCALL,
);
pub(super) const NOT_IN_FASTCALL: Rule =
    Rule::new("`fastcall` pushes all but integers and pointers of up to 4 bytes", FASTCALL);
pub(super) const WASTES_REGISTERS: Rule = Rule::new(
    "as in GCC, `fastcall` counts {0 register} for an aggregate that it then pushes",
    CLANG,
);
pub(super) const THIS_IN_ECX: Rule =
    Rule::new("but `thiscall` gives ecx to the first integer or pointer", THISCALL);
pub(super) const NO_VARIADIC_REGISTERS: Rule =
    Rule::new("but a variadic function takes all its arguments on the stack", REGPARM);
pub(super) const FLOAT_IN_REG: Rule =
    Rule::new("but LLVM gives no integer register to a float, even if clang counts one", "LLVM");
pub(super) const ALIGNED_ON_STACK: Rule = Rule::new("its slot is aligned to {0 byte}", PSABI);

pub(super) const CALLEE_POPS_POINTER: Rule = Rule::new(
    "the 4 bytes that the callee pops are the result's address; the caller pops the rest",
    PSABI,
);
