//! Macro expansion and predefined macros, against `clang -E`.

use std::collections::HashMap;
use std::fmt::Write;

use eightbyte_abi::Target;
use eightbyte_c::{NoFiles, Options, predefined_macros, read};
use eightbyte_conformance::errors;
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::{OTHER_TRIPLES, OTHER_VARIANTS, VARIANTS, Variant};
use eightbyte_conformance::{Rng, scale};

use crate::judge::assert_none;

/// Expands `text` on both sides; a failed assertion's message shows our expansion. False if clang
/// rejects the program.
fn check(definitions: &str, text: &str) -> bool {
    let source =
        format!("#define Q(...) #__VA_ARGS__\n#define SHOW(...) Q(__VA_ARGS__)\n{definitions}\n");
    let scratch = Scratch::default();
    scratch.write("input.c", format!("{source}SHOW({text})"));
    let Ok(clang) = scratch.try_run("clang-22", &["-E", "-P", "-w", "input.c"]) else {
        return false;
    };
    let clang = clang.trim();
    let unit = read(
        "input.c",
        &format!("{source}_Static_assert(0, SHOW({text}));"),
        &Target::default(),
        &Options::default(),
        &NoFiles,
    );
    let ours: Vec<_> =
        unit.diagnostics.iter().map(|diagnostic| diagnostic.message.replace(' ', "")).collect();
    let expected =
        clang[1..clang.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\").replace(' ', "");
    assert_eq!(ours, [format!("staticassertionfailed:{expected}")], "{definitions}\n{text}");
    true
}

#[test]
fn expansions() {
    let cases = [
        ("#define f(a) a*g\n#define g(a) f(a)", "f(2)(9) f(f(1)) g g(g)(3)"),
        ("#define a a b\n#define b b a\n#define id(x) x", "a b id(a) id(id)(b) id()"),
        (
            "#define cat(a, b) a ## b\n#define ab done\n#define a no",
            "cat(a, b) cat(, a) cat(a, ) cat(,) cat(1, e) cat(<, <=) cat(L, 'x')",
        ),
        (
            "#define three(a, b, c) a ## b ## c",
            "three(1,2,3) three(,4,5) three(6,,7) three(,,) three(x y, z w, v u)",
        ),
        ("#define s(x) #x\n#define t(x) s(x)\n#define N 4", r#"s(N) t(N) s("a\n" '"') s()"#),
        (
            "#define v(f, ...) g(f __VA_OPT__(,) __VA_ARGS__)\n#define E",
            "v(1) v(1,) v(1, 2, 3) v(1, E) v((a, b), c)",
        ),
        (
            "#define o(a, ...) a ## __VA_OPT__(x ## a y) ## z #__VA_OPT__(a b)",
            "o(p) o(p, 1) o(, 1)",
        ),
        (
            "#define gnu(f, rest...) g(f, ## rest)\n#define only(...) h(0, ##__VA_ARGS__)",
            "gnu(1) gnu(1,) gnu(1, 2, 3) only() only(4) gnu(1, gnu(2))",
        ),
        (
            "#define E()\n#define D(m) m E()\n#define X(...) __VA_ARGS__\n#define A() 1",
            "D(A)() X(D(A)())",
        ),
        ("#define v(x, ...) g(0, x ## __VA_ARGS__)", "v() v(1) v(, 2) v(1, 2)"),
        ("#define hh # ## #\n#define s(x) #x\n#define t(x) s(x)", "t(a hh b)"),
        ("#define lo\\\nng(x) x /* a\n b */ + \\  \n 1 // c \\\n d", "long(2) lo\\\nng(3)"),
        (
            "#define A 1\n#pragma push_macro(\"A\")\n#undef A\n#define A 2\n#pragma pop_macro(\"A\")\n#line 90",
            "A __LINE__ __COUNTER__ __COUNTER__ __FILE__",
        ),
        (
            "#if -1 > 0u && (2 || 1 / 0) && '\\377' < 0 && 1 << 62 > 0 && (0 ? 1u : -1) > 0\n#define R 1\n#endif",
            "R",
        ),
        ("#define D defined(D) && !defined X\n#if D\n#define R 1\n#elif 1/0\n#endif", "R"),
        (
            "#if 0\n don't \"/*\" \n#bogus\n#if 1\n#else\n#endif\n/*\n#endif\n*/\n#elif 1\n#define R 1\n#else\n#define R 2\n#endif",
            "R",
        ),
        (
            "#define H <stddef.h>\n#if __has_include(H) && !__has_include(\"none.h\")\n#define R 1\n#endif",
            "R",
        ),
        (
            "",
            "__has_attribute(__packed__) __has_attribute(access) __has_builtin(__builtin_expect) __has_builtin(__builtin_va_arg_pack)",
        ),
        (
            "",
            "__has_feature(c_atomic) __has_feature(blocks) __has_extension(c_fixed_enum) __is_identifier(int) __is_identifier(__int64) __is_target_os(linux)",
        ),
    ];
    for (definitions, text) in cases {
        assert!(check(definitions, text), "clang rejects {definitions}\n{text}");
    }
}

/// Balanced tokens over five macros that call one another, and the parameters given.
fn random_tokens(rng: &mut Rng, parameters: &[&'static str], depth: usize) -> String {
    let word = |rng: &mut Rng| match parameters {
        [_, ..] if rng.percent(45) => rng.pick(parameters),
        _ => rng.pick(&["A", "B", "F", "G", "V", "z"]),
    };
    let item = |rng: &mut Rng| match rng.below(10) {
        0..=3 if depth > 0 => {
            let name = if rng.percent(70) { rng.pick(&["F", "G", "V"]) } else { word(rng) };
            let count = if name == "V" { rng.between(1, 3) } else { 1 };
            let arguments: Vec<_> =
                (0..count).map(|_| random_tokens(rng, parameters, depth - 1)).collect();
            format!("{name}({})", arguments.join(","))
        }
        4 if !parameters.is_empty() => format!("{} ## {}", word(rng), word(rng)),
        5 if parameters.len() > 1 && depth == 2 => {
            format!("__VA_OPT__({})", random_tokens(rng, parameters, 1))
        }
        _ => word(rng).into(),
    };
    (0..rng.below(4)).map(|_| item(rng)).collect::<Vec<_>>().join(" ")
}

#[test]
fn random_expansions() {
    let (mut rng, mut accepted) = (Rng::new(5), 0);
    let count = scale(120, 3000);
    for _ in 0..count {
        let mut definitions = String::new();
        for (head, parameters) in [
            ("A", &[][..]),
            ("B", &[]),
            ("F(x)", &["x"]),
            ("G(x)", &["x"]),
            ("V(x, ...)", &["x", "__VA_ARGS__"]),
        ] {
            let depth = rng.between(1, 2);
            let _ = writeln!(
                definitions,
                "#define {head} {}",
                random_tokens(&mut rng, parameters, depth)
            );
        }
        accepted += usize::from(check(
            &definitions,
            &format!("A F(B) {}", random_tokens(&mut rng, &[], 2)),
        ));
    }
    assert!(accepted > count / 4, "only {accepted} programs were valid");
}

fn macros(text: &str) -> HashMap<&str, &str> {
    let definitions = text.lines().filter_map(|line| line.strip_prefix("#define "));
    definitions.map(|line| line.split_once(' ').unwrap_or((line, ""))).collect()
}

/// Each macro of ours has clang's value, and we lack none that tells a system or a data model.
#[test]
fn predefined_macros_have_clangs_values() {
    let telling = "__linux__ linux unix __unix__ __unix __gnu_linux__ __ANDROID__ __ANDROID_API__ __APPLE__ __MACH__ \
        __FreeBSD__ __NetBSD__ __OpenBSD__ __ORBIS__ __PROSPERO__ __ELF__ __LP64__ _LP64 __ILP32__ __SSE3__ __SSSE3__ \
        __SSE4_1__ __SSE4_2__ __AVX__ __AVX2__ __AVX512F__ __FLOAT128__ __STRICT_ANSI__ __STDC_VERSION__ __WCHAR_UNSIGNED__ \
        __CHAR_UNSIGNED__ __GNUC__ __STDC__ _WIN32 _WIN64 WIN32 _MSC_VER __MINGW32__ __MINGW64__ __SSE2__ __SIZEOF_INT128__ \
        __ARM_NEON __ARM_FP __ARM_PCS_VFP __SOFTFP__ __riscv_flen __riscv_abi_rve __VX__ __wasm_simd128__ __FLT16_MAX__ \
        __VEC__ __ALTIVEC__ _M_IX86_FP __ARM_ARCH_7A__";
    let more = [
        "x86_64-linux-android24",
        "x86_64-apple-macosx10.15",
        "x86_64-apple-darwin21",
        "x86_64-unknown-freebsd14.1",
        "x86_64-unknown-openbsd",
        "x86_64-unknown-none",
        "x86_64-linux-muslx32",
        "x86_64-linux-gnu -mlong-double-64",
    ];
    let listed = VARIANTS.iter().chain(OTHER_TRIPLES).chain(OTHER_VARIANTS).copied();
    let targets = listed.chain(more.map(Variant)).map(|variant| (variant, "gnu17"));
    let standards = ["c89", "gnu89", "iso9899:199409", "c99", "gnu11", "c23", "gnu2y"]
        .map(|standard| (VARIANTS[0], standard));
    let mut faults = Vec::new();
    for (variant, standard) in targets.chain(standards) {
        let flag = format!("-std={standard}");
        let clang = Scratch::default().run(
            "clang-22",
            &[&variant.clang_flags()[..], &[&flag, "-dM", "-E", "-x", "c", "/dev/null"]].concat(),
        );
        let ours = predefined_macros(&variant.target(), standard.parse().expect("a standard"));
        let (clang, ours) = (macros(&clang), macros(&ours));
        let unfixed =
            ["__VERSION__", "__DATE__", "__TIME__", "__clang_minor__", "__clang_patchlevel__"];
        for name in
            ours.keys().copied().chain(telling.split(' ')).filter(|name| !unfixed.contains(name))
        {
            if ours.get(name) != clang.get(name) {
                faults.push(format!(
                    "{} {flag}: {name} is {:?}, not {:?}",
                    variant.0,
                    clang.get(name),
                    ours.get(name)
                ));
            }
        }
        let unit = read("empty.h", "", &variant.target(), &Options::default(), &NoFiles);
        faults.extend(errors(&unit));
    }
    assert_none("predefined macros", &faults);
}
