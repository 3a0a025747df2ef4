//! Applies lowerings to the text. It knows no target: all that it needs is in [`Lowering`].
//!
//! Only spans that have to change are edited, and each new span is marked with the value that it
//! serves. [`strategy`] decides where values live; [`body`], [`call`] and [`head`] write.
//!
//! [`Lowering`]: crate::passing::Lowering

mod body;
mod builder;
mod call;
mod constants;
mod convert;
mod editor;
mod effects;
mod flow;
mod head;
mod names;
mod operands;
mod preamble;
mod strategy;
mod text;

use std::ops::Range;

use eightbyte_abi::Symbol;
use eightbyte_report::{Diagnostic, Mark, Severity, Span};
use rustc_hash::FxHashMap;

use self::body::Body;
use self::builder::Intrinsic;
use self::editor::{Editor, Output};
pub(crate) use self::editor::{Purpose, sorted};
use self::effects::NewGroups;
pub(crate) use self::preamble::abi_flag;
use self::strategy::Site;
use crate::calls::Callee;
use crate::dialect::Dialect;
use crate::evidence::{Text, existing_marks};
use crate::locals::Locals;
use crate::lowerings::Lowerings;
use crate::module::{Module, Reading};
use crate::passing::Pointer;
use crate::planner::Header;
use crate::scope::Scope;
use crate::shapes::Shapes;
use crate::syntax::{Call, FunctionSyntax, Head, Trait, Tree, Ty, Type};

/// Functions that return twice, whether or not the module says so.
const RETURNS_TWICE: [&str; 7] =
    ["setjmp", "sigsetjmp", "savectx", "vfork", "getcontext", "swapcontext", "llvm.eh.sjlj.setjmp"];

/// A module that follows the C convention.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    pub text: String,
    /// [`Mark::function`] indexes [`Module::functions`], and a parameter that function's `params`.
    pub marks: Vec<Mark>,
    /// Each change in order: the range of the input, and the range of the output that replaces it.
    pub edits: Vec<(Range<u32>, Range<u32>)>,
    /// Warnings and notes, other than those of [`Module::diagnostics`].
    pub diagnostics: Vec<Diagnostic>,
}

/// How much of a [`Lowered`] is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Text,
    Marks,
}

/// Rewrites a naive module. One that is lowered already comes back as it is, with marks.
///
/// # Errors
/// Every reason why the module cannot be lowered rightly, those from reading it included.
pub fn lower(module: &Module, header: Option<&Header>) -> Result<Lowered, Vec<Diagnostic>> {
    lower_to(Detail::Marks, module, header)
}

/// Like [`lower`] but quicker, with no marks and no list of edits.
///
/// # Errors
/// As for [`lower`].
pub fn lower_text(module: &Module, header: Option<&Header>) -> Result<Lowered, Vec<Diagnostic>> {
    lower_to(Detail::Text, module, header)
}

fn lower_to(
    detail: Detail,
    module: &Module,
    header: Option<&Header>,
) -> Result<Lowered, Vec<Diagnostic>> {
    refuse_on_errors(module.diagnostics())?;
    match module.reading() {
        (Some(Reading::Naive), _) => rewrite(detail, module, header),
        (Some(Reading::Lowered), reason) if module.plans.is_some() => {
            leave_unplanned(detail, module, &reason)
        }
        (Some(Reading::Lowered), _) => Ok(unchanged(detail, module)),
        (None, _) => {
            let message =
                "this fragment may be a compiler's output, and lowering that again would break it";
            let help = "say which it is with --assume naive or --assume lowered";
            Err(vec![Diagnostic::new(Severity::Error, None, message).with_help(help)])
        }
    }
}

/// The text as it is, with marks on the slots that it has. It never fails, so it also serves to
/// show a module that cannot be lowered.
pub fn as_written(module: &Module) -> Lowered {
    unchanged(Detail::Marks, module)
}

fn unchanged(detail: Detail, module: &Module) -> Lowered {
    let marks = (detail == Detail::Marks).then(|| existing_marks(module, Text::Final));
    Lowered { text: module.text.clone(), marks: marks.unwrap_or_default(), ..Lowered::default() }
}

fn refuse_on_errors(diagnostics: &[Diagnostic]) -> Result<(), Vec<Diagnostic>> {
    let errors: Vec<_> =
        diagnostics.iter().filter(|d| d.severity == Severity::Error).cloned().collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Plans are for naive IR. On a module that is lowered already they may only describe it, or have
/// been applied to it.
fn leave_unplanned(
    detail: Detail,
    module: &Module,
    reason: &str,
) -> Result<Lowered, Vec<Diagnostic>> {
    let (lowerings, _) = Lowerings::new(module, None);
    if !lowerings.changes_a_function() && refuse_on_errors(&lowerings.diagnostics).is_ok() {
        return Ok(unchanged(detail, module));
    }
    let severity = if module.tree.has_marker { Severity::Warning } else { Severity::Error };
    let message = format!("the plans are not applied: the module is lowered already ({reason})");
    let help = "to apply them to its signatures as they stand, give --assume naive";
    let diagnostics = vec![Diagnostic::new(severity, None, message).with_help(help)];
    refuse_on_errors(&diagnostics)?;
    Ok(Lowered { diagnostics, ..unchanged(detail, module) })
}

fn rewrite(
    detail: Detail,
    module: &Module,
    header: Option<&Header>,
) -> Result<Lowered, Vec<Diagnostic>> {
    let (lowerings, shapes) = Lowerings::new(module, header);
    refuse_on_errors(&lowerings.diagnostics)?;
    let changes_calls = lowerings.changes_text();
    if module.is_fragment && !changes_calls {
        return Ok(Lowered { diagnostics: lowerings.diagnostics, ..unchanged(detail, module) });
    }
    let mut job = Job::new(detail, module, &lowerings, shapes);
    job.write_settings();
    if changes_calls {
        job.rewrite_functions();
    }
    // With no marker, a later `lower` comes to the same plans unless it is told less than this one.
    // What `igc` has rewritten, it leaves as it is.
    let is_told = header.is_some() || module.has_options || module.plans.is_some();
    job.write_additions((changes_calls || is_told) && !module.is_for_igc());
    refuse_on_errors(&job.errors)?;
    let Output { text, marks, changes } = job.editor.finish().ok_or_else(|| {
        vec![Diagnostic::new(Severity::Error, None, "the rewritten module is larger than 4 GiB")]
    })?;
    Ok(Lowered { text, marks, edits: changes, diagnostics: lowerings.diagnostics })
}

impl Module {
    fn returns_twice(&self, head: &Head) -> bool {
        let name = self.text[head.name.range()].trim_start_matches(['@', '"', '_']);
        RETURNS_TWICE.contains(&name.trim_end_matches('"'))
            || self.tree.traits(head).has(Trait::ReturnsTwice)
    }
}

/// The state of one rewrite.
struct Job<'a> {
    module: &'a Module,
    text: &'a str,
    tree: &'a Tree,
    dialect: Dialect,
    lowerings: &'a Lowerings,
    shapes: Shapes,
    editor: Editor<'a>,
    groups: NewGroups,
    scope: Scope,
    intrinsics: Vec<Intrinsic>,
    /// Their names, by their parameters.
    intrinsic_names: FxHashMap<[Ty; 2], Symbol>,
    /// New spellings of parts of constants, in order.
    constants: Vec<(Span, String)>,
    /// By function.
    returns_twice: Vec<bool>,
    errors: Vec<Diagnostic>,
}

impl<'a> Job<'a> {
    fn new(detail: Detail, module: &'a Module, lowerings: &'a Lowerings, shapes: Shapes) -> Self {
        let returns_twice = |function: &FunctionSyntax| module.returns_twice(&function.head);
        let mut editor = Editor::new(&module.text);
        if detail == Detail::Marks {
            let expected = (module.tree.operands.len() * 3).min(1 << 22);
            editor.keep_marks(existing_marks(module, Text::BeingRewritten), expected);
        }
        Self {
            module,
            text: &module.text,
            tree: &module.tree,
            dialect: module.dialect,
            lowerings,
            editor,
            groups: NewGroups::new(&module.text, &module.tree),
            scope: Scope::new(&shapes.types),
            intrinsics: Vec::new(),
            intrinsic_names: FxHashMap::default(),
            constants: Vec::new(),
            returns_twice: module.tree.functions.iter().map(returns_twice).collect(),
            errors: Vec::new(),
            shapes,
        }
    }

    fn rewrite_functions(&mut self) {
        self.respell_constants();
        let (mut constants, mut orders) = (0, self.tree.use_list_orders.iter().peekable());
        let ends = self.tree.functions.iter().map(|function| function.span.end);
        for (index, end) in ends.chain([u32::MAX]).enumerate() {
            if end != u32::MAX {
                self.rewrite_function(index);
            }
            while let Some((part, new)) = self.constants.get(constants).filter(|c| c.0.end <= end) {
                self.editor.edit(*part).push(new);
                constants += 1;
            }
            // They list a value's uses, whose number has changed. They never affect meaning.
            while let Some(&order) = orders.next_if(|order| order.end <= end) {
                self.editor.remove_line(order);
            }
            self.editor.commit(end);
        }
    }

    fn rewrite_function(&mut self, index: usize) {
        let function = &self.tree.functions[index];
        let (own, sites) = (self.lowerings.function(index), self.sites(index));
        match (own, function.body_start) {
            (Some(own), None) => self.rewrite_declaration(index, own),
            (None, _) if sites.is_empty() => {}
            _ => {
                let locals = Locals::new(self.module, function, &mut self.scope);
                Body::new(self, &locals, index, &sites).write();
            }
        }
    }

    /// The calls in a function that have to change.
    fn sites(&self, function: usize) -> Vec<Site<'a>> {
        let syntax = &self.tree.functions[function];
        let calls = (syntax.calls.start as usize..).zip(self.tree.calls(syntax));
        let sites = calls.filter_map(|(index, call)| {
            let callee = self.module.callees[index];
            Some(Site {
                at: (call.instruction - syntax.instructions.start) as usize,
                call,
                lowering: self.lowerings.call(index)?,
                callee: callee.function(),
                is_exact: matches!(callee, Callee::Exact(_)),
            })
        });
        sites.collect()
    }

    /// Whether a frame is resumed after `longjmp` or as a coroutine.
    fn can_be_reentered(&self, function: usize) -> bool {
        let syntax = &self.tree.functions[function];
        let callees = &self.module.callees[syntax.calls.start as usize..];
        let returns_twice = |(call, callee): (&Call, &Callee)| match callee.function() {
            Some(function) => {
                self.returns_twice[function as usize]
                    || self.tree.traits(&call.head).has(Trait::ReturnsTwice)
            }
            None => self.module.returns_twice(&call.head),
        };
        self.tree.traits(&syntax.head).has(Trait::Presplit)
            || self.tree.calls(syntax).iter().zip(callees).any(returns_twice)
    }

    fn pointer_type(&mut self, pointer: Pointer) -> Ty {
        self.pointer_to(pointer.pointee, pointer.address_space)
    }

    fn pointer_to(&mut self, pointee: Ty, address_space: u32) -> Ty {
        let pointee = self.dialect.has_typed_pointers.then_some(pointee);
        match (pointee, address_space) {
            (None, 0) => Ty::POINTER,
            _ => self.shapes.types.intern(Type::Pointer { address_space, pointee }),
        }
    }
}
