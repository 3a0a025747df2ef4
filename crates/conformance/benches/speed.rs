//! Times the command and the library against gcc, clang and `opt`, as ratios within one run.
//!
//! `cargo xtask bench` builds the command first. Each figure is the median of interleaved runs.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use eightbyte_conformance::tools::Scratch;
use eightbyte_engine::{Analysis, Depth, Files};
use eightbyte_report::Request;

const ROUNDS: usize = 15;
const INCLUDE: &str = "-I/usr/include";

type Job<'a> = Box<dyn Fn() + 'a>;

struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(path).ok()
    }
}

fn process<'a>(program: &'a str, arguments: Vec<&'a str>) -> Job<'a> {
    Box::new(move || {
        let status = Command::new(program)
            .args(&arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        assert!(status.is_ok_and(|status| status.success()), "{program} {arguments:?} failed");
    })
}

fn analysis(path: &str) -> Analysis {
    let source = Disk.read(path).expect("the input exists");
    Analysis::with_files(
        Request {
            source,
            name: Some(path.to_owned()),
            options: vec![INCLUDE.to_owned()],
            ..Request::default()
        },
        &Disk,
    )
}

/// Prints a row: the faster reference's time, then ours with how many times faster each is.
fn row(title: &str, path: &str, references: Vec<Job<'_>>) {
    let command =
        Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release").join("eightbyte");
    let command = command.to_str().expect("a UTF-8 path");
    let ours: [Job<'_>; 4] = [
        process(command, vec!["explain", path, INCLUDE, "--format", "json"]),
        process(command, vec!["lower", path, INCLUDE]),
        Box::new(|| drop(black_box(analysis(path).report(None, Depth::Brief)))),
        Box::new(|| drop(black_box(analysis(path).lower()))),
    ];
    let jobs: Vec<_> = ours.iter().chain(&references).collect();
    let mut times = vec![Vec::new(); jobs.len()];
    for _ in 0..ROUNDS {
        for (job, times) in jobs.iter().zip(&mut times) {
            let start = Instant::now();
            job();
            times.push(start.elapsed());
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    let medians: Vec<_> = times.iter().map(|times| times[ROUNDS / 2].as_secs_f64() * 1e3).collect();
    let reference = medians[ours.len()..].iter().copied().fold(f64::INFINITY, f64::min);
    let cells: Vec<_> = medians[..ours.len()]
        .iter()
        .map(|time| format!("{time:.1} ms, {:.1}×", reference / time))
        .collect();
    println!("| {title} | {reference:.1} ms | {} |", cells.join(" | "));
}

/// Naive IR in which every function and call has to be rewritten.
fn naive_module(bytes: usize) -> String {
    let mut text = "target triple = \"x86_64-unknown-linux-gnu\"\n%pair = type { double, i32 }\n\
        %big = type { i64, i64, i64 }\ndeclare %big @f0(%pair, %big)\n"
        .to_owned();
    let sums: Vec<_> =
        (0..12).map(|at| format!("  %sum{} = add nsw i64 %sum{at}, {at}\n", at + 1)).collect();
    let (sums, mut index) = (sums.concat(), 0);
    while text.len() < bytes {
        index += 1;
        let _ = write!(
            text,
            "define %big @f{index}(%pair %p, %big %b) {{\n  %r = call %big @f{}(%pair %p, %big %b)\n  \
             %sum0 = extractvalue %big %r, 0\n{sums}  %out = insertvalue %big %r, i64 %sum12, 1\n  ret %big %out\n}}\n",
            index - 1
        );
    }
    text
}

fn main() {
    let scratch = Scratch::default();
    let file = |name: &str, text: &str| {
        scratch.write(name, text).to_str().expect("a UTF-8 path").to_owned()
    };
    println!(
        "| input | reference | command: explain | command: lower | library: report | library: lower |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");

    let paste =
        file("paste.h", "struct P { double x; int y; };\nstruct P f(struct P p, long n);\n");
    let system = ["zlib.h", "sqlite3.h", "uv.h", "X11/Xlib.h", "vulkan/vulkan_core.h"]
        .map(|name| (name, format!("/usr/include/{name}")));
    for (title, path) in [("two lines of C", paste)].iter().chain(&system) {
        row(
            title,
            path,
            ["gcc", "clang-22"]
                .map(|compiler| process(compiler, vec!["-fsyntax-only", path]))
                .into(),
        );
    }

    let image = file("image.c", "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n");
    let compiled = scratch.run("clang-22", &["-O2", "-g", "-S", "-emit-llvm", "-o", "-", &image]);
    for (title, text) in [
        ("naive IR", naive_module(2000)),
        ("clang's IR", compiled),
        ("naive IR", naive_module(10_000_000)),
    ] {
        let path = file("module.ll", &text);
        row(
            &format!("{} KB of {title}", text.len() / 1000),
            &path,
            vec![process("opt-22", vec!["-S", &path, "-o", "/dev/null"])],
        );
    }
}
