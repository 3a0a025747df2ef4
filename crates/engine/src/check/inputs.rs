//! Reads the inputs of a check, all for one target.

use eightbyte_abi::{Arch, Classifier, Os, Target};
use eightbyte_report::check::{CheckInput, CheckRequest, WasmModule};
use eightbyte_report::{Diagnostic, Language, Reading, Request};
use rustc_hash::FxHashSet;

use super::mentions::{self, Mention};
use crate::analysis::{Analysis, Input};
use crate::c_input;
use crate::settings::{self, refusal};

pub(super) const WASM: &str = "wasm32-unknown-unknown";

pub(super) struct Text {
    pub analysis: Analysis,
    pub diagnostics: Vec<Diagnostic>,
}

pub(super) enum Contents {
    Text(Box<Text>),
    Wasm(WasmModule),
}

pub(super) struct File {
    pub name: String,
    pub contents: Contents,
}

pub(super) struct Inputs {
    pub files: Vec<File>,
    pub triple: String,
    pub target: Target,
}

impl File {
    pub(super) fn text(&self) -> Option<&Text> {
        match &self.contents {
            Contents::Text(text) => Some(text),
            Contents::Wasm(_) => None,
        }
    }
}

impl Text {
    fn new(analysis: Analysis) -> Self {
        let mut failures = Vec::new();
        if let Input::C(unit) = &analysis.input {
            let mut classifier = Classifier::new(&unit.types);
            let failure = |&index: &usize| c_input::places(unit, &mut classifier, index).err();
            failures.extend(analysis.listed.iter().filter_map(failure));
        }
        let diagnostics = analysis.diagnostics_with(analysis.answer_diagnostics(failures));
        Self { analysis, diagnostics }
    }
}

impl Contents {
    /// That of a module which could be read.
    fn triple(&self) -> Option<&str> {
        match self {
            Self::Text(text) if matches!(text.analysis.input, Input::Refused) => None,
            Self::Text(text) => Some(&text.analysis.assumptions.target),
            Self::Wasm(_) => Some(WASM),
        }
    }
}

/// Whether code for the two could be linked. The C library and the vendor make no difference.
fn are_alike(one: &Target, other: &Target) -> bool {
    let system = |own: &Target| {
        (own.arch != Arch::Wasm32).then_some((own.is_windows(), own.os == Os::Darwin))
    };
    (one.arch, one.pointer_size, system(one)) == (other.arch, other.pointer_size, system(other))
}

impl Inputs {
    /// The target is the request's, else the first that a module states. Also gives what keeps
    /// the inputs from being compared.
    pub(super) fn read(
        request: CheckRequest,
        read: &dyn Fn(Request) -> Analysis,
    ) -> (Self, Vec<Diagnostic>) {
        let CheckRequest { inputs, settings } = request;
        let file = |CheckInput { name, text, wasm }| {
            let mut request = Request {
                source: text,
                name: Some(name.clone()),
                language: None,
                assume: Some(Reading::Lowered),
                header: None,
                ..settings.clone()
            };
            // `-x c++` is meant for the headers.
            let is_ir = settings::language(&request) == Language::Llvm;
            request.language = if is_ir { Some(Language::Llvm) } else { settings.language };
            let states_triple = is_ir && eightbyte_ir::stated_triple(&request.source).is_some();
            let contents = match wasm {
                Some(module) => Ok(Contents::Wasm(module)),
                None if states_triple => Ok(Contents::Text(Box::new(Text::new(read(request))))),
                None => Err(request),
            };
            (name, contents)
        };
        // What states no target waits until the others have been read.
        let files: Vec<_> = inputs.into_iter().map(file).collect();
        let stated: Vec<_> = (files.iter())
            .filter_map(|(name, contents)| Some((name.as_str(), contents.as_ref().ok()?.triple()?)))
            .collect();
        let first = stated.iter().find(|own| own.1 != WASM).or(stated.first());
        let triple = settings.target.clone().or(first.map(|own| own.1.to_owned()));
        let target = triple.as_deref().and_then(|own| Target::parse(own).ok()).unwrap_or_default();

        let is_foreign =
            |own: &&(&str, &str)| Target::parse(own.1).is_ok_and(|own| !are_alike(&own, &target));
        let errors = stated.iter().filter(is_foreign).map(|(name, own)| {
            refusal(format!("{name} is for {own}, and cannot be checked for {}", target.triple()))
        });
        let errors = errors.collect();
        let file = |(name, contents): (String, Result<Contents, Request>)| {
            let text = |request| Text::new(read(Request { target: triple.clone(), ..request }));
            File {
                name,
                contents: contents.unwrap_or_else(|own| Contents::Text(Box::new(text(own)))),
            }
        };
        let files = files.into_iter().map(file).collect();
        (Self { files, triple: target.triple().to_owned(), target }, errors)
    }

    pub(super) fn mentions(&self) -> Vec<Mention<'_>> {
        let modules = self.files.iter().filter_map(|file| match &file.contents {
            Contents::Wasm(module) => Some(module),
            Contents::Text(_) => None,
        });
        let wasm_names: FxHashSet<_> =
            modules.flat_map(|own| &own.functions).map(|own| own.name.as_str()).collect();
        let mentions = self.files.iter().enumerate().map(|(at, file)| match &file.contents {
            Contents::Wasm(module) => mentions::of_wasm(at, module),
            Contents::Text(text) => match &text.analysis.input {
                Input::C(unit) => mentions::of_header(at, unit, &text.analysis.listed, &wasm_names),
                Input::Ir(input) => mentions::of_module(at, &input.module),
                Input::Refused => Vec::new(),
            },
        });
        let lists: Vec<_> = mentions.collect();
        let mut all = Vec::with_capacity(lists.iter().map(Vec::len).sum());
        all.extend(lists.into_iter().flatten());
        all
    }
}
