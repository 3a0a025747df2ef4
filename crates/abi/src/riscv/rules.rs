//! The rules, once in the terms of each architecture's document.

use crate::Rule;
use crate::members::CLANG;

pub(super) struct Rules {
    pub empty: Rule,
    pub scalar: Rule,
    pub scalar_pair: Rule,
    pub aggregate: Rule,
    pub aggregate_pair: Rule,
    pub by_reference: Rule,
    pub float: Rule,
    pub wide_float: Rule,
    pub unnamed: Rule,
    pub float_field: Rule,
    pub integer_field: Rule,
    pub one_float: Rule,
    pub two_floats: Rule,
    pub float_and_integer: Rule,
    pub too_many_fields: Rule,
    pub union: Rule,
    pub other_field: Rule,
    pub no_room_for_fields: Rule,
    pub no_float_register: Rule,
    pub no_integer_register: Rule,
    pub split: Rule,
    pub even_pair: Rule,
}

macro_rules! rules {
    ($xlen:literal, $flen:literal, $integer:expr, $float:expr, $fields:expr, $variadic:expr) => {
        Rules {
            empty: Rule::new("an empty struct or union of no size is ignored", $integer),
            scalar: Rule::new(
                concat!("a scalar of at most ", $xlen, " bits takes one integer register"),
                $integer,
            ),
            scalar_pair: Rule::new(
                concat!("a scalar of 2×", $xlen, " bits takes a pair of integer registers"),
                $integer,
            ),
            aggregate: Rule::new(
                concat!("an aggregate of at most ", $xlen, " bits takes one integer register"),
                $integer,
            ),
            aggregate_pair: Rule::new(
                concat!("an aggregate of at most 2×", $xlen, " bits takes two integer registers"),
                $integer,
            ),
            by_reference: Rule::new(
                concat!(
                    "it has {0 byte}, and what is wider than 2×",
                    $xlen,
                    " bits goes by reference"
                ),
                $integer,
            ),
            float: Rule::new(
                concat!("a real of at most ", $flen, " bits takes a floating-point register"),
                $float,
            ),
            wide_float: Rule::new(
                concat!("`{type}` is wider than ", $flen, ", which is {0} here"),
                $float,
            ),
            unnamed: Rule::new(
                "an argument for the ellipsis never takes a floating-point register",
                $variadic,
            ),
            float_field: Rule::new("flattening finds a real, `{type}`, at byte {0}", $fields),
            integer_field: Rule::new("flattening finds an integer, `{type}`, at byte {0}", $fields),
            one_float: Rule::new(
                "a struct that flattens to one real is passed as that real",
                $fields,
            ),
            two_floats: Rule::new(
                "two reals, flattened or complex, take a floating-point register each",
                $fields,
            ),
            float_and_integer: Rule::new(
                "a struct that flattens to a real and an integer takes one register of each kind",
                $fields,
            ),
            too_many_fields: Rule::new(
                "it flattens to more than two fields, and takes no floating-point register",
                $fields,
            ),
            union: Rule::new(
                "a union is never flattened, and takes no floating-point register",
                $fields,
            ),
            other_field: Rule::new(
                concat!(
                    "`{type}` is neither a real nor an integer of at most ",
                    $xlen,
                    " bits, which keeps the struct out of floating-point registers"
                ),
                $fields,
            ),
            no_room_for_fields: Rule::new(
                "with {0 floating-point register} and {1 integer register} left, its fields cannot \
                 each have one, and it is passed whole",
                $fields,
            ),
            no_float_register: Rule::new("no floating-point register is left for it", $float),
            no_integer_register: Rule::new("but no integer register is left", $integer),
            split: Rule::new(
                "but only one integer register is left, which gets the first half",
                $integer,
            ),
            even_pair: Rule::new(
                concat!(
                    "for the ellipsis, a value that is aligned to 2×",
                    $xlen,
                    " bits starts at an even register"
                ),
                $variadic,
            ),
        }
    };
}

const INTEGER: &str = "RISC-V psABI, 2.1 Integer Calling Convention";
const FLOAT: &str = "RISC-V psABI, 2.2 Hardware Floating-Point Calling Convention";

pub(super) const RISCV: Rules = rules!("XLEN", "ABI_FLEN", INTEGER, FLOAT, FLOAT, INTEGER);
pub(super) const LOONGARCH: Rules = rules!(
    "GRLEN",
    "FRLEN",
    "LoongArch Procedure Call Standard, Passing arguments",
    "LoongArch Procedure Call Standard, Scalars of fundamental types",
    "LoongArch Procedure Call Standard, Structures",
    "LoongArch Procedure Call Standard, Variadic arguments"
);

pub(super) const ZERO_WIDTH: Rule =
    Rule::new("clang flattens no struct that has a zero-width bit-field and two fields", CLANG);
pub(super) const EMPTY_ARRAY: Rule = Rule::new(
    "in C++ an array of empty classes has a size, which keeps the struct out of floating-point \
     registers",
    FLOAT,
);
pub(super) const WIDER_THAN_ABI: Rule =
    Rule::new("but LLVM uses a floating-point register for any float that it can hold", "LLVM");
pub(super) const COMPLEX_INTEGER: Rule =
    Rule::new("clang gives each half of a complex integer in a struct a register", CLANG);
