//! What all modules have to agree on: the target, the data layout and the kind of pointer.

use std::collections::BTreeSet;

use eightbyte_abi::DataLayout;
use eightbyte_report::{Diagnostic, Severity};

use super::unit::Unit;
use super::{Log, Side};
use crate::dialect::{Dialect, LATEST_LLVM, LLVMLITE_TRIPLE};
use crate::syntax::{Setting, Tree, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pointers {
    Typed,
    /// Some module has `ptr`. An LLVM that reads that reads `T*` as the same.
    Opaque,
}

pub(super) struct Settings<'a> {
    pub triple: Option<&'a str>,
    pub data_layout: Option<&'a str>,
    pub pointers: Pointers,
}

impl<'a> Settings<'a> {
    pub fn agree(units: &[Unit<'a>], log: &mut Log) -> Self {
        let triples = given(units, |tree| tree.triple);
        for (sides, values) in differences(&triples) {
            let is_same_target = target(values[0]) == target(values[1]);
            let severity = if is_same_target { Severity::Warning } else { Severity::Error };
            log.differs(severity, sides, "the target triple", values);
        }
        let layouts = given(units, |tree| tree.data_layout);
        for (sides, values) in differences(&layouts) {
            if specifications(values[0]) != specifications(values[1]) {
                log.differs(Severity::Error, sides, "the data layout", values);
            }
        }
        if let Some(&(side, layout)) = layouts.first()
            && let Err(cause) = DataLayout::parse(layout)
        {
            log.push(Diagnostic::error(side.span, cause));
        }
        warn_of_mixed_readings(units, log);
        let [triple, data_layout] = [triples, layouts].map(|all| Some(all.first()?.1));
        Self { triple, data_layout, pointers: pointers(units) }
    }

    pub fn layout(&self) -> DataLayout {
        let own = DataLayout::parse(self.data_layout.unwrap_or_default());
        own.or_else(|_| DataLayout::parse("")).expect("the empty layout is valid")
    }
}

/// The modules' values of a setting. One that has none goes with any.
fn given<'a>(units: &[Unit<'a>], pick: fn(&Tree) -> Option<Setting>) -> Vec<(Side<'a>, &'a str)> {
    let value = |unit: &Unit<'a>| {
        let range = pick(&unit.tree)?.value;
        Some((unit.side(range), unit.source(range)))
    };
    units
        .iter()
        .filter_map(value)
        .filter(|given| !["", LLVMLITE_TRIPLE].contains(&given.1))
        .collect()
}

fn differences<'a>(
    values: &[(Side<'a>, &'a str)],
) -> impl Iterator<Item = ([Side<'a>; 2], [&'a str; 2])> {
    let pairs = values.iter().map(|later| ([values[0].0, later.0], [values[0].1, later.1]));
    pairs.filter(|(_, [first, later])| first != later)
}

/// A triple's parts, without versions, an unnamed vendor and other spellings of the same.
fn target(triple: &str) -> Vec<&str> {
    let parts = triple.split('-').enumerate().map(|(index, part)| match part {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        "i486" | "i586" | "i686" => "i386",
        _ if part.starts_with("darwin") || part.starts_with("macos") => "macos",
        _ if index == 0 || part.starts_with("gnu") => part,
        _ => part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
    });
    parts.filter(|part| !matches!(*part, "pc" | "unknown")).collect()
}

/// A layout's parts, as the latest LLVM reads them.
fn specifications(layout: &str) -> BTreeSet<String> {
    let latest = Dialect { version: LATEST_LLVM, has_typed_pointers: false };
    latest.upgraded_layout(layout).split('-').map(str::to_owned).collect()
}

/// With no sign either way, typed: every LLVM reads the casts that those need.
fn pointers(units: &[Unit]) -> Pointers {
    let is_typed = |unit: &Unit| Dialect::detect(unit.text, &unit.tree, None).has_typed_pointers;
    let has_ptr = units.iter().any(|unit| unit.tree.seen.opaque_pointer);
    let is_undated = units.iter().all(|unit| unit.tree.idents.is_empty());
    if !has_ptr && (is_undated || units.iter().any(is_typed)) {
        Pointers::Typed
    } else {
        Pointers::Opaque
    }
}

/// The linked module has the marks of a lowered one if any input has, and `lower` then leaves the
/// naive part as it is.
fn warn_of_mixed_readings(units: &[Unit], log: &mut Log) {
    let is_marked = |unit: &&Unit| unit.tree.has_marker || !unit.tree.idents.is_empty();
    let Some(lowered) = units.iter().find(is_marked) else { return };
    for unit in units.iter().filter(|unit| !is_marked(unit)) {
        let tree = &unit.tree;
        let is_named = |ty| matches!(tree.types.get(ty), Type::Named(_));
        let naive = tree.functions.iter().map(|function| &function.head).find(|head| {
            is_named(head.result) || tree.operands(head).iter().any(|param| is_named(param.ty))
        });
        if let Some(head) = naive {
            let message = format!(
                "{} passes structs as plain values, but {} is lowered, and so the result reads",
                unit.name, lowered.name
            );
            let warning = Diagnostic::warning(unit.side(head.name).span, message + " as lowered");
            log.push(warning.with_help(format!("lower {} before linking it", unit.name)));
        }
    }
}
