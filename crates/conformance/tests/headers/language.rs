//! The corners of the language, each read by us and by clang.

use std::fmt::Write;

use eightbyte_c::{NoFiles, Options, read};
use eightbyte_conformance::variant::Variant;
use eightbyte_conformance::{Rng, scale};

use crate::judge::{ask_clang, assert_none};

const LINUX: Variant = Variant("x86_64-unknown-linux-gnu");
const OTHERS: [Variant; 3] = [
    Variant("x86_64-unknown-linux-gnux32"),
    Variant("x86_64-apple-macosx"),
    Variant("x86_64-sie-ps5"),
];

/// Every function and record of `source` is as clang has it, under options that both sides take.
fn check(source: &str, variant: Variant, flags: &[&str]) {
    let value = |prefix| flags.iter().find_map(|flag| flag.strip_prefix(prefix));
    let options = Options {
        standard: value("-std=").unwrap_or("gnu17").parse().expect("a standard"),
        short_enums: flags.contains(&"-fshort-enums"),
        ms_extensions: flags.contains(&"-fms-extensions"),
        pack_struct: value("-fpack-struct=").map(|n| n.parse().expect("a number")),
        ..Options::default()
    };
    let unit = read("corner.h", source, &variant.target(), &options, &NoFiles);
    let all =
        [&variant.clang_flags()[..], &["-std=gnu17", "-fenable-matrix", "-Wno-parentheses"], flags]
            .concat();
    assert_none(
        &format!("{} {flags:?}", variant.0),
        &ask_clang(source, &all, &unit).differences(&unit),
    );
}

#[test]
fn declarations() {
    let source = include_str!("declarations.h");
    for flags in [&[][..], &["-fshort-enums"], &["-fpack-struct=1"], &["-fpack-struct=4"]] {
        check(source, LINUX, flags);
    }
    OTHERS.into_iter().for_each(|variant| check(source, variant, &[]));
}

#[test]
fn c23() {
    check(include_str!("c23.h"), LINUX, &["-std=c23", "-ffreestanding"]);
}

#[test]
fn c89() {
    let source = "f(); static g(a, b, c) char *b; float c; { return a; } extern x, *h(void);
         (*callback)(); main(argc, argv) char **argv; { return g(0, 0, 0); }";
    check(source, LINUX, &["-std=gnu89"]);
}

#[test]
fn microsoft_extensions() {
    let source = "
        __declspec(align(32)) struct A { char c; }; struct __declspec(align(16)) B { __int16 s; };
        struct C { __declspec(align(8)) __int8 c; unsigned __int64 q; __unaligned int *p; };
        typedef __declspec(align(16)) struct { float x; } D;
        __declspec(align(16)) struct F; struct F { char c; };
        struct G { char first; struct B; D; struct Inner { double d; }; };
        typedef struct Inner Wide __attribute__((aligned(32))); struct H { char c; Wide; };
        __declspec(align(16)) __attribute__((aligned(32))) struct I { char c; } i;
        typedef __attribute__((aligned(32))) __declspec(align(16)) struct J { char c; } Both;
        struct K { char c; Both b; __typeof__(int __attribute__((mode(QI)))) m[9]; };
        __pragma(pack(push, 2)) struct E { char c; __int32 i; }; __pragma(pack(pop))
        __declspec(noreturn noinline) void __cdecl f(struct A, struct B, struct C, D, struct E);
        static __forceinline int __stdcall g(unsigned __int8 a, long __w64 b) { return a; }
        typedef int (__fastcall *callback)(struct E, int * __ptr64 p);";
    check(source, LINUX, &["-fms-extensions"]);
}

/// A record whose layout shows an expression's value, size and signedness.
fn reveal(number: usize, expression: &str, text: &mut String) {
    let _ = write!(
        text,
        "struct e{number} {{ char size[sizeof({expression})], sign[1 + ((__typeof__({expression}))-1 < 0)]"
    );
    for shift in [0, 16, 32, 48] {
        let _ =
            write!(text, ", bits{shift}[(unsigned long long)({expression}) >> {shift} & 0xffff]");
    }
    text.push_str("; };\n");
}

#[test]
fn constant_expressions() {
    let (prelude, expressions) =
        include_str!("constants.txt").split_once("\n\n").expect("two parts");
    let mut source = format!("{prelude}\n");
    for (number, expression) in expressions.lines().enumerate() {
        reveal(number + prelude.lines().count() + 2, expression, &mut source);
    }
    check(&source, LINUX, &[]);
    OTHERS.into_iter().for_each(|variant| check(&source, variant, &[]));
}

fn random_expression(rng: &mut Rng, depth: usize) -> String {
    const NUMBERS: &str = "0 1 2 7 31 127 128 255 0x7fff 65535 2147483647 2147483648 0x80000000 \
        4294967295 0xffffffff 037777777777 9223372036854775807 0xffffffffffffffff";
    const TYPES: &str = "_Bool,char,unsigned char,short,unsigned short,int,unsigned,long,\
        unsigned long,long long,__int128,unsigned __int128,_BitInt(32),unsigned _BitInt(37)";
    let pick = |rng: &mut Rng, list: &'static str, separator| {
        rng.pick(&list.split(separator).collect::<Vec<_>>())
    };
    if depth == 0 {
        return format!(
            "{}{}",
            pick(rng, NUMBERS, ' '),
            rng.pick(&["", "", "", "u", "l", "UL", "ll", "llu"])
        );
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = rng.below(depth);
        random_expression(rng, depth)
    });
    match rng.below(8) {
        0 => format!("({} {a})", pick(rng, "- ~ ! +", ' ')),
        1 | 2 => format!("(({}){a})", pick(rng, TYPES, ',')),
        3 => format!("({a} ? {b} : {c})"),
        4 => format!("({a} {} ({b} & 15))", pick(rng, "<< >>", ' ')),
        5 => format!("({a} {} ({b} & 62 | 1))", pick(rng, "/ %", ' ')),
        _ => {
            let [first, second] =
                [(); 2].map(|()| pick(rng, "+ - * & | ^ < > <= >= == != && ||", ' '));
            format!("({a} {first} {b} {second} {c})")
        }
    }
}

#[test]
fn random_constant_expressions() {
    for (seed, variant) in [(1, LINUX), (2, OTHERS[0])] {
        let (mut rng, mut source) = (Rng::new(seed), String::new());
        for number in 0..scale(500, 5000) {
            reveal(number, &random_expression(&mut rng, 3), &mut source);
        }
        check(&source, variant, &[]);
    }
}
