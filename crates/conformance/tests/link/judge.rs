//! Links with both linkers, and compares the modules as LLVM prints them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use eightbyte_conformance::tools::Scratch;
use eightbyte_ir::link::{Input, link};

/// How many levels of named types and of metadata are compared. Both may be recursive.
const DEPTH: usize = 6;

/// The linked module, or the messages.
pub fn ours(modules: &[impl AsRef<str>]) -> Result<String, String> {
    let names: Vec<_> = (0..modules.len()).map(|index| format!("{index}.ll")).collect();
    let inputs: Vec<_> =
        names.iter().zip(modules).map(|(name, text)| Input { name, text: text.as_ref() }).collect();
    let output = link(&inputs);
    output.text.ok_or_else(|| format!("{:?}", output.diagnostics))
}

/// The same from `llvm-link`.
pub fn theirs(llvm: u32, scratch: &Scratch, modules: &[impl AsRef<str>]) -> Result<String, String> {
    let names: Vec<_> = (0..modules.len()).map(|index| format!("{index}.ll")).collect();
    for (name, text) in names.iter().zip(modules) {
        scratch.write(name, text.as_ref());
    }
    let arguments: Vec<_> = names.iter().map(String::as_str).chain(["-S"]).collect();
    scratch.try_run(&format!("llvm-link-{llvm}"), &arguments)
}

/// The module as LLVM prints it after verifying it. It is left in `ours.ll`.
pub fn verified(llvm: u32, scratch: &Scratch, module: &str) -> String {
    scratch.write("ours.ll", module);
    let printed = scratch.run(&format!("opt-{llvm}"), &["-passes=verify", "-S", "ours.ll"]);
    // Faulty debug information is only a warning to LLVM.
    assert_eq!(printed.contains("!DICompileUnit"), module.contains("!DICompileUnit"));
    printed
}

/// Checks that both linkers give the same module but for names and numbers, and returns both.
pub fn agree(llvm: u32, scratch: &Scratch, modules: &[impl AsRef<str>]) -> [String; 2] {
    let theirs = theirs(llvm, scratch, modules).unwrap_or_else(|error| panic!("{error}"));
    let ours = ours(modules).unwrap_or_else(|error| panic!("{error}"));
    assert_same(llvm, scratch, &ours, &theirs);
    [ours, theirs]
}

pub fn assert_same(llvm: u32, scratch: &Scratch, ours: &str, theirs: &str) {
    // `opt` gives a module that has a triple its layout, and an intrinsic its attributes.
    let theirs = entities(&verified(llvm, scratch, theirs));
    assert_same_entities(entities(&verified(llvm, scratch, ours)), theirs);
}

pub fn assert_same_entities(mut ours: Vec<String>, mut theirs: Vec<String>) {
    ours.sort();
    theirs.sort();
    let only = |one: &[String], other: &[String]| {
        let missing = one.iter().filter(|entity| other.binary_search(entity).is_err());
        missing.take(4).map(|entity| format!("{entity}\n")).collect::<String>()
    };
    let (extra, missing) = (only(&ours, &theirs), only(&theirs, &ours));
    assert!(ours == theirs, "only in ours:\n{extra}only in llvm-link's:\n{missing}");
}

/// Words, strings, names with their sigils, and single other characters.
fn tokens(line: &str) -> Vec<&str> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-$._".contains(c);
    let (mut tokens, mut rest) = (Vec::new(), line);
    while !rest.is_empty() && !rest.starts_with(';') {
        let sigil = usize::from(rest.starts_with(['%', '@', '!', '#']));
        let length = match rest[sigil..].strip_prefix('"') {
            Some(string) => string.find('"').expect("a string ends") + 2,
            None => rest[sigil..].find(|c| !is_name(c)).unwrap_or(rest.len() - sigil),
        };
        let token;
        (token, rest) = rest.split_at((sigil + length).max(1));
        tokens.extend((token != " ").then_some(token));
    }
    tokens
}

/// Each global, comdat, setting and named list, with what a linker is free to choose taken out:
/// types, groups and nodes stand as digests of their contents, and locals lose their suffixes.
pub fn entities(module: &str) -> Vec<String> {
    let mut definitions = HashMap::new();
    let mut meanings: HashMap<&str, String> = HashMap::new();
    let mut entities: Vec<Vec<&str>> = Vec::new();
    let mut assembly = Vec::new();
    for line in module.lines() {
        let line_tokens = tokens(line);
        let is_local =
            line_tokens.iter().take(3).any(|&word| word == "internal" || word == "private");
        match line_tokens[..] {
            [] | ["source_filename", ..] => continue,
            ["module", "asm", text] => assembly.push(text),
            ["attributes", name, "=", ref body @ ..] | [name, "=", "type", ref body @ ..] => {
                definitions.insert(name, body.to_vec());
            }
            [name, "=", ref body @ ..]
                if name.starts_with('!') && name[1..].parse::<u32>().is_ok() =>
            {
                // Debug information is judged by the verifier: LLVM also merges types by their names.
                let is_debug = body.iter().take(2).any(|word| word.starts_with("!DI"));
                let body = body.iter().copied().filter(|&word| word != "distinct");
                definitions
                    .insert(name, body.take(if is_debug { 1 } else { usize::MAX }).collect());
            }
            [first, ..] if line.starts_with([' ', '}']) || line_tokens.get(1) == Some(&":") => {
                let function = entities.last_mut().unwrap_or_else(|| panic!("`{first}` is astray"));
                function.extend(line_tokens);
            }
            _ => {
                if let Some(name) =
                    line_tokens.iter().find(|word| is_local && word.starts_with('@'))
                {
                    let stem =
                        name.trim_end_matches(|c: char| c.is_ascii_digit() || ".\"".contains(c));
                    meanings.insert(name, stem.to_owned());
                }
                entities.push(line_tokens);
            }
        }
    }
    let spell = |tokens: &[&str], meanings: &HashMap<&str, String>| {
        let words = tokens.iter().map(|&token| meanings.get(token).map_or(token, String::as_str));
        words.collect::<Vec<_>>().join(" ")
    };
    meanings.extend(definitions.keys().map(|&name| (name, String::new())));
    for _ in 0..DEPTH {
        let digest = |(&name, body): (&&'_ str, &Vec<&str>)| {
            let mut hasher = DefaultHasher::new();
            spell(body, &meanings).hash(&mut hasher);
            (name.to_owned(), format!("{}<{:x}>", &name[..1], hasher.finish() >> 32))
        };
        let digests: HashMap<_, _> = definitions.iter().map(digest).collect();
        meanings.extend(definitions.keys().map(|&name| (name, digests[name].clone())));
    }
    entities.iter().chain([&assembly]).map(|entity| spell(entity, &meanings)).collect()
}
