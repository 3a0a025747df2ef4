//! Our own stand-ins for the system's headers.
//!
//! `headers.txt` holds their macros. Their types are in `types.txt`, and each is read only when
//! a declaration needs it and nothing else has declared its name. So they work with no
//! `#include`, cost nothing when unused, and never clash with the user's own definitions.

pub mod cxx;

use memchr::memmem;

use crate::names::listed;
use crate::platform::Platform;

const HEADERS: &str = include_str!("headers.txt");
const TYPES: &str = include_str!("types.txt");

/// Included by every stand-in for a header of the C library.
pub const LIBRARY_HEADER: &str = "<built-in>/__library.h";

/// The text of a built-in header.
pub fn header(name: &str, platform: Platform) -> Option<String> {
    let name = if name.ends_with("intrin.h") && name != "intrin.h" { "immintrin.h" } else { name };
    let mut text = None::<String>;
    let mut starts = memmem::find_iter(HEADERS.as_bytes(), "\n== ").peekable();
    while let Some(start) = starts.next() {
        let section = &HEADERS[start + 4..*starts.peek().unwrap_or(&HEADERS.len())];
        let (title, body) = section.split_once('\n').unwrap_or((section, ""));
        let (platforms, names) = title.split_once(' ')?;
        if platform.is_among(platforms) && listed(names, name) {
            let guard =
                if name.contains("pack") || name == "assert.h" { "" } else { "#pragma once\n" };
            text.get_or_insert_with(|| guard.into()).extend([body, "\n"]);
        }
    }
    text
}

/// Whether the user asked for any of the C library.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Environment {
    /// Names that programs often take for their own, such as `key_t` or `uint`, stay unknown.
    #[default]
    Bare,
    Hosted,
}

/// The type name that defines a built-in typedef, or the definition of the tag `struct:NAME`.
pub fn type_name(key: &str, platform: Platform, environment: Environment) -> Option<&'static str> {
    let needle = ["\n", key, " "].concat();
    memmem::find_iter(TYPES.as_bytes(), &needle).find_map(|start| {
        let (platforms, text) = TYPES[start + needle.len()..].lines().next()?.split_once(' ')?;
        let wanted = environment == Environment::Hosted || !platforms.contains('?');
        (wanted && platform.is_among(platforms)).then_some(text)
    })
}

/// Whether a struct of the C library has this tag, on any platform.
pub fn is_library_tag(tag: &str) -> bool {
    TYPES.contains(&format!("\nstruct:{tag} ")) || TYPES.contains(&format!(" struct {tag}\n"))
}

/// The replacement of a limit such as `INT_MAX`, for text that uses it with no `#include`.
pub fn limit<'t>(name: &str, predefined: &'t str) -> Option<&'t str> {
    let limits = &HEADERS[..HEADERS.find("\n== * stddef.h")?];
    let needle = ["\n#define ", name, " "].concat();
    [limits, predefined].into_iter().find_map(|text| text.split_once(&needle)?.1.lines().next())
}
