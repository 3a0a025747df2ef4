//! The C++ kinds, built directly in the type model, get clang's layout and signature.

use std::fmt::Write;

use eightbyte_abi::{
    Base, Class, Classifier, Field, Float, Int, Kind, Length, RecordDef, RecordId, RecordKind,
    Signature, TypeId, Types,
};
use eightbyte_conformance::oracle::{Signatures, Verdict, compare};
use eightbyte_conformance::tools::clang_ir;
use eightbyte_conformance::variant::{VARIANTS, Variant};
use eightbyte_conformance::{Rng, scale};

/// The same types twice: as C++ text, and in the model.
struct Program {
    rng: Rng,
    types: Types,
    text: String,
    scalars: Vec<TypeId>,
    classes: Vec<RecordId>,
}

impl Program {
    fn new(rng: Rng, variant: Variant) -> Self {
        let mut types = Types::new(variant.target());
        let tag = types.names.intern("K");
        let class = types.declare_record(RecordKind::Struct, Some(tag));
        let (int, float) = (types.int(Int::Int), types.float(Float::Float));
        let method = types.function(Signature::new(int, Vec::new()));
        let mut scalars = vec![
            int,
            float,
            float,
            types.float(Float::Double),
            types.int(Int::Char),
            types.int(Int::LongLong),
        ];
        let mut text = "struct K;\n".to_owned();
        for (name, kind, declaration) in [
            ("Data", Kind::MemberPointer { class, pointee: int }, "int K::*Data"),
            ("Method", Kind::MemberPointer { class, pointee: method }, "int (K::*Method)()"),
            (
                "V4",
                Kind::Vector { element: float, count: 4 },
                "float V4 __attribute__((vector_size(16)))",
            ),
            (
                "V8",
                Kind::Vector { element: float, count: 8 },
                "float V8 __attribute__((vector_size(32)))",
            ),
        ] {
            let (name, inner) = (Some(types.names.intern(name)), types.intern(kind));
            scalars.push(types.intern(Kind::Alias { name, inner, align: None }));
            let _ = writeln!(text, "typedef {declaration};");
        }
        Self { rng, types, text, scalars, classes: Vec::new() }
    }

    /// Mostly a small one, since large classes all travel alike.
    fn some_class(&mut self) -> Option<RecordId> {
        let picks: Vec<_> = (0..3)
            .filter_map(|_| self.classes.get(self.rng.below(self.classes.len().max(1))).copied())
            .collect();
        picks.into_iter().find(|&id| self.types.size(self.types.record(id).ty) <= 16)
    }

    fn some_type(&mut self, percent_classes: usize) -> TypeId {
        let class = self.some_class().filter(|_| self.rng.percent(percent_classes));
        class.map_or(self.rng.pick(&self.scalars), |id| self.types.record(id).ty)
    }

    fn add_class(&mut self) {
        let name = format!("C{}", self.classes.len());
        let mut class = Class {
            bases: (0..self.rng.pick(&[0, 0, 1, 1, 2]))
                .filter_map(|_| self.some_class())
                .map(|class| Base { class, is_virtual: false })
                .collect(),
            ..Class::default()
        };
        class.bases.dedup();
        let mut body = match self.rng.below(20) {
            0 => (class.dynamic = true, "virtual void m();".to_owned()),
            1 => (class.non_trivial_for_calls = true, format!("~{name}();")),
            2 => (class.non_trivial_for_calls = true, format!("{name}(const {name} &);")),
            3..8 => (class.non_pod = true, format!("{name}();")),
            _ => ((), String::new()),
        }
        .1;
        let mut fields = Vec::new();
        for index in 0..self.rng.pick(&[0, 0, 1, 1, 1, 2, 2, 3]) {
            let (mut ty, member) = (self.some_type(25), format!("m{index}"));
            if self.rng.percent(10) {
                ty = self.types.array(ty, Length::Fixed(2));
            }
            let _ = write!(body, " {};", self.types.declaration(ty, &member));
            fields.push(Field::new(Some(self.types.names.intern(&member)), ty));
        }
        let bases: Vec<_> = class
            .bases
            .iter()
            .map(|base| self.types.spell(self.types.record(base.class).ty))
            .collect();
        class.non_pod |= class.non_trivial_for_calls;
        let parts = class.bases.iter().map(|base| self.types.record(base.class).ty);
        class.non_trivial_for_calls |= parts
            .chain(fields.iter().map(|field| self.types.innermost_element(field.ty)))
            .any(|ty| self.types.body(ty).is_some_and(|body| body.non_trivial_for_calls));
        let tag = self.types.names.intern(&name);
        let id = self.types.declare_record(RecordKind::Struct, Some(tag));
        self.types
            .define_record(id, RecordDef { fields, class: Some(class), ..RecordDef::default() })
            .expect("a layout");
        let layout = self.types.layout(self.types.record(id).ty).expect("a layout");
        let _ = writeln!(
            self.text,
            "struct {name} {} {} {{ {body} }};",
            if bases.is_empty() { "" } else { ":" },
            bases.join(", ")
        );
        let _ = writeln!(
            self.text,
            "static_assert(sizeof({name}) == {} && alignof({name}) == {});",
            layout.size, layout.align
        );
        self.classes.push(id);
    }

    fn add_function(&mut self, index: usize) -> Signature {
        let any = |program: &mut Self| match program.rng.pick(&program.classes) {
            id if program.rng.percent(50) => program.types.record(id).ty,
            _ => program.some_type(50),
        };
        let signature =
            Signature::new(any(self), (0..self.rng.below(10)).map(|_| any(self)).collect());
        let ty = self.types.function(signature.clone());
        let head = self.types.declaration(ty, &format!("f{index}"));
        let _ = writeln!(self.text, "extern \"C\" {head}; auto *use{index} = f{index};");
        signature
    }
}

#[test]
fn classes_match_clang() {
    for (number, variant) in VARIANTS.into_iter().enumerate() {
        for round in 0..scale(1, 20) {
            let mut program =
                Program::new(Rng::new((700_000 + number * 1000 + round) as u64), variant);
            (0..200).for_each(|_| program.add_class());
            let signatures: Vec<_> = (0..500).map(|index| program.add_function(index)).collect();
            let ir = clang_ir(&program.text, &[variant.clang_flags(), vec!["-x", "c++"]].concat());
            let (clang, types) = (Signatures::read(&ir), &program.types);
            let mut classifier = Classifier::new(types);
            for (index, signature) in signatures.iter().enumerate() {
                let (plan, name) =
                    (classifier.plan(signature).expect("a plan"), format!("f{index}"));
                let verdict =
                    compare(types, signature, &plan, &clang.function(&name).expect("clang has it"));
                assert_eq!(verdict, Verdict::Same, "{}: {name} of\n{}", variant.0, program.text);
            }
        }
    }
}
