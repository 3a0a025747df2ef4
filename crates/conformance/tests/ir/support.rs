//! Lowers, verifies, builds and runs.

use eightbyte_conformance::tools::Scratch;
use eightbyte_engine::Analysis;
use eightbyte_ir::{Header, Lowered, Options, lower, read};
use eightbyte_report::{File, Request};

pub const LEVELS: [&str; 2] = ["-O0", "-O2"];

/// What `lower` writes at the top of a module that has neither.
pub const SETTINGS: &str = "\
target datalayout = \"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128\"
target triple = \"x86_64-unknown-linux-gnu\"
";

/// Lowers a module, and checks what must hold of every result.
pub fn lowered_with(text: &str, options: &Options, header: Option<&Header>) -> String {
    let lowered = lower(&read(text, options), header).unwrap_or_else(|errors| {
        let line = errors[0].span.map(|span| text[..span.end as usize].lines().last());
        panic!("{errors:?}\nat {line:?}")
    });
    check_bookkeeping(text, &lowered);
    let again = lower(&read(&lowered.text, &Options::default()), header).expect("it can be read");
    assert!(again.text == lowered.text, "a second `lower` changes the module");
    lowered.text
}

pub fn lowered(text: &str) -> String {
    lowered_with(text, &Options::default(), None)
}

pub fn request(name: &str, source: &str) -> Request {
    Request { source: source.to_owned(), name: Some(name.to_owned()), ..Request::default() }
}

pub fn lowered_on_request(request: Request) -> String {
    let (lowering, diagnostics) = Analysis::new(request).lower();
    lowering.unwrap_or_else(|| panic!("{diagnostics:?}")).text
}

/// Lowers a module with a file of plans.
pub fn planned(text: &str, plans: &str) -> String {
    let plan = Some(File { name: "plans.json".to_owned(), text: plans.to_owned() });
    lowered_on_request(Request { plan, ..request("input.ll", text) })
}

fn check_bookkeeping(input: &str, lowered: &Lowered) {
    let (mut before, mut after) = (0, 0);
    for (old, new) in &lowered.edits {
        assert_eq!(input[before..old.start as usize], lowered.text[after..new.start as usize]);
        (before, after) = (old.end as usize, new.end as usize);
    }
    assert!(input[before..] == lowered.text[after..], "text changed outside the edits");
    let mut end = 0;
    for mark in &lowered.marks {
        assert!(end <= mark.start && mark.start < mark.end, "{mark:?} is out of order or empty");
        assert!(!lowered.text[mark.start as usize..mark.end as usize].contains('\n'));
        end = mark.end;
    }
}

pub fn assert_same_output(printed: &str, expected: &str, context: &str) {
    let difference = printed.lines().zip(expected.lines()).position(|(a, b)| a != b);
    assert!(printed == expected, "{context}: the output differs from line {difference:?}");
}

/// One release of LLVM's tools.
#[derive(Clone, Copy)]
pub struct Llvm(pub u32);

impl Llvm {
    fn tool(self, name: &str) -> String {
        format!("{name}-{}", self.0)
    }

    /// The module after these passes. Faulty debug information is only a warning to LLVM.
    pub fn optimise(self, module: &str, passes: &str) -> String {
        let scratch = Scratch::default();
        scratch.write("in.ll", module);
        let output = scratch.run(&self.tool("opt"), &[passes, "-S", "in.ll"]);
        let has_locations = |text: &str| text.contains("!DISubprogram");
        assert!(has_locations(&output) || !has_locations(module), "debug information was dropped");
        output
    }

    pub fn verify(self, module: &str) {
        self.optimise(module, "-passes=verify");
    }

    /// Links a module with these objects of the scratch folder, runs it, and gives what it prints.
    pub fn run(self, scratch: &Scratch, module: &str, level: &str, objects: &[&str]) -> String {
        scratch.write("module.ll", module);
        scratch.run(&self.tool("opt"), &[level, "module.ll", "-o", "module.bc"]);
        let compile = [level, "-relocation-model=pic", "-filetype=obj", "module.bc"];
        scratch.run(&self.tool("llc"), &compile);
        scratch.run("g++", &[&["-o", "program", "module.o"], objects].concat());
        scratch.run("./program", &[])
    }
}

/// Compiles `NAME.c` or `NAME.cpp` to `NAME.o` with gcc.
pub fn gcc(scratch: &Scratch, file: &str, source: &str) {
    scratch.write(file, source);
    scratch.run("gcc", &["-c", "-O1", "-w", "-Wno-psabi", "-fexceptions", file]);
}

/// The text of one definition.
pub fn definition<'a>(module: &'a str, name: &str) -> &'a str {
    let is_head = |start: &usize| {
        module[*start..].lines().next().is_some_and(|line| line.contains(&format!("@{name}(")))
    };
    let start = module.match_indices("define ").map(|(start, _)| start).find(is_head);
    let rest = &module[start.unwrap_or_else(|| panic!("no definition of {name} in\n{module}"))..];
    let lines = rest.split_inclusive('\n').take_while(|line| line.trim() != "}");
    &rest[..lines.map(str::len).sum()]
}

/// `throw_if(condition)`, and the personality that catches it.
pub const THROWER: &str = "extern \"C\" void throw_if(long condition) { if (condition) throw 1; }";
