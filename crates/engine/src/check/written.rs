//! IR signatures as they are written, with nothing lowered.

use eightbyte_abi::{Arch, Convention, Os, Role, Target, Types, WireParam, WireSignature};
use eightbyte_ir::Module;
use eightbyte_report::{Answer, Mode, Span, Value};
use rustc_hash::FxHashMap;

use crate::describe::Depth;
use crate::ir_input::written_answer;

const LONGEST_HEAD: usize = 2000;

/// One spelling for a symbol, whether `\01` marks it as final or the back end is yet to add a `_`.
/// Windows' decoration is left out, so that conventions which differ are told, not missed.
pub(crate) fn plain_symbol(marked: &str, target: &Target) -> String {
    let Some(symbol) = marked.strip_prefix('\u{1}') else { return marked.to_owned() };
    let is_decorated = target.is_windows() && target.arch == Arch::X86 && !symbol.starts_with('?');
    let symbol = match symbol.rsplit_once('@') {
        Some((stem, count)) if is_decorated && count.parse::<u32>().is_ok() => stem,
        _ => symbol,
    };
    match is_decorated || target.os == Os::Darwin {
        true => symbol.strip_prefix(['_', '@']).unwrap_or(marked).to_owned(),
        false => symbol.to_owned(),
    }
}

/// The `@name = …` or `%name = …` lines of a module, as the name, the rest and the whole line.
pub(crate) fn assignments(text: &str, sigil: char) -> impl Iterator<Item = (&str, &str, Span)> {
    let mut next = 0;
    text.split_inclusive(['\r', '\n']).filter_map(move |line| {
        let start = next;
        next += line.len() as u32;
        let line = Some(line.trim_start_matches([' ', '\t', '\u{feff}']))
            .filter(|line| line.starts_with(sigil))?;
        let (name, rest) = line.split(';').next()?.split_once(" = ")?;
        Some((name.trim(), rest, Span { file: 0, start, end: next }))
    })
}

/// Another symbol for a function, as compilers write for functions that they have merged.
pub(crate) struct Alias<'a> {
    pub name: &'a str,
    /// Its linkage, its visibility and the like.
    pub words: &'a str,
    pub span: Span,
    /// An index into the module's functions.
    pub function: usize,
}

/// Those that other modules can see.
pub(crate) fn aliases(module: &Module) -> Vec<Alias<'_>> {
    let functions = module.functions().iter().enumerate();
    let indices: FxHashMap<_, _> = functions.map(|(at, own)| (own.name.as_str(), at)).collect();
    let alias = assignments(module.text(), '@').filter_map(|(name, rest, span)| {
        let (linkage, aliasee) = rest.split_once("alias ").filter(|own| !own.0.contains('"'))?;
        let aliasee = aliasee.split_once('@')?.1.split([' ', ',', '\r', '\n']).next()?;
        let function = *indices.get(aliasee.trim_matches('"'))?;
        let is_local = linkage.starts_with("internal") || linkage.starts_with("private");
        (!is_local).then_some(Alias {
            name: name[1..].trim_matches('"'),
            words: linkage,
            span,
            function,
        })
    });
    alias.collect()
}

/// A function's head on one line, without its body.
pub(crate) fn head_line(text: &str, span: Span) -> String {
    let text = &text[span.range()];
    let lines = text[..text.floor_char_boundary(LONGEST_HEAD)].lines().map(str::trim);
    let mut head = String::new();
    for line in lines {
        head.extend([if head.is_empty() { "" } else { " " }, line]);
        if let Some(whole) = head.strip_suffix('{') {
            return whole.trim_end().to_owned();
        }
    }
    head
}

fn spell_param(param: &WireParam) -> String {
    let in_reg = if param.attributes.in_reg { " inreg" } else { "" };
    let role = match (&param.role, param.extension) {
        (Role::Sret { ty, .. }, _) => format!(" sret({ty})"),
        (Role::Byval { ty, align }, _) => format!(" byval({ty}) align {align}"),
        (Role::Byref { ty, .. }, _) => format!(" byref({ty})"),
        (Role::InAlloca { ty }, _) => format!(" inalloca({ty})"),
        (Role::Nest, _) => " nest".to_owned(),
        (Role::Other(name), _) => format!(" {name}"),
        (Role::Plain, extension) => {
            extension.map(|own| format!(" {}", own.attribute())).unwrap_or_default()
        }
    };
    format!("{}{in_reg}{role}", param.ty)
}

/// With only what bears on the call. `unmodelled` is a convention such as `fastcc`.
pub(super) fn spell(name: &str, wire: &WireSignature, unmodelled: Option<&str>) -> String {
    let own = (wire.convention != Convention::C).then(|| wire.convention.keyword());
    let convention = unmodelled.or(own).map(|own| format!("{own} ")).unwrap_or_default();
    let result = wire.result.as_ref().map_or("void".to_owned(), spell_param);
    let params = wire.params.iter().map(spell_param).chain(wire.variadic.then(|| "...".to_owned()));
    format!("{convention}{result} @{name}({})", params.collect::<Vec<_>>().join(", "))
}

/// Where LLVM puts the values. An `sret` pointer stays among the parameters.
pub(super) fn placed(
    types: &mut Types,
    target: &Target,
    wire: &WireSignature,
) -> Result<Answer, String> {
    written_answer(types, target, wire, Depth::Brief).map_err(|error| error.to_string())
}

/// For a convention that is not modelled, where all that is known is that equal wire types travel
/// alike. An `sret` pointer is the result.
pub(crate) fn unplaced(wire: &WireSignature, convention: &str) -> Answer {
    let value = |param| Value {
        wire: spell_param(param),
        mode: Mode::Direct,
        unplaced: true,
        ..Value::default()
    };
    let is_sret = |param: &&WireParam| matches!(param.role, Role::Sret { .. });
    let result = wire.params.iter().find(is_sret).or(wire.result.as_ref());
    Answer {
        result: result.map(value).unwrap_or_default(),
        params: wire.params.iter().filter(|param| !is_sret(param)).map(value).collect(),
        variadic: wire.variadic,
        convention: Some(convention.to_owned().into()),
        ..Answer::default()
    }
}
