//! One input, read for one target.

use eightbyte_abi::{Arch, Compiler, Convention, Signature, Target};
use eightbyte_c::{Evidence, Files, Unit};
use eightbyte_ir as ir;
use eightbyte_report::{
    Assumptions, Diagnostic, File, FunctionKind, Language, Message, Request, Span,
};
use rustc_hash::FxHashSet;

use crate::c_input;
use crate::c_reading::{Read, Reader};
use crate::copied::{self, Syntax};
use crate::files::GivenFiles;
use crate::ir_input::IrInput;
use crate::lines;
use crate::plans::PLAN_FILE;
use crate::rival::Twin;
use crate::settings::{self, Settings, refusal};

/// The longest input, in bytes.
pub const MAX_SOURCE: usize = 1 << 29;

pub(crate) enum Input {
    C(Box<Unit>),
    Ir(Box<IrInput>),
    /// The request itself has an error.
    Refused,
}

/// What is known of a function before it is classified.
pub(crate) struct Heading<'a> {
    pub name: &'a str,
    pub kind: FunctionKind,
    pub span: Span,
}

/// What a text is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// It is read again where the other compiler or the other language may differ.
    Report,
    Lowering,
    /// Instances of templates are laid out even if they are only pointed to.
    Diff,
}

pub struct Analysis {
    pub(crate) input: Input,
    /// The request, with its texts moved out.
    pub(crate) request: Request,
    pub(crate) assumptions: Assumptions,
    /// What reading found.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The input's functions that a report lists.
    pub(crate) listed: Vec<usize>,
    /// Other readings of C text, which may give other answers.
    pub(crate) twins: Vec<Twin>,
    purpose: Purpose,
}

impl Analysis {
    /// Reads a request whose includes are among its own `files`.
    pub fn new(request: Request) -> Self {
        Self::with_given_files(request, Purpose::Report)
    }

    /// Reads a request. Whatever is wrong with it becomes a diagnostic.
    pub fn with_files(request: Request, files: &dyn Files) -> Self {
        Self::open(request, files, Purpose::Report)
    }

    /// Like [`Self::new`], for [`Self::lower`] alone: a report would lack some second answers.
    pub fn for_lowering(request: Request) -> Self {
        Self::with_given_files(request, Purpose::Lowering)
    }

    /// Like [`Self::for_lowering`], with includes from `files`.
    pub fn for_lowering_with(request: Request, files: &dyn Files) -> Self {
        Self::open(request, files, Purpose::Lowering)
    }

    /// Like [`Self::new`], for one version in a [`crate::diff`].
    pub fn for_diff(request: Request) -> Self {
        Self::with_given_files(request, Purpose::Diff)
    }

    /// Like [`Self::for_diff`], with includes from `files`.
    pub fn for_diff_with(request: Request, files: &dyn Files) -> Self {
        Self::open(request, files, Purpose::Diff)
    }

    fn with_given_files(mut request: Request, purpose: Purpose) -> Self {
        let mut given = std::mem::take(&mut request.files);
        // Another file may include the main one.
        if let (Some(name), false) = (request.name.clone(), given.is_empty()) {
            given.push(File { name, text: request.source.clone() });
        }
        let files = GivenFiles::new(&given);
        request.options.extend(files.folders().into_iter().map(|folder| format!("-I{folder}")));
        Self::open(request, &files, purpose)
    }

    fn open(mut request: Request, files: &dyn Files, purpose: Purpose) -> Self {
        let language = settings::language(&request);
        if language == Language::Llvm {
            copied::make_spaces_plain(&mut request.source, Syntax::Ir);
        }
        if let Some(plan) = &mut request.plan {
            copied::make_spaces_plain(&mut plan.text, Syntax::Json);
        }
        let source = std::mem::take(&mut request.source);
        let target =
            request.target.clone().unwrap_or_else(|| Target::default().triple().to_owned());
        let compiler = settings::compiler(&request).name().into();
        let assumptions = Assumptions {
            target,
            language,
            compiler,
            options: Vec::new(),
            library: None,
            reading: None,
            reading_reason: None,
        };
        let mut analysis = Self {
            input: Input::Refused,
            request,
            assumptions,
            diagnostics: Vec::new(),
            listed: Vec::new(),
            twins: Vec::new(),
            purpose,
        };
        if let Err(error) = analysis.read(source, files) {
            analysis.diagnostics.push(error);
        }
        analysis
    }

    fn read(&mut self, source: String, files: &dyn Files) -> Result<(), Diagnostic> {
        if source.len() > MAX_SOURCE {
            return Err(refusal(format!("the input is larger than {} MiB", MAX_SOURCE >> 20)));
        }
        if ["BC\u{fffd}\u{fffd}", "BC\u{c0}\u{de}", "\u{fffd}\u{fffd}\x17\x0b"]
            .iter()
            .any(|magic| source.starts_with(magic))
        {
            return Err(ir::bitcode_error());
        }
        let stated = (self.assumptions.language == Language::Llvm)
            .then(|| ir::stated_triple(&source))
            .flatten();
        let mut settings = Settings::new(&self.request, stated)?;
        settings.c.all_instances = self.purpose == Purpose::Diff;
        match self.assumptions.language {
            _ if cfg!(feature = "lean") && self.is_beyond_lean_for(&settings.target) => {}
            Language::C | Language::Cxx if settings.target.arch == Arch::Igc => {
                return Err(refusal("the target `igc` reads LLVM IR").with_help(
                    "it starts from a front end's output, such as that of `clang -S -emit-llvm`",
                ));
            }
            Language::C | Language::Cxx => self.read_c(source, &settings, files),
            Language::Llvm => {
                let warning = copied::replacement_warning(&source, 0);
                self.read_ir(source, &mut settings, files);
                self.diagnostics.extend(warning);
            }
            Language::Wasm => {
                return Err(refusal("a WebAssembly module is not text: give it as a file"));
            }
        }
        if settings.target.compiler == Compiler::Gcc && !settings.target.models_gcc() {
            self.input = Input::Refused;
            self.listed.clear();
            return Err(refusal(format!(
                "GCC is modelled for x86-64 Linux, not for `{}`",
                settings.target.triple()
            )));
        }
        self.assumptions.target = settings.target.triple().to_owned();
        self.assumptions.options = settings.stated;
        Ok(())
    }

    /// Whether the feature `lean` leaves out something that this input needs.
    pub fn is_beyond_lean(&self) -> bool {
        let is_other = |signature: &Result<Signature, Diagnostic>| {
            signature.as_ref().is_ok_and(|signature| signature.convention != Convention::C)
        };
        match &self.input {
            Input::C(unit) => {
                unit.cxx_evidence != Evidence::None
                    && settings::stated_language(&self.request).is_none()
                    || unit.functions.iter().any(|function| is_other(&function.signature))
            }
            Input::Ir(input) => {
                self.is_beyond_lean_for(input.module.target())
                    || input.header.as_ref().is_some_and(|(unit, _)| {
                        unit.cxx_evidence != Evidence::None
                            || unit.functions.iter().any(|function| is_other(&function.signature))
                    })
                    || input.module.text().contains(Convention::Win64.keyword())
            }
            // It may be an option that only the full engine knows for that target.
            Input::Refused => {
                self.diagnostics.is_empty()
                    || self.assumptions.language != Language::C
                    || !self.assumptions.target.starts_with("x86_64")
            }
        }
    }

    fn is_beyond_lean_for(&self, target: &Target) -> bool {
        self.assumptions.language == Language::Cxx
            || self.request.plan.is_some()
            || !target.uses_sysv64(Convention::C)
    }

    pub fn assumptions(&self) -> &Assumptions {
        &self.assumptions
    }

    fn name(&self) -> &str {
        self.request.name.as_deref().unwrap_or("input")
    }

    fn read_c(&mut self, text: String, settings: &Settings, files: &dyn Files) {
        let source = eightbyte_c::Source { name: self.name().to_owned(), text };
        let reader = Reader { settings, files };
        let mut read = reader.read(source, settings::stated_language(&self.request));
        if self.purpose == Purpose::Report {
            self.twins = reader.twins(&mut read);
        }
        let Read { mut unit, language, .. } = read;
        self.assumptions.language = language;
        self.assumptions.library = unit.library.map(|library| library.to_string().into());
        self.diagnostics = std::mem::take(&mut unit.diagnostics);
        self.diagnostics
            .sort_by_key(|diagnostic| diagnostic.span.map(|span| (span.file, span.start)));
        self.listed = (0..unit.functions.len())
            .filter(|&at| self.request.system || !unit.functions[at].system)
            .collect();
        self.input = Input::C(Box::new(unit));
    }

    /// The name and text of the file that a [`Span`] points into.
    pub fn source(&self, file: u32) -> Option<(&str, &str)> {
        let (unit, file) = match &self.input {
            _ if file == PLAN_FILE => {
                return self.request.plan.as_ref().map(|plan| (&*plan.name, &*plan.text));
            }
            Input::C(unit) => (&**unit, file),
            Input::Ir(input) if file == 0 => return Some((self.name(), input.module.text())),
            Input::Ir(input) => (&input.header.as_ref()?.0, file - 1),
            Input::Refused => return None,
        };
        unit.sources.get(file as usize).map(|source| (&*source.name, &*source.text))
    }

    /// Gives each diagnostic its file's name, its line and its column.
    pub fn locate(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Vec<Message> {
        lines::locate(&|file| self.source(file), diagnostics)
    }

    pub(crate) fn heading(&self, index: usize) -> Heading<'_> {
        match &self.input {
            Input::C(unit) => {
                let function = &unit.functions[index];
                Heading { name: &function.name, kind: c_input::kind(function), span: function.span }
            }
            Input::Ir(input) => {
                let function = &input.module.functions()[index];
                Heading { name: &function.name, kind: FunctionKind::Function, span: function.span }
            }
            Input::Refused => unreachable!("a refused request has no functions"),
        }
    }

    /// Reading's diagnostics, and then each further one that is new.
    pub(crate) fn diagnostics_with(
        &self,
        further: impl IntoIterator<Item = Diagnostic>,
    ) -> Vec<Diagnostic> {
        let mut all = self.diagnostics.clone();
        let mut seen: FxHashSet<_> =
            all.iter().map(|diagnostic| (diagnostic.span, diagnostic.message.clone())).collect();
        all.extend(
            further
                .into_iter()
                .filter(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone()))),
        );
        all
    }
}
