//! Builds and runs freestanding programs for any target that runs here: under qemu or Node.

use eightbyte_abi::Arch;
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::Variant;

/// Each Linux target, wasm32, and the options that change their conventions. Debian's qemu has no
/// vector unit for LoongArch.
const MACHINES: [Variant; 16] = [
    Variant("aarch64-unknown-linux-gnu"),
    Variant("riscv64-unknown-linux-gnu"),
    Variant("riscv32-unknown-linux-gnu"),
    Variant("loongarch64-unknown-linux-gnu -mno-lsx"),
    Variant("i686-unknown-linux-gnu"),
    Variant("armv7-unknown-linux-gnueabihf"),
    Variant("armv7-unknown-linux-gnueabi"),
    Variant("powerpc64le-unknown-linux-gnu"),
    Variant("s390x-unknown-linux-gnu"),
    Variant("wasm32-unknown-unknown"),
    HOST,
    Variant("riscv64-unknown-linux-gnu -mabi=lp64"),
    Variant("riscv32-unknown-linux-gnu -mabi=ilp32f"),
    Variant("i686-unknown-linux-gnu -msse2 -freg-struct-return"),
    Variant("powerpc64le-unknown-linux-gnu -mabi=ieeelongdouble -mfloat128"),
    Variant("s390x-unknown-linux-gnu -march=z13"),
];

/// How many of them a quick run takes.
const PLAIN_MACHINES: usize = 11;

/// Here it stands for Windows x64: every function is `ms_abi`.
pub const HOST: Variant = Variant("x86_64-unknown-linux-gnu");

const NODE_RUNNER: &str = r#"
import { readFileSync, writeSync } from "node:fs";
const write = (at, size) => writeSync(1, new Uint8Array(instance.exports.memory.buffer, at, size));
const { instance } = await WebAssembly.instantiate(readFileSync("program"), { env: { write } });
instance.exports._start();
"#;

/// Runs a check on each machine that `EIGHTBYTE_VARIANT` chooses.
///
/// # Panics
/// After them all, if the check panicked on any.
pub fn on_each_machine(check: impl Fn(u64, Variant) + std::panic::RefUnwindSafe) {
    let filter = std::env::var("EIGHTBYTE_VARIANT").unwrap_or_default();
    let count = eightbyte_conformance::scale(PLAIN_MACHINES, MACHINES.len());
    let chosen = (0..).zip(&MACHINES[..count]).filter(|(_, variant)| {
        filter.split(',').any(|text| format!("{}$", variant.0).contains(text))
    });
    let failed: Vec<_> = chosen
        .filter(|&(number, &variant)| std::panic::catch_unwind(|| check(number, variant)).is_err())
        .map(|(_, variant)| variant.0)
        .collect();
    assert!(failed.is_empty(), "failed on {failed:#?}");
}

pub struct Machine {
    variant: Variant,
    pub scratch: Scratch,
}

impl Machine {
    pub fn new(variant: Variant) -> Self {
        let machine = Self { variant, scratch: Scratch::default() };
        machine.compile("runtime.c", include_str!("runtime.c"), "-O0");
        machine
    }

    fn clang(&self, args: &[&str]) {
        let fixed = [
            "-w",
            "-Wno-incompatible-ms-struct",
            "-ffreestanding",
            "-fno-pic",
            "-fenable-matrix",
            "-fno-crash-diagnostics",
        ];
        self.scratch.run("clang-22", &[&self.variant.clang_flags(), &fixed[..], args].concat());
    }

    /// Compiles `NAME.c`, `NAME.cpp` or `NAME.ll` to `NAME.o` with clang.
    pub fn compile(&self, file: &str, source: &str, level: &str) {
        self.scratch.write(file, source);
        let language = if file.ends_with(".c") { "-std=gnu23" } else { "-fno-exceptions" };
        self.clang(&["-c", level, language, "-fno-rtti", "-mno-outline-atomics", file]);
    }

    /// Compiles a module to `module.o` with `llc`, which knows only what the module states.
    pub fn assemble(&self, module: &str, level: &str) {
        self.scratch.write("module.ll", module);
        if level != "-O0" {
            self.scratch.run("opt-22", &[level, "-S", "module.ll", "-o", "module.ll"]);
        }
        self.scratch.run("llc-22", &[level, "-filetype=obj", "module.ll"]);
    }

    /// Links these objects with the runtime, runs the program, and gives what it prints.
    pub fn run(&self, objects: &[&str]) -> String {
        let arch = self.variant.target().arch;
        let linker = match arch {
            Arch::Wasm32 => "-Wl,--fatal-warnings,-z,stack-size=4194304",
            _ => "-fuse-ld=lld",
        };
        self.clang(
            &[&["-nostdlib", "-static", linker, "-o", "program", "runtime.o"], objects].concat(),
        );
        let emulator = match arch {
            Arch::X86_64 | Arch::Igc => return self.scratch.run("./program", &[]),
            Arch::Wasm32 => {
                self.scratch.write("run.mjs", NODE_RUNNER);
                return self.scratch.run("node", &["run.mjs"]);
            }
            Arch::X86 => "qemu-i386",
            Arch::AArch64 => "qemu-aarch64",
            Arch::Arm => "qemu-arm",
            Arch::RiscV32 => "qemu-riscv32",
            Arch::RiscV64 => "qemu-riscv64",
            Arch::LoongArch64 => "qemu-loongarch64",
            Arch::PowerPc64 => "qemu-ppc64le",
            Arch::S390x => "qemu-s390x",
        };
        self.scratch.run(emulator, &["program"])
    }
}
