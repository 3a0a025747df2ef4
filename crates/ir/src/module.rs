//! A module that has been read: its target, its functions, and whether it is lowered already.

use std::borrow::Cow;

use eightbyte_abi::{DataLayout, Names, Plan, Target, Types};
pub use eightbyte_report::Reading;
use eightbyte_report::{Diagnostic, Severity, Span};

use crate::dialect::{Dialect, LLVMLITE_TRIPLE, OLDEST_LLVM};
use crate::function::{Describer, Function, FunctionKind, Vocabulary};
use crate::lowerings::Lowerings;
use crate::planner::{Header, Planner};
use crate::shapes::Shapes;
use crate::syntax::{Head, Setting, Tree, name_of};

/// The longest input, so that every position in the output fits a [`Span`].
pub const MAX_INPUT: usize = 1 << 30;

/// What the user says about a module.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Beats the module's triple.
    pub target: Option<Target>,
    /// Such as `+avx`. They apply over the target and over each function's own features.
    pub features: Vec<String>,
    pub abi_compat: Option<u32>,
    pub assume: Option<Reading>,
    /// The major version of the LLVM that will read the output.
    pub llvm: Option<u32>,
}

/// What a call names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// An intrinsic, inline assembly, or anything called by another convention.
    NotC,
    /// A function of the call's own type.
    Exact(u32),
    /// A function of another type.
    Mismatched(u32),
    Indirect,
}

impl Callee {
    pub fn function(self) -> Option<u32> {
        match self {
            Self::Exact(function) | Self::Mismatched(function) => Some(function),
            Self::NotC | Self::Indirect => None,
        }
    }
}

/// The result of [`read`].
#[derive(Debug)]
pub struct Module {
    pub(crate) text: String,
    pub(crate) tree: Tree,
    pub(crate) dialect: Dialect,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) callees: Vec<Callee>,
    /// Whether the options could make a difference to the plans.
    pub(crate) has_options: bool,
    pub(crate) is_fragment: bool,
    pub(crate) has_block_address: bool,
    /// Stubs are there to show the coercion slots, so none is saved in them. Their memory is C's,
    /// which holds no poison.
    pub(crate) is_stubs: bool,
    /// Whether the module's own layout is set aside, being for another target.
    pub(crate) replaces_layout: bool,
    target: Target,
    functions: Vec<Function>,
    /// Every global name. The first symbols are the functions', and index `named_functions`.
    globals: Names,
    named_functions: Vec<u32>,
    reading: (Option<Reading>, &'static str),
    diagnostics: Vec<Diagnostic>,
}

/// Reads a module, or a fragment of one. What cannot be read is in [`Module::diagnostics`].
pub fn read(text: &str, options: &Options) -> Module {
    let refusal = refusal(text, options);
    let text = if refusal.is_some() { "" } else { text };
    let mut tree = Tree::parse(text);
    let mut diagnostics: Vec<_> = refusal.into_iter().chain(tree.errors.drain(..)).collect();
    let dialect = Dialect::detect(text, &tree, options.llvm);
    let chosen = choose_target(text, &tree, options, dialect);
    let (target, replaces_layout) = chosen.clone().unwrap_or_default();
    let shapes = Shapes::new(std::mem::take(&mut tree.types), target.data_layout().clone());
    let mut vocabulary = Vocabulary::new(shapes, Types::new(target.clone()));
    let mut describer = Describer::new(text, &tree, options, &mut vocabulary, &mut diagnostics);
    let mut functions: Vec<_> = tree.functions.iter().map(|f| describer.describe(f)).collect();
    if let Err(error) = chosen {
        functions.iter_mut().for_each(|function| function.refuse(&error));
        diagnostics.push(error);
    }
    let (mut globals, mut named_functions) = (Names::default(), Vec::new());
    for (function, index) in functions.iter().zip(0..) {
        if globals.intern(&function.name).0 as usize == named_functions.len() {
            named_functions.push(index);
        }
    }
    for name in &tree.globals {
        globals.intern(&name_of(&text[name.range()][1..]));
    }
    let mut module = Module {
        text: text.to_owned(),
        globals,
        named_functions,
        has_options: !options.features.is_empty()
            || options.abi_compat.is_some()
            || options.target.is_some(),
        callees: Vec::new(),
        is_fragment: false,
        is_stubs: false,
        has_block_address: memchr::memmem::find(text.as_bytes(), b"blockaddress").is_some(),
        reading: (None, ""),
        tree,
        dialect,
        vocabulary,
        replaces_layout,
        target,
        functions,
        diagnostics,
    };
    module.resolve_calls();
    module.reading = module.choose_reading(options.assume);
    module.recognise_rust();
    module
}

fn refusal(text: &str, options: &Options) -> Option<Diagnostic> {
    let error = |message: &str| Diagnostic::new(Severity::Error, None, message);
    // The magic number as it stands after a lossy or a Latin-1 decoding.
    if ["BC\u{FFFD}\u{FFFD}", "BC\u{C0}\u{DE}"].iter().any(|magic| text.starts_with(magic)) {
        Some(crate::detect::bitcode_error())
    } else if text.len() > MAX_INPUT {
        Some(error("the module is larger than 1 GiB").with_help("split it with `llvm-split`"))
    } else {
        let version = options.llvm.filter(|&version| version < OLDEST_LLVM)?;
        Some(error(&format!("LLVM {version} is not supported; the oldest is {OLDEST_LLVM}")))
    }
}

/// The target with the module's layout, and whether that layout had to be set aside.
fn choose_target(
    text: &str,
    tree: &Tree,
    options: &Options,
    dialect: Dialect,
) -> Result<(Target, bool), Diagnostic> {
    let is_given =
        |setting: &Setting| !matches!(&text[setting.value.range()], "" | LLVMLITE_TRIPLE);
    let own = tree.triple.filter(is_given).map(|triple| {
        Target::parse(&text[triple.value.range()]).map_err(|error| {
            let help = "`eightbyte targets` lists the targets, and --target overrides the module's";
            Diagnostic::error(triple.value, error.to_string()).with_help(help)
        })
    });
    let mut target = match (&options.target, &own) {
        (Some(target), _) => target.clone(),
        (None, Some(own)) => own.clone()?,
        (None, None) => Target::default(),
    };
    let is_foreign =
        own.is_some_and(|own| !own.is_ok_and(|own| own.data_layout() == target.data_layout()));
    let written = tree.data_layout.filter(|layout| is_given(layout) && !is_foreign);
    let layout = match written {
        Some(written) => dialect.upgraded_layout(&text[written.value.range()]),
        None => dialect.own_layout(target.data_layout().as_str()),
    };
    let span = written.map(|written| written.value);
    target.set_data_layout(
        DataLayout::parse(&layout).map_err(|e| Diagnostic::new(Severity::Error, span, e))?,
    );
    options.features.iter().for_each(|feature| target.apply_features(feature));
    target.abi_compat = options.abi_compat.or(target.abi_compat);
    Ok((target, written.is_none()))
}

impl Module {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Problems with the text and the options. Those of one signature are in its [`Function`].
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The version whose spelling new text gets.
    pub fn llvm_version(&self) -> u32 {
        self.dialect.version
    }

    /// The reading, and why in a few words. There is none for a fragment whose two readings differ.
    pub fn reading(&self) -> (Option<Reading>, String) {
        (self.reading.0, self.reading.1.to_owned())
    }

    /// The types of [`Function::naive`].
    pub fn types(&self) -> &Types {
        &self.vocabulary.types
    }

    /// The definitions and declarations, in the order of the text.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// How many calls, of every kind, the bodies hold.
    pub fn call_count(&self) -> usize {
        self.callees.len()
    }

    /// The plan that [`crate::lower`] applies to a function. With a header, a [`Planner`] is
    /// quicker for many.
    ///
    /// # Errors
    /// A type cannot be passed by value, or the prototype does not fit the function.
    pub fn plan(&self, function: usize, header: Option<&Header>) -> Result<Plan, Diagnostic> {
        Planner::new(self, header).plan(function)
    }

    pub(crate) fn name_at(&self, token: Span) -> Option<Cow<'_, str>> {
        self.text[token.range()].strip_prefix('@').map(name_of)
    }

    pub(crate) fn function(&self, name: &str) -> Option<usize> {
        Some(*self.named_functions.get(self.globals.find(name)?.0 as usize)? as usize)
    }

    pub(crate) fn function_named(&self, token: Span) -> Option<usize> {
        self.function(&self.name_at(token)?)
    }

    /// The function that a token names, unless that is in its head or in a call of its own type.
    pub(crate) fn address_taken_by(&self, token: Span) -> Option<usize> {
        let (function, calls) = (self.function_named(token)?, &self.tree.calls);
        let call = calls.partition_point(|call| call.head.name.start < token.start);
        let is_called = calls.get(call).is_some_and(|call| call.head.name.start == token.start)
            && matches!(self.callees[call], Callee::Exact(_));
        (!is_called && self.tree.functions[function].head.name.start != token.start)
            .then_some(function)
    }

    /// Whether LLVM's own convention for C, with its rules, applies to a function or a call.
    pub(crate) fn is_c_convention(text: &str, head: &Head) -> bool {
        head.convention.is_none_or(|convention| &text[convention.range()] == "x86_64_sysvcc")
    }

    fn resolve_calls(&mut self) {
        let mut has_unknown_callee = false;
        let callees = self.tree.calls.iter().map(|call| {
            let (name, spelling) =
                (self.name_at(call.head.name), &self.text[call.head.name.range()]);
            let is_intrinsic = name.as_ref().is_some_and(|name| name.starts_with("llvm."));
            if is_intrinsic || spelling.starts_with("asm") {
                return Callee::NotC;
            }
            let function = self.function_named(call.head.name);
            has_unknown_callee |=
                function.is_none() && name.is_some_and(|name| self.globals.find(&name).is_none());
            self.callee(&call.head, function)
        });
        let callees: Vec<_> = callees.collect();
        let Tree { seen, groups, defined_nodes, .. } = &self.tree;
        self.is_fragment = has_unknown_callee
            || seen.nodes > *defined_nodes
            || seen.groups.checked_sub(1).is_some_and(|last| !groups.contains_key(&last))
            || self.vocabulary.shapes.types.has_undefined_name();
        for (call, _) in self.tree.calls.iter().zip(&callees).filter(|(_, c)| **c != Callee::NotC) {
            self.vocabulary.learn(&self.tree, &call.head);
        }
        for &(ty, _) in &self.tree.va_args {
            self.vocabulary.c_type(ty).ok();
        }
        self.callees = callees;
    }

    fn callee(&self, call: &Head, function: Option<usize>) -> Callee {
        let Some(function) = function.filter(|_| Self::is_c_convention(&self.text, call)) else {
            return if Self::is_c_convention(&self.text, call) {
                Callee::Indirect
            } else {
                Callee::NotC
            };
        };
        let head = &self.tree.functions[function].head;
        let types = |head| self.tree.fixed_operands(head).iter().map(|operand| operand.ty);
        if self.functions[function].kind != FunctionKind::C {
            Callee::NotC
        } else if head.result == call.result
            && head.fixed == call.fixed
            && types(head).eq(types(call))
        {
            Callee::Exact(function as u32)
        } else {
            Callee::Mismatched(function as u32)
        }
    }

    pub(crate) fn has_ident(&self, compiler: &str) -> bool {
        self.tree.idents.iter().any(|ident| self.text[ident.range()].contains(compiler))
    }

    fn choose_reading(&self, assumed: Option<Reading>) -> (Option<Reading>, &'static str) {
        let lowered = Some(Reading::Lowered);
        match assumed {
            Some(_) => (assumed, "as requested"),
            None if self.tree.has_marker => (lowered, "it has the marker that `lower` writes"),
            None if self.has_ident("clang version") => (lowered, "it is clang's output"),
            None if self.has_ident("rustc version") => (lowered, "it is rustc's output"),
            None if !self.is_fragment => {
                (Some(Reading::Naive), "it names no compiler that lowers calls")
            }
            None if Lowerings::new(self, None, &[]).0.changes_text() => {
                (None, "it is a fragment, and does not say whether its calls are lowered")
            }
            None => (Some(Reading::Naive), "it is a fragment, and both readings agree"),
        }
    }

    /// Rust's own convention is spelled like C's. Only a mangled name hints at it.
    fn recognise_rust(&mut self) {
        if self.reading.0 == Some(Reading::Naive) {
            return;
        }
        let is_rustc = self.has_ident("rustc version");
        for function in self.functions.iter_mut().filter(|f| f.kind == FunctionKind::C) {
            let name = function.name.as_str();
            let hash =
                name.strip_suffix('E').and_then(|name| name.get(name.len().checked_sub(19)?..));
            let is_legacy =
                name.starts_with("_ZN") && hash.is_some_and(|hash| hash.starts_with("17h"));
            if is_legacy || (is_rustc && name.starts_with("_R")) {
                function.kind = FunctionKind::Rust;
            }
        }
    }
}
