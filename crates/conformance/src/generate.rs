//! Random C types and prototypes, weighted towards the small and awkward ones.
//!
//! Every type is a typedef `T0`, `T1`… Each also gets a C function `mask_T0(unsigned char *)` that
//! sets the bits which hold its value, so that the compiler itself says what is padding.

mod prototypes;
mod records;
mod scalars;

use std::fmt::Write;

use eightbyte_abi::{Convention, Target};
pub use prototypes::Prototype;
pub(crate) use prototypes::convention_attributes;

use crate::Rng;

/// Helpers that the mask functions use.
pub const MASK_PRELUDE: &str = "\
enum { mask_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };
static void mask_bits(unsigned char *p, unsigned long bits) {
  for (unsigned long i = 0; i < bits; i++) p[i / 8] |= mask_big_endian ? 128 >> i % 8 : 1 << i % 8;
}
static void mask_integer(unsigned char *p, unsigned long bits, unsigned long size) {
  for (unsigned long i = 0; i < bits; i++) p[mask_big_endian ? size - 1 - i / 8 : i / 8] |= 1 << i % 8;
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

/// How much the generator draws on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// The shapes that matter where there are eightbytes.
    Eightbytes,
    /// Also homogeneous aggregates, pairs of a float and an integer, and longer runs of arguments.
    AllShapes,
    /// Also `ms_struct`, realigned integers, and attributes that choose a calling convention.
    Attributes,
}

pub struct Generator {
    pub rng: Rng,
    target: Target,
    scope: Scope,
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
    /// Enums, and integers whose alignment an attribute has changed.
    odd_integers: Vec<Type>,
    /// Types that belong together in a record, which then joins them.
    families: Vec<records::Family>,
    functions: usize,
}

impl Generator {
    /// Makes the scalars, then `count` further types, all of which clang accepts on `target`.
    pub fn new(rng: Rng, target: &Target, count: usize) -> Self {
        let has_eightbytes = target.uses_sysv64(Convention::C);
        let scope = if has_eightbytes { Scope::Eightbytes } else { Scope::AllShapes };
        Self::with_scope(rng, target, count, scope)
    }

    pub fn with_scope(rng: Rng, target: &Target, count: usize, scope: Scope) -> Self {
        let mut generator = Self {
            rng,
            target: target.clone(),
            scope,
            families: Vec::new(),
            types: Vec::new(),
            declarations: String::new(),
            each_declaration: Vec::new(),
            masks: String::new(),
            records: Vec::new(),
            integers: Vec::new(),
            floats: Vec::new(),
            odd_integers: Vec::new(),
            functions: 0,
        };
        generator.scalars();
        if scope > Scope::Eightbytes {
            generator.found_families();
        }
        if scope == Scope::Attributes {
            generator.odd_integers();
        }
        for _ in 0..count {
            match generator.rng.below(100) {
                0..8 => generator.vector(),
                8..10 => generator.bit_int(),
                10..12 => generator.atomic(),
                12..13 => generator.matrix(),
                13..15 => generator.aligned_typedef(),
                15..17 => generator.transparent_union(),
                17..50 if scope > Scope::Eightbytes => generator.family_record(),
                _ => generator.any_record(),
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
}
