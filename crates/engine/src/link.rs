//! Links modules of textual IR.
//!
//! ```
//! use eightbyte_report::File;
//! use eightbyte_report::link::Request;
//!
//! let file = |name: &str, ty: &str| File {
//!     name: format!("{name}.ll"),
//!     text: format!("%T = type {{ {ty} }}\ndefine void @{name}(ptr sret(%T)) {{ ret void }}"),
//! };
//! let linked = eightbyte_engine::link::link(&Request { files: vec![file("a", "i8"), file("b", "i64")] });
//! let mark = &linked.marks[0];
//! assert_eq!((mark.file, &*mark.old, &*mark.new), (1, "%T", "%T.0"));
//! ```

use eightbyte_ir::link::{Input, Output};
use eightbyte_report::link::{Linked, Request};
use rustc_hash::FxHashMap;

use crate::copied::{Syntax, changed_spaces, replacement_warning, with_plain_spaces};
use crate::lines::locate;

pub fn link(request: &Request) -> Linked {
    let files = &request.files;
    let texts: Vec<_> =
        files.iter().map(|file| with_plain_spaces(&file.text, Syntax::Ir)).collect();
    let inputs: Vec<_> =
        files.iter().zip(&texts).map(|(file, text)| Input { name: &file.name, text }).collect();
    let Output { text, marks, mut diagnostics } = eightbyte_ir::link::link(&inputs);
    let mut changed = FxHashMap::default();
    for span in diagnostics.iter_mut().filter_map(|diagnostic| diagnostic.span.as_mut()) {
        let file = span.file as usize;
        let spaces =
            changed.entry(file).or_insert_with(|| changed_spaces(&files[file].text, &texts[file]));
        let original = |at| at + spaces.partition_point(|&space| space < at) as u32;
        (span.start, span.end) = (original(span.start), original(span.end));
    }
    let warnings = (0..).zip(files).filter_map(|(at, file)| replacement_warning(&file.text, at));
    diagnostics.extend(warnings);
    Linked { text, marks, diagnostics: locate(&|file| request.source(file), diagnostics) }
}
