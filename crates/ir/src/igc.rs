//! Reads a module as Intel's GPU convention does, and turns that convention's answers into plans.

use eightbyte_abi::igc::{self, Callee, Change, TooWide, Written};
use eightbyte_abi::{Reasons, Wire};
use eightbyte_report::Diagnostic;
use eightbyte_report::plan::{self, Mode, Plan};
use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::module::Module;
use crate::syntax::{Attribute, Cursor, Flag, Kind, Trait, Type};
use crate::vocabulary::Value;

/// What the convention makes of one result or parameter.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The value's type, or what its `sret` or `byval` points to. Absent if that has no size.
    pub value: Option<Wire>,
    /// The same as the module spells it.
    pub type_text: String,
    pub change: Change,
    pub reasons: Reasons,
}

impl Module {
    /// By function.
    pub(crate) fn find_igc_callees(&self) -> Vec<Callee> {
        let kernels = self.listed_kernels();
        let callee = |(index, function): (usize, &crate::syntax::FunctionSyntax)| {
            let (head, text) = (&function.head, self.text());
            let traits = self.tree.traits(head);
            let is_internal = || Attribute::all(text, head.prefix).any(|a| a.name == "internal");
            let is_kernel = head.convention.is_some_and(|cc| text[cc.range()].ends_with("_kernel"));
            match () {
                () if is_kernel || kernels[index] => Callee::Kernel,
                () if traits.has(Trait::AlwaysInline) && is_internal() => Callee::Inlined,
                () if function.body_start.is_none() && !traits.has(Trait::ReachedFromOutside) => {
                    Callee::External
                }
                () if traits.has(Trait::StackCall) => Callee::StackCall,
                () => Callee::Subroutine,
            }
        };
        self.tree.functions.iter().enumerate().map(callee).collect()
    }

    /// By function: whether `!igc.functions` gives it the `function_type` 0, which is a kernel's.
    fn listed_kernels(&self) -> Vec<bool> {
        const LIST: &str = "!igc.functions";
        let mut kernels = vec![false; self.tree.functions.len()];
        if memmem::find(self.text.as_bytes(), LIST.as_bytes()).is_none() {
            return kernels;
        }
        let nodes = metadata_nodes(&self.text);
        let items = |node: &str| nodes.get(node).map_or(&[][..], Vec::as_slice).iter().copied();
        let is_kernel = |fact| items(fact).eq(["!", "\"function_type\"", "i32", "0"]);
        for entry in items(LIST) {
            let name = items(entry).find_map(|item| item.strip_prefix('@'));
            let function = name.and_then(|name| self.function(&crate::syntax::name_of(name)));
            if let Some(function) = function {
                kernels[function] |=
                    items(entry).next_back().into_iter().flat_map(items).any(is_kernel);
            }
        }
        kernels
    }

    /// On the target `igc`: the verdicts on a function's result and parameters.
    ///
    /// # Errors
    /// An integer has more than 64 bits, or an aggregate that must go to memory has no size.
    pub fn igc_verdicts(&self, function: usize) -> Result<Vec<Verdict>, Diagnostic> {
        let values: Vec<_> = Value::all(&self.tree, &self.tree.functions[function].head).collect();
        self.judge(self.igc_callees[function], &values)
    }

    fn judge(&self, callee: Callee, values: &[Value]) -> Result<Vec<Verdict>, Diagnostic> {
        let shapes = &self.vocabulary.shapes;
        let judge = |(index, value): (usize, &Value)| {
            let has = |flag| value.attributes.has(flag);
            let pointee = value.attributes.pointee.filter(|_| has(Flag::Sret) || has(Flag::Byval));
            let ty = pointee.unwrap_or(value.ty);
            let is_aggregate = matches!(shapes.types.get(ty), Type::Named(_))
                || matches!(shapes.types.get(ty), Type::Struct { .. } | Type::Array { .. });
            let wire = match shapes.answer(ty) {
                Err(cause) if is_aggregate && pointee.is_none() && callee == Callee::StackCall => {
                    return Err(self.vocabulary.refusal(ty, value, &cause));
                }
                answer => answer.ok().map(|(wire, _)| wire),
            };
            let written = match &wire {
                Some(wire) if has(Flag::Sret) && index == 1 => Written::FirstSret(wire),
                _ if has(Flag::Sret) && index > 1 => Written::LaterSret,
                Some(wire) if has(Flag::Byval) => Written::Byval(wire),
                Some(wire) if !value.has_role() => Written::Value(wire),
                _ => Written::Other,
            };
            let mut reasons = Reasons::new(true);
            let change = igc::classify(self.target(), callee, written, &mut reasons);
            let change = change.map_err(|TooWide(bits)| {
                let cause =
                    format!("`igc` has no integers of more than 64 bits, and this has {bits}");
                self.vocabulary.refusal(ty, value, &cause)
            })?;
            Ok(Verdict { value: wire, type_text: shapes.types.text(ty), change, reasons })
        };
        values.iter().enumerate().map(judge).collect()
    }

    /// The plan for a result and the named operands. Those for an ellipsis stay as they are, since
    /// the callee fetches them by their written types.
    pub(crate) fn igc_plan(&self, callee: Callee, values: &[Value]) -> Result<Plan, Diagnostic> {
        let verdicts = self.judge(callee, values)?.into_iter().zip(values).enumerate();
        let plans = verdicts.map(|(index, (verdict, value))| match verdict.change {
            Change::None => self.written_plan(value),
            Change::Promote => Mode::Promote.into(),
            Change::Widen(wide) => plan::Value { ty: Some(wide.to_string()), ..Mode::Widen.into() },
            Change::ToMemory if index == 0 => plan::Value { noalias: true, ..Mode::Sret.into() },
            Change::ToMemory => Mode::Byval.into(),
        });
        Ok(crate::export::assembled(plans.collect(), values))
    }
}

/// The tokens between the braces of each `!name = !{...}`, without the commas.
fn metadata_nodes(text: &str) -> FxHashMap<&str, Vec<&str>> {
    let (mut nodes, mut cursor) = (FxHashMap::default(), Cursor::new(text, 0));
    while !cursor.at_end() {
        let name = cursor.spelling();
        if cursor.bump().kind != Kind::Metadata || !cursor.eat(b'=') {
            continue;
        }
        cursor.eat_word("distinct");
        let start = cursor.peek().end;
        if cursor.spelling() == "!" && cursor.skip_metadata().is_ok() {
            let end = (cursor.last_end - 1).max(start);
            let mut inside = Cursor::within(text, crate::syntax::span(start, end));
            let items = std::iter::from_fn(|| {
                inside.eat(b',');
                (!inside.at_end()).then(|| (inside.spelling(), inside.bump()).0)
            });
            nodes.insert(name, items.collect());
        }
    }
    nodes
}
