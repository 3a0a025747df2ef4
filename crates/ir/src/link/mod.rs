//! Links textual modules, and keeps the symbols that `llvm-link` keeps.
//!
//! Each module is cut into entities, with a list of the names that each mentions. Types are
//! merged and symbols resolved on those lists. The entities that remain are then copied with their
//! mentions respelled, so a typed attribute follows its type as any other mention does.
//!
//! ```
//! use eightbyte_ir::link::{Input, link};
//!
//! let a = "%T = type { i8 }\ndefine void @f(ptr byval(%T) %p) { ret void }";
//! let b = "%T = type { i64 }\ndefine void @g(ptr byval(%T) %p) { ret void }";
//! let output = link(&[Input { name: "a.ll", text: a }, Input { name: "b.ll", text: b }]);
//! assert!(output.text.expect("nothing clashes").contains("@g(ptr byval(%T.0) %p)"));
//! ```

mod appending;
mod comdat;
mod flags;
mod global;
mod mentions;
mod metadata;
mod names;
mod resolve;
mod settings;
mod speller;
mod types;
mod unit;
mod write;

use eightbyte_report::link::TypeMark;
use eightbyte_report::{Diagnostic, Severity, Span};

use crate::MAX_INPUT;
use settings::Settings;
use types::Types;
use unit::Unit;

/// One module. A span's `file` is its index among the inputs.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// What messages call it.
    pub name: &'a str,
    pub text: &'a str,
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    /// Absent if there is an error.
    pub text: Option<String>,
    pub marks: Vec<TypeMark>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Links the modules in the order given.
pub fn link(inputs: &[Input]) -> Output {
    let mut log = Log::default();
    let (text, marks) = try_link(inputs, &mut log).unzip();
    Output { text, marks: marks.unwrap_or_default(), diagnostics: log.diagnostics }
}

fn try_link(inputs: &[Input], log: &mut Log) -> Option<(String, Vec<TypeMark>)> {
    if inputs.is_empty() {
        log.refuse("there are no modules to link");
    } else if inputs.iter().map(|input| input.text.len() as u64).sum::<u64>() > MAX_INPUT as u64 {
        log.refuse("the modules together are larger than 1 GiB");
    }
    log.go_on()?;
    let units: Vec<_> =
        inputs.iter().zip(0..).map(|(&input, file)| Unit::read(input, file, log)).collect();
    log.go_on()?;
    let settings = Settings::agree(&units, log);
    let mut types = Types::merge(&units, settings.pointers);
    let symbols = resolve::resolve(&units, &mut types, &settings.layout(), log);
    let linked = write::module(&units, &settings, &types, &symbols, log);
    if u32::try_from(linked.text.len()).is_err() {
        log.refuse("the linked module is larger than 4 GiB");
    }
    log.go_on()?;
    Some((linked.text, linked.marks))
}

/// A place in one of the modules, and what that module is called.
#[derive(Clone, Copy)]
struct Side<'a> {
    file: &'a str,
    span: Span,
}

#[derive(Default)]
struct Log {
    diagnostics: Vec<Diagnostic>,
    has_error: bool,
}

impl Log {
    fn push(&mut self, diagnostic: Diagnostic) {
        self.has_error |= diagnostic.severity == Severity::Error;
        self.diagnostics.push(diagnostic);
    }

    fn refuse(&mut self, message: &str) {
        self.push(Diagnostic::new(Severity::Error, None, message));
    }

    fn go_on(&self) -> Option<()> {
        (!self.has_error).then_some(())
    }

    /// A message at the second side, and a note at the first.
    fn two_sided(&mut self, severity: Severity, [first, second]: [Side; 2], message: String) {
        self.push(Diagnostic::new(severity, Some(second.span), message));
        self.push(Diagnostic::note(first.span, format!("the other side is in {}", first.file)));
    }

    fn clash(&mut self, sides: [Side; 2], message: String) {
        self.two_sided(Severity::Error, sides, message);
    }

    /// Reports that `subject` has one value on the first side and another on the second.
    fn differs(&mut self, severity: Severity, sides: [Side; 2], subject: &str, values: [&str; 2]) {
        let ([one, other], [first, second]) = (values, sides.map(|side| side.file));
        let message = format!("{subject} is `{one}` in {first}, but `{other}` in {second}");
        self.two_sided(severity, sides, message);
    }

    /// Reports what only LLVM's own linker can do.
    fn beyond(&mut self, sides: [Side; 2], cause: String) {
        self.clash(sides, format!("{cause}; that needs LLVM's full linker"));
    }
}
