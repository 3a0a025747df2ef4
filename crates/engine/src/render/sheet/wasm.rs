//! The functions that a `.wasm` file imports and exports.

use eightbyte_report::check::CheckInput;
use eightbyte_report::view::sheet::{Sheet, SheetQuery};

use super::{Markup, Outcome, count, screenful};
use crate::check::wasm_report;
use crate::render::markdown;

const FUNCTIONS: usize = 100;

impl Outcome for CheckInput {
    fn write(&mut self, out: &mut Markup, query: &SheetQuery) -> Sheet {
        let Some(module) = &self.wasm else { return Sheet::default() };
        let (shown, left_out) = screenful(&module.functions, |own| &own.name, FUNCTIONS, query);
        if !shown.is_empty() {
            out.table("Imports and exports", &["Kind", "Function", "Type"], |out| {
                for function in shown {
                    out.element("tr", "", |out| {
                        out.text_in("td", "caption", function.role().name());
                        out.text_in("td", "mono", &function.path());
                        out.text_in("td", "mono", &function.ty.to_string());
                    });
                }
            });
        }
        out.small_print(&["A module has no C types. Check holds it against a header.".to_owned()]);
        let imports = module.functions.iter().filter(|own| own.module.is_some()).count();
        let (imported, exported) = (count(imports, "function"), module.functions.len() - imports);
        let summary = format!("{} imports {imported} and exports {exported}.", self.name);
        Sheet { summary, left_out, ..Sheet::default() }
    }

    fn markdown(&mut self, link: Option<&str>) -> Option<String> {
        Some(markdown::report(&wasm_report(self.wasm.as_ref()?, None), link))
    }
}
