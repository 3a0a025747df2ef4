//! Random C types and prototypes, weighted towards the small and awkward ones.
//!
//! Every type is a typedef `T0`, `T1`… Each also gets a C function `mask_T0(unsigned char *)` that
//! sets the bits which hold its value, so that the compiler itself says what is padding.

use std::fmt::Write;

use eightbyte_abi::{FloatFormat, Target};

use crate::Rng;

const INTEGERS: [(&str, usize); 11] = [
    ("char", 1),
    ("signed char", 1),
    ("unsigned char", 1),
    ("short", 2),
    ("unsigned short", 2),
    ("int", 4),
    ("unsigned", 4),
    ("long long", 8),
    ("unsigned long long", 8),
    ("__int128", 16),
    ("unsigned __int128", 16),
];

/// Helpers that the mask functions use.
pub const MASK_PRELUDE: &str = "\
static void mask_bits(unsigned char *p, unsigned long bits) {
  for (unsigned long i = 0; i < bits; i++) p[i / 8] |= 1 << i % 8;
}
static void mask_or(unsigned char *p, const void *q, unsigned long size) {
  for (unsigned long i = 0; i < size; i++) p[i] |= ((const unsigned char *)q)[i];
}
";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Promoted when it is an argument for an ellipsis.
    Narrow,
    Scalar,
    Vector,
    Matrix,
    Record,
    Atomic,
    /// It can be a member but no parameter.
    StorageOnly,
}

#[derive(Clone, Copy, Debug)]
pub struct Type {
    pub index: usize,
    pub shape: Shape,
    /// A rough size, to keep aggregates near the sizes where the rules are.
    size: usize,
    /// Clang refuses an array of an over-aligned typedef and crashes on one of empty structs.
    can_repeat: bool,
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "T{}", self.index)
    }
}

#[derive(Clone, Debug)]
pub struct Prototype {
    pub name: String,
    pub result: Option<Type>,
    pub params: Vec<Type>,
    /// For a variadic function, the arguments of one call. None of them needs promotion.
    pub ellipsis: Option<Vec<Type>>,
}

impl Prototype {
    /// The parameters, then the arguments for the ellipsis.
    pub fn arguments(&self) -> impl Iterator<Item = &Type> {
        self.params.iter().chain(self.ellipsis.iter().flatten())
    }

    /// `T3 f(T1 p0, T2 p1)`, under any name.
    pub fn head(&self, name: &str) -> String {
        let result = self.result.map_or("void".to_owned(), |ty| ty.to_string());
        let mut params: Vec<_> =
            self.params.iter().enumerate().map(|(at, ty)| format!("{ty} p{at}")).collect();
        params.extend(self.ellipsis.as_ref().map(|_| "...".to_owned()));
        format!(
            "{result} {name}({})",
            if params.is_empty() { "void".to_owned() } else { params.join(", ") }
        )
    }

    /// The call as `--call` takes it.
    pub fn call(&self) -> String {
        format!(
            "{}({})",
            self.name,
            self.arguments().map(Type::to_string).collect::<Vec<_>>().join(", ")
        )
    }
}

pub struct Generator {
    pub rng: Rng,
    pub types: Vec<Type>,
    /// The typedefs so far.
    pub declarations: String,
    /// The same, type by type.
    pub each_declaration: Vec<String>,
    /// Their mask functions, which follow [`MASK_PRELUDE`].
    pub masks: String,
    /// Each record's typedef with the members that have an `offsetof`.
    pub records: Vec<(Type, Vec<String>)>,
    integers: Vec<(Type, &'static str)>,
    floats: Vec<(Type, &'static str)>,
    functions: usize,
}

impl Generator {
    /// Makes the scalars, then `count` further types, all of which clang accepts on `target`.
    pub fn new(rng: Rng, target: &Target, count: usize) -> Self {
        let mut generator = Self {
            rng,
            types: Vec::new(),
            declarations: String::new(),
            each_declaration: Vec::new(),
            masks: String::new(),
            records: Vec::new(),
            integers: Vec::new(),
            floats: Vec::new(),
            functions: 0,
        };
        generator.scalars(target);
        for _ in 0..count {
            match generator.rng.below(100) {
                0..8 => generator.vector(),
                8..10 => generator.bit_int(),
                10..12 => generator.atomic(),
                12..13 => generator.matrix(),
                13..15 => generator.aligned_typedef(),
                15..17 => generator.transparent_union(),
                _ => generator.record(),
            }
        }
        generator
    }

    /// `declaration` has `@` for the name. `mask` is the body of the mask function.
    fn add(&mut self, declaration: &str, mask: &str, shape: Shape, size: usize) -> Type {
        let ty = Type { index: self.types.len(), shape, size, can_repeat: size > 0 };
        let name = ty.to_string();
        let declaration = declaration.replace('@', &name);
        let _ = writeln!(self.declarations, "{declaration}");
        self.each_declaration.push(declaration);
        let _ = writeln!(
            self.masks,
            "static void mask_{name}(unsigned char *p) {{ {} }}",
            mask.replace('@', &name)
        );
        self.types.push(ty);
        ty
    }

    fn solid(&mut self, spelling: &str, shape: Shape, size: usize) -> Type {
        self.add(&format!("typedef {spelling} @;"), "mask_bits(p, 8 * sizeof(@));", shape, size)
    }

    fn scalars(&mut self, target: &Target) {
        let shape = |size| if size < 4 { Shape::Narrow } else { Shape::Scalar };
        let long = target.pointer_size as usize;
        for (spelling, size) in
            INTEGERS.into_iter().chain([("long", long), ("unsigned long", long)])
        {
            let ty = self.solid(spelling, shape(size), size);
            self.integers.push((ty, spelling));
        }
        let quad = target.has_float128().then_some(("__float128", 16));
        for (spelling, size) in
            [("float", 4), ("double", 8), ("_Float16", 2), ("__bf16", 2)].into_iter().chain(quad)
        {
            let ty =
                self.solid(spelling, if size < 8 { Shape::Narrow } else { Shape::Scalar }, size);
            self.floats.push((ty, spelling));
        }
        let bits = if target.long_double == FloatFormat::X87 { 80 } else { 128 };
        let ty = self.add(
            "typedef long double @;",
            &format!("mask_bits(p, {bits});"),
            Shape::Scalar,
            16,
        );
        self.floats.push((ty, "long double"));
        self.add("typedef _Bool @;", "mask_bits(p, 1);", Shape::Narrow, 1);
        self.solid("__fp16", Shape::StorageOnly, 2);
        self.solid("const char *", Shape::Scalar, long);
        self.add("typedef int (*@)(float);", "mask_bits(p, 8 * sizeof(@));", Shape::Scalar, long);
        self.solid("enum { @_a = -1 }", Shape::Scalar, 4);
        self.solid("enum { @_a = 1LL << 40 }", Shape::Scalar, 8);
        self.solid("enum __attribute__((packed)) { @_a = 200 }", Shape::Narrow, 1);
        self.solid("enum : short { @_a }", Shape::Narrow, 2);
        let parts = self.floats.iter().chain(&self.integers[..9]).filter(|part| part.1 != "__bf16");
        for (part, spelling) in parts.copied().collect::<Vec<_>>() {
            let mask = format!("mask_{part}(p); mask_{part}(p + sizeof({part}));");
            self.add(
                &format!("typedef _Complex {spelling} @;"),
                &mask,
                Shape::Scalar,
                part.size * 2,
            );
        }
    }

    fn element(&mut self) -> Type {
        match self.rng.below(10) {
            0..4 => self.rng.pick(&self.floats[..4]).0,
            4 => self.rng.pick(&self.floats).0,
            _ => self.rng.pick(&self.integers).0,
        }
    }

    fn lanes(&mut self, element: Type, count: usize, attribute: &str) {
        let shape = if attribute.starts_with("matrix") { Shape::Matrix } else { Shape::Vector };
        // LLVM packs lanes with no padding, those of the x87 format too.
        let mask = format!(
            "mask_bits(p, {count} * _Generic(*({element} *)p, long double: __LDBL_MANT_DIG__ == 64 ? 80 : 128, default: 8 * sizeof({element})));"
        );
        let declaration = format!("typedef {element} @ __attribute__(({attribute}));");
        self.add(&declaration, &mask, shape, (element.size * count).next_power_of_two());
    }

    fn vector(&mut self) {
        if self.rng.percent(6) {
            let count = self.rng.pick(&[1, 3, 8, 16, 24, 32, 64]);
            let declaration = format!("typedef _Bool @ __attribute__((ext_vector_type({count})));");
            self.add(&declaration, &format!("mask_bits(p, {count});"), Shape::Vector, 8);
            return;
        }
        let element = self.element();
        if self.rng.percent(25) {
            let count = self.rng.between(1, 8);
            return self.lanes(element, count, &format!("ext_vector_type({count})"));
        }
        let size = self.rng.pick(&[2, 4, 8, 8, 16, 16, 16, 32, 32, 64, 64, 128]).max(element.size);
        self.lanes(element, size / element.size, &format!("vector_size({size})"));
    }

    fn matrix(&mut self) {
        let (element, rows, columns) =
            (self.element(), self.rng.between(1, 3), self.rng.between(1, 4));
        self.lanes(element, rows * columns, &format!("matrix_type({rows}, {columns})"));
    }

    fn bit_int(&mut self) {
        let most = self.rng.pick(&[8, 32, 64, 128, 300]);
        let (bits, sign) = (self.rng.between(2, most), self.rng.pick(&["", "unsigned "]));
        let declaration = format!("typedef {sign}_BitInt({bits}) @;");
        self.add(&declaration, &format!("mask_bits(p, {bits});"), Shape::Narrow, bits.div_ceil(8));
    }

    fn atomic(&mut self) {
        let value = match self.records.len() {
            count if count > 0 && self.rng.percent(40) => self.records[self.rng.below(count)].0,
            _ => self.element(),
        };
        // An atomic of no size gets a byte in C and more in IR, and clang's struct types go wrong.
        let value = if value.size == 0 { self.element() } else { value };
        self.add(
            &format!("typedef _Atomic({value}) @;"),
            &format!("mask_{value}(p);"),
            Shape::Atomic,
            value.size,
        );
    }

    fn aligned_typedef(&mut self) {
        let (inner, align) = (self.member(16), self.rng.pick(&[1, 2, 4, 8, 16, 32]));
        let declaration = format!("typedef {inner} @ __attribute__((aligned({align})));");
        let ty = self.add(&declaration, &format!("mask_{inner}(p);"), inner.shape, inner.size);
        self.types[ty.index].can_repeat = false;
    }

    fn transparent_union(&mut self) {
        let members = self.rng.pick(&[
            "int *a; const char *b;",
            "short a; unsigned short b;",
            "unsigned char a; char b[1];",
            "long long a; double b;",
            "struct { float x, y; } a; int b[2];",
            "__int128 a; long long b[2];",
            "struct { double x; long long y; } a; long long b[2];",
            "struct { long long x[3]; } a; long long b[3];",
        ]);
        self.solid(
            &format!("union __attribute__((transparent_union)) {{ {members} }}"),
            Shape::Narrow,
            8,
        );
    }

    /// A type of at most about `room` bytes.
    fn member(&mut self, room: usize) -> Type {
        for _ in 0..8 {
            let ty = match self.rng.below(100) {
                0..35 => self.rng.pick(&self.floats[..2]).0,
                35..55 => self.element(),
                _ => self.rng.pick(&self.types),
            };
            if ty.size <= room {
                return ty;
            }
        }
        self.integers[0].0
    }

    fn record(&mut self) {
        let room = self.rng.pick(&[4, 8, 8, 12, 16, 16, 16, 16, 16, 24, 32, 32, 64, 100]);
        let mut members = Members::default();
        let is_union = self.rng.percent(28);
        let body = self.body(is_union, room, &mut members, 0);
        let mut declaration = format!("typedef {} @;", body.text);
        if self.rng.percent(5) {
            let pack = self.rng.pick(&[1, 2, 4, 8]);
            declaration = format!("#pragma pack(push, {pack})\n{declaration}\n#pragma pack(pop)");
        }
        let ty = self.add(&declaration, &members.mask, Shape::Record, body.size);
        self.records.push((ty, members.addressable));
    }

    fn body(&mut self, is_union: bool, room: usize, members: &mut Members, depth: usize) -> Piece {
        let (mut text, mut size) = (String::new(), 0);
        let count = self.rng.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 8]);
        let bit_fields = self.rng.pick(&[0, 0, 0, 10, 60]);
        for _ in 0..count {
            let left = if is_union { room } else { room.saturating_sub(size) };
            let member = match self.rng.below(100) {
                _ if left == 0 => break,
                chance if chance < bit_fields => self.bit_field(members),
                95.. if depth < 2 => {
                    let is_union = self.rng.percent(50);
                    self.body(is_union, left, members, depth + 1)
                }
                _ => self.field(left, members),
            };
            let _ = write!(text, "{}; ", member.text);
            size = if is_union { size.max(member.size) } else { size + member.size };
        }
        if depth == 0 && !is_union && self.rng.percent(2) {
            let _ = write!(text, "{} tail[]; ", self.element());
        }
        let attribute = self.attribute(8, 5);
        Piece {
            text: format!("{}{attribute} {{ {text}}}", if is_union { "union" } else { "struct" }),
            size,
        }
    }

    fn attribute(&mut self, packed: usize, aligned: usize) -> String {
        let mut text =
            if self.rng.percent(packed) { " __attribute__((packed))" } else { "" }.to_owned();
        if self.rng.percent(aligned) {
            let _ = write!(
                text,
                " __attribute__((aligned({})))",
                self.rng.pick(&[1, 2, 4, 8, 8, 16, 32])
            );
        }
        text
    }

    fn field(&mut self, room: usize, members: &mut Members) -> Piece {
        let (ty, name) = (self.member(room), members.name());
        let mut text = format!("{ty} {name}");
        let mut count = 1;
        while ty.can_repeat && count > 0 && self.rng.percent(18) {
            // An inner dimension of 0 would make an array of empty elements.
            let least = usize::from(text.contains('[') || self.rng.percent(88));
            let length = self.rng.between(least, least * (room / (ty.size * count)).clamp(1, 8));
            let _ = write!(text, "[{length}]");
            count *= length;
        }
        let _ = write!(
            members.mask,
            "for (int i = 0; i < {count}; i++) mask_{ty}(p + __builtin_offsetof(@, {name}) + i * sizeof({ty})); "
        );
        members.addressable.push(name);
        Piece { text: text + &self.attribute(2, 4), size: ty.size * count }
    }

    fn bit_field(&mut self, members: &mut Members) -> Piece {
        let (ty, most) = match self.rng.below(20) {
            0 => ("_Bool".to_owned(), 1),
            1 => ("unsigned _BitInt(37)".to_owned(), 37),
            _ => {
                let ty = self.rng.pick(&self.integers).0;
                (ty.to_string(), ty.size * 8)
            }
        };
        let most = most.min(self.rng.pick(&[4, 12, 33, 128]));
        let width = self.rng.between(1, most);
        let (name, width) = match self.rng.below(10) {
            0 => (String::new(), 0),
            1 | 2 => (String::new(), width),
            _ => (members.name(), width),
        };
        if !name.is_empty() {
            let _ =
                write!(members.mask, "{{ static @ t; t.{name} = -1; mask_or(p, &t, sizeof t); }} ");
        }
        Piece {
            text: format!("{ty} {name} : {width}{}", self.attribute(3, 3)),
            size: width.div_ceil(8),
        }
    }

    fn value(&mut self, allowed: impl Fn(Shape) -> bool) -> Type {
        loop {
            let ty = if self.rng.percent(25) { self.member(8) } else { self.rng.pick(&self.types) };
            if ty.shape != Shape::StorageOnly && allowed(ty.shape) {
                return ty;
            }
        }
    }

    /// A new prototype, often with enough parameters to use up one kind of register.
    pub fn prototype(&mut self) -> Prototype {
        let filler = self.rng.pick(&[self.integers[7].0, self.floats[1].0]);
        let fillers = if self.rng.percent(35) { self.rng.between(3, 8) } else { 0 };
        let count = self.rng.pick(&[0, 1, 1, 2, 2, 3, 4, 6, 10]);
        let mut params = vec![filler; fillers];
        params.extend((0..count).map(|_| self.value(|_| true)));
        let result = self.rng.percent(85).then(|| self.value(|_| true));
        let ellipsis = (!params.is_empty() && self.rng.percent(10)).then(|| {
            let unpromoted =
                |shape| !matches!(shape, Shape::Narrow | Shape::Atomic | Shape::Matrix);
            (0..self.rng.below(5)).map(|_| self.value(unpromoted)).collect()
        });
        self.functions += 1;
        Prototype { name: format!("f{}", self.functions - 1), result, params, ellipsis }
    }
}

struct Piece {
    text: String,
    size: usize,
}

/// What a record has gathered, through its anonymous members too.
#[derive(Default)]
struct Members {
    count: usize,
    mask: String,
    addressable: Vec<String>,
}

impl Members {
    fn name(&mut self) -> String {
        self.count += 1;
        format!("m{}", self.count - 1)
    }
}
