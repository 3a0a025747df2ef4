//! Reads a request's IR, and the header that goes with it.

use eightbyte_c::{Files, Kind, Source};
use eightbyte_ir as ir;
use eightbyte_report::{Diagnostic, Language};
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Input};
use crate::c_input;
use crate::c_reading::Reader;
use crate::ir_input::IrInput;
use crate::settings::{Settings, language_by_ending};

impl Analysis {
    pub(crate) fn read_ir(&mut self, source: String, settings: &mut Settings, files: &dyn Files) {
        let (plans, refusal) = self.given_plans().map_or_else(|e| (None, Some(e)), |it| (it, None));
        let options = ir::Options {
            target: self.request.target.as_ref().map(|_| settings.target.clone()),
            features: settings.features(),
            machine: settings.machine.clone(),
            abi_compat: settings.target.abi_compat,
            compiler: Some(settings.target.compiler),
            plans,
            assume: self.request.assume,
            llvm: self.request.llvm,
        };
        let module = ir::read(source, &options);
        settings.retarget(module.target());
        if module.is_for_igc() {
            self.assumptions.compiler = "the Intel Graphics Compiler".into();
        }
        let (reading, reason) = module.reading();
        (self.assumptions.reading, self.assumptions.reading_reason) = (reading, Some(reason));
        // Without its plans, the module's target may seem unknown.
        self.diagnostics =
            refusal.map_or_else(|| module.diagnostics().to_vec(), |error| vec![error]);
        self.listed = module.listed();

        let header = self.request.header.take().map(|file| {
            let language =
                language_by_ending(&file.name).filter(|&language| language != Language::Llvm);
            let mut unit = Reader { settings, files }
                .read(Source { name: file.name, text: file.text }, language)
                .unit;
            let declared = || {
                unit.functions
                    .iter()
                    .filter(|function| matches!(function.kind, Kind::External | Kind::Internal))
            };
            let prototypes = declared().filter_map(c_input::prototype).collect();
            let used: FxHashSet<_> =
                module.functions().iter().map(|function| function.name.as_str()).collect();
            // Falling back on the IR's own types for these would be a guess.
            let needed = declared()
                .filter(|function| function.system && used.contains(function.symbol.as_str()));
            let failures: Vec<_> =
                needed.filter_map(|function| function.signature.clone().err()).collect();
            // The module is file 0, so the header's files move up by one.
            let moved = |mut diagnostic: Diagnostic| {
                diagnostic.span.iter_mut().for_each(|span| span.file += 1);
                diagnostic
            };
            self.diagnostics.extend(unit.diagnostics.drain(..).chain(failures).map(moved));
            (unit, prototypes)
        });
        self.input = Input::Ir(Box::new(IrInput::new(module, header)));
    }
}
