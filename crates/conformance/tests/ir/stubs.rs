//! The stubs of random C prototypes call clang's code and are called by it, with every bit of
//! every member intact: in unions and bit-field records too.

use std::fmt::Write;

use eightbyte_abi::{Arch, Classifier, Convention, Passing, Signature, Types, Wire, place};
use eightbyte_conformance::batch::{Batch, read_cleanly};
use eightbyte_conformance::generate::{MASK_PRELUDE, Prototype};
use eightbyte_conformance::oracle::{Signatures, Verdict};
use eightbyte_conformance::variant::{VARIANTS, Variant};
use eightbyte_conformance::{Rng, scale};
use eightbyte_ir::{Header, declare};

use crate::machine::{HOST, Machine, on_each_machine};
use crate::support::{LEVELS, Llvm};
use crate::targets::on_variants;

const HELPERS: &str = "
void say(const char *), trace(unsigned long long);
static unsigned seed, checks;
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
      { say(where); say(\" differs at byte \"); trace(i); return; }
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
            symbol: function.ir_symbol(),
            param_names: Vec::new(),
            signature: function.signature.clone().expect("a signature"),
            target: None,
        })
        .collect();
    let header = Header { types: &unit.types, prototypes: &prototypes };
    declare(&header, &target, true, llvm).unwrap_or_else(|errors| panic!("{errors:?}")).lowered.text
}

/// A batch with no prototype that clang gets wrong, and with no arguments for an ellipsis.
pub fn batch(seed: u64, variant: Variant, count: usize) -> (Batch, Vec<String>) {
    let random =
        if variant.target().arch == Arch::X86_64 { Batch::random } else { Batch::thorough };
    judged(random(Rng::new(seed), variant, count), variant)
}

fn judged(mut batch: Batch, variant: Variant) -> (Batch, Vec<String>) {
    batch.prototypes.iter_mut().flat_map(|prototype| &mut prototype.ellipsis).for_each(Vec::clear);
    let answers = batch.ask_clang(variant);
    let verdicts = batch.judge(variant, &answers);
    let judged = std::mem::take(&mut batch.prototypes).into_iter().zip(answers).zip(verdicts);
    let (prototypes, answers): (Vec<Prototype>, _) =
        judged.filter(|(_, verdict)| *verdict == Verdict::Same).map(|(kept, _)| kept).unzip();
    (Batch { prototypes, ..batch }, answers)
}

pub fn header(batch: &Batch) -> String {
    let heads = batch.prototypes.iter().map(|prototype| prototype.head(&prototype.name) + ";\n");
    batch.generator.declarations.clone() + &heads.collect::<String>()
}

/// Whether clang's own code for both sides would lose bits, or fail to compile.
fn defeats_llvm(types: &Types, signature: &Signature, clang: &str) -> bool {
    let plan = Classifier::new(types).plan(signature).expect("clang agrees with it");
    let Ok(placement) = place(types.target(), &plan.wire_signature()) else { return true };
    let plans = [&plan.result].into_iter().chain(&plan.params);
    // Clang stores a bit-field's whole type, even past the end of its variable.
    let overruns = plans.zip([&signature.result].into_iter().chain(&signature.params)).any(|(plan, &ty)| {
        let end = |(at, wire): &(u64, Wire)| at + types.target().data_layout().store_size(wire);
        matches!(&plan.passing, Passing::CoerceAndExpand { parts, .. } if parts.iter().any(|part| end(part) > types.size(ty)))
    });
    let has = |ty| clang.contains(ty);
    overruns
        // Such lanes are not where the masks say.
        || has("x86_fp80>") || has("ppc_fp128>")
        // With an aligned value on the stack, the callee pops fewer bytes than the caller counts on.
        || ((has("fp128") || has("<")) && signature.convention != Convention::C && types.target().arch == Arch::X86)
        // At -O0 it cannot select the load.
        || (has("bfloat") && placement.stack_size > 0 && types.target().arch == Arch::AArch64)
}

fn check_stubs(machine: &Machine, (mut batch, answers): (Batch, Vec<String>), variant: Variant) {
    let unit = read_cleanly("random.h", &header(&batch), variant, &Default::default());
    let mut answers = answers.iter();
    batch.prototypes.retain(|prototype| {
        let function = unit.functions.iter().find(|function| function.name == prototype.name);
        let signature = function.and_then(|it| it.signature.as_ref().ok()).expect("a signature");
        !defeats_llvm(&unit.types, signature, answers.next().expect("an answer"))
    });
    println!("{}: {} prototypes", variant.0, batch.prototypes.len());
    let mut c = [&header(&batch), HELPERS, MASK_PRELUDE, &batch.generator.masks].concat();
    c.extend(batch.prototypes.iter().map(harness));
    let tests: String = batch.prototypes.iter().map(|p| format!("test_{}(); ", p.name)).collect();
    let _ = writeln!(c, "int main(void) {{ {tests}trace(checks); return 0; }}");
    machine.compile("harness.c", &c, "-O0");
    let module = stubs(&header(&batch), variant, None);
    for level in &LEVELS[..scale(1, 2)] {
        machine.assemble(&module, level);
        let printed = machine.run(&["harness.o", "module.o"]);
        let lost = printed.split_once(' ').map(|(name, _)| name);
        let lost = batch.prototypes.iter().find(|prototype| Some(&*prototype.name) == lost);
        let excerpt = lost.map(|prototype| batch.excerpt(prototype)).unwrap_or_default();
        let expected = format!("{:016x}\n", 2 * batch.prototypes.len());
        assert!(printed == expected, "{}, {level}:\n{printed}{excerpt}", variant.0);
    }
}

#[test]
fn stubs_carry_every_member() {
    let machine = Machine::new(HOST);
    for seed in 0..scale(1, 25) as u64 {
        check_stubs(&machine, batch(seed, HOST, scale(100, 200)), HOST);
    }
}

#[test]
fn stubs_carry_every_member_on_every_machine() {
    on_each_machine(|number, variant| {
        let machine = Machine::new(variant);
        for seed in (100 * number..).take(scale(1, 3)) {
            let (mut batch, mut answers) = batch(seed, variant, scale(30, 200));
            if variant.0 == HOST.0 {
                let attribute = "__attribute__((ms_abi)) ";
                batch.prototypes.iter_mut().for_each(|prototype| prototype.attribute = attribute);
                (batch, answers) = judged(Batch { header: header(&batch), ..batch }, variant);
            }
            check_stubs(&machine, (batch, answers), variant);
        }
    });
}

#[test]
fn stubs_call_a_function_with_no_prototype_as_clang_does() {
    let two = "struct Two { float a, b; };";
    let c = "void trace(unsigned long long), f_caller(struct Two *); struct Two f_callee(void);
        struct Two f(void) { return (struct Two){ 1, 2 }; }
        void f_body(struct Two *result) { f_caller(result); }
        int main(void) { union { struct Two two; int bits[2]; } u = { f_callee() }; trace(u.bits[1]); return 0; }";
    on_each_machine(|_, variant| {
        let machine = Machine::new(variant);
        machine.compile("other.c", &[two, c].concat(), "-O0");
        machine.assemble(&stubs(&[two, "struct Two f();"].concat(), variant, None), "-O0");
        assert_eq!(machine.run(&["other.o", "module.o"]), "0000000040000000\n", "{}", variant.0);
    });
}

#[test]
fn stubs_hand_over_a_bit_int_of_whole_bytes_as_c_stores_it() {
    let header = "typedef _BitInt(24) A; typedef unsigned _BitInt(40) B; B f(A a, B b);";
    let c = "void trace(unsigned long long), f_caller(B *, A *, B *); B f_callee(A, B);
        B f(A a, B b) { return b + a; }
        void f_body(B *result, A *a, B *b) { A less = *a - 1; f_caller(result, &less, b); *result += *b; }
        int main(void) { trace(f_callee(-2, 0x1020304050)); return 0; }";
    on_each_machine(|_, variant| {
        let machine = Machine::new(variant);
        machine.compile("other.c", &[header, c].concat(), "-O0");
        machine.assemble(&stubs(header, variant, None), "-O0");
        assert_eq!(machine.run(&["other.o", "module.o"]), "000000204060809d\n", "{}", variant.0);
    });
}

#[test]
fn declarations_are_clangs_on_every_variant() {
    on_variants(|number, variant| {
        let (batch, answers) = batch(100 + number as u64, variant, scale(15, 300));
        let module = stubs(&header(&batch), variant, None);
        Llvm(22).verify(&module);
        let ours = Signatures::read(&module);
        for (prototype, clang) in batch.prototypes.iter().zip(&answers) {
            let (clang, symbol) = clang.split_once(" @").unwrap_or((clang, &prototype.name));
            for name in [symbol.trim_start_matches("\\01"), &format!("{}_callee", prototype.name)] {
                let ours = ours.function(name);
                assert_eq!(ours.as_deref(), Some(clang), "{}", batch.excerpt(prototype));
            }
        }
        format!("{} prototypes", answers.len())
    });
}

#[test]
fn llvm_14_accepts_stubs_with_typed_pointers() {
    Llvm(14).verify(&stubs(
        &header(&batch(200, VARIANTS[0], scale(100, 2000)).0),
        VARIANTS[0],
        Some(14),
    ));
}
