//! Compares a plan with the signature that clang gives the same function.
//!
//! Both are brought to one spelling: the convention, and wire types with the attributes that
//! decide where they go, with named structs written out.

mod excuses;
mod module;

use eightbyte_abi::{Classifier, Convention, Plan, Role, Signature, Types, Wire, WireParam};
use eightbyte_c::Function;
use excuses::Case;
pub use module::Signatures;

/// The convention and the result, then each wire parameter, then `...` if there is one, with ` | `
/// between them.
pub type Spelled = String;

const SEPARATOR: &str = " | ";

/// An IR type with its named structs written out.
pub fn expanded(wire: &Wire) -> String {
    match wire {
        Wire::Array(count, element) => format!("[{count} x {}]", expanded(element)),
        Wire::Struct(body) => {
            let fields = body.fields.iter().map(expanded).collect::<Vec<_>>().join(", ");
            let braced =
                if fields.is_empty() { "{}".to_owned() } else { format!("{{ {fields} }}") };
            if body.packed { format!("<{braced}>") } else { braced }
        }
        _ => wire.to_string(),
    }
}

/// Whether clang has padded a struct by a negative count, as it does where parts of a class overlap.
pub(crate) fn is_unsound(ir_type: &str) -> bool {
    ir_type.contains("[184467440737")
}

fn spell_param(param: &WireParam) -> String {
    let mut words = vec![expanded(&param.ty)];
    let attributes = param.attributes;
    words.extend(param.extension.map(|extension| extension.attribute().to_owned()));
    words.extend(attributes.no_ext.then(|| "noext".to_owned()));
    words.extend(attributes.in_reg.then(|| "inreg".to_owned()));
    words.extend(attributes.align_stack.map(|align| format!("alignstack({align})")));
    words.extend(match &param.role {
        Role::Sret { ty, align } => Some(format!("sret({}) align {align}", expanded(ty))),
        Role::Byval { ty, align } => Some(format!("byval({}) align {align}", expanded(ty))),
        Role::InAlloca { ty } => Some(format!("inalloca({})", expanded(ty))),
        _ => None,
    });
    words.join(" ")
}

/// A plan, spelled as [`Signatures`] spells clang's.
pub fn spell(plan: &Plan) -> Spelled {
    let wire = plan.wire_signature();
    let mut result = wire.result.as_ref().map_or("void".to_owned(), spell_param);
    if plan.convention != Convention::C {
        result = format!("{} {result}", plan.convention.keyword());
    }
    let ellipsis = wire.variadic.then(|| "...".to_owned());
    let parts = [result].into_iter().chain(wire.params.iter().map(spell_param)).chain(ellipsis);
    parts.collect::<Vec<_>>().join(SEPARATOR)
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Same,
    /// We differ only where clang is at fault, in a way that the target's manual lists.
    Excused,
    Different {
        ours: Spelled,
        clang: Spelled,
    },
}

impl Verdict {
    /// Both answers, one above the other, if they differ.
    pub fn difference(&self) -> Option<String> {
        match self {
            Self::Different { ours, clang } => Some(format!("ours:  {ours}\nclang: {clang}")),
            _ => None,
        }
    }
}

/// The difference, if there is one, from a symbol as [`Signatures::referent`] gives it.
pub fn compare_symbols(function: &Function, clang: &str) -> Option<Verdict> {
    let ours = function.ir_symbol().replace('\u{1}', "\\01");
    (ours != clang).then(|| Verdict::Different { ours, clang: clang.to_owned() })
}

pub fn compare(types: &Types, signature: &Signature, plan: &Plan, clang: &str) -> Verdict {
    Case { types, signature, plan: Some(plan), ours: &spell(plan), clang }.verdict()
}

/// Like [`compare`], but it makes the plan, and a refusal counts as a difference.
pub fn judge(
    classifier: &mut Classifier,
    types: &Types,
    signature: &Signature,
    clang: &str,
) -> Verdict {
    match classifier.plan(signature) {
        Ok(plan) => compare(types, signature, &plan, clang),
        Err(refusal) => {
            Case { types, signature, plan: None, ours: &format!("refused: {refusal}"), clang }
                .verdict()
        }
    }
}
