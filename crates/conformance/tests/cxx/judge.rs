//! Holds one reading of a C++ text against what clang makes of the same text.
//!
//! Each function is called in a probe, with arguments of the types that its symbol spells. If our
//! symbol is wrong, clang's IR lacks it; if it is right, the IR has the signature to compare.

use std::collections::BTreeSet;
use std::fmt::Write;

use eightbyte_abi::{Classifier, Kind as Type, Target};
use eightbyte_c::{Files, Function, Kind, MacroOption, Options, Role, Source, Unit, read_cxx};
use eightbyte_conformance::errors;
use eightbyte_conformance::oracle::{self, Signatures, Verdict};
use eightbyte_conformance::tools::Scratch;

pub const HOME: &str = "x86_64-unknown-linux-gnu";
/// How often probes that clang rejects are taken out before giving up.
const ROUNDS: usize = 6;
const PRELUDE: &str = "template <class T> T probe_make(); struct probe_place {};\n\
    void *operator new(decltype(sizeof 0), probe_place);\n";

/// The disk, without one file.
struct Disk<'a>(&'a str);

impl Files for Disk<'_> {
    fn read(&self, path: &str) -> Option<String> {
        Some(
            String::from_utf8_lossy(&std::fs::read(path).ok().filter(|_| path != self.0)?)
                .into_owned(),
        )
    }
}

/// A text, and the options that both readers get.
pub struct Case {
    pub text: String,
    pub triple: String,
    pub flags: Vec<String>,
}

#[derive(Default)]
pub struct Outcome {
    pub faults: Vec<String>,
    pub compared: usize,
    /// Answers that no probe could reach, such as those of ambiguous overloads.
    pub unreached: Vec<String>,
    pub unanswered: Vec<String>,
    pub unmangled: usize,
}

/// One line of C++ that makes clang show something.
struct Probe<'u> {
    text: String,
    function: Option<&'u Function>,
}

impl Case {
    pub fn new(text: impl Into<String>, triple: &str, flags: &[&str]) -> Self {
        Self {
            text: text.into(),
            triple: triple.into(),
            flags: flags.iter().map(|&flag| flag.into()).collect(),
        }
    }

    pub fn read(&self) -> Unit {
        self.read_without("")
    }

    pub fn read_without(&self, hidden: &str) -> Unit {
        let mut options = Options::default();
        for flag in &self.flags {
            match flag.split_once('=') {
                Some(("-std", standard)) => {
                    options.standard = standard.parse().expect("a standard")
                }
                Some(("-stdlib", library)) => options.library = library.parse().ok(),
                _ if let Some(folder) = flag.strip_prefix("-I") => {
                    options.include_dirs.push(folder.into())
                }
                _ if let Some(name) = flag.strip_prefix("-D") => {
                    options.macros.push(MacroOption::Define(name.into()))
                }
                _ => {}
            }
        }
        let target = Target::parse(&self.triple).expect("a supported triple");
        read_cxx(
            Source { name: "input.cpp".into(), text: self.text.clone() },
            &target,
            &options,
            &Disk(hidden),
        )
    }

    /// Runs clang on the text, followed by `probes.h`.
    pub fn clang(&self, scratch: &Scratch, more: &[&str]) -> std::process::Output {
        scratch.write("input.cpp", format!("{}\n#include \"probes.h\"\n", self.text));
        let mut command = std::process::Command::new("clang++-22");
        command.args(["-w", "-fno-color-diagnostics", "-fno-caret-diagnostics", "-ferror-limit=0"]);

        command.args(["-target", &self.triple, "input.cpp"]).args(&self.flags).args(more);
        command.current_dir(scratch.path()).output().expect("clang++-22 is installed")
    }

    pub fn judge(&self, unit: &Unit) -> Outcome {
        let (scratch, mut outcome) = (Scratch::default(), Outcome::default());
        let is_asked =
            |f: &&Function| !f.system && matches!(f.kind, Kind::External | Kind::Internal);
        let mut answered = Vec::new();
        for function in unit.functions.iter().filter(is_asked) {
            match (&function.signature, &function.cxx) {
                (Ok(_), Some(cxx)) if cxx.unmangled.is_some() => outcome.unmangled += 1,
                (Ok(_), _) => answered.push(function),
                (Err(error), _) => {
                    outcome.unanswered.push(format!("{}: {}", function.name, error.message))
                }
            }
        }
        let mut probes = call_probes(unit, &answered, &scratch);
        probes.extend(layout_probes(unit));
        let ir = self.compile(&scratch, &mut probes, &mut outcome);
        let signatures = Signatures::read(&ir);
        for function in probes.iter().filter_map(|probe| probe.function) {
            outcome.compared += 1;
            outcome.faults.extend(difference(unit, function, &signatures));
        }
        outcome
    }

    fn compile(&self, scratch: &Scratch, probes: &mut Vec<Probe>, outcome: &mut Outcome) -> String {
        let flags = [
            "-Xclang",
            "-disable-llvm-passes",
            "-Xclang",
            "-mno-constructor-aliases",
            "-S",
            "-emit-llvm",
            "-o",
            "-",
        ];
        let mut errors = String::new();
        for _ in 0..ROUNDS {
            let lines = probes.iter().flat_map(|probe| [probe.text.as_str(), "\n"]);
            scratch.write(
                "probes.h",
                String::from_iter([PRELUDE, "#line 1\n"].into_iter().chain(lines)),
            );
            let output = self.clang(scratch, &flags);
            if output.status.success() {
                return String::from_utf8_lossy(&output.stdout).into_owned();
            }
            errors = String::from_utf8_lossy(&output.stderr).into_owned();
            let mut rejected = BTreeSet::new();
            for line in errors
                .lines()
                .filter(|line| line.contains("error:") || line.contains("requested here"))
            {
                let Some((number, _)) =
                    line.strip_prefix("./probes.h:").and_then(|rest| rest.split_once(':'))
                else {
                    continue;
                };
                let index = number.parse::<usize>().expect("a line number") - 1;
                if let (true, Some(function)) = (rejected.insert(index), probes[index].function) {
                    outcome.unreached.push(format!("{}: {line}", function.name));
                } else if line.contains("static assertion failed")
                    && probes[index].function.is_none()
                {
                    outcome.faults.push(probes[index].text.clone());
                }
            }
            rejected.into_iter().rev().for_each(|index| drop(probes.remove(index)));
        }
        panic!("clang rejects the text:\n{}", errors.chars().take(3000).collect::<String>());
    }
}

/// The parameters in `ns::f(int, void (*)(char)) const`.
fn parameters(demangled: &str) -> &str {
    let close = demangled.rfind(')').unwrap_or(0);
    let mut depth = 0;
    let open = demangled[..close].rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth < 0
    });
    demangled[open.map_or(close, |open| open + 1)..close]
        .trim_end_matches("...")
        .trim_end_matches(", ")
}

fn call_probes<'u>(unit: &Unit, functions: &[&'u Function], scratch: &Scratch) -> Vec<Probe<'u>> {
    // Win32 wraps a symbol in `_…@8`.
    let bare = |f: &&Function| {
        f.symbol
            .find("_Z")
            .map_or("-", |at| f.symbol[at..].split('@').next().unwrap_or(""))
            .to_owned()
            + "\n"
    };
    scratch.write("symbols", functions.iter().map(bare).collect::<String>());
    let demangled = scratch
        .run("llvm-cxxfilt-22", &["-n", "@symbols"][..1 + usize::from(!functions.is_empty())]);
    // Some targets spell `long double` with the code of `__float128`.
    let quad = if unit.types.target().has_float128() { "__float128" } else { "long double" };
    let probe = |(number, (&function, demangled)): (usize, (&&'u Function, &str))| {
        let demangled = demangled
            .replace("(anonymous namespace)::", "")
            .replace("__va_list_tag*", "__builtin_va_list")
            .replace("__float128", quad)
            .replace(" restrict", " __restrict")
            .replace("float vector[4]", "Vector")
            .replace("std::nullptr_t", "decltype(nullptr)");
        Probe {
            text: call_probe(unit, function, &without_tags(&demangled), number),
            function: Some(function),
        }
    };
    functions.iter().zip(demangled.lines()).enumerate().map(probe).collect()
}

fn without_tags(demangled: &str) -> String {
    let mut parts = demangled.split("[abi:");
    let first = parts.next().unwrap_or("");
    [first]
        .into_iter()
        .chain(parts.map(|part| part.split_once(']').map_or("", |part| part.1)))
        .collect()
}

fn call_probe(unit: &Unit, function: &Function, demangled: &str, number: usize) -> String {
    let cxx = function.cxx.as_ref().expect("a function of C++");
    let name = &cxx.qualified;
    if demangled == "-" {
        return format!("void *probe_{number} = (void *)&{name};");
    }
    let last = name.find("operator").filter(|&at| at == 0 || name[..at].ends_with("::"));
    let last = last.unwrap_or_else(|| name.rfind("::").map_or(0, |at| at + 2));
    let (owner, own, arguments) =
        (name[..last].trim_end_matches("::"), &name[last..], "(probe_make<A>()...)");
    let this = function.signature.iter().flat_map(|signature| signature.params.first()).next();
    let object = match this.map(|&this| unit.types.plain_kind(this)) {
        Some(Type::Pointer { pointee, .. }) => unit.types.spell(pointee),
        _ => String::new(),
    };
    let category = if cxx.parameters.ends_with("&&") { "&&" } else { "&" };
    let body = match cxx.role {
        Role::Free => format!("{own}{arguments};"),
        Role::Static => format!("{name}{arguments};"),
        Role::Method => {
            format!("using O = {owner}; probe_make<{object} {category}>().O::{own}{arguments};")
        }
        Role::Constructor if function.symbol.contains("C2E") => {
            format!("struct D : {owner} {{ __attribute__((used)) D() : {owner}{arguments} {{}} }};")
        }
        Role::Constructor => format!("::new (probe_place{{}}) {owner}{arguments};"),
        Role::Destructor => format!("using O = {owner}; probe_make<O &>().O::~O();"),
    };
    // A friend is found only by an unqualified call from its namespace.
    let (open, close) = if cxx.role == Role::Free && !owner.is_empty() {
        (format!("namespace {owner} {{"), "}")
    } else {
        (String::new(), "")
    };
    format!(
        "{open} template <class... A> void probe_{number}(void (*)(A...)) {{ {body} }} \
         __attribute__((used)) void use_{number}() {{ probe_{number}((void (*)({}))0); }} {close}",
        parameters(demangled)
    )
}

fn layout_probes(unit: &Unit) -> Vec<Probe<'_>> {
    let mut probes = Vec::new();
    for decl in unit.records.iter().filter(|decl| !decl.system) {
        let (name, Some(body)) = (unit.types.spell(decl.ty), unit.types.body(decl.ty)) else {
            continue;
        };
        let (size, align) = (body.layout.size, body.layout.align);
        let mut text =
            format!("static_assert(sizeof({name}) == {size} && alignof({name}) == {align}");
        for (field, bits) in body.fields().filter(|(field, _)| field.bit_width.is_none()) {
            if let Some(member) = field.name.map(|member| unit.types.names.get(member)) {
                let _ = write!(text, " && __builtin_offsetof({name}, {member}) == {}", bits / 8);
            }
        }
        if !name.contains('{') {
            probes.push(Probe { text: text + ", \"\");", function: None });
        }
    }
    probes
}

fn difference(unit: &Unit, function: &Function, signatures: &Signatures) -> Option<String> {
    let Some(clang) = signatures.function(&function.symbol) else {
        return Some(format!("`{}`: clang has no symbol {}", function.name, function.symbol));
    };
    let signature = function.signature.as_ref().ok()?;
    match oracle::judge(&mut Classifier::new(&unit.types), &unit.types, signature, &clang) {
        Verdict::Different { ours, clang }
            if without_memory_types(&ours) != without_memory_types(&clang) =>
        {
            Some(format!("`{}`: ours {ours}; clang's {clang}", function.name))
        }
        _ => None,
    }
}

/// A model has the size and alignment of the library's type, but not its private members.
pub fn without_memory_types(signature: &str) -> Vec<String> {
    let bare = |part: &str| match (part.split_once('('), part.rsplit_once(')')) {
        (Some((before, _)), Some((_, after))) => [before, after].concat(),
        _ => part.into(),
    };
    signature.split(" | ").map(bare).collect()
}

/// Every function of the case is answered, has a symbol, is reached by a probe and agrees.
pub fn differences(case: &Case) -> Vec<String> {
    let unit = case.read();
    let outcome = case.judge(&unit);
    let mut found = [errors(&unit), outcome.faults, outcome.unreached].concat();
    if !unit.types.target().is_msvc() {
        let unmangled =
            unit.functions.iter().filter_map(|function| function.cxx.as_ref()?.unmangled.as_ref());
        found.extend(unmangled.map(|why| why.message.clone()));
    }
    found.iter().map(|fault| format!("{} {}: {fault}", case.triple, case.flags.join(" "))).collect()
}

pub fn assert_none(faults: &[String]) {
    let shown: Vec<_> = faults.iter().take(60).map(String::as_str).collect();
    assert!(faults.is_empty(), "{} faults\n{}", faults.len(), shown.join("\n"));
}
