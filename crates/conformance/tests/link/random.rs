//! Random modules that share a few names, so that every pair of linkages and types meets.

use std::fmt::Write;

use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::{Rng, scale};

use crate::judge::{assert_same, assert_same_entities, entities, ours, theirs, verified};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const LINKAGES: [&str; 13] = [
    "",
    "external",
    "external",
    "extern_weak",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "common",
    "internal",
    "private",
];

fn global(rng: &mut Rng, name: &str, number: usize) -> String {
    let linkage = rng.pick(&LINKAGES);
    let is_local = matches!(linkage, "internal" | "private");
    let visibility = if is_local { "" } else { rng.pick(&["", "", "hidden", "protected"]) };
    let address = rng.pick(&["", "unnamed_addr", "local_unnamed_addr"]);
    let (other, form) = (rng.pick(&NAMES), rng.pick(&["global", "constant"]));
    let comdat = match linkage {
        // LLVM makes a private member of a dropped comdat external, where it meets its namesakes.
        "available_externally" | "private" => String::new(),
        _ if rng.percent(30) => format!("comdat(${})", rng.pick(&["a", "b"])),
        _ => String::new(),
    };
    let start = format!("@{name} = {linkage} {visibility} {address}");
    match (linkage, name < "e") {
        ("common", _) => {
            let (length, align) = (rng.between(1, 3), 1 << rng.below(4));
            format!("{start} global [{length} x i16] zeroinitializer, align {align}")
        }
        ("external" | "extern_weak", true) => format!("{start} {form} i{}", 8 * number),
        ("external" | "extern_weak", false) => {
            format!("declare {linkage} {visibility} void @{name}(i{number}) {address}")
        }
        (_, true) => {
            let comma = if comdat.is_empty() { "" } else { "," };
            format!("{start} {form} {{ i8, ptr }} {{ i8 {number}, ptr @{other} }}{comma} {comdat}")
        }
        (_, false) => format!(
            "define {linkage} {visibility} ptr @{name}(i{number}) {address} {comdat} {{\n  ret ptr @{other}\n}}"
        ),
    }
}

fn module_of_symbols(rng: &mut Rng, number: usize) -> String {
    let mut text = "$a = comdat any\n$b = comdat any\n".to_owned();
    for name in NAMES {
        writeln!(text, "{}", global(rng, name, number)).expect("a string takes it");
    }
    let [one, other, key] = [(); 3].map(|()| rng.pick(&NAMES));
    let entry = "{ i32, ptr, ptr }";
    text + &format!(
        "@use{number} = global [2 x ptr] [ptr @{one}, ptr @{other}]\n\
         @llvm.global_ctors = appending global [1 x {entry}] \
         [{entry} {{ i32 {number}, ptr @f, ptr @{key} }}]\n"
    )
}

#[test]
fn symbols_resolve_as_in_llvm_22() {
    let mut rng = Rng::new(1);
    let (cases, mut compared) = (scale(60, 3000), 0);
    for _ in 0..cases {
        let scratch = Scratch::default();
        let modules: Vec<_> =
            (1..=rng.between(2, 4)).map(|n| module_of_symbols(&mut rng, n)).collect();
        match (ours(&modules), theirs(22, &scratch, &modules)) {
            (Ok(ours), Ok(theirs)) => {
                assert_same(22, &scratch, &ours, &theirs);
                compared += 1;
            }
            (Err(error), Ok(_)) => assert!(error.contains("whose comdat is kept"), "{error}"),
            (Ok(_), Err(error)) => panic!("{error}"),
            (Err(_), Err(_)) => {}
        }
    }
    eprintln!("{compared} of {cases} linked");
    assert!(compared > cases / 2);
}

/// `by_value` is how many of the named types it may hold other than through a pointer.
fn ty(rng: &mut Rng, by_value: usize) -> String {
    let (named, held) = (rng.pick(&NAMES), NAMES[rng.below(by_value.max(1))]);
    match rng.below(if by_value == 0 { 4 } else { 6 }) {
        0 => "i32".to_owned(),
        1 | 2 => format!("%{named}*"),
        3 => format!("void (%{named}*)*"),
        4 => format!("%{held}"),
        _ => format!("[2 x %{held}]"),
    }
}

struct Program {
    shared_seed: u64,
    modules: usize,
    /// The chance that a type which may be opaque is.
    opaque: usize,
}

/// Modules draw most types from one stream, so that many are equal and some nearly so.
fn module_of_types(rng: &mut Rng, program: &Program, number: usize) -> String {
    let &Program { shared_seed, modules, opaque } = program;
    let mut lines = Vec::new();
    for (index, name) in NAMES.iter().enumerate() {
        let seed = if rng.percent(85) { shared_seed } else { rng.below(1 << 30) as u64 };
        let own = &mut Rng::fixed(seed * 8 + index as u64);
        let fields: Vec<_> = (0..own.between(1, 2)).map(|_| ty(own, index.min(4))).collect();
        let is_opaque = index >= 4 && rng.percent(opaque);
        let body =
            if is_opaque { "opaque".to_owned() } else { format!("{{ {} }}", fields.join(", ")) };
        lines.push(format!("%{name} = type {body}"));
        let value = NAMES[if rng.percent(80) { index % 4 } else { rng.below(4) }];
        let params = [format!("%{value}* byval(%{value})"), format!("%{name}*")];
        let head = format!("void @{name}({})", params.join(", "));
        let is_defined = index % modules == number;
        lines.push(if is_defined {
            format!("define {head} {{ ret void }}")
        } else {
            format!("declare {head}")
        });
        let call = format!("call void @{name}({} %p, {} null)", params[0], params[1]);
        lines.push(format!("define void @{name}{number}({} %p) {{ {call} ret void }}", params[0]));
    }
    // LLVM 14 needs the body of a `byval` type before the attribute.
    lines.sort_by_key(|line| !line.starts_with('%'));
    lines.join("\n")
}

#[test]
fn typed_pointer_signatures_come_out_as_in_llvm_14() {
    let mut rng = Rng::new(2);
    for _ in 0..scale(40, 2000) {
        let scratch = Scratch::default();
        let program = Program {
            shared_seed: rng.below(1 << 30) as u64,
            modules: rng.between(2, 3),
            opaque: rng.pick(&[0, 0, 50]),
        };
        let modules: Vec<_> =
            (0..program.modules).map(|n| module_of_types(&mut rng, &program, n)).collect();
        // Where the modules give an opaque type several bodies, either linker may pick any.
        let end = if program.opaque == 0 { '{' } else { '(' };
        let theirs = theirs(14, &scratch, &modules).expect("nothing clashes");
        let ours = verified(14, &scratch, &ours(&modules).expect("nothing clashes"));
        let heads = |module: &str| {
            let head = |entity: &String| entity.split(end).next().unwrap_or_default().to_owned();
            entities(module).iter().map(head).collect()
        };
        assert_same_entities(heads(&ours), heads(&theirs));
    }
}
