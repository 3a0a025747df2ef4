//! Compares a plan with the signature that clang gives the same function.
//!
//! Both are brought to one spelling: wire types with `sret`, `byval`, their alignment and
//! extension, and named structs written out. Clang's text is read here, not by our IR reader, so
//! that the judge shares no code with the judged.

use std::collections::HashMap;

use eightbyte_abi::{Kind, Length, Passing, Plan, Role, Signature, TypeId, Types, Wire, WireParam};

/// The result, then each wire parameter, then `...` if there is one, with ` | ` between them.
pub type Spelled = String;

const SEPARATOR: &str = " | ";

/// The signatures in a module that clang wrote.
pub struct Signatures<'a> {
    structs: HashMap<&'a str, &'a str>,
    /// By symbol: the text before the `@`, and that after the opening parenthesis.
    functions: HashMap<&'a str, (&'a str, &'a str)>,
    calls: HashMap<&'a str, (&'a str, &'a str)>,
}

impl<'a> Signatures<'a> {
    pub fn read(ir: &'a str) -> Self {
        let mut found =
            Self { structs: HashMap::new(), functions: HashMap::new(), calls: HashMap::new() };
        for line in ir.lines() {
            if let Some((name, body)) = line.split_once(" = type ") {
                found.structs.insert(name, body);
            } else if let Some((before, after)) = line.split_once(" @") {
                let Some((symbol, params)) = after.split_once('(') else { continue };
                let symbol = symbol.trim_matches('"').trim_start_matches("\\01");
                if line.starts_with("declare") || line.starts_with("define") {
                    found.functions.insert(symbol, (before, params));
                } else if let Some((_, result)) = before.split_once(" call ") {
                    found.calls.insert(symbol, (result, params));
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

    fn spell(&self, result: &str, params: &str) -> Spelled {
        let result = top_level(result, ' ');
        // Linkage and attributes come first; a call also writes the parameter types here.
        let at = result.iter().position(|word| is_type(word)).expect("a result type");
        let extension = result[..at].iter().filter(|word| word.ends_with("ext"));
        let space = result[at + 1..].iter().filter(|word| word.starts_with("addrspace"));
        let result =
            [&result[at]].into_iter().chain(space).chain(extension).copied().collect::<Vec<_>>();
        let params = top_level(params, ',').into_iter().map(|param| {
            let words = top_level(param, ' ');
            let indirect =
                words.iter().any(|word| word.starts_with("sret(") || word.starts_with("byval("));
            let kept = |&(at, word): &(usize, &&str)| {
                at == 0
                    || ["signext", "zeroext", "sret(", "byval(", "addrspace("]
                        .iter()
                        .any(|kept| word.starts_with(kept))
                    || indirect && (*word == "align" || words[at - 1] == "align")
            };
            words
                .iter()
                .enumerate()
                .filter(kept)
                .map(|(_, word)| *word)
                .collect::<Vec<_>>()
                .join(" ")
        });
        self.expand(
            &[result.join(" ")].into_iter().chain(params).collect::<Vec<_>>().join(SEPARATOR),
        )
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

fn is_type(word: &str) -> bool {
    word.starts_with(['{', '<', '[', '%'])
        || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
        || ["void", "ptr", "half", "bfloat", "float", "double", "x86_fp80", "fp128"].contains(&word)
}

/// Splits outside brackets, and stops at a closing bracket that has no opening one.
fn top_level(text: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut end, mut depth) = (Vec::new(), 0, text.len(), 0);
    for (at, character) in text.char_indices() {
        match character {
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

fn expanded(wire: &Wire) -> String {
    match wire {
        Wire::Array(count, element) => format!("[{count} x {}]", expanded(element)),
        Wire::Struct(body) => {
            let fields = body.fields.iter().map(expanded).collect::<Vec<_>>().join(", ");
            let braced =
                if fields.is_empty() { "{}".to_owned() } else { format!("{{ {fields} }}") };
            if body.packed { format!("<{braced}>") } else { braced }
        }
        _ => wire.to_string(),
    }
}

fn spell_param(param: &WireParam) -> String {
    let ty = expanded(&param.ty);
    match (&param.role, param.extension) {
        (Role::Sret { ty, align }, _) => format!("ptr sret({}) align {align}", expanded(ty)),
        (Role::Byval { ty, align }, _) => format!("ptr byval({}) align {align}", expanded(ty)),
        (_, Some(extension)) => format!("{ty} {}", extension.attribute()),
        _ => ty,
    }
}

/// A plan, spelled as [`Signatures`] spells clang's.
pub fn spell(plan: &Plan) -> Spelled {
    let wire = plan.wire_signature();
    let result = wire.result.as_ref().map_or("void".to_owned(), spell_param);
    let ellipsis = wire.variadic.then(|| "...".to_owned());
    let parts = [result].into_iter().chain(wire.params.iter().map(spell_param)).chain(ellipsis);
    parts.collect::<Vec<_>>().join(SEPARATOR)
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Same,
    /// We differ only where clang writes `i0`, or picks a type that loses a member's bytes.
    Excused,
    Different {
        ours: Spelled,
        clang: Spelled,
    },
}

pub fn compare(types: &Types, signature: &Signature, plan: &Plan, clang: &str) -> Verdict {
    let ours = spell(plan);
    if ours == clang {
        return Verdict::Same;
    }
    // Each wire value of ours, with the source type and the offset that it carries.
    let mut carried = vec![(signature.result, plan.result.wire_result().map_or(0, |(at, _)| at))];
    if matches!(plan.result.passing, Passing::Sret { .. }) {
        carried.push((signature.result, 0));
    }
    for (passing, &ty) in plan.params.iter().zip(&signature.params) {
        carried.extend(passing.wire_params().map(|(at, _)| (ty, at)));
    }
    let (left, right): (Vec<_>, Vec<_>) =
        (ours.split(SEPARATOR).collect(), clang.split(SEPARATOR).collect());
    let excused = |at: usize| {
        carried.get(at).is_some_and(|&(ty, offset)| excused(types, ty, offset, left[at], right[at]))
    };
    if left.len() == right.len() && (0..left.len()).all(|at| left[at] == right[at] || excused(at)) {
        return Verdict::Excused;
    }
    Verdict::Different { ours, clang: clang.to_owned() }
}

fn excused(types: &Types, ty: TypeId, offset: u64, ours: &str, clang: &str) -> bool {
    let halves = |text| str::strip_prefix(text, "{ ")?.strip_suffix(" }")?.split_once(", ");
    if let (Some(ours), Some(clang)) = (halves(ours), halves(clang)) {
        return excused(types, ty, 0, ours.0, clang.0) && excused(types, ty, 8, ours.1, clang.1);
    }
    let loses = |size: u64| has_member_in(types, ty, 0, (offset + size) * 8..(offset + 8) * 8);
    match (ours, clang) {
        ("i8", "i0") | ("<{ i64, i128 }>", "{ i64, i128 }") => true,
        ("double", "half" | "bfloat") => loses(2),
        ("double", "float" | "<2 x half>" | "<2 x bfloat>") => loses(4),
        _ => ours == clang,
    }
}

fn has_member_in(types: &Types, ty: TypeId, at: u64, bits: std::ops::Range<u64>) -> bool {
    let overlaps =
        |start: u64, size: u64| size > 0 && start < bits.end && bits.start < start + size;
    match (types.plain_kind(ty), types.body(ty)) {
        (Kind::Array { element, length: Length::Fixed(length) }, _) => (0..length).any(|index| {
            has_member_in(types, element, at + index * types.size(element) * 8, bits.clone())
        }),
        (_, Some(body)) => body.fields().any(|(field, offset)| match field.bit_width {
            Some(width) => field.name.is_some() && overlaps(at + offset, width.into()),
            None => has_member_in(types, field.ty, at + offset, bits.clone()),
        }),
        _ => overlaps(at, types.size(ty) * 8),
    }
}
