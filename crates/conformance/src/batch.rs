//! A generated header, read by us and compiled by clang.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use eightbyte_abi::{Classifier, Kind, TypeId, Types};
use eightbyte_c::{NoFiles, Options, Unit};
use eightbyte_report::Severity;

use crate::generate::{Generator, Prototype, Scope};
use crate::oracle::{self, Signatures, Spelled, Verdict};
use crate::tools::clang_ir;
use crate::variant::Variant;
use crate::{Rng, layouts};

/// How many mismatches a failure shows.
pub const SHOWN: usize = 5;
pub(crate) const SHRINKING_ROUNDS: usize = 3;

pub struct Batch {
    pub generator: Generator,
    pub prototypes: Vec<Prototype>,
    pub header: String,
}

impl Batch {
    pub fn new(mut generator: Generator, count: usize) -> Self {
        let prototypes = (0..count).map(|_| generator.prototype()).collect();
        Self::of(generator, prototypes)
    }

    fn of(generator: Generator, prototypes: Vec<Prototype>) -> Self {
        let heads: Vec<_> =
            prototypes.iter().map(|prototype| prototype.head(&prototype.name) + ";\n").collect();
        Self { header: generator.declarations.clone() + &heads.concat(), generator, prototypes }
    }

    /// With a type for every five prototypes.
    pub fn random(rng: Rng, variant: Variant, count: usize) -> Self {
        Self::new(Generator::new(rng, &variant.target(), count.div_ceil(5).max(60)), count)
    }

    /// The same, with every shape and attribute.
    pub fn thorough(rng: Rng, variant: Variant, count: usize) -> Self {
        let types = count.div_ceil(4).max(60);
        Self::new(Generator::with_scope(rng, &variant.target(), types, Scope::Attributes), count)
    }

    pub fn calls(&self) -> Vec<String> {
        self.prototypes
            .iter()
            .filter(|prototype| prototype.ellipsis.is_some())
            .map(Prototype::call)
            .collect()
    }

    /// Our reading, with a function `layout` that takes a pointer to each type.
    fn read(&self, variant: Variant) -> Unit {
        let pointers: Vec<_> = self.generator.types.iter().map(|ty| format!("{ty} *")).collect();
        let source = format!("{}void layout({});", self.header, pointers.join(", "));
        let options = Options { calls: self.calls(), ..Options::default() };
        read_cleanly("random.h", &source, variant, &options)
    }

    /// Clang's signature for each prototype; for a variadic one, that of its call. A symbol
    /// that is not just the name follows, after ` @`.
    /// Clang also checks our size, alignment and offsets for every type.
    pub fn ask_clang(&self, variant: Variant) -> Vec<Spelled> {
        let mut source = self.header.clone() + &self.layout_assertions(&self.read(variant));
        for ty in &self.generator.types {
            let _ = writeln!(source, "extern {ty} v{ty};");
        }
        for prototype @ Prototype { name, .. } in &self.prototypes {
            let arguments: Vec<_> = prototype.arguments().map(|ty| format!("v{ty}")).collect();
            let _ = writeln!(source, "void *use_{name} = {name};");
            if prototype.ellipsis.is_some() {
                let _ = writeln!(
                    source,
                    "void call_{name}(void) {{ {name}({}); }}",
                    arguments.join(", ")
                );
            }
        }
        let ir = clang_ir(&source, &variant.clang_flags());
        let signatures = Signatures::read(&ir);
        let answer = |Prototype { name, ellipsis, .. }: &Prototype| {
            let symbol = signatures.referent(&format!("use_{name}"))?;
            let unmarked = symbol.trim_start_matches("\\01");
            let spelled = match ellipsis {
                Some(_) => signatures.call(unmarked),
                None => signatures.function(unmarked),
            }?;
            Some(if symbol == name { spelled } else { format!("{spelled} @{symbol}") })
        };
        self.prototypes
            .iter()
            .map(|prototype| answer(prototype).expect("clang has every function"))
            .collect()
    }

    fn layout_assertions(&self, unit: &Unit) -> String {
        let types = &unit.types;
        let layout = unit
            .functions
            .iter()
            .find(|function| function.name == "layout")
            .expect("`layout` is read");
        let pointee = |index: usize| match layout
            .signature
            .as_ref()
            .map(|it| types.plain_kind(it.params[index]))
        {
            Ok(Kind::Pointer { pointee, .. }) => pointee,
            other => panic!("`layout` takes pointers, not {other:?}"),
        };
        let mut text = String::new();
        let mut assert = |measure: String, ours: u64| {
            let _ = writeln!(text, "_Static_assert({measure} == {ours}, \"\");");
        };
        for ty in &self.generator.types {
            let layout = types.layout(pointee(ty.index)).expect("a complete type");
            assert(format!("sizeof({ty})"), layout.size);
            assert(format!("_Alignof({ty})"), layout.align);
        }
        for (ty, members) in &self.generator.records {
            for member in members {
                let offset = offset_of(types, pointee(ty.index), member).expect("a member");
                assert(format!("__builtin_offsetof({ty}, {member})"), offset);
            }
        }
        text
    }

    /// Our plan for each prototype against clang's answer.
    pub fn judge(&self, variant: Variant, answers: &[Spelled]) -> Vec<Verdict> {
        let unit = self.read(variant);
        let mut classifier = Classifier::new(&unit.types);
        // A call comes after its function, and takes its place here.
        let by_name: HashMap<_, _> = unit.functions.iter().map(|it| (&it.name, it)).collect();
        let judge = |(prototype, clang): (&Prototype, &Spelled)| {
            let (clang, symbol) = clang.split_once(" @").unwrap_or((clang, &prototype.name));
            let function = by_name[&prototype.name];
            let signature = function.signature.as_ref().expect("a signature");
            oracle::compare_symbols(function, symbol)
                .unwrap_or_else(|| oracle::judge(&mut classifier, &unit.types, signature, clang))
        };
        assert_eq!(answers.len(), self.prototypes.len());
        self.prototypes.iter().zip(answers).map(judge).collect()
    }

    /// A prototype with the typedefs that it needs, to show in a failure.
    pub fn excerpt(&self, prototype: &Prototype) -> String {
        let call = prototype.ellipsis.as_ref().map(|_| format!(" // {}", prototype.call()));
        let head = format!("{};{}\n", prototype.head(&prototype.name), call.unwrap_or_default());
        self.with_declarations(head)
    }

    /// The text, after the typedefs that it needs.
    pub fn with_declarations(&self, text: String) -> String {
        with_declarations(text, 'T', &self.generator.each_declaration)
    }

    /// The prototypes on which we differ, each with its description, the shortest first.
    fn mismatches(&self, verdicts: &[Verdict]) -> Vec<(Prototype, String)> {
        let mismatch = |(prototype, verdict): (&Prototype, &Verdict)| {
            let difference = verdict.difference()?;
            Some((prototype.clone(), self.excerpt(prototype) + &difference))
        };
        let mut found: Vec<_> = self.prototypes.iter().zip(verdicts).filter_map(mismatch).collect();
        found.sort_by_key(|(_, text)| text.len());
        found
    }

    /// Panics with the shortest mismatch, if there is one. Returns how many were excused.
    pub fn assert_agrees(&self, variant: Variant, verdicts: &[Verdict]) -> usize {
        let mismatches = self.mismatches(verdicts);
        if let Some((_, shortest)) = mismatches.first() {
            panic!("{}: {} mismatches, such as\n{shortest}", variant.0, mismatches.len());
        }
        verdicts.iter().filter(|&verdict| *verdict == Verdict::Excused).count()
    }

    /// Asks clang, and is like [`Self::assert_agrees`], but shows several mismatches, shrunk.
    pub fn check(mut self, variant: Variant) -> usize {
        let verdicts = self.judge(variant, &self.ask_clang(variant));
        let mut mismatches = self.mismatches(&verdicts);
        let count = mismatches.len();
        if count == 0 {
            return self.assert_agrees(variant, &verdicts);
        }
        mismatches.truncate(4 * SHOWN);
        for _ in 0..SHRINKING_ROUNDS {
            // The candidates of each mismatch keep its name, with a suffix.
            let candidates = mismatches.iter().enumerate().flat_map(|(origin, (prototype, _))| {
                let all = prototype.simplifications().into_iter().chain([prototype.clone()]);
                all.enumerate()
                    .map(move |(at, it)| Prototype { name: format!("f{origin}_{at}"), ..it })
            });
            self = Self::of(self.generator, candidates.collect());
            mismatches = self.mismatches(&self.judge(variant, &self.ask_clang(variant)));
            let mut seen = HashSet::new();
            mismatches.retain(|(it, _)| seen.insert(it.name.split('_').next().map(str::to_owned)));
        }
        mismatches.dedup_by_key(|(prototype, _)| prototype.head(""));
        fail_with(variant, count, mismatches.into_iter().map(|(_, text)| text).collect());
        0
    }

    /// Checks each type's layout and IR type, and returns their number.
    ///
    /// # Panics
    /// With the shortest mismatches, if there are any.
    pub fn check_layouts(&self, variant: Variant) -> usize {
        let types: Vec<_> = self.generator.types.iter().map(ToString::to_string).collect();
        let source = self.generator.declarations.clone() + &layouts::probes(&types);
        let unit = read_cleanly("random.h", &source, variant, &Options::default());
        let verdicts = layouts::judge(&source, &types, &unit, &variant.clang_flags());
        let describe = |(ty, verdict): (&String, &Verdict)| {
            let difference = verdict.difference()?;
            Some(self.with_declarations(format!("// {ty}\n")) + &difference)
        };
        let mismatches: Vec<_> = types.iter().zip(&verdicts).filter_map(describe).collect();
        fail_with(variant, mismatches.len(), mismatches);
        types.len()
    }
}

/// Unless `count` is 0, panics with the shortest of these descriptions of mismatches.
pub(crate) fn fail_with(variant: Variant, count: usize, mut mismatches: Vec<String>) {
    mismatches.sort_by_key(String::len);
    // Those with the same declarations are likely to have the same cause.
    let mut seen = HashSet::new();
    mismatches.retain(|text| seen.insert(text.lines().rev().skip(3).collect::<String>()));
    mismatches.truncate(SHOWN);
    assert!(
        count == 0,
        "{}: {count} mismatches, such as\n\n{}\n",
        variant.0,
        mismatches.join("\n\n")
    );
}

/// Our reading of a text.
///
/// # Panics
/// It has an error.
pub fn read_cleanly(name: &str, source: &str, variant: Variant, options: &Options) -> Unit {
    let unit = eightbyte_c::read(name, source, &variant.target(), options, &NoFiles);
    if let Some(error) = unit.diagnostics.iter().find(|it| it.severity == Severity::Error) {
        let start = error.span.filter(|span| span.file == 0).map_or(0, |span| span.start as usize);
        let line = source[source[..start].rfind('\n').map_or(0, |at| at + 1)..].lines().next();
        panic!("{}: {error:?} in\n{}", variant.0, line.unwrap_or_default());
    }
    unit
}

/// The text, after the declarations that it needs. The one at index 7 declares `prefix` and `7`.
pub fn with_declarations(mut text: String, prefix: char, declarations: &[String]) -> String {
    let mentions = |text: &str| -> Vec<usize> {
        let words = text.split(|c: char| !c.is_alphanumeric());
        words.filter_map(|word| word.strip_prefix(prefix)?.parse().ok()).collect()
    };
    let mut needed: HashSet<_> = mentions(&text).into_iter().collect();
    for (index, declaration) in declarations.iter().enumerate().rev() {
        if needed.contains(&index) {
            needed.extend(mentions(declaration));
            text = format!("{declaration}\n{text}");
        }
    }
    text
}

fn offset_of(types: &Types, record: TypeId, member: &str) -> Option<u64> {
    types.body(record)?.fields().find_map(|(field, bits)| match field.name {
        Some(name) => (types.names.get(name) == member).then_some(bits / 8),
        None => Some(bits / 8 + offset_of(types, field.ty, member)?),
    })
}
