//! Reads the inputs of a check, all for one target.

use eightbyte_abi::{Arch, Os, Target};
use eightbyte_report::check::{CheckInput, CheckRequest, WasmModule};
use eightbyte_report::{Answer, Diagnostic, Language, Reading, Request};
use rustc_hash::FxHashSet;

use super::mentions::{self, Form, Mention};
use crate::analysis::{Analysis, Input};
use crate::describe::Depth;
use crate::settings::{self, refusal};

pub(super) const WASM: &str = "wasm32-unknown-unknown";

pub(super) struct Text {
    pub analysis: Analysis,
    /// For a header: those of its listed functions.
    answers: Vec<Result<Answer, Diagnostic>>,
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
    fn new(mut analysis: Analysis) -> Self {
        let is_header = matches!(analysis.input, Input::C(_));
        let listed = if is_header { analysis.listed.clone() } else { Vec::new() };
        let answers = analysis.answers(&listed, Depth::Brief);
        let diagnostics = analysis.diagnostics_with(analysis.answer_diagnostics(&answers));
        Self { analysis, answers, diagnostics }
    }

    /// The triple that a module states.
    fn own_triple(&self) -> Option<&str> {
        let Input::Ir(input) = &self.analysis.input else { return None };
        let mut lines = input.module.text().lines().map(str::trim_start);
        let states =
            lines.any(|line| line.trim_start_matches('\u{feff}').starts_with("target triple"));
        states.then_some(&self.analysis.assumptions.target)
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
        let request = |input: &CheckInput, target: Option<String>| {
            let mut request = Request {
                source: input.text.clone(),
                name: Some(input.name.clone()),
                language: None,
                target,
                assume: Some(Reading::Lowered),
                header: None,
                ..settings.clone()
            };
            // `-x c++` is meant for the headers.
            let is_ir = settings::language(&request) == Language::Llvm;
            request.language = if is_ir { Some(Language::Llvm) } else { settings.language };
            request
        };
        let is_module = |request: &Request| request.language == Some(Language::Llvm);
        let mut modules: Vec<_> = (inputs.iter())
            .map(|input| {
                let request = Some(request(input, settings.target.clone())).filter(is_module);
                request.filter(|_| input.wasm.is_none()).map(|request| Text::new(read(request)))
            })
            .collect();
        let stated: Vec<_> = (inputs.iter().zip(&modules))
            .filter_map(|(input, module)| {
                let triple = module.as_ref().and_then(Text::own_triple);
                Some((input.name.clone(), triple.or(input.wasm.as_ref().map(|_| WASM))?.to_owned()))
            })
            .collect();
        let first = stated.iter().find(|own| own.1 != WASM).or(stated.first());
        let triple = settings.target.clone().or(first.map(|own| own.1.clone()));
        let target = triple.as_deref().and_then(|own| Target::parse(own).ok()).unwrap_or_default();

        let is_foreign = |own: &&(String, String)| {
            Target::parse(&own.1).is_ok_and(|own| !are_alike(&own, &target))
        };
        let errors = stated.iter().filter(is_foreign).map(|(name, own)| {
            refusal(format!("{name} is for {own}, and cannot be checked for {}", target.triple()))
        });
        let errors = errors.collect();
        let file = |(input, module): (CheckInput, &mut Option<Text>)| {
            let fits = |module: &Text| {
                settings.target.is_some() || triple.is_none() || module.own_triple().is_some()
            };
            let contents = match &input.wasm {
                Some(module) => Contents::Wasm(module.clone()),
                None => {
                    let text = module.take().filter(fits);
                    Contents::Text(Box::new(
                        text.unwrap_or_else(|| Text::new(read(request(&input, triple.clone())))),
                    ))
                }
            };
            File { name: input.name, contents }
        };
        let files = inputs.into_iter().zip(&mut modules).map(file).collect();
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
        mentions.flatten().collect()
    }

    /// A prototype's answer, or why it has none.
    pub(super) fn answer(&self, mention: &Mention<'_>) -> Option<Result<&Answer, &str>> {
        let (Form::C(_, index), text) = (&mention.form, self.files[mention.input].text()?) else {
            return None;
        };
        let answer = text.answers.get(text.analysis.listed.binary_search(index).ok()?)?;
        Some(answer.as_ref().map_err(|error| error.message.as_str()))
    }
}
