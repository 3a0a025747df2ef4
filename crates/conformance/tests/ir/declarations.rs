//! A header's declarations are the same whether they are written from their plans or rewritten.

use eightbyte_c::Unit;
use eightbyte_conformance::batch::{Batch, read_cleanly};
use eightbyte_conformance::cxx::{Focus, Program};
use eightbyte_conformance::variant::check_each;
use eightbyte_conformance::{Rng, scale};
use eightbyte_ir::{Header, Prototype, Wishes, declare_with};
use eightbyte_report::plan::{Others, Plans};

fn check(unit: &Unit, llvm: Option<u32>) -> usize {
    let (types, target) = (&unit.types, unit.types.target());
    let mut classifier = eightbyte_abi::Classifier::new(types);
    let prototypes: Vec<_> = (unit.functions.iter())
        .filter_map(|function| {
            Some(Prototype {
                signature: function
                    .signature
                    .clone()
                    .ok()
                    .filter(|it| classifier.plan(it).is_ok())?,
                symbol: function.ir_symbol(),
                param_names: function.params.iter().map(|param| param.name).collect(),
                target: function.target.clone(),
            })
        })
        .collect();
    // Plans for no function send the header through the rewriter.
    let triple = Some(target.triple().to_owned());
    let none =
        Plans { version: 1, target: triple, others: Some(Others::Lower), ..Plans::default() };
    let [direct, rewritten] = [None, Some(none)].map(|plans| {
        let wishes = Wishes { llvm, plans, naive: true, ..Wishes::default() };
        declare_with(&Header { types, prototypes: &prototypes }, target, wishes).expect("no error")
    });
    let sides =
        [(&direct.naive, &rewritten.naive), (&direct.lowered.text, &rewritten.lowered.text)];
    for (direct, rewritten) in sides {
        direct.lines().zip(rewritten.lines()).for_each(|(one, other)| assert_eq!(one, other));
        assert_eq!(direct.len(), rewritten.len());
    }
    for (one, other) in direct.lowered.marks.iter().zip(&rewritten.lowered.marks) {
        let line = direct.lowered.text[one.start as usize..].lines().next();
        assert_eq!(one, other, "{line:?}");
    }
    assert_eq!(direct.lowered.marks.len(), rewritten.lowered.marks.len());
    prototypes.len()
}

#[test]
fn both_writers_agree() {
    check_each(|number, variant| {
        let (size, rng) = (scale(300, 5000), |language| Rng::new(language + number as u64));
        let llvm = [None, Some(14), Some(17)][number % 3];
        let c = Batch::thorough(rng(1000), variant, size).header;
        let c = check(&read_cleanly("random.h", &c, variant, &Default::default()), llvm);
        let cxx = Program::new(rng(2000), variant, Focus::Calls, size / 3).read_prototypes(size);
        format!("{} declarations", c + check(&cxx, llvm))
    });
}
