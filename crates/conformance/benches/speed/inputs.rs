//! Inputs of a chosen size.

use std::fmt::Write;

use eightbyte_abi::Target;
use eightbyte_conformance::Rng;
use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::generate::Generator;
use eightbyte_conformance::tools::Scratch;

/// Random prototypes, with a type of their own for every `per_type` of them.
pub fn prototypes(count: usize, per_type: usize) -> String {
    let generator = Generator::new(Rng::new(10), &Target::default(), count.div_ceil(per_type));
    Batch::new(generator, count).header
}

/// Plain C, which gcc and every target accept: each function has structs of its own.
pub fn plain_prototypes(count: usize) -> String {
    const SCALARS: [&str; 8] =
        ["char", "short", "int", "long", "float", "double", "void *", "unsigned char"];
    let (mut rng, mut text) = (Rng::new(11), String::new());
    for number in 0..count {
        let mut values = Vec::new();
        for index in 0..rng.between(2, 9) {
            if rng.percent(35) {
                values.push(rng.pick(&SCALARS).to_owned());
                continue;
            }
            let name =
                format!("{} s{number}_{index}", if rng.percent(15) { "union" } else { "struct" });
            let mut members = String::new();
            for member in 0..rng.between(1, 7) {
                let length = if rng.percent(15) {
                    format!("[{}]", rng.between(1, 4))
                } else {
                    String::new()
                };
                let _ = write!(members, "{} member{member}{length}; ", rng.pick(&SCALARS));
            }
            let _ = writeln!(text, "{name} {{ {members}}};");
            values.push(name);
        }
        let params: Vec<_> =
            values.iter().enumerate().skip(1).map(|(at, ty)| format!("{ty} p{at}")).collect();
        let _ = writeln!(text, "{} f{number}({});", values[0], params.join(", "));
    }
    text
}

/// Naive IR in which every function and call has to be rewritten. Its functions start with `prefix`.
pub fn naive_module(bytes: usize, prefix: &str) -> String {
    let mut text = format!(
        "target triple = \"x86_64-unknown-linux-gnu\"\n%pair = type {{ double, i32 }}\n\
         %big = type {{ i64, i64, i64 }}\ndeclare %big @{prefix}0(%pair, %big)\n"
    );
    let sums: Vec<_> =
        (0..12).map(|at| format!("  %sum{} = add nsw i64 %sum{at}, {at}\n", at + 1)).collect();
    let (sums, mut index) = (sums.concat(), 0);
    while text.len() < bytes {
        index += 1;
        let _ = write!(
            text,
            "define %big @{prefix}{index}(%pair %p, %big %b) {{\n  %r = call %big @{prefix}{}(%pair %p, %big %b)\n  \
             %sum0 = extractvalue %big %r, 0\n{sums}  %out = insertvalue %big %r, i64 %sum12, 1\n  ret %big %out\n}}\n",
            index - 1
        );
    }
    text
}

/// Clang's IR, with debug information, for these single-file libraries of the stb collection.
pub fn compiled(scratch: &Scratch, libraries: &[&str]) -> String {
    let include = |name: &&str| {
        format!("#define STB_{}_IMPLEMENTATION\n#include <stb/stb_{name}.h>\n", name.to_uppercase())
    };
    scratch.write("stb.c", libraries.iter().map(include).collect::<Vec<_>>().concat());
    scratch.run("clang-22", &["-w", "-O2", "-g", "-S", "-emit-llvm", "-o", "-", "stb.c"])
}
