//! Which LLVM a module is written for, as far as that decides how new text is spelled.

use eightbyte_abi::Pointers;

use crate::syntax::{Attribute, Trait, Tree};

/// The version that placement models, and that is assumed when the text does not tell.
pub const LATEST_LLVM: u32 = 22;
pub(crate) const OLDEST_LLVM: u32 = 14;

/// What llvmlite writes when it is told no target. It may be built on any of the versions.
pub(crate) const LLVMLITE_TRIPLE: &str = "unknown-unknown-unknown";

/// LLVM added this to several layouts, and adds it to older modules as it reads them.
const I128: &str = "-i128:128";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub version: u32,
    pub has_typed_pointers: bool,
}

impl Dialect {
    /// Where the text allows several versions but not the latest, this takes the oldest: later
    /// ones read its spelling too.
    pub fn detect(text: &str, tree: &Tree, requested: Option<u32>) -> Self {
        let seen = tree.seen;
        let oldest = if seen.opaque_pointer { 15 } else { OLDEST_LLVM };
        let is_old = || {
            (seen.typed_pointer && !seen.opaque_pointer)
                || tree.triple.is_some_and(|triple| &text[triple.value.range()] == LLVMLITE_TRIPLE)
                || has_old_layout(text, tree)
                || has_old_memory_attributes(text, tree)
        };
        let version = requested
            .or_else(|| clang_version(text, tree))
            .unwrap_or_else(|| if is_old() { oldest } else { LATEST_LLVM });
        let has_typed_pointers = !seen.opaque_pointer && (seen.typed_pointer || version < 15);
        Self { version, has_typed_pointers }
    }

    /// For a module that is written from nothing.
    pub fn of_version(requested: Option<u32>) -> Self {
        let version = requested.unwrap_or(LATEST_LLVM);
        Self { version, has_typed_pointers: version < 15 }
    }

    pub fn pointers(self) -> Pointers {
        if self.has_typed_pointers { Pointers::Typed } else { Pointers::Opaque }
    }

    /// An sret pointer's attributes up to its type. LLVM 18 brought `writable` and `dead_on_unwind`.
    pub fn sret_opening(self, is_definition: bool) -> &'static str {
        match (self.version >= 18, is_definition) {
            (true, true) => " dead_on_unwind noalias writable sret(",
            (true, false) => " dead_on_unwind writable sret(",
            (false, true) => " noalias sret(",
            (false, false) => " sret(",
        }
    }

    pub fn has_noext(self) -> bool {
        self.version >= 20
    }

    /// Whether this version has `i128:128` in a layout that once lacked it.
    fn has_aligned_i128(self, layout: &str) -> Option<bool> {
        let is_wasm_or_power = layout.contains("-ni:1:10:20") || layout.contains("-v512:512:512");
        let since =
            if layout.contains("-f80:") { Some(18) } else { is_wasm_or_power.then_some(20) };
        since.map(|since| self.version >= since)
    }

    /// Earlier back ends copy the arguments of such a call over the return address.
    pub fn has_musttail_with_byval(self) -> bool {
        self.version >= 22
    }

    /// A target's layout as this version has it.
    pub fn own_layout(self, latest: &str) -> String {
        latest.replace(I128, if self.has_aligned_i128(latest) == Some(false) { "" } else { I128 })
    }

    /// A module's layout as this version reads it.
    pub fn upgraded_layout(self, written: &str) -> String {
        let is_upgraded =
            self.has_aligned_i128(written) == Some(true) && !written.contains("-i128:");
        [written, if is_upgraded { I128 } else { "" }].concat()
    }
}

fn is_old_x86_layout(layout: &str) -> bool {
    layout.contains("-f80:") && !layout.contains("-i128:")
}

fn has_old_layout(text: &str, tree: &Tree) -> bool {
    tree.data_layout.is_some_and(|layout| is_old_x86_layout(&text[layout.value.range()]))
}

/// LLVM 16 replaced these function attributes with `memory(...)`.
fn has_old_memory_attributes(text: &str, tree: &Tree) -> bool {
    let heads = tree.functions.iter().map(|function| &function.head);
    let inline = heads.filter(|head| head.traits.has(Trait::Fragile)).map(|head| &head.suffix);
    let lists = tree.groups.values().chain(inline).filter(|list| {
        let list = &text[list.range()];
        list.contains("only") || list.contains("readnone")
    });
    lists.flat_map(|&list| Attribute::all(text, list)).any(|attribute| {
        matches!(attribute.name, "readnone" | "readonly" | "writeonly")
            || attribute.name.ends_with("memonly")
    })
}

/// Apple numbers its clang apart from LLVM.
fn clang_version(text: &str, tree: &Tree) -> Option<u32> {
    tree.idents.iter().find_map(|ident| {
        let (vendor, version) = text[ident.range()].split_once("clang version ")?;
        version.split('.').next()?.parse().ok().filter(|_| !vendor.contains("Apple"))
    })
}
