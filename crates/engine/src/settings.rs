//! Reads a request's language, target and compiler options.

use eightbyte_abi::{Compiler, Target, TargetError, nearest_triples};
use eightbyte_c::MacroOption;
use eightbyte_report::{Diagnostic, Language, Request, Severity};

use crate::copied::{Syntax, with_plain_spaces};

pub(crate) struct Settings {
    /// The target that was asked for, or the default, with the options applied.
    pub target: Target,
    pub c: eightbyte_c::Options,
    /// The options that change the target.
    pub machine: Vec<String>,
    /// The options that a report names, being those that change how types travel.
    pub stated: Vec<String>,
}

/// The language that a file's name gives.
pub(crate) fn language_by_ending(name: &str) -> Option<Language> {
    match name.rsplit_once('.')?.1 {
        "ll" => Some(Language::Llvm),
        "c" | "i" => Some(Language::C),
        "cc" | "cpp" | "cxx" | "c++" | "C" | "hh" | "hpp" | "hxx" | "h++" | "ii" => {
            Some(Language::Cxx)
        }
        _ => None,
    }
}

/// The language that the request names, or its file's ending, or a C++ standard.
pub(crate) fn stated_language(request: &Request) -> Option<Language> {
    let names_cxx = |option: &String| option.starts_with("-std=") && option.contains("++");
    named_language(request)
        .or_else(|| request.options.iter().any(names_cxx).then_some(Language::Cxx))
}

fn named_language(request: &Request) -> Option<Language> {
    request.language.or_else(|| language_by_ending(request.name.as_deref()?))
}

/// As far as it shows before the text is read, which may find C to be C++.
pub(crate) fn language(request: &Request) -> Language {
    let is_ir = || eightbyte_ir::looks_like_ir(&with_plain_spaces(&request.source, Syntax::Ir));
    let by_text = || is_ir().then_some(Language::Llvm);
    named_language(request).or_else(by_text).or(stated_language(request)).unwrap_or(Language::C)
}

pub(crate) fn compiler(request: &Request) -> Compiler {
    match request.compiler {
        eightbyte_report::Compiler::Clang => Compiler::Clang,
        eightbyte_report::Compiler::Gcc => Compiler::Gcc,
    }
}

pub(crate) fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, None, message)
}

fn target_refusal(error: TargetError) -> Diagnostic {
    let help = match &error {
        TargetError::Triple(triple) => format!(
            "the nearest are {}; `eightbyte targets` lists all",
            crate::why::listed(&nearest_triples(triple))
        ),
        TargetError::Option(_) => "it might change the answer, so it is not ignored".to_owned(),
        TargetError::Cpu(_) => {
            "name its registers instead, with an option such as -mavx or -mavx512f".to_owned()
        }
    };
    refusal(error.to_string()).with_help(help)
}

/// Options of clang's that are accepted and change no answer.
fn is_neutral(option: &str) -> bool {
    const NEUTRAL: [&str; 28] = [
        "-c",
        "-w",
        "-pipe",
        "-pedantic",
        "-pedantic-errors",
        "-fsyntax-only",
        "-ffunction-sections",
        "-fdata-sections",
        "-fomit-frame-pointer",
        "-fstack-protector",
        "-fstack-protector-strong",
        "-fvisibility-inlines-hidden",
        "-fcxx-exceptions",
        "-frtti",
        "-fno-builtin",
        "-fenable-matrix",
        "-fdeclspec",
        "-fblocks",
        "-fPIC",
        "-fpic",
        "-fPIE",
        "-fpie",
        "-fcommon",
        "-fno-common",
        "-fno-strict-aliasing",
        "-fno-omit-frame-pointer",
        "-fexceptions",
        "-fwrapv",
    ];
    // `-Wp,` hands options to the preprocessor.
    NEUTRAL.contains(&option)
        || !option.starts_with("-Wp,")
            && ["-fvisibility=", "-O", "-W", "-g"].iter().any(|start| option.starts_with(start))
}

impl Settings {
    /// `stated` is a module's own triple. Its reader reports one that is not supported.
    pub(crate) fn new(request: &Request, stated: Option<&str>) -> Result<Self, Diagnostic> {
        let own = || Ok(stated.and_then(|triple| Target::parse(triple).ok()).unwrap_or_default());
        let target = request.target.as_deref().map_or_else(own, Target::parse);
        let mut settings = Self {
            target: target.map_err(target_refusal)?,
            c: eightbyte_c::Options { calls: request.calls.clone(), ..Default::default() },
            machine: Vec::new(),
            stated: Vec::new(),
        };
        settings.target.compiler = compiler(request);
        let mut options = request.options.iter();
        while let Some(option) = options.next() {
            match ["-D", "-U", "-I", "-isystem"].into_iter().find(|flag| option.starts_with(flag)) {
                Some(flag) => {
                    let value = Some(&option[flag.len()..]).filter(|attached| !attached.is_empty());
                    let value = value.or_else(|| options.next().map(String::as_str));
                    settings.preprocessor(
                        flag,
                        value.ok_or_else(|| refusal(format!("`{flag}` needs a value")))?,
                    );
                }
                None if is_neutral(option) => {}
                None => settings.abi(option)?,
            }
        }
        Ok(settings)
    }

    fn preprocessor(&mut self, flag: &str, value: &str) {
        let value = value.to_owned();
        match flag {
            "-D" => self.c.macros.push(MacroOption::Define(value)),
            "-U" => self.c.macros.push(MacroOption::Undefine(value)),
            "-I" => self.c.include_dirs.push(value),
            _ => self.c.system_dirs.push(value),
        }
    }

    /// They come first, so that `-D` can undo it.
    fn undefine(&mut self, names: &[&str]) {
        self.c.macros.splice(..0, names.iter().map(|&name| MacroOption::Undefine(name.to_owned())));
    }

    fn abi(&mut self, option: &str) -> Result<(), Diagnostic> {
        match option.split_once('=').unwrap_or((option, "1")) {
            ("-std", standard) => self.c.standard = standard.parse().map_err(refusal)?,
            ("-stdlib", library) => {
                // A report names the library only if it uses it.
                self.c.library = Some(library.parse().map_err(refusal)?);
                return Ok(());
            }
            ("-fms-extensions", _) => self.c.ms_extensions = true,
            ("-ffreestanding", _) => {
                self.c.macros.insert(0, MacroOption::Define("__STDC_HOSTED__=0".to_owned()))
            }
            ("-pthread", _) => {
                self.c.macros.insert(0, MacroOption::Define("_REENTRANT".to_owned()));
                return Ok(());
            }
            ("-fno-exceptions", _) => self.undefine(&["__EXCEPTIONS", "__cpp_exceptions"]),
            ("-fno-rtti", _) => self.undefine(&["__GXX_RTTI", "__cpp_rtti"]),
            ("-fno-pack-struct", _) => self.c.pack_struct = None,
            ("-fshort-enums", _) => self.c.short_enums = true,
            ("-fno-short-enums", _) => self.c.short_enums = false,
            ("-fpack-struct", size) => {
                let size = size.parse().ok().filter(|size: &u32| size.is_power_of_two());
                self.c.pack_struct =
                    Some(size.ok_or_else(|| refusal(format!("`{option}` needs a power of two")))?);
            }
            _ => {
                self.target.apply_option(option).map_err(target_refusal)?;
                self.machine.push(option.to_owned());
                // `-mfma` defines `__FMA__`. It comes first, so that `-U` can undo it.
                let is_feature = |name: &&str| {
                    name.starts_with(char::is_alphabetic) && name.chars().all(char::is_alphanumeric)
                };
                let name = option.strip_prefix("-m").filter(|_| self.target.is_x86());
                if let Some(name) = name.filter(is_feature).filter(|&name| name != "x32") {
                    self.c.macros.insert(
                        0,
                        MacroOption::Define(format!("__{}__", name.to_ascii_uppercase())),
                    );
                }
            }
        }
        self.stated.push(option.to_owned());
        Ok(())
    }

    /// The target for a module's own triple, with the same options.
    pub(crate) fn retarget(&mut self, target: &Target) {
        let compiler = self.target.compiler;
        self.target = target.clone();
        self.target.compiler = compiler;
        for option in &self.machine {
            // One that does not suit this triple, such as `-m64`, changes nothing.
            let _ = self.target.apply_option(option);
        }
    }

    /// The options as `"target-features"`, to apply over each IR function's own.
    pub(crate) fn features(&self) -> Vec<String> {
        let feature = |option: &String| match option.strip_prefix("-m")? {
            name if name.starts_with("arch=") => self.target.register_features(),
            "general-regs-only" => Some("-sse,-x87".to_owned()),
            name => {
                Some(name.strip_prefix("no-").map_or(format!("+{name}"), |name| format!("-{name}")))
            }
        };
        self.machine.iter().filter_map(feature).collect()
    }
}
