//! Clang's output is read as lowered on every target, and its values are where the C source's are.

use std::fmt::Write;

use eightbyte_conformance::scale;
use eightbyte_conformance::tools::clang_ir;
use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Answer, Place, Reading, Report, Request};

use crate::stubs::{batch, header};
use crate::support::{lowered_on_request, request};
use crate::targets::{for_variant, on_variants};

fn registers(answer: &Answer) -> Vec<Place> {
    let places = answer.values().flat_map(|(_, value)| {
        value.pointer.clone().into_iter().chain(value.pieces.iter().map(|piece| piece.place()))
    });
    places.filter(|place| matches!(place, Place::Register(_))).collect()
}

fn answer<'a>(report: &'a Report, symbol: &str) -> Option<&'a Answer> {
    report.functions.iter().find(|function| function.name() == symbol)?.answer()
}

/// The module alone tells the float ABI, the features and the conventions.
#[test]
fn clangs_output_is_placed_as_its_source_is() {
    on_variants(|number, variant| {
        let (batch, _) = batch(500 + number as u64, variant, scale(15, 300));
        let mut source = header(&batch);
        for prototype in &batch.prototypes {
            let _ = writeln!(source, "void *use_{0} = {0};", prototype.name);
        }
        let ir = clang_ir(&source, &variant.clang_flags());
        assert!(lowered_on_request(request("input.ll", &ir)) == ir, "the module is changed");
        // Clang writes the ABI into a module for RISC-V, but not into one for LoongArch.
        let untold = variant.options().filter(|_| variant.0.starts_with("loongarch"));
        let module =
            Request { options: untold.map(str::to_owned).collect(), ..request("input.ll", &ir) };
        let from_ir = Analysis::new(module).report(None, Depth::Brief);
        assert_eq!(from_ir.assumptions.reading, Some(Reading::Lowered));
        let c = for_variant(request("input.h", &header(&batch)), variant);
        let from_c = Analysis::new(c).report(None, Depth::Brief);
        let mut count = 0;
        for prototype in &batch.prototypes {
            let Some(c) = answer(&from_c, &prototype.name) else { continue };
            let symbol = c.plan.as_ref().and_then(|plan| plan.symbol.as_ref()).unwrap_or(&c.name);
            let excerpt = batch.excerpt(prototype);
            let ir = answer(&from_ir, symbol)
                .unwrap_or_else(|| panic!("{excerpt}{:?}", from_ir.diagnostics));
            // A wire type may be so large that a whole register of it holds only padding.
            let mut wired = registers(ir).into_iter();
            let is_alike = registers(c).iter().all(|place| wired.any(|own| own == *place));
            assert!(is_alike, "{excerpt}{:?}\n{:?}", registers(c), registers(ir));
            assert_eq!((ir.stack_size, ir.callee_pops), (c.stack_size, c.callee_pops), "{excerpt}");
            count += 1;
        }
        format!("{count} prototypes")
    });
}
