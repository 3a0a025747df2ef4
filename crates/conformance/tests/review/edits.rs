//! Random edits to random headers, with clang as the judge of what changed.
//!
//! A function's fingerprint covers clang's signature for it and clang's layout of everything that
//! it leads to. If that changes, `diff` must call the function breaking. If the edit was a rename,
//! a typedef or a reordering, it must call nothing breaking.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use eightbyte_conformance::oracle::Signatures;
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::{Rng, scale};
use eightbyte_engine::diff::diff;
use eightbyte_engine::render;
use eightbyte_report::diff::{Diff, DiffRequest, Verdict};
use eightbyte_report::{Language, Request};

use crate::header::*;

/// Each with the attribute of another convention that it has.
const TARGETS: [(&str, &str); 10] = [
    ("x86_64-unknown-linux-gnu", "__attribute__((ms_abi))"),
    ("aarch64-unknown-linux-gnu", ""),
    ("x86_64-pc-windows-msvc", "__attribute__((sysv_abi))"),
    ("i686-unknown-linux-gnu", "__attribute__((stdcall))"),
    ("arm64-apple-macosx", ""),
    ("riscv64-unknown-linux-gnu", ""),
    ("armv7-unknown-linux-gnueabihf", "__attribute__((pcs(\"aapcs\")))"),
    ("wasm32-unknown-unknown", ""),
    ("s390x-unknown-linux-gnu", ""),
    ("powerpc64le-unknown-linux-gnu", ""),
];
/// No type lies further from a function than this.
const DEPTH: usize = 7;

fn harmless_edit(rng: &mut Rng, header: &mut Header) {
    let (record, function) = (rng.below(header.records.len()), rng.below(header.functions.len()));
    let slots = match rng.below(3) {
        0 => &mut header.records[record].members,
        1 => &mut header.functions[function].params,
        _ => &mut header.callbacks[function % 2].params,
    };
    let at = rng.below(slots.len());
    match rng.below(6) {
        0 => slots[at].is_renamed = true,
        1 => slots.iter_mut().for_each(|slot| slot.is_renamed = true),
        2 => slots[at].ty = Type::Typedef(Box::new(slots[at].ty.clone())),
        3 => header.records[record].is_renamed = true,
        4 => header.functions[function].is_renamed = true,
        _ => header.order = 1 + rng.below(1 << 20) as u64,
    }
}

fn edit_list(rng: &mut Rng, slots: &mut Vec<Slot>, fresh: Slot) {
    let (at, other) = (rng.below(slots.len()), rng.below(slots.len()));
    match (rng.below(6), &mut slots[at]) {
        (0, _) => slots.insert(at + rng.below(2), fresh),
        (1, _) if other > 0 => drop(slots.remove(at)),
        (2, _) => slots.swap(at, other),
        (3, Slot { bits: Some(bits), .. }) => *bits = rng.between(1, 15),
        (3, Slot { ty: Type::Array(_, length), .. }) => *length = rng.between(1, 4),
        (_, slot) => *slot = Slot { id: slot.id, ..fresh },
    }
}

fn edit_record(rng: &mut Rng, header: &mut Header) {
    let at = rng.below(header.records.len());
    let (record, fresh) = (&mut header.records[at], random_member(rng, 9, at));
    match rng.below(12) {
        0 => {
            record.attribute =
                rng.pick(&["__attribute__((packed))", "__attribute__((aligned(16)))"])
        }
        1 => record.pack = Some(rng.pick(&[1, 2, 4])),
        2 => {
            let bits = Some(rng.pick(&[0, 3, 24]));
            let padding = Slot { ty: Type::Scalar("int"), bits, is_padding: true, ..fresh };
            record.members.insert(rng.below(record.members.len() + 1), padding);
        }
        3 if !header.is_cxx => record.is_union ^= true,
        3..=5 if header.is_cxx => {
            record.special = rng.pick(&[
                "~$() {}",
                "~$() = default;",
                "$(const $ &);",
                "virtual void m();",
                "$();",
                "void m();",
            ]);
        }
        6 if header.is_cxx && at > 0 => record.base = rng.percent(70).then(|| rng.below(at)),
        _ => edit_list(rng, &mut record.members, fresh),
    }
}

fn any_edit(rng: &mut Rng, header: &mut Header, convention: &'static str) {
    let (function, callbacks) = match rng.below(20) {
        0 => return header.enumeration = rng.pick(&ENUMS),
        1 => return header.functions[0].is_removed = true,
        2..=4 => (&mut header.callbacks[1], 1),
        5..=8 => (&mut header.functions[1], 2),
        _ => return edit_record(rng, header),
    };
    let fresh = random_param(rng, 9, callbacks);
    match rng.below(8) {
        0 => function.is_variadic ^= true,
        1 if !function.is_variadic => function.convention = convention,
        2 => function.result = rng.percent(80).then_some(fresh.ty),
        _ => edit_list(rng, &mut function.params, fresh),
    }
}

/// What clang says of many headers.
struct Facts<'a> {
    is_x86: bool,
    signatures: Signatures<'a>,
    /// By tag: the size, the alignment and the bases' offsets, and then each field's offset.
    layouts: HashMap<&'a str, (String, Vec<&'a str>)>,
    numbers: HashMap<&'a str, &'a str>,
}

/// Makes clang lay out each record and lower each function type.
fn probes(header: &Header, prefix: &str) -> String {
    let linkage = if header.is_cxx { "extern \"C\" " } else { "" };
    let mut text = format!("{linkage}@Callback0 @callback0;\n{linkage}@Callback1 @callback1;\n");
    let kept = (0..header.functions.len()).filter(|&at| !header.functions[at].is_removed);
    let names =
        kept.map(|at| header.function_name(at)).chain(["@callback0".into(), "@callback1".into()]);
    let addresses: Vec<_> = names.map(|name| format!("(void *){name}")).collect();
    let sizes: Vec<_> =
        (0..header.records.len()).map(|at| format!("sizeof({})", header.record_type(at))).collect();
    text += &format!(
        "void *@uses[] = {{ {} }};\nint @sizes = {};\n",
        addresses.join(", "),
        sizes.join(" + ")
    );
    (text + "int @enum = sizeof(enum @E);\n").replace('@', prefix)
}

fn scalar_probes() -> String {
    let probe = |(at, ty)| {
        format!("int scalar{at} = 100 * sizeof({ty}) + __builtin_classify_type(({ty})0);\n")
    };
    SCALARS.iter().enumerate().map(probe).collect()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl<'a> Facts<'a> {
    fn read(dump: &'a str, ir: &'a str) -> Self {
        let layout = |entry: &'a str| {
            let field = |name| {
                entry.lines().find_map(|line| line.trim().strip_prefix(name)).unwrap_or_default()
            };
            let offsets = field("FieldOffsets: [").trim_end_matches("]>").split(", ").collect();
            let extent = [field("Size:"), field("Alignment:"), field("BaseOffsets:")].join(" ");
            Some((field("Type: ").rsplit(' ').next()?, (extent, offsets)))
        };
        let number = |line: &'a str| {
            let (name, rest) = line.split_once(" global i32 ")?;
            let name = name.split(' ').next()?.trim_matches(['@', '"', '?']).split('@').next()?;
            Some((name, rest.split(',').next()?))
        };
        Self {
            is_x86: ir.contains("triple = \"i686"),
            signatures: Signatures::read(ir),
            layouts: dump.split("*** Dumping").filter_map(layout).collect(),
            numbers: ir.lines().filter_map(number).collect(),
        }
    }
}

/// One header's fingerprints, which get one level deeper with each round.
struct Prints<'a> {
    facts: &'a Facts<'a>,
    header: &'a Header,
    prefix: &'a str,
    records: Vec<u64>,
    callbacks: Vec<u64>,
}

impl<'a> Prints<'a> {
    fn new(facts: &'a Facts<'a>, header: &'a Header, prefix: &'a str) -> Self {
        let (records, callbacks) = (vec![0; header.records.len()], vec![0; header.callbacks.len()]);
        let mut prints = Self { facts, header, prefix, records, callbacks };
        for _ in 0..DEPTH {
            let callbacks = header.callbacks.iter().enumerate();
            (prints.records, prints.callbacks) = (
                (0..header.records.len()).map(|at| prints.record(at)).collect(),
                callbacks
                    .map(|(at, own)| prints.signature(own, &format!("{prefix}callback{at}")))
                    .collect(),
            );
        }
        prints
    }

    fn ty(&self, ty: &Type) -> u64 {
        let number =
            |name: String| self.facts.numbers[name.as_str()].parse::<u64>().expect("a number");
        match ty {
            Type::Scalar(own) => number(format!(
                "scalar{}",
                SCALARS.iter().position(|one| one == own).expect("listed")
            )),
            // To `__builtin_classify_type`, an integer is 1.
            Type::Enum => 100 * number(format!("{}enum", self.prefix)) + 1,
            &Type::Record(at) => self.records[at],
            &Type::Callback(at) => self.callbacks[at],
            Type::Pointer(inner) => hash(self.ty(inner)),
            Type::Array(inner, length) => hash((self.ty(inner), length)),
            Type::Typedef(inner) => self.ty(inner),
        }
    }

    fn record(&self, at: usize) -> u64 {
        let record = &self.header.records[at];
        let (extent, offsets) =
            &self.facts.layouts[self.header.tag(at).replace('@', self.prefix).as_str()];
        let members = record.members.iter().zip(offsets).filter(|(member, _)| !member.is_padding);
        let mut members: Vec<_> =
            members.map(|(own, offset)| (own.id, offset, own.bits, self.ty(&own.ty))).collect();
        members.sort_unstable();
        hash((extent, members, record.base.map(|base| self.records[base])))
    }

    fn signature(&self, function: &Function, symbol: &str) -> u64 {
        let label = format!("{}{symbol}", self.header.label_prefix);
        let spelled =
            self.facts.signatures.function(symbol).or(self.facts.signatures.function(&label));
        let spelled = spelled.unwrap_or_else(|| panic!("clang has no `{symbol}`"));
        let params: Vec<_> = function.params.iter().map(|param| self.ty(&param.ty)).collect();
        hash((
            banks(&spelled, self.facts.is_x86),
            function.convention,
            params,
            function.result.as_ref().map(|ty| self.ty(ty)),
        ))
    }

    fn function(&self, at: usize) -> Option<u64> {
        let function = &self.header.functions[at];
        (!function.is_removed).then(|| self.signature(function, &format!("{}f{at}", self.prefix)))
    }
}

/// A signature without what moves nothing: the width of an integer that a record is coerced to, and
/// the IR type of a record in memory. On x86, a record lies on the stack whether it is split or not.
fn banks(spelled: &str, is_x86: bool) -> Vec<String> {
    let bank = |value: &str| match ["sret", "byval"].into_iter().find(|role| value.contains(role)) {
        Some(role) => role.to_owned(),
        None if value.ends_with("ext") => value.to_owned(),
        None => value
            .replace("ptr", "i")
            .split('i')
            .map(|own| own.trim_start_matches(char::is_numeric))
            .collect::<Vec<_>>()
            .join("i"),
    };
    let matters = |&(at, value): &(usize, &str)| {
        !is_x86 || at == 0 || ["sret", "ext", "..."].iter().any(|own| value.contains(own))
    };
    spelled.split(" | ").enumerate().filter(matters).map(|(_, value)| bank(value)).collect()
}

struct Case {
    versions: [Header; 2],
    is_harmless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Harmless,
    Changed,
    /// The edit changed no layout and no signature.
    Idle,
    /// A special member changed how a class is handed over, which a signature need not show.
    Handover,
}

#[derive(Default)]
struct Tally {
    counts: BTreeMap<Outcome, usize>,
    failures: Vec<String>,
}

fn our_diff(case: &Case, target: &str) -> Diff {
    let language = Some(if case.versions[0].is_cxx { Language::Cxx } else { Language::C });
    let [old, new] = case.versions.each_ref().map(|own| Request {
        source: own.text(""),
        language,
        ..Request::default()
    });
    diff(DiffRequest { old, new, targets: vec![target.to_owned()] }).remove(0)
}

/// Two parameters of one type that trade places change no signature.
fn parameter_order(header: &Header) -> impl Iterator<Item = usize> {
    header.functions.iter().chain(&header.callbacks).flat_map(|own| &own.params).map(|own| own.id)
}

fn judge(case: &Case, [old, new]: [Prints<'_>; 2], found: &Diff) -> Result<Outcome, String> {
    let mut has_changed = old.records != new.records
        || old.callbacks != new.callbacks
        || old.ty(&Type::Enum) != new.ty(&Type::Enum)
        || !parameter_order(old.header).eq(parameter_order(new.header));
    let mut records = old.header.records.iter().zip(&new.header.records);
    let has_other_specials = records.any(|(old, new)| old.special != new.special);
    for at in (0..old.header.functions.len()).filter(|&at| old.function(at) != new.function(at)) {
        let names = case.versions.each_ref().map(|own| own.function_name(at).replace('@', ""));
        let change = found.functions.iter().find(|own| names.contains(&own.name));
        let change = change.filter(|own| own.status.verdict() == Verdict::Breaking);
        if !change.is_some_and(|own| own.causes.iter().any(|cause| !cause.edit.is_empty())) {
            return Err(format!("f{at} is not breaking, or has no edit"));
        }
        has_changed = true;
    }
    match (case.is_harmless, has_changed, found.verdict) {
        (.., Verdict::Undecided) => Err("it is undecided".to_owned()),
        (true, true, _) | (true, _, Verdict::Breaking) => Err("a harmless edit breaks".to_owned()),
        (true, ..) => Ok(Outcome::Harmless),
        (_, true, Verdict::Breaking) => Ok(Outcome::Changed),
        (_, true, _) => Err("a change is missed".to_owned()),
        (.., Verdict::Breaking) if has_other_specials => Ok(Outcome::Handover),
        (.., Verdict::Breaking) => Err("an edit that changes nothing breaks".to_owned()),
        _ => Ok(Outcome::Idle),
    }
}

fn run_batch(
    rng: &mut Rng,
    (target, convention): (&str, &'static str),
    is_cxx: bool,
    count: usize,
    tally: &mut Tally,
) {
    let label_prefix = if target.contains("apple") { "_" } else { "" };
    let mut case = |_| {
        let old = Header::random(rng, is_cxx, label_prefix);
        let (mut new, is_harmless) = (old.clone(), rng.percent(30));
        match is_harmless {
            true => (0..rng.between(1, 4)).for_each(|_| harmless_edit(rng, &mut new)),
            false => any_edit(rng, &mut new, convention),
        }
        // A break must show through the declarations' order.
        new.order += u64::from(rng.percent(20));
        Case { versions: [old, new], is_harmless }
    };
    let cases: Vec<_> = (0..count).map(&mut case).collect();
    let prefixes: Vec<_> =
        (0..count).map(|at| [format!("old{at}_"), format!("new{at}_")]).collect();
    let mut source = scalar_probes();
    for (header, prefix) in
        cases.iter().flat_map(|own| &own.versions).zip(prefixes.iter().flatten())
    {
        source.extend([header.text(prefix), probes(header, prefix)]);
    }
    let scratch = Scratch::default();
    let file = if is_cxx { "input.cc" } else { "input.c" };
    scratch.write(file, source);
    let flags = [
        "-w",
        "-target",
        target,
        "-Xclang",
        "-fdump-record-layouts-simple",
        "-S",
        "-emit-llvm",
        "-o",
        "out.ll",
        file,
    ];
    let dump = scratch.run("clang-22", &flags);
    let ir = std::fs::read_to_string(scratch.path().join("out.ll")).expect("clang's output");
    let facts = Facts::read(&dump, &ir);
    for (case, prefixes) in cases.iter().zip(&prefixes) {
        let prints = [0, 1].map(|at| Prints::new(&facts, &case.versions[at], &prefixes[at]));
        let found = our_diff(case, target);
        match judge(case, prints, &found) {
            Ok(outcome) => *tally.counts.entry(outcome).or_default() += 1,
            Err(fault) => {
                let [old, new] = case.versions.each_ref().map(|own| own.text(""));
                let text = render::review::diff(&[found], false);
                tally.failures.push(format!("{target}: {fault}\n{old}----\n{new}----\n{text}"));
            }
        }
    }
}

fn run(seed: u64, is_cxx: bool, each: usize) {
    let (mut rng, mut tally) = (Rng::new(seed), Tally::default());
    for target in TARGETS {
        run_batch(&mut rng, target, is_cxx, each, &mut tally);
    }
    let Tally { counts, failures } = tally;
    eprintln!("{counts:?}");
    assert!(failures.is_empty(), "{} are wrong:\n{}", failures.len(), failures.join("====\n"));
    assert!(counts[&Outcome::Changed] > each * 3 && counts[&Outcome::Harmless] > each * 2);
}

#[test]
fn random_edits_to_c_are_judged_as_clang_lays_them_out() {
    run(1, false, scale(40, 1000));
}

#[test]
fn random_edits_to_cxx_are_judged_as_clang_lays_them_out() {
    run(2, true, scale(20, 500));
}
