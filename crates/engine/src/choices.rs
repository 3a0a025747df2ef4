//! The options that change how values travel on a target, for an interface to offer.

use eightbyte_abi::{Arch, Target};
use eightbyte_report::view::Choice;
use eightbyte_report::{Language, Name};

/// A label, and options with spaces between them.
type Offer = (&'static str, &'static str);

fn machine(target: &Target) -> &'static [Offer] {
    match target.arch {
        Arch::X86_64 => &[("Vectors", "-mavx -mavx512f")],
        Arch::X86 => &[
            ("Vectors", "-msse2 -mavx -mavx512f"),
            ("Registers", "-mregparm=1 -mregparm=2 -mregparm=3"),
        ],
        Arch::Arm => &[("Vectors", "-mfpu=neon")],
        Arch::RiscV32 => &[("ABI", "-mabi=ilp32d -mabi=ilp32f -mabi=ilp32 -mabi=ilp32e")],
        Arch::RiscV64 => &[("ABI", "-mabi=lp64d -mabi=lp64f -mabi=lp64 -mabi=lp64e")],
        Arch::LoongArch64 => {
            &[("ABI", "-mabi=lp64d -mabi=lp64f -mabi=lp64s"), ("Vectors", "-mno-lsx -mlsx -mlasx")]
        }
        Arch::PowerPc64 => &[("long double", "-mabi=ibmlongdouble -mabi=ieeelongdouble")],
        Arch::S390x => &[("Vectors", "-march=z13"), ("Floats", "-msoft-float")],
        Arch::Wasm32 => &[("Vectors", "-msimd128")],
        Arch::Igc => &[("Structs", "-mno-promote-structs")],
        Arch::AArch64 => &[],
    }
}

pub(crate) fn choices(target: &Target, language: Language) -> Vec<Choice> {
    let has_library = language == Language::Cxx && !target.is_msvc();
    let library = has_library.then_some(&("Library", "-stdlib=libstdc++ -stdlib=libc++"));
    let choice = |&(label, options): &Offer| Choice {
        label: label.into(),
        options: options.split(' ').map(Name::from).collect(),
    };
    machine(target).iter().chain(library).map(choice).collect()
}
