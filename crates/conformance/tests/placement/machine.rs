//! Runs compiled functions between the stubs, and holds each byte against the report.

use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::Variant;
use eightbyte_report::{Answer, Piece, Place, Value};

pub const VALUES: usize = 24;
pub const VALUE_SIZE: usize = 512;
const STATE: usize = 640 + 4096;
const TRIAL: usize = 3 * STATE + 3 * VALUES * VALUE_SIZE;

/// Whether the buffers have room for a function. A vector of `long double` never has: clang's
/// variables for it can be smaller than its `sizeof`.
pub fn fits(answer: &Answer) -> bool {
    answer.params.len() < VALUES
        && answer.stack_size <= 4096
        && answer
            .values()
            .all(|(_, value)| value.size <= VALUE_SIZE as u64 && !value.wire.contains("x86_fp80>"))
}

/// Whether this processor has the variant's registers.
pub fn can_run(variant: Variant) -> bool {
    match variant.target().vector_register_size() {
        64 => is_x86_feature_detected!("avx512f"),
        32 => is_x86_feature_detected!("avx2"),
        _ => true,
    }
}

/// The registers and the stack at one moment: the driver's `struct state`.
#[derive(Clone, Copy)]
struct State<'a>(&'a [u8]);

impl<'a> State<'a> {
    fn register(self, name: &str) -> &'a [u8] {
        let integer =
            ["rdi", "rsi", "rdx", "rcx", "r8", "r9", "rax"].iter().position(|&known| known == name);
        let number = || usize::from(name.as_bytes()[name.len() - 1] - b'0');
        match (integer, &name[..2]) {
            (Some(index), _) => &self.0[index * 8..][..8],
            (_, "st") => &self.0[576 + 32 * number()..][..32],
            (_, "xm") => &self.0[64 + 64 * number()..][..16],
            (_, "ym") => &self.0[64 + 64 * number()..][..32],
            (_, "zm") => &self.0[64 + 64 * number()..][..64],
            _ => panic!("no register {name}"),
        }
    }

    fn at(self, piece: &Piece) -> &'a [u8] {
        match piece.place() {
            // The stub also stores an x87 register as a double and as a float.
            Place::Register(name) if name.starts_with("st") && piece.size < 10 => {
                &self.register(&name)[if piece.size == 8 { 16 } else { 24 }..]
            }
            Place::Register(name) => self.register(&name),
            Place::Stack(offset) => &self.0[640 + offset as usize..],
        }
    }

    /// Whether every bit of `mask` is where the report says, and extended as it says.
    fn carries(
        self,
        value: &Value,
        bytes: &[u8],
        mask: &[u8],
        extended: bool,
    ) -> Result<(), String> {
        for (offset, &mask) in mask.iter().enumerate().filter(|(_, mask)| **mask != 0) {
            let piece = value
                .pieces
                .iter()
                .find(|piece| (piece.offset..piece.offset + piece.size).contains(&(offset as u64)));
            let piece = piece.ok_or_else(|| format!("byte {offset} is in no piece"))?;
            if (self.at(piece)[offset - piece.offset as usize] ^ bytes[offset]) & mask != 0 {
                return Err(format!("byte {offset} is not in {}", piece.place()));
            }
        }
        if let Some(extension) = value.extension.filter(|_| extended) {
            let word = |bytes: &[u8]| {
                u64::from(u32::from_le_bytes(bytes[..4].try_into().expect("four bytes")))
            };
            let negative = extension.signed && word(bytes) > word(mask) / 2;
            let expected = if negative { word(bytes) | !word(mask) } else { word(bytes) };
            if (word(self.at(&value.pieces[0])) ^ expected) & ((1 << extension.bits) - 1) != 0 {
                return Err(format!("it is not {extension}"));
            }
        }
        Ok(())
    }
}

/// `subject.s` in `scratch` has, for each function `f`: `f`, which copies its first `fixed`
/// arguments to `seen` and returns `given[0]`; `call_f`, which calls `spy` with `given`; and
/// `masks_f`. Returns what is wrong with each answer.
pub fn run(
    scratch: &Scratch,
    variant: Variant,
    functions: &[(&Answer, usize)],
) -> Vec<Result<(), String>> {
    let has_sret =
        |answer: &Answer| u8::from(answer.result.pointer == Some(Place::Register("rdi".into())));
    let trials: Vec<_> = functions
        .iter()
        .map(|(answer, _)| format!("TRIAL({}, {})\n", answer.name, has_sret(answer)))
        .collect();
    scratch.write("trials.h", trials.concat());
    scratch.write("driver.c", include_str!("driver.c"));
    scratch.write("stubs.S", include_str!("stubs.S"));
    let [vector, instruction] = match variant.target().vector_register_size() {
        64 => ["-DV=zmm", "-DMOVE=vmovups"],
        32 => ["-DV=ymm", "-DMOVE=vmovups"],
        _ => ["-DV=xmm", "-DMOVE=movups"],
    };
    scratch.run("clang-22", &["-c", "subject.s"]);
    scratch.run(
        "gcc",
        &[
            "-no-pie",
            "-O1",
            vector,
            instruction,
            "driver.c",
            "stubs.S",
            "subject.o",
            "-latomic",
            "-o",
            "trials",
        ],
    );
    scratch.run("./trials", &[]);
    let output = std::fs::read(scratch.path().join("trials.bin")).expect("the driver's output");
    assert_eq!(output.len(), functions.len() * TRIAL);
    functions
        .iter()
        .zip(output.chunks(TRIAL))
        .map(|(&(answer, fixed), trial)| check(answer, fixed, trial))
        .collect()
}

fn check(answer: &Answer, fixed: usize, trial: &[u8]) -> Result<(), String> {
    let [going_in, coming_out, spied] =
        [0, 1, 2].map(|index| State(&trial[index * STATE..][..STATE]));
    let buffers = |value: usize| {
        [0, 1, 2]
            .map(|which| &trial[3 * STATE + (which * VALUES + value) * VALUE_SIZE..][..VALUE_SIZE])
    };
    for (index, (which, value)) in answer.values().enumerate() {
        let [given, seen, mask] = buffers(index);
        let blame = |side: &str, result: Result<(), String>| {
            result.map_err(|fault| format!("{which:?}, {side}: {fault}; {value:?}"))
        };
        blame("members", covers(value, mask))?;
        if index > 0 {
            blame("caller", spied.carries(value, given, mask, true))?;
            if index <= fixed {
                blame("callee", going_in.carries(value, seen, mask, false))?;
            }
        } else if value.pointer.is_none() {
            blame("callee", coming_out.carries(value, given, mask, true))?;
        } else if (0..VALUE_SIZE).any(|at| (given[at] ^ seen[at]) & mask[at] != 0) {
            return Err("the result was not written through the pointer".to_owned());
        } else if coming_out.register("rax")[..4] != going_in.register("rdi")[..4] {
            return Err("the result's address did not come back in rax".to_owned());
        }
    }
    let count = format!("sets al to {}", spied.register("rax")[0]);
    let count_so_far = format!("in use: {} before", spied.register("rax")[0]);
    if answer.variadic
        && !answer.notes.iter().any(|note| note.contains(&count) || note.contains(&count_so_far))
    {
        return Err(format!("the caller {count}, but the notes are {:?}", answer.notes));
    }
    Ok(())
}

/// Whether the picture's members hold every bit that the compiler says is data.
fn covers(value: &Value, mask: &[u8]) -> Result<(), String> {
    let is_drawn = |bit: &u64| {
        value
            .members
            .iter()
            .any(|member| (member.offset_bits..member.offset_bits + member.size_bits).contains(bit))
    };
    let stray = (0..VALUE_SIZE as u64 * 8)
        .filter(|bit| mask[*bit as usize / 8] >> (bit % 8) & 1 == 1)
        .find(|bit| !is_drawn(bit));
    stray.map_or(Ok(()), |bit| Err(format!("bit {bit} is in no member")))
}
