//! Unedited library headers from the Debian packages in `packages/c-headers.txt`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use eightbyte_abi::Target;
use eightbyte_c::{Files, MacroOption, Options, Unit, read};
use eightbyte_conformance::errors;
use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::{OTHER_TRIPLES, Variant};
use eightbyte_conformance::{Rng, scale};

use crate::judge::{Answers, Disk, ask_clang, assert_none};
use crate::sysroot::Sysroot;

/// A header under `/usr/include`, then the options that its users give.
const HEADERS: &str = include_str!("libraries.txt");

fn output(program: &str, arguments: &[&str]) -> String {
    Scratch::default().run(program, arguments).trim().into()
}

static CLANG_FOLDER: LazyLock<String> =
    LazyLock::new(|| output("clang-22", &["-print-resource-dir"]) + "/include");
static GCC_FOLDER: LazyLock<String> =
    LazyLock::new(|| output("gcc", &["-print-file-name=include"]));
/// The disk as it would be without the C library's headers.
static NO_C_LIBRARY: LazyLock<Disk> = LazyLock::new(|| Disk {
    hidden: output("dpkg", &["-L", "libc6-dev", "linux-libc-dev"])
        .lines()
        .map(String::from)
        .collect(),
});

struct Library<'a> {
    path: String,
    text: String,
    flags: Vec<&'a str>,
}

impl<'a> Library<'a> {
    fn new(line: &'a str) -> Self {
        let mut words = line.split(' ');
        let path = format!("/usr/include/{}", words.next().unwrap_or(""));
        let text = Disk::default()
            .read(&path)
            .unwrap_or_else(|| panic!("`{path}` is missing: see packages/c-headers.txt"));
        Self { path, text, flags: words.collect() }
    }

    fn options<'b>(&self, system: impl Iterator<Item = &'b str>) -> Options {
        let with = |prefix| {
            self.flags.iter().filter_map(move |flag| flag.strip_prefix(prefix)).map(String::from)
        };
        Options {
            include_dirs: with("-I").chain(system.map(String::from)).collect(),
            macros: with("-D").map(MacroOption::Define).collect(),
            ..Options::default()
        }
    }

    /// Returns whether clang compiles it for this target.
    fn check_on(&self, variant: Variant) -> bool {
        let (target, path) = (variant.target(), &self.path);
        let sysroot = Sysroot::of(&target);
        let flags = [
            &variant.clang_flags()[..],
            &sysroot.flags(),
            &["-idirafter", "/usr/include"],
            &self.flags,
        ]
        .concat();
        if Scratch::default()
            .try_run("clang-22", &[&flags[..], &["-fsyntax-only", "-xc", path]].concat())
            .is_err()
        {
            return false;
        }
        let system = [&*CLANG_FOLDER].into_iter().chain(&sysroot.folders).map(String::as_str);
        let mut options = self.options(system.chain(["/usr/include"]));
        let freestanding = MacroOption::Define("__STDC_HOSTED__=0".to_owned());
        options.macros.extend(sysroot.folders.is_empty().then_some(freestanding));
        let unit = read(path, &self.text, &target, &options, &Disk::default());
        let answers = ask_clang(&format!("#include \"{path}\"\n"), &flags, &unit);
        assert_none(
            &format!("{path} on {}", variant.0),
            &[errors(&unit), answers.wrong_answers(&unit)].concat(),
        );

        let unit = read(
            path,
            &self.text,
            &target,
            &self.options(["/usr/include"].into_iter()),
            &*NO_C_LIBRARY,
        );
        assert_none(
            &format!("{path} on {} with our headers", variant.0),
            &answers.wrong_answers(&unit),
        );
        true
    }

    fn read(&self, text: &str, compiler_folder: Option<&str>, files: &dyn Files) -> Unit {
        let system = ["/usr/include/x86_64-linux-gnu", "/usr/include"];
        let options = self.options(compiler_folder.into_iter().chain(system));
        read(&self.path, text, &Target::default(), &options, files)
    }

    /// With one of its files gone, a library is a fragment: answers may be withheld, but not wrong.
    fn check_without_each_include(&self, files: &[String], answers: &Answers) {
        for file in files.iter().take(scale(4, 40)) {
            let unit = self.read(&self.text, None, &Disk { hidden: [file.clone()].into() });
            assert_none(&format!("{} without {file}", self.path), &answers.wrong_answers(&unit));
        }
    }

    fn check(&self) {
        let (disk, path) = (Disk::default(), &self.path);
        let unit = self.read(&self.text, Some(&CLANG_FOLDER), &disk);
        let answers = ask_clang(&format!("#include \"{path}\"\n"), &self.flags, &unit);
        assert_none(path, &answers.differences(&unit));
        let (own, unit_files) = (own_functions(&unit), library_files(&unit));
        assert!(!own.is_empty(), "{path} has functions");

        let preprocessed =
            output("clang-22", &[&self.flags[..], &["-E", "-x", "c", path]].concat());
        for (how, unit) in [
            ("with our compiler headers", self.read(&self.text, None, &disk)),
            ("with gcc's compiler headers", self.read(&self.text, Some(&GCC_FOLDER), &disk)),
            ("from clang -E", self.read(&preprocessed, None, &disk)),
        ] {
            let lost = own
                .symmetric_difference(&own_functions(&unit))
                .map(|name| format!("`{name}` comes or goes"))
                .collect();
            assert_none(
                &format!("{path} {how}"),
                &[errors(&unit), answers.wrong_answers(&unit), lost].concat(),
            );
        }

        let preprocessed = output("gcc", &[&self.flags[..], &["-E", "-x", "c", path]].concat());
        let unit = self.read(&preprocessed, None, &disk);
        assert_none(
            &format!("{path} from gcc -E"),
            &[errors(&unit), answers.wrong_answers(&unit)].concat(),
        );

        self.check_without_each_include(&unit_files, &answers);

        // The built-in headers hold only part of the C library, so here an answer may be withheld.
        let unit = self.read(&self.text, None, &*NO_C_LIBRARY);
        assert_none(&format!("{path} with our C library headers"), &answers.wrong_answers(&unit));
        let withheld = unit
            .functions
            .iter()
            .filter(|function| !function.system && function.signature.is_err())
            .count();
        let (signatures, records) = answers.counts();
        println!(
            "{path}: {signatures} signatures and {records} records agree; {} are its own, {withheld} of them need the system's headers",
            own.len()
        );
    }
}

/// The library's own files, but for the main one.
fn library_files(unit: &Unit) -> Vec<String> {
    let names = unit.sources.iter().skip(1).map(|source| source.name.clone());
    names
        .filter(|name| {
            name.starts_with('/')
                && !name.starts_with(&*CLANG_FOLDER)
                && !NO_C_LIBRARY.hidden.contains(name)
        })
        .collect()
}

fn own_functions(unit: &Unit) -> BTreeSet<String> {
    unit.functions
        .iter()
        .filter(|function| !function.system)
        .map(|function| function.name.clone())
        .collect()
}

/// `EIGHTBYTE_HEADERS` names another list, in the form of `libraries.txt`, to try.
fn check_half(half: usize) {
    let list = std::env::var("EIGHTBYTE_HEADERS")
        .map_or(HEADERS.into(), |path| std::fs::read_to_string(path).expect("a list"));
    let lines = list.lines();
    let failed: Vec<_> = lines
        .skip(half)
        .step_by(2)
        .filter(|line| std::panic::catch_unwind(|| Library::new(line).check()).is_err())
        .collect();
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
fn even_libraries_match_clang() {
    check_half(0);
}

#[test]
fn odd_libraries_match_clang() {
    check_half(1);
}

/// The quick run takes every twelfth header, and starts at another one for each target.
#[test]
fn libraries_match_clang_on_other_targets() {
    let (mut failed, step) = (Vec::new(), scale(12, 1));
    for (number, &variant) in OTHER_TRIPLES.iter().chain([&Variant("wasm32-wasip1")]).enumerate() {
        let mut count = 0;
        for line in HEADERS
            .lines()
            .skip(number % step)
            .step_by(step)
            .chain(["sqlite3.h"].into_iter().filter(|_| step > 1))
        {
            match std::panic::catch_unwind(|| Library::new(line).check_on(variant)) {
                Ok(compiles) => count += usize::from(compiles),
                Err(_) => failed.push((variant.0, line)),
            }
        }
        println!("{}: {count} headers agree", variant.0);
        assert!(count > 0 || !failed.is_empty(), "no header compiles for {}", variant.0);
    }
    assert!(failed.is_empty(), "{failed:?}");
}

/// As when someone is typing: a cut gives a report or a message, and no cut changes an answer.
#[test]
fn every_prefix_is_survived() {
    let mut rng = Rng::new(3);
    let mut count = 0;
    for (line, every) in [
        ("chipmunk/cpVect.h", 1),
        ("jansson.h", 1),
        ("x86_64-linux-gnu/ffi.h", 5),
        ("yaml.h", 20),
        ("zlib.h", 40),
    ] {
        let library = Library::new(line);
        let whole = library.read(&library.text, None, &*NO_C_LIBRARY);
        let cuts = library.text.char_indices().map(|(cut, _)| cut);
        for cut in cuts.filter(|_| rng.below(scale(every * 4, 1)) == 0) {
            let unit = library.read(&library.text[..cut], None, &*NO_C_LIBRARY);
            assert_consistent(&unit, &whole, cut);
            count += 1;
        }
    }
    println!("{count} prefixes");
}

fn assert_consistent(unit: &Unit, whole: &Unit, cut: usize) {
    let spans = unit
        .functions
        .iter()
        .map(|function| function.span)
        .chain(unit.diagnostics.iter().filter_map(|d| d.span));
    for span in spans {
        assert!(
            unit.sources[span.file as usize].text.get(span.range()).is_some(),
            "{span:?} at {cut}"
        );
    }
    let sizes = |unit: &Unit, signature: &eightbyte_abi::Signature| -> Vec<u64> {
        signature.params.iter().chain([&signature.result]).map(|&ty| unit.types.size(ty)).collect()
    };
    for function in unit.functions.iter().filter(|function| !function.system) {
        let finished = whole.functions.iter().find(|finished| finished.name == function.name);
        match (&function.signature, finished.map(|finished| &finished.signature)) {
            (Err(_), _) => {
                assert!(!errors(unit).is_empty(), "`{}` has no error at {cut}", function.name)
            }
            // A name that is cut short may be that of something else.
            (Ok(now), Some(Ok(then)))
                if !unit.sources[0].text.ends_with(function.name.as_str()) =>
            {
                assert_eq!(sizes(unit, now), sizes(whole, then), "`{}` at {cut}", function.name)
            }
            _ => {}
        }
    }
}
