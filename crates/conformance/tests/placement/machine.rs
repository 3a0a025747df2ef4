//! Builds a module's functions into a freestanding program, runs it, and reads what it saw.

use std::fmt::Write;
use std::process::Command;

use eightbyte_abi::{Arch, Os, Target};
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::Variant;

use crate::processor::{FRAME, Processor};
use crate::wasm;

pub const VALUES: usize = 32;
pub const VALUE_SIZE: usize = 512;

/// The registers and the stack at one moment.
#[derive(Clone, Copy)]
pub struct State<'a> {
    address: u64,
    /// The saved registers, then the stack.
    pub frame: &'a [u8],
}

impl<'a> State<'a> {
    pub fn stack_pointer(self) -> u64 {
        self.address + FRAME as u64
    }

    /// The stack from `address` on.
    pub fn memory(self, address: u64) -> Option<&'a [u8]> {
        self.frame[FRAME..].get(address.checked_sub(self.stack_pointer())? as usize..)
    }
}

/// What happened to one function.
pub struct Trial<'a> {
    masks: &'a [u8],
    given: &'a [u8],
    pub at_call: State<'a>,
    pub at_return: State<'a>,
    /// On WebAssembly, its type as LLVM wrote it.
    pub function_type: Option<&'a wasm::FunctionType>,
}

impl<'a> Trial<'a> {
    /// The bytes of the result (0) or an argument, and which of their bits are data.
    pub fn value(&self, index: usize) -> (&'a [u8], &'a [u8]) {
        let bytes = index * VALUE_SIZE..(index + 1) * VALUE_SIZE;
        (&self.given[bytes.clone()], &self.masks[bytes])
    }
}

/// A function `f` of the subject, which returns `given[0]`. Beside it stand `masks_f`, which fills
/// `masks`, and `call_f`, which sets `callee` to `f` and calls `spy` as `f` with `given`.
pub struct Function<'a> {
    pub name: &'a str,
    /// Its arguments and its result.
    pub values: usize,
}

pub struct Machine {
    pub variant: Variant,
    pub target: Target,
    pub processor: Processor,
}

impl Machine {
    /// Absent where this computer lacks the variant's vector registers.
    pub fn new(variant: Variant) -> Option<Self> {
        // Qemu 7 lacks LoongArch's vector registers, in which no C argument travels.
        let variant = match variant.target().arch {
            Arch::LoongArch64 => Variant(format!("{} -mno-lsx", variant.0).leak()),
            _ => variant,
        };
        let target = variant.target();
        let can_run = match target.vector_register_size() {
            64 => is_x86_feature_detected!("avx512f"),
            32 => is_x86_feature_detected!("avx2"),
            _ => true,
        };
        can_run.then(|| Self { variant, processor: Processor::of(&target), target })
    }

    /// Runs the functions of the IR `module`, and hands each one's trial to `check`.
    pub fn run<T>(
        &self,
        module: &str,
        functions: &[Function<'_>],
        check: impl Fn(usize, &Trial<'_>) -> T,
    ) -> Vec<T> {
        let scratch = Scratch::default();
        self.run_subject(&scratch, self.compile(&scratch, module), functions, check)
    }

    /// The same for a file of assembly or object code in `scratch`.
    pub fn run_subject<T>(
        &self,
        scratch: &Scratch,
        subject: &str,
        functions: &[Function<'_>],
        check: impl Fn(usize, &Trial<'_>) -> T,
    ) -> Vec<T> {
        let types = match self.target.arch {
            Arch::Wasm32 => wasm::function_types(&scratch.path().join(subject), functions),
            _ => Vec::new(),
        };
        self.link(scratch, subject, functions, &types);
        let output = self.execute(scratch);
        let mut rest = &output[..];
        let trial = |(index, function): (usize, &Function<'_>)| {
            let [masks, given] = [(); 2].map(|()| take(&mut rest, function.values * VALUE_SIZE));
            let [at_call, at_return] = [(); 2].map(|()| self.state(&mut rest));
            let function_type = types.get(index);
            check(index, &Trial { masks, given, at_call, at_return, function_type })
        };
        functions.iter().enumerate().map(trial).collect()
    }

    /// The variant's, with an instruction to multiply, since there is no library to call.
    pub fn clang_flags(&self) -> Vec<&'static str> {
        let mut flags = self.variant.clang_flags();
        flags.extend(match self.target.abi_name {
            Some("ilp32e") => Some("-march=rv32em"),
            Some("lp64e") => Some("-march=rv64em"),
            _ => None,
        });
        flags
    }

    /// An integer or an address in the target's byte order.
    pub fn number(&self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self.target.data_layout().big_endian {
            true => bytes.iter().fold(0, append),
            false => bytes.iter().rev().fold(0, append),
        }
    }

    fn state<'a>(&self, rest: &mut &'a [u8]) -> State<'a> {
        let [address, size] = [(); 2].map(|()| self.number(take(rest, 4)));
        State { address, frame: take(rest, size as usize) }
    }

    /// Compiles for the variant's own system, but to ELF, which links here.
    fn compile(&self, scratch: &Scratch, module: &str) -> &'static str {
        scratch.write("subject.ll", [module, include_str!("runtime.ll")].concat());
        let format = if matches!(self.target.os, Os::Darwin | Os::Windows) { "-elf" } else { "" };
        let triple = format!("-mtriple={}{format}", self.target.triple());
        // Code for x32 is assembled as x86-64, since Linux may have been built without x32.
        let (kind, file) = match self.target.arch {
            Arch::X86_64 | Arch::Wasm32 => ("-filetype=asm", "subject.s"),
            _ => ("-filetype=obj", "subject.o"),
        };
        // The quicker selectors are meant to agree with the one that optimised code goes through.
        let selector = ["-O0", "-fast-isel=false", "-global-isel=false"];
        let mut args = [&selector[..], &[&triple, kind, "subject.ll", "-o", file]].concat();
        // LoongArch's ELF flags come from this alone.
        let abi = self.target.abi_name.map(|name| format!("-target-abi={name}"));
        args.extend(abi.as_deref());
        args.extend((self.target.arch == Arch::Arm).then_some("-meabi=gnu"));
        if let Err(error) = scratch.try_run("llc-22", &args) {
            let cause: Vec<_> = error.lines().take(2).collect();
            panic!("{}\n{}", cause.join("\n"), culprit(module, &error).unwrap_or(&error));
        }
        file
    }

    fn link(
        &self,
        scratch: &Scratch,
        subject: &str,
        functions: &[Function<'_>],
        types: &[wasm::FunctionType],
    ) {
        let is_wasm = self.target.arch == Arch::Wasm32;
        let mut trials = String::new();
        for (index, Function { name, values }) in functions.iter().enumerate() {
            let own = if is_wasm { index.to_string() } else { String::new() };
            let _ = writeln!(trials, "TRIAL({name}, dump{own}, through{own}, {values})");
        }
        scratch.write("trials.h", trials);
        let [write, exit] = self.processor.system_calls;
        let constants = format!(
            "enum {{ VALUES = {VALUES}, VALUE_SIZE = {VALUE_SIZE}, WRITE = {write}, EXIT = {exit} }};\n"
        );
        scratch.write("driver.c", constants + include_str!("driver.c"));
        scratch.write("stubs.s", if is_wasm { wasm::stubs(types) } else { self.processor.stubs() });

        let linux = format!("--target={}-linux-gnu", self.processor.name);
        let mut args = match self.target.arch {
            Arch::X86_64 | Arch::X86 | Arch::AArch64 => vec![&linux[..]],
            // The linker refuses to mix these targets' float conventions.
            _ => self.clang_flags(),
        };
        args.extend(is_wasm.then_some("-Wl,--allow-undefined"));
        args.extend(["-w", "-O1", "-fno-pic", "-ffreestanding", "-nostdlib", "-static"]);
        args.extend(["-fuse-ld=lld", "driver.c", "stubs.s", subject, "-o", "trials"]);
        scratch.run("clang-22", &args);
    }

    fn execute(&self, scratch: &Scratch) -> Vec<u8> {
        let program = scratch.path().join("trials");
        let mut command = self.processor.emulator.map_or(Command::new(&program), Command::new);
        if self.target.arch == Arch::Wasm32 {
            command.arg(scratch.write("run.mjs", wasm::RUNNER));
        }
        let output = command.arg(&program).current_dir(scratch.path()).output();
        let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {}\n{errors}", self.variant.0, output.status);
        output.stdout
    }
}

fn take<'a>(rest: &mut &'a [u8], size: usize) -> &'a [u8] {
    rest.split_off(..size).expect("the driver's output is complete")
}

/// The signature that LLVM gave up on, which should then have had no answer.
fn culprit<'a>(module: &'a str, error: &str) -> Option<&'a str> {
    let (name, _) = error.split_once("on function '@")?.1.split_once('\'')?;
    let definition =
        &module[module.find(&format!("@call_{}(", name.trim_start_matches("call_")))?..];
    definition.lines().take_while(|&line| line != "}").filter(|line| line.contains("call ")).last()
}
