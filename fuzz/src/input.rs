//! Makes a request of the fuzzer's bytes.
//!
//! The first byte chooses the target and the second an option. The rest is text, which a form feed
//! divides into two files.

use eightbyte_report::{Compiler, File, Reading, Request};

const OPTIONS: [&str; 24] = [
    "-mavx",
    "-mavx512f",
    "-mno-sse",
    "-msse2",
    "-mregparm=3",
    "-mfpu=neon",
    "-msoft-float",
    "-mabi=lp64f",
    "-mabi=lp64e",
    "-mabi=ilp32",
    "-mabi=ilp32e",
    "-mabi=ieeelongdouble",
    "-march=z13",
    "-mlasx",
    "-msimd128",
    "-mno-promote-structs",
    "-fclang-abi-compat=11",
    "-fms-extensions",
    "-fpack-struct=2",
    "-fshort-enums",
    "-std=c89",
    "-std=c23",
    "-std=c++20",
    "-stdlib=libc++",
];

/// A request with the first file as its source, and the second file if there is one.
pub fn read(input: &[u8]) -> Option<(Request, Option<String>)> {
    let (&[target, option], text) = input.split_first_chunk()?;
    let text = String::from_utf8_lossy(text);
    let (first, second) = match text.split_once('\x0c') {
        Some((first, second)) => (first, Some(second.to_owned())),
        None => (&*text, None),
    };
    let targets = eightbyte_engine::targets();
    let mut request = Request {
        source: first.to_owned(),
        target: targets.get(usize::from(target % 32)).map(|target| target.triple.to_string()),
        stubs: target >= 128,
        ..Request::default()
    };
    match usize::from(option % 32) {
        0 => {}
        1 => request.compiler = Compiler::Gcc,
        2 => request.assume = Some(Reading::Naive),
        3 => request.assume = Some(Reading::Lowered),
        4 => request.llvm = Some(14),
        5 => request.llvm = Some(17),
        6 => request.system = true,
        7 => request.calls.extend(second.clone()),
        other => request.options.push(OPTIONS[other - 8].to_owned()),
    }
    Some((request, second))
}

pub fn file(name: &str, text: &str) -> File {
    File { name: name.to_owned(), text: text.to_owned() }
}
