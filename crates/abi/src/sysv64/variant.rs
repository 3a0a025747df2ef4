//! What differs between systems, compilers and versions of clang.

use crate::{Compiler, Os, Target};

#[derive(Clone, Copy, Debug)]
pub(super) struct Variant {
    pub is_gcc: bool,
    /// The size of the widest vector register, in bytes.
    pub vector_size: u64,
    /// Revision 0.98 of the psABI sends an X87UP that follows no X87 to memory.
    pub lone_x87up_in_memory: bool,
    /// A vector of one 64-bit integer is SSE, not INTEGER.
    pub lone_long_vector_is_sse: bool,
    /// Vectors of several `__int128` go in memory, as with GCC.
    pub int128_vectors_in_memory: bool,
    /// The limit of two eightbytes holds for a class's bases as it does for its members.
    pub wide_bases_in_memory: bool,
    /// A union of over two eightbytes may have members smaller than itself and still be a vector.
    pub wide_unions_merge: bool,
}

impl Variant {
    pub(super) fn of(target: &Target) -> Self {
        // The PlayStation ABIs stay as clang first shipped them.
        let since =
            |version: u32| !target.behaves_as_clang(version - 1) && !target.is_playstation();
        Self {
            is_gcc: target.compiler == Compiler::Gcc,
            vector_size: target.vector_register_size(),
            lone_x87up_in_memory: target.os != Os::Darwin,
            lone_long_vector_is_sse: since(4) && !matches!(target.os, Os::Darwin | Os::FreeBsd),
            int128_vectors_in_memory: since(10) && matches!(target.os, Os::Linux | Os::NetBsd),
            wide_bases_in_memory: since(21),
            wide_unions_merge: since(12),
        }
    }
}
