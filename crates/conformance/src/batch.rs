//! A generated header, read by us and compiled by clang.

use std::fmt::Write;

use eightbyte_abi::{Classifier, Kind, TypeId, Types};
use eightbyte_c::{NoFiles, Options, Unit};

use crate::Rng;
use crate::generate::{Generator, Prototype};
use crate::oracle::{self, Signatures, Spelled, Verdict};
use crate::tools::clang_ir;
use crate::variant::Variant;

pub struct Batch {
    pub generator: Generator,
    pub prototypes: Vec<Prototype>,
    pub header: String,
}

impl Batch {
    pub fn new(mut generator: Generator, count: usize) -> Self {
        let prototypes: Vec<_> = (0..count).map(|_| generator.prototype()).collect();
        let heads: Vec<_> =
            prototypes.iter().map(|prototype| prototype.head(&prototype.name) + ";\n").collect();
        Self { header: generator.declarations.clone() + &heads.concat(), generator, prototypes }
    }

    /// With a type for every five prototypes.
    pub fn random(rng: Rng, variant: Variant, count: usize) -> Self {
        Self::new(Generator::new(rng, &variant.target(), count.div_ceil(5).max(60)), count)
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
        let unit = eightbyte_c::read("random.h", &source, &variant.target(), &options, &NoFiles);
        if let Some(diagnostic) =
            unit.diagnostics.iter().find(|d| d.severity == eightbyte_report::Severity::Error)
        {
            let start =
                diagnostic.span.filter(|span| span.file == 0).map_or(0, |span| span.start as usize);
            let line = source[source[..start].rfind('\n').map_or(0, |at| at + 1)..].lines().next();
            panic!("{}: {diagnostic:?} in {line:?}", variant.0);
        }
        unit
    }

    /// Clang's signature for each prototype; for a variadic one, that of its call.
    /// Clang also checks our size, alignment and offsets for every type.
    pub fn ask_clang(&self, variant: Variant) -> Vec<Spelled> {
        let mut source = self.header.clone() + &self.layout_assertions(&self.read(variant));
        for ty in &self.generator.types {
            let _ = writeln!(source, "extern {ty} v{ty};");
        }
        for prototype @ Prototype { name, .. } in &self.prototypes {
            let arguments: Vec<_> = prototype.arguments().map(|ty| format!("v{ty}")).collect();
            let _ = match prototype.ellipsis {
                Some(_) => writeln!(
                    source,
                    "void use_{name}(void) {{ {name}({}); }}",
                    arguments.join(", ")
                ),
                None => writeln!(source, "void *use_{name} = {name};"),
            };
        }
        let ir = clang_ir(&source, &variant.clang_flags());
        let signatures = Signatures::read(&ir);
        let answer = |Prototype { name, ellipsis, .. }: &Prototype| match ellipsis {
            Some(_) => signatures.call(name),
            None => signatures.function(name),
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
        let by_name: std::collections::HashMap<_, _> =
            unit.functions.iter().map(|function| (&function.name, function)).collect();
        let judge = |(prototype, clang): (&Prototype, &Spelled)| {
            let signature = by_name[&prototype.name].signature.as_ref().expect("a signature");
            oracle::compare(
                &unit.types,
                signature,
                &classifier.plan(signature).expect("a plan"),
                clang,
            )
        };
        assert_eq!(answers.len(), self.prototypes.len());
        self.prototypes.iter().zip(answers).map(judge).collect()
    }

    /// A prototype with the typedefs that it needs, to show in a failure.
    pub fn excerpt(&self, prototype: &Prototype) -> String {
        let mut text = format!("{}; // {}\n", prototype.head(&prototype.name), prototype.call());
        let mentions = |text: &str, name: &str| {
            text.split(|c: char| !c.is_alphanumeric()).any(|word| word == name)
        };
        for (ty, declaration) in
            self.generator.types.iter().zip(&self.generator.each_declaration).rev()
        {
            if mentions(&text, &ty.to_string()) {
                text = format!("{declaration}\n{text}");
            }
        }
        text
    }

    /// Panics with the shortest mismatch, if there is one. Returns how many were excused.
    pub fn assert_agrees(&self, variant: Variant, verdicts: &[Verdict]) -> usize {
        let mismatch = |(prototype, verdict): (&Prototype, &Verdict)| match verdict {
            Verdict::Different { ours, clang } => {
                Some(format!("{}ours:  {ours}\nclang: {clang}", self.excerpt(prototype)))
            }
            _ => None,
        };
        let mismatches: Vec<_> =
            self.prototypes.iter().zip(verdicts).filter_map(mismatch).collect();
        if let Some(shortest) = mismatches.iter().min_by_key(|text| text.len()) {
            panic!("{}: {} mismatches, such as\n{shortest}", variant.0, mismatches.len());
        }
        verdicts.iter().filter(|&verdict| *verdict == Verdict::Excused).count()
    }
}

fn offset_of(types: &Types, record: TypeId, member: &str) -> Option<u64> {
    types.body(record)?.fields().find_map(|(field, bits)| match field.name {
        Some(name) => (types.names.get(name) == member).then_some(bits / 8),
        None => Some(bits / 8 + offset_of(types, field.ty, member)?),
    })
}
