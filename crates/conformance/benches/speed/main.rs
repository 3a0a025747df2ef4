//! Times the command and the library, against gcc, clang and `opt` and against the input's size.
//!
//! `cargo xtask bench` builds the command first. The tables are those of `docs/performance.md`.

mod inputs;
mod measure;

use std::hint::black_box;

use eightbyte_conformance::tools::Scratch;
use eightbyte_engine::{Analysis, Files};
use eightbyte_report::Request;

use measure::{Job, Line, medians};

const INCLUDE: &str = "-I/usr/include";

struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(path).ok()
    }
}

/// One row: the fastest peer, and then ours with how many times faster each is.
fn against_peers(scratch: &Scratch, title: &str, path: &str, peers: &[&str]) {
    let path = scratch.path().join(path).display().to_string();
    let line = |start: &str| Line::new(scratch, &format!("{start} {path}"));
    let lower = line(&format!("eightbyte lower {INCLUDE}"));
    let explain = line(&format!("eightbyte explain {INCLUDE}"));
    let library: Job<'_> = Box::new(|| {
        let source = Disk.read(&path).expect("the input exists");
        let options = vec![INCLUDE.to_owned()];
        let request = Request { source, name: Some(path.clone()), options, ..Request::default() };
        drop(black_box(Analysis::with_files(request, &Disk).lower()));
    });
    let peers: Vec<_> = peers.iter().map(|peer| line(peer)).collect();
    let jobs = [lower.job(), explain.job(), library].into_iter().chain(peers.iter().map(Line::job));
    let times = medians(&jobs.collect::<Vec<_>>());
    let (peer, reference) =
        peers.iter().zip(&times[3..]).min_by(|a, b| a.1.total_cmp(b.1)).expect("a peer");
    let cell = |time: f64| format!("{time:.1} ms, {:.1}×", reference / time);
    println!(
        "| {title} | {reference:.1} ms, {:.0} MB | {}, {:.0} MB | {} | {} |",
        peer.peak(),
        cell(times[0]),
        lower.peak(),
        cell(times[1]),
        cell(times[2])
    );
}

fn peers(scratch: &Scratch) {
    const COMPILERS: [&str; 2] = ["gcc -fsyntax-only", "clang-22 -fsyntax-only"];
    const CXX_COMPILERS: [&str; 2] = ["g++ -fsyntax-only -xc++", "clang++-22 -fsyntax-only -xc++"];
    const OPT: [&str; 1] = ["opt-22 -S -disable-verify -o /dev/null"];
    println!(
        "| input | peer | `lower` | `explain` | `lower` in the library |\n| --- | --- | --- | --- | --- |"
    );
    let written = |title: &str, name: &str, text: String, peers: &[&str]| {
        let size = if text.len() > 100_000 {
            format!(", {:.1} MB", text.len() as f64 / 1e6)
        } else {
            String::new()
        };
        scratch.write(name, text);
        against_peers(scratch, &format!("{title}{size}"), name, peers);
    };
    written(
        "two lines of C",
        "a.h",
        "struct P { double x; int y; };\nstruct P f(struct P p, long n);\n".into(),
        &COMPILERS,
    );
    for name in [
        "sqlite3.h",
        "vulkan/vulkan_core.h",
        "zlib.h",
        "uv.h",
        "X11/Xlib.h",
        "xcb/xproto.h",
        "png.h",
    ] {
        against_peers(scratch, name, &format!("/usr/include/{name}"), &COMPILERS);
    }
    against_peers(scratch, "tinyxml2.h (C++)", "/usr/include/tinyxml2.h", &CXX_COMPILERS);
    written("10,000 random prototypes", "a.h", inputs::plain_prototypes(10_000), &COMPILERS);
    written(
        "10,000 of the tests' prototypes",
        "a.h",
        inputs::prototypes(10_000, 1),
        &["clang-22 -w -fenable-matrix -fsyntax-only"],
    );
    written("a few lines of naive IR", "a.ll", inputs::naive_module(2000, "f"), &OPT);
    written("naive IR", "a.ll", inputs::naive_module(9_000_000, "f"), &OPT);
    let libraries = ["image", "image_write", "truetype", "image_resize", "sprintf"];
    written("clang's IR", "a.ll", inputs::compiled(scratch, &libraries), &OPT);
}

/// Writes the files that the features read, with this many prototypes or as much IR.
fn write_inputs(scratch: &Scratch, count: usize) {
    let header = inputs::plain_prototypes(count);
    scratch.write("new.h", header.replace("float member1", "int member1"));
    for (name, prefix) in [("a.ll", "f"), ("b.ll", "g")] {
        scratch.write(name, inputs::naive_module(header.len(), prefix));
    }
    scratch.write("a.h", header);
    Line::new(scratch, "eightbyte lower a.h -o declared.ll").job()();
}

fn features() {
    let sizes = [3, 1000, 10_000].map(|count| {
        let scratch = Scratch::default();
        write_inputs(&scratch, count);
        scratch
    });
    let targets: Vec<_> =
        eightbyte_engine::targets().into_iter().filter(|target| target.triple != "igc").collect();
    let every_target: String =
        targets.iter().flat_map(|target| [" --target ", &target.triple]).collect();
    println!(
        "\n| command | small | large | ten times that | its peak memory, and the allowance |\n| --- | --- | --- | --- | --- |"
    );
    for (line, more) in [
        ("explain a.h", ""),
        ("explain a.h --why", ""),
        ("explain a.h --format json", ""),
        ("explain a.h --format markdown", ""),
        ("explain a.h --format html", ""),
        ("explain a.h --format svg", ""),
        ("explain a.h", every_target.as_str()),
        ("explain a.ll", ""),
        ("lower a.h", ""),
        ("lower a.h --stubs", ""),
        ("lower a.ll", ""),
        ("lower a.ll --format html", ""),
        ("diff a.h new.h", ""),
        ("check a.h declared.ll", ""),
        ("link a.ll b.ll", ""),
    ] {
        let lines =
            sizes.each_ref().map(|scratch| Line::new(scratch, &format!("eightbyte {line}{more}")));
        let times = lines.each_ref().map(|line| medians(&[line.job()])[0]);
        let size = |name| std::fs::metadata(sizes[2].path().join(name)).ok().map(|file| file.len());
        let input: u64 = line.split(' ').filter_map(size).sum();
        println!(
            "| `{line}`{} | {:.1} ms | {:.0} ms | {:.0} ms | {:.0} of {:.0} MB |",
            if more.is_empty() { String::new() } else { format!(" on {} targets", targets.len()) },
            times[0],
            times[1],
            times[2],
            lines[2].peak(),
            20.0 * input as f64 / 1e6 + 16.0
        );
    }
}

fn main() {
    peers(&Scratch::default());
    features();
}
