//! The built-in headers against the real ones: clang's on every target, and glibc's and musl's.

use std::fmt::Write;

use eightbyte_abi::Arch;
use eightbyte_c::{NoFiles, Options, Platform, read};
use eightbyte_conformance::errors;
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::{OTHER_TRIPLES, Variant};

use crate::judge::{ask_clang, assert_none};
use crate::sysroot::Sysroot;

const TYPES: &str = include_str!("../../../c/src/builtin/types.txt");
const HEADERS: &str = include_str!("../../../c/src/builtin/headers.txt");

const COMPILER_HEADERS: &str = "stddef.h stdarg.h stdbool.h stdint.h limits.h float.h";
const LIBRARY_HEADERS: &str = "stdio.h stdlib.h inttypes.h math.h errno.h signal.h setjmp.h time.h wchar.h uchar.h \
    locale.h iconv.h dirent.h pthread.h semaphore.h poll.h termios.h unistd.h endian.h stdatomic.h sys/types.h sys/param.h \
    sys/resource.h sys/select.h sys/socket.h sys/time.h sys/uio.h sys/un.h netinet/in.h arpa/inet.h";

/// The names in `types.txt` that have a line for this platform, as C spells them.
fn type_names(variant: Variant) -> Vec<String> {
    let platform = Platform::of(&variant.target());
    let lines = TYPES
        .split_once("\n\n")
        .expect("a preamble")
        .1
        .lines()
        .filter_map(|line| line.split_once(' '));
    let fitting = lines
        .filter(|(_, rest)| rest.split(' ').next().is_some_and(|column| platform.is_among(column)));
    let mut names: Vec<_> = fitting.map(|(name, _)| name.replace("struct:", "struct ")).collect();
    // These are GCC's or C23's alone, or are never passed by value.
    names.retain(|name| {
        !name.starts_with("function:")
            && !name.starts_with("_Float")
            && (variant.target().has_int128() || !name.contains("int128"))
            && (variant.0.starts_with("x86_64") || name != "__builtin_ms_va_list")
            && !["__builtin_sysv_va_list", "__float80", "char8_t", "nullptr_t", "FILE", "DIR"]
                .contains(&&**name)
    });
    names.dedup();
    names
}

/// The macros of `headers.txt` that stand for integers.
fn integer_macros() -> Vec<&'static str> {
    let names = HEADERS.lines().filter_map(|line| line.strip_prefix("#define ")?.split(' ').next());
    let is_other = |name: &str| {
        name.contains(|c: char| c.is_lowercase() || c == '(')
            || ["PRI", "M_", "FLT_M", "FLT_E", "DBL_", "LDBL_", "_"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
            || ["NULL", "I", "NAN", "INFINITY", "HUGE_VAL"].contains(&name)
    };
    let mut names: Vec<_> = names.filter(|name| !is_other(name)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Passes and wraps each type, and shows each macro that we define in a record's layout.
fn check(
    variant: Variant,
    flags: &[&str],
    headers: &str,
    types: &[String],
    skip_macro: fn(&str) -> bool,
) {
    let vectors = match variant.target().arch {
        Arch::X86_64 | Arch::X86 => "immintrin.h",
        Arch::AArch64 | Arch::Arm => "arm_neon.h",
        Arch::Wasm32 => "wasm_simd128.h",
        _ => "stddef.h",
    };
    let includes: String = headers
        .split(' ')
        .chain([vectors])
        .flat_map(|header| ["#include <", header, ">\n"])
        .collect();
    let mut source = includes.clone();
    for ty in types {
        let name = ty.replace(' ', "_");
        let _ = writeln!(
            source,
            "struct holds_{name} {{ char c; {ty} value; }}; void takes_{name}({ty});"
        );
    }
    let read =
        |source: &str| read("types.h", source, &variant.target(), &Options::default(), &NoFiles);
    for name in integer_macros().into_iter().filter(|name| !skip_macro(name)) {
        let record = format!(
            "struct is_{name} {{ char size[sizeof({name})], low[{name} & 0xffff], high[(unsigned long long){name} >> 48]; }};\n"
        );
        if errors(&read(&format!("{includes}{record}"))).is_empty() {
            source += &record;
        }
    }
    let unit = read(&source);
    let answers = ask_clang(&source, &[&variant.clang_flags(), flags].concat(), &unit);
    assert_none(variant.0, &[errors(&unit), answers.wrong_answers(&unit)].concat());
}

/// `is_there` tells which of the types the C library's headers have.
fn check_library(line: &'static str, flags: &[&str], is_there: fn(&str) -> bool) {
    let headers = format!("{COMPILER_HEADERS} {LIBRARY_HEADERS}");
    let mut types = type_names(Variant(line));
    types.retain(|name| is_there(name));
    check(Variant(line), &[&["-D_GNU_SOURCE"], flags].concat(), &headers, &types, |_| false);
}

#[test]
fn glibc() {
    check_library("x86_64-unknown-linux-gnu", &["-include", "linux/types.h"], |_| true);
}

/// glibc has one set of headers for both data models, but for a list of stubs that is not needed.
#[test]
fn glibc_on_x32() {
    let stubs = Scratch::default();
    std::fs::create_dir(stubs.path().join("gnu")).expect("a folder");
    stubs.write("gnu/stubs-x32.h", "");
    let stubs_flag = format!("-I{}", stubs.path().display());
    let flags =
        ["-idirafter", "/usr/include/x86_64-linux-gnu", &stubs_flag, "-include", "linux/types.h"];
    check_library("x86_64-unknown-linux-gnux32", &flags, |_| true);
}

#[test]
fn glibc_on_other_processors() {
    for line in [
        "aarch64-linux-gnu",
        "armv7-linux-gnueabihf -mfpu=neon",
        "i686-linux-gnu -msse2",
        "powerpc64le-linux-gnu",
        "riscv64-linux-gnu",
        "riscv32-linux-gnu",
        "s390x-linux-gnu",
    ] {
        let sysroot = Sysroot::of(&Variant(line).target());
        check_library(line, &[sysroot.flags(), vec!["-include", "linux/types.h"]].concat(), |_| {
            true
        });
    }
}

#[test]
fn musl() {
    let flags = ["-nostdlibinc", "-idirafter", "/usr/include/x86_64-linux-musl"];
    check_library("x86_64-unknown-linux-musl", &flags, |name| {
        !name.starts_with("__") || name.starts_with("__m")
    });
}

#[test]
fn mingw_and_wasi() {
    const STANDARD: &str = "stdio.h stdlib.h inttypes.h math.h time.h wchar.h uchar.h sys/types.h";
    for (line, more) in [
        ("x86_64-w64-windows-gnu", "signal.h windows.h"),
        ("i686-w64-windows-gnu -msse2", "signal.h windows.h"),
        ("wasm32-wasip1", "sys/time.h sys/uio.h netinet/in.h"),
    ] {
        // Each system lacks these, or has them under other names.
        let is_posix = |name: &String| {
            ["u_", "__int", "__uint", "atomic", "memory_", "in_", "struct i", "caddr", "ushort"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
                || ["uint", "sig_atomic_t"].contains(&&**name)
        };
        let mut types = type_names(Variant(line));
        types.retain(|name| !is_posix(name));
        let sysroot = Sysroot::of(&Variant(line).target());
        let headers = format!("{COMPILER_HEADERS} {STANDARD} {more}").replace(" windows.h", "");
        let mut flags = sysroot.flags();
        flags.extend(
            more.ends_with("windows.h").then_some(["-include", "windef.h"]).into_iter().flatten(),
        );
        check(Variant(line), &flags, &headers, &types, |_| false);
    }
}

#[test]
fn the_compilers_types_on_other_systems() {
    let is_compilers = |name: &String| {
        let families = ["int", "uint", "float32x", "__m", "__builtin", "__int128", "__uint128"];
        (families.iter().any(|family| name.starts_with(family))
            && !name.contains("fast")
            && name != "uint")
            || ["bool", "size_t", "ptrdiff_t", "wchar_t", "va_list", "max_align_t"]
                .contains(&&**name)
    };
    let lines = [
        "x86_64-unknown-linux-android",
        "x86_64-apple-macosx",
        "x86_64-unknown-freebsd",
        "x86_64-unknown-netbsd",
        "x86_64-unknown-openbsd",
        "x86_64-scei-ps4",
        "x86_64-sie-ps5",
        "i686-pc-windows-msvc -msse2",
        "aarch64-unknown-linux-android",
        "wasm32-unknown-emscripten",
    ];
    let has_no_sysroot = |variant: &Variant| {
        !variant.0.starts_with("i686") && Sysroot::of(&variant.target()).folders.is_empty()
    };
    for variant in
        lines.map(Variant).into_iter().chain(OTHER_TRIPLES.iter().copied().filter(has_no_sysroot))
    {
        let types: Vec<_> = type_names(variant).into_iter().filter(is_compilers).collect();
        // The C library, not the compiler, has the last word on these.
        let is_librarys =
            |name: &str| !name.contains("INT") || name.contains("FAST") || name.contains("ATOMIC");
        check(variant, &["-ffreestanding", "-nostdlibinc"], COMPILER_HEADERS, &types, is_librarys);
    }
}
