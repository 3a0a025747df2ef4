//! A module that has been read: its target, its functions, and whether it is lowered already.

use std::borrow::Cow;
use std::sync::OnceLock;

use eightbyte_abi::{Arch, Compiler, Names, Plan, Symbol, Target, Types, igc};
pub use eightbyte_report::Reading;
use eightbyte_report::plan::Plans;
use eightbyte_report::{Diagnostic, Severity, Span};

use crate::calls::{Callee, convention_of};
use crate::dialect::{Dialect, OLDEST_LLVM};
use crate::function::{Function, FunctionKind};
use crate::lowerings::Lowerings;
use crate::planner::{Header, Planner};
use crate::processors::Processors;
use crate::setup::{LayoutSource, Setup};
use crate::shapes::Shapes;
use crate::syntax::{Head, Tree, name_of};
use crate::vocabulary::Vocabulary;

/// The longest input, so that every position in the output fits a [`Span`].
pub const MAX_INPUT: usize = 1 << 30;

/// What the user says about a module.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Beats the module's triple.
    pub target: Option<Target>,
    /// Such as `+avx`. They apply over the target and over each function's own features.
    pub features: Vec<String>,
    /// Such as `-mabi=lp64`. They apply to whichever target is chosen.
    pub machine: Vec<String>,
    pub abi_compat: Option<u32>,
    pub compiler: Option<Compiler>,
    /// Plans that beat the target's. With these, a module that has no data layout gains none.
    pub plans: Option<Plans>,
    pub assume: Option<Reading>,
    /// The major version of the LLVM that will read the output.
    pub llvm: Option<u32>,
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
    pub(crate) setup: Setup,
    pub(crate) plans: Option<Plans>,
    /// By function, on the target `igc`.
    pub(crate) igc_callees: Vec<igc::Callee>,
    /// Why no function can be answered.
    pub(crate) setup_error: Option<Diagnostic>,
    entries: Vec<Entry>,
    targets: Vec<Target>,
    functions: OnceLock<Vec<Function>>,
    /// Every global name. The first symbols are the functions', and index `named_functions`.
    globals: Names,
    named_functions: Vec<u32>,
    reading: (Option<Reading>, &'static str),
    diagnostics: Vec<Diagnostic>,
}

/// What lowering has to know of a function, beside its syntax.
#[derive(Debug)]
struct Entry {
    name: Symbol,
    kind: FunctionKind,
    /// An index into the module's targets.
    target: u32,
}

/// Reads a module, or a fragment of one. What cannot be read is in [`Module::diagnostics`].
pub fn read(text: impl Into<String>, options: &Options) -> Module {
    read_from(Origin::User, text.into(), options)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    User,
    /// It was written for a header, which has the C types. Nobody asks it for a function's details.
    Header,
}

pub(crate) fn read_from(origin: Origin, text: String, options: &Options) -> Module {
    let refusal = refusal(&text, options);
    let text = if refusal.is_some() { String::new() } else { text };
    let mut tree = Tree::parse(&text);
    let diagnostics = refusal.into_iter().chain(tree.errors.drain(..)).collect();
    let dialect = Dialect::detect(&text, &tree, options.llvm);
    let chosen = Setup::new(&text, &tree, options, dialect);
    let setup = chosen.clone().unwrap_or_default();
    let mut shapes =
        Shapes::new(std::mem::take(&mut tree.types), setup.target.data_layout().clone());
    shapes.is_guessed = setup.layout == LayoutSource::Nowhere;
    let mut module = Module {
        globals: Names::default(),
        named_functions: Vec::new(),
        has_options: !options.features.is_empty()
            || !options.machine.is_empty()
            || options.abi_compat.is_some()
            || options.compiler == Some(Compiler::Gcc)
            || options.target.is_some(),
        callees: Vec::new(),
        is_fragment: false,
        is_stubs: origin == Origin::Header,
        has_block_address: memchr::memmem::find(text.as_bytes(), b"blockaddress").is_some(),
        reading: (None, ""),
        tree,
        dialect,
        text,
        vocabulary: Vocabulary::new(shapes, Types::new(setup.target.clone()), origin),
        setup,
        setup_error: chosen.err(),
        plans: options.plans.clone(),
        igc_callees: Vec::new(),
        entries: Vec::new(),
        targets: Vec::new(),
        functions: OnceLock::new(),
        diagnostics,
    };
    module.enter_globals(options);
    module.diagnostics.extend(module.setup_error.clone());
    module.is_fragment = module.resolve_calls() || module.lacks_definitions();
    if cfg!(not(feature = "lean")) && module.is_for_igc() {
        module.igc_callees = module.find_igc_callees();
    }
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

impl Module {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn target(&self) -> &Target {
        &self.setup.target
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
        let describe = || (0..self.entries.len()).map(|index| self.describe(index)).collect();
        self.functions.get_or_init(describe)
    }

    /// The indices of the functions that are not intrinsics.
    pub fn listed(&self) -> Vec<usize> {
        (0..self.entries.len()).filter(|&at| *self.kind(at) != FunctionKind::Intrinsic).collect()
    }

    pub(crate) fn name(&self, function: usize) -> &str {
        self.globals.get(self.entries[function].name)
    }

    pub(crate) fn kind(&self, function: usize) -> &FunctionKind {
        &self.entries[function].kind
    }

    pub(crate) fn head(&self, function: usize) -> &Head {
        &self.tree.functions[function].head
    }

    /// Equal for functions whose targets are.
    pub(crate) fn target_index(&self, function: usize) -> u32 {
        self.entries[function].target
    }

    pub(crate) fn target_of(&self, function: usize) -> &Target {
        &self.targets[self.target_index(function) as usize]
    }

    fn enter_globals(&mut self, options: &Options) {
        let (text, tree) = (self.text.as_str(), &self.tree);
        let mut processors = Processors::new(text, tree, &self.setup, options);
        self.entries.reserve(tree.functions.len());
        for (head, index) in tree.functions.iter().map(|function| &function.head).zip(0..) {
            self.vocabulary.learn(tree, head);
            let name = name_of(&text[head.name.range()][1..]);
            let kind = match head.convention {
                _ if name.starts_with("llvm.") => FunctionKind::Intrinsic,
                Some(other) if convention_of(text, head, &self.setup.target).is_none() => {
                    FunctionKind::OtherConvention(text[other.range()].to_owned())
                }
                _ => FunctionKind::C,
            };
            let name = self.globals.intern(&name);
            if name.0 as usize == self.named_functions.len() {
                self.named_functions.push(index);
            }
            self.entries.push(Entry { name, kind, target: processors.target_index(head) });
        }
        for name in &tree.globals {
            self.globals.intern(&name_of(&text[name.range()][1..]));
        }
        self.diagnostics.extend(processors.warnings);
        self.targets = processors.targets;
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

    pub(crate) fn has_global(&self, name: &str) -> bool {
        self.globals.find(name).is_some()
    }

    pub(crate) fn is_lowered(&self) -> bool {
        self.reading.0 == Some(Reading::Lowered)
    }

    pub fn has_plans(&self) -> bool {
        self.plans.is_some()
    }

    pub fn is_for_igc(&self) -> bool {
        self.target().arch == Arch::Igc
    }

    /// Whether it refers to an attribute group, a metadata node or a type that it does not have.
    fn lacks_definitions(&self) -> bool {
        let Tree { seen, groups, defined_nodes, .. } = &self.tree;
        seen.nodes > *defined_nodes
            || seen.groups.checked_sub(1).is_some_and(|last| !groups.contains_key(&last))
            || self.vocabulary.shapes.types.has_undefined_name()
    }

    pub(crate) fn has_ident(&self, compiler: &str) -> bool {
        self.tree.idents.iter().any(|ident| self.text[ident.range()].contains(compiler))
    }

    fn choose_reading(&self, assumed: Option<Reading>) -> (Option<Reading>, &'static str) {
        let lowered = Some(Reading::Lowered);
        match assumed {
            Some(_) => (assumed, "as requested"),
            None if self.is_for_igc() => {
                (Some(Reading::Naive), "`igc` starts from any front end's output")
            }
            None if self.tree.has_marker => (lowered, "it has the marker that `lower` writes"),
            None if self.has_ident("clang version") => (lowered, "it is clang's output"),
            None if self.has_ident("rustc version") => (lowered, "it is rustc's output"),
            None if !self.is_fragment => {
                (Some(Reading::Naive), "it names no compiler that lowers calls")
            }
            None if self.plans.is_some() => (Some(Reading::Naive), "it comes with plans"),
            None if Lowerings::new(self, None).0.changes_text() => {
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
        for function in self.entries.iter_mut().filter(|f| f.kind == FunctionKind::C) {
            let name = self.globals.get(function.name);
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
