//! The naive text of a prototype and of its stubs.
//!
//! The stubs of `f` hand every value over by address, so they can be used from any language:
//! `f_caller` calls `f`, and `f_callee`, which has the signature of `f`, calls `f_body`.

use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

use super::write_features;
use crate::syntax::quoted;

/// A C type in IR.
pub(super) struct Form {
    /// The value's type, the type that it has in memory, and that of a pointer to it.
    pub ty: String,
    pub stored: String,
    pub pointer: String,
    pub align: u64,
    /// How the value is widened to be stored, if it is.
    pub widening: &'static str,
    /// It is a class that may not be copied, so a parameter's address is all that is handed on.
    /// The rewriter has a result built in place.
    pub is_pinned: bool,
}

/// A parameter or the result.
pub(super) struct Slot<'a> {
    pub name: Cow<'a, str>,
    pub form: Rc<Form>,
    /// It is a parameter whose address stands for it.
    pub is_address: bool,
}

impl Slot<'_> {
    fn local(&self, suffix: &str) -> String {
        let suffix = if self.is_address { "" } else { suffix };
        format!("%{}", quoted(&[&self.name, suffix].concat()))
    }

    fn load(&self, out: &mut String, from: &str) {
        let Form { ty, stored, pointer, align, .. } = &*self.form;
        let (value, from) = (self.local(".value"), self.local(from));
        let loaded = if ty == stored { &value } else { &self.local(".stored") };
        let _ = writeln!(out, "  {loaded} = load {stored}, {pointer} {from}, align {align}");
        if ty != stored {
            let _ = writeln!(out, "  {value} = trunc {stored} {loaded} to {ty}");
        }
    }

    fn store(&self, out: &mut String, value: &str, to: &str) {
        let Form { ty, stored, pointer, align, widening, .. } = &*self.form;
        let (value, to) = (self.local(value), self.local(to));
        let wide = if ty == stored { &value } else { &self.local(".stored") };
        if ty != stored {
            let _ = writeln!(out, "  {wide} = {widening} {ty} {value} to {stored}");
        }
        let _ = writeln!(out, "  store {stored} {wide}, {pointer} {to}, align {align}");
    }
}

/// The values of one prototype.
pub(super) struct Slots<'a> {
    pub result: Option<Slot<'a>>,
    pub params: Vec<Slot<'a>>,
    pub is_variadic: bool,
    pub features: Option<String>,
}

/// What a list has of each operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum List {
    Types,
    Parameters,
    Arguments,
}

impl<'a> Slots<'a> {
    fn passed(&self) -> impl Iterator<Item = &Slot<'a>> {
        self.params.iter().filter(|param| !param.is_address)
    }

    fn result_type(&self) -> &str {
        self.result.as_ref().map_or("void", |result| &result.form.ty)
    }

    fn write_operands(&self, out: &mut String, list: List) {
        let mut separator = "";
        out.push('(');
        for slot in &self.params {
            out.push_str(separator);
            out.push_str(if slot.is_address { &slot.form.pointer } else { &slot.form.ty });
            match list {
                List::Types => {}
                List::Parameters => out.extend([" %", &quoted(&slot.name)]),
                List::Arguments => out.extend([" ", &slot.local(".value")]),
            }
            separator = ", ";
        }
        if self.is_variadic && list != List::Arguments {
            out.extend([separator, "..."]);
        }
        out.push(')');
    }

    /// What follows `define` or `declare`, but for the attributes.
    pub fn write_head(&self, out: &mut String, symbol: &str, list: List) {
        out.extend([self.result_type(), " @", symbol]);
        self.write_operands(out, list);
    }

    fn addresses(&self, suffix: &str) -> String {
        let mut list = String::new();
        for slot in self.result.iter().chain(&self.params) {
            let separator = if list.is_empty() { "" } else { ", " };
            list.extend([separator, &slot.form.pointer, " ", &slot.local(suffix)]);
        }
        list
    }

    pub fn write_caller(&self, out: &mut String, symbol: &str, function: &str) {
        let _ = write!(out, "\ndefine void @{symbol}({})", self.addresses(""));
        write_features(out, self.features.as_deref());
        out.push_str(" {\n");
        self.passed().for_each(|param| param.load(out, ""));
        let assignment =
            self.result.as_ref().map_or(String::new(), |result| result.local(".value") + " = ");
        let _ = write!(out, "  {assignment}call {} ", self.result_type());
        if self.is_variadic {
            self.write_operands(out, List::Types);
            out.push(' ');
        }
        out.extend(["@", function]);
        self.write_operands(out, List::Arguments);
        out.push('\n');
        self.result.iter().for_each(|result| result.store(out, ".value", ""));
        out.push_str("  ret void\n}\n");
    }

    pub fn write_callee(&self, out: &mut String, symbol: &str, body: &str) {
        out.push_str("\ndefine ");
        self.write_head(out, symbol, List::Parameters);
        write_features(out, self.features.as_deref());
        out.push_str(" {\n");
        for slot in self.result.iter().chain(self.passed()) {
            let (name, Form { stored, align, .. }) = (slot.local(".addr"), &*slot.form);
            let _ = writeln!(out, "  {name} = alloca {stored}, align {align}");
        }
        self.passed().for_each(|param| param.store(out, "", ".addr"));
        let _ = writeln!(out, "  call void @{body}({})", self.addresses(".addr"));
        self.result.iter().for_each(|result| result.load(out, ".addr"));
        let value = self
            .result
            .as_ref()
            .map_or(String::new(), |result| format!(" {}", result.local(".value")));
        let _ = writeln!(out, "  ret {}{value}\n}}", self.result_type());
        // Weak, so that the module links as it is and a real body takes this one's place.
        let _ =
            writeln!(out, "\ndefine weak void @{body}({}) {{\n  ret void\n}}", self.addresses(""));
    }
}
