//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use eightbyte_report::{Compiler, File, Language, Reading, Request};

use crate::{check, diff, disk, link, mdbook};

/// Shows how C and C++ arguments and results travel, says why, and rewrites LLVM IR to match.
#[derive(Parser)]
#[command(name = "eightbyte", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show where each function's arguments and result travel
    Explain(Explain),
    /// Print LLVM IR that follows the C convention
    Lower(Lower),
    /// Join LLVM IR modules, with their typed attributes following the types
    Link(link::Link),
    /// Tell whether a new version of a header or module breaks calls
    Diff(diff::Diff),
    /// Tell whether callers, callees and prototypes agree
    Check(check::Check),
    /// List the supported targets
    Targets,
    /// Act as an mdBook preprocessor, which turns `eightbyte` code fences into figures
    Mdbook(mdbook::Mdbook),
    /// Print a script that completes this command's arguments
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Explain {
    /// C, C++, LLVM IR or WebAssembly; - for standard input
    pub file: PathBuf,
    #[arg(long, value_enum, default_value = "text")]
    pub format: ReportFormat,
    /// Explain only this function, even if it is the C library's
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Give the reasons, the classifier's steps and advice
    #[arg(long)]
    pub why: bool,
    /// Explain one variadic call, such as 'printf(const char *, double)'
    #[arg(long, value_name = "NAME(TYPES)")]
    pub call: Vec<String>,
    /// A target triple; may be repeated [default: the module's own, else x86_64-unknown-linux-gnu]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Vec<String>,
    /// For Markdown: the page's address, for a link that opens the same view
    #[arg(long, value_name = "URL")]
    pub site: Option<String>,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub figure: crate::figure::FigureArgs,
}

#[derive(Args)]
pub struct Lower {
    /// C, C++ or LLVM IR; - for standard input
    pub file: PathBuf,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "ll")]
    pub format: IrFormat,
    /// For C: add a caller and a callee body for each function
    #[arg(long)]
    pub stubs: bool,
    /// For IR: apply the plans in this file, not the target's own
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,
    /// Spell the IR for this version of LLVM, where the input does not tell
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(14..=22))]
    pub llvm: Option<u32>,
    /// A target triple [default: the module's own, else x86_64-unknown-linux-gnu]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Input {
    /// The language [default: from the file's ending, else from its text]
    #[arg(short = 'x', value_parser = PossibleValuesParser::new(["c", "c++", "llvm"]).map(language))]
    pub language: Option<Language>,
    /// How to read IR [default: from its marks]
    #[arg(long, value_parser = PossibleValuesParser::new(["naive", "lowered"]).map(reading))]
    pub assume: Option<Reading>,
    /// For IR: C prototypes, matched by symbol name
    #[arg(long, value_name = "FILE")]
    pub header: Option<PathBuf>,
    /// Include the C library's functions
    #[arg(long)]
    pub system: bool,
    /// Whose answer to give
    #[arg(long, value_parser = PossibleValuesParser::new(["clang", "gcc"]).map(compiler), default_value = "clang")]
    compiler: Compiler,
    /// The language standard, also as -std=STD [default: gnu17, with C23's additions]
    #[arg(long, value_name = "STD")]
    std: Vec<String>,
    /// The C++ library whose types are modelled, also as -stdlib=NAME [default: the target's]
    #[arg(long, value_name = "NAME", value_parser = ["libstdc++", "libc++"])]
    stdlib: Vec<String>,
    /// Look for includes in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<String>,
    /// The same, after every -I; also as -isystem DIR
    #[arg(long, value_name = "DIR")]
    isystem: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    undefine: Vec<String>,
    /// As for clang: -mavx, -mavx512f, -march=x86-64-v3, -mlong-double-64
    #[arg(short = 'm', value_name = "OPTION")]
    machine: Vec<String>,
    /// As for clang: -fclang-abi-compat=11, -fshort-enums, -fpack-struct
    #[arg(short = 'f', value_name = "OPTION")]
    flag: Vec<String>,
    /// Any other word of a compiler's command line, which the engine accepts or refuses.
    #[arg(long, hide = true)]
    compiler_option: Vec<String>,
    /// The compiler's options above, in the order given.
    #[arg(skip)]
    pub options: Vec<String>,
}

impl Input {
    /// A request with these options, and as yet no source, name or target.
    pub fn request(&self) -> Result<Request, String> {
        Ok(Request {
            language: self.language,
            compiler: self.compiler,
            options: self.options.clone(),
            system: self.system,
            assume: self.assume,
            header: self.header.as_deref().map(disk::read).transpose()?.map(File::from),
            ..Request::default()
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Markdown,
    Html,
    Svg,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum IrFormat {
    Ll,
    Html,
}

fn language(name: String) -> Language {
    match name.as_str() {
        "c" => Language::C,
        "c++" => Language::Cxx,
        _ => Language::Llvm,
    }
}

fn compiler(name: String) -> Compiler {
    if name == "gcc" { Compiler::Gcc } else { Compiler::Clang }
}

fn reading(name: String) -> Reading {
    if name == "naive" { Reading::Naive } else { Reading::Lowered }
}

/// Compilers give a few long options one dash.
fn with_two_dashes(argument: OsString) -> OsString {
    let is_foreign = |letter: char| letter.is_ascii_alphabetic() && !"xIDUmfohV".contains(letter);
    match argument.to_str() {
        Some(long @ ("-isystem" | "-target")) => format!("-{long}").into(),
        Some(long) if long.starts_with("-std=") || long.starts_with("-stdlib=") => {
            format!("-{long}").into()
        }
        Some(long) if long.starts_with("-isystem") => {
            long.replacen("-isystem", "--isystem=", 1).into()
        }
        Some(word) if word.strip_prefix('-').is_some_and(|rest| rest.starts_with(is_foreign)) => {
            format!("--compiler-option={word}").into()
        }
        _ => argument,
    }
}

/// Order matters between `-D` and `-U`, which clap keeps apart.
fn compiler_options(matches: &ArgMatches) -> Vec<String> {
    const FLAGS: [(&str, &str); 9] = [
        ("compiler_option", ""),
        ("stdlib", "-stdlib="),
        ("std", "-std="),
        ("include", "-I"),
        ("isystem", "-isystem"),
        ("define", "-D"),
        ("undefine", "-U"),
        ("machine", "-m"),
        ("flag", "-f"),
    ];
    let mut options = Vec::new();
    for (id, flag) in FLAGS {
        let values = matches.get_many::<String>(id).into_iter().flatten();
        options.extend(
            matches
                .indices_of(id)
                .into_iter()
                .flatten()
                .zip(values.map(|value| format!("{flag}{value}"))),
        );
    }
    options.sort();
    options.into_iter().map(|(_, option)| option).collect()
}

/// Exits with a message if the call is wrong.
pub fn parse() -> Command {
    let mut words: Vec<_> = std::env::args_os().collect();
    if words
        .get(1)
        .is_some_and(|word| ["explain", "lower", "diff", "check"].iter().any(|it| word == it))
    {
        for word in words.iter_mut().take_while(|word| *word != "--") {
            *word = with_two_dashes(std::mem::take(word));
        }
    }
    let matches = Cli::command().get_matches_from(words);
    let mut command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    if let (
        Command::Explain(Explain { input, .. })
        | Command::Lower(Lower { input, .. })
        | Command::Diff(diff::Diff { input, .. })
        | Command::Check(check::Check { input, .. }),
        Some((_, matches)),
    ) = (&mut command, matches.subcommand())
    {
        input.options = compiler_options(matches);
    }
    command
}

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "eightbyte", &mut script);
    script
}
