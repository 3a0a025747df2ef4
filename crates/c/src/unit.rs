//! What reading gives.

use eightbyte_abi::{RecordId, Signature, Symbol, Target, TypeId, Types};
use eightbyte_report::{Diagnostic, Severity, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cxx::Summary;
use crate::{CxxFunction, Evidence, Library, Obstacle, Pattern, limits};

/// A translation unit.
#[derive(Clone, Debug)]
pub struct Unit {
    pub types: Types,
    /// Indexed by [`Span::file`]; 0 is the main input. Names in angle brackets are not files.
    pub sources: Vec<Source>,
    /// In source order, with redeclarations merged, and then the calls.
    pub functions: Vec<Function>,
    /// Every complete record, in order of completion.
    pub records: Vec<RecordDecl>,
    /// The user's enums, in order of completion.
    pub enums: Vec<EnumDecl>,
    /// Each declaration of a variable of the user's that other files can refer to.
    pub variables: Vec<Variable>,
    /// Declarations may have been left out with only a warning, as after a missing include.
    pub is_partial: bool,
    /// What a text that was read as C shows of C++.
    pub cxx_evidence: Evidence,
    /// The C++ library whose model was used, if the text names `std`.
    pub library: Option<Library>,
    /// Each cause once. There is an error if a function of the user's cannot be answered.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) member_spans: MemberSpans,
    pub(crate) summary: Summary,
    pub(crate) faults: FxHashMap<TypeId, Diagnostic>,
}

impl Unit {
    /// Why a class is non-trivial for the purposes of calls.
    pub fn obstacle(&self, class: RecordId) -> Option<&Obstacle> {
        let is_non_trivial = self.types.record(class).body.as_ref()?.non_trivial_for_calls;
        self.summary.obstacles.get(&class).filter(|_| is_non_trivial)
    }

    /// The virtual functions that a class adds to its primary table, in order: `name(int) const`, or `~`.
    pub fn virtuals(&self, class: RecordId) -> &[String] {
        self.summary.virtuals.get(&class).map_or(&[], |virtuals| virtuals)
    }

    /// What a class of the library, or an instance of a template that is defined, is made from.
    pub fn pattern(&self, class: RecordId) -> Option<&Pattern> {
        self.summary.patterns.get(&class)
    }

    /// Whether the user's text declares a template.
    pub fn has_templates(&self) -> bool {
        self.summary.has_templates
    }

    /// What went wrong in a type's definition, or in a function type. A name that is merely
    /// undeclared, or a tag that is merely incomplete, has no fault.
    pub fn fault(&self, ty: TypeId) -> Option<&Diagnostic> {
        self.faults.get(&self.types.plain(ty))
    }

    /// Where the declarator of a record's field stands.
    pub fn member_span(&self, record: RecordId, field: usize) -> Option<Span> {
        self.member_spans.of(record)?.get(field).copied()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordDecl {
    pub ty: TypeId,
    /// From `struct` or `union` to the closing brace.
    pub span: Span,
    pub system: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumDecl {
    pub ty: TypeId,
    /// The first typedef that its definition declares.
    pub typedef_name: Option<Symbol>,
    /// The class or namespace that it is in, with its qualified name.
    pub scope: Option<Symbol>,
    pub span: Span,
    /// Those whose values are known.
    pub enumerators: Vec<(Symbol, i128)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Symbol,
    /// Its `asm` label, or what stands for its mangled name, if that is not `name`.
    pub symbol: Option<Symbol>,
    /// It has a label, which goes without the `_` that the target puts before other names.
    pub symbol_is_final: bool,
    pub ty: TypeId,
    pub span: Span,
    /// What it asks for besides its type's.
    pub align: Option<u64>,
    pub is_thread_local: bool,
    pub is_constant: bool,
    pub visibility: Option<Visibility>,
}

/// What a declaration says about its symbol leaving a shared library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// `default` or `protected`.
    Visible,
    /// `hidden` or `internal`.
    Hidden,
    /// `dllexport` or `dllimport`.
    Dll,
}

impl Visibility {
    /// As an attribute, the pragma and `-fvisibility=` name it.
    pub fn named(word: &str) -> Self {
        if matches!(word, "hidden" | "internal") { Self::Hidden } else { Self::Visible }
    }
}

/// Something with a signature to explain.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The `asm` label, or else the name, mangled and decorated as the target has it.
    pub symbol: String,
    /// The symbol goes without the `_` that the target puts before other names.
    pub symbol_is_final: bool,
    /// The name that an attribute gives it as a WebAssembly import or export.
    pub wasm_name: Option<String>,
    /// The module that an attribute has it imported from.
    pub wasm_module: Option<Symbol>,
    pub visibility: Option<Visibility>,
    /// It is inline, so a library need not have its symbol.
    pub is_inline: bool,
    pub kind: Kind,
    /// It belongs to the C library or the compiler, and is left out unless asked for.
    pub system: bool,
    /// The whole declaration, without a body.
    pub span: Span,
    pub result_span: Span,
    /// One for each of the signature's parameters, of which `this` is the first.
    pub params: Vec<Param>,
    /// The target with this function's own features, if an attribute gives it any. Clang places
    /// values by it, but still classifies them by the unit's target.
    pub target: Option<Target>,
    /// Present for a function that was read as C++.
    pub cxx: Option<Box<CxxFunction>>,
    /// Every type in it has a layout, but for a `void` result.
    pub signature: Result<Signature, Diagnostic>,
}

impl Function {
    pub(crate) fn new(
        name: String,
        kind: Kind,
        span: Span,
        signature: Result<Signature, Diagnostic>,
    ) -> Self {
        Self {
            symbol: name.clone(),
            name,
            symbol_is_final: false,
            wasm_name: None,
            wasm_module: None,
            visibility: None,
            is_inline: false,
            kind,
            system: false,
            span,
            result_span: span,
            params: Vec::new(),
            target: None,
            cxx: None,
            signature,
        }
    }

    /// The symbol as IR has it, where `\01` marks one that is final.
    pub fn ir_symbol(&self) -> String {
        [if self.symbol_is_final { "\u{1}" } else { "" }, &self.symbol].concat()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    External,
    /// `static`, with or without `inline`.
    Internal,
    /// A typedef or a member for a function pointer, named `name` or `record.member`.
    Callback,
    /// A record `T` that no function takes or returns, as `T f(T)`. It is named as its type.
    Record,
    /// One of [`crate::Options::calls`], with the default argument promotions applied.
    Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: Option<Symbol>,
    pub span: Span,
}

/// Where the members of all records stand, in one list.
#[derive(Clone, Debug, Default)]
pub(crate) struct MemberSpans {
    spans: Vec<Span>,
    /// By [`RecordId`].
    ranges: Vec<Option<(u32, u32)>>,
}

impl MemberSpans {
    pub fn insert(&mut self, record: RecordId, spans: &[Span]) {
        let (index, start) = (record.0 as usize, self.spans.len() as u32);
        self.spans.extend_from_slice(spans);
        if self.ranges.len() <= index {
            self.ranges.resize(index + 64, None);
        }
        self.ranges[index] = Some((start, self.spans.len() as u32));
    }

    pub fn reserve(&mut self, records: usize) {
        self.spans.reserve(4 * records);
        self.ranges.reserve(records);
    }

    pub fn forget(&mut self, record: RecordId) {
        self.ranges[record.0 as usize] = None;
    }

    pub fn of(&self, record: RecordId) -> Option<&[Span]> {
        let (start, end) = (*self.ranges.get(record.0 as usize)?)?;
        Some(&self.spans[start as usize..end as usize])
    }
}

/// The diagnostics so far: each once, and no more than anyone would read.
#[derive(Default)]
pub(crate) struct Log {
    entries: Vec<Diagnostic>,
    seen: FxHashSet<(Option<Span>, bool, String)>,
    /// The gravest of those left out, and their number.
    dropped: Option<(Severity, usize)>,
}

impl Log {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        if self.entries.len() >= limits::DIAGNOSTICS {
            self.leave_out(diagnostic.severity, 1);
        } else if self.seen.insert((
            diagnostic.span,
            diagnostic.severity == Severity::Error,
            diagnostic.message.clone(),
        )) {
            self.entries.push(diagnostic);
        }
    }

    pub fn append(&mut self, later: Self) {
        later.entries.into_iter().for_each(|diagnostic| self.add(diagnostic));
        if let Some((severity, count)) = later.dropped {
            self.leave_out(severity, count);
        }
    }

    fn leave_out(&mut self, severity: Severity, count: usize) {
        let (gravest, earlier) = self.dropped.unwrap_or((severity, 0));
        self.dropped = Some((gravest.max(severity), earlier + count));
    }

    /// Adds a diagnostic that must be seen however many there are.
    pub fn insist(&mut self, diagnostic: Diagnostic) {
        self.entries.push(diagnostic);
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        if let Some((severity, count)) = self.dropped {
            let message = format!("{count} more messages are left out");
            self.entries.push(Diagnostic::new(severity, None, message));
        }
        self.entries
    }
}

/// A number of arguments, in words for a message.
pub(crate) fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}
