//! The built-in headers against the real ones: clang's on every target, and glibc's and musl's.

use std::fmt::Write;

use eightbyte_c::{NoFiles, Options, read};
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::Variant;

use crate::judge::{ask_clang, assert_none, errors};

const TYPES: &str = include_str!("../../../c/src/builtin/types.txt");
const HEADERS: &str = include_str!("../../../c/src/builtin/headers.txt");

const COMPILER_HEADERS: &str = "stddef.h stdarg.h stdbool.h stdint.h limits.h float.h immintrin.h";
const LIBRARY_HEADERS: &str = "stdio.h stdlib.h inttypes.h math.h errno.h signal.h setjmp.h time.h wchar.h uchar.h \
    locale.h iconv.h dirent.h pthread.h semaphore.h poll.h termios.h unistd.h endian.h stdatomic.h sys/types.h sys/param.h \
    sys/resource.h sys/select.h sys/socket.h sys/time.h sys/uio.h sys/un.h netinet/in.h arpa/inet.h";

/// The names in `types.txt` that have a line for this platform, as C spells them.
fn type_names(platform: char) -> Vec<String> {
    let lines = TYPES
        .split_once("\n\n")
        .expect("a preamble")
        .1
        .lines()
        .filter_map(|line| line.split_once(' '));
    let fitting = lines.filter(|(_, rest)| {
        rest.split(' ').next().is_some_and(|column| column.contains([platform, '*']))
    });
    let mut names: Vec<_> = fitting.map(|(name, _)| name.replace("struct:", "struct ")).collect();
    // These are GCC's or C23's alone, or are never passed by value.
    names.retain(|name| {
        !name.starts_with("function:")
            && !name.starts_with("_Float")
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
    let includes: String =
        headers.split(' ').flat_map(|header| ["#include <", header, ">\n"]).collect();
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

fn check_library(triple: &'static str, flags: &[&str], types: &[String]) {
    let headers = format!("{COMPILER_HEADERS} {LIBRARY_HEADERS}");
    check(Variant(triple), &[&["-D_GNU_SOURCE"], flags].concat(), &headers, types, |_| false);
}

#[test]
fn glibc() {
    check_library("x86_64-unknown-linux-gnu", &["-include", "linux/types.h"], &type_names('g'));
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
    check_library("x86_64-unknown-linux-gnux32", &flags, &type_names('x'));
}

#[test]
fn musl() {
    let mut types = type_names('m');
    types.retain(|name| !name.starts_with("__") || name.starts_with("__m"));
    check_library(
        "x86_64-unknown-linux-musl",
        &["-nostdlibinc", "-idirafter", "/usr/include/x86_64-linux-musl"],
        &types,
    );
}

#[test]
fn the_compilers_types_on_other_systems() {
    let is_compilers = |name: &String| {
        let families = ["int", "uint", "__m", "__builtin", "__int128", "__uint128"];
        (families.iter().any(|family| name.starts_with(family))
            && !name.contains("fast")
            && name != "uint")
            || ["bool", "size_t", "ptrdiff_t", "wchar_t", "va_list", "max_align_t"]
                .contains(&&**name)
    };
    for (triple, platform) in [
        ("x86_64-unknown-linux-android", 'a'),
        ("x86_64-apple-macosx", 'd'),
        ("x86_64-unknown-freebsd", 'f'),
        ("x86_64-unknown-netbsd", 'n'),
        ("x86_64-unknown-openbsd", 'o'),
        ("x86_64-scei-ps4", 'p'),
        ("x86_64-sie-ps5", 'p'),
    ] {
        let types: Vec<_> = type_names(platform).into_iter().filter(is_compilers).collect();
        // The C library, not the compiler, has the last word on these.
        let is_librarys =
            |name: &str| !name.contains("INT") || name.contains("FAST") || name.contains("ATOMIC");
        check(
            Variant(triple),
            &["-ffreestanding", "-nostdlibinc"],
            COMPILER_HEADERS,
            &types,
            is_librarys,
        );
    }
}
