//! Prints what the reader makes of a header: `cargo run --example read -- FILE [-IDIR] [-DNAME] [-std=STD]`.

use eightbyte_abi::Target;
use eightbyte_c::{Files, MacroOption, Options, Source, read_cxx, read_source};

struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> Option<String> {
        let bytes = std::fs::read(path).ok()?;
        Some(
            String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
        )
    }
}

fn main() -> Result<(), String> {
    let (mut options, mut path, mut quiet) = (Options::default(), String::new(), false);
    for argument in std::env::args().skip(1) {
        match argument.split_at_checked(2) {
            Some(("-I", folder)) => options.include_dirs.push(folder.into()),
            Some(("-D", definition)) => options.macros.push(MacroOption::Define(definition.into())),
            Some(("-q", "")) => quiet = true,
            _ if let Some(standard) = argument.strip_prefix("-std=") => {
                options.standard = standard.parse()?
            }
            _ => path = argument,
        }
    }
    let text = Disk.read(&path).ok_or(format!("cannot read `{path}`"))?;
    let read = if options.standard.is_cxx() { read_cxx } else { read_source };
    let unit = read(Source { name: path, text }, &Target::default(), &options, &Disk);
    for function in unit.functions.iter().filter(|function| !function.system && !quiet) {
        let answer = function.signature.as_ref().map_or_else(
            |error| error.message.clone(),
            |signature| {
                let params: Vec<_> =
                    signature.params.iter().map(|&ty| unit.types.spell(ty)).collect();
                format!("({}) -> {}", params.join(", "), unit.types.spell(signature.result))
            },
        );
        println!("{:?} {} @{}: {answer}", function.kind, function.name, function.symbol);
    }
    for diagnostic in &unit.diagnostics {
        let span = diagnostic.span.unwrap_or_default();
        let source = &unit.sources[span.file as usize];
        let line = source.text[..span.start as usize].matches('\n').count() + 1;
        eprintln!("{}:{line}: {:?}: {}", source.name, diagnostic.severity, diagnostic.message);
    }
    Ok(())
}
