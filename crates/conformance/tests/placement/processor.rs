//! What differs between processors: four stubs for the driver, and the registers that they save.
//!
//! `dump` lowers the stack pointer by [`FRAME`] from where it was at the call instruction, stores
//! the registers there, and hands that address to `dumped`.

use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::ops::Range;

use eightbyte_abi::{Arch, Target};

pub const FRAME: usize = 2048;

#[derive(Default)]
pub struct Processor {
    /// The program that runs its code; none for this machine's own.
    pub emulator: Option<&'static str>,
    /// The architecture in the driver's triple.
    pub name: &'static str,
    /// The numbers of Linux's `write` and `exit`.
    pub system_calls: [u32; 2],
    /// The stubs, with `SAVE` for the stores.
    text: &'static str,
    stores: String,
    end: usize,
    /// Each register's bytes in the frame. `f1/4` is `f1` read as a float of 4 bytes.
    pub registers: HashMap<String, Range<usize>>,
}

impl Processor {
    pub fn of(target: &Target) -> Self {
        match target.arch {
            Arch::X86_64 => x86_64(target.vector_register_size() as usize),
            Arch::X86 => x86(target.vector_register_size() as usize),
            Arch::AArch64 => aarch64(),
            Arch::Arm => arm(),
            Arch::PowerPc64 => power(),
            Arch::RiscV32 => riscv("riscv32", "qemu-riscv32", "sw", 4),
            Arch::RiscV64 => riscv("riscv64", "qemu-riscv64", "sd", 8),
            Arch::LoongArch64 => loongarch(),
            Arch::S390x => s390x(),
            Arch::Wasm32 => wasm(),
            Arch::Igc => panic!("no registers are modelled for IGC"),
        }
    }

    pub fn stubs(&self) -> String {
        let text = self.text.replace("SAVE", &self.stores).replace("FRAME", &FRAME.to_string());
        format!(".text\n.globl launch, through, dump, system_call\n{text}\n")
    }

    /// Saves registers of `size` bytes. In `name` and `store`, `?` is each of `members`; in
    /// `store`, `@` is its offset in the frame.
    fn save(
        mut self,
        name: &str,
        members: impl IntoIterator<Item = impl Display>,
        size: usize,
        store: &str,
    ) -> Self {
        for member in members {
            let (member, at) = (member.to_string(), self.end.next_multiple_of(size));
            let store = store.replace('?', &member).replace('@', &at.to_string());
            let _ = writeln!(self.stores, "{store}");
            self.registers.insert(name.replace('?', &member), at..at + size);
            self.end = at + size;
        }
        assert!(self.end <= FRAME);
        self
    }

    /// Saves x86's vector and x87 registers, relative to `sp`.
    fn save_x86(mut self, vector_size: usize, sp: &str) -> Self {
        for (name, size) in [("xmm?", 16), ("ymm?", 32), ("zmm?", 64)] {
            let store = if size == 16 { "movups" } else { "vmovups" };
            if size <= vector_size.max(16) {
                self = self.save(name, 0..8, size, &format!("{store} %{name}, @({sp})"));
            }
        }
        // The last store pops, so that the next register comes to the top.
        for number in 0..2 {
            self = self
                .save("st?/4", [number], 4, &format!("fsts @({sp})"))
                .save("st?/8", [number], 8, &format!("fstl @({sp})"))
                .save("st?", [number], 16, &format!("fstpt @({sp})"));
        }
        self
    }
}

fn processor(
    name: &'static str,
    emulator: Option<&'static str>,
    system_calls: [u32; 2],
    text: &'static str,
) -> Processor {
    Processor { name, emulator, system_calls, text, ..Processor::default() }
}

fn x86_64(vector_size: usize) -> Processor {
    let text = "
system_call: mov %rcx, %rax; syscall; ret
launch: lea -8(%rdi), %rsp
through: pop %r11; call *callee(%rip); push %r11
dump: sub $FRAME-8, %rsp
SAVE
  fninit; mov %rsp, %rdi; call dumped";
    let integers = ["rdi", "rsi", "rdx", "rcx", "r8", "r9", "r10", "rax"];
    processor("x86_64", None, [1, 60], text)
        .save("?", integers, 8, "mov %?, @(%rsp)")
        .save("?", ["al"], 1, "mov %?, @(%rsp)")
        .save_x86(vector_size, "%rsp")
}

fn x86(vector_size: usize) -> Processor {
    let text = "
system_call: push %ebx; mov 8(%esp), %ebx; mov 12(%esp), %ecx; mov 16(%esp), %edx
  mov 20(%esp), %eax; int $0x80; pop %ebx; ret
launch: mov 4(%esp), %esp; push %eax
through: add $4, %esp; call *callee; push %eax
dump: sub $FRAME-4, %esp
SAVE
  fninit; mov %esp, %eax; and $-16, %esp; sub $12, %esp; push %eax; call dumped";
    processor("i686", Some("qemu-i386"), [4, 1], text)
        .save("?", ["eax", "edx", "ecx"], 4, "mov %?, @(%esp)")
        .save_x86(vector_size, "%esp")
}

fn aarch64() -> Processor {
    let text = "
system_call: mov x8, x3; svc 0; ret
launch: mov sp, x0
through: adrp x16, callee; ldr x16, [x16, :lo12:callee]; blr x16
dump: sub sp, sp, FRAME
SAVE
  mov x0, sp; bl dumped";
    processor("aarch64", Some("qemu-aarch64"), [64, 93], text)
        .save("x?", (0..9).chain([15]), 8, "str x?, [sp, @]")
        .save("v?", 0..8, 16, "str q?, [sp, @]")
}

fn arm() -> Processor {
    let text = "
.fpu vfpv3
.type launch, %function; .type through, %function; .type dump, %function
.type system_call, %function
system_call: push {r7}; mov r7, r3; svc 0; pop {r7}; bx lr
launch: mov sp, r0
through: ldr ip, =callee; ldr ip, [ip]; blx ip
dump: sub sp, sp, FRAME
SAVE
  mov r0, sp; bl dumped";
    let mut arm = processor("armv7", Some("qemu-arm"), [4, 1], text)
        .save("r?", (0..4).chain([12]), 4, "str r?, [sp, @]")
        .save("s?", 0..16, 4, "vstr s?, [sp, @]");
    let first = arm.registers["s0"].start;
    for (letter, size) in [('d', 8), ('q', 16)] {
        let view = |n: usize| (format!("{letter}{n}"), first + n * size..first + (n + 1) * size);
        arm.registers.extend((0..64 / size).map(view));
    }
    arm
}

fn power() -> Processor {
    let text = "
.abiversion 2
system_call: mr 0, 6; sc; blr
launch: mr 1, 3
through: lis 12, callee@ha; ld 12, callee@l(12); mtctr 12; bctrl
dump: addi 1, 1, -FRAME
SAVE
  mr 3, 1; addi 1, 1, -128; lis 12, dumped@ha; addi 12, 12, dumped@l; mtctr 12; bctrl";
    processor("powerpc64le", Some("qemu-ppc64le"), [4, 1], text)
        .save("r?", 3..12, 8, "std ?, @(1)")
        .save("f?", 1..14, 8, "stfd ?, @(1)")
        .save("f?/4", 1..14, 4, "stfs ?, @(1)")
        .save("v?", 2..14, 16, "li 12, @; stvx ?, 1, 12")
}

fn riscv(name: &'static str, emulator: &'static str, store: &str, size: usize) -> Processor {
    // `lw` loads the whole of `callee`, since addresses are small. Under the embedded ABIs, qemu
    // finds a system call's number in t0.
    let text = "
.option arch, ISA
system_call: mv a7, a3; mv t0, a3; ecall; ret
launch: mv sp, a0
through: lw t1, callee; jalr t1
dump: addi sp, sp, -FRAME
SAVE
  mv a0, sp; call dumped";
    // Whichever registers the variant has, the stubs have all.
    let text = text.replace("ISA", &format!("rv{}g", size * 8)).leak();
    processor(name, Some(emulator), [64, 93], text)
        .save("a?", 0..8, size, &format!("{store} a?, @(sp)"))
        .save("fa?", 0..8, 8, "fsd fa?, @(sp)")
}

fn loongarch() -> Processor {
    let text = "
system_call: move $a7, $a3; syscall 0; ret
launch: move $sp, $a0
through: la.abs $t8, callee; ld.d $t8, $t8, 0; jirl $ra, $t8, 0
dump: addi.d $sp, $sp, -FRAME
SAVE
  move $a0, $sp; bl dumped";
    processor("loongarch64", Some("qemu-loongarch64"), [64, 93], text)
        .save("a?", 0..8, 8, "st.d $a?, $sp, @")
        .save("fa?", 0..8, 8, "fst.d $fa?, $sp, @")
}

fn s390x() -> Processor {
    let text = "
.machine z13
system_call: lgr %r1, %r5; svc 0; br %r14
launch: lgr %r15, %r2
through: lgrl %r1, callee; basr %r14, %r1
dump: aghi %r15, -FRAME
SAVE
  lgr %r2, %r15; aghi %r15, -160; brasl %r14, dumped";
    processor("s390x", Some("qemu-s390x"), [4, 1], text)
        .save("r?", 2..7, 8, "stg %r?, @(%r15)")
        .save("f?", [0, 2, 4, 6], 8, "std %f?, @(%r15)")
        .save("v?", 24..32, 16, "vst %v?, @(%r15)")
}

/// Its stubs depend on each function's type, and come from [`crate::wasm`].
fn wasm() -> Processor {
    let mut wasm =
        processor("wasm32", Some("node"), [0, 1], "").save("param?", 0..FRAME / 16, 16, "");
    wasm.registers.insert("result0".to_owned(), 0..16);
    wasm
}
