//! What a compiler's command line would say, and where included files come from.

use std::str::FromStr;

/// The files that `#include` can reach. Paths are joined with `/`.
pub trait Files {
    /// The text of the file at `path`, if there is one.
    fn read(&self, path: &str) -> Option<String>;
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
    /// Calls to explain, each written `NAME(TYPES)`.
    pub calls: Vec<String>,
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
    /// The value of `__STDC_VERSION__`.
    pub(crate) fn version(self) -> Option<&'static str> {
        Some(match self.edition {
            Edition::C89 => return None,
            Edition::C95 => "199409L",
            Edition::C99 => "199901L",
            Edition::C11 => "201112L",
            Edition::C17 => "201710L",
            Edition::C23 => "202311L",
            Edition::C2y => "202400L",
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
            year if year.starts_with("++") => {
                return Err(format!("`{text}` is a C++ standard, and C++ is not read yet"));
            }
            _ => {
                return Err(format!(
                    "unknown standard `{text}`: use c89, c99, c11, c17, c23 or c2y, or gnu89 to gnu2y"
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
        };
        write!(f, "{}{year}", if self.dialect == Dialect::Gnu { "gnu" } else { "c" })
    }
}
