//! The naive text of a prototype and of its stubs.
//!
//! The stubs of `f` hand every value over by address, so they can be used from any language:
//! `f_caller` calls `f`, and `f_callee`, which has the signature of `f`, calls `f_body`.

use std::fmt::Write;

use crate::syntax::quoted;

/// A parameter or the result.
pub(crate) struct Slot {
    pub name: String,
    /// The value's type, the type that it has in memory, and that of a pointer to it.
    pub ty: String,
    pub stored: String,
    pub pointer: String,
    pub align: u64,
    /// How the value is widened to be stored, if it is.
    pub widening: &'static str,
    /// It is a class that may not be copied, so its address is all that is ever handed on.
    pub is_pinned: bool,
}

impl Slot {
    fn local(&self, suffix: &str) -> String {
        let suffix = if self.is_pinned { "" } else { suffix };
        format!("%{}", quoted(&[&self.name, suffix].concat()))
    }

    fn load(&self, out: &mut String, from: &str) {
        let Self { ty, stored, pointer, align, .. } = self;
        let (value, from) = (self.local(".value"), self.local(from));
        let loaded = if ty == stored { &value } else { &self.local(".stored") };
        let _ = writeln!(out, "  {loaded} = load {stored}, {pointer} {from}, align {align}");
        if ty != stored {
            let _ = writeln!(out, "  {value} = trunc {stored} {loaded} to {ty}");
        }
    }

    fn store(&self, out: &mut String, value: &str, to: &str) {
        let Self { ty, stored, pointer, align, widening, .. } = self;
        let (value, to) = (self.local(value), self.local(to));
        let wide = if ty == stored { &value } else { &self.local(".stored") };
        if ty != stored {
            let _ = writeln!(out, "  {wide} = {widening} {ty} {value} to {stored}");
        }
        let _ = writeln!(out, "  store {stored} {wide}, {pointer} {to}, align {align}");
    }
}

/// The values of one prototype.
pub(crate) struct Slots {
    pub result: Option<Slot>,
    pub params: Vec<Slot>,
    pub is_variadic: bool,
    /// Function attributes, after a space.
    pub attributes: String,
}

impl Slots {
    fn returned(&self) -> Option<&Slot> {
        self.result.as_ref().filter(|result| !result.is_pinned)
    }

    fn passed(&self) -> impl Iterator<Item = &Slot> {
        self.params.iter().filter(|param| !param.is_pinned)
    }

    fn result_type(&self) -> &str {
        self.returned().map_or("void", |result| &result.ty)
    }

    /// Each operand's type, its attribute after a space, and its slot.
    fn operands(&self) -> impl Iterator<Item = (&str, String, &Slot)> {
        let sret = self.result.iter().filter(|result| result.is_pinned).map(|result| {
            (&*result.pointer, format!(" sret({}) align {}", result.ty, result.align), result)
        });
        sret.chain(self.params.iter().map(|param| {
            (if param.is_pinned { &*param.pointer } else { &*param.ty }, String::new(), param)
        }))
    }

    fn with_ellipsis(&self, items: impl Iterator<Item = String>) -> String {
        join(items.chain(self.is_variadic.then(|| "...".to_owned())))
    }

    /// What follows `define` or `declare`.
    pub fn head(&self, symbol: &str, has_names: bool) -> String {
        let params = self.with_ellipsis(self.operands().map(|(ty, attribute, slot)| {
            if has_names {
                format!("{ty}{attribute} {}", slot.local(""))
            } else {
                [ty, &attribute].concat()
            }
        }));
        format!("{} @{symbol}({params}){}", self.result_type(), self.attributes)
    }

    fn addresses(&self, suffix: &str) -> String {
        let all = self.result.iter().chain(&self.params);
        join(all.map(|slot| format!("{} {}", slot.pointer, slot.local(suffix))))
    }

    pub fn write_caller(&self, out: &mut String, symbol: &str, function: &str) {
        let _ =
            writeln!(out, "\ndefine void @{symbol}({}){} {{", self.addresses(""), self.attributes);
        self.passed().for_each(|param| param.load(out, ""));
        let arguments = self
            .operands()
            .map(|(ty, attribute, slot)| format!("{ty}{attribute} {}", slot.local(".value")));
        let assignment =
            self.returned().map_or(String::new(), |result| result.local(".value") + " = ");
        let mut ty = self.result_type().to_owned();
        if self.is_variadic {
            let _ = write!(
                ty,
                " ({})",
                self.with_ellipsis(self.operands().map(|(ty, ..)| ty.to_owned()))
            );
        }
        let _ = writeln!(out, "  {assignment}call {ty} @{function}({})", join(arguments));
        self.returned().into_iter().for_each(|result| result.store(out, ".value", ""));
        out.push_str("  ret void\n}\n");
    }

    pub fn write_callee(&self, out: &mut String, symbol: &str, body: &str) {
        let _ = writeln!(out, "\ndefine {} {{", self.head(symbol, true));
        for slot in self.returned().into_iter().chain(self.passed()) {
            let _ = writeln!(
                out,
                "  {} = alloca {}, align {}",
                slot.local(".addr"),
                slot.stored,
                slot.align
            );
        }
        self.passed().for_each(|param| param.store(out, "", ".addr"));
        let _ = writeln!(out, "  call void @{body}({})", self.addresses(".addr"));
        self.returned().into_iter().for_each(|result| result.load(out, ".addr"));
        let value =
            self.returned().map_or(String::new(), |result| format!(" {}", result.local(".value")));
        let _ = writeln!(out, "  ret {}{value}\n}}", self.result_type());
        // Weak, so that the module links as it is and a real body takes this one's place.
        let _ =
            writeln!(out, "\ndefine weak void @{body}({}) {{\n  ret void\n}}", self.addresses(""));
    }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
