//! What attributes mean, and what can be told about a word that nothing defines.

use eightbyte_abi::{Arch, Convention, Target};

use crate::names::listed;

/// What an attribute does to a call or a layout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Packed,
    Aligned,
    Transparent,
    VectorSize,
    ExtVector,
    Matrix,
    Mode,
    Target,
    /// Microsoft's layout of bit-fields is switched on or off.
    MicrosoftLayout(Switch),
    Convention(Convention),
    /// `pcs`.
    CallStandard,
    Regparm,
    TrivialAbi,
    NoUniqueAddress,
    AbiTag,
    EmptyBases,
    /// In C++ it is part of a function's symbol.
    EnableIf,
    /// It names a WebAssembly import or export.
    WasmName,
    /// A pointer's size in bytes, which is not modelled unless it is the usual one.
    PointerSize(u64),
    /// It gives a function another convention or another symbol, which is not modelled.
    OtherConvention,
    /// It changes a type in a way that is not modelled.
    Layout,
    /// The same, and pointers to that type change too.
    AddressSpace,
}

/// A word without the underscores of `__packed__` or `__stdcall`.
pub fn bare(word: &str) -> &str {
    word.strip_prefix("__").map_or(word, |word| word.strip_suffix("__").unwrap_or(word))
}

pub fn effect(attribute: &str) -> Option<Effect> {
    Some(match bare(attribute) {
        "packed" => Effect::Packed,
        "aligned" | "align" => Effect::Aligned,
        "transparent_union" => Effect::Transparent,
        "vector_size" => Effect::VectorSize,
        "ext_vector_type" | "neon_vector_type" | "neon_polyvector_type" => Effect::ExtVector,
        "matrix_type" => Effect::Matrix,
        "mode" => Effect::Mode,
        "target" => Effect::Target,
        "ms_struct" => Effect::MicrosoftLayout(Switch::On),
        "gcc_struct" => Effect::MicrosoftLayout(Switch::Off),
        "cdecl" => Effect::Convention(Convention::C),
        "stdcall" => Effect::Convention(Convention::Stdcall),
        "fastcall" => Effect::Convention(Convention::Fastcall),
        "thiscall" => Effect::Convention(Convention::Thiscall),
        "ms_abi" => Effect::Convention(Convention::Win64),
        "sysv_abi" => Effect::Convention(Convention::SysV64),
        "pcs" => Effect::CallStandard,
        "trivial_abi" => Effect::TrivialAbi,
        "no_unique_address" => Effect::NoUniqueAddress,
        "enable_if" => Effect::EnableIf,
        "abi_tag" => Effect::AbiTag,
        "empty_bases" => Effect::EmptyBases,
        "regparm" => Effect::Regparm,
        "import_name" | "export_name" => Effect::WasmName,
        "ptr32" => Effect::PointerSize(4),
        "ptr64" => Effect::PointerSize(8),
        "aarch64_vector_pcs"
        | "aarch64_sve_pcs"
        | "riscv_vector_cc"
        | "riscv_vls_cc"
        | "sseregparm"
        | "vectorcall"
        | "regcall"
        | "swiftcall"
        | "swiftasynccall"
        | "preserve_most"
        | "preserve_all"
        | "preserve_none"
        | "intel_ocl_bicc"
        | "interrupt"
        | "overloadable"
        | "no_caller_saved_registers"
        | "no_callee_saved_registers"
        | "target_clones"
        | "target_version"
        | "cpu_specific"
        | "cpu_dispatch" => Effect::OtherConvention,
        "scalar_storage_order"
        | "pass_object_size"
        | "pass_dynamic_object_size"
        | "property"
        | "hardbool"
        | "copy"
        | "arm_sve_vector_bits"
        | "riscv_rvv_vector_bits" => Effect::Layout,
        "address_space" => Effect::AddressSpace,
        _ => return None,
    })
}

/// Whether the attribute can change an answer on this target.
pub fn bears_on_calls(attribute: &str, target: &Target) -> bool {
    match effect(attribute) {
        Some(Effect::Convention(Convention::C) | Effect::Regparm) => target.arch == Arch::X86,
        Some(Effect::Convention(convention)) => target.has_convention(convention),
        Some(Effect::CallStandard) => target.arch == Arch::Arm,
        Some(Effect::PointerSize(size)) => size != target.pointer_size,
        Some(Effect::WasmName | Effect::EnableIf) | None => false,
        Some(_) => true,
    }
}

/// `__has_attribute`.
pub fn clang_has_attribute(name: &str, target: &Target) -> bool {
    const NOWHERE: &str = "align scalar_storage_order hardbool copy property empty_bases ptr32 ptr64 sseregparm \
        no_callee_saved_registers";
    const INERT: &str = "alias align_value alloc_align alloc_size always_inline analyzer_noreturn \
        annotate artificial assume_aligned availability btf_decl_tag btf_type_tag callback \
        capability cleanup cold common const constructor convergent counted_by deprecated \
        destructor diagnose_if disable_tail_calls enable_if enum_extensibility error fallthrough \
        flag_enum flatten force_align_arg_pointer format format_arg gnu_inline \
        guarded_by hot ifunc internal_linkage leaf malloc may_alias min_vector_width minsize \
        musttail naked no_builtin no_instrument_function no_profile_instrument_function \
        no_sanitize no_sanitize_address no_sanitize_memory no_sanitize_thread no_split_stack \
        no_stack_protector no_thread_safety_analysis nocommon nodebug noderef noduplicate noescape \
        noinline nomerge nonnull nonstring noreturn not_tail_called nothrow optnone \
        ownership_holds ownership_returns ownership_takes pure retain returns_nonnull \
        returns_twice section sentinel sized_by swift_attr swift_name \
        tls_model unavailable uninitialized unused used visibility warn_unused warn_unused_result \
        warning weak weak_import weakref";
    match name {
        "dllimport" | "dllexport" => target.is_windows() || target.is_playstation(),
        "import_name" | "export_name" | "import_module" => target.arch == Arch::Wasm32,
        "target_version" | "arm_sve_vector_bits" => target.arch == Arch::AArch64,
        _ => listed(INERT, name) || (effect(name).is_some() && !listed(NOWHERE, name)),
    }
}

/// Keywords that we always accept, but that clang has only with `-fms-extensions`.
pub fn is_microsofts(keyword: &str) -> bool {
    let keywords = "__int8 __int16 __int32 __int64 __declspec __forceinline __unaligned __w64 \
        __ptr32 __ptr64 __sptr __uptr";
    listed(keywords, keyword)
}

/// The attribute that a well-known macro stands for when no header has defined it.
pub fn known_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "WINAPI" | "CALLBACK" | "APIENTRY" | "NTAPI" | "STDMETHODCALLTYPE" | "_stdcall" => {
            "stdcall"
        }
        "_cdecl" | "WINAPIV" => "cdecl",
        "_fastcall" => "fastcall",
        "EFIAPI" => "ms_abi",
        "__packed" => "packed",
        "__aligned" => "aligned",
        _ => return None,
    })
}

fn mentions(word: &str, parts: &str) -> bool {
    let word = word.to_ascii_uppercase();
    parts.split(' ').any(|part| word.contains(part))
}

/// Whether it is named as macros usually are.
pub fn looks_like_macro(word: &str) -> bool {
    let capitals = !word.bytes().any(|byte| byte.is_ascii_lowercase())
        && word.bytes().filter(u8::is_ascii_uppercase).count() + usize::from(word.len() > 2) > 1;
    let annotation = word.starts_with('_') && word.ends_with('_');
    capitals || annotation || (word.starts_with("__") && !word.ends_with("_t"))
}

pub fn looks_like_type(word: &str) -> bool {
    word.ends_with("_t") || word.len() > 1 && word.starts_with(char::is_uppercase)
}

/// Whether its last part, but for a number and `_ATTR`, is one of `parts`: `INT` in `MY_INT_64`.
fn ends_in(word: &str, parts: &str) -> bool {
    let word = word.to_ascii_uppercase();
    let stem = word.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit());
    let mut candidates = stem.rsplit('_').filter(|part| !part.starts_with("ATTR"));
    candidates.next().is_some_and(|last| listed(parts, last))
}

pub fn suggests_integer(word: &str) -> bool {
    looks_like_macro(word) && ends_in(word, "INT LONG LONGLONG SHORT DOUBLE")
}

/// Whether it is named like a macro for more parameters, as Perl's `pTHX_` is.
pub fn suggests_parameters(word: &str) -> bool {
    ends_in(word, "PTHX THIS DC ARG ARGS PARAM PARAMS") && !is_remark(word)
}

/// Whether it is named like part of a type or like another convention.
pub fn suggests_signature(word: &str, target: &Target) -> bool {
    ends_in(word, "SIGNED UNSIGNED COMPLEX VECTOR")
        || mentions(word, "MS_ABI MSABI VECTORCALL")
        || target.is_windows() && mentions(word, "SYSV")
        || target.arch == Arch::X86
            && mentions(word, "CALL REGPARM WINAPI NTAPI ENTRY PASCAL ASMLINKAGE")
}

/// Whether it is named as the scalable vectors of Arm's SVE and RISC-V's V extension are.
pub fn is_scalable_vector(name: &str) -> bool {
    let has_element = |prefix: &str| {
        let elements = ["int", "uint", "float", "bfloat", "bool"];
        name.strip_prefix(prefix).is_some_and(|rest| elements.iter().any(|e| rest.starts_with(e)))
    };
    let is_grouped = name.contains("bool")
        || name.trim_end_matches(|c| "_tfx12345678".contains(c)).ends_with('m');
    name.ends_with("_t")
        && (name.starts_with("__SV")
            || has_element("sv")
            || has_element("__rvv_")
            || has_element("v") && is_grouped)
}

/// Whether it is named so that it is surely no type.
pub fn is_decoration(word: &str) -> bool {
    is_export_word(word)
        || listed("IN OUT INOUT CONST STATIC", word)
        || word.starts_with('_') && word.ends_with('_')
}

pub fn is_export_word(word: &str) -> bool {
    mentions(word, "API EXPORT IMPORT EXTERN PUBLIC VISIB DECLSPEC DLL DEPRECATED INLINE")
}

pub fn suggests_layout(word: &str) -> bool {
    mentions(word, "PACKED PACKING ALIGNED")
        || (looks_like_macro(word) && mentions(word, "PACK ALIGN CACHELINE"))
}

/// Whether it is named so like a packing macro that it is surely no tag or member: `NET_PACKED`.
pub fn is_packing_word(word: &str) -> bool {
    let is_counted = || word.trim_end_matches('_').ends_with(|c: char| c.is_ascii_digit());
    looks_like_macro(word)
        && (word.contains("PACK") || word.contains("ALIGN"))
        && (ends_in(word, "PACKED PACKING ALIGNED") || is_counted() && ends_in(word, "PACK ALIGN"))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    On,
    Off,
}

/// What a macro such as `PACK_BEGIN` or a header such as `pack_end.h` most likely does to packing.
pub fn packing_switch(name: &str) -> Option<Switch> {
    if !mentions(name, "PACK") || mentions(name, "PACKET PACKAGE _API _DECL _EXPORT") {
        None
    } else if mentions(name, "POP _END END_ ENDPACK PACKEND PACKOFF _OFF RESET RESTORE ()") {
        Some(Switch::Off)
    } else {
        let is_on = mentions(name, "PUSH PSH BEGIN START PACKON _ON. (1 (2 (4 (8");
        (is_on || ends_in(name, "ON")).then_some(Switch::On)
    }
}

/// Whether it is named like a remark on a name, which changes no type.
pub fn is_remark(word: &str) -> bool {
    mentions(word, "DEPRECATED AVAILABLE UNUSED OPTIONAL")
}

pub fn suggests_convention(word: &str) -> bool {
    mentions(word, "_ABI CALL CONV TARGET AVX")
}

/// Like `G_BEGIN_DECLS`: in C it stands for nothing, in C++ for `extern "C" {` or its end.
pub fn is_linkage_bracket(word: &str) -> bool {
    mentions(word, "BEGIN START END")
        && mentions(word, "DECL EXTERN CPLUSPLUS NAMESPACE")
        && !suggests_layout(word)
}

/// Whether it is named like a macro for `static` or `friend`.
pub fn suggests_no_this(word: &str) -> bool {
    mentions(word, "STATIC FRIEND")
}

/// Whether it is named like a macro for `= delete` or `= default`.
pub fn suggests_special_body(word: &str) -> bool {
    looks_like_macro(word) && mentions(word, "DELETE DEFAULT")
}

/// Whether it is named like a macro for a namespace's name.
pub fn suggests_namespace(word: &str) -> bool {
    looks_like_macro(word) && (mentions(word, "NAMESPACE") || ends_in(word, "NS VERSION"))
}
