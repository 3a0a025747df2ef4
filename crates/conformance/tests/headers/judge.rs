//! Holds one reading of a C text against what clang makes of the same text.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use eightbyte_abi::{Classifier, Kind as Type, Record, Types};
use eightbyte_c::{Files, Function, Kind, Unit};
use eightbyte_conformance::errors;
use eightbyte_conformance::oracle::{self, Signatures, Spelled, Verdict};
use eightbyte_conformance::tools::Scratch;

/// The disk, without some files.
#[derive(Default)]
pub struct Disk {
    pub hidden: HashSet<String>,
}

impl Files for Disk {
    fn read(&self, path: &str) -> Option<String> {
        let bytes = std::fs::read(path).ok().filter(|_| !self.hidden.contains(path))?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// A record's tag, size, alignment and field offsets, all in bits.
type RecordFacts = (String, u64, u64, Vec<u64>);

/// What clang says about a text.
pub struct Answers {
    functions: HashSet<String>,
    /// Every record, laid out at its `}`: clang's dump of them all misses the attributes after it.
    all_records: Vec<RecordFacts>,
    /// The records that have a name, and those within them, laid out when they are complete.
    records: Vec<RecordFacts>,
    signatures: HashMap<(String, bool), Spelled>,
}

/// Clang's answers. `unit` only tells what to ask about: clang lists the functions and records too.
pub fn ask_clang(source: &str, flags: &[&str], unit: &Unit) -> Answers {
    let scratch = Scratch::default();
    let asked: Vec<_> =
        unit.functions.iter().filter(|function| !is_intrinsic(unit, function)).collect();
    let mut probes = String::new();
    let symbols: Vec<_> = asked
        .iter()
        .enumerate()
        .map(|(number, function)| probe(unit, function, number, &mut probes))
        .collect();
    let clang = |input: &str, frontend: &[&str]| {
        scratch.write("input.c", input);
        let frontend = frontend.iter().flat_map(|flag| ["-Xclang", flag]);
        let common =
            ["-w", "-fno-color-diagnostics", "-S", "-emit-llvm", "-o", "input.ll", "input.c"];
        scratch.run(
            "clang-22",
            &common.into_iter().chain(flags.iter().copied()).chain(frontend).collect::<Vec<_>>(),
        )
    };
    let simple = "-fdump-record-layouts-simple";
    let layouts = |dump: &str| -> Vec<_> {
        dump.split("\nType: ")
            .skip(1)
            .map(record_facts)
            .filter(|record| !is_implicit(record))
            .collect()
    };
    let dump = clang(
        source,
        &[simple, "-fdump-record-layouts-complete", "-skip-function-bodies", "-ast-dump"],
    );
    let all_records = layouts(&dump);
    let measured = clang(
        &format!("{source}\n{}", measures(unit, &all_records)),
        &[simple, "-skip-function-bodies", "-fsyntax-only"],
    );
    clang(&format!("{source}\n{probes}"), &[]);
    let ir = std::fs::read_to_string(scratch.path().join("input.ll")).expect("clang's IR");
    let signatures = Signatures::read(&ir);
    let answer = |(number, (function, symbol)): (usize, (&&Function, &Option<String>))| {
        // A probe's own name may be decorated.
        let probed = symbol
            .as_ref()?
            .starts_with("probe_")
            .then(|| signatures.referent(&format!("use_{number}")));
        let symbol = probed
            .flatten()
            .map_or(symbol.as_deref(), |name| Some(name.trim_start_matches("\\01")))?;
        let spelled =
            signatures.function(symbol).unwrap_or_else(|| panic!("clang has no symbol `{symbol}`"));
        Some((key(function), spelled))
    };
    Answers {
        functions: dump.lines().filter_map(declared_function).collect(),
        all_records,
        records: layouts(&measured),
        signatures: asked.iter().zip(&symbols).enumerate().filter_map(answer).collect(),
    }
}

/// C that makes clang lay out each record that has a name.
fn measures(unit: &Unit, known: &[RecordFacts]) -> String {
    let mut text = String::new();
    for record in unit.types.records().iter().filter(|record| record.body.is_some()) {
        let Some(name) = record.tag.or(record.typedef_name).map(|name| unit.types.names.get(name))
        else {
            continue;
        };
        if record.tag.is_none() || known.iter().any(|known| known.0 == name) {
            let _ = writeln!(
                text,
                "#undef {name}\n_Static_assert(sizeof({}) + 1, \"\");",
                unit.types.spell(record.ty)
            );
        }
    }
    text
}

fn is_implicit(record: &RecordFacts) -> bool {
    ["__NSConstantString_tag", "__va_list_tag", "__va_list"].contains(&record.0.as_str())
}

fn key(function: &Function) -> (String, bool) {
    (function.name.clone(), function.kind == Kind::Record)
}

/// The compiler's intrinsics cannot all have their address taken.
fn is_intrinsic(unit: &Unit, function: &Function) -> bool {
    unit.sources[function.span.file as usize].name.contains("/lib/clang/")
}

/// Writes C that makes clang emit the function's signature, and gives the symbol that will have it.
fn probe(unit: &Unit, function: &Function, number: usize, text: &mut String) -> Option<String> {
    let (name, symbol) = (&function.name, format!("probe_{number}"));
    for word in name.split(['.', ' ']).filter(|word| !word.contains('{')) {
        let _ = writeln!(text, "#undef {word}");
    }
    let _ = match (function.kind, name.split_once('.')) {
        (Kind::Record, _) if name.contains('{') => return None,
        (Kind::Record, _) => writeln!(text, "{name} {symbol}({name});"),
        (Kind::Callback, None) => {
            writeln!(text, "extern {name} v_{number}; __typeof__(***v_{number}) {symbol};")
        }
        (Kind::Callback, Some((record, path))) => {
            let member = member_expression(&unit.types, record, path)?;
            writeln!(text, "__typeof__(***{member}) {symbol};")
        }
        _ => {
            let _ = writeln!(text, "void *use_{number} = (void *){name};");
            return Some(function.symbol.clone());
        }
    };
    let _ = writeln!(text, "void *use_{number} = (void *){symbol};");
    Some(symbol)
}

/// An expression for a callback member, if its path leads through plain members only.
fn member_expression(types: &Types, name: &str, path: &str) -> Option<String> {
    let named = |record: &&Record| {
        record.tag.or(record.typedef_name).is_some_and(|own| types.names.get(own) == name)
    };
    let record = types.records().iter().filter(|record| record.body.is_some()).find(named)?;
    let mut fields = record.body.iter().flat_map(|body| &body.def.fields);
    let first = fields.find(|field| {
        field.name.is_some_and(|own| path.split('.').next() == Some(types.names.get(own)))
    });
    let indirect = path.contains('.')
        && first.is_some_and(|field| !matches!(types.plain_kind(field.ty), Type::Record(_)));
    (!indirect).then(|| format!("(({} *)0)->{path}", types.spell(record.ty)))
}

/// The name in a line of the syntax tree such as `|-FunctionDecl 0x1 <...> col:5 used f 'int ()'`.
fn declared_function(line: &str) -> Option<String> {
    let rest = line.strip_prefix("|-FunctionDecl ").or(line.strip_prefix("`-FunctionDecl "))?;
    let head = rest.split(" '").next()?;
    (!head.contains(" implicit ")).then(|| head.rsplit(' ').next().map(String::from))?
}

fn record_facts(dump: &str) -> RecordFacts {
    let after = |label: &str| {
        dump.split_once(label).expect("a part of the layout").1.lines().next().unwrap_or("")
    };
    let name = dump.lines().next().unwrap_or("");
    let tag = if name.ends_with(')') || !name.contains(' ') {
        ""
    } else {
        name.rsplit([' ', ':']).next().unwrap_or("")
    };
    let offsets = after("FieldOffsets: [")
        .trim_end_matches([']', '>'])
        .split(", ")
        .filter_map(|n| n.parse().ok());
    let number = |label| after(label).parse().expect("a number of bits");
    (tag.into(), number("  Size:"), number("  Alignment:"), offsets.collect())
}

fn our_records(unit: &Unit, with_system: bool) -> Vec<RecordFacts> {
    let facts = unit.records.iter().filter(|decl| with_system || !decl.system).filter_map(|decl| {
        let (Type::Record(id), Some(body)) = (unit.types.kind(decl.ty), unit.types.body(decl.ty))
        else {
            return None;
        };
        let tag = unit.types.record(id).tag.map_or("", |tag| unit.types.names.get(tag));
        Some((tag.into(), body.layout.size * 8, body.layout.align * 8, body.bit_offsets.clone()))
    });
    facts.filter(|record| !is_implicit(record)).collect()
}

impl Answers {
    /// Where `unit`, which read the same files as clang, lacks something or differs.
    pub fn differences(&self, unit: &Unit) -> Vec<String> {
        let mut found = errors(unit);
        let is_function =
            |function: &&Function| matches!(function.kind, Kind::External | Kind::Internal);
        let ours: HashSet<_> = unit
            .functions
            .iter()
            .filter(is_function)
            .map(|function| function.name.clone())
            .collect();
        found.extend(
            ours.symmetric_difference(&self.functions)
                .map(|name| format!("only one of us has `{name}`")),
        );
        found.extend(self.record_differences(our_records(unit, true)));
        let asked = unit.functions.iter().filter(|function| !is_intrinsic(unit, function));
        found.extend(
            asked.filter_map(|function| self.difference(unit, function, |text| text.into())),
        );
        found
    }

    fn record_differences(&self, mut ours: Vec<RecordFacts>) -> Vec<String> {
        let mut found = Vec::new();
        if ours.len() != self.all_records.len() {
            found.push(format!(
                "we have {} records, and clang {}",
                ours.len(),
                self.all_records.len()
            ));
        }
        for record in &self.records {
            match ours.iter().position(|own| own == record) {
                Some(index) => _ = ours.swap_remove(index),
                None => found.push(format!("only clang has the record {record:?}")),
            }
        }
        ours.retain(|record| !self.has_unnamed(record));
        found.extend(ours.iter().map(|record| format!("only we have the record {record:?}")));
        found
    }

    /// An undefined macro just after `struct` passes for a tag, which does no harm to the layout.
    fn has_layout(&self, record: &RecordFacts) -> bool {
        let untagged = (String::new(), record.1, record.2, record.3.clone());
        let is_tag = || self.all_records.iter().any(|known| known.0 == record.0);
        self.records.contains(record)
            || self.has_unnamed(record)
            || (self.has_unnamed(&untagged) && !is_tag())
    }

    fn has_unnamed(&self, record: &RecordFacts) -> bool {
        record.0.is_empty() && self.all_records.contains(record)
    }

    /// Where the answers that `unit` does give for the user's functions and records are wrong.
    pub fn wrong_answers(&self, unit: &Unit) -> Vec<String> {
        let answered =
            unit.functions.iter().filter(|function| !function.system && function.signature.is_ok());
        let records =
            our_records(unit, false).into_iter().filter(|record| !self.has_layout(record));
        let signatures =
            answered.filter_map(|function| self.difference(unit, function, without_memory_types));
        signatures.chain(records.map(|record| format!("clang has no record {record:?}"))).collect()
    }

    fn difference(
        &self,
        unit: &Unit,
        function: &Function,
        view: fn(&str) -> String,
    ) -> Option<String> {
        let signature = match &function.signature {
            Ok(signature) => signature,
            Err(error) => return Some(format!("`{}`: {}", function.name, error.message)),
        };
        let clang = self.signatures.get(&key(function))?;
        match oracle::judge(&mut Classifier::new(&unit.types), &unit.types, signature, clang) {
            Verdict::Different { ours, clang } if view(&ours) != view(&clang) => {
                Some(format!("`{}`: ours {ours}; clang's {clang}", function.name))
            }
            _ => None,
        }
    }

    /// How many signatures and records were compared.
    pub fn counts(&self) -> (usize, usize) {
        (self.signatures.len(), self.all_records.len())
    }
}

/// A built-in stand-in has the size and alignment of the system's type, but not its private members.
fn without_memory_types(signature: &str) -> String {
    let parts =
        signature.split(" | ").map(|part| match (part.split_once('('), part.rsplit_once(')')) {
            (Some((before, _)), Some((_, after))) => [before, after].concat(),
            _ => part.into(),
        });
    parts.collect::<Vec<_>>().join(" | ")
}

pub fn assert_none(what: &str, faults: &[String]) {
    let shown: Vec<_> = faults.iter().take(12).map(String::as_str).collect();
    assert!(faults.is_empty(), "{what}: {} faults\n{}", faults.len(), shown.join("\n"));
}
