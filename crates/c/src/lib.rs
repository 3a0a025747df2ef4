//! Reads C and C++ declarations into the types and signatures of [`eightbyte_abi`].
//!
//! The input may be a whole library header or ten lines out of one. What cannot be known is never
//! guessed: it makes just the functions that depend on it unanswerable, each with its cause.
//! `docs/c.md` and `docs/cxx.md` list what is read. The crate does no I/O; included files come
//! through [`Files`].
//!
//! ```
//! use eightbyte_abi::Target;
//! use eightbyte_c::{NoFiles, Options, read};
//!
//! let text = "struct P { double x; uint32_t y; }; void f(struct P p); void g(mystery_t m);";
//! let unit = read("paste.h", text, &Target::default(), &Options::default(), &NoFiles);
//! let f = unit.functions[0].signature.as_ref().unwrap();
//! assert_eq!(unit.types.size(f.params[0]), 16);
//! assert!(unit.functions[1].signature.as_ref().unwrap_err().message.contains("mystery_t"));
//! ```

mod builtin;
mod cxx;
mod lex;
mod limits;
mod literal;
mod names;
mod options;
mod parse;
mod platform;
mod preprocess;
mod token;
mod unit;
mod vocabulary;

pub use builtin::is_library_tag;
pub use cxx::{
    Cause, CxxFunction, Evidence, Library, Obstacle, Pattern, Role, Subobject, TemplateArgument,
};
use eightbyte_abi::Target;
pub use options::{Dialect, Edition, Files, MacroOption, NoFiles, Options, Standard};
pub use platform::Platform;
use preprocess::{Language, Preprocessor};
pub use unit::{EnumDecl, Function, Kind, Param, RecordDecl, Source, Unit, Variable, Visibility};

/// Reads `text`, the contents of the file `name`, as clang would for `target`.
///
/// Quoted includes are looked for beside `name` first. Faults go to [`Unit::diagnostics`].
pub fn read(name: &str, text: &str, target: &Target, options: &Options, files: &dyn Files) -> Unit {
    read_source(Source { name: name.into(), text: text.into() }, target, options, files)
}

/// Like [`read`], without copying the text.
pub fn read_source(main: Source, target: &Target, options: &Options, files: &dyn Files) -> Unit {
    parse::run(main, target, &options.for_c(), files, Language::C)
}

/// Like [`read_source`], but gives the text back as soon as it shows [`Evidence::Syntax`] of C++.
pub fn read_if_c(
    main: Source,
    target: &Target,
    options: &Options,
    files: &dyn Files,
) -> Result<Unit, Source> {
    let mut unit = parse::run(main, target, &options.for_c(), files, Language::CUnlessCxx);
    if unit.cxx_evidence == Evidence::Syntax { Err(unit.sources.swap_remove(0)) } else { Ok(unit) }
}

/// Reads C++, as `gnu++17` unless the options name another of its standards.
///
/// ```
/// use eightbyte_abi::Target;
/// use eightbyte_c::{NoFiles, Options, Source, read_cxx};
///
/// let text = "namespace io { struct File { ~File(); void write(std::string_view); }; }";
/// let main = Source { name: "paste.hpp".into(), text: text.into() };
/// let unit = read_cxx(main, &Target::default(), &Options::default(), &NoFiles);
/// let write = unit.functions.iter().find(|f| f.name == "io::File::write").unwrap();
/// assert_eq!(write.symbol, "_ZN2io4File5writeESt17basic_string_viewIcSt11char_traitsIcEE");
/// ```
pub fn read_cxx(main: Source, target: &Target, options: &Options, files: &dyn Files) -> Unit {
    let standard = if options.standard.is_cxx() { options.standard } else { Standard::CXX };
    let options = &Options { standard, ..options.clone() };
    let library = Library::in_use(&main, target, options);
    let extension = builtin::cxx::extension(target, standard, library);
    let mut preprocessor =
        Preprocessor::new(main, target, options, files, Language::Cxx(&extension));
    preprocessor.read_until(usize::MAX);
    parse::cxx::run(preprocessor.out, target, options, library)
}

/// The `#define` lines that are in force before the first line of input, without `-D` and `-U`.
pub fn predefined_macros(target: &Target, standard: Standard) -> String {
    preprocess::predefined_macros(target, standard)
}
