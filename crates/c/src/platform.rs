//! The C libraries that the built-in headers tell apart.

use eightbyte_abi::{Env, Os, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Glibc,
    GlibcX32,
    Musl,
    MuslX32,
    Android,
    MacOs,
    FreeBsd,
    NetBsd,
    OpenBsd,
    PlayStation,
    Freestanding,
}

impl Platform {
    pub fn of(target: &Target) -> Self {
        match (target.os, target.env, target.pointer_size) {
            (Os::Linux, Env::Android, _) => Self::Android,
            (Os::Linux, Env::Musl, 4) => Self::MuslX32,
            (Os::Linux, Env::Musl, _) => Self::Musl,
            (Os::Linux, _, 4) => Self::GlibcX32,
            (Os::Linux, ..) => Self::Glibc,
            (Os::Darwin, ..) => Self::MacOs,
            (Os::FreeBsd, ..) => Self::FreeBsd,
            (Os::NetBsd, ..) => Self::NetBsd,
            (Os::OpenBsd, ..) => Self::OpenBsd,
            (Os::Ps4 | Os::Ps5, ..) => Self::PlayStation,
            (Os::None | Os::Windows | Os::Wasi | Os::Emscripten, ..) => Self::Freestanding,
        }
    }

    /// Whether a column of platform letters, as `builtin/types.txt` explains them, has this one.
    pub fn is_among(self, letters: &str) -> bool {
        let letter = match self {
            Self::Glibc => 'g',
            Self::GlibcX32 => 'x',
            Self::Musl => 'm',
            Self::MuslX32 => 'y',
            Self::Android => 'a',
            Self::MacOs => 'd',
            Self::FreeBsd => 'f',
            Self::NetBsd => 'n',
            Self::OpenBsd => 'o',
            Self::PlayStation => 'p',
            Self::Freestanding => '*',
        };
        letters.contains([letter, '*'])
    }

    /// Debian's folder for the headers that differ by architecture.
    pub fn multiarch_folder(self) -> Option<&'static str> {
        matches!(self, Self::Glibc | Self::GlibcX32).then_some("x86_64-linux-gnu")
    }
}

pub fn wchar_bits(target: &Target) -> u32 {
    if target.is_playstation() { 16 } else { 32 }
}
