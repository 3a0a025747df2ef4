//! The stubs of random C prototypes call clang's code and are called by it, with every bit of
//! every member intact: in unions and bit-field records too.

use std::fmt::Write;

use eightbyte_conformance::batch::Batch;
use eightbyte_conformance::generate::{MASK_PRELUDE, Prototype};
use eightbyte_conformance::oracle::{Signatures, Verdict};
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::{VARIANTS, Variant};
use eightbyte_conformance::{Rng, scale};
use eightbyte_ir::{Header, declare};

use crate::support::{LEVELS, Llvm};

const HELPERS: &str = "
int printf(const char *, ...);
static unsigned seed, checks;
// LLVM moves a `bfloat` by way of `float`, and the runtime of gcc 12 lacks the way back.
float __truncsfbf2(float f) {
  union { float f; unsigned u; } bits = { f }; bits.u >>= 16; return bits.f;
}
typedef void Mask(unsigned char *);
// With one bit of each byte clear, no float is a NaN that a conversion could quieten.
static void fill(void *value, unsigned long size, Mask *mask) {
  unsigned char bits[size + 1]; __builtin_memset(bits, 0, size); mask(bits);
  for (unsigned long i = 0; i < size; i++)
    ((unsigned char *)value)[i] = (seed = seed * 1103515245 + 12345) >> 16 & bits[i] & 0xBF;
}
static void same(const char *where, const void *a, const void *b, unsigned long size, Mask *mask) {
  unsigned char bits[size + 1]; __builtin_memset(bits, 0, size); mask(bits);
  for (unsigned long i = 0; i < size; i++)
    if ((((unsigned char *)a)[i] ^ ((unsigned char *)b)[i]) & bits[i])
      { printf(\"%s: byte %lu differs\\n\", where, i); return; }
}
";

/// C that defines the function and its `_body`, and calls both stubs.
fn harness(prototype: &Prototype) -> String {
    let name = &prototype.name;
    let params = prototype.params.iter().enumerate().map(|(at, ty)| (format!("p{at}"), *ty));
    let values: Vec<_> =
        prototype.result.map(|ty| ("r".to_owned(), ty)).into_iter().chain(params).collect();
    let each = |skips_result: bool, template: &str, separator: &str| {
        let chosen = values.iter().filter(|(value, _)| !skips_result || value != "r");
        let fill = |(value, ty): &(String, _)| {
            template.replace('#', value).replace('$', &format!("{ty}")).replace('@', name)
        };
        chosen.map(fill).collect::<Vec<_>>().join(separator)
    };
    let result = |template: &str| {
        prototype
            .result
            .map_or(String::new(), |ty| template.replace('$', &ty.to_string()).replace('@', name))
    };
    let check = "same(\"@ #\", ADDRESS, &@_#, sizeof($), mask_$);";
    let check_result = result("same(\"@ result\", &r, &@_r, sizeof($), mask_$);");
    let pointers = each(false, "$ *#", ", ");
    [
        each(false, "static $ @_#;", " "),
        format!(
            "{} {{ checks++; {} {} }}",
            prototype.head(name),
            each(true, &check.replace("ADDRESS", "&#"), " "),
            result("return @_r;")
        ),
        format!(
            "void {name}_body({pointers}) {{ checks++; {} {} }}",
            each(true, &check.replace("ADDRESS", "#"), " "),
            result("__builtin_memcpy(r, &@_r, sizeof($));")
        ),
        format!("void {name}_caller({pointers}); {};", prototype.head(&format!("{name}_callee"))),
        format!(
            "static void test_{name}(void) {{ {}",
            each(false, "fill(&@_#, sizeof($), mask_$);", " ")
        ),
        format!(
            "  {{ {} {name}_caller({}); {check_result} }}",
            result("static $ r;"),
            each(false, "&@_#", ", ").replace(&format!("&{name}_r"), "&r")
        ),
        format!(
            "  {{ {} {name}_callee({}); {check_result} }}\n}}\n",
            result("$ r ="),
            each(true, "@_#", ", ")
        ),
    ]
    .join("\n")
}

fn stubs(source: &str, variant: Variant, llvm: Option<u32>) -> String {
    let target = variant.target();
    let unit =
        eightbyte_c::read("random.h", source, &target, &Default::default(), &eightbyte_c::NoFiles);
    let prototypes: Vec<_> = (unit.functions.iter())
        .filter(|function| function.name.starts_with('f'))
        .map(|function| eightbyte_ir::Prototype {
            symbol: function.name.clone(),
            param_names: Vec::new(),
            signature: function.signature.clone().expect("a signature"),
            target: None,
        })
        .collect();
    let header = Header { types: &unit.types, prototypes: &prototypes };
    declare(&header, &target, true, llvm).unwrap_or_else(|errors| panic!("{errors:?}")).lowered.text
}

/// A batch with no prototype that clang gets wrong, and with no arguments for an ellipsis.
fn batch(seed: u64, variant: Variant, count: usize) -> (Batch, Vec<String>) {
    let mut batch = Batch::random(Rng::new(seed), variant, count);
    batch.prototypes.iter_mut().flat_map(|prototype| &mut prototype.ellipsis).for_each(Vec::clear);
    let answers = batch.ask_clang(variant);
    let verdicts = batch.judge(variant, &answers);
    let judged = std::mem::take(&mut batch.prototypes).into_iter().zip(answers).zip(verdicts);
    let (prototypes, answers): (Vec<Prototype>, _) =
        judged.filter(|(_, verdict)| *verdict == Verdict::Same).map(|(kept, _)| kept).unzip();
    (Batch { prototypes, ..batch }, answers)
}

fn header(batch: &Batch) -> String {
    let heads = batch.prototypes.iter().map(|prototype| prototype.head(&prototype.name) + ";\n");
    batch.generator.declarations.clone() + &heads.collect::<String>()
}

#[test]
fn stubs_carry_every_member() {
    for seed in 0..scale(1, 25) as u64 {
        let (mut batch, answers) = batch(seed, VARIANTS[0], 200);
        // LLVM packs such lanes ten bytes apart, so they are not where the masks say.
        let mut answers = answers.iter();
        batch
            .prototypes
            .retain(|_| answers.next().is_some_and(|clang| !clang.contains("x86_fp80>")));
        let mut c = [&batch.header, HELPERS, MASK_PRELUDE, &batch.generator.masks].concat();
        c.extend(batch.prototypes.iter().map(harness));
        let tests: String =
            batch.prototypes.iter().map(|p| format!("test_{}(); ", p.name)).collect();
        let _ = writeln!(c, "int main(void) {{ {tests}printf(\"%u\", checks); }}");
        let scratch = Scratch::default();
        scratch.write("harness.c", c);
        scratch.run("clang-22", &["-c", "-w", "-fenable-matrix", "harness.c"]);
        let module = stubs(&header(&batch), VARIANTS[0], None);
        for level in LEVELS {
            let printed = Llvm(22).run(&scratch, &module, level, &["harness.o", "-latomic"]);
            assert_eq!(printed, (2 * batch.prototypes.len()).to_string(), "seed {seed}, {level}");
        }
    }
}

#[test]
fn declarations_are_clangs_on_every_variant() {
    for (seed, variant) in (100..).zip(VARIANTS) {
        let (batch, answers) = batch(seed, variant, scale(40, 1000));
        let module = stubs(&header(&batch), variant, None);
        Llvm(22).verify(&module);
        let ours = Signatures::read(&module);
        for (prototype, clang) in batch.prototypes.iter().zip(answers) {
            for name in [prototype.name.clone(), format!("{}_callee", prototype.name)] {
                assert_eq!(
                    ours.function(&name).as_ref(),
                    Some(&clang),
                    "{}: {}",
                    variant.0,
                    batch.excerpt(prototype)
                );
            }
        }
    }
}

#[test]
fn llvm_14_accepts_stubs_with_typed_pointers() {
    Llvm(14).verify(&stubs(
        &header(&batch(200, VARIANTS[0], scale(100, 2000)).0),
        VARIANTS[0],
        Some(14),
    ));
}
