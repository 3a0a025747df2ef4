//! One version of an interface, in the same terms whether it was C, C++ or IR.

use std::borrow::Cow;

use eightbyte_abi::{Arch, Kind as Type, RecordId, Signature, Symbol, TypeId, Types};
use eightbyte_c::{EnumDecl, Function, Kind, Unit};
use eightbyte_report::diff::Subject;
use eightbyte_report::{Answer, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Pair;
use super::module;
use crate::analysis::{Analysis, Input};
use crate::check::written::plain_symbol;

/// An enum that lies under more is compared on its own, as one that nothing leads to.
const MOST_TYPEDEFS: usize = 64;

/// A function's types and places. `signature` has one type for each of the answer's values.
pub(super) struct Call {
    pub signature: Signature,
    pub answer: Answer,
    /// The result's, and then each parameter's. Empty for a function type on its own.
    pub spans: Vec<Span>,
}

pub(super) enum Content {
    Call(Box<Call>),
    Variable(TypeId),
    /// Why it could not be read.
    Unread(String),
}

/// A function, a callback type or a variable.
pub(super) struct Entry<'a> {
    /// Among the input's functions.
    pub index: usize,
    pub name: &'a str,
    /// What overloads share.
    pub stem: &'a str,
    pub symbol: String,
    pub subject: Subject,
    /// Whether other binaries count on this one for its symbol.
    pub is_exported: bool,
    pub span: Span,
    pub content: Content,
}

pub(super) struct Side<'a> {
    pub analysis: &'a Analysis,
    pub unit: Option<&'a Unit>,
    pub types: Cow<'a, Types>,
    pub entries: Vec<Entry<'a>>,
    record_spans: FxHashMap<TypeId, Span>,
    /// By tag or typedef. The type of an enum that has no tag is that of every other like it.
    enums: FxHashMap<Symbol, usize>,
    tags: FxHashSet<Symbol>,
}

impl Entry<'_> {
    /// Without the mark of a final symbol.
    pub(super) fn shown_symbol(&self) -> &str {
        self.symbol.trim_start_matches('\u{1}')
    }
}

impl<'a> Side<'a> {
    /// `answers` are those of the listed functions.
    pub(super) fn new(analysis: &'a Analysis, answers: Vec<Result<Answer, Diagnostic>>) -> Self {
        let answers = analysis.listed.iter().copied().zip(answers);
        let (unit, types, entries) = match &analysis.input {
            Input::C(unit) => {
                let functions = answers.filter_map(|(index, answer)| function(unit, index, answer));
                let entries = functions.chain(variables(unit)).collect();
                (Some(&**unit), Cow::Borrowed(&unit.types), entries)
            }
            Input::Ir(input) => {
                let mut types = Types::new(input.module.target().clone());
                let entries = module::entries(&input.module, &mut types, answers.collect());
                (None, Cow::Owned(types), entries)
            }
            Input::Refused => (None, Cow::Owned(Types::new(Default::default())), Vec::new()),
        };
        let records = unit.iter().flat_map(|unit| &unit.records);
        let enums = unit.iter().flat_map(|unit| unit.enums.iter().enumerate());
        Self {
            record_spans: records.map(|record| (record.ty, record.span)).collect(),
            enums: enums.filter_map(|(at, own)| Some((enum_name(&types, own)?, at))).collect(),
            tags: types.records().iter().filter_map(|record| record.tag).collect(),
            analysis,
            unit,
            types,
            entries,
        }
    }

    /// In a hunk, what reads as a variable is more likely a member, unless it says `extern`. Takes
    /// those away, and gives the place of the first.
    pub(super) fn take_stray_members(&mut self) -> Option<Span> {
        let analysis = self.analysis;
        let is_stray = |entry: &mut Entry<'_>| {
            let text = analysis.source(entry.span.file).map_or("", |own| own.1);
            let mut statement = text[..entry.span.end as usize].rsplit([';', '{', '}']);
            entry.subject == Subject::Variable
                && !statement.next().is_some_and(|own| own.contains("extern"))
        };
        self.entries.extract_if(.., is_stray).map(|entry| entry.span).reduce(|first, _| first)
    }

    /// Where this side's half of a pair is defined.
    pub(super) fn definition(&self, pair: Pair, half: usize) -> Option<Span> {
        match pair {
            Pair::Types(types) => self.record_spans.get(&types[half]).copied(),
            Pair::Enums(enums) => Some(self.enums()[enums[half]].span),
        }
    }

    /// Its half of a pair, as a declaration would write it.
    pub(super) fn spell(&self, pair: Pair, half: usize) -> String {
        let own = match pair {
            Pair::Types(types) => return self.types.spell(types[half]),
            Pair::Enums(enums) => &self.enums()[enums[half]],
        };
        match (self.types.plain_kind(own.ty), own.typedef_name) {
            (Type::Enum { tag: None, .. }, Some(name)) => self.types.names.get(name).to_owned(),
            _ => self.types.spell(own.ty),
        }
    }

    pub(super) fn enums(&self) -> &'a [EnumDecl] {
        self.unit.map_or(&[], |unit| &unit.enums)
    }

    /// The definition of a type that is an enum, or that was an enum yet to be defined.
    pub(super) fn enumeration(&self, ty: TypeId) -> Option<usize> {
        let (types, names) = (&self.types, &self.types.names);
        let name = match types.plain_kind(ty) {
            Type::Enum { tag: Some(tag), .. } => tag,
            Type::Enum { tag: None, .. } => {
                let sugar = std::iter::successors(Some(types.kind(ty)), |&kind| match kind {
                    Type::Alias { inner, .. } | Type::Qualified { inner, .. } => {
                        Some(types.kind(inner))
                    }
                    _ => None,
                });
                let name = |kind| if let Type::Alias { name, .. } = kind { name } else { None };
                sugar.take(MOST_TYPEDEFS).filter_map(name).last()?
            }
            Type::Unknown(name) => names.find(names.get(name).strip_prefix("enum ")?)?,
            _ => return None,
        };
        self.enums.get(&name).copied()
    }

    /// A record's tag, or else its typedef.
    pub(super) fn record_name(&self, id: RecordId) -> Option<&str> {
        let record = self.types.record(id);
        record.tag.or(record.typedef_name).map(|name| self.types.names.get(name))
    }

    pub(super) fn has_tag(&self, tag: &str) -> bool {
        self.types.names.find(tag).is_some_and(|tag| self.tags.contains(&tag))
    }

    /// Why a type that the input does define could not be read.
    pub(super) fn fault(&self, ty: TypeId) -> Option<&'a str> {
        Some(&self.unit?.fault(self.types.plain(ty))?.message)
    }

    pub(super) fn is_partial(&self) -> bool {
        self.unit.is_some_and(|unit| unit.is_partial)
    }
}

fn enum_name(types: &Types, own: &EnumDecl) -> Option<Symbol> {
    match types.plain_kind(own.ty) {
        Type::Enum { tag, .. } => tag.or(own.typedef_name),
        _ => None,
    }
}

fn function(unit: &Unit, index: usize, answer: Result<Answer, Diagnostic>) -> Option<Entry<'_>> {
    let function = &unit.functions[index];
    let cxx = function.cxx.as_deref();
    let subject = match function.kind {
        Kind::External => Subject::Function,
        Kind::Internal => Subject::Internal,
        Kind::Callback => Subject::Callback,
        Kind::Record | Kind::Call => return None,
    };
    let content = match answer.and_then(|answer| Ok((function.signature.clone()?, answer))) {
        Ok((signature, answer)) => {
            let params = function.params.iter().map(|param| param.span);
            let spans = [function.result_span].into_iter().chain(params).collect();
            Content::Call(Box::new(Call { signature, answer, spans }))
        }
        Err(error) => Content::Unread(error.message),
    };
    Some(Entry {
        index,
        name: &function.name,
        stem: cxx.map_or(&function.name, |own| &own.qualified),
        symbol: symbol(unit, function),
        subject,
        is_exported: subject == Subject::Function
            && !function.is_inline
            && !cxx.is_some_and(|own| own.is_pure),
        span: function.span,
        content,
    })
}

/// Where the mangled name is not known, what it is made from stands in.
fn symbol(unit: &Unit, function: &Function) -> String {
    let target = unit.types.target();
    match (function.cxx.as_deref(), &function.wasm_name) {
        (_, Some(name)) if target.arch == Arch::Wasm32 => name.clone(),
        (Some(own), _) if own.unmangled.is_some() => {
            [own.qualified.as_str(), &own.canonical].concat()
        }
        _ => plain_symbol(&function.ir_symbol(), target),
    }
}

/// Each as its last declaration has it, which is the most complete.
fn variables(unit: &Unit) -> impl Iterator<Item = Entry<'_>> {
    let last: FxHashMap<_, _> = unit.variables.iter().map(|own| (own.name, own.span)).collect();
    let variables = unit.variables.iter().filter(move |own| last[&own.name] == own.span);
    variables.map(|variable| Entry {
        index: 0,
        name: unit.types.names.get(variable.name),
        stem: unit.types.names.get(variable.name),
        symbol: unit.types.names.get(variable.name).to_owned(),
        subject: Subject::Variable,
        is_exported: true,
        span: variable.span,
        content: Content::Variable(variable.ty),
    })
}
