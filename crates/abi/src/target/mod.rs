//! A target: a triple, and the options that change its ABI.

mod features;
mod triple;

use std::fmt;
use std::sync::Arc;

pub use features::Simd;
pub use triple::TARGETS;

use crate::{DataLayout, FloatFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86_64,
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
    /// No operating system: `x86_64-unknown-none`, `x86_64-elf`.
    None,
}

/// The C library, where the triple names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Env {
    Gnu,
    Musl,
    Android,
    None,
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
    /// The size of a pointer and of `long`, in bytes: 4 on x32.
    pub pointer_size: u64,
    pub long_double: FloatFormat,
    /// The major version that `-fclang-abi-compat` gave; 3 stands for 3.8 and earlier.
    pub abi_compat: Option<u32>,
    features: features::Features,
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

    /// Whether clang accepts `__float128`.
    pub fn has_float128(&self) -> bool {
        matches!(self.os, Os::Linux | Os::FreeBsd | Os::NetBsd | Os::OpenBsd)
    }

    /// Whether `-fclang-abi-compat` asks for this version's behaviour or an older one's.
    pub fn behaves_as_clang(&self, version: u32) -> bool {
        self.abi_compat.is_some_and(|compat| compat <= version)
    }

    /// Applies a `-m` option or `-fclang-abi-compat=`, spelled as clang spells it.
    ///
    /// # Errors
    /// Refuses an option that it does not model, since that might change the answer.
    pub fn apply_option(&mut self, option: &str) -> Result<(), TargetError> {
        let refused = || TargetError::Option(option.to_owned());
        if let Some(version) = option.strip_prefix("-fclang-abi-compat=") {
            self.abi_compat = abi_compat(version).ok_or_else(refused)?;
            return Ok(());
        }
        let name = option.strip_prefix("-m").ok_or_else(refused)?;
        if let Some(cpu) = name.strip_prefix("arch=") {
            return self.set_cpu(cpu);
        }
        match name {
            "long-double-64" => self.long_double = FloatFormat::Double,
            "long-double-80" => self.long_double = FloatFormat::X87,
            "long-double-128" => self.long_double = FloatFormat::Quad,
            "general-regs-only" => self.apply_features("-sse,-x87"),
            "abi=sysv" | "red-zone" | "no-red-zone" => {}
            "64" if self.pointer_size == 8 => {}
            "x32" if self.pointer_size == 4 => {}
            _ if name.starts_with("tune=") || name.starts_with("cmodel=") => {}
            _ => {
                let disabled = name.strip_prefix("no-");
                if !self.features.set(disabled.unwrap_or(name), disabled.is_none()) {
                    return Err(refused());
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
