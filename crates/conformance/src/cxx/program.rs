//! Generated C++, read by us and compiled by clang.

use std::collections::HashSet;
use std::fmt::Write;

use eightbyte_abi::Classifier;
use eightbyte_c::{Function, Kind, NoFiles, Options, Source, Unit};

use super::prototype::{MARK, Prototype};
use super::{Focus, Generator, Heritage};
use crate::batch::{SHRINKING_ROUNDS, fail_with, with_declarations};
use crate::oracle::{self, Signatures, Verdict};
use crate::tools::clang_ir;
use crate::variant::Variant;
use crate::{Rng, layouts};

const FLAGS: [&str; 5] =
    ["-x", "c++", "-fno-aligned-allocation", "-std=gnu++17", "-fno-exceptions"];

pub struct Program {
    generator: Generator,
    variant: Variant,
}

impl Program {
    /// With about `count` types.
    pub fn new(rng: Rng, variant: Variant, focus: Focus, count: usize) -> Self {
        Self { generator: Generator::new(rng, &variant.target(), focus, count), variant }
    }

    fn declarations(&self) -> String {
        format!("struct Overload;\n{}\n", self.generator.declarations.join("\n"))
    }

    fn flags(&self) -> Vec<&str> {
        [&self.variant.clang_flags()[..], &FLAGS].concat()
    }

    fn read(&self, source: &str) -> Unit {
        let source = Source { name: "random.cpp".to_owned(), text: source.to_owned() };
        eightbyte_c::read_cxx(source, &self.generator.target, &Options::default(), &NoFiles)
    }

    /// Our reading of this many random prototypes.
    pub fn read_prototypes(&mut self, count: usize) -> Unit {
        let line = |number| self.generator.prototype(number).declaration().replace(MARK, "");
        let lines: Vec<_> = (0..count).map(line).collect();
        self.read(&(self.declarations() + &lines.join("\n")))
    }

    /// The types that an object can have.
    fn object_types(&self) -> Vec<String> {
        let objects = self
            .generator
            .types
            .iter()
            .filter(|it| it.sort != super::Sort::Reference && !it.is_abstract());
        objects.map(|ty| ty.spell(&Heritage::default())).collect()
    }

    fn excerpt(&self, text: &str, verdict: &Verdict) -> Option<String> {
        let difference = verdict.difference()?;
        Some(
            with_declarations(format!("{text}\n"), 'T', &self.generator.declarations) + &difference,
        )
    }

    /// Checks each type's layout and IR type, and returns their number.
    ///
    /// # Panics
    /// With the shortest mismatches, if there are any.
    pub fn check_layouts(&self) -> usize {
        let types = self.object_types();
        let source = self.declarations() + &layouts::probes(&types);
        let verdicts = layouts::judge(&source, &types, &self.read(&source), &self.flags());
        let each = types.iter().zip(&verdicts);
        let mismatches: Vec<_> =
            each.filter_map(|(ty, it)| self.excerpt(&format!("// {ty}"), it)).collect();
        fail_with(self.variant, mismatches.len(), mismatches);
        types.len()
    }

    /// Checks the signatures and symbols of new prototypes, and returns how many were excused.
    ///
    /// # Panics
    /// With some mismatches, shrunk, if there are any.
    pub fn check_prototypes(&mut self, count: usize) -> usize {
        let prototypes: Vec<_> =
            (0..count).map(|number| self.generator.prototype(number)).collect();
        let verdicts = self.judge(&prototypes);
        let mut mismatches = self.mismatches(prototypes.into_iter().enumerate(), &verdicts);
        let total = mismatches.len();
        mismatches.truncate(20);
        for _ in (0..SHRINKING_ROUNDS).filter(|_| total > 0) {
            let (mut origins, mut candidates) = (Vec::new(), Vec::new());
            for (origin, prototype, _) in mismatches {
                for mut candidate in prototype.simplifications().into_iter().chain([prototype]) {
                    candidate.number = candidates.len();
                    origins.push(origin);
                    candidates.push(candidate);
                }
            }
            let verdicts = self.judge(&candidates);
            mismatches = self.mismatches(origins.into_iter().zip(candidates), &verdicts);
        }
        fail_with(self.variant, total, mismatches.into_iter().map(|(.., text)| text).collect());
        verdicts.iter().filter(|&verdict| *verdict == Verdict::Excused).count()
    }

    /// For each origin, its shortest mismatch with a description; the shortest first.
    fn mismatches(
        &self,
        prototypes: impl Iterator<Item = (usize, Prototype)>,
        verdicts: &[Verdict],
    ) -> Vec<(usize, Prototype, String)> {
        let describe = |((origin, prototype), verdict): ((usize, Prototype), &Verdict)| {
            let text = self.excerpt(&prototype.declaration().replace(MARK, ""), verdict)?;
            Some((origin, prototype, text))
        };
        let mut found: Vec<_> = prototypes.zip(verdicts).filter_map(describe).collect();
        found.sort_by_key(|(.., text)| text.len());
        let mut seen = HashSet::new();
        found.retain(|(origin, ..)| seen.insert(*origin));
        found
    }

    fn judge(&self, prototypes: &[Prototype]) -> Vec<Verdict> {
        let (mut header, mut positions) = (self.declarations(), Vec::new());
        for prototype in prototypes {
            let line = prototype.declaration();
            positions.push((header.len() + line.find(MARK).expect("a name")) as u32);
            let _ = writeln!(header, "{}", line.replace(MARK, ""));
        }
        let ir = clang_ir(&self.with_usages(&header, prototypes), &self.flags());
        let (module, unit) = (Signatures::read(&ir), self.read(&header));
        let is_declared = |it: &&Function| {
            it.span.file == 0 && matches!(it.kind, Kind::External | Kind::Internal)
        };
        let mut functions: Vec<_> = unit.functions.iter().filter(is_declared).collect();
        functions.sort_by_key(|function| function.span.start);
        let mut classifier = Classifier::new(&unit.types);
        let judge = |(prototype, position): (&Prototype, u32)| {
            let symbol = symbol(&module, prototype);
            let clang = module.function(symbol.trim_start_matches("\\01")).expect("a declaration");
            let after = functions.partition_point(|function| function.span.end <= position);
            let function = functions.get(after).filter(|function| function.span.start <= position);
            let Some(function) = function else {
                return Verdict::Different { ours: "not listed".to_owned(), clang };
            };
            let signature = match &function.signature {
                Ok(signature) => signature,
                Err(error) => return Verdict::Different { ours: error.message.clone(), clang },
            };
            // Microsoft's mangling is not modelled.
            let has_symbol = prototype.is_extern_c() || !self.generator.target.is_msvc();
            let wrong_symbol = oracle::compare_symbols(function, symbol).filter(|_| has_symbol);
            wrong_symbol
                .unwrap_or_else(|| oracle::judge(&mut classifier, &unit.types, signature, &clang))
        };
        prototypes.iter().zip(positions).map(judge).collect()
    }

    fn with_usages(&self, header: &str, prototypes: &[Prototype]) -> String {
        let mut source = format!("{header}template <class T> T make();\n");
        // Clang gives no signature to a function whose parameter it has not had to instantiate.
        for ty in self.object_types() {
            let _ = writeln!(source, "static_assert(sizeof({ty}) + 1);");
        }
        for prototype in prototypes {
            let _ = writeln!(source, "extern \"C\" {{ {} }}", prototype.usage());
        }
        source
    }
}

/// What the prototype's usage points to, or calls.
fn symbol<'a>(module: &Signatures<'a>, prototype: &Prototype) -> &'a str {
    let (usage, class) = (format!("use{}", prototype.number), format!("H{}", prototype.number));
    let mut callees = module.callees(&usage).iter().copied();
    let called = callees.find(|callee| callee.contains(&class) && !callee.contains("make"));
    module
        .referent(&usage)
        .or(called)
        .unwrap_or_else(|| panic!("nothing is used by {}", prototype.usage()))
}
