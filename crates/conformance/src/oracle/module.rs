//! Reads clang's IR. Our own IR reader is not used, so that the judge shares no code with the judged.

use std::collections::HashMap;

use super::{SEPARATOR, Spelled};

/// The signatures in a module that clang wrote.
#[derive(Default)]
pub struct Signatures<'a> {
    structs: HashMap<&'a str, &'a str>,
    /// By symbol: the text before the `@`, and that after the opening parenthesis.
    functions: HashMap<&'a str, (&'a str, &'a str)>,
    calls: HashMap<&'a str, (&'a str, &'a str)>,
    callees: HashMap<&'a str, Vec<&'a str>>,
    /// By name: the text after the `=`.
    globals: HashMap<&'a str, &'a str>,
}

impl<'a> Signatures<'a> {
    pub fn read(ir: &'a str) -> Self {
        let (mut found, mut current) = (Self::default(), "");
        for line in ir.lines() {
            if let Some((name, body)) = line.split_once(" = type ") {
                found.structs.insert(name, body);
            } else if let Some(global) = line.strip_prefix('@') {
                found.globals.extend(global.split_once(" = "));
            } else if let Some((before, after)) = line.split_once(" @") {
                let Some((symbol, params)) = after.split_once('(') else { continue };
                let marked = symbol.trim_matches('"');
                let symbol = marked.trim_start_matches("\\01");
                if line.starts_with("declare") || line.starts_with("define") {
                    found.functions.insert(symbol, (before, params));
                    current = symbol;
                } else if let Some((_, result)) = before.split_once(" call ") {
                    found.calls.insert(symbol, (result, params));
                    found.callees.entry(current).or_default().push(marked);
                }
            }
        }
        found
    }

    /// The signature of a declaration or definition.
    pub fn function(&self, symbol: &str) -> Option<Spelled> {
        self.functions.get(symbol).map(|&(result, params)| self.spell(result, params))
    }

    /// The operands of the last call to a variadic function.
    pub fn call(&self, symbol: &str) -> Option<Spelled> {
        self.calls
            .get(symbol)
            .map(|&(result, params)| self.spell(result, params) + SEPARATOR + "...")
    }

    /// The symbol, as clang writes it but without quotes, that a global variable points to.
    pub fn referent(&self, global: &str) -> Option<&'a str> {
        let value = self.globals.get(global)?.split_once('@')?.1;
        match value.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split([',', ' ']).next(),
        }
    }

    /// The type of a global variable.
    pub fn type_of(&self, global: &str) -> Option<String> {
        let words = top_level(self.globals.get(global)?, ' ');
        let mut types = words.iter().map(|word| word.trim_end_matches(','));
        types.find(|word| is_type(word)).map(|ty| self.expand(ty))
    }

    /// The symbols that a function calls, in order, as [`Self::referent`] gives them.
    pub fn callees(&self, function: &str) -> &[&'a str] {
        self.callees.get(function).map_or(&[], Vec::as_slice)
    }

    fn spell(&self, result: &str, params: &str) -> Spelled {
        let mut result = top_level(result, ' ');
        // Linkage and attributes come first; a call also writes the parameter types here.
        let at = result.iter().position(|word| is_type(word)).expect("a result type");
        let convention = result.iter().copied().find(|word| word.ends_with("cc"));
        result.rotate_left(at);
        let result = [convention.unwrap_or(""), &essentials(&result)].join(" ");
        let params = top_level(params, ',').into_iter().map(|it| essentials(&top_level(it, ' ')));
        let parts: Vec<_> = [result.trim_start().to_owned()].into_iter().chain(params).collect();
        self.expand(&parts.join(SEPARATOR))
    }

    fn expand(&self, text: &str) -> String {
        let Some(start) = text.find('%') else { return text.to_owned() };
        let end = match text[start + 1..].strip_prefix('"') {
            Some(quoted) => start + 3 + quoted.find('"').expect("a closing quote"),
            None => {
                text[start..].find([',', ' ', ')', ']']).map_or(text.len(), |length| start + length)
            }
        };
        let body = self.expand(self.structs[&text[start..end]]);
        format!("{}{body}{}", &text[..start], self.expand(&text[end..]))
    }
}

/// A type, and of the words after it those that decide where the value goes, in one order.
fn essentials(words: &[&str]) -> String {
    const KEPT: [&str; 9] = [
        "addrspace(",
        "signext",
        "zeroext",
        "noext",
        "inreg",
        "alignstack(",
        "sret(",
        "byval(",
        "inalloca(",
    ];
    let find = |start: &str| words[1..].iter().copied().find(|word| word.starts_with(start));
    let mut kept: Vec<_> =
        words[..1].iter().copied().chain(KEPT.into_iter().filter_map(find)).collect();
    if find("sret(").or(find("byval(")).is_some() {
        kept.extend(words.windows(2).find(|pair| pair[0] == "align").into_iter().flatten());
    }
    kept.join(" ")
}

fn is_type(word: &str) -> bool {
    word.starts_with(['{', '<', '[', '%'])
        || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
        || ["void", "ptr", "half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"]
            .contains(&word)
}

/// Splits outside brackets, and stops at a closing bracket that has no opening one.
fn top_level(text: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut end, mut depth) = (Vec::new(), 0, text.len(), 0);
    let mut quoted = false;
    for (at, character) in text.char_indices() {
        match character {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '{' | '[' | '<' => depth += 1,
            ')' if depth == 0 => {
                end = at;
                break;
            }
            ')' | '}' | ']' | '>' => depth -= 1,
            _ if character == separator && depth == 0 => {
                parts.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(text[start..end].trim());
    parts.retain(|part| !part.is_empty());
    parts
}
