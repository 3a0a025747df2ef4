//! IR for C prototypes.
//!
//! A declaration has no code, so [`direct`] writes it straight from its plan. Stubs and given plans
//! need the rewriter, for which [`rewritten`] makes a naive module first.

mod batches;
mod direct;
mod names;
mod preamble;
mod rewritten;
mod stubs;

use eightbyte_abi::{Arch, Kind, Names, Target, TypeId, Types};
use eightbyte_report::plan::Plans;
use eightbyte_report::{Diagnostic, Severity};

use crate::dialect::Dialect;
use crate::planner::{Header, Prototype};
use crate::rewrite::Lowered;

/// A module for a header, before and after lowering.
#[derive(Clone, Debug)]
pub struct Declared {
    /// It may be empty, as may the edits that lead from it, unless [`Wishes::naive`] is set.
    pub naive: String,
    /// Its marks' functions index the header's prototypes.
    pub lowered: Lowered,
}

/// Writes a `declare` for each prototype and, with `stubs`, a caller and a callee.
///
/// # Errors
/// A prototype passes a type that has no layout, or its stubs would need `inalloca`.
pub fn declare(
    header: &Header,
    target: &Target,
    stubs: bool,
    llvm: Option<u32>,
) -> Result<Declared, Vec<Diagnostic>> {
    declare_with(header, target, Wishes { stubs, llvm, ..Wishes::default() })
}

/// How to declare a header.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    pub stubs: bool,
    pub llvm: Option<u32>,
    /// Plans that beat the target's. A callee stub has its function's.
    pub plans: Option<Plans>,
    /// By prototype: a comment for the line above its declaration.
    pub remarks: Vec<Option<String>>,
    /// Whether the module before lowering is wanted too.
    pub naive: bool,
    /// Whether marks may be left out.
    pub only_text: bool,
}

/// Like [`declare`], with more to choose.
///
/// # Errors
/// As for [`declare`], or a plan does not fit.
pub fn declare_with(
    header: &Header,
    target: &Target,
    mut wishes: Wishes,
) -> Result<Declared, Vec<Diagnostic>> {
    check_layouts(header)?;
    let (plans, mut symbols) = (wishes.plans.take(), Names::default());
    let mut firsts = Vec::with_capacity(header.prototypes.len());
    for (prototype, index) in header.prototypes.iter().zip(0..) {
        if symbols.intern(&prototype.symbol).0 as usize == firsts.len() {
            firsts.push((prototype, index));
        }
    }
    let outline = Outline {
        types: header.types,
        target,
        dialect: Dialect::of_version(wishes.llvm),
        usual_features: Target::parse(target.triple()).ok().and_then(|it| it.register_features()),
        remarks: &wishes.remarks,
        prototypes: firsts,
    };
    match wishes.stubs || plans.is_some() {
        true => rewritten::declare(&outline, symbols, &wishes, plans),
        false => direct::declare(&outline, wishes.naive),
    }
}

/// What a header's module is to hold.
struct Outline<'a> {
    types: &'a Types,
    target: &'a Target,
    dialect: Dialect,
    /// The triple's own, which a declaration need not state. The back end needs them on a definition.
    usual_features: Option<String>,
    remarks: &'a [Option<String>],
    /// The first prototype of each symbol, with its index in the header.
    prototypes: Vec<(&'a Prototype, u32)>,
}

impl Outline<'_> {
    fn value_count(&self) -> usize {
        self.prototypes.iter().map(|it| it.0.signature.params.len() + 1).sum()
    }

    fn write_remark(&self, out: &mut String, index: u32) {
        if let Some(Some(remark)) = self.remarks.get(index as usize) {
            remark.split(['\n', '\r']).for_each(|line| out.extend(["; ", line, "\n"]));
        }
    }

    /// What follows a declaration's parameters. `features` are those of its function.
    fn write_attributes(&self, out: &mut String, is_unprototyped: bool, features: Option<&str>) {
        // It tells WebAssembly's back end that this ellipsis has no buffer.
        if is_unprototyped && self.target.arch == Arch::Wasm32 {
            out.push_str(" \"no-prototype\"");
        }
        if features != self.usual_features.as_deref() {
            write_features(out, features);
        }
    }
}

fn write_features(out: &mut String, features: Option<&str>) {
    out.extend(features.into_iter().flat_map(|list| [" \"target-features\"=\"", list, "\""]));
}

/// The types of a prototype's parameters, and then that of its result if it has one.
fn value_types(types: &Types, prototype: &Prototype) -> impl Iterator<Item = TypeId> {
    let result = Some(prototype.signature.result).filter(|&ty| types.plain_kind(ty) != Kind::Void);
    prototype.signature.params.iter().copied().chain(result)
}

/// Every position in the text has to fit a mark.
fn too_large(text: &str) -> Option<Diagnostic> {
    let error = |_| Diagnostic::new(Severity::Error, None, "the module is larger than 4 GiB");
    u32::try_from(text.len()).err().map(error)
}

fn check_layouts(Header { types, prototypes }: &Header) -> Result<(), Vec<Diagnostic>> {
    let errors: Vec<_> = (prototypes.iter())
        .filter_map(|prototype| {
            let (ty, cause) =
                value_types(types, prototype).find_map(|ty| Some((ty, types.layout(ty).err()?)))?;
            let (symbol, ty) = (&prototype.symbol, types.spell(ty));
            let message = format!("`{symbol}` cannot pass `{ty}` by value: {cause}");
            Some(Diagnostic::new(Severity::Error, None, message))
        })
        .collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
