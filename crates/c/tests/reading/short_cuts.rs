//! Plain declarations and long texts are read in quicker ways, which must change no answer.

use eightbyte_c::{NoFiles, Options, Source, Unit, read_if_c};

use crate::{cxx, summary, unit, unit_with};

/// Each function and record with its types as they are spelled, and the messages.
fn spelled(unit: &Unit) -> Vec<String> {
    let signatures = unit.functions.iter().flat_map(|function| &function.signature);
    let bodies = unit.records.iter().filter_map(|record| unit.types.body(record.ty));
    let params = signatures.flat_map(|signature| signature.params.iter().copied());
    let types = params.chain(bodies.flat_map(|body| body.def.fields.iter().map(|field| field.ty)));
    let messages = unit.diagnostics.iter().map(|diagnostic| diagnostic.message.clone());
    types.map(|ty| unit.types.spell(ty)).chain(messages).chain([summary(unit)]).collect()
}

#[test]
fn plain_declarations_are_what_the_full_grammar_makes_of_them() {
    const PRELUDE: &str = "struct S { int i; }; union U; enum E { A }; typedef short T, (*F)(int);";
    let types = "int,long unsigned,const char,char const,long long long,short double,void,T,const T,T int,F,\
        struct S,union S,union U,enum E,struct New,uint8_t,mystery_t,const";
    let declarators = ",x,INT64,*,**x,*const x,*__restrict const*x,x[2],*x[0x10],x[0],x[1.5],&x,T";
    for options in [Options::default(), cxx::options()] {
        // The short cut does not know `__w64`, which means nothing.
        let [plain, full] = ["", "__w64"].map(|word| {
            let pairs = types.split(',').flat_map(|ty| declarators.split(',').map(move |name| (ty, name)));
            let text: String = pairs
                .enumerate()
                .map(|(n, (ty, name))| format!("void f{n}({word:5} {ty} {name});\nstruct R{n} {{ {word:5} {ty} {name}; }};\n"))
                .collect();
            spelled(&unit_with(&[PRELUDE, &text].concat(), &options, &[]))
        });
        assert_eq!(plain, full);
    }
}

/// More tokens than are held at a time.
fn filler() -> String {
    "extern int a, b, c, d;\n".repeat(2500)
}

#[test]
fn late_text_still_bears_on_early_declarations() {
    let around = |first: &str, last: &str| unit(&[first, "\n", &filler(), last].concat());
    let missing = around("struct S { mystery_t m; };", "#include \"gone.h\"");
    assert!(missing.diagnostics[1].help.as_ref().is_some_and(|help| help.contains("gone.h")));
    assert_eq!(summary(&around("void f(uint);", "#include <sys/types.h>")), "f(4)0");
    assert_eq!(around("void f(int);", "#pragma redefine_extname f g").functions[0].symbol, "g");
    assert_eq!(summary(&around("void f(struct S);", "struct S { long l; };")), "f(8)0");
}

#[test]
fn no_declaration_is_cut_in_two() {
    let old_style =
        |n: usize| format!("int f{n}(a, b) char a; double b; {{ {} }}\n", "a = b; ".repeat(97 * n));
    let wanted: Vec<_> = (0..16).map(|n| format!("f{n}(4,8)4")).collect();
    assert_eq!(summary(&unit(&(0..16).map(old_style).collect::<String>())), wanted.join(" "));

    let unclosed = unit(&["void f(int;\n", &filler(), "void g(int);"].concat());
    assert_eq!((summary(&unclosed).as_str(), unclosed.diagnostics.len()), ("f! g(4)0", 1));
}

#[test]
fn reading_as_c_gives_way_to_cxx() {
    let read = |text: String| {
        let main = Source { name: "a.h".into(), text };
        let outcome = read_if_c(main.clone(), &Default::default(), &Options::default(), &NoFiles);
        outcome.map(|unit| summary(&unit)).map_err(|source| source == main)
    };
    assert_eq!(read(filler() + "void f(int);"), Ok("f(4)0".into()));
    for sign in ["class C {};\n", "#include <vector>\n"] {
        assert_eq!(read(filler() + sign), Err(true));
        assert_eq!(read(sign.to_owned() + &filler()), Err(true));
    }
}
