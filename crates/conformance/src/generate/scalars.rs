//! Every type but a plain struct or union.

use eightbyte_abi::{Arch, Float};

use super::{Generator, Shape, Type};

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

const FLOATS: [Float; 6] = [
    Float::Float,
    Float::Double,
    Float::Float16,
    Float::BFloat16,
    Float::Float128,
    Float::LongDouble,
];

impl Generator {
    pub(super) fn scalars(&mut self) {
        let target = self.target.clone();
        let shape = |size| if size < 4 { Shape::Narrow } else { Shape::Scalar };
        let long = target.long_size() as usize;
        let standard = INTEGERS.into_iter().filter(|&(_, size)| size < 16 || target.has_int128());
        for (spelling, size) in standard.chain([("long", long), ("unsigned long", long)]) {
            let ty = self.solid(spelling, shape(size), size);
            self.integers.push((ty, spelling));
        }
        for float in FLOATS.into_iter().filter(|&float| target.has_float(float)) {
            let bits = float.format(&target).bits() as usize;
            let (spelling, size) = (float.spelling(), (bits / 8).next_power_of_two());
            let shape = if size < 8 { Shape::Narrow } else { Shape::Scalar };
            let (declaration, mask) =
                (format!("typedef {spelling} @;"), format!("mask_bits(p, {bits});"));
            let ty = self.add(&declaration, &mask, shape, size);
            self.floats.push((ty, spelling));
        }
        self.add("typedef _Bool @;", "mask_integer(p, 1, 1);", Shape::Narrow, 1);
        let is_arm = matches!(target.arch, Arch::AArch64 | Arch::Arm);
        self.solid("__fp16", if is_arm { Shape::Narrow } else { Shape::StorageOnly }, 2);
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

    pub(super) fn odd_integers(&mut self) {
        for (spelling, size, can_repeat) in [
            ("enum { @_a }", 4, true),
            ("enum : unsigned char { @_a }", 1, true),
            ("enum __attribute__((aligned(8))) { @_a }", 4, false),
            ("enum __attribute__((aligned(2))) { @_a }", 4, true),
            ("__attribute__((aligned(1))) int", 4, true),
            ("__attribute__((aligned(4))) long long", 8, true),
            ("__attribute__((aligned(8))) long long", 8, true),
            ("__attribute__((aligned(8))) short", 2, false),
        ] {
            let ty =
                self.solid(spelling, if size < 4 { Shape::Narrow } else { Shape::Scalar }, size);
            self.types[ty.index].can_repeat = can_repeat;
            self.odd_integers.push(ty);
        }
    }

    pub(super) fn element(&mut self) -> Type {
        match self.rng.below(10) {
            0..4 => self.rng.pick(&self.floats[..self.floats.len().min(4)]).0,
            4 => self.rng.pick(&self.floats).0,
            _ => self.rng.pick(&self.integers).0,
        }
    }

    pub(super) fn lanes(&mut self, element: Type, count: usize, attribute: &str) -> Type {
        let shape = if attribute.starts_with("matrix") { Shape::Matrix } else { Shape::Vector };
        // LLVM packs lanes with no padding, those of the x87 format too.
        let mask = format!(
            "mask_bits(p, {count} * _Generic(*({element} *)p, long double: __LDBL_MANT_DIG__ == 64 ? 80 : 8 * sizeof(long double), default: 8 * sizeof({element})));"
        );
        let declaration = format!("typedef {element} @ __attribute__(({attribute}));");
        self.add(&declaration, &mask, shape, (element.size * count).next_power_of_two())
    }

    pub(super) fn vector(&mut self) {
        if self.rng.percent(6) {
            let count = self.rng.pick(&[1, 3, 8, 16, 24, 32, 64]);
            let declaration = format!("typedef _Bool @ __attribute__((ext_vector_type({count})));");
            self.add(&declaration, &format!("mask_bits(p, {count});"), Shape::Vector, 8);
            return;
        }
        let element = self.element();
        // No number of 12-byte lanes makes a power of two.
        let is_odd = self.target.arch == Arch::X86 && element.size == 16;
        if self.rng.percent(25) || is_odd {
            let count = self.rng.between(1, 8);
            self.lanes(element, count, &format!("ext_vector_type({count})"));
            return;
        }
        let size = self.rng.pick(&[2, 4, 8, 8, 16, 16, 16, 32, 32, 64, 64, 128]).max(element.size);
        self.lanes(element, size / element.size, &format!("vector_size({size})"));
    }

    pub(super) fn matrix(&mut self) {
        let (element, rows, columns) =
            (self.element(), self.rng.between(1, 3), self.rng.between(1, 4));
        self.lanes(element, rows * columns, &format!("matrix_type({rows}, {columns})"));
    }

    pub(super) fn bit_int(&mut self) {
        let most = self.rng.pick(&[8, 32, 64, 128, 300]).min(self.target.widest_bit_int() as usize);
        let (bits, sign) = (self.rng.between(2, most), self.rng.pick(&["", "unsigned "]));
        let declaration = format!("typedef {sign}_BitInt({bits}) @;");
        self.add(
            &declaration,
            &format!("mask_integer(p, {bits}, sizeof(@));"),
            Shape::Narrow,
            bits.div_ceil(8),
        );
    }

    pub(super) fn atomic(&mut self) {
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

    pub(super) fn aligned_typedef(&mut self) {
        let (inner, align) = (self.member(16, &[]), self.rng.pick(&[1, 2, 4, 8, 16, 32]));
        let declaration = format!("typedef {inner} @ __attribute__((aligned({align})));");
        let ty = self.add(&declaration, &format!("mask_{inner}(p);"), inner.shape, inner.size);
        self.types[ty.index].can_repeat = false;
    }

    pub(super) fn transparent_union(&mut self) {
        let members = self.rng.pick(&[
            "int *a; const char *b;",
            "short a; unsigned short b;",
            "unsigned char a; char b[1];",
            "long long a; double b;",
            "struct { float x, y; } a; int b[2];",
            if self.target.has_int128() {
                "__int128 a; long long b[2];"
            } else {
                "int a; float b;"
            },
            "struct { double x; long long y; } a; long long b[2];",
            "struct { long long x[3]; } a; long long b[3];",
        ]);
        self.solid(
            &format!("union __attribute__((transparent_union)) {{ {members} }}"),
            Shape::Narrow,
            8,
        );
    }
}
