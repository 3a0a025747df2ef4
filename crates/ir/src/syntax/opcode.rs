//! The words that start an instruction, and those that may only continue one.

/// Instructions, told apart as far as the rewriter cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opcode {
    /// Not an instruction: the label that starts a block.
    Label,
    /// Not an instruction: `#dbg_value` and its kin.
    DebugRecord,
    /// Not an instruction: `uselistorder`.
    UseListOrder,
    Alloca,
    /// Neither volatile nor atomic: that is an `Effect`.
    Load,
    /// Neither volatile nor atomic: that is a `Barrier`.
    Store,
    /// `getelementptr` and `bitcast`: the same object by another pointer.
    Address,
    Phi,
    /// Arithmetic and comparisons, whose second operand has no type before it.
    Binary,
    /// Any other instruction that has a result and leaves memory alone.
    Pure,
    /// Has a result and may write memory.
    Effect,
    VaArg,
    /// Has no result and may write memory.
    Barrier,
    Call,
    Invoke,
    CallBr,
    Ret,
    /// Any other terminator with no result.
    Branch,
    CatchSwitch,
}

impl Opcode {
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "alloca" => Self::Alloca,
            "load" => Self::Load,
            "store" => Self::Store,
            "getelementptr" | "bitcast" => Self::Address,
            "phi" => Self::Phi,
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr"
            | "and" | "or" | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "icmp"
            | "fcmp" => Self::Binary,
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
            | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "addrspacecast" | "fneg"
            | "select" | "freeze" | "extractvalue" | "insertvalue" | "extractelement"
            | "insertelement" | "shufflevector" => Self::Pure,
            "atomicrmw" | "cmpxchg" | "landingpad" | "catchpad" | "cleanuppad" => Self::Effect,
            "va_arg" => Self::VaArg,
            "fence" => Self::Barrier,
            "call" | "tail" | "musttail" | "notail" => Self::Call,
            "invoke" => Self::Invoke,
            "callbr" => Self::CallBr,
            "ret" => Self::Ret,
            "br" | "switch" | "indirectbr" | "resume" | "unreachable" | "catchret"
            | "cleanupret" => Self::Branch,
            "catchswitch" => Self::CatchSwitch,
            "uselistorder" => Self::UseListOrder,
            _ => return None,
        })
    }

    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Invoke | Self::CallBr | Self::Ret | Self::Branch | Self::CatchSwitch)
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }
}

/// Words other than types and values that may open a continuation line. Any other word there is
/// a mistyped opcode or stray text, which would otherwise pass for an attribute.
const CONTINUATIONS: &str = "to cleanup catch filter unwind from within caller align addrspace \
    volatile atomic weak syncscope unordered monotonic acquire release acq_rel seq_cst inbounds \
    nuw nsw nusw exact disjoint nneg samesign fast nnan ninf nsz arcp contract afn reassoc eq ne \
    ugt uge ult ule sgt sge slt sle oeq ogt oge olt ole one ord ueq une uno xchg nand max min umax \
    umin fmax fmin inalloca swifterror section partition comdat gc prefix prologue personality \
    global constant alias ifunc private internal external linkonce linkonce_odr weak_odr common \
    appending extern_weak available_externally dso_local dso_preemptable default hidden protected \
    dllimport dllexport thread_local unnamed_addr local_unnamed_addr externally_initialized \
    code_model alignstack allockind allocsize alwaysinline argmemonly builtin cold convergent \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot inaccessiblememonly \
    inaccessiblemem_or_argmemonly inlinehint jumptable memory minsize mustprogress naked nobuiltin \
    nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree \
    noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosync \
    nosanitize_bounds nosanitize_coverage nounwind null_pointer_is_valid optdebug optforfuzzing \
    optnone optsize preallocated presplitcoroutine readnone readonly returns_twice safestack \
    sanitize_address sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_thread \
    shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong \
    strictfp uwtable vscale_range willreturn writeonly";

pub(super) fn is_continuation(word: &str) -> bool {
    CONTINUATIONS.split(' ').any(|known| known == word)
}
