//! The sizes past which input is refused, so that time, memory and stack stay bounded.

/// Bytes of source, all files together.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Files read.
pub const FILES: usize = 60_000;
/// Bytes of source, counting a file each time that it is read again.
pub const INCLUDED_BYTES: usize = 512 << 20;
/// `#include`s carried out.
pub const INCLUDES: usize = 1 << 18;
/// `#include`s within one another.
pub const INCLUDE_DEPTH: usize = 200;
/// Tokens in one macro expansion.
pub const TOKENS: usize = 8 << 20;
/// Parameters of a function, as in clang.
pub const PARAMETERS: usize = 65_535;
/// Tokens, and bytes of pasted or stringized text, that macro expansion may copy in all.
pub const EXPANSION_WORK: usize = 32 << 20;
/// Brackets, definitions, operators or macro arguments within one another.
pub const NESTING: u32 = 128;
/// Diagnostics that are kept. The rest are counted.
pub const DIAGNOSTICS: usize = 1000;
/// `#pragma clang attribute`s that bear on calls, and `#pragma pack`s pushed at once.
pub const PRAGMAS: usize = 1024;
/// Bases of a class, direct or not.
pub const BASES: usize = 1024;
/// Namespaces whose names one scope sees through `inline` and using-directives.
pub const NOMINATED_NAMESPACES: usize = 64;
/// Parameters of a template, and arguments in one pack.
pub const TEMPLATE_ARGUMENTS: usize = 256;
/// Tokens of templates that are read again for their instances, beyond four for each of the input.
/// A library container takes about 600.
pub const INSTANTIATED_TOKENS: usize = 4 << 20;

/// Tokens after preprocessing. A few lines stay cheap, and dense declarations, with a token for
/// every four bytes, fit however many there are.
pub fn tokens(source_bytes: usize) -> usize {
    ((1 << 19) + 2 * source_bytes).min(TOKENS + source_bytes / 4)
}
