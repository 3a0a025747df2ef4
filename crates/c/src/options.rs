//! What a compiler's command line would say, and where included files come from.

use std::str::FromStr;

use crate::Library;

/// The files that `#include` can reach. Paths are joined with `/`.
pub trait Files {
    /// The text of the file at `path`, if there is one.
    fn read(&self, path: &str) -> Option<String>;

    /// Whether there is a file at `path`.
    fn exists(&self, path: &str) -> bool {
        self.read(path).is_some()
    }
}

/// No files at all: only the built-in headers can be included.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &str) -> Option<String> {
        None
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// `-I`, searched in order.
    pub include_dirs: Vec<String>,
    /// `-isystem`, searched after `include_dirs` and before the built-in headers.
    pub system_dirs: Vec<String>,
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroOption>,
    pub standard: Standard,
    /// `-fshort-enums`.
    pub short_enums: bool,
    /// `-fms-extensions`: a member that is just a record's tag or typedef is an anonymous one.
    pub ms_extensions: bool,
    /// `-fpack-struct=N`; plain `-fpack-struct` is 1.
    pub pack_struct: Option<u32>,
    /// `-stdlib=`. Without it, C++ has the target's library.
    pub library: Option<Library>,
    /// Also lay out the instances of templates that are only pointed to, and fill in
    /// [`crate::Unit::pattern`].
    pub all_instances: bool,
    /// Calls to explain, each written `NAME(TYPES)`.
    pub calls: Vec<String>,
}

impl Options {
    pub(crate) fn for_c(&self) -> Self {
        let standard = if self.standard.is_cxx() { Standard::default() } else { self.standard };
        Self { standard, ..self.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    C89,
    C95,
    C99,
    C11,
    #[default]
    C17,
    C23,
    C2y,
    /// C++ comes after C, since it has had from the start what C came to last, such as `f()` for `f(void)`.
    Cxx98,
    Cxx11,
    Cxx14,
    Cxx17,
    Cxx20,
    Cxx23,
    Cxx26,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Gnu,
    Iso,
}

/// The value of `-std=`. It sets the predefined macros, the meaning of `f()` and whether `int`
/// may be left out; the syntax of later editions is accepted under all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standard {
    pub edition: Edition,
    pub dialect: Dialect,
}

impl Standard {
    /// What clang 22 takes for C++.
    pub const CXX: Self = Self { edition: Edition::Cxx17, dialect: Dialect::Gnu };

    pub fn is_cxx(self) -> bool {
        self.edition >= Edition::Cxx98
    }

    /// The value of `__STDC_VERSION__`.
    pub(crate) fn version(self) -> Option<&'static str> {
        Some(match self.edition {
            Edition::C95 => "199409L",
            Edition::C99 => "199901L",
            Edition::C11 => "201112L",
            Edition::C17 => "201710L",
            Edition::C23 => "202311L",
            Edition::C2y => "202400L",
            _ => return None,
        })
    }
}

impl FromStr for Standard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (dialect, year) = match text.strip_prefix("gnu") {
            Some(year) => (Dialect::Gnu, Some(year)),
            None => (Dialect::Iso, text.strip_prefix('c').or(text.strip_prefix("iso9899:"))),
        };
        let edition = match year.unwrap_or("") {
            "89" | "90" | "1990" => Edition::C89,
            "199409" => Edition::C95,
            "99" | "9x" | "1999" | "199x" => Edition::C99,
            "11" | "1x" | "2011" | "201x" => Edition::C11,
            "17" | "18" | "2017" | "2018" => Edition::C17,
            "23" | "2x" | "2024" => Edition::C23,
            "2y" => Edition::C2y,
            "++98" | "++03" => Edition::Cxx98,
            "++11" | "++0x" => Edition::Cxx11,
            "++14" | "++1y" => Edition::Cxx14,
            "++17" | "++1z" => Edition::Cxx17,
            "++20" | "++2a" => Edition::Cxx20,
            "++23" | "++2b" => Edition::Cxx23,
            "++26" | "++2c" => Edition::Cxx26,
            _ => {
                return Err(format!(
                    "unknown standard `{text}`: use c89, c99, c11, c17, c23, c2y, or c++98 to c++26, or the same with gnu for c"
                ));
            }
        };
        Ok(Self { edition, dialect })
    }
}

impl std::fmt::Display for Standard {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let year = match self.edition {
            Edition::C89 => "89",
            Edition::C95 => return f.write_str("iso9899:199409"),
            Edition::C99 => "99",
            Edition::C11 => "11",
            Edition::C17 => "17",
            Edition::C23 => "23",
            Edition::C2y => "2y",
            Edition::Cxx98 => "++98",
            Edition::Cxx11 => "++11",
            Edition::Cxx14 => "++14",
            Edition::Cxx17 => "++17",
            Edition::Cxx20 => "++20",
            Edition::Cxx23 => "++23",
            Edition::Cxx26 => "++26",
        };
        write!(f, "{}{year}", if self.dialect == Dialect::Gnu { "gnu" } else { "c" })
    }
}
