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

use crate::lines::locate;

pub fn link(request: &Request) -> Linked {
    let inputs: Vec<_> =
        request.files.iter().map(|file| Input { name: &file.name, text: &file.text }).collect();
    let Output { text, marks, diagnostics } = eightbyte_ir::link::link(&inputs);
    Linked { text, marks, diagnostics: locate(&|file| request.source(file), diagnostics) }
}
