//! One version of an interface, in the same terms whether it was C, C++ or IR.

use std::borrow::Cow;

use eightbyte_abi::{
    Arch, Callee, Classifier, Kind as Type, RecordId, Signature, Symbol, TypeId, Types,
};
use eightbyte_c::{EnumDecl, Function, Kind, Unit, Visibility};
use eightbyte_report::diff::Subject;
use eightbyte_report::{Answer, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Pair;
use super::module;
use crate::analysis::{Analysis, Input};
use crate::check::written::plain_symbol;
use crate::{Depth, Plans, c_input};

/// An enum that lies under more is compared on its own, as one that nothing leads to.
const MOST_TYPEDEFS: usize = 64;

/// A function's types and places. `signature` has one type for each of the answer's values.
#[derive(Clone)]
pub(super) struct Call {
    pub signature: Signature,
    pub answer: Answer,
    /// The result's, and then each parameter's. Empty for a function type on its own.
    pub spans: Vec<Span>,
}

pub(super) struct Variable {
    pub ty: TypeId,
    pub declaration: String,
    /// What it asks for besides its type's.
    pub align: Option<u64>,
    pub is_thread_local: bool,
    pub is_constant: bool,
    /// In IR, its type may follow its initializer, and then tells only the size.
    pub is_shapeless: bool,
}

pub(super) enum Content {
    /// A function of IR.
    Call(Box<Call>),
    /// A function of C, which is answered again when it is compared, so that few answers are kept.
    Prototype(String),
    Variable(Box<Variable>),
    /// An `ifunc` of IR, with its type as it is written.
    Resolved(String),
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
    pub visibility: Option<Visibility>,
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
    /// Also gives the diagnostics of reading and answering it.
    pub(super) fn new(
        analysis: &'a Analysis,
        globals: &'a [eightbyte_ir::Variable],
    ) -> (Self, Vec<Diagnostic>) {
        let (listed, mut failures) = (&analysis.listed, Vec::new());
        let (unit, types, entries) = match &analysis.input {
            Input::C(unit) => {
                let mut classifier = Classifier::new(&unit.types);
                let functions = listed.iter().filter_map(|&index| {
                    let answer = c_input::places(unit, &mut classifier, index);
                    failures.extend(answer.as_ref().err().cloned());
                    function(unit, index, answer)
                });
                let mut entries = Vec::with_capacity(listed.len() + unit.variables.len());
                entries.extend(functions.chain(variables(unit)));
                (Some(&**unit), Cow::Borrowed(&unit.types), entries)
            }
            Input::Ir(input) => {
                let mut types = Types::new(input.module.target().clone());
                let answers = input.answers(listed, Depth::Brief, Plans::Without);
                failures.extend(answers.iter().filter_map(|own| own.as_ref().err().cloned()));
                let answers = listed.iter().copied().zip(answers).collect();
                let entries = module::entries(&input.module, &mut types, answers, globals);
                (None, Cow::Owned(types), entries)
            }
            Input::Refused => (None, Cow::Owned(Types::new(Default::default())), Vec::new()),
        };
        let records = unit.iter().flat_map(|unit| &unit.records);
        let enums = unit.iter().flat_map(|unit| unit.enums.iter().enumerate());
        let side = Self {
            record_spans: records.map(|record| (record.ty, record.span)).collect(),
            enums: enums.filter_map(|(at, own)| Some((enum_name(&types, own)?, at))).collect(),
            tags: types.records().iter().filter_map(|record| record.tag).collect(),
            analysis,
            unit,
            types,
            entries,
        };
        (side, analysis.diagnostics_with(analysis.answer_diagnostics(failures)))
    }

    /// Absent unless the entry is a function that has an answer.
    pub(super) fn call<'e>(
        &self,
        entry: &'e Entry<'_>,
        classifier: &mut Classifier<'_>,
    ) -> Option<Cow<'e, Call>> {
        let unit = match &entry.content {
            Content::Call(call) => return Some(Cow::Borrowed(call)),
            Content::Prototype(_) => self.unit?,
            Content::Variable(_) | Content::Resolved(_) | Content::Unread(_) => return None,
        };
        let function = &unit.functions[entry.index];
        let params = function.params.iter().map(|param| param.span);
        Some(Cow::Owned(Call {
            signature: function.signature.clone().ok()?,
            answer: c_input::places(unit, classifier, entry.index).ok()?,
            spans: [function.result_span].into_iter().chain(params).collect(),
        }))
    }

    pub(super) fn is_method(&self, entry: &Entry<'_>) -> bool {
        let (Content::Prototype(_), Some(unit)) = (&entry.content, self.unit) else { return false };
        unit.functions[entry.index].signature.as_ref().is_ok_and(|own| own.callee != Callee::Free)
    }

    /// In a hunk, what reads as a variable is more likely a member, unless it says `extern`. Takes
    /// those away, and gives the place of the first.
    pub(super) fn take_stray_members(&mut self) -> Option<Span> {
        let (analysis, is_ir) = (self.analysis, self.unit.is_none());
        // One statement may declare many variables, so the search ends at the one before.
        let (mut last, mut is_extern) = (Span::default(), false);
        let is_stray = |&mut Entry { subject, span, .. }: &mut Entry<'_>| {
            if subject != Subject::Variable || is_ir {
                return false;
            }
            let text = analysis.source(span.file).map_or("", |own| own.1);
            let start = if last.file == span.file && last.end <= span.end { last.end } else { 0 };
            let since = &text[Span { start, ..span }.range()];
            let statement = since.rsplit([';', '{', '}']).next().unwrap_or_default();
            let goes_on = start > 0 && statement.len() == since.len();
            (last, is_extern) = (span, goes_on && is_extern || statement.contains("extern"));
            !is_extern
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

    /// Why a type that the input does define could not be read. A class of the library needs no
    /// layout to be compared.
    pub(super) fn fault(&self, ty: TypeId) -> Option<&'a str> {
        let unit = self.unit?;
        let is_library = |id| unit.pattern(id).is_some_and(|own| own.digest.is_none());
        match self.types.plain_kind(ty) {
            Type::Record(id) if is_library(id) => None,
            _ => Some(&unit.fault(ty)?.message),
        }
    }

    /// How many things there are to compare: records and enums with their members, and functions
    /// with their parameters.
    pub(super) fn size(&self) -> usize {
        let bodies = self.types.records().iter().filter_map(|record| record.body.as_ref());
        let functions = self.unit.iter().flat_map(|unit| &unit.functions);
        (bodies.map(|body| body.def.fields.len()))
            .chain(self.enums().iter().map(|own| own.enumerators.len()))
            .chain(functions.map(|function| function.params.len()))
            .fold(self.entries.len(), |sum, count| sum + count + 1)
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
    let content = match answer {
        Ok(answer) => Content::Prototype(answer.prototype.as_str().to_owned()),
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
        visibility: function.visibility,
        span: function.span,
        content,
    })
}

/// Where the mangled name is not known, what it is made from stands in.
fn symbol(unit: &Unit, function: &Function) -> String {
    let target = unit.types.target();
    let is_wasm = target.arch == Arch::Wasm32;
    let symbol = match (function.cxx.as_deref(), &function.wasm_name) {
        (_, Some(name)) if is_wasm => name.clone(),
        (Some(own), _) if own.unmangled.is_some() => {
            [own.decoration.as_str(), &own.qualified, &own.canonical].concat()
        }
        _ => plain_symbol(&function.ir_symbol(), target),
    };
    match function.wasm_module.map(|module| unit.types.names.get(module)) {
        Some(module) if is_wasm && module != "env" => format!("{module}.{symbol}"),
        _ => symbol,
    }
}

/// Each with the type of its last declaration, which is the most complete, and what any of them adds.
fn variables(unit: &Unit) -> impl Iterator<Item = Entry<'_>> {
    let (mut merged, mut places) = (Vec::<eightbyte_c::Variable>::new(), FxHashMap::default());
    for later in &unit.variables {
        let at = *places.entry(later.name).or_insert(merged.len());
        let Some(own) = merged.get_mut(at) else {
            merged.push(later.clone());
            continue;
        };
        (own.ty, own.span, own.align) = (later.ty, later.span, own.align.max(later.align));
        own.symbol = own.symbol.or(later.symbol);
        own.symbol_is_final |= later.symbol_is_final;
        own.visibility = own.visibility.or(later.visibility);
    }
    let types = &unit.types;
    merged.into_iter().map(|own| {
        let name = types.names.get(own.name);
        let symbol = types.names.get(own.symbol.unwrap_or(own.name));
        let mark = if own.symbol_is_final { "\u{1}" } else { "" };
        let storage = if own.is_thread_local { "thread_local " } else { "" };
        Entry {
            index: 0,
            name,
            stem: name,
            symbol: plain_symbol(&[mark, symbol].concat(), types.target()),
            subject: Subject::Variable,
            is_exported: true,
            visibility: own.visibility,
            span: own.span,
            content: Content::Variable(Box::new(Variable {
                ty: own.ty,
                declaration: storage.to_owned() + &types.declaration(own.ty, name),
                align: own.align,
                is_thread_local: own.is_thread_local,
                is_constant: own.is_constant,
                is_shapeless: false,
            })),
        }
    })
}
