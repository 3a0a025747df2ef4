//! The naive text of a prototype and of its stubs.
//!
//! The stubs of `f` hand every value over by address, so they can be used from any language:
//! `f_caller` calls `f`, and `f_callee`, which has the signature of `f`, calls `f_body`.

use std::borrow::Cow;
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

/// Appends each part.
macro_rules! put {
    ($out:expr, $($part:expr),*) => {{ $($part.put($out);)* }};
}

trait Part {
    fn put(&self, out: &mut String);
}

impl Part for str {
    #[inline]
    fn put(&self, out: &mut String) {
        out.push_str(self);
    }
}

impl Part for u64 {
    fn put(&self, out: &mut String) {
        out.push_str(itoa::Buffer::new().format(*self));
    }
}

/// A slot's name with a suffix.
#[derive(Clone, Copy)]
struct Local<'a>(&'a str, &'a str);

impl Part for Local<'_> {
    fn put(&self, out: &mut String) {
        let name = quoted(self.0);
        match name.strip_suffix('"') {
            Some(open) => put!(out, "%", open, self.1, "\""),
            None => put!(out, "%", name, self.1),
        }
    }
}

impl Slot<'_> {
    fn local(&self, suffix: &'static str) -> Local<'_> {
        Local(&self.name, if self.is_address { "" } else { suffix })
    }

    fn load(&self, out: &mut String, from: &'static str) {
        let Form { ty, stored, pointer, align, .. } = &*self.form;
        let (value, from) = (self.local(".value"), self.local(from));
        let loaded = if ty == stored { value } else { self.local(".stored") };
        put!(
            out, "  ", loaded, " = load ", stored, ", ", pointer, " ", from, ", align ", align,
            "\n"
        );
        if ty != stored {
            put!(out, "  ", value, " = trunc ", stored, " ", loaded, " to ", ty, "\n");
        }
    }

    fn store(&self, out: &mut String, value: &'static str, to: &'static str) {
        let Form { ty, stored, pointer, align, widening, .. } = &*self.form;
        let (value, to) = (self.local(value), self.local(to));
        let wide = if ty == stored { value } else { self.local(".stored") };
        if ty != stored {
            put!(out, "  ", wide, " = ", widening, " ", ty, " ", value, " to ", stored, "\n");
        }
        put!(out, "  store ", stored, " ", wide, ", ", pointer, " ", to, ", align ", align, "\n");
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
                List::Parameters => put!(out, " ", slot.local("")),
                List::Arguments => put!(out, " ", slot.local(".value")),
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

    fn write_addresses(&self, out: &mut String, function: &str, suffix: &'static str) {
        put!(out, "void @", function, "(");
        for (index, slot) in self.result.iter().chain(&self.params).enumerate() {
            put!(
                out,
                if index == 0 { "" } else { ", " },
                slot.form.pointer,
                " ",
                slot.local(suffix)
            );
        }
        out.push(')');
    }

    pub fn write_caller(&self, out: &mut String, symbol: &str, function: &str) {
        out.push_str("\ndefine ");
        self.write_addresses(out, symbol, "");
        write_features(out, self.features.as_deref());
        out.push_str(" {\n");
        self.passed().for_each(|param| param.load(out, ""));
        out.push_str("  ");
        self.result.iter().for_each(|result| put!(out, result.local(".value"), " = "));
        put!(out, "call ", self.result_type(), " ");
        if self.is_variadic {
            self.write_operands(out, List::Types);
            out.push(' ');
        }
        put!(out, "@", function);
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
            let Form { stored, align, .. } = &*slot.form;
            put!(out, "  ", slot.local(".addr"), " = alloca ", stored, ", align ", align, "\n");
        }
        self.passed().for_each(|param| param.store(out, "", ".addr"));
        out.push_str("  call ");
        self.write_addresses(out, body, ".addr");
        out.push('\n');
        self.result.iter().for_each(|result| result.load(out, ".addr"));
        put!(out, "  ret ", self.result_type());
        self.result.iter().for_each(|result| put!(out, " ", result.local(".value")));
        // Weak, so that the module links as it is and a real body takes this one's place.
        out.push_str("\n}\n\ndefine weak ");
        self.write_addresses(out, body, "");
        out.push_str(" {\n  ret void\n}\n");
    }
}
