//! An IR module as an interface: the functions and variables that other modules can see.

use std::collections::BTreeMap;

use eightbyte_abi::{Role, Signature, Types, WireParam};
use eightbyte_c::Visibility;
use eightbyte_ir::{Function, FunctionKind, Module};
use eightbyte_report::diff::{Subject, Verdict};
use eightbyte_report::{Answer, Diagnostic, Reading, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Comparison;
use super::graph::Graph;
use super::pending::Pending;
use super::side::{Call, Content, Entry, Side, Variable};
use crate::check::written::{aliases, assignments, head_line, plain_symbol, unplaced};

pub(super) fn entries<'a>(
    module: &'a Module,
    types: &mut Types,
    answers: Vec<(usize, Result<Answer, Diagnostic>)>,
    globals: &'a [eightbyte_ir::Variable],
) -> Vec<Entry<'a>> {
    let called: FxHashSet<_> = module.call_sites().map(|call| call.callee).collect();
    let is_compiled = module.reading().0 == Some(Reading::Lowered)
        && module.functions().iter().any(|function| function.is_definition);
    let is_header = module.functions().iter().all(|function| !function.is_definition)
        && globals.iter().all(|own| Words(&module.text()[own.words.range()]).is_declaration());
    let variables: Vec<_> =
        globals.iter().filter_map(|own| variable(module, types, own, is_header)).collect();
    let mut entry =
        |name: &'a str, is_exported, words: Words<'_>, (index, answer): (usize, _)| Entry {
            index,
            name,
            stem: name,
            symbol: plain_symbol(name, module.target()),
            subject: Subject::Function,
            is_exported,
            visibility: words.visibility(),
            span: module.functions()[index].span,
            content: match call(module, types, &module.functions()[index], answer) {
                Ok(call) => Content::Call(Box::new(call)),
                Err(cause) => Content::Unread(cause),
            },
        };
    let aliases = aliases(module).into_iter().filter_map(|alias| {
        let at = answers.binary_search_by_key(&alias.function, |own| own.0).ok()?;
        Some(entry(alias.name, true, Words(alias.words), answers[at].clone()))
    });
    let aliases: Vec<_> = aliases.collect();
    let functions = answers.into_iter().filter_map(|answer| {
        let function = &module.functions()[answer.0];
        let words = Words(
            &module.text()[Span { end: function.result_span.start, ..function.span }.range()],
        );
        // A module of bare declarations stands for a header. Other declarations are imports.
        let is_exported = match function.is_definition {
            true => !words.is_discardable(),
            false => !is_compiled && !called.contains(&function.name),
        };
        (!function.is_local).then(|| entry(&function.name, is_exported, words, answer))
    });
    functions.chain(aliases).chain(variables).chain(ifuncs(module)).collect()
}

fn ifuncs(module: &Module) -> impl Iterator<Item = Entry<'_>> {
    assignments(module.text(), '@').filter_map(|(name, rest, span)| {
        let (words, ty) =
            rest.split_once("ifunc ").filter(|own| !own.0.contains(['"', '@', '%', '$']))?;
        let (name, words) = (name[1..].trim_matches('"'), Words(words));
        (!words.is_local()).then(|| Entry {
            index: 0,
            name,
            stem: name,
            symbol: plain_symbol(name, module.target()),
            subject: Subject::Function,
            is_exported: !words.is_discardable(),
            visibility: words.visibility(),
            span,
            content: Content::Resolved(ty.split('@').next().unwrap_or(ty).to_owned()),
        })
    })
}

/// What stands before a global's type: its linkage, its visibility and the like.
#[derive(Clone, Copy)]
struct Words<'a>(&'a str);

impl Words<'_> {
    fn has(self, wanted: &[&str]) -> bool {
        self.0.split(|c: char| c.is_whitespace() || c == '(').any(|word| wanted.contains(&word))
    }

    /// Each module that uses such a definition has a copy of its own.
    fn is_discardable(self) -> bool {
        self.has(&["linkonce", "linkonce_odr", "available_externally"])
    }

    fn is_local(self) -> bool {
        self.has(&["internal", "private"])
    }

    fn is_declaration(self) -> bool {
        self.has(&["external", "extern_weak"])
    }

    fn visibility(self) -> Option<Visibility> {
        let in_dll = self.has(&["dllexport", "dllimport"]).then_some(Visibility::Dll);
        in_dll.or(self.has(&["hidden"]).then_some(Visibility::Hidden))
    }
}

/// Absent unless other modules can see it. `is_header` says that the module defines nothing.
fn variable<'a>(
    module: &Module,
    types: &mut Types,
    global: &'a eightbyte_ir::Variable,
    is_header: bool,
) -> Option<Entry<'a>> {
    let (text, name) = (module.text(), global.name.as_str());
    let words = Words(&text[global.words.range()]);
    if words.is_local() || name.starts_with("llvm.") {
        return None;
    }
    let is_import = words.is_declaration() && !is_header;
    let ty = global.ty.as_ref().and_then(|wire| types.from_wire(wire).ok());
    let variable = Variable {
        ty: ty.unwrap_or(types.void()),
        declaration: head_line(text, global.span),
        align: None,
        is_thread_local: words.has(&["thread_local"]),
        is_constant: words.has(&["constant"]),
        is_shapeless: ty.is_none()
            || text[Span { start: global.words.end, ..global.span }.range()].contains('{'),
    };
    Some(Entry {
        index: 0,
        name,
        stem: name,
        symbol: plain_symbol(name, module.target()),
        subject: Subject::Variable,
        is_exported: !is_import && !words.is_discardable(),
        visibility: words.visibility(),
        span: global.span,
        content: Content::Variable(Box::new(variable)),
    })
}

fn call(
    module: &Module,
    types: &mut Types,
    function: &Function,
    answer: Result<Answer, Diagnostic>,
) -> Result<Call, String> {
    let wire = function.written.as_ref().map_err(|error| error.message.clone())?;
    let void = types.void();
    let mut type_of = |param: &WireParam| {
        types
            .from_wire(param.role.pointee().unwrap_or(&param.ty))
            .map_err(|error| error.to_string())
    };
    let mut values =
        vec![(wire.result.as_ref().map_or(Ok(void), &mut type_of)?, function.result_span)];
    for (param, written) in wire.params.iter().zip(&function.params) {
        let value = (type_of(param)?, written.span);
        match param.role {
            Role::Sret { .. } => values[0] = value,
            _ => values.push(value),
        }
    }
    let mut answer = match (answer, &function.kind) {
        (Err(_), FunctionKind::OtherConvention(name)) => {
            Answer { prototype: head_line(module.text(), function.span), ..unplaced(wire, name) }
        }
        (answer, _) => answer.map_err(|error| error.message)?,
    };
    // A number is no name: it counts from the first parameter.
    for value in &mut answer.params {
        value.name.take_if(|name| name.bytes().all(|byte| byte.is_ascii_digit()));
    }
    let (types, spans): (Vec<_>, _) = values.into_iter().unzip();
    let signature = Signature::new(types[0], types[1..].to_vec());
    Ok(Call { signature: Signature { variadic: wire.variadic, ..signature }, answer, spans })
}

/// The named types that both modules define, and define differently, with their lines.
#[derive(Default)]
pub(super) struct ChangedTypes<'a>(BTreeMap<&'a str, [Span; 2]>);

impl<'a> ChangedTypes<'a> {
    pub(super) fn new(sides: [&Side<'a>; 2]) -> Self {
        let texts = sides.map(|side| side.analysis.source(0).filter(|_| side.unit.is_none()));
        let [Some((_, old)), Some((_, new))] = texts else { return Self::default() };
        let definitions = |text| assignments(text, '%').filter(|own| own.1.starts_with("type "));
        let before: FxHashMap<_, _> = definitions(old).map(|own| (own.0, own)).collect();
        let mut changed = Self::default();
        changed.0.extend(definitions(new).filter_map(|(name, body, span)| {
            let &(_, old_body, old_span) = before.get(name)?;
            (!shape(body).eq(shape(old_body))).then_some((name, [old_span, span]))
        }));
        changed
    }

    /// A typed pointer does show its pointee.
    pub(super) fn with_typed_pointers(&self, mut pending: Pending) -> Pending {
        let words = pending.prototypes[1].split([' ', '(']).filter(|_| !self.0.is_empty());
        for (name, spans) in words.filter_map(|word| self.0.get_key_value(word.split_once('*')?.0))
        {
            let text = format!("it has a pointer to `{name}`, whose fields changed");
            pending.found.level.find(Verdict::Breaking, spans.map(Some), text);
        }
        pending
    }

    /// Those that no signature has led to.
    pub(super) fn hidden(mut self, graph: &Graph<'_>) -> Vec<Pending> {
        for node in &graph.nodes {
            if !self.0.is_empty() {
                self.0.remove(graph.sides[1].spell(node.pair, 1).as_str());
            }
        }
        let pending = |(name, spans): (&str, [Span; 2])| {
            let (mut found, spans) = (Comparison::default(), spans.map(Some));
            let text = "its fields changed, and IR does not show which functions point to it";
            found.level.find(Verdict::Undecided, spans, text.to_owned());
            let prototypes = [name, name].map(str::to_owned);
            Pending { name: name.to_owned(), subject: Subject::Type, prototypes, spans, found }
        };
        self.0.into_iter().map(pending).collect()
    }
}

/// A body without its spacing and the names of other types, which have definitions of their own.
fn shape(body: &str) -> impl Iterator<Item = char> {
    let mut is_in_name = false;
    body.chars().filter(move |&character| {
        is_in_name = character == '%' || is_in_name && !",*}]>)".contains(character);
        !is_in_name && !character.is_whitespace()
    })
}
