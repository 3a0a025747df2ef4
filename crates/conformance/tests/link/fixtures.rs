//! Small modules, each about one corner of linking.

use eightbyte_conformance::tools::Scratch;

use crate::judge::{agree, ours, theirs, verified};

/// The cases of a file: each has a title after `;; `, and its modules are parted by `;--`.
fn cases(text: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    text.split(";; ").skip(1).map(|case| {
        let (title, modules) = case.split_once('\n').expect("a case has modules");
        (title, modules.split(";--\n").collect())
    })
}

fn check(llvm: u32, text: &str) {
    let scratch = Scratch::default();
    for (title, modules) in cases(text) {
        eprintln!("{title}");
        agree(llvm, &scratch, &modules);
    }
}

#[test]
fn opaque_pointer_modules_link_as_llvm_22_links_them() {
    check(22, include_str!("opaque.ll"));
}

#[test]
fn typed_pointer_modules_link_as_llvm_14_links_them() {
    check(14, include_str!("typed.ll"));
}

#[test]
fn what_llvm_refuses_is_refused() {
    let scratch = Scratch::default();
    for (title, modules) in cases(include_str!("clashes.ll")) {
        modules.iter().for_each(|module| drop(verified(22, &scratch, module)));
        assert!(theirs(22, &scratch, &modules).is_err(), "llvm-link accepts {title}");
        let error = ours(&modules).expect_err(title);
        assert!(error.contains("0.ll") && error.contains("1.ll"), "{title}: {error}");
    }
}

#[test]
fn a_typed_pointer_program_runs() {
    let scratch = Scratch::default();
    let (_, modules) = cases(include_str!("typed.ll")).next().expect("the program comes first");
    for linked in agree(14, &scratch, &modules) {
        scratch.write("linked.ll", linked);
        assert_eq!(scratch.run("lli-14", &["linked.ll"]), "30 7 5 2\n");
    }
}

/// A function's values and blocks have the names of types that are renamed.
#[test]
fn values_keep_names_that_types_lose() {
    let first = "%T = type { i8 }\n%0 = type { i16 }\n@a = global { %T, %0 } zeroinitializer";
    for (llvm, second) in [(22, include_str!("namesakes.ll")), (14, include_str!("namesakes14.ll"))]
    {
        let scratch = Scratch::default();
        let linked = ours(&[first, second]).expect("nothing clashes");
        let printed = verified(llvm, &scratch, &linked);
        assert!(printed.contains("%T.0 = type { i64, i64 }"));
        let assembly = |module: &str| {
            scratch.write("in.ll", module);
            scratch.run(&format!("llc-{llvm}"), &["in.ll", "-o", "-"]).replace("llvm-link", "in.ll")
        };
        let expected = theirs(llvm, &scratch, &[first, second]).expect("nothing clashes");
        assert_eq!(assembly(&linked), assembly(&expected));
    }
}
