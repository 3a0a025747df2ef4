//! A target: a triple, and the options that change its ABI.

mod machine;
mod simd;
mod triple;
mod types;

use std::fmt;
use std::sync::Arc;

pub(crate) use machine::Machine;
pub use simd::Simd;
pub use triple::{TARGETS, nearest_triples};

use crate::{DataLayout, FloatFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86_64,
    X86,
    AArch64,
    Arm,
    RiscV32,
    RiscV64,
    LoongArch64,
    /// Little-endian, ELFv2.
    PowerPc64,
    S390x,
    Wasm32,
    /// Intel's graphics compiler, which takes IR and whose registers are not modelled.
    Igc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Darwin,
    FreeBsd,
    NetBsd,
    OpenBsd,
    Ps4,
    Ps5,
    Windows,
    Wasi,
    Emscripten,
    /// No operating system: `x86_64-unknown-none`, `x86_64-elf`.
    None,
}

/// The C library, where the triple names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Env {
    /// glibc, or on Windows MinGW.
    Gnu,
    Musl,
    Android,
    Msvc,
    None,
}

/// Whose answer to give where compilers differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    Clang,
    Gcc,
}

impl Compiler {
    /// With the version that is modelled.
    pub fn name(self) -> &'static str {
        match self {
            Self::Clang => "clang 22",
            Self::Gcc => "gcc 12",
        }
    }

    pub fn other(self) -> Self {
        if self == Self::Clang { Self::Gcc } else { Self::Clang }
    }
}

/// The widest floats that travel in floating-point registers, on targets that have a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatAbi {
    Soft,
    Single,
    Double,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetError {
    Triple(String),
    Option(String),
    Cpu(String),
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Triple(triple) => write!(f, "the target `{triple}` is not supported"),
            Self::Option(option) => write!(f, "the option `{option}` is not supported"),
            Self::Cpu(cpu) => write!(f, "the processor `{cpu}` is not known"),
        }
    }
}

impl std::error::Error for TargetError {}

/// Cheap to clone. The default is `x86_64-unknown-linux-gnu`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    triple: Arc<str>,
    data_layout: Arc<DataLayout>,
    pub arch: Arch,
    pub os: Os,
    pub env: Env,
    pub compiler: Compiler,
    /// In bytes: 4 on x32.
    pub pointer_size: u64,
    pub long_double: FloatFormat,
    pub char_is_signed: bool,
    pub float_abi: FloatAbi,
    /// The `-mabi=` that the back end must be told, in the module flag `target-abi`.
    pub abi_name: Option<&'static str>,
    /// `-mregparm=`.
    pub regparm: u8,
    /// `-freg-struct-return`, or `-fpcc-struct-return`.
    pub small_structs_in_registers: Option<bool>,
    /// The major version that `-fclang-abi-compat` gave; 3 stands for 3.8 and earlier.
    pub abi_compat: Option<u32>,
    /// One bit for each of the machine's features.
    features: u32,
    simd: simd::Levels,
}

impl Default for Target {
    fn default() -> Self {
        Self::parse(TARGETS[0].0).expect("the listed triples are supported")
    }
}

impl Target {
    /// The triple with its vendor filled in, as a module's `target triple` has it.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// LLVM 22's layout for the triple, unless [`Self::set_data_layout`] replaced it.
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    pub fn set_data_layout(&mut self, layout: DataLayout) {
        self.data_layout = Arc::new(layout);
    }

    pub fn is_playstation(&self) -> bool {
        matches!(self.os, Os::Ps4 | Os::Ps5)
    }

    pub fn is_x86(&self) -> bool {
        matches!(self.arch, Arch::X86_64 | Arch::X86)
    }

    pub fn is_windows(&self) -> bool {
        self.os == Os::Windows
    }

    /// Whether records and C++ follow Microsoft's rules.
    pub fn is_msvc(&self) -> bool {
        self.env == Env::Msvc
    }

    /// Whether `-fclang-abi-compat` asks for this version's behaviour or an older one's.
    pub fn behaves_as_clang(&self, version: u32) -> bool {
        self.abi_compat.is_some_and(|compat| compat <= version)
    }

    /// Applies a `-m` option or one of the `-f` options that belong to the target, as clang spells it.
    ///
    /// # Errors
    /// Refuses an option that it does not model, since that might change the answer.
    pub fn apply_option(&mut self, option: &str) -> Result<(), TargetError> {
        let refused = || TargetError::Option(option.to_owned());
        match option.split_once('=').unwrap_or((option, "")) {
            ("-fclang-abi-compat", version) => {
                self.abi_compat = abi_compat(version).ok_or_else(refused)?
            }
            ("-fsigned-char" | "-fno-unsigned-char", "") => self.char_is_signed = true,
            ("-funsigned-char" | "-fno-signed-char", "") => self.char_is_signed = false,
            (flag @ ("-freg-struct-return" | "-fpcc-struct-return"), "")
                if self.arch == Arch::X86 =>
            {
                self.small_structs_in_registers = Some(flag == "-freg-struct-return")
            }
            ("-mtune" | "-mcmodel", _) => {}
            (flag, value) => {
                let name = option.strip_prefix("-m").ok_or_else(refused)?;
                if !(self.machine().option)(self, name) {
                    let names_cpu = matches!(flag, "-march" | "-mcpu");
                    return Err(if names_cpu {
                        TargetError::Cpu(value.to_owned())
                    } else {
                        refused()
                    });
                }
            }
        }
        Ok(())
    }
}

fn abi_compat(version: &str) -> Option<Option<u32>> {
    if version == "latest" {
        return Some(None);
    }
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    match (major.parse().ok()?, minor.parse::<u32>().ok()?) {
        (3, 9) => Some(Some(4)),
        (major @ 3..=22, _) => Some(Some(major)),
        _ => None,
    }
}
