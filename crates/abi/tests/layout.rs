//! Layouts that differ by target, with clang 22's numbers, and hierarchies of absurd size.

use eightbyte_abi::{
    Base, Class, Convention, Field, Float, Inheritance, Int, Kind, LayoutError, Length, RecordBody,
    RecordDef, RecordId, RecordKind, Signature, Target, Types,
};

const LINUX: &str = "x86_64-unknown-linux-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";
const MSVC_32: &str = "i686-pc-windows-msvc";
const APPLE: &str = "arm64-apple-macosx";

struct Model(Types);

fn base(class: RecordId) -> Base {
    Base { class, is_virtual: false }
}

fn virtual_base(class: RecordId) -> Base {
    Base { class, is_virtual: true }
}

fn deriving(bases: &[Base]) -> Class {
    Class { bases: bases.to_vec(), ..Class::default() }
}

fn dynamic() -> Class {
    Class { dynamic: true, ..Class::default() }
}

impl Model {
    fn new(triple: &str) -> Self {
        Self(Types::new(Target::parse(triple).expect("a supported triple")))
    }

    fn field(&mut self, int: Int) -> Field {
        Field::new(Some(self.0.names.intern("m")), self.0.int(int))
    }

    fn define(
        &mut self,
        class: Option<Class>,
        fields: Vec<Field>,
    ) -> Result<RecordId, LayoutError> {
        let id = self.0.declare_record(RecordKind::Struct, None);
        self.0.define_record(
            id,
            RecordDef { fields, class: class.map(Box::new), ..RecordDef::default() },
        )?;
        Ok(id)
    }

    fn class(&mut self, class: Class, members: &[Int]) -> RecordId {
        let fields = members.iter().map(|&int| self.field(int)).collect();
        self.define(Some(class), fields).expect("a layout")
    }

    fn body(&self, id: RecordId) -> &RecordBody {
        self.0.record(id).body.as_ref().expect("a complete record")
    }

    /// The offsets of the bases, the fields and the virtual bases, and then the size.
    fn numbers(&self, id: RecordId) -> Vec<u64> {
        let body = self.body(id);
        let (bases, fields) = (body.bases().map(|it| it.1), body.fields().map(|it| it.1 / 8));
        let virtual_bases = body.virtual_bases.iter().map(|it| it.1);
        bases.chain(fields).chain(virtual_bases).chain([body.layout.size]).collect()
    }
}

/// Holds [`Model::numbers`] of the record that `build` makes against those for each target.
#[track_caller]
fn check(build: impl Fn(&mut Model) -> RecordId, expected: &[(&str, &[u64])]) {
    for &(triple, numbers) in expected {
        let mut model = Model::new(triple);
        let id = build(&mut model);
        assert_eq!(model.numbers(id), numbers, "{triple}");
    }
}

#[test]
fn scalars_align_by_target() {
    // struct { char a; double b; long double c; }
    let build = |model: &mut Model| {
        let floats =
            [Float::Double, Float::LongDouble].map(|it| Field::new(None, model.0.float(it)));
        let fields = vec![model.field(Int::Char), floats[0], floats[1]];
        model.define(None, fields).expect("a layout")
    };
    check(
        build,
        &[
            (LINUX, &[0, 8, 16, 32]),
            ("i686-unknown-linux-gnu", &[0, 4, 12, 24]),
            ("i686-w64-windows-gnu", &[0, 8, 16, 32]),
            (MSVC_32, &[0, 8, 16, 24]),
        ],
    );
}

#[test]
fn a_zero_width_bit_field_means_three_things() {
    // struct { char a; int : 0; char b; }
    let build = |model: &mut Model| {
        let zero = Field { name: None, bit_width: Some(0), ..model.field(Int::Int) };
        let fields = vec![model.field(Int::Char), zero, model.field(Int::Char)];
        model.define(None, fields).expect("a layout")
    };
    check(
        build,
        &[
            (LINUX, &[0, 4, 4, 5]),
            (APPLE, &[0, 4, 4, 5]),
            ("aarch64-unknown-linux-gnu", &[0, 4, 4, 8]),
            (MSVC, &[0, 1, 1, 2]),
            ("x86_64-w64-windows-gnu", &[0, 1, 1, 2]),
        ],
    );
}

#[test]
fn tail_padding_is_reused_by_each_abi_s_idea_of_a_pod() {
    // class A { int a; char b; }; struct B : A { char c; };
    let build = |model: &mut Model| {
        let a = model.class(Class { non_pod: true, ..Class::default() }, &[Int::Int, Int::Char]);
        model.class(deriving(&[base(a)]), &[Int::Char])
    };
    check(build, &[(LINUX, &[0, 5, 8]), (APPLE, &[0, 8, 12]), (MSVC, &[0, 8, 12])]);
}

#[test]
fn a_nearly_empty_virtual_base_lies_in_the_first_class_that_claims_it() {
    // struct V { virtual void f(); }; struct A : virtual V { int a; }; B is like A; struct C : A, B {};
    let build = |model: &mut Model| {
        let v = model.class(dynamic(), &[]);
        let sides = [(); 2].map(|()| base(model.class(deriving(&[virtual_base(v)]), &[Int::Int])));
        model.class(deriving(&sides), &[])
    };
    check(build, &[(LINUX, &[0, 16, 0, 32]), (MSVC, &[0, 16, 32, 40]), (MSVC_32, &[0, 8, 16, 20])]);
}

#[test]
fn empty_members_overlap_all_but_their_own_kind() {
    // struct E {}; struct S { int i; [[no_unique_address]] E a, b; };
    let build = |model: &mut Model| {
        let empty = model.class(Class::default(), &[]);
        let member =
            Field { no_unique_address: true, ..Field::new(None, model.0.record(empty).ty) };
        let fields = vec![model.field(Int::Int), member, member];
        model.define(Some(Class::default()), fields).expect("a layout")
    };
    check(build, &[(LINUX, &[0, 0, 4, 8]), (MSVC, &[0, 0, 1, 4])]);
}

#[test]
fn a_member_pointer_on_msvc_follows_its_class_until_that_is_fixed() {
    let mut model = Model::new(MSVC);
    let types = &mut model.0;
    let pointee = types.function(Signature::new(types.void(), Vec::new()));
    let sizes = [None, Some(Inheritance::Unspecified)].map(|fixed| {
        let class = types.declare_record(RecordKind::Struct, None);
        let pointer = types.intern(Kind::MemberPointer { class, pointee });
        fixed.into_iter().for_each(|it| types.fix_inheritance(class, it));
        types.define_record(class, RecordDef::default()).expect("a layout");
        types.size(pointer)
    });
    assert_eq!(sizes, [8, 24]);
}

/// Each level derives from two classes that both derive from the level before.
fn diamonds(
    model: &mut Model,
    root: RecordId,
    link: fn(RecordId) -> Base,
) -> Result<RecordId, LayoutError> {
    (0..40).try_fold(root, |below, _| {
        let left = model.define(Some(deriving(&[link(below)])), Vec::new())?;
        let right = model.define(Some(deriving(&[link(below)])), Vec::new())?;
        model.define(Some(deriving(&[base(left), base(right)])), Vec::new())
    })
}

#[test]
fn a_million_million_paths_through_a_hierarchy_are_not_walked() {
    for triple in [LINUX, MSVC] {
        let mut model = Model::new(triple);
        let root = model.class(dynamic(), &[]);
        let shared = diamonds(&mut model, root, virtual_base).expect("a layout");
        assert_eq!(model.body(shared).virtual_bases.len(), 40);

        let empty = model.class(Class::default(), &[]);
        let root = model.class(deriving(&[base(empty)]), &[Int::Char]);
        let repeated = diamonds(&mut model, root, base).expect("a layout");
        let types = &model.0;
        let wire = types.memory_type(types.record(repeated).ty);
        assert_eq!(types.target().data_layout().size(wire), model.body(repeated).layout.size);
        assert!(model.body(repeated).layout.size >= 1 << 40);
    }
}

#[test]
fn too_many_empty_subobjects_are_refused() {
    let mut model = Model::new(LINUX);
    let root = model.class(Class::default(), &[]);
    assert_eq!(diamonds(&mut model, root, base), Err(LayoutError::TooIntricate));
}

#[test]
fn wide_classes_and_long_arrays_are_laid_out() {
    let mut model = Model::new(LINUX);
    let empty = model.class(Class::default(), &[]);
    let bases: Vec<_> =
        (0..20_000).map(|_| base(model.class(deriving(&[base(empty)]), &[]))).collect();
    let wide = model.class(deriving(&bases), &[]);
    assert_eq!(model.body(wide).layout.size, 20_000);

    let array = model.0.array(model.0.record(empty).ty, Length::Fixed(1 << 40));
    let long = model.define(Some(deriving(&[base(empty)])), vec![Field::new(None, array)]);
    assert_eq!(model.numbers(long.expect("a layout")), [0, 1, (1 << 40) + 1]);
}

#[test]
fn values_that_clang_cannot_pass_are_named() {
    let mut model = Model::new(MSVC);
    let class = model.class(Class::default(), &[Int::Int]);
    let ids = [false, true].map(|non_trivial_for_calls| {
        model.class(Class { non_trivial_for_calls, ..deriving(&[virtual_base(class)]) }, &[])
    });
    let types = &mut model.0;
    let unsound =
        ids.map(|id| types.unsound_in_calls(types.record(id).ty, Convention::C).is_some());
    assert_eq!(unsound, [true, false]);

    let pointee = types.function(Signature::new(types.void(), Vec::new()));
    let pointer = types.intern(Kind::MemberPointer { class, pointee });
    let unsound =
        [Convention::SysV64, Convention::C].map(|it| types.unsound_in_calls(pointer, it).is_some());
    assert_eq!(unsound, [true, false]);
}
